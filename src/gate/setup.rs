//! What the flags and the configuration files ask of one project, and of each service in it.
//!
//! A service is a folder below the root with a configuration file. A file is judged by the configuration of the folders
//! above it and by no other, so that it gets the same findings alone as in a full scan.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use globset::GlobSet;

use super::{Policy, Selection};
use crate::config::{self, Config, Origin, Pattern};
use crate::error::Error;
use crate::finding::Severity;
use crate::paths;
use crate::scan::{self, Progress, Scan};
use crate::settings::Settings;
use crate::workspace::{CONFIG_FILE, Overlay, Request, SkipReason, Skipped};

/// What a command lays over the configuration files.
pub struct Flags<'f> {
    /// Read in place of every file in the project.
    pub config: Option<PathBuf>,
    pub working_directory: &'f Path,
    pub selection: Selection,
    pub adjust_config: &'f dyn Fn(&mut Config),
    pub adjust_settings: &'f dyn Fn(&mut Settings),
}

impl<'f> Flags<'f> {
    pub fn none(working_directory: &'f Path) -> Self {
        let selection = Selection::default();
        Self { config: None, working_directory, selection, adjust_config: &|_| {}, adjust_settings: &|_| {} }
    }

    fn adjusted(&self, mut config: Config) -> Config {
        (self.adjust_config)(&mut config);
        config
    }

    fn settings(&self, config: Config) -> Result<Settings, Error> {
        let mut settings = self.adjusted(config).settings().map_err(invalid)?;
        (self.adjust_settings)(&mut settings);
        Ok(settings)
    }

    fn policy(&self, config: Config) -> Result<Policy, Error> {
        Policy::new(self.adjusted(config), self.selection.clone()).map_err(invalid)
    }
}

fn invalid(error: globset::Error) -> Error {
    Error::new(format!("invalid pattern: {error}"))
}

pub struct Setup {
    pub request: Request,
    /// Those of the root.
    pub settings: Settings,
    pub policy: Policy,
    /// The files that were read, each with the folder that it applies to.
    pub origins: Vec<(String, Origin)>,
    services: BTreeMap<String, Service>,
    /// The settings of the services that have models or a `[fix]` table of their own.
    analyses: Vec<Settings>,
    /// What services exclude. It is not reported on, but a wait elsewhere may still lead into it.
    excluded: GlobSet,
}

struct Service {
    policy: Policy,
    /// A position in `analyses`.
    analysis: Option<usize>,
}

impl Setup {
    /// Reads the configuration files that bear on the request. The walk that finds them is kept in `overlay`.
    pub fn load(request: Request, flags: &Flags, overlay: &Overlay) -> Result<Self, Error> {
        let read = |file: &Path| config::load(file, flags.working_directory);
        let file = flags.config.clone().or_else(|| Some(request.root.join(CONFIG_FILE)).filter(|file| file.is_file()));
        let root = file.map_or_else(|| Ok(Config::default()), |file| read(&file))?;
        let mut setup = Self {
            settings: flags.settings(root.clone())?,
            policy: flags.policy(root.clone())?,
            origins: root.origins.iter().map(|origin| (String::new(), origin.clone())).collect(),
            services: BTreeMap::new(),
            analyses: Vec::new(),
            excluded: GlobSet::empty(),
            request,
        };
        let folders = if flags.config.is_some() { BTreeSet::new() } else { setup.service_folders(overlay) };
        let (mut common, mut exclude) = (root.clone(), Vec::new());
        let mut layered: BTreeMap<String, Config> = BTreeMap::new();
        for folder in folders {
            if setup.exclusion(&format!("{folder}/.")).is_some() {
                continue;
            }
            let own = read(&setup.request.root.join(&folder).join(CONFIG_FILE))?.within(&folder).map_err(invalid)?;
            common.learn_from(&own);
            if !own.exclude.is_empty() {
                exclude.extend(own.exclude.iter().cloned());
                setup.excluded = Pattern::named(&exclude).map_err(invalid)?;
            }
            setup.origins.extend(own.origins.iter().map(|origin| (folder.clone(), origin.clone())));
            let outer = paths::ancestors(&folder).find_map(|up| layered.get(up)).unwrap_or(&root);
            layered.insert(folder, outer.clone().beneath(own));
        }
        if !layered.is_empty() {
            setup.settings = flags.settings(common.clone())?;
        }
        let mut analyses = BTreeMap::from([(root.analysis_origins(), None)]);
        for (folder, config) in layered {
            let origins = config.analysis_origins();
            if !analyses.contains_key(&origins) {
                analyses.insert(origins.clone(), Some(setup.analyses.len()));
                setup.analyses.push(flags.settings(common.clone().analysing_as(&config))?);
            }
            setup.services.insert(folder, Service { policy: flags.policy(config)?, analysis: analyses[&origins] });
        }
        let least = setup.services.values().map(|it| it.policy.min_severity).fold(setup.policy.min_severity, Ord::min);
        setup.settings.hides_notes = least > Severity::Note;
        Ok(setup)
    }

    /// Each comes before those inside it.
    fn service_folders(&self, overlay: &Overlay) -> BTreeSet<String> {
        let files = scan::files_asked_for(&self.request, &self.settings, overlay);
        let folders: BTreeSet<_> = files.iter().flat_map(|file| paths::ancestors(file)).collect();
        let is_service =
            |folder: &&str| !folder.is_empty() && self.request.root.join(folder).join(CONFIG_FILE).is_file();
        folders.into_iter().filter(is_service).map(str::to_owned).collect()
    }

    fn service_of(&self, path: &str) -> Option<&Service> {
        paths::ancestors(path).find_map(|folder| self.services.get(folder))
    }

    pub fn policy_at(&self, path: &str) -> &Policy {
        self.service_of(path).map_or(&self.policy, |service| &service.policy)
    }

    pub fn settings_at(&self, path: &str) -> &Settings {
        self.service_of(path).and_then(|service| service.analysis).map_or(&self.settings, |at| &self.analyses[at])
    }

    /// The baselines of the root and of each service.
    pub fn baselines(&self) -> BTreeSet<&Path> {
        let policies = self.services.values().map(|service| &service.policy).chain([&self.policy]);
        policies.filter_map(|policy| policy.baseline.as_deref()).collect()
    }

    /// The files and folders that were asked for, relative to the root.
    pub fn named(&self) -> impl Iterator<Item = String> {
        self.request.paths.iter().map(|path| paths::below(path, &self.request.root))
    }

    /// Scans what was asked for.
    pub fn scan(&self, overlay: &Overlay, progress: &dyn Progress) -> Scan {
        self.for_services(scan::scan(&self.request, &self.settings, overlay, progress), overlay)
    }

    /// Scans some of the project's files as they are below `root`, which may hold another revision.
    /// The result may cover other files too.
    pub fn scan_files(&self, root: &Path, files: &BTreeSet<String>, overlay: &Overlay) -> Scan {
        self.for_services(self.scan_with(&self.settings, root, files, overlay), overlay)
    }

    fn scan_with(&self, settings: &Settings, root: &Path, files: &BTreeSet<String>, overlay: &Overlay) -> Scan {
        let scan_of = |named: Vec<&String>| {
            let present = named.into_iter().filter(|path| overlay.get(path).is_some() || root.join(path).exists());
            let paths = present.map(|path| root.join(path)).collect();
            scan::scan(&Request { root: root.to_owned(), paths }, settings, overlay, &())
        };
        let scan = scan_of(files.iter().collect());
        // A file in a skipped folder is checked only as part of that folder, if it was named outright.
        let holds_skipped = |folder: &String| {
            let inside = |skipped: &Skipped| skipped.path != *folder && paths::is_within(&skipped.path, folder);
            !folder.is_empty() && scan.skipped.iter().any(inside)
        };
        let folders: Vec<_> = self.named().filter(holds_skipped).collect();
        if folders.is_empty() { scan } else { scan_of(files.iter().chain(&folders).collect()) }
    }

    /// Amends a scan with the root's settings: leaves out what services exclude, and redoes what they analyse otherwise.
    fn for_services(&self, mut scan: Scan, overlay: &Overlay) -> Scan {
        if !self.excluded.is_empty() {
            let met = scan.checked.iter().chain(scan.problems.iter().map(|problem| &problem.path));
            let excluded: BTreeSet<_> = met.filter_map(|path| self.exclusion(path)).collect();
            scan.retain(|path| self.exclusion(path).is_none());
            let skipped = excluded.into_iter().map(|path| Skipped { path, reason: SkipReason::Excluded });
            scan.absorb(Scan { skipped: skipped.collect(), ..Scan::default() });
        }
        for (position, settings) in self.analyses.iter().enumerate() {
            let is_own = |path: &&String| self.service_of(path).is_some_and(|it| it.analysis == Some(position));
            let files: BTreeSet<_> = scan.checked.iter().filter(is_own).cloned().collect();
            let mut again = self.scan_with(settings, &scan.root, &files, overlay);
            again.retain(|path| files.contains(path));
            scan.retain(|path| !files.contains(path));
            scan.absorb(again);
        }
        scan
    }

    /// The outermost file or folder that a service excludes, on the way to `path` from the folder that was asked for.
    fn exclusion(&self, path: &str) -> Option<String> {
        let is_asked_for = |folder: &str| self.request.paths.contains(&self.request.root.join(folder));
        let is_excluded = |path: &&str| !self.settings.no_exclude && self.excluded.is_match(path);
        let folder = paths::ancestors(path)
            .filter(is_excluded)
            .filter(|folder| !paths::ancestors(path).take_while(|inner| inner.len() >= folder.len()).any(is_asked_for));
        folder.last().map(|folder| format!("{folder}/")).or_else(|| Some(path).filter(is_excluded).map(str::to_owned))
    }
}

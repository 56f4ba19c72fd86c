//! The flags that say what to scan and how, shared by `check` and `audit`.

use std::collections::BTreeMap;
use std::io;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::CommandFactory;

use super::{Cli, Error, output, progress};
use crate::config::{Config, Pattern};
use crate::error::did_you_mean;
use crate::explain::unused_models;
use crate::gate::{Flags, Project, Selection, Setup};
use crate::parallel;
use crate::settings::Depth;
use crate::workspace::{self, Overlay, Request};

/// One project's scan has stretches that keep a single core busy, and a second project fills them.
const PROJECTS_AT_ONCE: usize = 2;
/// From this many projects on, each gets only its share of the threads, since every thread holds memory of its own.
const MANY_PROJECTS: usize = 8;

#[derive(Default, clap::Args)]
pub struct Scope {
    /// Files and folders to scan
    #[arg(value_name = "PATH", default_value = ".")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    selection: Selection,
    /// Also skip the paths that match this pattern, which is relative to the project's root
    #[arg(long, value_name = "PATTERN")]
    exclude: Vec<Pattern>,
    /// Scan tests, examples, vendored, generated and excluded code too
    #[arg(long)]
    no_exclude: bool,
    /// Read this file instead of the project's jitterlint.toml files
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// How many threads to use [default: one per core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// When to use colour
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    color: clap::ColorChoice,
    #[arg(long, hide = true)]
    no_prefilter: bool,
}

/// The canonical working directory, which paths in reports are relative to.
pub fn working_directory() -> Result<PathBuf, Error> {
    std::fs::canonicalize(".").map_err(|error| Error::new(format!("cannot read the working directory: {error}")))
}

impl Scope {
    /// One path, and no flags.
    pub fn of(path: PathBuf) -> Self {
        Self { paths: vec![path], ..Self::default() }
    }

    /// Scans each project that the paths touch, with its own configuration, and applies `--color`.
    /// Projects come in the order of their roots, so each comes before those inside it.
    pub fn scan(&self, depth: Depth) -> Result<Vec<Project>, Error> {
        self.scan_with(depth, |_| {})
    }

    /// The same, with a command's own flags laid over each project's configuration.
    pub fn scan_with(&self, depth: Depth, adjust: impl Fn(&mut Config) + Sync) -> Result<Vec<Project>, Error> {
        self.choose_colour();
        let working_directory = working_directory()?;
        let requests = workspace::group_by_project(&self.paths, &working_directory).map_err(missing_path)?;
        let mut pending: BTreeMap<_, _> = requests.into_iter().map(|request| (request.root, request.paths)).collect();
        progress::showing(|progress| {
            let mut projects = Vec::new();
            while !pending.is_empty() {
                let requests = take_outermost(&mut pending);
                let at_once = self.threads.map_or(PROJECTS_AT_ONCE, |threads| PROJECTS_AT_ONCE.min(threads.get()));
                let scans = parallel::map(at_once, &requests, |request| {
                    let overlay = Overlay::new();
                    let mut setup = self.setup(request.clone(), depth, &adjust, &overlay)?;
                    if requests.len() >= MANY_PROJECTS {
                        setup.settings.threads = setup.settings.threads.div_ceil(at_once);
                    }
                    Ok((setup.scan(&overlay, progress), setup))
                });
                for outcome in scans {
                    let (mut scan, setup) = outcome?;
                    for nested in scan.nested.drain(..) {
                        pending.entry(nested.root).or_default().extend(nested.paths);
                    }
                    projects.push(Project::review(Arc::new(setup), scan));
                }
            }
            projects.sort_by(|a, b| a.root.cmp(&b.root));
            Ok(projects)
        })
    }

    /// Checks `text` as if it were saved as `file`.
    pub fn scan_unsaved(&self, file: &Path, text: String, adjust: impl Fn(&mut Config)) -> Result<Project, Error> {
        self.choose_colour();
        let (root, path) = workspace::locate_unsaved(file, &working_directory()?);
        if root.join(&path).is_dir() {
            return Err(
                Error::new(format!("{} is a folder", file.display())).advise("name the file that the text is for")
            );
        }
        let request = Request { paths: vec![root.join(&path)], root };
        let overlay = Overlay::from([(path, text)]);
        let setup = self.setup(request, Depth::Findings, &adjust, &overlay)?;
        let scan = setup.scan(&overlay, &());
        Ok(Project::review(Arc::new(setup), scan))
    }

    fn choose_colour(&self) {
        match self.color {
            clap::ColorChoice::Auto => {}
            clap::ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
            clap::ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
        }
    }

    fn setup(
        &self,
        request: Request,
        depth: Depth,
        adjust: &dyn Fn(&mut Config),
        overlay: &Overlay,
    ) -> Result<Setup, Error> {
        let working_directory = &working_directory()?;
        let flags = Flags {
            config: self.config.as_ref().map(|file| working_directory.join(file)),
            working_directory,
            selection: self.selection.clone(),
            adjust_config: &|config| {
                config.exclude.extend(self.exclude.iter().cloned());
                adjust(config);
            },
            adjust_settings: &|settings| {
                settings.depth = depth;
                settings.no_exclude = self.no_exclude;
                settings.prefilter = !self.no_prefilter;
                settings.threads = self.threads.map_or(settings.threads, usize::from);
            },
        };
        Setup::load(request, &flags, overlay)
    }
}

/// Points out the models that match nothing. That takes a search of the whole project, which a hook is spared.
pub fn tell_unused_models(projects: &[Project]) {
    for project in projects.iter().filter(|project| project.setup.request.paths.contains(&project.root)) {
        output::tell(&unused_models::notes(&project.setup));
    }
}

/// The projects that lie in no other pending one, whose scan could still add paths to them.
fn take_outermost(pending: &mut BTreeMap<PathBuf, Vec<PathBuf>>) -> Vec<Request> {
    let is_outermost = |root: &&PathBuf| root.ancestors().skip(1).all(|outer| !pending.contains_key(outer));
    let roots: Vec<_> = pending.keys().filter(is_outermost).cloned().collect();
    roots.into_iter().filter_map(|root| Some(Request { paths: pending.remove(&root)?, root })).collect()
}

/// With no command, the first word is a path, so a misspelt command ends up here.
fn missing_path((path, error): (PathBuf, io::Error)) -> Error {
    if error.kind() != io::ErrorKind::NotFound {
        return Error::new(format!("cannot read {}: {error}", path.display()));
    }
    let (cli, name) = (Cli::command(), path.to_string_lossy());
    let commands = cli.get_subcommands().filter(|command| !command.is_hide_set()).map(clap::Command::get_name);
    let advice = if cli.find_subcommand(&*name).is_some() {
        Some(format!("`{name}` is a command, and goes before any options"))
    } else {
        did_you_mean(&name, commands).filter(|_| !name.contains(['.', '/']))
    };
    Error { advice, ..Error::new(format!("{name} does not exist")) }
}

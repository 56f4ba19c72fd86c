//! The flags that say what to scan and how, shared by `check` and `audit`.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::CommandFactory;

use super::{Cli, Error, progress};
use crate::config::{self, Config, Pattern};
use crate::error::did_you_mean;
use crate::finding::Problem;
use crate::gate::{Policy, Project, Selection, Setup};
use crate::settings::Depth;
use crate::workspace::{self, CONFIG_FILE, Overlay, Request};
use crate::{parallel, paths};

/// One project's scan has stretches that keep a single core busy, and a second project fills them.
const PROJECTS_AT_ONCE: usize = 2;

#[derive(clap::Args)]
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
    /// Read this file instead of the jitterlint.toml at the project's root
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
    /// Scans each project that the paths touch, with its own configuration, and applies `--color`.
    /// Projects come in the order of their roots, so each comes before those inside it.
    pub fn scan(&self, depth: Depth) -> Result<Vec<Project>, Error> {
        self.scan_with(depth, |_| {})
    }

    /// The same, with a command's own flags laid over each project's configuration.
    pub fn scan_with(&self, depth: Depth, adjust: impl Fn(&mut Config)) -> Result<Vec<Project>, Error> {
        match self.color {
            clap::ColorChoice::Auto => {}
            clap::ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
            clap::ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
        }
        let working_directory = working_directory()?;
        let requests = workspace::group_by_project(&self.paths, &working_directory).map_err(missing_path)?;
        let mut pending: BTreeMap<_, _> = requests.into_iter().map(|request| (request.root, request.paths)).collect();
        progress::showing(|progress| {
            let mut projects = Vec::new();
            while !pending.is_empty() {
                let mut setups = Vec::new();
                for request in take_outermost(&mut pending) {
                    let mut config = self.config(&request.root, &working_directory)?;
                    adjust(&mut config);
                    let setup = self.setup(request, config, depth);
                    setups.push(setup.map_err(|error| Error::new(format!("invalid pattern: {error}")))?);
                }
                let at_once = self.threads.map_or(PROJECTS_AT_ONCE, |threads| PROJECTS_AT_ONCE.min(threads.get()));
                let scans = parallel::map(at_once, &setups, |setup| {
                    crate::scan::scan(&setup.request, &setup.settings, &Overlay::new(), progress)
                });
                for (setup, mut scan) in setups.into_iter().zip(scans) {
                    for nested in scan.nested.drain(..) {
                        pending.entry(nested.root).or_default().extend(nested.paths);
                    }
                    if self.config.is_none() {
                        scan.problems.extend(unread_configs(&setup.request));
                    }
                    projects.push(Project::review(Arc::new(setup), scan));
                }
            }
            projects.sort_by(|a, b| a.root.cmp(&b.root));
            Ok(projects)
        })
    }

    fn config(&self, root: &Path, working_directory: &Path) -> Result<Config, Error> {
        let named = self.config.as_ref().map(|file| working_directory.join(file));
        let file = named.or_else(|| Some(root.join(CONFIG_FILE)).filter(|file| file.is_file()));
        file.map_or_else(|| Ok(Config::default()), |file| config::load(&file, working_directory))
    }

    fn setup(&self, request: Request, mut config: Config, depth: Depth) -> Result<Setup, globset::Error> {
        config.exclude.extend(self.exclude.iter().cloned());
        let mut settings = config.settings()?;
        settings.depth = depth;
        settings.strict = config.strict;
        settings.no_exclude = self.no_exclude;
        settings.prefilter = !self.no_prefilter;
        settings.threads = self.threads.map_or(settings.threads, usize::from);
        Ok(Setup { request, settings, policy: Policy::new(config, self.selection.clone())? })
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

/// Configuration files between the named paths and the root, which their authors would expect to be read.
fn unread_configs(request: &Request) -> Vec<Problem> {
    let above = request.paths.iter().flat_map(|path| path.ancestors().take_while(|&folder| folder != request.root));
    let files = BTreeSet::from_iter(above).into_iter().map(|folder| folder.join(CONFIG_FILE));
    let problem = |file: PathBuf| Problem {
        path: paths::below(&file, &request.root),
        message: "is not read, since it is not at the project's root: move it there, or pass it to --config".into(),
    };
    files.filter(|file| file.is_file()).map(problem).collect()
}

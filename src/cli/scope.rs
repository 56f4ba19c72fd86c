//! The flags that say what to scan and how, shared by `check` and `audit`.

use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::Error;
use crate::gate::Project;
use crate::settings::{Depth, Settings};
use crate::workspace::{self, Overlay};

#[derive(clap::Args)]
pub struct Scope {
    /// Files and folders to scan
    #[arg(value_name = "PATH", default_value = ".")]
    pub paths: Vec<PathBuf>,
    /// Scan tests, examples, vendored, generated and excluded code too
    #[arg(long)]
    no_exclude: bool,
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
    pub fn scan(&self, depth: Depth) -> Result<Vec<Project>, Error> {
        match self.color {
            clap::ColorChoice::Auto => {}
            clap::ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
            clap::ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
        }
        let requests = workspace::group_by_project(&self.paths, &working_directory()?)
            .map_err(|(path, error)| Error::new(format!("cannot read {}: {error}", path.display())))?;
        let (mut pending, mut projects) = (VecDeque::from(requests), Vec::new());
        while let Some(request) = pending.pop_front() {
            let mut settings =
                Settings { depth, no_exclude: self.no_exclude, prefilter: !self.no_prefilter, ..Settings::default() };
            settings.threads = self.threads.map_or(settings.threads, usize::from);
            let mut scan = crate::scan::scan(&request, &settings, &Overlay::new(), &());
            pending.extend(scan.nested.drain(..));
            projects.push(Project::review(scan));
        }
        Ok(projects)
    }
}

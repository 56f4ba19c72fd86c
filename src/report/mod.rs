//! The formats of `check`. Each is a function of one [`Report`].

mod concise;
mod json;
pub mod terminal;

use std::path::Path;

use crate::finding::Severity;
use crate::gate::{Entry, Project, Standing};
use crate::paths;
use crate::source::Source;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Concise,
    Json,
}

pub struct Report<'a> {
    pub projects: &'a [Project],
    /// The findings to show, in order.
    pub entries: Vec<&'a Entry>,
    working_directory: &'a Path,
}

impl<'a> Report<'a> {
    pub fn new(projects: &'a [Project], min_severity: Severity, working_directory: &'a Path) -> Self {
        let entries = projects.iter().flat_map(Project::entries);
        let entries =
            entries.filter(|entry| entry.standing == Standing::Open && entry.finding.severity >= min_severity);
        Self { projects, entries: entries.collect(), working_directory }
    }

    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Concise => concise::render(self),
            Format::Json => json::render(self),
        }
    }

    fn path(&self, source: &Source) -> String {
        paths::relative(&source.absolute(), self.working_directory)
    }
}

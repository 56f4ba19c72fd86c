//! The formats of `check`. Each is a function of one [`Report`].

mod concise;
mod excerpt;
pub mod gaps;
mod github;
mod gitlab;
mod json;
pub mod pretty;
mod sarif;
pub mod summary;
pub mod terminal;

use std::collections::BTreeMap;
use std::path::Path;

use crate::finding::{Finding, Problem, Safety};
use crate::gate::Project;
use crate::gate::identity::Identity;
use crate::paths;
use crate::source::Place;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Pretty,
    Concise,
    Json,
    Sarif,
    Github,
    Gitlab,
}

impl Format {
    /// Whether it has colours.
    pub fn is_styled(self) -> bool {
        matches!(self, Self::Pretty | Self::Concise)
    }
}

pub struct Report<'a> {
    projects: &'a [Project],
    /// Sorted by place.
    findings: Vec<&'a Finding>,
    working_directory: &'a Path,
    /// The least safe fixes that this run's `--fix` would apply.
    pub least_safety: Safety,
}

impl<'a> Report<'a> {
    pub fn new(projects: &'a [Project], working_directory: &'a Path) -> Self {
        let mut findings: Vec<_> = projects.iter().flat_map(Project::reported).collect();
        findings.sort_by_cached_key(|finding| {
            let file = finding.place.source.absolute().into_os_string();
            (file, finding.place.span.start, finding.rule.id)
        });
        Self { projects, findings, working_directory, least_safety: Safety::Safe }
    }

    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Pretty => pretty::render(self),
            Format::Concise => concise::render(self),
            Format::Json => json::render(self),
            Format::Sarif => sarif::render(self),
            Format::Github => github::render(self),
            Format::Gitlab => gitlab::render(self),
        }
    }

    /// Relative to the working directory.
    fn path(&self, place: &Place) -> String {
        self.shown(&place.source.root, &place.source.path)
    }

    fn shown(&self, root: &Path, path: &str) -> String {
        paths::relative(&root.join(path), self.working_directory)
    }

    /// Relative to the project's root, as code hosts want it.
    fn repository_path(&self, place: &Place) -> String {
        self.in_repository(&place.source.root, &place.source.path)
    }

    /// A repository inside the scanned one is a folder of it, as far as the host knows.
    fn in_repository(&self, root: &Path, path: &str) -> String {
        let outermost =
            self.projects.iter().map(|project| project.root.as_path()).find(|outer| root.starts_with(outer));
        paths::below(&root.join(path), outermost.unwrap_or(root))
    }

    /// Each with the root that its path is relative to.
    fn problems(&self) -> impl Iterator<Item = (&Path, &Problem)> {
        self.projects.iter().flat_map(|project| project.problems.iter().map(|problem| (&*project.root, problem)))
    }

    fn fixes(&self, safety: Safety) -> usize {
        self.findings.iter().filter(|finding| finding.fix.safety() == safety).count()
    }

    fn files(&self) -> usize {
        self.projects.iter().map(|project| project.checked.len()).sum()
    }

    /// The findings with their fingerprints. Hidden findings count towards ordinals, so hiding one renames no other.
    fn fingerprinted(&self) -> impl Iterator<Item = (&Finding, String)> {
        let (mut copies, mut fingerprints) = (BTreeMap::new(), BTreeMap::new());
        for finding in self.projects.iter().flat_map(Project::entries).map(|entry| &entry.finding) {
            let identity = Identity { path: self.repository_path(&finding.place), ..Identity::of(finding) };
            let ordinal = copies.entry(identity.fingerprint(0)).and_modify(|copies| *copies += 1).or_insert(0);
            fingerprints.insert(std::ptr::from_ref(finding), identity.fingerprint(*ordinal));
        }
        self.findings.iter().map(move |&finding| (finding, fingerprints[&std::ptr::from_ref(finding)].clone()))
    }
}

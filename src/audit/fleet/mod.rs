//! How many instances run a wait, as far as the repository shows.

mod deployment;
mod package;

use std::fmt;
use std::sync::Arc;

use crate::gate::Project;
use crate::language::Language;
use crate::paths;
use crate::report::terminal::count;
use crate::source::{Evidence, Source};
use crate::wait::{Mitigation, Wait};
use crate::workspace::{Files, Overlay};

/// Guesses, for where the repository states no number. They only have to be in the right order.
pub const UNKNOWN_FLEET: u32 = 20;
const MACHINES: u32 = 100;
const USERS_OF_A_CLIENT: u32 = 1_000;

/// Something in the repository that tells the size of a fleet.
#[derive(Clone, Debug)]
pub struct Clue {
    pub kind: Kind,
    pub size: u32,
    pub evidence: Evidence,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Replicas,
    Autoscaler,
    DaemonSet,
    Client,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Replicas => "replica count",
            Self::Autoscaler => "autoscaler's maximum",
            Self::DaemonSet => "guessed for a DaemonSet",
            Self::Client => "guessed for a published client",
        }
    }
}

pub fn clues(project: &Project) -> Vec<Clue> {
    type Reader = fn(&Arc<Source>) -> Vec<Clue>;
    let overlay = Overlay::new();
    let files = Files::new(&project.root, "", &project.setup.settings, &overlay);
    let clues_in = |path: &String| {
        let reader: Reader = match path {
            _ if package::is_manifest(path) => package::clues,
            _ if deployment::is_manifest(path) => deployment::clues,
            _ => return None,
        };
        Some(reader(&files.read(path).ok()?))
    };
    files.listing().files.iter().filter_map(clues_in).flatten().collect()
}

#[derive(Clone, Debug)]
pub struct Fleet {
    pub size: u32,
    /// Where the number comes from.
    pub basis: &'static str,
    pub evidence: Option<Evidence>,
}

impl Fleet {
    pub fn running(wait: &Wait, given: Option<u32>, clues: &[Clue]) -> Self {
        let stated = |size, basis| Self { size, basis, evidence: None };
        let path = &wait.place.source.path;
        let is_installed = wait.schedule.as_ref().is_some_and(|schedule| schedule.fleet);
        let is_hosted_job = wait.schedule.is_some() && !is_installed && Language::of_path(path).is_none();
        match (wait.mitigation.as_ref().map(|mitigation| mitigation.value), given, clue_for(path, clues)) {
            (Some(Mitigation::SingleInstance), ..) => stated(1, "marked single-instance"),
            (Some(Mitigation::LeaderOnly), ..) => stated(1, "the leader"),
            _ if is_hosted_job => stated(1, "one job among its host's"),
            (_, Some(size), _) => stated(size, "--fleet"),
            (_, _, Some(clue)) => Self { evidence: Some(clue.evidence.clone()), ..stated(clue.size, clue.kind.name()) },
            _ if is_installed => stated(MACHINES, "guessed for a job installed on each machine"),
            _ => stated(UNKNOWN_FLEET, "guessed"),
        }
    }
}

impl fmt::Display for Fleet {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} ({})", count(self.size as usize, "instance"), self.basis)
    }
}

/// The client package that holds the file; else the deployment nearest to it, and the largest of those.
fn clue_for<'c>(path: &str, clues: &'c [Clue]) -> Option<&'c Clue> {
    let file_of = |clue: &'c Clue| clue.evidence.place.source.path.as_str();
    let applies = |clue: &&'c Clue| clue.kind != Kind::Client || paths::is_within(path, paths::parent(file_of(clue)));
    let fit = |clue: &&'c Clue| (clue.kind == Kind::Client, paths::closeness(path, file_of(clue)), clue.size);
    clues.iter().rev().filter(applies).max_by_key(fit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_takes_the_clue_of_its_own_part_of_the_repository() {
        let clues = [
            deployment::clues(&Source::sample("api/deploy/app.yaml", "replicas: 3")),
            deployment::clues(&Source::sample("worker/deploy/app.yaml", "replicas: 4\nmaxReplicas: 40")),
            package::clues(&Source::sample("sdk/Cargo.toml", "[package]\nname = \"shop-sdk\"")),
        ]
        .concat();
        let size = |path| clue_for(path, &clues).unwrap().size;
        assert_eq!(["api/a.py", "worker/a.py", "shared/a.py", "sdk/src/lib.rs"].map(size), [3, 40, 40, 1_000]);
    }
}

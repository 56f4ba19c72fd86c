//! How many instances run a wait: the number that is stated or deployed, or else a guess from its population.

use std::fmt;

use crate::population::{Basis, Count, Population};
use crate::report::terminal::count;
use crate::source::Evidence;
use crate::wait::Wait;

/// Guesses, for where the repository states no number. They only have to be in the right order.
pub const UNKNOWN_FLEET: u32 = 20;
const MACHINES: u32 = 100;
const USERS: u32 = 1_000;
const PLAIN_GUESS: &str = "guessed";

#[derive(Clone, Debug)]
pub struct Fleet {
    pub size: u32,
    /// Where the number comes from.
    pub basis: &'static str,
    pub evidence: Option<Evidence>,
}

impl Fleet {
    pub fn running(wait: &Wait, given: Option<u32>) -> Self {
        let census = &wait.population;
        let plain = |size, basis| Self { size, basis, evidence: None };
        let shown = |size, basis| Self { size, basis, evidence: census.evidence.first().cloned() };
        match (census.basis, census.count.clone(), given) {
            (Basis::SingleInstance, ..) => plain(1, "marked single-instance"),
            (Basis::Leader, ..) => plain(1, "the leader"),
            (Basis::HostedJob, ..) => plain(1, "one job among its host's"),
            (_, Some(Count { size, basis, evidence: None }), _) => plain(size, basis),
            (Basis::Stated(Population::One | Population::Once), ..) => plain(1, "stated in the configuration"),
            (_, _, Some(size)) => plain(size, "--fleet"),
            (_, Some(Count { size, basis, evidence }), _) => Self { size, basis, evidence },
            (Basis::Script, ..) => plain(1, "a script"),
            (Basis::Singleton, ..) => shown(1, "runs singly"),
            (Basis::DaemonSet, ..) => shown(MACHINES, "guessed for a DaemonSet"),
            (Basis::Agent, ..) => shown(MACHINES, "guessed for an agent"),
            (Basis::Client, ..) => shown(USERS, "guessed for a published client"),
            (Basis::Browser, ..) => plain(USERS, "guessed for a page"),
            (Basis::Installed, ..) => plain(MACHINES, "guessed for a job installed on each machine"),
            (Basis::Stated(Population::Many) | Basis::Dialler, ..) => plain(MACHINES, "guessed for many"),
            (Basis::Each(_), ..) => plain(MACHINES, "guessed for those that run at once"),
            (Basis::Assumed | Basis::Stated(Population::Few), ..) => plain(UNKNOWN_FLEET, PLAIN_GUESS),
        }
    }

    pub fn is_a_plain_guess(&self) -> bool {
        self.basis == PLAIN_GUESS
    }
}

impl fmt::Display for Fleet {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} ({})", count(self.size as usize, "instance"), self.basis)
    }
}

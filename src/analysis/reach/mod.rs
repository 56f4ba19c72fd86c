//! What a wait's work touches, found by following its calls through the project.

mod address;
mod channels;
mod search;
mod verdict;

pub use channels::is_read_elsewhere;
pub use search::search;
pub use verdict::{Clues, open_connection, verdict};

use super::calls::Basis;
use crate::source::Evidence;
use crate::view::Node;

/// A call that leaves the machine, and the calls in the work that lead to it.
#[derive(Clone, Debug)]
pub struct Trail<'p> {
    pub call: Node<'p>,
    via: Vec<Node<'p>>,
    basis: Basis,
    /// The check for leadership that it comes after.
    pub guard: Option<Node<'p>>,
    /// A host, the name of the setting that holds one, or else the client.
    pub target: Option<String>,
}

impl Trail<'_> {
    pub fn is_direct(&self) -> bool {
        self.via.is_empty()
    }

    pub fn is_near(&self) -> bool {
        self.via.len() <= 1
    }

    /// What ranks it among others: a call that every instance makes comes first, unless little shows that it is remote.
    fn doubt(&self) -> (bool, bool, Basis) {
        (!matches!(self.basis, Basis::Model | Basis::Owner), self.guard.is_some(), self.basis)
    }

    /// No other call could say more.
    fn is_settled(&self) -> bool {
        self.basis == Basis::Model && self.guard.is_none()
    }

    pub fn may_only_set_up(&self) -> bool {
        self.basis == Basis::Package
    }

    /// Only its names say so.
    pub fn is_guess(&self) -> bool {
        self.basis >= Basis::Owner
    }

    pub fn evidence(&self, what: &str) -> Vec<Evidence> {
        let text = if self.is_guess() { format!("{what}, going by its name") } else { what.to_owned() };
        let first = self.via.first().map(|call| call.says("leads to the remote call"));
        first.into_iter().chain([self.call.says(text)]).collect()
    }
}

/// The surest and nearest call of each kind that the search met.
#[derive(Debug, Default)]
pub struct Reached<'p> {
    pub remote: Option<Trail<'p>>,
    pub connects: Option<Trail<'p>>,
    /// A use of a connection that is already open.
    pub stream: Option<Trail<'p>>,
    /// A call of a function that callers supply, not all of whom are seen to be local.
    pub callback: Option<Node<'p>>,
    pub unknown: Option<Node<'p>>,
    /// A call, or an address, that is known to stay on this machine.
    pub local: Option<Node<'p>>,
    /// A client whose address is on this machine.
    pub has_local_address: bool,
    pub opens_local_connection: bool,
    /// A limit stopped the search, or it met a call that would count as remote if it were nearer.
    pub is_far_reaching: bool,
}

impl<'p> Reached<'p> {
    /// The check for leadership that all remote work comes after.
    pub fn guard(&self) -> Option<Node<'p>> {
        self.remote.as_ref().or(self.stream.as_ref())?.guard
    }

    pub fn target(&self) -> Option<String> {
        [&self.connects, &self.remote, &self.stream].into_iter().flatten().find_map(|trail| trail.target.clone())
    }

    fn give_up_at(&mut self, call: Node<'p>) {
        (self.unknown, self.is_far_reaching) = (self.unknown.or(Some(call)), true);
    }

    /// What can fail in it is seen to be local, though some calls were not resolved.
    pub fn is_likely_local(&self) -> bool {
        self.local.is_some() && self.callback.is_none() && !self.is_far_reaching
    }

    /// Every call was resolved, and none leaves the machine.
    pub fn is_local(&self) -> bool {
        self.remote.is_none() && self.stream.is_none() && self.unknown.or(self.callback).is_none()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::testing::with_file;
    use crate::analysis::work::Work;

    /// The reach of the last statement, with the remote call's name and target.
    fn reach(text: &str) -> String {
        with_file("a.py", &format!("import os, queue, requests, socket, unheard_of\n{text}\n"), |sites, file| {
            match search(sites, &Work::of(file.children().last())) {
                Reached { remote: Some(trail), .. } => {
                    format!("{} {}", trail.call.callee_name(), trail.target.unwrap())
                }
                reached => if reached.is_local() { "local" } else { "unknown" }.to_owned(),
            }
        })
    }

    #[test]
    fn local_needs_proof() {
        assert_eq!(reach("os.remove(a)"), "local");
        assert_eq!(reach("[os.remove(a), unheard_of.get(a)]"), "unknown");
    }

    #[test]
    fn the_address_decides_and_is_kept() {
        assert_eq!(reach("URL = 'http://127.0.0.1:9/'\nrequests.get(URL + a)"), "local");
        assert_eq!(reach("def f(u): requests.get(u)\nf('https://auth.example.com/key')"), "get auth.example.com");
        assert_eq!(reach("requests.get(os.getenv('AUTH_URL', 'http://localhost'))"), "get AUTH_URL");
    }

    #[test]
    fn the_call_that_sends_is_cited_and_not_the_one_that_sets_up() {
        assert_eq!(reach("def f():\n s = requests.Session()\n s.post(a)\nf()"), "post requests");
    }

    #[test]
    fn a_queue_leads_to_whoever_reads_it() {
        assert_eq!(reach("q = queue.Queue()\ndef f():\n while 1: requests.put(q.get())\nq.put(1)"), "put requests");
    }
}

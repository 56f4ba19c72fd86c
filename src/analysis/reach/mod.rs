//! What a wait's work touches, found by following its calls through the project.

pub mod search;
pub mod touch;
pub mod verdict;

pub(super) use touch::{holds_work, is_work};
pub(super) use verdict::{open_connection, verdict};

use super::Sites;
use super::role::{Cycle, Work};
use crate::analysis::reach::search::reach;
use crate::limits;
use crate::models::WORDS;
use crate::source::Evidence;
use crate::view::{Flags, Kind, Node, Slot};

/// A call, and the calls in the work that lead to it.
#[derive(Clone, Debug)]
pub struct Trail<'p> {
    pub call: Node<'p>,
    via: Vec<Node<'p>>,
    /// Only its names say so.
    pub is_guess: bool,
}

impl<'p> Trail<'p> {
    pub fn is_direct(&self) -> bool {
        self.via.is_empty()
    }

    pub fn evidence(&self, what: &str) -> Vec<Evidence> {
        let text = if self.is_guess { format!("{what}, going by its name") } else { what.to_owned() };
        let first = self.via.first().map(|call| call.says("leads to the remote call"));
        first.into_iter().chain([self.shown().says(text)]).collect()
    }

    /// A request is built and read by many calls. The one that sends it is the one that a reader looks for.
    fn shown(&self) -> Node<'p> {
        let sends = |call: &Node| call.is(Kind::Call) && WORDS.reach.dispatches.has(call.callee_name());
        let name = self.call.callee_name();
        let says_enough = self.is_guess
            || WORDS.reach.verbs.starts(name) && !self.call.has(Flags::CONSTRUCTS)
            || WORDS.role.connects.starts(name)
            || sends(&self.call);
        let nearby = self.call.owner().own_nodes().take(limits::NEIGHBOUR_NODES).filter(|_| !says_enough).filter(sends);
        let distance = |other: &Node| other.span().end.abs_diff(self.call.span().end);
        nearby.min_by_key(distance).unwrap_or(self.call)
    }
}

/// The first call of each kind that the search met.
#[derive(Debug, Default)]
pub struct Reached<'p> {
    pub remote: Option<Trail<'p>>,
    pub connects: Option<Trail<'p>>,
    /// A use of a connection that is already open.
    pub stream: Option<Trail<'p>>,
    /// A call of a function that callers supply, not all of whom are seen to be local.
    pub callback: Option<Node<'p>>,
    pub unknown: Option<Node<'p>>,
    /// A call that is known to stay on this machine.
    pub local: Option<Node<'p>>,
}

impl Reached<'_> {
    fn is_plainly_local(&self) -> bool {
        self.local.is_some()
            && self.remote.is_none()
            && self.stream.is_none()
            && self.unknown.or(self.callback).is_none()
    }
}

/// The code whose failure a test or handler is about.
fn attempt(failure: Node<'_>) -> Work<'_> {
    let handler =
        failure.ancestors().take_while(|outer| !outer.is(Kind::Loop)).find(|outer| outer.slot() == Slot::Handler);
    let is_choice = |outer: &Node| matches!(outer.kind(), Kind::Try | Kind::Match | Kind::Branch | Kind::Loop);
    let tested: Vec<_> = match handler.unwrap_or(failure).ancestors().find(is_choice) {
        Some(attempt) if attempt.is(Kind::Try) => {
            return Work::of(attempt.all(Slot::Init).chain(attempt.all(Slot::Body)));
        }
        Some(choice) => choice.all(Slot::Test).collect(),
        None => Vec::new(),
    };
    let variables = tested.iter().flat_map(|test| test.own_nodes()).filter_map(Node::declaration);
    let sources =
        variables.filter_map(|variable| variable.writes().filter(|write| write.precedes(failure)).last()?.assigned());
    Work::of(tested.iter().copied().chain(sources).collect::<Vec<_>>())
}

/// The call that failed decides, where it is known; the rest of the loop may touch other things.
pub fn reach_of<'p>(sites: &Sites<'p>, cycle: &Cycle<'p>) -> Reached<'p> {
    let failure = cycle.failure.filter(|failure| cycle.repetition.is_some_and(|repetition| repetition != *failure));
    let attempted = failure.map(|failure| reach(sites, &Work { is_retried: true, ..attempt(failure) }));
    attempted
        .filter(|reached| reached.remote.is_some() || reached.is_plainly_local())
        .unwrap_or_else(|| reach(sites, &cycle.work))
}

/// The arguments that callers pass for a parameter, and whether those are all.
fn passed<'p>(sites: &Sites<'p>, parameter: Node<'p>) -> (Vec<Node<'p>>, bool) {
    let Some((whole, function)) = parameter.as_parameter().and_then(|whole| Some((whole, whole.parent()?))) else {
        return (Vec::new(), false);
    };
    let callers = sites.index.callers(function);
    let decorated = callers.references.iter().filter_map(|reference| reference.fills(Slot::Decorator, Kind::Function));
    let calls = callers.calls().filter(|call| !function.contains(*call));
    let arguments: Vec<_> = calls.filter_map(|call| call.argument_for(whole)).chain(decorated).collect();
    let are_all = callers.complete && !arguments.is_empty();
    (arguments, are_all)
}

pub fn passed_functions<'p>(sites: &Sites<'p>, parameter: Node<'p>) -> Vec<Node<'p>> {
    passed(sites, parameter).0.into_iter().flat_map(|argument| sites.index.runnables(argument)).collect()
}

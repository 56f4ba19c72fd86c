//! The ways from a failure to the next attempt. Unlike [`super::Rounds`], they need no wait to start from.

use super::state::Origin;
use super::walk::{Event, Failure, Flows, Goal, Needs, Visit, Walk, reaching};
use crate::limits;
use crate::models::Idioms;
use crate::view::{Kind, Node, Slot};

/// What lies on some ways to a call.
#[derive(Debug, Default)]
pub struct Ways<'p> {
    /// The calls that are not walked into, other than the one that is led to.
    pub calls: Vec<Node<'p>>,
    /// The handlers that are entered, and the tests that notice the failure.
    pub notices: Vec<Node<'p>>,
    pub exits: Vec<Exit<'p>>,
}

/// A test on the ways that can lead off them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Exit<'p> {
    pub test: Node<'p>,
    pub origin: Origin<'p>,
    /// The result of the test with which the way goes on.
    pub stays_if: bool,
}

/// What happens once the call has worked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sequel {
    Ends,
    ComesRoundLater,
    ComesRoundAtOnce,
}

/// A call that is made again and again for as long as it fails.
#[derive(Debug)]
pub struct Repeat<'p> {
    pub failure: Failure<'p>,
    pub ways: Ways<'p>,
    /// Those of the ways that pass no wait, if there are any.
    pub at_once: Option<Ways<'p>>,
    pub sequel: Sequel,
    /// Something may end the attempts that the walk's values do not show.
    pub may_run_out: bool,
}

/// `while tries < most || most == 0`, `if let Some(delay) = delays.next()`, or `again(is_retry = true)`.
fn may_run_out(scope: Node) -> bool {
    let idioms = Idioms::of(scope.view.language);
    let tests = || {
        scope.own_nodes().filter(|it| it.slot() == Slot::Test || it.get(Slot::Pattern).is_some() && it.is(Kind::Assign))
    };
    let draws = |it: Node| it.is(Kind::Call) && idioms.advances.has(it.callee_name());
    let sets_a_flag = |argument: Node| {
        argument.of_kind(Kind::Pair).and_then(Node::value).unwrap_or(argument).is(Kind::Constant)
            && scope
                .parameter_for(argument)
                .is_some_and(|flag| flag.reads().any(|read| tests().any(|it| it.contains(read))))
    };
    let own_calls = scope.occurrences(scope.label()).filter_map(Node::as_callee).filter(|_| scope.is(Kind::Function));
    scope.get(Slot::Test).is_some_and(|test| test.own_nodes().any(Node::is_ordering))
        || tests().flat_map(Node::subtree).any(draws)
        || own_calls.flat_map(Node::args).any(sets_a_flag)
}

fn pauses(visit: &Visit, needs: Needs) -> bool {
    matches!(visit.event, Event::Wait | Event::OtherWait) || needs == Needs::Message
}

/// A walk, with only some of its edges.
struct Paths<'w, 'p> {
    walk: &'w Walk<'p>,
    onward: Vec<Vec<usize>>,
}

impl<'w, 'p> Paths<'w, 'p> {
    fn new(walk: &'w Walk<'p>, takes: impl Fn(&Visit<'p>, usize, Needs<'p>) -> bool) -> Self {
        let onward = |visit: &Visit<'p>| {
            visit.edges.iter().filter(|&&(to, needs)| takes(visit, to, needs)).map(|edge| edge.0).collect()
        };
        Self { walk, onward: walk.visits.iter().map(onward).collect() }
    }

    fn spread(edges: &[Vec<usize>], mut pending: Vec<usize>) -> Vec<bool> {
        let mut reached = vec![false; edges.len()];
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut reached[id], true) {
                pending.extend(&edges[id]);
            }
        }
        reached
    }

    fn leading_to(&self, end: usize) -> Vec<bool> {
        let edges = self.onward.iter().enumerate().flat_map(|(from, tos)| tos.iter().map(move |&to| (from, to)));
        reaching(self.onward.len(), edges, vec![end])
    }

    /// None if there is no way from `start` to `end`.
    fn between(&self, start: usize, end: usize, call: Node<'p>) -> Option<Ways<'p>> {
        let after = Some(Self::spread(&self.onward, vec![start])).filter(|after| after[end])?;
        let (before, mut ways) = (self.leading_to(end), Ways::default());
        fn add<T: PartialEq>(list: &mut Vec<T>, item: T) {
            list.extend((!list.contains(&item)).then_some(item));
        }
        for (id, visit) in self.walk.visits.iter().enumerate().filter(|&(id, _)| after[id] && before[id]) {
            if visit.event == Event::Call && visit.node != call {
                add(&mut ways.calls, visit.node);
            }
            let stays = |to: usize| before[to] && self.onward[id].contains(&to);
            let notices = visit.edges.iter().any(|&(to, needs)| stays(to) && matches!(needs, Needs::Failure(_)));
            if visit.node.slot() == Slot::Handler || notices && visit.event == Event::Plain {
                add(&mut ways.notices, visit.node);
            }
            if let Some(choice) = visit.choice.filter(|_| visit.node != call)
                && visit.edges.iter().any(|&(to, _)| !stays(to))
            {
                // `++tries > 3`.
                let counts = visit.node.children().any(|it| it.is(Kind::Assign) && !it.name().is_empty());
                let origin = if counts { Origin::Count } else { choice.origin() };
                add(&mut ways.exits, Exit { test: visit.node, origin, stays_if: stays(visit.edges[0].0) });
            }
        }
        Some(ways)
    }
}

impl<'p> Flows<'_, 'p> {
    /// A walk in which flags can be trusted: a retry that a flag allows only once is then no cycle.
    fn exact_walk(&mut self, function: Node<'p>, leads: Vec<Node<'p>>) -> Option<Walk<'p>> {
        let walk = self.walk(function, &Goal { leads, ..Goal::default() });
        (!walk.is_cut_short && !self.is_coarse && !walk.meets(Event::NotHandled)).then_some(walk)
    }

    /// The calls that a loop repeats after their failure, in the order of the code. A function repeats by calling itself.
    pub fn repeats(&mut self, scope: Node<'p>) -> Vec<Repeat<'p>> {
        let is_recursion = scope.is(Kind::Function);
        let (function, leads) = match is_recursion {
            true => (scope, super::leading_to(&self.sites.index, &[scope], &[scope])),
            false => (scope.owner(), Vec::new()),
        };
        // A `goto` to a later label is seen as a `continue`, which skips whatever follows the label.
        let jumps_ahead = |it: Node| {
            it.is(Kind::Continue) && !it.name().is_empty() && it.loops().all(|outer| outer.name() != it.name())
        };
        let walk = if scope.own_nodes().any(jumps_ahead) { None } else { self.exact_walk(function, leads) };
        let Some(walk) = walk else { return Vec::new() };
        let inside: Vec<_> = walk.visits.iter().map(|visit| is_recursion || walk.is_within(visit, scope)).collect();
        let edges = walk.visits.iter().enumerate().flat_map(|(id, it)| it.edges.iter().map(move |edge| (id, edge)));
        let failing = edges.filter_map(|(id, &(to, needs))| match needs {
            Needs::Failure(it) if inside[id] && inside[to] && it.call.is(Kind::Call) => Some((id, to, it)),
            _ => None,
        });
        let mut found: Vec<Repeat> = Vec::new();
        for (id, to, failure) in failing.take(limits::FLOW_STEPS) {
            if found.iter().any(|known| known.failure.call == failure.call) {
                continue;
            }
            let follows = |to: usize, needs: Needs<'p>| match needs {
                Needs::Failure(other) => inside[to] && (other.call == failure.call || other.call.is(Kind::Throw)),
                _ => inside[to],
            };
            // An inner loop's rounds are its own, and the call fails each time.
            let is_own = |visit: &Visit<'p>, needs: Needs<'p>| {
                (visit.event != Event::Head || visit.node == scope || !visit.node.contains(failure.call))
                    && (visit.node != walk.visits[id].node || matches!(needs, Needs::Failure(_)))
            };
            let any = Paths::new(&walk, |visit, to, needs| follows(to, needs) && is_own(visit, needs));
            let Some(ways) = any.between(to, id, failure.call) else { continue };
            let quick = Paths::new(&walk, |visit, to, needs| {
                follows(to, needs) && is_own(visit, needs) && !pauses(visit, needs)
            });
            let (at_once, sequel) = (quick.between(to, id, failure.call), sequel(&walk, &inside, failure.call));
            found.push(Repeat { failure, ways, at_once, sequel, may_run_out: may_run_out(scope) });
        }
        found.sort_by_key(|repeat| repeat.failure.call.span().end);
        found
    }

    /// The first call that `is_one` picks among those which a function gets to with no wait and no failure.
    pub fn at_once(
        &mut self,
        function: Node<'p>,
        leads: Vec<Node<'p>>,
        is_one: impl Fn(Node<'p>) -> bool,
    ) -> Option<(Node<'p>, Ways<'p>)> {
        let walk = self.exact_walk(function, leads)?;
        let paths = Paths::new(&walk, |visit, _, needs| needs == Needs::Nothing && !pauses(visit, needs));
        let reached = Paths::spread(&paths.onward, vec![0]);
        let mut calls = walk.visits.iter().enumerate().filter(|&(id, visit)| reached[id] && visit.event == Event::Call);
        let (end, visit) = calls.find(|(_, visit)| is_one(visit.node))?;
        Some((visit.node, paths.between(0, end, visit.node)?))
    }
}

fn sequel<'p>(walk: &Walk<'p>, inside: &[bool], call: Node<'p>) -> Sequel {
    let is_the_call = |id: &usize| walk.visits[*id].node == call && walk.visits[*id].event == Event::Call;
    let comes_round = |may_pause: bool| {
        let paths = Paths::new(walk, |visit, to, needs| {
            inside[to] && !matches!(needs, Needs::Failure(_)) && (may_pause || !pauses(visit, needs))
        });
        let starts = (0..inside.len()).filter(is_the_call).flat_map(|id| paths.onward[id].iter().copied()).collect();
        let reached = Paths::spread(&paths.onward, starts);
        (0..inside.len()).filter(is_the_call).any(|id| reached[id])
    };
    match () {
        () if !comes_round(true) => Sequel::Ends,
        () if comes_round(false) => Sequel::ComesRoundAtOnce,
        () => Sequel::ComesRoundLater,
    }
}

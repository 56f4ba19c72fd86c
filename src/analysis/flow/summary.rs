//! What one function yields and writes, from its own body: when its calls work, and when one of them fails.

use std::rc::Rc;

use super::relevance::Relevance;
use super::state::{Key, Origin, State, Value};
use super::step::result_of;
use super::walk::{Event, Failure, Flows, Goal, Moves, Needs, Position, Walker};
use crate::analysis::calls;
use crate::index::Referent;
use crate::limits;
use crate::models::{Failing, Idioms};
use crate::view::{Flags, Kind, Node, Slot};

const LARGEST_FUNCTION_NODES: usize = 600;
const MOST_OUTCOMES: usize = 8;

#[derive(Clone, Debug, PartialEq)]
struct Outcome<'p> {
    first: Value<'p>,
    last: Option<Value<'p>>,
    fields: Vec<(Key<'p>, Value<'p>)>,
}

#[derive(Debug)]
pub struct Summary<'p> {
    on_success: Vec<Outcome<'p>>,
    on_failure: Vec<Outcome<'p>>,
    /// What picks among the outcomes on success.
    choice: Value<'p>,
}

impl<'p> Flows<'_, 'p> {
    fn summary(&mut self, function: Node<'p>, relevance: &Relevance<'p>) -> Option<Rc<Summary<'p>>> {
        if let Some(known) = self.summaries.get(&function) {
            return known.clone();
        }
        if self.summary_depth >= limits::CALL_HOPS || function.size() > LARGEST_FUNCTION_NODES {
            return None;
        }
        // A function that calls itself meets this.
        self.summaries.insert(function, None);
        self.summary_depth += 1;
        let summary = self.summarise(function, relevance).map(Rc::new);
        self.summary_depth -= 1;
        self.summaries.insert(function, summary.clone());
        summary
    }

    fn summarise(&mut self, function: Node<'p>, relevance: &Relevance<'p>) -> Option<Summary<'p>> {
        let given = function
            .all(Slot::Param)
            .fold(State::default(), |state, it| state.with(Key::Local(it), Value::Open(Origin::Argument)));
        let walk = self.walk_from(function, given, &Goal::default(), relevance.extended(&[function]));
        let (on_success, index) = (walk.reachable_on_success(0), &self.sites.index);
        let outcomes = |among: &dyn Fn(usize) -> bool| {
            let mut found = Vec::new();
            for (_, visit) in
                walk.visits.iter().enumerate().filter(|(id, visit)| visit.event == Event::Exit && among(*id))
            {
                let (first, last) = result_of(function, &visit.state);
                let fields = visit
                    .state
                    .entries()
                    .filter(|(key, _)| matches!(key, Key::Shared(name) if relevance.has(name)))
                    .collect();
                let outcome = Outcome { first, last, fields };
                found.extend((!found.contains(&outcome)).then_some(outcome));
            }
            found
        };
        let after = |starts: &mut dyn Iterator<Item = usize>| {
            let reached: Vec<_> =
                starts.take(limits::NEIGHBOUR_STATEMENTS).map(|id| walk.reachable_on_success(id)).collect();
            outcomes(&|id| reached.iter().any(|from| from[id]))
        };
        let mut summary = Summary {
            on_success: outcomes(&|id| on_success[id]),
            on_failure: outcomes(&|id| !on_success[id]),
            choice: Value::ANYTHING,
        };
        if summary.on_success.len() > 1 {
            // A guard such as `if (!enabled) return false` gives the same answer as a failure, and means the same.
            let is_work = |&id: &usize| {
                on_success[id] && walk.visits[id].event == Event::Call && calls::is_work(index, walk.visits[id].node)
            };
            let failing = walk
                .visits
                .iter()
                .flat_map(|visit| &visit.edges)
                .filter(|(_, needs)| matches!(needs, Needs::Failure(_)));
            let (worked, failed) =
                (after(&mut (0..walk.visits.len()).filter(is_work)), after(&mut failing.map(|edge| edge.0)));
            let (guards, kept) = summary
                .on_success
                .into_iter()
                .partition(|it| !worked.is_empty() && !worked.contains(it) && failed.contains(it));
            summary.on_success = kept;
            summary.on_failure.extend::<Vec<_>>(guards);
        }
        let choices =
            walk.visits.iter().zip(&on_success).filter(|(_, is_met)| **is_met).filter_map(|(visit, _)| visit.choice);
        let is_telling = |choice: &Value| !matches!(choice.origin(), Origin::Count | Origin::Items);
        let weight = |choice: &Value| (choice.origin().rank(), matches!(choice, Value::Stage(_)));
        summary.choice = choices.filter(is_telling).max_by_key(weight).unwrap_or(Value::ANYTHING);
        let count = summary.on_success.len() + summary.on_failure.len();
        (!walk.is_cut_short && !summary.on_success.is_empty() && count <= MOST_OUTCOMES).then_some(summary)
    }
}

/// Whether a condition that a library polls says "not yet" only when a call in it has failed.
pub fn only_failure_yields_false<'p>(flows: &mut Flows<'_, 'p>, condition: Node<'p>) -> bool {
    let summary = flows.summary(condition, &Relevance::default());
    summary.is_some_and(|it| {
        it.on_success.iter().all(|outcome| outcome.first == Value::Bool(true))
            && it.on_failure.iter().any(|outcome| {
                outcome.first == Value::Bool(false) && outcome.last.is_none_or(|error| error == Value::Null)
            })
    })
}

impl<'p> Walker<'_, '_, 'p> {
    /// The moves of a call of one of the project's own functions.
    pub(super) fn summarised(&mut self, call: Node<'p>, next: Position, state: &State<'p>) -> Option<Moves<'p>> {
        let index = &self.flows.sites.index;
        let &[Referent::Function(function)] = index.targets(call).as_slice() else { return None };
        if function.has(Flags::FALLIBLE)
            || call.has(Flags::CONSTRUCTS)
            || function.own_nodes().any(|it| it.is(Kind::Return) && it.has(Flags::YIELDS))
        {
            return None;
        }
        let given = state.origin_of(call.receiver().into_iter().chain(call.args()));
        let is_work = calls::is_work(index, call);
        let reply = if is_work { Origin::Reply(call) } else { given };
        let has_one_body = index.bodies(function) == [function];
        let summary = has_one_body.then(|| self.flows.summary(function, &self.relevance)).flatten();
        let outside = |origin| match origin {
            Origin::Reply(_) => reply,
            Origin::Argument | Origin::Outside => reply.and(given),
            Origin::Count | Origin::Items if is_work => reply,
            other => other,
        };
        let seen = |value| match value {
            Value::Check { if_worked, .. } => Value::Check { call: reply.call().unwrap_or(call), if_worked },
            Value::Status(origin) => Value::Status(outside(origin)),
            Value::Stage(origin) => Value::Stage(outside(origin)),
            Value::Open(origin) => Value::Open(outside(origin)),
            other => other,
        };
        let after = |outcome: &Outcome<'p>| {
            let mut state = state.clone();
            state.consume(call);
            outcome.fields.iter().filter(|_| !self.goal.distrusts_fields).for_each(|&(key, value)| {
                state.set(key, if value.origin().call().is_some() { seen(value) } else { value })
            });
            match self.relevance.wants(call) {
                true => state
                    .with(Key::ValueOf(call), seen(outcome.first))
                    .with(Key::LastOf(call), outcome.last.map_or(Value::ANYTHING, seen)),
                false => state,
            }
        };
        let Some(summary) = summary else {
            // Its declaration shows that its last result is no error.
            let plain = Outcome { first: Value::Open(reply), last: None, fields: Vec::new() };
            let says_so = Idioms::of(call.view.language).fails_by == Failing::LastResult;
            return says_so.then(|| Moves { event: Event::Call, ..Moves::to(next, after(&plain)) });
        };
        let mut moves =
            Moves { choice: (summary.on_success.len() > 1).then(|| seen(summary.choice)), ..Moves::none(Event::Call) };
        let is_null_on_failure = summary.on_failure.iter().any(|it| it.first == Value::Null);
        for outcome in &summary.on_success {
            // Where null stands for a failure, the reply that is returned otherwise is not null.
            let is_reply = is_null_on_failure && matches!(outcome.first, Value::Open(Origin::Reply(_)));
            let first = if is_reply { Value::Check { call, if_worked: true } } else { outcome.first };
            moves = moves.or(next, after(&Outcome { first, ..outcome.clone() }), Needs::Nothing);
        }
        let failure = Needs::Failure(Failure { call: reply.call().unwrap_or(call), noticed: call });
        Some(summary.on_failure.iter().fold(moves, |moves, outcome| moves.or(next, after(outcome), failure)))
    }
}

//! How many attempts a loop, a recursion or a library's policy makes.

use std::cmp::Ordering;

use crate::analysis::delay::Tracer;
use crate::analysis::flow::{Exit, Origin, Repeat};
use crate::analysis::sites::Sites;
use crate::analysis::usage::Usage;
use crate::models::{Idioms, WORDS};
use crate::view::{Flags, Kind, Node, Slot, holds};
use crate::wait::Attempts;

fn attempts(count: f64) -> Attempts {
    match count {
        1.0..1e9 => Attempts::Exactly(count as u32),
        _ => Attempts::Unknown,
    }
}

pub fn of_policy<'p>(sites: &Sites<'p>, usage: &Usage<'p>) -> Attempts {
    let words = &WORDS.storm;
    let counting = usage
        .settings
        .iter()
        .rev()
        .filter(|it| words.attempt_options.has(&it.name) || words.retry_options.has(&it.name));
    let counts: Vec<_> =
        counting.map(|it| (it, it.value.and_then(|value| Tracer::new(sites).of(value).exact()))).collect();
    let known = counts.iter().find_map(|(it, count)| Some((*count)? + f64::from(words.retry_options.has(&it.name))));
    match () {
        () if usage.hidden.is_empty() && usage.holds(&usage.policy.unbounded) => Attempts::Unlimited,
        () if let Some(count) = known => attempts(count),
        () if !counts.is_empty() || !usage.hidden.is_empty() => Attempts::Unknown,
        () => words.default_attempts.get(&usage.policy.library).map_or(Attempts::Unknown, |&it| Attempts::Exactly(it)),
    }
}

/// `caller` gives the values of the parameters, where the retry is in a function that it calls.
pub fn of_repeat<'p>(sites: &Sites<'p>, repeat: &Repeat<'p>, caller: Option<Node<'p>>) -> Attempts {
    let counter = Counter { sites, caller, attempt: repeat.failure.call };
    let exits = &repeat.ways.exits;
    let counts = exits.iter().filter(|it| it.origin == Origin::Count).filter_map(|exit| counter.until(exit));
    match counts.min_by(f64::total_cmp) {
        Some(count) => attempts(count),
        None if exits.is_empty() && !repeat.may_run_out => Attempts::Unlimited,
        None => Attempts::Unknown,
    }
}

struct Counter<'a, 'p> {
    sites: &'a Sites<'p>,
    caller: Option<Node<'p>>,
    attempt: Node<'p>,
}

impl<'p> Counter<'_, 'p> {
    fn number(&self, node: Node<'p>) -> Option<f64> {
        let parameter = node.declaration().and_then(Node::as_parameter).filter(|it| !it.name().is_empty());
        let operands: Vec<_> = node.of_kind(Kind::Operator).into_iter().flat_map(Node::children).collect();
        match (parameter, node.name(), operands.as_slice()) {
            (Some(parameter), ..) => {
                let given = self.caller.filter(|call| call.callee_name() == parameter.owner().label());
                let value = given.and_then(|call| call.argument_for(parameter)).or(parameter.value());
                Tracer::new(self.sites).of(value.unwrap_or(node)).exact()
            }
            (_, "+", &[left, right]) => Some(self.number(left)? + self.number(right)?),
            (_, "-", &[left, right]) => Some(self.number(left)? - self.number(right)?),
            _ => Tracer::new(self.sites).of(node).exact(),
        }
    }

    /// The attempts that are made before this test ends them.
    fn until(&self, exit: &Exit<'p>) -> Option<f64> {
        match exit.test.slot() {
            Slot::Source => self.elements(exit.test),
            _ => self.compared(exit),
        }
    }

    /// `range(1, 6)`, `0..=4`, or Go's `range 5`.
    fn elements(&self, source: Node<'p>) -> Option<f64> {
        let is_a_range = Idioms::of(source.view.language).ranges.has(source.callee().unwrap_or(source).name());
        let ends: Vec<_> = source.children().filter(|it| is_a_range && it.slot() != Slot::Callee).collect();
        match ends[..] {
            [] => self.number(source),
            [end] => self.number(end),
            [start, end] => Some(self.number(end)? - self.number(start)? + f64::from(source.has(Flags::INCLUSIVE))),
            _ => None,
        }
    }

    /// `tries < 5`, `++tries >= 5` or `left > 0`, where the variable moves by one in each round.
    fn compared(&self, exit: &Exit<'p>) -> Option<f64> {
        let [left, right] = Vec::from_iter(exit.test.of_kind(Kind::Operator)?.children())[..] else { return None };
        let (is_left, (first, step), bound) = match self.series(left, exit.test) {
            Some(series) => (true, series, self.number(right)?),
            None => (false, self.series(right, exit.test)?, self.number(left)?),
        };
        let stays = |value: f64| {
            let (left, right) = if is_left { (value, bound) } else { (bound, value) };
            holds(exit.test.name(), left.partial_cmp(&right).unwrap_or(Ordering::Less)) == exit.stays_if
        };
        let distance = (bound - first) * step;
        let passes = [0.0, distance, distance + 1.0].into_iter().find(|&it| it >= 0.0 && !stays(first + step * it))?;
        Some(passes + f64::from(self.attempt.span().start < exit.test.span().start))
    }

    /// The value that a counter has at its first test, and its step.
    fn series(&self, operand: Node<'p>, test: Node<'p>) -> Option<(f64, f64)> {
        let name = operand.of_kind(Kind::Assign).and_then(|it| it.get(Slot::Target)).unwrap_or(operand);
        let variable = name.declaration()?;
        let moves = |it: &Node| {
            matches!(it.name(), "+" | "-") && it.children().all(|it| it.number().is_none_or(|by| by == 1.0))
        };
        let assigned = variable.writes().filter_map(Node::parent).find(|it| it.is(Kind::Assign) && moves(it));
        let passed_on = || {
            variable
                .reads()
                .filter_map(Node::parent)
                .find(|it| moves(it) && it.slot() == Slot::Arg && it.span().start > test.span().start)
        };
        let change = assigned.or_else(passed_on)?;
        let step = if change.name() == "+" { 1.0 } else { -1.0 };
        let start = self.number(variable.assigned().unwrap_or(name))?;
        let is_before = match change == operand {
            true => operand.text().trim_start_matches('(').starts_with(['+', '-']),
            false => change.slot() != Slot::Update && change.span().start < test.span().start,
        };
        Some((start + step * f64::from(is_before), step))
    }
}

//! The first lengths of a growing wait, found by stepping its loop's variables through a few rounds.
//!
//! ```text
//! delay = 1                      for attempt in range(1, 9):
//! loop:                              sleep(attempt ** 2)
//!     sleep(delay)
//!     delay = min(delay * 3, 20)
//! ```

use super::{Tracer, Value};
use crate::analysis::sites::{Site, Sites};
use crate::limits;
use crate::models::Idioms;
use crate::view::{Kind, Node, Slot, holds};

const ROUNDS: usize = 5;

/// In seconds. None unless each is one known number.
pub fn first_rounds<'p>(sites: &Sites<'p>, site: &Site<'p>) -> Option<Vec<f64>> {
    let repetition = site.at.loops().next()?;
    let mut run = Run { sites, wait: site.at, repetition, given: Vec::new() };
    let mut writes = run.writes_behind(site.delay?)?;
    let is_update = |write: &Node<'p>| repetition.all(Slot::Update).any(|update| update.contains(*write));
    writes.sort_by_key(|write| (is_update(write), write.span()));
    let (before, after): (Vec<_>, Vec<_>) = writes.iter().partition(|it| it.precedes(site.at) && !is_update(it));
    writes.iter().filter_map(|write| write.declaration()).for_each(|variable| run.start(variable));
    let mut lengths = Vec::new();
    let listed = repetition.get(Slot::Source).and_then(|source| source.of_kind(Kind::List));
    for round in 0..listed.map_or(ROUNDS, |list| list.all(Slot::Item).take(ROUNDS).count()) {
        before.iter().try_for_each(|&write| run.step(write, round))?;
        lengths.push(run.tracer().at_site(site, site.delay).exact().filter(|length| *length >= 0.0)?);
        after.iter().try_for_each(|&write| run.step(write, round))?;
    }
    lengths.windows(2).any(|pair| pair[0] != pair[1]).then_some(lengths)
}

struct Run<'a, 'p> {
    sites: &'a Sites<'p>,
    wait: Node<'p>,
    repetition: Node<'p>,
    /// What each variable holds now.
    given: Vec<(Node<'p>, Value<'p>)>,
}

fn variables_in(expression: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let names = expression.subtree().filter(|part| part.is(Kind::Name));
    names.filter_map(Node::declaration).filter(|variable| variable.is(Kind::Bind))
}

impl<'a, 'p> Run<'a, 'p> {
    fn tracer(&self) -> Tracer<'a, 'p> {
        Tracer { given: self.given.clone(), ..Tracer::new(self.sites) }
    }

    fn number(&self, expression: Node<'p>) -> Option<f64> {
        self.tracer().of(expression).exact()
    }

    fn repeats(&self, write: Node<'p>) -> bool {
        write.loops().any(|it| it == self.repetition)
    }

    /// The writes in the loop that the delay depends on. None if one lies where its turns cannot be counted.
    fn writes_behind(&self, delay: Node<'p>) -> Option<Vec<Node<'p>>> {
        let (mut pending, mut seen, mut writes) = (Vec::from_iter(variables_in(delay)), Vec::new(), Vec::new());
        while let Some(variable) = pending.pop() {
            if seen.contains(&variable) {
                continue;
            }
            seen.push(variable);
            for write in variable.writes().filter(|write| self.repeats(*write)) {
                if write.loops().next() != Some(self.repetition) || writes.len() == limits::NEIGHBOUR_STATEMENTS {
                    return None;
                }
                pending.extend(write.assigned().into_iter().flat_map(variables_in));
                writes.push(write);
            }
        }
        Some(writes)
    }

    /// Gives a variable the value that it enters the loop with, if it has one.
    fn start(&mut self, variable: Node<'p>) {
        let is_ahead = |write: &Node<'p>| {
            !self.repeats(*write) && (write.precedes(self.repetition) || self.repetition.contains(*write))
        };
        if let Some(write) = variable.writes().filter(is_ahead).last() {
            let value = Tracer::new(self.sites).written(write, write, None);
            self.set(variable, value);
        }
    }

    fn set(&mut self, variable: Node<'p>, value: Value<'p>) {
        self.given.retain(|(known, _)| *known != variable);
        self.given.push((variable, value));
    }

    fn step(&mut self, write: Node<'p>, round: usize) -> Option<()> {
        let (variable, statement) = (write.declaration()?, write.parent()?);
        if statement == self.repetition {
            let element =
                self.element(write.assigned()?, round).filter(|_| statement.all(Slot::Target).count() == 1)?;
            self.set(variable, element);
            return Some(());
        }
        let source = write.assigned();
        let stands_alone = matches!(statement.slot(), Slot::Item | Slot::Update | Slot::Then | Slot::Else);
        if !statement.is(Kind::Assign) || !stands_alone {
            return None;
        }
        let is_compound = !statement.name().is_empty();
        let is_stepped = |it: Node<'p>| it.writes().any(|write| self.repeats(write));
        let is_reset = !is_compound && !source.is_some_and(|source| variables_in(source).any(is_stepped));
        // The wait is known to grow, so a reset is on the path of success. A clamp is a reset under a test of numbers.
        let runs = match self.guards_hold(statement) {
            Guards::Absent => !is_reset || write.precedes(self.wait),
            Guards::Decided(holds) => holds,
            Guards::Open if is_reset => false,
            Guards::Open => return None,
        };
        if runs {
            let operand = source.map_or(Value::number(1.0), |source| self.tracer().of(source));
            let value = match is_compound {
                true => self.tracer().of(write).arithmetic(statement.name(), operand, statement, statement),
                false => source.map_or_else(Value::empty, |_| operand),
            };
            self.set(variable, value);
        }
        Some(())
    }

    /// What `for x in source` gives `x` in a round.
    fn element(&self, source: Node<'p>, round: usize) -> Option<Value<'p>> {
        let from = |start: f64, stride: f64| Some(Value::number(start + stride * round as f64));
        match source.kind() {
            Kind::List => Some(self.tracer().of(source.all(Slot::Item).nth(round)?)),
            Kind::Operator if source.name() == ".." => from(self.number(source.children().next()?)?, 1.0),
            Kind::Call if Idioms::of(source.view.language).ranges.has(source.callee_name()) => {
                match Vec::from_iter(source.args())[..] {
                    [_] => from(0.0, 1.0),
                    [start, _] => from(self.number(start)?, 1.0),
                    [start, _, stride] => from(self.number(start)?, self.number(stride)?),
                    _ => None,
                }
            }
            // A loop over a number counts up to it.
            _ => self.number(source).and(from(0.0, 1.0)),
        }
    }

    /// The conditions around a statement, other than those that the wait is under too.
    fn guards_hold(&self, statement: Node<'p>) -> Guards {
        let mut guards = Guards::Absent;
        for (child, parent) in statement.steps_up().take_while(|(child, _)| !child.contains(self.wait)) {
            if parent.is(Kind::Block) || parent == self.repetition {
                continue;
            }
            let test = parent.of_kind(Kind::Branch).and_then(|branch| self.compare(branch.get(Slot::Test)?));
            match test.map(|holds| holds == (child.slot() == Slot::Then)) {
                Some(true) => guards = Guards::Decided(true),
                Some(false) => return Guards::Decided(false),
                None => return Guards::Open,
            }
        }
        guards
    }

    fn compare(&self, test: Node<'p>) -> Option<bool> {
        let [left, right] = Vec::from_iter(test.of_kind(Kind::Operator)?.children())[..] else { return None };
        let order = self.number(left)?.partial_cmp(&self.number(right)?)?;
        test.is_ordering().then(|| holds(test.name(), order))
    }
}

enum Guards {
    Absent,
    Decided(bool),
    Open,
}

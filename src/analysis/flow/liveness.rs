//! Drops the values that can no longer be read. Ways that differ only in those then meet in one state.

use rustc_hash::FxHashMap;

use super::state::{Key, State};
use crate::view::{Flags, Kind, Node, Slot};

#[derive(Default)]
pub struct Liveness<'p> {
    /// For a variable or an expression, its function, and the last code there that may read its value.
    last_readers: FxHashMap<Node<'p>, Option<(Node<'p>, Node<'p>)>>,
}

impl<'p> Liveness<'p> {
    /// For a state that has come to `step` in `function`.
    pub fn prune(&mut self, state: &mut State<'p>, function: Node<'p>, step: Node<'p>) {
        state.forget(|key| {
            let (holder, find): (_, fn(_) -> _) = match key {
                Key::Local(variable) => (variable, last_reader),
                Key::ValueOf(value) | Key::LastOf(value) => (value, |value| Some(consumer(value))),
                _ => return false,
            };
            let last = || find(holder).map(|reader| (holder.owner(), reader));
            holder.precedes(step)
                && function.contains(holder)
                && self.last_readers.entry(holder).or_insert_with(last).is_some_and(|(owner, reader)| {
                    owner == function && reader.precedes(step) && !holder.is(Kind::Function)
                })
        });
    }
}

/// The outermost code that an expression's value may flow into. Its parts need not run in the order they are written.
fn consumer(value: Node<'_>) -> Node<'_> {
    let ends_here = |(_, parent): &(Node, Node)| match parent.kind() {
        Kind::Block => !parent.has(Flags::YIELDS),
        kind => matches!(kind, Kind::Function | Kind::Module),
    };
    let statement = value.steps_up().find(ends_here).map_or(value, |(child, _)| child);
    // `let … else` is tested by the statement after it.
    statement.get(Slot::Pattern).and_then(|_| statement.later_siblings().next()).unwrap_or(statement)
}

/// None for a variable that a closure may read at any time.
fn last_reader(variable: Node<'_>) -> Option<Node<'_>> {
    let (scope, owner) = (variable.scope(), variable.owner());
    let mut last = variable;
    for mention in scope.occurrences(variable.name()).filter(|it| matches!(it.kind(), Kind::Name | Kind::Bind)) {
        last = Some(mention).filter(|mention| mention.owner() == owner)?;
    }
    let is_deferred = |outer: Node| outer.has(Flags::DEFERRED);
    let around = || last.ancestors().take_while(|outer| scope.contains(*outer));
    (!around().any(is_deferred)).then(|| consumer(around().filter(|it| it.is(Kind::Loop)).last().unwrap_or(last)))
}

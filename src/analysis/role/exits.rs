//! How a loop ends: by its head, and by the ways out of its body.

use super::guard::{Guard, Sense, guards, sense};
use crate::analysis::Site;
use crate::limits;
use crate::models::WORDS;
use crate::view::{Flags, Kind, Node, Slot};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Until it is told to stop.
    Endless,
    /// A number of times, or until a deadline.
    Counted,
    /// Once for each item.
    Collection,
    /// While its test, of this sense, holds.
    While(Sense),
}

/// A way out of a loop.
#[derive(Clone, Copy, Debug)]
pub struct Exit<'p> {
    pub node: Node<'p>,
    /// Why it is taken. An exit that nothing guards is taken on success.
    pub sense: Sense,
    pub guard: Option<Node<'p>>,
}

fn mentions_size(node: Node) -> bool {
    node.identifiers().any(|name| WORDS.delay.sizes.has(name))
}

pub fn shape(repetition: Node, site: &Site, at: Node) -> Shape {
    let is_about_attempts = |node: Node| WORDS.role.attempts.is_in_any(node.identifiers());
    if let Some(source) = repetition.get(Slot::Source) {
        let targets = || repetition.all(Slot::Target);
        let gives_the_delay = targets().any(|target| {
            site.delay.is_some_and(|delay| delay.occurrences(target.name()).any(|name| name.slot() != Slot::Object))
        });
        let counts = source.is(Kind::Number)
            || source.name() == ".."
            || WORDS.delay.counters.has(source.callee_name()) && source.callee_name() != "enumerate";
        return match () {
            () if source.contains(at) => Shape::Endless,
            () if gives_the_delay
                || targets().any(is_about_attempts)
                || WORDS.role.attempts.ends(source.callee().unwrap_or(source).name()) =>
            {
                Shape::Counted
            }
            () if counts && !mentions_size(source) && source.arg(2).is_none() => Shape::Counted,
            () => Shape::Collection,
        };
    }
    let Some(test) = repetition
        .get(Slot::Test)
        .filter(|test| !test.is_constant("true") && !test.is(Kind::Number) && !test.contains(at))
    else {
        return Shape::Endless;
    };
    match sense(test) {
        Sense::Stop if repetition.get(Slot::Update).is_none() || test.name() != "<" => Shape::Endless,
        _ if mentions_size(test) && !is_about_attempts(test) || WORDS.role.paging.is_in_any(test.identifiers()) => {
            Shape::Collection
        }
        Sense::Other if test.is(Kind::Assign) => Shape::Collection,
        Sense::Failure if repetition.get(Slot::Update).is_none() => Shape::While(Sense::Failure),
        _ if repetition.get(Slot::Update).is_some() => Shape::Counted,
        Sense::Limit => Shape::Counted,
        other => Shape::While(other),
    }
}

fn leaves(node: Node, repetition: Node) -> bool {
    match node.kind() {
        Kind::Return => !node.has(Flags::YIELDS),
        Kind::Throw => true,
        Kind::Break => {
            !node.name().is_empty()
                || node.ancestors().find(|outer| outer.is(Kind::Loop) || outer.has(Flags::CATCHES_BREAK))
                    == Some(repetition)
        }
        // `done = true`, where the loop tests `done`.
        Kind::Assign => {
            node.value().is_some_and(|value| value.is(Kind::Constant))
                && node
                    .get(Slot::Target)
                    .zip(repetition.get(Slot::Test))
                    .is_some_and(|(flag, test)| test.occurrences(flag.name()).next().is_some())
        }
        _ => false,
    }
}

pub fn exits(repetition: Node<'_>) -> Vec<Exit<'_>> {
    let nodes = repetition.get(Slot::Body).into_iter().flat_map(Node::own_nodes).take(limits::NEIGHBOUR_NODES);
    let exit = |node| {
        let conditions: Vec<Guard> = guards(node, repetition).collect();
        let ranked = [Sense::Stop, Sense::Limit, Sense::Progress, Sense::Failure, Sense::Other, Sense::Success];
        // A tick's own arm is no reason to leave.
        let innermost_stops = conditions.first().is_some_and(|first| first.sense == Sense::Stop);
        let telling = ranked
            .into_iter()
            .filter(|sense| *sense != Sense::Stop || innermost_stops)
            .find_map(|sense| conditions.iter().find(|guard| guard.sense == sense));
        let sense = match telling.map_or(Sense::Success, |guard| guard.sense) {
            Sense::Success | Sense::Other | Sense::Progress if Node::is(node, Kind::Throw) => Sense::Failure,
            Sense::Other
                if conditions.iter().any(|guard| guard.sense == Sense::Success)
                    && conditions[0].sense == Sense::Success =>
            {
                Sense::Success
            }
            sense => sense,
        };
        Exit { node, sense, guard: telling.map(|guard| guard.node) }
    };
    nodes.filter(|&node| leaves(node, repetition)).map(exit).collect()
}

/// Whether a value is made of something that the loop's own calls produce.
pub fn is_a_result(value: Node, repetition: Node) -> bool {
    fn follow(value: Node, repetition: Node, hops: usize) -> bool {
        let is_result = |source: Node| {
            source.subtree().any(|node| node.is(Kind::Call)) || hops > 0 && follow(source, repetition, hops - 1)
        };
        value.own_nodes().take(limits::FLOW_STEPS).any(|node| match node.kind() {
            Kind::Call => !WORDS.reach.inert.has(node.callee_name()),
            Kind::Name => {
                let writes = node.declaration().into_iter().flat_map(Node::writes).take(limits::NEIGHBOUR_STATEMENTS);
                writes.filter(|write| repetition.contains(*write)).filter_map(Node::assigned).any(is_result)
            }
            _ => false,
        })
    }
    value.slot() == Slot::Pattern || follow(value, repetition, 1)
}

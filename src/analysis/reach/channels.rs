//! The code that takes what is put on an in-process queue or channel.

use crate::analysis::uses;
use crate::index::Index;
use crate::limits;
use crate::models::{Idioms, WORDS};
use crate::view::{Kind, Node, Slot};

/// The other end of `let (sender, receiver) = channel()`.
fn other_end<'p>(index: &Index<'p>, sender: Node<'p>, hops: usize) -> Option<Node<'p>> {
    let declared = sender.declaration().filter(|it| it.fills(Slot::Target, Kind::Assign).is_some());
    declared.and_then(|first| first.later_siblings().find(|it| it.slot() == Slot::Target)).or_else(|| {
        let mut sources = uses::values(index, sender).into_iter().chain(uses::nearby_arguments(index, sender));
        sources.find_map(|source| other_end(index, source.receiver().unwrap_or(source), hops.checked_sub(1)?))
    })
}

/// The code that runs when a message has been taken at `take`.
fn handler(take: Node<'_>) -> Option<Node<'_>> {
    let body = take.selecting_arm().and_then(|arm| arm.get(Slot::Body));
    let round = take.enclosing(Kind::Loop).filter(|it| it.owner() == take.owner());
    body.filter(|body| body.size() > 1).or(round)
}

/// Whether a channel is made in this file, and its other end is handed to code that is not.
pub fn is_read_elsewhere<'p>(index: &Index<'p>, channel: Node<'p>) -> bool {
    Idioms::of(channel.view.language).channels_have_two_ends
        && other_end(index, channel, 2 * limits::CALL_HOPS).is_some_and(|receiver| {
            uses::reads(receiver).iter().all(|read| read.fills(Slot::Value, Kind::Return).is_some())
        })
}

/// Empty if no reader was found in the file.
pub fn consumers<'p>(index: &Index<'p>, channel: Node<'p>) -> Vec<Node<'p>> {
    let idioms = Idioms::of(channel.view.language);
    let ends: Vec<_> = match other_end(index, channel, limits::CALL_HOPS).filter(|_| idioms.channels_have_two_ends) {
        Some(receiver) => uses::reads(receiver)
            .into_iter()
            .flat_map(|read| uses::flow(index, read, |name| WORDS.code.transparent.has(name)))
            .collect(),
        None => {
            let namesakes = channel.view.root().occurrences(channel.name()).take(limits::FLOW_STEPS);
            let handed_on = uses::reads(channel)
                .into_iter()
                .filter(|read| matches!(read.slot(), Slot::Value | Slot::Arg) && read.is(Kind::Name));
            namesakes.chain(handed_on.flat_map(|read| uses::flow(index, read, |_| false))).collect()
        }
    };
    let taken_at = |end: Node<'p>| {
        let method = end
            .fills(Slot::Object, Kind::Field)
            .filter(|it| idioms.takes.has(it.name()) || idioms.drains.has(it.name()));
        end.fills(Slot::Object, Kind::Receive)
            .or(method.and_then(Node::as_callee))
            .or((end.slot() == Slot::Source).then_some(end))
    };
    ends.into_iter().filter_map(taken_at).filter_map(handler).collect()
}

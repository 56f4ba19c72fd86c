//! In-process copies of remote data that are loaded at the start, and again once they reach a fixed age.

use super::context::mitigation;
use super::delay::{Traced, Tracer};
use super::reach;
use super::record::{Amount, Analysed, Subject, scope_name};
use super::sites::Sites;
use super::work::Work;
use crate::limits;
use crate::models::WORDS;
use crate::view::{Flags, Kind, Node, Slot};
use crate::wait::{Answer, Delay, Reach, Role, Wait};

/// The two sides of `a < b`, `a + b` or `a.plus(b)`, if the node is one of `symbols`.
fn operands<'p>(node: Node<'p>, symbols: &[&str]) -> Option<(Node<'p>, Node<'p>)> {
    match node.kind() {
        Kind::Operator if symbols.contains(&node.name()) => node.children().next().zip(node.children().nth(1)),
        Kind::Call if symbols.contains(&"+") && WORDS.context.additions.has(node.callee_name()) => {
            node.receiver().zip(node.arg(0))
        }
        _ => None,
    }
}

/// Whether a name is one field or global variable, as opposed to a local or a part of one entry among many.
fn is_shared(stamp: Node) -> bool {
    let outlives_calls = |variable: Node| matches!(variable.scope().kind(), Kind::Module | Kind::Class);
    let owner = stamp.get(Slot::Object).unwrap_or(stamp);
    owner.is(Kind::This) || owner.declaration().is_some_and(outlives_calls)
}

/// The age that a moment of loading is compared with: `now - loaded > age`, or `loaded + age < now`.
fn age_since(stamp: Node<'_>) -> Option<Node<'_>> {
    let mut steps =
        stamp.steps_up().take(limits::NEIGHBOUR_STATEMENTS).take_while(|(child, _)| *child != stamp.statement());
    steps.find_map(|(child, parent)| {
        let (left, right) = operands(parent, &["+", "<", ">", "<=", ">="])?;
        Some(if left.contains(child) { right } else { left })
    })
}

/// The age in `expires = now + age`.
fn age_until(stamp: Node<'_>) -> Option<Node<'_>> {
    operands(stamp.assigned()?, &["+"]).map(|(_, age)| age)
}

fn runs_at_the_start(call: Node) -> bool {
    let function = call.owner();
    let mut names = function.all(Slot::Decorator).flat_map(Node::identifiers).chain([function.label()]);
    function.is(Kind::Module)
        || function.has(Flags::CONSTRUCTS)
        || names.any(|name| WORDS.context.starts.starts(name) || WORDS.context.warm_ups.is_in(name))
}

/// `stamp` may be where the moment of the last load is read, or where the moment of the next is set.
pub fn reload<'p>(sites: &Sites<'p>, stamp: Node<'p>) -> Option<Analysed<'p>> {
    let (age, is_tested) = match stamp.slot() {
        Slot::Target if WORDS.context.due_stamps.has(stamp.name()) => (age_until(stamp)?, false),
        Slot::Target => return None,
        _ if WORDS.context.load_stamps.has(stamp.name()) => (age_since(stamp)?, true),
        _ => return None,
    };
    let scope = scope_name(stamp);

    let has_own_meaning = |name: &str| WORDS.context.lifetimes.is_in(name) || WORDS.role.credentials.is_in(name);
    if !is_shared(stamp) || age.identifiers().chain([scope.as_str()]).any(has_own_meaning) {
        return None;
    }
    let writes = stamp.view.root().occurrences(stamp.name()).filter(|node| node.slot() == Slot::Target);
    let writes: Vec<_> = writes.take(limits::NEIGHBOUR_STATEMENTS).collect();
    let (start, trail) = writes.iter().filter(|write| is_tested || **write == stamp).find_map(|write| {
        let loader = write.named_owner().filter(|loader| !loader.has(Flags::CONSTRUCTS))?;
        let start = sites.index.callers(loader).calls().find(|call| runs_at_the_start(*call))?;
        Some((start, reach::search(sites, &Work::of([loader])).remote?))
    })?;

    let mut tracer = Tracer::new(sites);
    let length = tracer.of(age);
    let mut traced = Traced::new(if length.is_duration { length } else { length.scaled(None) });
    if let Some(draw) = writes.iter().filter_map(|write| write.assigned()).find_map(|moment| tracer.of(moment).draw) {
        traced = traced.overruled(Delay::Random, draw, "the randomness comes from here");
    } else if length.is_timed {
        return None;
    }
    let role = Answer::new(
        Role::Expiry,
        [
            start.says("every instance loads its copy at the start"),
            stamp.says("says when it was loaded, going by its name"),
        ],
    );
    let mut wait = Wait::new(age.place(), scope, role);
    (wait.seconds, wait.delay) = (traced.value.exact(), traced.answer.clone());
    wait.reach = Answer::new(Reach::Remote, trail.evidence("reaches another machine"));
    wait.mitigation = mitigation(sites, &wait, stamp, None, None);
    let amount = Amount { is_a_deadline: false, ..Amount::of(&traced) };
    Some(Analysed { wait, subject: Subject::Age { age, is_tested }, amount })
}

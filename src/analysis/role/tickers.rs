//! The role of a ticker or alarm, from the places where it is waited on.

use super::sleeps::loop_around;
use super::{Cycle, Work, is_run_for_each, loops};
use crate::analysis::role::sleeps::sleep_cycle;
use crate::analysis::uses::flow;
use crate::analysis::{Site, Sites, uses};
use crate::models::{WORDS, WaitKind};
use crate::view::{Flags, Kind, Node, Slot};
use crate::wait::{Purpose, Role};

fn is_waited_on(node: Node) -> bool {
    node.has(Flags::AWAITED)
        || node.callee_name() == "recv"
        || matches!(node.slot(), Slot::Source | Slot::Test) && loops::arm_of(node).is_some()
        || node.slot() == Slot::Source
        || node.parent().is_some_and(|parent| parent.name() == "<-" || parent.is(Kind::List))
}

/// The function that a stream of ticks is run through, as in `ticks.for_each(task)`.
fn task_for_each(stream: Node<'_>) -> Option<Node<'_>> {
    let call = stream.fills(Slot::Object, Kind::Field)?.as_callee()?;
    call.args().last().filter(|&task| is_run_for_each(task))
}

fn is_set_by_its_own_round(reset: Node, tick: Node) -> bool {
    let arm = reset.ancestors().find(|outer| outer.parent().is_some_and(|select| select.is(Kind::Select)));
    let is_in_another_arm =
        arm.is_some_and(|arm| !arm.contains(tick) && arm.parent().is_some_and(|select| select.contains(tick)));
    reset.owner() == tick.owner() && !is_in_another_arm
}

/// The expressions that hold a site's ticker. For a reset, that is the ticker which it is called on.
pub fn handles<'p>(sites: &Sites<'p>, site: &Site<'p>) -> Vec<Node<'p>> {
    let passes = |name: &str| WORDS.role.ticks.has(name) || WORDS.code.transparent.has(name) || name == "new";
    let reset = site.call.receiver().filter(|_| WORDS.role.resets.has(site.call.callee_name()));
    let starts = reset
        .and_then(|handle| handle.subtree().find(|part| part.slot() != Slot::Callee && !part.is(Kind::Call)))
        .map_or_else(|| vec![site.at], uses::reads);
    starts.into_iter().flat_map(|start| flow(sites, start, passes)).collect()
}

/// The places where a ticker or alarm is waited on.
pub fn ticks<'p>(sites: &Sites<'p>, site: &Site<'p>) -> Vec<Node<'p>> {
    handles(sites, site).into_iter().filter(|&node| is_waited_on(node)).collect()
}

/// Another reset of the same alarm that speaks for it, so that one timer gets one finding.
/// A reset after a failure stands on its own if it waits for a different time.
fn main_reset<'p>(sites: &Sites<'p>, site: &Site<'p>) -> Option<Node<'p>> {
    let handle = site.call.receiver().filter(|_| WORDS.role.resets.has(site.call.callee_name()))?;
    let repetition = loop_around(site.at)?;
    let resets = sites
        .sites_in(repetition)
        .filter(|other| other.call.receiver().is_some_and(|receiver| receiver.text() == handle.text()));
    let conditions = |other: &Site<'p>| {
        super::guards(other.at, repetition)
            .filter(|guard| guard.node.enclosing(Kind::Arm).is_none_or(|arm| arm.get(Slot::Test) != Some(guard.node)))
            .count()
    };
    let main = resets.min_by_key(conditions).filter(|main| main.call != site.call)?;
    let is_own_retry =
        super::failure(site.at, repetition).is_some() && main.delay.map(Node::text) != site.delay.map(Node::text);
    (!is_own_retry).then_some(main.call)
}

pub fn ticker_cycle<'p>(sites: &Sites<'p>, site: &Site<'p>) -> Cycle<'p> {
    if let Some(main) = main_reset(sites, site) {
        return Cycle::other(Purpose::Pacing, site.at).because(main, "the timer's period is set here");
    }
    let is_reset = WORDS.role.resets.has(site.call.callee_name());
    let cycle_at = |tick: Node<'p>| match loop_around(tick) {
        // An alarm that is set from elsewhere, or by another event, puts work off until things are quiet.
        _ if is_reset && !is_set_by_its_own_round(site.at, tick) => Cycle::other(Purpose::Pacing, site.at),
        // An alarm set ahead of a loop goes off once.
        Some(repetition)
            if site.kind != WaitKind::Ticker && !repetition.contains(site.at) && tick.owner() == site.at.owner() =>
        {
            Cycle::other(if loop_around(site.at).is_some() { Purpose::Timeout } else { Purpose::Once }, tick)
        }
        Some(repetition)
            if site.kind != WaitKind::Ticker
                && let Some(failure) = super::failure(site.at, repetition).filter(|_| repetition.contains(site.at)) =>
        {
            loops::cycle(repetition, tick, site, Some(failure))
        }
        None if site.kind == WaitKind::Ticker => Cycle::other(Purpose::Once, tick),
        _ => sleep_cycle(sites, site, tick),
    };
    let cycles: Vec<_> = ticks(sites, site).into_iter().map(cycle_at).collect();
    match cycles.iter().find(|cycle| cycle.repeats()).or(cycles.last()) {
        Some(cycle) => cycle.clone(),
        None if site.kind == WaitKind::Sleep => sleep_cycle(sites, site, site.at),
        None if site.kind == WaitKind::Ticker
            && let Some(task) = handles(sites, site).into_iter().find_map(task_for_each) =>
        {
            Cycle::new(Role::Periodic, site.at, Work::tasks([task])).because(task, "runs at each tick")
        }
        None => Cycle::other(Purpose::Once, site.at),
    }
}

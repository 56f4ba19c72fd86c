//! Waits that are spread, or left aligned, by another wait near them.

use super::calls;
use super::delay::{Traced, trace};
use super::role::{self, Cycle, handles, ticks};
use super::sites::{Site, Sites};
use super::work::Work;
use crate::limits;
use crate::models::{Idioms, WORDS, WaitKind};
use crate::view::{Kind, Node, Slot};
use crate::wait::{Delay, Role};

/// The statements that run before `node` in its function.
fn before(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let steps = node.steps_up().take_while(|(child, _)| {
        !child.is(Kind::Function) || child.slot() == Slot::Arg || child.slot() == Slot::Callee
    });
    let in_blocks = steps.filter(|(_, parent)| matches!(parent.kind(), Kind::Block | Kind::Module));
    in_blocks
        .flat_map(|(child, _)| child.earlier_siblings().take(limits::NEIGHBOUR_STATEMENTS))
        .filter(|statement| !matches!(statement.kind(), Kind::Function | Kind::Class))
}

/// A nearby wait that is not the same on every instance, or may not be.
#[derive(Clone, Copy)]
pub struct Spreader<'p> {
    call: Node<'p>,
    delay: Delay,
}

impl<'p> Spreader<'p> {
    pub fn overrule(self, traced: Traced<'p>, when: &str) -> Traced<'p> {
        traced.overruled(self.delay, self.call, &format!("this wait comes {when}"))
    }
}

/// Whether a node runs each time its region does, short of a failure.
fn is_ordinary<'p>(sites: &Sites<'p>, node: Node<'p>, region: Node<'p>) -> bool {
    let mut between = node.ancestors().take_while(|outer| *outer != region);
    let is_nested = node
        .ancestors()
        .take_while(|outer| *outer != region)
        .any(|outer| !matches!(outer.kind(), Kind::Block | Kind::Call | Kind::Assign));
    node == region
        || between.all(|outer| !outer.is(Kind::Loop))
            && !((is_nested || region.is(Kind::Function)) && role::follows_failure(sites, node))
}

/// Whether a tick is the arm of a select that gives up.
fn is_deadline(tick: Node) -> bool {
    let body = tick.selecting_arm().and_then(|arm| arm.get(Slot::Body));
    body.and_then(|body| body.children().last()).is_some_and(|last| matches!(last.kind(), Kind::Return | Kind::Throw))
}

/// Whether two waits are arms of one select, so that neither follows the other.
fn are_rivals(one: &Site, other: &Site) -> bool {
    let select = |site: &Site| site.at.selecting_arm().and_then(Node::parent).map(Node::span);
    select(one).is_some() && select(one) == select(other)
}

fn spreader<'p>(sites: &Sites<'p>, site: &Site<'p>) -> Option<Spreader<'p>> {
    let delay = trace(sites, site, site.delay).answer.value;
    (delay.spreads() || delay == Delay::Unknown).then_some(Spreader { call: site.call, delay })
}

/// A random sleep in the ordinary course of a region, or of the functions that it calls.
pub fn random_sleep_in<'p>(
    sites: &Sites<'p>,
    region: Node<'p>,
    own: Option<&Site<'p>>,
    hops: usize,
) -> Option<Spreader<'p>> {
    let pauses = |site: &Site<'p>| match site.kind {
        WaitKind::Sleep | WaitKind::Timeout => true,
        WaitKind::Alarm => ticks(&sites.index, site)
            .iter()
            .any(|tick| tick.enclosing(Kind::Loop) == site.at.enclosing(Kind::Loop) && !is_deadline(*tick)),
        _ => false,
    };
    let is_other = |site: &Site<'p>| own.is_none_or(|own| own.call != site.call && !are_rivals(own, site));
    let sleeps = sites.sites_in(region).filter(|site| is_other(site) && pauses(site));
    sleeps
        .filter_map(|site| Some((spreader(sites, &site)?, site.at)))
        .find(|(_, at)| is_ordinary(sites, *at, region))
        .map(|found| found.0)
        .or_else(|| {
            let is_near = |callee: &Node<'p>| {
                WORDS.delay.sleeps.is_in(callee.name())
                    || WORDS.delay.random.is_in(callee.name())
                    || region.view.has_function(callee.name())
            };
            let calls = region.own_nodes().take(limits::NEIGHBOUR_NODES).filter(|node| hops > 0 && node.is(Kind::Call));
            let helpers = calls
                .filter(|&call| call.callee().is_some_and(|callee| is_near(&callee)) && sites.site(call).is_none());
            // So far from the wait, a delay that cannot be traced says too little.
            helpers.take(limits::NEIGHBOUR_STATEMENTS).find_map(|call| {
                let sleeps = sites
                    .index
                    .runnables(call.callee()?)
                    .into_iter()
                    .filter_map(|it| random_sleep_in(sites, it, own, hops - 1));
                { sleeps }.find(|found| found.delay.spreads()).filter(|_| is_ordinary(sites, call, region))
            })
        })
}

/// A random sleep between the tick and the work.
pub fn random_sleep_within<'p>(sites: &Sites<'p>, work: &Work<'p>, own: Option<&Site<'p>>) -> Option<Spreader<'p>> {
    let inline = |task: Node<'p>| task.subtree().filter(|node| node.is(Kind::Function));
    let bodies = work.tasks.iter().flat_map(|&task| sites.index.runnables(task).into_iter().chain(inline(task)));
    let is_in_round = |found: &Spreader<'p>| !work.except.iter().any(|part| part.contains(found.call));
    let spawned = work.regions.iter().flat_map(|&region| {
        inline(region).take(limits::NEIGHBOUR_STATEMENTS).filter(move |&task| {
            task.ancestors()
                .take_while(|outer| *outer != region)
                .all(|outer| !outer.is(Kind::Loop) && outer.slot() != Slot::Handler)
        })
    });
    let mut regions = work.regions.iter().copied().chain(bodies).chain(spawned);
    regions.find_map(|region| {
        random_sleep_in(sites, region, own, 2).filter(is_in_round).or_else(|| random_timer_in(sites, region, own))
    })
}

/// A callback that hands its work to a timer with a random delay.
fn random_timer_in<'p>(sites: &Sites<'p>, function: Node<'p>, own: Option<&Site<'p>>) -> Option<Spreader<'p>> {
    let defers = |site: &Site<'p>| {
        site.kind == WaitKind::Timer
            && !role::follows_failure(sites, site.at)
            && own.is_none_or(|own| own.call != site.call)
    };
    sites
        .sites_in(function.of_kind(Kind::Function)?)
        .filter(defers)
        .filter_map(|site| spreader(sites, &site))
        .find(|found| found.delay.spreads())
}

/// A random wait before `start` is first reached: above it, around it, or at its callers.
pub fn random_lead_in<'p>(sites: &Sites<'p>, start: Node<'p>, own: &Site<'p>, hops: usize) -> Option<Spreader<'p>> {
    let timers_around = start
        .ancestors()
        .filter_map(|outer| sites.modelled_site(outer))
        .filter(|site| site.kind == WaitKind::Timer && site.call != own.call);
    let at_callers = || {
        let function = start.named_owner().filter(|_| hops > 0)?;
        let references =
            sites.index.nearby_references(function).into_iter().filter(|reference| !function.contains(*reference));
        references
            .take(limits::NEIGHBOUR_STATEMENTS)
            .filter(|&reference| !role::follows_failure(sites, reference))
            .find_map(|reference| random_lead_in(sites, reference, own, hops - 1))
    };
    // `go other()` holds nothing up, however long it sleeps.
    let mut above =
        before(start).filter(|statement| !statement.is(Kind::Loop) && !statement.own_nodes().any(calls::spawns));
    above
        .find_map(|statement| random_sleep_in(sites, statement, Some(own), 1))
        .or_else(|| timers_around.into_iter().find_map(|site| spreader(sites, &site)))
        .or_else(at_callers)
}

/// The delays that a ticker is reset to.
fn resets<'p>(sites: &Sites<'p>, site: &Site<'p>) -> Vec<Traced<'p>> {
    let methods = handles(&sites.index, site).into_iter().filter_map(|handle| handle.fills(Slot::Object, Kind::Field));
    let calls = methods
        .filter(|method| Idioms::of(site.call.view.language).resets.has(method.name()))
        .filter_map(Node::as_callee);
    calls.filter_map(|call| call.arg(0)).map(|delay| trace(sites, site, Some(delay))).collect()
}

/// The verdict on a repeating wait, once its first delay and its neighbours are taken into account.
pub fn in_company<'p>(sites: &Sites<'p>, site: &Site<'p>, cycle: &Cycle<'p>, period: Traced<'p>) -> Traced<'p> {
    let first = site.first.map(|first| trace(sites, site, Some(first)));
    match &first {
        Some(first) if !first.answer.value.aligns() && period.answer.value.aligns() => {
            return Traced { answer: first.answer.clone(), ..period };
        }
        Some(first) if matches!(first.answer.value, Delay::Boundary | Delay::Weak(_)) => {
            return Traced { answer: first.answer.clone(), ..period };
        }
        Some(first)
            if period.answer.value.spreads()
                && first.answer.value == Delay::Fixed
                && first.value.exact().is_some_and(|seconds| seconds > 0.0) =>
        {
            return first.clone().into_fixed_first();
        }
        _ if !period.answer.value.aligns() => return period,
        _ => {}
    }
    if cycle.role.value != Role::Periodic {
        let statement = site.at.statement();
        let mut beside = statement
            .earlier_siblings()
            .take(2)
            .chain(statement.later_siblings().take(2))
            .filter(|other| matches!(other.kind(), Kind::Call | Kind::Assign));
        return match beside.find_map(|other| random_sleep_in(sites, other, Some(site), 0)) {
            Some(sleep) => sleep.overrule(period, "after the same failure"),
            None => period,
        };
    }
    let start = if site.kind == WaitKind::Ticker && period.answer.value != Delay::Boundary {
        site.at
    } else {
        cycle.repetition.unwrap_or(site.at)
    };
    let lead_in = || {
        random_lead_in(sites, start, site, 2)
            .or_else(|| first_alarm(sites, site, cycle))
            .filter(|_| period.answer.value != Delay::Boundary && period.value.expiry.is_none())
    };
    let in_round = || {
        cycle
            .other_waits
            .iter()
            .filter_map(|&other| sites.pausing_at(other).or_else(|| sites.site(other.get(Slot::Object)?)))
            .find_map(|other| spreader(sites, &other))
    };
    if let Some(sleep) = in_round().or_else(|| random_sleep_within(sites, &cycle.work, Some(site))) {
        sleep.overrule(period, "between the tick and the work")
    } else if let Some(sleep) = lead_in() {
        sleep.overrule(period, "before the first round")
    } else if site.kind == WaitKind::Ticker
        && let Some(reset) = resets(sites, site).into_iter().find(|reset| !reset.answer.value.aligns())
    {
        let is_at_once = site.first.is_none() && site.unit == crate::models::Unit::Duration;
        if is_at_once || !reset.answer.value.spreads() { reset } else { period.into_fixed_first() }
    } else {
        // A ticker that is reset keeps its first period for one tick only.
        let reset = (site.kind == WaitKind::Ticker).then(|| resets(sites, site).pop()).flatten();
        reset.filter(|it| it.answer.value == Delay::Fixed && period.answer.value == Delay::Fixed).unwrap_or(period)
    }
}

/// The random first setting of an alarm that `site` sets again.
fn first_alarm<'p>(sites: &Sites<'p>, site: &Site<'p>, cycle: &Cycle<'p>) -> Option<Spreader<'p>> {
    let handle = site.at.destination().or(site.call.receiver()).filter(|_| cycle.repetition.is_some())?;
    let settings = handle.declaration()?.writes().filter_map(Node::assigned).filter_map(|value| sites.site(value));
    settings.filter(|first| first.call != site.call).find_map(|first| spreader(sites, &first))
}

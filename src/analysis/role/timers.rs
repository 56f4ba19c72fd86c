//! The role of a timer that runs a callback.

use super::guard::{self, Sense};
use super::{Cycle, Work, is_run_for_each};
use crate::analysis::role::sleeps::grows;
use crate::analysis::{Site, Sites};
use crate::limits;
use crate::models::{WORDS, WordList};
use crate::view::{Flags, Kind, Node, Slot};
use crate::wait::{Purpose, Role};

/// The references that lead from some work back to a wait, first to last.
pub(in crate::analysis) type WayBack<'p> = Vec<Node<'p>>;

fn failure_around(node: Node<'_>) -> Option<Node<'_>> {
    let registered = guard::handler_registration(
        node.ancestors().take(2).find(|outer| outer.is(Kind::Call) && outer.callee_name() == "bind").unwrap_or(node),
    );
    registered.or_else(|| guard::failure(node, node.named_owner().unwrap_or(node.view.root())))
}

/// Whether the call that leads back passes a constant for a flag that the wait depends on, as `setMuted(true)` does.
fn switches_itself_off(reference: Node, at: Node) -> bool {
    let (Some(call), Some(function)) = (reference.as_callee(), at.named_owner()) else { return false };
    let tested = guard::guards(at, function).flat_map(|guard| guard.node.own_nodes());
    tested
        .filter(|flag| flag.slot() == Slot::Test || flag.parent().is_some_and(|it| matches!(it.name(), "!" | "&&")))
        .any(|flag| {
            let is_negated = flag.parent().is_some_and(|parent| parent.name() == "!");
            let passed =
                flag.declaration().and_then(Node::as_parameter).and_then(|parameter| call.argument_for(parameter));
            let is_in_then = flag
                .enclosing(Kind::Branch)
                .and_then(|branch| branch.get(Slot::Then))
                .is_some_and(|then| then.contains(at));
            is_in_then && passed.is_some_and(|value| value.is_constant(if is_negated { "true" } else { "false" }))
        })
}

fn gives_up(work: &Work) -> bool {
    let throws = work
        .tasks
        .iter()
        .any(|task| task.get(Slot::Body).and_then(guard::final_exit).is_some_and(|exit| exit.is(Kind::Throw)));
    throws || work.calls().map(Node::callee_name).chain(work.names()).any(|name| WORDS.role.gives_up.starts(name))
}

/// How `work` leads to `at` again, preferring a way that no failure guards.
pub fn way_back<'p>(sites: &Sites<'p>, work: &Work<'p>, at: Node<'p>) -> Option<WayBack<'p>> {
    search_back(sites, work, at, true).or_else(|| search_back(sites, work, at, false))
}

fn search_back<'p>(sites: &Sites<'p>, work: &Work<'p>, at: Node<'p>, unguarded: bool) -> Option<WayBack<'p>> {
    let holds_the_wait = |function: Node<'p>| function.contains(at) && function.is(Kind::Function);
    let mut seen = Vec::new();
    let mut level: Vec<(Node<'p>, WayBack<'p>)> =
        work.regions.iter().chain(&work.tasks).map(|&region| (region, Vec::new())).collect();
    for _ in 0..=limits::CALL_HOPS {
        let mut next = Vec::new();
        for (region, way) in level {
            for reference in
                region.subtree().take(limits::NEIGHBOUR_NODES).filter(|&node| may_run_own_code(sites, node, at, work))
            {
                if unguarded && failure_around(reference).is_some() {
                    continue;
                }
                for function in sites.index.runnables(reference).into_iter().filter(|function| function.same_file(at)) {
                    let way = || way.iter().copied().chain([reference]).collect();
                    if holds_the_wait(function) {
                        return Some(way());
                    }
                    if !seen.contains(&function) && seen.len() < limits::FLOW_STEPS {
                        seen.push(function);
                        next.push((function, way()));
                    }
                }
            }
        }
        level = next;
    }
    None
}

/// Whether a node may name a function or task of the wait's own file. Cheap, so that no other file is parsed.
fn may_run_own_code<'p>(sites: &Sites<'p>, node: Node<'p>, at: Node<'p>, work: &Work<'p>) -> bool {
    match node.kind() {
        _ if work.tasks.contains(&node) => !node.is(Kind::Function),
        Kind::Name | Kind::Field => {
            node.slot() != Slot::Target
                && (node.slot() != Slot::Object || node.parent().is_some_and(|member| member.name() == "bind"))
                && !node.as_callee().is_some_and(|call| call.has(Flags::CONSTRUCTS))
                && at.view.has_function(node.name())
        }
        _ => false,
    }
}

/// The role of a wait that `way` leads back to.
pub fn rearmed<'p>(
    sites: &Sites<'p>,
    site: &Site<'p>,
    at: Node<'p>,
    way: &[Node<'p>],
    failure: Option<Node<'p>>,
    work: Work<'p>,
) -> Cycle<'p> {
    if let Some(failure) = failure.or_else(|| way.iter().rev().find_map(|&reference| failure_around(reference))) {
        return Cycle::after(failure, at, work);
    }
    let steps = || way.iter().copied().chain([at]);
    let conditions = || steps().flat_map(|node| guard::guards(node, node.named_owner().unwrap_or(node.owner())));
    let earlier_exits = || steps().flat_map(guard::earlier_exit_tests);
    let tested = |wanted: Sense| {
        conditions()
            .find(|guard| guard.sense == wanted)
            .map(|guard| guard.node)
            .or_else(|| earlier_exits().find(|&test| guard::sense(test) == wanted))
    };
    let is_named_retry = site.is_named(&WORDS.role.retry) || site.is_named(&WORDS.role.reconnect);
    let is_bounded = || tested(Sense::Limit).filter(|limit| WORDS.role.attempts.is_in_any(limit.identifiers()));
    let last = way.last().copied().unwrap_or(at);
    match () {
        () if switches_itself_off(last, at) => Cycle { work, ..Cycle::other(Purpose::Once, at) },
        () if is_named_retry => Cycle::after(is_bounded().unwrap_or(last), at, work),
        () if let Some(test) = tested(Sense::Progress).or_else(is_bounded) => {
            Cycle { work, ..Cycle::other(Purpose::Polling, at).because(test, "ends when this holds") }
        }
        () if site.is_named(&WORDS.role.awaits) && !site.is_named(&WORDS.delay.lengths) => {
            Cycle::other(Purpose::Polling, at)
        }
        () if WORDS
            .role
            .paging
            .is_in_any(last.as_callee().into_iter().flat_map(Node::args).flat_map(Node::identifiers)) =>
        {
            Cycle::other(Purpose::Pacing, at)
        }
        () => Cycle::new(Role::Periodic, at, work).because(last, "starts the next round"),
    }
}

pub fn timer_cycle<'p>(sites: &Sites<'p>, site: &Site<'p>) -> Cycle<'p> {
    let at = site.at;
    let failure = failure_around(at);
    let Some(task) = site.work else {
        // The library runs the enclosing function again.
        let work = Work::of([at.owner()]);
        let is_named_so =
            site.is_named(&WORDS.role.retry) || WORDS.role.failure.is_in_any(site.names().chain([at.callee_name()]));
        let failure = failure.or(is_named_so.then_some(at));
        return failure.map_or_else(
            || Cycle::new(Role::Periodic, at, work.clone()),
            |failure| Cycle::after(failure, at, work.clone()),
        );
    };
    let work = Work::tasks([task]);
    let is_named = |words: &WordList| site.is_named(words) || words.is_in_any(work.names().take(3));
    let sounds_like_retry = is_named(&WORDS.role.retry) || is_named(&WORDS.role.reconnect);
    let handle_and_delay = || site.names().filter(|name| Some(*name) != at.named_owner().map(Node::label));
    if gives_up(&work)
        && (WORDS.role.timeouts.is_in_any(handle_and_delay()) || work.calls().count() <= 3)
        && search_back(sites, &work, at, true).is_none()
        && !WORDS.role.reconnect.is_in_any(work.names())
    {
        return Cycle::other(Purpose::Timeout, at);
    }
    if WORDS.role.debounces.is_in_any(site.names())
        || is_run_for_each(at.owner()) && failure.is_none() && !sounds_like_retry && grows(sites, site)
    {
        return Cycle::other(Purpose::Pacing, at);
    }
    if let Some(way) = way_back(sites, &work, at) {
        return rearmed(sites, site, at, &way, failure, work);
    }
    let failure = failure.or_else(|| failure_in_callers(sites, at));
    let connects = || work.names().any(|name| WORDS.role.connects.is_in(name));
    match failure {
        Some(failure) if sounds_like_retry || connects() || grows(sites, site) => Cycle::after(failure, at, work),
        None if sounds_like_retry && site.delay.is_some_and(|delay| !delay.is(Kind::Number))
            || is_named(&WORDS.role.reconnect) =>
        {
            Cycle::after(at, at, work)
        }
        _ => Cycle { work, ..Cycle::other(Purpose::Once, at) },
    }
}

/// A failure that leads to this function, where every use of it in the file has one.
fn failure_in_callers<'p>(sites: &Sites<'p>, at: Node<'p>) -> Option<Node<'p>> {
    let references = sites.index.nearby_references(at.named_owner()?);
    references.iter().map(|&reference| failure_around(reference)).collect::<Option<Vec<_>>>()?.pop()
}

pub fn repeat_cycle<'p>(sites: &Sites<'p>, site: &Site<'p>) -> Cycle<'p> {
    let work = site.work.map_or_else(|| Work::of([site.at.statement()]), |task| Work::tasks([task]));
    let Some(cancel) = self_cancellation(sites, site, &work) else {
        let is_redial = site.is_named(&WORDS.role.reconnect);
        return if is_redial {
            Cycle::after(failure_around(site.at).unwrap_or(site.at), site.at, work)
        } else {
            Cycle::new(Role::Periodic, site.at, work)
        };
    };
    let condition = guard::guards(cancel, cancel.owner()).next().map(|guard| (guard.sense, guard.node));
    match condition {
        _ if site.is_named(&WORDS.role.reconnect) || site.is_named(&WORDS.role.retry) => {
            Cycle::after(cancel, site.at, work)
        }
        Some((Sense::Stop | Sense::Failure, _)) => Cycle::new(Role::Periodic, site.at, work),
        _ => Cycle { work, ..Cycle::other(Purpose::Polling, site.at).because(cancel, "cancels itself here") },
    }
}

/// A call in the timer's own work that is given the timer's handle, preferably not on a failure.
fn self_cancellation<'p>(sites: &Sites<'p>, site: &Site<'p>, work: &Work<'p>) -> Option<Node<'p>> {
    let handle = site.at.destination()?;
    let bodies: Vec<_> =
        work.tasks.iter().flat_map(|&task| sites.index.runnables(task)).filter(|body| body.same_file(handle)).collect();
    let mentions = bodies.iter().flat_map(|body| body.occurrences(handle.name()));
    let calls: Vec<_> = mentions
        .filter_map(|mention| mention.enclosing(Kind::Call))
        .filter(|call| WORDS.role.cancels.is_in(call.callee_name()))
        .collect();
    let is_ordinary = |call: &Node<'p>| {
        guard::guards(*call, call.owner())
            .next()
            .is_none_or(|guard| !matches!(guard.sense, Sense::Stop | Sense::Failure))
    };
    calls.iter().copied().find(is_ordinary).or(calls.first().copied())
}

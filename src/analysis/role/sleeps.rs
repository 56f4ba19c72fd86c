//! The role of a sleep: its loop may be in its own function, in a caller, or be a recursion.

use super::{Cycle, Work, guard, loops};
use crate::analysis::delay::verdict::trace;
use crate::analysis::reach::{holds_work, is_work};
use crate::analysis::role::timers::rearmed;
use crate::analysis::role::timers::way_back;
use crate::analysis::{Site, Sites};
use crate::limits;
use crate::models::{WORDS, WaitKind};
use crate::view::{Flags, Kind, Node, Slot};
use crate::wait::Purpose;

/// The statements that run after `at` in its own block and the blocks around it, up to `outer`.
fn afterwards<'p>(at: Node<'p>, outer: Node<'p>) -> impl Iterator<Item = Node<'p>> {
    let in_blocks = at
        .steps_up()
        .take_while(move |(child, _)| *child != outer)
        .filter(|(_, parent)| matches!(parent.kind(), Kind::Block | Kind::Module));
    in_blocks.flat_map(|(child, _)| child.later_siblings()).take(limits::NEIGHBOUR_STATEMENTS)
}

/// The loop that comes round again after `at`, within its function.
pub(super) fn loop_around(at: Node<'_>) -> Option<Node<'_>> {
    let exit = at
        .statement()
        .later_siblings()
        .take(limits::NEIGHBOUR_STATEMENTS)
        .find(|next| matches!(next.kind(), Kind::Return | Kind::Break) && !next.has(Flags::YIELDS));
    let exit = exit.filter(|_| {
        at.statement().parent().is_some_and(|block| block.is(Kind::Block) && block.slot() != Slot::Body)
            && !at.statement().is(Kind::Select)
    });
    let steps = at.steps_up().take_while(|(_, parent)| !parent.is(Kind::Function));
    let mut loops = steps
        .filter(|(child, parent)| parent.is(Kind::Loop) && !matches!(child.slot(), Slot::Init | Slot::Else))
        .map(|step| step.1);
    match exit {
        Some(exit) if exit.is(Kind::Return) => None,
        Some(exit)
            if exit
                .ancestors()
                .find(|outer| outer.is(Kind::Loop) || outer.has(Flags::CATCHES_BREAK))
                .is_some_and(|left| left.is(Kind::Loop)) =>
        {
            loops.nth(1)
        }
        _ => loops.next(),
    }
}

/// Whether a wait is a select arm that gives up.
pub fn is_deadline(at: Node) -> bool {
    let Some(arm) = loops::arm_of(at) else { return false };
    let body = arm.get(Slot::Body);
    let leaves = body.and_then(guard::final_exit).is_some_and(|exit| match exit.kind() {
        Kind::Break => !exit.name().is_empty() || !arm.parent().is_some_and(|select| select.has(Flags::CATCHES_BREAK)),
        kind => kind != Kind::Continue,
    });
    let last = body.and_then(|body| body.of_kind(Kind::Block)?.children().last());
    let yields_an_error = body.is_some_and(|body| WORDS.role.failure.has(body.callee_name()))
        || last.is_some_and(|last| last.receiver().is_none() && WORDS.role.error_values.has(last.callee_name()));
    // Raced against a call's result, the timer is that call's deadline.
    let races_work = arm.parent().into_iter().flat_map(Node::children).any(|other| {
        other != arm
            && other.get(Slot::Target).is_some()
            && other
                .get(Slot::Test)
                .is_some_and(|test| test.is(Kind::Call) && !WORDS.role.receives.is_in(test.callee_name()))
    });
    let only_reports = body.is_some_and(|body| {
        body.subtree()
            .all(|node| !node.is(Kind::Call) || node.has(Flags::MACRO) || WORDS.reach.inert.has(node.callee_name()))
    });
    leaves || yields_an_error || races_work && only_reports
}

/// The body of the `try` whose handler waits at `at` as the function's last act.
fn left_attempt<'p>(at: Node<'p>, failure: Node<'p>) -> Option<Node<'p>> {
    let attempt = failure.fills(Slot::Handler, Kind::Try)?;
    let is_last = !afterwards(at, at.owner()).any(holds_work) && attempt.enclosing(Kind::Loop).is_none();
    attempt.get(Slot::Body).filter(|_| is_last && at.enclosing(Kind::Function).is_some())
}

/// The test that gives up after too many attempts, ahead of a wait that more work follows.
fn attempt_limit(at: Node<'_>) -> Option<Node<'_>> {
    let counts_attempts =
        |test: &Node| guard::sense(*test) == guard::Sense::Limit && WORDS.role.attempts.is_in_any(test.identifiers());
    let limit = guard::earlier_exit_tests(at).find(counts_attempts);
    limit.filter(|_| afterwards(at, at.owner()).any(holds_work))
}

pub fn sleep_cycle<'p>(sites: &Sites<'p>, site: &Site<'p>, at: Node<'p>) -> Cycle<'p> {
    let is_raced = at.parent().is_some_and(|list| {
        list.is(Kind::List)
            && list.children().any(|other| {
                other != at
                    && other.is(Kind::Call)
                    && !other.has(Flags::CONSTRUCTS)
                    && !WORDS.role.stop.is_in_any(other.identifiers())
                    && !WORDS.role.receives.is_in(other.callee_name())
            })
    });
    if is_deadline(at) || is_raced {
        return Cycle::other(Purpose::Timeout, at);
    }
    if let Some(repetition) = loop_around(at) {
        return loops::cycle(repetition, at, site, None);
    }
    let function = at.owner();
    let failure = guard::failure(at, at.named_owner().unwrap_or(function));
    let found = recursion(sites, site, at, failure)
        .filter(|_| site.kind != WaitKind::Timeout)
        .or_else(|| second_attempt(at, failure?))
        .or_else(|| jump_back(at, failure?))
        .or_else(|| loop_in_caller(sites, site, at, failure, limits::CALL_HOPS));
    found.unwrap_or_else(|| match failure {
        // A state machine or callback comes back to the work by ways that cannot be followed.
        Some(failure)
            if site.kind != WaitKind::Timeout
                && (site.is_named(&WORDS.role.retry) || site.is_named(&WORDS.role.reconnect) || grows(sites, site)) =>
        {
            Cycle::after(failure, at, Work::of([function]))
        }
        None if site.kind == WaitKind::Sleep && is_backoff_step(sites, site) => {
            Cycle::after(at, at, Work::of([function]))
        }
        None if site.kind == WaitKind::Sleep
            && let Some(limit) = attempt_limit(at) =>
        {
            Cycle::after(limit, at, Work::of(afterwards(at, function)))
        }
        // To pause in a handler and then leave is to slow down a caller that will try again.
        Some(failure)
            if site.kind == WaitKind::Sleep
                && let Some(attempt) = left_attempt(at, failure) =>
        {
            Cycle::after(failure, at, Work::of([attempt]))
        }
        _ if site.kind == WaitKind::Timeout || loops::arm_of(at).is_some() => Cycle::other(Purpose::Timeout, at),
        _ => Cycle::other(Purpose::Once, at),
    })
}

/// A method that sleeps for a delay which it then makes longer, for callers that cannot be seen.
fn is_backoff_step<'p>(sites: &Sites<'p>, site: &Site<'p>) -> bool {
    let owner = site.at.owner().parent().map_or("", Node::name);
    (site.is_named(&WORDS.role.retry) || WORDS.role.retry.is_in(owner)) && grows(sites, site)
}

pub fn grows<'p>(sites: &Sites<'p>, site: &Site<'p>) -> bool {
    trace(sites, site, site.delay).value.growth.is_some()
}

fn recursion<'p>(sites: &Sites<'p>, site: &Site<'p>, at: Node<'p>, failure: Option<Node<'p>>) -> Option<Cycle<'p>> {
    let chained = at
        .ancestors()
        .take_while(|outer| matches!(outer.kind(), Kind::Field | Kind::Call))
        .flat_map(Node::args)
        .filter(|next| !next.contains(at));
    let later = Work { regions: afterwards(at, at.owner()).collect(), tasks: chained.collect(), ..Work::default() };
    let way_back = way_back(sites, &later, at)?;
    let mut whole = Work::of([at.named_owner()?]);
    // A handler that leaves never gets to what follows its `try`.
    let handler = failure.filter(|handler| handler.get(Slot::Body).and_then(guard::final_exit).is_some());
    let attempt = handler.and_then(|handler| handler.fills(Slot::Handler, Kind::Try));
    whole.except.extend(attempt.into_iter().flat_map(Node::later_siblings).take(limits::NEIGHBOUR_STATEMENTS));
    Some(rearmed(sites, site, at, &way_back, failure, whole))
}

/// `if connect() fails { sleep; connect() }`.
fn second_attempt<'p>(at: Node<'p>, failure: Node<'p>) -> Option<Cycle<'p>> {
    let is_call =
        |node: &Node| node.is(Kind::Call) && !node.has(Flags::MACRO) && !WORDS.reach.inert.has(node.callee_name());
    let guarded = failure.ancestors().find(|outer| matches!(outer.kind(), Kind::Branch | Kind::Try | Kind::Match))?;
    let tried: Vec<_> = guarded
        .earlier_siblings()
        .take(1)
        .chain([guarded])
        .flat_map(Node::own_nodes)
        .filter(|node| is_call(node) && node.precedes(at))
        .collect();
    let is_same = |again: &Node| tried.iter().any(|first| first.text() == again.text());
    let again = afterwards(at, guarded).flat_map(Node::own_nodes).filter(is_call).find(is_same)?;
    Some(Cycle { is_one_shot: true, ..Cycle::after(failure, at, Work::of([again])) })
}

/// A `goto`, which is lowered as a `continue` outside any loop.
fn jump_back<'p>(at: Node<'p>, failure: Node<'p>) -> Option<Cycle<'p>> {
    let jumps = at.statement().later_siblings().take(2).any(|next| next.is(Kind::Continue));
    jumps.then(|| Cycle::after(failure, at, Work::of([at.owner()])))
}

fn loop_in_caller<'p>(
    sites: &Sites<'p>,
    site: &Site<'p>,
    at: Node<'p>,
    failure: Option<Node<'p>>,
    hops: usize,
) -> Option<Cycle<'p>> {
    let function = at.enclosing(Kind::Function).filter(|_| hops > 0)?;
    let ends_the_step = !afterwards(at, function)
        .flat_map(Node::own_nodes)
        .any(|node| is_work(node) && !WORDS.delay.passes.has(node.callee_name()));
    let only_waits = WORDS.delay.sleeps.is_in(function.label()) || WORDS.role.retry.is_in(function.label());
    let always_waits = guard::guards(at, function).all(|guard| guard.sense == guard::Sense::Stop);
    if !(only_waits || ends_the_step && (failure.is_some() || always_waits))
        || site.kind == WaitKind::Timeout && !only_waits && !always_waits
    {
        return None;
    }
    // A closure that is passed straight to a helper runs where it is written.
    let calls: Vec<_> = match function.fills(Slot::Arg, Kind::Call) {
        Some(call) if !WORDS.code.spawns.is_in(call.callee_name()) && failure.is_some() => vec![call],
        _ => sites
            .index
            .callers(function)
            .calls()
            .filter(|call| !call.has(Flags::DETACHED) && !function.contains(*call))
            .collect(),
    };
    let through = |call: Node<'p>| {
        let failure = failure.or_else(|| guard::failure(call, call.owner()));
        match loop_around(call) {
            Some(repetition) if failure.is_none() && sites.sites_in(repetition).next().is_some() => None,
            Some(repetition) => Some(loops::cycle(repetition, call, site, failure)),
            None => {
                recursion(sites, site, call, failure).or_else(|| loop_in_caller(sites, site, call, failure, hops - 1))
            }
        }
    };
    let cycles: Vec<_> = calls.into_iter().take(limits::NEIGHBOUR_STATEMENTS).filter_map(through).collect();
    cycles.iter().find(|cycle| cycle.repeats()).or(cycles.first()).cloned()
}

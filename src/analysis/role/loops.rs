//! The role of a wait inside a loop, from how the loop ends.

use super::guard::{self, Guard, Sense, guards, sense};
use super::{Cycle, Work};
use crate::analysis::Site;
use crate::limits;
use crate::models::{WORDS, WaitKind};
use crate::view::{Flags, Kind, Node, Slot};
use crate::wait::{Purpose, Role};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Shape {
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

fn shape(repetition: Node, site: &Site, at: Node) -> Shape {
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
        Sense::Stop => Shape::Endless,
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

/// Whether a test reads something that the loop's own calls produce.
fn tests_a_result(test: Node, repetition: Node) -> bool {
    let is_result = |name: Node| {
        name.declaration().is_some_and(|variable| {
            variable.writes().any(|write| {
                repetition.contains(write)
                    && write.assigned().is_some_and(|source| source.subtree().any(|node| node.is(Kind::Call)))
            })
        })
    };
    test.own_nodes().any(|node| match node.kind() {
        Kind::Call => !WORDS.reach.inert.has(node.callee_name()),
        Kind::Name => is_result(node),
        _ => false,
    }) || test.slot() == Slot::Pattern
}

/// The loop without the parts that do not run in a round that waits at `at`.
fn work_around<'p>(repetition: Node<'p>, at: Node<'p>, after_failure: bool) -> Work<'p> {
    let mut work = Work::of([repetition]);
    work.except.extend(repetition.all(Slot::Else).chain(repetition.all(Slot::Init)));
    for (child, parent) in at.steps_up().take_while(|(child, _)| *child != repetition) {
        let others = || parent.children().filter(move |other| *other != child);
        match (parent.kind(), child.slot()) {
            _ if after_failure => {}
            (Kind::Branch, Slot::Then | Slot::Else) => {
                work.except.extend(others().filter(|other| matches!(other.slot(), Slot::Then | Slot::Else)));
                if guard::final_exit(child).is_some_and(|exit| exit.is(Kind::Continue)) {
                    work.except.extend(parent.later_siblings());
                }
            }
            (Kind::Match | Kind::Select, Slot::Item) => {
                work.except.extend(others().filter(|other| other.is(Kind::Arm)))
            }
            _ => {}
        }
    }
    work
}

/// The select arm that this wait is the test of.
pub fn arm_of(at: Node<'_>) -> Option<Node<'_>> {
    let (child, parent) = at.steps_up().take(5).find(|(_, parent)| matches!(parent.kind(), Kind::Arm | Kind::Block))?;
    parent
        .of_kind(Kind::Arm)
        .filter(|arm| child.slot() == Slot::Test && arm.parent().is_some_and(|select| select.is(Kind::Select)))
}

/// `inherited` is a failure seen in the helper that waits.
pub fn cycle<'p>(repetition: Node<'p>, at: Node<'p>, site: &Site<'p>, inherited: Option<Node<'p>>) -> Cycle<'p> {
    let (shape, mut exits, test) = (shape(repetition, site, at), exits(repetition), repetition.get(Slot::Test));
    // To leave because the wait was cut short is to be told to stop.
    let ends_with_the_wait = |exit: &&mut Exit| {
        exit.guard.is_some_and(|guard| guard.contains(at))
            || site.kind == WaitKind::Timeout
                && exit.node.earlier_siblings().take(2).any(|earlier| earlier.contains(at))
    };
    exits.iter_mut().filter(ends_with_the_wait).for_each(|exit| exit.sense = Sense::Stop);
    let exit_on = |sense| exits.iter().find(|exit| exit.sense == sense);
    let is_ticker = site.kind == WaitKind::Ticker;
    let failed = inherited
        .or_else(|| guard::failure(at, repetition))
        .filter(|_| !is_ticker || exit_on(Sense::Success).is_some());
    let head = || repetition.children().filter(|part| part.slot() != Slot::Body).flat_map(Node::identifiers);
    let speaks_of_attempts = WORDS.role.attempts.is_in_any(head())
        || site.is_named(&WORDS.role.retry)
        || site.is_named(&WORDS.role.reconnect);
    let awaits_by_name = at.named_owner().is_some_and(|function| WORDS.role.awaits.is_in(function.label()));
    let other = |purpose, why: Node<'p>, text| Cycle {
        repetition: Some(repetition),
        work: work_around(repetition, at, false),
        ..Cycle::other(purpose, at).because(why, text)
    };
    let retry = |failure| Cycle {
        repetition: Some(repetition),
        is_one_shot: exit_on(Sense::Success).is_some() || matches!(shape, Shape::While(_)),
        ..Cycle::after(failure, at, work_around(repetition, at, true))
    };
    let awaited = exit_on(Sense::Progress)
        .and_then(|exit| exit.guard)
        .or(test.filter(|_| shape == Shape::While(Sense::Progress)));
    let on_result = exits
        .iter()
        .filter(|exit| exit.sense == Sense::Other)
        .find_map(|exit| exit.guard.filter(|&guard| tests_a_result(guard, repetition)));
    let succeeds = exit_on(Sense::Success).map(|exit| exit.guard.unwrap_or(exit.node));
    let after_success = guards(at, repetition)
        .find(|guard| matches!(guard.sense, Sense::Success | Sense::Failure))
        .is_some_and(|guard| guard.sense == Sense::Success);
    let catches = repetition
        .own_nodes()
        .take(limits::NEIGHBOUR_NODES)
        .find(|node| node.slot() == Slot::Handler && !node.contains(at));

    // A service may have a way out without being a wait for one thing.
    let is_service =
        at.named_owner().is_some_and(|function| WORDS.role.services.is_in(function.label())) && !awaits_by_name;
    let hands_back = |exit: &Exit| {
        exit.node.value().is_some_and(|value| !value.is(Kind::Constant))
            && !matches!(exit.sense, Sense::Failure | Sense::Stop)
    };
    let goes_on = is_service
        && shape == Shape::Endless
        && awaited.is_none()
        && !exits.iter().any(hands_back)
        && exit_on(Sense::Success).is_none();
    let redials = site.is_named(&WORDS.role.reconnect) || WORDS.role.reconnect.is_in_any(super::logged_beside(at));

    // A constant wait ahead of even the first try is no reaction to a failure.
    let varies = site.delay.is_some_and(|delay| {
        delay
            .own_nodes()
            .filter_map(Node::declaration)
            .any(|variable| variable.writes().any(|write| repetition.contains(write)))
    });
    let says_retry = WORDS.role.retry.is_in_any(super::logged_beside(at))
        || site.is_named(&WORDS.role.retry) && varies
        || WORDS.role.retry.is_in_any(head());
    let dials = || work_around(repetition, at, true).names().any(|name| WORDS.role.connects.is_in(name));
    let only_delays_the_attempt = succeeds.is_some_and(|success| at.precedes(success))
        && guards(at, repetition).next().is_none()
        && !varies
        && !site.is_named(&WORDS.role.retry)
        && !dials()
        && at.same_file(site.at)
        && at.owner() == site.at.owner();

    match (shape, failed) {
        (Shape::Endless, None) if redials && !awaits_by_name && !is_ticker => retry(repetition),
        (_, None) if !is_ticker && let Some(event) = awaited_event(repetition, at) => {
            other(Purpose::Pacing, event, "each round waits for this first")
        }
        (_, None)
            if let Some(brake) =
                guards(at, repetition).find(|guard| WORDS.role.brakes.is_in_any(guard.node.identifiers())) =>
        {
            other(Purpose::Pacing, brake.node, "waits only to keep to a rate")
        }
        (_, None) if goes_on => periodic(repetition, at),
        (Shape::Collection, _) => other(Purpose::Pacing, repetition, "each round takes the next item"),
        (Shape::Counted, Some(_)) if exits.is_empty() && !speaks_of_attempts => {
            other(Purpose::Pacing, repetition, "no round is tried again")
        }
        (_, Some(failure)) if awaits_by_name && !speaks_of_attempts && shape != Shape::Endless => {
            other(Purpose::Polling, failure, "waits for this to clear")
        }
        (_, Some(failure)) => retry(failure),
        (Shape::While(Sense::Failure), _) if !awaits_by_name => retry(test.unwrap_or(repetition)),
        (Shape::Endless | Shape::Counted, _)
            if !awaits_by_name
                && says_retry
                && let Some(condition) = on_result.or(awaited.filter(|_| varies)) =>
        {
            retry(condition)
        }
        _ if let Some(condition) = awaited.filter(|&condition| {
            shape != Shape::Endless || tests_a_result(condition, repetition) || awaits_by_name
        }) =>
        {
            other(Purpose::Polling, condition, "ends when this holds")
        }
        _ if let Some(success) = succeeds.filter(|_| only_delays_the_attempt) => {
            other(Purpose::Polling, success, "ends when this holds")
        }
        _ if let Some(success) = succeeds.filter(|_| !after_success && !awaits_by_name) => retry(success),
        _ if WORDS.role.paging.is_in_any(exits.iter().filter_map(|exit| exit.guard).flat_map(Node::identifiers)) => {
            other(Purpose::Pacing, repetition, "each round takes the next page")
        }
        (Shape::Counted | Shape::While(_), _)
            if speaks_of_attempts
                && !awaits_by_name
                && let Some(handler) = catches =>
        {
            retry(handler)
        }
        (Shape::While(Sense::Other), _)
            if let Some(test) = test.filter(|test| {
                test.name() == "!" && test.children().all(|tried| tried.is(Kind::Call)) && !awaits_by_name
            }) =>
        {
            retry(test)
        }
        (Shape::While(Sense::Success), _) if !awaits_by_name => periodic(repetition, at),
        (Shape::While(Sense::Other), _)
            if !awaits_by_name && test.is_some_and(|test| is_plain_flag(test, repetition)) =>
        {
            periodic(repetition, at)
        }
        (Shape::Counted | Shape::While(_), _) => other(
            if on_result.is_some() || shape != Shape::Counted { Purpose::Polling } else { Purpose::Pacing },
            repetition,
            "this loop ends by itself",
        ),
        (Shape::Endless, _) => match on_result.or(succeeds).or(exit_on(Sense::Limit)
            .and_then(|exit| exit.guard)
            .filter(|limit| !WORDS.role.attempts.is_in_any(limit.identifiers()) || awaits_by_name))
        {
            Some(condition) => other(Purpose::Polling, condition, "ends when this holds"),
            None => periodic(repetition, at),
        },
    }
}

/// A message that the loop blocks on before it waits, so that the wait only spaces messages out.
fn awaited_event<'p>(repetition: Node<'p>, at: Node<'p>) -> Option<Node<'p>> {
    let in_arm = at.steps_up().take_while(|(child, _)| *child != repetition).find(|(child, parent)| {
        child.slot() == Slot::Body && parent.parent().is_some_and(|select| select.is(Kind::Select))
    });
    let blocks = |value: &Node| {
        value.name() == "<-"
            || value.is(Kind::Call)
                && value.arg(0).is_none()
                && (WORDS.role.takes.has(value.callee_name())
                    || value.callee_name() == "get"
                        && value.receiver().is_some_and(|queue| WORDS.role.queues.ends(queue.name())))
    };
    let statements = repetition
        .get(Slot::Body)
        .into_iter()
        .flat_map(Node::children)
        .take(limits::NEIGHBOUR_STATEMENTS)
        .filter(|statement| statement.precedes(at));
    in_arm
        .and_then(|(_, arm)| arm.get(Slot::Test))
        .filter(|test| !test.is(Kind::Call) || WORDS.role.receives.is_in(test.callee_name()))
        .or_else(|| statements.filter_map(Node::value).find(blocks))
}

/// A field that the loop tests but never sets, so that only another thread can end it.
fn is_plain_flag(test: Node, repetition: Node) -> bool {
    let flag = test.subtree().find(|node| !node.is(Kind::Operator));
    let is_field = |flag: &Node| {
        flag.is(Kind::Field)
            && test.size() <= flag.size() + 1
            && flag.get(Slot::Object).is_some_and(|object| object.is(Kind::This))
    };
    flag.filter(is_field)
        .is_some_and(|flag| repetition.occurrences(flag.name()).all(|node| node.slot() != Slot::Target))
}

fn periodic<'p>(repetition: Node<'p>, at: Node<'p>) -> Cycle<'p> {
    Cycle {
        repetition: Some(repetition),
        ..Cycle::new(Role::Periodic, at, work_around(repetition, at, false))
            .because(repetition, "repeats until it is stopped")
    }
}

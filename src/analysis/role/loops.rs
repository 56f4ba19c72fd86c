//! The role of a wait inside a loop, from how the loop ends.

use super::exits::{Exit, Shape, exits, is_a_result, shape};
use super::guard::{self, Sense, guards};
use super::sleeps::loop_around;
use super::{Cycle, Work, logged_beside};
use crate::analysis::Site;
use crate::limits;
use crate::models::{WORDS, WaitKind, WordList};
use crate::view::{Kind, Node, Slot};
use crate::wait::{Purpose, Role};

/// The nodes of a test such as `err != nil` or `reply.status == 404`.
const LARGEST_PLAIN_TEST: usize = 4;

/// The loop without the parts that do not run in a round that waits at `at`.
fn work_around<'p>(repetition: Node<'p>, at: Node<'p>, after_failure: bool) -> Work<'p> {
    let mut work = Work::of([repetition]);
    work.except.extend(repetition.all(Slot::Else).chain(repetition.all(Slot::Init)));
    let mut skips_the_rest = false;
    for (child, parent) in at.steps_up().take_while(|(child, _)| !after_failure && *child != repetition) {
        let others = || parent.children().filter(move |other| *other != child);
        match (parent.kind(), child.slot()) {
            (Kind::Branch, Slot::Then | Slot::Else) => {
                work.except.extend(others().filter(|other| matches!(other.slot(), Slot::Then | Slot::Else)));
                skips_the_rest |= guard::final_exit(child).is_some_and(|exit| exit.is(Kind::Continue));
            }
            (Kind::Match | Kind::Select, Slot::Item) => {
                work.except.extend(others().filter(|other| other.is(Kind::Arm)))
            }
            (Kind::Block, _) if skips_the_rest => work.except.extend(child.later_siblings()),
            _ => {}
        }
    }
    work
}

/// Whether a node is a function that serves as a loop's body, as in `items.forEach(task)`.
pub fn is_run_for_each(task: Node) -> bool {
    task.is(Kind::Function)
        && task.fills(Slot::Arg, Kind::Call).is_some_and(|call| WORDS.code.iterates.has(call.callee_name()))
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
    let mut exits = exits(repetition);
    // To leave because the wait was cut short is to be told to stop.
    let ends_with_the_wait = |exit: &&mut Exit| {
        exit.guard.is_some_and(|guard| guard.contains(at))
            || site.kind == WaitKind::Timeout
                && exit.node.earlier_siblings().take(2).any(|earlier| earlier.contains(at))
    };
    // Whatever another arm waits for, it does not come of the ticker's work.
    let select = arm_of(at).filter(|_| site.kind == WaitKind::Ticker).and_then(|arm| Some((arm, arm.parent()?)));
    let is_in_another_arm =
        |exit: &&mut Exit| select.is_some_and(|(arm, select)| select.contains(exit.node) && !arm.contains(exit.node));
    exits.iter_mut().filter(|exit| ends_with_the_wait(exit) || is_in_another_arm(exit)).for_each(|exit| {
        let is_a_deadline = exit.guard.is_some_and(|guard| {
            !guard.contains(at) && guard.identifiers().any(|name| WORDS.role.time_limits.ends(name))
        });
        exit.sense = if is_a_deadline { Sense::Limit } else { Sense::Stop };
    });
    let round = Round { repetition, at, site, shape: shape(repetition, site, at), exits };
    let failure = inherited.or_else(|| guard::failure(at, repetition));
    match failure.filter(|_| site.kind != WaitKind::Ticker || round.success().is_some()) {
        Some(failure) => round.after(failure),
        None => round.by_purpose().or_else(|| round.by_exits()).unwrap_or_else(|| round.by_shape()),
    }
}

/// A loop, seen from one wait in it.
struct Round<'a, 'p> {
    repetition: Node<'p>,
    at: Node<'p>,
    site: &'a Site<'p>,
    shape: Shape,
    exits: Vec<Exit<'p>>,
}

impl<'p> Round<'_, 'p> {
    /// The role of a wait that is seen to follow a failure.
    fn after(&self, failure: Node<'p>) -> Cycle<'p> {
        match self.shape {
            Shape::Collection if let Some(outer) = self.loop_around_servers() => {
                Cycle { repetition: Some(outer), is_one_shot: false, ..self.retry(failure) }
            }
            Shape::Collection => self.pacing(self.repetition, "each round takes the next item"),
            Shape::Counted if self.awaits_by_name() && self.gives_up_at_an_error() => self.polling(failure),
            _ if self.speaks_of_attempts() => self.retry(failure),
            Shape::Counted if self.exits.is_empty() => self.pacing(self.repetition, "no round is tried again"),
            Shape::Counted | Shape::While(_) if self.awaits_by_name() => {
                self.other(Purpose::Polling, failure, "waits for this to clear")
            }
            _ if self.success() == Some(failure) && self.gives_up_at_an_error() => self.polling(failure),
            _ => self.retry(failure),
        }
    }

    /// The role where names, or what comes before the wait, give it away.
    fn by_purpose(&self) -> Option<Cycle<'p>> {
        let is_ticker = self.site.kind == WaitKind::Ticker;
        let redials =
            self.site.is_named(&WORDS.role.reconnect) || WORDS.role.reconnect.is_in_any(logged_beside(self.at));
        let mut tests = guards(self.at, self.repetition).map(|guard| guard.node);
        Some(match self.shape {
            Shape::Endless if redials && !self.awaits_by_name() && !is_ticker => self.retry(self.repetition),
            Shape::While(_) if self.grows_as_a_reconnect() && !is_ticker => self.retry(self.repetition),
            _ if !is_ticker && let Some(event) = awaited_event(self.repetition, self.at) => {
                self.pacing(event, "each round waits for this first")
            }
            _ if let Some(brake) = tests.find(|test| WORDS.role.brakes.is_in_any(test.identifiers())) => {
                self.pacing(brake, "waits only to keep to a rate")
            }
            Shape::Endless if let Some(test) = self.own_queue_is_empty() => self.pacing(test, "idles while this holds"),
            Shape::Endless if self.is_a_service() => self.periodic(),
            Shape::Collection => self.pacing(self.repetition, "each round takes the next item"),
            _ => return None,
        })
    }

    /// The role where a way out of the loop tells it.
    fn by_exits(&self) -> Option<Cycle<'p>> {
        let (awaits, awaited, success) = (self.awaits_by_name(), self.awaited(), self.success());
        let ends_the_loop =
            |&condition: &Node| self.shape != Shape::Endless || is_a_result(condition, self.repetition) || awaits;
        let exit_names = self.exits.iter().filter_map(|exit| exit.guard).flat_map(Node::identifiers);
        Some(match self.shape {
            Shape::While(Sense::Failure) if !awaits => self.retry(self.test().unwrap_or(self.repetition)),
            Shape::Endless | Shape::Counted
                if !awaits
                    && self.says_retry()
                    && let Some(condition) = self.exit_on_a_result().or(awaited.filter(|_| self.delay_varies())) =>
            {
                self.retry(condition)
            }
            Shape::Counted
                if !awaits
                    && self.speaks_of_attempts()
                    && let Some(worked) = self.exit_on_a_result().filter(|&test| is_an_action(test)) =>
            {
                Cycle { is_one_shot: true, ..self.retry(worked) }
            }
            _ if let Some(condition) = awaited.filter(ends_the_loop) => self.polling(condition),
            _ if let Some(success) = success.filter(|&success| self.only_delays(success)) => self.polling(success),
            _ if let Some(success) = success.filter(|_| !self.follows_success() && !awaits) => self.after(success),
            _ if WORDS.role.paging.is_in_any(exit_names) => {
                self.pacing(self.repetition, "each round takes the next page")
            }
            _ => return None,
        })
    }

    /// The role where only the loop's head is left to go by.
    fn by_shape(&self) -> Cycle<'p> {
        let (awaits, test) = (self.awaits_by_name(), self.test());
        let is_an_attempt = |test: &Node| {
            test.name() == "!"
                && test
                    .children()
                    .all(|tried| tried.is(Kind::Call) && !WORDS.role.predicates.starts(tried.callee_name()))
        };
        match self.shape {
            Shape::Endless => {
                let limit = self.exit_on(Sense::Limit).and_then(|exit| exit.guard);
                let deadline = limit.filter(|limit| !WORDS.role.attempts.is_in_any(limit.identifiers()) || awaits);
                let condition = self.exit_on_a_result().or(self.success()).or(deadline);
                match (condition, guards(self.at, self.repetition).next()) {
                    (Some(condition), _) => self.polling(condition),
                    (None, Some(guard)) if guard.sense == Sense::Progress && self.speaks_of_attempts() => {
                        self.retry(guard.node)
                    }
                    _ => self.periodic(),
                }
            }
            _ if !awaits
                && self.speaks_of_attempts()
                && let Some(handler) = self.handler() =>
            {
                self.retry(handler)
            }
            Shape::While(Sense::Other) if !awaits && let Some(test) = test.filter(is_an_attempt) => self.retry(test),
            Shape::While(Sense::Success) if !awaits => self.periodic(),
            Shape::While(Sense::Other) if !awaits && test.is_some_and(|test| is_plain_flag(test, self.repetition)) => {
                self.periodic()
            }
            Shape::Counted if self.exit_on_a_result().is_none() => {
                self.pacing(self.repetition, "this loop ends by itself")
            }
            _ => self.other(Purpose::Polling, self.repetition, "this loop ends by itself"),
        }
    }

    /// The loop that starts over once every server of a list has been tried.
    fn loop_around_servers(&self) -> Option<Node<'p>> {
        let tries_servers = self.repetition.get(Slot::Source)?.identifiers().any(|name| WORDS.role.servers.ends(name));
        loop_around(self.repetition)
            .filter(|&outer| tries_servers && shape(outer, self.site, self.at) != Shape::Collection)
    }

    /// The test around the wait that says that a collection, which no round fetches, holds no work.
    fn own_queue_is_empty(&self) -> Option<Node<'p>> {
        let mut tests = guards(self.at, self.repetition).map(|guard| guard.node);
        tests.find(|test| {
            let queue = test.receiver().and_then(Node::declaration);
            WORDS.role.empties.has(test.callee_name())
                && test.parent().and_then(|branch| branch.get(Slot::Then)).is_some_and(|then| then.contains(self.at))
                && queue.is_some_and(|queue| queue.writes().all(|write| !self.repetition.contains(write)))
        })
    }

    fn test(&self) -> Option<Node<'p>> {
        self.repetition.get(Slot::Test)
    }

    fn exit_on(&self, sense: Sense) -> Option<&Exit<'p>> {
        self.exits.iter().find(|exit| exit.sense == sense)
    }

    /// What ends the loop on success.
    fn success(&self) -> Option<Node<'p>> {
        self.exit_on(Sense::Success).map(|exit| exit.guard.unwrap_or(exit.node))
    }

    /// The test of how something is getting on that ends the loop.
    fn awaited(&self) -> Option<Node<'p>> {
        let in_head = self.test().filter(|_| self.shape == Shape::While(Sense::Progress));
        self.exit_on(Sense::Progress).and_then(|exit| exit.guard).or(in_head)
    }

    fn exit_on_a_result(&self) -> Option<Node<'p>> {
        let mut tests = self.exits.iter().filter(|exit| exit.sense == Sense::Other).filter_map(|exit| exit.guard);
        tests.find(|&test| is_a_result(test, self.repetition))
    }

    /// A handler that catches the work's failures, not the wait's.
    fn handler(&self) -> Option<Node<'p>> {
        let mut nodes = self.repetition.own_nodes().take(limits::NEIGHBOUR_NODES);
        let catches_failures = |handler: &Node<'p>| guard::arm_guard(*handler).sense == Sense::Failure;
        nodes.find(|node| node.slot() == Slot::Handler && !node.contains(self.at) && catches_failures(node))
    }

    fn head_has(&self, words: &WordList) -> bool {
        words.is_in_any(self.repetition.children().filter(|part| part.slot() != Slot::Body).flat_map(Node::identifiers))
    }

    fn function_has(&self, words: &WordList) -> bool {
        self.at.named_owner().is_some_and(|function| words.is_in(function.label()))
    }

    fn awaits_by_name(&self) -> bool {
        self.function_has(&WORDS.role.awaits)
    }

    fn speaks_of_attempts(&self) -> bool {
        self.head_has(&WORDS.role.attempts)
            || self.site.is_named(&WORDS.role.retry)
            || self.site.is_named(&WORDS.role.reconnect)
    }

    fn says_retry(&self) -> bool {
        WORDS.role.retry.is_in_any(logged_beside(self.at))
            || self.site.is_named(&WORDS.role.retry) && self.delay_varies()
            || self.head_has(&WORDS.role.retry)
    }

    fn delay_varies(&self) -> bool {
        let variables = self.site.delay.into_iter().flat_map(Node::own_nodes).filter_map(Node::declaration);
        variables.flat_map(Node::writes).any(|write| self.repetition.contains(write))
    }

    fn grows_as_a_reconnect(&self) -> bool {
        WORDS.role.reconnect.is_in_any(self.site.delay.into_iter().flat_map(Node::identifiers)) && self.delay_varies()
    }

    fn follows_success(&self) -> bool {
        let mut senses = guards(self.at, self.repetition).map(|guard| guard.sense);
        senses.find(|sense| matches!(sense, Sense::Success | Sense::Failure)) == Some(Sense::Success)
    }

    /// A service may have a way out without being a wait for one thing.
    fn is_a_service(&self) -> bool {
        let hands_back = |exit: &Exit| {
            exit.node.value().is_some_and(|value| !value.is(Kind::Constant))
                && !matches!(exit.sense, Sense::Failure | Sense::Stop)
        };
        self.function_has(&WORDS.role.services)
            && !self.awaits_by_name()
            && self.awaited().or(self.success()).is_none()
            && !self.exits.iter().any(hands_back)
            && !self.repetition.later_siblings().take(limits::NEIGHBOUR_STATEMENTS).any(|later| later.is(Kind::Loop))
    }

    /// A constant wait ahead of even the first try is no reaction to a failure.
    fn only_delays(&self, success: Node<'p>) -> bool {
        let dials = || WORDS.role.connects.is_in_any(work_around(self.repetition, self.at, true).names());
        self.at.precedes(success)
            && self.at.owner() == self.site.at.owner()
            && guards(self.at, self.repetition).next().is_none()
            && !self.delay_varies()
            && !self.site.is_named(&WORDS.role.retry)
            && !dials()
    }

    /// A loop that ends at the first error, before it looks for success, goes round for a reply that says "not yet".
    fn gives_up_at_an_error(&self) -> bool {
        let is_any_error = |exit: &Exit| {
            let mut tests = guards(exit.node, self.repetition).map(|guard| guard.node);
            exit.sense == Sense::Failure
                && self.success().or(self.exit_on_a_result()).is_some_and(|success| exit.node.precedes(success))
                && tests.next().is_some_and(|test| test.size() <= LARGEST_PLAIN_TEST && test.is(Kind::Operator))
                && tests.next().is_none()
        };
        self.exits.iter().any(is_any_error) && self.handler().is_none() && !self.delay_varies() && !self.says_retry()
    }

    fn other(&self, purpose: Purpose, why: Node<'p>, text: &str) -> Cycle<'p> {
        let (repetition, work) = (Some(self.repetition), work_around(self.repetition, self.at, false));
        Cycle { repetition, work, ..Cycle::other(purpose, self.at).because(why, text) }
    }

    fn pacing(&self, why: Node<'p>, text: &str) -> Cycle<'p> {
        self.other(Purpose::Pacing, why, text)
    }

    fn polling(&self, condition: Node<'p>) -> Cycle<'p> {
        self.other(Purpose::Polling, condition, "ends when this holds")
    }

    fn retry(&self, failure: Node<'p>) -> Cycle<'p> {
        Cycle {
            repetition: Some(self.repetition),
            is_one_shot: self.success().is_some() || matches!(self.shape, Shape::While(_)),
            ..Cycle::after(failure, self.at, work_around(self.repetition, self.at, true))
        }
    }

    fn periodic(&self) -> Cycle<'p> {
        let cycle = Cycle::new(Role::Periodic, self.at, work_around(self.repetition, self.at, false));
        Cycle { repetition: Some(self.repetition), ..cycle.because(self.repetition, "repeats until it is stopped") }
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

/// A test of whether a call did what its name says.
fn is_an_action(test: Node) -> bool {
    let source = test.declaration().and_then(|flag| flag.writes().filter_map(Node::assigned).last()).unwrap_or(test);
    source.is(Kind::Call) && WORDS.role.actions.starts(source.callee_name())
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

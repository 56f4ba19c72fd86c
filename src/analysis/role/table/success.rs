//! The rows for a wait that comes round while every call works.

use super::reply::LONGEST_POLL_SECONDS;
use super::{AWAITING, PACING, Reading, Table, gate, is_about_absence};
use crate::analysis::flow::{End, Event, Failure, Origin, Rounds, Visit};
use crate::analysis::role::{Cycle, grows, names};
use crate::analysis::work::Work;
use crate::analysis::{calls, delay, reach};
use crate::models::{Idioms, WORDS, WaitKind};
use crate::view::{Flags, Kind, Node, Slot};
use crate::wait::{Purpose, Role};

impl<'p> Table<'_, 'p> {
    pub(super) fn on_success(
        &self,
        calm: &Rounds<'_, 'p>,
        any: &Rounds<'_, 'p>,
        failures: &[Failure<'p>],
    ) -> Reading<'p> {
        let (work, ends) = (self.work_in(calm), calm.ends());
        let is_bound = |end: &&End<'p>| {
            matches!(end.origin, Origin::Count | Origin::Clock | Origin::Items)
                && calm.all_pass(|visit| visit.node == end.test)
        };
        let bound = ends.iter().filter(is_bound).max_by_key(|end| end.origin.rank());
        let outside = ends.iter().find(|end| end.origin == Origin::Outside && !end.gives_up);
        let replies: Vec<_> = ends.iter().filter(|end| end.origin.call().is_some() && !end.gives_up).collect();
        let role = |role, why: Node<'p>, text| self.cycle(role, calm).because(why, text);
        let is_first = |message: &Node<'p>| {
            work.iter().all(|call| !call.precedes(*message))
                && (work.is_empty() || reach::search(self.sites, &Work::of(work.clone())).connects.is_none())
        };

        Reading::Role(if let Some(message) = calm.awaited_message().filter(is_first) {
            role(PACING, message, "each round waits for this first")
        } else if let Some(end) =
            bound.filter(|end| end.origin == Origin::Items && end.test.slot() == Slot::Source && replies.is_empty())
        {
            role(PACING, end.test, "each round takes the next item")
        } else if let Some(cycle) =
            work.is_empty().then(|| self.counted_down(calm)).flatten().filter(|_| bound.is_none())
        {
            cycle
        } else if work.is_empty() {
            return self.without_work(calm, bound, replies.first().copied().or(outside));
        } else if let Some(end) =
            replies.iter().filter(|end| end.is_stage).chain(&replies).find(|end| !self.is_beside_the_work(end, &work))
        {
            let seconds = delay::trace(self.sites, self.site, self.site.delay).value.exact();
            match bound.is_none() && !end.is_stage && seconds.is_some_and(|it| it >= LONGEST_POLL_SECONDS) {
                true => self.periodic(calm, &work, None),
                false => self.ended_by_reply(end, calm, any, failures),
            }
        } else if let Some(gone) = any.ways_out().find(|visit| is_about_absence(visit)) {
            role(AWAITING, gone.node, "ends when it is no longer there")
        } else if failures
            .iter()
            .any(|it| self.is_work(it.call) && !calm.calls().iter().any(|call| call.contains(it.call)))
            && replies.is_empty()
        {
            // The rounds without a failure only skip the attempt.
            self.retry(any, failures)
        } else if let Some(end) = bound {
            match outside {
                Some(_) if names::say_retry(self.site) || names::count_retries(self.scope) => {
                    self.cycle(PACING, calm).by_name(Role::Retry, self.site.call)
                }
                Some(end) => role(AWAITING, end.test, "ends when this holds"),
                None if ends.iter().any(|it| it.origin == Origin::Items && it.test.slot() != Slot::Source)
                    && ends.len() > 1
                    && grows(self.sites, self.site) =>
                {
                    role(Role::Retry, end.test, "tries what is left again, after longer and longer waits")
                        .with_role(Role::Retry)
                }
                None => role(PACING, end.test, "this runs out"),
            }
        } else if let Some(main) = self.main_wait(calm, false) {
            self.paused_within(self.cycle(PACING, calm), main)
        } else {
            self.periodic(calm, &work, outside)
        })
    }

    fn periodic(&self, calm: &Rounds<'_, 'p>, work: &[Node<'p>], outside: Option<&End<'p>>) -> Cycle<'p> {
        let can_idle = !work.is_empty() && !calm.all_pass(|visit| work.iter().any(|call| call.contains(visit.node)));
        let cycle = Cycle { whole: gate(calm).filter(|_| can_idle), ..self.cycle(Role::Periodic, calm) };
        let carries_data = self.site.kind == WaitKind::Timeout
            && self.site.at.destination().is_some_and(|it| {
                it.declaration().is_some_and(|item| {
                    item.reads()
                        .any(|read| matches!(read.slot(), Slot::Arg | Slot::Object) && !self.site.at.contains(read))
                })
            });
        match outside {
            _ if let Some(deadline) = self.deadline() => {
                cycle.with_role(AWAITING).because(deadline, "this ends it in time")
            }
            _ if can_idle && let Some(test) = self.idles_on(calm) => {
                cycle.with_role(AWAITING).because(test, "idles while this holds")
            }
            Some(end) if self.yields_what_it_tests(end.test) => {
                cycle.with_role(AWAITING).because(end.test, "ends when this holds")
            }
            _ if carries_data && cycle.whole.is_none() => {
                cycle.with_role(Role::Other(Purpose::Timeout)).because(self.anchor, "idles until there is a message")
            }
            Some(end)
                if names::say_awaiting(self.anchor)
                    && self.scope.is_some()
                    && !self.is_indirect
                    && end.test.kind() != Kind::Select =>
            {
                cycle.by_name(AWAITING, end.test)
            }
            _ => match self.scope {
                Some(repetition) => cycle.because(repetition, "repeats until it is stopped"),
                None if self.site.kind == WaitKind::Repeat => cycle,
                None => cycle.because(self.site.work.unwrap_or(self.anchor), "starts the next round"),
            },
        }
    }

    /// `case <-timeout: return err`, where the alarm was set before the loop.
    fn deadline(&self) -> Option<Node<'p>> {
        let arms = self.anchor.selecting_arm()?.parent()?.children().filter(|arm| !arm.contains(self.anchor));
        let mut leaving = arms.filter(|arm| {
            arm.get(Slot::Body).is_some_and(|it| it.children().last().is_some_and(|last| last.is(Kind::Return)))
        });
        let is_set_before = |name: Node<'p>| {
            let writes: Vec<_> = name.declaration().into_iter().flat_map(Node::writes).collect();
            let is_alarm = |made: Node<'p>| self.sites.modelled_site(made).is_some_and(|it| it.kind == WaitKind::Alarm);
            self.scope.is_some_and(|scope| scope.occurrences(name.name()).count() == 1)
                && matches!(writes.as_slice(), [only] if only.assigned().is_some_and(is_alarm))
        };
        leaving.find(|arm| arm.get(Slot::Test).is_some_and(|test| test.subtree().any(is_set_before)))
    }

    /// `if queue.is_empty() { wait }`, where the queue is the process's own.
    fn idles_on(&self, calm: &Rounds<'_, 'p>) -> Option<Node<'p>> {
        let then =
            self.anchor.ancestors().take_while(|it| Some(*it) != self.scope).find(|it| it.slot() == Slot::Then)?;
        let test =
            then.parent()?.get(Slot::Test).filter(|it| Idioms::of(it.view.language).is_empty.has(it.callee_name()))?;
        let is_own = |visit: &Visit<'p>| visit.choice.is_some_and(|it| it.origin().call().is_none());
        calm.visits().filter(|visit| visit.node == test).any(is_own).then_some(test)
    }

    /// `while job.result == null { … }  return job.result`.
    fn yields_what_it_tests(&self, test: Node<'p>) -> bool {
        let after = self.scope.into_iter().flat_map(Node::later_siblings).filter(|it| it.is(Kind::Return));
        let is_tested = |result: Node| {
            matches!(result.kind(), Kind::Name | Kind::Field) && test.occurrences(result.name()).next().is_some()
        };
        after.filter_map(Node::value).any(is_tested)
    }

    /// `if left > 0 { left -= 1; wait; continue }`: the work comes when a count or the clock says so.
    fn counted_down(&self, calm: &Rounds<'_, 'p>) -> Option<Cycle<'p>> {
        let (gate, repetition) = (gate(calm)?, self.scope?);
        let work =
            Work::of(calm.calls_now_and_then().into_iter().filter(|&call| {
                self.is_work(call) && self.anchor.selecting_arm().is_none_or(|arm| arm.contains(call))
            }));
        let cycle = Cycle { whole: Some(gate), round: work.clone(), work, ..self.cycle(Role::Periodic, calm) };
        (!cycle.work.is_empty()).then(|| cycle.because(repetition, "repeats until it is stopped"))
    }

    /// Rounds that call nothing outside the process.
    fn without_work(&self, calm: &Rounds<'_, 'p>, bound: Option<&End<'p>>, awaited: Option<&End<'p>>) -> Reading<'p> {
        let is_statement = |node: &Node| node.slot() == Slot::Item || node.slot() == Slot::Body;
        let changes_state = |visit: &Visit<'p>| match visit.node.kind() {
            Kind::Call => {
                visit.event == Event::Call
                    && is_statement(&visit.node)
                    && !calls::is_incidental(visit.node)
                    && !WORDS.reach.chores.is_in(visit.node.callee_name())
            }
            Kind::Assign => {
                visit.node.get(Slot::Target).is_some_and(|it| matches!(it.kind(), Kind::Field | Kind::Index))
                    && visit.node.name().is_empty()
            }
            _ => false,
        };
        let is_stop_signal = awaited.is_none_or(|end| end.test.is(Kind::Select) || end.test == self.anchor);
        let is_ticker = self.site.kind == WaitKind::Ticker && is_stop_signal;
        // `while !ready() { wait }`.
        let only_asks = |test: &Node<'p>| {
            calm.calls().into_iter().all(|call| {
                test.contains(call) || calls::is_incidental(call) || !self.scope.is_some_and(|it| it.contains(call))
            }) && !calm.visits().any(changes_state)
        };
        let question = self
            .scope
            .and_then(|it| it.get(Slot::Test))
            .filter(|it| !it.is(Kind::Constant) && !is_ticker)
            .filter(only_asks);
        let cycle = match (awaited, bound) {
            (None, None) if let Some(test) = question => {
                self.cycle(AWAITING, calm).because(test, "ends when this holds")
            }
            (_, None)
                if calm.visits().any(changes_state)
                    && awaited.is_none_or(|end| end.origin == Origin::Outside)
                    && (is_stop_signal || !names::say_awaiting(self.anchor)) =>
            {
                self.periodic(calm, &[], None)
            }
            (_, None) if is_ticker || awaited.is_none() && !calm.calls().is_empty() => self.periodic(calm, &[], None),
            (Some(end), _) => self.cycle(AWAITING, calm).because(end.test, "ends when this holds"),
            (None, Some(end)) => self.cycle(PACING, calm).because(end.test, "this runs out"),
            (None, None) => self.cycle(AWAITING, calm).because(self.anchor, "idles, and calls nothing meanwhile"),
        };
        match bound.filter(|end| end.origin != Origin::Items) {
            Some(end) => Reading::Slices(end.test, cycle),
            None if self.anchor.owner().own_nodes().any(|node| node.is(Kind::Return) && node.has(Flags::YIELDS)) => {
                Reading::Slices(self.anchor, cycle)
            }
            None => Reading::Role(cycle),
        }
    }
}

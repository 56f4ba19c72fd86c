//! The role of a wait on a cycle.
//!
//! | It comes round on failure | On success | What ends it then | Role |
//! |---|---|---|---|
//! | yes | no | | retry |
//! | either | yes | nothing, or outside state | periodic |
//! | either | yes | the reply | awaiting |
//! | either | yes | a collection or a count runs out | pacing |

use super::{Cycle, names};
use crate::analysis::flow::{Course, End, Event, Failure, Origin, Rounds, Visit, Walk};
use crate::analysis::sites::{Site, Sites};
use crate::analysis::work::Work;
use crate::analysis::{calls, delay, reach};
use crate::limits;
use crate::models::{Idioms, PROTOCOLS, WORDS, WaitKind};
use crate::view::{Flags, Kind, Node, Slot};
use crate::wait::{Purpose, Role};

const AWAITING: Role = Role::Other(Purpose::Polling);
const PACING: Role = Role::Other(Purpose::Pacing);
/// Nobody awaits a reply by asking this seldom, with no limit.
const LONGEST_POLL_SECONDS: f64 = 900.0;

pub enum Reading<'p> {
    Role(Cycle<'p>),
    /// The cycle only lets time pass until this test holds. It has the role given here unless an outer one has work.
    Slices(Node<'p>, Cycle<'p>),
}

/// One scope of one walk.
pub struct Table<'a, 'p> {
    pub sites: &'a Sites<'p>,
    pub site: &'a Site<'p>,
    pub walk: &'a Walk<'p>,
    pub anchor: Node<'p>,
    /// The loop; none for a recursion or a timer that is set again.
    pub scope: Option<Node<'p>>,
    /// The cycle was found further out than the wait, so a wait of its own comes first.
    pub is_indirect: bool,
    /// The wait ends in a message, which may put the same item back.
    pub posts_message: bool,
}

/// Whether a test or handler is about something that is not there yet.
fn is_about_absence(visit: &Visit) -> bool {
    let names_it =
        |node: Node| node.own_nodes().take(limits::FLOW_STEPS).any(|part| PROTOCOLS.absences.is_in(part.name()));
    match visit.node.kind() {
        Kind::Arm => visit.node.get(Slot::Pattern).is_some() && visit.node.all(Slot::Pattern).all(names_it),
        Kind::Operator | Kind::Call => {
            visit.choice.is_some() && visit.event != Event::Call && visit.node.name() != "!=" && names_it(visit.node)
        }
        _ => false,
    }
}

/// A test of the clock or of a count, on the rounds.
fn gate<'p>(rounds: &Rounds<'_, 'p>) -> Option<Node<'p>> {
    let is_gate = |origin| matches!(origin, Origin::Clock | Origin::Renewed | Origin::Count);
    rounds.visits().find(|visit| visit.choice.is_some_and(|it| is_gate(it.origin()))).map(|visit| visit.node)
}

impl<'p> Table<'_, 'p> {
    /// None if the wait does not come round in this scope.
    pub fn read(&self) -> Option<Reading<'p>> {
        let any = Rounds::find(self.walk, self.scope, Course::Failure)?;
        let failures = any.failures();
        let work_fails = failures.iter().any(|failure| !failure.call.is(Kind::Call) || self.is_work(failure.call));
        let calm = Rounds::find(self.walk, self.scope, Course::Success).filter(|calm| {
            let needs_a_nudge = calm.awaited_message().is_some() && any.awaited_message().is_none();
            !(work_fails && (needs_a_nudge || self.work_in(calm).is_empty()))
        });
        match calm {
            // A handler that the timer's task sets up is no way back by itself.
            Some(calm) if self.scope.is_none() && calm.awaited_message().is_some_and(|it| !it.is(Kind::Receive)) => {
                None
            }
            Some(calm) => Some(self.on_success(&calm, &any, &failures)),
            None => Some(Reading::Role(self.on_failure(&any, &failures))),
        }
    }

    fn is_work(&self, call: Node<'p>) -> bool {
        calls::is_or_runs_work(&self.sites.index, call)
    }

    fn work_in(&self, rounds: &Rounds<'_, 'p>) -> Vec<Node<'p>> {
        rounds.calls().into_iter().filter(|&call| self.is_work(call)).collect()
    }

    fn cycle(&self, role: Role, rounds: &Rounds<'_, 'p>) -> Cycle<'p> {
        let is_inner_loop = |visit: &Visit<'p>| {
            visit.event == Event::Head && Some(visit.node) != self.scope && !visit.node.contains(self.anchor)
        };
        let lingers = rounds.awaited_message().is_some() || rounds.visits().any(is_inner_loop);
        let repetition = self.scope.filter(|scope| scope.is(Kind::Loop));
        Cycle {
            repetition,
            lingers,
            other_waits: rounds.nodes(Event::OtherWait),
            ..Cycle::new(role, self.anchor, Work::of(rounds.calls()))
        }
    }

    /// A call, with those that made the values which it is given in the same round.
    fn with_sources(&self, call: Node<'p>) -> Vec<Node<'p>> {
        let mut found = vec![call];
        for next in 0..limits::NEIGHBOUR_STATEMENTS {
            let Some(&node) = found.get(next) else { break };
            let subject =
                node.receiver().filter(|_| !calls::is_work(&self.sites.index, node) || next == 0).unwrap_or(node);
            let variables = subject.own_nodes().filter_map(Node::declaration).filter(|it| it.is(Kind::Bind));
            let values =
                variables.flat_map(Node::writes).filter(|write| self.scope.unwrap_or(call.owner()).contains(*write));
            let fresh: Vec<_> =
                values.filter_map(Node::assigned).filter(|it| !found.contains(it) && it.precedes(node)).collect();
            found.extend(fresh);
        }
        found
    }

    /// The other wait that sets the pace of these rounds, if this one is only a pause within them.
    fn main_wait(&self, rounds: &Rounds<'_, 'p>, is_retry: bool) -> Option<Node<'p>> {
        let seconds = |site: &Site<'p>| delay::trace(self.sites, site, site.delay).value.range.map(|(_, high)| high);
        let is_longer = |other: &Node<'p>| {
            let other = self.sites.pausing_at(*other).or_else(|| self.sites.site(other.get(Slot::Object)?));
            let (own, other) = (seconds(self.site), other.as_ref().and_then(seconds));
            own.is_some_and(|own| other.map_or(own <= 1.0, |other| other > own))
        };
        let main = rounds
            .nodes(Event::OtherWait)
            .into_iter()
            .find(|other| is_retry || self.is_indirect || is_longer(other))?;
        (self.walk.waits_on_success() && rounds.all_pass(|visit| visit.event == Event::OtherWait)).then_some(main)
    }

    fn paused_within(&self, cycle: Cycle<'p>, main: Node<'p>) -> Cycle<'p> {
        let is_deadline = self.site.kind == WaitKind::Timeout || self.anchor.selecting_arm().is_some();
        cycle
            .with_role(if is_deadline { Role::Other(Purpose::Timeout) } else { PACING })
            .because(main, "this wait spaces the rounds out")
    }

    fn on_failure(&self, rounds: &Rounds<'_, 'p>, failures: &[Failure<'p>]) -> Cycle<'p> {
        let cycle = self.retry(rounds, failures);
        if let Some(test) = rounds.continue_only_at(is_about_absence) {
            return Cycle { role: self.cycle(AWAITING, rounds).role, ..cycle }
                .because(test, "goes round only while it is not there");
        }
        if let Some(gone) = rounds.ways_out().find(|visit| is_about_absence(visit)).filter(|_| {
            !cycle.is_one_shot
                && gate(rounds).is_some()
                && cycle.repetition.is_some_and(|it| self.sites.sites_in(it).count() > 1)
        }) {
            return self.cycle(AWAITING, rounds).because(gone.node, "ends when it is no longer there");
        }
        if let Some(main) = self.main_wait(rounds, true) {
            return self.paused_within(self.cycle(PACING, rounds), main);
        }
        let moves_on = |end: &End<'p>| {
            let position =
                self.scope.and_then(|it| it.get(Slot::Target).or_else(|| it.get(Slot::Update)?.get(Slot::Target)));
            let picks_the_work =
                |position: Node<'p>| cycle.work.calls().any(|call| call.occurrences(position.name()).next().is_some());
            let is_the_loops_own = end.test.parent() == self.scope;
            is_the_loops_own
                && (end.test.slot() == Slot::Source && end.origin == Origin::Items && !self.comes_round_again(end.test)
                    || position.is_some_and(picks_the_work))
        };
        match rounds.ends().into_iter().find(moves_on).filter(|_| !cycle.is_one_shot && !self.posts_message) {
            Some(end) => self.cycle(PACING, rounds).because(end.test, "the next round takes the next item"),
            None => cycle,
        }
    }

    /// `loop { for server in servers { … } }`: the same items are tried again, with no other wait between.
    fn comes_round_again(&self, items: Node<'p>) -> bool {
        let is_endless = |outer: &Node| outer.get(Slot::Source).or(outer.get(Slot::Update)).is_none();
        let outer = self.scope.and_then(|inner| inner.loops().find(|outer| *outer != inner)).filter(is_endless);
        outer.is_some_and(|outer| {
            matches!(items.kind(), Kind::Name | Kind::Field)
                && outer.occurrences(items.name()).all(|it| it == items)
                && self.sites.sites_in(outer).count() == 1
        })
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

    fn grows(&self) -> bool {
        delay::trace(self.sites, self.site, self.site.delay).value.growth.is_some()
    }

    fn retry(&self, rounds: &Rounds<'_, 'p>, failures: &[Failure<'p>]) -> Cycle<'p> {
        let cycle = self.cycle(Role::Retry, rounds);
        let calls: Vec<_> = failures.iter().map(|failure| failure.call).filter(|call| call.is(Kind::Call)).collect();
        let failing: Vec<_> = calls.iter().copied().filter(|&call| self.is_work(call)).collect();
        // What only reads a reply fails because of the call that gave it.
        let sources = || {
            calls
                .iter()
                .flat_map(|&call| self.with_sources(call))
                .filter(|&it| calls::holds_work(&self.sites.index, it))
                .collect()
        };
        let failing = if failing.is_empty() { sources() } else { failing };
        let work = match failing.is_empty() {
            true if !calls.is_empty() && failures.iter().all(|it| it.call.is(Kind::Call)) => Work::of(calls),
            true => cycle.round.clone(),
            false => Work::of(failing.clone()),
        };
        let handler = rounds.visits().map(|visit| visit.node).find(|node| node.slot() == Slot::Handler);
        let noticed = failures.iter().find(|it| it.noticed != it.call).or(failures.first()).map(|it| it.noticed);
        let failure = handler
            .filter(|it| it.contains(self.anchor) || noticed.is_none_or(|test| failing.contains(&test)))
            .or(noticed)
            .or(handler);
        let is_lost_connection = failures.iter().any(|it| it.call.is(Kind::Function));
        let is_one_shot = !rounds.go_on_after_success() && !is_lost_connection;
        let is_a_limit = |end: &End<'p>| {
            end.origin != Origin::Error && end.origin.call().is_none_or(|call| !failing.contains(&call))
        };
        let is_unlimited = is_one_shot && !rounds.ends().iter().any(is_a_limit);
        let cycle =
            Cycle { work, failure, is_one_shot, is_unlimited, lingers: cycle.lingers || is_lost_connection, ..cycle };
        let is_success_test = |test: Node| rounds.visits().any(|it| it.node == test && it.holds_on_success());
        match failure {
            Some(test) if is_success_test(test) => cycle.because(test, "waits unless this holds"),
            Some(failure) => cycle.because(failure, "waits after this failure"),
            None => cycle,
        }
        .with_role(Role::Retry)
    }

    fn on_success(&self, calm: &Rounds<'_, 'p>, any: &Rounds<'_, 'p>, failures: &[Failure<'p>]) -> Reading<'p> {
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
                    && self.grows() =>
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

    /// `if left > 0 { left -= 1; wait; continue }`: the work comes when a count or the clock says so.
    fn counted_down(&self, calm: &Rounds<'_, 'p>) -> Option<Cycle<'p>> {
        let (gate, repetition) = (gate(calm)?, self.scope?);
        let work = Work::of(calm.calls_now_and_then().into_iter().filter(|&call| self.is_work(call)));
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

    /// Whether the reply that can end the rounds is not that of their remote work, so that they are not there to await it.
    fn is_beside_the_work(&self, end: &End<'p>, work: &[Node<'p>]) -> bool {
        let asked = Work::of(end.origin.call().into_iter().flat_map(|call| self.with_sources(call)));
        let rest = Work::of(
            work.iter()
                .copied()
                .filter(|call| !asked.regions.iter().any(|it| it.contains(*call) || call.contains(*it))),
        );
        !rest.is_empty()
            && !names::say_awaiting(self.anchor)
            && (names::ask_whether_to_stop(end.origin.call())
                || reach::search(self.sites, &asked).remote.is_none()
                    && reach::search(self.sites, &rest).remote.is_some())
    }

    fn ended_by_reply(
        &self,
        end: &End<'p>,
        calm: &Rounds<'_, 'p>,
        any: &Rounds<'_, 'p>,
        failures: &[Failure<'p>],
    ) -> Cycle<'p> {
        let (asked, index) = (end.origin.call(), &self.sites.index);
        let awaiting = self.cycle(AWAITING, calm).because(end.test, "ends when this holds");
        let question = Work::of(asked.into_iter().flat_map(|call| self.with_sources(call)));
        let is_moved_on = |name: Node<'p>| {
            calm.visits().any(|visit| match visit.node.kind() {
                Kind::Assign => {
                    visit
                        .node
                        .all(Slot::Target)
                        .any(|it| it.name() == name.name() && (!it.is(Kind::Bind) || it.declaration() != Some(it)))
                        && !visit.node.precedes(name)
                        && !visit.node.contains(name)
                }
                Kind::Call => {
                    self.scope.is_none()
                        && visit
                            .node
                            .args()
                            .any(|it| it.is(Kind::Operator) && it.occurrences(name.name()).next().is_some())
                }
                _ => false,
            })
        };
        let given =
            question.calls().filter(|&call| calls::is_work(index, call)).flat_map(Node::args).flat_map(Node::own_nodes);
        let cursor = given
            .filter(|it| it.is(Kind::Name) && !WORDS.role.attempts.is_in(it.name()))
            .find(|&name| is_moved_on(name));
        if let Some(cursor) = cursor.filter(|_| !end.is_stage) {
            return self.cycle(PACING, calm).because(cursor, "each round asks for the next part");
        }
        // A reply that is only tested for being there, or true, may mean "it failed" as well as "not yet".
        let failure_comes_round = failures.iter().any(|failure| self.is_work(failure.call));
        // `while session() == DROPPED`, where a failure gives the same answer.
        let reconnects = || {
            failure_comes_round
                && !names::say_awaiting(self.anchor)
                && reach::search(self.sites, &question).connects.is_some_and(|it| !it.is_guess())
        };
        if end.is_stage && !reconnects() {
            return awaiting;
        }
        let grows = self.grows();
        let as_retry = || {
            let cycle = self.retry(any, failures);
            let work =
                Work { is_retried: true, ..if failure_comes_round { cycle.work.clone() } else { question.clone() } };
            let is_unlimited = calm.ends().iter().all(|it| it.origin.call().is_some());
            Cycle { work, is_one_shot: true, is_unlimited, failure: cycle.failure.or(Some(end.test)), ..cycle }
        };
        let sounds_like_awaiting = names::say_awaiting(self.anchor) || names::ask_for_a_state(end.test, asked);
        let is_action =
            asked.is_some_and(|call| WORDS.role.actions.starts(call.callee_name())) && !end.test.is(Kind::Field);
        let is_a_listing = question.calls().any(|call| WORDS.reach.lookups.starts(call.callee_name()));
        match (failure_comes_round || grows, sounds_like_awaiting) {
            (true, true) => self.cycle(AWAITING, calm).by_name(AWAITING, end.test),
            (true, false) => as_retry().because(end.test, "tries again until this holds"),
            (false, false)
                if is_action || (names::say_retry(self.site) || names::count_retries(self.scope)) && !is_a_listing =>
            {
                as_retry().by_name(Role::Retry, end.test)
            }
            (false, _) => awaiting,
        }
    }
}

//! The rows for a wait that comes round only after a failure.

use super::{AWAITING, PACING, Table, gate, is_about_absence};
use crate::analysis::calls;
use crate::analysis::flow::{End, Failure, Origin, Rounds};
use crate::analysis::role::Cycle;
use crate::analysis::work::Work;
use crate::view::{Kind, Node, Slot};
use crate::wait::Role;

impl<'p> Table<'_, 'p> {
    pub(super) fn on_failure(&self, rounds: &Rounds<'_, 'p>, failures: &[Failure<'p>]) -> Cycle<'p> {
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

    pub(super) fn retry(&self, rounds: &Rounds<'_, 'p>, failures: &[Failure<'p>]) -> Cycle<'p> {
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
}

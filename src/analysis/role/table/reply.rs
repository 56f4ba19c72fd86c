//! Rounds that a reply ends. They await something, unless they go through pages or the reply stands for a failure.

use super::{AWAITING, PACING, Table};
use crate::analysis::flow::{End, Failure, Rounds};
use crate::analysis::role::{Cycle, grows, names};
use crate::analysis::work::Work;
use crate::analysis::{calls, reach};
use crate::models::WORDS;
use crate::view::{Kind, Node, Slot};
use crate::wait::Role;

/// Nobody awaits a reply by asking this seldom, with no limit.
pub(super) const LONGEST_POLL_SECONDS: f64 = 900.0;

impl<'p> Table<'_, 'p> {
    /// Whether the reply that can end the rounds is not that of their remote work, so that they are not there to await it.
    pub(super) fn is_beside_the_work(&self, end: &End<'p>, work: &[Node<'p>]) -> bool {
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

    pub(super) fn ended_by_reply(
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
        let is_growing = grows(self.sites, self.site);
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
        match (failure_comes_round || is_growing, sounds_like_awaiting) {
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

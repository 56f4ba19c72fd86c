//! The role of a wait on a cycle.
//!
//! | It comes round on failure | On success | What ends it then | Role |
//! |---|---|---|---|
//! | yes | no | | retry |
//! | either | yes | nothing, or outside state | periodic |
//! | either | yes | the reply | awaiting |
//! | either | yes | a collection or a count runs out | pacing |

mod failure;
mod reply;
mod success;

use super::Cycle;
use crate::analysis::flow::{Course, Event, Origin, Rounds, Visit, Walk};
use crate::analysis::sites::{Site, Sites};
use crate::analysis::work::Work;
use crate::analysis::{calls, delay};
use crate::limits;
use crate::models::{PROTOCOLS, WaitKind};
use crate::view::{Kind, Node, Slot};
use crate::wait::{Purpose, Role};

const AWAITING: Role = Role::Other(Purpose::Awaiting);
const PACING: Role = Role::Other(Purpose::Pacing);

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
}

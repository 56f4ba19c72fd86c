//! The ties that the flow leaves, and the names that break them. The evidence always says when one did.

use super::Cycle;
use crate::analysis::sites::Site;
use crate::models::WORDS;
use crate::view::{Node, Slot};
use crate::wait::Role;

/// Whether the wait itself is named for a retry or a reconnect, or announced as one.
pub fn say_retry(site: &Site) -> bool {
    let mut names = site.names().chain(site.announcements());
    names.any(|name| WORDS.role.retry.is_in(name) || WORDS.role.reconnect.is_in(name))
}

pub fn say_failure(site: &Site) -> bool {
    say_retry(site) || site.is_named(&WORDS.reach.errors) || WORDS.role.retry.is_in(site.call.callee_name())
}

/// Whether the function around a timed read is named for a pause, as opposed to for what it awaits.
pub fn say_sleep(site: &Site) -> bool {
    site.at.named_owner().is_some_and(|it| WORDS.delay.sleeps.is_in(it.label()) && !WORDS.role.awaits.is_in(it.label()))
}

/// Whether a loop counts its rounds as retries.
pub fn count_retries(repetition: Option<Node>) -> bool {
    let head = repetition.into_iter().flat_map(Node::children).filter(|part| part.slot() != Slot::Body);
    WORDS.role.retry.is_in_any(head.flat_map(Node::identifiers))
}

/// Whether the wait is in a function that is named for awaiting something.
pub fn say_awaiting(anchor: Node) -> bool {
    anchor.named_owner().is_some_and(|function| WORDS.role.awaits.is_in(function.label()))
}

/// Whether a test asks how things stand, as opposed to whether an action worked.
pub fn ask_for_a_state(test: Node, asked: Option<Node>) -> bool {
    let counts = test.is_ordering()
        && test.identifiers().any(|it| WORDS.delay.sizes.has(it))
        && test.children().all(|side| side.number() != Some(0.0));
    counts || WORDS.role.states.is_in_any(test.identifiers().chain(asked.map(Node::callee_name)))
}

/// Whether a call asks if its own process or object is to stop.
pub fn ask_whether_to_stop(asked: Option<Node>) -> bool {
    asked.is_some_and(|call| call.arg(0).is_none() && WORDS.role.stop.is_in(call.callee_name()))
}

impl<'p> Cycle<'p> {
    pub(super) fn by_name(self, role: Role, named: Node<'p>) -> Self {
        let cycle = self.with_role(role).because(named, &role.taken_by_name());
        Self { role: cycle.role.guessed_if(true), ..cycle }
    }
}

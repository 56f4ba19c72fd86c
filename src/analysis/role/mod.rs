//! Why the code waits, and which work it waits between. The answer comes from the flow around the wait.

mod goal;
mod names;
mod search;
mod table;
mod unrepeated;

pub use goal::{handles, ticks};
pub use names::count_retries;

use super::delay;
use super::flow::Flows;
use super::sites::{Site, Sites};
use super::work::Work;
use crate::models::WaitKind;
use crate::view::{Kind, Node};
use crate::wait::{Answer, Purpose, Role};

#[derive(Clone, Debug)]
pub struct Cycle<'p> {
    /// `Retry` and `Periodic` may yet be refined, once the reach is known.
    pub role: Answer<Role>,
    /// For a retry, the calls whose failure leads to the wait.
    pub work: Work<'p>,
    /// Everything that is called in a round.
    pub round: Work<'p>,
    /// The other waits that every round which works may pass.
    pub other_waits: Vec<Node<'p>>,
    /// Where the wait takes effect: the wait, a tick, or the call of the helper that waits.
    pub anchor: Node<'p>,
    /// The loop that repeats it.
    pub repetition: Option<Node<'p>>,
    /// The test or handler that shows that it follows a failure.
    pub failure: Option<Node<'p>>,
    /// It ends at the first success.
    pub is_one_shot: bool,
    /// Nothing but success ends it.
    pub is_unlimited: bool,
    /// A round blocks on something that lasts, such as a stream of messages.
    pub lingers: bool,
    /// The test that decides when the real wait is over, where this one is only a slice of it.
    pub whole: Option<Node<'p>>,
}

impl<'p> Cycle<'p> {
    fn new(role: Role, anchor: Node<'p>, work: Work<'p>) -> Self {
        let (repetition, failure, whole, is_one_shot, is_unlimited, lingers, other_waits) = Default::default();
        let (role, round) = (Answer::new(role, None), work.clone());
        Self { role, work, round, other_waits, anchor, repetition, failure, is_one_shot, is_unlimited, lingers, whole }
    }

    fn other(purpose: Purpose, anchor: Node<'p>) -> Self {
        Self::new(Role::Other(purpose), anchor, Work::default())
    }

    fn unknown(anchor: Node<'p>, why: &str) -> Self {
        Self::new(Role::Unknown, anchor, Work::default()).because(anchor, why)
    }

    fn with_role(mut self, role: Role) -> Self {
        (self.role.value, self.work.is_retried) = (role, role == Role::Retry);
        self
    }

    fn because(mut self, node: Node<'p>, text: &str) -> Self {
        self.role.evidence.push(node.says(text));
        self
    }

    pub fn repeats(&self) -> bool {
        self.role.value.repeats()
    }
}

pub fn cycle<'p>(sites: &Sites<'p>, site: &Site<'p>) -> Cycle<'p> {
    let mut around = site.at.ancestors().filter(|node| node.is(Kind::Function)).take(3);
    match around.any(|function| sites.wraps(function, site)) {
        true if site.kind == WaitKind::Timeout && !names::say_sleep(site) => Cycle::other(Purpose::Timeout, site.at),
        true => Cycle::other(Purpose::Wrapper, site.at),
        false => search::cycle(&mut Flows::new(sites), site),
    }
}

fn grows<'p>(sites: &Sites<'p>, site: &Site<'p>) -> bool {
    delay::trace(sites, site, site.delay).value.growth.is_some()
}

/// Whether a piece of code runs only after a failure in its own function.
pub fn follows_failure<'p>(sites: &Sites<'p>, node: Node<'p>) -> bool {
    let step = std::iter::once(node)
        .chain(node.ancestors())
        .find(|it| matches!(it.kind(), Kind::Call | Kind::Assign | Kind::Return));
    step.is_some_and(|step| !unrepeated::failure_before(&mut Flows::new(sites), step, 0).is_empty())
}

/// Whether a condition that a library polls is a retry in disguise: it is false only after a failure.
pub fn polls_for_success<'p>(sites: &Sites<'p>, condition: Node<'p>) -> bool {
    super::flow::only_failure_yields_false(&mut Flows::new(sites), condition)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::testing::with_site;

    fn role(body: &str) -> &'static str {
        let text = format!("import requests, time\ndef f(a, b):\n {}\n", body.replace('\n', "\n "));
        with_site("a.py", &text.replace("CALL", "requests.get(a)").replace("WAIT", "time.sleep(5)"), |sites, site| {
            cycle(sites, site).role.value.name()
        })
    }

    #[test]
    fn each_row_of_the_table() {
        for (body, expected) in [
            ("while True:\n try: return CALL\n except: WAIT", "retry"),
            ("while True:\n if CALL.status_code == 200: return\n WAIT", "retry"),
            ("while not b.x:\n CALL\n WAIT", "periodic"),
            ("while CALL.json()['x'] != 'y':\n WAIT", "awaiting"),
            ("while not b.x:\n WAIT", "awaiting"),
            ("for a in b:\n CALL\n WAIT", "pacing"),
            ("WAIT\nCALL", "one-off"),
        ] {
            assert_eq!(role(body), expected, "{body}");
        }
    }

    #[test]
    fn slices_take_the_role_of_the_whole_wait() {
        assert_eq!(role("while True:\n CALL\n for _ in range(60):\n  if b.x: return\n  WAIT"), "periodic");
    }

    #[test]
    fn the_innermost_cycle_decides() {
        assert_eq!(role("while True:\n CALL\n while CALL.json()['x'] != 'y':\n  WAIT"), "awaiting");
    }

    #[test]
    fn a_pause_after_a_failure_that_leads_nowhere_known_is_not_called_harmless() {
        assert_eq!(role("try: CALL\nexcept:\n WAIT\n b.x(a)"), "unknown");
    }
}

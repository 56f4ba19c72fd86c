//! Why the code waits, and which code it waits between.

pub mod exits;
pub mod guard;
pub mod loops;
pub mod sleeps;
pub mod tickers;
pub mod timers;

pub use exits::{Exit, exits};
pub use guard::{Sense, failure, final_exit, guards, sense};
pub use loops::{arm_of, is_run_for_each};
pub use sleeps::is_deadline;

use super::{Site, Sites};
use crate::analysis::role::sleeps::sleep_cycle;
use crate::analysis::role::tickers::ticker_cycle;
use crate::analysis::role::timers::repeat_cycle;
use crate::analysis::role::timers::timer_cycle;
use crate::models::{WORDS, WaitKind, WordList};
use crate::view::{Kind, Node, Slot};
use crate::wait::{Answer, Purpose, Role};

/// The code that a wait spaces out.
#[derive(Clone, Debug, Default)]
pub struct Work<'p> {
    /// Statements and expressions that run, and values that are run as tasks.
    pub regions: Vec<Node<'p>>,
    pub tasks: Vec<Node<'p>>,
    /// Parts of the regions that do not run in the same round as the wait.
    pub except: Vec<Node<'p>>,
    pub is_retried: bool,
}

impl<'p> Work<'p> {
    pub fn of(regions: impl IntoIterator<Item = Node<'p>>) -> Self {
        Self { regions: regions.into_iter().collect(), ..Self::default() }
    }

    pub fn tasks(tasks: impl IntoIterator<Item = Node<'p>>) -> Self {
        Self { tasks: tasks.into_iter().collect(), ..Self::default() }
    }

    /// The calls written in the work itself.
    pub fn calls(&self) -> impl Iterator<Item = Node<'p>> {
        let nodes = self
            .regions
            .iter()
            .chain(&self.tasks)
            .flat_map(|region| region.subtree_except(|node| self.except.contains(&node)));
        nodes.take(crate::limits::NEIGHBOUR_NODES).filter(|node| node.is(Kind::Call))
    }

    /// The names of what it calls or runs.
    pub fn names(&self) -> impl Iterator<Item = &'p str> {
        let called = self.calls().map(Node::callee_name).filter(|name| !WORDS.reach.inert.has(name));
        called.chain(self.tasks.iter().map(|task| task.callee().and_then(|_| task.receiver()).unwrap_or(*task).name()))
    }
}

#[derive(Clone, Debug)]
pub struct Cycle<'p> {
    /// `Retry` and `Periodic` may yet be refined, once the reach is known.
    pub role: Answer<Role>,
    pub work: Work<'p>,
    /// Where the wait takes effect: the wait, a tick, or the call of the helper that waits.
    pub anchor: Node<'p>,
    /// The loop that repeats it.
    pub repetition: Option<Node<'p>>,
    /// What shows that it follows a failure.
    pub failure: Option<Node<'p>>,
    /// It ends at the first success.
    pub is_one_shot: bool,
}

impl<'p> Cycle<'p> {
    fn new(role: Role, anchor: Node<'p>, work: Work<'p>) -> Self {
        Self { role: Answer::new(role, None), work, anchor, repetition: None, failure: None, is_one_shot: false }
    }

    fn other(purpose: Purpose, anchor: Node<'p>) -> Self {
        Self::new(Role::Other(purpose), anchor, Work::default())
    }

    fn after(failure: Node<'p>, anchor: Node<'p>, work: Work<'p>) -> Self {
        let text = match failure.kind() {
            Kind::Return | Kind::Break => "tries again until it gets here",
            Kind::Loop => "tries again in this loop",
            _ if failure.slot() != Slot::Handler && sense(failure) == Sense::Success => "waits unless this holds",
            _ => "waits after this failure",
        };
        Self {
            failure: Some(failure),
            ..Self::new(Role::Retry, anchor, Work { is_retried: true, ..work }).because(failure, text)
        }
    }

    fn because(mut self, node: Node<'p>, text: &str) -> Self {
        self.role.evidence.push(node.says(text));
        self
    }

    pub fn repeats(&self) -> bool {
        !matches!(self.role.value, Role::Other(_))
    }
}

/// The messages that are logged just before a wait.
pub fn logged_beside(at: Node<'_>) -> impl Iterator<Item = &str> {
    let statement = loops::arm_of(at).and_then(Node::parent).unwrap_or(at).statement();
    let calls = statement.earlier_siblings().take(2).filter(|earlier| earlier.is(Kind::Call));
    calls.flat_map(Node::own_nodes).filter(|node| node.is(Kind::Text)).map(Node::name)
}

impl<'p> Site<'p> {
    /// The names that say what the wait is for: of its delay, its handle, and the function that holds it.
    pub(super) fn names(&self) -> impl Iterator<Item = &'p str> + use<'p> {
        let handle =
            self.at.ancestors().take(3).find_map(|outer| outer.get(Slot::Target).filter(|_| outer.is(Kind::Assign)));
        let delay = self.delay.into_iter().flat_map(Node::identifiers);
        delay.chain(handle.map(Node::name)).chain(self.at.named_owner().map(Node::label))
    }

    pub(super) fn is_named(&self, words: &WordList) -> bool {
        words.is_in_any(self.names())
    }
}

/// A function that is called `sleep` and hands its parameter to a timer, whatever else it does to be awaited.
fn is_plain_sleep(function: Node, site: &Site) -> bool {
    let parameter = site.delay.and_then(Node::declaration).and_then(Node::as_parameter);
    WORDS.delay.plain_sleeps.has(function.label()) && parameter.and_then(Node::parent) == Some(function)
}

pub fn cycle<'p>(sites: &Sites<'p>, site: &Site<'p>) -> Cycle<'p> {
    let is_inside_wrapper = site
        .at
        .ancestors()
        .filter(|node| node.is(Kind::Function))
        .take(2)
        .any(|function| sites.is_wrapper(function) || is_plain_sleep(function, site));
    match site.kind {
        _ if is_inside_wrapper => Cycle::other(Purpose::Wrapper, site.at),
        WaitKind::Sleep | WaitKind::Timeout
            if site.at.destination().is_none()
                || site.at.has(crate::view::Flags::AWAITED)
                || site.kind == WaitKind::Timeout =>
        {
            sleep_cycle(sites, site, site.at)
        }
        WaitKind::Sleep | WaitKind::Timeout | WaitKind::Alarm | WaitKind::Ticker => ticker_cycle(sites, site),
        WaitKind::Timer => timer_cycle(sites, site),
        WaitKind::Repeat => repeat_cycle(sites, site),
    }
}

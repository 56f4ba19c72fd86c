//! Where a wait lives, which can make it a note: in a browser page, a script, or a leader's loop.

use super::Analyser;
use super::role::{arm_of, guards};
use crate::limits;
use crate::models::WORDS;
use crate::paths;
use crate::view::{Kind, Node, Slot, View};
use crate::wait::{Answer, Delay, Mitigation, Role, Wait};

const BRIEF_SECONDS: f64 = 0.1;

fn is_browser_page(view: &View) -> bool {
    let uses_global = |name: &str| {
        view.root().occurrences(name).take(limits::FLOW_STEPS).any(|node| {
            node.is(Kind::Name)
                && node.slot() == Slot::Object
                && node.declaration().is_none()
                && view.import(name).is_none()
        })
    };
    view.facts.has_markup
        || view
            .facts
            .imports
            .iter()
            .take(limits::FLOW_STEPS)
            .any(|import| WORDS.context.browser_packages.starts(&import.module))
        || WORDS.context.browser_globals.iter().any(|name| uses_global(name))
}

fn is_script(path: &str) -> bool {
    let folders = paths::parent(path).split('/').take_while(|folder| *folder != "java");
    let is_command = |name: &str| name.starts_with('.') || WORDS.context.commands.ends(name);
    folders.take_while(|folder| *folder != "src").any(|folder| WORDS.context.scripts.has(folder) || is_command(folder))
        || path.split('/').any(|folder| WORDS.context.commands.has(folder))
        || is_command(paths::stem(path))
}

/// `tick` is where the wait takes effect, if that is not where it is set.
fn leader_check<'p>(at: Node<'p>, tick: Node<'p>) -> Option<Node<'p>> {
    let is_check = |node: &Node| {
        matches!(node.kind(), Kind::Name | Kind::Field)
            && (WORDS.context.leaders.is_in(node.name()) || WORDS.context.lock_attempts.has(node.name()))
    };
    let around = guards(at, at.view.root()).map(|guard| guard.node).filter(|test| !test.is(Kind::Arm));
    let repetition = tick.enclosing(Kind::Loop);
    let callback = at.args().find(|arg| arg.is(Kind::Function));
    let rounds = [repetition, arm_of(tick), callback].into_iter().flatten().filter_map(|round| round.get(Slot::Body));
    let first_tests = rounds.filter_map(|body| body.children().find(|first| first.is(Kind::Branch))?.get(Slot::Test));
    let repeated = repetition.and_then(|repetition| repetition.get(Slot::Test)).into_iter().chain(first_tests);
    let decorators =
        at.owner().all(Slot::Decorator).chain(at.ancestors().filter(|outer| outer.slot() == Slot::Decorator));
    around.chain(repeated).chain(decorators).flat_map(Node::own_nodes).find(is_check)
}

impl<'p> Analyser<'p> {
    /// `range` is that of the delay, in seconds.
    pub(super) fn mitigation(
        &self,
        wait: &Wait,
        at: Node<'p>,
        tick: Node<'p>,
        range: Option<(f64, f64)>,
    ) -> Option<Answer<Mitigation>> {
        let plain = |mitigation| Some(Answer::new(mitigation, None));
        let is_steady = matches!(wait.role.value, Role::Periodic | Role::Calendar | Role::Expiry);
        match () {
            () if matches!(wait.role.value, Role::Other(_)) => None,
            () if self.index.files.settings.single_instance.is_match(at.path()) => plain(Mitigation::SingleInstance),
            () if wait.delay.value == Delay::Fixed
                && range.is_some_and(|(_, high)| high < BRIEF_SECONDS - f64::EPSILON) =>
            {
                plain(Mitigation::Brief)
            }
            () if is_script(at.path()) && wait.role.value != Role::Calendar => plain(Mitigation::Script),
            () if is_steady && is_browser_page(at.view) => plain(Mitigation::BrowserPage),
            () => leader_check(at, tick)
                .filter(|_| is_steady)
                .map(|check| Answer::new(Mitigation::LeaderOnly, [check.says("runs on the leader only")])),
        }
    }
}

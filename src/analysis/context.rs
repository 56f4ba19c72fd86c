//! Where a wait lives, which can make it a note: in a browser page, a script, or a leader's loop.

use super::Analyser;
use super::role::{arm_of, final_exit, guards, is_work};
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

fn asks_for_leadership(node: &Node) -> bool {
    matches!(node.kind(), Kind::Name | Kind::Field)
        && (WORDS.context.leaders.is_in(node.name()) || WORDS.context.lock_attempts.has(node.name()))
}

fn first_branch(body: Node<'_>) -> Option<Node<'_>> {
    body.children().find(|first| first.is(Kind::Branch))
}

/// The test that lets a function do its work, where nothing is done otherwise.
fn gate(function: Node<'_>) -> Option<Node<'_>> {
    let branch = first_branch(function.get(Slot::Body)?).filter(|branch| branch.get(Slot::Else).is_none())?;
    let (test, then) = (branch.get(Slot::Test)?, branch.get(Slot::Then)?);
    let leaves = final_exit(then).is_some() && !works(then);
    let encloses = !branch.later_siblings().any(works);
    (!branch.earlier_siblings().any(works) && (leaves || encloses)).then_some(test)
}

fn works(node: Node) -> bool {
    node.own_nodes().any(is_work)
}

impl<'p> Analyser<'p> {
    /// `tick` is where the wait takes effect, if that is not where it is set.
    fn leader_check(&self, at: Node<'p>, tick: Node<'p>) -> Option<Node<'p>> {
        let around = guards(at, at.view.root()).map(|guard| guard.node).filter(|test| !test.is(Kind::Arm));
        let repetition = tick.enclosing(Kind::Loop);
        let callback = at.args().find(|arg| arg.is(Kind::Function));
        let rounds = [repetition, arm_of(tick), callback].map(|round| round?.get(Slot::Body)).into_iter().flatten();
        let first_tests = rounds.clone().filter_map(first_branch).filter_map(|branch| branch.get(Slot::Test));
        let only_calls = rounds.filter_map(|body| {
            let mut calls = body.own_nodes().filter(|&call| is_work(call) && !call.contains(at));
            calls.next().filter(|_| calls.next().is_none())?.callee()
        });
        let by_name = at.args().filter(|arg| at.view.has_function(arg.name()));
        let gates = only_calls.chain(by_name).flat_map(|task| self.index.runnables(task)).filter_map(gate);
        let repeated = repetition.and_then(|repetition| repetition.get(Slot::Test)).into_iter().chain(first_tests);
        let decorators =
            at.owner().all(Slot::Decorator).chain(at.ancestors().filter(|outer| outer.slot() == Slot::Decorator));
        let mut tested = around.chain(repeated).chain(gates).chain(decorators).flat_map(Node::own_nodes);
        tested.find(|name| asks_for_leadership(name) || self.stands_for_leader_check(*name))
    }

    /// Whether a name is of a function in its own file that only returns the outcome of a leader check.
    fn stands_for_leader_check(&self, name: Node<'p>) -> bool {
        let is_check = |function: Node<'p>| {
            function.get(Slot::Body).is_some_and(|body| body.children().count() == 1)
                && function.results().flat_map(Node::own_nodes).any(|node| asks_for_leadership(&node))
        };
        name.slot() == Slot::Callee
            && name.view.has_function(name.name())
            && self.index.runnables(name).into_iter().any(is_check)
    }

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
            () if !is_steady => None,
            () => self
                .leader_check(at, tick)
                .map(|check| Answer::new(Mitigation::LeaderOnly, [check.says("runs on the leader only")])),
        }
    }
}

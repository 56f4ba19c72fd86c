//! The check that lets only a cluster's leader do a wait's work.

use super::calls::{holds_work, is_work};
use super::sites::Sites;
use crate::models::WORDS;
use crate::view::{Kind, Node, Slot};

fn asks_for_leadership(node: &Node) -> bool {
    matches!(node.kind(), Kind::Name | Kind::Field)
        && (WORDS.context.leaders.is_in(node.name()) || WORDS.context.lock_attempts.has(node.name()))
}

fn first_branch(body: Node<'_>) -> Option<Node<'_>> {
    body.children().find(|first| first.is(Kind::Branch))
}

/// The tests of the branches that a node lies in.
fn conditions(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    node.steps_up()
        .filter(|(child, _)| matches!(child.slot(), Slot::Then | Slot::Else))
        .filter_map(|(_, it)| it.get(Slot::Test))
}

/// The test that lets a function do its work, where nothing is done otherwise.
fn gate<'p>(sites: &Sites<'p>, function: Node<'p>) -> Option<Node<'p>> {
    let body = function.get(Slot::Body)?;
    let body =
        body.children().next().filter(|only| only.is(Kind::Try)).and_then(|it| it.get(Slot::Body)).unwrap_or(body);
    let branch = first_branch(body).filter(|branch| branch.get(Slot::Else).is_none())?;
    let (test, then) = (branch.get(Slot::Test)?, branch.get(Slot::Then)?);
    let works = |code| holds_work(&sites.index, code);
    let last = then.of_kind(Kind::Block).and_then(|block| block.children().last()).unwrap_or(then);
    let may_ask = test.own_nodes().any(|name| asks_for_leadership(&name) || stands_for_leader_check(sites, name));
    let leaves = || matches!(last.kind(), Kind::Return | Kind::Continue | Kind::Throw) && !works(then);
    (may_ask && !branch.earlier_siblings().any(works) && (leaves() || !branch.later_siblings().any(works)))
        .then_some(test)
}

/// `tick` is where the wait takes effect, if that is not where it is set.
pub fn leader_check<'p>(sites: &Sites<'p>, at: Node<'p>, tick: Node<'p>) -> Option<Node<'p>> {
    let around = conditions(at);
    let repetition = tick.enclosing(Kind::Loop);
    let callback = at.args().find(|arg| arg.is(Kind::Function));
    let rounds = [repetition, tick.selecting_arm(), callback].map(|round| round?.get(Slot::Body)).into_iter().flatten();
    let first_tests = rounds.clone().filter_map(first_branch).filter_map(|branch| branch.get(Slot::Test));
    let only_calls = rounds.filter_map(|body| {
        let mut calls = body.own_nodes().filter(|&call| is_work(&sites.index, call) && !call.contains(at));
        calls.next().filter(|_| calls.next().is_none())?.callee()
    });
    let by_name = at.args().filter(|arg| at.view.has_function(arg.name()));
    let gates = only_calls.chain(by_name).flat_map(|task| sites.index.runnables(task)).filter_map(|it| gate(sites, it));
    let repeated = repetition.and_then(|repetition| repetition.get(Slot::Test)).into_iter().chain(first_tests);
    let decorators =
        at.owner().all(Slot::Decorator).chain(at.ancestors().filter(|outer| outer.slot() == Slot::Decorator));
    let mut tested = around.chain(repeated).chain(gates).chain(decorators).flat_map(Node::own_nodes);
    tested.find(|name| asks_for_leadership(name) || stands_for_leader_check(sites, *name))
}

/// Whether a name is of a function in its own file that only returns the outcome of a leader check.
fn stands_for_leader_check<'p>(sites: &Sites<'p>, name: Node<'p>) -> bool {
    let is_check = |function: Node<'p>| {
        function.get(Slot::Body).is_some_and(|body| body.children().count() == 1)
            && function.results().flat_map(Node::own_nodes).any(|node| asks_for_leadership(&node))
    };
    name.slot() == Slot::Callee
        && name.view.has_function(name.name())
        && sites.index.runnables(name).into_iter().any(is_check)
}

//! The check or lock that lets only one instance do a wait's work.

use super::{calls, uses};
use crate::index::Index;
use crate::limits;
use crate::models::WORDS;
use crate::view::{Kind, Node, Slot};

/// How many callers up a check for leadership still guards a wait.
pub const GUARD_HOPS: usize = 2;

fn names_leadership(node: Node) -> bool {
    let is_a_state = node.name().starts_with(char::is_uppercase)
        && node.slot() != Slot::Callee
        && WORDS.context.leader_states.ends(node.name());
    matches!(node.kind(), Kind::Name | Kind::Field)
        && (WORDS.context.leaders.is_in(node.name())
            || is_a_state && node.parent().is_some_and(|it| matches!(it.name(), "==" | "!=") || it.is(Kind::Arm)))
}

/// The name in a test that asks for leadership, directly or through a variable or a function of the file.
fn question<'p>(index: &Index<'p>, test: Node<'p>) -> Option<Node<'p>> {
    let asks = |node: Node<'p>| {
        names_leadership(node)
            || node.slot() == Slot::Callee
                && WORDS.context.lock_attempts.has(node.name())
                && node.get(Slot::Object).is_none_or(|it| !WORDS.reach.pools.ends(it.name()))
                && node.as_callee().is_some_and(|call| calls::is_work(index, call))
    };
    let stands_for_it = |name: Node<'p>| match name.slot() {
        Slot::Callee if name.view.has_function(name.name()) => {
            let is_check = |function: &Node<'p>| {
                function.size() <= limits::SMALL_CODE_NODES
                    && function.results().flat_map(Node::own_nodes).any(names_leadership)
            };
            index.runnables(name).iter().any(is_check)
        }
        Slot::Callee if let Some(parameter) = name.declaration().filter(|it| it.slot() == Slot::Param) => {
            let given = uses::passed(index, parameter).0;
            name.as_callee().is_some_and(|call| call.arg(0).is_none())
                && !given.is_empty()
                && given.into_iter().all(|check| check.subtree().take(limits::FLOW_STEPS).any(names_leadership))
        }
        _ => name
            .of_kind(Kind::Name)
            .and_then(Node::declaration)
            .and_then(Node::assigned)
            .is_some_and(|it| it.own_nodes().take(limits::NEIGHBOUR_STATEMENTS).any(asks)),
    };
    test.own_nodes().take(limits::FLOW_STEPS).find(|&name| asks(name) || stands_for_it(name))
}

/// A check for leadership, and the code that only the leader gets to.
pub struct Guard<'p> {
    pub check: Node<'p>,
    /// The branch, loop or statement that holds the check.
    holder: Node<'p>,
    /// The side of a branch that the others take.
    followers: Option<Node<'p>>,
    covers_what_follows: bool,
}

impl<'p> Guard<'p> {
    pub fn covers(&self, node: Node<'p>) -> bool {
        self.holder.contains(node) && self.followers.is_none_or(|side| !side.contains(node))
            || self.covers_what_follows
                && self.holder.precedes(node)
                && self.holder.parent().is_some_and(|block| block.contains(node))
    }

    /// Whether it covers most of a function, so that the rest only finds out who leads, or tidies up.
    pub fn dominates(&self, index: &Index<'p>, function: Node<'p>) -> bool {
        let is_done_for_itself = |earlier: Node<'p>| calls::is_work(index, earlier) && earlier.arg(0).is_some();
        2 * function.subtree().filter(|&node| self.covers(node)).count() > function.size()
            && !self.holder.earlier_siblings().any(is_done_for_itself)
    }
}

/// The side of a branch that is taken by an instance that does not lead.
fn followers_side<'p>(branch: Node<'p>, check: Node<'p>) -> Option<Node<'p>> {
    let operators = check.ancestors().take_while(|outer| *outer != branch).filter(|it| it.is(Kind::Operator));
    let is_negated = operators.filter(|it| matches!(it.name(), "!" | "!=")).count() % 2 == 1;
    branch.get(if is_negated { Slot::Then } else { Slot::Else })
}

/// The guards in a function.
pub fn guards<'p>(index: &Index<'p>, function: Node<'p>) -> Vec<Guard<'p>> {
    let leaves = |part: Node| {
        let last = part.of_kind(Kind::Block).and_then(|block| block.children().last()).unwrap_or(part);
        matches!(last.kind(), Kind::Return | Kind::Continue | Kind::Throw | Kind::Break)
    };
    let guard = |holder: Node<'p>| match holder.kind() {
        Kind::Branch | Kind::Loop => {
            let check = question(index, holder.get(Slot::Test)?)?;
            let followers = followers_side(holder, check);
            Some(Guard { check, holder, followers, covers_what_follows: followers.is_some_and(leaves) })
        }
        Kind::Arm => Some(Guard {
            check: holder.all(Slot::Pattern).find(|it| names_leadership(*it))?,
            holder,
            followers: None,
            covers_what_follows: false,
        }),
        // A lock that is waited for, and is not the process's own.
        Kind::Call
            if holder.slot() == Slot::Item
                && WORDS.context.shared_locks.has(holder.callee_name())
                && calls::is_work(index, holder) =>
        {
            Some(Guard { check: holder, holder, followers: None, covers_what_follows: true })
        }
        _ => None,
    };
    function.subtree().take(limits::NEIGHBOUR_NODES).filter_map(guard).collect()
}

/// What shows that only the leader gets to `node`: in its own function, or at every call of that.
pub fn guard_around<'p>(index: &Index<'p>, node: Node<'p>, hops: usize) -> Option<Node<'p>> {
    let function = node.named_owner().unwrap_or(node.owner());
    let decorators =
        function.all(Slot::Decorator).chain(node.ancestors().filter(|outer| outer.slot() == Slot::Decorator));
    let class = function.parent().and_then(|it| it.of_kind(Kind::Class));
    let mut titles = std::iter::once(function).chain(class).chain(class.into_iter().flat_map(|it| it.all(Slot::Base)));
    let at_callers = || {
        let callers = index.callers(function.of_kind(Kind::Function).filter(|_| hops > 0)?);
        let uses = callers.references.iter().filter(|it| !function.contains(**it)).take(limits::NEIGHBOUR_STATEMENTS);
        uses.map(|&used| guard_around(index, used, hops - 1)).collect::<Option<Vec<_>>>()?.pop()
    };
    guards(index, function)
        .iter()
        .find(|guard| guard.covers(node))
        .map(|guard| guard.check)
        .or_else(|| decorators.flat_map(Node::own_nodes).find(|name| names_leadership(*name)))
        .or_else(|| titles.find(|it| WORDS.context.leader_tasks.is_in(it.label())))
        .or_else(at_callers)
}

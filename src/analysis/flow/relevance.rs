//! Which values a walk must carry: those that reach a test. The rest would only multiply its states.

use rustc_hash::FxHashSet;

use crate::limits;
use crate::models::Idioms;
use crate::view::{Flags, Kind, Node, Slot};

#[derive(Clone, Debug, Default)]
pub struct Relevance<'p>(FxHashSet<&'p str>);

/// How many assignments may lie between a value and its test.
const HOPS: usize = 3;
/// The size of a function that is cheaper to walk into than to summarise.
pub const GETTER_NODES: usize = 40;

fn names(node: Node<'_>) -> impl Iterator<Item = &str> {
    let named = node.subtree().filter(|part| matches!(part.kind(), Kind::Name | Kind::Field | Kind::Bind | Kind::Pair));
    named.map(Node::name)
}

/// Whether a statement is the subject of the `let … else` that follows it.
fn is_matched_next(node: Node) -> bool {
    let next = node.later_siblings().next().filter(|it| it.is(Kind::Branch));
    next.and_then(|it| it.get(Slot::Test)).is_some_and(|test| test.is(Kind::Assign) && test.value().is_none())
}

impl<'p> Relevance<'p> {
    pub fn extended(&self, functions: &[Node<'p>]) -> Self {
        let mut tested = self.0.clone();
        let nodes = || functions.iter().flat_map(|function| function.subtree().take(limits::NEIGHBOUR_NODES));
        for node in nodes() {
            let is_sent = node.fills(Slot::Arg, Kind::Call).is_some_and(|call| {
                Idioms::of(node.view.language).puts.has(call.callee_name())
                    || functions
                        .iter()
                        .any(|function| !function.label().is_empty() && function.label() == call.callee_name())
            });
            if node.slot() == Slot::Test
                || is_matched_next(node)
                || matches!(node.kind(), Kind::Return | Kind::Send)
                || is_sent
            {
                tested.extend(node.own_nodes().filter(|part| part.size() <= limits::SMALL_CODE_NODES).flat_map(names));
            }
        }
        for _ in 0..HOPS {
            let assigns = nodes().filter(|node| node.is(Kind::Assign));
            let feeding =
                assigns.filter(|assign| assign.all(Slot::Target).any(|target| tested.contains(target.name())));
            let sources: Vec<_> = feeding.filter_map(Node::value).filter(|value| !value.is(Kind::Function)).collect();
            tested.extend(sources.into_iter().flat_map(names));
        }
        let called = nodes()
            .filter(|node| (node.slot() == Slot::Callee || node.is(Kind::Field)) && tested.contains(node.name()));
        let declared = called.filter(|callee| callee.view.has_function(callee.name()));
        let getters: Vec<_> = declared
            .flat_map(|callee| callee.view.root().occurrences(callee.name()))
            .filter(|function| function.is(Kind::Function) && function.size() <= GETTER_NODES)
            .collect();
        tested.extend(getters.into_iter().flat_map(names));
        Self(tested)
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains(name)
    }

    /// Whether the value of an expression goes anywhere that matters.
    pub fn wants(&self, node: Node<'p>) -> bool {
        let idioms = Idioms::of(node.view.language);
        for (child, parent) in node.steps_up() {
            match (parent.kind(), child.slot()) {
                _ if child.has(Flags::PROPAGATES) || idioms.searches.has(child.callee_name()) => return true,
                _ if is_matched_next(child) => return true,
                (_, Slot::Test) | (Kind::Return | Kind::Send | Kind::Break, _) => return true,
                (Kind::Assign, _) => {
                    return parent.get(Slot::Pattern).is_some()
                        || parent.slot() == Slot::Test
                        || parent.all(Slot::Target).any(|target| self.has(target.name()));
                }
                (Kind::Field, _)
                    if [&idioms.continues, &idioms.recovers, &idioms.settles]
                        .iter()
                        .any(|it| it.has(parent.name())) =>
                {
                    return true;
                }
                (Kind::Call, Slot::Arg) if idioms.puts.has(parent.callee_name()) => return true,
                (Kind::Block, _) if parent.has(Flags::YIELDS) && child.later_siblings().next().is_none() => {}
                (Kind::Block | Kind::Module | Kind::Function | Kind::Loop | Kind::Try, _) => return false,
                _ => {}
            }
        }
        false
    }

    /// Whether a call may run a function of its own file that writes a field which is tested.
    pub fn is_changed_by(&self, call: Node<'p>) -> bool {
        let name = call.callee_name();
        let is_tested_field = |node: Node| node.slot() == Slot::Target && !node.is(Kind::Bind) && self.has(node.name());
        let mut namesakes = call.view.root().occurrences(name).filter(|node| node.is(Kind::Function));
        call.view.has_function(name)
            && namesakes.any(|function| function.own_nodes().take(limits::NEIGHBOUR_NODES).any(is_tested_field))
    }
}

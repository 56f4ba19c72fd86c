//! The code that a wait spaces out.

use crate::limits;
use crate::models::WORDS;
use crate::view::{Kind, Node};

#[derive(Clone, Debug, Default)]
pub struct Work<'p> {
    /// Statements and expressions that run, and values that are run as tasks.
    pub regions: Vec<Node<'p>>,
    pub tasks: Vec<Node<'p>>,
    /// Parts of them that do not run in the same round as the wait.
    pub except: Vec<Node<'p>>,
    pub is_retried: bool,
}

impl<'p> Work<'p> {
    pub fn of(regions: impl IntoIterator<Item = Node<'p>>) -> Self {
        let all: Vec<_> = regions.into_iter().collect();
        let is_outermost = |(position, region): &(usize, &Node<'p>)| {
            !all[..*position].contains(region) && !all.iter().any(|other| other != *region && other.contains(**region))
        };
        Self {
            regions: all.iter().enumerate().filter(is_outermost).map(|(_, region)| *region).collect(),
            ..Self::default()
        }
    }

    pub fn tasks(tasks: impl IntoIterator<Item = Node<'p>>) -> Self {
        Self { tasks: tasks.into_iter().collect(), ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.regions.is_empty() && self.tasks.is_empty()
    }

    /// The calls written in the work itself.
    pub fn calls(&self) -> impl Iterator<Item = Node<'p>> {
        let parts = self.regions.iter().chain(&self.tasks);
        let nodes = parts.flat_map(|region| region.subtree_except(|node| self.except.contains(&node)));
        nodes.take(limits::NEIGHBOUR_NODES).filter(|node| node.is(Kind::Call))
    }

    /// The names of what it calls or runs.
    pub fn names(&self) -> impl Iterator<Item = &'p str> {
        let called = self.calls().map(Node::callee_name).filter(|name| !WORDS.reach.inert.has(name));
        called.chain(self.tasks.iter().map(|task| task.callee().and_then(|_| task.receiver()).unwrap_or(*task).name()))
    }
}

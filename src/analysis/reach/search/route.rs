//! The way from a wait's work to the code that the search is in.

use crate::index::{Index, Referent};
use crate::view::{Kind, Node};

/// How the search got to a piece of code.
#[derive(Clone, Default)]
pub struct Route<'p> {
    pub calls: Vec<Node<'p>>,
    pub leaps: usize,
    /// The class of the object whose method is running, where that is known better than the method says.
    pub this: Option<Node<'p>>,
    /// The check on the way that only the leader passes.
    pub guard: Option<Node<'p>>,
}

impl<'p> Route<'p> {
    pub fn through(&self, call: Node<'p>) -> Self {
        let calls = self.calls.iter().copied().chain((!call.is(Kind::Function)).then_some(call)).collect();
        Self { calls, ..self.clone() }
    }

    pub fn leaping_if(&self, condition: bool) -> Self {
        Self { leaps: self.leaps + usize::from(condition), ..self.clone() }
    }

    pub fn on(&self, index: &Index<'p>, object: Option<Node<'p>>) -> Self {
        let class = |object| match index.referents(object).as_slice() {
            &[Referent::Instance(class)] => Some(class),
            _ => None,
        };
        match object {
            Some(object) if !object.is(Kind::This) => Self { this: class(object), ..self.clone() },
            Some(this) => Self { this: self.this.or_else(|| class(this)), ..self.clone() },
            None => self.clone(),
        }
    }
}

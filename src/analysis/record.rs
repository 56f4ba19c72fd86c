//! What analysis yields for a wait in source code.

use super::delay::{Traced, Value};
use super::sites::Site;
use super::usage::Usage;
use crate::models::Unit;
use crate::view::{Kind, Node};
use crate::wait::Wait;

/// A wait's record, with what a fix needs to know of the code.
pub struct Analysed<'p> {
    pub wait: Wait,
    pub subject: Subject<'p>,
    pub amount: Amount,
}

pub enum Subject<'p> {
    Site(Site<'p>),
    Library(Usage<'p>),
    Lifetime {
        call: Node<'p>,
        ttl: Node<'p>,
        unit: Unit,
        unit_named_by: Option<Node<'p>>,
    },
    /// A growing delay whose wait was not found.
    Computed(Node<'p>),
    /// A retried call, or a layer of retries, that has no wait of its own.
    Attempt(Node<'p>),
    /// The age at which a copy is reloaded. It is either tested at each use, or added to the clock at each load.
    Age {
        age: Node<'p>,
        is_tested: bool,
    },
}

/// What a fix must know of a delay before it changes it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Amount {
    /// It has the language's duration type.
    pub is_duration: bool,
    /// Its number was traced, so it is known not to be of some other type.
    pub is_known: bool,
    pub may_be_null: bool,
    /// On some path the server chooses it, so it may not be shortened.
    pub is_a_minimum: bool,
    /// The work fails if it comes late, so it may not be lengthened.
    pub is_a_deadline: bool,
    /// The wait is only one slice of a longer one.
    pub is_a_slice: bool,
    pub overflowed: bool,
}

impl Amount {
    pub fn of(traced: &Traced) -> Self {
        let Value { is_duration, may_be_null, range, server, expiry, .. } = traced.value;
        Self {
            is_duration,
            may_be_null,
            is_known: range.is_some(),
            is_a_minimum: server.is_some(),
            is_a_deadline: expiry.is_some(),
            is_a_slice: false,
            overflowed: traced.overflowed,
        }
    }
}

pub fn scope_name(node: Node) -> String {
    let outer: Vec<_> = node
        .ancestors()
        .filter(|outer| matches!(outer.kind(), Kind::Function | Kind::Class))
        .map(Node::label)
        .filter(|name| !name.is_empty())
        .collect();
    outer.into_iter().rev().collect::<Vec<_>>().join(".")
}

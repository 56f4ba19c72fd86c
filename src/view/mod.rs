//! The common view: one small tree that every language is lowered to.
//!
//! Nodes lie in one vector in source order, so a node's descendants are the run that follows it.

mod draft;
mod node;
mod print;
mod scope;

use std::cmp::Ordering;
use std::sync::{Arc, OnceLock};

pub use draft::Draft;
pub use node::Node;
pub use print::print;

use crate::language::Language;
use crate::limits;
use crate::source::{Source, Span};

/// The children listed for each kind are named by their [`Slot`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Module,
    /// A class, struct, interface or trait, or a block of methods for one: `Base`, `Decorator`, `Item`.
    Class,
    /// `Decorator`, `Param`, `Type` of the result, `Body`.
    Function,
    /// Declares a variable: `Type`, default `Value`, and the `Key` that it is destructured from.
    /// A nameless one holds the `Target`s of a destructured parameter.
    Bind,
    /// `Target`s and `Value`. The name is the operator of a compound assignment; `Pattern` must match.
    Assign,
    /// `Callee`, `Arg`s. A keyword argument is a `Pair`.
    Call,
    Name,
    This,
    /// A member of its `Object`: a field, method or path segment.
    Field,
    /// `Object`, `Key`.
    Index,
    Number,
    Text,
    /// `true`, `false` or `null`.
    Constant,
    /// Named by its symbol. String interpolation is `+`.
    Operator,
    /// `Value` converted to the named type.
    Cast,
    /// An object or struct literal: `Type`, then `Pair`s and spread values as `Item`s.
    Record,
    Pair,
    List,
    /// A dotted type name; its children are type arguments.
    Type,
    Block,
    /// `Init`, `Test`, `Then`, `Else`.
    Branch,
    /// `Init`, `Test`, and `Arm`s.
    Match,
    /// Waits for the first of its `Arm`s' `Test`s.
    Select,
    /// `Pattern`, `Target`, `Test`, `Body`.
    Arm,
    /// `Init`, `Test`, `Update`; or `Target` drawn from `Source`. Then `Body`. The name is its label.
    Loop,
    /// `Init`, `Body`, `Handler` arms, `Else`, `Finally`.
    Try,
    /// Takes a message from the channel that is its `Object`.
    Receive,
    /// Puts its `Value` on the channel that is its `Object`.
    Send,
    Return,
    /// This and `Continue` are named by the label of their loop, if they give one.
    Break,
    Continue,
    Throw,
    /// Anything else. It keeps its children.
    Opaque,
}

/// What a node is to its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Item,
    Callee,
    Arg,
    Object,
    Key,
    Target,
    Value,
    Type,
    Base,
    Decorator,
    Param,
    Pattern,
    Init,
    Test,
    Update,
    Source,
    Then,
    Else,
    Body,
    Handler,
    Finally,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Flags: u32 {
        /// The span includes syntax that was lowered away (`await`, `&`, `?`), so it needs brackets as an operand.
        const WRAPPED = 1;
        const AWAITED = 1 << 1;
        /// A failure of this expression leaves the function.
        const PROPAGATES = 1 << 2;
        /// A call that runs on its own, as after `go`.
        const DETACHED = 1 << 3;
        const ASYNC = 1 << 4;
        /// A variable that belongs to the whole function; declaring it again assigns to it.
        const HOISTED = 1 << 5;
        /// A constructor, or a call with `new`.
        const CONSTRUCTS = 1 << 6;
        /// A class that adds methods to a type declared elsewhere.
        const EXTENSION = 1 << 7;
        const INTERFACE = 1 << 8;
        /// A block whose last item is its value, or a `Return` that lets the function go on.
        const YIELDS = 1 << 9;
        /// A method that is read like a field, or a parameter that declares a field.
        const PROPERTY = 1 << 10;
        /// Not visible outside its file.
        const PRIVATE = 1 << 11;
        /// A `Match` or `Select` that a plain `break` leaves.
        const CATCHES_BREAK = 1 << 12;
        const MACRO = 1 << 13;
        /// A function that is declared to return its failure as a value.
        const FALLIBLE = 1 << 14;
        /// A `Field` that is written as a reference to a method.
        const METHOD_REFERENCE = 1 << 15;
        /// A call that is made when its function ends.
        const DEFERRED = 1 << 16;
        /// A function that is written as a block, and runs when its value is awaited.
        const ASYNC_BLOCK = 1 << 17;
        /// A range that holds its end.
        const INCLUSIVE = 1 << 18;
    }
}

/// Whether a comparison holds between two values that are so ordered.
pub fn holds(symbol: &str, order: Ordering) -> bool {
    match symbol {
        "<" => order.is_lt(),
        "<=" => order.is_le(),
        ">" => order.is_gt(),
        ">=" => order.is_ge(),
        "==" => order.is_eq(),
        _ => order.is_ne(),
    }
}

/// `local` names what is reached from `module` by way of `members`. A `local` of `*` imports every name.
#[derive(Clone, Debug)]
pub struct Import {
    pub local: String,
    pub module: String,
    pub members: Vec<String>,
    /// The whole statement.
    pub span: Span,
}

impl Import {
    pub fn new(local: &str, module: &str, members: &[&str], span: Span) -> Self {
        let members = members.iter().map(|&member| member.to_owned()).collect();
        Self { local: local.to_owned(), module: module.to_owned(), members, span }
    }

    pub fn is_glob(&self) -> bool {
        self.local == "*"
    }
}

/// What a frontend learns of a file besides its tree.
#[derive(Debug, Default)]
pub struct Facts {
    pub imports: Vec<Import>,
    /// Comments that mention this tool.
    pub directives: Vec<Span>,
    /// Bare names inside a class can mean its members.
    pub implicit_this: bool,
    /// Types satisfy interfaces without naming them.
    pub structural_interfaces: bool,
    /// An empty arm of a `Match` runs the next arm's body.
    pub falls_through: bool,
    /// The file holds markup that a browser draws.
    pub has_markup: bool,
    /// Stretches that the parser had to skip.
    pub errors: Vec<Span>,
}

#[derive(Debug)]
struct Stored {
    kind: Kind,
    slot: Slot,
    flags: Flags,
    /// A bit for each slot that a child fills, so that a miss costs no walk over the children.
    filled: u32,
    span: Span,
    /// A range of `View::names`.
    name: Span,
    name_at: u32,
    parent: u32,
    /// One past the last descendant.
    end: u32,
}

#[derive(Debug)]
pub struct View {
    pub source: Arc<Source>,
    pub language: Language,
    pub facts: Facts,
    nodes: Vec<Stored>,
    names: String,
    tables: OnceLock<scope::Tables>,
}

impl View {
    pub fn root(&self) -> Node<'_> {
        Node::new(self, 0)
    }

    pub fn import(&self, local: &str) -> Option<&Import> {
        self.facts.imports.iter().find(|import| import.local == local)
    }

    pub fn imported_modules(&self) -> impl Iterator<Item = &str> {
        self.facts.imports.iter().take(limits::ITEMS_PER_FILE).map(|import| import.module.as_str())
    }
}

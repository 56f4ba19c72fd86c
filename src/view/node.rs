//! Walking the view.

use std::hash::{Hash, Hasher};

use super::{Flags, Kind, Slot, Stored, View};
use crate::budget;
use crate::source::{Evidence, Place, Span};

#[derive(Clone, Copy)]
pub struct Node<'v> {
    pub view: &'v View,
    pub(super) id: u32,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && self.same_file(*other)
    }
}

impl Eq for Node<'_> {}

impl Hash for Node<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (std::ptr::from_ref(self.view), self.id).hash(state);
    }
}

impl std::fmt::Debug for Node<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{:?} {} at {}:{}", self.kind(), self.name(), self.path(), self.place().line())
    }
}

impl<'v> Node<'v> {
    pub(super) fn new(view: &'v View, id: u32) -> Self {
        budget::step();
        Self { view, id }
    }

    fn stored(self) -> &'v Stored {
        &self.view.nodes[self.id as usize]
    }

    pub(super) fn end(self) -> u32 {
        self.stored().end
    }

    pub fn kind(self) -> Kind {
        self.stored().kind
    }

    pub fn is(self, kind: Kind) -> bool {
        self.kind() == kind
    }

    /// This node, if it is of that kind.
    pub fn of_kind(self, kind: Kind) -> Option<Self> {
        self.is(kind).then_some(self)
    }

    pub fn slot(self) -> Slot {
        self.stored().slot
    }

    pub fn flags(self) -> Flags {
        self.stored().flags
    }

    pub fn has(self, flags: Flags) -> bool {
        self.flags().intersects(flags)
    }

    pub fn name(self) -> &'v str {
        self.view.names.get(self.stored().name.range()).unwrap_or_default()
    }

    pub fn span(self) -> Span {
        self.stored().span
    }

    pub fn name_span(self) -> Span {
        let start = self.stored().name_at;
        Span { start, end: start + self.name().len() as u32 }
    }

    pub fn text(self) -> &'v str {
        self.view.source.slice(self.span())
    }

    pub fn path(self) -> &'v str {
        &self.view.source.path
    }

    pub fn same_file(self, other: Self) -> bool {
        std::ptr::eq(self.view, other.view)
    }

    pub fn parent(self) -> Option<Self> {
        (self.id != 0).then(|| Self::new(self.view, self.stored().parent))
    }

    /// The parent, if this node fills that slot of a node of that kind.
    pub fn fills(self, slot: Slot, kind: Kind) -> Option<Self> {
        self.parent().filter(|parent| self.slot() == slot && parent.is(kind))
    }

    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    /// Each node from this one upwards, with its parent.
    pub fn steps_up(self) -> impl Iterator<Item = (Self, Self)> {
        std::iter::once(self).chain(self.ancestors()).zip(self.ancestors())
    }

    pub fn enclosing(self, kind: Kind) -> Option<Self> {
        self.ancestors().find(|node| node.is(kind))
    }

    /// The function around this node, or the module.
    pub fn owner(self) -> Self {
        self.enclosing(Kind::Function).unwrap_or(self.view.root())
    }

    fn run(self, first: u32, end: u32) -> impl Iterator<Item = Self> {
        let at = move |id| (id < end).then(|| Self::new(self.view, id));
        std::iter::successors(at(first), move |node| at(node.end()))
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        self.run(self.id + 1, self.end())
    }

    pub fn later_siblings(self) -> impl Iterator<Item = Self> {
        self.run(self.end(), self.parent().map_or(0, Self::end))
    }

    /// Nearest first.
    pub fn earlier_siblings(self) -> impl Iterator<Item = Self> {
        let parent = self.parent();
        let previous = move |node: &Self| {
            let before = Self::new(self.view, node.id.checked_sub(1)?);
            let steps = before.steps_up().take_while(|(child, _)| Some(*child) != parent);
            steps.filter(|(_, above)| Some(*above) == parent).map(|(child, _)| child).next()
        };
        std::iter::successors(previous(&self), previous)
    }

    pub fn all(self, slot: Slot) -> impl Iterator<Item = Self> {
        let is_filled = self.stored().filled & 1 << slot as u32 != 0;
        self.run(self.id + 1, if is_filled { self.end() } else { 0 }).filter(move |child| child.slot() == slot)
    }

    pub fn get(self, slot: Slot) -> Option<Self> {
        self.all(slot).next()
    }

    /// This node and everything below it, in source order.
    pub fn subtree(self) -> impl DoubleEndedIterator<Item = Self> {
        (self.id..self.end()).map(move |id| Self::new(self.view, id))
    }

    /// The subtree, without entering the descendants that `prune` picks.
    pub fn subtree_except(self, prune: impl Fn(Self) -> bool) -> impl Iterator<Item = Self> {
        let mut next = self.id;
        std::iter::from_fn(move || {
            while next < self.end() {
                let node = Self::new(self.view, next);
                if node == self || !prune(node) {
                    next += 1;
                    return Some(node);
                }
                next = node.end();
            }
            None
        })
    }

    /// The subtree without nested functions and classes.
    pub fn own_nodes(self) -> impl Iterator<Item = Self> {
        self.subtree_except(|node| matches!(node.kind(), Kind::Function | Kind::Class))
    }

    pub fn size(self) -> usize {
        (self.end() - self.id) as usize
    }

    pub fn contains(self, other: Self) -> bool {
        self.same_file(other) && (self.id..self.end()).contains(&other.id)
    }

    /// Whether this node ends before `other` starts, in the same file.
    pub fn precedes(self, other: Self) -> bool {
        self.same_file(other) && self.end() <= other.id
    }

    /// The item of a block, module or class that holds this node.
    pub fn statement(self) -> Self {
        let holds_statements = |node: Self| matches!(node.kind(), Kind::Block | Kind::Module | Kind::Class);
        let is_body = |node: Self| matches!(node.slot(), Slot::Body | Slot::Then | Slot::Else);
        self.steps_up().find(|&(child, parent)| holds_statements(parent) || is_body(child)).map_or(self, |step| step.0)
    }

    /// The arm of a `Select` that waits for this expression.
    pub fn selecting_arm(self) -> Option<Self> {
        let (child, arm) =
            self.steps_up().take(5).find(|(_, parent)| matches!(parent.kind(), Kind::Arm | Kind::Block))?;
        (child.slot() == Slot::Test && arm.parent()?.is(Kind::Select)).then_some(arm)
    }

    /// The loops that run this node again, innermost first, within its function.
    pub fn loops(self) -> impl Iterator<Item = Self> {
        let steps = self.steps_up().take_while(|(_, parent)| !parent.is(Kind::Function));
        steps
            .filter(|(child, parent)| parent.is(Kind::Loop) && !matches!(child.slot(), Slot::Init | Slot::Else))
            .map(|step| step.1)
    }

    pub fn callee(self) -> Option<Self> {
        self.get(Slot::Callee)
    }

    /// The call of which this node is the callee.
    pub fn as_callee(self) -> Option<Self> {
        self.fills(Slot::Callee, Kind::Call)
    }

    pub fn callee_name(self) -> &'v str {
        self.callee().map_or("", Self::name)
    }

    /// The class around a member that is written `this.name`.
    pub fn class_of_this(self) -> Option<Self> {
        self.get(Slot::Object)?.of_kind(Kind::This)?.enclosing(Kind::Class)
    }

    pub fn receiver(self) -> Option<Self> {
        self.callee()?.get(Slot::Object)
    }

    pub fn args(self) -> impl Iterator<Item = Self> {
        self.all(Slot::Arg)
    }

    /// A positional argument.
    pub fn arg(self, position: usize) -> Option<Self> {
        self.args().filter(|arg| !arg.is(Kind::Pair)).nth(position)
    }

    /// A keyword argument of a call, or an entry of a record.
    pub fn pair(self, name: &str) -> Option<Self> {
        self.children().find(|child| child.is(Kind::Pair) && child.name() == name)
    }

    pub fn value(self) -> Option<Self> {
        self.get(Slot::Value)
    }

    pub fn number(self) -> Option<f64> {
        let digits = self.of_kind(Kind::Number)?.name().replace('_', "");
        match digits.strip_prefix("0x") {
            Some(hex) => u64::from_str_radix(hex, 16).ok().map(|number| number as f64),
            None => digits.trim_end_matches(|c: char| c.is_ascii_alphabetic()).parse().ok(),
        }
    }

    pub fn is_ordering(self) -> bool {
        self.is(Kind::Operator) && matches!(self.name(), "<" | "<=" | ">" | ">=")
    }

    pub fn is_constant(self, name: &str) -> bool {
        self.is(Kind::Constant) && self.name() == name
    }

    /// The values that a function returns or yields.
    pub fn results(self) -> impl Iterator<Item = Self> {
        self.own_nodes().filter(|node| node.is(Kind::Return)).filter_map(Self::value)
    }

    /// The expressions whose value a block, branch or match takes.
    pub fn outcomes(self) -> Vec<Self> {
        match self.kind() {
            Kind::Block if self.has(Flags::YIELDS) => self.children().last().into_iter().collect(),
            Kind::Branch => self.children().filter(|child| matches!(child.slot(), Slot::Then | Slot::Else)).collect(),
            Kind::Match | Kind::Select => self.all(Slot::Item).filter_map(|arm| arm.get(Slot::Body)).collect(),
            _ => Vec::new(),
        }
    }

    /// What the value of this node is stored in: a variable, field or record entry.
    pub fn destination(self) -> Option<Self> {
        // `a, b = one(), two()`.
        if let Some(assign) = self.fills(Slot::Item, Kind::List).and_then(|list| list.fills(Slot::Value, Kind::Assign))
        {
            return assign.all(Slot::Target).find(|target| target.assigned() == Some(self));
        }
        let parent = self.parent().filter(|_| self.slot() == Slot::Value)?;
        match parent.kind() {
            Kind::Assign => parent.get(Slot::Target),
            Kind::Pair | Kind::Bind => Some(parent),
            _ => None,
        }
    }

    /// A function's name, or the name that it is stored under.
    pub fn label(self) -> &'v str {
        if self.name().is_empty() { self.destination().map_or("", Self::name) } else { self.name() }
    }

    /// The nearest function around this node that has a name.
    pub fn named_owner(self) -> Option<Self> {
        self.ancestors().find(|node| node.is(Kind::Function) && !node.label().is_empty())
    }

    /// The identifiers in the subtree, outside nested functions.
    pub fn identifiers(self) -> impl Iterator<Item = &'v str> {
        let is_identifier = |node: &Self| matches!(node.kind(), Kind::Name | Kind::Field | Kind::Bind | Kind::Type);
        self.own_nodes().filter(is_identifier).map(Self::name)
    }

    /// Where a reader should look. For a call in a chain that spans lines, that is from its own name on.
    pub fn place(self) -> Place {
        let source = &self.view.source;
        let mut span = self.span();
        if let Some(callee) = self.callee() {
            let (name, whole) = (callee.name_span().start, callee.span().start);
            span.start = if source.line(name) == source.line(whole) { whole } else { name };
        } else if matches!(self.kind(), Kind::Function | Kind::Class) && !self.name().is_empty() {
            span = self.name_span();
        }
        Place::new(source, span)
    }

    pub fn says(self, text: impl Into<String>) -> Evidence {
        self.place().says(text)
    }
}

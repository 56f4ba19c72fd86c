//! The tree that frontends build, before it is packed into a [`View`].

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use super::{Facts, Flags, Kind, Slot, Stored, View};
use crate::language::Language;
use crate::source::{Source, Span};

#[derive(Clone, Debug)]
pub struct Draft<'s> {
    pub kind: Kind,
    pub slot: Slot,
    pub flags: Flags,
    pub span: Span,
    pub name: Cow<'s, str>,
    pub name_at: u32,
    pub children: Vec<Draft<'s>>,
    /// The most levels below it.
    pub height: u16,
}

impl<'s> Draft<'s> {
    pub fn new(kind: Kind, span: Span) -> Self {
        let (slot, flags) = (Slot::Item, Flags::empty());
        Self { kind, slot, flags, span, name: Cow::Borrowed(""), name_at: span.start, children: Vec::new(), height: 0 }
    }

    pub fn leaf(kind: Kind, name: impl Into<Cow<'s, str>>, span: Span) -> Self {
        Self::new(kind, span).named(name, span)
    }

    pub fn named(mut self, name: impl Into<Cow<'s, str>>, at: Span) -> Self {
        self.name = name.into();
        self.name_at = at.start;
        self
    }

    pub fn with(mut self, slot: Slot, children: impl IntoIterator<Item = Self>) -> Self {
        let children =
            children.into_iter().inspect(|child| self.height = self.height.max(child.height.saturating_add(1)));
        self.children.extend(children.map(|child| Self { slot, ..child }));
        self
    }

    pub fn flag(self, flags: Flags) -> Self {
        self.flag_if(true, flags)
    }

    pub fn flag_if(mut self, condition: bool, flags: Flags) -> Self {
        if condition {
            self.flags |= flags;
        }
        self
    }

    /// Absorbs surrounding syntax that has no node of its own.
    pub fn wrapped(mut self, outer: Span) -> Self {
        self.span = self.span.cover(outer);
        self.flag(Flags::WRAPPED)
    }

    /// A function body that consists of this expression.
    pub fn returned(self) -> Self {
        Self::new(Kind::Return, self.span).with(Slot::Value, [self])
    }

    /// `x++` or `x--`, as a compound assignment.
    pub fn stepped(self, operator: &'s str, span: Span) -> Self {
        let one = Self::leaf(Kind::Number, "1", span);
        Self::leaf(Kind::Assign, operator, span).with(Slot::Target, [self]).with(Slot::Value, [one])
    }

    /// The same statement, with its label if it is a loop.
    pub fn labelled(self, label: &'s str) -> Self {
        if self.kind == Kind::Loop { Self { name: label.into(), ..self } } else { self }
    }

    /// A block that adds this method to the named type.
    pub fn extending(self, type_name: &'s str) -> Self {
        Self::leaf(Kind::Class, type_name, self.span).flag(Flags::EXTENSION).with(Slot::Item, [self])
    }

    pub fn size(&self) -> usize {
        1 + self.children.iter().map(Self::size).sum::<usize>()
    }

    pub fn pack(self, source: &Arc<Source>, language: Language, facts: Facts) -> View {
        let (nodes, names) = (Vec::with_capacity(self.size()), String::new());
        let mut view = View { source: Arc::clone(source), language, facts, nodes, names, tables: OnceLock::new() };
        self.store(&mut view, 0);
        view.names.shrink_to_fit();
        view
    }

    fn store(self, view: &mut View, parent: u32) {
        let Self { kind, slot, flags, span, name, name_at, children, .. } = self;
        let id = view.nodes.len();
        let name_start = view.names.len();
        view.names.push_str(&name);
        let name = (name_start..view.names.len()).into();
        let filled = children.iter().fold(0, |filled, child| filled | 1 << child.slot as u32);
        view.nodes.push(Stored { kind, slot, flags, filled, span, name, name_at, parent, end: 0 });
        for child in children {
            child.store(view, id as u32);
        }
        view.nodes[id].end = view.nodes.len() as u32;
    }
}

/// Lets one draft stand wherever several may.
impl<'s> IntoIterator for Draft<'s> {
    type Item = Self;
    type IntoIter = std::iter::Once<Self>;

    fn into_iter(self) -> Self::IntoIter {
        std::iter::once(self)
    }
}

//! Which declaration a name means, and where a name occurs, within one file.

use std::hash::BuildHasher;
use std::sync::atomic::{AtomicU32, Ordering};

use super::{Flags, Kind, Node, Slot, View};
use crate::budget;

/// Sorted rows keyed by the hash of a name, so that a look-up is a binary search.
#[derive(Debug, Default)]
pub(super) struct Tables {
    /// Name, node.
    occurrences: Vec<(u32, u32)>,
    /// Name, scope, node.
    declarations: Vec<(u32, u32, u32)>,
    /// Name, node: the functions, and whatever is given a function as its value.
    functions: Vec<(u32, u32)>,
    /// For each node that has been looked up, the declaration that its name means.
    meant: Vec<AtomicU32>,
}

const NOT_LOOKED_UP: u32 = u32::MAX;
/// The module's own number, since it is no declaration.
const UNDECLARED: u32 = 0;

fn key(name: &str) -> u32 {
    rustc_hash::FxBuildHasher.hash_one(name) as u32
}

impl View {
    fn tables(&self) -> &Tables {
        self.tables.get_or_init(|| budget::apart(|| self.make_tables()))
    }

    fn make_tables(&self) -> Tables {
        let mut tables = Tables::default();
        for node in self.root().subtree() {
            if node.is(Kind::Function) {
                let named = std::iter::once(node).chain(node.destination());
                tables.functions.extend(named.map(|named| (key(named.name()), named.id)));
            }
            match node.kind() {
                _ if node.name().is_empty() => continue,
                Kind::Bind | Kind::Function | Kind::Class => {
                    tables.declarations.push((key(node.name()), node.scope().id, node.id));
                }
                Kind::Name | Kind::Field | Kind::Pair | Kind::Type => {}
                _ => continue,
            }
            tables.occurrences.push((key(node.name()), node.id));
        }
        tables.meant.resize_with(self.nodes.len(), || NOT_LOOKED_UP.into());
        tables.occurrences.sort_unstable();
        tables.declarations.sort_unstable();
        tables.functions.sort_unstable();
        tables
    }

    /// Whether anything of this name in the file is a function. Cheap, so that no other file is parsed in vain.
    pub fn has_function(&self, name: &str) -> bool {
        let (rows, key) = (&self.tables().functions, key(name));
        let namesakes = rows[rows.partition_point(|row| row.0 < key)..].iter().take_while(|row| row.0 == key);
        !name.is_empty() && namesakes.map(|row| Node::new(self, row.1)).any(|node| node.name() == name)
    }
}

impl<'v> Node<'v> {
    fn opens_scope(self) -> bool {
        use Kind::{Arm, Block, Branch, Class, Function, Loop, Match, Module, Try};
        matches!(self.kind(), Module | Class | Function | Block | Loop | Arm | Branch | Match | Try)
    }

    /// The node within which this declaration is visible.
    pub fn scope(self) -> Self {
        let is_frame = |node: &Self| matches!(node.kind(), Kind::Function | Kind::Class | Kind::Module);
        let fits = |node: &Self| if self.has(Flags::HOISTED) { is_frame(node) } else { node.opens_scope() };
        self.ancestors().find(fits).unwrap_or(self)
    }

    /// The nodes in this subtree that carry `name`, in source order.
    pub fn occurrences(self, name: &str) -> impl Iterator<Item = Self> {
        let (rows, key) = (&self.view.tables().occurrences, key(name));
        let rows = &rows[rows.partition_point(|&row| row < (key, self.id))..];
        let within = rows.iter().take_while(move |&&row| row < (key, self.end()));
        within.map(move |&(_, id)| Self::new(self.view, id)).filter(move |node| node.name() == name)
    }

    /// What this scope itself declares as `name`.
    pub fn declarations(self, name: &str) -> impl Iterator<Item = Self> {
        let (rows, key) = (&self.view.tables().declarations, key(name));
        let rows = &rows[rows.partition_point(|&row| row < (key, self.id, 0))..];
        let own = rows.iter().take_while(move |row| (row.0, row.1) == (key, self.id));
        own.map(move |row| Self::new(self.view, row.2)).filter(move |node| node.name() == name)
    }

    /// The declaration that `name` means at this node.
    pub fn lookup(self, name: &str) -> Option<Self> {
        let (rows, key) = (&self.view.tables().declarations, key(name));
        rows.binary_search_by_key(&key, |row| row.0).ok()?;
        let mut inside_function = false;
        for scope in self.ancestors().filter(|node| node.opens_scope()) {
            let hidden = scope.is(Kind::Class) && inside_function && !self.view.facts.implicit_this;
            if !hidden && let Some(found) = self.choose(scope, name, inside_function) {
                return Some(found);
            }
            inside_function |= scope.is(Kind::Function);
        }
        None
    }

    fn choose(self, scope: Self, name: &str, deferred: bool) -> Option<Self> {
        let called = self.slot() == Slot::Callee;
        // Where members need no `this`, methods and variables have separate names.
        let apart = self.view.facts.implicit_this;
        let mut chosen = None;
        for declaration in scope.declarations(name).filter(|node| !node.has(Flags::EXTENSION)) {
            if !declaration.is(Kind::Bind) {
                let fits = !apart || declaration.is(Kind::Class) || called && !declaration.has(Flags::CONSTRUCTS);
                chosen = chosen.or(fits.then_some(declaration));
            } else if apart && called {
            } else if declaration.has(Flags::HOISTED) {
                return Some(declaration);
            } else {
                let complete = declaration.fills(Slot::Target, Kind::Assign).unwrap_or(declaration);
                let timeless = deferred || matches!(scope.kind(), Kind::Module | Kind::Class);
                if complete.precedes(self) || timeless && chosen.is_none() {
                    chosen = Some(declaration);
                }
            }
        }
        chosen
    }

    fn meant(self) -> Option<Self> {
        let known = &self.view.tables().meant[self.id as usize];
        if known.load(Ordering::Relaxed) == NOT_LOOKED_UP {
            known.store(budget::apart(|| self.lookup(self.name())).map_or(UNDECLARED, |it| it.id), Ordering::Relaxed);
        }
        Some(known.load(Ordering::Relaxed)).filter(|&id| id != UNDECLARED).map(|id| Self::new(self.view, id))
    }

    /// The declaration that this name, or repeated declaration, belongs to.
    pub fn declaration(self) -> Option<Self> {
        match self.kind() {
            Kind::Name => self.meant(),
            Kind::Bind if self.has(Flags::HOISTED) => {
                self.scope().declarations(self.name()).find(|node| node.is(Kind::Bind))
            }
            Kind::Bind => Some(self),
            _ => None,
        }
    }

    /// Every mention of this declaration, itself included.
    fn mentions(self) -> impl Iterator<Item = Self> {
        self.scope().occurrences(self.name()).filter(move |node| node.declaration() == Some(self))
    }

    pub fn reads(self) -> impl Iterator<Item = Self> {
        self.mentions().filter(|node| node.is(Kind::Name) && node.slot() != Slot::Target)
    }

    /// The declarations and assignment targets that give this variable a value.
    pub fn writes(self) -> impl Iterator<Item = Self> {
        self.mentions().filter(|node| node.is(Kind::Bind) || node.slot() == Slot::Target)
    }

    /// The expression that this target takes its value from, or its part of a list of them.
    pub fn assigned(self) -> Option<Self> {
        let parent = self.parent().filter(|_| self.slot() == Slot::Target)?;
        match parent.kind() {
            Kind::Assign => {
                let (value, targets) = (parent.value()?, parent.all(Slot::Target).count());
                let pairwise = targets > 1 && value.is(Kind::List) && value.children().count() == targets;
                if pairwise { value.children().nth(self.position()) } else { Some(value) }
            }
            Kind::Loop => parent.get(Slot::Source),
            Kind::Arm if parent.slot() == Slot::Handler => None,
            Kind::Arm => parent.parent()?.get(Slot::Test).or(parent.get(Slot::Test)),
            _ => None,
        }
    }

    /// The index of this node among the siblings in its slot.
    pub fn position(self) -> usize {
        self.parent().and_then(|parent| parent.all(self.slot()).position(|sibling| sibling == self)).unwrap_or(0)
    }

    /// The parameter that this declaration is, or is destructured from.
    pub fn as_parameter(self) -> Option<Self> {
        let whole = self.fills(Slot::Target, Kind::Bind).unwrap_or(self);
        (whole.slot() == Slot::Param).then_some(whole)
    }

    /// The argument that this call passes for `parameter`.
    pub fn argument_for(self, parameter: Self) -> Option<Self> {
        self.pair(parameter.name()).and_then(Self::value).or_else(|| self.arg(parameter.position()))
    }

    /// The parameter of this function that receives `argument`.
    pub fn parameter_for(self, argument: Self) -> Option<Self> {
        match argument.kind() {
            Kind::Pair => self.all(Slot::Param).find(|parameter| parameter.name() == argument.name()),
            _ => self.all(Slot::Param).nth(argument.position()),
        }
    }
}

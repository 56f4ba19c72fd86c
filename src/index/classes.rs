//! Members of classes, through inheritance, extension blocks and interfaces.

use std::sync::Arc;

use super::resolve::{Referents, Resolver, declared};
use super::{Index, Query, Referent, Shape, modules};
use crate::limits;
use crate::models::{WORDS, WordList, field_behind, last_segment};
use crate::view::{Flags, Kind, Node, Slot};

/// The class and the blocks in `file` that add methods to it.
fn parts<'p>(class: Node<'p>, file: Node<'p>) -> Vec<Node<'p>> {
    let extensions = file.occurrences(class.name()).filter(|node| node.has(Flags::EXTENSION) && *node != class);
    class.same_file(file).then_some(class).into_iter().chain(extensions).collect()
}

pub(super) fn methods<'p>(class: Node<'p>, names: &WordList) -> impl Iterator<Item = Node<'p>> {
    let methods = parts(class, class.view.root()).into_iter().flat_map(Node::children);
    methods.filter(|method| method.is(Kind::Function) && method.get(Slot::Body).is_some() && names.has(method.name()))
}

fn declared_in<'p>(part: Node<'p>, name: &str) -> Vec<Node<'p>> {
    let mut found: Vec<_> = if part.is(Kind::Class) { part.declarations(name).collect() } else { Vec::new() };
    if !found.iter().any(|member| member.is(Kind::Function) || member.get(Slot::Type).is_some()) {
        let is_field = |node: &Node| match node.kind() {
            Kind::Bind => node.has(Flags::PROPERTY),
            _ => node.slot() == Slot::Target && node.get(Slot::Object).is_some_and(|object| object.is(Kind::This)),
        };
        found.extend(part.occurrences(name).filter(is_field));
    }
    found
}

impl<'p> Resolver<'_, 'p> {
    pub(super) fn this(&mut self, node: Node<'p>) -> Referents<'p> {
        for (child, parent) in node.steps_up() {
            match parent.kind() {
                Kind::Class if parent.has(Flags::EXTENSION) => return vec![Referent::Instance(self.extended(parent))],
                Kind::Class if node.name().is_empty() || node.name() == parent.name() => {
                    return vec![Referent::Instance(parent)];
                }
                Kind::Pair if child.is(Kind::Function) && node.enclosing(Kind::Class).is_none() => {
                    return parent
                        .parent()
                        .and_then(|record| record.of_kind(Kind::Record))
                        .map(Referent::Record)
                        .into_iter()
                        .collect();
                }
                _ => {}
            }
        }
        // A function that uses `this` outside any class is a constructor of the older kind.
        node.ancestors()
            .filter(|node| node.is(Kind::Function) && !node.name().is_empty())
            .last()
            .map(Referent::Instance)
            .into_iter()
            .collect()
    }

    fn extended(&mut self, extension: Node<'p>) -> Node<'p> {
        let declaration = self.name(extension, extension.name()).into_iter().find_map(|referent| match referent {
            Referent::Class(class) | Referent::Function(class) => Some(class),
            _ => None,
        });
        declaration.unwrap_or(extension)
    }

    pub(super) fn superclasses(&mut self, at: Node<'p>) -> Option<Referents<'p>> {
        let class = at.enclosing(Kind::Class).filter(|class| !class.has(Flags::EXTENSION | Flags::INTERFACE))?;
        Some(self.bases(class))
    }

    pub(super) fn bases(&mut self, class: Node<'p>) -> Referents<'p> {
        let parts = if class.name().is_empty() { vec![class] } else { parts(class, class.view.root()) };
        self.gather(parts.into_iter().flat_map(|part| part.all(Slot::Base)), Self::instances)
    }

    /// A member that the class declares in its own file.
    pub(super) fn own_member(&mut self, class: Node<'p>, name: &str) -> Referents<'p> {
        let parts = if class.name().is_empty() { vec![class] } else { parts(class, class.view.root()) };
        parts.into_iter().flat_map(|part| declared_in(part, name)).map(declared).collect()
    }

    /// What a getter with no source returns, where a tool such as Lombok writes it for a field.
    pub(super) fn generated_getter(&mut self, call: Node<'p>, owners: &[Referent<'p>]) -> Option<Referents<'p>> {
        let field = field_behind(call.callee_name()).filter(|_| call.arg(0).is_none())?;
        let members = owners.iter().filter_map(Referent::instance_of).flat_map(|class| self.own_member(class, &field));
        let fields: Vec<_> = members.filter(|member| matches!(member, Referent::Variable(_))).collect();
        (!fields.is_empty()).then(|| self.evaluate(fields))
    }

    pub(super) fn class_member(&mut self, class: Node<'p>, name: &str) -> Referents<'p> {
        let found = self.own_member(class, name);
        if !found.is_empty() || !self.step() {
            return found;
        }
        if !WORDS.code.transparent.has(name) && !WORDS.reach.inert.has(name) && !class.has(Flags::INTERFACE) {
            let query = Query::new(class.view.language, name, Shape::Function).with([class.name()]);
            let files = modules::of(class.view.language).extending_files(self.index, class.path(), query);
            let views = files.into_iter().take(limits::SEARCH_FILES).filter_map(|path| self.index.view(path));
            let mut methods = views.map(|view| {
                parts(class, view.root()).into_iter().flat_map(|part| part.declarations(name)).collect::<Vec<_>>()
            });
            if let Some(found) = methods.find(|found| !found.is_empty()) {
                return found.into_iter().map(declared).collect();
            }
        }
        let bases = self.bases(class);
        let mut inherited = self.members(&bases, name);
        if inherited.iter().any(|referent| referent.library().is_none()) {
            inherited.retain(|referent| referent.library().is_none());
        }
        inherited
    }
}

impl<'p> Index<'p> {
    /// The names of a method's class, and of the classes and interfaces that it directly extends.
    fn family(class: Node<'p>) -> Vec<&'p str> {
        let bases = parts(class, class.view.root()).into_iter().flat_map(|part| part.all(Slot::Base));
        std::iter::once(class.name())
            .chain(bases.map(|base| last_segment(base.name())))
            .filter(|name| !name.is_empty())
            .collect()
    }

    /// The functions that may run when this one is called: itself, and what overrides it if it is abstract or a default.
    pub fn bodies(&self, function: Node<'p>) -> Vec<Node<'p>> {
        let does_something = |node: Node| !matches!(node.kind(), Kind::Opaque | Kind::Text | Kind::Throw);
        let is_abstract =
            function.get(Slot::Body).is_none_or(|body| body.is(Kind::Block) && !body.children().any(does_something));
        let overrides = |class| self.overrides.get(&function, || self.implementations(class, function));
        match function.parent().and_then(|parent| parent.of_kind(Kind::Class)) {
            Some(class) if is_abstract => overrides(class).to_vec(),
            Some(class) if class.has(Flags::INTERFACE) => [&[function], &*overrides(class)].concat(),
            _ => vec![function],
        }
    }

    fn implementations(&self, class: Node<'p>, method: Node<'p>) -> Arc<[Node<'p>]> {
        let query = Query::new(class.view.language, method.name(), Shape::Function);
        let nominal = self.search_near(class.path(), &query.clone().with([class.name()]));
        let structural = class.view.facts.structural_interfaces;
        let mut files = if structural || nominal.is_empty() { self.search_near(class.path(), &query) } else { nominal };
        if files.len() > limits::IMPLEMENTATION_FILES && structural {
            files.retain(|path| {
                self.with_text(path, class.view.language, |text| Self::may_implement(class, text)) == Some(true)
            });
        }
        let views = std::iter::once(class.view)
            .chain(files.into_iter().take(limits::IMPLEMENTATION_FILES).filter_map(|path| self.view(path)));
        let implements = |candidate: &Node<'p>| {
            let Some(owner) = candidate.parent().and_then(|parent| parent.of_kind(Kind::Class)) else { return false };
            candidate.is(Kind::Function)
                && candidate.get(Slot::Body).is_some()
                && *candidate != method
                && match structural {
                    true => candidate.all(Slot::Param).count() == method.all(Slot::Param).count(),
                    false => self.inherits(owner, class),
                }
        };
        views.flat_map(|view| view.root().occurrences(method.name())).filter(implements).collect()
    }

    fn may_implement(interface: Node, text: &str) -> bool {
        interface.all(Slot::Item).all(|method| Shape::Function.occurs(text, method.name()))
    }

    pub(super) fn inherits(&self, class: Node<'p>, ancestor: Node<'p>) -> bool {
        let (mut resolver, mut pending) = (self.resolver(), vec![class]);
        while let Some(class) = pending.pop().filter(|_| resolver.step()) {
            if Self::family(class).contains(&ancestor.name()) {
                return true;
            }
            pending.extend(resolver.bases(class).iter().filter_map(Referent::instance_of));
        }
        false
    }

    /// The functions that a call of unknown receiver may mean, if few in the project have its name.
    pub fn functions_named(&self, at: Node<'p>, name: &str) -> Vec<Node<'p>> {
        let function = |node: Node<'p>| match node.kind() {
            Kind::Function => {
                Some(node).filter(|function| function.parent().is_some_and(|parent| parent.is(Kind::Class)))
            }
            _ => node.assigned().or(node.value()).and_then(|value| value.of_kind(Kind::Function)),
        };
        let in_file = |root: Node<'p>| {
            root.occurrences(name)
                .filter_map(function)
                .filter(|found| found.get(Slot::Body).is_some() && !found.contains(at))
        };
        let own: Vec<_> = in_file(at.view.root()).collect();
        if !own.is_empty() {
            return own;
        }
        let files = self.search_near(at.path(), &Query::new(at.view.language, name, Shape::Function));
        if files.len() > limits::IMPLEMENTATION_FILES {
            return Vec::new();
        }
        files.into_iter().filter_map(|path| self.view(path)).flat_map(|view| in_file(view.root())).collect()
    }
}

//! Who uses a function.

use std::sync::Arc;

use super::{Index, Query, Referent, Shape, modules};
use crate::models::{last_segment, split};
use crate::view::{Flags, Kind, Node, Slot};
use crate::{limits, paths};

#[derive(Debug, Default)]
pub struct Callers<'p> {
    /// The names and fields that refer to the function, whether they call it or pass it on.
    pub references: Vec<Node<'p>>,
    /// No candidate file was left out by the limit.
    pub complete: bool,
}

impl<'p> Callers<'p> {
    pub fn calls(&self) -> impl Iterator<Item = Node<'p>> + use<'_, 'p> {
        self.references.iter().filter_map(|reference| reference.as_callee())
    }
}

/// A name of several words is unlikely to mean two things in one project.
pub fn is_distinctive(name: &str) -> bool {
    split(name).split_whitespace().nth(1).is_some()
}

fn class_of(function: Node<'_>) -> Option<Node<'_>> {
    function
        .parent()
        .and_then(|parent| parent.of_kind(Kind::Class))
        .or_else(|| function.fills(Slot::Value, Kind::Assign)?.parent()?.of_kind(Kind::Class))
}

/// The names of a class and of the bases that this block of it declares.
fn own_family(class: Node<'_>) -> impl Iterator<Item = &str> {
    std::iter::once(class)
        .chain(class.all(Slot::Base))
        .map(|part| last_segment(part.name()))
        .filter(|name| !name.is_empty())
}

/// The name by which a function is called: a constructor goes by its class's.
fn call_name(function: Node<'_>) -> &str {
    class_of(function).filter(|_| function.has(Flags::CONSTRUCTS)).map_or_else(|| function.label(), Node::name)
}

impl<'p> Index<'p> {
    /// The references in the function's own file.
    pub fn nearby_references(&self, function: Node<'p>) -> Vec<Node<'p>> {
        self.references_in(function.view.root(), function, call_name(function))
    }

    pub fn callers(&self, function: Node<'p>) -> Arc<Callers<'p>> {
        self.callers.get(&function, || {
            let mut references = self.nearby_references(function);
            let files = self.calling_files(function);
            for view in files.iter().take(limits::SEARCH_FILES).filter_map(|path| self.view(path)) {
                let name = call_name(function);
                let is_alias = |import: &&crate::view::Import| {
                    import.local != name
                        && import.members.last().is_some_and(|member| member == name || member == "default")
                };
                let aliases = view.facts.imports.iter().filter(is_alias).map(|import| import.local.as_str());
                let stem = paths::stem(function.path());
                let aliases =
                    aliases.filter(|alias| view.import(alias).is_some_and(|import| import.module.contains(stem)));
                for name in std::iter::once(name).chain(aliases) {
                    references.extend(self.references_in(view.root(), function, name));
                }
            }
            Arc::new(Callers { references, complete: files.len() <= limits::SEARCH_FILES })
        })
    }

    /// Whether another file could refer to the function.
    pub fn is_exported(&self, function: Node<'p>) -> bool {
        let is_local = function.enclosing(Kind::Function).is_some()
            && class_of(function).is_none()
            && function.destination().is_none_or(|target| target.is(Kind::Bind));
        !call_name(function).is_empty() && !is_local && !function.has(Flags::PRIVATE)
    }

    /// The search for the files that can see a function and hold its name.
    pub fn users_query(&self, function: Node<'p>, shape: Shape) -> Query {
        let language = function.view.language;
        modules::of(language).visible_from(function.path(), Query::new(language, call_name(function), shape))
    }

    fn calling_files(&self, function: Node<'p>) -> Vec<&'p str> {
        let name = call_name(function);
        if !self.is_exported(function) {
            return Vec::new();
        }
        let path = function.path();
        let query =
            self.users_query(function, if function.has(Flags::CONSTRUCTS) { Shape::Use } else { Shape::Mention });
        let mut files = match class_of(function).filter(|_| !function.has(Flags::CONSTRUCTS)) {
            Some(class) if !is_distinctive(name) => self.search_near(path, &query.with(own_family(class))),
            Some(class) => match self.search_near(path, &query) {
                many if many.len() > limits::IMPLEMENTATION_FILES => {
                    self.search_near(path, &query.with(own_family(class)))
                }
                few => few,
            },
            None => match self.search_near(path, &query) {
                // A common name such as `New` is only this function where its module is named too.
                many if many.len() > limits::IMPLEMENTATION_FILES => {
                    let (folder, modules) =
                        (paths::parent(path), [paths::stem(path), paths::file_name(paths::parent(path))]);
                    let naming = self
                        .search(&query.with(modules.map(|module| module.rsplit(['-', '.']).next().unwrap_or(module))));
                    many.into_iter()
                        .filter(|other| {
                            paths::parent(other) == folder || naming.contains(other) || is_distinctive(name)
                        })
                        .collect()
                }
                few => few,
            },
        };
        // A base class calls the methods that its subclasses override.
        for base in class_of(function).map(|class| self.resolver().bases(class)).unwrap_or_default() {
            if let Referent::Instance(base) = base
                && !base.same_file(function)
                && !files.contains(&base.path())
            {
                files.insert(0, base.path());
            }
        }
        files
    }

    fn references_in(&self, file: Node<'p>, function: Node<'p>, name: &str) -> Vec<Node<'p>> {
        let is_use = |node: &Node| matches!(node.kind(), Kind::Name | Kind::Field) && node.slot() != Slot::Target;
        let uses = file.occurrences(name).filter(is_use).take(limits::REFERENCES_PER_FILE);
        uses.filter(|&reference| self.may_mean(reference, function)).collect()
    }

    fn may_mean(&self, reference: Node<'p>, function: Node<'p>) -> bool {
        let referents = reference.as_callee().map_or_else(|| self.referents(reference), |call| self.targets(call));
        let class = class_of(function);
        let means = |referent: &Referent<'p>| match *referent {
            Referent::Function(other) if other == function => true,
            Referent::Function(other) => match (class, class_of(other)) {
                (Some(class), Some(base)) if base.has(Flags::INTERFACE) && base.view.facts.structural_interfaces => {
                    !class.has(Flags::INTERFACE)
                }
                (Some(class), Some(base)) => base.name() != class.name() && self.inherits(class, base),
                _ => false,
            },
            Referent::Class(other) => {
                function.has(Flags::CONSTRUCTS) && class == Some(other) && reference.slot() == Slot::Callee
            }
            _ => false,
        };
        let is_unresolved_method =
            reference.is(Kind::Field) && self.meaning(reference).is_empty() && !function.scope().is(Kind::Module);
        referents.iter().any(means)
            || is_unresolved_method
                && (is_distinctive(reference.name())
                    || reference.same_file(function) && reference.slot() == Slot::Callee)
    }
}

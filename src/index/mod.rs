//! What a name refers to, across files. Nothing here knows about timers.
//!
//! Other files are parsed only when a question needs them. Every answer is a function of the project
//! alone, never of what was asked before, so that findings do not depend on order or threads.

mod callers;
mod classes;
pub mod deployment;
mod fake_clocks;
mod go_imports;
mod habits;
pub mod manifest;
mod memo;
mod modules;
pub mod package;
mod resolve;
mod search;
mod shape;

use std::sync::Arc;

pub use callers::{Callers, is_distinctive};
pub use fake_clocks::fakes_a_clock;
pub use go_imports::{holds_a_package, own_imports};
pub use memo::Memo;
pub use search::Query;
pub use shape::Shape;

use crate::language::Language;
use crate::limits;
use crate::models::{Model, WORDS, field_behind, last_segment};
use crate::substring::Substring;
use crate::view::{Flags, Kind, Node, Slot, View};
use crate::workspace::Files;

/// A file or folder whose top-level names can be imported.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Module {
    File(Arc<str>),
    Folder(Arc<str>),
}

/// What an expression may stand for.
#[derive(Clone, Debug, PartialEq)]
pub enum Referent<'p> {
    Module(Module, Language),
    Function(Node<'p>),
    Class(Node<'p>),
    Instance(Node<'p>),
    /// An object literal.
    Record(Node<'p>),
    /// A declaration, assigned field or record entry. Only `meaning` yields these.
    Variable(Node<'p>),
    /// Whatever a caller passes.
    Parameter(Node<'p>),
    /// Something from outside the project, or made from it: the full dotted path that led there.
    Library(Arc<str>),
    /// A collection of these.
    Elements(Vec<Referent<'p>>),
}

pub struct Index<'p> {
    pub files: &'p Files<'p>,
    /// Kept for the analyses: whether a call does any work, within so many further calls.
    pub working: Memo<(Node<'p>, usize), bool>,
    referents: Memo<Node<'p>, Arc<[Referent<'p>]>>,
    meanings: Memo<Node<'p>, Arc<[Referent<'p>]>>,
    imports: Memo<(Language, String, String), Vec<Module>>,
    searches: Memo<Query, Arc<[&'p str]>>,
    callers: Memo<Node<'p>, Arc<Callers<'p>>>,
    overrides: Memo<Node<'p>, Arc<[Node<'p>]>>,
    habits: Memo<Node<'p>, Arc<habits::Habits<'p>>>,
    sketches: search::Sketches<'p>,
    texts: search::Texts,
    manifests: manifest::Manifests,
    fake_clocks: Arc<fake_clocks::FakeClocks>,
}

impl<'p> Index<'p> {
    pub fn new(files: &'p Files<'p>) -> Self {
        Self {
            files,
            working: Memo::default(),
            referents: Memo::default(),
            meanings: Memo::default(),
            imports: Memo::default(),
            searches: Memo::default(),
            callers: Memo::default(),
            overrides: Memo::default(),
            habits: Memo::default(),
            sketches: search::Sketches::default(),
            texts: search::Texts::default(),
            manifests: manifest::Manifests::default(),
            fake_clocks: files.overlay.survey_of_skipped(),
        }
    }

    pub fn model(&self, node: Node) -> &'p Model {
        self.files.settings.models.of(node.view.language)
    }

    /// A file that questions may lead into: one that is not skipped, and that parses.
    pub fn view(&self, path: &str) -> Option<&'p View> {
        self.files.skip_reason(path).is_none().then(|| self.files.view(path).ok()).flatten()
    }

    fn resolver(&self) -> resolve::Resolver<'_, 'p> {
        resolve::Resolver::new(self, limits::RESOLVE_STEPS)
    }

    /// What a name or field is declared as, without looking at a variable's value.
    pub fn meaning(&self, node: Node<'p>) -> Arc<[Referent<'p>]> {
        self.meanings.get(&node, || self.resolver().meaning(node).into())
    }

    /// What an expression may evaluate to.
    pub fn referents(&self, node: Node<'p>) -> Vec<Referent<'p>> {
        let resolve = || match node.kind() {
            Kind::Name | Kind::Field => self.resolver().evaluate(self.meaning(node).to_vec()).into(),
            _ => self.resolver().referents(node).into(),
        };
        self.referents.get(&node, resolve).to_vec()
    }

    /// What a call calls, or the type that a literal builds.
    pub fn targets(&self, call: Node<'p>) -> Vec<Referent<'p>> {
        let mut targets = call
            .callee()
            .or(call.get(Slot::Type))
            .map_or_else(|| self.referents(call), |callee| self.referents(callee));
        let passed = call.args().count();
        let is_overload = |referent: &Referent| matches!(referent, Referent::Function(function) if function.all(Slot::Param).count() != passed);
        if call.is(Kind::Call) && !targets.iter().all(is_overload) && call.view.facts.implicit_this {
            targets.retain(|referent| !is_overload(referent));
        }
        targets
    }

    /// Whether a call with no source only reads a field of one of the project's classes.
    pub fn reads_a_field(&self, call: Node<'p>) -> bool {
        let receiver = call.receiver().filter(|_| field_behind(call.callee_name()).is_some());
        receiver.is_some_and(|receiver| self.resolver().generated_getter(call, &self.referents(receiver)).is_some())
    }

    /// The dotted paths that models are matched against. An unresolved method is `?.name`.
    pub fn paths(&self, call: Node<'p>) -> Vec<Arc<str>> {
        let targets = self.targets(call);
        let mut paths: Vec<_> = targets.iter().filter_map(Referent::library).cloned().collect();
        let named = call.callee().unwrap_or(call);
        if paths.is_empty() && named.is(Kind::Field) && !targets.iter().any(Referent::is_code) {
            paths.push(format!("?.{}", named.name()).into());
        }
        paths
    }

    /// The paths by which a team's own models name the project's functions: `folder.file.Class.method`.
    pub fn own_paths(&self, call: Node<'p>) -> Vec<Arc<str>> {
        let path = |node: Node| {
            let file = node.path().rsplit_once('.').map_or(node.path(), |(stem, _)| stem).replace('/', ".");
            let class = node
                .parent()
                .and_then(|parent| parent.of_kind(Kind::Class))
                .map_or(String::new(), |class| format!("{}.", class.name()));
            Arc::from(format!("{file}.{class}{}", node.label()))
        };
        let declared = self.targets(call).into_iter().filter_map(|referent| match referent {
            Referent::Function(node) | Referent::Class(node) => Some(path(node)),
            _ => None,
        });
        declared.chain(self.paths(call)).collect()
    }

    /// The functions that run when a value is used as a task: itself, or an object's `run` method.
    pub fn runnables(&self, node: Node<'p>) -> Vec<Node<'p>> {
        let mut functions = Vec::new();
        for referent in self.referents(node) {
            match referent {
                Referent::Function(function) => functions.extend(self.bodies(function)),
                Referent::Instance(class) | Referent::Class(class) => {
                    let bases = |class: &Node<'p>| self.resolver().bases(*class).iter().find_map(Referent::instance_of);
                    let family = std::iter::successors(Some(class), bases).take(limits::CALL_HOPS + 1);
                    let mut own = family.map(|class| Vec::from_iter(classes::methods(class, &WORDS.code.entry_points)));
                    functions.extend(own.find(|methods| !methods.is_empty()).unwrap_or_default());
                }
                _ => {}
            }
        }
        functions
    }

    /// Whether a value is a function in an object's clothing, such as a `Runnable`.
    pub fn is_task(&self, value: Node<'p>) -> bool {
        // A `Supplier<T>` resolves to `T`, so only its declaration shows what it is.
        let variable = value.declaration();
        let declared = variable.and_then(|variable| variable.get(Slot::Type));
        let is_one = |referent: &Referent<'p>| match referent {
            Referent::Function(_) => true,
            Referent::Library(path) => WORDS.code.functional_types.has(last_segment(path)),
            Referent::Instance(class) => {
                class.has(Flags::INTERFACE)
                    && class.all(Slot::Item).count() == 1
                    && variable.is_some_and(|it| it.slot() == Slot::Param)
            }
            _ => false,
        };
        declared.is_some_and(|it| WORDS.code.functional_types.has(last_segment(it.name())))
            || self.referents(value).iter().any(is_one)
    }

    /// The methods with a body that a name means on an instance of exactly this class.
    pub fn methods(&self, class: Node<'p>, name: &str) -> Vec<Node<'p>> {
        let members = self.resolver().class_member(class, name).into_iter();
        members
            .filter_map(
                |it| if let Referent::Function(method) = it { method.get(Slot::Body).map(|_| method) } else { None },
            )
            .collect()
    }

    /// What gives a variable or field a value, in the file that declares it.
    pub fn writes(&self, variable: Node<'p>) -> Vec<Node<'p>> {
        resolve::writes(variable)
    }

    /// The package whose function or client a call is of.
    pub fn package_of(&self, call: Node<'p>) -> Option<String> {
        let path = self.targets(call).iter().find_map(Referent::library)?.clone();
        let start = path.rfind('/').unwrap_or(0);
        let is_type = |&(at, _): &(usize, &str)| path.substring(at + 1..).starts_with(char::is_uppercase);
        let mut dots = path.match_indices('.').filter(|&(at, _)| at > start);
        let end = if call.view.facts.implicit_this { dots.find(is_type) } else { dots.next() };
        Some(path.substring(..end.map_or(path.len(), |(at, _)| at)).to_owned())
    }

    /// The methods that yield the elements when an object of the project's own is iterated.
    pub fn iterators(&self, node: Node<'p>) -> Vec<Node<'p>> {
        let classes = self.referents(node).into_iter().filter_map(|referent| referent.instance_of());
        classes.flat_map(|class| classes::methods(class, &WORDS.code.iterators)).collect()
    }

    /// The modules that an import's specifier names; none for a library.
    pub fn locate(&self, from: &View, specifier: &str) -> Vec<Module> {
        let key = (from.language, from.source.path.clone(), specifier.to_owned());
        self.imports.get(&key, || modules::of(from.language).locate(self, &from.source.path, specifier))
    }

    /// The package that an import's specifier would name if it were a library's.
    pub fn package_name<'s>(&self, from: &View, specifier: &'s str) -> Option<&'s str> {
        let system = modules::of(from.language);
        Some(system.package_name(system.library_name(specifier))).filter(|_| !specifier.starts_with(['.', '/', '#']))
    }

    /// The files that may declare what a name or `module.name` refers to, found without parsing them.
    pub fn likely_origins(&self, name: Node<'p>) -> Vec<Arc<str>> {
        let system = modules::of(name.view.language);
        let root = name.subtree().last().filter(|root| root.is(Kind::Name) && root.lookup(root.name()).is_none());
        let Some(root) = root else { return Vec::new() };
        let (mut found, mut members) = match name.view.import(root.name()) {
            Some(import) => {
                (self.locate(name.view, &import.module), import.members.iter().map(String::as_str).collect())
            }
            None => (system.ambient(self, name.path()), vec![root.name()]),
        };
        members.extend(name.subtree().rev().skip(1).map(Node::name));
        for member in members {
            found = found.iter().flat_map(|module| system.narrow(self, module, member)).collect();
        }
        found.into_iter().filter_map(|module| if let Module::File(path) = module { Some(path) } else { None }).collect()
    }

    /// Whether another file of the package declares `name`, which is then visible at `node`.
    pub fn is_ambient(&self, node: Node<'p>, name: &str) -> bool {
        self.resolver().name(node, name).iter().any(|referent| referent.library().is_none())
    }

    /// Whether a file is compiled only for tests, by the way its parent module declares it.
    pub fn is_test_module(&self, path: &str, language: Language) -> bool {
        modules::of(language).is_test_module(self, path)
    }
}

impl<'p> Referent<'p> {
    fn instance_of(&self) -> Option<Node<'p>> {
        if let Self::Instance(class) = self { Some(*class) } else { None }
    }

    pub fn library(&self) -> Option<&Arc<str>> {
        if let Self::Library(path) = self { Some(path) } else { None }
    }

    /// Whether the project itself declares it.
    pub fn is_code(&self) -> bool {
        matches!(self, Self::Function(_) | Self::Class(_))
    }
}

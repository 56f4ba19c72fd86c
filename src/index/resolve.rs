//! Follows an expression to the functions, classes and libraries that it may stand for.

use super::{Index, Module, Thing, modules};
use crate::language::Language;
use crate::models::{WORDS, last_segment};
use crate::view::{Flags, Import, Kind, Node, Slot, View};

/// One question's worth of work. When the steps run out, the rest resolves to nothing.
pub(super) struct Resolver<'i, 'p> {
    pub(super) index: &'i Index<'p>,
    steps: usize,
    /// The variables and functions being evaluated, which a cycle would reach again.
    active: Vec<Node<'p>>,
}

pub(super) type Things<'p> = Vec<Thing<'p>>;

/// More alternatives than this say nothing useful.
const MOST_THINGS: usize = 8;

fn library<'p>(path: impl AsRef<str>) -> Thing<'p> {
    Thing::Library(path.as_ref().into())
}

pub(super) fn declared(node: Node<'_>) -> Thing<'_> {
    match node.kind() {
        Kind::Function => Thing::Function(node),
        Kind::Class => Thing::Class(node),
        _ => Thing::Variable(node),
    }
}

impl<'i, 'p> Resolver<'i, 'p> {
    pub(super) fn new(index: &'i Index<'p>, steps: usize) -> Self {
        Self { index, steps, active: Vec::new() }
    }

    pub(super) fn step(&mut self) -> bool {
        self.steps = self.steps.saturating_sub(1);
        self.steps > 0
    }

    pub(super) fn gather<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut each: impl FnMut(&mut Self, T) -> Things<'p>,
    ) -> Things<'p> {
        let mut all = Vec::new();
        for item in items {
            if all.len() >= MOST_THINGS || self.steps == 0 {
                break;
            }
            for thing in each(self, item) {
                if !all.contains(&thing) {
                    all.push(thing);
                }
            }
        }
        all
    }

    fn guarded(&mut self, node: Node<'p>, work: impl FnOnce(&mut Self) -> Things<'p>) -> Things<'p> {
        if self.active.contains(&node) {
            return Vec::new();
        }
        self.active.push(node);
        let things = work(self);
        self.active.pop();
        things
    }

    pub(super) fn meaning(&mut self, node: Node<'p>) -> Things<'p> {
        if !self.step() {
            return Vec::new();
        }
        match node.kind() {
            Kind::Name => self.name(node, node.name()),
            Kind::Field => {
                let owners = node.get(Slot::Object).map(|object| self.things(object)).unwrap_or_default();
                self.members(&owners, node.name())
            }
            _ => self.things(node),
        }
    }

    pub(super) fn things(&mut self, node: Node<'p>) -> Things<'p> {
        if !self.step() {
            return Vec::new();
        }
        match node.kind() {
            Kind::Name | Kind::Field => {
                let meaning = self.meaning(node);
                self.evaluate(meaning)
            }
            Kind::This => self.this(node),
            Kind::Function | Kind::Class => vec![declared(node)],
            Kind::Type => self.instances(node),
            Kind::Call => self.result(node),
            Kind::Record => {
                let mut things = self.gather(node.get(Slot::Type), Self::instances);
                things.extend(things.is_empty().then_some(Thing::Record(node)));
                things
            }
            Kind::List => vec![Thing::Elements(self.gather(node.children().take(MOST_THINGS), Self::things))],
            Kind::Index => {
                let owners = self.gather(node.get(Slot::Object), Self::things);
                let entries = node
                    .get(Slot::Key)
                    .and_then(|key| key.of_kind(Kind::Text))
                    .map(|key| self.members(&owners, key.name()));
                let entries =
                    entries.unwrap_or_default().into_iter().filter(|entry| matches!(entry, Thing::Variable(_)));
                let mut things = self.evaluate(entries.collect());
                things.extend(elements(owners));
                things
            }
            Kind::Cast => self.gather(node.children(), Self::things),
            Kind::Assign => self.gather(node.value(), Self::things),
            Kind::Operator if matches!(node.name(), "||" | "&&") => self.gather(node.children(), Self::things),
            Kind::Operator if node.name() == "<-" => elements(self.gather(node.children(), Self::things)),
            _ => self.gather(node.outcomes(), Self::things),
        }
    }

    /// Replaces each variable by what it holds.
    pub(super) fn evaluate(&mut self, meaning: Things<'p>) -> Things<'p> {
        self.gather(meaning, |this, thing| match thing {
            Thing::Variable(variable) => this.guarded(variable, |this| this.held(variable)),
            Thing::Function(getter) if getter.has(Flags::PROPERTY) => this.returned(getter),
            other => vec![other],
        })
    }

    fn held(&mut self, variable: Node<'p>) -> Things<'p> {
        let mut things = self.gather(variable.get(Slot::Type), Self::instances);
        let is_vague = |thing: &Thing| matches!(thing, Thing::Library(path) if self.index.model(variable).data.local.matches(path) || !path.contains('.'));
        if !things.iter().all(is_vague) {
            return things;
        }
        let writes: Vec<_> =
            if variable.is(Kind::Bind) { variable.writes().take(MOST_THINGS).collect() } else { vec![variable] };
        things.extend(self.gather(writes, Self::written));
        things.extend(variable.as_parameter().map(|_| Thing::Parameter(variable)));
        things
    }

    fn written(&mut self, target: Node<'p>) -> Things<'p> {
        let mut things = self.gather(target.assigned(), Self::things);
        if target.fills(Slot::Target, Kind::Loop).is_some() {
            things = elements(things);
        }
        let keys: Vec<_> = target.all(Slot::Key).filter(|_| target.is(Kind::Bind)).collect();
        for key in keys.into_iter().rev() {
            let members = self.members(&things, key.name());
            things = self.evaluate(members);
        }
        things.extend(self.gather(target.value(), Self::things));
        things
    }

    fn returned(&mut self, function: Node<'p>) -> Things<'p> {
        self.guarded(function, |this| {
            let mut things = this.gather(function.get(Slot::Type), Self::instances);
            if things.iter().all(|thing| matches!(thing, Thing::Library(path) if !path.contains('.'))) {
                things.extend(this.gather(function.results(), Self::things));
            }
            things
        })
    }

    fn result(&mut self, call: Node<'p>) -> Things<'p> {
        let Some(callee) = call.callee() else { return Vec::new() };
        if let Some(anonymous) = call.get(Slot::Body) {
            return vec![Thing::Instance(anonymous)];
        }
        let owners = self.gather(callee.get(Slot::Object), Self::things);
        let meaning = if callee.is(Kind::Field) { self.members(&owners, callee.name()) } else { self.meaning(callee) };
        let targets = self.evaluate(meaning);
        if !targets.iter().any(Thing::is_code)
            && let Some(passed) = self.generated_getter(call, &owners).or_else(|| self.passed_through(call, &owners))
        {
            return passed;
        }
        self.gather(targets, |this, target| match target {
            Thing::Function(function) if call.has(Flags::CONSTRUCTS) => vec![Thing::Instance(function)],
            Thing::Function(function) => this.returned(function),
            Thing::Class(class) => vec![Thing::Instance(class)],
            Thing::Library(_) => vec![target],
            _ => Vec::new(),
        })
    }

    /// The result of calls such as `Arc::new(x)`, `x.clone()` or `list.get(0)`.
    fn passed_through(&mut self, call: Node<'p>, owners: &[Thing<'p>]) -> Option<Things<'p>> {
        let name = call.callee_name();
        if owners.iter().any(|owner| matches!(owner, Thing::Elements(_))) && WORDS.code.elements.has(name) {
            return Some(owners.iter().cloned().chain(elements(owners.to_vec())).collect());
        }
        let is_wrapper = WORDS.code.adopts.has(name)
            || call.receiver().is_some_and(|receiver| {
                receiver.name().starts_with(char::is_uppercase) && WORDS.code.wrapper_types.has(receiver.name())
            });
        if !is_wrapper && !WORDS.code.transparent.has(name) && name != "Ok" {
            return None;
        }
        let is_namespace = |receiver: Node| receiver.is(Kind::Name) && receiver.declaration().is_none();
        match call.receiver() {
            Some(receiver)
                if !is_wrapper
                    && (!is_namespace(receiver) || call.arg(0).is_none() || owners.iter().any(Thing::is_code)) =>
            {
                Some(owners.to_vec())
            }
            _ => Some(self.gather(call.args(), Self::things)).filter(|passed| !passed.is_empty()),
        }
    }

    /// The values of a declared type.
    pub(super) fn instances(&mut self, declared: Node<'p>) -> Things<'p> {
        let name = declared.name();
        if !self.step() || name.is_empty() || declared.size() > 1 && WORDS.code.wrapper_types.has(last_segment(name)) {
            return self.gather(declared.children(), Self::instances);
        }
        let named = if name == "[]" { Vec::new() } else { self.dotted(declared, name) };
        let mut things = self.gather(named, |this, thing| match thing {
            Thing::Class(class) => vec![Thing::Instance(class)],
            Thing::Variable(_) => this.evaluate(vec![thing]),
            Thing::Library(_) => vec![thing],
            _ => Vec::new(),
        });
        if declared.size() > 1 && things.iter().all(|thing| thing.library().is_some()) {
            things.push(Thing::Elements(self.gather(declared.children().last(), Self::instances)));
        }
        things
    }

    pub(super) fn dotted(&mut self, at: Node<'p>, path: &str) -> Things<'p> {
        let mut parts = path.split('.');
        let root = self.name(at, parts.next().unwrap_or(path));
        self.descend(root, parts)
    }

    fn descend<'n>(&mut self, start: Things<'p>, names: impl Iterator<Item = &'n str>) -> Things<'p> {
        names.fold(start, |things, name| {
            let owners = self.evaluate(things);
            self.members(&owners, name)
        })
    }

    pub(super) fn name(&mut self, at: Node<'p>, name: &str) -> Things<'p> {
        if let Some(declaration) = at.lookup(name) {
            return match declaration.kind() {
                Kind::Function => declaration
                    .scope()
                    .declarations(name)
                    .filter(|node| node.is(Kind::Function))
                    .map(declared)
                    .collect(),
                _ => vec![declared(declaration)],
            };
        }
        let (view, imported) = (at.view, at.view.import(name));
        if name == "super"
            && let Some(bases) = self.superclasses(at)
        {
            return bases;
        }
        if view.facts.implicit_this
            && imported.is_none()
            && !at.is(Kind::Type)
            && (at.slot() != Slot::Object || !is_type_name(name))
        {
            let classes = at.ancestors().filter(|node| node.is(Kind::Class));
            let inherited = self.gather(classes, |this, class| this.class_member(class, name));
            if !inherited.is_empty() {
                return inherited;
            }
        }
        let found = self.imported(view, name);
        if found.iter().any(|thing| thing.library().is_none()) || imported.is_some() {
            return found;
        }
        let system = modules::of(view.language);
        let nearby = match system.root_module(self.index, &view.source.path, name) {
            Some(module) => vec![Thing::Module(module, view.language)],
            None => self.gather(system.ambient(self.index, &view.source.path), |this, module| {
                this.export(&module, view.language, name)
            }),
        };
        if nearby.is_empty() { found.into_iter().chain([library(name)]).collect() } else { nearby }
    }

    /// What a file's imports make of a name. Each library imported whole is a candidate.
    fn imported(&mut self, view: &'p View, name: &str) -> Things<'p> {
        if let Some(import) = view.import(name) {
            return self.follow(view, import);
        }
        let mut libraries = Vec::new();
        for glob in view.facts.imports.iter().filter(|import| import.is_glob()) {
            let owners = self.follow(view, glob);
            let owners: Vec<_> = owners.into_iter().filter(|owner| self.may_export(owner, name)).collect();
            let found = self.members(&owners, name);
            if found.iter().any(|thing| thing.library().is_none()) {
                return found;
            }
            libraries.extend(found);
        }
        libraries
    }

    /// Spares parsing each of the many files that an index module re-exports.
    fn may_export(&self, owner: &Thing, name: &str) -> bool {
        let Thing::Module(Module::File(path), language) = owner else { return true };
        self.index
            .with_text(path, *language, |text| text.contains(name) || text.contains("* from") || text.contains("::*"))
            == Some(true)
    }

    fn follow(&mut self, view: &'p View, import: &Import) -> Things<'p> {
        if !self.step() {
            return Vec::new();
        }
        let found = self.index.locate(view, &import.module);
        let system = modules::of(view.language);
        let members = || import.members.iter().map(String::as_str);
        let in_project =
            self.descend(found.into_iter().map(|module| Thing::Module(module, view.language)).collect(), members());
        if !in_project.is_empty() {
            return in_project;
        }
        let path: Vec<_> = std::iter::once(system.library_name(&import.module))
            .chain(members().filter(|name| *name != "default"))
            .collect();
        vec![library(path.join("."))]
    }

    /// A top-level name of a module.
    fn export(&mut self, module: &Module, language: Language, name: &str) -> Things<'p> {
        let narrowed = modules::of(language).narrow(self.index, module, name);
        self.gather(narrowed, |this, inner| match &inner {
            Module::File(path)
                if inner == *module || matches!(module, Module::Folder(_)) && !modules::of(language).nests() =>
            {
                this.index.view(path).map(|view| this.top_level(view, name, inner == *module)).unwrap_or_default()
            }
            _ => vec![Thing::Module(inner, language)],
        })
    }

    fn top_level(&mut self, view: &'p View, name: &str, with_imports: bool) -> Things<'p> {
        let own = view.root().declarations(name).filter(|node| !node.has(Flags::EXTENSION));
        let mut found: Things =
            own.filter(|node| !node.is(Kind::Bind) || node.declaration() == Some(*node)).map(declared).collect();
        if found.is_empty() && with_imports && self.step() {
            found = self.imported(view, name);
        }
        if found.is_empty()
            && let Some(default) = view.root().declarations("default").find(|node| node.is(Kind::Bind))
        {
            found = self.descend(vec![Thing::Variable(default)], std::iter::once(name));
        }
        found
    }

    pub(super) fn members(&mut self, owners: &[Thing<'p>], name: &str) -> Things<'p> {
        self.gather(owners, |this, owner| match owner {
            Thing::Module(module, language) => this.export(module, *language, name),
            Thing::Instance(class) | Thing::Class(class) => this.class_member(*class, name),
            Thing::Function(constructor) => this.own_member(*constructor, name),
            Thing::Record(record) => this.entry(*record, name),
            Thing::Library(path) if matches!(&**path, "window" | "globalThis" | "global") => vec![library(name)],
            Thing::Library(path) => vec![library(format!("{path}.{name}"))],
            _ => Vec::new(),
        })
    }

    fn entry(&mut self, record: Node<'p>, name: &str) -> Things<'p> {
        let mut found: Things = record.pair(name).map(Thing::Variable).into_iter().collect();
        let spread = self.guarded(record, |this| {
            let owners = this.gather(record.all(Slot::Item).filter(|item| !item.is(Kind::Pair)), Self::things);
            this.members(&owners, name)
        });
        found.extend(spread);
        found
    }
}

fn is_type_name(name: &str) -> bool {
    name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase)
}

fn elements(collections: Things<'_>) -> Things<'_> {
    collections
        .into_iter()
        .flat_map(|thing| if let Thing::Elements(inner) = thing { inner } else { Vec::new() })
        .collect()
}

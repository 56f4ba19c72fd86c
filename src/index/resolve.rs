//! Follows an expression to the functions, classes and libraries that it may stand for.

use super::{Index, Module, Referent, modules};
use crate::language::Language;
use crate::limits;
use crate::models::{WORDS, last_segment};
use crate::view::{Flags, Import, Kind, Node, Slot, View};

/// One question's worth of work. When the steps run out, the rest resolves to nothing.
pub(super) struct Resolver<'i, 'p> {
    pub(super) index: &'i Index<'p>,
    steps: usize,
    /// The variables and functions being evaluated, which a cycle would reach again.
    active: Vec<Node<'p>>,
}

pub(super) type Referents<'p> = Vec<Referent<'p>>;

/// More alternatives than this say nothing useful.
const MOST_REFERENTS: usize = 8;

fn library<'p>(path: impl AsRef<str>) -> Referent<'p> {
    Referent::Library(path.as_ref().into())
}

pub(super) fn declared(node: Node<'_>) -> Referent<'_> {
    match node.kind() {
        Kind::Function => Referent::Function(node),
        Kind::Class => Referent::Class(node),
        _ => Referent::Variable(node),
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
        mut each: impl FnMut(&mut Self, T) -> Referents<'p>,
    ) -> Referents<'p> {
        let mut all = Vec::new();
        for item in items {
            if all.len() >= MOST_REFERENTS || self.steps == 0 {
                break;
            }
            for referent in each(self, item) {
                if !all.contains(&referent) {
                    all.push(referent);
                }
            }
        }
        all
    }

    fn guarded(&mut self, node: Node<'p>, work: impl FnOnce(&mut Self) -> Referents<'p>) -> Referents<'p> {
        if self.active.contains(&node) {
            return Vec::new();
        }
        self.active.push(node);
        let referents = work(self);
        self.active.pop();
        referents
    }

    pub(super) fn meaning(&mut self, node: Node<'p>) -> Referents<'p> {
        if !self.step() {
            return Vec::new();
        }
        match node.kind() {
            Kind::Name => self.name(node, node.name()),
            Kind::Field => {
                let owners = node.get(Slot::Object).map(|object| self.referents(object)).unwrap_or_default();
                self.members(&owners, node.name())
            }
            _ => self.referents(node),
        }
    }

    pub(super) fn referents(&mut self, node: Node<'p>) -> Referents<'p> {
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
                let mut referents = self.gather(node.get(Slot::Type), Self::instances);
                referents.extend(referents.is_empty().then_some(Referent::Record(node)));
                referents
            }
            Kind::List => vec![Referent::Elements(self.gather(node.children().take(MOST_REFERENTS), Self::referents))],
            Kind::Index => {
                let owners = self.gather(node.get(Slot::Object), Self::referents);
                let entries = node
                    .get(Slot::Key)
                    .and_then(|key| key.of_kind(Kind::Text))
                    .map(|key| self.members(&owners, key.name()));
                let entries =
                    entries.unwrap_or_default().into_iter().filter(|entry| matches!(entry, Referent::Variable(_)));
                let mut referents = self.evaluate(entries.collect());
                referents.extend(elements(owners));
                referents
            }
            Kind::Cast => self.gather(node.children(), Self::referents),
            Kind::Assign => self.gather(node.value(), Self::referents),
            Kind::Operator if matches!(node.name(), "||" | "&&") => self.gather(node.children(), Self::referents),
            Kind::Receive => elements(self.gather(node.children(), Self::referents)),
            _ => self.gather(node.outcomes(), Self::referents),
        }
    }

    /// Replaces each variable by what it holds.
    pub(super) fn evaluate(&mut self, meaning: Referents<'p>) -> Referents<'p> {
        self.gather(meaning, |this, referent| match referent {
            Referent::Variable(variable) => this.guarded(variable, |this| this.held(variable)),
            Referent::Function(getter) if getter.has(Flags::PROPERTY) => this.returned(getter),
            other => vec![other],
        })
    }

    fn held(&mut self, variable: Node<'p>) -> Referents<'p> {
        let mut referents = self.gather(variable.get(Slot::Type), Self::instances);
        let is_vague = |referent: &Referent| matches!(referent, Referent::Library(path) if self.index.model(variable).data.pure.matches(path) || !path.contains('.'));
        let is_function =
            variable.get(Slot::Type).is_some_and(|it| WORDS.code.functional_types.has(last_segment(it.name())));
        if !is_function && !referents.iter().all(is_vague) {
            return referents;
        }
        referents.extend(self.gather(writes(variable).into_iter().take(MOST_REFERENTS), Self::written));
        referents.extend(variable.as_parameter().map(|_| Referent::Parameter(variable)));
        referents
    }

    fn written(&mut self, target: Node<'p>) -> Referents<'p> {
        let mut referents = self.gather(target.assigned(), Self::referents);
        if target.fills(Slot::Target, Kind::Loop).is_some() {
            referents = elements(referents);
        }
        let keys: Vec<_> = target.all(Slot::Key).filter(|_| target.is(Kind::Bind)).collect();
        for key in keys.into_iter().rev() {
            let members = self.members(&referents, key.name());
            referents = self.evaluate(members);
        }
        referents.extend(self.gather(target.value(), Self::referents));
        referents
    }

    fn returned(&mut self, function: Node<'p>) -> Referents<'p> {
        self.guarded(function, |this| {
            let mut referents = this.gather(function.get(Slot::Type), Self::instances);
            if referents.iter().all(|referent| matches!(referent, Referent::Library(path) if !path.contains('.'))) {
                referents.extend(this.gather(function.results(), Self::referents));
            }
            referents
        })
    }

    fn result(&mut self, call: Node<'p>) -> Referents<'p> {
        let Some(callee) = call.callee() else { return Vec::new() };
        if let Some(anonymous) = call.get(Slot::Body) {
            return vec![Referent::Instance(anonymous)];
        }
        let owners = self.gather(callee.get(Slot::Object), Self::referents);
        let meaning = if callee.is(Kind::Field) { self.members(&owners, callee.name()) } else { self.meaning(callee) };
        let targets = self.evaluate(meaning);
        if !targets.iter().any(Referent::is_code)
            && let Some(passed) = self.generated_getter(call, &owners).or_else(|| self.passed_through(call, &owners))
        {
            return passed;
        }
        self.gather(targets, |this, target| match target {
            Referent::Function(function) if call.has(Flags::CONSTRUCTS) => vec![Referent::Instance(function)],
            Referent::Function(function) => this.returned(function),
            Referent::Class(class) => vec![Referent::Instance(class)],
            Referent::Library(_) => vec![target],
            _ => Vec::new(),
        })
    }

    /// The result of calls such as `Arc::new(x)`, `x.clone()` or `list.get(0)`.
    fn passed_through(&mut self, call: Node<'p>, owners: &[Referent<'p>]) -> Option<Referents<'p>> {
        let name = call.callee_name();
        if owners.iter().any(|owner| matches!(owner, Referent::Elements(_))) && WORDS.code.elements.has(name) {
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
                    && (!is_namespace(receiver) || call.arg(0).is_none() || owners.iter().any(Referent::is_code)) =>
            {
                Some(owners.to_vec())
            }
            _ => Some(self.gather(call.args(), Self::referents)).filter(|passed| !passed.is_empty()),
        }
    }

    /// The values of a declared type.
    pub(super) fn instances(&mut self, declared: Node<'p>) -> Referents<'p> {
        let name = declared.name();
        if !self.step() || name.is_empty() || declared.size() > 1 && WORDS.code.wrapper_types.has(last_segment(name)) {
            return self.gather(declared.children(), Self::instances);
        }
        let named = if name == "[]" { Vec::new() } else { self.dotted(declared, name) };
        let mut referents = self.gather(named, |this, referent| match referent {
            Referent::Class(class) => vec![Referent::Instance(class)],
            Referent::Variable(_) => this.evaluate(vec![referent]),
            Referent::Library(_) => vec![referent],
            _ => Vec::new(),
        });
        if declared.size() > 1 && referents.iter().all(|referent| referent.library().is_some()) {
            referents.push(Referent::Elements(self.gather(declared.children().last(), Self::instances)));
        }
        referents
    }

    pub(super) fn dotted(&mut self, at: Node<'p>, path: &str) -> Referents<'p> {
        let mut parts = path.split('.');
        let root = self.name(at, parts.next().unwrap_or(path));
        self.descend(root, parts)
    }

    fn descend<'n>(&mut self, start: Referents<'p>, names: impl Iterator<Item = &'n str>) -> Referents<'p> {
        names.fold(start, |referents, name| {
            let owners = self.evaluate(referents);
            self.members(&owners, name)
        })
    }

    pub(super) fn name(&mut self, at: Node<'p>, name: &str) -> Referents<'p> {
        // In `backoff backoff` and `store store.Client`, the field or parameter does not hide its own type.
        let is_hiding = |it: &Node| {
            at.is(Kind::Type)
                && it.is(Kind::Bind)
                && it.get(Slot::Type).is_some_and(|own| own.name().split('.').next() == Some(name))
        };
        let found = at.lookup(name).and_then(|it| {
            if is_hiding(&it) { at.view.root().declarations(name).find(|it| it.is(Kind::Class)) } else { Some(it) }
        });
        if let Some(declaration) = found {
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
        if found.iter().any(|referent| referent.library().is_none()) || imported.is_some() {
            return found;
        }
        let system = modules::of(view.language);
        let nearby = match system.root_module(self.index, &view.source.path, name) {
            Some(module) => vec![Referent::Module(module, view.language)],
            None => self.gather(system.ambient(self.index, &view.source.path), |this, module| {
                this.export(&module, view.language, name)
            }),
        };
        if nearby.is_empty() { found.into_iter().chain([library(name)]).collect() } else { nearby }
    }

    /// What a file's imports make of a name. Each library imported whole is a candidate.
    fn imported(&mut self, view: &'p View, name: &str) -> Referents<'p> {
        if let Some(import) = view.import(name) {
            return self.follow(view, import);
        }
        let mut libraries = Vec::new();
        for glob in view.facts.imports.iter().filter(|import| import.is_glob()) {
            let owners = self.follow(view, glob);
            let owners: Vec<_> = owners.into_iter().filter(|owner| self.may_export(owner, name)).collect();
            let found = self.members(&owners, name);
            if found.iter().any(|referent| referent.library().is_none()) {
                return found;
            }
            libraries.extend(found);
        }
        libraries
    }

    /// Spares parsing each of the many files that an index module re-exports.
    fn may_export(&self, owner: &Referent, name: &str) -> bool {
        let Referent::Module(Module::File(path), language) = owner else { return true };
        self.index
            .with_text(path, *language, |text| text.contains(name) || text.contains("* from") || text.contains("::*"))
            == Some(true)
    }

    fn follow(&mut self, view: &'p View, import: &Import) -> Referents<'p> {
        if !self.step() {
            return Vec::new();
        }
        let found = self.index.locate(view, &import.module);
        let system = modules::of(view.language);
        let members = || import.members.iter().map(String::as_str);
        let in_project =
            self.descend(found.into_iter().map(|module| Referent::Module(module, view.language)).collect(), members());
        if !in_project.is_empty() {
            return in_project;
        }
        let path: Vec<_> = std::iter::once(system.library_name(&import.module))
            .chain(members().filter(|name| *name != "default"))
            .collect();
        vec![library(path.join("."))]
    }

    /// A top-level name of a module.
    fn export(&mut self, module: &Module, language: Language, name: &str) -> Referents<'p> {
        let narrowed = modules::of(language).narrow(self.index, module, name);
        self.gather(narrowed, |this, inner| match &inner {
            Module::File(path)
                if inner == *module || matches!(module, Module::Folder(_)) && !modules::of(language).nests() =>
            {
                this.index.view(path).map(|view| this.top_level(view, name, inner == *module)).unwrap_or_default()
            }
            _ => vec![Referent::Module(inner, language)],
        })
    }

    fn top_level(&mut self, view: &'p View, name: &str, with_imports: bool) -> Referents<'p> {
        let own = view.root().declarations(name).filter(|node| !node.has(Flags::EXTENSION));
        let mut found: Referents =
            own.filter(|node| !node.is(Kind::Bind) || node.declaration() == Some(*node)).map(declared).collect();
        if found.is_empty() && with_imports && self.step() {
            found = self.imported(view, name);
        }
        if found.is_empty()
            && let Some(default) = view.root().declarations("default").find(|node| node.is(Kind::Bind))
        {
            found = self.descend(vec![Referent::Variable(default)], std::iter::once(name));
        }
        found
    }

    pub(super) fn members(&mut self, owners: &[Referent<'p>], name: &str) -> Referents<'p> {
        self.gather(owners, |this, owner| match owner {
            Referent::Module(module, language) => this.export(module, *language, name),
            Referent::Instance(class) | Referent::Class(class) => this.class_member(*class, name),
            Referent::Function(constructor) => this.own_member(*constructor, name),
            Referent::Record(record) => this.entry(*record, name),
            Referent::Library(path) if matches!(&**path, "window" | "globalThis" | "global") => vec![library(name)],
            Referent::Library(path) => vec![library(format!("{path}.{name}"))],
            _ => Vec::new(),
        })
    }

    fn entry(&mut self, record: Node<'p>, name: &str) -> Referents<'p> {
        let mut found: Referents = record.pair(name).map(Referent::Variable).into_iter().collect();
        let spread = self.guarded(record, |this| {
            let owners = this.gather(record.all(Slot::Item).filter(|item| !item.is(Kind::Pair)), Self::referents);
            this.members(&owners, name)
        });
        found.extend(spread);
        found
    }
}

/// What gives a variable a value. For a declared field, that includes `this.name = …` and the entries of its class's literals.
pub(super) fn writes(variable: Node<'_>) -> Vec<Node<'_>> {
    let Some(bind) = variable.of_kind(Kind::Bind) else { return vec![variable] };
    let class = bind.scope().of_kind(Kind::Class);
    let is_write = |node: &Node| match node.kind() {
        Kind::Field => {
            node.slot() == Slot::Target
                && node.enclosing(Kind::Class).is_none_or(|it| Some(it.name()) == class.map(Node::name))
        }
        Kind::Pair => {
            node.parent().and_then(|it| it.get(Slot::Type)).is_some_and(|it| Some(it.name()) == class.map(Node::name))
        }
        _ => false,
    };
    let as_member = class.into_iter().flat_map(|_| bind.view.root().occurrences(bind.name())).filter(is_write);
    bind.writes().chain(as_member).take(limits::FLOW_STEPS).collect()
}

fn is_type_name(name: &str) -> bool {
    name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase)
}

fn elements(collections: Referents<'_>) -> Referents<'_> {
    collections
        .into_iter()
        .flat_map(|referent| if let Referent::Elements(inner) = referent { inner } else { Vec::new() })
        .collect()
}

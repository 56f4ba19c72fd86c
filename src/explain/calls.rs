//! What a call resolved to, and the model that would teach the analysis about it.

use std::sync::Arc;

use crate::index::{Index, Referent};
use crate::language::Language;
use crate::models::{Entry, Patterns, last_segment};
use crate::source::Place;
use crate::view::{Flags, Kind, Node};

/// A chain such as `a().b().c()` can be long, and its outer calls matter most.
const MOST_CALLS: usize = 6;

pub struct Call<'p> {
    index: &'p Index<'p>,
    pub node: Node<'p>,
}

impl<'p> Call<'p> {
    /// The calls whose name is on a line, outermost first.
    pub fn on_line(index: &'p Index<'p>, path: &str, line: usize) -> Vec<Self> {
        Self::in_file(index, path).filter(|call| call.node.place().line() == line).take(MOST_CALLS).collect()
    }

    /// The call that a step of evidence points at.
    pub fn at(index: &'p Index<'p>, place: &Place) -> Option<Self> {
        Self::in_file(index, &place.source.path).find(|call| call.node.place().first_line().span == place.span)
    }

    fn in_file(index: &'p Index<'p>, path: &str) -> impl Iterator<Item = Self> + use<'p> {
        let nodes = index.files.view(path).into_iter().flat_map(|view| view.root().subtree());
        nodes.filter(|node| node.is(Kind::Call) && !node.has(Flags::MACRO)).map(move |node| Self { index, node })
    }

    pub fn name(&self) -> &'p str {
        self.node.callee_name()
    }

    /// The project's own function, if that is what is called.
    pub fn function(&self) -> Option<Node<'p>> {
        let function = |target| if let Referent::Function(function) = target { Some(function) } else { None };
        self.index.targets(self.node).into_iter().find_map(function)
    }

    /// What models match it by. A method of an unknown type is `?.name`.
    fn path(&self) -> Option<Arc<str>> {
        self.index.own_paths(self.node).into_iter().next()
    }

    /// The rest of a sentence that starts with its name.
    pub fn resolution(&self, show: impl Fn(&Place) -> String) -> String {
        let Some(path) = self.path() else {
            return "is a value, such as a parameter, that could not be traced to a function".into();
        };
        let known = self.known_as().map_or("no model knows it".into(), |what| format!("the models know it as {what}"));
        match self.function() {
            Some(function) => format!("is the project's own `{path}`, at {}", show(&function.place())),
            None if path.starts_with('?') => format!("is a method of a value whose type is not known, and {known}"),
            None => format!("resolves to `{path}`, and {known}"),
        }
    }

    pub fn known_as(&self) -> Option<&'static str> {
        let (model, paths) = (&self.index.model(self.node).data, self.index.own_paths(self.node));
        let applies =
            |entry: &Entry| entry.calls().matches_any(&paths) && entry.applies_to(&self.node.view.source.text);
        let entry = model.entries().find(applies).map(|entry| match entry {
            Entry::Wait(_) => "a wait, though it was not seen to wait here",
            Entry::Policy(_) => "a retry or schedule, though not with these options",
            Entry::Ttl(_) => "a cache write, though it is given no lifetime here",
        });
        let lists = [
            (&model.random, "random"),
            (&model.remote, "a remote call"),
            (&model.local, "local work"),
            (&model.pure, "a call that only computes or logs"),
        ];
        let fits =
            lists.into_iter().filter_map(|(list, what)| Some((paths.iter().find_map(|it| list.best(it))?, what)));
        entry.or(fits.max_by_key(|(length, _)| *length).map(|(_, what)| what))
    }

    /// Whether a model's path ends in this call's name and yet misses it, as when its package is misspelt.
    pub fn is_missed_by(&self, pattern: &str) -> bool {
        let patterns = Patterns::from(vec![pattern.to_owned()]);
        let paths = self.index.own_paths(self.node);
        patterns.last_segments().any(|last| paths.iter().any(|path| last_segment(path) == last))
            && !patterns.matches_any(&paths)
    }

    /// Its path as a TOML list.
    fn quoted(&self) -> Option<String> {
        let path = self.path()?;
        let pattern = path.strip_prefix('?').map_or(path.to_string(), |method| format!("*{method}"));
        Some(format!("[{}]", toml::Value::from(pattern)))
    }

    /// TOML that adds it to one of the lists, such as `remote`.
    pub fn listed_under(&self, list: &str) -> Option<String> {
        Some(format!("[models.{}]\n{list} = {}", self.node.view.language.key(), self.quoted()?))
    }

    /// TOML that makes it a wait. An argument that is a function is taken for the work, and the first other for the delay.
    pub fn as_wait(&self) -> Option<String> {
        let language = self.node.view.language;
        let is_work = |argument: &Node<'p>| {
            !self.index.runnables(argument.value().filter(|_| argument.is(Kind::Pair)).unwrap_or(*argument)).is_empty()
        };
        let named = |(position, argument): (usize, Node)| match argument.kind() {
            Kind::Pair => toml::Value::from(argument.name()).to_string(),
            _ => position.to_string(),
        };
        let is_context = |argument: &Node| matches!(argument.name(), "ctx" | "context");
        let arguments = || self.node.args().enumerate();
        let delay = arguments().find(|(_, argument)| !is_work(argument) && !is_context(argument)).map(named)?;
        let kind = match arguments().find(|(_, argument)| is_work(argument)).map(named) {
            Some(work) => format!("kind = \"repeat\"  # or \"timer\", if it runs the work once\nwork = [{work}]\n"),
            None => String::new(),
        };
        let (table, call, unit) = (language.key(), self.quoted()?, usual_unit(language));
        Some(format!(
            "[[models.{table}.wait]]\ncall = {call}\n{kind}delay = [{delay}]\nunit = \"{unit}\"  # s, ms, ns or duration"
        ))
    }
}

fn usual_unit(language: Language) -> &'static str {
    match language {
        Language::Python => "s",
        Language::JavaScript | Language::Java => "ms",
        Language::Go => "ns",
        Language::Rust => "duration",
    }
}

//! One use of a library's policy, and whether its options meet a model's conditions.

use crate::limits;
use crate::models::{Conditions, Expectation, Policy, Term};
use crate::view::{Kind, Node};

/// A keyword argument, object entry, builder call or assigned field.
#[derive(Clone, Debug)]
pub struct Setting<'p> {
    pub name: String,
    /// The pair, call, assignment or positional argument.
    pub node: Node<'p>,
    /// None for a call without arguments.
    pub value: Option<Node<'p>>,
    /// What the value is defined as, if it names a constant or a function; else the value itself.
    pub definition: Option<Node<'p>>,
}

#[derive(Debug)]
pub struct Usage<'p> {
    pub policy: &'p Policy,
    pub anchor: Node<'p>,
    pub settings: Vec<Setting<'p>>,
    /// The functions that it is given, or decorates.
    pub(super) tasks: Vec<Node<'p>>,
    /// Arguments that may hold more options, and whose content cannot be seen.
    pub(super) hidden: Vec<Node<'p>>,
    pub written: Option<super::calendar::Written<'p>>,
    /// Why its schedule cannot be read.
    pub invalid: Option<String>,
}

/// The name under which a library exports what this node refers to.
pub(super) fn exported_name(node: Node<'_>) -> &str {
    let import = node.of_kind(Kind::Name).and_then(|name| name.view.import(name.name()));
    let member = import.and_then(|import| import.members.last()).filter(|member| *member != "default");
    member.map_or(node.name(), String::as_str)
}

impl Setting<'_> {
    fn is_off(&self) -> bool {
        let is_nothing = |value: Node| value.is_constant("false") || value.is_constant("null");
        self.definition.is_some_and(is_nothing) || self.number() == Some(0.0)
    }

    fn number(&self) -> Option<f64> {
        self.definition?.number()
    }

    fn mentions(&self, word: &str) -> bool {
        let holds = |text: &str| text.to_lowercase().contains(&word.to_lowercase());
        let is_named = |node: Node| node.subtree().take(limits::FLOW_STEPS).map(exported_name).any(holds);
        self.value.into_iter().chain(self.definition).any(|node| holds(node.text()) || is_named(node))
    }
}

impl<'p> Usage<'p> {
    pub(super) fn new(policy: &'p Policy, anchor: Node<'p>) -> Self {
        let (settings, tasks, hidden) = Default::default();
        Self { policy, anchor, settings, tasks, hidden, written: None, invalid: None }
    }

    /// The last setting of that name, which overrides the earlier ones.
    pub fn get(&self, name: &str) -> Option<&Setting<'p>> {
        self.settings.iter().rfind(|setting| setting.name == name)
    }

    pub fn first_of(&self, names: &[String]) -> Option<&Setting<'p>> {
        names.iter().find_map(|name| self.get(name))
    }

    /// Where a finding points: at the option that names the wait, if it is in the same file.
    pub fn focus(&self) -> Node<'p> {
        let option = self.first_of(&self.policy.at).map(|setting| setting.node);
        option.filter(|node| node.same_file(self.anchor)).unwrap_or(self.anchor)
    }

    /// Whether the policy itself, and not just a call that it is passed to, has options that cannot be seen.
    pub(super) fn is_partial(&self) -> bool {
        let is_beside = |argument: &Node| argument.parent().is_some_and(|call| call.contains(self.anchor));
        let is_own = |argument: &Node| self.anchor.contains(*argument) || !self.anchor.is(Kind::Call);
        // Where the library has no switch for jitter, the other options cannot change a delay that is spelled out.
        let is_spelled_out = self.policy.random.is_empty()
            && (self.first_of(&self.policy.delay).is_some()
                || !self.hidden.iter().any(|it| self.anchor.contains(*it)) && self.anchor.is(Kind::Call));
        !is_spelled_out && self.hidden.iter().any(|argument| is_own(argument) || !is_beside(argument))
    }

    pub fn holds(&self, conditions: &Conditions) -> bool {
        conditions.hold(|term| self.meets(term))
    }

    pub fn allows(&self, conditions: &Conditions) -> bool {
        conditions.allow(|term| self.meets(term))
    }

    fn meets(&self, term: &Term) -> bool {
        self.settings.iter().filter(|setting| term.is_about(&setting.name)).any(|setting| match &term.expects {
            Expectation::On => !setting.is_off(),
            Expectation::Off => setting.is_off(),
            Expectation::List => setting.definition.is_some_and(|value| !value.is(Kind::Number)) && !setting.is_off(),
            Expectation::Text(text) => setting.definition.is_some_and(|it| it.is(Kind::Text) && it.name() == text),
            Expectation::Mentions(word) => setting.mentions(word),
            Expectation::AboveNumber(bound) => setting.number().is_some_and(|number| number > *bound),
            Expectation::AboveOption(other) => self.get(other).is_none_or(|other| exceeds(setting, other)),
        })
    }
}

/// Unless both are plain numbers, only the same text is known not to differ.
fn exceeds(setting: &Setting, other: &Setting) -> bool {
    match setting.number().zip(other.number()) {
        Some((number, bound)) => number > bound,
        None => setting.definition.map(Node::text) != other.definition.map(Node::text),
    }
}

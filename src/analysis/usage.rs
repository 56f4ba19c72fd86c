//! One use of a library's policy, and whether its options meet a model's conditions.

use crate::cron::Cron;
use crate::limits;
use crate::models::{Conditions, Expectation, PROTOCOLS, Policy, PolicyRole, Term, WORDS};
use crate::view::{Flags, Kind, Node};

/// A schedule as it is written.
#[derive(Debug)]
pub struct Written<'p> {
    pub cron: Cron,
    /// The literal that holds the whole expression, where one does.
    pub literal: Option<Node<'p>>,
}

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
    /// Its number, in seconds for a duration, if it is known and a condition compares it.
    pub exact: Option<f64>,
}

#[derive(Debug)]
pub struct Usage<'p> {
    pub policy: &'p Policy,
    pub anchor: Node<'p>,
    pub settings: Vec<Setting<'p>>,
    /// The functions that it is given, or decorates.
    pub tasks: Vec<Node<'p>>,
    /// Arguments that may hold more options, and whose content cannot be seen.
    pub hidden: Vec<Node<'p>>,
    /// The call whose options reach the policy through a wrapper.
    pub caller: Option<Node<'p>>,
    /// The default of the setting that its cron expression is read from.
    pub supplied: Option<String>,
    pub written: Option<Box<Written<'p>>>,
    /// Why its schedule cannot be read.
    pub invalid: Option<String>,
}

/// The name under which a library exports what this node refers to.
pub fn exported_name(node: Node<'_>) -> &str {
    let import = node.of_kind(Kind::Name).and_then(|name| name.view.import(name.name()));
    let member = import.and_then(|import| import.members.last()).filter(|member| *member != "default");
    member.map_or(node.name(), String::as_str)
}

impl Setting<'_> {
    fn is_off(&self) -> bool {
        let is_nothing = |value: Node| value.is_constant("false") || value.is_constant("null");
        self.definition.is_some_and(is_nothing) || self.number() == Some(0.0)
    }

    fn declines(&self) -> bool {
        let is_refusal = |result: Node| {
            let first = result.of_kind(Kind::List).and_then(|list| list.children().next()).unwrap_or(result);
            let is_error = first.has(Flags::CONSTRUCTS) && first.callee_name().ends_with("Error");
            first.is_constant("false") || first.is_constant("null") || is_error
        };
        self.definition.filter(|value| value.is(Kind::Function)).is_some_and(|function| {
            let mut returns = function.own_nodes().filter(|node| node.is(Kind::Return)).peekable();
            returns.peek().is_some() && returns.all(|exit| exit.value().is_some_and(is_refusal))
        })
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
    pub fn new(policy: &'p Policy, anchor: Node<'p>) -> Self {
        let (settings, tasks, hidden) = Default::default();
        Self { policy, anchor, settings, tasks, hidden, caller: None, supplied: None, written: None, invalid: None }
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
    pub fn is_partial(&self) -> bool {
        let is_beside = |argument: &Node| argument.parent().is_some_and(|call| call.contains(self.anchor));
        let is_own = |argument: &Node| self.anchor.contains(*argument) || !self.anchor.is(Kind::Call);
        // Where the library has no switch for jitter, the other options cannot change a delay that is spelled out.
        let is_spelled_out = self.policy.random.is_empty()
            && (self.first_of(&self.policy.delay).is_some()
                || !self.hidden.iter().any(|it| self.anchor.contains(*it)) && self.anchor.is(Kind::Call));
        !is_spelled_out && self.hidden.iter().any(|argument| is_own(argument) || !is_beside(argument))
    }

    pub fn role(&self) -> PolicyRole {
        if self.holds(&self.policy.awaits) { PolicyRole::Awaiting } else { self.policy.role }
    }

    /// The error that is retried, if the options name only errors that say "not there yet".
    pub fn only_absence(&self) -> Option<Node<'p>> {
        let filters =
            self.settings.iter().filter(|setting| WORDS.reach.errors.is_in(&setting.name) || setting.name == "retry");
        let named = filters.filter_map(|setting| setting.value).flat_map(Node::own_nodes);
        let errors: Vec<_> = named
            .filter(|it| matches!(it.kind(), Kind::Name | Kind::Field) && it.name().starts_with(char::is_uppercase))
            .collect();
        errors.first().copied().filter(|_| errors.iter().all(|error| PROTOCOLS.absences.is_in(error.name())))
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
            Expectation::Declines => setting.declines(),
            Expectation::Within(range) => setting.exact.is_some_and(|number| range.contains(&number)),
            Expectation::AtLeast(factor, other) => {
                self.get(other).is_some_and(|other| reaches(setting, *factor, other))
            }
        })
    }
}

/// A cap of zero or less means that there is none.
fn reaches(setting: &Setting, factor: f64, other: &Setting) -> bool {
    match setting.exact.zip(other.exact) {
        Some((number, bound)) => bound > 0.0 && number >= factor * bound,
        None => {
            let is_same = setting.value.zip(other.value).is_some_and(|(value, cap)| value.text() == cap.text());
            is_same && factor <= 1.0 && !other.is_off()
        }
    }
}

/// Unless both are plain numbers, only the same text is known not to differ.
fn exceeds(setting: &Setting, other: &Setting) -> bool {
    match setting.number().zip(other.number()) {
        Some((number, bound)) => number > bound,
        None => setting.definition.map(Node::text) != other.definition.map(Node::text),
    }
}

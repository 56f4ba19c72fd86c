//! Gathers the options that a library's policy is given, however they are spelled.

use crate::analysis::Analyser;
use crate::index::Thing;
use crate::limits;
use crate::models::{Conditions, Expectation, Policy, Term, WORDS, last_segment};
use crate::view::{Flags, Kind, Node, Slot};

/// A keyword argument, object entry, builder call or assigned field.
#[derive(Clone, Debug)]
pub struct Setting<'p> {
    pub name: String,
    /// The pair, call, assignment or positional argument.
    pub node: Node<'p>,
    /// None for a call without arguments.
    pub value: Option<Node<'p>>,
}

/// One use of a library's policy.
#[derive(Debug)]
pub struct Usage<'p> {
    pub policy: &'p Policy,
    pub anchor: Node<'p>,
    pub settings: Vec<Setting<'p>>,
    /// The functions that it is given, or decorates.
    pub(in crate::analysis) tasks: Vec<Node<'p>>,
    /// Some options come from where they cannot be seen.
    pub is_partial: bool,
    pub written: Option<super::calendar::Written<'p>>,
}

/// A constant's literal, or the node itself.
fn literal(node: Node<'_>) -> Node<'_> {
    let constant =
        node.declaration().filter(|variable| variable.slot() != Slot::Param && variable.writes().count() == 1);
    constant.and_then(Node::assigned).unwrap_or(node)
}

impl Setting<'_> {
    fn is_off(&self) -> bool {
        self.value
            .map(literal)
            .is_some_and(|value| value.is_constant("false") || value.is_constant("null") || value.number() == Some(0.0))
    }

    fn number(&self) -> Option<f64> {
        literal(self.value?).number()
    }
}

impl<'p> Usage<'p> {
    pub fn get(&self, name: &str) -> Option<&Setting<'p>> {
        self.settings.iter().rfind(|setting| setting.name == name)
    }

    pub fn first_of(&self, names: &[String]) -> Option<&Setting<'p>> {
        names.iter().find_map(|name| self.get(name))
    }

    fn meets(&self, term: &Term) -> bool {
        self.settings.iter().filter(|setting| term.is_about(&setting.name)).any(|setting| match &term.expects {
            Expectation::On => !setting.is_off(),
            Expectation::Off => setting.is_off(),
            Expectation::List => setting.value.is_some_and(|value| !literal(value).is(Kind::Number)),
            Expectation::Mentions(word) => setting.value.is_some_and(|value| {
                literal(value).text().contains(word.as_str()) || value.text().contains(word.as_str())
            }),
            Expectation::Above(bound) => {
                match (setting.number(), bound.parse::<f64>().ok().or_else(|| self.get(bound)?.number())) {
                    (Some(number), Some(bound)) => number > bound,
                    // Between two options, only the same text is known not to differ.
                    _ => {
                        bound.parse::<f64>().is_err()
                            && self.get(bound).and_then(|other| other.value).map(Node::text)
                                != setting.value.map(Node::text)
                    }
                }
            }
        })
    }

    pub fn holds(&self, conditions: &Conditions) -> bool {
        conditions.hold(|term| self.meets(term))
    }

    pub fn allows(&self, conditions: &Conditions) -> bool {
        conditions.allow(|term| self.meets(term))
    }

    fn add(&mut self, name: &str, node: Node<'p>, value: Option<Node<'p>>) {
        if self.settings.len() < limits::FLOW_STEPS
            && !self.settings.iter().any(|known| known.node == node && known.name == name)
        {
            self.settings.push(Setting { name: name.to_owned(), node, value });
        }
    }
}

impl<'p> Analyser<'p> {
    pub(super) fn usage(&self, anchor: Node<'p>, policy: &'p Policy) -> Usage<'p> {
        let mut usage =
            Usage { policy, anchor, settings: Vec::new(), tasks: Vec::new(), is_partial: false, written: None };
        if !policy.option.is_empty() && (anchor.is(Kind::Pair) || anchor.slot() == Slot::Target) {
            usage.add(anchor.name(), anchor, anchor.value().or(anchor.assigned()));
            anchor.parent().into_iter().for_each(|holder| self.add_entries(&mut usage, holder, 0));
            return usage;
        }
        for (name, argument) in policy.params.iter().zip(anchor.args().filter(|arg| !arg.is(Kind::Pair))) {
            usage.add(name, argument, Some(argument));
        }
        // The starting call is an option too, so that one entry can serve several of them.
        if anchor.is(Kind::Call) {
            self.add_call(&mut usage, anchor);
        }
        self.add_entries(&mut usage, anchor, 0);
        // A client's methods make requests; they do not configure it.
        let passes = |name: &str| !policy.remote || !WORDS.reach.verbs.starts(name);
        for node in self.flow(anchor, passes) {
            self.add_surroundings(&mut usage, node);
        }
        usage
    }

    /// What the code around one holder of the policy adds to it.
    fn add_surroundings(&self, usage: &mut Usage<'p>, node: Node<'p>) {
        let holder = node.fills(Slot::Value, Kind::Pair).unwrap_or(node);
        let Some(parent) = holder.parent() else { return };
        match (parent.kind(), holder.slot()) {
            (Kind::Function, Slot::Decorator) => usage.tasks.push(parent),
            (Kind::Call, Slot::Callee) => self.add_entries(usage, parent, 1),
            (Kind::Field, _) if parent.slot() == Slot::Target => {
                usage.add(parent.name(), parent.parent().unwrap_or(parent), parent.assigned())
            }
            (Kind::Field, _) if let Some(call) = parent.as_callee() => {
                let is_dropped =
                    call.slot() == Slot::Item && call.parent().is_some_and(|block| !block.outcomes().contains(&call));
                if !(usage.policy.by_value && is_dropped) {
                    self.add_call(usage, call);
                }
            }
            (Kind::Call, Slot::Arg) if !self.index.targets(parent).iter().any(Thing::is_code) => {
                self.add_call(usage, parent);
                usage.tasks.extend(parent.receiver().filter(|&receiver| !self.index.runnables(receiver).is_empty()));
                let chain =
                    std::iter::successors(parent.receiver(), |call| call.receiver()).filter(|call| call.is(Kind::Call));
                chain.for_each(|call| self.add_call(usage, call));
            }
            (Kind::Record, _) => self.add_entries(usage, parent, 1),
            (Kind::Operator, _) => {
                parent.children().filter(|other| other.is(Kind::Call)).for_each(|other| self.add_call(usage, other))
            }
            _ => {}
        }
    }

    fn add_call(&self, usage: &mut Usage<'p>, call: Node<'p>) {
        usage.add(last_segment(call.callee_name()), call, call.arg(0));
        // `withDelay(1, 5)` and `withDelay(1)` may differ, so later arguments are `withDelay_2` and so on.
        for (position, argument) in call.args().enumerate().skip(1).take(3) {
            usage.add(&format!("{}_{}", call.callee_name(), position + 1), argument, Some(argument));
        }
        self.add_entries(usage, call, 1);
    }

    /// The keywords of a call or the entries of a record, with those of the objects and calls in it.
    fn add_entries(&self, usage: &mut Usage<'p>, holder: Node<'p>, depth: usize) {
        if depth > limits::CALL_HOPS {
            return;
        }
        for item in
            holder.children().filter(|item| matches!(item.slot(), Slot::Arg | Slot::Item)).take(limits::FLOW_STEPS)
        {
            let value = if item.is(Kind::Pair) { item.value() } else { Some(item) };
            if item.is(Kind::Pair) {
                usage.add(item.name(), item, value);
            }
            let Some(value) = value else { continue };
            match value.kind() {
                Kind::Record | Kind::List => self.add_entries(usage, value, depth + 1),
                Kind::Function => usage.tasks.push(value),
                Kind::Call if value != usage.anchor => {
                    usage.add(value.callee_name(), value, value.arg(0));
                    self.add_entries(usage, value, depth + 1);
                }
                Kind::Name | Kind::Field => self.add_named(usage, item, value, depth),
                _ => {}
            }
        }
    }

    fn add_named(&self, usage: &mut Usage<'p>, item: Node<'p>, value: Node<'p>, depth: usize) {
        let things = self.index.things(value);
        for thing in &things {
            match *thing {
                Thing::Record(record) if !record.contains(item) => self.add_entries(usage, record, depth + 1),
                Thing::Function(_) if !usage.tasks.contains(&value) => usage.tasks.push(value),
                _ => {}
            }
        }
        let is_spread = !item.is(Kind::Pair)
            && (item.has(Flags::WRAPPED) && item.text().starts_with(['.', '*'])
                || WORDS.delay.settings.ends(value.name()));
        usage.is_partial |= is_spread
            && item.parent().is_some_and(|holder| holder == usage.anchor || holder.parent() == Some(usage.anchor))
            && !things.iter().any(|thing| matches!(thing, Thing::Record(_)));
    }
}

//! Gathers the options that a library's policy is given, however they are spelled.

use crate::analysis::delay::Tracer;
use crate::analysis::sites::Sites;
use crate::analysis::usage::{Setting, Usage, exported_name};
use crate::analysis::uses::flow;
use crate::index::Referent;
use crate::limits;
use crate::models::{Policy, WORDS, last_segment};
use crate::view::{Flags, Kind, Node, Slot};

/// Arguments of a builder call that are options of their own.
const MOST_ARGUMENTS: usize = 4;

pub fn usage<'p>(sites: &Sites<'p>, anchor: Node<'p>, policy: &'p Policy) -> Usage<'p> {
    usage_given(sites, anchor, policy, &[])
}

/// A wrapper's parameter where it is read, and what one caller passes for it, if anything.
pub(super) type Given<'p> = (Node<'p>, Option<Node<'p>>);

pub(super) fn usage_given<'p>(
    sites: &Sites<'p>,
    anchor: Node<'p>,
    policy: &'p Policy,
    given: &[Given<'p>],
) -> Usage<'p> {
    let mut gatherer =
        Gatherer { sites, usage: Usage::new(policy, anchor), opened: Vec::new(), given, is_outside: false };
    if anchor.is(Kind::Pair) || anchor.slot() == Slot::Target {
        gatherer.start_at_option();
    } else {
        gatherer.start_at_call();
    }
    if let Some((name, class)) = policy.method.as_ref().zip(anchor.enclosing(Kind::Class)) {
        gatherer.usage.tasks.extend(class.children().filter(|item| item.is(Kind::Function) && item.name() == name));
    }
    gatherer.usage
}

/// The expression or function that a name stands for, if it is given only one; else the node itself.
pub fn definition<'p>(sites: &Sites<'p>, node: Node<'p>) -> Node<'p> {
    let step = |node: &Node<'p>| match node.kind() {
        Kind::Cast => node.value(),
        Kind::Name | Kind::Field => match *sites.index.meaning(*node) {
            [Referent::Function(function)] => Some(function),
            [Referent::Variable(variable)] => sole_value(variable),
            _ => None,
        },
        _ => None,
    };
    std::iter::successors(Some(node), step).take(limits::NEIGHBOUR_STATEMENTS).last().unwrap_or(node)
}

/// A parameter's default is not its only value.
fn sole_value(variable: Node<'_>) -> Option<Node<'_>> {
    match variable.kind() {
        Kind::Pair => variable.value(),
        Kind::Bind if variable.writes().count() > 1 || variable.get(Slot::Key).is_some() => None,
        _ => variable.fills(Slot::Target, Kind::Assign).and(variable.assigned()),
    }
}

fn is_spread(item: Node) -> bool {
    item.has(Flags::WRAPPED) && item.text().starts_with(['.', '*']) || item.text().ends_with("...")
}

struct Gatherer<'a, 'p> {
    sites: &'a Sites<'p>,
    usage: Usage<'p>,
    /// The calls and literals whose entries were read.
    opened: Vec<Node<'p>>,
    given: &'a [Given<'p>],
    /// The policy's own arguments have been read, and what follows is the code around it.
    is_outside: bool,
}

impl<'p> Gatherer<'_, 'p> {
    fn definition(&self, value: Node<'p>) -> Node<'p> {
        let passed = self.given.iter().find(|(read, _)| *read == value).and_then(|(_, passed)| *passed);
        definition(self.sites, passed.unwrap_or(value))
    }

    fn start_at_option(&mut self) {
        let option = self.usage.anchor;
        let value = option.value().or(option.assigned());
        self.add(option.name(), option, value);
        if let Some(holder) = option.parent() {
            self.add_entries(holder, 0);
        }
    }

    fn start_at_call(&mut self) {
        let (policy, anchor) = (self.usage.policy, self.usage.anchor);
        let positional = anchor.args().filter(|argument| !argument.is(Kind::Pair) && !is_spread(*argument));
        for (name, argument) in policy.params.iter().zip(positional) {
            self.add(name, argument, Some(argument));
        }
        self.add_entries(anchor, 0);
        // The methods that an anonymous subclass overrides are options too.
        let overrides = anchor.children().filter(|body| body.is(Kind::Class)).flat_map(Node::children);
        overrides.filter(|item| item.is(Kind::Function)).for_each(|method| self.add(method.name(), method, None));
        // The starting call is an option too, so that one entry can serve several of them.
        if anchor.is(Kind::Call) {
            self.add_call(anchor);
        }
        // A client's methods make requests; they do not configure it.
        let passes = |name: &str| !policy.remote || !WORDS.reach.verbs.starts(name);
        self.is_outside = true;
        for holder in flow(&self.sites.index, anchor, passes) {
            self.add_surroundings(holder);
        }
    }

    fn add(&mut self, name: &str, node: Node<'p>, value: Option<Node<'p>>) {
        let settings = &self.usage.settings;
        if settings.len() >= limits::FLOW_STEPS || settings.iter().any(|known| known.node == node && known.name == name)
        {
            return;
        }
        let policy = self.usage.policy;
        if self.is_outside && node.is(Kind::Pair) && policy.own.iter().any(|own| own == name) {
            return;
        }
        let definition = value.map(|value| self.definition(value));
        let exact = value.filter(|_| policy.measures(name)).and_then(|value| Tracer::new(self.sites).of(value).exact());
        self.usage.settings.push(Setting { name: name.to_owned(), node, value, definition, exact });
        let Some((value, definition)) = value.zip(definition) else { return };
        if policy.groups.iter().any(|group| group == name) && !self.is_visible(definition) {
            self.usage.hidden.push(value);
        }
        if policy.handlers.iter().any(|handler| handler == name) && definition.is(Kind::Function) {
            let calls = definition.subtree().filter(|node| node.is(Kind::Call));
            calls.take(limits::FLOW_STEPS).for_each(|call| self.add_call(call));
        }
    }

    /// The literals that an expression evaluates to, such as those that a function of the project returns.
    fn records(&self, value: Node<'p>) -> Vec<Node<'p>> {
        let record = |referent| if let Referent::Record(record) = referent { Some(record) } else { None };
        self.sites.index.referents(value).into_iter().filter_map(record).collect()
    }

    /// Whether all the options in a value can be seen. A caller may pass others than a parameter's default.
    fn is_visible(&self, definition: Node<'p>) -> bool {
        match definition.kind() {
            _ if self.given.contains(&(definition, None)) => true,
            Kind::Record | Kind::List | Kind::Number | Kind::Text | Kind::Constant | Kind::Function => true,
            Kind::Call if definition.args().all(|argument| argument.is(Kind::Pair)) && definition.size() > 2 => true,
            _ => {
                let referents = self.sites.index.referents(definition);
                !referents.is_empty() && referents.iter().all(|referent| matches!(referent, Referent::Record(_)))
            }
        }
    }

    /// What the code around one holder of the policy adds to it.
    fn add_surroundings(&mut self, node: Node<'p>) {
        let holder = node.fills(Slot::Value, Kind::Pair).unwrap_or(node);
        let Some(parent) = holder.parent() else { return };
        match (parent.kind(), holder.slot()) {
            (Kind::Function, Slot::Decorator) => self.usage.tasks.push(parent),
            (Kind::Call, Slot::Callee) | (Kind::Record, _) => self.add_entries(parent, 1),
            (Kind::Field, _) if parent.slot() == Slot::Target => self.add_assignment(parent),
            (Kind::Field, _) if let Some(call) = parent.as_callee() => {
                let is_dropped =
                    call.slot() == Slot::Item && call.parent().is_some_and(|block| !block.outcomes().contains(&call));
                if !(self.usage.policy.by_value && is_dropped) || call.has(Flags::AWAITED) {
                    self.add_call(call);
                }
            }
            (Kind::Call, Slot::Arg) if !self.sites.index.targets(parent).iter().any(Referent::is_code) => {
                self.add_consumer(parent);
            }
            (Kind::Operator, _) => self.add_operands(parent),
            (Kind::Assign, Slot::Value) => self.add_increments(parent),
            _ => {}
        }
    }

    /// The strategies that the policy is summed with.
    fn add_operands(&mut self, sum: Node<'p>) {
        let operations = sum.subtree_except(|node| !node.is(Kind::Operator));
        operations.flat_map(Node::children).take(limits::FLOW_STEPS).for_each(|operand| self.add_value(operand, 1));
    }

    /// The strategies that are added later to the variable that holds the policy, as in `wait += noise`.
    fn add_increments(&mut self, assignment: Node<'p>) {
        let writes = assignment.get(Slot::Target).and_then(Node::declaration).into_iter().flat_map(Node::writes);
        let increments = writes.filter_map(Node::parent).filter(|write| write.is(Kind::Assign) && write.name() == "+");
        increments.filter_map(Node::value).take(limits::FLOW_STEPS).for_each(|added| self.add_value(added, 1));
    }

    /// A library call that takes the policy, with the builder calls that lead up to it.
    fn add_consumer(&mut self, call: Node<'p>) {
        let is_task = |receiver: &Node<'p>| !self.sites.index.runnables(*receiver).is_empty();
        self.usage.tasks.extend(call.receiver().filter(is_task));
        let chain = std::iter::successors(Some(call), |link| link.receiver()?.of_kind(Kind::Call));
        chain.for_each(|link| self.add_call(link));
    }

    /// `options.name = value`, or `options["name"] = value`.
    fn add_assignment(&mut self, target: Node<'p>) {
        let name = target.get(Slot::Key).unwrap_or(target).name();
        self.add(name, target.parent().unwrap_or(target), target.assigned());
    }

    fn add_call(&mut self, call: Node<'p>) {
        self.add_arguments(call);
        self.add_entries(call, 1);
    }

    /// `withDelay(1, 5)` and `withDelay(1)` may differ, so later arguments are `withDelay_2` and so on.
    fn add_arguments(&mut self, call: Node<'p>) {
        let name = last_segment(call.callee().map_or("", exported_name));
        self.add(name, call, call.arg(0));
        for (position, argument) in call.args().enumerate().take(MOST_ARGUMENTS).skip(1) {
            self.add(&format!("{name}_{}", position + 1), argument, Some(argument));
        }
    }

    /// The keywords of a call or the entries of a literal, with those of the objects and calls in it.
    fn add_entries(&mut self, holder: Node<'p>, depth: usize) {
        if depth > limits::CALL_HOPS || self.opened.contains(&holder) {
            return;
        }
        self.opened.push(holder);
        let items = holder.children().filter(|item| matches!(item.slot(), Slot::Arg | Slot::Item));
        for item in items.take(limits::FLOW_STEPS) {
            let Some(value) = (if item.is(Kind::Pair) { item.value() } else { Some(item) }) else { continue };
            if item.is(Kind::Pair) {
                self.add(item.name(), item, Some(value));
            } else if self.hides_options(item) {
                self.usage.hidden.push(item);
            }
            self.add_value(value, depth + 1);
        }
    }

    fn hides_options(&self, item: Node<'p>) -> bool {
        let is_named_so = item.parent() == Some(self.usage.anchor) && WORDS.delay.settings.ends(item.name());
        (is_spread(item) || is_named_so) && !self.is_visible(self.definition(item))
    }

    fn add_value(&mut self, value: Node<'p>, depth: usize) {
        let definition = self.definition(value);
        match definition.kind() {
            _ if definition == self.usage.anchor => {}
            Kind::Record | Kind::List => self.add_entries(definition, depth),
            Kind::Function => self.add_task(value),
            Kind::Call => {
                self.add_arguments(definition);
                self.add_entries(definition, depth);
            }
            _ => {}
        }
        if matches!(definition.kind(), Kind::Call | Kind::Name | Kind::Field) {
            self.records(definition).into_iter().for_each(|record| self.add_entries(record, depth));
            if !definition.is(Kind::Call) && !self.sites.index.runnables(definition).is_empty() {
                self.add_task(value);
            }
        }
        if value.is(Kind::Name) && !definition.is(Kind::Function) {
            let reads = value.declaration().into_iter().flat_map(Node::reads).take(limits::FLOW_STEPS);
            let members = reads.filter(|read| read.slot() == Slot::Object).filter_map(Node::parent);
            members.filter(|member| member.slot() == Slot::Target).for_each(|member| self.add_assignment(member));
        }
    }

    fn add_task(&mut self, task: Node<'p>) {
        if !self.usage.tasks.contains(&task) {
            self.usage.tasks.push(task);
        }
    }
}

//! Traces where a delay comes from, and says whether it differs between instances.

mod calls;
mod rounds;
mod value;
mod variables;
mod verdict;

use rustc_hash::FxHashMap;

pub use rounds::first_rounds;
pub use value::Value;
pub use verdict::{Traced, trace};

use super::sites::{Site, Sites};
use crate::limits;
use crate::models::WORDS;
use crate::view::{Kind, Node, Slot};

/// A call being followed, which gives its function's parameters their values.
#[derive(Clone, Copy)]
struct Frame<'p> {
    function: Node<'p>,
    call: Node<'p>,
    caller: Context,
}

/// A position in `Tracer::frames`; none outside any call.
type Context = Option<usize>;

pub struct Tracer<'a, 'p> {
    sites: &'a Sites<'p>,
    frames: Vec<Frame<'p>>,
    /// The writes being traced, which a growing value meets again.
    active: Vec<(Node<'p>, Context)>,
    /// Those of them that were met again.
    met_again: Vec<(Node<'p>, Context)>,
    known: FxHashMap<(Node<'p>, Context), Value<'p>>,
    /// Variables whose values are not to be traced, since they are known.
    given: Vec<(Node<'p>, Value<'p>)>,
    depth: usize,
    steps: usize,
    detours: usize,
    /// Ignore what a loop assigns after the wait.
    first_round: bool,
    /// Take every count of attempts to be 1.
    first_retry: bool,
    overflowed: bool,
}

impl<'a, 'p> Tracer<'a, 'p> {
    pub fn new(sites: &'a Sites<'p>) -> Self {
        Self {
            sites,
            frames: Vec::new(),
            active: Vec::new(),
            met_again: Vec::new(),
            known: FxHashMap::default(),
            given: Vec::new(),
            depth: 0,
            steps: 0,
            detours: 0,
            first_round: false,
            first_retry: false,
            overflowed: false,
        }
    }

    pub fn of(&mut self, node: Node<'p>) -> Value<'p> {
        self.value(node, None)
    }

    /// A site's delay, or first delay, in seconds.
    pub fn at_site(&mut self, site: &Site<'p>, argument: Option<Node<'p>>) -> Value<'p> {
        self.site_value(site, argument, None)
    }

    fn site_value(&mut self, site: &Site<'p>, argument: Option<Node<'p>>, context: Context) -> Value<'p> {
        if let Some(wrapper) = &site.wrapper {
            if wrapper.is_sliced {
                let whole = self.any(argument, context);
                return if whole.is_duration { whole } else { whole.scaled(None) };
            }
            let inside = self.enter(wrapper.function, site.call, context);
            return self.site_value(&wrapper.inner, wrapper.inner.delay, inside);
        }
        let value = argument.map_or_else(Value::fixed, |argument| self.value(argument, context));
        let unit = site.unit_named_by.map_or(site.unit.seconds(), |unit| self.value(unit, context).exact());
        if value.is_duration { value } else { value.scaled(unit) }
    }

    fn enter(&mut self, function: Node<'p>, call: Node<'p>, caller: Context) -> Context {
        self.frames.push(Frame { function, call, caller });
        Some(self.frames.len() - 1)
    }

    fn frames(&self, context: Context) -> impl Iterator<Item = Frame<'p>> {
        std::iter::successors(context.map(|at| self.frames[at]), |frame| frame.caller.map(|at| self.frames[at]))
    }

    /// Counts a step. Past a limit, it gives the value to make do with.
    fn step(&mut self, node: Node<'p>) -> Option<Value<'p>> {
        self.steps += 1;
        self.overflowed |= self.depth >= limits::DELAY_DEPTH;
        let past_steps = || (self.steps > limits::DELAY_STEPS).then(|| Value::unresolved(node));
        self.overflowed.then(|| Value::unknown(node)).or_else(past_steps)
    }

    fn value(&mut self, node: Node<'p>, context: Context) -> Value<'p> {
        if let Some(known) = self.known.get(&(node, context)) {
            return *known;
        }
        if let Some(cut_short) = self.step(node) {
            return cut_short;
        }
        self.depth += 1;
        let value = self.evaluate(node, context);
        self.depth -= 1;
        if !value.is_cyclic && self.detours < limits::DETOURS {
            self.known.insert((node, context), value);
        }
        value
    }

    /// Traces values that only matter if they turn out to be random. A few detours in, no more files are searched.
    fn detour(&mut self, trace: impl FnOnce(&mut Self) -> Value<'p>) -> Value<'p> {
        self.detours += 1;
        let value = trace(self);
        self.detours -= 1;
        value
    }

    fn any(&mut self, nodes: impl IntoIterator<Item = Node<'p>>, context: Context) -> Value<'p> {
        nodes.into_iter().fold(Value::empty(), |all, node| all.or(self.value(node, context)))
    }

    fn all(&mut self, nodes: impl IntoIterator<Item = Node<'p>>, context: Context) -> Value<'p> {
        let values: Vec<_> = nodes.into_iter().map(|node| self.value(node, context)).collect();
        values.into_iter().reduce(Value::and).unwrap_or_else(Value::fixed)
    }

    fn evaluate(&mut self, node: Node<'p>, context: Context) -> Value<'p> {
        match node.kind() {
            Kind::Number => node.number().map_or_else(Value::fixed, Value::number),
            Kind::Constant if node.name() == "null" => Value { may_be_null: true, ..Value::empty() },
            Kind::Constant | Kind::This | Kind::Type => Value::fixed(),
            Kind::Text => text(node),
            Kind::Name | Kind::Field => self.named(node, context),
            Kind::Call => self.call(node, context),
            Kind::Index => self.indexed(node, context),
            Kind::Operator => self.operation(node, context),
            Kind::Cast if WORDS.delay.integers.has(node.name()) => self.any(node.value(), context).truncated(node),
            Kind::Assign if node.name() == "+" => Value { growth: Some(node), ..Value::fixed() },
            Kind::Cast | Kind::Pair | Kind::Assign => self.any(node.value(), context),
            Kind::List => {
                let items = self.any(node.all(Slot::Item), context);
                let steps_up = items.range.is_some() && items.exact().is_none();
                Value { growth: items.growth.or(steps_up.then_some(node)), ..items }
            }
            Kind::Record => Value { range: None, ..self.all(node.all(Slot::Item), context) },
            Kind::Function => self.any(node.results(), context),
            Kind::Loop => self.any(node.get(Slot::Body), context),
            Kind::Block | Kind::Branch | Kind::Match | Kind::Select => self.any(node.outcomes(), context),
            Kind::Return | Kind::Break | Kind::Continue | Kind::Throw => Value::empty(),
            // A type that is passed, as in `make(map[string]int)`.
            Kind::Opaque if node.size() == 1 && node.slot() == Slot::Arg => Value::fixed(),
            Kind::Opaque | Kind::Receive => Value::unresolved(node),
            _ => Value::unknown(node),
        }
    }

    fn operation(&mut self, node: Node<'p>, context: Context) -> Value<'p> {
        let mut operands = node.children();
        let Some(first) = operands.next() else { return Value::fixed() };
        let left = self.value(first, context);
        match (node.name(), first.later_siblings().next()) {
            ("-", None) => Value::number(0.0).computed(left, |_, b| -b),
            ("~", None) if first.name() == "~" => self.any(first.children(), context).truncated(node),
            ("|" | ">>" | ">>>", Some(zero)) if zero.number() == Some(0.0) => left.truncated(node),
            ("..", Some(end)) => {
                let ends = left.or(self.value(end, context));
                Value { growth: ends.growth.or(node.fills(Slot::Source, Kind::Loop).map(|_| node)), ..ends }
            }
            (symbol, _) => {
                operands.fold(left, |left, right| left.arithmetic(symbol, self.value(right, context), node, right))
            }
        }
    }
}

/// A number, or a length such as `30s`.
pub fn written_length<'p>(written: &str) -> Option<Value<'p>> {
    let (digits, unit) =
        written.split_at(written.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(written.len()));
    let number = digits.parse::<f64>().ok()?;
    Some(match unit.trim() {
        "" => Value::number(number),
        "s" => Value::seconds(number),
        "m" => Value::seconds(number * 60.0),
        "h" => Value::seconds(number * 3600.0),
        unit => Value::seconds(number * WORDS.units.get(unit)?),
    })
}

/// A string may also be a placeholder, or the name of a header or variable.
fn text(node: Node<'_>) -> Value<'_> {
    let written = node.name().trim();
    written_length(written).unwrap_or_else(|| match written.contains('{') && WORDS.delay.random.is_in(written) {
        true => Value::random(node, None),
        false => Value { is_dated: false, growth: None, ..variables::opaque(node) },
    })
}

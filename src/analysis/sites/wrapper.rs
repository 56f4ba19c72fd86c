//! The project's own `sleep(ms)` functions, whose callers are the sites.

use std::cell::LazyCell;
use std::sync::Arc;

use super::{Site, Sites};
use crate::analysis::calls;
use crate::index::{Referent, Shape};
use crate::limits;
use crate::models::{Entry, Idioms, WORDS, WaitKind};
use crate::view::{Flags, Kind, Node, Slot};

/// A function that does nothing but wait for about as long as a parameter says.
#[derive(Debug)]
pub struct Wrapper<'p> {
    pub function: Node<'p>,
    pub parameter: Node<'p>,
    pub inner: Site<'p>,
    /// It sleeps in slices until the parameter's time is over.
    pub is_sliced: bool,
}

const LARGEST_WRAPPER_NODES: usize = 220;
const LOCALS_FOLLOWED: usize = 4;

/// The parameter of `function` that an expression is made from, unless it is a count of attempts.
fn source_parameter<'p>(expression: Node<'p>, function: Node<'p>) -> Option<Node<'p>> {
    parameter_behind(expression, function, LOCALS_FOLLOWED, &mut Vec::new())
}

/// `tried` holds the locals that led nowhere, each with the hops that were left.
fn parameter_behind<'p>(
    expression: Node<'p>,
    function: Node<'p>,
    hops: usize,
    tried: &mut Vec<(Node<'p>, usize)>,
) -> Option<Node<'p>> {
    let is_power = |node: Node| {
        matches!(node.name(), "**" | "<<") || node.is(Kind::Call) && WORDS.delay.powers.has(node.callee_name())
    };
    if expression.subtree().any(is_power) {
        return None;
    }
    let is_whole = |name: &Node| {
        name.is(Kind::Name) && name.fills(Slot::Object, Kind::Field).is_none_or(|field| field.slot() == Slot::Callee)
    };
    let variables: Vec<_> = expression
        .subtree()
        .filter(is_whole)
        .filter_map(Node::declaration)
        .filter(|variable| function.contains(*variable))
        .collect();
    let counts_attempts = |name: &str| WORDS.role.attempts.is_in(name) && !WORDS.delay.lengths.is_in(name);
    if variables.iter().any(|variable| counts_attempts(variable.name())) {
        return None;
    }
    variables.into_iter().find_map(|variable| match variable.slot() {
        Slot::Param => Some(variable).filter(|variable| variable.parent() == Some(function)),
        _ if hops == 0 || tried.iter().any(|&(local, left)| local == variable && left >= hops) => None,
        _ => {
            tried.push((variable, hops));
            variable
                .writes()
                .filter_map(Node::assigned)
                .find_map(|value| parameter_behind(value, function, hops - 1, tried))
        }
    })
}

fn names_a_length(call: Node) -> bool {
    let mut given = call.args().filter(|it| !it.is(Kind::Function)).flat_map(Node::own_nodes);
    given.any(|node| node.is(Kind::Number) || WORDS.delay.lengths.is_in(node.name()))
}

/// Whether a call only helps to work out one of these delays.
fn feeds(call: Node, delays: &[Node]) -> bool {
    let target = call.statement().get(Slot::Target);
    delays
        .iter()
        .any(|delay| delay.contains(call) || target.is_some_and(|it| delay.occurrences(it.name()).next().is_some()))
}

/// Whether the code at `node` runs as part of a call of `function`: directly, or in a promise or future that it makes.
fn runs_with(node: Node, function: Node) -> bool {
    let idioms = Idioms::of(node.view.language);
    let mut between = node.ancestors().take_while(|outer| *outer != function).filter(|outer| outer.is(Kind::Function));
    between.all(|inner| match inner.fills(Slot::Arg, Kind::Call) {
        Some(call) => idioms.promises.has(call.callee_name()),
        None => inner.has(Flags::ASYNC),
    })
}

/// Whether a function waits for an alarm that it sets, or hands it to its caller to wait for.
fn is_waited_for(alarm: &Site, function: Node) -> bool {
    alarm.at.fills(Slot::Value, Kind::Return).is_some()
        || function.own_nodes().any(|node| node.is(Kind::Receive) && !node.precedes(alarm.at))
}

/// The parameter that says for how long a loop goes on.
fn bounding_parameter<'p>(repetition: Node<'p>, function: Node<'p>) -> Option<Node<'p>> {
    let counted = repetition.get(Slot::Source).filter(|source| !source.is(Kind::Name));
    let mut bounds = counted.into_iter().chain(repetition.own_nodes().filter(|it| it.is_ordering()));
    bounds.find_map(|bound| source_parameter(bound, function))
}

impl<'p> Site<'p> {
    /// A call of `function`, taken for the wait that it leads to.
    pub fn through(call: Node<'p>, function: Node<'p>, parameter: Node<'p>, inner: Self) -> Self {
        Self::wrapped(call, Arc::new(Wrapper { function, parameter, inner, is_sliced: false }))
    }

    fn wrapped(call: Node<'p>, wrapper: Arc<Wrapper<'p>>) -> Self {
        // A decorator may supply the first arguments.
        let shifted = || {
            call.args()
                .last()
                .filter(|_| wrapper.function.get(Slot::Decorator).is_some() && wrapper.parameter.value().is_none())
        };
        let (delay, unit) = (call.argument_for(wrapper.parameter).or_else(shifted), wrapper.inner.unit);
        let (first, work, unit_named_by) = Default::default();
        Self { call, at: call, kind: WaitKind::Sleep, delay, first, work, unit, unit_named_by, wrapper: Some(wrapper) }
    }

    /// The parameter of `function` that its delay is made from.
    pub fn source_parameter(&self, function: Node<'p>) -> Option<Node<'p>> {
        let is_length = |name: &Node| name.is(Kind::Name) && !WORDS.role.attempts.has(name.name());
        self.delay?.subtree().filter(is_length).find_map(|name| source_parameter(name, function))
    }
}

impl<'p> Sites<'p> {
    /// The project's functions that a call may give a length of time to wait for.
    pub fn helpers_called_by(&self, call: Node<'p>) -> Vec<Node<'p>> {
        let is_path = |callee: &Node| callee.size() <= 2 && matches!(callee.kind(), Kind::Name | Kind::Field);
        let may_wait = |callee: &Node<'p>| {
            call.view.has_function(callee.name())
                || self.index.likely_origins(*callee).iter().any(|path| self.has_sleep_word(path, call))
        };
        let callee =
            call.callee().filter(|_| call.is(Kind::Call) && names_a_length(call)).filter(is_path).filter(may_wait);
        callee.map_or_else(Vec::new, |callee| self.bodies_that_may_wait(call, self.index.referents(callee)))
    }

    /// Overriding methods are looked for only under the name of a sleep, since that search reads the whole project.
    fn bodies_that_may_wait(&self, call: Node<'p>, referents: Vec<Referent<'p>>) -> Vec<Node<'p>> {
        let functions = referents
            .into_iter()
            .filter_map(|it| if let Referent::Function(function) = it { Some(function) } else { None });
        match WORDS.delay.sleeps.is_in(call.callee_name()) {
            true => functions.flat_map(|function| self.index.bodies(function)).collect(),
            false => functions.filter(|function| function.get(Slot::Body).is_some()).collect(),
        }
    }

    pub fn is_wrapper(&self, function: Node<'p>) -> bool {
        self.wrapper(function, 0).is_some()
    }

    /// Whether `site` is how a function sleeps for its callers.
    pub fn wraps(&self, function: Node<'p>, site: &Site<'p>) -> bool {
        let parameter = site.delay.and_then(Node::declaration).and_then(Node::as_parameter);
        self.is_wrapper(function)
            || WORDS.delay.plain_sleeps.has(function.label()) && parameter.and_then(Node::parent) == Some(function)
    }

    fn wrapper(&self, function: Node<'p>, depth: usize) -> Option<Arc<Wrapper<'p>>> {
        if depth >= limits::CALL_HOPS
            || function.size() > LARGEST_WRAPPER_NODES
            || function.get(Slot::Param).is_none()
            || function.label().is_empty()
            || function.own_nodes().any(|node| node.is(Kind::Return) && node.has(Flags::YIELDS))
        {
            return None;
        }
        self.wrappers.get(&(function, depth), || self.find_wrapper(function, depth).map(Arc::new))
    }

    fn find_wrapper(&self, function: Node<'p>, depth: usize) -> Option<Wrapper<'p>> {
        let calls = || function.subtree().filter(|node| node.is(Kind::Call) && !node.has(Flags::MACRO));
        let from_parameter = |value: Node<'p>| source_parameter(value, function);
        let is_plain = |call: Node<'p>| {
            calls::is_incidental(call) || calls::by_names(call, call.callee_name(), &[]).0 == calls::Effect::Nothing
        };
        let first_other = LazyCell::new(|| calls().find(|call| !is_plain(*call)));
        // Asked first, since resolving a call may parse other files.
        let may_only_wait = |wait: &Node<'p>| {
            let is_part_of_it = |call: Node<'p>| call.contains(*wait) || wait.contains(call);
            first_other.is_none_or(is_part_of_it)
                && wait.args().any(|it| from_parameter(it).is_some())
                && calls().all(|call| is_part_of_it(call) || is_plain(call))
        };
        let site =
            |call| self.modelled_site(call).or_else(|| self.wrapper_site(Some(call).filter(may_only_wait)?, depth + 1));
        let mut waits = calls().filter_map(site).filter(|site| {
            (site.sleeps() || site.kind == WaitKind::Alarm && is_waited_for(site, function))
                && runs_with(site.at, function)
        });
        let (inner, parameter, is_sliced) = waits.find_map(|inner| {
            let slicing = inner.at.loops().next();
            let parameter =
                slicing.map_or_else(|| from_parameter(inner.delay?), |it| bounding_parameter(it, function))?;
            Some((inner, parameter, slicing.is_some()))
        })?;
        let sounds_like_sleep = WORDS.delay.sleeps.is_in(function.label());
        let is_work = |call: Node<'p>| {
            let is_given = call
                .callee()
                .and_then(Node::declaration)
                .is_some_and(|it| it.slot() == Slot::Param && it.parent() == Some(function));
            let is_own = call.contains(inner.call) || inner.call.contains(call) || feeds(call, inner.delay.as_slice());
            let is_excused = sounds_like_sleep && !is_sliced && !WORDS.reach.verbs.starts(call.callee_name());
            is_given && call.arg(0).is_none() && !is_sliced
                || call.callee_name() == function.label() && call != inner.call
                || !is_own && !is_excused && self.modelled_site(call).is_none() && calls::is_work(&self.index, call)
        };
        // One that says whether something came about, in its result, is there to await that.
        let awaits = is_sliced && !sounds_like_sleep && function.own_nodes().any(|it| it.is(Kind::Throw))
            || is_sliced && function.all(Slot::Param).count() > 2;
        let is_followed_by_loop = function.subtree().any(|it| it.is(Kind::Loop) && inner.at.precedes(it));
        // One that doubles a field from call to call is a backoff of its own.
        let doubles = |step: Node| {
            step.get(Slot::Target).is_some_and(|it| it.is(Kind::Field))
                && step.subtree().any(|it| matches!(it.kind(), Kind::Assign | Kind::Operator) && it.name() == "*")
        };
        let backs_off = function.own_nodes().filter(|it| it.is(Kind::Assign)).any(doubles);
        (!awaits && !backs_off && !is_followed_by_loop && !calls().any(is_work)).then_some(Wrapper {
            function,
            parameter,
            inner,
            is_sliced,
        })
    }

    pub fn wrapper_site(&self, call: Node<'p>, depth: usize) -> Option<Site<'p>> {
        if !self.may_call_wrapper(call) {
            return None;
        }
        let bodies = self.bodies_that_may_wait(call, self.index.targets(call));
        let Some(wrapper) = bodies.iter().find_map(|&body| self.wrapper(body, depth)) else {
            return self.opaque_sleep(call, &bodies);
        };
        Some(Site::wrapped(call, wrapper))
    }

    /// A call of the project's own `sleep`, built on something that the models do not know.
    fn opaque_sleep(&self, call: Node<'p>, bodies: &[Node<'p>]) -> Option<Site<'p>> {
        let is_plain = |body: &Node| {
            !WORDS.delay.random.is_in_any(body.subtree().map(Node::name))
                && body.get(Slot::Param).is_some_and(|first| !WORDS.role.attempts.is_in(first.name()))
        };
        let mut entries = self
            .index
            .model(call)
            .named(call.callee_name())
            .filter(|_| WORDS.delay.plain_sleeps.has(call.callee_name()) && bodies.iter().all(is_plain));
        entries.find_map(|(_, entry)| if let Entry::Wait(model) = entry { self.fitted(call, model) } else { None })
    }

    /// Keeps the search for wrappers from parsing the file of every function that is called.
    fn may_call_wrapper(&self, call: Node<'p>) -> bool {
        let Some(callee) = call.callee().filter(|callee| !call.has(Flags::CONSTRUCTS) && !callee.name().is_empty())
        else {
            return false;
        };
        let is_path = callee.subtree().all(|part| matches!(part.kind(), Kind::Name | Kind::Field | Kind::This));
        let is_continued = call
            .fills(Slot::Object, Kind::Field)
            .is_some_and(|it| Idioms::of(call.view.language).continues.has(it.name()));
        let discards_result =
            is_continued || call.has(Flags::AWAITED) || matches!(call.slot(), Slot::Item | Slot::Test | Slot::Body);
        if WORDS.delay.sleeps.is_in(callee.name()) {
            return WORDS.delay.sleeps.has(callee.name()) || discards_result || call.arg(0).is_some();
        }
        if !is_path || call.arg(0).is_none() || callee.size() > 3 {
            return false;
        }
        call.view.has_function(callee.name()) && (discards_result || call.enclosing(Kind::Loop).is_some())
            || discards_result
                && (call.enclosing(Kind::Loop).is_some() || call.args().count() <= 2 && names_a_length(call))
                && self.index.likely_origins(callee).iter().any(|path| self.has_sleep_word(path, call))
    }

    fn has_sleep_word(&self, path: &Arc<str>, from: Node<'p>) -> bool {
        self.sleepy_files.get(path, || {
            let entries = || self.index.model(from).entries().filter(|entry| matches!(entry, Entry::Wait(_)));
            let sleeps = |text: &str| {
                entries().any(|entry| entry.names().any(|name| Shape::Use.occurs(text, name)) && entry.applies_to(text))
            };
            self.index.with_text(path, from.view.language, sleeps) == Some(true)
        })
    }
}

//! The project's own `sleep(ms)` functions, whose callers are the sites.

use std::sync::Arc;

use super::{Site, Sites};
use crate::index::{Referent, Shape};
use crate::limits;
use crate::models::{Entry, WORDS, WaitKind};
use crate::view::{Flags, Kind, Node, Slot};

/// A function that does nothing but wait for about as long as a parameter says.
#[derive(Debug)]
pub struct Wrapper<'p> {
    pub function: Node<'p>,
    pub parameter: Node<'p>,
    pub inner: Site<'p>,
}

const LARGEST_WRAPPER_NODES: usize = 220;
const LOCALS_FOLLOWED: usize = 4;

/// The parameter of `function` that an expression is made from, unless it is a count of attempts.
fn source_parameter<'p>(expression: Node<'p>, function: Node<'p>, hops: usize) -> Option<Node<'p>> {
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
        _ => variable
            .writes()
            .filter_map(Node::assigned)
            .find_map(|value| source_parameter(value, function, hops.checked_sub(1)?)),
    })
}

/// Whether a call in a would-be wrapper does more than compute, log or cancel the wait.
fn is_work<'p>(call: Node<'p>, wait: Node<'p>, delays: &[Node<'p>], owner: Node<'p>, sounds_like_sleep: bool) -> bool {
    let name = call.callee_name();
    let feeds_the_delay = delays.iter().any(|delay| {
        delay.contains(call)
            || call
                .statement()
                .get(Slot::Target)
                .is_some_and(|target| delay.occurrences(target.name()).next().is_some())
    });
    let runs_a_parameter = call
        .callee()
        .and_then(Node::declaration)
        .is_some_and(|callee| callee.slot() == Slot::Param && callee.parent() == Some(owner));
    let is_plumbing = WORDS.reach.inert.has(name)
        || WORDS.delay.passes.has(name)
        || WORDS.delay.random.is_in(name)
        || WORDS.role.stop.is_in(name)
        || WORDS.reach.housekeeping.has(name)
        || WORDS.role.failure.is_in(name)
        || WORDS.delay.sleeps.is_in(name)
        || call.contains(wait);
    runs_a_parameter || !(feeds_the_delay || is_plumbing || sounds_like_sleep && !WORDS.reach.verbs.starts(name))
}

impl<'p> Sites<'p> {
    pub fn is_wrapper(&self, function: Node<'p>) -> bool {
        self.wrapper(function, 0).is_some()
    }

    fn wrapper(&self, function: Node<'p>, depth: usize) -> Option<Arc<Wrapper<'p>>> {
        if depth >= limits::CALL_HOPS
            || function.size() > LARGEST_WRAPPER_NODES
            || function.get(Slot::Param).is_none()
            || function.label().is_empty()
        {
            return None;
        }
        self.wrappers.get(&(function, depth), || {
            let calls = || function.subtree().filter(|node| node.is(Kind::Call) && !node.has(Flags::MACRO));
            let passes_a_parameter =
                |call: &Node<'p>| call.args().any(|arg| source_parameter(arg, function, LOCALS_FOLLOWED).is_some());
            let sounds_like_sleep = WORDS.delay.sleeps.is_in(function.label());
            let works_beside = |wait: Node<'p>, delays: &[Node<'p>], owner: Node<'p>| {
                calls().any(|call| call != wait && is_work(call, wait, delays, owner, sounds_like_sleep))
            };
            // Asked first, since resolving a call may parse other files.
            let may_only_wait = |call: &Node<'p>| !works_beside(*call, &Vec::from_iter(call.args()), call.owner());
            let through_a_wrapper = |call| self.wrapper_site(Some(call).filter(may_only_wait)?, depth + 1);
            let site = |call| self.modelled_site(call).or_else(|| through_a_wrapper(call));
            let inner = calls()
                .filter(passes_a_parameter)
                .find_map(site)
                .filter(|site| site.sleeps() || site.kind == WaitKind::Alarm)?;
            let parameter = source_parameter(inner.delay?, function, LOCALS_FOLLOWED)?;
            let mut loops = function.subtree().filter(|node| node.is(Kind::Loop));
            let repeats = loops.any(|repetition| !repetition.precedes(inner.at) && !inner.at.contains(repetition));
            (!works_beside(inner.call, inner.delay.as_slice(), inner.at.owner())
                && !repeats
                && (inner.at.owner() == function
                    || inner.at.owner().has(Flags::ASYNC) && inner.at.owner().slot() != Slot::Arg))
                .then(|| Arc::new(Wrapper { function, parameter, inner }))
        })
    }

    pub fn wrapper_site(&self, call: Node<'p>, depth: usize) -> Option<Site<'p>> {
        if !self.may_call_wrapper(call) {
            return None;
        }
        let functions = self
            .index
            .targets(call)
            .into_iter()
            .filter_map(|referent| if let Referent::Function(function) = referent { Some(function) } else { None });
        let bodies: Vec<_> = functions.flat_map(|function| self.index.bodies(function)).collect();
        let Some(wrapper) = bodies.iter().find_map(|&body| self.wrapper(body, depth)) else {
            return self.opaque_sleep(call, &bodies);
        };
        let (delay, unit) = (call.argument_for(wrapper.parameter), wrapper.inner.unit);
        Some(Site {
            call,
            at: call,
            kind: WaitKind::Sleep,
            delay,
            first: None,
            work: None,
            unit,
            unit_named_by: None,
            wrapper: Some(wrapper),
        })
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
        let discards_result = call.has(Flags::AWAITED) || matches!(call.slot(), Slot::Item | Slot::Test | Slot::Body);
        let names_a_length = || {
            call.args()
                .flat_map(Node::own_nodes)
                .any(|node| node.is(Kind::Number) || WORDS.delay.lengths.is_in(node.name()))
        };
        if WORDS.delay.sleeps.is_in(callee.name()) {
            return WORDS.delay.sleeps.has(callee.name()) || discards_result || call.arg(0).is_some();
        }
        if !is_path || !discards_result || call.arg(0).is_none() || callee.size() > 3 {
            return false;
        }
        call.view.has_function(callee.name())
            || (call.enclosing(Kind::Loop).is_some() || call.args().count() <= 2 && names_a_length())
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

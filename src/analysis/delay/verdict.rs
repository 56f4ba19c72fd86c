//! From a traced value to the answer that rules read.

use super::{Tracer, Value};
use crate::analysis::calls;
use crate::analysis::sites::{Site, Sites};
use crate::models::WORDS;
use crate::view::{Kind, Node, Slot};
use crate::wait::{Answer, Delay, NARROW_SHARE, Weakness};

/// A delay in seconds, with the verdict on it.
#[derive(Clone, Debug)]
pub struct Traced<'p> {
    pub value: Value<'p>,
    pub answer: Answer<Delay>,
    /// The trace stopped at its depth limit.
    pub overflowed: bool,
}

const NARROW_SECONDS: f64 = 1.0;

impl<'p> Traced<'p> {
    pub fn new(value: Value<'p>) -> Self {
        Self { value, answer: answer(&value), overflowed: false }
    }

    pub fn overruled(self, delay: Delay, by: Node<'p>, why: &str) -> Self {
        Self { answer: Answer::new(delay, [by.says(why)]), ..self }
    }

    /// The same delay, as the first of waits that are otherwise random.
    pub fn into_fixed_first(self) -> Self {
        Self { answer: Answer::new(Delay::FixedFirst, self.answer.evidence), ..self }
    }
}

fn answer(value: &Value) -> Answer<Delay> {
    let because = |delay, node: Node, text: &str| Answer::new(delay, [node.says(text)]);
    let is_narrow = value
        .range
        .is_some_and(|(low, high)| high > low && high - low < NARROW_SECONDS && high - low < low * NARROW_SHARE);
    match *value {
        Value { draw: Some(draw), .. } if is_narrow && value.instance.is_none() && !value.has_fixed_path => {
            because(Delay::Weak(Weakness::Narrow), draw, "this range is too narrow to matter")
        }
        Value { draw: Some(draw), has_fixed_path: true, .. } => {
            because(Delay::Switchable, draw, "random here, but another path is not")
        }
        Value { draw: Some(draw), .. } => because(Delay::Random, draw, "the randomness comes from here"),
        Value { instance: Some(id), .. } => because(Delay::PerInstance, id, "this differs between instances"),
        Value { unknown: Some(node), .. } | Value { unresolved: Some(node), boundary: None, server: None, .. } => {
            because(Delay::Unknown, node, "this could not be followed")
        }
        Value { weak: Some((Weakness::ConstantSeed, seed)), .. } => {
            because(Delay::Weak(Weakness::ConstantSeed), seed, "the seed is a constant")
        }
        Value { weak: Some((weakness, cast)), .. } => {
            because(Delay::Weak(weakness), cast, "this drops the random part")
        }
        Value { boundary: Some(node), .. } => because(Delay::Boundary, node, "computed up to a boundary of the clock"),
        Value { phase: Some(node), .. } => because(Delay::Unknown, node, "it depends on the time of day"),
        Value { server: Some(node), has_own_path: false, .. } => {
            because(Delay::ServerDirected, node, "the server says how long to wait")
        }
        Value { is_empty: true, .. } | Value { is_timed: true, is_dated: true, expiry: None, .. } => {
            Answer::new(Delay::Unknown, None)
        }
        Value { growth: Some(node), is_timed: false, .. } => because(Delay::Growing, node, "the delay grows here"),
        Value { expiry: Some(node), .. } => because(Delay::Fixed, node, "every instance is given the same lifetime"),
        Value { origin, .. } => Answer::new(Delay::Fixed, origin.map(|node| node.says("the delay comes from here"))),
    }
}

/// The verdict on one of a site's delay arguments.
pub fn trace<'p>(sites: &Sites<'p>, site: &Site<'p>, argument: Option<Node<'p>>) -> Traced<'p> {
    let mut tracer = Tracer::new(sites);
    let traced = Traced::new(tracer.at_site(site, argument));
    let traced = Traced { overflowed: tracer.overflowed, ..traced };
    // `(long) (random() * 2 ** (failures - 1) + 1)` is random only from the second retry on.
    if traced.value.draw.and(traced.value.growth).is_some() {
        let first = Tracer { first_retry: true, ..Tracer::new(sites) }.at_site(site, argument);
        if let (None, Some((Weakness::Truncated, cast)), Some((_, high))) = (first.draw, first.weak, first.range)
            && high > 0.0
        {
            let first = Traced::new(Value { range: Some((high, high)), ..first });
            return first.overruled(Delay::FixedFirst, cast, "at the first retry, this drops the random part");
        }
    }
    match traced.answer.value {
        Delay::Switchable if site.at.enclosing(Kind::Loop).is_some() => {
            let first = Tracer { first_round: true, ..Tracer::new(sites) }.at_site(site, argument);
            let is_fixed = answer(&first).value == Delay::Fixed && first.exact() != Some(0.0);
            if is_fixed { Traced::new(first).into_fixed_first() } else { traced }
        }
        Delay::Fixed | Delay::Growing => match unused_draw(sites, site) {
            Some(draw) => traced.overruled(Delay::Weak(Weakness::Unused), draw, "drawn, but not waited for"),
            None => traced,
        },
        _ => traced,
    }
}

/// A random variable just above the wait that is named for jitter, and at most logged.
fn unused_draw<'p>(sites: &Sites<'p>, site: &Site<'p>) -> Option<Node<'p>> {
    let statements = site.at.statement().earlier_siblings().take(crate::limits::NEIGHBOUR_STATEMENTS);
    let is_logged = |read: Node<'p>| {
        let calls = || read.ancestors().filter(|it| it.is(Kind::Call));
        calls().any(calls::is_logging) && calls().all(|call| sites.site(call).is_none())
    };
    statements.filter(|statement| statement.is(Kind::Assign)).find(|statement| {
        let Some(variable) = statement.get(Slot::Target).and_then(Node::declaration) else { return false };
        let is_made_of_the_delay = site
            .delay
            .is_some_and(|delay| delay.identifiers().any(|name| statement.occurrences(name).next().is_some()));
        let sounds_like_jitter = WORDS.delay.random.is_in(variable.name())
            || WORDS.delay.lengths.is_in(variable.name())
            || is_made_of_the_delay;
        sounds_like_jitter
            && !variable.owner().is(Kind::Module)
            && variable.reads().all(is_logged)
            && Tracer::new(sites).of(*statement).draw.is_some()
    })
}

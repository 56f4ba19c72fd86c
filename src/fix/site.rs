//! Fixes for a sleep or timer that the code calls itself.

use super::dialects::{self, Length, Precision};
use super::{FEWEST_WHOLE_UNITS, Factor, Patch};
use crate::analysis::{Amount, Site};
use crate::finding::Fix;
use crate::index::Index;
use crate::models::{Unit, WORDS, WaitKind};
use crate::view::{Node, Slot};
use crate::wait::{Delay, Wait, Weakness};

pub fn plan<'p>(index: &Index<'p>, wait: &Wait, site: &Site<'p>, amount: Amount, factor: Factor) -> Fix {
    let (mut patch, dialect) = (Patch::new(index, site.call), dialects::of(site.call));
    let factor = if matches!(site.kind, WaitKind::Repeat | WaitKind::Ticker) { factor.for_reuse() } else { factor };
    let Some(delay) = site.delay else {
        patch.doubt("the call takes its delay from a default");
        let description = "pass a delay with a random part, or add one inside the helper".into();
        return Fix { code: dialect.scaled_sample(factor), ..patch.finish(description) };
    };
    let length = length(site, delay, amount);
    let mut description = factor.describe("wait", wait.seconds);
    if let Delay::Weak(weakness) = wait.delay.value {
        description = format!("{}, or {description}", cure(weakness));
    }
    doubt(wait, site, &length).into_iter().for_each(|doubt| patch.doubt(doubt));
    match (wait.delay.value, site.first) {
        (Delay::FixedFirst, Some(first)) => dialect.scale_first(&mut patch, first, &length, factor),
        (Delay::Fixed | Delay::Growing, Some(first)) => {
            dialect.scale_schedule(&mut patch, first, &length, factor);
            description += if amount.is_a_deadline { "" } else { ", and start at a random point" };
        }
        _ => dialect.scale(&mut patch, &length, factor),
    }
    let is_drawn_each_time = !matches!(site.kind, WaitKind::Repeat | WaitKind::Ticker);
    Fix { effect: factor.effect().filter(|_| is_drawn_each_time), ..patch.finish(description) }
}

fn length<'p>(site: &Site<'p>, node: Node<'p>, amount: Amount) -> Length<'p> {
    let declared = site.parameter().and_then(|parameter| parameter.get(Slot::Type)).map(Node::name);
    let is_whole = declared.is_some_and(|name| WORDS.delay.integers.has(name));
    let precision = if is_whole { Precision::Whole } else { Precision::of(site.unit, Precision::Fraction) };
    Length { node, unit_named_by: site.unit_named_by, declared, precision, amount }
}

fn doubt(wait: &Wait, site: &Site, length: &Length) -> Option<&'static str> {
    let is_coarse = length.node.number().map_or(site.unit != Unit::Ms, |count| count < FEWEST_WHOLE_UNITS);
    match wait.delay.value {
        Delay::Boundary => Some("running on the boundary may be the point"),
        Delay::Weak(_) => Some("the jitter that is there should be mended, not added to"),
        Delay::FixedFirst if wait.seconds.is_some_and(|seconds| seconds * 1e3 < FEWEST_WHOLE_UNITS) => {
            Some("the first wait is too short to spread, so draw it from a whole period or start at once")
        }
        _ if length.precision == Precision::Whole && is_coarse => {
            Some("the helper takes whole units, which may be too coarse to spread")
        }
        _ if site.unit == Unit::Duration && WORDS.delay.moments.is_in(site.call.callee_name()) => {
            Some("the argument is a moment, so the random part belongs in the length added to it")
        }
        _ => None,
    }
}

fn cure(weakness: Weakness) -> &'static str {
    match weakness {
        Weakness::ConstantSeed => "let the system seed the generator",
        Weakness::Truncated => "multiply the fraction before cutting it to an integer",
        Weakness::Narrow => "widen the random range",
        Weakness::Unused => "wait for the value that was drawn",
        Weakness::Capped => "apply the cap first and the jitter after it",
    }
}

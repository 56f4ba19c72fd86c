//! Turns a finding in source code into text edits. Nothing here writes to a file.

mod dialects;
mod factor;
mod library;
mod options;
mod patch;
mod schedule;

use dialects::{Dialect, Length, Precision};
use factor::Factor;
use patch::Patch;

use crate::analysis::{Analysed, Site, Subject};
use crate::finding::Fix;
use crate::index::Index;
use crate::models::{Unit, WORDS};
use crate::view::{Node, Slot};
use crate::wait::{Delay, Weakness};

/// Below this many units, rounding to whole ones would lose most of the spread.
const FEWEST_WHOLE_UNITS: f64 = 10.0;

/// The fix for a wait that lacks jitter.
pub fn plan<'p>(index: &Index<'p>, analysed: &Analysed<'p>) -> Fix {
    let factor = Factor::for_wait(analysed, index.files.settings.fix);
    match &analysed.subject {
        Subject::Site(site) => at_site(index, analysed, site, factor),
        Subject::Library(usage) => library::plan(index, analysed, usage, factor),
        &Subject::Lifetime { call, ttl, unit, unit_named_by } => {
            let mut patch = Patch::new(index, call);
            let length = Length {
                node: ttl,
                unit_named_by,
                declared: None,
                precision: Precision::of_unit(unit, Precision::Whole),
                amount: analysed.amount,
            };
            if unit == Unit::S && unit_named_by.is_none() && !analysed.amount.is_duration {
                match analysed.wait.seconds {
                    Some(seconds) if seconds < FEWEST_WHOLE_UNITS => {
                        patch.doubt("the lifetime is too short to spread in whole seconds")
                    }
                    None => patch.doubt("the lifetime's type and size are not known"),
                    Some(_) => {}
                }
            }
            dialects::of(call).scale(&mut patch, &length, factor);
            patch.finish(factor.describe("lifetime", analysed.wait.seconds))
        }
    }
}

fn at_site<'p>(index: &Index<'p>, analysed: &Analysed<'p>, site: &Site<'p>, factor: Factor) -> Fix {
    let (mut patch, dialect, wait) = (Patch::new(index, site.call), dialects::of(site.call), &analysed.wait);
    let declared = site.parameter().and_then(|parameter| parameter.get(Slot::Type)).map(Node::name);
    let Some(delay) = site.delay else {
        patch.doubt("the call takes its delay from a default");
        return patch.finish("pass a delay with a random part, or add one inside the helper".into());
    };
    let whole = if declared.is_some_and(|name| WORDS.delay.integers.has(name)) {
        Precision::Whole
    } else {
        Precision::Fraction
    };
    let length = Length {
        node: delay,
        unit_named_by: site.unit_named_by,
        declared,
        precision: Precision::of_unit(site.unit, whole),
        amount: analysed.amount,
    };
    if whole == Precision::Whole
        && wait.seconds.zip(delay.number()).map_or(site.unit != Unit::Ms, |(_, count)| count < FEWEST_WHOLE_UNITS)
    {
        patch.doubt("the helper takes whole units, which may be too coarse to spread");
    }
    if WORDS.delay.moments.is_in(site.call.callee_name()) && site.unit == Unit::Duration {
        patch.doubt("the argument is a moment, so the random part belongs in the length added to it");
    }
    let mut description = factor.describe("wait", wait.seconds);
    match (wait.delay.value, site.first) {
        (Delay::FixedFirst, Some(first)) => dialect.scale(&mut patch, &Length { node: first, ..length }, factor),
        (Delay::Fixed | Delay::Growing, Some(first)) => {
            dialect.scale_schedule(&mut patch, first, &length, factor);
            description += if analysed.amount.is_a_deadline { "" } else { ", and start at a random point" };
        }
        _ => dialect.scale(&mut patch, &length, factor),
    }
    match wait.delay.value {
        Delay::Boundary => patch.doubt("running on the boundary may be the point"),
        Delay::Weak(weakness) => {
            patch.doubt("the jitter that is there should be mended, not added to");
            description = format!("{}, or {description}", cure(weakness));
        }
        _ => {}
    }
    patch.finish(description)
}

fn cure(weakness: Weakness) -> &'static str {
    match weakness {
        Weakness::ConstantSeed => "let the system seed the generator",
        Weakness::Truncated => "multiply the fraction before cutting it to an integer",
        Weakness::Narrow => "widen the random range",
        Weakness::Unused => "wait for the value that was drawn",
    }
}

/// Code that shows the cure for a fault that jitter does not mend.
pub fn advise(rule: &str, analysed: &Analysed) -> String {
    let (at, library) = match &analysed.subject {
        Subject::Site(site) => (site.call, None),
        Subject::Library(usage) => (usage.anchor, Some(&usage.policy.limit)),
        Subject::Lifetime { call, .. } => (*call, None),
    };
    let dialect: &dyn Dialect = dialects::of(at);
    match (rule == crate::rules::UNBOUNDED, library) {
        (true, Some(limit)) => limit.clone(),
        (true, None) => dialect.bounded_loop().to_owned(),
        (false, _) => dialect.stable_key().to_owned(),
    }
}

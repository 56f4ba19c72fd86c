//! Fixes for a sleep or timer that the code calls itself.

use super::dialects::{self, Length, Precision};
use super::proof::first_length;
use super::{FEWEST_WHOLE_UNITS, Factor, Job, Patch, announce, layout, locals, start};
use crate::analysis::Site;
use crate::finding::Fix;
use crate::models::{Unit, WORDS, WaitKind};
use crate::view::{Node, Slot};
use crate::wait::{Delay, Role, Weakness};

/// With a shorter period, instances drift apart within moments, and a random start is not worth its lines.
const SHORTEST_PERIOD_TO_OFFSET: f64 = 5.0;

const FIRST: locals::Words = ("first", "delay");

/// Which of the waits of a cycle a site stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Turn {
    Every,
    /// An opener that is as long as the period.
    First,
    /// One of two sites that differ: a lead-in, or the waits after it.
    Later,
}

pub fn plan<'p>(job: &Job<'_, 'p>, site: &Site<'p>, turn: Turn) -> Fix {
    let (wait, proof) = (job.wait, job.proof);
    let (mut patch, dialect) = (Patch::new(job.analyser.index(), site.call), dialects::of(site.call));
    let may_come_early = proof.floor.is_none() && !wait.role.value.follows_failure();
    let factor = match site.kind {
        _ if turn == Turn::First && may_come_early => Factor::UP_TO_ALL,
        WaitKind::Repeat | WaitKind::Ticker | WaitKind::Timeout => job.factor.for_reuse(),
        _ => job.factor,
    };
    let Some(delay) = site.delay else {
        patch.doubt("the call takes its delay from a default");
        let description = "pass a delay with a random part, or add one inside the helper".into();
        return Fix { code: dialect.scaled_sample(factor), ..patch.finish(description) };
    };
    let length = length(job, site, delay);
    let mut description = factor.describe("wait", wait.seconds);
    if let Delay::Weak(weakness) = wait.delay.value {
        description = format!("{}, or {description}", cure(weakness));
    }
    doubt(job, site, &length).into_iter().for_each(|doubt| patch.doubt(doubt));
    if job.amount.is_a_slice {
        patch.doubt("this is one slice of a longer wait, so spread the whole length");
    }
    let wants_a_start = turn == Turn::Every
        && may_come_early
        && (wait.role.value, wait.delay.value) == (Role::Periodic, Delay::Fixed)
        && wait.seconds.is_none_or(|seconds| seconds >= SHORTEST_PERIOD_TO_OFFSET);
    proof.stated.iter().for_each(|length| patch.insert(length.start, "about "));
    let is_drawn_once = matches!(site.kind, WaitKind::Repeat | WaitKind::Ticker);
    let mut effect = factor.effect(is_drawn_once);
    let words = ("jittered", if is_drawn_once { "interval" } else { "delay" });
    let is_logged = !proof.logged.is_empty();
    if site.first.is_some() {
        let first = first_length(job.analyser, site);
        let (of_first, of_period) = match first {
            _ if wait.delay.value == Delay::FixedFirst => (factor, None),
            Some(first) if first.text() == delay.text() && may_come_early => (Factor::UP_TO_ALL, None),
            _ => (Factor::for_lead_in(proof), Some(factor)),
        };
        effect = of_period.unwrap_or(Factor::ONE).effect_after(first.map_or(Factor::ONE, |_| of_first), is_drawn_once);
        let local = locals::place_above(&patch, site, delay).zip(locals::fresh_name(
            job.analyser,
            site.call,
            ("period", "millis"),
        ));
        let start = first.filter(|_| of_first == Factor::UP_TO_ALL && wait.delay.value == Delay::Fixed);
        if start.and_then(|first| dialect.start_schedule(&mut patch, first, &length, local)).is_none() {
            dialect.scale_schedule(&mut patch, first.map(|first| (first, of_first)), &length, of_period);
        }
        if of_period.is_some() {
            layout::make_room(job.analyser, &mut patch, site, &length, words);
        }
        if let Some(node) = first {
            layout::make_room(job.analyser, &mut patch, site, &Length { node, ..length }, FIRST);
        }
        if of_first == Factor::UP_TO_ALL {
            description = start::ONLY.into();
        }
    } else if is_logged
        && announce::draw_once(job.analyser, &mut patch, site, (&length, factor), &proof.logged).is_some()
    {
        return Fix { effect, ..patch.finish(description + ", and log that length") };
    } else if wants_a_start && let Some(period) = start::at_random(job.analyser, &mut patch, site, (&length, factor)) {
        let later;
        (description, later) = match period {
            start::Period::Kept => (start::ONLY.into(), Factor::ONE),
            start::Period::Scaled => (description + ", and start at a random point", factor),
        };
        effect = later.effect_after(Factor::UP_TO_ALL, is_drawn_once);
    } else {
        dialect.scale(&mut patch, &length, factor);
        layout::make_room(job.analyser, &mut patch, site, &length, if turn == Turn::First { FIRST } else { words });
    }
    if let Some(log) = proof.logged.first() {
        patch.check(format!("the log line on line {} may go on printing the old delay", log.place().line()));
    }
    Fix { effect, ..patch.finish(description) }
}

fn length<'p>(job: &Job, site: &Site<'p>, node: Node<'p>) -> Length<'p> {
    let declared = site.parameter().and_then(|parameter| parameter.get(Slot::Type)).map(Node::name);
    let is_whole = declared.is_some_and(|name| WORDS.delay.integers.has(name));
    let precision = if is_whole { Precision::Whole } else { Precision::of(site.unit, Precision::Fraction) };
    Length { unit_named_by: site.unit_named_by, declared, ..Length::new(node, precision, job.amount) }
}

fn doubt(job: &Job, site: &Site, length: &Length) -> Option<&'static str> {
    let is_coarse = length.node.number().is_some_and(|count| count < FEWEST_WHOLE_UNITS);
    match job.wait.delay.value {
        Delay::Boundary => Some("running on the boundary may be the point"),
        Delay::Weak(_) => Some("the jitter that is there should be mended, not added to"),
        Delay::FixedFirst if job.wait.seconds.is_some_and(|seconds| seconds * 1e3 < FEWEST_WHOLE_UNITS) => {
            Some("the first wait is too short to spread, so draw it from a whole period or start at once")
        }
        _ if length.precision == Precision::Whole && is_coarse => {
            Some("the helper takes whole units, which are too coarse to spread")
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

//! Turns a finding in source code into text edits. Nothing here writes to a file.

mod dialects;
mod factor;
mod library;
mod options;
mod patch;
mod schedule;
mod site;

use dialects::{Length, Precision};
use factor::Factor;
use patch::Patch;

use crate::analysis::{Analysed, Subject};
use crate::finding::{Cure, Fix};
use crate::index::Index;
use crate::models::{Unit, WORDS};
use crate::paths;
use crate::wait::{Role, Wait};

/// Below this many units, rounding to whole ones would lose most of the spread.
const FEWEST_WHOLE_UNITS: f64 = 10.0;

/// The fix for a wait that lacks jitter. It covers the wait's openers, which would leave the first round aligned.
pub fn plan<'p>(index: &Index<'p>, analysed: &Analysed<'p>, openers: &[Analysed<'p>]) -> Fix {
    let mut fix = plan_alone(index, analysed);
    for opener in openers {
        let (mut own, line) = (plan_alone(index, opener), opener.wait.place.line());
        fix.description += &format!(", and the first wait on line {line} too");
        fix.doubt = fix.doubt.or(own.doubt.map(|doubt| format!("on line {line}, {doubt}")));
        own.edits.retain(|edit| !edit.is_among(&fix.edits));
        fix.edits.extend(own.edits);
        fix.edits.sort_by_key(|edit| edit.place.span);
    }
    fix
}

fn plan_alone<'p>(index: &Index<'p>, analysed: &Analysed<'p>) -> Fix {
    let (wait, mut amount) = (&analysed.wait, analysed.amount);
    amount.is_a_deadline |= may_not_be_late(wait);
    let factor = Factor::for_wait(wait, amount, index.files.settings.fix);
    match &analysed.subject {
        Subject::Site(site) if amount.is_a_slice => {
            let doubt = Some("this is one slice of a longer wait, so spread the whole length".to_owned());
            Fix { doubt, ..site::plan(index, wait, site, amount, factor) }
        }
        Subject::Site(site) => site::plan(index, wait, site, amount, factor),
        Subject::Library(usage) => library::plan(index, wait, usage, amount, factor),
        &Subject::Lifetime { call, ttl, unit, unit_named_by } => {
            let precision = Precision::of(unit, Precision::Whole);
            let length = Length { node: ttl, unit_named_by, declared: None, precision, amount };
            spread_lifetime(Patch::new(index, call), wait, &length, unit, factor)
        }
        Subject::Attempt(_) => Fix::default(),
        &Subject::Computed(node) => {
            let mut patch = Patch::new(index, node);
            patch.doubt("the wait that uses this delay was not found");
            let length = Length { node, unit_named_by: None, declared: None, precision: Precision::Fraction, amount };
            dialects::of(node).scale(&mut patch, &length, factor);
            patch.finish(factor.describe("wait", wait.seconds))
        }
        &Subject::Age { age, is_tested } => {
            let mut patch = Patch::new(index, age);
            if is_tested {
                patch.doubt("a draw at each test favours short ages, so draw once for each load and store it");
            } else if !amount.is_duration {
                patch.doubt("the lifetime's type and unit are not known");
            }
            let length =
                Length { node: age, unit_named_by: None, declared: None, precision: Precision::Fraction, amount };
            dialects::of(age).scale(&mut patch, &length, factor);
            patch.finish(factor.describe("lifetime", wait.seconds))
        }
    }
}

/// Coming early is always safe, so a heartbeat in the name of the class or file is reason enough.
fn may_not_be_late(wait: &Wait) -> bool {
    let names = [wait.scope.as_str(), paths::stem(&wait.place.source.path)];
    wait.role.value == Role::TokenRefresh || wait.role.value == Role::Periodic && WORDS.reach.pings.is_in_any(names)
}

fn spread_lifetime<'p>(mut patch: Patch<'_, 'p>, wait: &Wait, length: &Length<'p>, unit: Unit, factor: Factor) -> Fix {
    if unit == Unit::S && length.unit_named_by.is_none() && !length.amount.is_duration {
        match wait.seconds {
            Some(seconds) if seconds >= FEWEST_WHOLE_UNITS => {}
            Some(_) => patch.doubt("the lifetime is too short to spread in whole seconds"),
            None => patch.doubt("the lifetime's type and size are not known"),
        }
    }
    dialects::of(length.node).scale(&mut patch, length, factor);
    patch.finish(factor.describe("lifetime", wait.seconds))
}

/// Code that shows the cure for a fault that jitter does not mend.
pub fn advise(cure: Cure, analysed: &Analysed) -> String {
    let (at, library) = match &analysed.subject {
        Subject::Site(site) => (site.call, None),
        Subject::Library(usage) => (usage.anchor, Some(&usage.policy.limit)),
        Subject::Lifetime { call: at, .. }
        | Subject::Age { age: at, .. }
        | Subject::Computed(at)
        | Subject::Attempt(at) => (*at, None),
    };
    let dialect = dialects::of(at);
    match (cure, library) {
        (Cure::Limit, Some(limit)) => limit.clone(),
        (Cure::Limit, None) => dialect.bounded_loop().to_owned(),
        (Cure::StableKey, _) => dialect.stable_key().to_owned(),
        (Cure::Backoff, _) => dialect.backoff().to_owned(),
        (Cure::Jitter | Cure::OneLayer, _) => String::new(),
    }
}

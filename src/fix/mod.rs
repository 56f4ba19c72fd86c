//! Turns a finding in source code into text edits. Nothing here writes to a file.

mod announce;
mod builds;
mod dialects;
mod factor;
mod helper;
mod layout;
mod library;
mod locals;
mod options;
mod patch;
mod proof;
mod reservations;
mod schedule;
mod seeds;
mod site;
mod start;

use dialects::{Length, Precision};
use factor::Factor;
use patch::Patch;
use proof::Proof;
use reservations::Reservations;
pub use schedule::qualify as qualify_schedule;

use crate::analysis::{Amount, Analysed, Analyser, Subject};
use crate::finding::{Cure, Effect, Fix};
use crate::models::{Unit, WORDS};
use crate::paths;
use crate::wait::{Role, Wait};

/// Below this many units, rounding to whole ones would lose most of the spread.
const FEWEST_WHOLE_UNITS: f64 = 10.0;

/// A wait to be fixed, with what is known of it.
struct Job<'a, 'p> {
    analyser: &'a Analyser<'p>,
    wait: &'a Wait,
    amount: Amount,
    proof: &'a Proof<'p>,
    factor: Factor,
}

/// The fix for a wait that lacks jitter. It covers the wait's openers, which would leave the first round aligned.
pub fn plan<'p>(analyser: &Analyser<'p>, analysed: &Analysed<'p>, openers: &[Analysed<'p>]) -> Fix {
    let length =
        |of: &Analysed<'p>| if let Subject::Site(site) = &of.subject { site.delay.map(|it| it.text()) } else { None };
    let mut fix =
        plan_alone(analyser, analysed, if openers.is_empty() { site::Turn::Every } else { site::Turn::Later });
    for opener in openers {
        let turn = if length(opener) == length(analysed) { site::Turn::First } else { site::Turn::Later };
        let (mut own, line) = (plan_alone(analyser, opener, turn), opener.wait.place.line());
        fix.description += &format!(", and the first wait on line {line} too");
        fix.doubt = fix.doubt.or(own.doubt.map(|doubt| format!("on line {line}, {doubt}")));
        if let (Some(Effect::Scales(spread)), Some(Effect::Scales(opening))) = (&mut fix.effect, own.effect) {
            spread.first = opening.first;
        }
        own.checks.retain(|check| !fix.checks.contains(check));
        own.notes.retain(|note| !fix.notes.contains(note));
        fix.notes.extend(own.notes);
        own.edits.retain(|edit| !edit.is_among(&fix.edits));
        if own.declared.iter().any(|it| fix.declared.contains(it)) {
            fix.doubt.get_or_insert_with(|| "two of the waits would need a variable of the same name".into());
        }
        fix.declared.extend(own.declared);
        fix.checks.extend(own.checks);
        fix.edits.extend(own.edits);
        fix.edits.sort_by_key(|edit| edit.place.span);
    }
    fix
}

fn plan_alone<'p>(analyser: &Analyser<'p>, analysed: &Analysed<'p>, turn: site::Turn) -> Fix {
    let (index, wait, mut amount) = (analyser.index(), &analysed.wait, analysed.amount);
    if wait.role.value == Role::Calendar
        && let Subject::Library(usage) = &analysed.subject
    {
        let proof = proof::prove(analyser, analysed, amount);
        let fix = library::plan(&Job { analyser, wait, amount, proof: &proof, factor: Factor::UP_TO_ALL }, usage);
        return proof.qualify(schedule::qualify(wait, fix));
    }
    amount.is_a_deadline |= may_not_be_late(wait);
    let proof = proof::prove(analyser, analysed, amount);
    let factor = Factor::for_wait(wait, amount, &proof, index.files.settings.fix);
    let job = Job { analyser, wait, amount, proof: &proof, factor };
    let fix = match &analysed.subject {
        Subject::Site(site) => site::plan(&job, site, turn),
        Subject::Library(usage) => library::plan(&job, usage),
        &Subject::Lifetime { call, ttl, unit, unit_named_by } => {
            let length = Length { unit_named_by, ..Length::new(ttl, Precision::of(unit, Precision::Whole), amount) };
            spread_lifetime(Patch::new(index, call), wait, &length, unit, factor)
        }
        Subject::Attempt(_) => Fix::default(),
        &Subject::Computed(node) => {
            let mut patch = Patch::new(index, node);
            patch.doubt("the wait that uses this delay was not found");
            let length = Length::new(node, Precision::Fraction, amount);
            dialects::of(node).scale(&mut patch, &length, factor);
            Fix { effect: factor.effect(false), ..patch.finish(factor.describe("wait", wait.seconds)) }
        }
        &Subject::Age { age, is_tested } => {
            let mut patch = Patch::new(index, age);
            if is_tested {
                patch.doubt("a draw at each test favours short ages, so draw once for each load and store it");
            } else if !amount.is_duration {
                patch.doubt("the lifetime's type and unit are not known");
            }
            dialects::of(age).scale(&mut patch, &Length::new(age, Precision::Fraction, amount), factor);
            Fix { effect: factor.effect(false), ..patch.finish(factor.describe("lifetime", wait.seconds)) }
        }
    };
    let mut fix = proof.qualify(fix);
    fix.notes.extend(helper::unnamed(index, &wait.place.source.path).filter(|_| !fix.edits.is_empty()));
    fix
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
            None => patch.check("the lifetime is always a number, of ten seconds or more"),
        }
    } else if wait.seconds.is_none() {
        patch.check("the lifetime always has one type, and is never missing, zero or negative");
    }
    dialects::of(length.node).scale(&mut patch, length, factor);
    Fix { effect: factor.effect(false), ..patch.finish(factor.describe("lifetime", wait.seconds)) }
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

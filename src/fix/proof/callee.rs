//! Whether what is called waits for just as long as its argument says.

use super::origins::callees;
use super::{Case, Proof, Weight};
use crate::analysis::{Site, Usage};
use crate::fix::dialects;
use crate::index::Index;
use crate::models::{CAUTIONS, Unit, WORDS, WaitKind};
use crate::view::{Flags, Kind, Node, Slot};

/// Below this, a wait that is counted in whole milliseconds can become none at all.
const SHORTEST_SECONDS: f64 = 0.01;

pub fn of_site<'p>(case: &Case<'_, 'p>, site: &Site<'p>, proof: &mut Proof<'p>) {
    if site.delay.is_some_and(|it| it.has(Flags::WRAPPED) && dialects::of(it).is_unpacked(it)) {
        proof.doubt("the argument is a list that is unpacked");
    }
    if let Some(engine) = site.call.view.imported_modules().find(|module| CAUTIONS.replayers.is_in(module)) {
        proof.check(format!("`{engine}` does not replay this code, which would then need the same numbers"));
    }
    if case.analyser.seconds(site).is_some_and(|(low, _)| low > 0.0 && low < SHORTEST_SECONDS) && !case.is_retry() {
        proof.check("so short a wait cannot be rounded to nothing");
    }
    let is_supplied = |task: Node| task.declaration().is_some_and(|it| it.slot() == Slot::Param);
    if !case.is_retry() && (site.work.is_some_and(is_supplied) || !case.wait.callers.is_empty()) {
        proof.check("every task that this helper is given may run early or late");
    }
    waits_as_told(case, site, proof);
}

fn waits_as_told<'p>(case: &Case<'_, 'p>, site: &Site<'p>, proof: &mut Proof<'p>) {
    let (index, name) = (case.analyser.index(), site.call.callee_name());
    if site.delay.is_some_and(|it| matches!(it.kind(), Kind::Record | Kind::List | Kind::Text)) {
        return proof.doubt("the argument is not a number");
    }
    let Some(wrapper) = &site.wrapper else {
        let is_any_sleep = WORDS.delay.sleeps.has(name) && site.kind == WaitKind::Sleep;
        let is_standard = CAUTIONS.sleeps.matches_any(&index.paths(site.call));
        let is_unseen = is_any_sleep && !is_standard;
        match () {
            () if is_unseen || !is_standard && !callees(index, site.call).is_empty() => {
                proof.check(format!("`{name}` takes any length of time, and waits for just that long"));
            }
            // A queue that stays empty is what starts the next round.
            () if site.kind == WaitKind::Timeout && name == "poll" && !case.is_retry() => {
                proof.at_most(case.cite(site.call), Weight::Sign);
            }
            () if site.kind == WaitKind::Timeout && !matches!(name, "wait" | "await") => {
                proof.check(format!("the timeout of `{name}` is no deadline for what it waits on"));
            }
            () => {}
        }
        return;
    };
    let (parameter, inner) = (wrapper.parameter, &wrapper.inner);
    let mut carriers = Vec::new();
    if wrapper.is_sliced {
        return proof.check(format!("`{name}`, which sleeps in slices, takes any length of time"));
    }
    if !inner.delay.is_some_and(|delay| is_proportional(index, delay, parameter, &mut carriers)) {
        return proof.doubt(format!("the wait in `{name}` is not proportional to this argument"));
    }
    let reads = carriers.iter().filter_map(|it| it.declaration()).flat_map(Node::reads);
    if let Some(other) = reads.filter(|read| !carriers.contains(read)).find(|&read| !is_harmless(case, read)) {
        proof.check(format!("`{name}` copes with a fraction in {}", case.cite(other.parent().unwrap_or(other))));
    }
    let is_whole = parameter.get(Slot::Type).is_some_and(|it| WORDS.delay.integers.is_in(it.name()));
    let is_in_millis =
        inner.unit == Unit::Ms && inner.unit_named_by.is_none() && inner.delay == carriers.first().copied();
    let count = site.delay.and_then(|delay| case.analyser.value(delay).range);
    if is_whole && count.map_or(!is_in_millis, |(low, _)| low < crate::fix::FEWEST_WHOLE_UNITS) {
        proof.check(format!("the whole units that `{name}` takes are fine enough to spread"));
    }
    waits_as_told(case, inner, proof);
}

/// `ms`, `seconds * 1000` or `Duration::from_millis(ms)`. The names that carry the parameter are collected.
fn is_proportional<'p>(index: &Index<'p>, value: Node<'p>, parameter: Node<'p>, carriers: &mut Vec<Node<'p>>) -> bool {
    let is_constant = |operand: Node| {
        operand.subtree().filter_map(Node::declaration).all(|variable| !parameter.owner().contains(variable))
    };
    let operands: Vec<_> = value.children().filter(|it| !matches!(it.slot(), Slot::Callee | Slot::Type)).collect();
    let converts = || {
        let name = value.callee_name();
        let is_named_so = WORDS.unit_in(name).is_some() || WORDS.delay.lengths.has(name);
        is_named_so && !WORDS.delay.rescales.has(name) && callees(index, value).is_empty()
    };
    let carrier = match (value.kind(), value.name(), &operands[..]) {
        (Kind::Name, ..) => {
            let Some(variable) = value.declaration().filter(|it| it.writes().count() == 1) else { return false };
            carriers.push(value);
            match variable.assigned() {
                Some(assigned) if variable != parameter && !assigned.contains(value) => assigned,
                _ => return variable == parameter,
            }
        }
        (Kind::Operator, "*" | "/", &[left, right]) if is_constant(right) => left,
        (Kind::Operator, "*", &[left, right]) if is_constant(left) => right,
        (Kind::Call, _, &[only]) if converts() && value.receiver().is_none_or(is_constant) => only,
        (Kind::Call, _, [])
            if converts()
                && let Some(receiver) = value.receiver() =>
        {
            receiver
        }
        _ => return false,
    };
    carriers.len() < crate::limits::FLOW_STEPS && is_proportional(index, carrier, parameter, carriers)
}

/// A test for zero, or a log line with no format that needs a whole number.
fn is_harmless<'p>(case: &Case<'_, 'p>, read: Node<'p>) -> bool {
    let is_zero_test = read.parent().is_some_and(|test| {
        matches!(test.name(), "<" | "<=" | ">" | ">=" | "==" | "!=")
            && test.children().any(|it| it.number() == Some(0.0))
    });
    let log = read.ancestors().find(|&call| call.is(Kind::Call) && case.analyser.is_logging(call));
    is_zero_test || log.is_some_and(|log| !["d}", "%d", "%i"].iter().any(|format| log.text().contains(format)))
}

pub fn of_library<'p>(case: &Case<'_, 'p>, usage: &Usage<'p>, proof: &mut Proof<'p>) {
    let policy = usage.policy;
    if let Some(&hidden) = usage.hidden.iter().find(|it| usage.anchor.contains(**it)) {
        proof.check(format!("{} holds no option that undoes the jitter", case.cite(hidden)));
    }
    let mut caps = usage.settings.iter().filter(|it| policy.capped.measure(&it.name) && it.exact.is_none());
    if let Some(unknown) = caps.next() {
        proof.check(format!("the cap leaves room for jitter, given {}", case.cite(unknown.node)));
    }
}

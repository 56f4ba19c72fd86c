//! What the making of a delay says about it: its type, who chose it, and the clamps and margins in it.

use super::origins::{callees, counts_attempts, is_a_key_for_attempts, is_a_setting, variables};
use super::{Case, Proof, Weight};
use crate::language::Language;
use crate::models::{CAUTIONS, WORDS};
use crate::view::{Flags, Kind, Node, Slot};

/// Timers that count milliseconds in 32 bits overflow at 1.5 times this.
const LARGEST_SCALABLE: f64 = i32::MAX as f64 / 1.5;

/// A delay that is counted in days may reach that.
const DAY_IN_MILLIS: f64 = 86_400_000.0;

pub fn in_the_delay<'p>(case: &Case<'_, 'p>, proof: &mut Proof<'p>) {
    if case.origins.is_cut_short {
        proof.check("nothing bounds the delay, which has too many parts to follow");
    }
    if case.amount.is_a_minimum {
        proof.at_least("what the server asks for".into(), Weight::Fact);
    }
    if case.amount.is_a_deadline && case.is_retry() {
        proof.check("the retry need not wait for something to expire");
    } else if case.amount.is_a_deadline {
        proof.at_most("what the work keeps alive".into(), Weight::Fact);
    }
    for &part in &case.origins.parts {
        kind_of_number(case, part, proof);
        source(case, part, proof);
        clamp(case, part, proof);
        margin(case, part, proof);
    }
    // One caller passes `300`, and another `timedelta(minutes=5)`.
    let own = case.length.and_then(Node::declaration).filter(|it| it.view.language == Language::Python);
    let is_a_number = |write: Node| write.assigned().or(write.value()).is_some_and(|it| it.is(Kind::Number));
    if case.is_lifetime() && case.amount.is_duration && own.is_some_and(|it| it.writes().any(is_a_number)) {
        proof.doubt("the lifetime is sometimes a number, and sometimes a `timedelta`");
    }
    for &variable in &case.origins.variables {
        let mut declared = variable.get(Slot::Type).into_iter().flat_map(Node::subtree);
        if let Some(odd) = declared.find(|it| CAUTIONS.odd_numbers.is_in(it.name())) {
            proof.doubt(format!("a fraction cannot multiply {}", case.cite(odd)));
        }
    }
}

fn kind_of_number<'p>(case: &Case<'_, 'p>, part: Node<'p>, proof: &mut Proof<'p>) {
    let names = || part.callee().unwrap_or(part).subtree_except(|it| it.slot() == Slot::Arg).map(Node::name);
    let is_negative = part.is(Kind::Operator) && part.name() == "-" && part.children().count() == 1;
    let is_endless = CAUTIONS.endless.has(part.name()) || part.is(Kind::Field) && part.name() == "MAX";
    if part.is(Kind::Call) && names().any(|name| CAUTIONS.odd_numbers.has(name)) {
        proof.doubt(format!("a fraction cannot multiply {}", case.cite(part)));
    } else if is_endless || is_negative && part.slot() != Slot::Key {
        proof.doubt(format!("{} may stand for \"never\", and would not once it is scaled", case.cite(part)));
    } else if is_overflowing(case, part) {
        proof.at_most("the largest timer".into(), Weight::Fact);
    }
}

/// `2 ** 31 - 1` or `24 * 86_400_000`, but not a count of nanoseconds in a duration.
fn is_overflowing<'p>(case: &Case<'_, 'p>, part: Node<'p>) -> bool {
    let value = matches!(part.kind(), Kind::Number | Kind::Operator).then(|| case.analyser.value(part));
    let is_open = case.wait.seconds.is_none() && part.view.language == Language::JavaScript;
    let largest = if is_open { DAY_IN_MILLIS } else { LARGEST_SCALABLE };
    value.is_some_and(|it| it.range.is_some_and(|(_, high)| high >= largest) && !it.is_duration)
}

/// A delay must be the program's own: a literal or a setting. What another machine says may be a limit either way.
fn source<'p>(case: &Case<'_, 'p>, part: Node<'p>, proof: &mut Proof<'p>) {
    let index = case.analyser.index();
    let is_explained = case.amount.is_a_deadline || case.amount.is_a_minimum;
    if part.is(Kind::Call) && case.analyser.reads_clock(part) {
        return match is_explained {
            true => (),
            false => proof.check(format!("the wait need not end at a set moment, since it uses {}", case.cite(part))),
        };
    }
    if counts_attempts(part) || part.get(Slot::Key).is_some_and(is_a_key_for_attempts) {
        return;
    }
    let object = match part.kind() {
        Kind::Field | Kind::Index => part.get(Slot::Object),
        Kind::Call => part.receiver(),
        _ => None,
    };
    let base =
        object.and_then(|object| object.subtree_except(|it| it.slot() == Slot::Arg).find(|it| it.is(Kind::Name)));
    let local = base.and_then(Node::declaration).filter(|it| it.is(Kind::Bind));
    let is_fetched = |value: Node<'p>| {
        let is_remote = |call: Node<'p>| index.model(call).data.remote.matches_any(&index.paths(call));
        let is_reply = |it: Node<'p>| it.is(Kind::Call) && (is_remote(it) || CAUTIONS.replies.has(it.callee_name()));
        value.own_nodes().any(|it| it.has(Flags::AWAITED) || it.is(Kind::Receive) || is_reply(it))
    };
    let is_a_reply = local.is_some_and(|local| {
        CAUTIONS.replies.ends(local.name()) || local.writes().filter_map(Node::assigned).any(is_fetched)
    });
    let is_unseen = match part.kind() {
        _ if is_a_setting(part) => false,
        Kind::Receive => true,
        Kind::Call if WORDS.delay.getters.has(part.callee_name()) && part.arg(0).is_some() => local.is_some(),
        Kind::Call => {
            let name = part.callee_name();
            let converts = [&WORDS.delay.passes, &WORDS.delay.integers].iter().any(|words| words.has(name));
            let is_getter = WORDS.delay.lengths.is_in(name) && part.arg(0).is_none();
            let is_known = converts || is_getter || WORDS.unit_in(name).is_some() || part.has(Flags::CONSTRUCTS);
            !is_known && callees(index, part).is_empty()
        }
        Kind::Field => local.is_some() && variables(index, part).is_empty() && WORDS.unit_in(part.name()).is_none(),
        Kind::Index => local.is_some() && part.get(Slot::Key).is_some_and(|key| key.is(Kind::Text)),
        _ => false,
    };
    if (is_a_reply || is_unseen) && !is_explained {
        proof.at_least(case.cite(part), Weight::Sign);
        proof.check(format!("{} is no limit that a server sets", case.cite(part)));
    }
}

/// `min(delay, CAP)`, `max(delay, 5)`, and their like written as a test.
fn clamp<'p>(case: &Case<'_, 'p>, part: Node<'p>, proof: &mut Proof<'p>) {
    let name = part.callee_name();
    let shown_by = || format!("the clamp {}", case.cite(part));
    let is_two_sided = name.eq_ignore_ascii_case("clamp") || name.eq_ignore_ascii_case("clip");
    if WORDS.delay.smallest.has(name) || is_two_sided {
        proof.at_most(shown_by(), Weight::Fact);
    }
    if WORDS.delay.largest.has(name) && !part.args().any(|arg| is_zero(case, arg)) || is_two_sided {
        proof.at_least(shown_by(), Weight::Fact);
    }
}

pub fn is_zero<'p>(case: &Case<'_, 'p>, node: Node<'p>) -> bool {
    node.is(Kind::Constant) || case.analyser.value(node).exact() == Some(0.0)
}

/// `TTL - 5` and `ttl / 3` stay below something, `WINDOW + 1` above it, and `60 / RATE` keeps to a rate.
fn margin<'p>(case: &Case<'_, 'p>, part: Node<'p>, proof: &mut Proof<'p>) {
    let operands: Vec<_> = match part.kind() {
        Kind::Operator => part.children().collect(),
        Kind::Call => part.receiver().into_iter().chain(part.args()).collect(),
        _ => return,
    };
    let by_method = WORDS.operators.iter().find(|(_, names)| names.has(part.callee_name())).map(|(symbol, _)| symbol);
    let (&[left, right], symbol) = (&operands[..], by_method.map_or(part.name(), String::as_str)) else { return };
    let is_a_length = |operand: Node<'p>| {
        let is_variable =
            |it: Node<'p>| variables(case.analyser.index(), it).iter().any(|it| case.origins.variables.contains(it));
        let is_named = |it: Node<'p>| match it.kind() {
            Kind::Name | Kind::Field => {
                is_variable(it)
                    || WORDS.delay.lengths.is_in(it.name()) && !WORDS.units.contains_key(&it.name().to_lowercase())
            }
            _ => false,
        };
        operand.subtree().any(|it| it.slot() != Slot::Callee && is_named(it))
    };
    if operands.iter().flat_map(|it| it.own_nodes()).any(|it| it.is(Kind::Text) && it.slot() == Slot::Item) {
        return;
    }
    let (number, shown_by) = (right.number().or(left.number()), case.cite(part));
    let grows = || case.analyser.value(part).growth.is_some();
    match symbol {
        "-" if is_a_length(left) => proof.at_most(shown_by, Weight::Fact),
        "+" if (is_a_length(left) || is_a_length(right)) && !grows() => proof.at_least(shown_by, Weight::Fact),
        "/" | "//" if right.number().is_none() && !is_a_length(left) => proof.at_least(shown_by, Weight::Fact),
        "/" | "//" if right.number().is_none() => proof.check(format!("{shown_by} is no share of a fixed whole")),
        "/" | "//" if number.is_some_and(|by| by < 60.0) => proof.at_most(shown_by, Weight::Fact),
        "*" if number.is_some_and(|by| by > 0.01 && by < 1.0) && !grows() => proof.at_most(shown_by, Weight::Fact),
        "*" if number.is_some_and(|by| by > 1.0 && by < 2.0) && !grows() => proof.at_least(shown_by, Weight::Fact),
        _ => {}
    }
}

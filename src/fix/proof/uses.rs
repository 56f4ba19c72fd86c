//! What else depends on the length of a wait: other readers of its delay, and work that keeps time by it.

use super::bounds::is_zero;
use super::lengths::is_a_delay;
use super::origins::{callees, is_a_unit, variables};
use super::surroundings::{Distance, is_telling};
use super::{Case, Proof, Weight};
use crate::fix::announce::captures;
use crate::index::{Query, Shape, is_distinctive};
use crate::limits;
use crate::models::{CAUTIONS, WORDS};
use crate::view::{Flags, Kind, Node, Slot};

const SLOW_GATE_ROUNDS: f64 = 10.0;

pub fn of_the_delay<'p>(case: &Case<'_, 'p>, proof: &mut Proof<'p>) {
    for read in other_reads(case) {
        judge(case, read, proof);
    }
    let texts = case.surroundings.nodes().filter(|(it, distance)| it.is(Kind::Text) && *distance != Distance::Around);
    for (format, call) in texts.filter_map(|(it, _)| Some((it, it.parent().filter(|call| call.has(Flags::MACRO))?))) {
        let is_captured = |variable: &&Node| captures(format, variable.name()).next().is_some();
        let Some(variable) = case.origins.variables.iter().find(is_captured) else { continue };
        let is_a_log = is_a_log(case, call);
        if is_a_log && case.length.is_some_and(|it| it.text() == variable.name()) {
            logged(case, format, call, proof);
        } else if is_a_log && format.owner() == case.at.owner() && call.loops().next().is_some() {
            proof.check(format!("the log line on {} may go on printing the old delay", case.locate(&call.place())));
        } else if !is_a_log {
            proof
                .check(format!("{}, which uses the same value, does not need the wait to match it", case.cite(format)));
        }
    }
    for (node, distance) in case.surroundings.nodes().filter(|(node, _)| !case.origins.holds(*node)) {
        keeps_time(case, node, distance, proof);
    }
}

fn is_a_log<'p>(case: &Case<'_, 'p>, call: Node<'p>) -> bool {
    case.analyser.is_logging(call) || call.has(Flags::MACRO) && CAUTIONS.log_macros.has(call.callee_name())
}

fn other_reads<'p>(case: &Case<'_, 'p>) -> Vec<Node<'p>> {
    let (index, mut reads) = (case.analyser.index(), Vec::new());
    for &variable in case.origins.variables.iter().filter(|it| !is_a_unit(it.name())) {
        let (name, is_local) = (variable.name(), variable.is(Kind::Bind) && variable.owner().is(Kind::Function));
        let mut files = vec![variable.view.root(), case.at.view.root()];
        if !is_local && !case.is_retry() && !variable.has(Flags::PRIVATE) {
            let users = index.search_near(variable.path(), &Query::new(variable.view.language, name, Shape::Mention));
            let users = users.into_iter().take(if is_distinctive(name) {
                limits::SEARCH_FILES
            } else {
                limits::IMPLEMENTATION_FILES
            });
            files.extend(users.filter_map(|path| index.view(path)).map(|view| view.root()));
        }
        let is_read = |it: &Node<'p>| {
            let is_same = || {
                variables(index, *it).contains(&variable)
                    || it.is(Kind::Field) && it.same_file(variable) && it.text() == variable.text()
            };
            matches!(it.kind(), Kind::Name | Kind::Field) && it.slot() != Slot::Target && is_same()
        };
        for read in files.into_iter().flat_map(|file| file.occurrences(name).take(limits::REFERENCES_PER_FILE)) {
            if is_read(&read) && !case.origins.holds(read) && !reads.contains(&read) {
                reads.push(read);
            }
        }
    }
    // A setting that has no declaration is known by its spelling.
    for part in case.origins.parts.iter().filter(|it| matches!(it.kind(), Kind::Field | Kind::Call | Kind::Index)) {
        let is_alike = |it: &Node<'p>| it.kind() == part.kind() && it.text() == part.text() && !case.origins.holds(*it);
        if part.subtree().any(|it| WORDS.delay.lengths.is_in(it.name())) && case.analyser.value(*part).range.is_none() {
            let alike: Vec<_> = case.surroundings.nodes().map(|it| it.0).filter(is_alike).collect();
            reads.extend(alike.into_iter().filter(|it| it.slot() != Slot::Target));
        }
    }
    reads
}

fn judge<'p>(case: &Case<'_, 'p>, read: Node<'p>, proof: &mut Proof<'p>) {
    let statement = read.statement();
    let mut calls = read.ancestors().take_while(|it| statement.contains(*it)).filter(|it| it.is(Kind::Call));
    let is_waited = |call: Node<'p>| {
        let site = case.analyser.site(call);
        site.is_some_and(|site| site.delay.into_iter().chain(site.first).any(|delay| delay.contains(read)))
    };
    if let Some(call) = calls.find(|&call| is_waited(call) || is_a_log(case, call)) {
        if !is_waited(call) {
            logged(case, read, call, proof);
        }
        return;
    }
    let describes_itself = read.named_owner().is_some_and(|it| CAUTIONS.descriptions.has(it.label()));
    if describes_itself || feeds_a_wait(case, read, limits::PROOF_HOPS) {
        return;
    }
    let is_conversion = |outer: &Node| match outer.kind() {
        Kind::Cast => true,
        Kind::Field => WORDS.unit_in(outer.name()).is_some() || WORDS.delay.passes.has(outer.name()),
        Kind::Call => {
            outer.args().count() <= 1
                && (WORDS.unit_in(outer.callee_name()).is_some() || WORDS.delay.passes.has(outer.callee_name()))
        }
        _ => false,
    };
    let value = read.ancestors().take_while(is_conversion).last().unwrap_or(read);
    let operation = value.parent().filter(|it| it.is(Kind::Operator));
    let other = operation.and_then(|it| it.children().find(|operand| *operand != value));
    let is_near = case.surroundings.distance(read).is_some_and(|it| it != Distance::Around);
    match (operation.map(Node::name), other) {
        _ if value.slot() == Slot::Test => {}
        (Some("!" | "&&" | "typeof" | "==" | "!="), _) => {}
        (Some("<" | "<=" | ">" | ">="), Some(other)) if is_zero(case, other) || other.number() == Some(1.0) => {}
        (Some(sign @ ("<" | "<=" | ">" | ">=")), Some(other))
            if let Some(holds_it_below) = clamps(case, value, sign) =>
        {
            let shown_by = format!("the test against {}", case.cite(other));
            if holds_it_below { proof.at_most(shown_by, Weight::Fact) } else { proof.at_least(shown_by, Weight::Fact) }
        }
        // A copy that is stored or handed on far from the wait does no arithmetic with it.
        (None | Some("||"), _) if !is_near && (case.is_retry() || is_handed_on_by_name(value)) => {}
        (None | Some("||"), _) if keeps_its_name(case, value) => {}
        // A lifetime of several periods, as opposed to a change of unit.
        (Some("*"), Some(other))
            if other.number().is_some_and(|by| (2.0..=10.0).contains(&by)) && !case.is_lifetime() =>
        {
            proof.at_most(case.cite(operation.unwrap_or(value)), Weight::Sign);
        }
        _ if case.is_retry() && !is_near => {}
        _ => {
            let user = case.cite(value.parent().unwrap_or(value));
            proof.check(format!("{user}, which uses the same value, does not need the wait to match it"));
        }
    }
}

/// Whether a value only goes on to be the length of a wait: this one, or another like it.
fn feeds_a_wait<'p>(case: &Case<'_, 'p>, read: Node<'p>, hops: usize) -> bool {
    let index = case.analyser.index();
    let whole = read.ancestors().take_while(|it| it.is(Kind::Operator) && matches!(it.name(), "*" | "||")).last();
    let whole = whole.unwrap_or(read);
    let call = whole.fills(Slot::Arg, Kind::Call);
    let parameters = call.into_iter().flat_map(|it| callees(index, it)).filter_map(|it| it.parameter_for(whole));
    let own_option = case.length.and_then(Node::destination).filter(|it| it.is(Kind::Pair) && it.name() != "timeout");
    let is_only_waited = |variable: Node<'p>| {
        let is_told = |read: Node<'p>| read.ancestors().any(|it| it.is(Kind::Call) && case.analyser.is_logging(it));
        let is_waited = |read: Node<'p>| is_a_delay(case, read) || hops > 0 && feeds_a_wait(case, read, hops - 1);
        let is_plain = |read: Node<'p>| {
            is_waited(read)
                || is_told(read)
                || read.parent().is_some_and(|it| matches!(it.name(), "<=" | "=="))
                    && read.parent().is_some_and(|test| test.children().any(|it| is_zero(case, it)))
        };
        variable.reads().any(is_waited) && variable.reads().all(is_plain)
    };
    let variable = whole.destination().and_then(Node::declaration).filter(|it| it.owner().is(Kind::Function));
    !case.is_lifetime()
        && (call.is_some_and(|it| CAUTIONS.wait_options.has(it.callee_name()))
            || { parameters }.any(|it| case.origins.variables.contains(&it))
            || own_option.zip(whole.destination()).is_some_and(|(own, other)| own.name() == other.name())
            || variable.is_some_and(|it| !case.origins.variables.contains(&it) && is_only_waited(it)))
}

/// `interval = DEFAULT` in another function, where the wait's own variable has that name too.
fn keeps_its_name<'p>(case: &Case<'_, 'p>, value: Node<'p>) -> bool {
    let whole = value.parent().filter(|it| it.is(Kind::Operator)).unwrap_or(value);
    let is_alike = |target: Node| {
        case.length.is_some_and(|it| !it.name().is_empty() && it.name().eq_ignore_ascii_case(target.name()))
    };
    whole.destination().is_some_and(is_alike) && value.owner() != case.at.owner()
}

/// `interval: DEFAULT_INTERVAL` or `return self.interval`, but not `ttl=INTERVAL`.
fn is_handed_on_by_name(value: Node) -> bool {
    let is_alike = |name: &str| {
        WORDS.delay.lengths.is_in(name) && !CAUTIONS.lapses.is_in(name) && !WORDS.role.timeouts.is_in(name)
    };
    value.destination().is_some_and(|it| is_alike(it.name())) || value.fills(Slot::Value, Kind::Return).is_some()
}

/// Whether a comparison is a cap, or else a least value: `if delay > CAP { delay = CAP }`, or a guard that throws.
fn clamps<'p>(case: &Case<'_, 'p>, value: Node<'p>, sign: &str) -> Option<bool> {
    let test = value.parent()?;
    let other = test.children().find(|it| *it != value).filter(|&it| !case.analyser.value(it).is_timed)?;
    let branch = test.ancestors().find(|it| !it.is(Kind::Operator)).filter(|it| it.is(Kind::Branch))?;
    let is_greater = sign.starts_with('>') == (value.position() == 0);
    let then = branch.get(Slot::Then)?;
    let Some(given) = then.subtree().find(|it| case.origins.parts.contains(it)) else {
        return then.subtree().any(|it| it.is(Kind::Throw)).then_some(is_greater);
    };
    // `if delay < CAP { delay *= 2 }` grows up to the cap.
    let is_step = given.fills(Slot::Value, Kind::Assign).is_some_and(|step| !step.name().is_empty());
    let replaces = |operand: Node| given.text() == operand.text();
    let stands_for_limit = value.declaration().is_none_or(|it| it.writes().count() == 1)
        && other.declaration().is_some_and(|it| it.writes().count() > 1);
    // The test is met from both of its sides, and the limit's side reads the other way round.
    let is_cap =
        if is_step || !replaces(other) && given.text().contains(value.text()) { !is_greater } else { is_greater };
    Some(if stands_for_limit && !replaces(value) { !is_cap } else { is_cap })
}

/// A log line in the same round announces the wait. One that is printed once only reports the setting.
fn logged<'p>(case: &Case<'_, 'p>, read: Node<'p>, log: Node<'p>, proof: &mut Proof<'p>) {
    let wait = case.at.selecting_arm().and_then(Node::parent).unwrap_or(case.at).statement();
    let is_beside = wait.parent().is_some_and(|block| block.contains(log)) && log.owner() == wait.owner();
    let is_in_round = case.at.loops().next().is_some_and(|round| round.contains(log));
    let announces_another = |block: Node<'p>| {
        let waits = |it: Node<'p>| it != wait && it.is(Kind::Call) && case.analyser.site(it).is_some();
        let mut later = block.children().skip_while(|it| !it.contains(log));
        later.find(|&it| it == wait || waits(it)).is_some_and(waits)
    };
    if log.ancestors().take_while(|it| !it.is(Kind::Function)).filter(|it| it.is(Kind::Block)).any(announces_another) {
        return;
    }
    let is_delay = |it: &Node| it.is(Kind::Text) || case.length.is_some_and(|length| length.text() == it.text());
    let printed = std::iter::once(read).chain(read.ancestors()).find(is_delay);
    if !is_beside && !is_in_round || !case.is_retry() && !is_in_round && case.at.destination().is_some() {
        return;
    }
    match printed {
        Some(printed) if is_beside && !proof.logged.contains(&printed) => proof.logged.push(printed),
        Some(_) if is_beside => {}
        _ => proof.check(format!("the log line on {} may go on printing the old delay", case.locate(&log.place()))),
    }
}

/// Work that counts rounds as time, or looks at the clock to see whether it is due.
fn keeps_time<'p>(case: &Case<'_, 'p>, node: Node<'p>, distance: Distance, proof: &mut Proof<'p>) {
    let is_clock = |it: Node<'p>| {
        it.is(Kind::Call) && (case.analyser.reads_clock(it) || WORDS.delay.elapsed.has(it.callee_name()))
    };
    let is_timed = |value: Node<'p>| {
        let assigned =
            value.own_nodes().filter_map(Node::declaration).flat_map(Node::writes).filter_map(Node::assigned);
        assigned.take(limits::NEIGHBOUR_STATEMENTS).chain([value]).flat_map(Node::own_nodes).any(is_clock)
    };
    let is_own = distance <= Distance::Own;
    let is_comparison = node.is_ordering();
    let is_tally = node.is(Kind::Assign)
        && matches!(node.name(), "+" | "-")
        && node.get(Slot::Target).is_some_and(|it| CAUTIONS.tallies.is_in(it.name()))
        && node.value().is_none_or(|step| !is_timed(step) && !case.origins.holds(step));
    // `if now - last_run < gap: return`, in a function that the round calls.
    let is_a_gate = || {
        let is_named = node.identifiers().any(|name| CAUTIONS.last_runs.is_in(name));
        is_comparison && is_named && !case.is_retry() && node.same_file(case.at) && is_timed(node)
    };
    // A tick that is much shorter than what is tested loses nothing by a round.
    let is_slow = || {
        let limits = node.children().filter_map(|it| case.analyser.value(it).exact().map(|number| (it, number)));
        let least =
            |(it, number): (Node<'p>, f64)| if case.analyser.value(it).is_duration { number } else { number / 1e3 };
        case.wait.seconds.is_some_and(|seconds| limits.map(least).any(|limit| limit >= SLOW_GATE_ROUNDS * seconds))
    };
    if case.is_lifetime() || distance == Distance::Around || is_comparison && !case.is_retry() && is_slow() {
    } else if distance == Distance::Called && is_a_gate() {
        proof.check(format!("no round is lost to the test of the clock in {}", case.cite(node)));
    } else if !is_telling(&node.view.source, distance) {
    } else if is_tally && (is_own || !case.is_retry()) {
        proof.check(format!("{} does not count rounds as time", case.cite(node)));
    } else if is_comparison && is_own && is_timed(node) && case.is_retry() {
        proof.at_most(format!("the deadline {}", case.cite(node)), Weight::Sign);
    } else if is_comparison && is_own && is_timed(node) {
        proof.check(format!("no round is lost to the test of the clock in {}", case.cite(node)));
    } else if case.is_retry() {
    } else if node.is(Kind::Operator) && node.name() == "%" && is_own && !node.children().any(|it| it.is(Kind::Text)) {
        proof.check(format!("{} does not count rounds as time", case.cite(node)));
    } else if node.is(Kind::Field)
        && CAUTIONS.clock_parts.has(node.name())
        && node.get(Slot::Object).is_some_and(is_timed)
        || node.is(Kind::Operator)
            && matches!(node.name(), "%" | "/" | "//")
            && is_slot_number(case, node)
            && is_timed(node)
    {
        proof.check(format!("the work may skip or repeat a value of {}", case.cite(node)));
    }
}

/// `now // 60`, as opposed to a change of unit.
fn is_slot_number<'p>(case: &Case<'_, 'p>, division: Node<'p>) -> bool {
    let divisor = division.children().last().and_then(|it| case.analyser.value(it).exact());
    divisor.is_some_and(|by| by > 1.0 && ![1e3, 1e6, 1e9].contains(&by))
}

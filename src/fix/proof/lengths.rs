//! Other lengths of time around a wait. One that lies close to it is taken to be there for a reason.

use super::origins::{is_a_unit, variables};
use super::surroundings::{Distance, is_telling};
use super::{Case, Proof, Weight};
use crate::limits;
use crate::models::{CAUTIONS, WORDS};
use crate::view::{Kind, Node, Slot};

/// No fix takes a wait further than this from where it was, short of starting from zero.
const REACH: std::ops::RangeInclusive<f64> = 0.5..=1.5;

/// A limit of up to so many waits may be meant for all the attempts together.
const MOST_ATTEMPTS: f64 = 30.0;

/// How another length lies to the wait's own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lies {
    JustBelow,
    Equal,
    JustAbove,
}

/// The seconds that the wait may last: its length, or else the defaults that it is made from.
pub fn own_seconds(case: &Case) -> Vec<f64> {
    let constants = case.origins.parts.iter().filter(|part| is_whole_constant(**part));
    let defaults = constants.flat_map(|&part| readings(case, part)).filter(|&it| it != 1.0 && it != 1e3 && it > 0.05);
    case.wait.seconds.map_or_else(|| defaults.collect(), |seconds| vec![seconds])
}

pub fn compare(own: &[f64], other: &[f64]) -> Option<Lies> {
    let ratios = own.iter().flat_map(|own| other.iter().map(move |other| other / own));
    let ratio =
        ratios.filter(|ratio| REACH.contains(ratio)).min_by(|a, b| (a - 1.0).abs().total_cmp(&(b - 1.0).abs()))?;
    Some(match ratio {
        _ if (ratio - 1.0).abs() < 1e-9 => Lies::Equal,
        ..1.0 => Lies::JustBelow,
        _ => Lies::JustAbove,
    })
}

pub fn nearby<'p>(case: &Case<'_, 'p>, proof: &mut Proof<'p>) {
    let own = own_seconds(case);
    if own.is_empty() {
        return;
    }
    let is_named = |node: Node| matches!(node.kind(), Kind::Name | Kind::Field) && is_time_word(node.name());
    let in_the_code = case.surroundings.nodes().filter(|&(node, distance)| {
        is_whole_constant(node) || distance != Distance::Around && is_named(node) && node.slot() != Slot::Target
    });
    let candidates = in_the_code.chain(constants_of_file(case.at).map(|node| (node, Distance::Around)));
    for (node, distance) in candidates.filter(|(node, _)| !case.origins.holds(*node)).take(limits::PROOF_PARTS) {
        let names = || context(node).chain([node.name()]);
        let is_a_length = names().any(is_time_word) || case.analyser.value(node).is_duration;
        let is_near = is_telling(&node.view.source, distance);
        // `total / 10` and `expire(key, 30)` have no word for time.
        let may_be_one = is_near && !case.is_retry() && (node.slot() == Slot::Arg || is_in_arithmetic(node));
        let is_own = || variables(case.analyser.index(), node).iter().any(|it| case.origins.variables.contains(it));
        if !is_a_length && !may_be_one || is_named(node) && is_own() || is_a_count(node) || converts_a_unit(node) {
            continue;
        }
        let holds_the_length = case.length.is_some_and(|it| node.contains(it)) || node == case.at;
        let Some(lies) = compare(&own, &readings(case, node)).filter(|_| !holds_the_length) else { continue };
        let is_a_timeout = names().any(|name| WORDS.role.timeouts.is_in(name) && !is_upkeep(name));
        let is_named_a_bound = names().any(is_a_bound);
        let weight = if is_near || is_named_a_bound && node.same_file(case.at) { Weight::Sign } else { Weight::Hint };
        let is_another_wait = is_a_delay(case, node);
        match lies {
            // An entry must outlive the wait between two writes of it.
            Lies::JustBelow | Lies::Equal if is_another_wait && case.is_lifetime() => {
                proof.at_least(case.cite(node), weight);
            }
            Lies::JustAbove if is_another_wait && case.is_retry() => {}
            Lies::JustAbove => proof.at_most(case.cite(node), weight),
            Lies::Equal if is_a_timeout || weight == Weight::Hint => proof.at_most(case.cite(node), weight),
            // It is not the attempt's own timeout, so the retry may be waiting it out.
            Lies::JustBelow if is_a_timeout && case.is_retry() && distance == Distance::Around => {
                proof.at_least(case.cite(node), weight);
            }
            _ if is_a_timeout || is_another_wait => {}
            Lies::JustBelow => proof.at_least(case.cite(node), weight),
            Lies::Equal if names().any(|name| CAUTIONS.minimums.is_in(name)) => proof.at_least(case.cite(node), weight),
            // Another period, set beside this one's setting.
            Lies::Equal
                if distance > Distance::Own && !is_named_a_bound && names().any(|it| CAUTIONS.waiting.is_in(it)) => {}
            Lies::Equal => proof.check(format!("{} is as long as the wait only by chance", case.cite(node))),
        }
    }
}

/// Whether a retry could use one of these limits up.
pub fn may_limit_the_attempts(own: &[f64], limits: &[f64]) -> bool {
    own.iter().any(|own| limits.iter().any(|limit| (1.0..=MOST_ATTEMPTS).contains(&(limit / own))))
}

/// `lock(key, "PX", 10_000); send()`: what a caller holds must outlast all the attempts.
pub fn held_by_callers<'p>(case: &Case<'_, 'p>, proof: &mut Proof<'p>) {
    if !case.is_retry() {
        return;
    }
    let own = own_seconds(case);
    let in_callers =
        case.surroundings.nodes().filter(|&(node, _)| case.surroundings.distance(node) == Some(Distance::Around));
    let seconds = |node: Node<'p>| match node.name().parse::<f64>() {
        Ok(number) if node.is(Kind::Text) => vec![number, number / 1e3],
        _ if is_whole_constant(node) && !is_a_count(node) && !converts_a_unit(node) => readings(case, node),
        _ => Vec::new(),
    };
    let is_a_limit = |node: &Node<'p>| {
        let flag = node.earlier_siblings().next().filter(|it| it.is(Kind::Text)).map(Node::name);
        node.owner().is(Kind::Function)
            && may_limit_the_attempts(&own, &seconds(*node))
            && context(*node).chain(flag).any(|name| is_time_word(name) || is_upkeep(name))
            && !case.origins.holds(*node)
            && !is_a_delay(case, *node)
    };
    if let Some(limit) = in_callers.map(|(node, _)| node).find(is_a_limit) {
        proof.at_most(case.cite(limit), Weight::Hint);
    }
}

fn is_in_arithmetic(node: Node) -> bool {
    let is_scaled = node.parent().is_some_and(|it| matches!(it.name(), "*" | "/" | "//" | "-" | "+"));
    is_scaled && node.number().is_some_and(|number| number > 2.0)
}

fn is_a_count(node: Node) -> bool {
    context(node).next().is_some_and(|name| WORDS.delay.counts.ends(name))
}

/// The `1000` of `seconds * 1000`, and the `time.Second` of `count * time.Second`.
fn converts_a_unit(node: Node) -> bool {
    let is_unit = node.is(Kind::Field) && is_constant(node) || node.number() == Some(1e3);
    let whole = node.parent().filter(|it| it.is(Kind::Operator)).unwrap_or(node);
    let defines_one = whole.destination().is_some_and(|it| is_a_unit(it.name()));
    defines_one || is_unit && node.parent().is_some_and(|it| matches!(it.name(), "*" | "/" | "//"))
}

pub fn is_a_bound(name: &str) -> bool {
    is_upkeep(name) || CAUTIONS.minimums.is_in(name) || CAUTIONS.deadlines.is_in(name)
}

fn is_upkeep(name: &str) -> bool {
    [&CAUTIONS.upkeep, &CAUTIONS.holdings, &CAUTIONS.lapses].iter().any(|words| words.is_in(name))
}

fn is_time_word(name: &str) -> bool {
    let lists = [&WORDS.delay.lengths, &CAUTIONS.spans, &CAUTIONS.lapses, &CAUTIONS.deadlines, &CAUTIONS.minimums];
    !WORDS.units.contains_key(&name.to_lowercase()) && lists.iter().any(|words| words.is_in(name))
}

/// Whether it is what another wait waits for, directly or through the constant that it defines.
pub fn is_a_delay<'p>(case: &Case<'_, 'p>, node: Node<'p>) -> bool {
    let is_waited = |value: Node<'p>| {
        let sites = value.ancestors().take(limits::CALL_HOPS + 1).filter_map(|call| case.analyser.site(call));
        let is_an_option =
            value.fills(Slot::Arg, Kind::Call).is_some_and(|it| CAUTIONS.wait_options.has(it.callee_name()));
        is_an_option
            || sites.flat_map(|site| site.delay.into_iter().chain(site.first)).any(|delay| delay.contains(value))
    };
    let is_its_value = |it: Node<'p>| it.is(Kind::Name) && it.declaration().is_some_and(|it| it.reads().any(is_waited));
    is_waited(node)
        || is_its_value(node) && case.is_retry()
        || node.destination().and_then(Node::declaration).is_some_and(|it| it.reads().any(is_waited))
}

/// The values of the file's named lengths, however far from the wait they stand.
fn constants_of_file(at: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let outside_functions = at.view.root().subtree_except(|node| node.is(Kind::Function)).take(limits::NEIGHBOUR_NODES);
    outside_functions
        .filter(move |it| is_whole_constant(*it) && it.destination().is_some_and(|it| is_a_bound(it.name())))
}

/// `30`, `5 * 60`, `30 * time.Second` or `timedelta(minutes=5)`.
fn is_constant(node: Node) -> bool {
    let is_unit = |it: Node| it.is(Kind::Field) && WORDS.units.contains_key(&it.name().to_lowercase());
    let makes_a_duration = |name: &str| WORDS.unit_in(name).is_some() || name == "timedelta";
    match node.kind() {
        Kind::Number => true,
        Kind::Operator => {
            node.name() == "*"
                && node.size() < limits::NEIGHBOUR_STATEMENTS
                && node.children().all(|it| is_unit(it) || is_constant(it))
        }
        Kind::Pair => WORDS.units.contains_key(node.name()) && node.value().is_some_and(|it| it.is(Kind::Number)),
        Kind::Call => {
            makes_a_duration(node.callee_name())
                && node.arg(0).or(node.args().next()).is_some()
                && node.args().all(is_constant)
        }
        Kind::Field => is_unit(node) && node.get(Slot::Object).is_some_and(|it| it.name() == "time"),
        _ => false,
    }
}

fn is_whole_constant(node: Node) -> bool {
    is_constant(node) && !node.parent().is_some_and(is_constant)
}

/// The names that say what a number is for: where it is stored or passed, and what it is compared with or added to.
fn context(node: Node<'_>) -> impl Iterator<Item = &str> + Clone {
    let whole = node.ancestors().take_while(|it| it.is(Kind::Operator)).last().unwrap_or(node);
    let beside = whole.own_nodes().filter(|it| !node.contains(*it) && !it.is(Kind::Text)).map(Node::name);
    let call = whole.fills(Slot::Arg, Kind::Call);
    let key = call.and_then(|call| call.arg(0)).filter(|key| key.is(Kind::Text) && !key.name().contains(' '));
    let holders = [whole.destination(), call.and_then(Node::callee), call.and_then(Node::destination), key];
    Vec::from_iter(holders.into_iter().flatten().map(Node::name).chain(beside)).into_iter()
}

/// The seconds that a number may mean.
fn readings<'p>(case: &Case<'_, 'p>, node: Node<'p>) -> Vec<f64> {
    let value = case.analyser.value(node);
    let named = || context(node).chain([node.name()]).find_map(|name| WORDS.unit_in(name));
    match value.exact() {
        Some(seconds) if value.is_duration => vec![seconds],
        Some(number) if let Some(unit) = WORDS.units.get(node.name()) => vec![number * unit],
        Some(number) if number > 1.0 || number.fract() != 0.0 => {
            [1.0, 1e-3].into_iter().chain(named()).map(|unit| number * unit).collect()
        }
        _ => Vec::new(),
    }
}

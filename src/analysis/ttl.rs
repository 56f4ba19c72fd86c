//! Cache writes that take a lifetime.

use super::context::mitigation;
use super::delay::{Traced, Tracer, Value};
use super::record::{Amount, Analysed, Subject, scope_name};
use super::sites::{Sites, argument};
use crate::limits;
use crate::models::{Idioms, TtlModel, WORDS};
use crate::view::{Kind, Node, Slot};
use crate::wait::{Answer, Mitigation, Purpose, Reach, Role, Wait};

/// The argument that gives the entry a lifetime, if one does.
fn lifetime<'p>(call: Node<'p>, model: &TtlModel) -> Option<Node<'p>> {
    let flagged = model.after.as_ref().and_then(|flag| {
        call.args().find(|arg| arg.is(Kind::Text) && arg.name().eq_ignore_ascii_case(flag))?.later_siblings().next()
    });
    let ttl = flagged.or_else(|| argument(call, &model.ttl))?;
    let is_length = !matches!(ttl.kind(), Kind::Text | Kind::List | Kind::Record | Kind::Function | Kind::Constant);
    (is_length && ttl.number() != Some(0.0)).then_some(ttl)
}

/// What makes one write happen for many keys at once: a loop over them, or a warm-up.
fn bulk<'p>(call: Node<'p>, key: Option<Node<'p>>) -> Option<Node<'p>> {
    let iterates = |outer: &Node| match outer.kind() {
        Kind::Loop => outer.get(Slot::Source).is_some() || outer.get(Slot::Update).is_some(),
        Kind::Function => outer
            .fills(Slot::Arg, Kind::Call)
            .is_some_and(|it| Idioms::of(it.view.language).iterates.has(it.callee_name())),
        _ => false,
    };
    let varies_the_key = |outer: &Node| {
        let variables = key.into_iter().flat_map(Node::own_nodes).filter_map(Node::declaration);
        variables.flat_map(Node::writes).any(|write| outer.contains(write))
    };
    let function = call.named_owner();
    let repeated = call.ancestors().take_while(|outer| Some(*outer) != function).filter(iterates).find(varies_the_key);
    repeated.or(function.filter(|function| WORDS.context.warm_ups.is_in(function.label())))
}

/// Whether the names around a write speak of a lock, a session or the like, whose lifetime is no cache's.
fn has_own_meaning<'p>(call: Node<'p>, key: Option<Node<'p>>, ttl: Node<'p>) -> bool {
    let key_source = key.and_then(Node::declaration).and_then(Node::assigned);
    let described =
        key.into_iter().chain(key_source.filter(|source| source.size() < limits::SMALL_CODE_NODES)).chain([ttl]);
    // A command's flags, such as `NX`, have two letters.
    let is_flag = |part: &Node| part.is(Kind::Pair) || part.name().len() == 2;
    let flags = call.args().flat_map(Node::own_nodes).filter(is_flag);
    let names = described.flat_map(Node::own_nodes).chain(flags).map(Node::name);
    WORDS.context.lifetimes.is_in_any(names.chain(call.named_owner().map(Node::label)))
}

/// A lifetime that each item brings with it is not one lifetime.
fn comes_with_each_item(ttl: Node, repetition: Node) -> bool {
    let mut variables = ttl.own_nodes().filter_map(Node::declaration);
    variables.any(|variable| variable.fills(Slot::Target, Kind::Loop) == Some(repetition))
}

pub fn cache_write<'p>(sites: &Sites<'p>, call: Node<'p>, model: &TtlModel) -> Option<Analysed<'p>> {
    let ttl = lifetime(call, model).filter(|_| is_on_a_cache(sites, call, model))?;
    let (key, unit_named_by) = (call.arg(model.key), argument(call, &model.unit_from));
    let bulk = bulk(call, key);
    let role = if has_own_meaning(call, key, ttl) { Role::Other(Purpose::Lifetime) } else { Role::Expiry };
    let evidence = bulk.map(|bulk| bulk.says("writes many keys at once"));
    let mut wait = Wait::new(call.place(), scope_name(call), Answer::new(role, evidence));

    let mut tracer = Tracer::new(sites);
    let unit = unit_named_by.map_or(model.unit.seconds(), |unit| tracer.of(unit).exact());
    let traced = Traced::new(match tracer.of(ttl) {
        _ if bulk.is_some_and(|bulk| comes_with_each_item(ttl, bulk)) => Value::unknown(ttl),
        value if value.is_duration => value,
        value => value.scaled(unit),
    });
    (wait.seconds, wait.delay) = (traced.value.exact(), traced.answer.clone());
    wait.reach = Answer::new(Reach::Remote, None);
    wait.mitigation = match bulk {
        None if role == Role::Expiry => Some(Answer::new(Mitigation::PerKey, None)),
        _ => mitigation(sites, &wait, call, None, None),
    };
    let amount = Amount { is_a_deadline: false, ..Amount::of(&traced) };
    Some(Analysed { wait, subject: Subject::Lifetime { call, ttl, unit: model.unit, unit_named_by }, amount })
}

fn is_on_a_cache<'p>(sites: &Sites<'p>, call: Node<'p>, model: &TtlModel) -> bool {
    let names = call.receiver().into_iter().flat_map(Node::identifiers);
    model.on.as_ref().is_none_or(|words| words.is_in_any(names))
        || sites.index.model(call).data.remote.matches_any(&sites.index.paths(call))
}

//! Cache writes that take a lifetime.

use super::delay::{Traced, Tracer};
use super::record::scope_name;
use super::site::argument;
use super::{Amount, Analysed, Analyser, Subject};
use crate::models::{TtlModel, WORDS};
use crate::view::{Kind, Node, Slot};
use crate::wait::{Answer, Mitigation, Purpose, Reach, Role, Wait};

/// What makes one write happen for many keys at once: a loop over them, or a warm-up.
fn bulk<'p>(call: Node<'p>, key: Option<Node<'p>>) -> Option<Node<'p>> {
    let iterates = |outer: &Node| match outer.kind() {
        Kind::Loop => outer.get(Slot::Source).is_some() || outer.get(Slot::Update).is_some(),
        Kind::Function => {
            outer.fills(Slot::Arg, Kind::Call).is_some_and(|call| WORDS.code.iterates.has(call.callee_name()))
        }
        _ => false,
    };
    let varies_in = |outer: &Node| {
        key.is_some_and(|key| {
            key.own_nodes()
                .filter_map(Node::declaration)
                .any(|variable| variable.writes().any(|write| outer.contains(write)))
        })
    };
    let function = call.named_owner();
    let repeated = call.ancestors().take_while(|outer| Some(*outer) != function).filter(iterates).find(varies_in);
    repeated.or(function.filter(|function| WORDS.context.warm_ups.is_in(function.label())))
}

impl<'p> Analyser<'p> {
    pub(super) fn cache_write(&self, call: Node<'p>, model: &TtlModel) -> Option<Analysed<'p>> {
        let flag = model
            .after
            .as_ref()
            .and_then(|flag| call.args().find(|arg| arg.is(Kind::Text) && arg.name().eq_ignore_ascii_case(flag)));
        let ttl = flag.and_then(|flag| flag.later_siblings().next()).or_else(|| argument(call, &model.ttl));
        let ttl = ttl.filter(|ttl| {
            !matches!(ttl.kind(), Kind::Text | Kind::Record | Kind::Function | Kind::Constant)
                && ttl.number() != Some(0.0)
        })?;
        let is_client = || self.index.model(call).data.remote.matches_any(&self.index.paths(call));
        if model.on.as_ref().is_some_and(|words| {
            !words.is_in_any(call.receiver().into_iter().flat_map(Node::identifiers)) && !is_client()
        }) {
            return None;
        }
        let key = call.arg(model.key);
        let key_source = key
            .and_then(Node::declaration)
            .and_then(Node::assigned)
            .filter(|source| source.size() < crate::limits::FLOW_STEPS);
        let mut names = key
            .into_iter()
            .chain(key_source)
            .chain([ttl])
            .flat_map(Node::own_nodes)
            .chain(
                call.args()
                    .flat_map(|arg| arg.own_nodes().filter(|part| part.is(Kind::Pair) || part.name().len() == 2)),
            )
            .map(Node::name)
            .chain(call.named_owner().map(Node::label));
        let role = if names.any(|name| WORDS.context.lifetimes.is_in(name)) {
            Role::Other(Purpose::Lifetime)
        } else {
            Role::Expiry
        };
        let bulk = bulk(call, key);
        let mut wait = Wait::new(
            call.place(),
            scope_name(call),
            Answer::new(role, bulk.map(|bulk| bulk.says("writes many keys at once"))),
        );

        let unit_named_by = argument(call, &model.unit_from);
        let mut tracer = Tracer::new(self);
        let (value, unit) =
            (tracer.of(ttl), unit_named_by.map_or(model.unit.seconds(), |unit| tracer.of(unit).exact()));
        // A lifetime that each item brings with it is not one lifetime.
        let is_per_item = bulk.is_some_and(|bulk| {
            bulk.is(Kind::Loop)
                && ttl
                    .own_nodes()
                    .filter_map(Node::declaration)
                    .any(|variable| variable.slot() == Slot::Target && variable.parent() == Some(bulk))
        });
        let traced = Traced::new(if is_per_item {
            super::delay::Value::unknown(ttl)
        } else if value.is_duration {
            value
        } else {
            value.scaled(unit)
        });
        (wait.seconds, wait.delay) = (traced.value.exact(), traced.answer.clone());
        wait.reach = Answer::new(Reach::Remote, None);
        let per_key = bulk.is_none().then(|| Answer::new(Mitigation::PerKey, None));
        wait.mitigation = per_key.filter(|_| role == Role::Expiry).or_else(|| self.mitigation(&wait, call, None));
        let amount = Amount { is_a_deadline: false, ..Amount::of(&traced) };
        Some(Analysed { wait, subject: Subject::Lifetime { call, ttl, unit: model.unit, unit_named_by }, amount })
    }
}

//! Faults of a retry that jitter does not cure: no limit, and an effect that may happen twice.

use super::delay::Tracer;
use super::reach::Reached;
use super::role::Cycle;
use super::sites::{Site, Sites};
use super::work::Work;
use crate::limits;
use crate::models::{PROTOCOLS, WORDS};
use crate::source::Evidence;
use crate::view::{Kind, Node};
use crate::wait::Repeated;

fn is_post(call: Node) -> bool {
    let names_the_method = |node: Node| {
        node.is(Kind::Text) && node.name().eq_ignore_ascii_case("post") || matches!(node.name(), "POST" | "MethodPost")
    };
    WORDS.context.posts.has(call.callee_name())
        || !WORDS.reach.inert.has(call.callee_name()) && spelled_arguments(call).any(names_the_method)
}

/// The nodes of a call's arguments, and of the local variables that it is given.
fn spelled_arguments(call: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let own = move || call.args().filter(|arg| !arg.is(Kind::Function)).flat_map(Node::own_nodes);
    let variables = own()
        .filter_map(Node::declaration)
        .filter_map(Node::assigned)
        .filter(|value| !value.is(Kind::Call) && !value.is(Kind::Function));
    own().chain(variables.flat_map(Node::own_nodes))
}

fn is_costly(call: Node) -> bool {
    let is_address = |text: &Node| text.is(Kind::Text) && text.name().contains('/') && !text.name().contains(' ');
    let ends_in_a_purchase =
        |text: Node| text.name().split('?').next().is_some_and(|path| WORDS.context.costly.ends(path));
    let creates_one = call.callee_name().eq_ignore_ascii_case("create")
        && call.receiver().is_some_and(|kind| WORDS.context.payments.has(kind.name()));
    WORDS.context.spends.has(call.callee_name())
        || creates_one
        || is_post(call) && spelled_arguments(call).filter(is_address).any(ends_in_a_purchase)
}

/// The loop, if it retries one remote operation and nothing at all can end it but success.
pub fn unbounded<'p>(site: &Site<'p>, cycle: &Cycle<'p>, reached: &Reached<'p>) -> Option<Evidence> {
    let repetition = cycle.repetition.filter(|repetition| repetition.contains(site.at) && cycle.is_unlimited)?;
    let mut nodes = repetition.own_nodes().take(limits::NEIGHBOUR_NODES);
    let names_a_limit = nodes.any(|node| WORDS.context.budgets.is_in(node.name()) && !node.is(Kind::Text));
    let is_supervisor =
        repetition.named_owner().is_none_or(|function| WORDS.context.supervisors.is_in(function.label()));
    (!names_a_limit && !is_supervisor && reached.remote.is_some())
        .then(|| repetition.says("only success ends this loop"))
}

pub fn repeated<'p>(sites: &Sites<'p>, cycle: &Cycle<'p>) -> Option<Repeated> {
    // A reply that says "too many requests" also says that nothing was done.
    let follows_a_refusal = cycle.failure.is_some_and(|failure| {
        failure.own_nodes().take(limits::FLOW_STEPS).any(|node| PROTOCOLS.refusals.is_in(node.name()))
            && !failure.is(Kind::Arm)
    });
    let retried = cycle.repetition.map_or_else(|| cycle.work.clone(), |repetition| Work::of([repetition]));
    (cycle.is_one_shot && !follows_a_refusal).then(|| repeated_in(sites, &retried)).flatten()
}

/// The call in some retried work that may take effect twice, unless it carries one key throughout.
pub fn repeated_in<'p>(sites: &Sites<'p>, work: &Work<'p>) -> Option<Repeated> {
    let bodies = work.tasks.iter().flat_map(|&task| sites.index.runnables(task));
    let work = Work::of(work.regions.iter().copied().chain(bodies));
    let call = work.calls().find(|&call| is_costly(call)).or_else(|| work.calls().find(|&call| is_post(call)))?;
    let is_key = |node: &Node| WORDS.context.idempotency.is_in(node.name()) && !node.name().contains(' ');
    let around = call.ancestors().filter(|outer| outer.is(Kind::Function)).last().unwrap_or(call.view.root());
    let Some(key) = around.subtree().take(limits::NEIGHBOUR_NODES).find(is_key) else {
        let is_helper_with_key = call.callee().is_some_and(|callee| {
            sites.index.runnables(callee).iter().any(|body| body.subtree().any(|node| is_key(&node)))
        });
        return (!is_helper_with_key).then(|| Repeated {
            call: call.place(),
            costly: is_costly(call),
            fresh_key: None,
        });
    };
    let value =
        key.value().or(key.assigned()).or_else(|| key.later_siblings().next()).or_else(|| key.parent()?.assigned())?;
    let made = Tracer::new(sites).of(value);
    let fresh = made.draw.or(made.instance).filter(|&draw| work.regions.iter().any(|region| region.contains(draw)))?;
    Some(Repeated {
        call: call.place(),
        costly: is_costly(call),
        fresh_key: Some(fresh.says("a new key for each attempt")),
    })
}

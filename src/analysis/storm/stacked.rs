//! Retries inside retries: the layers that one failure climbs through.

use super::layer::Layer;
use crate::analysis::sites::Sites;
use crate::analysis::work::Work;
use crate::analysis::{calls, reach};
use crate::index::Referent;
use crate::limits;
use crate::models::{Failing, Idioms};
use crate::view::{Flags, Kind, Node, Slot};
use crate::wait::{Attempts, Stack, Tier};

/// Functions that are entered below one outermost layer.
const MOST_FUNCTIONS: usize = 24;
const MOST_LAYERS: usize = 5;

/// The layers from the outside in, and the SDK's call below them that retries by default.
#[derive(Clone, Default)]
struct Chain<'p> {
    layers: Vec<Layer<'p>>,
    sdk: Option<(Node<'p>, u32)>,
}

impl Chain<'_> {
    fn weight(&self) -> (u64, bool) {
        let factor = |layer: &Layer| match layer.attempts {
            Attempts::Exactly(count) => u64::from(count),
            Attempts::Unknown => 2,
            Attempts::Unlimited => 1_000,
        };
        (self.layers.iter().map(factor).fold(1, u64::saturating_mul), self.sdk.is_some())
    }
}

struct Search<'a, 'p> {
    sites: &'a Sites<'p>,
    entered: Vec<Node<'p>>,
}

/// Whether a failure of `node` leaves `region` as a failure, and so reaches the layer around that.
fn fails_out_of<'p>(node: Node<'p>, region: Node<'p>) -> bool {
    let idioms = Idioms::of(node.view.language);
    let rethrows = |handler: Node| handler.own_nodes().any(|it| it.is(Kind::Throw));
    let mut steps = node.steps_up().take_while(|(child, _)| *child != region);
    let is_lost = steps.any(|(child, parent)| match parent.kind() {
        Kind::Try => {
            child.slot() == Slot::Handler || child.slot() == Slot::Body && !parent.all(Slot::Handler).all(rethrows)
        }
        Kind::Function => parent != region && child.slot() != Slot::Decorator && !parent.has(Flags::ASYNC_BLOCK),
        Kind::Call => idioms.spawns.has(parent.callee_name()),
        Kind::Field => idioms.recovers.has(parent.name()),
        _ => false,
    });
    let is_dropped = node.is(Kind::Call) && node != region && {
        let is_a_statement =
            node.slot() == Slot::Item && node.parent().is_some_and(|it| !it.outcomes().contains(&node));
        let goes_unseen =
            idioms.fails_by != Failing::Exception || idioms.blocks_only_at_await && !node.has(Flags::AWAITED);
        is_a_statement && goes_unseen && !node.has(Flags::PROPAGATES)
            || idioms.fails_by != Failing::Exception && !is_a_statement && !passes_its_error_on(node)
    };
    !is_lost && !is_dropped && !node.has(Flags::DETACHED)
}

/// Whether a test decides if `region` gets to `node`. The outer layer's attempts may never take that branch.
fn is_conditional<'p>(node: Node<'p>, region: Node<'p>) -> bool {
    let mut steps = node.steps_up().take_while(|(child, _)| *child != region);
    steps.any(|(child, parent)| {
        matches!((parent.kind(), child.slot()), (Kind::Branch, Slot::Then | Slot::Else) | (Kind::Arm, Slot::Body))
    })
}

/// Where failures are values: the call is returned, or the test that follows it returns.
fn passes_its_error_on(call: Node) -> bool {
    let statement = call.statement();
    let returns = |part: Node| {
        part.own_nodes().any(|it| it.is(Kind::Return) && it.value().is_some_and(|it| !it.is_constant("null")))
    };
    call.steps_up()
        .take_while(|(child, _)| *child != statement)
        .any(|(child, parent)| child.has(Flags::PROPAGATES) || parent.has(Flags::PROPAGATES))
        || call.has(Flags::PROPAGATES)
        || statement.later_siblings().next().is_none()
        || returns(statement)
        || statement.later_siblings().next().is_some_and(returns)
}

/// Whether a layer fails once its attempts are used up, as opposed to logging that and going on.
fn gives_up(layer: &Layer) -> bool {
    let function = layer.at.of_kind(Kind::Function).unwrap_or(layer.at.owner());
    !matches!(layer.at.kind(), Kind::Loop | Kind::Function)
        || layer.attempts == Attempts::Unlimited
        || function.has(Flags::FALLIBLE)
        || function.subtree().any(|it| it.is(Kind::Throw) && it.span().start > layer.at.span().start)
}

impl<'p> Search<'_, 'p> {
    /// The heaviest chain that starts with `layer`.
    fn from(&mut self, layer: Layer<'p>, depth: usize) -> Chain<'p> {
        let mut below = Vec::new();
        for &part in layer.work.iter().filter(|_| depth < MOST_LAYERS) {
            let bodies = if part.is(Kind::Call) { vec![part] } else { self.sites.index.runnables(part) };
            below.extend(bodies.into_iter().flat_map(|body| self.inside(body, &layer, None, depth, 0)));
        }
        let mut chain = below.into_iter().rev().max_by_key(Chain::weight).unwrap_or_default();
        chain.layers.insert(0, layer);
        chain
    }

    /// The chains in a call or a function that `outer` runs.
    fn inside(
        &mut self,
        region: Node<'p>,
        outer: &Layer<'p>,
        caller: Option<Node<'p>>,
        depth: usize,
        hops: usize,
    ) -> Vec<Chain<'p>> {
        let (sites, mut chains, mut covered) = (self.sites, Vec::new(), Vec::<Node>::new());
        // Of a function's decorators, only those below the outer one are inside it.
        let is_outside = |node: Node<'p>| {
            node.slot() == Slot::Decorator
                && outer.decorator.is_some_and(|own| region.contains(own) && !own.precedes(node))
        };
        for node in region.subtree_except(is_outside).take(limits::NEIGHBOUR_NODES) {
            let may_matter =
                matches!(node.kind(), Kind::Call | Kind::Loop | Kind::Function) || node.slot() == Slot::Decorator;
            if !may_matter
                || node == outer.at
                || covered.iter().any(|it| it.contains(node))
                || calls::is_logging(node)
                || is_conditional(node, region)
            {
                continue;
            }
            if let Some(layer) =
                Layer::at(sites, node, caller).filter(|it| !it.work.is_empty() && !it.is_the_same_as(outer))
            {
                covered.extend(layer.work.iter().copied().chain([node]));
                let runs = layer.work[0].fills(Slot::Arg, Kind::Call).unwrap_or(node);
                let is_heard = layer.decorator.is_some() || fails_out_of(runs, region);
                if is_heard
                    && layer.is_understood
                    && gives_up(&layer)
                    && outer.retries_after(&layer)
                    && layer.attempts != Attempts::Exactly(1)
                {
                    chains.push(self.from(layer, depth + 1));
                }
            } else if node.is(Kind::Call) && fails_out_of(node, region) {
                chains.extend(self.through(node, outer, depth, hops));
            }
        }
        chains
    }

    fn through(&mut self, call: Node<'p>, outer: &Layer<'p>, depth: usize, hops: usize) -> Vec<Chain<'p>> {
        let index = &self.sites.index;
        let bodies = match index.targets(call)[..] {
            [Referent::Function(function)] => index.bodies(function),
            _ if !calls::is_work(index, call) => return Vec::new(),
            _ => {
                let client = || {
                    Layer::of_client(self.sites, call)
                        .filter(|it| outer.retries_after(it) && is_a_request(self.sites, call))
                };
                let sdk = super::sdk_attempts(index, call).filter(|_| is_a_request(self.sites, call));
                return Vec::from_iter(match sdk {
                    Some(attempts) => Some(Chain { layers: Vec::new(), sdk: Some((call, attempts)) }),
                    None => client().map(|layer| Chain { layers: vec![layer], ..Chain::default() }),
                });
            }
        };
        match bodies[..] {
            [body]
                if hops <= limits::CALL_HOPS
                    && self.entered.len() < MOST_FUNCTIONS
                    && !self.entered.contains(&body)
                    && !body.contains(outer.at) =>
            {
                self.entered.push(body);
                self.inside(body, outer, Some(call), depth, hops + 1)
            }
            _ => Vec::new(),
        }
    }
}

fn is_a_request<'p>(sites: &Sites<'p>, call: Node<'p>) -> bool {
    !call.has(Flags::CONSTRUCTS)
        && !crate::models::WORDS.storm.set_ups.starts(call.callee_name())
        && reach::search(sites, &Work::of([call])).remote.is_some()
}

fn chain<'p>(sites: &Sites<'p>, layer: Layer<'p>) -> Chain<'p> {
    Search { sites, entered: Vec::new() }.from(layer, 0)
}

/// Whether a layer further out has this one in its own chain, and so is the one to be reported.
fn is_inside_another<'p>(sites: &Sites<'p>, at: Node<'p>) -> bool {
    let (mut uses, mut searched, mut next) = (vec![(at, 0)], Vec::new(), 0);
    while let Some(&(used, hops)) = uses.get(next) {
        next += 1;
        let around = used.ancestors().flat_map(|outer| {
            let options = outer.args().chain(outer.receiver()).flat_map(Node::own_nodes).take(limits::FLOW_STEPS);
            std::iter::once(outer).chain(outer.all(Slot::Decorator).flat_map(Node::own_nodes)).chain(options)
        });
        let mut layers = around.filter(|it| *it != at).filter_map(|it| Layer::at(sites, it, None));
        if layers.any(|layer| chain(sites, layer).layers[1..].iter().any(|it| it.at == at)) {
            return true;
        }
        let function = used.of_kind(Kind::Function).or(used.named_owner()).filter(|it| !searched.contains(it));
        if let Some(function) = function.filter(|_| hops <= limits::CALL_HOPS && searched.len() < limits::SEARCH_FILES)
        {
            searched.push(function);
            let callers = sites.index.callers(function);
            uses.extend(callers.references.iter().filter(|it| !function.contains(**it)).map(|&it| (it, hops + 1)));
        }
    }
    false
}

/// The stack below a layer, if that is its outermost and the innermost work is seen to be remote.
pub fn below<'p>(sites: &Sites<'p>, layer: Layer<'p>) -> Option<Stack> {
    let (at, Chain { layers, sdk }) = (layer.at, chain(sites, layer));
    let innermost = layers.last().filter(|_| layers.len() + usize::from(sdk.is_some()) > 1)?;
    let (calls, tasks) = innermost.work.iter().partition::<Vec<Node>, _>(|it| it.is(Kind::Call));
    let work = Work { tasks, is_retried: true, ..Work::of(calls) };
    let is_remote = sdk.is_some() || work.is_empty() || reach::search(sites, &work).remote.is_some();
    let has_a_count = sdk.is_some() || layers.iter().any(|layer| layer.attempts != Attempts::Unknown);
    if !is_remote || !has_a_count || layers[0].attempts == Attempts::Exactly(1) || is_inside_another(sites, at) {
        return None;
    }
    let tier = |layer: &Layer| Tier { place: layer.at.place().first_line(), attempts: layer.attempts };
    let sdk =
        sdk.map(|(call, attempts)| Tier { place: call.place().first_line(), attempts: Attempts::Exactly(attempts) });
    Some(Stack { layers: layers.iter().map(tier).collect(), sdk })
}

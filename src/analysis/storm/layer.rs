//! One layer of retries: a loop, a recursion, a library's policy, or a use of the project's own helper.

use super::immediate::singled_out;
use super::{count, is_worth_walking};
use crate::analysis::calls;
use crate::analysis::flow::{Flows, Origin, Repeat, Sequel};
use crate::analysis::library::{can_anchor, retry_policy};
use crate::analysis::sites::Sites;
use crate::analysis::usage::Usage;
use crate::analysis::uses;
use crate::index::Referent;
use crate::limits;
use crate::models::WORDS;
use crate::view::{Kind, Node, Slot};
use crate::wait::Attempts;

#[derive(Clone, Debug)]
pub struct Layer<'p> {
    pub at: Node<'p>,
    /// The decorator that applies it, if one does.
    pub decorator: Option<Node<'p>>,
    pub attempts: Attempts,
    /// A count, a deadline or a library ends it, or else nothing does.
    pub is_understood: bool,
    /// The calls and the functions that one attempt runs.
    pub work: Vec<Node<'p>>,
    /// The failures that it is limited to. Empty if it retries any.
    pub failures: Vec<&'p str>,
}

impl<'p> Layer<'p> {
    /// `wait_fixed(1) + wait_random(0, 2)` starts two policies, which are one layer.
    pub fn is_the_same_as(&self, other: &Self) -> bool {
        let is_shared = self.work.len() > 1 || other.work.len() > 1;
        self.work.iter().any(|it| other.work.contains(it)) && (is_shared || self.decorator == other.decorator)
    }

    /// Whether a failure that outlasts `inner` is one that this layer tries again.
    pub fn retries_after(&self, inner: &Self) -> bool {
        let is_of_the_network =
            |name: &&str| WORDS.reach.network_errors.is_in(name) || WORDS.storm.network_failures.has(name);
        self.failures.is_empty()
            || self.failures.iter().any(|name| inner.failures.contains(name))
            || inner.failures.is_empty() && self.failures.iter().any(is_of_the_network)
    }

    pub fn of_repeats(
        sites: &Sites<'p>,
        at: Node<'p>,
        repeats: &[Repeat<'p>],
        caller: Option<Node<'p>>,
    ) -> Option<Self> {
        let is_attempt =
            |it: &&Repeat<'p>| it.sequel == Sequel::Ends && calls::is_or_runs_work(&sites.index, it.failure.call);
        let first = repeats.iter().find(is_attempt)?;
        let notices =
            first.ways.notices.iter().copied().filter(|it| !it.contains(first.failure.call) && !it.is(Kind::Throw));
        let (handlers, tests): (Vec<_>, Vec<_>) = notices.partition(|it| it.slot() == Slot::Handler);
        let caught: Vec<_> = handlers.into_iter().map(|it| specific(singled_out(it))).collect();
        let mut failures = if caught.iter().any(Vec::is_empty) { Vec::new() } else { caught.concat() };
        // A test of the error, as in `if !isTransient(err)`, narrows them too.
        let asked = first.ways.exits.iter().filter(|it| it.origin.rank() >= Origin::Error.rank());
        failures.extend(tests.into_iter().chain(asked.map(|it| it.test)).flat_map(|it| specific(singled_out(it))));
        let work = repeats.iter().filter(is_attempt).map(|it| it.failure.call).collect();
        let attempts = count::of_repeat(sites, first, caller);
        let is_limited = first.ways.exits.iter().any(|it| matches!(it.origin, Origin::Count | Origin::Clock));
        Some(Self {
            at,
            decorator: None,
            attempts,
            is_understood: is_limited || attempts != Attempts::Unknown,
            work,
            failures,
        })
    }

    fn of_policy(sites: &Sites<'p>, usage: &Usage<'p>) -> Self {
        let filters = usage.settings.iter().filter(|it| WORDS.storm.filters.has(&it.name));
        // Two layers that take their filters from one module do not share a failure for that.
        let unqualified = |value: Node<'p>| {
            let parts =
                value.subtree().filter(|it| matches!(it.kind(), Kind::Name | Kind::Field) && it.slot() != Slot::Object);
            parts.map(Node::name).collect()
        };
        let named = filters.flat_map(|it| it.value.map_or_else(|| vec![it.node.callee_name()], unqualified));
        let failures = specific(named.filter(|name| !WORDS.storm.filter_wrappers.starts(name)).collect());
        let is_a_filter = |task: &Node<'p>| {
            usage
                .settings
                .iter()
                .any(|it| WORDS.storm.filters.has(&it.name) && it.value.is_some_and(|it| it.contains(*task)))
        };
        let work = usage.work().tasks.into_iter().filter(|it| !is_a_filter(it)).collect();
        let holders = uses::flow(&sites.index, usage.anchor, |_| true).into_iter().chain([usage.anchor]);
        let decorator = holders.flat_map(|it| it.ancestors().chain([it])).find(|it| it.slot() == Slot::Decorator);
        Self {
            at: usage.anchor,
            decorator,
            attempts: count::of_policy(sites, usage),
            is_understood: true,
            work,
            failures,
        }
    }

    /// The layer that starts at a node, if one does. `caller` is the call of the function that holds it.
    pub fn at(sites: &Sites<'p>, node: Node<'p>, caller: Option<Node<'p>>) -> Option<Self> {
        Self::written_at(sites, node, caller).or_else(|| Self::of_helper(sites, node))
    }

    fn written_at(sites: &Sites<'p>, node: Node<'p>, caller: Option<Node<'p>>) -> Option<Self> {
        if is_worth_walking(sites, node) {
            return Self::of_repeats(sites, node, &Flows::new(sites).repeats(node), caller);
        }
        let usage = (node.is(Kind::Call) || can_anchor(node)).then(|| retry_policy(sites, node)).flatten()?;
        let is_in_line = !usage.policy.remote && !WORDS.storm.queues.has(&usage.policy.library);
        is_in_line.then(|| Self::of_policy(sites, &usage))
    }

    /// `with_retries(task)` or `@with_retries`, where the project's function retries what it is given.
    fn of_helper(sites: &Sites<'p>, node: Node<'p>) -> Option<Self> {
        let (index, is_a_decorator) = (&sites.index, node.slot() == Slot::Decorator);
        let name = node.callee().or(Some(node).filter(|_| is_a_decorator))?;
        let is_task = |it: &Node<'p>| it.is(Kind::Function) || calls::is_passed_by_name(*it);
        let given = node.args().map(|it| it.of_kind(Kind::Pair).and_then(Node::value).unwrap_or(it)).filter(is_task);
        let work: Vec<_> = if is_a_decorator { node.parent().into_iter().collect() } else { given.collect() };
        let is_named_so = || super::signs::may_call_a_helper(&format!("{}(", name.text()));
        if work.is_empty() || !name.view.has_function(name.name()) && !is_named_so() {
            return None;
        }
        let [Referent::Function(helper)] = index.referents(name)[..] else { return None };
        let runs_what_it_is_given = |layer: &Self| {
            let mut names = layer
                .work
                .iter()
                .flat_map(|it| it.subtree())
                .filter(|it| it.slot() != Slot::Arg || layer.work.contains(it));
            names.any(|it| it.declaration().and_then(Node::as_parameter).is_some_and(|it| helper.contains(it)))
        };
        let mut inner =
            helper.subtree().take(limits::NEIGHBOUR_NODES).filter_map(|it| Self::written_at(sites, it, Some(node)));
        inner.find(runs_what_it_is_given).map(|layer| Self {
            at: node,
            decorator: Some(node).filter(|_| is_a_decorator),
            work,
            ..layer
        })
    }

    /// The retries that a client was set up with in the same file, as by `session.mount(…, Retry(5))`.
    pub fn of_client(sites: &Sites<'p>, call: Node<'p>) -> Option<Self> {
        let client = call.receiver().filter(|it| matches!(it.kind(), Kind::Name | Kind::Field))?;
        let is_the_client = |node: Node<'p>| node.name() == client.name() && node.declaration() == client.declaration();
        let sets_it_up = |usage: &Usage<'p>| {
            let holders = uses::flow(&sites.index, usage.anchor, |_| true);
            let wrapped = holders
                .iter()
                .filter_map(|it| it.enclosing(Kind::Call))
                .flat_map(|it| uses::flow(&sites.index, it, |_| true));
            let mut places = holders
                .iter()
                .copied()
                .chain(wrapped)
                .chain([usage.anchor])
                .flat_map(|it| [it.destination(), it.statement().receiver(), it.arg(0)]);
            places.any(|it| it.is_some_and(is_the_client))
        };
        let anchors = call.view.root().subtree().filter(|it| it.is(Kind::Call));
        let mut policies = anchors.filter_map(|it| retry_policy(sites, it));
        let usage = policies.find(|it| it.policy.remote && !it.holds(&it.policy.unasked) && sets_it_up(it))?;
        Some(Self { work: Vec::new(), failures: Vec::new(), ..Self::of_policy(sites, &usage) })
    }
}

/// Empty if one of them stands for any failure.
fn specific(names: Vec<&str>) -> Vec<&str> {
    let is_general = |name: &&str| WORDS.storm.any_failure.has(name);
    if names.iter().all(is_general) || names.iter().any(|name| WORDS.storm.catch_alls.has(name)) {
        return Vec::new();
    }
    // In `errors.Is(err, ErrBusy)` and `requests.Timeout`, the first names say nothing.
    let is_telling = |name: &&str| {
        name.contains(char::is_uppercase) && name.len() > 2 || name.contains('_') || name.starts_with(char::is_numeric)
    };
    names.into_iter().filter(|name| !is_general(name) && is_telling(name)).collect()
}

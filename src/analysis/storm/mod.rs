//! The storms that jitter cannot cure: a retry with no wait, and retries inside one another.
//!
//! Both start from the code that repeats and not from a wait, since there may be none.

mod count;
mod immediate;
mod layer;
mod pause;
pub mod signs;
mod stacked;

use self::layer::Layer;
use super::context;
use super::flow::Flows;
use super::record::{Amount, Analysed, Subject, scope_name};
use super::sites::Sites;
use crate::budget;
use crate::index::Index;
use crate::limits;
use crate::models::{Idioms, WORDS};
use crate::substring::Substring;
use crate::view::{Kind, Node, Slot, View};
use crate::wait::{Answer, Haste, Reach, Role, Stack, Wait};

/// Adds to a file's records what is known of its storms, and a record for each storm that has no wait.
pub fn add<'p>(sites: &Sites<'p>, view: &'p View, waits: &mut Vec<Analysed<'p>>) {
    waits.iter_mut().for_each(|analysed| add_haste(sites, analysed));
    let text = &view.source.text;
    if waits.iter().all(|it| !it.wait.role.value.follows_failure()) && !signs::may_hold_a_storm(text) {
        return;
    }
    let may_reconnect = signs::may_reconnect(text);
    let (mut handlers, mut stacked) = (Vec::new(), Vec::<Layer>::new());
    for node in view.root().subtree() {
        // What is too large to follow is not reported.
        let _ = budget::within(|| {
            let layer = match is_worth_walking(sites, node) {
                true => {
                    let repeats = Flows::new(sites).repeats(node);
                    waits.extend(immediate::among(sites, &repeats));
                    Layer::of_repeats(sites, node, &repeats, None)
                }
                false => Layer::at(sites, node, None),
            };
            if let Some(layer) = layer.filter(|layer| !stacked.iter().any(|it| it.is_the_same_as(layer)))
                && let Some(stack) = stacked::below(sites, layer.clone())
            {
                stacked.push(layer);
                add_stack(sites, node, stack, waits);
            }
            for handler in if may_reconnect { immediate::loss_handlers(sites, node) } else { Vec::new() } {
                if !handlers.contains(&handler) {
                    handlers.push(handler);
                    waits.extend(immediate::from_handler(sites, handler, node));
                }
            }
        });
    }
}

/// Whether a loop or a function may repeat a failed call. It is asked of all, so it resolves next to nothing.
fn is_worth_walking<'p>(sites: &Sites<'p>, node: Node<'p>) -> bool {
    let sleeps = || node.subtree().any(|it| it.is(Kind::Call) && sites.modelled_site(it).is_some());
    match node.kind() {
        Kind::Loop if node.size() <= limits::NEIGHBOUR_NODES => {
            let idioms = Idioms::of(node.view.language);
            let counts = |source: Node| {
                let name = source.callee().unwrap_or(source).name();
                idioms.ranges.has(name)
                    || idioms.endless.has(name)
                    || source.is(Kind::Number)
                    || WORDS.role.attempts.is_in(name)
            };
            let mut head = node.children().filter(|it| it.slot() != Slot::Body).flat_map(Node::identifiers);
            node.get(Slot::Source).is_none_or(counts)
                && !head.any(|name| WORDS.storm.collections.has(name))
                && (signs::loop_may_retry(node.view.source.text.substring(node.span().start as usize..)) || sleeps())
        }
        Kind::Function if node.size() <= limits::NEIGHBOUR_NODES && !node.label().is_empty() => {
            let calls_itself = node.occurrences(node.label()).any(|it| it.slot() == Slot::Callee);
            calls_itself && (signs::recursions(node.statement().text()).any(|name| name == node.label()) || sleeps())
        }
        _ => false,
    }
}

/// The attempts that an SDK makes by default for a call of it.
fn sdk_attempts<'p>(index: &Index<'p>, call: Node<'p>) -> Option<u32> {
    let paths = index.paths(call);
    let mut sdks = WORDS.storm.sdks.iter();
    let longest = sdks.rfind(|(start, _)| paths.iter().any(|path| path.starts_with(*start)));
    longest.map(|(_, attempts)| *attempts).filter(|&attempts| attempts > 1)
}

/// A library's policy that neither waits nor gives up.
fn add_haste<'p>(sites: &Sites<'p>, Analysed { wait, subject, .. }: &mut Analysed<'p>) {
    let Subject::Library(usage) = subject else { return };
    if wait.unbounded.is_none() || wait.seconds != Some(0.0) || !usage.holds(&usage.policy.immediate) {
        return;
    }
    let bodies = usage.work().tasks.into_iter().flat_map(|task| sites.index.runnables(task));
    let mut calls = bodies.filter_map(|body| body.get(Slot::Body)).flat_map(Node::subtree);
    if !calls.any(|call| pause::may_pause(sites, call, pause::Unseen::IsTheWork)) {
        let mut steps = wait.reach.evidence.iter().map(|step| &step.place);
        let call = steps.find(|place| place.is_in(&wait.place.source)).unwrap_or(&wait.place);
        wait.haste = Some(Haste { call: call.clone(), limit: None });
    }
}

/// Gives a stack to the record of its outermost layer's wait, or else to a new one.
fn add_stack<'p>(sites: &Sites<'p>, at: Node<'p>, stack: Stack, waits: &mut Vec<Analysed<'p>>) {
    let is_its_wait = |analysed: &&mut Analysed<'p>| match &analysed.subject {
        Subject::Library(usage) => usage.anchor == at,
        Subject::Site(site) if at.is(Kind::Loop) => site.at.loops().next() == Some(at),
        Subject::Site(site) => at.is(Kind::Function) && at.contains(site.at),
        _ => false,
    };
    if let Some(analysed) = waits.iter_mut().filter(|it| it.wait.role.value.follows_failure()).find(is_its_wait) {
        analysed.wait.stack = Some(stack);
        return;
    }
    let mut wait = Wait::new(at.place().first_line(), scope_name(at), Answer::new(Role::Retry, None));
    (wait.reach.value, wait.stack) = (Reach::Remote, Some(stack));
    wait.mitigation = context::mitigation(sites, &wait, at, None, None);
    waits.push(Analysed { wait, subject: Subject::Attempt(at), amount: Amount::default() });
}

//! Puts the answers for a sleep or timer together.

use rustc_hash::FxHashMap;

use super::delay::{Traced, Tracer, first_rounds, trace};
use super::reach::{self, Clues, Reached};
use super::record::{Amount, Analysed, Subject, scope_name};
use super::role::{self, Cycle};
use super::sites::{Site, Sites};
use super::work::Work;
use super::{context, opener, retries, spread};
use crate::models::{WORDS, WaitKind};
use crate::source::{Evidence, Span};
use crate::view::{Kind, Node, Slot, View};
use crate::wait::{Answer, Delay, Purpose, Reach, Role, Wait, Weakness};
use crate::{budget, limits};

pub fn timed_wait<'p>(sites: &Sites<'p>, site: &Site<'p>) -> Option<Analysed<'p>> {
    let (cycle, traced) = cycle_and_delay(sites, site)?;
    Some(record(sites, site, &cycle, &traced))
}

/// A call that leaves a shared helper's wait fixed, where other callers give it jitter.
pub fn unspread_call<'p>(sites: &Sites<'p>, call: Node<'p>) -> Option<Analysed<'p>> {
    let (inner, site) = sites.helpers_called_by(call).into_iter().find_map(|helper| {
        let (inner, parameter) = shared_wait(sites, helper)?;
        Some((inner.clone(), Site::through(call, helper, parameter, inner)))
    })?;
    let traced = trace(sites, &site, site.delay);
    let cycle = role::cycle(sites, &inner);
    (traced.answer.value.aligns() && cycle.repeats()).then(|| {
        let mut analysed = record(sites, &site, &cycle, &traced);
        analysed.wait.callers.clear();
        analysed.wait.delay.evidence.push(inner.call.says("waits for as long as this caller says"));
        analysed
    })
}

/// A function's wait and the parameter that sets it, if only some of its callers pass jitter.
pub fn shared_wait<'p>(sites: &Sites<'p>, function: Node<'p>) -> Option<(Site<'p>, Node<'p>)> {
    let has_loop = || function.own_nodes().any(|node| node.is(Kind::Loop));
    if function.get(Slot::Param).is_none()
        || function.size() > limits::NEIGHBOUR_NODES
        || !has_loop()
        || sites.is_wrapper(function)
    {
        return None;
    }
    sites.sites_in(function).find_map(|site| {
        let parameter = site.source_parameter(function)?;
        let traced = trace(sites, &site, site.delay);
        let is_drawn_by_a_caller = traced.value.draw.is_some_and(|draw| !function.contains(draw));
        (traced.answer.value == Delay::Switchable && is_drawn_by_a_caller).then_some((site, parameter))
    })
}

/// A file's waits, by the call of each wait that may follow them.
pub type Forerunners<'p> = FxHashMap<Span, Vec<Site<'p>>>;

pub fn forerunners<'p>(sites: &Sites<'p>, view: &'p View) -> Forerunners<'p> {
    let mut forerunners = Forerunners::default();
    for site in view.root().subtree().filter_map(|call| sites.site(call)) {
        let followers = opener::followers(sites, &site).filter(|next| next.call.same_file(site.call));
        followers.for_each(|next| forerunners.entry(next.call.span()).or_default().push(site.clone()));
    }
    forerunners
}

/// `site` as it would be judged once `next` had jitter, if it is a fixed opener of that wait.
pub fn as_opener<'p>(sites: &Sites<'p>, site: &Site<'p>, next: &Site<'p>) -> Option<Analysed<'p>> {
    let first = opener::fixed_first(sites, site)?;
    let sequel = opener::sequel(sites, site, next)?;
    (role::cycle(sites, site).role.value == Role::Other(Purpose::Once)).then(|| record(sites, site, &sequel, &first))
}

fn record<'p>(sites: &Sites<'p>, site: &Site<'p>, cycle: &Cycle<'p>, traced: &Traced<'p>) -> Analysed<'p> {
    let mut wait = Wait::new(site.call.place(), scope_name(site.at), cycle.role.clone());
    let amount = Amount { is_a_slice: cycle.whole.is_some(), ..Amount::of(traced) };
    wait.seconds = traced.value.exact();
    wait.delay = traced.answer.clone();
    if let Some(cap) =
        traced.value.cap.filter(|_| wait.delay.value == Delay::Random && cycle.role.value.follows_failure())
    {
        wait.delay = Answer::new(Delay::Weak(Weakness::Capped), [cap.says("the cap comes after the jitter")]);
    }
    if sites.audits() && wait.delay.value == Delay::Growing {
        wait.first_rounds = budget::within(|| first_rounds(sites, site)).ok().flatten().unwrap_or_default();
    }
    let is_risky_anyway = cycle.role.value == Role::Retry && cycle.is_one_shot;
    if cycle.repeats() && (sites.audits() || wait.delay.value.aligns() || is_risky_anyway) {
        let (reached, clues) =
            (reached(sites, cycle), Clues { site, work: &cycle.work, round: &cycle.round, failure: cycle.failure });
        refine_role(&mut wait, site, cycle, &reached, traced);
        wait.reach = reach::verdict(&wait, &clues, &reached);
        wait.target = reached.target().filter(|_| wait.reach.value == Reach::Remote);
        wait.mitigation = context::mitigation(sites, &wait, site.at, reached.guard(), traced.value.range)
            .or_else(|| reach::open_connection(&wait, &clues, &reached));
        if wait.role.value == Role::Retry {
            wait.unbounded = retries::unbounded(site, cycle, &reached);
            wait.repeated = retries::repeated(sites, cycle);
        }
        if wait.reach.value == Reach::Remote {
            wait.callers = users(sites, site, cycle);
        }
    }
    let is_a_deadline = amount.is_a_deadline
        || wait.role.value == Role::TokenRefresh
        || wait.role.value == Role::Periodic
            && WORDS
                .context
                .deadlines
                .is_in_any(site.names().chain(cycle.work.names()).chain(cycle.anchor.named_owner().map(Node::label)));
    Analysed { wait, subject: Subject::Site(site.clone()), amount: Amount { is_a_deadline, ..amount } }
}

/// The call that failed decides. The rest of the round only shows whether a connection is opened again.
fn reached<'p>(sites: &Sites<'p>, cycle: &Cycle<'p>) -> Reached<'p> {
    let reached = reach::search(sites, &cycle.work);
    let is_settled = reached.connects.is_some() || reached.is_local() && reached.local.is_some();
    if is_settled || cycle.round.regions == cycle.work.regions {
        return reached;
    }
    let around = reach::search(sites, &Work { is_retried: cycle.work.is_retried, ..cycle.round.clone() });
    match around.connects.is_some() && cycle.lingers || around.has_local_address && reached.remote.is_none() {
        true => around,
        false => reached,
    }
}

fn cycle_and_delay<'p>(sites: &Sites<'p>, site: &Site<'p>) -> Option<(Cycle<'p>, Traced<'p>)> {
    let cycle = role::cycle(sites, site);
    let own = || trace(sites, site, site.delay);
    if cycle.repeats() {
        let period = cycle.whole.map_or_else(own, |whole| of_slices(sites, own(), whole));
        let traced = spread::in_company(sites, site, &cycle, period);
        return Some((cycle, traced));
    }
    if cycle.role.value == Role::Other(Purpose::Once)
        || cycle.role.value == Role::Other(Purpose::Timeout) && !cycle.work.is_empty() && site.kind == WaitKind::Timer
    {
        if let Some(opened) = opener::jittered_sequel(sites, site) {
            return Some(opened);
        }
        // Each renewal sets the next timer, by a way that may not be visible.
        let bodies = cycle.work.tasks.iter().flat_map(|&task| sites.index.runnables(task));
        let sets_the_next = || bodies.clone().any(|body| sites.sites_in(body).next().is_some());
        if site.kind == WaitKind::Timer
            && is_named_for_renewal(site, &cycle.work)
            && !sets_the_next()
            && own().value.expiry.is_some()
        {
            return Some((Cycle { role: Answer::new(Role::Periodic, None), ..cycle }, own()));
        }
    }
    sites.audits().then(|| (cycle, own()))
}

/// The delay of a wait that is slept in slices until the test `whole` holds.
fn of_slices<'p>(sites: &Sites<'p>, mut slice: Traced<'p>, whole: Node<'p>) -> Traced<'p> {
    let parts = whole.subtree().filter(|part| {
        matches!(part.kind(), Kind::Name | Kind::Field | Kind::Call)
            && !matches!(part.slot(), Slot::Callee | Slot::Object)
    });
    let bounds: Vec<_> = parts.take(limits::NEIGHBOUR_STATEMENTS).map(|part| Tracer::new(sites).of(part)).collect();
    (slice.value.range, slice.value.growth) = (None, None);
    match bounds.iter().find_map(|bound| bound.draw.or(bound.instance)) {
        Some(draw) => slice.overruled(Delay::Random, draw, "the randomness comes from here"),
        None if slice.answer.value.aligns() => {
            slice.overruled(Delay::Fixed, whole, "the whole wait ends here, alike on every instance")
        }
        None => slice,
    }
}

/// The callers of a helper that waits on their behalf.
fn users<'p>(sites: &Sites<'p>, site: &Site<'p>, cycle: &Cycle<'p>) -> Vec<Evidence> {
    let is_supplied = |node: Node<'p>| node.declaration().is_some_and(|variable| variable.slot() == Slot::Param);
    let runs_a_parameter = cycle.work.calls().filter_map(Node::callee).any(|callee| {
        is_supplied(callee)
            || WORDS.code.entry_points.has(callee.name()) && callee.get(Slot::Object).is_some_and(is_supplied)
    });
    let is_helper = runs_a_parameter
        || cycle.work.tasks.iter().any(|&task| is_supplied(task))
        || cycle.anchor.owner() != site.at.owner() && site.sleeps();
    let outermost = site.at.ancestors().filter(|outer| outer.is(Kind::Function) && !outer.label().is_empty()).last();
    let Some(helper) = outermost.filter(|_| is_helper) else { return Vec::new() };
    let callers = sites.index.callers(helper);
    callers
        .calls()
        .filter(|call| !helper.contains(*call))
        .map(|call| call.says(format!("uses `{}`", helper.label())))
        .collect()
}

fn is_named_for_renewal(site: &Site, work: &Work) -> bool {
    let mut names = site.names().chain(work.names().take(limits::NEIGHBOUR_STATEMENTS));
    names.any(|name| WORDS.role.credentials.is_in(name) && WORDS.role.renews.is_in(name))
}

/// Whether the code around a wait that runs until something expires speaks of a credential.
fn is_about_a_credential(site: &Site, work: &Work) -> bool {
    let regions = work.regions.iter().copied().chain(site.at.named_owner());
    let mut names = regions.flat_map(Node::own_nodes).filter(|node| !node.is(Kind::Text)).take(limits::NEIGHBOUR_NODES);
    names.any(|node| WORDS.role.credentials.is_in(node.name()))
}

/// Tells a reconnect from other retries, and a token refresh or a reconnect from other periodic work.
fn refine_role<'p>(wait: &mut Wait, site: &Site<'p>, cycle: &Cycle<'p>, reached: &Reached<'p>, traced: &Traced<'p>) {
    let nearby = site.announcements().chain(cycle.work.names().take(limits::NEIGHBOUR_STATEMENTS));
    let is_named_reconnect = site.is_named(&WORDS.role.reconnect);
    let says_reconnect = is_named_reconnect || WORDS.role.reconnect.is_in_any(nearby);
    let counts_rounds = |repetition: Node| repetition.get(Slot::Source).or(repetition.get(Slot::Update)).is_some();
    let is_bounded_attempt = cycle.is_one_shot && cycle.repetition.is_some_and(counts_rounds);
    let connects = reached.connects.as_ref().is_some_and(|trail| !trail.is_guess() || trail.is_direct());
    let sleeps_between_connections = connects && !matches!(site.kind, WaitKind::Ticker | WaitKind::Repeat);
    let names_a_connection = || cycle.round.calls().any(|call| WORDS.reach.connects.is_in(call.callee_name()));
    let is_caught = |call: Node| WORDS.reach.connects.has(call.callee_name()) && call.enclosing(Kind::Try).is_some();
    let catches_a_lost_connection = || {
        let caught = cycle.failure.into_iter().flat_map(|arm| arm.all(Slot::Pattern)).flat_map(Node::identifiers);
        WORDS.reach.connections.is_in_any(caught)
    };
    // To try a local port or file until it is there is to await it.
    let waits_for_a_neighbour = || {
        let mut names = site.names().chain(cycle.work.names()).chain(site.announcements());
        let is_named_so = names.any(|name| WORDS.role.awaits.is_in(name) || WORDS.role.states.ends(name));
        let counts_attempts = role::count_retries(cycle.repetition);
        reached.remote.is_none()
            && reached.callback.is_none()
            && cycle.is_one_shot
            && traced.answer.value == Delay::Fixed
            && (reached.is_local()
                && (is_named_so || reached.has_local_address && !site.is_named(&WORDS.role.retry) && !counts_attempts)
                || WORDS.role.awaits.is_in_any(cycle.work.names()))
    };
    let (role, is_by_name) = match cycle.role.value {
        Role::Retry
            if reached.connects.as_ref().is_some_and(|it| it.is_near() || !cycle.is_one_shot)
                && !is_bounded_attempt =>
        {
            (Role::Reconnect, false)
        }
        Role::Retry if reached.opens_local_connection && !cycle.is_one_shot => (Role::Reconnect, false),
        Role::Retry if !cycle.is_one_shot && names_a_connection() => (Role::Reconnect, true),
        Role::Retry if !cycle.is_one_shot && catches_a_lost_connection() => (Role::Reconnect, true),
        Role::Retry if waits_for_a_neighbour() => (Role::Other(Purpose::Awaiting), true),
        Role::Retry if says_reconnect => (Role::Reconnect, true),
        Role::Periodic if is_named_for_renewal(site, &cycle.work) => (Role::TokenRefresh, true),
        Role::Periodic
            if traced.value.expiry.is_some()
                && (is_about_a_credential(site, &cycle.work)
                    || WORDS.role.renews.is_in_any(cycle.work.names().take(1))) =>
        {
            (Role::TokenRefresh, true)
        }
        Role::Periodic if sleeps_between_connections && (cycle.lingers || !site.is_named(&WORDS.role.checks)) => {
            (Role::Reconnect, false)
        }
        Role::Periodic
            if is_named_reconnect || site.sleeps() && WORDS.role.reconnect.is_in_any(site.announcements()) =>
        {
            (Role::Reconnect, true)
        }
        Role::Periodic if sleeps_between_connections => (Role::Periodic, true),
        // Only a backoff grows.
        Role::Periodic if traced.answer.value == Delay::Growing => (Role::Retry, false),
        Role::Periodic if site.sleeps() && !site.is_named(&WORDS.role.checks) && cycle.round.calls().any(is_caught) => {
            (Role::Reconnect, true)
        }
        role => (role, false),
    };
    wait.role.value = role;
    wait.role.evidence.extend(is_by_name.then(|| site.call.says(role.taken_by_name())));
}

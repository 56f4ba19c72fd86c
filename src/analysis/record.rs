//! Puts the three answers for a sleep or timer together.

use super::delay::{Traced, Value};
use super::reach::{self, Reached};
use super::role::{Cycle, Work, logged_beside};
use super::{Site, Sites, Usage};
use crate::analysis::context::mitigation;
use crate::analysis::delay::verdict::trace;
use crate::analysis::opener::jittered_sequel;
use crate::analysis::reach::reach_of;
use crate::analysis::retries::repeated;
use crate::analysis::retries::unbounded;
use crate::analysis::role::cycle;
use crate::analysis::spread::in_company;
use crate::limits;
use crate::models::{Unit, WORDS, WaitKind};
use crate::view::{Kind, Node, Slot};
use crate::wait::{Answer, Delay, Purpose, Reach, Role, Wait, Weakness};

/// A wait's record, with what a fix needs to know of the code.
pub struct Analysed<'p> {
    pub wait: Wait,
    pub subject: Subject<'p>,
    pub amount: Amount,
}

pub enum Subject<'p> {
    Site(Site<'p>),
    Library(Usage<'p>),
    Lifetime {
        call: Node<'p>,
        ttl: Node<'p>,
        unit: Unit,
        unit_named_by: Option<Node<'p>>,
    },
    /// The age at which a copy is reloaded. It is either tested at each use, or added to the clock at each load.
    Age {
        age: Node<'p>,
        is_tested: bool,
    },
}

/// What a fix must know of a delay before it changes it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Amount {
    /// It has the language's duration type.
    pub is_duration: bool,
    /// Its number was traced, so it is known not to be of some other type.
    pub is_known: bool,
    pub may_be_null: bool,
    /// On some path the server chooses it, so it may not be shortened.
    pub is_a_minimum: bool,
    /// The work fails if it comes late, so it may not be lengthened.
    pub is_a_deadline: bool,
    pub overflowed: bool,
}

impl Amount {
    pub(super) fn of(traced: &Traced) -> Self {
        let Value { is_duration, may_be_null, range, server, expiry, .. } = traced.value;
        Self {
            is_duration,
            may_be_null,
            is_known: range.is_some(),
            is_a_minimum: server.is_some(),
            is_a_deadline: expiry.is_some(),
            overflowed: traced.overflowed,
        }
    }
}

pub(super) fn scope_name(node: Node) -> String {
    let outer: Vec<_> = node
        .ancestors()
        .filter(|outer| matches!(outer.kind(), Kind::Function | Kind::Class))
        .map(Node::label)
        .filter(|name| !name.is_empty())
        .collect();
    outer.into_iter().rev().collect::<Vec<_>>().join(".")
}

pub fn timed_wait<'p>(sites: &Sites<'p>, site: &Site<'p>) -> Option<Analysed<'p>> {
    let (cycle, traced) = cycle_and_delay(sites, site)?;
    Some(record(sites, site, &cycle, &traced))
}

pub fn record<'p>(sites: &Sites<'p>, site: &Site<'p>, cycle: &Cycle<'p>, traced: &Traced<'p>) -> Analysed<'p> {
    let mut wait = Wait::new(site.call.place(), scope_name(site.at), cycle.role.clone());
    let amount = Amount::of(traced);
    wait.seconds = traced.value.exact();
    wait.delay = traced.answer.clone();
    if let Some(cap) =
        traced.value.cap.filter(|_| wait.delay.value == Delay::Random && cycle.role.value.follows_failure())
    {
        wait.delay = Answer::new(Delay::Weak(Weakness::Capped), [cap.says("the cap comes after the jitter")]);
    }
    let is_risky_anyway = cycle.role.value == Role::Retry && cycle.is_one_shot;
    if sites.audits() || wait.delay.value.aligns() || is_risky_anyway {
        let reached = reach_of(sites, cycle);
        refine_role(&mut wait, site, cycle, &reached, traced);
        wait.reach = reach::verdict(&wait, site, cycle, &reached);
        wait.mitigation = mitigation(sites, &wait, site.at, cycle.anchor, traced.value.range)
            .or_else(|| reach::open_connection(&wait, site, cycle, &reached));
        if wait.role.value == Role::Retry {
            wait.unbounded = unbounded(sites, site, cycle, &reached);
            wait.repeated = repeated(sites, cycle);
        }
        if cycle.repeats() && wait.reach.value == Reach::Remote {
            wait.callers = users(sites, site, cycle);
        }
    }
    let is_a_deadline = amount.is_a_deadline
        || wait.role.value == Role::TokenRefresh
        || wait.role.value == Role::Periodic && WORDS.role.deadlines.is_in_any(site.names().chain(cycle.work.names()));
    Analysed { wait, subject: Subject::Site(site.clone()), amount: Amount { is_a_deadline, ..amount } }
}

fn cycle_and_delay<'p>(sites: &Sites<'p>, site: &Site<'p>) -> Option<(Cycle<'p>, Traced<'p>)> {
    let cycle = cycle(sites, site);
    let trace = || trace(sites, site, site.delay);
    if cycle.repeats() {
        let traced = in_company(sites, site, &cycle, trace());
        return Some((cycle, traced));
    }
    if cycle.role.value == Role::Other(Purpose::Once) {
        if let Some(opened) = jittered_sequel(sites, site, &cycle) {
            return Some(opened);
        }
        // Each renewal sets the next timer, by a way that may not be visible.
        let sets_the_next = || {
            cycle
                .work
                .tasks
                .iter()
                .flat_map(|&task| sites.index.runnables(task))
                .any(|body| sites.sites_in(body).next().is_some())
        };
        if site.kind == WaitKind::Timer
            && renews_credential(site, &cycle.work, false)
            && !sets_the_next()
            && trace().value.expiry.is_some()
        {
            return Some((Cycle { role: Answer::new(Role::Periodic, None), ..cycle }, trace()));
        }
    }
    sites.audits().then(|| (cycle, trace()))
}

/// The callers of a helper that waits on their behalf.
fn users<'p>(sites: &Sites<'p>, site: &Site<'p>, cycle: &Cycle<'p>) -> Vec<crate::source::Evidence> {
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

fn renews_credential(site: &Site, work: &Work, expires: bool) -> bool {
    let names: Vec<_> = site.names().chain(work.names().take(limits::NEIGHBOUR_STATEMENTS)).collect();
    let (credentials, renews) = (&WORDS.role.credentials, &WORDS.role.renews);
    let around = || {
        work.regions
            .iter()
            .chain(site.at.named_owner().iter())
            .flat_map(|region| region.identifiers())
            .take(limits::NEIGHBOUR_NODES)
            .any(|name| credentials.is_in(name))
    };
    names.iter().any(|name| credentials.is_in(name) && renews.is_in(name)) || expires && around()
}

fn refine_role<'p>(wait: &mut Wait, site: &Site<'p>, cycle: &Cycle<'p>, reached: &Reached<'p>, traced: &Traced) {
    let says_reconnect = site.is_named(&WORDS.role.reconnect)
        || WORDS
            .role
            .reconnect
            .is_in_any(logged_beside(site.at).chain(cycle.work.names().take(limits::NEIGHBOUR_STATEMENTS)));
    let is_bounded_attempt = cycle.is_one_shot
        && cycle
            .repetition
            .is_some_and(|repetition| repetition.get(Slot::Source).is_some() || repetition.get(Slot::Update).is_some());
    let sleeps_between_connections = site.kind != WaitKind::Ticker
        && site.kind != WaitKind::Repeat
        && reached.connects.as_ref().is_some_and(|trail| !trail.is_guess || trail.is_direct());
    wait.role.value = match cycle.role.value {
        Role::Retry if says_reconnect || reached.connects.is_some() && !is_bounded_attempt => Role::Reconnect,
        Role::Periodic if renews_credential(site, &cycle.work, traced.value.expiry.is_some()) => Role::TokenRefresh,
        Role::Periodic
            if sleeps_between_connections && !site.is_named(&WORDS.role.checks)
                || site.is_named(&WORDS.role.reconnect) =>
        {
            Role::Reconnect
        }
        Role::Periodic
            if traced.answer.value == Delay::Growing
                && (site.is_named(&WORDS.role.retry)
                    || traced
                        .value
                        .growth
                        .is_some_and(|growth| super::role::failure(growth, growth.owner()).is_some())) =>
        {
            Role::Retry
        }
        role => role,
    };
}

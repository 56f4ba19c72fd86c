//! The role of a wait for which no cycle was found. It is a one-off only if nothing hints at one that was missed.

use super::{Cycle, goal, grows, names};
use crate::analysis::flow::{Event, Failure, Flows, Goal, Occasion, functions_of, handed_over, is_loss_handler};
use crate::analysis::sites::{Site, Sites};
use crate::analysis::work::Work;
use crate::analysis::{calls, delay, reach, uses};
use crate::limits;
use crate::models::{Idioms, PROTOCOLS, WORDS, WaitKind};
use crate::view::{Flags, Kind, Node, Slot};
use crate::wait::{Purpose, Role};

/// The failures without which a call is not reached, in its own function or at every use of that in the file.
pub fn failure_before<'p>(flows: &mut Flows<'_, 'p>, call: Node<'p>, hops: usize) -> Vec<Failure<'p>> {
    let function = call.owner();
    let is_guarded = call.ancestors().take_while(|outer| *outer != function).any(|outer| !outer.is(Kind::Block))
        || call
            .statement()
            .earlier_siblings()
            .any(|earlier| matches!(earlier.kind(), Kind::Branch | Kind::Try | Kind::Match));
    if is_guarded {
        let walk = flows.walk(function, &Goal { points: vec![call], ..Goal::default() });
        if walk.meets(Event::Wait) && !walk.waits_on_success() {
            return walk.failures_before_wait();
        }
    }
    let is_listed_by_event = function.fills(Slot::Value, Kind::Pair).is_some_and(|it| PROTOCOLS.losses.has(it.name()));
    if is_loss_handler(function.label()) || is_listed_by_event && function.get(Slot::Param).is_none() {
        return vec![Failure { call: function, noticed: function.destination().unwrap_or(function) }];
    }
    let index = &flows.sites.index;
    let uses = match function.slot() {
        _ if !function.is(Kind::Function) => return Vec::new(),
        Slot::Arg | Slot::Callee => vec![function],
        _ if hops > 0 => index.nearby_references(function).into_iter().filter(|it| !function.contains(*it)).collect(),
        _ => Vec::new(),
    };
    let mut failures = Vec::new();
    for used in uses.into_iter().take(limits::NEIGHBOUR_STATEMENTS) {
        let holders: Vec<_> =
            used.ancestors().take(4).filter(|it| matches!(it.kind(), Kind::Call | Kind::Assign)).collect();
        let handles_failure = |holder: &&Node<'p>| {
            let idioms = Idioms::of(holder.view.language);
            let is_hook = || {
                idioms.reply_hooks.has(&format!(
                    "{}.{}",
                    holder.receiver().map_or("", Node::name),
                    holder.callee_name()
                ))
            };
            let is_rejection = holder.arg(1) == Some(used) && (idioms.continues.has(holder.callee_name()) || is_hook());
            is_rejection
                || idioms.recovers.has(holder.callee_name()) && holder.arg(0) == Some(used)
                || handed_over(index, **holder).contains(&(function, Occasion::OnLoss))
        };
        let found = match (holders.iter().find(handles_failure), holders.iter().find(|it| it.is(Kind::Call))) {
            (Some(&holder), _) => vec![Failure {
                call: holder.receiver().filter(|it| it.is(Kind::Call)).unwrap_or(function),
                noticed: holder,
            }],
            (None, Some(&outer)) => failure_before(flows, outer, hops - usize::from(used != function)),
            (None, None) => Vec::new(),
        };
        if found.is_empty() {
            return found;
        }
        failures.extend(found);
    }
    failures
}

/// The call that stops a timer once what it guards is done. One that only makes way for the next timer does not count.
fn called_off<'p>(site: &Site<'p>) -> Option<Node<'p>> {
    let (idioms, handle) = (Idioms::of(site.at.view.language), site.at.destination()?);
    let cancels = uses::reads(handle)
        .into_iter()
        .filter_map(|read| read.enclosing(Kind::Call))
        .filter(|call| idioms.cancels.has(call.callee_name()));
    let makes_way = |call: &Node| call.precedes(site.at) && call.owner() == site.at.owner();
    let is_cleanup = |call: &Node| call.owner().fills(Slot::Value, Kind::Return).is_some();
    let cancels: Vec<_> = cancels.collect();
    let is_deadline = site.kind == WaitKind::Timer && !cancels.iter().any(|it| makes_way(it) || is_cleanup(it));
    cancels.first().copied().filter(|_| is_deadline)
}

fn is_staggered(site: &Site) -> bool {
    let goes_through_items = |outer: Node| {
        outer.get(Slot::Source).is_some() || Idioms::of(outer.view.language).iterates.has(outer.callee_name())
    };
    site.at.ancestors().any(goes_through_items)
}

/// A timer whose task calls `timer.refresh()`, or a sleep in the function that a stream is unfolded from or retried by.
fn repeated_by_a_library<'p>(flows: &Flows<'_, 'p>, site: &Site<'p>) -> Option<Cycle<'p>> {
    let idioms = Idioms::of(site.at.view.language);
    let restarts = |call: &Node| {
        idioms.resets.has(call.callee_name())
            && call.arg(0).is_none()
            && call.receiver().zip(site.at.destination()).is_some_and(|(one, two)| one.name() == two.name())
    };
    let tasks = site.work.map_or_else(Vec::new, |task| functions_of(&flows.sites.index, task));
    let restart = tasks.iter().find_map(|&task| Some((task, task.subtree().find(restarts)?)));
    let unfolding = |step: Node<'p>| {
        let call = step.of_kind(Kind::Function)?.fills(Slot::Arg, Kind::Call)?;
        (idioms.unfolds.has(call.callee_name()) && site.sleeps()).then_some((step, call))
    };
    let retries = |step: Node<'p>| {
        step.of_kind(Kind::Function)?
            .fills(Slot::Arg, Kind::Call)
            .filter(|it| idioms.resubscribes.has(it.callee_name()))
    };
    if let Some(operator) = site.at.ancestors().find_map(retries) {
        let cycle = Cycle { is_one_shot: true, ..Cycle::new(Role::Retry, site.at, Work::of([operator.statement()])) };
        return Some(cycle.with_role(Role::Retry).because(operator, "tries again after each failure"));
    }
    let (task, by) = restart.or_else(|| site.at.ancestors().find_map(unfolding))?;
    Some(Cycle::new(Role::Periodic, site.at, Work::tasks([task])).because(by, "starts the next round"))
}

/// The first few names in what a timer runs.
fn task_names<'p>(site: &Site<'p>) -> Vec<&'p str> {
    Work::tasks(site.work).names().take(3).collect()
}

fn is_task_named_a_retry(site: &Site) -> bool {
    task_names(site).into_iter().any(|name| WORDS.role.retry.is_in(name) || WORDS.role.reconnect.is_in(name))
}

/// `select { case <-ctx.Done(): case <-after: }` is only a sleep that can be cut short.
fn is_an_interruptible_sleep(anchor: Node) -> bool {
    let arms = || anchor.selecting_arm().and_then(Node::parent).into_iter().flat_map(Node::children);
    arms().count() == 2
        && arms().all(|arm| {
            arm.get(Slot::Target).is_none()
                && arm.get(Slot::Test).is_some_and(|test| {
                    !test.is(Kind::Assign)
                        && (test.contains(anchor) && arm.get(Slot::Body).is_none_or(|body| body.size() == 1)
                            || WORDS.role.stop.is_in_any(test.identifiers()))
                })
        })
}

/// A wait that is raced with something else, or a timer whose task gives up.
fn as_deadline<'p>(sites: &Sites<'p>, site: &Site<'p>, goal: &Goal<'p>, anchor: Node<'p>) -> Option<Cycle<'p>> {
    let is_raced = anchor.selecting_arm().is_some() || anchor != site.at && anchor.is(Kind::Call);
    let is_reset_later = || {
        goal::handles(&sites.index, site)
            .iter()
            .any(|it| it.parent().is_some_and(|member| Idioms::of(it.view.language).resets.has(member.name())))
    };
    let opens_a_series = site.at.destination().is_some()
        && site.kind == WaitKind::Alarm
        && is_reset_later()
        && anchor.loops().next().is_some();
    let is_deadline = site.kind == WaitKind::Timeout || (is_raced || goal.points.is_empty()) && !opens_a_series;
    let is_a_backoff = || is_raced && (names::say_retry(site) || is_task_named_a_retry(site)) && grows(sites, site);
    if is_deadline && !is_an_interruptible_sleep(anchor) && !is_a_backoff() {
        return Some(Cycle::other(Purpose::Timeout, anchor));
    }
    let (task, delay_names) = (Work::tasks([site.work?]), site.delay.into_iter().flat_map(Node::identifiers));
    let gives_up =
        WORDS.role.timeouts.is_in_any(task.calls().map(Node::callee_name).chain(task_names(site)).chain(delay_names));
    (gives_up && !is_task_named_a_retry(site) && !site.is_named(&WORDS.role.reconnect))
        .then(|| Cycle::other(Purpose::Timeout, anchor).by_name(Role::Other(Purpose::Timeout), site.call))
}

/// `sleep(1); connect()`, where the way that leads here was not found.
fn as_reconnect<'p>(sites: &Sites<'p>, site: &Site<'p>, anchor: Node<'p>, is_doubted: bool) -> Option<Cycle<'p>> {
    let next = site
        .at
        .ancestors()
        .chain([site.at])
        .filter(|it| it.owner() == anchor.owner() && it.slot() == Slot::Item)
        .find_map(|it| it.later_siblings().next());
    let next = Work::of(site.at.statement().later_siblings().next().or(next).filter(|_| site.sleeps()));
    let opens_again = || reach::search(sites, &next).connects.is_some() || WORDS.reach.connects.is_in_any(next.names());
    ((is_doubted || site.is_named(&WORDS.role.reconnect)) && opens_again())
        .then(|| Cycle::new(Role::Retry, anchor, next).by_name(Role::Retry, site.call))
}

pub fn role<'p>(flows: &mut Flows<'_, 'p>, site: &Site<'p>, goal: &Goal<'p>, doubt: Option<&str>) -> Cycle<'p> {
    let anchor = goal.points.first().copied().unwrap_or(site.at);
    let shown = as_deadline(flows.sites, site, goal, anchor)
        .or_else(|| repeated_by_a_library(flows, site))
        .or_else(|| as_reconnect(flows.sites, site, anchor, doubt.is_some()));
    shown.unwrap_or_else(|| as_retry_or_one_off(flows, site, goal, anchor, doubt))
}

fn as_retry_or_one_off<'p>(
    flows: &mut Flows<'_, 'p>,
    site: &Site<'p>,
    goal: &Goal<'p>,
    anchor: Node<'p>,
    doubt: Option<&str>,
) -> Cycle<'p> {
    let (sites, index) = (flows.sites, &flows.sites.index);
    let (task, grows) = (site.work.map(|task| Work::tasks([task])), || grows(sites, site));
    let sounds_like_retry = names::say_retry(site) || is_task_named_a_retry(site);
    if let Some(doubt) = doubt.filter(|_| !sounds_like_retry) {
        return Cycle::unknown(anchor, doubt);
    }
    let failures = failure_before(flows, anchor, 2);
    let is_power =
        |growth: Node| matches!(growth.name(), "**" | "<<" | "*") || WORDS.delay.powers.has(growth.callee_name());
    let doubles = || {
        site.delay.is_some_and(|it| !it.is(Kind::Number))
            && delay::trace(sites, site, site.delay).value.growth.is_some_and(is_power)
    };
    let failed = Work::of(failures.iter().map(|failure| failure.call).filter(|&call| calls::is_work(index, call)));
    let later = match &task {
        Some(task) => task.clone(),
        None if failures.is_empty() && !sounds_like_retry && !doubles() => Work::default(),
        None => Work::of(flows.walk(anchor.owner(), goal).calls_after_wait().into_iter().filter(|&call| {
            calls::is_work(index, call) && (!call.has(Flags::CONSTRUCTS) || call.slot() != Slot::Value)
        })),
    };
    let once = Cycle::new(Role::Other(Purpose::Once), anchor, later.clone());
    let handler = anchor.ancestors().find(|outer| outer.slot() == Slot::Handler && outer.owner() == anchor.owner());
    let retry = |work: Work<'p>| {
        let around = Work::of(Some(anchor.owner()).filter(|&it| calls::holds_work(index, it)));
        let work = [work, failed.clone()].into_iter().find(|it| !it.is_empty()).unwrap_or(around);
        let cycle = Cycle {
            failure: failures.first().map(|it| handler.unwrap_or(it.noticed)),
            ..Cycle::new(Role::Retry, anchor, work).with_role(Role::Retry)
        };
        cycle.failure.into_iter().fold(cycle, |cycle, failure| cycle.because(failure, "waits after this failure"))
    };
    if failures.is_empty() {
        let is_step = WORDS.role.retry.is_in(anchor.owner().parent().map_or("", Node::name));
        let is_computed = task.is_some() && site.delay.is_some_and(|delay| !delay.is(Kind::Number));
        let is_named_so =
            task.is_some() && site.is_named(&WORDS.role.reconnect) || names::say_retry(site) && is_computed;
        return match () {
            () if doubles() => retry(later).because(site.delay.unwrap_or(anchor), "only a backoff grows like this"),
            () if is_named_so || (sounds_like_retry || is_step) && grows() => {
                retry(later).by_name(Role::Retry, site.call)
            }
            () if sounds_like_retry => {
                Cycle::unknown(anchor, "its names speak of a retry, but no failure was seen to lead to it")
            }
            () if task.is_some() && is_staggered(site) && grows() => {
                once.with_role(Role::Other(Purpose::Pacing)).because(site.call, "each item gets a later time")
            }
            () if let Some(cancel) = called_off(site) => {
                Cycle { work: later, ..Cycle::other(Purpose::Timeout, anchor) }.because(cancel, "this calls it off")
            }
            () => once,
        };
    }
    let is_repeat = |again: &Node<'p>| {
        failed.calls().any(|first| {
            first.callee().map(Node::text) == again.callee().map(Node::text) && calls::is_work(index, *again)
        })
    };
    let is_library_run = site.kind == WaitKind::Timer && task.is_none();
    if let Some(again) = later.calls().find(is_repeat) {
        Cycle { is_one_shot: true, ..retry(Work::of([again])).because(again, "then tries again") }
    } else if is_library_run || grows() {
        retry(later)
    } else if sounds_like_retry {
        retry(later).by_name(Role::Retry, site.call)
    } else if later.is_empty()
        && site.kind == WaitKind::Sleep
        && !failed.is_empty()
        && index.callers(anchor.owner()).calls().next().is_none()
        && anchor.owner().is(Kind::Function)
    {
        // To pause after a failure and then leave is to slow down a caller that will try again.
        retry(Work::default())
    } else {
        match reach::search(sites, &later) {
            reached if reached.connects.is_some() || reached.remote.is_some() && failed.is_empty() => retry(later),
            reached if reached.is_local() && task.is_some() => once,
            _ => Cycle {
                work: later,
                ..Cycle::unknown(anchor, "it follows a failure, but no way back to the failed call was found")
            },
        }
    }
}

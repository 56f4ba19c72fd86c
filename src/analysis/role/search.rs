//! Looks for the cycle that a wait is on, from the inside out: its loops, a way back to its function, then its callers.

use super::table::{Reading, Table};
use super::{Cycle, goal, names, unrepeated};
use crate::analysis::flow::{Event, Flows, Goal, Walk, functions_of, leading_to, runs_in_place};
use crate::analysis::sites::Site;
use crate::analysis::work::Work;
use crate::analysis::{calls, reach};
use crate::limits;
use crate::models::{Idioms, WORDS, WaitKind};
use crate::view::{Flags, Kind, Node, Slot};
use crate::wait::{Purpose, Role};

const MOST_CALLERS: usize = 8;

struct Search<'s, 'a, 'p> {
    flows: &'s mut Flows<'a, 'p>,
    site: &'s Site<'p>,
    /// The innermost cycle, where that only lets time pass, and the test that ends it.
    slices: Option<(Node<'p>, Cycle<'p>)>,
    posts_message: bool,
    /// Why a cycle may have been missed.
    doubt: Option<&'static str>,
}

/// How far out the search has come.
#[derive(Clone, Copy)]
struct Level<'p> {
    /// The wait, or the call that leads to it.
    anchor: Node<'p>,
    hops: usize,
    /// A function that was left on the way does work of its own.
    is_inside_work: bool,
    /// Some of that work comes after the wait.
    is_midway: bool,
}

pub fn cycle<'p>(flows: &mut Flows<'_, 'p>, site: &Site<'p>) -> Cycle<'p> {
    if site.kind == WaitKind::Repeat {
        return repeating(flows, site);
    }
    let index = &flows.sites.index;
    if let Some(work) = raced_work(flows, site) {
        return Cycle::other(Purpose::Timeout, site.at).because(work, "it limits how long this may take");
    }
    let goal = goal::of(index, site);
    if site.kind == WaitKind::Ticker && goal.points.is_empty() {
        return match goal::handles(index, site).into_iter().find_map(task_for_each) {
            Some(task) => Cycle::new(Role::Periodic, site.at, Work::tasks([task])).because(task, "runs at each tick"),
            None => Cycle::unknown(site.at, "the place that waits for its ticks was not found"),
        };
    }
    let mut search = Search { flows, site, slices: None, doubt: None, posts_message: goal.posts_message };
    let levels = goal.points.iter().take(MOST_CALLERS).map(|&anchor| Level {
        anchor,
        hops: 0,
        is_inside_work: false,
        is_midway: false,
    });
    let found = most_telling(levels.filter_map(|level| search.outwards(level, &goal)).collect());
    match (found, search.slices) {
        (Some(cycle), Some((whole, _)))
            if cycle.repeats()
                && !(is_generator(whole.owner()) && whole != site.at && cycle.role.value == Role::Periodic) =>
        {
            Cycle { whole: Some(whole).filter(|it| !is_generator(it.owner())), ..cycle }
        }
        (_, Some((_, inner))) => inner,
        (Some(cycle), None)
            if cycle.role.value == Role::Periodic
                && let Some(arm) = postponing_arm(search.flows, &goal) =>
        {
            Cycle::other(Purpose::Timeout, site.at).because(arm, "each of these messages sets it again")
        }
        // The failure may be out of sight: in a controller's library, or at the far end of a state machine.
        (Some(cycle), None)
            if cycle.role.value == Role::Periodic
                && site.kind == WaitKind::Timer
                && (site.work.is_none() && names::say_failure(site) || site.is_named(&WORDS.role.retry)) =>
        {
            cycle.by_name(Role::Retry, site.call)
        }
        (Some(cycle), None) => cycle,
        (None, None) => unrepeated::role(search.flows, site, &goal, search.doubt),
    }
}

/// The arm of a select that sets the alarm which another arm waits for, so that it goes off only after a silence.
fn postponing_arm<'p>(flows: &Flows<'_, 'p>, goal: &Goal<'p>) -> Option<Node<'p>> {
    let (arming, own) = (goal.arming?, goal.points.first()?.selecting_arm()?);
    own.parent()?
        .children()
        .find(|arm| *arm != own && arm.contains(arming))
        .filter(|_| reach::search(flows.sites, &Work::of([own])).remote.is_none())
}

fn most_telling(cycles: Vec<Cycle<'_>>) -> Option<Cycle<'_>> {
    cycles.into_iter().min_by_key(|cycle| !cycle.repeats())
}

fn is_generator(function: Node) -> bool {
    function.own_nodes().any(|node| node.is(Kind::Return) && node.has(Flags::YIELDS))
}

/// The function that a stream of ticks is run through, as in `ticks.for_each(task)`.
fn task_for_each(stream: Node<'_>) -> Option<Node<'_>> {
    let call = stream.fills(Slot::Object, Kind::Field)?.as_callee()?;
    call.args().last().filter(|task| task.is(Kind::Function))
}

/// The work that a wait is the deadline of: `timeout(5, work())`, `race([work(), sleep(5)])`, or a `select` of both.
fn raced_work<'p>(flows: &Flows<'_, 'p>, site: &Site<'p>) -> Option<Node<'p>> {
    let (idioms, index) = (Idioms::of(site.at.view.language), &flows.sites.index);
    let list = site.at.parent().filter(|list| list.is(Kind::List) && list.slot() == Slot::Arg);
    let is_race = |list: &Node| list.parent().is_some_and(|call| idioms.races.has(call.callee_name()));
    let arms = site.at.selecting_arm().and_then(Node::parent).into_iter().flat_map(Node::children);
    let given = site
        .call
        .args()
        .filter(|_| site.wrapper.as_ref().map_or(site.kind, |it| it.inner.kind) == WaitKind::Timeout)
        .filter(|it| site.delay.is_none_or(|delay| !it.contains(delay)))
        // `reply = ping(); wait_for(reply, 5)`.
        .map(|it| it.declaration().and_then(Node::assigned).filter(|value| value.is(Kind::Call)).unwrap_or(it));
    let rivals = list.filter(is_race).into_iter().flat_map(Node::children).chain(given);
    let is_work = |rival: &Node<'p>| {
        !rival.contains(site.at) && !idioms.takes.has(rival.callee_name()) && calls::is_work(index, *rival)
    };
    rivals
        .chain(arms.filter(|arm| arm.get(Slot::Target).is_some()).filter_map(|arm| arm.get(Slot::Test)))
        .find(is_work)
        .filter(|rival| {
            // A select in a loop may wait for the next message, whatever the call that gives it is named.
            rival.slot() != Slot::Test || site.kind == WaitKind::Sleep && rival.arg(0).is_some()
        })
}

/// A timer that its library repeats.
fn repeating<'p>(flows: &mut Flows<'_, 'p>, site: &Site<'p>) -> Cycle<'p> {
    let work = site.work.map_or_else(|| Work::of([site.at.statement()]), |task| Work::tasks([task]));
    let never_returns = |task: &Node| {
        let mut statements = task.get(Slot::Body).into_iter().flat_map(Node::children);
        let only = statements.next().filter(|_| statements.next().is_none()).and_then(|it| it.of_kind(Kind::Loop));
        only.is_some_and(|it| {
            it.get(Slot::Source).or(it.get(Slot::Update)).is_none()
                && (it.get(Slot::Test).is_none() || it.get(Slot::Body).is_some_and(|body| body.size() == 1))
        })
    };
    if let Some(worker) =
        site.work.into_iter().flat_map(|task| functions_of(&flows.sites.index, task)).find(never_returns)
    {
        return Cycle::other(Purpose::Pacing, site.at)
            .because(worker, "the task has a loop of its own, and the timer only restarts it");
    }
    let cycle = match goal::self_cancelling(&flows.sites.index, site) {
        Some(goal) => {
            let walk = flows.walk(site.at.owner(), &goal);
            let table = Table {
                sites: flows.sites,
                site,
                walk: &walk,
                anchor: site.at,
                scope: None,
                is_indirect: false,
                posts_message: false,
            };
            match table.read() {
                Some(Reading::Role(cycle) | Reading::Slices(_, cycle)) if cycle.role.value != Role::Periodic => {
                    return cycle;
                }
                None if walk.meets(Event::Wait) && !walk.is_cut_short => {
                    Cycle::new(Role::Other(Purpose::Once), site.at, work)
                }
                _ => Cycle::new(Role::Periodic, site.at, work),
            }
        }
        None => Cycle::new(Role::Periodic, site.at, work),
    };
    match cycle.repeats() && site.is_named(&WORDS.role.reconnect) {
        true => cycle.by_name(Role::Retry, site.call),
        false => cycle,
    }
}

impl<'p> Search<'_, '_, 'p> {
    fn walk(&mut self, function: Node<'p>, goal: &Goal<'p>) -> Walk<'p> {
        let mut walk = self.flows.walk(function, goal);
        if !walk.meets(Event::Wait) && goal.arming.is_none() {
            walk = self.flows.walk(function, &Goal { distrusts_fields: true, ..goal.clone() });
        }
        if walk.is_cut_short {
            self.doubt = Some("the code around it is too large to follow");
        } else if walk.meets(Event::NotHandled) {
            self.doubt = Some("a jump near it could not be followed");
        }
        walk
    }

    fn read(&mut self, walk: &Walk<'p>, level: Level<'p>, scope: Option<Node<'p>>) -> Option<Cycle<'p>> {
        let is_indirect = level.hops > 0 || self.slices.is_some();
        let table = Table {
            sites: self.flows.sites,
            site: self.site,
            walk,
            anchor: level.anchor,
            scope,
            is_indirect,
            posts_message: self.posts_message,
        };
        match table.read().filter(|_| !walk.is_cut_short)? {
            // A pause in the middle of some work does not become its callers' period.
            Reading::Role(cycle)
                if level.is_inside_work
                    && (!cycle.repeats()
                        || level.hops > 1
                            && (level.is_midway || level.anchor.loops().count() > 1)
                            && walk.waits_on_success()) =>
            {
                None
            }
            Reading::Role(cycle) => Some(cycle),
            Reading::Slices(_, _) if level.is_inside_work => None,
            Reading::Slices(whole, cycle) => {
                self.slices.get_or_insert((whole, cycle));
                None
            }
        }
    }

    fn outwards(&mut self, level: Level<'p>, goal: &Goal<'p>) -> Option<Cycle<'p>> {
        let (index, function, is_timer) =
            (&self.flows.sites.index, level.anchor.owner(), self.site.kind == WaitKind::Timer);
        let (idioms, name) = (Idioms::of(function.view.language), level.anchor.callee_name());
        let iterates = idioms.iterates.has(name) || idioms.searches.has(name);
        let loops: Vec<_> = iterates.then_some(level.anchor).into_iter().chain(level.anchor.loops()).collect();
        if !loops.is_empty() && (!is_timer || goal.posts_message) {
            let tasks = self.site.work.into_iter().flat_map(|task| functions_of(index, task));
            let walk =
                self.walk(function, &Goal { leads: goal.leads.iter().copied().chain(tasks).collect(), ..goal.clone() });
            if !walk.meets(Event::Wait) && goal.arming.is_none() && level.hops == 0 {
                self.doubt.get_or_insert("no way to it was found");
            }
            if let Some(cycle) = loops.into_iter().find_map(|scope| self.read(&walk, level, Some(scope))) {
                return Some(cycle);
            }
        }
        let mut way_back = leading_to(index, &[function], &[function]);
        if is_timer && way_back.is_empty() {
            // The timer's task may not be written in the call that sets it. With none, the library runs this function.
            let tasks = self.site.work.map_or(vec![function], |task| functions_of(index, task));
            way_back = leading_to(index, &tasks, &[function]);
            way_back.extend(tasks.contains(&function).then_some(function));
        }
        if function.is(Kind::Function) && !way_back.is_empty() && self.site.kind != WaitKind::Ticker {
            let goal =
                Goal { leads: [goal.leads.as_slice(), &way_back].concat(), posts_message: false, ..goal.clone() };
            let walk = self.walk(function, &goal);
            if let Some(cycle) = self.read(&walk, level, None) {
                return Some(cycle);
            }
        }
        (function.is(Kind::Function) && (!is_timer || goal.posts_message))
            .then(|| self.through_callers(level, goal))
            .flatten()
    }

    fn through_callers(&mut self, level: Level<'p>, goal: &Goal<'p>) -> Option<Cycle<'p>> {
        let (index, function) = (&self.flows.sites.index, level.anchor.owner());
        let idioms = Idioms::of(function.view.language);
        let holder = function
            .fills(Slot::Arg, Kind::Call)
            .or(function.as_callee())
            .or(Some(function).filter(|it| runs_in_place(*it)));
        let is_deadline =
            self.site.kind == WaitKind::Timeout || level.hops == 0 && level.anchor.selecting_arm().is_some();
        let is_inside_work = level.is_inside_work
            || function.own_nodes().any(|node| {
                !node.contains(level.anchor) && !level.anchor.contains(node) && calls::is_work(index, node)
            });
        let statements = level
            .anchor
            .steps_up()
            .take_while(|(part, _)| *part != function)
            .filter(|(_, whole)| whole.is(Kind::Block));
        let is_midway = level.is_midway
            || statements.flat_map(|(part, _)| part.later_siblings()).any(|later| calls::holds_work(index, later));
        let hops = level.hops + usize::from(holder.is_none());
        if hops >= limits::CALL_HOPS || is_inside_work && (is_deadline || self.slices.is_some() && level.hops > 0) {
            return None;
        }
        let calls: Vec<_> = match holder {
            Some(call) => vec![call],
            None => {
                let callers = index.callers(function);
                self.doubt = self
                    .doubt
                    .or((!callers.complete && !is_inside_work).then_some("it has too many callers to follow"));
                let uses = callers.references.iter().filter(|used| !function.contains(**used));
                if uses.clone().any(|used| used.fills(Slot::Value, Kind::Return).is_some()) {
                    self.doubt.get_or_insert("its function is handed on as a value");
                } else if callers.references.is_empty()
                    && is_inside_work
                    && !is_midway
                    && self.site.kind == WaitKind::Sleep
                    && function.enclosing(Kind::Class).is_some()
                {
                    self.doubt.get_or_insert("it ends a method whose callers were not found");
                }
                let runs_it = |call: &Node<'p>| {
                    !idioms.listens.has(call.callee_name()) && self.flows.sites.modelled_site(*call).is_none()
                };
                uses.filter_map(|used| used.as_callee().or(used.fills(Slot::Arg, Kind::Call).filter(runs_it))).collect()
            }
        };
        let runs_in_line = |call: &Node| {
            goal.posts_message
                || !calls::spawns(*call)
                    && call.fills(Slot::Arg, Kind::Call).is_none_or(|outer| !idioms.spawns.has(outer.callee_name()))
        };
        let mut cycles = Vec::new();
        for anchor in calls.into_iter().filter(runs_in_line).take(MOST_CALLERS) {
            let goal = match is_generator(function) && anchor.slot() == Slot::Source {
                // The loop that draws from a generator pauses each time that it asks for the next element.
                true => Goal { points: vec![anchor], ..Goal::default() },
                false => Goal { leads: [goal.leads.as_slice(), &[function]].concat(), ..goal.clone() },
            };
            cycles.extend(self.outwards(Level { anchor, hops, is_inside_work, is_midway }, &goal));
        }
        most_telling(cycles)
    }
}

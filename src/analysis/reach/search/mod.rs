//! Walks a wait's work breadth first, so that the nearest remote call is the one that is shown.

mod grade;
mod route;

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use self::route::Route;
use super::{Reached, Trail, channels};
use crate::analysis::calls::{self, Basis, Effect};
use crate::analysis::sites::{Site, Sites};
use crate::analysis::work::Work;
use crate::analysis::{flow, leader, uses};
use crate::index::{Index, Referent};
use crate::limits;
use crate::models::{Idioms, WORDS};
use crate::view::{Flags, Kind, Node, Slot};

/// Past the first remote call, the search goes only this deep, to tell a reconnect from a retry.
const CONNECT_DEPTH: usize = 2;
/// How far into the work a check for leadership still guards it.
const GUARD_DEPTH: usize = 3;
/// Steps to a function that is only one of several that may run.
const MOST_LEAPS: usize = 2;
/// Code that is worth retrying can fail, so it is searched further.
const RETRY_LEEWAY: usize = 3;

struct Search<'a, 'p> {
    sites: &'a Sites<'p>,
    index: &'a Index<'p>,
    except: &'a [Node<'p>],
    queue: VecDeque<(Node<'p>, Route<'p>)>,
    seen: FxHashSet<Node<'p>>,
    files: FxHashSet<Node<'p>>,
    calls: usize,
    /// Calls that do not count towards the depth limits.
    leeway: usize,
    reached: Reached<'p>,
    /// A method of one of the project's own clients, which counts if the search inside it does not finish.
    likely: Option<Trail<'p>>,
    /// The first call of a function that callers supply.
    supplied: Option<Node<'p>>,
}

/// A function that serves a channel for ever has a life of its own, whoever starts it.
fn is_worker(function: Node) -> bool {
    let statements = function.get(Slot::Body).into_iter().flat_map(Node::children);
    let endless = statements.filter(|node| node.is(Kind::Loop) && node.children().count() == 1);
    endless.filter_map(|endless| endless.get(Slot::Body)?.children().next()).any(|first| first.is(Kind::Select))
}

/// Whether a call is in one case of a match, as where a transport is picked by the kind of address.
fn is_one_of_several(call: Node) -> bool {
    let mut steps = call.steps_up().take_while(|(part, _)| !part.is(Kind::Function));
    steps.any(|(part, whole)| part.is(Kind::Arm) && whole.is(Kind::Match))
}

/// A getter or the like, which should not use up the search's limits.
fn calls_nothing(function: Node) -> bool {
    function.size() <= limits::SMALL_CODE_NODES
        && function.subtree().all(|node| !matches!(node.kind(), Kind::Call | Kind::Send))
}

pub fn search<'p>(sites: &Sites<'p>, work: &Work<'p>) -> Reached<'p> {
    let (seen, files, reached) = Default::default();
    let mut search = Search {
        sites,
        index: &sites.index,
        except: &work.except,
        queue: work.regions.iter().map(|&region| (region, Route::default())).collect(),
        seen,
        files,
        calls: 0,
        leeway: if work.is_retried { RETRY_LEEWAY } else { 0 },
        reached,
        likely: None,
        supplied: None,
    };
    work.tasks.iter().for_each(|&task| search.run(task, &Route::default()));
    while let Some((region, route)) = search.queue.pop_front() {
        search.walk(region, &route);
    }
    let mut reached = search.reached;
    if reached.has_local_address && reached.remote.as_ref().is_none_or(|trail| trail.basis != Basis::Model) {
        // What is done with a local client only looks remote.
        return Reached {
            local: reached.local,
            has_local_address: true,
            opens_local_connection: reached.opens_local_connection,
            ..Reached::default()
        };
    }
    if reached.unknown.is_some() {
        reached.remote = reached.remote.or(search.likely);
        reached.callback = reached.callback.or(search.supplied);
    }
    reached
}

impl<'p> Search<'_, 'p> {
    /// Whether a call's function argument is a handler or timer of its own, not part of the work.
    fn defers(&self, call: Node<'p>) -> bool {
        let idioms = Idioms::of(call.view.language);
        let listens = idioms.listens.has(call.callee_name()) && call.arg(0).is_some_and(|event| event.is(Kind::Text));
        let is_later = |site: Site| site.work.is_some() && site.delay.and_then(Node::number) != Some(0.0);
        listens || idioms.unlistens.has(call.callee_name()) || self.sites.modelled_site(call).is_some_and(is_later)
    }

    fn walk(&mut self, region: Node<'p>, route: &Route<'p>) {
        let runs_later = |function: Node<'p>| match function.parent() {
            Some(call) if function.slot() == Slot::Arg => self.defers(call),
            parent => !function.name().is_empty() && parent.is_some_and(|block| block.is(Kind::Block)),
        };
        // What a callee does about its errors is no part of steady work.
        let is_steady = self.leeway == 0 && !route.calls.is_empty();
        let is_left_out = |node: Node<'p>| {
            self.except.contains(&node)
                || is_steady && node.slot() == Slot::Handler
                || node.is(Kind::Function) && runs_later(node)
        };
        let nodes: Vec<_> =
            region.subtree_except(is_left_out).filter(|node| matches!(node.kind(), Kind::Call | Kind::Send)).collect();
        let guards = if route.calls.len() <= GUARD_DEPTH && route.guard.is_none() {
            leader::guards(self.index, region.of_kind(Kind::Function).unwrap_or(region.owner()))
        } else {
            Vec::new()
        };
        let over_all = guards.iter().find(|guard| region.is(Kind::Function) && guard.dominates(self.index, region));
        for call in nodes {
            let guard = over_all.or_else(|| guards.iter().find(|guard| guard.covers(call)));
            let guarded = guard.map(|guard| Route { guard: Some(guard.check), ..route.clone() });
            let route = guarded.as_ref().unwrap_or(route);
            let found = self.reached.remote.as_ref().map(|trail| (trail.is_settled(), trail.via.len()));
            let may_be_surer = found.is_none_or(|(is_settled, depth)| !is_settled && route.calls.len() <= depth + 1);
            if !may_be_surer && (self.reached.connects.is_some() || route.calls.len() > CONNECT_DEPTH) {
                return;
            }
            self.calls += 1;
            if self.calls > limits::REACH_CALLS {
                self.reached.give_up_at(call);
                return self.queue.clear();
            }
            let starts_a_worker = !route.calls.is_empty()
                && (call.has(Flags::DETACHED) && (route.calls.len() > 1 || self.loops_on(call))
                    || WORDS.code.workers.has(call.callee_name()));
            if starts_a_worker
                || !may_be_surer && !WORDS.reach.opens.is_in(call.callee_name())
                || self.defers(call)
                || calls::is_incidental(call)
            {
                continue;
            }
            if call.is(Kind::Send) || calls::hands_on(self.index, call) {
                self.hand_on(call, route);
            } else if call.get(Slot::Body).is_none() && self.sites.modelled_site(call).is_none() {
                // The methods of an anonymous class are walked where they stand.
                self.visit(call, route);
            }
            self.visit_arguments(call, route);
        }
    }

    /// Whether a call runs a function with a loop that no collection ends.
    fn loops_on(&self, call: Node<'p>) -> bool {
        let functions = call.callee().map_or_else(Vec::new, |callee| self.index.runnables(callee));
        functions.into_iter().flat_map(Node::own_nodes).any(|it| it.is(Kind::Loop) && it.get(Slot::Source).is_none())
    }

    fn hand_on(&mut self, send: Node<'p>, route: &Route<'p>) {
        let consumers =
            send.get(Slot::Object).or(send.receiver()).map_or_else(Vec::new, |it| channels::consumers(self.index, it));
        let onward = route.through(send).leaping_if(true);
        if consumers.is_empty() || onward.leaps > MOST_LEAPS {
            self.reached.unknown.get_or_insert(send);
        }
        for consumer in consumers.into_iter().filter(|it| onward.leaps <= MOST_LEAPS && !it.contains(send)) {
            self.queue.extend(self.seen.insert(consumer).then(|| (consumer, onward.clone())));
        }
    }

    /// A function that is passed by name is taken to be run.
    fn visit_arguments(&mut self, call: Node<'p>, route: &Route<'p>) {
        let spawns = Idioms::of(call.view.language).spawns.has(call.callee_name());
        for argument in call.args().map(|arg| arg.of_kind(Kind::Pair).and_then(Node::value).unwrap_or(arg)) {
            let is_library_method =
                || argument.is(Kind::Field) && self.index.referents(argument).iter().any(|it| it.library().is_some());
            let is_task_object = || argument.has(Flags::CONSTRUCTS) && !self.index.runnables(argument).is_empty();
            if spawns
                && !argument.is(Kind::Function)
                && (self.index.is_task(argument) || is_library_method() || is_task_object())
            {
                self.run(argument, route);
            } else if calls::is_passed_by_name(argument) {
                self.enter_any(self.index.runnables(argument), call, route);
            }
        }
    }

    /// Follows a value that is run as a task.
    fn run(&mut self, task: Node<'p>, route: &Route<'p>) {
        let index = self.index;
        if matches!(task.kind(), Kind::Function | Kind::Call | Kind::Record) {
            self.queue.push_back((task, route.clone()));
        }
        let (mut functions, mut referents) = (index.runnables(task), index.referents(task));
        referents.extend(task.declaration().filter(|it| it.slot() == Slot::Param).map(Referent::Parameter));
        let is_foreign = functions.is_empty() && !referents.iter().any(|it| matches!(it, Referent::Parameter(_)));
        functions.retain(|function| !task.contains(*function));
        self.enter_any(functions, task, &route.on(index, Some(task.get(Slot::Object).unwrap_or(task))));
        for referent in &referents {
            match referent {
                Referent::Parameter(parameter) => self.follow_parameter(*parameter, task, route),
                Referent::Class(class) if is_foreign => self.construct(*class, task, route),
                // A task whose type is all that is known of it may do anything.
                Referent::Library(_) | Referent::Instance(_) if is_foreign && index.is_task(task) => {
                    _ = self.reached.unknown.get_or_insert(task)
                }
                Referent::Library(path) if is_foreign && !task.is(Kind::Call) => self.library(task, path, route),
                _ => {}
            }
        }
        if referents.is_empty() && matches!(task.kind(), Kind::Name | Kind::Field) {
            self.unresolved(task, task, route);
        }
    }

    fn follow_parameter(&mut self, parameter: Node<'p>, call: Node<'p>, route: &Route<'p>) {
        if !self.seen.insert(parameter) {
            return;
        }
        let onward = route.through(call);
        // Where the search came in by a call, that call says what is passed.
        if self.seen.contains(&parameter.owner()) && !route.calls.is_empty() {
            let entering = route.calls.iter().rev().find(|it| it.callee_name() == parameter.owner().label());
            let passed = entering.zip(parameter.as_parameter()).and_then(|(call, whole)| call.argument_for(whole));
            return passed.filter(|it| !it.is(Kind::Function)).into_iter().for_each(|task| self.run(task, &onward));
        }
        let is_near = route.calls.len() <= CONNECT_DEPTH;
        let (arguments, are_all) = if is_near { uses::passed(self.index, parameter) } else { (Vec::new(), false) };
        match (is_near, are_all) {
            (true, true) => self.supplied.get_or_insert(call),
            (true, false) => self.reached.callback.get_or_insert(call),
            (false, _) => self.reached.unknown.get_or_insert(call),
        };
        arguments.into_iter().for_each(|argument| self.run(argument, &onward));
    }

    fn enter_any(&mut self, mut functions: Vec<Node<'p>>, call: Node<'p>, route: &Route<'p>) {
        let is_stand_in = |function: &Node| {
            WORDS.reach.stand_ins.is_in_any([function.path(), function.parent().map_or("", Node::name)])
        };
        if !is_stand_in(&call.owner()) && functions.iter().any(is_stand_in) {
            functions.retain(|function| !is_stand_in(function));
            self.reached.unknown = self.reached.unknown.or(functions.is_empty().then_some(call));
        }
        let onward = route.through(call).leaping_if(functions.len() > 1);
        for function in functions.into_iter().filter(|function| route.calls.is_empty() || !is_worker(*function)) {
            if calls_nothing(function) {
                continue;
            }
            self.files.insert(function.view.root());
            if route.calls.len() + 2 * onward.leaps > limits::REACH_DEPTH + self.leeway
                || onward.leaps > MOST_LEAPS + self.leeway
                || self.files.len() > limits::REACH_FILES
            {
                self.reached.give_up_at(call);
            } else if self.seen.insert(function) {
                self.queue.push_back((function, onward.clone()));
            }
        }
    }

    fn construct(&mut self, class: Node<'p>, call: Node<'p>, route: &Route<'p>) {
        self.enter_any(class.children().filter(|member| member.has(Flags::CONSTRUCTS)).collect(), call, route);
    }

    fn visit(&mut self, call: Node<'p>, route: &Route<'p>) {
        let (index, own) = (self.index, &self.index.model(call).own);
        let lists = [
            (&own.connects, Effect::Connect),
            (&own.remote, Effect::Remote),
            (&own.local, Effect::Local),
            (&own.pure, Effect::Nothing),
        ];
        if lists.iter().any(|(list, _)| !list.is_empty()) {
            let paths = index.own_paths(call);
            if let Some((_, effect)) = lists.into_iter().find(|(list, _)| list.matches_any(&paths)) {
                return self.record((effect, Basis::Model), call, route);
            }
        }
        if WORDS
            .reach
            .local_transports
            .is_in_any(call.receiver().map(Node::name).into_iter().chain([call.callee_name()]))
        {
            self.reached.has_local_address |= route.leaps == 0 && !is_one_of_several(call);
            self.reached.opens_local_connection |= WORDS.reach.connects.is_in(call.callee_name());
            return self.record((Effect::Local, Basis::Owner), call, route);
        }
        if Idioms::of(call.view.language).emits.has(call.callee_name())
            && call.arg(0).is_some_and(|it| it.is(Kind::Text))
        {
            let handlers = flow::called_by(index, call);
            self.reached.unknown =
                self.reached.unknown.or((handlers.is_empty() && route.calls.len() <= 1).then_some(call));
            self.enter_any(handlers, call, route);
        }
        if let Some(task) = calls::task_run_by(index, call) {
            return self.run(task, route);
        }
        let is_on_this = call.receiver().map_or(call.view.facts.implicit_this, |it| it.is(Kind::This));
        let overriding =
            route.this.filter(|_| is_on_this).map_or_else(Vec::new, |class| index.methods(class, call.callee_name()));
        let targets = if overriding.is_empty() {
            index.targets(call)
        } else {
            overriding.into_iter().map(Referent::Function).collect()
        };
        let is_foreign = !targets.iter().any(|target| target.is_code() || matches!(target, Referent::Parameter(_)));
        if is_foreign && index.reads_a_field(call) {
            return;
        }
        if is_foreign && calls::is_of_a_typed_field(index, call) {
            self.reached.unknown.get_or_insert(call);
        }
        for target in &targets {
            match *target {
                Referent::Function(function) => self.declared(function, call, &route.on(index, call.receiver())),
                Referent::Class(class) => self.construct(class, call, route),
                Referent::Parameter(parameter) => self.follow_parameter(parameter, call, route),
                Referent::Library(ref path) if is_foreign => self.library(call, path, route),
                Referent::Instance(_) if is_foreign => _ = self.reached.unknown.get_or_insert(call),
                _ => {}
            }
        }
        if let (true, Some(callee)) = (targets.is_empty(), call.callee()) {
            self.unresolved(callee, call, route);
        }
    }
}

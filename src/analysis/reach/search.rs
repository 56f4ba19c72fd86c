//! Walks a wait's work breadth first, so that the nearest remote call is the one that is shown.

use crate::analysis::reach::passed;
use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::touch::{self, Basis, Touch};
use super::{Reached, Trail};
use crate::analysis::Sites;
use crate::analysis::role::Work;
use crate::index::{Referent, is_distinctive};
use crate::limits;
use crate::models::{WORDS, last_segment};
use crate::view::{Flags, Kind, Node, Slot};

/// Past the first remote call, the search goes only this deep, to tell a reconnect from a retry.
const CONNECT_DEPTH: usize = 2;
/// The more calls lie between, the likelier it is that one of them seldom runs, so the less a name counts.
const OWNER_DEPTH: usize = 4;
const VERB_DEPTH: usize = 2;
/// Steps to a function that is only one of several that may run.
const MOST_LEAPS: usize = 2;
/// Code that is worth retrying can fail, so it is searched further.
const RETRY_LEEWAY: usize = 3;

/// How the search got to a piece of code.
#[derive(Clone, Default)]
struct Route<'p> {
    calls: Vec<Node<'p>>,
    leaps: usize,
}

impl<'p> Route<'p> {
    fn through(&self, call: Node<'p>) -> Self {
        let calls = self.calls.iter().copied().chain((!call.is(Kind::Function)).then_some(call)).collect();
        Self { calls, leaps: self.leaps }
    }

    fn leaping_if(&self, condition: bool) -> Self {
        Self { leaps: self.leaps + usize::from(condition), ..self.clone() }
    }
}

struct Search<'a, 'p> {
    sites: &'a Sites<'p>,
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
    let bodies = statements
        .filter(|node| node.is(Kind::Loop) && node.children().count() == 1)
        .filter_map(|endless| endless.get(Slot::Body));
    bodies.filter_map(|body| body.children().next()).any(|first| first.is(Kind::Select))
}

/// Whether an argument is worth resolving in case it is a function passed by name.
fn may_be_function(argument: Node) -> bool {
    let is_method_reference = argument.view.facts.implicit_this && argument.text().contains("::");
    matches!(argument.kind(), Kind::Name | Kind::Field)
        && (is_method_reference || argument.view.has_function(argument.name()))
}

/// A getter or the like, which should not use up the search's limits.
fn calls_nothing(function: Node) -> bool {
    function.size() <= limits::FLOW_STEPS && function.subtree().all(|node| !node.is(Kind::Call))
}

fn is_parameter(node: Node) -> bool {
    node.declaration().is_some_and(|variable| variable.slot() == Slot::Param)
}

pub fn reach<'p>(sites: &Sites<'p>, work: &Work<'p>) -> Reached<'p> {
    let mut search = Search {
        sites,
        except: &work.except,
        queue: work.regions.iter().map(|&region| (region, Route::default())).collect(),
        seen: FxHashSet::default(),
        files: FxHashSet::default(),
        calls: 0,
        leeway: if work.is_retried { RETRY_LEEWAY } else { 0 },
        reached: Reached::default(),
        likely: None,
        supplied: None,
    };
    work.tasks.iter().for_each(|&task| search.run(task, &Route::default()));
    while let Some((region, route)) = search.queue.pop_front() {
        search.walk(region, &route);
    }
    let mut reached = search.reached;
    if reached.unknown.is_some() {
        reached.remote = reached.remote.or(search.likely);
        reached.callback = reached.callback.or(search.supplied);
    }
    reached
}

/// Whether a call's function argument is a handler or timer of its own, not part of the work.
fn defers<'p>(sites: &Sites<'p>, call: Node<'p>) -> bool {
    let listens = WORDS.role.listens.has(call.callee_name()) && call.arg(0).is_some_and(|event| event.is(Kind::Text));
    listens
        || sites
            .modelled_site(call)
            .is_some_and(|site| site.work.is_some() && site.delay.and_then(Node::number) != Some(0.0))
}

/// The task that a call such as `job.run()` or `supplier.get()` runs.
fn task_run_by<'p>(sites: &Sites<'p>, call: Node<'p>) -> Option<Node<'p>> {
    call.receiver().filter(|&task| WORDS.code.entry_points.has(call.callee_name()) && is_task(sites, task))
}

/// Whether a value is a function in an object's clothing, such as a `Runnable`.
fn is_task<'p>(sites: &Sites<'p>, value: Node<'p>) -> bool {
    // A `Supplier<T>` resolves to `T`, so only its declaration shows what it is.
    let declared = value.declaration().and_then(|variable| variable.get(Slot::Type));
    declared.is_some_and(|declared| WORDS.code.functional_types.has(last_segment(declared.name())))
        || sites.index.referents(value).iter().any(|referent| match referent {
            Referent::Function(_) => true,
            Referent::Library(path) => WORDS.code.functional_types.has(last_segment(path)),
            Referent::Instance(class) => {
                class.has(Flags::INTERFACE) && class.all(Slot::Item).count() == 1 && is_parameter(value)
            }
            _ => false,
        })
}

impl<'p> Search<'_, 'p> {
    fn walk(&mut self, region: Node<'p>, route: &Route<'p>) {
        let (except, sites) = (self.except, self.sites);
        let runs_later = |function: Node<'p>| match function.parent() {
            Some(call) if function.slot() == Slot::Arg => defers(sites, call),
            parent => !function.name().is_empty() && parent.is_some_and(|block| block.is(Kind::Block)),
        };
        let nodes = region.subtree_except(|node| except.contains(&node) || node.is(Kind::Function) && runs_later(node));
        for call in nodes.filter(|node| node.is(Kind::Call)) {
            let is_settled = self.reached.remote.is_some();
            if self.reached.connects.is_some() || is_settled && route.calls.len() > CONNECT_DEPTH {
                return;
            }
            self.calls += 1;
            if self.calls > limits::REACH_CALLS {
                self.reached.unknown.get_or_insert(call);
                return self.queue.clear();
            }
            let starts_a_worker =
                !route.calls.is_empty() && (call.has(Flags::DETACHED) || WORDS.code.workers.has(call.callee_name()));
            if starts_a_worker || is_settled && !WORDS.role.opens.is_in(call.callee_name()) || defers(sites, call) {
                continue;
            }
            // The methods of an anonymous class are walked where they stand.
            if !touch::is_inert(call) && call.get(Slot::Body).is_none() && sites.modelled_site(call).is_none() {
                self.visit(call, route);
            }
            self.visit_arguments(call, route);
        }
    }

    /// A function that is passed by name is taken to be run.
    fn visit_arguments(&mut self, call: Node<'p>, route: &Route<'p>) {
        for argument in call.args().map(|arg| arg.of_kind(Kind::Pair).and_then(Node::value).unwrap_or(arg)) {
            if WORDS.code.spawns.has(call.callee_name())
                && !argument.is(Kind::Function)
                && is_task(self.sites, argument)
            {
                self.run(argument, route);
            } else if may_be_function(argument) {
                self.enter_any(self.sites.index.runnables(argument), call, route);
            }
        }
    }

    /// Follows a value that is run as a task.
    fn run(&mut self, task: Node<'p>, route: &Route<'p>) {
        let index = &self.sites.index;
        if matches!(task.kind(), Kind::Function | Kind::Call | Kind::Record) {
            self.queue.push_back((task, route.clone()));
        }
        let (mut functions, mut referents) = (index.runnables(task), index.referents(task));
        referents.extend(task.declaration().filter(|_| is_parameter(task)).map(Referent::Parameter));
        let is_foreign =
            functions.is_empty() && !referents.iter().any(|referent| matches!(referent, Referent::Parameter(_)));
        functions.retain(|function| !task.contains(*function));
        self.enter_any(functions, task, route);
        for referent in &referents {
            match referent {
                Referent::Parameter(parameter) => self.follow_parameter(*parameter, task, route),
                Referent::Class(class) if is_foreign => self.construct(*class, task, route),
                Referent::Library(path) if is_foreign && !task.is(Kind::Call) => self.library(task, path, route),
                _ => {}
            }
        }
        if referents.is_empty() && matches!(task.kind(), Kind::Name | Kind::Field) {
            self.unresolved(task, task, route);
        }
    }

    fn follow_parameter(&mut self, parameter: Node<'p>, call: Node<'p>, route: &Route<'p>) {
        // Where the search came in by a call, that call's arguments have been followed already.
        let came_by_call = self.seen.contains(&parameter.owner()) && !route.calls.is_empty();
        if came_by_call || !self.seen.insert(parameter) {
            return;
        }
        let is_near = route.calls.len() <= CONNECT_DEPTH;
        let (arguments, are_all) = if is_near { passed(self.sites, parameter) } else { (Vec::new(), false) };
        match (is_near, are_all) {
            (true, true) => self.supplied.get_or_insert(call),
            (true, false) => self.reached.callback.get_or_insert(call),
            (false, _) => self.reached.unknown.get_or_insert(call),
        };
        let onward = route.through(call);
        arguments.into_iter().for_each(|argument| self.run(argument, &onward));
    }

    fn enter_any(&mut self, functions: Vec<Node<'p>>, call: Node<'p>, route: &Route<'p>) {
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
                self.reached.unknown.get_or_insert(call);
            } else if self.seen.insert(function) {
                self.queue.push_back((function, onward.clone()));
            }
        }
    }

    fn construct(&mut self, class: Node<'p>, call: Node<'p>, route: &Route<'p>) {
        self.enter_any(class.children().filter(|member| member.has(Flags::CONSTRUCTS)).collect(), call, route);
    }

    fn visit(&mut self, call: Node<'p>, route: &Route<'p>) {
        let index = &self.sites.index;
        let own = &index.model(call).own;
        if !(own.remote.is_empty() && own.local.is_empty()) {
            let paths = index.own_paths(call);
            let mut lists = [(&own.remote, Touch::Remote), (&own.local, Touch::Local)].into_iter();
            if let Some((_, touch)) = lists.find(|(list, _)| list.matches_any(&paths)) {
                return self.record((touch, Basis::Model), call, route);
            }
        }
        if WORDS
            .reach
            .local_transports
            .is_in_any(call.receiver().map(Node::name).into_iter().chain([call.callee_name()]))
        {
            return self.record((Touch::Local, Basis::Owner), call, route);
        }
        if let Some(task) = task_run_by(self.sites, call) {
            return self.run(task, route);
        }
        let targets = index.targets(call);
        let is_foreign = !targets.iter().any(|target| target.is_code() || matches!(target, Referent::Parameter(_)));
        if is_foreign && index.reads_a_field(call) {
            return;
        }
        for target in &targets {
            match *target {
                Referent::Function(function) => self.declared(function, call, route),
                Referent::Class(class) => self.construct(class, call, route),
                Referent::Parameter(parameter) => self.follow_parameter(parameter, call, route),
                Referent::Library(ref path) if is_foreign => self.library(call, path, route),
                _ => {}
            }
        }
        if let (true, Some(callee)) = (targets.is_empty(), call.callee()) {
            self.unresolved(callee, call, route);
        }
    }

    fn library(&mut self, call: Node<'p>, path: &str, route: &Route<'p>) {
        self.record(touch::by_path(call, path, &self.sites.index.model(call).data), call, route);
    }

    fn declared(&mut self, function: Node<'p>, call: Node<'p>, route: &Route<'p>) {
        if WORDS.reach.tidies.starts(function.name()) {
            return;
        }
        let (class, bodies) =
            (touch::without_suffix(function.parent().map_or("", Node::name)), self.sites.index.bodies(function));
        let is_abstract = function.get(Slot::Body).is_none();
        let owners = [class, call.receiver().map_or("", Node::name)];
        // Where types need not name their interfaces, to have found no implementation says little.
        let may_be_own_store = function.view.facts.structural_interfaces && WORDS.reach.stores.ends(class);
        if bodies.is_empty() && is_abstract {
            let guess = if may_be_own_store {
                (Touch::Unknown, Basis::Owner)
            } else {
                touch::by_names(call, function.name(), &owners)
            };
            return self.record(guess, call, route);
        }
        let is_client = owners.iter().any(|owner| WORDS.reach.clients.ends(owner) && !WORDS.reach.stores.ends(owner))
            && touch::by_names(call, function.name(), &owners).0 >= Touch::Remote;
        let is_from_outside = call.receiver().is_some_and(|receiver| !receiver.is(Kind::This));
        let is_getter = WORDS.reach.accessors.starts(function.name()) && call.arg(0).is_none();
        let depth = match () {
            () if WORDS.reach.invokes.starts(function.name()) => OWNER_DEPTH,
            () if is_abstract => VERB_DEPTH + 1,
            () => 1,
        };
        if is_client && is_from_outside && !is_getter && route.calls.len() <= depth {
            self.likely.get_or_insert_with(|| Trail { call, via: route.calls.clone(), is_guess: true });
        }
        self.enter_any(bodies, call, route);
    }

    fn unresolved(&mut self, callee: Node<'p>, call: Node<'p>, route: &Route<'p>) {
        let (index, name, receiver) = (&self.sites.index, callee.name(), callee.get(Slot::Object));
        let owners = receiver.map(|receiver| index.referents(receiver)).unwrap_or_default();
        if !owners.is_empty()
            && owners.iter().all(|referent| matches!(referent, Referent::Elements(_) | Referent::Record(_)))
        {
            return;
        }
        let chain = receiver.into_iter().flat_map(|receiver| receiver.subtree_except(|node| node.slot() == Slot::Arg));
        let names: Vec<_> = chain
            .map(Node::name)
            .filter(|name| !name.is_empty() && !WORDS.code.transparent.has(name))
            .take(2)
            .collect();
        // Generated clients are not parsed, but the name of their type still tells.
        let declared = receiver.and_then(Node::declaration).and_then(|variable| variable.get(Slot::Type));
        let stub = declared.map(|declared| last_segment(declared.name())).filter(|name| WORDS.reach.stubs.ends(name));
        let guess = match touch::by_names(call, name, Vec::from_iter(stub.or(names.first().copied())).as_slice()) {
            (Touch::Unknown, _) => touch::by_names(call, name, &names),
            nearest => nearest,
        };
        let may_be_own =
            guess.1 == Basis::Verb && (is_distinctive(name) || guess.0 == Touch::Unknown && route.calls.len() <= 1);
        match if may_be_own { index.functions_named(callee, name) } else { Vec::new() } {
            functions if functions.is_empty() => self.record(guess, call, route),
            functions => self.enter_any(functions, call, &route.leaping_if(!is_distinctive(name))),
        }
    }

    fn record(&mut self, (touch, basis): (Touch, Basis), call: Node<'p>, route: &Route<'p>) {
        let (steps, depth) =
            (|| route.calls.iter().chain([&call]), (route.calls.len() + route.leaps).saturating_sub(self.leeway));

        let touch = match basis {
            _ if touch < Touch::Stream => touch,
            _ if steps().any(|&step| touch::stays_on_this_machine(step)) => Touch::Local,
            Basis::Owner | Basis::Verb if touch::uses_embedded_engine(call) => Touch::Local,
            Basis::Owner if depth > OWNER_DEPTH => Touch::Unknown,
            Basis::Verb if depth > VERB_DEPTH => Touch::Unknown,
            _ => touch,
        };
        let (reached, trail) =
            (&mut self.reached, || Trail { call, via: route.calls.clone(), is_guess: basis != Basis::Model });
        match touch {
            Touch::Nothing => {}
            Touch::Local => reached.local = reached.local.or(Some(call)),
            Touch::Unknown => reached.unknown = reached.unknown.or(Some(call)),
            Touch::Stream => _ = reached.stream.get_or_insert_with(trail),
            Touch::Remote => _ = reached.remote.get_or_insert_with(trail),
            Touch::Connect => {
                reached.remote.get_or_insert_with(trail);
                reached.connects = (route.calls.len() <= CONNECT_DEPTH).then(trail);
            }
        }
    }
}

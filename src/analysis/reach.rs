//! What a wait's work touches, found by following its calls through the project.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::Analyser;
use super::role::Work;
use crate::index::{Thing, is_distinctive};
use crate::limits;
use crate::models::{WORDS, last_segment};
use crate::source::Evidence;
use crate::view::{Flags, Kind, Node, Slot};

/// A call, and the calls in the work that lead to it.
#[derive(Clone, Debug)]
pub struct Trail<'p> {
    pub call: Node<'p>,
    via: Vec<Node<'p>>,
    /// Only its names say so.
    pub is_guess: bool,
}

impl Trail<'_> {
    pub fn is_direct(&self) -> bool {
        self.via.is_empty()
    }

    pub fn evidence(&self, what: &str) -> Vec<Evidence> {
        let text = if self.is_guess { format!("{what}, going by its name") } else { what.to_owned() };
        let first = self.via.first().map(|call| call.says("leads to the remote call"));
        first.into_iter().chain([self.call.says(text)]).collect()
    }
}

#[derive(Debug, Default)]
pub struct Reached<'p> {
    pub remote: Option<Trail<'p>>,
    pub connects: Option<Trail<'p>>,
    /// A use of a connection that is already open.
    pub stream: Option<Trail<'p>>,
    /// A call of a function that callers supply, not all of whom could be seen.
    pub callback: Option<Node<'p>>,
    pub unknown: Option<Node<'p>>,
    /// A call that is known to stay on this machine.
    pub local: Option<Node<'p>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Touch {
    Nothing,
    Local,
    Unknown,
    Stream,
    Remote,
    Connect,
}

/// Past the first remote call, the search goes only this deep, to tell a reconnect from a retry.
const CONNECT_DEPTH: usize = 2;
/// Further from the wait than this, a name alone is too little to report on.
const GUESS_DEPTH: usize = 4;

struct Search<'a, 'p> {
    analyser: &'a Analyser<'p>,
    except: &'a [Node<'p>],
    queue: VecDeque<(Node<'p>, Vec<Node<'p>>)>,
    seen: FxHashSet<Node<'p>>,
    files: FxHashSet<Node<'p>>,
    calls: usize,
    reached: Reached<'p>,
    /// A method of one of the project's own clients, which counts if the search inside it does not finish.
    likely: Option<Trail<'p>>,
}

/// Whether a call is not worth following: logging, formatting, or the handling of plain data.
pub(super) fn is_inert(call: Node) -> bool {
    let name = call.callee_name();
    let chain = || std::iter::successors(call.receiver(), |part| part.receiver().or(part.get(Slot::Object)));
    let is_own = call
        .receiver()
        .map_or_else(|| call.callee().and_then(Node::declaration).is_some(), |receiver| receiver.is(Kind::This));
    call.has(Flags::MACRO)
        || call.slot() == Slot::Decorator
        || WORDS.reach.inert.has(name) && (!is_own || WORDS.reach.loggers.starts(name))
        || chain()
            .take(limits::NEIGHBOUR_STATEMENTS)
            .any(|part| WORDS.reach.loggers.ends(part.callee().unwrap_or(part).name()))
}

/// A function that serves a channel for ever has a life of its own, whoever starts it.
fn is_worker(function: Node) -> bool {
    let mut loops = function
        .get(Slot::Body)
        .into_iter()
        .flat_map(Node::children)
        .filter(|node| node.is(Kind::Loop) && node.children().count() == 1);
    loops.any(|repetition| {
        repetition.get(Slot::Body).and_then(|body| body.children().next()).is_some_and(|first| first.is(Kind::Select))
    })
}

/// Whether a call is given something that reads as an address.
fn takes_an_address(call: Node) -> bool {
    let is_address = |node: Node| match node.kind() {
        Kind::Text => node.name().starts_with("http://") || node.name().starts_with("https://"),
        _ => WORDS.reach.addresses.ends(node.name()),
    };
    call.args()
        .filter(|arg| !matches!(arg.kind(), Kind::Function | Kind::Record))
        .flat_map(Node::own_nodes)
        .any(is_address)
        && !call.has(Flags::CONSTRUCTS)
        && !WORDS.reach.inspects.is_in(call.callee_name())
}

fn sends_nothing(name: &str) -> bool {
    WORDS.reach.housekeeping.has(name)
        || WORDS.reach.accessors.starts(name) && WORDS.reach.plumbing.ends(name)
        || WORDS.role.failure.ends(name)
}

/// Whether a call, or a variable that it is given, spells out a loopback address.
fn aims_at_loopback(call: Node) -> bool {
    let spelled =
        |node: Node| node.subtree().any(|text| text.is(Kind::Text) && WORDS.reach.loopback.is_in(text.name()));
    let constants = call
        .args()
        .flat_map(Node::own_nodes)
        .filter_map(Node::declaration)
        .filter(|variable| variable.slot() != Slot::Param)
        .filter_map(Node::assigned);
    call.args().any(|arg| !arg.is(Kind::Function) && spelled(arg))
        || constants.filter(|value| value.is(Kind::Text) || value.name() == "+").any(spelled)
}

/// What a call touches by its own name and the name of its receiver or type.
fn by_names(name: &str, owners: &[&str]) -> Touch {
    let owner_is = |words: &crate::models::WordList| owners.iter().any(|owner| words.ends(owner));
    match () {
        () if sends_nothing(name) || owners.first().is_some_and(|owner| WORDS.role.failure.ends(owner)) => {
            Touch::Nothing
        }
        () if WORDS.code.transparent.has(name) && !WORDS.reach.queries.has(name) => Touch::Nothing,
        () if WORDS.role.connects.starts(name) && !owner_is(&WORDS.reach.containers) => Touch::Connect,
        () if owner_is(&WORDS.reach.clients) => Touch::Remote,
        () if owner_is(&WORDS.reach.connections) => {
            if WORDS.reach.queries.starts(name) && !WORDS.code.transparent.starts(name) {
                Touch::Remote
            } else {
                Touch::Stream
            }
        }
        () if owner_is(&WORDS.reach.containers) => Touch::Local,
        () if WORDS.reach.verbs.starts(name) => Touch::Remote,
        () if WORDS.reach.pings.is_in(name) => Touch::Stream,
        () if WORDS.reach.accessors.starts(name) => Touch::Nothing,
        () => Touch::Unknown,
    }
}

impl<'p> Analyser<'p> {
    pub(super) fn reach(&self, work: &Work<'p>) -> Reached<'p> {
        let mut search = Search {
            analyser: self,
            except: &work.except,
            queue: VecDeque::new(),
            seen: FxHashSet::default(),
            files: FxHashSet::default(),
            calls: 0,
            reached: Reached::default(),
            likely: None,
        };
        search.queue.extend(work.regions.iter().map(|&region| (region, Vec::new())));
        work.tasks.iter().for_each(|&task| search.run(task, &[]));
        while let Some((region, via)) = search.queue.pop_front() {
            search.walk(region, &via);
        }
        let Search { reached, likely, .. } = search;
        Reached { remote: reached.remote.clone().or(likely.filter(|_| reached.unknown.is_some())), ..reached }
    }

    /// Whether a call's function argument is a handler or timer of its own, not part of the work.
    fn defers(&self, call: Node<'p>) -> bool {
        let listens =
            WORDS.role.listens.has(call.callee_name()) && call.arg(0).is_some_and(|event| event.is(Kind::Text));
        listens
            || self
                .modelled_site(call)
                .is_some_and(|site| site.work.is_some() && site.delay.and_then(Node::number) != Some(0.0))
    }

    /// The arguments that callers pass for a parameter, and whether those are all.
    fn passed(&self, parameter: Node<'p>) -> (Vec<Node<'p>>, bool) {
        let Some((whole, function)) = parameter.as_parameter().and_then(|whole| Some((whole, whole.parent()?))) else {
            return (Vec::new(), false);
        };
        let callers = self.index.callers(function);
        let decorated =
            callers.references.iter().filter_map(|reference| reference.fills(Slot::Decorator, Kind::Function));
        let arguments: Vec<_> = callers
            .calls()
            .filter(|call| !function.contains(*call))
            .filter_map(|call| call.argument_for(whole))
            .chain(decorated)
            .collect();
        let are_all = callers.complete && !arguments.is_empty();
        (arguments, are_all)
    }

    pub(super) fn passed_functions(&self, parameter: Node<'p>) -> Vec<Node<'p>> {
        self.passed(parameter).0.into_iter().flat_map(|argument| self.index.runnables(argument)).collect()
    }
}

impl<'p> Search<'_, 'p> {
    fn walk(&mut self, region: Node<'p>, via: &[Node<'p>]) {
        let except = self.except;
        // A function that is only declared here runs when it is called.
        let is_dormant = |node: Node| {
            node.is(Kind::Function)
                && !node.name().is_empty()
                && node.parent().is_some_and(|block| block.is(Kind::Block))
        };
        let analyser = self.analyser;
        let is_for_later = |node: Node<'p>| {
            node.fills(Slot::Arg, Kind::Call).is_some_and(|call| node.is(Kind::Function) && analyser.defers(call))
        };
        for call in region
            .subtree_except(|node| except.contains(&node) || is_dormant(node) || is_for_later(node))
            .filter(|node| node.is(Kind::Call))
        {
            let is_settled = self.reached.remote.is_some();
            if self.reached.connects.is_some() || is_settled && via.len() > CONNECT_DEPTH {
                return;
            }
            self.calls += 1;
            if self.calls > limits::REACH_CALLS {
                self.reached.unknown.get_or_insert(call);
                return self.queue.clear();
            }
            // A worker that the work starts has a life of its own.
            if is_settled && !WORDS.role.opens.is_in(call.callee_name()) || call.has(Flags::DETACHED) && !via.is_empty()
            {
                continue;
            }
            if !is_inert(call) && self.analyser.modelled_site(call).is_none_or(|site| !site.sleeps()) {
                self.visit(call, via);
            }
            for argument in call
                .args()
                .filter(|_| !analyser.defers(call))
                .map(|arg| arg.of_kind(Kind::Pair).and_then(Node::value).unwrap_or(arg))
            {
                if WORDS.code.spawns.has(call.callee_name()) && !argument.is(Kind::Function) && self.is_task(argument) {
                    self.run(argument, via);
                } else if self.may_be_function(argument) {
                    self.analyser
                        .index
                        .runnables(argument)
                        .into_iter()
                        .for_each(|function| self.enter(function, call, via));
                }
            }
        }
    }

    /// Whether an argument is worth resolving in case it is a function passed by name.
    fn may_be_function(&self, argument: Node<'p>) -> bool {
        let is_declared =
            || {
                argument.view.root().occurrences(argument.name()).take(limits::FLOW_STEPS).any(|node| {
                    node.is(Kind::Function) || node.assigned().is_some_and(|value| value.is(Kind::Function))
                })
            };
        matches!(argument.kind(), Kind::Name | Kind::Field)
            && (argument.view.facts.implicit_this && argument.text().contains("::") || is_declared())
    }

    /// Follows a value that is run as a task.
    fn run(&mut self, task: Node<'p>, via: &[Node<'p>]) {
        let index = &self.analyser.index;
        if matches!(task.kind(), Kind::Function | Kind::Call | Kind::Record) {
            self.queue.push_back((task, via.to_vec()));
        }
        let (functions, mut things) = (index.runnables(task), index.things(task));
        things.extend(task.declaration().filter(|variable| variable.slot() == Slot::Param).map(Thing::Parameter));
        functions
            .iter()
            .filter(|function| !task.contains(**function))
            .for_each(|&function| self.enter(function, task, via));
        let supplied = things.iter().filter(|thing| matches!(thing, Thing::Parameter(_))).count();
        for thing in &things {
            match thing {
                Thing::Parameter(parameter) => self.follow_parameter(*parameter, task, via),
                Thing::Class(class) if functions.is_empty() => self.construct(*class, task, via),
                Thing::Library(path) if functions.is_empty() && supplied == 0 && !task.is(Kind::Call) => {
                    self.record(self.library(task, path), task, via)
                }
                _ => {}
            }
        }
        if things.is_empty() && matches!(task.kind(), Kind::Name | Kind::Field) {
            self.unresolved(task, task, via);
        }
    }

    fn follow_parameter(&mut self, parameter: Node<'p>, call: Node<'p>, via: &[Node<'p>]) {
        // Where the search came in by a call, that call's arguments have been followed already.
        if self.seen.contains(&parameter.owner()) && !via.is_empty() || !self.seen.insert(parameter) {
            return;
        }
        let (arguments, are_all) = self.analyser.passed(parameter);
        if !are_all {
            self.reached.callback.get_or_insert(call);
        }
        let via: Vec<_> = via.iter().copied().chain([call]).collect();
        if via.len() < limits::REACH_DEPTH {
            arguments.into_iter().for_each(|argument| self.run(argument, &via));
        }
    }

    fn enter(&mut self, function: Node<'p>, call: Node<'p>, via: &[Node<'p>]) {
        if is_worker(function) && !via.is_empty() {
            return;
        }
        self.files.insert(function.view.root());
        if via.len() >= limits::REACH_DEPTH || self.files.len() > limits::REACH_FILES {
            self.reached.unknown.get_or_insert(call);
        } else if self.seen.insert(function) {
            let via = via.iter().copied().chain((!call.is(Kind::Function)).then_some(call)).collect();
            self.queue.push_back((function, via));
        }
    }

    fn visit(&mut self, call: Node<'p>, via: &[Node<'p>]) {
        let (index, name) = (&self.analyser.index, call.callee_name());
        let own = &index.model(call).own;
        if !(own.remote.is_empty() && own.local.is_empty()) {
            let paths = index.own_paths(call);
            match (own.remote.matches_any(&paths), own.local.matches_any(&paths)) {
                (true, _) => return self.record((Touch::Remote, false), call, via),
                (_, true) => return self.record((Touch::Local, false), call, via),
                _ => {}
            }
        }
        let targets = index.targets(call);
        let is_code = targets.iter().any(Thing::is_code);
        let is_supplied = targets.iter().any(|target| matches!(target, Thing::Parameter(_)));
        if WORDS.code.entry_points.has(name)
            && let Some(task) = call.receiver().filter(|&task| self.is_task(task))
        {
            return self.run(task, via);
        }
        for target in &targets {
            match *target {
                Thing::Function(function) => self.declared(function, call, via),
                Thing::Class(class) if call.get(Slot::Body).is_none() => self.construct(class, call, via),
                Thing::Parameter(parameter) => self.follow_parameter(parameter, call, via),
                Thing::Library(ref path) if !is_code && !is_supplied => {
                    self.record(self.library(call, path), call, via)
                }
                _ => {}
            }
        }
        if let (true, Some(callee)) = (targets.is_empty(), call.callee()) {
            self.unresolved(callee, call, via);
        }
    }

    fn construct(&mut self, class: Node<'p>, call: Node<'p>, via: &[Node<'p>]) {
        class
            .children()
            .filter(|member| member.has(Flags::CONSTRUCTS))
            .for_each(|constructor| self.enter(constructor, call, via));
    }

    /// Whether a value is a function in an object's clothing, such as a `Runnable`.
    fn is_task(&self, value: Node<'p>) -> bool {
        let things = self.analyser.index.things(value);
        let is_functional = |thing: &Thing| match thing {
            Thing::Library(path) => WORDS.code.functional_types.has(last_segment(path)),
            Thing::Instance(class) => {
                class.has(Flags::INTERFACE)
                    && class.all(Slot::Item).count() == 1
                    && value.declaration().is_some_and(|variable| variable.slot() == Slot::Param)
            }
            _ => false,
        };
        things.iter().any(|thing| is_functional(thing) || matches!(thing, Thing::Function(_)))
    }

    fn declared(&mut self, function: Node<'p>, call: Node<'p>, via: &[Node<'p>]) {
        let class = function.parent().map_or("", Node::name);
        let is_abstract = function.get(Slot::Body).is_none();
        let guess = by_names(function.name(), &[class]);

        if guess >= Touch::Remote
            && (via.len() <= 1 || is_abstract && via.len() <= GUESS_DEPTH)
            && call.receiver().is_some_and(|receiver| !receiver.is(Kind::This))
            && !WORDS.reach.accessors.starts(function.name())
        {
            self.likely.get_or_insert_with(|| Trail { call, via: via.to_vec(), is_guess: true });
        }
        let bodies = self.analyser.index.bodies(function);
        if bodies.is_empty() && is_abstract {
            let receiver = call.receiver().map_or("", Node::name);
            self.record((by_names(function.name(), &[class, receiver]), true), call, via);
        }
        bodies.into_iter().for_each(|body| self.enter(body, call, via));
    }

    fn unresolved(&mut self, callee: Node<'p>, call: Node<'p>, via: &[Node<'p>]) {
        let index = &self.analyser.index;
        let receiver = callee.get(Slot::Object);
        let is_data = |thing: &Thing| matches!(thing, Thing::Elements(_) | Thing::Record(_));
        let owners = receiver.map(|receiver| index.things(receiver)).unwrap_or_default();
        if !owners.is_empty() && owners.iter().all(is_data) {
            return self.record((Touch::Nothing, false), call, via);
        }
        let chain = receiver.into_iter().flat_map(|receiver| receiver.subtree_except(|node| node.slot() == Slot::Arg));
        let names: Vec<_> = chain
            .map(Node::name)
            .filter(|name| !name.is_empty() && !WORDS.code.transparent.has(name))
            .take(2)
            .collect();
        let nearest = by_names(callee.name(), names.get(..1).unwrap_or_default());
        let touch = if nearest == Touch::Unknown { by_names(callee.name(), &names) } else { nearest };
        let may_be_own = matches!(touch, Touch::Unknown | Touch::Nothing)
            && !WORDS.reach.housekeeping.has(callee.name())
            && (is_distinctive(callee.name()) || touch == Touch::Unknown);
        match if may_be_own { index.functions_named(callee, callee.name()) } else { Vec::new() } {
            functions if functions.is_empty() => self.record((touch, true), call, via),
            functions => functions.into_iter().for_each(|function| self.enter(function, call, via)),
        }
    }

    /// What a library's function touches, and whether that is a guess.
    fn library(&self, call: Node<'p>, path: &str) -> (Touch, bool) {
        let (model, name) = (&self.analyser.index.model(call).data, last_segment(path));
        let steps: Vec<_> = path.rsplit('.').skip(1).collect();
        let mut members =
            steps.iter().take(steps.len().saturating_sub(1)).take_while(|step| !step.starts_with(char::is_uppercase));
        let is_payload =
            members.any(|step| WORDS.reach.payloads.has(step)) && !WORDS.reach.verbs.starts(name) && name != "send";
        let lists = [
            (&model.local, Touch::Local),
            (&model.remote, Touch::Remote),
            (&model.streams, Touch::Stream),
            (&model.connects, Touch::Connect),
        ];
        match lists.into_iter().filter_map(|(list, touch)| Some((list.best(path)?, touch))).max() {
            Some((_, Touch::Local)) => (Touch::Local, false),
            _ if is_payload || sends_nothing(name) => (Touch::Nothing, false),
            Some((_, touch)) => (touch, false),
            None => {
                let receiver = call.receiver().map_or("", Node::name);
                let class = steps.iter().find(|step| step.starts_with(char::is_uppercase)).or(steps.last());
                let owners: Vec<_> = class.copied().into_iter().chain([receiver]).collect();
                (by_names(name, &owners), true)
            }
        }
    }

    fn record(&mut self, (touch, is_guess): (Touch, bool), call: Node<'p>, via: &[Node<'p>]) {
        let is_aimed = is_guess
            && matches!(touch, Touch::Unknown | Touch::Stream)
            && (takes_an_address(call) || WORDS.reach.addresses.ends(call.callee_name()));
        let borrows =
            touch == Touch::Connect && call.receiver().is_some_and(|receiver| WORDS.reach.pools.ends(receiver.name()));
        let touch = if is_aimed || borrows { Touch::Remote } else { touch };
        let is_loopback = touch >= Touch::Stream && via.iter().chain([&call]).any(|&step| aims_at_loopback(step));
        let (reached, trail) = (&mut self.reached, || Trail { call, via: via.to_vec(), is_guess });
        let is_far_fetched = is_guess && touch >= Touch::Stream && via.len() > GUESS_DEPTH;
        match if is_loopback {
            Touch::Local
        } else if is_far_fetched {
            Touch::Unknown
        } else {
            touch
        } {
            Touch::Nothing => {}
            Touch::Local => drop(reached.local.get_or_insert(call)),
            Touch::Unknown => drop(reached.unknown.get_or_insert(call)),
            Touch::Stream => drop(reached.stream.get_or_insert_with(trail)),
            Touch::Remote => drop(reached.remote.get_or_insert_with(trail)),
            Touch::Connect => {
                reached.remote.get_or_insert_with(trail);
                reached.connects = (via.len() <= CONNECT_DEPTH).then(trail);
            }
        }
    }
}

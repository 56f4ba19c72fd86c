//! Whether one process runs a wait many times at once: for each request, connection, job or reconciled object.

use crate::analysis::calls;
use crate::index::Index;
use crate::limits;
use crate::models::WORDS;
use crate::paths;
use crate::population::{Basis, Census, Unit};
use crate::view::{Kind, Node, Slot};
use crate::wait::Role;

/// Functions whose callers are looked for, for one wait. Each search may parse other files.
const MOST_SEARCHES: usize = 4;

/// Looks at the function around `at`, then at its callers, nearest first.
pub fn unit<'p>(index: &Index<'p>, at: Node<'p>, role: Role) -> Option<Census> {
    let homes = [at.enclosing(Kind::Class).map_or("", Node::name), paths::stem(at.path())];
    if role == Role::Retry && homes.iter().any(|name| WORDS.population.interceptors.ends(name)) {
        return Some(Census::new(Basis::Each(Unit::Request), [at.says("wraps every request, going by its name")]));
    }
    // A request that sets off periodic work seldom has a copy of its own.
    let counts = |shown: &Shown, hops| role.follows_failure() || shown.0 != Unit::Request || hops == 0;
    let (mut uses, mut searched) = (vec![(at, 0)], Vec::new());
    let mut next = 0;
    while let Some(&(used, hops)) = uses.get(next) {
        next += 1;
        if let Some((unit, shown_by, text)) = shown_at(used).filter(|it| counts(it, hops)) {
            let link = (hops > 0).then(|| used.says("leads to the wait"));
            return Some(Census::new(Basis::Each(unit), [shown_by.says(text)].into_iter().chain(link)));
        }
        let Some(function) = used.named_owner().filter(|it| !searched.contains(it)) else { continue };
        if hops < limits::CALL_HOPS && searched.len() < MOST_SEARCHES && !WORDS.context.starts.has(function.label()) {
            searched.push(function);
            let callers = index.callers(function);
            let outside = callers.references.iter().filter(|it| !function.contains(**it));
            uses.extend(outside.take(limits::NEIGHBOUR_STATEMENTS).map(|&it| (it, hops + 1)));
        }
    }
    None
}

type Shown<'p> = (Unit, Node<'p>, &'static str);

fn shown_at(node: Node<'_>) -> Option<Shown<'_>> {
    let mut functions = node.ancestors().filter(|it| it.is(Kind::Function));
    functions.find_map(handles).or_else(|| started_for_each(node)).or_else(|| belongs_to_a_connection(node))
}

/// What a library runs this function for.
fn handles(function: Node<'_>) -> Option<Shown<'_>> {
    let (words, name) = (&WORDS.population, function.label());
    let parameters = || function.all(Slot::Param);
    let decorated = |list: &crate::models::WordList| {
        function.all(Slot::Decorator).find(|it| list.ends(it.callee().unwrap_or(*it).name()))
    };
    let is_a_request = |parameter: &Node| parameter.get(Slot::Type).is_some_and(|it| words.requests.ends(it.name()));
    let mut names = parameters().map(Node::name);
    let is_a_pair =
        [&words.request_names, &words.response_names].iter().all(|list| names.next().is_some_and(|it| list.has(it)));
    let event = function.fills(Slot::Arg, Kind::Call).and_then(|call| call.arg(0)).filter(|it| it.is(Kind::Text));
    Some(match () {
        () if let Some(route) = decorated(&words.routes) => (Unit::Request, route, "handles each request"),
        () if let Some(request) = parameters().find(is_a_request) => (Unit::Request, request, "handles each request"),
        () if is_a_pair => (Unit::Request, parameters().next()?, "handles each request"),
        () if let Some(event) = event.filter(|it| words.connection_events.has(it.name())) => {
            (Unit::Connection, event, "handles each connection")
        }
        () if parameters().next().is_none() => return None,
        () if let Some(job) = decorated(&words.jobs) => (Unit::Job, job, "runs for each job or message"),
        () if words.reconciles.has(name) => (Unit::Object, function, "runs for each object, going by its name"),
        () if words.accepts.has(name) => (Unit::Connection, function, "handles each connection, going by its name"),
        () => return None,
    })
}

/// `for conn in listener { spawn(serve(conn)) }`: a task of its own for each thing that a loop takes.
fn started_for_each(node: Node<'_>) -> Option<Shown<'_>> {
    let spawn = node.ancestors().find(|it| it.is(Kind::Call) && calls::spawns(*it))?;
    let repetition = spawn.loops().next()?;
    let accepts = repetition.own_nodes().any(|it| it.is(Kind::Call) && WORDS.reach.inbound.has(it.callee_name()));
    let mut items = repetition.all(Slot::Target);
    let is_for_peers = items.any(|it| WORDS.population.connections.is_in(it.name()));
    (accepts || is_for_peers).then_some((Unit::Connection, spawn, "starts one for each"))
}

/// A method of a class that stands for one peer's session.
fn belongs_to_a_connection(node: Node<'_>) -> Option<Shown<'_>> {
    let class = node.enclosing(Kind::Class).filter(|it| WORDS.population.connections.ends(it.name()))?;
    Some((Unit::Connection, class, "there is one of these for each peer, going by its name"))
}

//! The functions through which control can get back to a wait: by a call, a timer, a handler or an event.

use crate::index::{Index, Referent};
use crate::limits;
use crate::models::{Idioms, PROTOCOLS};
use crate::view::{Flags, Kind, Node, Slot};

/// When a function that is handed over runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occasion {
    /// As part of the call, or when it ends.
    WithTheCall,
    Alongside,
    OnEvent,
    /// When a connection is lost or a call fails.
    OnLoss,
}

const MOST_HOPS: usize = 6;

/// Whether a library calls a property or method of this name when a connection or a call has failed.
pub fn is_loss_handler(name: &str) -> bool {
    PROTOCOLS.loss_handlers.has(name)
}

fn by_name(name: &str) -> Occasion {
    if is_loss_handler(name) || PROTOCOLS.losses.has(name) { Occasion::OnLoss } else { Occasion::OnEvent }
}

/// The functions of its own file that an expression may stand for. Nothing is resolved unless a name there fits.
pub fn functions_of<'p>(index: &Index<'p>, value: Node<'p>) -> Vec<Node<'p>> {
    let names_one = |node: Node| node.view.has_function(node.name());
    let may_be_one = match value.kind() {
        Kind::Function => return vec![value],
        Kind::Cast => return value.value().map_or_else(Vec::new, |inner| functions_of(index, inner)),
        Kind::Name | Kind::Field => {
            names_one(value)
                || value.slot() != Slot::Callee
                    && value
                        .declaration()
                        .and_then(Node::assigned)
                        .is_some_and(|it| it.subtree().any(|part| part.is(Kind::Function)))
        }
        Kind::This => true,
        Kind::Call => {
            value.has(Flags::CONSTRUCTS) || value.subtree().any(|part| part.slot() != Slot::Callee && names_one(part))
        }
        _ => false,
    };
    let mut functions = if may_be_one { index.runnables(value) } else { Vec::new() };
    functions.retain(|function| function.same_file(value));
    functions
}

/// The functions of its own file that a call runs: its callee, or the handlers of the event that it raises.
pub fn called_by<'p>(index: &Index<'p>, call: Node<'p>) -> Vec<Node<'p>> {
    let idioms = Idioms::of(call.view.language);
    match call.arg(0).filter(|event| event.is(Kind::Text) && idioms.emits.has(call.callee_name())) {
        Some(event) => {
            let is_handler = |other: &Node| {
                idioms.listens.has(other.callee_name()) && other.arg(0).is_some_and(|it| it.name() == event.name())
            };
            let handlers = call.view.root().subtree().filter(is_handler).filter_map(|other| other.arg(1));
            handlers.flat_map(|handler| functions_of(index, handler)).collect()
        }
        None if call.has(Flags::CONSTRUCTS) => Vec::new(),
        None => call.callee().map_or_else(Vec::new, |callee| functions_of(index, callee)),
    }
}

/// The functions of its own file that a call, an assignment or a `return` hands over, to be run by other code.
pub fn handed_over<'p>(index: &Index<'p>, node: Node<'p>) -> Vec<(Node<'p>, Occasion)> {
    let all = |value: Node<'p>, occasion| functions_of(index, value).into_iter().map(move |task| (task, occasion));
    if node.is(Kind::Return) {
        // `return dialling`, in a machine whose states are functions that return the next.
        let names_one =
            |value: &Node| matches!(value.kind(), Kind::Name | Kind::Field) && value.view.has_function(value.name());
        let next = node.value().filter(names_one).into_iter().flat_map(|value| all(value, Occasion::Alongside));
        return next.filter(|(state, _)| state.results().any(|it| names_one(&it))).collect();
    }
    if node.is(Kind::Assign) {
        let property = node.get(Slot::Target).filter(|it| it.is(Kind::Field) && it.name().starts_with("on"));
        return property.zip(node.value()).into_iter().flat_map(|(it, value)| all(value, by_name(it.name()))).collect();
    }
    let (name, idioms) = (node.callee_name(), Idioms::of(node.view.language));
    let usual = match node.arg(0) {
        _ if idioms.unlistens.has(name) || idioms.cancels.has(name) => return Vec::new(),
        Some(event) if idioms.listens.has(name) => by_name(event.name()),
        _ if idioms.spawns.has(name) => Occasion::Alongside,
        _ if is_loss_handler(name) => Occasion::OnLoss,
        _ => Occasion::WithTheCall,
    };
    let mut found = Vec::new();
    for argument in node.args().flat_map(|it| if it.is(Kind::Record) { it.children().collect() } else { vec![it] }) {
        match argument.of_kind(Kind::Pair).and_then(Node::value) {
            Some(value) if usual == Occasion::Alongside => found.extend(all(value, usual)),
            Some(value) => found.extend(all(value, by_name(argument.name()))),
            None => found.extend(all(argument, usual).chain(listening_methods(index, argument))),
        }
    }
    found
}

/// The methods by which a listener object hears of a failure.
fn listening_methods<'p>(index: &Index<'p>, listener: Node<'p>) -> Vec<(Node<'p>, Occasion)> {
    let is_object = listener.is(Kind::This) || listener.is(Kind::Call) && listener.has(Flags::CONSTRUCTS);
    let referents = if is_object { index.referents(listener) } else { Vec::new() };
    let classes =
        referents.into_iter().filter_map(|it| if let Referent::Instance(class) = it { Some(class) } else { None });
    let members = classes.filter(|class| class.same_file(listener)).flat_map(Node::children);
    let hears = |method: &Node| method.is(Kind::Function) && is_loss_handler(method.name());
    members.filter(hears).map(|method| (method, Occasion::OnLoss)).collect()
}

fn successors<'p>(index: &Index<'p>, function: Node<'p>) -> Vec<Node<'p>> {
    let inner = function.subtree().take(limits::NEIGHBOUR_NODES);
    let mut found: Vec<_> =
        inner.filter(|it| it.has(Flags::ASYNC_BLOCK) && *it != function && it.owner() == function).collect();
    for node in function.own_nodes().take(limits::NEIGHBOUR_NODES) {
        if node.is(Kind::Call) {
            found.extend(called_by(index, node));
        }
        if matches!(node.kind(), Kind::Call | Kind::Assign | Kind::Return) {
            found.extend(handed_over(index, node).into_iter().map(|(task, _)| task));
        }
    }
    found
}

/// The functions on the ways from `starts` to one of `goals`. Empty if there is no such way.
pub fn leading_to<'p>(index: &Index<'p>, starts: &[Node<'p>], goals: &[Node<'p>]) -> Vec<Node<'p>> {
    let mut met: Vec<(Node<'p>, usize)> = starts.iter().map(|&start| (start, 0)).collect();
    let (mut edges, mut next) = (Vec::new(), 0);
    while let Some(&(function, hops)) = met.get(next) {
        for onward in successors(index, function) {
            edges.push((function, onward));
            let hops = hops + usize::from(!function.contains(onward));
            if hops < MOST_HOPS && met.len() < limits::FLOW_STEPS && met.iter().all(|(known, _)| *known != onward) {
                met.push((onward, hops));
            }
        }
        next += 1;
    }
    let is_reached = |goal: &&Node<'p>| edges.iter().any(|(_, onward)| onward == *goal);
    let mut leads: Vec<_> = goals.iter().filter(is_reached).copied().collect();
    while let Some(&(from, _)) = edges.iter().find(|(from, to)| leads.contains(to) && !leads.contains(from)) {
        leads.push(from);
    }
    leads
}

//! Follows a value forwards: through variables, fields, arguments and returns.

use super::Sites;
use crate::index::Referent;
use crate::limits;
use crate::view::{Kind, Node, Slot};

/// Where a variable or field is read, in its own file.
pub(super) fn reads(target: Node<'_>) -> Vec<Node<'_>> {
    let is_read = |node: &Node| node.is(Kind::Field) && node.slot() != Slot::Target;
    let as_field = || target.view.root().occurrences(target.name()).filter(is_read);
    let mut found: Vec<_> = match target.declaration() {
        Some(variable) if variable.scope().is(Kind::Class) => {
            variable.reads().chain(as_field()).take(limits::FLOW_STEPS).collect()
        }
        Some(variable) => variable.reads().take(limits::FLOW_STEPS).collect(),
        None => as_field().take(limits::FLOW_STEPS).collect(),
    };
    found.retain(|read| !read.name().is_empty());
    found
}

/// `start`, and the expressions that hold its value or one built from it.
/// `passes` says whether a member, or a library's function, yields such a value.
pub fn flow<'p>(sites: &Sites<'p>, start: Node<'p>, passes: impl Fn(&str) -> bool) -> Vec<Node<'p>> {
    let mut reached = vec![start];
    let mut next = 0;
    while let Some(&node) = reached.get(next).filter(|_| reached.len() < limits::FLOW_STEPS) {
        for onward in onward(sites, node, &passes) {
            if !reached.contains(&onward) {
                reached.push(onward);
            }
        }
        next += 1;
    }
    reached
}

fn onward<'p>(sites: &Sites<'p>, node: Node<'p>, passes: &impl Fn(&str) -> bool) -> Vec<Node<'p>> {
    let Some(parent) = node.parent() else { return Vec::new() };
    match (parent.kind(), node.slot()) {
        (Kind::Field, _) if passes(parent.name()) => vec![parent.as_callee().unwrap_or(parent)],
        (Kind::Call, Slot::Arg) => passed_on(sites, parent, node, passes),
        (Kind::Pair, _) => match parent.fills(Slot::Arg, Kind::Call) {
            Some(call) => passed_on(sites, call, parent, passes),
            None => {
                reads(parent).into_iter().chain(parent.parent().filter(|record| record.slot() == Slot::Arg)).collect()
            }
        },
        (Kind::Assign, Slot::Value) => parent.get(Slot::Target).map(reads).unwrap_or_default(),
        (Kind::Return, _) => sites.index.callers(parent.owner()).calls().collect(),
        (Kind::Operator, _) if matches!(parent.name(), "+" | "||" | "|") => vec![parent],
        (Kind::Cast, _) => vec![parent],
        (Kind::Arm, Slot::Body) => parent.parent().into_iter().collect(),
        _ if parent.outcomes().contains(&node) => vec![parent],
        _ => Vec::new(),
    }
}

fn passed_on<'p>(
    sites: &Sites<'p>,
    call: Node<'p>,
    argument: Node<'p>,
    passes: &impl Fn(&str) -> bool,
) -> Vec<Node<'p>> {
    let parameter = sites.index.targets(call).into_iter().find_map(|referent| match referent {
        Referent::Function(function) => function.parameter_for(argument),
        _ => None,
    });
    match parameter {
        Some(parameter) => reads(parameter),
        None => passes(call.callee_name()).then_some(call).into_iter().collect(),
    }
}

//! Follows a value forwards and backwards: through variables, fields, arguments and returns.

use crate::index::{Index, Referent};
use crate::limits;
use crate::view::{Kind, Node, Slot};

/// Where a variable or field is read, in its own file.
pub fn reads(target: Node<'_>) -> Vec<Node<'_>> {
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
pub fn flow<'p>(index: &Index<'p>, start: Node<'p>, passes: impl Fn(&str) -> bool) -> Vec<Node<'p>> {
    let mut reached = vec![start];
    let mut next = 0;
    while let Some(&node) = reached.get(next).filter(|_| reached.len() < limits::FLOW_STEPS) {
        for onward in onward(index, node, &passes) {
            if !reached.contains(&onward) {
                reached.push(onward);
            }
        }
        next += 1;
    }
    reached
}

fn onward<'p>(index: &Index<'p>, node: Node<'p>, passes: &impl Fn(&str) -> bool) -> Vec<Node<'p>> {
    let Some(parent) = node.parent() else { return Vec::new() };
    match (parent.kind(), node.slot()) {
        (Kind::Field, _) if passes(parent.name()) => vec![parent.as_callee().unwrap_or(parent)],
        (Kind::Call, Slot::Arg) => passed_on(index, parent, node, passes),
        (Kind::Pair, _) => match parent.fills(Slot::Arg, Kind::Call) {
            Some(call) => passed_on(index, call, parent, passes),
            None => {
                reads(parent).into_iter().chain(parent.parent().filter(|record| record.slot() == Slot::Arg)).collect()
            }
        },
        (Kind::Assign, Slot::Value) => parent.get(Slot::Target).map(reads).unwrap_or_default(),
        (Kind::Return, _) => index.callers(parent.owner()).calls().collect(),
        (Kind::List, _) if let Some(target) = node.destination() => reads(target),
        // One of several results goes to the target at the same position.
        (Kind::List, _) if parent.fills(Slot::Value, Kind::Return).is_some() => {
            let target = |call: Node<'p>| call.fills(Slot::Value, Kind::Assign)?.all(Slot::Target).nth(node.position());
            index.callers(parent.owner()).calls().filter_map(target).flat_map(reads).collect()
        }
        (Kind::Operator, _) if matches!(parent.name(), "+" | "||" | "|") => vec![parent],
        (Kind::Cast, _) => vec![parent],
        (Kind::Arm, Slot::Body) => parent.parent().into_iter().collect(),
        _ if parent.outcomes().contains(&node) => vec![parent],
        _ => Vec::new(),
    }
}

fn passed_on<'p>(
    index: &Index<'p>,
    call: Node<'p>,
    argument: Node<'p>,
    passes: &impl Fn(&str) -> bool,
) -> Vec<Node<'p>> {
    let parameter = index.targets(call).into_iter().find_map(|referent| match referent {
        Referent::Function(function) => function.parameter_for(argument),
        _ => None,
    });
    match parameter {
        Some(parameter) => reads(parameter),
        None => passes(call.callee_name()).then_some(call).into_iter().collect(),
    }
}

/// The arguments that callers pass for a parameter, and whether those are all.
pub fn passed<'p>(index: &Index<'p>, parameter: Node<'p>) -> (Vec<Node<'p>>, bool) {
    let Some((whole, function)) = parameter.as_parameter().and_then(|whole| Some((whole, whole.parent()?))) else {
        return (Vec::new(), false);
    };
    let callers = index.callers(function);
    let decorated = callers.references.iter().filter_map(|reference| reference.fills(Slot::Decorator, Kind::Function));
    let calls = callers.calls().filter(|call| !function.contains(*call));
    let arguments: Vec<_> = calls.filter_map(|call| call.argument_for(whole)).chain(decorated).collect();
    let are_all = callers.complete && !arguments.is_empty();
    (arguments, are_all)
}

pub fn passed_functions<'p>(index: &Index<'p>, parameter: Node<'p>) -> Vec<Node<'p>> {
    passed(index, parameter)
        .0
        .into_iter()
        .chain(parameter.value())
        .flat_map(|argument| index.runnables(argument))
        .collect()
}

/// What the calls in its own file pass for the parameter that `name` reads.
pub fn nearby_arguments<'p>(index: &Index<'p>, name: Node<'p>) -> Vec<Node<'p>> {
    let Some(parameter) = name.declaration().and_then(Node::as_parameter) else { return Vec::new() };
    let calls = index.nearby_references(parameter.owner()).into_iter().filter_map(Node::as_callee);
    calls.filter_map(|call| call.argument_for(parameter)).collect()
}

/// The expressions that a variable or field is given, in the file that declares it.
pub fn values<'p>(index: &Index<'p>, name: Node<'p>) -> Vec<Node<'p>> {
    let meaning = index.meaning(name);
    let variables =
        meaning.iter().filter_map(|it| if let Referent::Variable(variable) = it { Some(*variable) } else { None });
    let writes = variables.flat_map(|variable| index.writes(variable));
    let values =
        writes.filter(|write| write.slot() != Slot::Param).filter_map(|write| write.assigned().or(write.value()));
    values.filter(|value| !value.is_constant("null")).collect()
}

//! What the conditions around a piece of code say: did something fail, succeed, or ask to stop?

use crate::limits;
use crate::models::WORDS;
use crate::view::{Kind, Node, Slot};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sense {
    Failure,
    Success,
    /// It looks at a stop flag or a cancellation.
    Stop,
    /// It compares attempts or time with a limit.
    Limit,
    /// It asks how something is getting on.
    Progress,
    Other,
}

impl Sense {
    fn negated(self) -> Self {
        match self {
            Self::Failure => Self::Success,
            Self::Success => Self::Failure,
            other => other,
        }
    }

    fn negated_if(self, condition: bool) -> Self {
        if condition { self.negated() } else { self }
    }
}

/// A condition that holds wherever the guarded code runs.
#[derive(Clone, Copy, Debug)]
pub struct Guard<'p> {
    pub sense: Sense,
    /// The test, pattern or handler.
    pub node: Node<'p>,
}

const LARGEST_TEST_NODES: usize = 120;

fn http_status(node: Node) -> Option<Sense> {
    match node.subtree().find_map(Node::number).filter(|_| matches!(node.kind(), Kind::Number | Kind::List))? {
        200.0..300.0 => Some(Sense::Success),
        300.0..600.0 => Some(Sense::Failure),
        _ => None,
    }
}

fn compared(test: Node, left: Node, right: Node) -> Option<Sense> {
    let (subject, bound) =
        if matches!(left.kind(), Kind::Number | Kind::Constant) { (right, left) } else { (left, right) };
    let is_counter = WORDS.role.attempts.is_in(subject.name()) && !WORDS.delay.lengths.is_in(subject.name());
    let when_equal = match bound.kind() {
        Kind::Constant if bound.name() == "true" => sense(subject),
        Kind::Number if is_counter && bound.number()? > 1.0 => return Some(Sense::Limit),
        Kind::Constant => {
            Some(sense(subject).negated()).filter(|sense| matches!(sense, Sense::Failure | Sense::Success))?
        }
        // Past the first attempt, an earlier one has failed.
        Kind::Number if is_counter && bound.number()? <= 1.0 && matches!(test.name(), ">" | "!=") => {
            return Some(Sense::Failure);
        }
        Kind::Number | Kind::List if WORDS.role.codes.is_in_any(subject.identifiers()) => http_status(bound)?,
        Kind::Name | Kind::Field | Kind::Text
            if WORDS.role.codes.is_in_any(subject.identifiers()) && WORDS.role.http_statuses.is_in(bound.name()) =>
        {
            by_name(bound)?
        }
        Kind::Name | Kind::Field
            if WORDS.role.failure.is_in_any(subject.own_nodes().map(Node::name))
                && by_name(bound) == Some(Sense::Success) =>
        {
            Sense::Success
        }
        _ => return None,
    };
    let is_opposite = match test.name() {
        "==" => false,
        "!=" => true,
        symbol => matches!(symbol, "<" | "<=") == (subject == left),
    };
    Some(when_equal.negated_if(is_opposite))
}

fn by_name(node: Node) -> Option<Sense> {
    let name = node.callee().unwrap_or(node).name();
    // `value, ok := table[key]` says nothing of success.
    let is_lookup = node
        .declaration()
        .and_then(Node::assigned)
        .is_some_and(|source| matches!(source.kind(), Kind::Index | Kind::Cast | Kind::Operator));
    let is_own_mode =
        node.get(Slot::Object).is_some_and(|object| object.is(Kind::This)) && WORDS.role.brakes.is_in(name);
    if is_own_mode {
        None
    } else if WORDS.role.failure.is_in(name) && !WORDS.delay.lengths.is_in(name)
        || node.is(Kind::Call) && node.receiver().is_some_and(|receiver| WORDS.role.failure.has(receiver.name()))
    {
        Some(Sense::Failure)
    } else {
        (WORDS.role.success.is_in(name) && !is_lookup).then_some(Sense::Success)
    }
}

/// What it means when this test is true, or this pattern matches.
pub fn sense(test: Node) -> Sense {
    if test.size() > LARGEST_TEST_NODES {
        return Sense::Other;
    }
    let operands: Vec<_> = test.children().collect();
    let names =
        || test.own_nodes().filter(|node| !matches!(node.kind(), Kind::Operator | Kind::Number)).map(Node::name);
    let decided = match (test.kind(), test.name(), operands.as_slice()) {
        (Kind::Operator, "!", [inner]) => return sense(*inner).negated(),
        (Kind::Operator, "&&" | "||", _) => {
            let senses: Vec<_> = operands.iter().map(|operand| sense(*operand)).collect();
            let ranked = [Sense::Progress, Sense::Failure, Sense::Success, Sense::Limit, Sense::Stop, Sense::Other];
            return ranked.into_iter().find(|sense| senses.contains(sense)).unwrap_or(Sense::Other);
        }
        (Kind::Assign, ..) if let Some(pattern) = test.get(Slot::Pattern) => by_name(pattern),
        _ if WORDS.role.cancellation.is_in_any(names()) => Some(Sense::Stop),
        (Kind::Operator, "instanceof", [subject, _]) => by_name(*subject),
        (Kind::Operator, "<-", [channel]) => by_name(*channel),
        (Kind::Operator, _, [left, right]) => compared(test, *left, *right),
        (Kind::Number, ..) => http_status(test),
        (Kind::Name | Kind::Field | Kind::Call, ..) => by_name(test),
        _ => None,
    };
    let is_comparison = test.is(Kind::Operator) && matches!(test.name(), "<" | ">" | "<=" | ">=" | "==" | "!=");
    let is_own_flag = || {
        !test.own_nodes().any(|node| {
            node.is(Kind::Name)
                && node.declaration().is_some_and(|variable| {
                    variable.writes().filter_map(Node::assigned).any(|source| {
                        let is_of_a_reply = source.is(Kind::Field) && source.subtree().all(|part| !part.is(Kind::This));
                        (is_of_a_reply || matches!(source.kind(), Kind::Call | Kind::Index))
                            && source.enclosing(Kind::Loop).is_some()
                    })
                })
        })
    };
    decided.unwrap_or_else(|| match () {
        () if WORDS.role.unfinished.is_in_any(names()) && WORDS.role.stages.is_in_any(names()) => Sense::Progress,
        () if WORDS.role.stop.is_in_any(names()) && is_own_flag() => Sense::Stop,
        () if WORDS.role.progress.is_in_any(names()) => Sense::Progress,
        () if WORDS.role.limits.is_in_any(names()) && (is_comparison || test.is(Kind::Call)) => Sense::Limit,
        () => Sense::Other,
    })
}

pub fn arm_guard(arm: Node<'_>) -> Guard<'_> {
    let tested = arm.get(Slot::Pattern).or(arm.get(Slot::Test));
    let node = tested.unwrap_or(arm);
    let sense = match arm.parent().map(Node::kind) {
        Some(Kind::Try)
            if arm.all(Slot::Pattern).all(|caught| WORDS.role.idle_errors.is_in_any(caught.identifiers()))
                && tested.is_some() =>
        {
            Sense::Stop
        }
        Some(Kind::Try) => return Guard { sense: Sense::Failure, node: arm },
        Some(Kind::Select) if tested.is_some_and(|test| sense(test) == Sense::Failure) => Sense::Failure,
        Some(Kind::Select) if arm.get(Slot::Target).is_none() && !node.is(Kind::Assign) => Sense::Stop,
        // A catch-all arm beside `Ok` takes the failures.
        _ if tested.is_none()
            && arm
                .earlier_siblings()
                .any(|other| other.get(Slot::Pattern).is_some_and(|pattern| sense(pattern) == Sense::Success)) =>
        {
            Sense::Failure
        }
        _ => match tested.map_or(Sense::Other, sense) {
            Sense::Success if arm.get(Slot::Test).is_some_and(|condition| sense(condition) != Sense::Other) => {
                arm.get(Slot::Test).map_or(Sense::Other, sense)
            }
            Sense::Other | Sense::Stop
                if arm
                    .parent()
                    .and_then(|choice| choice.get(Slot::Test))
                    .is_some_and(|subject| sense(subject) == Sense::Progress) =>
            {
                Sense::Progress
            }
            other => other,
        },
    };
    Guard { sense, node }
}

/// The conditions under which `node` runs, innermost first, up to but not including `outer`.
pub fn guards<'p>(node: Node<'p>, outer: Node<'p>) -> impl Iterator<Item = Guard<'p>> {
    node.steps_up().take_while(move |(child, _)| *child != outer).filter_map(|(child, parent)| {
        match (parent.kind(), child.slot()) {
            (Kind::Branch, Slot::Then | Slot::Else) => parent
                .get(Slot::Test)
                .map(|test| Guard { sense: sense(test).negated_if(child.slot() == Slot::Else), node: test }),
            (Kind::Arm, Slot::Body) => Some(arm_guard(parent)),
            (Kind::Try, Slot::Else) => Some(Guard { sense: Sense::Success, node: child }),
            _ => None,
        }
    })
}

/// The statement with which a block always leaves, if it does.
pub fn final_exit(block: Node<'_>) -> Option<Node<'_>> {
    let last = if block.is(Kind::Block) { block.children().last()? } else { block };
    matches!(last.kind(), Kind::Return | Kind::Break | Kind::Continue | Kind::Throw).then_some(last)
}

/// The tests of the branches before a node's statement that leave, nearest first.
pub fn earlier_exit_tests(at: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let earlier = at.statement().earlier_siblings().take(limits::NEIGHBOUR_STATEMENTS);
    let exits =
        earlier.filter(|branch| branch.is(Kind::Branch) && branch.get(Slot::Then).and_then(final_exit).is_some());
    exits.filter_map(|branch| branch.get(Slot::Test))
}

/// An earlier statement that leaves on success, so that what follows runs only after a failure.
fn left_on_success(statement: Node<'_>) -> Option<Node<'_>> {
    statement.earlier_siblings().take(limits::NEIGHBOUR_STATEMENTS).find_map(|earlier| {
        let leaves = |slot| earlier.get(slot).and_then(final_exit).is_some_and(|exit| !exit.is(Kind::Throw));
        match earlier.kind() {
            Kind::Branch => earlier.get(Slot::Test).filter(|&test| match sense(test) {
                Sense::Success => leaves(Slot::Then) && !WORDS.role.states.is_in_any(test.identifiers()),
                Sense::Failure => leaves(Slot::Else),
                _ => false,
            }),
            Kind::Try => earlier.get(Slot::Handler).filter(|&handler| {
                (leaves(Slot::Body) || leaves(Slot::Else)) && arm_guard(handler).sense == Sense::Failure
            }),
            _ => None,
        }
    })
}

/// The call or assignment that makes `function` the handler of an error or a lost connection.
pub fn handler_registration(function: Node<'_>) -> Option<Node<'_>> {
    let is_handler_name = |name: &str| {
        let event = name
            .trim_start_matches('_')
            .strip_prefix("on")
            .or_else(|| name.trim_start_matches('_').strip_prefix("handle"));
        event.is_some_and(|event| WORDS.role.disconnects.is_in(event)) || WORDS.role.losses.is_in(name)
    };
    if function.is(Kind::Function) && is_handler_name(function.label()) {
        return Some(function.destination().unwrap_or(function));
    }
    let call = function.fills(Slot::Arg, Kind::Call)?;
    let listens = WORDS.role.listens.has(call.callee_name())
        && call.arg(0).is_some_and(|event| WORDS.role.disconnects.is_in(event.name()));
    let is_rejection = call.callee_name() == "then" && function.position() == 1;
    (listens || is_rejection || WORDS.role.catches.has(call.callee_name()) || is_handler_name(call.callee_name()))
        .then_some(call)
}

/// What shows that `node` runs only after a failure, looking no further out than `outer`.
pub fn failure<'p>(node: Node<'p>, outer: Node<'p>) -> Option<Node<'p>> {
    for (child, parent) in node.steps_up().take_while(|(child, _)| *child != outer) {
        let found = match parent.kind() {
            Kind::Block => left_on_success(child),
            Kind::Function => handler_registration(parent),
            _ => match guards(child, parent).next() {
                Some(Guard { sense: Sense::Failure, node }) => Some(node),
                Some(Guard { sense: Sense::Success, node })
                    if !WORDS.role.attempts.is_in_any(node.identifiers())
                        && node.enclosing(Kind::Arm).is_none_or(|arm| arm.slot() != Slot::Handler) =>
                {
                    return None;
                }
                _ => None,
            },
        };
        if found.is_some() {
            return found;
        }
    }
    None
}

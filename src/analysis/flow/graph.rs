//! One function as steps and edges.

use std::fmt;

use crate::view::Node;

pub type StepId = usize;

#[derive(Debug)]
pub struct Graph<'p> {
    /// A function, or a module's top level.
    pub function: Node<'p>,
    pub steps: Vec<Step<'p>>,
    pub entry: StepId,
}

#[derive(Debug)]
pub struct Step<'p> {
    pub node: Node<'p>,
    pub action: Action<'p>,
    pub next: StepId,
}

#[derive(Debug)]
pub enum Action<'p> {
    /// Any call, waits and timers included. `expired` is the handler for a timed read that raises when time is up.
    Call {
        failed: StepId,
        expired: Option<StepId>,
    },
    /// Runs the callback of a chained call, such as `then`.
    Callback {
        task: Node<'p>,
        input: Input<'p>,
        failed: StepId,
    },
    /// Makes a value that of the step's node, for an expression further out.
    Keep(Input<'p>),
    /// Gives a value to the targets of the step's node.
    Assign(Input<'p>),
    Branch {
        test: Test<'p>,
        otherwise: StepId,
    },
    /// Takes one of these, whichever is ready first.
    Select(Vec<StepId>),
    /// Takes one of these handlers.
    Catch(Vec<StepId>),
    /// Where a channel, a future or a loop's source may be waited on.
    Await {
        blocks: bool,
    },
    Send,
    /// The start of a loop's round.
    Head,
    Return,
    Raise,
    /// Leaves the function, with its result or with an exception.
    Exit {
        raises: bool,
    },
    /// A jump whose target is not known.
    NotHandled,
}

#[derive(Clone, Copy, Debug)]
pub enum Input<'p> {
    Nothing,
    Value(Node<'p>),
    /// An element of this collection.
    Element(Node<'p>),
    /// The result of this call, which may have failed.
    Outcome(Node<'p>),
    Error,
}

/// What is asked of the step's node.
#[derive(Clone, Copy, Debug)]
pub enum Test<'p> {
    Truth,
    /// Whether this subject fits the node's patterns.
    Fits(Node<'p>),
    Worked,
    /// Whether the callback of a search, such as `any`, has found what it looks for.
    Found,
    /// Whether a loop's source has another element.
    HasNext,
}

impl<'p> Step<'p> {
    fn successors(&self) -> Vec<StepId> {
        match &self.action {
            Action::Call { failed, expired } => [self.next, *failed].into_iter().chain(*expired).collect(),
            Action::Callback { failed: other, .. } | Action::Branch { otherwise: other, .. } => vec![self.next, *other],
            Action::Select(choices) | Action::Catch(choices) => choices.clone(),
            Action::Exit { .. } | Action::NotHandled => Vec::new(),
            _ => vec![self.next],
        }
    }

    fn name(&self) -> &'static str {
        match self.action {
            Action::Call { .. } => "call",
            Action::Callback { .. } => "callback",
            Action::Keep(_) => "keep",
            Action::Assign(_) => "assign",
            Action::Branch { .. } => "branch",
            Action::Select(_) => "select",
            Action::Catch(_) => "catch",
            Action::Await { .. } => "await",
            Action::Send => "send",
            Action::Head => "head",
            Action::Return => "return",
            Action::Raise => "raise",
            Action::Exit { raises: false } => "exit",
            Action::Exit { raises: true } => "escape",
            Action::NotHandled => "not handled",
        }
    }
}

/// The steps that can be reached, numbered as they are met, each with its successors.
impl fmt::Display for Graph<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut order, mut numbers) = (vec![self.entry], vec![None; self.steps.len()]);
        numbers[self.entry] = Some(0);
        let mut number = 0;
        while let Some(step) = order.get(number).map(|&id| &self.steps[id]) {
            write!(out, "{number}: {}", step.name())?;
            if !matches!(step.action, Action::Exit { .. }) {
                write!(out, " @{}", step.node.place().line())?;
            }
            for (position, id) in step.successors().into_iter().enumerate() {
                let target = *numbers[id].get_or_insert_with(|| {
                    order.push(id);
                    order.len() - 1
                });
                write!(out, "{} {target}", if position == 0 { " ->" } else { "," })?;
            }
            writeln!(out)?;
            number += 1;
        }
        Ok(())
    }
}

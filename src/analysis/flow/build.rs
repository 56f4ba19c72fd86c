//! Lowers a function's view to its graph. It goes backwards: each piece is given the step that follows it.

use super::graph::{Action, Graph, Input, Step, StepId, Test};
use crate::limits;
use crate::models::{Failing, Idioms, Names, last_segment};
use crate::view::{Flags, Kind, Node, Slot};

/// A loop, or a switch that `break` leaves.
#[derive(Clone, Copy)]
struct Breakable<'p> {
    node: Node<'p>,
    leave: StepId,
    /// Where `continue` goes. A switch has none.
    again: Option<StepId>,
}

/// Where the jumps in a piece of code go.
#[derive(Clone)]
struct Jumps<'p> {
    around: Vec<Breakable<'p>>,
    returns: StepId,
    raises: StepId,
    expires: Option<StepId>,
}

struct Builder<'p> {
    steps: Vec<Step<'p>>,
    jumps: Jumps<'p>,
    idioms: &'static Idioms,
}

impl<'p> Graph<'p> {
    /// None if the function is too large.
    pub fn of(function: Node<'p>) -> Option<Self> {
        let exit = |raises| Step { node: function, action: Action::Exit { raises }, next: 0 };
        let jumps = Jumps { around: Vec::new(), returns: 0, raises: 1, expires: None };
        let mut builder =
            Builder { steps: vec![exit(false), exit(true)], jumps, idioms: Idioms::of(function.view.language) };
        let runs_own_code = |part: Node| {
            part.is(Kind::Function) || part.view.has_function(part.name()) || builder.idioms.resets.has(part.name())
        };
        let deferred =
            function.own_nodes().filter(|call| call.has(Flags::DEFERRED) && call.children().any(runs_own_code));
        builder.jumps.returns = Vec::from_iter(deferred).into_iter().fold(0, |next, call| builder.call(call, next));
        let end = builder.jumps.returns;
        let entry =
            builder.sequence(function.all(if function.is(Kind::Module) { Slot::Item } else { Slot::Body }), end);
        (builder.steps.len() <= limits::GRAPH_STEPS).then_some(Self { function, steps: builder.steps, entry })
    }
}

/// `async { … }` that is neither passed on nor stored for later.
pub fn runs_in_place(function: Node) -> bool {
    function.has(Flags::ASYNC_BLOCK)
        && (function.has(Flags::AWAITED) || function.slot() != Slot::Arg && function.destination().is_none())
}

/// The types that a handler catches, if it names any.
fn caught(handler: Node<'_>) -> impl Iterator<Item = &str> {
    let types = handler.all(Slot::Pattern).flat_map(|pattern| match pattern.kind() {
        Kind::List => pattern.children().collect(),
        _ => vec![pattern],
    });
    types.map(|declared| last_segment(declared.name()))
}

fn catches_only(handler: Node, names: &Names) -> bool {
    handler.get(Slot::Pattern).is_some() && caught(handler).all(|name| names.has(name))
}

impl<'p> Builder<'p> {
    fn add(&mut self, node: Node<'p>, action: Action<'p>, next: StepId) -> StepId {
        self.steps.push(Step { node, action, next });
        self.steps.len() - 1
    }

    fn branch(&mut self, node: Node<'p>, test: Test<'p>, then: StepId, otherwise: StepId) -> StepId {
        self.add(node, Action::Branch { test, otherwise }, then)
    }

    fn with_jumps(&mut self, jumps: Jumps<'p>, build: impl FnOnce(&mut Self) -> StepId) -> StepId {
        let outer = std::mem::replace(&mut self.jumps, jumps);
        let entry = build(self);
        self.jumps = outer;
        entry
    }

    fn inside(&mut self, breakable: Breakable<'p>, build: impl FnOnce(&mut Self) -> StepId) -> StepId {
        self.jumps.around.push(breakable);
        let entry = build(self);
        self.jumps.around.pop();
        entry
    }

    fn sequence(&mut self, nodes: impl IntoIterator<Item = Node<'p>>, next: StepId) -> StepId {
        Vec::from_iter(nodes).into_iter().rfold(next, |next, node| self.code(node, next))
    }

    /// `part`, whose value becomes that of `whole`.
    fn outcome(&mut self, whole: Node<'p>, part: Option<Node<'p>>, next: StepId) -> StepId {
        let is_statement =
            whole.slot() == Slot::Item && whole.parent().is_some_and(|it| !it.outcomes().contains(&whole));
        let Some(part) = part else { return next };
        let kept = if is_statement { next } else { self.add(whole, Action::Keep(Input::Value(part)), next) };
        self.code(part, kept)
    }

    fn code(&mut self, node: Node<'p>, mut next: StepId) -> StepId {
        if self.steps.len() > limits::GRAPH_STEPS {
            return next;
        }
        if node.has(Flags::PROPAGATES) {
            let fails = self.add(node.owner(), Action::Keep(Input::Error), self.jumps.returns);
            next = self.branch(node, Test::Worked, next, fails);
        }
        match node.kind() {
            Kind::Function if runs_in_place(node) => self.callback(node, node, Input::Nothing, next),
            Kind::Call if node.has(Flags::DEFERRED) => next,
            Kind::Function | Kind::Class | Kind::Type | Kind::Bind => next,
            Kind::Call => self.call(node, next),
            Kind::Assign => {
                let assign = self.add(node, Action::Assign(node.value().map_or(Input::Nothing, Input::Value)), next);
                self.sequence(node.value(), assign)
            }
            Kind::Block if node.has(Flags::YIELDS) => {
                let mut items: Vec<_> = node.children().collect();
                let last = self.outcome(node, items.pop(), next);
                self.sequence(items, last)
            }
            Kind::Branch => {
                let [then, otherwise] = [Slot::Then, Slot::Else].map(|slot| self.outcome(node, node.get(slot), next));
                let test = node.get(Slot::Test).map_or(then, |test| self.condition(test, then, otherwise));
                self.sequence(node.all(Slot::Init), test)
            }
            Kind::Match | Kind::Select => self.choice(node, next),
            Kind::Loop => self.repetition(node, next),
            Kind::Try => self.attempt(node, next),
            Kind::Return => {
                let result = match node.has(Flags::YIELDS) {
                    true => self.add(node, Action::Await { blocks: false }, next),
                    false => self.add(node, Action::Return, self.jumps.returns),
                };
                self.sequence(node.children(), result)
            }
            Kind::Throw => {
                let raise = self.add(node, Action::Raise, self.jumps.raises);
                self.sequence(node.children(), raise)
            }
            Kind::Break | Kind::Continue => self.jump(node),
            Kind::Receive | Kind::Send => {
                let action = if node.is(Kind::Send) { Action::Send } else { Action::Await { blocks: blocks(node) } };
                let step = self.add(node, action, next);
                self.sequence(node.children(), step)
            }
            _ if node.has(Flags::AWAITED) => {
                let step = self.add(node, Action::Await { blocks: false }, next);
                self.sequence(node.children(), step)
            }
            _ => self.sequence(node.children(), next),
        }
    }

    fn condition(&mut self, test: Node<'p>, then: StepId, otherwise: StepId) -> StepId {
        let operands: Vec<_> = test.of_kind(Kind::Operator).into_iter().flat_map(Node::children).collect();
        match (test.name(), operands.as_slice()) {
            ("!", &[inner]) => self.condition(inner, otherwise, then),
            ("&&", &[left, right]) => {
                let right = self.condition(right, then, otherwise);
                self.condition(left, right, otherwise)
            }
            ("||", &[left, right]) => {
                let right = self.condition(right, then, otherwise);
                self.condition(left, then, right)
            }
            _ if test.is(Kind::Assign) && test.get(Slot::Pattern).is_some() => {
                // `let … else` has its subject in the statement before.
                let before = || test.parent()?.earlier_siblings().next();
                let Some(subject) = test.value().or_else(before) else { return then };
                let bound = self.add(test, Action::Assign(Input::Value(subject)), then);
                let fits = self.branch(test, Test::Fits(subject), bound, otherwise);
                self.sequence(test.value(), fits)
            }
            _ => {
                let step = self.branch(test, Test::Truth, then, otherwise);
                self.code(test, step)
            }
        }
    }

    fn choice(&mut self, node: Node<'p>, next: StepId) -> StepId {
        let arms: Vec<_> = node.children().filter(|arm| arm.is(Kind::Arm)).collect();
        let (mut bodies, catches_break) = (vec![next; arms.len()], node.has(Flags::CATCHES_BREAK));
        self.jumps.around.extend(catches_break.then_some(Breakable { node, leave: next, again: None }));
        for (position, arm) in arms.iter().enumerate().rev() {
            let is_empty = arm.get(Slot::Body).is_none_or(|body| body.is(Kind::Block) && body.size() == 1);
            bodies[position] = match bodies.get(position + 1) {
                Some(&following) if is_empty && node.view.facts.falls_through => following,
                _ => self.outcome(node, arm.get(Slot::Body), next),
            };
        }
        self.jumps.around.pop_if(|_| catches_break);
        let arms = arms.into_iter().zip(bodies);
        let entry = match node.kind() {
            Kind::Select => {
                let choices = arms.map(|(arm, body)| self.selected(arm, body)).collect();
                self.add(node, Action::Select(choices), next)
            }
            _ => self.cases(node, arms.collect(), next),
        };
        self.sequence(node.all(Slot::Init), entry)
    }

    fn selected(&mut self, arm: Node<'p>, body: StepId) -> StepId {
        let Some(test) = arm.get(Slot::Test) else { return body };
        let bound = self.add(arm, Action::Assign(Input::Value(test)), body);
        let is_stored = matches!(test.kind(), Kind::Name | Kind::Field);
        if is_stored { self.add(test, Action::Await { blocks: true }, bound) } else { self.code(test, bound) }
    }

    fn cases(&mut self, node: Node<'p>, mut arms: Vec<(Node<'p>, StepId)>, next: StepId) -> StepId {
        let subject = node.get(Slot::Test);
        // A `default` may be written anywhere, and is tried last.
        arms.sort_by_key(|(arm, _)| arm.get(Slot::Pattern).or(arm.get(Slot::Test)).is_none());
        // Where a match must cover every variant, nothing goes past its last arm.
        let is_exhaustive = self.idioms.fails_by == Failing::Variant;
        let mut otherwise = (!is_exhaustive).then_some(next);
        for (arm, body) in arms.into_iter().rev() {
            let rest = otherwise.unwrap_or_else(|| self.add(node, Action::Catch(Vec::new()), next));
            let guarded = arm.get(Slot::Test).map_or(body, |guard| self.condition(guard, body, rest));
            let bound = self.add(arm, Action::Assign(subject.map_or(Input::Nothing, Input::Value)), guarded);
            otherwise = Some(match subject.filter(|_| arm.get(Slot::Pattern).is_some()) {
                Some(subject) => self.branch(arm, Test::Fits(subject), bound, rest),
                None => bound,
            });
        }
        self.sequence(subject, otherwise.unwrap_or(next))
    }

    fn repetition(&mut self, node: Node<'p>, next: StepId) -> StepId {
        let head = self.add(node, Action::Head, next);
        let ended = self.sequence(node.all(Slot::Else), next);
        let (test, body) = (node.get(Slot::Test), node.get(Slot::Body));
        let last_test = test.filter(|test| body.is_some_and(|body| body.span().start < test.span().start));
        let again = last_test.map_or(head, |test| self.condition(test, head, ended));
        let again = self.sequence(node.all(Slot::Update), again);
        let round = self.inside(Breakable { node, leave: next, again: Some(again) }, |this| this.sequence(body, again));
        self.steps[head].next = match (node.get(Slot::Source), test) {
            (Some(source), _) => {
                let bound = self.add(node, Action::Assign(Input::Element(source)), round);
                let has_next = self.branch(source, Test::HasNext, bound, ended);
                self.add(source, Action::Await { blocks: false }, has_next)
            }
            (None, Some(test)) if last_test.is_none() => self.condition(test, round, ended),
            _ => round,
        };
        self.sequence(node.all(Slot::Init).chain(node.all(Slot::Source)), head)
    }

    fn jump(&mut self, node: Node<'p>) -> StepId {
        let around = || self.jumps.around.iter().rev().copied();
        let is_loop = |outer: &Breakable| outer.again.is_some();
        let target = match node.name() {
            "" if node.is(Kind::Break) => around().next(),
            label => around().filter(is_loop).find(|outer| outer.node.name() == label && !label.is_empty()),
        };
        match target.or_else(|| around().find(is_loop)) {
            Some(Breakable { again: Some(again), .. }) if node.is(Kind::Continue) => again,
            Some(left) => self.outcome(left.node, node.value(), left.leave),
            None => self.add(node, Action::NotHandled, 0),
        }
    }

    fn attempt(&mut self, node: Node<'p>, next: StepId) -> StepId {
        let (mut jumps, last) = (self.jumps.clone(), node.get(Slot::Finally));
        // Every way out runs the `finally` block first.
        let ways_out = jumps.around.iter_mut().flat_map(|outer| [&mut outer.leave].into_iter().chain(&mut outer.again));
        for target in ways_out.chain([&mut jumps.returns, &mut jumps.raises]) {
            *target = self.sequence(last, *target);
        }
        let next = self.sequence(last, next);
        self.with_jumps(jumps, |this| {
            let (mut inner, mut handlers, mut idle) = (this.jumps.clone(), Vec::new(), Vec::new());
            for handler in node.all(Slot::Handler) {
                let body = this.sequence(handler.get(Slot::Body), next);
                let entry = this.add(handler, Action::Assign(Input::Error), body);
                if caught(handler).any(|name| this.idioms.expiries.has(name)) {
                    inner.expires = Some(entry);
                }
                match catches_only(handler, &this.idioms.empties) {
                    true => idle.push(entry),
                    false if catches_only(handler, &this.idioms.interruptions) => {}
                    false => handlers.push(entry),
                }
            }
            if node.all(Slot::Handler).all(|handler| handler.get(Slot::Pattern).is_some()) {
                handlers.push(inner.raises);
            }
            inner.raises = this.add(node, Action::Catch(handlers), next);
            let worked = this.sequence(node.all(Slot::Else), next);
            let body =
                this.with_jumps(inner, |this| this.sequence(node.all(Slot::Init).chain(node.all(Slot::Body)), worked));
            // An empty queue is no failure. A timed read has its own edge to that handler.
            let is_timed = node.get(Slot::Body).is_some_and(|body| {
                body.own_nodes().any(|call| this.idioms.takes.has(call.callee_name()) && call.args().next().is_some())
            });
            if idle.is_empty() || is_timed {
                body
            } else {
                this.add(node, Action::Select([vec![body], idle].concat()), next)
            }
        })
    }

    fn call(&mut self, call: Node<'p>, next: StepId) -> StepId {
        let (name, idioms) = (call.callee_name(), self.idioms);
        let is_plain_use = call.receiver().is_none_or(|it| it.is(Kind::Name) && it.declaration().is_none());
        if idioms.exits.has(name) && is_plain_use && call.callee().and_then(Node::declaration).is_none() {
            return self.add(call, Action::Raise, self.jumps.raises);
        }
        if let Some(entry) = call.receiver().zip(call.arg(0)).and_then(|(it, task)| self.chained(call, it, task, next))
        {
            return entry;
        }
        let step = self.add(call, Action::Call { failed: self.jumps.raises, expired: self.jumps.expires }, next);
        self.sequence(call.children(), step)
    }

    fn callback(&mut self, call: Node<'p>, task: Node<'p>, input: Input<'p>, next: StepId) -> StepId {
        let is_variant = self.idioms.fails_by == Failing::Variant && task.name().starts_with(char::is_uppercase);
        let is_value = is_variant || matches!(task.kind(), Kind::Constant | Kind::Number | Kind::Text);
        let action = match is_value {
            true => Action::Keep(Input::Value(task)),
            false => Action::Callback { task, input, failed: self.jumps.raises },
        };
        self.add(call, action, next)
    }

    /// `receiver.then(task)` and its kin, as the `try` or the loop that they stand for.
    fn chained(&mut self, call: Node<'p>, receiver: Node<'p>, task: Node<'p>, next: StepId) -> Option<StepId> {
        let (name, idioms) = (call.callee_name(), self.idioms);
        let passes_error = |this: &mut Self| match idioms.fails_by == Failing::Variant {
            true => this.add(call, Action::Keep(Input::Error), next),
            false => this.jumps.raises,
        };
        let is_on_elements = idioms.adapters.has(receiver.callee_name()) || idioms.ranges.has(receiver.name());
        let (worked, failed) = if idioms.continues.has(name) && !is_on_elements {
            let failed = match call.arg(1).filter(|second| second.is(Kind::Function) || idioms.error_first_callbacks) {
                Some(handler) => self.callback(call, handler, Input::Error, next),
                None => passes_error(self),
            };
            let run = self.callback(call, task, Input::Value(receiver), next);
            (self.sequence(call.args().skip(1), run), failed)
        } else if idioms.folds.has(name) {
            (
                self.callback(call, call.arg(1)?, Input::Value(receiver), next),
                self.callback(call, task, Input::Error, next),
            )
        } else if idioms.recovers.has(name) {
            (self.add(call, Action::Keep(Input::Value(receiver)), next), self.callback(call, task, Input::Error, next))
        } else if idioms.settles.has(name) {
            let either = self.callback(call, task, Input::Outcome(receiver), next);
            return Some(
                self.with_jumps(Jumps { raises: either, ..self.jumps.clone() }, |it| it.code(receiver, either)),
            );
        } else if (idioms.iterates.has(name) || idioms.searches.has(name)) && task.is(Kind::Function) {
            let head = self.add(call, Action::Head, next);
            let again = if idioms.searches.has(name) { self.branch(call, Test::Found, next, head) } else { head };
            let round = self.callback(call, task, Input::Element(receiver), again);
            let has_next = self.branch(receiver, Test::HasNext, round, next);
            self.steps[head].next = self.add(call, Action::Await { blocks: false }, has_next);
            return Some(self.code(receiver, head));
        } else {
            return None;
        };
        let test = self.branch(receiver, Test::Worked, worked, failed);
        Some(self.with_jumps(Jumps { raises: failed, ..self.jumps.clone() }, |this| this.code(receiver, test)))
    }
}

/// A receive blocks, unless it is in a `select` that has a default.
fn blocks(receive: Node) -> bool {
    let select = receive.selecting_arm().and_then(Node::parent);
    select.is_none_or(|select| select.children().all(|arm| arm.get(Slot::Test).is_some()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::testing::with_file;

    fn printed(path: &str, text: &str) -> String {
        with_file(path, text, |_, file| {
            let function = file.subtree().find(|node| node.is(Kind::Function)).unwrap();
            Graph::of(function).unwrap().to_string().lines().collect::<Vec<_>>().join("; ")
        })
    }

    #[test]
    fn a_call_has_an_edge_to_its_handler() {
        assert_eq!(
            printed("a.py", "def f():\n try:\n  g()\n except:\n  return\n"),
            "0: call @3 -> 1, 2; 1: exit; 2: catch @2 -> 3; 3: assign @4 -> 4; 4: return @5 -> 1"
        );
    }

    #[test]
    fn a_labelled_continue_goes_to_the_outer_head() {
        assert_eq!(
            printed("a.go", "package a\nfunc f() {\nouter:\nfor {\nfor {\ncontinue outer\n}\n}\n}\n"),
            "0: head @4 -> 1; 1: head @5 -> 0"
        );
    }

    #[test]
    fn a_return_runs_the_finally_block() {
        assert_eq!(
            printed("a.js", "function f() {\ntry { return; }\nfinally { g(); }\n}\n"),
            "0: return @2 -> 1; 1: call @3 -> 2, 3; 2: exit; 3: escape"
        );
    }

    #[test]
    fn a_jump_with_no_known_target_is_not_handled() {
        let graph = printed("a.go", "package a\nfunc f() {\ngoto end\nend:\nreturn\n}\n");
        assert_eq!(graph, "0: not handled @3");
    }
}

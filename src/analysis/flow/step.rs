//! What each step other than a call does to a state, and where it leads.

use super::evaluate::{key_of, worked};
use super::graph::{Action, Input, Step, Test};
use super::leads::handed_over;
use super::state::{Key, Origin, State, Value};
use super::walk::{Event, Failure, Moves, Needs, Position, Walker};
use crate::limits;
use crate::models::{Failing, Idioms, WaitKind};
use crate::view::{Flags, Kind, Node, Slot};

/// `n + 1` or `items[1:]` given to `n` or `items`: the next of a series.
pub(super) fn advanced<'p>(value: Value<'p>, name: &str, source: Node<'p>) -> Value<'p> {
    let is_next = source.size() > 1 && source.occurrences(name).any(|mention| mention.slot() != Slot::Callee);
    match value {
        Value::Open(origin) if is_next && !matches!(source.name(), "||" | "&&" | "!") && !source.is(Kind::Field) => {
            Value::Open(origin.and(if source.is(Kind::Operator) { Origin::Count } else { Origin::Items }))
        }
        other => other,
    }
}

/// Whether a variable is used as an error is: never as a truth value, and never for its members.
fn may_hold_an_error(target: Node, idioms: &Idioms) -> bool {
    let is_used_otherwise = |read: Node| {
        let parent = read.parent().unwrap_or(read);
        read.slot() == Slot::Test && !parent.is(Kind::Match)
            || matches!(read.slot(), Slot::Object | Slot::Source) && !idioms.failed.has(parent.name())
            || parent.is(Kind::Operator) && !matches!(parent.name(), "==" | "!=")
            || parent.is(Kind::Operator)
                && parent.children().any(|other| matches!(other.kind(), Kind::Number | Kind::Text))
    };
    let is_compared_with_null = |read: Node| {
        read.parent().is_some_and(|it| it.is(Kind::Match) || it.children().any(|other| other.is_constant("null")))
    };
    target.declaration().map_or(target.is(Kind::Field) && target.position() > 0, |variable| {
        let reads = || variable.reads().take(limits::FLOW_STEPS);
        !reads().any(is_used_otherwise) && (target.position() > 0 || reads().any(is_compared_with_null))
    })
}

impl<'p> Walker<'_, '_, 'p> {
    pub(super) fn step(&mut self, here: Position, mut state: State<'p>) -> Moves<'p> {
        let graph = self.flows.graph(here);
        let step @ Step { node, action, .. } = &graph.steps[here.step];
        let (node, next) = (*node, here.at(step.next));
        match *action {
            Action::Call { .. } if here.expired => self.expiry(here, step, state),
            Action::Call { .. } => self.call(here, step, state),
            Action::Callback { task, input, failed } => self.callback(here, step, task, input, here.at(failed), state),
            Action::Keep(input) => {
                let value = input_value(&state, input);
                state.consume(node);
                let is_wanted = node.is(Kind::Function) || self.relevance.wants(node);
                Moves::to(next, state.with(Key::ValueOf(node), if is_wanted { value } else { Value::ANYTHING }))
            }
            Action::Assign(input) => {
                self.assign(node, input, &mut state);
                let handlers =
                    if node.is(Kind::Assign) { handed_over(&self.flows.sites.index, node) } else { Vec::new() };
                let event = if self.goal.points.contains(&node) { Event::Wait } else { Event::Plain };
                let moves = Moves { event, ..Moves::to(next, state.clone()) };
                self.hand_over(moves, node, &handlers, &state)
            }
            Action::Branch { test, otherwise } => self.branch(node, test, [next, here.at(otherwise)], state),
            Action::Select(ref choices) | Action::Catch(ref choices) => {
                if node.is(Kind::Try) {
                    state.consume(node);
                }
                let choice = matches!(action, Action::Select(_)).then_some(Value::ANYTHING);
                let moves = Moves { choice, ..Moves::none(Event::Plain) };
                choices.iter().fold(moves, |moves, &to| moves.or(here.at(to), state.clone(), Needs::Nothing))
            }
            Action::Await { blocks } => self.awaited(node, blocks, next, state),
            Action::Send => {
                self.post(node.get(Slot::Object), node.value(), &mut state);
                state.consume(node);
                Moves { event: Event::Call, ..Moves::to(next, state) }
            }
            Action::Head => {
                let is_per_round =
                    |variable: Node| node.get(Slot::Body).is_some_and(|body| body.contains(variable.scope()));
                state.forget(|key| matches!(key, Key::Local(variable) if is_per_round(variable)));
                state.consume(node);
                Moves { event: Event::Head, ..Moves::to(next, state) }
            }
            Action::Return => {
                let event = if self.goal.points.contains(&node) { Event::Wait } else { Event::Plain };
                let moves = Moves { event, ..Moves::to(next, self.returned(node, graph.function, state.clone())) };
                let states =
                    if self.goal.leads.is_empty() { Vec::new() } else { handed_over(&self.flows.sites.index, node) };
                self.hand_over(moves, node, &states, &state)
            }
            Action::Raise => {
                let failure = Failure { call: node, noticed: node };
                Moves::none(Event::GiveUp).or(next, state, Needs::Failure(failure))
            }
            Action::Exit { raises } => self.leave(here, graph.function, raises, state),
            Action::NotHandled => Moves::none(Event::NotHandled),
        }
    }

    pub(super) fn store(&self, target: Node<'p>, value: Value<'p>, state: &mut State<'p>) {
        let is_private = |key| matches!(key, Key::Local(variable) if variable.writes().all(|write| write.owner() == variable.owner()));
        if let Some(key) = key_of(target).filter(|_| self.relevance.has(target.name())) {
            state.set(
                key,
                if self.goal.distrusts_fields && value.origin() == Origin::Outside && !is_private(key) {
                    Value::ANYTHING
                } else {
                    value
                },
            );
        }
    }

    /// The entries of a literal, as writes to the fields of those names.
    fn store_entries(&self, holder: Node<'p>, state: &mut State<'p>) {
        let holder = holder
            .arg(0)
            .filter(|only| only.is(Kind::Record) && holder.args().count() == 1 && holder.receiver().is_none())
            .unwrap_or(holder);
        let is_built = holder.is(Kind::Record) || state.evaluate(holder) == Value::Object;
        for entry in holder.children().filter(|it| is_built && it.is(Kind::Pair) && self.relevance.has(it.name())) {
            state.set(Key::Shared(entry.name()), state.evaluate(entry));
        }
    }

    fn assign(&self, node: Node<'p>, input: Input<'p>, state: &mut State<'p>) {
        let idioms = Idioms::of(node.view.language);
        let (whole, targets) = (input_value(state, input), Vec::from_iter(node.all(Slot::Target)));
        let source = if let Input::Value(source) = input { Some(source) } else { None };
        let value_for = |target: Node<'p>| match (source, node.get(Slot::Pattern)) {
            (None, _) => whole,
            _ if node.all(Slot::Pattern).any(|pattern| idioms.errors.has(pattern.name())) => Value::Error,
            (_, Some(pattern))
                if targets.len() > 1 || matches!(whole, Value::Check { .. }) || whole == Value::Tag(pattern.name()) =>
            {
                Value::Open(whole.origin())
            }
            _ if node.is(Kind::Assign) && !node.name().is_empty() => match node.name() {
                "+" | "-" | "*" | "<<" => Value::Open(whole.origin().and(Origin::Count)),
                _ => Value::Open(whole.origin()),
            },
            _ if let Some(key) = target.get(Slot::Key).filter(|_| target.is(Kind::Bind)) => {
                state.part(whole, key.name(), key)
            }
            (Some(source), _) => {
                let part = target.assigned().filter(|_| node.is(Kind::Assign)).unwrap_or(source);
                let last = state.get(Key::LastOf(part)).filter(|last| {
                    targets.last() == Some(&target)
                        && (idioms.fails_by != Failing::LastResult
                            || !matches!(last, Value::Check { if_worked: false, .. })
                            || may_hold_an_error(target, idioms))
                });
                match last.unwrap_or_else(|| state.evaluate(part)) {
                    other if last.is_none() && part == source && targets[0] != target => Value::Open(other.origin()),
                    Value::Open(Origin::Clock)
                        if part.is(Kind::Call) && part.arg(0).is_none() && is_written_twice(target) =>
                    {
                        Value::Open(Origin::Renewed)
                    }
                    other => advanced(other, target.name(), part),
                }
            }
        };
        let values: Vec<_> = targets.iter().map(|&target| value_for(target)).collect();
        source.inspect(|&source| self.store_entries(source, state));
        targets.into_iter().zip(values).for_each(|(target, value)| self.store(target, value, state));
        // An arm's subject is kept for the arms after it, in case a guard fails.
        if node.is(Kind::Assign) {
            state.consume(node);
        }
        if node.is(Kind::Assign)
            && (node.slot() != Slot::Item || node.get(Slot::Pattern).is_some())
            && self.relevance.wants(node.value().unwrap_or(node))
        {
            let is_counted = !node.name().is_empty();
            state.set(Key::ValueOf(node), if is_counted { Value::Open(Origin::Count) } else { whole });
        }
        if let Some(subject) = source
            .filter(|_| node.is(Kind::Arm) && node.get(Slot::Test).is_none_or(|test| test == source.unwrap_or(node)))
        {
            state.consume(subject);
        }
    }

    fn branch(
        &self,
        node: Node<'p>,
        test: Test<'p>,
        [then, otherwise]: [Position; 2],
        mut state: State<'p>,
    ) -> Moves<'p> {
        let value = match test {
            Test::Truth | Test::Found => state.evaluate(node).truth(),
            Test::Fits(subject) => state.fits(subject, node),
            Test::Worked => worked(state.evaluate(node), node),
            Test::HasNext => self.has_next(node, &state),
        };
        if matches!(test, Test::Truth) {
            state.consume(node);
        }
        match value.truth() {
            Value::Bool(holds) => Moves::to(if holds { then } else { otherwise }, state),
            Value::Check { call, if_worked } => {
                let failure = Needs::Failure(Failure { call, noticed: node });
                let [first, second] = if if_worked { [Needs::Nothing, failure] } else { [failure, Needs::Nothing] };
                Moves::none(Event::Plain).or(then, state.clone(), first).or(otherwise, state, second)
            }
            open => Moves { choice: Some(open), ..Moves::to(then, state.clone()).or(otherwise, state, Needs::Nothing) },
        }
    }

    fn has_next(&self, source: Node<'p>, state: &State<'p>) -> Value<'p> {
        let idioms = Idioms::of(source.view.language);
        let name = source.callee().unwrap_or(source).name();
        let is_open_range = source.is(Kind::Operator) && source.children().count() == 1;
        let is_tick = self.goal.points.contains(&source) || source.is(Kind::Field) && idioms.ticks.has(name);
        let is_sent_to = |it: Node| it.fills(Slot::Object, Kind::Send).is_some();
        let is_a_mailbox = self.goal.posts_message && source.owner().occurrences(name).any(is_sent_to);
        if is_tick || is_a_mailbox || is_open_range || source.is(Kind::Call) && idioms.endless.has(name) {
            Value::Bool(true)
        } else if idioms.ranges.has(name) || matches!(state.evaluate(source), Value::Number(_) | Value::Tag(_)) {
            Value::Open(Origin::Count)
        } else {
            Value::Open(Origin::Items)
        }
    }

    /// Whether the goal's wait is at this node now. An alarm goes off once for each time that it is set.
    pub(super) fn is_goal(&self, node: Node<'p>, state: &mut State<'p>) -> bool {
        self.goal.points.contains(&node) && (self.goal.arming.is_none() || state.take(Key::Armed).is_some())
    }

    fn awaited(&self, node: Node<'p>, blocks: bool, next: Position, mut state: State<'p>) -> Moves<'p> {
        let channel = node.get(Slot::Object).filter(|_| node.is(Kind::Receive)).unwrap_or(node);
        if self.is_goal(node, &mut state) {
            return Moves { event: Event::Wait, ..Moves::to(next, state) };
        }
        if self.flows.sites.modelled_site(channel).is_some_and(|site| site.kind == WaitKind::Alarm) {
            return Moves { event: Event::OtherWait, ..Moves::to(next, state) };
        }
        if node.is(Kind::Receive)
            && Idioms::of(node.view.language).fails_by == Failing::LastResult
            && self.relevance.wants(node)
        {
            state.set(Key::LastOf(node), Value::Check { call: node, if_worked: false });
        }
        self.receive(
            node,
            channel.name(),
            blocks
                || self.goal.posts_message
                    && node.slot() == Slot::Source
                    && node.receiver().is_none_or(|it| !it.is(Kind::Call)),
            next,
            state,
        )
    }

    /// Takes the message that the code sent to itself, or else one from elsewhere.
    pub(super) fn receive(
        &self,
        node: Node<'p>,
        channel: &'p str,
        blocks: bool,
        next: Position,
        mut state: State<'p>,
    ) -> Moves<'p> {
        let is_for_this = |&(key, value): &(Key, Value)| {
            key == Key::Message(channel) || matches!((key, value), (Key::Message(_), Value::Tag(_) | Value::Text(_)))
        };
        let own = state.entries().find(is_for_this).filter(|_| blocks);
        if let Some((key, message)) = own {
            state.take(key);
            state.take(Key::LastOf(node));
            state.set(Key::ValueOf(node), if message == Value::Object { Value::ANYTHING } else { message });
        }
        Moves::none(Event::Plain).or(next, state, if blocks && own.is_none() { Needs::Message } else { Needs::Nothing })
    }

    pub(super) fn post(&self, channel: Option<Node<'p>>, message: Option<Node<'p>>, state: &mut State<'p>) {
        if let Some(channel) = channel.filter(|_| self.goal.posts_message) {
            let value = message
                .map(|message| state.evaluate(message))
                .filter(|it| matches!(it, Value::Tag(_) | Value::Text(_)));
            state.forget(|key| matches!(key, Key::Message(_)));
            state.set(Key::Message(channel.name()), value.unwrap_or(Value::Object));
        }
    }

    fn returned(&self, node: Node<'p>, function: Node<'p>, mut state: State<'p>) -> State<'p> {
        let parts: Vec<_> = match node.value() {
            Some(list) if list.is(Kind::List) && list.size() > 1 => list.children().collect(),
            only => Vec::from_iter(only),
        };
        let first = parts.first().map_or(Value::Null, |&first| state.evaluate(first));
        let last = parts
            .last()
            .and_then(|&last| state.get(Key::LastOf(last)).or((parts.len() > 1).then(|| state.evaluate(last))));
        let is_error = function.has(Flags::FALLIBLE)
            && matches!(last.unwrap_or(first), Value::Tag(_) | Value::Error)
            && Idioms::of(node.view.language).fails_by == Failing::LastResult;
        // `Reply(body=…)` leaves unset what another exit gives, as in `Reply(error=…)`.
        if first == Value::Object && parts[0].children().any(|it| it.is(Kind::Pair)) {
            let entries = function.results().flat_map(Node::children).filter(|it| it.is(Kind::Pair));
            entries
                .filter(|it| self.relevance.has(it.name()))
                .for_each(|it| state.set(Key::Shared(it.name()), Value::Null));
        }
        parts.first().inspect(|&&first| self.store_entries(first, &mut state));
        state.consume(node);
        state.set(Key::LastOf(function), last.unwrap_or(Value::ANYTHING));
        state
            .with(Key::Returned, Value::Object)
            .with(Key::ValueOf(function), if is_error { Value::Error } else { first })
    }

    fn leave(&self, here: Position, function: Node<'p>, raises: bool, mut state: State<'p>) -> Moves<'p> {
        let (result, last) = result_of(function, &state);
        // An exception that leaves a repeating timer's task is nobody's reason to wait.
        let Some(frame) = self.walk.frames_of(here).next().filter(|frame| !(raises && frame.resume.expired)) else {
            return Moves::none(if raises || result == Value::Error { Event::GiveUp } else { Event::Exit });
        };
        state.consume(function);
        state.take(Key::Returned);
        state.forget(|key| matches!(key, Key::Local(variable) if function.contains(variable)));
        if !raises && !frame.resume.expired && self.relevance.wants(frame.call) {
            state.set(Key::ValueOf(frame.call), result);
            state.set(Key::LastOf(frame.call), last.unwrap_or(Value::ANYTHING));
        }
        Moves::to(if raises { frame.failed } else { frame.resume }, state)
    }
}

/// A function's first and last results, in a state at its end.
pub(super) fn result_of<'p>(function: Node<'p>, state: &State<'p>) -> (Value<'p>, Option<Value<'p>>) {
    let otherwise = if state.get(Key::Returned).is_some() { Value::ANYTHING } else { Value::Null };
    let first = state.get(Key::ValueOf(function)).unwrap_or(otherwise);
    (first, state.get(Key::LastOf(function)))
}

pub(super) fn input_value<'p>(state: &State<'p>, input: Input<'p>) -> Value<'p> {
    match input {
        Input::Nothing => Value::Null,
        Input::Value(source) => state.evaluate(source),
        Input::Element(source) => Value::Open(state.evaluate(source).origin().and(Origin::Count)),
        Input::Outcome(call) => Value::Open(state.evaluate(call).origin().and(Origin::Reply(call))),
        Input::Error => Value::Error,
    }
}

fn is_written_twice(target: Node) -> bool {
    let in_file = target.view.root().occurrences(target.name()).filter(|node| node.slot() == Slot::Target);
    in_file.filter(|&write| key_of(write) == key_of(target) && write.assigned().is_some()).nth(1).is_some()
}

//! Where a call leads: into a function, past a wait, or on to a timer's task or a handler.

use super::graph::{Action, Input, Step};
use super::leads::{Occasion, called_by, functions_of, handed_over};
use super::relevance::GETTER_NODES;
use super::state::{Key, Origin, State, Value};
use super::step::{advanced, input_value};
use super::walk::{Event, Failure, Frame, Moves, Needs, Position, Walker};
use crate::analysis::calls;
use crate::analysis::sites::Site;
use crate::models::{Failing, Idioms, WaitKind};
use crate::view::{Flags, Kind, Node, Slot};

/// The variable or field that holds a site's alarm.
fn handle<'p>(site: &Site<'p>) -> Option<&'p str> {
    site.at.destination().or(site.call.receiver()).map(Node::name)
}

impl<'p> Walker<'_, '_, 'p> {
    fn site_at(&self, call: Node<'p>) -> Option<Site<'p>> {
        self.goal.site.clone().filter(|site| site.at == call).or_else(|| {
            // `timeout(limit, connect())` stands for the call that it limits.
            let limits_work = |site: &Site<'p>| {
                site.kind == WaitKind::Timeout
                    && call.args().any(|it| {
                        !Idioms::of(call.view.language).takes.has(it.callee_name())
                            && site.delay != Some(it)
                            && calls::is_work(&self.flows.sites.index, it)
                    })
            };
            self.flows.sites.pausing_at(call).filter(|site| !limits_work(site))
        })
    }

    pub(super) fn call(&mut self, here: Position, step: &Step<'p>, mut state: State<'p>) -> Moves<'p> {
        let Action::Call { failed, .. } = step.action else { return Moves::none(Event::NotHandled) };
        let (call, next, failed) = (step.node, here.at(step.next), here.at(failed));
        let site = self.site_at(call);
        if self.goal.arming == Some(call) {
            state.set(Key::Armed, Value::Object);
        } else if site.as_ref().zip(self.goal.site.as_ref()).is_some_and(|(other, own)| {
            other.kind == WaitKind::Alarm && handle(own).is_some() && handle(other) == handle(own)
        }) {
            state.take(Key::Armed);
        }
        if self.goal.cancels.contains(&call) {
            state.set(Key::Cancelled, Value::Object);
        }
        let is_point = self.goal.points.contains(&call) && call.slot() != Slot::Source;
        if is_point || site.is_some() {
            state.consume(call);
            return self.wait(here, next, site.map(|site| site.kind), is_point, state);
        }

        let index = &self.flows.sites.index;
        let is_followed = |function: &Node<'p>| {
            let is_getter = function.size() <= GETTER_NODES && function.subtree().all(|node| !node.is(Kind::Call));
            self.goal.leads.contains(function)
                || is_getter && !function.has(Flags::FALLIBLE) && self.relevance.wants(call)
        };
        let frame = Frame { call, resume: next, failed };
        if let Some(function) = called_by(index, call).into_iter().find(is_followed)
            && let Some(entry) = self.enter(function, here, frame)
        {
            return Moves::to(entry, self.called(function, call, state));
        }

        let mut moves = self.result(call, next, state.clone());
        let handlers = if self.goal.leads.is_empty() { Vec::new() } else { handed_over(index, call) };
        for &(task, occasion) in handlers.iter().filter(|(task, _)| self.goal.leads.contains(task)) {
            let is_in_line =
                occasion == Occasion::WithTheCall || occasion == Occasion::Alongside && self.goal.posts_message;
            if is_in_line && let Some(entry) = self.enter(task, here, frame) {
                moves = moves.or(entry, self.called_back(task, Input::Outcome(call), state.clone()), Needs::Nothing);
            }
        }
        moves = self.hand_over(moves, call, &handlers, &state);
        self.or_raising(moves, call, failed, state)
    }

    fn or_raising(&self, moves: Moves<'p>, call: Node<'p>, failed: Position, state: State<'p>) -> Moves<'p> {
        let is_caught =
            failed.stack > 0 || !matches!(self.flows.graph(failed).steps[failed.step].action, Action::Exit { .. });
        match Idioms::of(call.view.language).fails_by == Failing::Exception && is_caught && !calls::is_incidental(call)
        {
            true => moves.or(failed, state, Needs::Failure(Failure { call, noticed: call })),
            false => moves,
        }
    }

    /// Adds the handlers and tasks that run by themselves, outside the stack of whoever set them up.
    pub(super) fn hand_over(
        &mut self,
        mut moves: Moves<'p>,
        by: Node<'p>,
        tasks: &[(Node<'p>, Occasion)],
        state: &State<'p>,
    ) -> Moves<'p> {
        for &(task, occasion) in tasks.iter().filter(|(task, _)| self.goal.leads.contains(task)) {
            let needs = match occasion {
                Occasion::WithTheCall => continue,
                Occasion::Alongside => Needs::Nothing,
                Occasion::OnEvent => Needs::Message,
                Occasion::OnLoss => Needs::Failure(Failure { call: task, noticed: by }),
            };
            if let Some(entry) = self.flows.entry(task, 0) {
                let mut state = detached(state.clone());
                // Much may have happened before an event comes.
                state.forget(|key| occasion != Occasion::Alongside && matches!(key, Key::Shared(_)));
                moves = moves.or(entry, state, needs);
            }
        }
        moves
    }

    fn wait(
        &self,
        here: Position,
        next: Position,
        kind: Option<WaitKind>,
        is_point: bool,
        state: State<'p>,
    ) -> Moves<'p> {
        let (expired, call) = (Position { expired: true, ..here }, self.flows.graph(here).steps[here.step].node);
        match kind {
            Some(WaitKind::Timer | WaitKind::Repeat) => {
                let going_on = Moves::to(
                    next,
                    state.clone().with(
                        Key::ValueOf(call),
                        if self.relevance.wants(call) { Value::Object } else { Value::ANYTHING },
                    ),
                );
                let is_followed = is_point || !self.goal.leads.is_empty();
                if is_followed { going_on.or(expired, state, Needs::Nothing) } else { going_on }
            }
            Some(WaitKind::Timeout) => {
                let got = if self.relevance.wants(call) { Value::Object } else { Value::ANYTHING };
                let moves =
                    Moves::to(expired, state.clone()).or(next, state.with(Key::ValueOf(call), got), Needs::Message);
                Moves { choice: Some(Value::ANYTHING), ..moves }
            }
            Some(WaitKind::Alarm | WaitKind::Ticker) if !is_point => Moves::to(next, state),
            _ => Moves::to(expired, state),
        }
    }

    /// What happens when a wait's time is up.
    pub(super) fn expiry(&mut self, here: Position, step: &Step<'p>, mut state: State<'p>) -> Moves<'p> {
        let Action::Call { expired: handler, .. } = step.action else { return Moves::none(Event::NotHandled) };
        let (call, next, site) = (step.node, here.at(step.next), self.site_at(step.node));
        let is_repeat = site.as_ref().is_some_and(|site| site.kind == WaitKind::Repeat);
        if is_repeat && state.take(Key::Cancelled).is_some() {
            return Moves::none(Event::Exit);
        }
        let event = if self.is_goal(call, &mut state) { Event::Wait } else { Event::OtherWait };
        let moves = match site {
            Some(site) if matches!(site.kind, WaitKind::Timer | WaitKind::Repeat) => {
                self.fired(here, next, &site, state)
            }
            Some(site) if site.kind == WaitKind::Timeout => {
                let nothing = if Idioms::of(call.view.language).fails_by == Failing::Variant {
                    Value::Error
                } else {
                    Value::Null
                };
                match handler {
                    Some(handler) => Moves::to(here.at(handler), state),
                    None => Moves::to(next, state.with(Key::ValueOf(call), nothing)),
                }
            }
            _ => Moves::to(next, state),
        };
        Moves { event, ..moves }
    }

    fn fired(&mut self, here: Position, next: Position, site: &Site<'p>, state: State<'p>) -> Moves<'p> {
        // With no task, the library runs the function that set the timer.
        let tasks = site.work.map_or(vec![site.at.owner()], |task| functions_of(&self.flows.sites.index, task));
        let mut moves = Moves::none(Event::Plain);
        if self.goal.posts_message && self.goal.points.contains(&site.at) && tasks.is_empty() {
            // `Timer(5, queue.put, [message])`.
            let (mut state, message) = (state, site.call.args().last().and_then(|it| it.subtree().last()));
            self.post(site.work.and_then(|task| task.get(Slot::Object)), message, &mut state);
            return Moves::to(next, state);
        }
        for task in tasks.into_iter().filter(|task| self.goal.leads.contains(task)) {
            let again = Position { stack: 0, ..here };
            let entry = match site.kind {
                WaitKind::Repeat => self.enter(task, again, Frame { call: site.at, resume: again, failed: again }),
                _ if self.goal.posts_message => {
                    self.enter(task, here, Frame { call: site.at, resume: next, failed: next })
                }
                _ => self.flows.entry(task, 0),
            };
            let mut state = detached(state.clone());
            // `setTimeout(poll, 500, left - 1)`.
            for parameter in task.all(Slot::Param) {
                let given = site.call.args().filter(|it| !it.is(Kind::Function) && Some(*it) != site.delay);
                let value =
                    given.map(|it| advanced(Value::ANYTHING, parameter.name(), it)).find(|it| *it != Value::ANYTHING);
                self.store(parameter, value.unwrap_or(Value::ANYTHING), &mut state);
            }
            moves.onward.extend(entry.map(|entry| (entry, state, Needs::Nothing)));
        }
        moves
    }

    /// The callback of `then` and its kin.
    pub(super) fn callback(
        &mut self,
        here: Position,
        step: &Step<'p>,
        task: Node<'p>,
        input: Input<'p>,
        failed: Position,
        state: State<'p>,
    ) -> Moves<'p> {
        let (call, next) = (step.node, here.at(step.next));
        let is_followed = |function: &Node<'p>| task.contains(*function) || self.goal.leads.contains(function);
        if let Some(function) = functions_of(&self.flows.sites.index, task).into_iter().find(is_followed)
            && let Some(entry) = self.enter(function, here, Frame { call, resume: next, failed })
        {
            let mut state = self.called_back(function, input, state);
            state.consume(call);
            return Moves::to(entry, state);
        }
        let (value, mut after) = (Value::Open(input_value(&state, input).origin()), state.clone());
        after.consume(call);
        let moves = Moves::to(
            next,
            after.with(Key::ValueOf(call), if self.relevance.wants(call) { value } else { Value::ANYTHING }),
        );
        self.or_raising(Moves { event: Event::Call, ..moves }, call, failed, state)
    }

    /// The state at the start of `function`, with its parameters given by `call`.
    fn called(&self, function: Node<'p>, call: Node<'p>, mut state: State<'p>) -> State<'p> {
        let value = |parameter: Node<'p>| match call.argument_for(parameter).or(parameter.value()) {
            Some(argument) => advanced(state.evaluate(argument), parameter.name(), argument),
            None => Value::ANYTHING,
        };
        let values: Vec<_> = function.all(Slot::Param).map(|parameter| (parameter, value(parameter))).collect();
        state.consume(call);
        state.consume(function);
        state.forget(|key| matches!(key, Key::Local(variable) if function.contains(variable)));
        values.into_iter().for_each(|(parameter, value)| self.store(parameter, value, &mut state));
        state
    }

    fn called_back(&self, function: Node<'p>, input: Input<'p>, mut state: State<'p>) -> State<'p> {
        let (value, count) = (input_value(&state, input), function.all(Slot::Param).count());
        let idioms = Idioms::of(function.view.language);
        for (position, parameter) in function.all(Slot::Param).enumerate() {
            let error_position = match input {
                Input::Outcome(_) if idioms.error_first_callbacks => is_tested_for_truth(parameter).then_some(0),
                Input::Outcome(_) => (count > 1).then_some(count - 1),
                _ => None,
            };
            let value = match (value.origin(), error_position == Some(position)) {
                (Origin::Reply(call), true) => Value::Check { call, if_worked: false },
                _ => value,
            };
            self.store(parameter, value, &mut state);
            parameter.all(Slot::Target).for_each(|part| self.store(part, Value::Open(value.origin()), &mut state));
        }
        state
    }
}

/// `if (err)`, as opposed to a callback that only reads its reply.
fn is_tested_for_truth(parameter: Node) -> bool {
    let is_bare = |read: Node| {
        read.slot() == Slot::Test || read.parent().is_some_and(|it| it.is(Kind::Operator) && it.name() != "+")
    };
    parameter.reads().any(is_bare)
}

/// A state for code that runs later, on a stack of its own.
fn detached(mut state: State<'_>) -> State<'_> {
    state.forget(|key| matches!(key, Key::ValueOf(_) | Key::LastOf(_) | Key::Returned));
    state
}

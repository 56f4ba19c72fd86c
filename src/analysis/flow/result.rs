//! What a call that is not walked into yields, and what it changes.

use super::evaluate::{key_of, present};
use super::state::{Key, Origin, State, Value};
use super::walk::{Event, Moves, Needs, Position, Walker};
use crate::analysis::calls;
use crate::models::{Failing, Idioms, PROTOCOLS, WORDS};
use crate::view::{Flags, Kind, Node, Slot};

fn is_a_bad_status(node: Node) -> bool {
    node.number().is_some_and(|code| code == 429.0 || (500.0..600.0).contains(&code))
        || PROTOCOLS.bad_statuses.is_in(node.name())
}

impl<'p> Walker<'_, '_, 'p> {
    pub(super) fn result(&mut self, call: Node<'p>, next: Position, mut state: State<'p>) -> Moves<'p> {
        let (name, idioms, is_wanted) =
            (call.callee_name(), Idioms::of(call.view.language), self.relevance.wants(call));
        let known = is_wanted.then(|| self.idiom(call, &state)).flatten();
        if known.is_none()
            && (is_wanted || self.relevance.is_changed_by(call))
            && !(idioms.takes.has(name) && call.arg(0).is_none())
            && let Some(moves) = self.summarised(call, next, &state)
        {
            return moves;
        }
        let value = if is_wanted { known.unwrap_or_else(|| self.reply(call, &state)) } else { Value::ANYTHING };
        let last = match value {
            _ if !is_wanted || idioms.fails_by != Failing::LastResult || known.is_some() => Value::ANYTHING,
            // `Wrap(err)` has failed exactly if `err` has.
            Value::Check { .. } => value,
            _ => Value::Check { call: value.origin().call().unwrap_or(call), if_worked: false },
        };
        self.change_operands(call, &mut state);
        if idioms.puts.has(name) {
            self.post(call.receiver(), call.arg(0), &mut state);
        }
        state.consume(call);
        state = state.with(Key::ValueOf(call), value).with(Key::LastOf(call), last);
        let is_timed =
            || call.fills(Slot::Arg, Kind::Call).is_some_and(|outer| self.flows.sites.modelled_site(outer).is_some());
        let channel = call.receiver().filter(|_| idioms.takes.has(name) && call.args().next().is_none() && !is_timed());
        let moves = match channel {
            Some(channel) => self.receive(call, channel.name(), true, next, state),
            None => Moves::none(Event::Plain).or(next, state, Needs::Nothing),
        };
        Moves { event: Event::Call, ..moves }
    }

    /// The value of a call that the language's own library defines, such as `Ok(x)` or `x.is_err()`.
    fn idiom(&self, call: Node<'p>, state: &State<'p>) -> Option<Value<'p>> {
        let (name, idioms) = (call.callee_name(), Idioms::of(call.view.language));
        let is_type = |node: &Node| {
            node.is(Kind::Name) && node.name().starts_with(char::is_uppercase) && node.declaration().is_none()
        };
        let receiver = call.receiver().filter(|it| !is_type(it) && !it.is(Kind::This));
        let subject = receiver.or(call.arg(0)).map(|subject| state.evaluate(subject));
        let is_of_a_reply = subject.is_some_and(|it| it.origin().call().is_some());
        let maybe_error =
            call.args().map(|arg| state.evaluate(arg)).find(|it| matches!(it, Value::Check { if_worked: false, .. }));
        Some(match receiver {
            _ if call.callee().is_some_and(|callee| idioms.errors.has(callee.text())) => Value::Error,
            None if idioms.nothing.has(name) && call.arg(0).is_none() => Value::Null,
            None if idioms.results.has(name) || idioms.options.has(name) => subject.unwrap_or(Value::Null),
            Some(_) if idioms.keeps.has(name) && (is_of_a_reply || idioms.fails_by == Failing::Variant) => subject?,
            _ if idioms.present.has(name) => present(subject?),
            _ if idioms.absent.has(name) => present(subject?).negated(),
            _ if idioms.equals.has(name) => {
                let mut operands = receiver.into_iter().chain(call.args());
                state.equals(operands.next()?, operands.next()?)
            }
            // `RETRYABLE.includes(reply.status)`.
            _ if idioms.holds.has(name)
                && let Some(Value::Status(Origin::Reply(asked))) = call.args().last().map(|it| state.evaluate(it))
                && call.receiver().into_iter().chain(call.args()).flat_map(Node::own_nodes).any(is_a_bad_status) =>
            {
                Value::Check { call: asked, if_worked: false }
            }
            None if idioms.type_tests.has(name)
                && call.arg(1).is_some_and(|class| WORDS.reach.errors.ends(class.name()))
                && let Some(asked) = subject?.origin().call() =>
            {
                Value::Check { call: asked, if_worked: false }
            }
            Some(object) if idioms.worked.has(name) || idioms.failed.has(name) && call.arg(0).is_none() => {
                state.part(subject?, name, object)
            }
            Some(object) if is_of_a_reply && call.arg(0).is_none() && PROTOCOLS.status_members.has(name) => {
                state.part(subject?, name, object)
            }
            Some(object)
                if is_of_a_reply
                    && WORDS.delay.getters.has(name)
                    && let Some(key) = call.arg(0).and_then(|it| it.of_kind(Kind::Text))
                    && !key.name().contains('/') =>
            {
                state.part(subject?, key.name(), object)
            }
            _ if let Some(error) = maybe_error
                && PROTOCOLS.absences.is_in_any(call.identifiers()) =>
            {
                Value::Stage(error.origin())
            }
            // A question about an error, such as `isTemporary(err)`, gets a yes only if there is one.
            _ if let Some(error) = maybe_error
                && !calls::is_work(&self.flows.sites.index, call) =>
            {
                error
            }
            _ if idioms.fails_by == Failing::Variant && name.starts_with(char::is_uppercase) => Value::Tag(name),
            _ => return None,
        })
    }

    fn reply(&self, call: Node<'p>, state: &State<'p>) -> Value<'p> {
        let (index, name) = (&self.flows.sites.index, call.callee_name());
        let origin = state.origin_of(call.receiver().into_iter().chain(call.args()));
        let idioms = Idioms::of(call.view.language);
        let drains = idioms.drains.has(name) && !idioms.takes.has(name);
        match () {
            // `for lines.Scan()`.
            () if drains && call.arg(0).is_none() && call.fills(Slot::Test, Kind::Loop).is_some() => {
                Value::Open(Origin::Items)
            }
            () if calls::is_or_runs_work(index, call) => match PROTOCOLS.status_members.ends(name) {
                true => Value::Status(Origin::Reply(call)),
                false => Value::Open(Origin::Reply(call)),
            },
            () if calls::reads_clock(index, call) => Value::Open(origin.and(Origin::Clock)),
            // `Stage(reply.stage)` only converts.
            () if origin.call().is_some() && call.args().count() == 1 && call.arg(0).is_some() => Value::Open(origin),
            () if call.has(Flags::CONSTRUCTS) || calls::constructs(index, call) => Value::Object,
            () if drains => Value::Open(origin.and(Origin::Items)),
            () => Value::Open(origin),
        }
    }

    /// `queue.pop()`, `job.reload()` and `Decode(&reply)` change a variable without assigning to it.
    fn change_operands(&self, call: Node<'p>, state: &mut State<'p>) {
        let (name, idioms) = (call.callee_name(), Idioms::of(call.view.language));
        match call.receiver() {
            Some(collection) if idioms.drains.has(name) => self.store(collection, Value::Open(Origin::Items), state),
            Some(resource) if call.slot() == Slot::Item && call.arg(0).is_none() && PROTOCOLS.reloads.has(name) => {
                self.store(resource, Value::Open(Origin::Reply(call)), state);
            }
            _ => {}
        }
        let is_filled = |argument: &Node<'p>| {
            matches!(key_of(*argument), Some(Key::Local(_)))
                && (argument.has(Flags::WRAPPED) || state.evaluate(*argument) == Value::Object)
        };
        let filled: Vec<_> = call
            .args()
            .filter(|it| idioms.fills_arguments && self.relevance.has(it.name()))
            .filter(is_filled)
            .collect();
        for argument in filled {
            let origin = state.origin_of(call.receiver().into_iter().chain(call.args())).call().unwrap_or(call);
            self.store(argument, Value::Open(Origin::Reply(origin)), state);
        }
    }
}

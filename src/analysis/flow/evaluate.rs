//! The value of an expression in a state. Calls have been made by then, and their results are in the state.

use super::state::{Key, Origin, State, Value};
use crate::models::{Failing, Idioms, PROTOCOLS, last_segment};
use crate::view::{self, Flags, Kind, Node, Slot};

/// What a good HTTP status is taken to be.
const GOOD_STATUS: i64 = 200;

/// Where a variable or field is kept.
pub fn key_of(target: Node<'_>) -> Option<Key<'_>> {
    match target.declaration() {
        Some(variable) if !matches!(variable.scope().kind(), Kind::Class | Kind::Module) => Some(Key::Local(variable)),
        _ if matches!(target.kind(), Kind::Name | Kind::Field | Kind::Bind) => Some(Key::Shared(target.name())),
        _ => None,
    }
}

/// `State.UP`, `http.StatusOK` or `DONE`, as opposed to `reply.Done`.
fn is_constant(node: Node) -> bool {
    let is_path = |part: Node| match part.kind() {
        Kind::Name => {
            let is_global = part.name().starts_with(char::is_uppercase) && !matches!(key_of(part), Some(Key::Local(_)));
            part.declaration().is_none_or(|it| !it.is(Kind::Bind) || is_global)
        }
        kind => kind == Kind::Field,
    };
    node.name().starts_with(char::is_uppercase)
        && !matches!(key_of(node), Some(Key::Local(_)))
        && node.subtree().all(is_path)
}

/// What `self.name` yields, where that is a getter with one result. Getters that use getters are not followed.
fn property_result(member: Node<'_>) -> Option<Node<'_>> {
    let class = member
        .class_of_this()
        .filter(|_| !member.owner().has(Flags::PROPERTY) && member.view.has_function(member.name()))?;
    let mut results =
        class.declarations(member.name()).find(|it| it.is(Kind::Function) && it.has(Flags::PROPERTY))?.results();
    results.next().filter(|_| results.next().is_none())
}

fn idioms(node: Node) -> &'static Idioms {
    Idioms::of(node.view.language)
}

impl<'p> State<'p> {
    pub fn evaluate(&self, node: Node<'p>) -> Value<'p> {
        match node.kind() {
            Kind::Constant if node.name() == "null" => Value::Null,
            Kind::Constant => Value::Bool(node.name() == "true"),
            Kind::Number => {
                node.number().filter(|it| it.fract() == 0.0).map_or(Value::ANYTHING, |it| Value::Number(it as i64))
            }
            Kind::Text => Value::Text(node.name()),
            Kind::Name => self.stored(node).unwrap_or(Value::ANYTHING),
            Kind::Field => self.member(node, node.name()),
            Kind::Index => {
                self.member(node, node.get(Slot::Key).and_then(|it| it.of_kind(Kind::Text)).map_or("", Node::name))
            }
            Kind::Operator => self.operation(node),
            Kind::Cast | Kind::Pair => node.value().map_or(Value::ANYTHING, |value| self.evaluate(value)),
            Kind::Record if idioms(node).fails_by == Failing::Variant => {
                Value::Tag(last_segment(node.get(Slot::Type).map_or("", Node::name)))
            }
            // An empty one may count as false.
            Kind::Record if node.size() == 1 => Value::ANYTHING,
            Kind::Record | Kind::Function => Value::Object,
            Kind::List | Kind::Opaque => Value::Open(self.origin_of(node.children())),
            _ => self.get(Key::ValueOf(node)).unwrap_or(Value::ANYTHING),
        }
    }

    pub fn origin_of(&self, nodes: impl IntoIterator<Item = Node<'p>>) -> Origin<'p> {
        nodes.into_iter().fold(Origin::Outside, |origin, node| origin.and(self.evaluate(node).origin()))
    }

    fn stored(&self, node: Node<'p>) -> Option<Value<'p>> {
        key_of(node).and_then(|key| self.get(key)).or_else(|| is_constant(node).then(|| Value::Tag(node.name())))
    }

    fn member(&self, node: Node<'p>, name: &'p str) -> Value<'p> {
        let Some(object) = node.get(Slot::Object) else { return Value::ANYTHING };
        if let Some(result) = property_result(node) {
            return self.evaluate(result);
        }
        let is_named = is_constant(node) && self.get(Key::Shared(name)).is_none();
        if is_named { Value::Tag(name) } else { self.part(self.evaluate(object), name, object) }
    }

    /// The member `name` of `whole`, which is the value of `object`.
    pub fn part(&self, whole: Value<'p>, name: &'p str, object: Node<'p>) -> Value<'p> {
        let written = self.get(Key::Shared(name)).filter(|_| whole.origin().call().is_none());
        written.unwrap_or_else(|| part_of(whole, name, object))
    }

    fn operation(&self, node: Node<'p>) -> Value<'p> {
        let operands: Vec<_> = node.children().collect();
        match (node.name(), operands.as_slice()) {
            ("!", &[only]) => self.evaluate(only).negated(),
            ("||", &[left, right]) => match self.evaluate(left) {
                unset if unset.truth() == Value::Bool(false) => self.evaluate(right),
                left => left.or(self.evaluate(right)),
            },
            ("&&", &[left, right]) => self.evaluate(left).negated().or(self.evaluate(right).negated()).negated(),
            (symbol @ ("==" | "!="), &[left, right]) => self.equals(left, right).negated_if(symbol == "!="),
            (symbol @ ("<" | "<=" | ">" | ">="), &[left, right]) => {
                ordered(symbol, self.evaluate(left), self.evaluate(right), node)
            }
            // `200 <= status < 300`.
            ("<" | "<=", &[_, middle, last]) => ordered("<", self.evaluate(middle), self.evaluate(last), node),
            // `start + 100`, where `start` began as a number.
            ("+", &[left, _])
                if left.is(Kind::Name)
                    && matches!(self.evaluate(left), Value::Number(_))
                    && self.origin_of(node.children()) == Origin::Outside =>
            {
                Value::Open(Origin::Count)
            }
            _ => Value::Open(self.origin_of(operands)),
        }
    }

    pub fn equals(&self, left: Node<'p>, right: Node<'p>) -> Value<'p> {
        if right.is(Kind::List) {
            return right.children().fold(Value::Bool(false), |any, item| any.or(self.equals(left, item)));
        }
        if is_constant(left) && is_constant(right) && self.get(Key::Shared(left.name())).is_none() {
            return Value::ANYTHING;
        }
        // `call() != nil` tests the call's last result.
        let last = self.get(Key::LastOf(left)).filter(|_| right.is_constant("null"));
        let (one, two) = (last.unwrap_or_else(|| self.evaluate(left)), self.evaluate(right));
        equal(one, two, left).or_else(|| equal(two, one, right)).unwrap_or(Value::Open(one.origin().and(two.origin())))
    }

    /// Whether `subject` fits one of the patterns of an arm or a `let`. Nested patterns lie side by side there.
    pub fn fits(&self, subject: Node<'p>, holder: Node<'p>) -> Value<'p> {
        let (value, idioms) = (self.evaluate(subject), idioms(holder));
        let is_wrapper = |pattern: &Node| idioms.results.has(pattern.name()) || idioms.options.has(pattern.name());
        let (wrappers, leaves): (Vec<_>, Vec<_>) = holder.all(Slot::Pattern).partition(is_wrapper);
        let worked = worked(value, subject);
        if let Some(position) = leaves.iter().position(|leaf| idioms.errors.has(leaf.name())) {
            let is_whole = position + 1 == leaves.len() && (wrappers.is_empty() || position > 0);
            let failed = if value == Value::Error && !is_whole { Value::ANYTHING } else { worked.negated() };
            return leaves[..position].iter().fold(failed, |any, &leaf| any.or(self.equals(subject, leaf)));
        }
        let has_option = wrappers.iter().any(|pattern| idioms.options.has(pattern.name()));
        let inner = match leaves.is_empty() {
            true if has_option => present(value),
            true => Value::Bool(true),
            false => leaves.iter().fold(Value::Bool(false), |any, &leaf| any.or(self.equals(subject, leaf))),
        };
        let has_result = wrappers.iter().any(|pattern| idioms.results.has(pattern.name()));
        if has_result { worked.negated().or(inner.negated()).negated() } else { inner }
    }
}

/// Whether a value is no failure. `at` stands in for the call where that is not known.
pub fn worked<'p>(value: Value<'p>, at: Node<'p>) -> Value<'p> {
    match value {
        Value::Error => Value::Bool(false),
        Value::Check { .. } | Value::Status(_) | Value::Open(_) => {
            Value::Check { call: value.origin().call().unwrap_or(at), if_worked: true }
        }
        _ => Value::Bool(true),
    }
}

pub fn present(value: Value<'_>) -> Value<'_> {
    match value {
        Value::Null => Value::Bool(false),
        Value::Check { .. } | Value::Open(_) => value,
        Value::Status(origin) | Value::Stage(origin) => Value::Open(origin),
        _ => Value::Bool(true),
    }
}

fn part_of<'p>(whole: Value<'p>, name: &str, object: Node<'p>) -> Value<'p> {
    let idioms = idioms(object);
    match whole {
        _ if object.is(Kind::This) => Value::ANYTHING,
        _ if idioms.worked.has(name) || idioms.failed.has(name) => match whole {
            Value::Null => Value::Null,
            Value::Object => Value::ANYTHING,
            // A reply that came may still have a bad status.
            _ => worked(whole, object).negated_if(idioms.failed.has(name)),
        },
        // What is read from a possible error is only there after a failure.
        Value::Check { if_worked: false, .. } => whole,
        Value::Status(_) if name == "value" => whole,
        _ if PROTOCOLS.status_members.has(name) && whole != Value::Error => Value::Status(whole.origin()),
        _ => Value::Open(whole.origin()),
    }
}

fn status_check<'p>(origin: Origin<'p>, at: Node<'p>, if_worked: bool) -> Value<'p> {
    Value::Check { call: origin.call().unwrap_or(at), if_worked }
}

/// Whether `subject`, the value of `at`, equals `other`; none if that is not for this order of the two to say.
fn equal<'p>(subject: Value<'p>, other: Value<'p>, at: Node<'p>) -> Option<Value<'p>> {
    use Value::{Bool, Check, Error, Null, Number, Object, Open, Stage, Status, Tag, Text};
    Some(match (subject, other) {
        (Tag(_), Null) if is_constant(at) => Value::ANYTHING,
        (_, Null) => present(subject).negated(),
        (Check { .. } | Open(_) | Stage(_) | Bool(_), Bool(wanted)) => subject.truth().negated_if(!wanted),
        (Number(_), Number(_)) | (Text(_), Text(_)) | (Tag(_), Tag(_)) => Bool(subject == other),
        (Null | Error | Object, Bool(_) | Text(_)) => Bool(false),
        (Null, Tag(_)) => Value::ANYTHING,
        (Check { call, if_worked: false }, Tag(name)) if PROTOCOLS.good_statuses.ends(name) => {
            Check { call, if_worked: true }
        }
        (Check { if_worked: false, .. }, _) => subject,
        // "Accepted" and "not found" are how a reply says "not yet".
        (Status(origin), Number(202 | 404)) => Stage(origin),
        (Status(origin), Number(code)) if !(1..100).contains(&code) => {
            status_check(origin, at, code == 0 || (200..300).contains(&code))
        }
        (Status(origin) | Open(origin @ Origin::Reply(_)), Tag(name) | Text(name))
            if PROTOCOLS.bad_statuses.is_in(name) =>
        {
            status_check(origin, at, false)
        }
        (Status(origin), Tag(name) | Text(name)) if PROTOCOLS.good_statuses.ends(name) => {
            status_check(origin, at, true)
        }
        (Check { .. } | Status(_) | Open(_), Tag(_) | Text(_)) if other != Text("") => Stage(subject.origin()),
        _ => return None,
    })
}

fn ordered<'p>(symbol: &str, left: Value<'p>, right: Value<'p>, at: Node<'p>) -> Value<'p> {
    let holds = |a: i64, b: i64| view::holds(symbol, a.cmp(&b));
    let code = |bound: Value| match bound {
        Value::Number(code @ 200..=600) => Some(code),
        Value::Tag(name) if PROTOCOLS.bad_statuses.is_in(name) => Some(400),
        Value::Tag(name) if PROTOCOLS.good_statuses.ends(name) => Some(GOOD_STATUS),
        _ => None,
    };
    match (left, right) {
        (Value::Number(a), Value::Number(b)) => Value::Bool(holds(a, b)),
        // A timed read that yields the time left has none when it is up.
        (Value::Null, Value::Number(0)) => Value::Bool(holds(0, 0)),
        (Value::Status(origin), bound) if let Some(code) = code(bound) => {
            status_check(origin, at, holds(GOOD_STATUS, code))
        }
        (bound, Value::Status(origin)) if let Some(code) = code(bound) => {
            status_check(origin, at, holds(code, GOOD_STATUS))
        }
        (Value::Check { if_worked: false, .. }, Value::Number(200..=600)) => left,
        _ => Value::Open(left.origin().and(right.origin())),
    }
}

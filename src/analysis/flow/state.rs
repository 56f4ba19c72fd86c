//! The small values that a walk carries, and where it keeps them.

use crate::view::Node;

/// What an undecided value depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin<'p> {
    /// State that the code being walked does not write.
    Outside,
    /// A parameter of the function that is being summarised.
    Argument,
    Clock,
    /// A moment that the cycle itself moves on, such as that of the last success.
    Renewed,
    Count,
    /// A collection that is gone through or emptied.
    Items,
    /// An error that was caught.
    Error,
    Reply(Node<'p>),
}

impl<'p> Origin<'p> {
    pub fn rank(self) -> u8 {
        match self {
            Self::Outside => 0,
            Self::Argument => 1,
            Self::Clock => 2,
            Self::Renewed => 3,
            Self::Count => 4,
            Self::Items => 5,
            Self::Error => 6,
            Self::Reply(_) => 7,
        }
    }

    /// The more telling of the two; of two replies, the first.
    pub fn and(self, other: Self) -> Self {
        if other.rank() > self.rank() { other } else { self }
    }

    pub fn call(self) -> Option<Node<'p>> {
        if let Self::Reply(call) = self { Some(call) } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value<'p> {
    Bool(bool),
    Null,
    Number(i64),
    Text(&'p str),
    /// A variant or a named constant.
    Tag(&'p str),
    /// Something that was just built, and so is not null.
    Object,
    Error,
    /// True and present exactly if the call worked; with `if_worked` off, exactly if it failed.
    Check {
        call: Node<'p>,
        if_worked: bool,
    },
    /// A reply's status.
    Status(Origin<'p>),
    /// Whether something has reached a named stage, as in `job.state == DONE`.
    Stage(Origin<'p>),
    Open(Origin<'p>),
}

impl<'p> Value<'p> {
    pub const ANYTHING: Self = Self::Open(Origin::Outside);

    pub fn origin(self) -> Origin<'p> {
        match self {
            Self::Check { call, .. } => Origin::Reply(call),
            Self::Status(origin) | Self::Stage(origin) | Self::Open(origin) => origin,
            Self::Error => Origin::Error,
            _ => Origin::Outside,
        }
    }

    /// The value as a test: `Bool`, `Check`, `Stage` or `Open`.
    pub fn truth(self) -> Self {
        match self {
            Self::Null => Self::Bool(false),
            Self::Number(number) => Self::Bool(number != 0),
            Self::Text(text) => Self::Bool(!text.is_empty()),
            Self::Error | Self::Object => Self::Bool(true),
            Self::Tag(_) | Self::Status(_) => Self::Open(self.origin()),
            other => other,
        }
    }

    pub fn negated(self) -> Self {
        match self.truth() {
            Self::Bool(holds) => Self::Bool(!holds),
            Self::Check { call, if_worked } => Self::Check { call, if_worked: !if_worked },
            other => other,
        }
    }

    pub fn negated_if(self, condition: bool) -> Self {
        if condition { self.negated() } else { self }
    }

    /// Whether either test holds.
    pub fn or(self, other: Self) -> Self {
        match (self.truth(), other.truth()) {
            (Self::Bool(true), _) | (_, Self::Bool(true)) => Self::Bool(true),
            (Self::Bool(false), only) | (only, Self::Bool(false)) => only,
            (sure @ Self::Check { if_worked: true, .. }, _) | (_, sure @ Self::Check { if_worked: true, .. }) => sure,
            (Self::Check { .. }, rest) | (rest, Self::Check { .. }) => rest,
            (Self::Stage(a), b) | (b, Self::Stage(a)) => Self::Stage(a.and(b.origin())),
            (a, b) => Self::Open(a.origin().and(b.origin())),
        }
    }

    fn merged(self, other: Self) -> Self {
        match (self, other) {
            _ if self == other => self,
            (check @ Self::Check { .. }, Self::Check { .. } | Self::Null | Self::Error)
            | (Self::Null | Self::Error, check @ Self::Check { .. }) => check,
            _ => Self::Open(self.origin().and(other.origin())),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Key<'p> {
    /// A function's variable, by its declaration.
    Local(Node<'p>),
    /// A field or a global, by its name alone.
    Shared(&'p str),
    /// The value of an expression that an outer one has yet to use. A function's is its result.
    ValueOf(Node<'p>),
    /// The last of several results.
    LastOf(Node<'p>),
    /// The function that is being left has said what its result is.
    Returned,
    /// A message that the code has sent to itself on this channel.
    Message(&'p str),
    /// The alarm that the walk is about has been set.
    Armed,
    /// The repeating timer that the walk is about has been stopped.
    Cancelled,
}

/// A key with no entry may hold anything.
#[derive(Clone, Debug, Default)]
pub struct State<'p>(Vec<(Key<'p>, Value<'p>)>);

impl PartialEq for State<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.0.len() == other.0.len()
            && self.0.iter().zip(&other.0).all(|(own, its)| own == its || other.0.contains(own))
    }
}

impl<'p> State<'p> {
    pub fn get(&self, key: Key<'p>) -> Option<Value<'p>> {
        self.0.iter().find(|(held, _)| *held == key).map(|&(_, value)| value)
    }

    pub fn take(&mut self, key: Key<'p>) -> Option<Value<'p>> {
        Some(self.0.remove(self.0.iter().position(|(held, _)| *held == key)?).1)
    }

    pub fn set(&mut self, key: Key<'p>, value: Value<'p>) {
        self.take(key);
        self.0.extend((value != Value::ANYTHING).then_some((key, value)));
    }

    pub fn with(mut self, key: Key<'p>, value: Value<'p>) -> Self {
        self.set(key, value);
        self
    }

    pub fn entries(&self) -> impl Iterator<Item = (Key<'p>, Value<'p>)> {
        self.0.iter().copied()
    }

    pub fn forget(&mut self, mut is_stale: impl FnMut(Key<'p>) -> bool) {
        self.0.retain(|&(key, _)| !is_stale(key));
    }

    /// Drops the values of the expressions inside `node`, which it has used.
    pub fn consume(&mut self, node: Node<'p>) {
        self.forget(|key| matches!(key, Key::ValueOf(inner) | Key::LastOf(inner) if node.contains(inner)));
    }

    /// What both states agree on.
    pub fn merged(&self, other: &Self) -> Self {
        let mut merged = Self::default();
        let only_own =
            self.entries().filter(|&(key, _)| other.get(key).is_none()).map(|(key, it)| (key, Some(it), None));
        for (key, one, two) in only_own.chain(other.entries().map(|(key, it)| (key, self.get(key), Some(it)))) {
            let value = match (one, two) {
                (Some(check @ Value::Check { .. }), None) | (None, Some(check @ Value::Check { .. })) => check,
                _ => one.unwrap_or(Value::ANYTHING).merged(two.unwrap_or(Value::ANYTHING)),
            };
            merged.0.extend((value != Value::ANYTHING).then_some((key, value)));
        }
        merged
    }
}

//! The small values that a walk carries, and where it keeps them.

use std::hash::BuildHasher;
use std::rc::Rc;

use rustc_hash::FxBuildHasher;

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

impl Key<'_> {
    /// A number that few other keys share, and that is the same in every run.
    fn rank(self) -> u32 {
        let of_name = |name: &str| FxBuildHasher.hash_one(name) as u32;
        match self {
            Self::Local(node) => node.span().start << 2,
            Self::ValueOf(node) => node.span().end << 2 | 1,
            Self::LastOf(node) => node.span().end << 2 | 2,
            Self::Shared(name) | Self::Message(name) => of_name(name) | 3,
            Self::Returned | Self::Armed | Self::Cancelled => 3,
        }
    }
}

type Entry<'p> = (u32, Key<'p>, Value<'p>);

/// A key with no entry may hold anything. The entries are sorted by their keys' ranks, and most steps change none of
/// them, so copies share them.
#[derive(Clone, Debug, Default)]
pub struct State<'p>(Rc<Vec<Entry<'p>>>);

impl PartialEq for State<'_> {
    fn eq(&self, other: &Self) -> bool {
        let is_in_both = |(own, its): (&Entry, &Entry)| own.0 == its.0 && (own == its || other.0.contains(own));
        Rc::ptr_eq(&self.0, &other.0) || self.0.len() == other.0.len() && self.0.iter().zip(&*other.0).all(is_in_both)
    }
}

impl<'p> State<'p> {
    /// Where the key's entry is, or would go.
    fn find(&self, rank: u32, key: Key<'p>) -> Result<usize, usize> {
        let first = self.0.partition_point(|entry| entry.0 < rank);
        let mut namesakes = self.0[first..].iter().take_while(|entry| entry.0 == rank);
        namesakes.position(|entry| entry.1 == key).map(|at| first + at).ok_or(first)
    }

    pub fn get(&self, key: Key<'p>) -> Option<Value<'p>> {
        self.find(key.rank(), key).ok().map(|at| self.0[at].2)
    }

    pub fn take(&mut self, key: Key<'p>) -> Option<Value<'p>> {
        let at = self.find(key.rank(), key).ok()?;
        Some(Rc::make_mut(&mut self.0).remove(at).2)
    }

    pub fn set(&mut self, key: Key<'p>, value: Value<'p>) {
        let rank = key.rank();
        match (self.find(rank, key), value == Value::ANYTHING) {
            (Ok(at), true) => _ = Rc::make_mut(&mut self.0).remove(at),
            (Ok(at), false) if self.0[at].2 != value => Rc::make_mut(&mut self.0)[at].2 = value,
            (Err(at), false) => Rc::make_mut(&mut self.0).insert(at, (rank, key, value)),
            _ => {}
        }
    }

    pub fn with(mut self, key: Key<'p>, value: Value<'p>) -> Self {
        self.set(key, value);
        self
    }

    pub fn entries(&self) -> impl Iterator<Item = (Key<'p>, Value<'p>)> {
        self.0.iter().map(|&(_, key, value)| (key, value))
    }

    pub fn forget(&mut self, mut is_stale: impl FnMut(Key<'p>) -> bool) {
        if self.0.iter().any(|entry| is_stale(entry.1)) {
            Rc::make_mut(&mut self.0).retain(|entry| !is_stale(entry.1));
        }
    }

    /// Drops the values of the expressions inside `node`, which it has used.
    pub fn consume(&mut self, node: Node<'p>) {
        self.forget(|key| matches!(key, Key::ValueOf(inner) | Key::LastOf(inner) if node.contains(inner)));
    }

    /// Each entry, with the other state's value for its key.
    fn beside<'s>(&'s self, other: &'s Self) -> impl Iterator<Item = (Key<'p>, Value<'p>, Option<Value<'p>>)> {
        let mut rest = other.0.as_slice();
        self.0.iter().map(move |&(rank, key, value)| {
            rest = &rest[rest.iter().take_while(|entry| entry.0 < rank).count()..];
            let mut namesakes = rest.iter().take_while(|entry| entry.0 == rank);
            (key, value, namesakes.find(|entry| entry.1 == key).map(|entry| entry.2))
        })
    }

    /// How many entries both states have.
    pub fn agreement(&self, other: &Self) -> usize {
        self.beside(other).filter(|&(_, own, its)| Some(own) == its).count()
    }

    /// What both states agree on.
    pub fn merged(&self, other: &Self) -> Self {
        let mut merged = self.clone();
        let only_other =
            other.beside(self).filter(|(.., own)| own.is_none()).map(|(key, its, _)| (key, None, Some(its)));
        for (key, one, two) in self.beside(other).map(|(key, own, its)| (key, Some(own), its)).chain(only_other) {
            let value = match (one, two) {
                _ if one == two => continue,
                (Some(check @ Value::Check { .. }), None) | (None, Some(check @ Value::Check { .. })) => check,
                _ => one.unwrap_or(Value::ANYTHING).merged(two.unwrap_or(Value::ANYTHING)),
            };
            merged.set(key, value);
        }
        merged
    }
}

//! What is known of a number: its range, and what went into it.

use crate::view::Node;
use crate::wait::Weakness;

/// Each node is the evidence for its field.
#[derive(Clone, Copy, Debug, Default)]
pub struct Value<'p> {
    pub range: Option<(f64, f64)>,
    /// The range counts seconds, whatever unit the wait takes.
    pub is_duration: bool,
    /// A plain number cast to the duration type: a factor in a product, but nanoseconds in a sum.
    pub counts_nanoseconds: bool,
    /// No value at all: a null, or a variable met again while it is being traced.
    pub is_empty: bool,
    pub is_cyclic: bool,
    pub may_be_null: bool,
    /// Some path gives a value that nothing random reaches.
    pub has_fixed_path: bool,
    /// Some path gives a value that the server had no say in.
    pub has_own_path: bool,
    /// The clock went into it.
    pub is_timed: bool,
    /// Something went into it that may be a moment, not a length.
    pub is_dated: bool,
    pub origin: Option<Node<'p>>,
    pub growth: Option<Node<'p>>,
    pub draw: Option<Node<'p>>,
    pub weak: Option<(Weakness, Node<'p>)>,
    /// A constant ceiling on a growing, random value, which sooner or later is all that is left of it.
    pub cap: Option<Node<'p>>,
    /// A generator with a constant seed.
    pub seed: Option<Node<'p>>,
    pub instance: Option<Node<'p>>,
    pub server: Option<Node<'p>>,
    pub expiry: Option<Node<'p>>,
    pub boundary: Option<Node<'p>>,
    /// The clock modulo a period.
    pub phase: Option<Node<'p>>,
    /// What the clock was divided by.
    pub divisor: Option<Node<'p>>,
    pub unknown: Option<Node<'p>>,
    /// A call that could not be followed, but does not sound as if it computed a wait.
    /// Stored in a field or passed to a parameter, its result is taken for a setting.
    pub unresolved: Option<Node<'p>>,
}

impl<'p> Value<'p> {
    pub fn fixed() -> Self {
        Self { has_fixed_path: true, has_own_path: true, ..Self::default() }
    }

    pub fn number(number: f64) -> Self {
        Self { range: Some((number, number)), ..Self::fixed() }
    }

    pub fn seconds(seconds: f64) -> Self {
        Self { is_duration: true, ..Self::number(seconds) }
    }

    pub fn empty() -> Self {
        Self { is_empty: true, ..Self::default() }
    }

    pub fn unknown(at: Node<'p>) -> Self {
        Self { unknown: Some(at), ..Self::fixed() }
    }

    pub fn unresolved(at: Node<'p>) -> Self {
        Self { unresolved: Some(at), ..Self::fixed() }
    }

    pub fn random(at: Node<'p>, range: Option<(f64, f64)>) -> Self {
        Self { draw: Some(at), range, has_own_path: true, ..Self::default() }
    }

    /// The value as a field or parameter holds it.
    pub fn stored(self) -> Self {
        Self { unresolved: None, ..self }
    }

    pub fn exact(&self) -> Option<f64> {
        self.range.filter(|(low, high)| low == high).map(|(low, _)| low)
    }

    pub fn spreads(&self) -> bool {
        self.draw.is_some() || self.instance.is_some()
    }

    /// Whether this is random and grows without bound, while `cap` stays the same.
    pub fn outgrows(&self, cap: &Self) -> bool {
        self.draw.and(self.growth).is_some()
            && self.range.is_none()
            && cap.draw.or(cap.growth).is_none()
            && !cap.is_timed
    }

    pub fn scaled(self, factor: Option<f64>) -> Self {
        Self { range: self.range.zip(factor).map(|((low, high), factor)| (low * factor, high * factor)), ..self }
    }

    fn merged(self, other: Self) -> Self {
        Self {
            range: None,
            counts_nanoseconds: false,
            is_duration: self.is_duration || other.is_duration,
            is_empty: self.is_empty && other.is_empty,
            is_cyclic: self.is_cyclic || other.is_cyclic,
            may_be_null: self.may_be_null || other.may_be_null,
            has_fixed_path: self.has_fixed_path || other.has_fixed_path,
            has_own_path: self.has_own_path || other.has_own_path,
            is_timed: self.is_timed || other.is_timed,
            is_dated: self.is_dated || other.is_dated,
            origin: self.origin.or(other.origin),
            growth: self.growth.or(other.growth),
            draw: self.draw.or(other.draw),
            weak: self.weak.or(other.weak),
            cap: self.cap.filter(|_| other.draw.is_none()).or(other.cap.filter(|_| self.draw.is_none())),
            seed: self.seed.or(other.seed),
            instance: self.instance.or(other.instance),
            server: self.server.or(other.server),
            expiry: self.expiry.or(other.expiry),
            boundary: self.boundary.or(other.boundary),
            phase: self.phase.or(other.phase),
            divisor: self.divisor.or(other.divisor),
            unknown: self.unknown.or(other.unknown),
            unresolved: self.unresolved.or(other.unresolved),
        }
    }

    /// One value or the other.
    pub fn or(self, other: Self) -> Self {
        let range = match (self.is_empty && !self.is_cyclic, other.is_empty && !other.is_cyclic) {
            (true, _) => other.range,
            (_, true) => self.range,
            _ => self.range.zip(other.range).map(|(a, b)| (a.0.min(b.0), a.1.max(b.1))),
        };
        // A zero only stands in until the server has had its say.
        let is_own =
            |value: Self, other: Self| value.has_own_path && (value.exact() != Some(0.0) || other.server.is_none());
        Self { range, has_own_path: is_own(self, other) || is_own(other, self), ..self.merged(other) }
    }

    /// A value computed from both.
    pub fn and(self, other: Self) -> Self {
        let on_every_path = |flag: fn(&Self) -> bool| [self, other].iter().all(|value| value.is_empty || flag(value));
        Self {
            has_fixed_path: on_every_path(|value| value.has_fixed_path),
            has_own_path: on_every_path(|value| value.has_own_path),
            may_be_null: false,
            ..self.merged(other)
        }
    }

    /// The same, with the range that `operation` gives on the ends of both ranges.
    pub fn computed(self, other: Self, operation: impl Fn(f64, f64) -> f64) -> Self {
        let range = self.range.zip(other.range).map(|(a, b)| {
            let ends = [operation(a.0, b.0), operation(a.0, b.1), operation(a.1, b.0), operation(a.1, b.1)];
            (ends.into_iter().fold(f64::INFINITY, f64::min), ends.into_iter().fold(f64::NEG_INFINITY, f64::max))
        });
        Self { range: range.filter(|(low, high)| low.is_finite() && high.is_finite()), ..self.and(other) }
    }

    /// `left symbol right`, where `at` is the operation and `right_node` its second operand.
    pub fn arithmetic(self, symbol: &str, right: Self, at: Node<'p>, right_node: Node<'p>) -> Self {
        if matches!(symbol, "+" | "-") && self.is_duration && !right.is_duration && right.counts_nanoseconds {
            return self.arithmetic(symbol, Self { is_duration: true, ..right.scaled(Some(1e-9)) }, at, right_node);
        }
        let mut result = match symbol {
            "+" => self.computed(right, |a, b| a + b),
            "-" => self.computed(right, |a, b| a - b),
            "*" => self.computed(right, |a, b| a * b),
            "/" | "//" => {
                Self { is_duration: self.is_duration && !right.is_duration, ..self.computed(right, |a, b| a / b) }
            }
            "**" => self.computed(right, f64::powf),
            "<<" => self.computed(right, |a, b| a * b.exp2()),
            "%" => Self { range: right.range.map(|(_, high)| (0.0, high)), ..self.and(right) },
            "||" | "&&" => return Self { may_be_null: right.may_be_null, ..self.or(right) },
            "==" | "!=" | "<" | ">" | "<=" | ">=" => return Self::fixed(),
            _ => self.and(right),
        };
        if self.is_duration != right.is_duration && matches!(symbol, "+" | "-") {
            result.range = None;
        }
        let is_power = matches!(symbol, "**" | "<<") && right.exact().is_none();
        if is_power {
            result.growth = Some(at);
        } else if result.is_cyclic && matches!(symbol, "+" | "*" | "**" | "<<") {
            result.growth = result.growth.or(Some(at));
        }
        match symbol {
            "%" if self.is_timed => result.phase = Some(at),
            "-" if right.phase.is_some() => (result.boundary, result.phase) = (right.phase, None),
            "-" => result.divisor = self.divisor.filter(|_| !right.is_timed && right.range.is_some()),
            "/" | "//" if self.is_timed => result.divisor = Some(right_node),
            "*" if result
                .divisor
                .is_some_and(|divisor| at.children().any(|factor| factor.text() == divisor.text())) =>
            {
                result.boundary = Some(at)
            }
            _ => {}
        }
        result
    }

    /// The value cut to an integer. A random fraction is then lost, unless it was scaled up first.
    pub fn truncated(self, at: Node<'p>) -> Self {
        match self.range {
            Some((low, high))
                if !self.is_duration
                    && low >= 0.0
                    && self
                        .draw
                        .is_some_and(|draw| high <= if draw.arg(0).is_none() { low.floor() + 1.0 } else { 1.0 }) =>
            {
                Self { weak: Some((Weakness::Truncated, at)), ..Self::number(low.floor()) }
            }
            _ => self,
        }
    }
}

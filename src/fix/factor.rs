//! How far a wait may stray, which depends on what it is for.

use super::proof::Proof;
use crate::analysis::Amount;
use crate::finding::{Effect, Spread};
use crate::settings::{BackoffJitter, FixSettings};
use crate::wait::{Delay, Wait, duration};

/// The range of the random number that a delay is multiplied by.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Factor {
    pub low: f64,
    pub high: f64,
}

/// However wide the spread is set, work that only comes earlier keeps this share of its period.
const EARLIEST: f64 = 0.1;

/// Drops the noise of binary fractions, so that the number prints as a person would write it.
fn tidy(number: f64) -> f64 {
    (number * 1e4).round() / 1e4
}

impl Factor {
    pub const ONE: Self = Self { low: 1.0, high: 1.0 };
    pub const UP_TO_ALL: Self = Self { low: 0.0, high: 1.0 };
    /// For a ticker or a timeout, to which zero is an error or means for ever.
    pub const UP_TO_ALL_BUT_NOT_NONE: Self = Self { low: 0.1, high: 1.0 };
    const EARLIER: Self = Self { low: 0.7, high: 1.0 };
    const LATER: Self = Self { low: 1.0, high: 1.5 };
    const HALF_EITHER_WAY: Self = Self { low: 0.5, high: 1.5 };

    pub fn for_wait(wait: &Wait, amount: Amount, proof: &Proof, settings: FixSettings) -> Self {
        let (spread, follows_failure) = (settings.spread, wait.role.value.follows_failure());
        let between = |low, high| Self { low: tidy(low), high: tidy(high) };
        let usual = match wait.delay.value {
            _ if amount.is_a_deadline && !follows_failure => between((1.0 - 2.0 * spread).max(EARLIEST), 1.0),
            Delay::Boundary => between(1.0, 1.0 + spread),
            Delay::Growing if follows_failure => match settings.backoff {
                BackoffJitter::Full => Self::UP_TO_ALL,
                BackoffJitter::Equal => between(0.5, 1.0),
            },
            Delay::FixedFirst if !follows_failure => return Self::for_lead_in(proof),
            _ if follows_failure => Self::HALF_EITHER_WAY,
            _ => between(1.0 - spread, 1.0 + spread),
        };
        let has_floor = match (&proof.floor, &proof.ceiling) {
            (None, None) => return usual,
            // With a bound on each side the fix is unsafe, and keeps the one that is more likely to matter.
            (Some(floor), Some(ceiling)) if floor.weight == ceiling.weight => follows_failure,
            (Some(floor), Some(ceiling)) => floor.weight > ceiling.weight,
            (floor, _) => floor.is_some(),
        };
        match has_floor {
            true if follows_failure => Self::LATER,
            true => between(1.0, 1.0 + spread),
            // The attempts together keep most of their patience.
            false if follows_failure && usual == Self::HALF_EITHER_WAY => Self::EARLIER,
            false => between(usual.low.min(1.0 - spread), 1.0),
        }
    }

    /// The factor for a wait ahead of the first round. Something may need that long to start up.
    pub fn for_lead_in(proof: &Proof) -> Self {
        if proof.ceiling.is_some() { Self::EARLIER } else { Self::LATER }
    }

    /// The factor for a delay that is drawn once and used again and again, and so must stay well above zero.
    pub fn for_reuse(self) -> Self {
        if self.low == 0.0 { Self { low: 0.5, ..self } } else { self }
    }

    /// What scaling every wait by this factor does.
    pub fn effect(self, is_drawn_once: bool) -> Option<Effect> {
        self.effect_after(self, is_drawn_once)
    }

    /// The same, where the first wait has a factor of its own.
    pub fn effect_after(self, first: Self, is_drawn_once: bool) -> Option<Effect> {
        Some(Effect::Scales(Spread { first: (first.low, first.high), later: (self.low, self.high), is_drawn_once }))
    }

    /// The least and the greatest that a known number can become.
    pub fn bounds(self, number: f64) -> (f64, f64) {
        (tidy(number * self.low), tidy(number * self.high))
    }

    /// The factor as an operand, made from an expression that draws from 0 up to 1.
    pub fn operand(self, draw: &str) -> String {
        match (self.low, tidy(self.high - self.low)) {
            (0.0, 1.0) => draw.to_owned(),
            (low, 1.0) => format!("({low:?} + {draw})"),
            (low, width) => format!("({low:?} + {draw} * {width:?})"),
        }
    }

    pub fn describe(self, what: &str, seconds: Option<f64>) -> String {
        match seconds.filter(|&seconds| seconds > 0.0).map(|seconds| self.bounds(seconds)) {
            Some((low, high)) => format!("spread the {what} over {} to {}", duration(low), duration(high)),
            None if self == Self::UP_TO_ALL => {
                format!("draw the {what} from zero up to its present length (full jitter)")
            }
            None => format!("spread the {what} over {}–{}× its present length", self.low, self.high),
        }
    }
}

//! How far a wait may stray, which depends on what it is for.

use crate::analysis::Analysed;
use crate::settings::{BackoffJitter, FixSettings};
use crate::wait::{Delay, duration};

/// The range of the random number that a delay is multiplied by.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Factor {
    pub low: f64,
    pub high: f64,
}

fn tidy(number: f64) -> f64 {
    (number * 1e4).round() / 1e4
}

impl Factor {
    pub const UP_TO_ALL: Self = Self { low: 0.0, high: 1.0 };

    pub fn for_wait(analysed: &Analysed, settings: FixSettings) -> Self {
        let (wait, spread) = (&analysed.wait, settings.spread);
        let (low, high) = match wait.delay.value {
            _ if analysed.amount.is_a_deadline => ((1.0 - 2.0 * spread).max(0.1), 1.0),
            _ if analysed.amount.is_a_minimum => (1.0, 1.5),
            Delay::Boundary => (1.0, 1.0 + spread),
            Delay::Growing if wait.role.value.follows_failure() => {
                (if settings.backoff == BackoffJitter::Equal { 0.5 } else { 0.0 }, 1.0)
            }
            Delay::FixedFirst => (0.5, 1.5),
            _ if wait.role.value.follows_failure() => (0.5, 1.5),
            _ => (1.0 - spread, 1.0 + spread),
        };
        Self { low: tidy(low), high: tidy(high) }
    }

    /// The factor as an operand, made from an expression that draws from 0 up to 1.
    pub fn from_fraction(self, draw: &str) -> String {
        match (self.low, tidy(self.high - self.low)) {
            (0.0, 1.0) => draw.to_owned(),
            (low, 1.0) => format!("({low:?} + {draw})"),
            (low, width) => format!("({low:?} + {draw} * {width:?})"),
        }
    }

    pub fn describe(self, what: &str, seconds: Option<f64>) -> String {
        match seconds.filter(|&seconds| seconds > 0.0) {
            Some(seconds) => {
                format!("spread the {what} over {} to {}", duration(seconds * self.low), duration(seconds * self.high))
            }
            None if self == Self::UP_TO_ALL => {
                format!("draw the {what} from zero up to its present length (full jitter)")
            }
            None => format!("spread the {what} over {}–{}× its present length", self.low, self.high),
        }
    }
}

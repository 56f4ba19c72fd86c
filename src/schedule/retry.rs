//! Turns a retry policy that is written in configuration into a record.

use crate::source::Place;
use crate::wait::{Answer, BRIEF_SECONDS, Delay, Mitigation, Reach, Role, Wait};

/// The waits between attempts, before any jitter.
#[derive(Clone, Copy)]
pub struct Backoff {
    /// In seconds, where it is known.
    pub first: Option<f64>,
    pub multiplier: Option<f64>,
    pub longest: Option<f64>,
    pub retries: Option<f64>,
}

impl Backoff {
    /// A value that is not known is taken to allow retries.
    pub fn waits(self) -> bool {
        self.first != Some(0.0) && self.retries != Some(0.0)
    }

    pub fn grows(self) -> bool {
        let starts_at_cap = self.first.zip(self.longest).is_some_and(|(first, cap)| cap > 0.0 && first >= cap);
        self.multiplier.is_none_or(|factor| factor > 1.0) && self.retries != Some(1.0) && !starts_at_cap
    }

    /// The record of a policy that `library` runs. `jitter` says what spreads it, or why that cannot be told.
    pub fn record(self, library: &str, name: &str, place: &Place, jitter: Option<Answer<Delay>>) -> Wait {
        let says = |text: String| Some(place.clone().says(text));
        let plain = if self.grows() { Delay::Growing } else { Delay::Fixed };
        let seconds = self.first.filter(|_| plain == Delay::Fixed);
        let is_brief = seconds.is_some_and(|seconds| seconds < BRIEF_SECONDS);
        let role = Answer::new(Role::Retry, says(format!("{library} waits between attempts")));
        Wait {
            delay: jitter.unwrap_or(Answer::new(plain, None)),
            seconds,
            reach: Answer::new(Reach::Remote, says(format!("{library} retries calls to other services"))),
            mitigation: is_brief.then(|| Answer::new(Mitigation::Brief, None)),
            ..Wait::new(place.clone(), name.to_owned(), role)
        }
    }
}

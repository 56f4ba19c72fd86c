//! The times at which a schedule fires, whatever syntax they were written in.

use crate::wait::{Schedule, Timing};

pub const WEEKDAYS: [&str; 7] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
pub const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

/// Each set is sorted, and empty if the host chooses its value.
#[derive(Clone, Debug, Default)]
pub struct Times {
    pub seconds: Vec<u8>,
    pub minutes: Vec<u8>,
    pub hours: Vec<u8>,
    /// In words, such as "on Monday"; empty for every day.
    pub days: String,
}

impl Times {
    pub fn schedule(&self, host: &str, harm: &str, fleet: bool) -> Schedule {
        let timing = match self.minutes.first() {
            Some(0) if self.seconds.len().max(1) * self.minutes.len() <= 2 => Timing::TopOfHour,
            Some(0) => Timing::Frequent,
            _ => Timing::OtherMinute,
        };
        Schedule {
            timing,
            when: format!("{} {}", self.time_of_day(), self.days).trim_end().to_owned(),
            host: host.to_owned(),
            harm: harm.to_owned(),
            fleet,
            hours: self.hours.clone(),
            minutes: self.minutes.clone(),
        }
    }

    fn time_of_day(&self) -> String {
        let Self { seconds, minutes, hours, days } = self;
        if minutes.is_empty() {
            return "at a minute that differs between hosts or jobs".to_owned();
        }
        let repeats = if seconds.len() > 1 { format!("{} times a minute, ", seconds.len()) } else { String::new() };
        if (1..=3).contains(&(hours.len() * minutes.len())) {
            let clock =
                hours.iter().flat_map(|hour| minutes.iter().map(move |minute| format!("{hour:02}:{minute:02}")));
            let daily = if days.is_empty() { "every day " } else { "" };
            return format!("{repeats}{daily}at {}", listed(&clock.collect::<Vec<_>>()));
        }
        let (within, is_rate) = match step(minutes, 60) {
            Some(1) => ("every minute".to_owned(), true),
            Some(step) if minutes.len() > 2 && minutes[0] == 0 => (format!("every {step} minutes"), true),
            _ if minutes.len() > 4 => (format!("{} times an hour", minutes.len()), true),
            _ => (format!("at {}", listed(&padded(minutes, ":"))), false),
        };
        let words = match (step(hours, 24), &hours[..]) {
            (Some(1), _) if is_rate => within,
            (Some(1), _) => format!("every hour {within}"),
            (Some(step), _) if !is_rate => format!("every {step} hours {within}"),
            (_, []) => format!("{within} of an hour that differs between hosts or jobs"),
            (_, [hour]) => format!("{within} of hour {hour:02}"),
            (_, [first, .., last]) if usize::from(last - first) + 1 == hours.len() => {
                format!("{within} of each hour from {first:02} to {last:02}")
            }
            _ => format!("{within} of hours {}", listed(&padded(hours, ""))),
        };
        repeats + &words
    }
}

/// The even gap between values that fill a whole cycle.
pub fn step(values: &[u8], cycle: usize) -> Option<u8> {
    let step = values.get(1)? - values[0];
    let even = values.windows(2).all(|pair| pair[1] - pair[0] == step);
    (even && usize::from(step) * values.len() == cycle).then_some(step)
}

fn padded(values: &[u8], prefix: &str) -> Vec<String> {
    values.iter().map(|value| format!("{prefix}{value:02}")).collect()
}

/// "a, b and c".
pub fn listed(items: &[String]) -> String {
    match items {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        _ => items.concat(),
    }
}

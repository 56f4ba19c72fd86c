//! Cron expressions: when they fire, and how to move them off the hour.

pub mod times;

use std::ops::Range;

use croner::CronComponent;
use sha2::{Digest, Sha256};

use self::times::{MONTHS, Times, WEEKDAYS, listed};
use crate::limits;
use crate::source::Span;
use crate::wait::{Schedule, Timing};

/// The order of the fields. The host decides it, since six fields mean different things to different hosts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Layout {
    /// Minute, hour, day, month and weekday.
    Five,
    /// The same, with Sunday as 1.
    Cloudflare,
    /// Seconds, the five fields, and an optional year.
    SecondsFirst,
    /// The same, with Sunday as 1.
    Quartz,
    /// The five fields, with or without seconds before them.
    OptionalSeconds,
    /// The five fields, with or without seconds after them.
    SecondsLast,
    /// The five fields and a year, with Sunday as 1.
    YearLast,
    /// The five fields, then an optional year, and seconds before them only if there is a year.
    Supercronic,
}

impl Layout {
    fn field_counts(self) -> Range<usize> {
        match self {
            Self::Five | Self::Cloudflare => 5..6,
            Self::SecondsFirst | Self::Quartz => 6..8,
            Self::OptionalSeconds | Self::SecondsLast => 5..7,
            Self::YearLast => 6..7,
            Self::Supercronic => 5..8,
        }
    }

    /// The positions of the minute and of the seconds among `count` fields.
    fn positions(self, count: usize) -> (usize, Option<usize>) {
        match (self, count) {
            (Self::SecondsFirst | Self::Quartz, _) | (Self::OptionalSeconds, 6) | (Self::Supercronic, 7) => {
                (1, Some(0))
            }
            (Self::SecondsLast, 6) => (0, Some(5)),
            _ => (0, None),
        }
    }

    fn sunday(self) -> usize {
        usize::from(matches!(self, Self::Cloudflare | Self::Quartz | Self::YearLast))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CronError {
    #[error("it has {found} fields, where this host takes {expected}")]
    FieldCount { found: usize, expected: String },
    #[error("`{text}` is not a valid {field}")]
    Field { field: &'static str, text: String },
    #[error("`{0}` is not a known nickname")]
    Nickname(String),
    /// `@every` counts from the start of the process, and `@once` does not repeat.
    #[error("it is not a calendar schedule")]
    NotCalendar,
    #[error("it has a field longer than {} bytes", limits::CRON_FIELD_BYTES)]
    TooLong,
}

#[derive(Clone, Debug)]
pub struct Cron {
    /// None for `@reboot`.
    times: Option<Times>,
    spread: bool,
    /// The minute field or the nickname.
    token: Range<usize>,
    /// What goes before and after the minute to spell a nickname out.
    around: (&'static str, String),
}

/// Each nickname's fields after the minute.
const NICKNAMES: [(&str, &str); 8] = [
    ("@hourly", "* * * *"),
    ("@daily", "0 * * *"),
    ("@midnight", "0 * * *"),
    ("@weekly", "0 * * 0"),
    ("@monthly", "0 1 * *"),
    ("@quarterly", "0 1 */3 *"),
    ("@yearly", "0 1 1 *"),
    ("@annually", "0 1 1 *"),
];

pub fn parse(expression: &str, layout: Layout) -> Result<Cron, CronError> {
    let is_zone = |word: &&str| word.starts_with("CRON_TZ=") || word.starts_with("TZ=");
    let fields: Vec<_> = expression.split_whitespace().skip_while(is_zone).collect();
    if fields.iter().any(|field| field.len() > limits::CRON_FIELD_BYTES) {
        return Err(CronError::TooLong);
    }
    match fields[..] {
        ["@every" | "@once" | "@continuous", ..] => return Err(CronError::NotCalendar),
        [word] if word.starts_with('@') => return nickname(word, Span::of(word, expression).range(), layout),
        _ => {}
    }
    if !layout.field_counts().contains(&fields.len()) {
        let counts: Vec<_> = layout.field_counts().map(|count| count.to_string()).collect();
        return Err(CronError::FieldCount { found: fields.len(), expected: counts.join(" or ") });
    }
    let (minute, second) = layout.positions(fields.len());
    let times = Times {
        seconds: values(second.map_or("0", |at| fields[at]), "second", 59)?,
        minutes: values(fields[minute], "minute", 59)?,
        hours: values(fields[minute + 1], "hour", 23)?,
        days: days(fields[minute + 2], fields[minute + 3], fields[minute + 4], layout.sunday())?,
    };
    Ok(Cron {
        times: Some(times),
        spread: is_drawn(fields[minute]),
        token: Span::of(fields[minute], expression).range(),
        around: ("", String::new()),
    })
}

fn nickname(word: &str, token: Range<usize>, layout: Layout) -> Result<Cron, CronError> {
    let mut cron = Cron { times: None, spread: false, token, around: ("", String::new()) };
    if word.eq_ignore_ascii_case("@reboot") {
        return Ok(cron);
    }
    let known = NICKNAMES.iter().find(|(name, _)| name.eq_ignore_ascii_case(word));
    let rest = known.ok_or_else(|| CronError::Nickname(word.to_owned()))?.1;
    cron.times = parse(&format!("0 {rest}"), Layout::Five)?.times;
    let seconds = if matches!(layout, Layout::SecondsFirst | Layout::Quartz) { "0 " } else { "" };
    // Hosts that take seconds disagree on Sunday's number, but not on its name.
    let by_name = layout.sunday() == 1 || !seconds.is_empty();
    cron.around = (seconds, format!(" {}", if by_name { rest.replace("* 0", "* SUN") } else { rest.to_owned() }));
    Ok(cron)
}

/// Jenkins hashes `H`, and cronie draws `~`.
fn is_drawn(field: &str) -> bool {
    field.contains('~') || field.split(',').any(|item| item == "H" || item.starts_with("H/") || item.starts_with("H("))
}

/// The values of a time field; none if the host chooses them.
pub fn values(text: &str, field: &'static str, highest: u16) -> Result<Vec<u8>, CronError> {
    if is_drawn(text) {
        return Ok(Vec::new());
    }
    let unwrapped = |item: &str| match item.split_once('-').map(|(from, to)| (from.parse::<u16>(), to.parse::<u16>())) {
        Some((Ok(from), Ok(to))) if from > to => format!("{from}-{highest},0-{to}"),
        _ => item.replace('?', "*"),
    };
    let mut set = CronComponent::new(0, highest, 0, 0);
    set.set_sloppy_ranges(true);
    let plain = text.chars().all(|c| c.is_ascii_digit() || "*?,-/".contains(c));
    if !plain || set.parse(&text.split(',').map(unwrapped).collect::<Vec<_>>().join(",")).is_err() {
        return Err(CronError::Field { field, text: text.to_owned() });
    }
    Ok(set.values().into_iter().map(|value| value as u8).collect())
}

/// The days in words; empty for every day.
pub fn days(day: &str, month: &str, weekday: &str, sunday: usize) -> Result<String, CronError> {
    let day = named(day, "day of the month", 1..32, &[], 0)?.map(|days| format!("on day {days} of the month"));
    let weekday = named(weekday, "day of the week", 0..8, &WEEKDAYS, sunday)?.map(|days| format!("on {days}"));
    let month = named(month, "month", 1..13, &MONTHS, 1)?.map(|months| format!("in {months}"));
    let day = day.into_iter().chain(weekday).reduce(|day, weekday| format!("{day} and {weekday}"));
    Ok(day.into_iter().chain(month).collect::<Vec<_>>().join(" "))
}

/// A date field in words, unless it is a wildcard. Dates do not decide a finding and each host has extensions of
/// its own (`L`, `W`, `#`, wrapping ranges), so what is not a plain value or range is quoted as written.
pub fn named(
    text: &str,
    field: &'static str,
    bounds: Range<usize>,
    names: &[&str],
    first: usize,
) -> Result<Option<String>, CronError> {
    if matches!(text, "*" | "?" | "*/1") {
        return Ok(None);
    }
    let value = |word: &str| match word.parse::<usize>() {
        Ok(number) if !bounds.contains(&number) => None,
        Ok(number) if names.is_empty() => Some(number.to_string()),
        Ok(number) => Some(names[(number + names.len() - first) % names.len()].to_owned()),
        Err(_) => {
            let starts = |name: &&&str| name.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
            names.iter().find(starts).filter(|_| word.len() >= 3).map(|&name| name.to_owned())
        }
    };
    let item = |item: &str| {
        let plain: Option<Vec<_>> = item.splitn(2, '-').map(value).collect();
        let extended =
            item.contains(['/', '#', '~']) || item.starts_with(['L', 'H', '*']) || item.ends_with(['L', 'W']);
        plain.map(|ends| ends.join(" to ")).or_else(|| extended.then(|| format!("`{item}`")))
    };
    let items: Option<Vec<_>> = text.split(',').map(item).collect();
    items.map(|items| Some(listed(&items))).ok_or_else(|| CronError::Field { field, text: text.to_owned() })
}

impl Cron {
    pub fn schedule(&self, host: &str, harm: &str, fleet: bool) -> Schedule {
        let at_boot = || Schedule {
            timing: Timing::AtBoot,
            when: "at each boot".to_owned(),
            ..Times::default().schedule(host, harm, fleet)
        };
        self.times.as_ref().map_or_else(at_boot, |times| times.schedule(host, harm, fleet))
    }

    /// Whether the host itself picks the minute, for each job or machine.
    pub fn is_spread(&self) -> bool {
        self.spread
    }

    /// The edit that shifts every firing off the hour by one amount, which depends only on `seed`.
    /// There is none for a schedule that is off the hour already, or has no room left in it.
    pub fn moved(&self, seed: &str) -> Option<(Range<usize>, String)> {
        let minutes = &self.times.as_ref()?.minutes;
        let room = 59 - minutes.last().filter(|_| minutes[0] == 0)?;
        // Multiples of five are the next busiest minutes.
        let crowded = |shift: &u8| minutes.iter().filter(|&minute| (minute + shift).is_multiple_of(5)).count();
        let fewest = (1..=room).map(|shift| crowded(&shift)).min()?;
        let shifts: Vec<_> = (1..=room).filter(|shift| crowded(shift) == fewest).collect();
        let digest = Sha256::digest(seed);
        let shift = shifts[usize::from(u16::from_be_bytes([digest[0], digest[1]])) % shifts.len()];
        let moved: Vec<_> = minutes.iter().map(|minute| (minute + shift).to_string()).collect();
        Some(self.with_minute(&moved.join(",")))
    }

    /// Where the minute field or the nickname lies in the expression.
    pub fn minute_range(&self) -> Range<usize> {
        self.token.clone()
    }

    /// The edit that puts `minute` in the minute field, spelling a nickname out.
    pub fn with_minute(&self, minute: &str) -> (Range<usize>, String) {
        (self.minute_range(), format!("{}{minute}{}", self.around.0, self.around.1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(expression: &str, layout: Layout) -> Schedule {
        parse(expression, layout).unwrap().schedule("", "", false)
    }

    #[test]
    fn the_host_decides_what_six_fields_mean() {
        let when = |layout| read("0 15 * * * *", layout).when;
        assert_eq!(when(Layout::SecondsFirst), "every hour at :15");
        assert_eq!(when(Layout::YearLast), "every day at 15:00");
        assert_eq!(read("0 15 * * * *", Layout::SecondsLast).timing, Timing::Frequent);
        let error = parse("0 15 * * * *", Layout::Five).unwrap_err();
        assert_eq!(error.to_string(), "it has 6 fields, where this host takes 5");
    }

    #[test]
    fn timing_follows_the_set_of_minutes() {
        for (minute, timing) in [
            ("00", Timing::TopOfHour),
            ("*/60", Timing::TopOfHour),
            ("0/30", Timing::TopOfHour),
            ("*/45", Timing::TopOfHour),
            ("*/20", Timing::Frequent),
            ("7,37", Timing::OtherMinute),
        ] {
            assert_eq!(read(&format!("TZ=UTC {minute} * * * *"), Layout::Five).timing, timing, "{minute}");
        }
    }

    #[test]
    fn schedules_are_told_in_words() {
        for (expression, words) in [
            ("@daily", "every day at 00:00"),
            ("@weekly", "at 00:00 on Sunday"),
            ("0 6 * * mon-FRI", "at 06:00 on Monday to Friday"),
            ("0 */6 * * *", "every 6 hours at :00"),
            ("*/30 9-17 * * *", "at :00 and :30 of each hour from 09 to 17"),
            ("0 2 1 JAN,7 *", "at 02:00 on day 1 of the month in January and July"),
            ("*/5 * * * *", "every 5 minutes"),
        ] {
            assert_eq!(read(expression, Layout::Five).when, words);
        }
        assert_eq!(read("0 0 ? * 1 *", Layout::YearLast).when, "at 00:00 on Sunday");
    }

    #[test]
    fn a_move_keeps_the_gaps_and_avoids_round_minutes() {
        for seed in 0..200 {
            for (expression, layout) in [("0,45 * * * *", Layout::Five), ("@weekly", Layout::SecondsFirst)] {
                let (range, text) = parse(expression, layout).unwrap().moved(&seed.to_string()).unwrap();
                let mut moved = expression.to_owned();
                moved.replace_range(range, &text);
                let (before, after) = (read(expression, layout).minutes, read(&moved, layout).minutes);
                assert!(after.iter().all(|minute| minute % 5 != 0), "{moved}");
                assert_eq!(after.iter().map(|minute| minute - after[0]).collect::<Vec<_>>(), before);
            }
        }
    }

    #[test]
    fn absurd_fields_are_errors() {
        let long = "0,".repeat(9_000);
        for minute in ["60", "*/0", "0-99999999999", "1--2", ",", "L", "é", &long] {
            assert!(parse(&format!("{minute} * * * *"), Layout::Five).is_err(), "{minute}");
        }
        assert_eq!(parse("0 0 32 * *", Layout::Five).unwrap_err().to_string(), "`32` is not a valid day of the month");
    }
}

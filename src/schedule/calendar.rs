//! systemd's calendar events: `[weekdays] [year-month-day] [hour:minute[:second]] [zone]`.

use crate::cron::times::{Times, WEEKDAYS};
use crate::cron::{self, CronError};
use crate::limits;

const SHORTHANDS: [(&str, &str); 13] = [
    ("minutely", "*:*"),
    ("hourly", "*:00"),
    ("daily", "00:00"),
    ("weekly", "Mon"),
    ("monthly", "*-01"),
    ("quarterly", "01,04,07,10-01"),
    ("semiannually", "01,07-01"),
    ("semi-annually", "01,07-01"),
    ("biannually", "01,07-01"),
    ("bi-annually", "01,07-01"),
    ("yearly", "01-01"),
    ("annually", "01-01"),
    ("anually", "01-01"),
];

pub fn parse(event: &str) -> Result<Times, CronError> {
    if event.starts_with('@') {
        return Err(CronError::NotCalendar);
    }
    if event.split_whitespace().any(|word| word.len() > limits::CRON_FIELD_BYTES) {
        return Err(CronError::TooLong);
    }
    let spelled_out =
        |word| SHORTHANDS.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)).map_or(word, |it| it.1);
    let mut words = event.split_whitespace().map(spelled_out).peekable();
    let is_name = |word: &&str| word.starts_with(|c: char| c.is_ascii_alphabetic());
    let weekdays = words.next_if(is_name).map_or(Ok(None), |word| {
        cron::named(&word.trim_end_matches(',').replace("..", "-"), "day of the week", 0..0, &WEEKDAYS, 0)
    })?;
    let date = words.next_if(|word| !is_name(word) && !word.contains(':')).map_or(Ok(String::new()), date)?;
    let time = words.next_if(|word| word.contains(':')).unwrap_or("0:0");
    words.next_if(is_name);
    let invalid = |text: &str| CronError::Field { field: "part of a calendar event", text: text.to_owned() };
    if let Some(extra) = words.next() {
        return Err(invalid(extra));
    }
    let (hour, minute, second) = match time.split(':').collect::<Vec<_>>()[..] {
        _ if time.contains(['-', '~', '?', 'H']) => return Err(invalid(time)),
        [hour, minute] => (hour, minute, "0"),
        [hour, minute, second] => (hour, minute, second),
        _ => return Err(invalid(time)),
    };
    let whole_seconds = regex!(r"(\d)\.\d+").replace_all(second, "$1");
    Ok(Times {
        seconds: values(&whole_seconds, "second", 59)?,
        minutes: values(minute, "minute", 59)?,
        hours: values(hour, "hour", 23)?,
        days: [weekdays.map(|days| format!("on {days}")).unwrap_or_default(), date].join(" ").trim().to_owned(),
    })
}

fn values(text: &str, field: &'static str, highest: u16) -> Result<Vec<u8>, CronError> {
    let values = cron::values(&text.replace("..", "-"), field, highest)?;
    if is_accepted(text, highest) { Ok(values) } else { Err(CronError::Field { field, text: text.to_owned() }) }
}

/// Unlike cron, systemd takes `*` only alone, no range that wraps round, and no step that never repeats.
fn is_accepted(component: &str, highest: u16) -> bool {
    let is_valid = |item: &str| {
        let parts = regex!(r"^(\d+)(?:\.\.(\d+))?(?:/(\d+))?$").captures(item)?;
        let number = |group| parts.get(group).and_then(|digits| digits.as_str().parse::<u16>().ok());
        let start = number(1)?;
        Some(number(2).map_or(start.saturating_add(number(3).unwrap_or(0)) <= highest, |end| start <= end))
    };
    component == "*" || component.split(',').all(|item| is_valid(item) == Some(true))
}

/// A date in words; empty for every day.
fn date(text: &str) -> Result<String, CronError> {
    let parts = regex!(r"^(?:[\d*,./]+-)?([\d*,./]+)([-~])([\d*,./]+)$").captures(text);
    let Some(parts) = parts.filter(|parts| is_accepted(&parts[1], 12) && is_accepted(&parts[3], u16::MAX)) else {
        return Err(CronError::Field { field: "date", text: text.to_owned() });
    };
    let words = cron::days(&parts[3].replace("..", "-"), &parts[1].replace("..", "-"), "*", 0)?;
    Ok(if &parts[2] == "~" { words.replace("of the month", "from the end of the month") } else { words })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn events_are_told_in_words() {
        for (event, words) in [
            ("Weekly", "at 00:00 on Monday"),
            ("daily UTC", "every day at 00:00"),
            ("*:0/30", "every hour at :00 and :30"),
            ("0/6:00", "every 6 hours at :00"),
            ("Mon..Fri *-*-* 9..17:00:00.5 Europe/Paris", "at :00 of each hour from 09 to 17 on Monday to Friday"),
            ("*-*-01", "at 00:00 on day 1 of the month"),
            ("*-02~03 4:17", "at 04:17 on day 3 from the end of the month in February"),
        ] {
            assert_eq!(parse(event).unwrap().schedule("", "", false).when, words);
        }
    }

    #[test]
    fn errors_name_the_part_at_fault() {
        assert_eq!(parse("*-*-* 25:00").unwrap_err().to_string(), "`25` is not a valid hour");
        assert_eq!(parse("nightly").unwrap_err().to_string(), "`nightly` is not a valid day of the week");
        assert_eq!(parse("0 0 * * *").unwrap_err().to_string(), "`0` is not a valid date");
    }

    #[test]
    fn it_takes_and_refuses_what_systemd_analyze_does() {
        for event in ["biannually", "bi-annually", "anually", "*:0/59", "0/23:00", "*:10..20/15", "*:5..5"] {
            assert!(parse(event).is_ok(), "{event}");
        }
        for event in ["*/2:00", "22..02:00", "*:0/60", "*:30/30", "0/24:00", "*:0,*", "*:*:0/60", "*-*-*/2"] {
            assert!(parse(event).is_err(), "{event}");
        }
    }

    #[test]
    fn any_time_of_day_is_read_back_whatever_surrounds_it() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..2_000 {
            let (hour, minute) = (rng.u8(..24), rng.u8(..60));
            let days = rng.choice(["", "Sat,sun ", "*-*-* ", "Mon 2030-1..6-1/2 "]).unwrap();
            let event = format!("{days}{hour}:{minute:02}{}", rng.choice(["", ":00", " UTC"]).unwrap());
            let times = parse(&event).unwrap();
            assert_eq!((times.hours, times.minutes), (vec![hour], vec![minute]), "{event}");
        }
    }

    #[test]
    fn noise_is_an_error_or_a_time_in_range() {
        let pieces = ["*", ":", "-", "..", "/", ",", "~", " ", "0", "7", "59", "65535", "Mon", "é", "daily", "."];
        let mut rng = fastrand::Rng::with_seed(2);
        for _ in 0..20_000 {
            let event: String = (0..rng.usize(1..9)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
            let Ok(times) = parse(&event) else { continue };
            let schedule = times.schedule("", "", false);
            assert!(schedule.minutes.last().is_some_and(|&minute| minute < 60), "{event}");
            assert!(schedule.hours.last().is_some_and(|&hour| hour < 24), "{event}");
        }
    }
}

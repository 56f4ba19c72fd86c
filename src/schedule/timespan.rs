//! Lengths of time as configuration files write them, in seconds.

/// systemd's spans, such as `90` and `1h 30min`.
pub fn systemd(text: &str) -> Option<f64> {
    let part = regex!(r"(\d*\.?\d+)\s*([a-zA-Zµμ]*)\s*");
    let seconds = part.captures_iter(text).map(|found| {
        let unit = match &found[2] {
            "us" | "usec" | "µs" | "μs" => 1e-6,
            "ms" | "msec" => 1e-3,
            "" | "s" | "sec" | "second" | "seconds" => 1.0,
            "m" | "min" | "minute" | "minutes" => 60.0,
            "h" | "hr" | "hour" | "hours" => 3_600.0,
            "d" | "day" | "days" => 86_400.0,
            "w" | "week" | "weeks" => 604_800.0,
            "M" | "month" | "months" => 2_629_800.0,
            "y" | "year" | "years" => 31_557_600.0,
            _ => return None,
        };
        Some(found[1].parse::<f64>().ok()? * unit)
    });
    (!text.is_empty() && part.replace_all(text, "").is_empty()).then(|| seconds.sum())?
}

/// Spring Boot's durations, such as `500`, `2s` and `PT1M`. A bare number is milliseconds.
pub fn spring(text: &str) -> Option<f64> {
    let text = text.to_ascii_lowercase();
    match text.strip_prefix('p') {
        Some(iso) => systemd(&iso.replace('t', "")),
        None => text.parse::<u64>().ok().map(|millis| millis as f64 / 1e3).or_else(|| systemd(&text)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spring_durations_take_any_case() {
        assert_eq!(["500", "500MS", "PT0.5S", "2M", "pt1m60s"].map(spring), [0.5, 0.5, 0.5, 120.0, 120.0].map(Some));
    }

    #[test]
    fn systemd_spans_add_up_their_parts() {
        for (text, seconds) in [("90", 90.0), ("1h 30", 3_630.0), ("1.5hr", 5_400.0), ("5 min", 300.0)] {
            assert_eq!(systemd(text), Some(seconds), "{text}");
        }
        assert_eq!(["", "@DELAY@", "5 parsecs", "infinity"].map(systemd), [None; 4]);
    }
}

//! A simulation as charts and figures for the terminal.

use std::fmt::{self, Formatter};

use super::{Comparison, Load, interval, retry};
use crate::wait::duration;

const WIDTH: usize = 70;
const BARS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const STEPS_PER_LINE: usize = BARS.len() - 1;
const LINES: usize = 4;

pub fn interval(out: &mut Formatter, model: &interval::Model, run: &Comparison<interval::Outcome>) -> fmt::Result {
    let (period, percent) = (duration(model.period.as_secs_f64()), (model.spread * 1e4).round() / 100.0);
    writeln!(out, "{} clients start together and call every {period}. Jitter is ±{percent} %.", model.clients)?;
    let charts = run.outcomes.iter().map(|outcome| (outcome.strategy.name(), &outcome.sample));
    draw(out, "calls per second", charts)?;
    writeln!(out, "\n{:<14}{:>8}", "strategy", "peak")?;
    for outcome in &run.outcomes {
        writeln!(out, "{:<14}{:>8.1}", outcome.strategy.name(), outcome.peak)?;
    }
    writeln!(out, "\npeak: the most calls in one second of the first cycle")?;
    footer(out, run)
}

pub fn retry(out: &mut Formatter, model: &retry::Model, run: &Comparison<retry::Outcome>) -> fmt::Result {
    let [base, cap, window] = [model.base, model.cap, model.window()].map(|time| duration(time.as_secs_f64()));
    let retry::Model { clients, capacity, .. } = model;
    writeln!(out, "{clients} clients call at once, and {capacity} are served each second. Base {base}, cap {cap}.")?;
    let charts = run.outcomes.iter().map(|outcome| (outcome.strategy.name(), &outcome.sample));
    draw(out, "retries per second", charts)?;
    writeln!(out, "\nstrategy          peak  busiest second  total calls  all served after")?;
    for outcome in &run.outcomes {
        let retry::Outcome { peak, peak_per_second, total_calls, seconds_to_serve_all: seconds, .. } = outcome;
        let name = outcome.strategy.name();
        writeln!(out, "{name:<14}{peak:>8.1}{peak_per_second:>16.1}{total_calls:>13.0}{seconds:>16.1} s")?;
    }
    writeln!(out, "\npeak: the most retries within {window}")?;
    footer(out, run)
}

fn footer<T>(out: &mut Formatter, run: &Comparison<T>) -> fmt::Result {
    writeln!(out, "Charts show one trial; figures are the mean of {}. Seed {}.", run.trials, run.seed)
}

/// One chart for each load, all on the same scales.
fn draw<'a>(out: &mut Formatter, unit: &str, charts: impl Iterator<Item = (&'a str, &'a Load)>) -> fmt::Result {
    let (names, loads): (Vec<_>, Vec<_>) = charts.unzip();
    let columns = Load::side_by_side(&loads, WIDTH);
    for (name, row) in names.iter().zip(&columns.rows) {
        writeln!(out, "\n{name}: {unit}")?;
        let stretch = WIDTH / row.len();
        for line in (0..LINES).rev() {
            let bars = row.iter().flat_map(|&count| std::iter::repeat_n(bar(count, columns.tallest, line), stretch));
            let scale = if line == LINES - 1 { format!("{} ┤", columns.tallest) } else { "│".to_owned() };
            writeln!(out, "{scale:>9}{}", bars.collect::<String>().trim_end())?;
        }
        writeln!(out, "{:>9}{} {}", "0 └", "─".repeat(row.len() * stretch), duration(columns.seconds()))?;
    }
    Ok(())
}

/// The part of a bar on `line`, counted from the bottom. Rounding up keeps a single call visible.
fn bar(count: u32, tallest: u32, line: usize) -> char {
    let steps = (count as usize * LINES * STEPS_PER_LINE).div_ceil(tallest.max(1) as usize);
    BARS[steps.saturating_sub(line * STEPS_PER_LINE).min(STEPS_PER_LINE)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bars_are_to_scale_and_never_hide_a_call() {
        let stack = |count| (0..LINES).map(|line| bar(count, 1_000, line)).collect::<String>();
        assert_eq!([0, 1, 375, 1_000].map(stack), ["    ", "▁   ", "█▄  ", "████"]);
    }
}

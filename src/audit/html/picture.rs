//! A wait's load on its target before and after the usual fix, from the models of `simulate`.

use std::time::Duration;

use super::Bars;
use crate::audit::{Site, rank};
use crate::settings::BackoffJitter;
use crate::simulate::interval::Strategy::{Fixed, Jittered, RandomStart};
use crate::simulate::{Load, SECOND, Sampling, burst_window, interval, retry};
use crate::wait::{Delay, Role, duration};

const COLUMNS: usize = 120;
/// A larger fleet draws the same shape.
const MOST_CLIENTS: u32 = 5_000;
const ONE_TRIAL: Sampling = Sampling { trials: Some(1), seed: 1 };
const SCHEDULE_DELAY: Duration = Duration::from_mins(10);

#[derive(serde::Serialize)]
pub struct Picture {
    /// What was simulated.
    assumptions: String,
    /// What the peaks are counted in, and the length of the time axis.
    window: String,
    span: String,
    before: Panel,
    after: Panel,
}

#[derive(serde::Serialize)]
struct Panel {
    title: String,
    peak: u32,
    bars: Bars,
}

/// None where no model fits: a fleet of one, a wait that is already partly random, or one past the models' limits.
pub fn of(site: &Site) -> Option<Picture> {
    let (wait, clients) = (site.wait, site.fleet.size.min(MOST_CLIENTS));
    if clients < 2 || !wait.delay.value.aligns() || wait.delay.value == Delay::FixedFirst {
        return None;
    }
    let seconds = wait.seconds.filter(|&seconds| seconds > 0.0);
    let period = Duration::try_from_secs_f64(seconds.unwrap_or(rank::typical_seconds(wait))).ok()?;
    let length = duration(period.as_secs_f64()) + if seconds.is_some() { "" } else { " (a guess)" };
    let spread = site.fix.spread;
    let either_way = format!("±{} %", (spread * 100.0).round());
    let model =
        interval::Model { clients, period, cycles: 4, earlier: spread, later: spread, window: burst_window(period) };
    match wait.role.value {
        Role::Retry | Role::Reconnect if wait.delay.value == Delay::Growing => backoff(clients, site.fix.backoff),
        Role::Retry | Role::Reconnect => {
            let story = format!("{clients} instances fail together, and try every {length} while the target is down.");
            repeating(interval::Model { earlier: 0.5, later: 0.5, ..model }, Jittered, "With 0.5–1.5× the wait", story)
        }
        Role::TokenRefresh => {
            let story = format!("{clients} instances start together, and renew every {length}.");
            repeating(interval::Model { later: 0.0, ..model }, Jittered, "Renewed a little earlier, at random", story)
        }
        Role::Expiry => {
            let story =
                format!("{clients} entries are written together, and loaded again as they expire after {length}.");
            repeating(model, Jittered, &format!("With {either_way} on the TTL"), story)
        }
        Role::Calendar => {
            let story = format!("{clients} machines run the job at the same minute, once.");
            let once = interval::Model {
                clients,
                period: SCHEDULE_DELAY,
                cycles: 1,
                earlier: 0.0,
                later: 1.0,
                window: SECOND,
            };
            let cure = format!("With a random delay of up to {}", duration(SCHEDULE_DELAY.as_secs_f64()));
            repeating(once, Jittered, &cure, story)
        }
        Role::Periodic | Role::Other(_) | Role::Unknown => {
            let story = format!("{clients} instances start together, and call every {length}.");
            repeating(model, RandomStart, &format!("With a random start, then {either_way}"), story)
        }
    }
}

fn repeating(model: interval::Model, cure: interval::Strategy, title: &str, assumptions: String) -> Option<Picture> {
    let outcomes = model.run(&[Fixed, cure], ONE_TRIAL).ok()?.outcomes;
    Some(draw([&outcomes[0].sample, &outcomes[1].sample], model.window, title, assumptions))
}

/// The analysis knows that a delay grows but not how, so this is a typical backoff.
fn backoff(clients: u32, jitter: BackoffJitter) -> Option<Picture> {
    let cure = match jitter {
        BackoffJitter::Full => retry::Strategy::Full,
        BackoffJitter::Equal => retry::Strategy::Equal,
    };
    let model = retry::Model { clients, capacity: clients.div_ceil(6), base: SECOND, cap: 30 * SECOND };
    let outcomes = model.run(&[retry::Strategy::Backoff, cure], ONE_TRIAL).ok()?.outcomes;
    let assumptions = format!(
        "{clients} instances call together, {} are served each second, and the rest back off from {} (both guesses).",
        model.capacity,
        duration(model.base.as_secs_f64()),
    );
    Some(draw(
        [&outcomes[0].sample_bursts, &outcomes[1].sample_bursts],
        model.window(),
        &format!("With {} jitter", cure.name()),
        assumptions,
    ))
}

fn draw(loads: [&Load; 2], window: Duration, cure: &str, assumptions: String) -> Picture {
    let columns = Load::side_by_side(&loads, COLUMNS);
    let panel = |index: usize, title: &str| Panel {
        title: title.to_owned(),
        peak: loads[index].peak(),
        bars: Bars::new(&columns.rows[index], columns.tallest),
    };
    Picture {
        assumptions,
        window: duration(window.as_secs_f64()),
        span: duration(columns.seconds()),
        before: panel(0, "As written"),
        after: panel(1, cure),
    }
}

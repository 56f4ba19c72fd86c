//! A wait's load on its target, as the code is and with the fix that is shown beside it.
//!
//! Whatever the drawing takes from neither of them is listed as assumed.

use std::time::Duration;

use super::Bars;
use crate::audit::{Site, rank};
use crate::finding::{Effect, Severity, Spread};
use crate::gate::{Entry, Standing};
use crate::report::terminal::count;
use crate::simulate::{LONGEST_WAIT, Load, SHORTEST_WAIT, burst_window, rounds};
use crate::wait::{Delay, Role, Wait, duration};

const COLUMNS: usize = 120;
const ROUNDS: usize = 4;
const MOST_CLIENTS: u32 = 100_000;
const USUAL_BACKOFF: [f64; 5] = [1.0, 2.0, 4.0, 8.0, 16.0];
const USUAL_SCHEDULE_DELAY: f64 = 600.0;

#[derive(serde::Serialize)]
pub struct Picture {
    story: String,
    assumptions: Vec<String>,
    /// What calls are counted in.
    window: String,
    /// The event at the start of the time axis, and the times at its middle and end.
    origin: &'static str,
    ticks: [String; 2],
    before: Panel,
    after: Panel,
}

#[derive(serde::Serialize)]
struct Panel {
    title: String,
    peak: u32,
    bars: Bars,
}

/// The waits of each instance, and what the fix multiplies them by.
struct Plan {
    /// The end of a sentence whose subject is the fleet.
    story: String,
    origin: &'static str,
    seconds: Vec<f64>,
    before: Spread,
    after: Spread,
    cure: String,
    assumptions: Vec<String>,
}

/// None where there is nothing to compare: a fleet of one, a wait that is partly random already or has no length,
/// or a fix that only moves a schedule.
pub fn of(site: &Site) -> Option<Picture> {
    let is_cured_by_jitter = |Entry { finding, standing }: &&Entry| {
        *standing == Standing::Open && finding.severity > Severity::Note && finding.rule.is_about_jitter()
    };
    let (wait, effect) = (site.wait, site.entries.iter().find(is_cured_by_jitter)?.finding.fix.effect);
    if site.fleet.size < 2 || !wait.delay.value.aligns() || wait.delay.value == Delay::FixedFirst {
        return None;
    }
    let mut plan = if wait.role.value == Role::Calendar { schedule(effect)? } else { repeated(site, effect) };
    let clients = site.fleet.size.min(MOST_CLIENTS);
    if clients < site.fleet.size {
        plan.assumptions.push(format!("only {clients} of the {} instances take part", site.fleet.size));
    }
    plan.story = format!("{} ({}) {}.", count(clients as usize, "instance"), site.fleet.basis, plan.story);
    draw(plan, clients)
}

fn schedule(effect: Option<Effect>) -> Option<Plan> {
    let mut assumptions = vec!["their clocks agree".to_owned()];
    let seconds = match effect {
        Some(Effect::Moves) => return None,
        Some(Effect::Delays(seconds)) => seconds,
        _ => {
            assumptions.push(format!("the fix's delay is at most {}", duration(USUAL_SCHEDULE_DELAY)));
            USUAL_SCHEDULE_DELAY
        }
    };
    Some(Plan {
        story: "start the job in the same minute, and make one call each".into(),
        origin: "the scheduled minute",
        seconds: vec![seconds],
        before: Spread::each((0.0, 0.0)),
        after: Spread::each((0.0, 1.0)),
        cure: format!("With a random delay of up to {}", duration(seconds)),
        assumptions,
    })
}

fn repeated(site: &Site, effect: Option<Effect>) -> Plan {
    let (wait, mut assumptions) = (site.wait, Vec::new());
    let seconds = lengths(wait, &mut assumptions);
    let after = match effect {
        Some(Effect::Scales(spread)) => spread,
        _ => {
            let spread = usual_spread(site);
            assumptions.push(format!("the fix, whose exact spread is not known, gives {}", describe(spread)));
            spread
        }
    };
    let pace = match wait.delay.value {
        Delay::Growing => {
            format!("after waits of {}", Vec::from_iter(seconds.iter().copied().map(duration)).join(", "))
        }
        _ => format!("every {}", duration(seconds[0])),
    };
    let (story, origin) = match wait.role.value {
        Role::Retry | Role::Reconnect => {
            assumptions.push("the target stays down, and no instance runs out of attempts".into());
            (format!("fail together, and try again {pace}"), "the failure")
        }
        Role::Expiry => (format!("write an entry each at once, and load it again {pace}"), "the first write"),
        Role::TokenRefresh => (format!("start together, and renew {pace}"), "the start"),
        _ => (format!("start together, and call {pace}"), "the start"),
    };
    if wait.role.value == Role::Periodic {
        assumptions.push("the first wait is as long as the others".into());
    }
    assumptions.push("a call takes no time".into());
    Plan { story, origin, seconds, before: Spread::NONE, after, cure: format!("With {}", describe(after)), assumptions }
}

fn lengths(wait: &Wait, assumptions: &mut Vec<String>) -> Vec<f64> {
    if matches!(wait.delay.value, Delay::Weak(_)) {
        assumptions.push("the jitter that is there spreads nothing".into());
    }
    match (wait.delay.value, wait.seconds) {
        (Delay::Growing, _) if !wait.first_rounds.is_empty() => wait.first_rounds.clone(),
        (Delay::Growing, _) => {
            assumptions.push("the waits double from 1 s, since their real lengths could not be worked out".into());
            USUAL_BACKOFF.into()
        }
        (_, Some(seconds)) => vec![seconds; ROUNDS],
        (_, None) => {
            let seconds = rank::typical_seconds(wait);
            assumptions.push(format!("the wait is {}, since its real length is not known", duration(seconds)));
            vec![seconds; ROUNDS]
        }
    }
}

fn usual_spread(site: &Site) -> Spread {
    Spread::each(match site.wait.delay.value {
        Delay::Growing => (0.0, 1.0),
        _ if site.wait.role.value.follows_failure() => (0.5, 1.5),
        _ => (1.0 - site.fix.spread, 1.0 + site.fix.spread),
    })
}

fn describe(Spread { first, later, is_drawn_once }: Spread) -> String {
    let range = |(low, high): (f64, f64)| format!("{}–{}×", (low * 1e3).round() / 1e3, (high * 1e3).round() / 1e3);
    let once = if is_drawn_once { ", drawn once" } else { "" };
    match () {
        () if later == Spread::NONE.later => format!("{} the first wait", range(first)),
        () if first == later => format!("{} each wait{once}", range(later)),
        () => format!("{} the first wait, then {}{once}", range(first), range(later)),
    }
}

fn draw(plan: Plan, clients: u32) -> Option<Picture> {
    let as_wait = |&seconds: &f64| Duration::try_from_secs_f64(seconds).ok().filter(|wait| *wait <= LONGEST_WAIT);
    let waits: Vec<_> = plan.seconds.iter().map(as_wait).collect::<Option<_>>()?;
    let shortest = waits.iter().copied().filter(|wait| *wait >= SHORTEST_WAIT).min()?;
    let model = rounds::Model { clients, waits: &waits, window: burst_window(shortest) };
    let loads = [model.load(plan.before), model.load(plan.after)];
    let columns = Load::side_by_side(&[&loads[0], &loads[1]], COLUMNS);
    let panel = |index: usize, title: String| Panel {
        title,
        peak: loads[index].peak(),
        bars: Bars::new(&columns.rows[index], columns.tallest),
    };
    Some(Picture {
        story: plan.story,
        assumptions: plan.assumptions,
        window: duration(model.window.as_secs_f64()),
        origin: plan.origin,
        ticks: [0.5, 1.0].map(|share| duration(columns.seconds() * share)),
        before: panel(0, "As written".into()),
        after: panel(1, plan.cure),
    })
}

//! When the schedules fire, minute by minute, over one day.

use super::Bars;
use crate::audit::Site;
use crate::wait::Schedule;

const MINUTES_IN_A_DAY: usize = 24 * 60;
/// The total counts every schedule, but only the worst get a lane of their own.
const MOST_LANES: usize = 24;

#[derive(serde::Serialize)]
pub struct DayMap {
    schedules: usize,
    /// Schedules whose times are not known.
    unplaced: usize,
    total: Bars,
    busiest_minute: String,
    lanes: Vec<Lane>,
}

#[derive(serde::Serialize)]
struct Lane {
    rank: usize,
    bars: Bars,
}

pub fn of(sites: &[Site]) -> Option<DayMap> {
    let (placed, unplaced): (Vec<_>, Vec<_>) = sites
        .iter()
        .filter_map(|site| Some((site.rank, firings(site.wait.schedule.as_ref()?))))
        .partition(|(_, firings)| firings.contains(&1));
    let total: Vec<u32> =
        (0..MINUTES_IN_A_DAY).map(|minute| placed.iter().map(|(_, firings)| firings[minute]).sum()).collect();
    let (busiest, &most) = total.iter().enumerate().rev().max_by_key(|(_, count)| **count)?;
    let lanes = placed.iter().take(MOST_LANES).map(|(rank, firings)| Lane { rank: *rank, bars: Bars::new(firings, 1) });
    (most > 0).then(|| DayMap {
        schedules: placed.len(),
        unplaced: unplaced.len(),
        total: Bars::new(&total, most),
        busiest_minute: format!("{:02}:{:02}", busiest / 60, busiest % 60),
        lanes: lanes.collect(),
    })
}

/// 1 for each minute of the day at which the schedule can fire, and 0 for the rest.
fn firings(schedule: &Schedule) -> Vec<u32> {
    let fires = |hour, minute| u32::from(schedule.hours.contains(&hour) && schedule.minutes.contains(&minute));
    (0..24).flat_map(|hour| (0..60).map(move |minute| fires(hour, minute))).collect()
}

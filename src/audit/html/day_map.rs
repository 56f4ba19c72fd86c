//! When the schedules fire, minute by minute, over one day.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::Bars;
use crate::audit::{Site, Verdict};
use crate::wait::Role;

const MINUTES_IN_A_DAY: usize = 24 * 60;
const BUSIEST_MINUTES: usize = 6;
/// The lanes beyond these are folded away, unless they fire in the busiest minute.
const OPEN_LANES: usize = 16;

/// Schedules are named by their ranks.
#[derive(serde::Serialize)]
pub struct DayMap {
    placed: usize,
    /// Schedules whose times are not known.
    unplaced: Vec<usize>,
    total: Bars,
    busiest: Vec<Minute>,
    lanes: Vec<Lane>,
}

#[derive(serde::Serialize)]
struct Minute {
    time: String,
    schedules: u32,
}

#[derive(serde::Serialize)]
struct Lane {
    ranks: Vec<usize>,
    verdict: &'static str,
    bars: Bars,
    is_folded: bool,
}

/// What the schedules of a lane share: their minutes of the day, and their verdict.
type Kind = (Vec<usize>, Verdict);

pub fn of(sites: &[Site]) -> Option<DayMap> {
    let mut groups: BTreeMap<Kind, Vec<usize>> = BTreeMap::new();
    let (mut total, mut unplaced) = (vec![0; MINUTES_IN_A_DAY], Vec::new());
    for site in sites.iter().filter(|site| site.wait.role.value == Role::Calendar || site.wait.schedule.is_some()) {
        let minutes = firings(site);
        minutes.iter().for_each(|&minute| total[minute] += 1);
        let ranks = if minutes.is_empty() { &mut unplaced } else { groups.entry((minutes, site.verdict)).or_default() };
        ranks.push(site.rank);
    }
    let mut busiest: Vec<_> = (0..MINUTES_IN_A_DAY).filter(|&minute| total[minute] > 0).collect();
    busiest.sort_by_key(|&minute| Reverse(total[minute]));
    busiest.truncate(BUSIEST_MINUTES);

    let mut groups = Vec::from_iter(groups);
    groups.sort_by_key(|((minutes, _), ranks)| (Reverse(minutes.len() * ranks.len()), ranks[0]));
    let lane = |(position, ((minutes, verdict), ranks)): (usize, (Kind, Vec<usize>))| {
        let mut fires = [0; MINUTES_IN_A_DAY];
        minutes.iter().for_each(|&minute| fires[minute] = 1);
        let is_folded = position >= OPEN_LANES && fires[busiest[0]] == 0;
        Lane { ranks, verdict: verdict.name(), bars: Bars::new(&fires, 1), is_folded }
    };
    let lanes: Vec<_> = groups.into_iter().enumerate().map(lane).collect();
    let minute = |&at: &usize| Minute { time: format!("{:02}:{:02}", at / 60, at % 60), schedules: total[at] };
    (!lanes.is_empty() || !unplaced.is_empty()).then(|| DayMap {
        placed: lanes.iter().map(|lane| lane.ranks.len()).sum(),
        unplaced,
        total: Bars::new(&total, busiest.first().map_or(0, |&at| total[at])),
        busiest: busiest.iter().map(minute).collect(),
        lanes,
    })
}

/// The minutes of the day at which a schedule can fire.
fn firings(site: &Site) -> Vec<usize> {
    let Some(schedule) = &site.wait.schedule else { return Vec::new() };
    let fires =
        |at: &usize| schedule.hours.contains(&((at / 60) as u8)) && schedule.minutes.contains(&((at % 60) as u8));
    (0..MINUTES_IN_A_DAY).filter(fires).collect()
}

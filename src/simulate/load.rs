//! Calls counted in consecutive windows of time.

use std::time::Duration;

#[derive(Clone, Debug)]
pub struct Load {
    window: Duration,
    /// Each window that had a call, by its number, in order. A long simulation is mostly silence.
    counts: Vec<(u128, u32)>,
}

impl Load {
    pub fn new(window: Duration) -> Self {
        Self { window, counts: Vec::new() }
    }

    pub fn of(mut calls: Vec<Duration>, window: Duration) -> Self {
        calls.sort_unstable();
        let mut load = Self::new(window);
        calls.into_iter().for_each(|call| load.record(call));
        load
    }

    /// Calls must be recorded in the order of their times.
    pub fn record(&mut self, call: Duration) {
        let number = call.as_nanos() / self.window.as_nanos();
        match self.counts.last_mut() {
            Some((last, count)) if *last == number => *count += 1,
            _ => self.counts.push((number, 1)),
        }
    }

    pub fn peak(&self) -> u32 {
        self.counts.iter().map(|&(_, count)| count).max().unwrap_or(0)
    }

    fn windows(&self) -> u128 {
        self.counts.last().map_or(1, |&(last, _)| last + 1)
    }

    /// Puts loads that were counted in the same window on one time axis, of at most `most_columns` columns.
    pub fn side_by_side(loads: &[&Self], most_columns: usize) -> Columns {
        let windows = loads.iter().map(|load| load.windows()).max().unwrap_or(1);
        let windows_per_column = windows.div_ceil(most_columns as u128);
        let row = |load: &&Self| {
            let mut row = vec![0; windows.div_ceil(windows_per_column) as usize];
            for &(number, count) in &load.counts {
                let column = &mut row[(number / windows_per_column) as usize];
                *column = count.max(*column);
            }
            row
        };
        Columns {
            seconds_each: loads.first().map_or(0.0, |load| load.window.as_secs_f64()) * windows_per_column as f64,
            tallest: loads.iter().map(|load| load.peak()).max().unwrap_or(0),
            rows: loads.iter().map(row).collect(),
        }
    }
}

#[derive(Debug)]
pub struct Columns {
    pub seconds_each: f64,
    pub tallest: u32,
    /// One for each load. A column holds its busiest window, since a mean would hide the spikes.
    pub rows: Vec<Vec<u32>>,
}

impl Columns {
    pub fn seconds(&self) -> f64 {
        self.seconds_each * self.rows.first().map_or(0, Vec::len) as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simulate::SECOND;

    #[test]
    fn a_wide_column_keeps_its_busiest_second() {
        let load = |millis: &[u64]| Load::of(millis.iter().copied().map(Duration::from_millis).collect(), SECOND);
        let columns = Load::side_by_side(&[&load(&[1_999, 0, 1_000, 1_500]), &load(&[5_000])], 3);
        assert_eq!(columns.rows, [[3, 0, 0], [0, 0, 1]]);
        assert_eq!((columns.seconds_each, columns.seconds(), columns.tallest), (2.0, 6.0, 3));
    }
}

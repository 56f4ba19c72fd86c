//! Clients that start in the same instant, and call after each of a given series of waits.

use std::time::Duration;

use fastrand::Rng;

use super::Load;
use crate::finding::Spread;

pub struct Model<'w> {
    pub clients: u32,
    pub waits: &'w [Duration],
    /// Calls are counted in windows of this length.
    pub window: Duration,
}

impl Model<'_> {
    /// One trial, which is the same each time.
    pub fn load(&self, spread: Spread) -> Load {
        let mut random = Rng::with_seed(1);
        let mut draw = |(low, high): (f64, f64)| low + (high - low) * random.f64();
        let mut calls = Vec::new();
        for _ in 0..self.clients {
            let (first, kept) = (draw(spread.first), draw(spread.later));
            let mut now = Duration::ZERO;
            for (round, wait) in self.waits.iter().enumerate() {
                now += wait.mul_f64(match round {
                    0 if !spread.is_drawn_once || spread.first != spread.later => first,
                    _ if spread.is_drawn_once => kept,
                    _ => draw(spread.later),
                });
                calls.push(now);
            }
        }
        Load::of(calls, self.window)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simulate::SECOND;

    fn calls_in_each_second(clients: u32, waits: &[u64], spread: Spread) -> Vec<u32> {
        let waits: Vec<_> = waits.iter().copied().map(Duration::from_secs).collect();
        let load = Model { clients, waits: &waits, window: SECOND }.load(spread);
        Load::side_by_side(&[&load], 1_000).rows.remove(0)
    }

    #[test]
    fn without_jitter_the_fleet_calls_at_the_sums_of_the_waits() {
        assert_eq!(calls_in_each_second(7, &[1, 4], Spread::NONE), [0, 7, 0, 0, 0, 7]);
    }

    #[test]
    fn only_a_random_start_brings_calls_before_the_shortest_wait() {
        let scaled = Spread::each((0.8, 1.2));
        assert_eq!(calls_in_each_second(100, &[10], scaled)[..8], [0; 8]);
        assert!(!calls_in_each_second(100, &[10], Spread { first: (0.0, 1.0), ..scaled })[..8].contains(&0));
    }

    #[test]
    fn a_factor_that_is_drawn_once_gives_equal_gaps() {
        let calls = calls_in_each_second(1, &[100; 3], Spread { is_drawn_once: true, ..Spread::each((0.5, 1.5)) });
        let times: Vec<_> = (0..calls.len()).filter(|&second| calls[second] > 0).collect();
        assert!(times[0].abs_diff(times[1] - times[0]) <= 1 && times[0].abs_diff(times[2] - times[1]) <= 1);
    }
}

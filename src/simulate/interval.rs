//! Clients that start in the same instant, then wait and call, over and over.

use std::time::Duration;

use fastrand::Rng;

use super::{Comparison, Load, Refusal, Sampling, limits, uniform};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    Fixed,
    Jittered,
    /// A first wait anywhere within one period, then jittered ones.
    RandomStart,
}

impl Strategy {
    pub const ALL: [Self; 3] = [Self::Fixed, Self::Jittered, Self::RandomStart];

    pub fn name(self) -> &'static str {
        match self {
            Self::Fixed => "fixed",
            Self::Jittered => "jittered",
            Self::RandomStart => "random-start",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Model {
    pub clients: u32,
    pub period: Duration,
    /// How many calls of each client the sample load holds.
    pub cycles: usize,
    /// How far a jittered wait may stray from the period either way, as a fraction of at most 1.
    pub spread: f64,
    /// Calls are counted in windows of this length.
    pub window: Duration,
}

#[derive(Debug)]
pub struct Outcome {
    pub strategy: Strategy,
    /// The most first calls in one window, averaged over the trials.
    pub peak: f64,
    pub sample: Load,
}

impl Model {
    pub fn run(&self, strategies: &[Strategy], sampling: Sampling) -> Result<Comparison<Outcome>, Refusal> {
        limits::check_clients(self.clients)?;
        limits::check_wait("period", self.period)?;
        let trials = limits::trials(sampling.trials, self.clients.into())?;
        let outcome = |&strategy| {
            let mut random = Rng::with_seed(sampling.seed);
            let sample = self.trial(strategy, self.cycles, &mut random);
            let peaks = (0..trials).map(|_| f64::from(self.trial(strategy, 1, &mut random).peak()));
            Outcome { strategy, peak: peaks.sum::<f64>() / f64::from(trials), sample }
        };
        Ok(Comparison { trials, seed: sampling.seed, outcomes: strategies.iter().map(outcome).collect() })
    }

    fn trial(&self, strategy: Strategy, cycles: usize, random: &mut Rng) -> Load {
        let (shortest, longest) = (self.period.mul_f64(1.0 - self.spread), self.period.mul_f64(1.0 + self.spread));
        let mut calls = Vec::new();
        for _ in 0..self.clients {
            let mut now = Duration::ZERO;
            for cycle in 0..cycles {
                now += match strategy {
                    Strategy::Fixed => self.period,
                    Strategy::RandomStart if cycle == 0 => uniform(random, Duration::ZERO, self.period),
                    Strategy::Jittered | Strategy::RandomStart => uniform(random, shortest, longest),
                };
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

    fn peak(clients: u32, period: u32, spread: f64, strategy: Strategy) -> f64 {
        let model = Model { clients, period: SECOND * period, cycles: 1, spread, window: SECOND };
        model.run(&[strategy], Sampling { trials: Some(4_000), seed: 1 }).unwrap().outcomes[0].peak
    }

    /// The chance that no second gets more than `most` calls is n! times the coefficient of xⁿ in the product,
    /// over the seconds, of the series of exp(share · x) cut off after the power `most`.
    fn chance_of_at_most(most: usize, clients: usize, shares: &[f64]) -> f64 {
        let factorial = |n: usize| (1..=n).map(|factor| factor as f64).product::<f64>();
        let mut product = vec![0.0; clients + 1];
        product[0] = 1.0;
        for share in shares {
            let series: Vec<_> = (0..=most).map(|power| share.powi(power as i32) / factorial(power)).collect();
            let coefficient = |n: usize| (0..=most.min(n)).map(|power| series[power] * product[n - power]).sum();
            product = (0..=clients).map(coefficient).collect();
        }
        product[clients] * factorial(clients)
    }

    fn exact_peak(clients: usize, shares: &[f64]) -> f64 {
        (0..clients).map(|most| 1.0 - chance_of_at_most(most, clients, shares)).sum()
    }

    #[track_caller]
    fn assert_near(found: f64, expected: f64, tolerance: f64) {
        assert!((found - expected).abs() < tolerance, "{found} is not within {tolerance} of {expected}");
    }

    #[test]
    fn a_fixed_period_sends_the_whole_fleet_at_once() {
        assert_eq!(peak(60, 30, 0.15, Strategy::Fixed), 60.0);
        assert_eq!(peak(60, 30, 0.0, Strategy::Jittered), 60.0);
    }

    #[test]
    fn the_jittered_peak_is_the_largest_cell_of_a_multinomial() {
        // 25.5 s to 34.5 s covers eight whole seconds and two halves.
        let exact = exact_peak(60, &[&[1.0 / 9.0; 8][..], &[0.5 / 9.0; 2]].concat());
        assert_near(exact, 10.55, 0.005);
        assert_near(peak(60, 30, 0.15, Strategy::Jittered), exact, 0.08);
    }

    #[test]
    fn a_random_start_spreads_over_the_whole_period() {
        let exact = exact_peak(60, &[1.0 / 30.0; 30]);
        assert_near(exact, 5.36, 0.005);
        assert_near(peak(60, 30, 0.15, Strategy::RandomStart), exact, 0.06);
    }

    #[test]
    fn two_clients_share_one_of_four_seconds_a_quarter_of_the_time() {
        assert_near(exact_peak(2, &[0.25; 4]), 1.25, 1e-9);
        assert_near(peak(2, 4, 0.15, Strategy::RandomStart), 1.25, 0.03);
    }
}

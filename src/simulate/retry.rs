//! Clients that call in the same instant, and retry until a server of limited capacity has served them all.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::time::Duration;

use fastrand::Rng;

use super::{Comparison, Load, Refusal, SECOND, Sampling, burst_window, limits, uniform};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    Fixed,
    Backoff,
    Full,
    Equal,
    Decorrelated,
}

impl Strategy {
    pub const ALL: [Self; 5] = [Self::Fixed, Self::Backoff, Self::Full, Self::Equal, Self::Decorrelated];

    pub fn name(self) -> &'static str {
        match self {
            Self::Fixed => "fixed",
            Self::Backoff => "backoff",
            Self::Full => "full",
            Self::Equal => "equal",
            Self::Decorrelated => "decorrelated",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Model {
    pub clients: u32,
    /// The calls served in each second of the clock. The rest are refused.
    pub capacity: u32,
    pub base: Duration,
    pub cap: Duration,
}

/// The figures are averaged over the trials.
#[derive(Debug)]
pub struct Outcome {
    pub strategy: Strategy,
    /// The most retries in one `Model::window`.
    pub peak: f64,
    pub peak_per_second: f64,
    /// First attempts included.
    pub total_calls: f64,
    pub seconds_to_serve_all: f64,
    /// The retries of the first trial, in each second.
    pub sample: Load,
}

struct Trial {
    bursts: Load,
    per_second: Load,
    retries: u32,
    last_call: Duration,
}

impl Model {
    pub fn window(&self) -> Duration {
        burst_window(self.base)
    }

    pub fn run(&self, strategies: &[Strategy], sampling: Sampling) -> Result<Comparison<Outcome>, Refusal> {
        self.check()?;
        let trials = limits::trials(sampling.trials, self.most_calls())?;
        let outcomes = strategies.iter().map(|&strategy| self.outcome(strategy, trials, sampling.seed)).collect();
        Ok(Comparison { trials, seed: sampling.seed, outcomes })
    }

    fn check(&self) -> Result<(), Refusal> {
        limits::check_clients(self.clients)?;
        limits::check_wait("base", self.base)?;
        limits::check_wait("cap", self.cap)?;
        if self.capacity == 0 {
            return Err(Refusal::Zero("capacity"));
        }
        if self.cap < self.base { Err(Refusal::CapBelowBase) } else { Ok(()) }
    }

    /// About the most that any strategy makes: the queue drains evenly, and no mean wait is under half the base.
    fn most_calls(&self) -> f64 {
        let refused = f64::from(self.clients.saturating_sub(self.capacity));
        let rounds = f64::from(self.clients.div_ceil(self.capacity));
        f64::from(self.clients) + refused * rounds / 2.0 * (2.0 / self.base.as_secs_f64()).max(1.0)
    }

    fn outcome(&self, strategy: Strategy, trials: u32, seed: u64) -> Outcome {
        let mut random = Rng::with_seed(seed);
        let figures = |trial: &Trial| {
            let calls = self.clients + trial.retries;
            [trial.bursts.peak().into(), trial.per_second.peak().into(), calls.into(), trial.last_call.as_secs_f64()]
        };
        let first = self.trial(strategy, &mut random);
        let mut sums = figures(&first);
        for _ in 1..trials {
            let more = figures(&self.trial(strategy, &mut random));
            sums = std::array::from_fn(|index| sums[index] + more[index]);
        }
        let [peak, peak_per_second, total_calls, seconds_to_serve_all] = sums.map(|sum| sum / f64::from(trials));
        Outcome { strategy, peak, peak_per_second, total_calls, seconds_to_serve_all, sample: first.per_second }
    }

    fn trial(&self, strategy: Strategy, random: &mut Rng) -> Trial {
        let (bursts, per_second) = (Load::new(self.window()), Load::new(SECOND));
        let mut trial = Trial { bursts, per_second, retries: 0, last_call: Duration::ZERO };
        // Each client's next call: its time, the refusals so far, and the wait before it.
        let mut due = BinaryHeap::from(vec![Reverse((Duration::ZERO, 0, self.base)); self.clients as usize]);
        let mut served_this_second = 0;
        while let Some(Reverse((now, refusals, last_wait))) = due.pop() {
            if now.as_secs() != trial.last_call.as_secs() {
                served_this_second = 0;
            }
            trial.last_call = now;
            if refusals > 0 {
                trial.retries += 1;
                trial.bursts.record(now);
                trial.per_second.record(now);
            }
            if served_this_second < self.capacity {
                served_this_second += 1;
            } else {
                let wait = self.wait(strategy, refusals, last_wait, random);
                due.push(Reverse((now + wait, refusals + 1, wait)));
            }
        }
        trial
    }

    fn wait(&self, strategy: Strategy, earlier_waits: u32, last_wait: Duration, random: &mut Rng) -> Duration {
        let ceiling = self.base.saturating_mul(2_u32.saturating_pow(earlier_waits)).min(self.cap);
        match strategy {
            Strategy::Fixed => self.base,
            Strategy::Backoff => ceiling,
            Strategy::Full => uniform(random, Duration::ZERO, ceiling),
            Strategy::Equal => uniform(random, ceiling / 2, ceiling),
            Strategy::Decorrelated => uniform(random, self.base, last_wait * 3).min(self.cap),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outcome(clients: u32, capacity: u32, base: u32, strategy: Strategy, trials: u32) -> Outcome {
        let model = Model { clients, capacity, base: SECOND * base, cap: SECOND * base * 30 };
        model.run(&[strategy], Sampling { trials: Some(trials), seed: 1 }).unwrap().outcomes.remove(0)
    }

    #[test]
    fn without_jitter_each_round_serves_one_capacity() {
        let total = (1..=10).map(|rounds| f64::from(rounds * 100)).sum();
        let capped_doubling = (0..9).map(|round| f64::from((1 << round).min(30))).sum();
        for (strategy, seconds) in [(Strategy::Fixed, 9.0), (Strategy::Backoff, capped_doubling)] {
            let found = outcome(1_000, 100, 1, strategy, 2);
            assert_eq!((found.peak, found.total_calls, found.seconds_to_serve_all), (900.0, total, seconds));
        }
    }

    #[test]
    fn a_lone_refused_client_waits_the_mean_of_its_range() {
        // The base is so long that a retry almost never falls in the first second, which is full.
        for (strategy, mean) in [(Strategy::Full, 500.0), (Strategy::Equal, 750.0), (Strategy::Decorrelated, 2_000.0)] {
            let found = outcome(2, 1, 1_000, strategy, 20_000).seconds_to_serve_all;
            assert!((found / mean - 1.0).abs() < 0.02, "{strategy:?} took {found} s");
        }
    }

    #[test]
    fn jitter_beats_plain_backoff_but_not_the_capacity() {
        let plain = outcome(1_000, 100, 1, Strategy::Backoff, 1);
        for strategy in [Strategy::Full, Strategy::Equal, Strategy::Decorrelated] {
            let found = outcome(1_000, 100, 1, strategy, 3);
            assert!(found.peak < plain.peak / 3.0 && found.total_calls < plain.total_calls, "{found:?}");
            assert!((9.0..plain.seconds_to_serve_all).contains(&found.seconds_to_serve_all), "{found:?}");
        }
    }

    #[test]
    fn a_server_with_room_for_all_sees_no_retry() {
        let found = outcome(50, 50, 1, Strategy::Full, 1);
        assert_eq!((found.peak, found.total_calls, found.seconds_to_serve_all), (0.0, 50.0, 0.0));
    }
}

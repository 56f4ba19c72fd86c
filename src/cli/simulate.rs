//! `simulate`: run a model of a fleet, and draw it.

use std::fmt;
use std::process::ExitCode;
use std::time::Duration;

use super::{Error, output};
use crate::simulate::{Refusal, SECOND, Sampling, chart, interval, json, retry};

const CHARTED_CYCLES: usize = 4;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    model: Model,
    /// How to print the result
    // A global argument reaches the top level too, where `check` has a `format` of another type.
    #[arg(id = "simulation_format", long = "format", value_name = "FORMAT", global = true, default_value = "pretty")]
    format: Format,
    /// The same seed gives the same result
    #[arg(long, global = true, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// How many runs to average [default: as many as take a moment]
    #[arg(long, global = true, value_name = "N")]
    trials: Option<u32>,
}

#[derive(clap::Subcommand)]
enum Model {
    /// Clients start together, then call at a period
    Interval {
        /// The size of the fleet
        #[arg(long, value_name = "N", default_value_t = 60)]
        clients: u32,
        /// The time between a client's calls, such as 500ms, 30s or 5m
        #[arg(long, value_name = "TIME", default_value = "30s", value_parser = humantime::parse_duration)]
        period: Duration,
        /// How far a jittered wait may stray either way
        #[arg(long, value_name = "PERCENT", default_value = "15%", value_parser = parse_spread)]
        spread: f64,
    },
    /// Clients call together, and retry until a limited server has served them all
    Retry {
        /// The size of the fleet
        #[arg(long, value_name = "N", default_value_t = 1_000)]
        clients: u32,
        /// How many calls the server serves in a second
        #[arg(long, value_name = "N", default_value_t = 100)]
        capacity: u32,
        /// The first wait
        #[arg(long, value_name = "TIME", default_value = "1s", value_parser = humantime::parse_duration)]
        base: Duration,
        /// The longest wait
        #[arg(long, value_name = "TIME", default_value = "30s", value_parser = humantime::parse_duration)]
        cap: Duration,
    },
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Pretty,
    Json,
}

fn parse_spread(text: &str) -> Result<f64, &'static str> {
    let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |percent| (percent, 100.0));
    let fraction = number.trim().parse::<f64>().ok().map(|number| number / whole);
    fraction.filter(|fraction| (0.0..=1.0).contains(fraction)).ok_or("give 0% to 100%, or a fraction such as 0.15")
}

pub fn run(args: Args) -> Result<ExitCode, Error> {
    output::print(render(&args).map_err(|refusal| Error::new(refusal.to_string()))?)?;
    Ok(ExitCode::SUCCESS)
}

fn render(args: &Args) -> Result<String, Refusal> {
    let sampling = Sampling { trials: args.trials, seed: args.seed };
    Ok(match args.model {
        Model::Interval { clients, period, spread } => {
            let model = interval::Model { clients, period, cycles: CHARTED_CYCLES, spread, window: SECOND };
            let run = model.run(&interval::Strategy::ALL, sampling)?;
            match args.format {
                Format::Pretty => fmt::from_fn(|out| chart::interval(out, &model, &run)).to_string(),
                Format::Json => format!("{:#}\n", json::interval(&model, &run)),
            }
        }
        Model::Retry { clients, capacity, base, cap } => {
            let model = retry::Model { clients, capacity, base, cap };
            let run = model.run(&retry::Strategy::ALL, sampling)?;
            match args.format {
                Format::Pretty => fmt::from_fn(|out| chart::retry(out, &model, &run)).to_string(),
                Format::Json => format!("{:#}\n", json::retry(&model, &run)),
            }
        }
    })
}

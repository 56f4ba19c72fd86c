//! jitterlint is a command. This library exists for its binary and its fuzzers, and is not a stable interface.

mod analysis;
mod apply;
mod atomic;
mod audit;
mod budget;
mod check;
mod cli;
mod config;
mod cron;
mod error;
mod explain;
mod finding;
mod fix;
mod frontend;
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub mod fuzzing;
mod gaps;
mod gate;
mod git;
mod index;
mod interrupt;
mod language;
mod limits;
mod models;
mod parallel;
mod paths;
mod population;
mod report;
mod rules;
mod scan;
mod schedule;
mod server;
mod settings;
mod simulate;
mod source;
mod substring;
mod terms;
mod view;
mod wait;
mod workspace;

pub use cli::main;

//! End-to-end tests. They run the binary in scratch projects, and are one crate so that they link once.

mod apply;
mod audit;
mod audit_page;
mod baseline;
mod check;
mod config;
mod fixed_programs;
mod fixes;
mod fixtures;
mod formats;
mod hostile;
mod layers;
mod libraries;
mod ordinary;
mod pages;
mod programs;
mod properties;
mod samples;
mod scenarios;
mod schedules;
mod simulate;
mod since;
mod support;
mod suppressions;
mod traps;

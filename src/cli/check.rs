//! `check`: scan, gate, report.

use std::process::ExitCode;

use super::scope::{self, Scope};
use super::{Error, output};
use crate::finding::Severity;
use crate::report::{Format, Report};
use crate::settings::Depth;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    scope: Scope,
    /// How to print the findings
    #[arg(long, default_value = "concise")]
    format: Format,
    /// Show findings of this severity and above
    #[arg(long, value_name = "SEVERITY", default_value = "warning")]
    min_severity: Severity,
    /// Exit with 1 on findings of this severity and above
    #[arg(long, value_name = "SEVERITY", default_value = "warning")]
    fail_on: Severity,
}

pub fn run(args: Args) -> Result<ExitCode, Error> {
    let (projects, working_directory) = (args.scope.scan(Depth::Findings)?, scope::working_directory()?);
    let report = Report::new(&projects, args.min_severity, &working_directory);
    output::print_styled(&report.render(args.format))?;
    Ok(ExitCode::from(u8::from(report.entries.iter().any(|entry| entry.finding.severity >= args.fail_on))))
}

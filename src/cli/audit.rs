//! `audit`: list every wait, worst first. What it finds never fails the run.

use std::num::{NonZeroU32, NonZeroUsize};
use std::process::ExitCode;

use super::scope::{self, Scope};
use super::{Error, output};
use crate::audit::{Audit, html, json, pretty};
use crate::settings::Depth;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    scope: Scope,
    /// How to print the audit; html is one file that works offline
    #[arg(long, default_value = "pretty")]
    format: Format,
    /// How many instances run the code [default: what the repository shows]
    #[arg(long, value_name = "N")]
    fleet: Option<NonZeroU32>,
    /// List only the N worst hazards; the counts still cover every wait
    #[arg(long, value_name = "N")]
    top: Option<NonZeroUsize>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Pretty,
    Json,
    Html,
}

pub fn run(args: Args) -> Result<ExitCode, Error> {
    let (projects, working_directory) = (args.scope.scan(Depth::Audit)?, scope::working_directory()?);
    let audit = Audit::new(&projects, args.fleet.map(u32::from), &working_directory).top(args.top.map(usize::from));
    match args.format {
        Format::Pretty => output::print_styled(&pretty::render(&audit))?,
        Format::Json => output::print(json::render(&audit))?,
        Format::Html => {
            let page = html::render(&audit).map_err(|error| Error::new(format!("cannot draw the report: {error}")))?;
            output::print(page)?;
        }
    }
    scope::tell_unused_models(&projects);
    Ok(ExitCode::SUCCESS)
}

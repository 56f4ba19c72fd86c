use std::process::ExitCode;

use super::Error;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args) -> Result<ExitCode, Error> {
    Err(Error::new("`simulate` is not available yet"))
}

//! The command line: one module per command, and what they share.

mod audit;
mod check;
mod debug;
mod explain;
mod fix;
mod init;
mod output;
mod panics;
mod progress;
mod scope;
mod simulate;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::error::Error;
use crate::{config, parallel, report, server};

/// Finds timers, retries and schedules that make a fleet call a shared service all at once.
#[derive(Parser)]
#[command(name = "jitterlint", version, args_conflicts_with_subcommands = true, max_term_width = 100)]
#[command(after_help = "Exit status: 0 if the check passes, 1 if there are findings, 2 if it could not be run.")]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    check: check::Args,
}

#[derive(Subcommand)]
enum Command {
    /// Report hazards (the default)
    Check(check::Args),
    /// List every wait and schedule, with its role, delay, reach and verdict
    Audit(audit::Args),
    /// Print a rule's page, or say why the wait at FILE:LINE is reported or is not
    Explain(explain::Args),
    /// Write a configuration and a baseline, so that the check fails on new findings only
    Init(init::Args),
    /// Run as a language server, on stdin and stdout
    Server {
        /// Has no effect; VS Code's client passes it
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// List the rules
    Rules,
    /// Show what a fleet does to its target, with and without jitter
    Simulate(simulate::Args),
    /// Print a shell's completion script
    Completions {
        /// The shell to complete for
        shell: clap_complete::Shell,
    },
    /// Print the JSON Schema of jitterlint.toml
    Schema,
    /// Print what the analysis sees in a file
    #[command(hide = true)]
    Debug(debug::Args),
}

/// Runs the command with the process's arguments.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    panics::silence();
    let outcome = match parallel::on_deep_stack(|| run(cli.command.unwrap_or(Command::Check(cli.check)))) {
        Ok(Ok(outcome)) => outcome,
        Ok(Err(_)) => Err(panics::last()),
        Err(error) => Err(Error::new(format!("cannot start a thread: {error}"))),
    };
    outcome.unwrap_or_else(|error| {
        output::tell(&report::pretty::error(&error));
        ExitCode::from(2)
    })
}

fn run(command: Command) -> Result<ExitCode, Error> {
    match command {
        Command::Check(args) => return check::run(args),
        Command::Audit(args) => return audit::run(args),
        Command::Simulate(args) => return simulate::run(args),
        Command::Debug(args) => return debug::run(args),
        Command::Explain(args) => return explain::run(args),
        Command::Init(args) => return init::run(args),
        Command::Server { stdio: _ } => return server::run(),
        Command::Rules => explain::list()?,
        Command::Schema => output::print(config::schema())?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "jitterlint", &mut script);
            output::print(script)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

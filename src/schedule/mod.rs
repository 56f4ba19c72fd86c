//! Schedules and retry policies outside source code.

/// A regular expression that is compiled once, when first used.
macro_rules! regex {
    ($pattern:expr) => {{
        static REGEX: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| $crate::schedule::pattern($pattern));
        &*REGEX
    }};
}

mod calendar;
mod fixes;
mod hosts;
mod jobs;
mod retry;
mod saved;
mod shell;
mod text;
mod timespan;
mod tree;
mod vocabulary;
mod work;

pub use jobs::Scheduled;

use crate::frontend::{self, ParseError};
use crate::wait::Found;
use crate::workspace::{Files, ReadError};

/// Reads a file that is not source code. One that can hold no schedule is `Foreign`.
pub fn read(files: &Files, path: &str) -> Result<Found<Scheduled>, ReadError> {
    let format = hosts::format_of(files, path).ok_or(ReadError::Foreign)?;
    let source = saved::read(files, path, &format)?;
    if frontend::has_bare_returns(source.body()) {
        return Ok(Found { problems: vec![ParseError::BareCarriageReturns.to_string()], ..Found::default() });
    }
    frontend::reject_conflicts(&source)?;
    let mut jobs = jobs::Jobs::new(files, source);
    (format.read)(&mut jobs)?;
    Ok(jobs.finish())
}

/// Compiles a built-in pattern with ASCII classes, which compile and match many times faster than Unicode's.
fn pattern(written: &str) -> regex::Regex {
    let ascii = written.replace(r"\w", "[0-9A-Za-z_]").replace(r"\d", "[0-9]").replace(r"\b", r"(?-u:\b)");
    regex::Regex::new(&ascii).expect("built-in patterns are valid")
}

//! `explain` and `rules`.

use std::num::NonZeroUsize;
use std::process::ExitCode;

use super::scope::{self, Scope};
use super::{Error, output};
use crate::config::RuleId;
use crate::error::did_you_mean;
use crate::explain::{self, unused_models};
use crate::gate::baseline;
use crate::report::terminal::count;
use crate::settings::Depth;
use crate::{rules, source};

#[derive(clap::Args)]
#[command(mut_arg("paths", |paths| {
    let help = "A rule's id, such as fixed-reconnect, or a place, such as src/feed.py:14";
    paths.value_name("RULE|FILE:LINE").num_args(1).action(clap::ArgAction::Set).default_value(None).required(true).help(help)
}))]
pub struct Args {
    #[command(flatten)]
    scope: Scope,
}

pub fn run(Args { mut scope }: Args) -> Result<ExitCode, Error> {
    let subject = scope.paths[0].to_string_lossy().into_owned();
    let Some((file, line)) = place(&subject) else { return page(&subject).map(|()| ExitCode::SUCCESS) };
    let bytes = std::fs::metadata(file).and_then(|it| {
        if it.is_file() { std::fs::read(file) } else { Err(std::io::Error::other("it is not a regular file")) }
    });
    let lines =
        source::decode(bytes.map_err(|error| Error::new(format!("cannot read {file}: {error}")))?).lines().count();
    if line > lines {
        return Err(Error::new(format!("{file} has only {}", count(lines, "line"))));
    }
    scope.paths = vec![file.into()];
    let mut projects = scope.scan(Depth::Audit)?;
    baseline::apply(&mut projects)?;
    for project in &projects {
        for path in project.setup.named() {
            output::print_styled(&explain::render(project, &path, line, &scope::working_directory()?))?;
        }
        output::tell(&unused_models::notes(&project.setup));
    }
    Ok(ExitCode::SUCCESS)
}

/// Reads `FILE:LINE`, and `FILE:LINE:COLUMN` as a report prints it.
fn place(subject: &str) -> Option<(&str, usize)> {
    fn split(text: &str) -> Option<(&str, usize)> {
        let (file, number) = text.rsplit_once(':')?;
        Some((file, number.parse::<NonZeroUsize>().ok()?.get()))
    }
    let last = split(subject.trim_end_matches(':'))?;
    Some(split(last.0).unwrap_or(last))
}

fn page(id: &str) -> Result<(), Error> {
    let unknown = || {
        if id.contains(['.', '/', ':']) || std::path::Path::new(id).is_file() {
            return Error::new(format!("`{id}` names no line")).advise("write FILE:LINE, and count lines from 1");
        }
        let advice = did_you_mean(id, RuleId::names()).unwrap_or("`jitterlint rules` lists them".into());
        Error::new(format!("unknown rule `{id}`")).advise(advice)
    };
    output::print(rules::all().into_iter().find(|rule| rule.id == id).ok_or_else(unknown)?.page)
}

pub fn list() -> Result<(), Error> {
    let rules = rules::all();
    let width = rules.iter().map(|rule| rule.id.len()).max().unwrap_or_default();
    let lines = rules.iter().map(|rule| format!("{:width$}  {:7}  {}\n", rule.id, rule.severity.name(), rule.summary));
    output::print(String::from_iter(lines))
}

//! `explain` and `rules`.

use super::{Error, output};
use crate::config::RuleId;
use crate::error::did_you_mean;
use crate::rules;

pub fn page(id: &str) -> Result<(), Error> {
    let unknown = || {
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

//! `explain` and `rules`.

use super::{Error, output};
use crate::rules;

pub fn page(id: &str) -> Result<(), Error> {
    let rule = rules::all().into_iter().find(|rule| rule.id == id);
    output::print(rule.ok_or_else(|| Error::new(format!("unknown rule `{id}`")).advise("see `jitterlint rules`"))?.page)
}

pub fn list() -> Result<(), Error> {
    let rules = rules::all();
    let width = rules.iter().map(|rule| rule.id.len()).max().unwrap_or_default();
    let lines = rules.iter().map(|rule| format!("{:width$}  {:7}  {}\n", rule.id, rule.severity.name(), rule.summary));
    output::print(String::from_iter(lines))
}

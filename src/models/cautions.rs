//! What keeps a fix from being called safe: `rules/models/cautions.toml`, which says what each list is for.

use std::sync::LazyLock;

use serde::Deserialize;

use super::{Patterns, WordList};
use crate::language::Language;

pub static CAUTIONS: LazyLock<Cautions> =
    LazyLock::new(|| toml::from_str(include_str!("../../rules/models/cautions.toml")).expect("every fix reads it"));

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cautions {
    pub lapses: WordList,
    pub upkeep: WordList,
    pub holdings: WordList,
    pub deadlines: WordList,
    pub minimums: WordList,
    pub recoveries: WordList,
    pub calendar: WordList,
    pub insists: WordList,
    pub intents: WordList,
    pub directives: WordList,
    pub last_runs: WordList,
    pub waiting: WordList,
    pub wait_options: WordList,
    pub log_macros: WordList,
    pub descriptions: WordList,
    pub spans: WordList,
    pub tallies: WordList,
    pub clock_parts: WordList,
    pub replies: WordList,
    pub plain_types: WordList,
    pub odd_numbers: WordList,
    pub endless: WordList,
    pub secrets: WordList,
    pub markers: WordList,
    pub punctual: WordList,
    pub generated: WordList,
    pub replayers: WordList,
    pub sleeps: Patterns,
    pub fake_clocks: String,
    pub harmless_seeds: WordList,
    pub seeds: Vec<Seeding>,
    pub builds: Vec<Build>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Build {
    pub language: Language,
    pub files: Vec<String>,
    pub setting: String,
    pub check: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Seeding {
    pub language: Language,
    pub words: Vec<String>,
    pub line: String,
}

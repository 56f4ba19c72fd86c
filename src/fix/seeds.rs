//! Whether a project seeds the generator that a fix would draw from.

use std::sync::LazyLock;

use regex::Regex;

use crate::index::{Index, Query, Shape};
use crate::language::Language;
use crate::models::CAUTIONS;

static LINES: LazyLock<Vec<Regex>> =
    LazyLock::new(|| CAUTIONS.seeds.iter().map(|it| Regex::new(&it.line).expect("every fix reads it")).collect());

/// The first place, as `path:line`, that gives the language's shared generator a seed which may be the same everywhere.
pub fn constant_seed(index: &Index, language: Language) -> Option<String> {
    let (seeding, pattern) = CAUTIONS.seeds.iter().zip(&*LINES).find(|(it, _)| it.language == language)?;
    let seeds = |line: &str| pattern.is_match(line) && !CAUTIONS.harmless_seeds.is_in(line);
    let files =
        seeding.words.iter().flat_map(|word| index.search(&Query::new(language, word, Shape::Mention)).to_vec());
    files.into_iter().find_map(|path| {
        let line = index.with_text(path, language, |text| text.lines().position(seeds))??;
        Some(format!("{path}:{}", line + 1))
    })
}

pub fn check(seed: &str) -> String {
    format!("the seed at {seed} differs between instances")
}

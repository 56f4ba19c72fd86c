//! The word lists of `rules/models/shell.toml`.

use std::collections::BTreeSet;
use std::sync::{LazyLock, OnceLock};

use regex::Regex;

pub static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| {
    toml::from_str(include_str!("../../rules/models/shell.toml")).expect("the embedded word lists are valid")
});

#[derive(serde::Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Vocabulary {
    pub wrappers: BTreeSet<String>,
    pub rich_shells: BTreeSet<String>,
    pub plain_shells: BTreeSet<String>,
    pub filters: BTreeSet<String>,
    pub printers: BTreeSet<String>,
    pub accounts: BTreeSet<String>,
    pub random: Patterns,
    pub per_host: Patterns,
    pub self_delaying: Patterns,
    pub remote: Patterns,
    pub loopback: Patterns,
    pub punctual: Patterns,
    pub not_ready: Patterns,
    pub workbench_profiles: BTreeSet<String>,
    pub packaging: BTreeSet<String>,
}

impl Vocabulary {
    pub fn is_shell(&self, name: &str) -> bool {
        self.rich_shells.contains(name) || self.plain_shells.contains(name)
    }

    pub fn is_packaged(&self, path: &str) -> bool {
        path.split('/').any(|folder| self.packaging.contains(folder))
    }
}

/// Regular expressions that are compiled when first used, since most runs need few of them.
#[derive(serde::Deserialize)]
#[serde(transparent)]
pub struct Patterns {
    written: Vec<String>,
    #[serde(skip)]
    compiled: OnceLock<Regex>,
}

impl Patterns {
    pub fn is_match(&self, text: &str) -> bool {
        self.compiled.get_or_init(|| super::pattern(&format!("(?:{})", self.written.join(")|(?:")))).is_match(text)
    }
}

//! Patterns for paths, which read like lines of `.gitignore`.

use std::str::FromStr;

use globset::{Glob, GlobBuilder, GlobSet};
use serde::{Deserialize, Deserializer};

/// A path below the project's root or the service's folder, with `*` and `**` as in `.gitignore`. Without a `/`, it matches at any depth.
#[derive(Clone, Debug, schemars::JsonSchema)]
#[schemars(with = "String")]
pub struct Pattern {
    named: Glob,
    below: Glob,
}

impl Pattern {
    /// Matches the files and folders that the patterns name.
    pub fn named(patterns: &[Self]) -> Result<GlobSet, globset::Error> {
        GlobSet::new(patterns.iter().map(|pattern| &pattern.named))
    }

    /// Matches everything inside those folders too.
    pub fn named_and_below(patterns: &[Self]) -> Result<GlobSet, globset::Error> {
        GlobSet::new(patterns.iter().flat_map(|pattern| [&pattern.named, &pattern.below]))
    }

    /// What this matches below `folder`.
    pub fn within(&self, folder: &str) -> Result<Self, globset::Error> {
        let moved = |old: &Glob| glob(&format!("{}/{}", globset::escape(folder), old.glob()));
        Ok(Self { named: moved(&self.named)?, below: moved(&self.below)? })
    }
}

fn glob(text: &str) -> Result<Glob, globset::Error> {
    GlobBuilder::new(text).literal_separator(true).build()
}

impl FromStr for Pattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.is_empty() {
            return Err("a pattern cannot be empty".into());
        }
        if text.starts_with('!') {
            return Err("a pattern cannot be negated with `!`".into());
        }
        let text = if matches!(text, "." | "./" | "/") { "**" } else { text.trim_end_matches('/') };
        let depth = if text.contains('/') { "" } else { "**/" };
        let path = text.trim_start_matches("./").trim_start_matches('/').trim_end_matches("/**");
        let ending = |tail: &str| {
            glob(&format!("{depth}{path}{tail}")).map_err(|error| format!("invalid pattern: {}", error.kind()))
        };
        Ok(Self { named: ending("")?, below: ending("/**")? })
    }
}

impl<'de> Deserialize<'de> for Pattern {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        super::text::parse(deserializer, str::parse)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_read_like_gitignore() {
        let cases = [
            ("legacy", "src/legacy/a.py", true),
            ("legacy/", "src/legacy/a.py", true),
            ("/legacy", "src/legacy/a.py", false),
            ("./legacy", "legacy/a.py", true),
            ("legacy/**", "legacy/deep/a.py", true),
            ("legacy/**", "src/legacy/a.py", false),
            ("*.py", "src/a.py", true),
            ("src/*.py", "src/deep/a.py", false),
            ("src/**/*.py", "src/deep/a.py", true),
            (".", "src/a.py", true),
            ("**", "a.py", true),
        ];
        for (pattern, path, matches) in cases {
            let set = Pattern::named_and_below(&[pattern.parse().unwrap()]).unwrap();
            assert_eq!(set.is_match(path), matches, "{pattern} on {path}");
        }
    }
}

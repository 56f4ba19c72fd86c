//! Sets of dotted paths with wildcards.

use rustc_hash::FxHashMap;

use crate::substring::Substring;

#[derive(Clone, Debug, Default, PartialEq, serde::Deserialize, schemars::JsonSchema)]
#[serde(from = "Vec<String>")]
pub struct Patterns {
    /// By last segment, for the patterns that spell it out.
    named: FxHashMap<String, Vec<String>>,
    /// The others, by the bytes that they start with; under no bytes if a wildcard comes sooner.
    open: FxHashMap<Vec<u8>, Vec<String>>,
}

const START_BYTES: usize = 3;

impl From<Vec<String>> for Patterns {
    fn from(written: Vec<String>) -> Self {
        let mut patterns = Self::default();
        written.iter().flat_map(|pattern| expand(pattern)).for_each(|pattern| patterns.add(pattern));
        patterns
    }
}

fn expand(pattern: &str) -> Vec<String> {
    let Some((before, (choices, after))) =
        pattern.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
    else {
        return vec![pattern.replace("::", ".")];
    };
    choices.split(',').flat_map(|choice| expand(&format!("{before}{}{after}", choice.trim()))).collect()
}

pub fn last_segment(path: &str) -> &str {
    path.rsplit_once('.').map_or(path, |(_, last)| last)
}

fn fits(pattern: &str, path: &str) -> bool {
    let Some((prefix, rest)) = pattern.split_once('*') else { return pattern == path };
    let Some(path) = path.strip_prefix(prefix) else { return false };
    match rest.contains('*') {
        false => path.ends_with(rest),
        true => path.char_indices().any(|(at, _)| fits(rest, path.substring(at..))),
    }
}

impl Patterns {
    fn add(&mut self, pattern: String) {
        match last_segment(&pattern) {
            last if last.contains('*') => {
                let start = pattern.as_bytes().get(..START_BYTES).filter(|start| !start.contains(&b'*'));
                self.open.entry(start.unwrap_or_default().to_vec()).or_default().push(pattern);
            }
            last => self.named.entry(last.to_owned()).or_default().push(pattern),
        }
    }

    pub(super) fn extend(&mut self, other: Self) {
        other.named.into_values().chain(other.open.into_values()).flatten().for_each(|pattern| self.add(pattern));
    }

    pub fn is_empty(&self) -> bool {
        self.named.is_empty() && self.open.is_empty()
    }

    /// The length of the most specific pattern that fits.
    pub fn best(&self, path: &str) -> Option<usize> {
        let open =
            [path.as_bytes().get(..START_BYTES), Some(&[])].into_iter().filter_map(|start| self.open.get(start?));
        let candidates = self.named.get(last_segment(path)).into_iter().chain(open).flatten();
        candidates.filter(|pattern| fits(pattern, path)).map(String::len).max()
    }

    pub fn matches(&self, path: &str) -> bool {
        self.best(path).is_some()
    }

    pub fn matches_any(&self, paths: &[impl AsRef<str>]) -> bool {
        paths.iter().any(|path| self.matches(path.as_ref()))
    }

    /// Whether some pattern is about this package, or a part of it.
    pub fn mentions(&self, package: &str) -> bool {
        self.named.values().chain(self.open.values()).flatten().any(|pattern| {
            let start = pattern.split('*').next().unwrap_or_default();
            let is_inside =
                start.strip_prefix(package).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '/']));
            is_inside || start.len() < pattern.len() && !start.is_empty() && package.starts_with(start)
        })
    }

    pub fn last_segments(&self) -> impl Iterator<Item = &str> {
        self.named.keys().map(String::as_str).chain(self.open.values().flatten().map(|pattern| last_segment(pattern)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wildcards_and_choices() {
        let patterns = Patterns::from(["a.{b,c}", "*.tick", "net/http.*", "x*y*.z", "p::q"].map(String::from).to_vec());
        for path in ["a.b", "a.c", "any.thing.tick", "net/http.Client.Do", "x.y.z", "p.q"] {
            assert!(patterns.matches(path), "{path}");
        }
        for path in ["a.d", "tick", "a.b.c", "net/https.Get", "x.z"] {
            assert!(!patterns.matches(path), "{path}");
        }
    }
}

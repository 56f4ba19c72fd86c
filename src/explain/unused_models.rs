//! Finds the paths in a team's models that no code in the project has. Such a model is silently without effect.

use crate::config::ModelPath;
use crate::gate::Setup;
use crate::index::{Index, Query, Shape};
use crate::models::Patterns;
use crate::report::terminal::{NOTE, escape};
use crate::view::{Kind, Node};
use crate::workspace::{Files, Overlay};
use crate::{limits, paths};

/// A line for each. A shared file serves many projects, so its models are left out: most match nothing in any one.
pub fn notes(setup: &Setup) -> String {
    let overlay = Overlay::new();
    let files = Files::new(&setup.request.root, "", &setup.settings, &overlay);
    let index = Index::new(&files);
    let mut text = String::new();
    for (folder, origin) in setup.origins.iter().filter(|(_, origin)| !origin.is_shared) {
        for unused in origin.model_paths().iter().filter(|path| !may_match(&index, folder, path)) {
            let (file, line, pattern) = (escape(&origin.source.path), unused.place.line(), escape(&unused.pattern));
            let scope = if folder.is_empty() { "project" } else { "service" };
            text +=
                &format!("{NOTE}note{NOTE:#}: {file}:{line}: the model `{pattern}` matches nothing in this {scope}\n");
        }
    }
    text
}

/// Past a limit, or with no word to search for, a model gets the benefit of the doubt.
fn may_match(index: &Index, folder: &str, ModelPath { language, pattern, .. }: &ModelPath) -> bool {
    let (patterns, words) = (Patterns::from(vec![pattern.clone()]), words_of(pattern));
    let mentions = words.iter().flat_map(|word| index.search(&Query::new(*language, word, Shape::Mention)).to_vec());
    let candidates: Vec<_> = mentions.filter(|path| paths::is_within(path, folder)).collect();
    // `Ledger.*` is in use wherever a `Ledger` is named, though its methods may be called in other files.
    let fits = |path: &str| patterns.matches(path) || patterns.matches(&format!("{path}."));
    let holds_one = |path: &&str| {
        let is_candidate =
            |node: &Node| matches!(node.kind(), Kind::Call | Kind::Record) || words.contains(&node.name());
        let nodes = index.view(path).into_iter().flat_map(|view| view.root().subtree());
        nodes.filter(is_candidate).any(|node| index.own_paths(node).iter().any(|path| fits(path)))
    };
    words.is_empty() || candidates.len() > limits::MODEL_FILES || candidates.iter().any(holds_one)
}

/// A file that uses the path mentions one of these: its last whole word, or each choice for that.
fn words_of(pattern: &str) -> Vec<&str> {
    let is_word = |part: &&str| !part.is_empty() && part.chars().all(|c| c.is_alphanumeric() || c == '_');
    let choices = |part| {
        let choices = str::strip_prefix(part, '{').and_then(|rest| rest.strip_suffix('}')).unwrap_or(part);
        Some(Vec::from_iter(choices.split(',').map(str::trim))).filter(|choices| choices.iter().all(is_word))
    };
    // A default export is imported under any name.
    pattern.rsplit(['.', '/', '-', ':']).filter(|part| *part != "default").find_map(choices).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_whole_word_is_searched_for() {
        let cases: [(&str, &[&str]); 6] = [
            ("kit.idle", &["idle"]),
            ("kit::{idle, nap}", &["idle", "nap"]),
            ("example.com/go-kit.*", &["kit"]),
            ("kit.Ledger.get*", &["Ledger"]),
            ("@acme/sleep.default", &["sleep"]),
            ("kit*", &[]),
        ];
        for (pattern, words) in cases {
            assert_eq!(words_of(pattern), words, "{pattern}");
        }
    }
}

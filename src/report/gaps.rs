//! Says what was not read, in the same words for `check` and `audit`.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use super::terminal::count;
use crate::gate::Project;
use crate::paths;

/// The number of source files in each language that is not read.
pub fn unread(projects: &[Project]) -> BTreeMap<&'static str, usize> {
    let mut by_language = BTreeMap::new();
    for file in projects.iter().flat_map(|project| &project.gaps.unread) {
        *by_language.entry(file.language).or_default() += 1;
    }
    by_language
}

/// Sentences of plain text.
pub fn sentences(projects: &[Project], working_directory: &Path) -> Vec<String> {
    let mut sentences = Vec::new();
    for Project { root, gaps, .. } in projects {
        let shown = |path: &str| paths::relative(&root.join(path), working_directory);
        let named = gaps.unread.iter().filter(|file| file.is_named);
        sentences
            .extend(named.map(|it| format!("{}: jitterlint does not read {} code.", shown(&it.path), it.language)));
        sentences.extend(gaps.bulk.iter().map(|folder| {
            let (path, reason) = (shown(&folder.path), folder.reason.name());
            format!("Most source files were skipped, above all {path}/ as {reason} code. Name a folder to check it.")
        }));
    }
    let mut languages = Vec::from_iter(unread(projects));
    languages.sort_by_key(|&(_, files)| Reverse(files));
    let counts = Vec::from_iter(languages.iter().map(|(language, files)| count(*files, &format!("{language} file"))));
    sentences.extend((!counts.is_empty()).then(|| format!("Not read, for their language: {}.", counts.join(", "))));
    sentences
}

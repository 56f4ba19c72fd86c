//! Bounds that no call leads to: the other side's constants, and deployment files, in a small project or folder.

use std::sync::LazyLock;

use regex::Regex;

use super::lengths::{self, Lies};
use super::surroundings::SHORT_FILE_LINES;
use super::{Case, Proof, Weight, prose};
use crate::index::manifest::manifest_names;
use crate::language::Language;
use crate::models::{CAUTIONS, WORDS};
use crate::paths;

/// A folder or project with more entries holds things that have nothing to do with each other.
const MOST_IN_A_FOLDER: usize = 8;
const MOST_IN_A_PROJECT: usize = 30;

static NUMBER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"[=:(<>,] *['"]?([0-9][0-9_]*)(?:$|[^.0-9_])"#).expect("valid"));

fn neighbours(case: &Case) -> Vec<String> {
    let files = case.analyser.index().files;
    let walk = ignore::WalkBuilder::new(&files.root).require_git(false).build().flatten();
    let mut all: Vec<_> = walk.take(MOST_IN_A_PROJECT + 1).map(|it| paths::below(it.path(), &files.root)).collect();
    if all.len() > MOST_IN_A_PROJECT {
        let folder = files.in_folder(paths::parent(case.at.path()));
        all = if folder.len() > MOST_IN_A_FOLDER { Vec::new() } else { folder.to_vec() };
    }
    // The numbers in a manifest are versions.
    let manifests = manifest_names(case.at.view.language);
    all.retain(|path| {
        path != case.at.path() && !manifests.contains(&paths::file_name(path)) && files.skip_reason(path).is_none()
    });
    all.sort_unstable();
    all
}

pub fn nearby<'p>(case: &Case<'_, 'p>, proof: &mut Proof<'p>) {
    let (files, own) = (case.analyser.index().files, lengths::own_seconds(case));
    let sources = neighbours(case).into_iter().filter_map(|path| files.read(&path).ok());
    for source in sources.filter(|it| it.text.lines().count() <= SHORT_FILE_LINES) {
        // Code in another language is another program, whose numbers count only where it names them as limits.
        let is_another_program = Language::of_path(&source.path).is_some_and(|it| it != case.at.view.language);
        for (at, line) in source.text.lines().enumerate() {
            let numbers = NUMBER.captures_iter(line).filter_map(|found| found[1].replace('_', "").parse::<f64>().ok());
            let units = || [1.0, 1e-3].into_iter().chain(WORDS.unit_in(line));
            let plain = numbers.filter(|&it| it > 1.0).flat_map(|number| units().map(move |unit| number * unit));
            let seconds: Vec<_> = plain.chain(prose::seconds_in(line).map(|found| found.0)).collect();
            let (is_a_minimum, is_a_timeout) = (CAUTIONS.minimums.is_in(line), WORDS.role.timeouts.is_in(line));
            let is_a_bound = (is_a_timeout || lengths::is_a_bound(line)) && line.contains(['=', ':']);
            let weight = if is_a_bound { Weight::Sign } else { Weight::Hint };
            let covers_the_attempts = || {
                case.is_retry()
                    && is_a_bound
                    && (is_a_timeout || !is_another_program)
                    && !is_a_minimum
                    && (own.is_empty() && is_a_timeout && !line.contains('(') && !seconds.is_empty()
                        || lengths::may_limit_the_attempts(&own, &seconds))
            };
            let shown_by = format!("{}:{}", source.path, at + 1);
            match lengths::compare(&own, &seconds) {
                Some(Lies::JustBelow | Lies::Equal) if is_a_minimum => proof.at_least(shown_by, Weight::Sign),
                Some(Lies::JustAbove) if is_a_bound || !is_another_program => proof.at_most(shown_by, weight),
                Some(Lies::Equal) if is_a_bound => proof.at_most(shown_by, weight),
                Some(Lies::JustBelow) if is_a_timeout && case.is_retry() || line.contains(" < ") => {
                    proof.at_least(shown_by, Weight::Hint)
                }
                None if covers_the_attempts() => proof.at_most(shown_by, weight),
                _ => {}
            }
        }
    }
}

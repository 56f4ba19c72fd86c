//! Bounds that no call leads to: the other side's constants, and deployment files, in a small folder.

use std::sync::LazyLock;

use regex::Regex;

use super::lengths::{self, Lies};
use super::surroundings::SHORT_FILE_LINES;
use super::{Case, Proof, Weight, prose};
use crate::models::{CAUTIONS, WORDS};
use crate::paths;

/// A folder with more files holds things that have nothing to do with each other.
const MOST_FILES: usize = 8;

static NUMBER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[=:(] *['\x22]?([0-9][0-9_]*)").expect("valid"));

pub fn in_the_folder<'p>(case: &Case<'_, 'p>, proof: &mut Proof<'p>) {
    let (files, own) = (case.analyser.index().files, lengths::own_seconds(case));
    let folder = files.in_folder(paths::parent(case.at.path()));
    if own.is_empty() || folder.len() > MOST_FILES {
        return;
    }
    let others = folder.iter().filter(|path| *path != case.at.path() && files.skip_reason(path).is_none());
    for source in
        others.filter_map(|path| files.read(path).ok()).filter(|it| it.text.lines().count() <= SHORT_FILE_LINES)
    {
        for (at, line) in source.text.lines().enumerate() {
            let is_a_minimum = CAUTIONS.minimums.is_in(line);
            let names_a_bound = lengths::is_a_bound(line) || !case.is_retry() && WORDS.role.timeouts.is_in(line);
            if !names_a_bound || !line.contains(['=', ':']) {
                continue;
            }
            let numbers = NUMBER.captures_iter(line).filter_map(|found| found[1].replace('_', "").parse::<f64>().ok());
            let units = || [1.0, 1e-3].into_iter().chain(WORDS.unit_in(line));
            let plain = numbers.flat_map(|number| units().map(move |unit| number * unit));
            let seconds: Vec<_> = plain.chain(prose::seconds_in(line).map(|found| found.0)).collect();
            let shown_by = format!("{}:{}", source.path, at + 1);
            match lengths::compare(&own, &seconds) {
                Some(Lies::JustBelow | Lies::Equal) if is_a_minimum => proof.at_least(shown_by, Weight::Sign),
                Some(Lies::JustAbove | Lies::Equal) => proof.at_most(shown_by, Weight::Sign),
                _ => {}
            }
        }
    }
}

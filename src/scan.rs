//! Checks the named files and folders of one project.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use crate::check::{self, Judged};
use crate::finding::Problem;
use crate::gaps::{Gaps, Unread};
use crate::language::Language;
use crate::settings::Settings;
use crate::source::Place;
use crate::wait::Found;
use crate::workspace::{Files, Overlay, ReadError, Request, SkipReason, Skipped};
use crate::{analysis, budget, parallel, paths};

/// Everything is sorted by path, and paths are relative to `root`.
#[derive(Debug, Default)]
pub struct Scan {
    pub root: PathBuf,
    pub checked: Vec<String>,
    /// Unless the settings ask for an audit, only the waits with a finding, notes included.
    pub waits: Vec<Judged>,
    pub directives: Vec<Place>,
    pub problems: Vec<Problem>,
    pub skipped: Vec<Skipped>,
    pub gaps: Gaps,
    /// Repositories found inside the named folders. They are projects of their own, still to be scanned.
    pub nested: Vec<Request>,
}

impl Scan {
    /// Keeps what was found in some files only.
    pub fn retain(&mut self, is_kept: impl Fn(&str) -> bool) {
        self.checked.retain(|path| is_kept(path));
        self.waits.retain(|judged| is_kept(&judged.wait.place.source.path));
        self.directives.retain(|place| is_kept(&place.source.path));
        self.problems.retain(|problem| is_kept(&problem.path));
        self.skipped.retain(|skipped| is_kept(&skipped.path));
        self.gaps.unread.retain(|file| is_kept(&file.path));
    }

    /// Adds what was found in other files of the same project.
    pub fn absorb(&mut self, other: Self) {
        self.checked.extend(other.checked);
        self.waits.extend(other.waits);
        self.directives.extend(other.directives);
        self.problems.extend(other.problems);
        self.skipped.extend(other.skipped);
        self.gaps.unread.extend(other.gaps.unread);
        self.sort();
    }

    fn sort(&mut self) {
        self.checked.sort_unstable();
        self.checked.dedup();
        self.waits.sort_by(|a, b| {
            (&a.wait.place.source.path, a.wait.place.span).cmp(&(&b.wait.place.source.path, b.wait.place.span))
        });
        self.directives.sort_by(|a, b| (&a.source.path, a.span).cmp(&(&b.source.path, b.span)));
        self.problems.sort_unstable();
        self.problems.dedup();
        self.skipped.sort_unstable();
        self.skipped.dedup();
        self.gaps.unread.sort_unstable();
    }
}

/// Told how many files there are to check, and when each is done.
pub trait Progress: Sync {
    fn add(&self, _files: usize) {}
    fn advance(&self) {}
}

impl Progress for () {}

#[derive(Default)]
struct Named {
    files: BTreeSet<String>,
    folders: Vec<String>,
}

pub fn scan(request: &Request, settings: &Settings, overlay: &Overlay, progress: &dyn Progress) -> Scan {
    let mut scan = Scan { root: request.root.clone(), ..Scan::default() };
    for (base, named) in by_base(request, settings, &mut scan.skipped) {
        let files = Files::new(&request.root, &base, settings, overlay);
        let walked = walked(&files, &named, &mut scan);
        check_all(&files, &named.files, &walked, progress, &mut scan);
        if named.folders.iter().any(String::is_empty) {
            let checked = scan.checked.iter().filter_map(|path| Language::of_path(path)).count();
            scan.gaps.bulk = files.bulk_of(&scan.skipped, checked);
        }
    }
    scan.sort();
    scan
}

/// The files that a scan would open.
pub fn files_asked_for(request: &Request, settings: &Settings, overlay: &Overlay) -> Vec<String> {
    let in_base = |(base, named): (String, Named)| {
        let files = Files::new(&request.root, &base, settings, overlay);
        let walked = walked(&files, &named, &mut Scan::default());
        Vec::from_iter(walked.into_iter().map(str::to_owned).chain(named.files))
    };
    by_base(request, settings, &mut Vec::new()).into_iter().flat_map(in_base).collect()
}

/// A skipped or ignored folder that is named outright is scanned as a tree of its own.
fn by_base(request: &Request, settings: &Settings, skipped: &mut Vec<Skipped>) -> BTreeMap<String, Named> {
    let nothing = Overlay::new();
    let (whole, mut is_ignored) = (Files::new(&request.root, "", settings, &nothing), Files::ignored_in(&request.root));
    let (folders, files): (Vec<_>, Vec<_>) = request.paths.iter().partition(|path| path.is_dir());
    let mut folders: Vec<_> = folders.into_iter().map(|folder| paths::below(folder, &request.root)).collect();
    folders.sort_unstable();
    let mut bases: BTreeMap<String, Named> = BTreeMap::new();
    let base_of =
        |bases: &BTreeMap<String, Named>, path: &str| bases.keys().rfind(|base| paths::is_within(path, base)).cloned();
    for folder in folders {
        let hidden =
            !folder.is_empty() && (whole.skip_reason(&format!("{folder}/.")).is_some() || is_ignored(&folder, true));
        let outer = base_of(&bases, &folder).filter(|base| !base.is_empty());
        bases
            .entry(outer.unwrap_or_else(|| if hidden { folder.clone() } else { String::new() }))
            .or_default()
            .folders
            .push(folder);
    }
    for path in files.into_iter().map(|file| paths::below(file, &request.root)) {
        if base_of(&bases, &path).is_some_and(|base| !base.is_empty()) {
            continue;
        }
        let ignored = (!settings.no_exclude && is_ignored(&path, false)).then_some(SkipReason::Ignored);
        match whole.skip_reason(&path).or(ignored) {
            Some(reason) => skipped.push(Skipped { path, reason }),
            None => bases.entry(String::new()).or_default().files.extend([path]),
        }
    }
    bases
}

/// The files in the named folders, sorted, without those that are named themselves.
fn walked<'f>(files: &'f Files, named: &Named, scan: &mut Scan) -> Vec<&'f str> {
    let (folders, mut walked) = (&named.folders, Vec::new());
    if !folders.is_empty() {
        let (listing, wanted) =
            (files.listing(), |path: &str| folders.iter().any(|folder| paths::is_within(path, folder)));
        walked.extend(listing.files.iter().map(String::as_str).filter(|it| wanted(it) && !named.files.contains(*it)));
        scan.skipped.extend(listing.skipped.iter().filter(|skipped| wanted(&skipped.path)).cloned());
        scan.problems.extend(listing.problems.iter().filter(|problem| wanted(&problem.path)).cloned());
        let nested = listing.nested.iter().filter(|folder| wanted(folder)).map(|folder| files.root.join(folder));
        scan.nested.extend(nested.map(|root| Request { paths: vec![root.clone()], root }));
    }
    walked
}

fn check_all(files: &Files, named: &BTreeSet<String>, walked: &[&str], progress: &dyn Progress, scan: &mut Scan) {
    let targets = Vec::from_iter(named.iter().map(String::as_str).chain(walked.iter().copied()));
    progress.add(targets.len());
    let analyser = analysis::Analyser::new(files, walked);
    let outcomes = parallel::map(files.settings.threads, &targets, |path| {
        let outcome = surviving_panics(|| match files.language(path) {
            Some(language) => check::source_file(&analyser, path, language),
            None => check::schedule_file(&analyser, path),
        });
        progress.advance();
        (outcome, files.unread_language(path))
    });
    for (path, (outcome, unread)) in targets.into_iter().map(str::to_owned).zip(outcomes) {
        let unread = unread.map(|language| Unread { path: path.clone(), language, is_named: named.contains(&path) });
        scan.gaps.unread.extend(unread);
        match outcome {
            Ok(checked) => {
                scan.waits.extend(checked.waits);
                scan.directives.extend(checked.directives);
                scan.problems
                    .extend(checked.problems.into_iter().map(|message| Problem { path: path.clone(), message }));
                for package in checked.unmodelled {
                    *scan.gaps.unmodelled.entry(package).or_default() += 1;
                }
                scan.checked.push(path);
            }
            Err(ReadError::Foreign) => {}
            Err(ReadError::Skipped(reason)) => scan.skipped.push(Skipped { path, reason }),
            Err(error) => scan.problems.push(Problem { path, message: error.to_string() }),
        }
    }
}

fn surviving_panics(check: impl FnOnce() -> Result<Found<Judged>, ReadError>) -> Result<Found<Judged>, ReadError> {
    catch_unwind(AssertUnwindSafe(|| budget::within(check)?)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(ReadError::Bug(message.unwrap_or("no message").to_owned()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_problem_that_blames_the_tool() {
        let error = surviving_panics(|| panic!("index out of range")).unwrap_err();
        assert_eq!(error.to_string(), "hit a bug in jitterlint, please report it: index out of range");
    }
}

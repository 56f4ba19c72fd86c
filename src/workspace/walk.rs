//! Lists a project's files, honouring `.gitignore`.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use ignore::{DirEntry, WalkBuilder, WalkState};

use super::skip::{Skipped, Skips};
use crate::finding::Problem;
use crate::language::Language;
use crate::paths;

#[derive(Debug, Default)]
pub struct Listing {
    /// Sorted.
    pub files: Vec<String>,
    /// The real location of each file whose name is not UTF-8.
    pub misnamed: Vec<(String, PathBuf)>,
    pub skipped: Vec<Skipped>,
    /// Repositories inside this one, which are projects of their own.
    pub nested: Vec<String>,
    pub problems: Vec<Problem>,
}

fn walker(folder: &Path) -> WalkBuilder {
    let mut builder = WalkBuilder::new(folder);
    builder.hidden(false).parents(false).git_global(false).require_git(false);
    builder
}

/// Tells whether `.gitignore` hides a path below `root`, without walking.
pub fn ignored_in(root: &Path) -> impl FnMut(&str, bool) -> bool + use<> {
    let mut matchers = walker(root).build_matchers();
    move |path, is_folder| matchers.iter_mut().any(|matcher| matcher.matched(path, is_folder).is_ignore())
}

/// The source files below a folder, counted up to `most`.
pub fn count_sources(folder: &Path, most: usize) -> usize {
    let entries = walker(folder).parents(true).build().flatten();
    entries.filter(|entry| Language::of_path(&entry.file_name().to_string_lossy()).is_some()).take(most).count()
}

pub fn list(root: &Path, base: &str, skips: &Skips) -> Listing {
    let shared = Mutex::new(Listing::default());
    let lock = || shared.lock().expect("no walker panics");
    walker(&root.join(base)).threads(skips.settings.threads).build_parallel().run(|| {
        Box::new(|entry| match entry {
            Ok(entry) if entry.depth() == 0 => WalkState::Continue,
            Ok(entry) => visit(&entry, root, skips, lock),
            Err(error) => {
                lock().problems.push(problem(&error, root));
                WalkState::Continue
            }
        })
    });
    let mut listing = std::mem::take(&mut *lock());
    listing.files.sort_unstable();
    listing.nested.sort_unstable();
    listing
}

fn visit<'l>(
    entry: &DirEntry,
    root: &Path,
    skips: &Skips,
    lock: impl Fn() -> std::sync::MutexGuard<'l, Listing>,
) -> WalkState {
    let path = paths::below(entry.path(), root);
    let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
    // A link's target is checked where it really is, or is not this project's.
    if entry.file_name() == ".git" || entry.path_is_symlink() {
        return WalkState::Skip;
    }
    if let Some(reason) = skips.by_name(&path, is_folder) {
        lock().skipped.push(Skipped { path: if is_folder { path + "/" } else { path }, reason });
        return WalkState::Skip;
    }
    if is_folder && entry.path().join(".git").exists() {
        lock().nested.push(path);
        return WalkState::Skip;
    }
    if !is_folder {
        let mut listing = lock();
        if entry.path().to_str().is_none() {
            listing.misnamed.push((path.clone(), entry.path().to_owned()));
        }
        listing.files.push(path);
    }
    WalkState::Continue
}

fn problem(error: &ignore::Error, root: &Path) -> Problem {
    match error {
        ignore::Error::WithDepth { err, .. } => problem(err, root),
        ignore::Error::WithPath { path, err } => {
            Problem { path: paths::below(path, root), message: format!("cannot be listed: {err}") }
        }
        other => Problem { path: ".".into(), message: other.to_string() },
    }
}

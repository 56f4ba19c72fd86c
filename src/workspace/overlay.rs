//! What stands in for the disk: text that is not saved, and what earlier scans learnt.

use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use rustc_hash::FxHashMap;

use super::walk::Listing;

/// Enough for every file that the waits of a few open files lead into.
const KEPT_PARSES: usize = 256;

/// Paths are relative to the project's root. All scans through one overlay must skip the same files.
#[derive(Default)]
pub struct Overlay {
    texts: BTreeMap<String, String>,
    listings: Mutex<BTreeMap<PathBuf, Arc<Listing>>>,
    memory: Option<Mutex<Memory>>,
}

type Shared = Arc<dyn Any + Send + Sync>;

#[derive(Default)]
struct Memory {
    digests: FxHashMap<String, Vec<(TypeId, Shared)>>,
    surveys: FxHashMap<TypeId, Shared>,
    /// The one that was used last comes last.
    parses: Vec<(String, Option<Stamp>, Shared)>,
}

/// Differs once a file is saved again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp(SystemTime, u64);

impl Stamp {
    pub fn of(file: &Path) -> Option<Self> {
        let metadata = file.metadata().ok()?;
        Some(Self(metadata.modified().ok()?, metadata.len()))
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Overlay {
    pub fn new() -> Self {
        Self::default()
    }

    /// One that spares each scan the work that earlier ones did on unchanged files.
    pub fn remembering() -> Self {
        Self { memory: Some(Mutex::default()), ..Self::default() }
    }

    pub fn get(&self, path: &str) -> Option<&String> {
        self.texts.get(path)
    }

    pub fn paths(&self) -> impl Iterator<Item = &String> {
        self.texts.keys()
    }

    /// With no text, the file on disk counts again.
    pub fn set(&mut self, path: &str, text: Option<String>) {
        match text {
            Some(text) => self.texts.insert(path.to_owned(), text),
            None => self.texts.remove(path),
        };
        if let Some(mut memory) = self.memory.as_ref().map(lock) {
            memory.digests.remove(path);
            memory.parses.retain(|(parsed, ..)| parsed != path);
            let lists_it = |listing: &Arc<Listing>| listing.files.binary_search_by(|it| it.as_str().cmp(path)).is_ok();
            if !lock(&self.listings).values().any(lists_it) {
                memory.surveys.clear();
            }
        }
    }

    pub fn forget_digests(&mut self, may_have_changed: impl Fn(&str) -> bool) {
        if let Some(mut memory) = self.memory.as_ref().map(lock) {
            memory.digests.retain(|path, _| !may_have_changed(path));
        }
    }

    pub fn forget_listings(&mut self) {
        lock(&self.listings).clear();
        if let Some(mut memory) = self.memory.as_ref().map(lock) {
            memory.surveys.clear();
        }
    }

    pub(super) fn listing(&self, folder: PathBuf, walk: impl FnOnce() -> Listing) -> Arc<Listing> {
        Arc::clone(lock(&self.listings).entry(folder).or_insert_with(|| Arc::new(walk())))
    }

    /// Something small that is made from one file's text alone. It is kept until it is forgotten.
    pub fn digest<T: Any + Send + Sync>(&self, path: &str, make: impl FnOnce() -> T) -> Arc<T> {
        let Some(memory) = &self.memory else { return Arc::new(make()) };
        let kind = TypeId::of::<T>();
        let known = lock(memory).digests.get(path).and_then(|all| all.iter().find(|it| it.0 == kind).cloned());
        known.and_then(|(_, digest)| digest.downcast().ok()).unwrap_or_else(|| {
            let digest = Arc::new(make());
            lock(memory).digests.entry(path.to_owned()).or_default().push((kind, digest.clone()));
            digest
        })
    }

    /// The slot for something that is made from all skipped files, such as the tests. It is the same one until one of
    /// those is edited, or the listings are forgotten.
    pub fn survey_of_skipped<T: Any + Default + Send + Sync>(&self) -> Arc<T> {
        let Some(memory) = &self.memory else { return Arc::default() };
        let slot = lock(memory).surveys.entry(TypeId::of::<T>()).or_insert_with(|| Arc::<T>::default()).clone();
        slot.downcast().unwrap_or_default()
    }

    /// The slot for a file's parse: the same one while the file is unchanged, and among those used last.
    pub(super) fn parse_slot<T: Any + Default + Send + Sync>(&self, root: &Path, path: &str) -> Arc<T> {
        let Some(memory) = &self.memory else { return Arc::default() };
        let (stamp, parses) = (Stamp::of(&root.join(path)), &mut lock(memory).parses);
        let known = parses.iter().position(|(parsed, ..)| parsed == path).map(|at| parses.remove(at));
        let current = known.filter(|(_, then, _)| *then == stamp).and_then(|(.., slot)| slot.downcast().ok());
        let slot: Arc<T> = current.unwrap_or_default();
        if parses.len() == KEPT_PARSES {
            parses.remove(0);
        }
        parses.push((path.to_owned(), stamp, slot.clone()));
        slot
    }
}

impl FromIterator<(String, String)> for Overlay {
    fn from_iter<I: IntoIterator<Item = (String, String)>>(texts: I) -> Self {
        Self { texts: texts.into_iter().collect(), ..Self::default() }
    }
}

impl<const N: usize> From<[(String, String); N]> for Overlay {
    fn from(texts: [(String, String); N]) -> Self {
        texts.into_iter().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_parses_that_were_used_last_are_kept() {
        let (overlay, root) = (Overlay::remembering(), Path::new("/nonexistent"));
        let [busy, idle] = ["busy", "idle"].map(|path| Arc::downgrade(&overlay.parse_slot::<u8>(root, path)));
        for number in 0..KEPT_PARSES {
            overlay.parse_slot::<u8>(root, &number.to_string());
            overlay.parse_slot::<u8>(root, "busy");
        }
        assert_eq!((busy.strong_count(), idle.strong_count()), (1, 0));
    }

    #[test]
    fn a_survey_outlasts_only_the_edits_of_listed_files() {
        let mut overlay = Overlay::remembering();
        overlay.listing(PathBuf::new(), || Listing { files: vec!["a.py".into()], ..Listing::default() });
        let survives = |overlay: &mut Overlay, change: fn(&mut Overlay)| {
            let survey = Arc::downgrade(&overlay.survey_of_skipped::<u8>());
            change(overlay);
            survey.strong_count() > 0
        };
        assert!(survives(&mut overlay, |it| it.set("a.py", Some(String::new()))));
        assert!(!survives(&mut overlay, |it| it.set("test_a.py", Some(String::new()))));
        assert!(!survives(&mut overlay, Overlay::forget_listings));
    }

    #[test]
    fn new_text_drops_what_was_made_from_the_old() {
        let (mut overlay, root) = (Overlay::remembering(), Path::new("/nonexistent"));
        let parse = Arc::downgrade(&overlay.parse_slot::<u8>(root, "a"));
        assert_eq!([1, 2].map(|value| *overlay.digest("a", || value)), [1, 1]);
        overlay.set("a", Some(String::new()));
        assert_eq!((*overlay.digest("a", || 3), parse.strong_count()), (3, 0));
    }
}

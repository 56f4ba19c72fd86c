//! Finds the files that hold a word, without keeping the whole project's text.

use std::cmp::Reverse;
use std::hash::BuildHasher;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use super::shape::{Shape, is_word_byte};
use super::{Index, Memo};
use crate::language::Language;
use crate::source::Source;
use crate::substring::Substring;
use crate::{frontend, parallel, paths};

/// A Bloom filter of a file's identifiers, about a sixteenth of its size.
#[derive(Debug, Default)]
pub struct Sketch(Box<[u64]>);

const TEXT_BYTES_PER_SLOT: usize = 128;
const KEPT_TEXT_BYTES: usize = 8 << 20;

const IN_WORD: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < table.len() {
        table[byte] = is_word_byte(byte as u8);
        byte += 1;
    }
    table
};

fn fingerprint(word: &[u8]) -> u64 {
    rustc_hash::FxBuildHasher.hash_one(word).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// Finds the edges of words in a mask of 64 bytes at a time, since a branch for each byte is mostly mispredicted.
fn for_each_word(text: &[u8], mut visit: impl FnMut(&[u8])) {
    let mut start = None;
    for (index, block) in text.chunks(64).enumerate() {
        let in_word =
            block.iter().enumerate().fold(0, |mask, (at, &byte)| mask | u64::from(IN_WORD[usize::from(byte)]) << at);
        let mut edges: u64 = in_word ^ (in_word << 1 | u64::from(start.is_some()));
        while edges != 0 {
            let at = index * 64 + edges.trailing_zeros() as usize;
            match start.take() {
                Some(start) => visit(&text[start..at]),
                None => start = Some(at),
            }
            edges &= edges - 1;
        }
    }
    start.into_iter().for_each(|start| visit(&text[start..]));
}

impl Sketch {
    pub fn of(text: &str) -> Self {
        let mut sketch = Self(vec![0; text.len() / TEXT_BYTES_PER_SLOT + 4].into());
        for_each_word(text.as_bytes(), |word| {
            let (slot, bits) = sketch.position(fingerprint(word));
            sketch.0[slot] |= bits;
        });
        sketch
    }

    fn position(&self, hash: u64) -> (usize, u64) {
        let bits = (0..5).fold(0, |bits, step| bits | 1 << ((hash >> (6 * step + 2)) & 63));
        ((((hash >> 32) * self.0.len() as u64) >> 32) as usize, bits)
    }

    fn may_hold(&self, hash: u64) -> bool {
        let (slot, bits) = self.position(hash);
        self.0.get(slot).is_some_and(|held| held & bits == bits)
    }
}

type Sketched<'p> = (&'p str, Arc<Sketch>);

#[derive(Default)]
pub(super) struct Sketches<'p> {
    by_file: Memo<&'p str, Arc<Sketch>>,
    by_language: [OnceLock<Vec<Sketched<'p>>>; Language::ALL.len()],
}

/// A file, and the length of the part that would be parsed.
type Text = (Arc<Source>, usize);

/// Searches come back to the same few files, so the first ones that they read are kept.
#[derive(Default)]
pub(super) struct Texts {
    by_file: Mutex<FxHashMap<String, Text>>,
    bytes: AtomicUsize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Query {
    pub language: Language,
    pub word: String,
    pub shape: Shape,
    /// The file must also mention one of these, if there are any.
    pub with: Vec<String>,
    /// Only the files directly in this folder.
    pub folder: Option<String>,
}

impl Query {
    pub fn new(language: Language, word: &str, shape: Shape) -> Self {
        Self { language, word: word.trim_start_matches('#').to_owned(), shape, with: Vec::new(), folder: None }
    }

    pub fn with(self, words: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { with: words.into_iter().map(Into::into).collect(), ..self }
    }

    pub fn in_folder(self, folder: &str) -> Self {
        Self { folder: Some(folder.to_owned()), ..self }
    }
}

impl<'p> Index<'p> {
    /// Runs `look` on the part of a source file that would be parsed.
    pub fn with_text<T>(&self, path: &str, language: Language, look: impl FnOnce(&str) -> T) -> Option<T> {
        let kept = || self.texts.by_file.lock().unwrap_or_else(PoisonError::into_inner);
        let known = kept().get(path).cloned();
        let (source, length) = known.or_else(|| {
            let text = self.read(path, language)?;
            if self.texts.bytes.fetch_add(text.0.text.len(), Ordering::Relaxed) < KEPT_TEXT_BYTES {
                kept().insert(path.to_owned(), text.clone());
            }
            Some(text)
        })?;
        Some(look(source.text.substring(..length)))
    }

    fn read(&self, path: &str, language: Language) -> Option<Text> {
        let source = self.files.read_code(path).ok()?;
        let length = frontend::live_text(&source.text, language, self.files.inline_tests()).len();
        Some((source, length))
    }

    /// Keeps the sketch of a file that was read for another purpose.
    pub fn remember(&self, path: &'p str, text: &str) {
        self.sketches.by_file.get(&path, || Arc::new(Sketch::of(text)));
    }

    fn sketch(&self, path: &'p str, language: Language) -> Sketched<'p> {
        let sketch = || self.read(path, language).map(|(source, length)| Sketch::of(source.text.substring(..length)));
        (path, self.sketches.by_file.get(&path, || self.files.overlay.digest(path, || sketch().unwrap_or_default())))
    }

    fn sketches(&self, language: Language) -> &[Sketched<'p>] {
        self.sketches.by_language[language as usize].get_or_init(|| {
            let all = self.files.listing().files.iter().map(String::as_str);
            let paths: Vec<_> = all.filter(|path| Language::of_path(path) == Some(language)).collect();
            parallel::map(self.files.settings.threads, &paths, |path| self.sketch(path, language))
        })
    }

    /// The files that fit, sorted.
    pub fn search(&self, query: &Query) -> Arc<[&'p str]> {
        self.searches.get(query, || {
            let nearby: Vec<_>;
            let candidates = match &query.folder {
                None => self.sketches(query.language),
                Some(folder) => {
                    let is_live = |path: &&String| {
                        Language::of_path(path) == Some(query.language) && self.files.skip_reason(path).is_none()
                    };
                    nearby = self
                        .files
                        .in_folder(folder)
                        .iter()
                        .filter(is_live)
                        .map(|path| self.sketch(path, query.language))
                        .collect();
                    &nearby
                }
            };
            let word = fingerprint(query.word.as_bytes());
            let with: Vec<_> = query.with.iter().map(|word| fingerprint(word.as_bytes())).collect();
            let may_fit = |sketch: &Sketch| {
                sketch.may_hold(word) && (with.is_empty() || with.iter().any(|&word| sketch.may_hold(word)))
            };
            let fits = |text: &str| {
                query.shape.occurs(text, &query.word)
                    && (with.is_empty() || query.with.iter().any(|word| Shape::Mention.occurs(text, word)))
            };
            let likely = candidates.iter().filter(|(_, sketch)| may_fit(sketch)).map(|&(path, _)| path);
            likely.filter(|path| self.with_text(path, query.language, fits) == Some(true)).collect()
        })
    }

    /// The files other than `origin` that fit, nearest to it first.
    pub fn search_near(&self, origin: &str, query: &Query) -> Vec<&'p str> {
        let mut found: Vec<_> = self.search(query).iter().copied().filter(|path| *path != origin).collect();
        found.sort_by_cached_key(|path| Reverse(paths::closeness(path, origin)));
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_found_across_blocks() {
        let mut random = fastrand::Rng::with_seed(7);
        for length in 0..300 {
            let text: Vec<_> = (0..length).map(|_| b"ab_ ."[random.usize(..5)]).collect();
            let mut found = Vec::new();
            for_each_word(&text, |word| found.push(word.to_vec()));
            assert_eq!(found, Vec::from_iter(text.split(|&byte| !is_word_byte(byte)).filter(|word| !word.is_empty())));
        }
    }
}

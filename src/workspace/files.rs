//! One project's files. Each is read and parsed when first needed, once, and shared between threads.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use elsa::sync::FrozenMap;

use super::Overlay;
use super::skip::{self, SkipReason, Skipped, Skips};
use super::walk::{self, Listing};
use crate::budget::Exhausted;
use crate::frontend::{self, InlineTests, ParseError};
use crate::language::{self, Language};
use crate::settings::Settings;
use crate::source::{self, Source};
use crate::view::View;
use crate::{limits, paths};

#[derive(Clone, Debug, thiserror::Error)]
pub enum ReadError {
    #[error("cannot be read: {0}")]
    Io(String),
    #[error("is not a regular file")]
    Special,
    #[error("is larger than the limit of {} MiB", limits::FILE_BYTES >> 20)]
    TooLarge,
    #[error("holds NUL bytes: it is binary, or UTF-16 and should be saved as UTF-8")]
    Binary,
    #[error(transparent)]
    Parse(#[from] ParseError),
    #[error(transparent)]
    Exhausted(#[from] Exhausted),
    #[error("is skipped as {} code", .0.name())]
    Skipped(SkipReason),
    #[error("is in no language that is checked")]
    Foreign,
    #[error("hit a bug in jitterlint, please report it: {0}")]
    Bug(String),
}

impl From<std::io::Error> for ReadError {
    fn from(error: std::io::Error) -> Self {
        Self::Io(error.kind().to_string())
    }
}

/// Text may have a NUL in a string. In UTF-16, every second byte of it is one.
fn is_binary(bytes: &[u8]) -> bool {
    let nuls = memchr::memchr_iter(0, bytes).count();
    nuls > 0 && (nuls > bytes.len() / 4 || std::str::from_utf8(bytes).is_err())
}

type Parsed = OnceLock<Result<View, ReadError>>;

pub struct Files<'s> {
    pub root: Arc<Path>,
    /// The folder below which skips apply: the root, or a skipped folder that was named outright.
    pub base: String,
    pub settings: &'s Settings,
    pub overlay: &'s Overlay,
    skips: Skips<'s>,
    listing: OnceLock<Arc<Listing>>,
    opened: FrozenMap<String, Arc<Parsed>>,
    folders: FrozenMap<String, Vec<String>>,
}

impl<'s> Files<'s> {
    pub fn new(root: &Path, base: &str, settings: &'s Settings, overlay: &'s Overlay) -> Self {
        let (opened, folders) = (FrozenMap::new(), FrozenMap::new());
        let (skips, listing) = (Skips::new(root, settings), OnceLock::new());
        Self { root: root.into(), base: base.to_owned(), settings, overlay, skips, listing, opened, folders }
    }

    /// Every file that is not skipped by name. The first call walks the project.
    pub fn listing(&self) -> &Listing {
        let walk = || walk::list(&self.root, &self.base, &self.skips);
        self.listing.get_or_init(|| self.overlay.listing(self.root.join(&self.base), walk))
    }

    /// The largest of these skipped folders, if together they hold more source files than were `checked`.
    pub fn bulk_of(&self, skipped: &[Skipped], checked: usize) -> Option<Skipped> {
        // Tests often outnumber the code that they test, and the user knows what the configuration excludes.
        let is_unexpected = |reason| !matches!(reason, SkipReason::Test | SkipReason::Excluded);
        let folders = skipped.iter().filter(|it| it.path.ends_with('/') && is_unexpected(it.reason));
        let sizes = Vec::from_iter(folders.map(|it| (walk::count_sources(&self.root.join(&it.path), checked + 1), it)));
        let is_most = sizes.iter().map(|(size, _)| size).sum::<usize>() > checked;
        sizes.into_iter().max().filter(|_| is_most).map(|(_, folder)| folder.clone())
    }

    /// Why a file is skipped for its path.
    pub fn skip_reason(&self, path: &str) -> Option<SkipReason> {
        self.skips.by_path(path, if paths::is_within(path, &self.base) { &self.base } else { "" })
    }

    pub fn ignored_in(root: &Path) -> impl FnMut(&str, bool) -> bool + use<> {
        walk::ignored_in(root)
    }

    /// The paths of the files directly in a folder, sorted, skipped ones included.
    pub fn in_folder(&self, folder: &str) -> &[String] {
        self.folders.get(folder).unwrap_or_else(|| {
            let entries = std::fs::read_dir(self.root.join(folder)).into_iter().flatten().flatten();
            let files = entries.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_dir()));
            let mut found: Vec<_> =
                files.map(|entry| paths::join(folder, &entry.file_name().to_string_lossy())).collect();
            found.extend(self.overlay.paths().filter(|path| paths::parent(path) == folder).cloned());
            found.sort_unstable();
            found.dedup();
            self.folders.insert(folder.to_owned(), found)
        })
    }

    pub fn exists(&self, path: &str) -> bool {
        self.in_folder(paths::parent(path)).binary_search_by(|file| file.as_str().cmp(path)).is_ok()
    }

    pub fn is_folder(&self, path: &str) -> bool {
        self.root.join(path).is_dir()
    }

    fn location(&self, path: &str) -> PathBuf {
        let misnamed = path
            .contains(char::REPLACEMENT_CHARACTER)
            .then(|| self.listing().misnamed.iter().find(|(name, _)| name == path));
        misnamed.flatten().map_or_else(|| self.root.join(path), |(_, location)| location.clone())
    }

    /// Opening a FIFO would block, so the kind of file is checked first.
    fn open(&self, path: &str) -> Result<(std::fs::File, u64), ReadError> {
        let location = self.location(path);
        let metadata = std::fs::metadata(&location)?;
        if !metadata.is_file() {
            return Err(ReadError::Special);
        }
        Ok((std::fs::File::open(location)?, metadata.len()))
    }

    /// Reads a file anew. Nothing is kept.
    pub fn read(&self, path: &str) -> Result<Arc<Source>, ReadError> {
        let text = match self.overlay.get(path) {
            Some(text) if text.len() as u64 > limits::FILE_BYTES => return Err(ReadError::TooLarge),
            Some(text) => text.clone(),
            None => {
                let (file, length) = self.open(path)?;
                if length > limits::FILE_BYTES {
                    return Err(ReadError::TooLarge);
                }
                let mut bytes = Vec::with_capacity(length as usize);
                file.take(length).read_to_end(&mut bytes)?;
                if is_binary(&bytes) {
                    return Err(ReadError::Binary);
                }
                source::decode(bytes)
            }
        };
        Ok(Arc::new(Source::new(Arc::clone(&self.root), path.to_owned(), text)))
    }

    /// The program named on the `#!` line of a file that has no extension.
    pub fn interpreter(&self, path: &str) -> Option<String> {
        if !paths::extension(path).is_empty() {
            return None;
        }
        if let Some(text) = self.overlay.get(path) {
            return language::interpreter(text).map(str::to_owned);
        }
        let mut head = Vec::new();
        self.open(path).ok()?.0.take(128).read_to_end(&mut head).ok()?;
        language::interpreter(&source::decode(head)).map(str::to_owned)
    }

    pub fn language(&self, path: &str) -> Option<Language> {
        Language::of_path(path).or_else(|| Language::of_interpreter(&self.interpreter(path)?))
    }

    /// The language of a source file that no frontend reads.
    pub fn unread_language(&self, path: &str) -> Option<&'static str> {
        language::unread_of_path(path).or_else(|| language::unread_of_interpreter(&self.interpreter(path)?))
    }

    pub fn inline_tests(&self) -> InlineTests {
        if self.settings.no_exclude { InlineTests::Keep } else { InlineTests::Skip }
    }

    /// Reads source code, unless its text shows that it is skipped.
    pub fn read_code(&self, path: &str) -> Result<Arc<Source>, ReadError> {
        let source = self.read(path)?;
        skip::by_text(path, &source.text, self.settings).map_or(Ok(source), |reason| Err(ReadError::Skipped(reason)))
    }

    /// Parses a file anew. Nothing is kept.
    pub fn parse(&self, path: &str) -> Result<View, ReadError> {
        let language = self.language(path).ok_or(ReadError::Foreign)?;
        let source = self.read_code(path)?;
        let view = frontend::parse(&source, language, self.inline_tests());
        let is_whole = view.as_ref().is_ok_and(|view| view.facts.errors.is_empty());
        if !is_whole && source.text.contains('\0') { Err(ReadError::Binary) } else { Ok(view?) }
    }

    pub fn view(&self, path: &str) -> Result<&View, &ReadError> {
        let open = || self.opened.insert(path.to_owned(), self.overlay.parse_slot(&self.root, path));
        let slot = self.opened.get(path).unwrap_or_else(open);
        slot.get_or_init(|| self.parse(path)).as_ref()
    }
}

//! The source code beside a configuration file, which may add the jitter that the file lacks.

use std::cell::OnceCell;
use std::sync::Arc;

use crate::paths;
use crate::source::{Place, Source};
use crate::wait::{Answer, Delay};
use crate::workspace::Files;

pub struct Code<'a> {
    files: &'a Files<'a>,
    folder: &'a str,
    with_randomness: OnceCell<Vec<Arc<Source>>>,
}

impl<'a> Code<'a> {
    pub fn beside(files: &'a Files<'a>, path: &'a str) -> Self {
        let sources = paths::ancestors(path).find(|folder| paths::file_name(folder) == "src");
        Self { files, folder: sources.unwrap_or(paths::parent(paths::parent(path))), with_randomness: OnceCell::new() }
    }

    /// An unknown delay, if a file that holds one of `words` also draws a random number.
    pub fn may_jitter(&self, words: &[&str]) -> Option<Answer<Delay>> {
        let mention = self.with_randomness.get_or_init(|| self.read()).iter().find_map(|source| {
            let word = words.iter().find_map(|word| source.text.matches(word).next())?;
            Some(Place::new(source, source.span_of(word)))
        })?;
        Some(Answer::new(Delay::Unknown, Some(mention.says("this code may add jitter"))))
    }

    fn read(&self) -> Vec<Arc<Source>> {
        let is_code = |path: &&String| {
            paths::is_within(path, self.folder) && matches!(&*paths::extension(path), "java" | "kt" | "groovy")
        };
        let draws = regex!(r"Random(?:[^U]|$)|\brandom\(|[jJ]itter(?:[^l]|$)");
        let sources = self.files.listing().files.iter().filter(is_code).filter_map(|path| self.files.read(path).ok());
        sources.filter(|source| draws.is_match(&source.text)).collect()
    }
}

//! The tests that replace the clock or a sleep. No other question leads into tests.

use std::sync::{Arc, LazyLock, OnceLock};

use regex::Regex;

use super::Index;
use crate::language::Language;
use crate::models::CAUTIONS;
use crate::source::Source;
use crate::workspace::SkipReason;
use crate::{parallel, paths};

static FAKE_CLOCK: LazyLock<Regex> = LazyLock::new(|| Regex::new(&CAUTIONS.fake_clocks).expect("every fix reads it"));

#[derive(Default)]
pub(super) struct FakeClocks([OnceLock<Vec<Arc<Source>>>; Language::ALL.len()]);

pub fn fakes_a_clock(text: &str) -> bool {
    FAKE_CLOCK.is_match(text)
}

impl Index<'_> {
    /// Sorted by path.
    pub fn tests_with_fake_clocks(&self, language: Language) -> &[Arc<Source>] {
        self.fake_clocks.0[language as usize].get_or_init(|| {
            let tests = self.files.listing().skipped.iter().filter(|skipped| skipped.reason == SkipReason::Test);
            let walk = |path| ignore::WalkBuilder::new(self.files.root.join(path)).require_git(false).build().flatten();
            let below = tests.flat_map(|skipped| walk(&skipped.path));
            let mut files: Vec<_> = below.map(|entry| paths::below(entry.path(), &self.files.root)).collect();
            files.retain(|path| Language::of_path(path) == Some(language));
            files.sort_unstable();
            let read = |path: &String| self.files.read(path).ok().filter(|source| fakes_a_clock(&source.text));
            parallel::map(self.files.settings.threads, &files, read).into_iter().flatten().collect()
        })
    }
}

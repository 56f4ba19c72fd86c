//! What the scan of one project is told, once flags and configuration are merged.

use std::collections::BTreeMap;

use globset::GlobSet;

use crate::language::Language;
use crate::models::Models;
use crate::population::Population;

#[derive(Clone, Debug)]
pub struct Settings {
    /// Matched against paths below the root, and each folder on the way to them.
    pub exclude: GlobSet,
    /// Check tests, examples, vendored, generated and excluded code too.
    pub no_exclude: bool,
    pub single_instance: GlobSet,
    /// Later ones win.
    pub stated: Vec<Stated>,
    pub models: Models,
    pub fix: FixSettings,
    pub helpers: BTreeMap<Language, Helper>,
    pub depth: Depth,
    /// Off, every source file is parsed. The findings are the same.
    pub prefilter: bool,
    /// Look for syntax errors also in the files that can hold no wait.
    pub strict: bool,
    /// No note will be reported, so none needs a fix.
    pub hides_notes: bool,
    pub threads: usize,
}

/// What the user says of how some paths are run.
#[derive(Clone, Debug)]
pub struct Stated {
    pub paths: GlobSet,
    pub population: Population,
    pub fleet: Option<u32>,
}

impl Settings {
    pub fn stated_for(&self, path: &str) -> Option<&Stated> {
        self.stated.iter().rfind(|stated| stated.paths.is_match(path))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// Stop asking about a wait once it cannot be a finding.
    Findings,
    /// Answer every question for every wait.
    Audit,
}

#[derive(Clone, Copy, Debug)]
pub struct FixSettings {
    pub backoff: BackoffJitter,
    /// How far a period or TTL may stray either way, as a fraction.
    pub spread: f64,
}

/// The project's own function that multiplies a delay by a random factor between two bounds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Helper {
    /// What it is imported from: a module, package or class.
    pub module: String,
    pub name: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum BackoffJitter {
    /// Wait between zero and the computed delay.
    Full,
    /// Wait between half the computed delay and all of it.
    Equal,
}

impl Default for FixSettings {
    fn default() -> Self {
        Self { backoff: BackoffJitter::Full, spread: 0.15 }
    }
}

/// Past this, threads cost more address space for their stacks than they save in time.
const MOST_DEFAULT_THREADS: usize = 16;

impl Default for Settings {
    fn default() -> Self {
        Self {
            exclude: GlobSet::empty(),
            no_exclude: false,
            single_instance: GlobSet::empty(),
            stated: Vec::new(),
            models: Models::default(),
            fix: FixSettings::default(),
            helpers: BTreeMap::new(),
            depth: Depth::Findings,
            prefilter: true,
            strict: false,
            hides_notes: false,
            threads: std::thread::available_parallelism().map_or(1, usize::from).min(MOST_DEFAULT_THREADS),
        }
    }
}

//! What a run yields, as plain data.

use crate::population::{Census, Priority};
use crate::source::{Evidence, Place};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    clap::ValueEnum,
    serde::Serialize,
    serde::Deserialize,
    schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Note,
    Warning,
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

#[derive(Debug)]
pub struct Rule {
    pub id: &'static str,
    pub severity: Severity,
    pub summary: &'static str,
    /// Markdown.
    pub page: &'static str,
    pub cure: Cure,
}

/// What mends a rule's fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cure {
    Jitter,
    Limit,
    StableKey,
    Backoff,
    OneLayer,
}

impl Rule {
    pub fn is_about_jitter(&self) -> bool {
        self.cure == Cure::Jitter
    }
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: &'static Rule,
    pub severity: Severity,
    pub priority: Priority,
    /// What the priority mostly follows from.
    pub population: Census,
    pub place: Place,
    /// The enclosing function, or the job's name.
    pub scope: String,
    pub message: String,
    /// A few words to put under `place`.
    pub label: String,
    /// Most telling first.
    pub evidence: Vec<Evidence>,
    pub fix: Fix,
}

#[derive(Clone, Debug, Default)]
pub struct Fix {
    pub description: String,
    /// The code as it should read, in the user's language and names.
    pub code: String,
    /// They may lie in several files, and never overlap. Two fixes may share an edit, such as an import.
    pub edits: Vec<Edit>,
    /// Why the fix is only suggested.
    pub doubt: Option<String>,
    /// What could not be proved, each as a clause that follows "check that". Any of these makes the fix unsafe.
    pub checks: Vec<String>,
    /// What is left to do after the edit, though nothing breaks without it.
    pub notes: Vec<String>,
    /// The variables that it declares, each with the offset of the function that holds it.
    pub declared: Vec<(u32, String)>,
    /// What it does to the waits, where that is known.
    pub effect: Option<Effect>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    Scales(Spread),
    /// A schedule starts later, by a random time of up to this many seconds.
    Delays(f64),
    /// A schedule gets another fixed minute.
    Moves,
}

/// The ranges of the random numbers that waits are multiplied by.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spread {
    pub first: (f64, f64),
    pub later: (f64, f64),
    /// An instance keeps the number that it drew, as a ticker keeps its period.
    pub is_drawn_once: bool,
}

impl Spread {
    pub const NONE: Self = Self::each((1.0, 1.0));

    pub const fn each(range: (f64, f64)) -> Self {
        Self { first: range, later: range, is_drawn_once: false }
    }
}

/// How far a fix can be trusted, least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Safety {
    /// Never applied.
    Suggestion,
    /// Likely right, but not proved.
    Unsafe,
    Safe,
}

impl Safety {
    pub fn label(self) -> &'static str {
        match self {
            Self::Suggestion => "suggestion",
            Self::Unsafe => "unsafe fix",
            Self::Safe => "safe fix",
        }
    }
}

impl Fix {
    pub fn safety(&self) -> Safety {
        match () {
            () if self.doubt.is_some() || self.edits.is_empty() => Safety::Suggestion,
            () if self.checks.is_empty() => Safety::Safe,
            () => Safety::Unsafe,
        }
    }

    /// Why the fix is not safe.
    pub fn reservation(&self) -> Option<String> {
        let checks = || (!self.checks.is_empty()).then(|| format!("check that {}", self.checks.join("; and that ")));
        self.doubt.clone().or_else(checks)
    }

    /// What its reader should know, a line at a time.
    pub fn remarks(&self) -> Vec<String> {
        match &self.doubt {
            Some(doubt) => vec![format!("not applied by --fix: {doubt}")],
            None => self.checks.iter().map(|check| format!("check that {check}")).chain(self.notes.clone()).collect(),
        }
    }
}

/// Replaces the bytes of `place`; an empty place inserts.
#[derive(Clone, Debug)]
pub struct Edit {
    pub place: Place,
    pub text: String,
}

impl Edit {
    /// Whether one of `edits` already makes this change.
    pub fn is_among(&self, edits: &[Self]) -> bool {
        edits.iter().any(|other| {
            other.place.span == self.place.span
                && other.text == self.text
                && other.place.source.path == self.place.source.path
        })
    }
}

/// Something that kept a file from being checked in full. It never stops the run.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem {
    /// Relative to the project's root.
    pub path: String,
    pub message: String,
}

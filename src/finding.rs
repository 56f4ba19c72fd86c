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
}

impl Fix {
    pub fn is_applicable(&self) -> bool {
        self.doubt.is_none() && !self.edits.is_empty()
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

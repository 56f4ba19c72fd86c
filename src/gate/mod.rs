//! Decides which of a scan's findings the user hears about.

use std::path::PathBuf;

use crate::finding::{Finding, Problem};
use crate::scan::Scan;
use crate::wait::Wait;
use crate::workspace::Skipped;

/// One project's scan, with its configuration and suppressions applied. Paths are relative to `root`.
pub struct Project {
    pub root: PathBuf,
    pub checked: Vec<String>,
    pub waits: Vec<Reviewed>,
    pub problems: Vec<Problem>,
    pub skipped: Vec<Skipped>,
}

pub struct Reviewed {
    pub wait: Wait,
    pub entries: Vec<Entry>,
}

/// A finding, at its configured severity, and what became of it.
pub struct Entry {
    pub finding: Finding,
    pub standing: Standing,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Standing {
    Open,
    /// Its rule is switched off for this path.
    Deselected,
    /// Silenced by a comment, which gives this reason.
    Suppressed(String),
}

impl Project {
    pub fn review(scan: Scan) -> Self {
        let waits = scan.waits.into_iter().map(|judged| Reviewed {
            wait: judged.wait,
            entries: judged.findings.into_iter().map(|finding| Entry { finding, standing: Standing::Open }).collect(),
        });
        let waits = waits.collect();
        Self { root: scan.root, checked: scan.checked, waits, problems: scan.problems, skipped: scan.skipped }
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.waits.iter().flat_map(|reviewed| &reviewed.entries)
    }
}

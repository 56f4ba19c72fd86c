//! Decides which of a scan's findings the user hears about. Every format and `--fix` see the same list.

pub mod baseline;
pub mod directive;
pub mod identity;
mod policy;
mod setup;
pub mod since;
mod suppress;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use self::identity::Identity;
pub use self::policy::{Policy, Selection};
pub use self::setup::{Flags, Setup};
use crate::config::RuleId;
use crate::finding::{Finding, Problem};
use crate::gaps::Gaps;
use crate::paths;
use crate::scan::Scan;
use crate::wait::Wait;
use crate::workspace::{Overlay, Skipped};

/// One project's scan, with its configuration and suppressions applied. Paths are relative to `root`.
pub struct Project {
    pub setup: Arc<Setup>,
    pub root: PathBuf,
    pub checked: Vec<String>,
    pub waits: Vec<Reviewed>,
    pub problems: Vec<Problem>,
    pub skipped: Vec<Skipped>,
    pub gaps: Gaps,
    /// The findings that it is known to have had, and how that is known.
    history: Vec<(Age, Vec<Identity>)>,
    /// One for each of `entries`.
    ages: Vec<Age>,
    /// Baseline entries that this scan looked for and did not find.
    pub stale: usize,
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Age {
    New,
    InBaseline,
    AtMergeBase,
}

impl Project {
    pub fn review(setup: Arc<Setup>, scan: Scan) -> Self {
        let entry = |finding: Finding| {
            let policy = setup.policy_at(&finding.place.source.path);
            Entry {
                standing: if policy.selects(&finding) { Standing::Open } else { Standing::Deselected },
                finding: Finding { severity: policy.severity(&finding), ..finding },
            }
        };
        let Scan { root, checked, waits, directives, mut problems, skipped, gaps, nested: _ } = scan;
        let mut waits: Vec<_> = waits
            .into_iter()
            .map(|judged| Reviewed { wait: judged.wait, entries: judged.findings.into_iter().map(entry).collect() })
            .collect();
        problems.extend(suppress::apply(&directives, &mut waits));
        problems.sort_by(|a, b| a.path.cmp(&b.path));
        let ages = waits.iter().flat_map(|reviewed| &reviewed.entries).map(|_| Age::New).collect();
        Self { setup, root, checked, waits, problems, skipped, gaps, history: Vec::new(), ages, stale: 0 }
    }

    /// The project as it would be with other text in some files.
    pub fn with_overlay(&self, overlay: &Overlay) -> Self {
        let mut project = Self::review(Arc::clone(&self.setup), self.setup.scan(overlay, &()));
        for (age, known) in &self.history {
            project.recall(*age, known.clone());
        }
        project
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.waits.iter().flat_map(|reviewed| &reviewed.entries)
    }

    pub fn aged_entries(&self) -> impl Iterator<Item = (&Entry, Age)> {
        self.entries().zip(self.ages.iter().copied())
    }

    /// The findings that the user hears about.
    pub fn reported(&self) -> impl Iterator<Item = &Finding> {
        let new = self.aged_entries().filter(|&(entry, age)| age == Age::New && self.is_significant(entry));
        new.map(|(entry, _)| &entry.finding)
    }

    /// The findings that would be reported if all were new.
    fn significant(&self) -> impl Iterator<Item = &Entry> {
        self.entries().filter(|entry| self.is_significant(entry))
    }

    fn is_significant(&self, entry: &Entry) -> bool {
        let (Entry { finding, standing }, policy) = (entry, self.policy_for(&entry.finding));
        *standing == Standing::Open
            && finding.severity >= policy.min_severity
            && finding.priority >= policy.min_priority
    }

    pub fn policy_for(&self, finding: &Finding) -> &Policy {
        self.setup.policy_at(&finding.place.source.path)
    }

    pub fn fails(&self) -> bool {
        self.reported().any(|finding| finding.severity >= self.policy_for(finding).fail_on)
            || self.has_strict_problems()
    }

    pub fn has_strict_problems(&self) -> bool {
        self.problems.iter().any(|problem| self.setup.policy_at(&problem.path).strict)
    }

    /// Gives `age` to the findings that are among the `known` ones.
    fn recall(&mut self, age: Age, known: Vec<Identity>) {
        let mut open: Vec<_> =
            self.entries().enumerate().filter(|(_, entry)| entry.standing == Standing::Open).collect();
        // A note must not use up the entry of its more severe twin.
        open.sort_by_key(|(_, entry)| std::cmp::Reverse(entry.finding.severity));
        let (positions, current): (Vec<_>, Vec<_>) =
            open.into_iter().map(|(position, entry)| (position, Identity::of(&entry.finding))).unzip();
        let partners = identity::pair(&current, &known, |path| !self.root.join(path).exists());
        for (position, partner) in positions.into_iter().zip(&partners) {
            if partner.is_some() && self.ages[position] == Age::New {
                self.ages[position] = age;
            }
        }
        if age == Age::InBaseline {
            let (found, looked_for) = (BTreeSet::from_iter(partners.into_iter().flatten()), self.coverage());
            self.stale += (0..known.len()).filter(|index| !found.contains(index) && looked_for(&known[*index])).count();
        }
        self.history.push((age, known));
    }

    /// Tells whether this scan would have come across a finding, were it still there.
    fn coverage(&self) -> impl Fn(&Identity) -> bool + use<> {
        let named: BTreeSet<_> = self.setup.named().collect();
        let unchecked = self.problems.iter().map(|problem| &problem.path);
        let unchecked = unchecked.filter(|path| self.checked.binary_search(path).is_err());
        let unseen = unchecked.chain(self.skipped.iter().map(|skipped| &skipped.path));
        let unseen: BTreeSet<_> = unseen.map(|path| path.trim_end_matches('/').to_owned()).collect();
        let selection = self.setup.policy.selection.clone();
        move |identity| {
            let path = identity.path.as_str();
            let under =
                |set: &BTreeSet<String>| set.contains(path) || paths::ancestors(path).any(|up| set.contains(up));
            let was_run = RuleId::named(&identity.rule).is_some_and(|rule| selection.admits(rule));
            was_run && under(&named) && !under(&unseen)
        }
    }
}

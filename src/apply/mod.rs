//! `--fix` and `--diff`: applies the fixes of reported findings, in rounds, and checks each by scanning again.

mod drafts;
pub mod patch;
pub mod splice;
mod verify;

use std::collections::{BTreeMap, BTreeSet};

use self::drafts::Drafts;
use self::verify::Trial;
use crate::error::Error;
use crate::finding::{Finding, Safety};
use crate::gate::Project;
use crate::interrupt;
use crate::source::Span;

/// What fixing one project comes to.
#[derive(Default)]
pub struct Plan {
    pub drafts: Drafts,
    pub fixed: Vec<Finding>,
    /// Fixes that were tried and dropped, and why.
    pub dropped: Vec<(Finding, String)>,
    /// The project once it is fixed, if anything is.
    pub result: Option<Project>,
}

/// Works out the fixes that are at least as safe as `least`, and writes nothing.
pub fn plan(project: &Project, least: Safety) -> Plan {
    plan_around(project, least, &BTreeMap::new())
}

/// Works out the fixes and writes them. A fix that spans files is written whole or not at all.
pub fn fix(project: &Project, least: Safety) -> Result<Plan, Error> {
    let mut unwritable = BTreeMap::new();
    loop {
        let plan = plan_around(project, least, &unwritable);
        let hold = interrupt::hold();
        let mut staged = Vec::new();
        for (path, draft) in &plan.drafts.0 {
            if hold.is_interrupted() {
                return Err(Error::new("interrupted"));
            }
            match draft.stage(&project.root.join(path)) {
                Ok(file) => staged.push((path, file)),
                Err(error) => drop(unwritable.insert(path.clone(), format!("{path} was left alone: {error}"))),
            }
        }
        if staged.len() == plan.drafts.0.len() {
            for (path, file) in staged {
                file.commit().map_err(|error| Error::new(format!("cannot write {path}: {error}")))?;
            }
            return Ok(plan);
        }
    }
}

/// Each round that is kept leaves fewer findings, so this ends.
fn plan_around(original: &Project, least: Safety, unwritable: &BTreeMap<String, String>) -> Plan {
    let (mut plan, mut watched) = (Plan::default(), BTreeSet::new());
    let mut dropped = Dropped::default();
    loop {
        let project = plan.result.as_ref().unwrap_or(original);
        let candidates = project.reported().filter(|finding| finding.fix.safety() >= least && !dropped.holds(finding));
        let batch = compatible(candidates);
        if batch.is_empty() {
            plan.dropped = dropped.0.into_values().collect();
            return plan;
        }
        let blocked = batch.iter().filter_map(|&finding| {
            let reason = finding.fix.edits.iter().find_map(|edit| unwritable.get(&edit.place.source.path))?;
            Some((finding, reason.clone()))
        });
        let mut culprits: Vec<_> = blocked.collect();
        if culprits.is_empty() {
            culprits = Trial { project, drafts: &plan.drafts, watched: &watched }.culprits(&batch);
        }
        if !culprits.is_empty() {
            dropped.extend(culprits);
            continue;
        }
        let drafts = match plan.drafts.with(&batch) {
            Ok(drafts) => drafts,
            Err(reason) => {
                dropped.extend(batch.into_iter().map(|finding| (finding, reason.clone())));
                continue;
            }
        };
        let result = project.with_overlay(&drafts.overlay());
        // The trial saw only the files that the fixes touch. If another got worse, try again with an eye on it.
        if let Some((path, rule)) = verify::surplus(project, &result, &batch) {
            if !watched.insert(path.clone()) {
                let reason = format!("it would cause a new {rule} finding in {path}");
                dropped.extend(batch.into_iter().map(|finding| (finding, reason.clone())));
            }
            continue;
        }
        // On the new text, a fix that failed may hold, as a second run would find.
        dropped = Dropped::default();
        plan.fixed.extend(batch.into_iter().cloned());
        (plan.drafts, plan.result) = (drafts, Some(result));
    }
}

/// As many fixes as can be made at once. One that meets another's edit waits for the next round, unless it is the
/// very same edit.
fn compatible<'f>(candidates: impl Iterator<Item = &'f Finding>) -> Vec<&'f Finding> {
    let mut claimed: BTreeMap<(&str, Span), &str> = BTreeMap::new();
    let mut batch = Vec::new();
    for finding in candidates {
        let edits = finding.fix.edits.iter().map(|edit| ((&*edit.place.source.path, edit.place.span), &*edit.text));
        let fits = |((path, span), text): ((&'f str, Span), &str)| {
            let up_to_its_end = (path, Span::default())..=(path, Span { start: span.end, end: u32::MAX });
            let meets = |((_, other), _): &(&(&str, Span), &&str)| other.end >= span.start;
            claimed.get(&(path, span)) == Some(&text)
                || claimed.range(up_to_its_end).next_back().filter(meets).is_none()
        };
        if edits.clone().all(fits) {
            claimed.extend(edits);
            batch.push(finding);
        }
    }
    batch
}

/// The fixes that were dropped in this round, and why.
#[derive(Default)]
struct Dropped(BTreeMap<(String, Span, &'static str), (Finding, String)>);

impl Dropped {
    fn key(finding: &Finding) -> (String, Span, &'static str) {
        (finding.place.source.path.clone(), finding.place.span, finding.rule.id)
    }

    fn holds(&self, finding: &Finding) -> bool {
        self.0.contains_key(&Self::key(finding))
    }

    fn extend<'f>(&mut self, fixes: impl IntoIterator<Item = (&'f Finding, String)>) {
        self.0.extend(fixes.into_iter().map(|(finding, reason)| (Self::key(finding), (finding.clone(), reason))));
    }
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use super::*;
    use crate::finding::{Edit, Fix, Severity};
    use crate::source::{Place, Source};

    fn finding(name: &str, edits: &[(Range<usize>, &str)]) -> Finding {
        let place = |range: Range<usize>| Place::new(&Source::sample("a", ""), range.into());
        let edits = edits.iter().map(|(range, text)| Edit { place: place(range.clone()), text: text.to_string() });
        Finding {
            priority: crate::population::Priority::Low,
            population: Default::default(),
            rule: crate::rules::all()[0],
            severity: Severity::Warning,
            place: place(0..0),
            scope: name.into(),
            message: String::new(),
            label: String::new(),
            evidence: Vec::new(),
            fix: Fix { edits: edits.collect(), ..Fix::default() },
        }
    }

    #[test]
    fn fixes_that_meet_wait_for_another_round() {
        let findings = [
            finding("first", &[(0..0, "import a"), (10..20, "x")]),
            finding("inside the first", &[(12..14, "x")]),
            finding("around the first", &[(5..25, "x")]),
            finding("another import", &[(0..0, "import b"), (30..35, "x")]),
            finding("the same import", &[(0..0, "import a"), (30..35, "y")]),
        ];
        let batch: Vec<_> = compatible(findings.iter()).iter().map(|finding| &finding.scope).collect();
        assert_eq!(batch, ["first", "the same import"]);
    }
}

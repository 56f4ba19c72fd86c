//! Tries fixes in memory, and singles out the ones that do not do their job.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::drafts::Drafts;
use crate::finding::Finding;
use crate::gate::{Project, Standing};
use crate::workspace::{Files, Overlay};

/// How many findings there are, by path, rule, and whether they are open.
/// A fix that comes between a suppression and its finding shows as a new open one.
type Tally = BTreeMap<(String, &'static str, bool), usize>;

pub struct Trial<'a> {
    pub project: &'a Project,
    pub drafts: &'a Drafts,
    /// Files to check besides those that a fix edits or is reported in.
    pub watched: &'a BTreeSet<String>,
}

impl Trial<'_> {
    /// The fixes to drop, each with the reason. The rest may still fail together, but if none is dropped, all hold.
    pub fn culprits<'f>(&self, fixes: &[&'f Finding]) -> Vec<(&'f Finding, String)> {
        let Err(reason) = self.check(fixes) else { return Vec::new() };
        if let [only] = fixes {
            return vec![(only, reason)];
        }
        let half = fixes.len() / 2;
        let mut culprits = self.culprits(&fixes[..half]);
        culprits.extend(self.culprits(&fixes[half..]));
        if culprits.is_empty() {
            // They fail only together, so blame the one that tips them over.
            let tips_over = |last: usize| Some((fixes[last], self.check(&fixes[..=last]).err()?));
            culprits.push((half..fixes.len()).find_map(tips_over).unwrap_or((fixes[half], reason)));
        }
        culprits
    }

    fn check(&self, fixes: &[&Finding]) -> Result<(), String> {
        let edits = fixes.iter().flat_map(|finding| &finding.fix.edits);
        let edited: BTreeSet<_> = edits.map(|edit| edit.place.source.path.clone()).collect();
        let reported_in = fixes.iter().map(|finding| &finding.place.source.path);
        let files = edited.iter().chain(reported_in).chain(self.watched).cloned().collect();
        let overlays = [self.drafts.overlay(), self.drafts.with(fixes)?.overlay()];
        let setup = &self.project.setup;
        let scans = overlays.each_ref().map(|overlay| setup.scan_files(&self.project.root, &files, overlay));
        for path in &edited {
            if let Some(skipped) = scans[0].skipped.iter().find(|skipped| skipped.path == *path) {
                return Err(format!("it would edit {path}, which is skipped as {} code", skipped.reason.name()));
            }
            let [before, after] = [0, 1].map(|side| {
                let problems = scans[side].problems.iter().filter(|problem| problem.path == *path).count();
                let is_unchecked = scans[side].checked.binary_search(path).is_err();
                (is_unchecked, problems, self.syntax_errors(path, &overlays[side]))
            });
            if after > before {
                return Err(format!("{path} would no longer parse"));
            }
        }
        let [before, after] = scans.map(|scan| Project::review(Arc::clone(setup), scan));
        match surplus(&before, &after, fixes) {
            None => Ok(()),
            Some((path, rule))
                if fixes.iter().any(|fixed| fixed.rule.id == rule && fixed.place.source.path == path) =>
            {
                Err("the finding would remain".to_owned())
            }
            Some((path, rule)) => Err(format!("it would cause a new {rule} finding in {path}")),
        }
    }

    /// The scan parses only files that may hold a wait, and recovers from errors, so it cannot tell.
    fn syntax_errors(&self, path: &str, overlay: &Overlay) -> usize {
        let files = Files::new(&self.project.root, "", &self.project.setup.settings, overlay);
        files.view(path).map_or(usize::MAX, |view| view.facts.errors.len())
    }
}

/// A path and a rule with more findings afterwards than the fixes should have left.
pub fn surplus(before: &Project, after: &Project, fixes: &[&Finding]) -> Option<(String, &'static str)> {
    let mut allowed = tally(before);
    for finding in fixes {
        let key = (finding.place.source.path.clone(), finding.rule.id, true);
        allowed.entry(key).and_modify(|count| *count = count.saturating_sub(1));
    }
    let excess = tally(after).into_iter().find(|(key, count)| count > allowed.get(key).unwrap_or(&0));
    excess.map(|((path, rule, _), _)| (path, rule))
}

fn tally(project: &Project) -> Tally {
    let mut tally = Tally::new();
    for entry in
        project.entries().filter(|entry| entry.finding.severity >= project.policy_for(&entry.finding).min_severity)
    {
        let key = (entry.finding.place.source.path.clone(), entry.finding.rule.id, entry.standing == Standing::Open);
        *tally.entry(key).or_default() += 1;
    }
    tally
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::Edit;
    use crate::gate::{Flags, Setup};
    use crate::workspace::Request;

    /// Gives the second of three findings a fix that replaces its place with `text`, and says why that is dropped.
    fn dropped(path: &str, content: &str, text: &str) -> String {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().to_owned();
        std::fs::write(root.join(path), content).unwrap();
        let request = Request { paths: vec![root.clone()], root };
        let setup = Setup::load(request, &Flags::none(folder.path()), &Overlay::new()).unwrap();
        let scan = setup.scan(&Overlay::new(), &());
        let project = Project::review(Arc::new(setup), scan);
        let mut findings: Vec<_> = project.reported().cloned().collect();
        findings[1].fix.edits = vec![Edit { place: findings[1].place.clone(), text: text.into() }];
        let trial = Trial { project: &project, drafts: &Drafts::default(), watched: &BTreeSet::new() };
        let [(culprit, reason)] = &trial.culprits(&Vec::from_iter(&findings))[..] else { panic!("not one culprit") };
        assert_eq!((findings.len(), culprit.place.span), (3, findings[1].place.span));
        reason.clone()
    }

    fn pollers() -> String {
        let poller = |name| format!("def {name}(u):\n  while True:\n    requests.get(u)\n    time.sleep(30)\n");
        format!("import random\nimport time\nimport requests\n{}", ["a", "b", "c"].map(poller).concat())
    }

    #[test]
    fn a_fix_that_leaves_its_finding_is_dropped_alone() {
        assert_eq!(dropped("crontab", &"0 * * * * job\n".repeat(3), "0 0 * * *"), "the finding would remain");
    }

    #[test]
    fn a_fix_that_breaks_the_syntax_is_dropped_alone() {
        assert_eq!(dropped("a.py", &pollers(), "time.sleep(random.random() * ])"), "a.py would no longer parse");
    }

    #[test]
    fn a_fix_that_causes_another_finding_is_dropped_alone() {
        let reason = dropped("a.py", &pollers(), "time.sleep(30 + int(random.random()))");
        assert_eq!(reason, "it would cause a new weak-jitter finding in a.py");
    }
}

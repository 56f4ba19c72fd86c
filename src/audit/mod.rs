//! The inventory of every wait, worst first.

mod coverage;
mod fleet;
pub mod html;
pub mod json;
pub mod pretty;
mod rank;
mod targets;
pub mod verdict;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use self::fleet::Fleet;
use self::rank::Harm;
use self::verdict::Verdict;
use crate::gate::identity::Identity;
use crate::gate::{Entry, Project, Reviewed, Standing};
use crate::paths;
use crate::population::Priority;
use crate::report::gaps;
use crate::settings::FixSettings;
use crate::source::{Evidence, Place};
use crate::wait::{Wait, duration};

const MOST_LEVERAGE_POINTS: usize = 5;
const ID_DIGITS: usize = 12;

pub struct Audit<'a> {
    projects: &'a [Project],
    working_directory: &'a Path,
    /// The size of the fleet, if the user gave it.
    given_fleet: Option<u32>,
    /// How many of the worst hazards are listed, if not every wait is.
    top: Option<usize>,
    sites: Vec<Site<'a>>,
}

/// One wait, and what the audit makes of it.
struct Site<'a> {
    /// Counted from 1, worst first.
    rank: usize,
    /// The same in the next audit, wherever the wait has moved in its function or in the order.
    id: String,
    wait: &'a Wait,
    entries: &'a [Entry],
    verdict: Verdict,
    reason: String,
    /// That of its highest open finding; low if it has none.
    priority: Priority,
    fleet: Fleet,
    fix: FixSettings,
    /// Only a wait with a finding has one.
    harm: Option<Harm>,
}

impl<'a> Audit<'a> {
    pub fn new(projects: &'a [Project], given_fleet: Option<u32>, working_directory: &'a Path) -> Self {
        let mut sites = Vec::new();
        for project in projects {
            for reviewed in &project.waits {
                let fleet = Fleet::running(&reviewed.wait, given_fleet);
                sites.push(Site::new(reviewed, fleet, project.setup.settings_at(&reviewed.wait.place.source.path).fix));
            }
        }
        give_ids(&mut sites);
        // The sort is stable, so equals stay in the order of their paths.
        sites.sort_by(|a, b| {
            a.verdict.cmp(&b.verdict).then(b.priority.cmp(&a.priority)).then(b.score().total_cmp(&a.score()))
        });
        sites.iter_mut().zip(1..).for_each(|(site, rank)| site.rank = rank);
        Self { projects, working_directory, given_fleet, top: None, sites }
    }

    /// Lists only the worst hazards. The counts still cover every wait.
    pub fn top(self, top: Option<usize>) -> Self {
        Self { top, ..self }
    }

    fn listed(&self) -> &[Site<'a>] {
        let hazards = self.with_verdict(Verdict::Hazard).count();
        &self.sites[..self.top.map_or(self.sites.len(), |top| top.min(hazards))]
    }

    fn shared_targets(&self) -> Vec<targets::Group<'_, 'a>> {
        targets::groups(self.with_verdict(Verdict::Hazard))
    }

    /// The fleets whose size something in the repository shows, largest first, each with that place.
    fn clues(&self) -> Vec<(&Fleet, &Evidence)> {
        let mut places = BTreeSet::new();
        let shown = self.sites.iter().filter_map(|site| Some((&site.fleet, site.fleet.evidence.as_ref()?)));
        let mut clues: Vec<_> = shown.filter(|(_, it)| places.insert(self.location(&it.place))).collect();
        clues.sort_by_key(|(fleet, _)| Reverse(fleet.size));
        clues
    }

    fn with_verdict(&self, verdict: Verdict) -> impl Iterator<Item = &Site<'a>> {
        self.sites.iter().filter(move |site| site.verdict == verdict)
    }

    /// The shared helpers in which one change covers the most callers.
    fn leverage_points(&self) -> Vec<&Site<'a>> {
        let mut helpers = BTreeSet::new();
        let shared = self.with_verdict(Verdict::Hazard).filter(|site| site.wait.callers.len() > 1);
        let mut points: Vec<_> =
            shared.filter(|site| helpers.insert((site.wait.place.source.absolute(), &site.wait.scope))).collect();
        points.sort_by_key(|site| Reverse(site.wait.callers.len()));
        points.truncate(MOST_LEVERAGE_POINTS);
        points
    }

    /// The size that stands in where the repository shows none, if any wait needs it.
    fn guessed_fleet(&self) -> Option<u32> {
        self.sites.iter().any(|site| site.fleet.is_a_plain_guess()).then_some(fleet::UNKNOWN_FLEET)
    }

    fn files(&self) -> usize {
        self.projects.iter().map(|project| project.checked.len()).sum()
    }

    /// Each file that could not be checked in full, and why.
    fn problems(&self) -> impl Iterator<Item = (String, &str)> {
        self.projects.iter().flat_map(|project| {
            project.problems.iter().map(|problem| (self.path_in(project, &problem.path), problem.message.as_str()))
        })
    }

    /// The skipped files and folders, by reason.
    fn skipped(&self) -> BTreeMap<&'static str, Vec<String>> {
        let mut by_reason: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for project in self.projects {
            for skipped in &project.skipped {
                let slash = if skipped.path.ends_with('/') { "/" } else { "" };
                by_reason.entry(skipped.reason.name()).or_default().push(self.path_in(project, &skipped.path) + slash);
            }
        }
        by_reason
    }

    /// What was not read though nothing is wrong with it, in sentences.
    fn not_read(&self) -> Vec<String> {
        gaps::sentences(self.projects, self.working_directory)
    }

    /// The packages that want a model, each with the number of files that import it, most first.
    fn unmodelled(&self) -> Vec<(&str, usize)> {
        let mut files = BTreeMap::new();
        for (package, importers) in self.projects.iter().flat_map(|project| &project.gaps.unmodelled) {
            *files.entry(package.as_str()).or_default() += importers;
        }
        let mut packages = Vec::from_iter(files);
        packages.sort_by_key(|&(_, files)| Reverse(files));
        packages
    }

    fn path_in(&self, project: &Project, path: &str) -> String {
        paths::relative(&project.root.join(path), self.working_directory)
    }

    fn path(&self, place: &Place) -> String {
        paths::relative(&place.source.absolute(), self.working_directory)
    }

    fn location(&self, place: &Place) -> String {
        format!("{}:{}", self.path(place), place.line())
    }
}

/// `sites` are in the order of the code, which tells equal ones apart.
fn give_ids(sites: &mut [Site]) {
    let mut seen: BTreeMap<String, usize> = BTreeMap::new();
    for site in sites {
        let identity = Identity::of_wait(site.wait);
        let earlier = seen.entry(identity.fingerprint(0)).or_default();
        site.id = format!("wait-{}", String::from_iter(identity.fingerprint(*earlier).chars().take(ID_DIGITS)));
        *earlier += 1;
    }
}

impl<'a> Site<'a> {
    fn new(Reviewed { wait, entries }: &'a Reviewed, fleet: Fleet, fix: FixSettings) -> Self {
        let (verdict, reason) = verdict::of(wait, entries);
        let harm = (!entries.is_empty()).then(|| Harm::of(wait, &fleet));
        let open = entries.iter().filter(|entry| entry.standing == Standing::Open);
        let priority = open.map(|entry| entry.finding.priority).max().unwrap_or(Priority::Low);
        Self { rank: 0, id: String::new(), wait, entries, verdict, reason, priority, fleet, fix, harm }
    }

    fn score(&self) -> f64 {
        self.harm.as_ref().map_or(0.0, |harm| harm.score)
    }

    /// The length of the wait or the times of the schedule, in words, if known.
    fn length(&self) -> Option<String> {
        self.wait.schedule.as_ref().map(|schedule| schedule.when.clone()).or(self.wait.seconds.map(duration))
    }

    /// The steps behind each answer, with the question that they bear on.
    fn evidence(&self) -> impl Iterator<Item = (&'static str, &Evidence)> {
        let wait = self.wait;
        let questions: [(_, &[Evidence]); 7] = [
            ("role", &wait.role.evidence),
            ("delay", &wait.delay.evidence),
            ("reach", &wait.reach.evidence),
            ("population", &wait.population.evidence),
            ("mitigation", wait.mitigation.as_ref().map_or(&[], |mitigation| &mitigation.evidence)),
            ("limit", wait.unbounded.as_slice()),
            (
                "fleet",
                wait.population.count.as_ref().and(self.fleet.evidence.as_ref()).map_or(&[], std::slice::from_ref),
            ),
        ];
        questions.into_iter().flat_map(|(question, steps)| steps.iter().map(move |step| (question, step)))
    }
}

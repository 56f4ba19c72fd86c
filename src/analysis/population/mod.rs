//! How many copies of a wait call one target. The answer belongs to the program that the code is part of.
//!
//! It rests on the whole project's listing, never on which files were asked for, so a file's answer is the same alone.

mod each;
mod layout;
mod parts;

use std::sync::OnceLock;

use self::layout::Layout;
use self::parts::Parts;
use super::sites::Sites;
use super::{context, leader};
use crate::index::deployment::{Scale, Workload};
use crate::language::Language;
use crate::models::{Idioms, Publishing, WORDS};
use crate::paths;
use crate::population::{Basis, Census, Count, Population, Unit};
use crate::view::{Kind, Node};
use crate::wait::{Answer, Mitigation, Reach, Role, Wait};

/// What is known of the repository's programs. Nothing is read until a wait needs it.
#[derive(Default)]
pub struct Programs {
    layout: OnceLock<Layout>,
    parts: [OnceLock<Parts>; Language::ALL.len()],
}

impl Programs {
    /// `at` is the wait's place in source code. A schedule or a policy in another kind of file has none.
    pub fn census<'p>(&self, sites: &Sites<'p>, wait: &Wait, at: Option<Node<'p>>) -> Census {
        let (settings, path) = (sites.index.files.settings, wait.place.source.path.as_str());
        let stated = settings.stated_for(path);
        let mut census = match (stated.map(|it| it.population), at) {
            _ if settings.single_instance.is_match(path) => Census::new(Basis::SingleInstance, None),
            (Some(population), _) => Census::new(Basis::Stated(population), None),
            (None, Some(at)) => self.of_code(sites, wait, at),
            (None, None) => match &wait.schedule {
                Some(schedule) => Census::new(if schedule.fleet { Basis::Installed } else { Basis::HostedJob }, None),
                None => {
                    let mut hosts = Language::ALL.into_iter().filter(|it| Idioms::of(*it).packaging.ships_settings);
                    hosts.find_map(|language| self.of_part(sites, path, language)).unwrap_or_default()
                }
            },
        };
        if census.evidence.is_empty() {
            census.evidence.push(wait.place.clone().says(census.basis.reason()));
        }
        census.count = match stated.and_then(|it| it.fleet) {
            Some(size) => Some(Count { size, basis: "stated in the configuration", evidence: None }),
            None if sites.audits() => self.count(sites, path, census.basis),
            None => None,
        };
        census
    }

    /// The note for steady work in a package that only draws pages, where the file itself does not show that.
    pub fn in_a_page(&self, sites: &Sites, wait: &Wait, language: Language) -> Option<Answer<Mitigation>> {
        let is_steady =
            wait.role.value == Role::Periodic && wait.delay.value.aligns() && wait.reach.value != Reach::Local;
        let part = (is_steady && Idioms::of(language).packaging.draws_pages)
            .then(|| self.of_part(sites, &wait.place.source.path, language))??;
        (part.basis == Basis::Browser).then(|| Answer::new(Mitigation::BrowserPage, part.evidence))
    }

    fn of_code<'p>(&self, sites: &Sites<'p>, wait: &Wait, at: Node<'p>) -> Census {
        let (index, mitigation) = (&sites.index, wait.mitigation.as_ref());
        let is = |kind| mitigation.is_some_and(|it| it.value == kind);
        if at.view.facts.has_markup {
            return Census::new(Basis::Browser, None);
        }
        if is(Mitigation::Script) || wait.role.value != Role::Calendar && context::is_in_a_script(sites, at) {
            return Census::new(Basis::Script, None);
        }
        // Callers are followed only for a wait that can be a finding.
        let unit = || wait.role.value.repeats().then(|| each::unit(index, at, wait.role.value)).flatten();
        let guard = match mitigation.filter(|_| is(Mitigation::LeaderOnly)) {
            Some(guard) => Some(guard.evidence.clone()),
            None => {
                leader::guard_around(index, at, if wait.role.value.follows_failure() { leader::GUARD_HOPS } else { 0 })
                    .map(|check| vec![check.says("runs on the leader only")])
            }
        };
        if let Some(evidence) = guard {
            // A leader that runs the wait for each of many objects is a fleet of its own.
            return unit()
                .filter(|it| it.basis == Basis::Each(Unit::Object))
                .unwrap_or(Census::new(Basis::Leader, evidence));
        }
        if is(Mitigation::BrowserPage) || context::is_browser_page(at.view) {
            return Census::new(Basis::Browser, None);
        }
        let part = self.of_part(sites, at.path(), at.view.language);
        let shown = part.or_else(unit).or_else(|| self.singleton(sites, at.path()));
        shown.or_else(|| self.by_names(sites, wait, at)).unwrap_or_default()
    }

    /// Names count only together with what the wait does, and where no deployment file shows a server.
    fn by_names(&self, sites: &Sites, wait: &Wait, at: Node) -> Option<Census> {
        let (words, path, language) = (&WORDS.population, at.path(), at.view.language);
        let names = [wait.scope.as_str(), paths::stem(path)];
        if wait.role.value == Role::Periodic && wait.reach.value == Reach::Remote && words.reports_home.is_in_any(names)
        {
            return Some(Census::new(Basis::Installed, [at.says("every installation reports, going by its name")]));
        }
        let class = at.enclosing(Kind::Class).map_or("", Node::name);
        let is_a_clients = [class, paths::stem(path)].iter().any(|it| words.clients.ends(it) || words.agents.ends(it));
        let mut packages = self.layout(sites).packages.iter();
        let is_one = wait.role.value == Role::Reconnect
            && is_a_clients
            && packages.any(|(own, it)| *own == language && paths::is_within(path, &it.folder))
            && self.workloads(sites, path).is_empty();
        let why = "keeps a connection open as a client, going by its name";
        is_one.then(|| Census::new(Basis::Dialler, [at.says(why)]))
    }

    fn layout(&self, sites: &Sites) -> &Layout {
        self.layout.get_or_init(|| Layout::read(sites.index.files))
    }

    fn of_part(&self, sites: &Sites, path: &str, language: Language) -> Option<Census> {
        let parts = self.parts[language as usize].get_or_init(|| Parts::of(&sites.index, self.layout(sites), language));
        parts.holding(path).cloned()
    }

    /// The workloads of the innermost program around a file.
    fn workloads(&self, sites: &Sites, path: &str) -> Vec<&Workload> {
        let all = &self.layout(sites).workloads;
        let of = |folder: &str| {
            let own = all.iter().filter(|(_, owners)| owners.iter().any(|owner| owner == folder));
            Some(Vec::from_iter(own.map(|(workload, _)| workload))).filter(|own| !own.is_empty())
        };
        paths::ancestors(path).find_map(of).unwrap_or_default()
    }

    fn singleton(&self, sites: &Sites, path: &str) -> Option<Census> {
        let own = self.workloads(sites, path);
        if own.is_empty() {
            let holders =
                self.layout(sites).packages.iter().map(|it| &it.1).filter(|it| paths::is_within(path, &it.folder));
            let package = holders.max_by_key(|it| it.folder.len())?;
            let evidence =
                package.says(parts::only_store(package)?, "this embedded database is the server's only store");
            return Some(Census::new(Basis::Singleton, evidence));
        }
        let first = own.first().filter(|_| own.iter().all(|workload| workload.scale == Scale::Single))?;
        Some(Census::new(Basis::Singleton, [first.evidence.clone()]))
    }

    /// The largest count of the file's own program; else, for a service, the nearest that names no other program.
    fn count(&self, sites: &Sites, path: &str, basis: Basis) -> Option<Count> {
        if !matches!(basis, Basis::Agent | Basis::Each(_)) && basis.population() != Population::Few {
            return None;
        }
        let mut workloads = self.workloads(sites, path);
        if workloads.is_empty() && basis != Basis::Agent {
            // Where programs import folders, their code lies outside the folder that starts them.
            let language =
                Language::of_path(path).filter(|it| Idioms::of(*it).packaging.publishes == Publishing::Folders);
            let may_import_it = |owner: &String| {
                let entry = self.layout(sites).programs.get(owner).filter(|it| Language::of_path(it) == language);
                entry.zip(language).is_some_and(|(entry, language)| self.of_part(sites, entry, language).is_none())
            };
            let others = self.layout(sites).workloads.iter().filter(|(_, owners)| owners.iter().all(may_import_it));
            workloads.extend(others.map(|(workload, _)| workload));
        }
        let counts = workloads.into_iter().rev().filter_map(|workload| {
            let (size, basis) = match workload.scale {
                Scale::Replicas(size) => (size, "replica count"),
                Scale::UpTo(size) => (size, "autoscaler's maximum"),
                Scale::EachNode | Scale::Single | Scale::Unstated => return None,
            };
            let closeness = paths::closeness(path, &workload.evidence.place.source.path);
            Some((closeness, Count { size, basis, evidence: Some(workload.evidence.clone()) }))
        });
        counts.max_by_key(|(closeness, count)| (*closeness, count.size)).map(|(_, count)| count)
    }
}

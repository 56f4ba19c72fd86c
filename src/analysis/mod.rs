//! Finds the waits in source code and answers four questions about each: its role, delay, reach and population.
//!
//! All of it is written over the view and the models, so nothing here knows a language's syntax.

mod calls;
mod computed;
mod context;
mod delay;
mod flow;
mod inspect;
mod leader;
mod library;
mod opener;
mod population;
mod prefilter;
mod reach;
mod record;
mod reload;
mod retries;
mod role;
mod sites;
mod spread;
mod storm;
#[cfg(test)]
mod testing;
mod timed;
mod ttl;
mod unmodelled;
mod usage;
mod uses;
mod work;

use std::sync::Arc;

pub use flow::Graph;
use prefilter::{Prefilter, Verdict};
pub use record::{Amount, Analysed, Subject};
pub use sites::Site;
use sites::Sites;
pub use usage::{Setting, Usage};

use crate::index::{Index, Memo};
use crate::models::Entry;
use crate::population::Census;
use crate::source::Place;
use crate::view::{Kind, Node, View};
use crate::wait::{Found, Wait};
use crate::workspace::{Files, ReadError};
use crate::{budget, limits};

pub struct Analyser<'p> {
    sites: Sites<'p>,
    programs: population::Programs,
    prefilter: Prefilter<'p>,
    values: Memo<Node<'p>, delay::Value<'p>>,
    forerunners: Memo<Node<'p>, Arc<timed::Forerunners<'p>>>,
}

impl<'p> Analyser<'p> {
    /// `walked` are the files that were found in folders, sorted. Any other that is read is taken as named outright.
    pub fn new(files: &'p Files<'p>, walked: &'p [&'p str]) -> Self {
        let sites = Sites::new(Index::new(files));
        Self {
            prefilter: Prefilter::new(&sites, walked),
            values: Memo::default(),
            forerunners: Memo::default(),
            sites,
            programs: Default::default(),
        }
    }

    pub fn index(&self) -> &Index<'p> {
        &self.sites.index
    }

    /// Asked apart from the other answers, since it reads the project's manifests and most waits do not need it.
    pub fn census(&self, wait: &Wait) -> Census {
        let (files, place) = (self.index().files, &wait.place);
        let view = files.language(&place.source.path).and_then(|_| files.view(&place.source.path).ok());
        let holder = |view: &'p View| {
            let inner = |node: &Node<'p>| node.children().find(|child| child.span().contains(place.span));
            std::iter::successors(Some(view.root()), inner).last()
        };
        budget::within(|| self.programs.census(&self.sites, wait, view.and_then(holder))).unwrap_or_default()
    }

    /// The fixed first waits, in its own file, that lead into a periodic wait.
    pub fn openers(&self, subject: &Subject<'p>) -> Vec<Analysed<'p>> {
        let Subject::Site(next) = subject else { return Vec::new() };
        let view = next.call.view;
        let all = self.forerunners.get(&view.root(), || Arc::new(timed::forerunners(&self.sites, view)));
        all.get(&next.call.span())
            .into_iter()
            .flatten()
            .filter_map(|site| timed::as_opener(&self.sites, site, next))
            .collect()
    }

    pub fn read(&self, path: &str) -> Result<Found<Analysed<'p>>, ReadError> {
        let files = self.index().files;
        let is_thorough = files.settings.strict || self.sites.audits();
        match self.prefilter.verdict(&self.sites, path)? {
            Verdict::Admitted => {}
            Verdict::PassedOver if !is_thorough => return Ok(Found::default()),
            Verdict::PassedOver | Verdict::Suspect => return Ok(self.without_waits(&files.parse(path)?)),
        }
        let view = files.view(path).map_err(Clone::clone)?;
        let Found { mut problems, unmodelled, .. } = self.without_waits(view);
        let waits = self.waits(view, &mut problems);
        for analysed in &waits {
            let line = || analysed.wait.place.line();
            if analysed.amount.overflowed {
                let steps = limits::DELAY_DEPTH;
                problems.push(format!("the delay on line {} is defined through more than {steps} steps", line()));
            }
            if let Subject::Library(Usage { invalid: Some(reason), .. }) = &analysed.subject {
                problems.push(format!("line {}: {reason}", line()));
            }
        }
        let directives = view.facts.directives.iter().map(|&span| Place::new(&view.source, span)).collect();
        Ok(Found { waits, directives, problems, unmodelled })
    }

    fn without_waits(&self, view: &View) -> Found<Analysed<'p>> {
        let unmodelled = if self.sites.audits() { unmodelled::packages(self.index(), view) } else { Vec::new() };
        Found { problems: Vec::from_iter(damage(view)), unmodelled, ..Found::default() }
    }

    fn waits(&self, view: &'p View, problems: &mut Vec<String>) -> Vec<Analysed<'p>> {
        let sites = &self.sites;
        let is_candidate = |node: &Node| library::can_anchor(*node) || node.is(Kind::Call);
        let analyse = |node| match sites.site(node) {
            Some(site) => timed::timed_wait(sites, &site),
            None => sites
                .entries(node)
                .into_iter()
                .find_map(|entry| match entry {
                    Entry::Policy(policy) => library::library_wait(sites, node, policy),
                    Entry::Ttl(model) => ttl::cache_write(sites, node, model),
                    Entry::Wait(_) => None,
                })
                .or_else(|| timed::unspread_call(sites, node)),
        };
        let within_budget = |node: Node<'p>| {
            let note = |cause: &_| problems.push(format!("line {} {cause}", node.place().line()));
            budget::within(|| analyse(node)).inspect_err(note).ok().flatten()
        };
        let mut waits: Vec<_> = view.root().subtree().filter(is_candidate).filter_map(within_budget).collect();
        if prefilter::may_reload(&view.source.text) {
            let names =
                view.root().subtree().filter(|node| matches!(node.kind(), Kind::Name | Kind::Field | Kind::Bind));
            waits.extend(names.filter_map(|stamp| reload::reload(sites, stamp)));
        }
        waits.extend(computed::backoffs(sites, view));
        waits.extend(library::defaults::default_schedules(sites, view));
        storm::add(sites, view, &mut waits);
        for Analysed { wait, .. } in waits.iter_mut().filter(|it| it.wait.mitigation.is_none()) {
            wait.mitigation = self.programs.in_a_page(sites, wait, view.language);
        }
        waits.sort_by_key(|analysed| analysed.wait.place.span);
        waits.dedup_by_key(|analysed| analysed.wait.place.span);
        waits
    }
}

fn damage(view: &View) -> Option<String> {
    let first = view.facts.errors.iter().min()?;
    Some(format!("syntax error on line {}: only the rest of the file was checked", view.source.line(first.start)))
}

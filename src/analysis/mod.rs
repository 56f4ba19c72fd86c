//! Finds the waits in source code and answers three questions about each: its role, its delay and its reach.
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
mod prefilter;
mod reach;
mod record;
mod reload;
mod retries;
mod role;
mod sites;
mod spread;
#[cfg(test)]
mod testing;
mod timed;
mod ttl;
mod usage;
mod uses;
mod work;

use std::collections::BTreeMap;

pub use flow::Graph;
pub use record::{Amount, Analysed, Subject};
pub use sites::Site;
use sites::Sites;
pub use usage::{Setting, Usage};

use crate::index::Index;
use crate::limits;
use crate::models::Entry;
use crate::source::{Place, Span};
use crate::view::{Kind, Node, View};
use crate::wait::Found;
use crate::workspace::{Files, ReadError};

/// A syntax error is worth a mention once the parser has given up on this share of a file.
const DAMAGE_WORTH_LISTING: f64 = 0.1;

pub struct Analyser<'p> {
    sites: Sites<'p>,
    /// For the files that cannot hold a wait, what reading them showed.
    passed_over: prefilter::PassedOver<'p>,
}

impl<'p> Analyser<'p> {
    pub fn new(files: &'p Files<'p>, targets: &[String]) -> Self {
        let sites = Sites::new(Index::new(files));
        Self { passed_over: prefilter::prefilter(&sites, targets), sites }
    }

    pub fn index(&self) -> &Index<'p> {
        &self.sites.index
    }

    /// A file's fixed first waits, by the periodic wait that each leads into.
    pub fn openers(&self, path: &str) -> BTreeMap<Span, Vec<Analysed<'p>>> {
        self.index().files.view(path).map(|view| timed::openers(&self.sites, view)).unwrap_or_default()
    }

    pub fn read(&self, path: &str) -> Result<Found<Analysed<'p>>, ReadError> {
        if let Some(outcome) = self.passed_over.get(path) {
            return outcome.clone().map(|()| Found::default());
        }
        let view = self.index().files.view(path).map_err(Clone::clone)?;
        let (waits, mut problems) = (self.waits(view), Vec::from_iter(damage(view)));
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
        Ok(Found { waits, directives, problems })
    }

    fn waits(&self, view: &'p View) -> Vec<Analysed<'p>> {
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
        let mut waits: Vec<_> = view.root().subtree().filter(is_candidate).filter_map(analyse).collect();
        if prefilter::may_reload(&view.source.text) {
            let names =
                view.root().subtree().filter(|node| matches!(node.kind(), Kind::Name | Kind::Field | Kind::Bind));
            waits.extend(names.filter_map(|stamp| reload::reload(sites, stamp)));
        }
        waits.extend(computed::backoffs(sites, view));
        waits.extend(library::defaults::default_schedules(sites, view));
        waits.sort_by_key(|analysed| analysed.wait.place.span);
        waits.dedup_by_key(|analysed| analysed.wait.place.span);
        waits
    }
}

fn damage(view: &View) -> Option<String> {
    let skipped: usize = view.facts.errors.iter().map(|span| span.range().len()).sum();
    let worst = view.facts.errors.iter().max_by_key(|span| span.range().len())?;
    (skipped as f64 >= view.source.text.len() as f64 * DAMAGE_WORTH_LISTING).then(|| {
        format!("syntax error on line {}: only the rest of the file was checked", view.source.line(worst.start))
    })
}

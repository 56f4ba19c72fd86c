//! Openers: one-off waits that lead into periodic work, and so decide when its first round comes.

use std::collections::BTreeMap;

use super::delay::Traced;
use super::role::Cycle;
use super::{Analysed, Analyser, Site};
use crate::limits;
use crate::models::{WORDS, WaitKind};
use crate::source::Span;
use crate::view::Kind;
use crate::wait::{Delay, Purpose, Role};

/// Whether the work comes between the opener and the periodic wait, so that only the opener precedes the first round.
fn works_first<'p>(opener: &Site<'p>, next: &Site<'p>, cycle: &Cycle<'p>) -> bool {
    cycle.repetition.is_none()
        || cycle.anchor == next.at
            && cycle.work.calls().any(|call| {
                call.precedes(next.at)
                    && !WORDS.reach.inert.has(call.callee_name())
                    && !WORDS.delay.random.is_in(call.callee_name())
            })
        || cycle.anchor != next.at && opener.at.destination().is_some()
}

impl<'p> Analyser<'p> {
    /// The periodic waits that a one-off `site` leads into.
    fn sequels(&self, site: &Site<'p>, cycle: &Cycle<'p>) -> impl Iterator<Item = (Site<'p>, Cycle<'p>)> {
        let regions: Vec<_> = match site.kind {
            WaitKind::Timer => cycle.work.tasks.iter().flat_map(|&task| self.index.runnables(task)).collect(),
            _ => {
                let later = site.at.statement().later_siblings().take(limits::NEIGHBOUR_STATEMENTS);
                later
                    .take_while(|next| next.is(Kind::Loop) || self.random_sleep_in(*next, None, 0).is_none())
                    .filter(|next| next.is(Kind::Loop))
                    .take(1)
                    .collect()
            }
        };
        regions
            .into_iter()
            .flat_map(|region| self.sites_in(region))
            .filter(|next| next.call != site.call && next.kind != WaitKind::Repeat)
            .filter_map(|next| {
                let cycle = self.cycle(&next);
                (cycle.role.value == Role::Periodic && works_first(site, &next, &cycle)).then_some((next, cycle))
            })
    }

    /// An opener's delay, if it brings every instance to the first round together.
    fn fixed_first(&self, site: &Site<'p>) -> Option<Traced<'p>> {
        let first = self.trace(site, site.delay);
        let aligns = first.answer.value == Delay::Fixed
            && first.value.exact() != Some(0.0)
            && self.random_lead_in(site.at, site, 1).is_none();
        aligns.then(|| first.into_fixed_first())
    }

    /// The jittered cycle that a one-off `site` opens with a fixed delay, and that delay.
    pub(super) fn jittered_sequel(&self, site: &Site<'p>, cycle: &Cycle<'p>) -> Option<(Cycle<'p>, Traced<'p>)> {
        let is_jittered = |next: &Site<'p>| self.trace(next, next.delay).answer.value.spreads();
        let (_, sequel) = self.sequels(site, cycle).find(|(next, _)| is_jittered(next))?;
        Some((sequel, self.fixed_first(site)?))
    }

    /// A file's fixed openers, by the wait that each leads into, as they would be judged once that wait had jitter.
    pub fn openers(&self, path: &str) -> BTreeMap<Span, Vec<Analysed<'p>>> {
        let mut openers = BTreeMap::<_, Vec<_>>::new();
        let Ok(view) = self.index.files.view(path) else { return openers };
        for site in view.root().subtree().filter(|node| node.is(Kind::Call)).filter_map(|call| self.site(call)) {
            let cycle = self.cycle(&site);
            if cycle.role.value != Role::Other(Purpose::Once) {
                continue;
            }
            for (next, sequel) in self.sequels(&site, &cycle).filter(|(next, _)| next.call.path() == site.call.path()) {
                let opener = self.fixed_first(&site).map(|first| self.record(&site, &sequel, &first));
                openers.entry(next.call.place().span).or_default().extend(opener);
            }
        }
        openers
    }
}

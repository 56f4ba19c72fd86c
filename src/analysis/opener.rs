//! Openers: one-off waits that lead into periodic work, and so decide when its first round comes.

use crate::analysis::delay::verdict::trace;
use crate::analysis::record::record;
use crate::analysis::spread::random_lead_in;
use crate::analysis::spread::random_sleep_in;
use std::collections::BTreeMap;

use super::delay::Traced;
use super::role::Cycle;
use super::{Analysed, Site, Sites};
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

/// The periodic waits that a one-off `site` leads into.
fn sequels<'p>(sites: &Sites<'p>, site: &Site<'p>, cycle: &Cycle<'p>) -> impl Iterator<Item = (Site<'p>, Cycle<'p>)> {
    let regions: Vec<_> = match site.kind {
        WaitKind::Timer => cycle.work.tasks.iter().flat_map(|&task| sites.index.runnables(task)).collect(),
        _ => {
            let later = site.at.statement().later_siblings().take(limits::NEIGHBOUR_STATEMENTS);
            later
                .take_while(|next| next.is(Kind::Loop) || random_sleep_in(sites, *next, None, 0).is_none())
                .filter(|next| next.is(Kind::Loop))
                .take(1)
                .collect()
        }
    };
    regions
        .into_iter()
        .flat_map(|region| sites.sites_in(region))
        .filter(|next| next.call != site.call && next.kind != WaitKind::Repeat)
        .filter_map(|next| {
            let cycle = crate::analysis::role::cycle(sites, &next);
            (cycle.role.value == Role::Periodic && works_first(site, &next, &cycle)).then_some((next, cycle))
        })
}

/// An opener's delay, if it brings every instance to the first round together.
fn fixed_first<'p>(sites: &Sites<'p>, site: &Site<'p>) -> Option<Traced<'p>> {
    let first = trace(sites, site, site.delay);
    let aligns = first.answer.value == Delay::Fixed
        && first.value.exact() != Some(0.0)
        && random_lead_in(sites, site.at, site, 1).is_none();
    aligns.then(|| first.into_fixed_first())
}

/// The jittered cycle that a one-off `site` opens with a fixed delay, and that delay.
pub fn jittered_sequel<'p>(sites: &Sites<'p>, site: &Site<'p>, cycle: &Cycle<'p>) -> Option<(Cycle<'p>, Traced<'p>)> {
    let is_jittered = |next: &Site<'p>| trace(sites, next, next.delay).answer.value.spreads();
    let (_, sequel) = sequels(sites, site, cycle).find(|(next, _)| is_jittered(next))?;
    Some((sequel, fixed_first(sites, site)?))
}

/// A file's fixed openers, by the wait that each leads into, as they would be judged once that wait had jitter.
pub fn openers<'p>(sites: &Sites<'p>, path: &str) -> BTreeMap<Span, Vec<Analysed<'p>>> {
    let mut openers = BTreeMap::<_, Vec<_>>::new();
    let Ok(view) = sites.index.files.view(path) else { return openers };
    for site in view.root().subtree().filter(|node| node.is(Kind::Call)).filter_map(|call| sites.site(call)) {
        let cycle = crate::analysis::role::cycle(sites, &site);
        if cycle.role.value != Role::Other(Purpose::Once) {
            continue;
        }
        for (next, sequel) in sequels(sites, &site, &cycle).filter(|(next, _)| next.call.path() == site.call.path()) {
            let opener = fixed_first(sites, &site).map(|first| record(sites, &site, &sequel, &first));
            openers.entry(next.call.place().span).or_default().extend(opener);
        }
    }
    openers
}

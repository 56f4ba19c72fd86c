//! Openers: one-off waits that lead into periodic work, and so decide when its first round comes.

use super::delay::{Traced, trace};
use super::role::{self, Cycle};
use super::sites::{Site, Sites};
use super::spread::{random_lead_in, random_sleep_in};
use crate::limits;
use crate::models::{WORDS, WaitKind};
use crate::view::Kind;
use crate::wait::{Delay, Role};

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

/// The waits that come next after `site`, in a loop or in its task.
pub fn followers<'p>(sites: &Sites<'p>, site: &Site<'p>) -> impl Iterator<Item = Site<'p>> {
    let regions: Vec<_> = match site.kind {
        WaitKind::Timer => site.work.into_iter().flat_map(|task| sites.index.runnables(task)).collect(),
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
}

/// The cycle of a wait that follows a one-off `site`, if it is periodic and `site` decides when it starts.
pub fn sequel<'p>(sites: &Sites<'p>, site: &Site<'p>, next: &Site<'p>) -> Option<Cycle<'p>> {
    Some(role::cycle(sites, next)).filter(|cycle| cycle.role.value == Role::Periodic && works_first(site, next, cycle))
}

/// An opener's delay, if it brings every instance to the first round together.
pub fn fixed_first<'p>(sites: &Sites<'p>, site: &Site<'p>) -> Option<Traced<'p>> {
    let first = trace(sites, site, site.delay);
    let aligns = first.answer.value == Delay::Fixed
        && first.value.exact() != Some(0.0)
        && random_lead_in(sites, site.at, site, 1).is_none();
    aligns.then(|| first.into_fixed_first())
}

/// The jittered cycle that a one-off `site` opens with a fixed delay, and that delay.
pub fn jittered_sequel<'p>(sites: &Sites<'p>, site: &Site<'p>) -> Option<(Cycle<'p>, Traced<'p>)> {
    let is_jittered = |next: &Site<'p>| trace(sites, next, next.delay).answer.value.spreads();
    let cycle = followers(sites, site).filter(is_jittered).find_map(|next| sequel(sites, site, &next))?;
    Some((cycle, fixed_first(sites, site)?))
}

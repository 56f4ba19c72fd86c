//! Whether a call may hold its caller up, or back off by itself. Either makes it a wait.

use crate::analysis::calls;
use crate::analysis::sites::Sites;
use crate::index::Referent;
use crate::limits;
use crate::models::{Entry, Idioms, WORDS};
use crate::view::{Flags, Kind, Node};

/// What to make of a call that cannot be seen into.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unseen {
    MayWait,
    IsTheWork,
}

pub fn may_pause<'p>(sites: &Sites<'p>, call: Node<'p>, unseen: Unseen) -> bool {
    pauses(sites, call, unseen, limits::CALL_HOPS + 1, &mut Vec::new())
}

fn pauses<'p>(sites: &Sites<'p>, call: Node<'p>, unseen: Unseen, hops: usize, seen: &mut Vec<Node<'p>>) -> bool {
    let index = &sites.index;
    if !call.is(Kind::Call) || calls::is_incidental(call) {
        return matches!(call.kind(), Kind::Receive | Kind::Select) && unseen == Unseen::MayWait;
    }
    let backs_off = sites.entries(call).iter().any(|entry| matches!(entry, Entry::Policy(_)));
    if backs_off || sites.site(call).is_some_and(|site| site.sleeps() || site.work.is_none()) {
        return true;
    }
    let is_awaited = call.has(Flags::AWAITED)
        || call.statement().is(Kind::Return)
        || call.parent().is_some_and(|it| it.is(Kind::Field));
    if unseen == Unseen::MayWait
        && (call.has(Flags::DETACHED) || Idioms::of(call.view.language).blocks_only_at_await && !is_awaited)
    {
        return false;
    }
    let targets = index.targets(call);
    let own =
        targets.iter().filter_map(|it| if let Referent::Function(function) = it { Some(*function) } else { None });
    let bodies: Vec<_> = own.flat_map(|function| index.bodies(function)).collect();
    if bodies.is_empty() {
        let is_supplied = targets.iter().any(|it| matches!(it, Referent::Parameter(_) | Referent::Function(_)));
        return WORDS.storm.pauses.is_in(call.callee_name())
            || super::sdk_attempts(index, call).is_some()
            || unseen == Unseen::MayWait && (is_supplied || calls::is_work(index, call));
    }
    bodies.into_iter().any(|body| {
        if seen.contains(&body) {
            return false;
        }
        seen.push(body);
        let mut decorators = body.all(crate::view::Slot::Decorator).flat_map(Node::identifiers);
        hops == 0 && unseen == Unseen::MayWait
            || seen.len() > limits::FLOW_STEPS
            || decorators.any(|name| WORDS.storm.pauses.is_in(name))
            || hops > 0 && body.subtree().any(|node| pauses(sites, node, unseen, hops - 1, seen))
    })
}

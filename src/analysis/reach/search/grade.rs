//! What a call that the search met counts for: by the catalogue, its address, or else its names and how far away it is.

use super::{CONNECT_DEPTH, Route, Search};
use crate::analysis::calls::{self, Basis, Effect};
use crate::analysis::reach::Trail;
use crate::analysis::reach::address::{self, Address};
use crate::index::{Referent, is_distinctive};
use crate::models::WORDS;
use crate::paths;
use crate::view::{Kind, Node, Slot};

/// The more calls lie between, the likelier it is that one of them seldom runs, so the less a name counts.
const OWNER_DEPTH: usize = 4;
const VERB_DEPTH: usize = 2;

impl<'p> Search<'_, 'p> {
    pub(super) fn library(&mut self, call: Node<'p>, path: &str, route: &Route<'p>) {
        self.record(calls::by_path(call, path, &self.index.model(call).data), call, route);
    }

    pub(super) fn declared(&mut self, function: Node<'p>, call: Node<'p>, route: &Route<'p>) {
        let words = &WORDS.reach;
        let (class, bodies) =
            (calls::without_suffix(function.parent().map_or("", Node::name)), self.index.bodies(function));
        let (is_abstract, owners) =
            (function.get(Slot::Body).is_none(), [class, call.receiver().map_or("", Node::name)]);
        let guess = calls::by_names(call, function.name(), &owners);
        if bodies.is_empty() {
            // Where types need not name their interfaces, to have found no implementation says little.
            let may_be_own_store = function.view.facts.structural_interfaces && words.stores.ends(class);
            return self.record(if may_be_own_store { (Effect::Unknown, Basis::Owner) } else { guess }, call, route);
        }
        let is_client = owners.iter().any(|owner| words.clients.ends(owner) && !words.stores.ends(owner))
            && guess.0 >= Effect::Remote;
        let is_from_outside = call.receiver().is_some_and(|receiver| !receiver.is(Kind::This));
        let is_getter = words.accessors.starts(function.name()) && call.arg(0).is_none();
        let depth = match () {
            () if words.invokes.starts(function.name()) => OWNER_DEPTH,
            () if is_abstract => VERB_DEPTH + 1,
            () => 1,
        };
        if is_client && is_from_outside && !is_getter && route.calls.len() <= depth {
            let target = Some(class.to_owned()).filter(|class| !class.is_empty());
            self.likely.get_or_insert_with(|| Trail {
                call,
                via: route.calls.clone(),
                basis: Basis::Owner,
                guard: route.guard,
                target,
            });
        }
        self.enter_any(bodies, call, route);
    }

    pub(super) fn unresolved(&mut self, callee: Node<'p>, call: Node<'p>, route: &Route<'p>) {
        let (name, guess) = (callee.name(), calls::of_unresolved(self.index, callee, call));
        // A field that holds a function has nothing to do with the methods of its name.
        let is_a_field = self.index.meaning(callee).iter().any(|it| matches!(it, Referent::Variable(_)));
        let may_be_own = guess.1 == Basis::Verb
            && !is_a_field
            && (is_distinctive(name)
                || guess.0 == Effect::Unknown && route.calls.len() <= 1 && !WORDS.reach.accessors.has(name));
        match if may_be_own { self.index.functions_named(callee, name) } else { Vec::new() } {
            functions if functions.is_empty() => self.record(guess, call, route),
            functions => self.enter_any(functions, call, &route.leaping_if(!is_distinctive(name))),
        }
    }

    pub(super) fn record(&mut self, (effect, basis): (Effect, Basis), call: Node<'p>, route: &Route<'p>) {
        let depth = (route.calls.len() + route.leaps).saturating_sub(self.leeway);
        let homes = [call.enclosing(Kind::Class).map_or("", Node::name), paths::stem(call.path())];
        let is_of_a_system = effect == Effect::Unknown
            && basis == Basis::Verb
            && call.receiver().is_some()
            && call.arg(0).is_some()
            && WORDS.reach.systems.is_in_any(homes);
        let (effect, basis) = if is_of_a_system { (Effect::Remote, Basis::Owner) } else { (effect, basis) };
        let is_embedded = effect == Effect::Unknown && address::has_only_embedded_driver(self.index, call);
        let reached = &mut self.reached;
        match effect {
            Effect::Nothing => {}
            _ if is_embedded => reached.local = reached.local.or(Some(call)),
            Effect::Local => reached.local = reached.local.or(Some(call)),
            Effect::Unknown => reached.unknown = reached.unknown.or(Some(call)),
            _ if basis == Basis::Owner && depth > OWNER_DEPTH
                || matches!(basis, Basis::Verb | Basis::Package) && depth > VERB_DEPTH =>
            {
                reached.give_up_at(call);
            }
            _ => self.record_client(
                effect,
                Trail { call, via: route.calls.clone(), basis, guard: route.guard, target: None },
                route.leaps == 0,
            ),
        }
    }

    fn record_client(&mut self, effect: Effect, trail: Trail<'p>, is_certain: bool) {
        let (index, reached, call) = (self.index, &mut self.reached, trail.call);
        let is_in_an_engine =
            trail.via.iter().chain([&call]).any(|step| WORDS.reach.embedded_engines.is_in(step.path()));
        let target = match address::of(index, call, &trail.via) {
            Address::Local(spelled) => {
                reached.local = Some(spelled);
                // An embedded database says nothing of the other clients that the work uses.
                reached.has_local_address |= is_certain && !WORDS.reach.embedded_engines.is_in(spelled.name());
                reached.opens_local_connection |= effect == Effect::Connect;
                return;
            }
            _ if is_in_an_engine || address::has_only_embedded_driver(index, call) => {
                reached.local = reached.local.or(Some(call));
                return;
            }
            Address::Host(name) | Address::Setting(name) => Some(name.to_owned()),
            Address::Unknown => index
                .package_of(call)
                .or_else(|| Some(call.receiver()?.name().to_owned()))
                .filter(|name| !name.is_empty()),
        };
        let trail = Trail { target, ..trail };
        if effect == Effect::Connect && trail.via.len() <= CONNECT_DEPTH {
            reached.connects.get_or_insert_with(|| trail.clone());
        }
        let best = if effect == Effect::Stream { &mut reached.stream } else { &mut reached.remote };
        if best.as_ref().is_none_or(|known| trail.doubt() < known.doubt()) {
            *best = Some(trail);
        }
    }
}

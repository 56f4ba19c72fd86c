//! What a call touches when it leads out of the project: by the catalogue of packages, and failing that by names.

use crate::index::{Index, Referent};
use crate::limits;
use crate::models::{Failing, Idioms, ModelFile, WORDS, WordList, last_segment};
use crate::substring::Substring;
use crate::view::{Flags, Kind, Node, Slot};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    Nothing,
    Local,
    Unknown,
    /// Uses a connection that is already open.
    Stream,
    Remote,
    Connect,
}

/// How an effect is known, from the surest way to the least sure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Basis {
    Model,
    /// The call is of a client's package, but may only set the client up.
    Package,
    /// The name of the receiver or its type.
    Owner,
    /// The name of the method, or of an argument.
    Verb,
}

/// Whether a call only reads or tidies something, even on a remote client.
fn sends_nothing(call: Node, name: &str) -> bool {
    let words = &WORDS.reach;
    let takes_nothing = call.arg(0).is_none();
    words.housekeeping.has(name)
        || words.predicates.starts(name) && takes_nothing
        || takes_nothing && words.plumbing.ends(name)
        || words.setters.starts(name) && words.plumbing.ends(name)
        || words.errors.ends(name)
}

/// Whether a call is given something that reads as an address, and does more than look at it.
fn takes_an_address(call: Node, name: &str) -> bool {
    let is_address = |node: Node| match node.kind() {
        Kind::Text => node.name().starts_with("http://") || node.name().starts_with("https://"),
        _ => WORDS.reach.addresses.ends(node.name()),
    };
    let mut given =
        call.args().filter(|arg| !matches!(arg.kind(), Kind::Function | Kind::Record)).flat_map(Node::own_nodes);
    !call.has(Flags::CONSTRUCTS)
        && !WORDS.reach.inspects.is_in(name)
        && (given.any(is_address) || WORDS.reach.addresses.ends(name) && call.arg(0).is_some())
}

/// `store.Expire(ctx, key)`: only what may take long is given a context.
fn can_be_cancelled(call: Node) -> bool {
    let is_context = |first: Node| {
        let declared = first.declaration().and_then(|it| it.get(Slot::Type)).map(Node::name);
        let made_by = first.declaration().and_then(Node::assigned).unwrap_or(first).callee().map(Node::text);
        declared.or(made_by).is_some_and(|name| Idioms::of(call.view.language).contexts.has(name))
    };
    call.receiver().is_some_and(|it| it.is(Kind::Field) || it.declaration().is_some())
        && call.arg(0).is_some_and(is_context)
}

/// `socket.send("ping")`, or `sendCommand(["PING"])`.
pub fn sends_a_ping(call: Node) -> bool {
    let message = call.arg(0).filter(|it| !it.is(Kind::Record) && WORDS.reach.writes.starts(call.callee_name()));
    let mut parts = message.into_iter().flat_map(Node::own_nodes).take(limits::NEIGHBOUR_STATEMENTS);
    parts.any(|part| part.is(Kind::Text) && WORDS.reach.ping_frames.has(part.name()))
}

/// `BillingClientImpl` is a `BillingClient`.
pub fn without_suffix(class: &str) -> &str {
    let last = class.rfind(char::is_uppercase).filter(|&at| WORDS.reach.suffixes.has(class.substring(at..)));
    last.map_or(class, |at| class.substring(..at))
}

/// Goes by the names of a call and of its receiver or type. Names can show that a call is remote, but never that it is local.
pub fn by_names(call: Node, name: &str, owners: &[&str]) -> (Effect, Basis) {
    let words = &WORDS.reach;
    let owner_is = |list: &WordList| owners.iter().any(|owner| list.ends(owner));
    let is_client = owner_is(&words.clients) && !words.embedded.is_in_any(owners.iter().copied());
    let is_built_in = words.inert.has(name) && !(is_client && words.listings.has(name))
        || WORDS.code.transparent.has(name) && !words.queries.has(name)
        || owner_is(&words.containers) && !is_client && words.accessors.starts(name);
    if is_built_in || sends_nothing(call, name) || owners.first().is_some_and(|owner| words.errors.ends(owner)) {
        return (Effect::Nothing, Basis::Owner);
    }
    if words.inbound.has(name) {
        return (Effect::Local, Basis::Verb);
    }
    let raises_an_event = words.events.starts(name)
        && call.arg(0).is_some_and(|event| words.event_names.ends(event.callee().unwrap_or(event).name()));
    let connects = words.connects.starts(name) && !words.plumbing.ends(name) && !owner_is(&words.pools);
    let asks = words.queries.starts(name) && !WORDS.code.transparent.starts(name);
    match () {
        () if words.writes.has(name) && sends_a_ping(call) => (Effect::Stream, Basis::Owner),
        () if is_client && !words.builds.starts(name) => {
            (if connects { Effect::Connect } else { Effect::Remote }, Basis::Owner)
        }
        () if raises_an_event || owner_is(&words.containers) || words.embedded.is_in_any(owners.iter().copied()) => {
            (Effect::Unknown, Basis::Owner)
        }
        () if owner_is(&words.connections) && connects => (Effect::Connect, Basis::Owner),
        () if owner_is(&words.connections) && !words.accessors.starts(name) => {
            (if asks { Effect::Remote } else { Effect::Stream }, Basis::Owner)
        }
        () if connects => (Effect::Connect, Basis::Verb),
        () if words.verbs.starts(name) && !words.plumbing.ends(name) || takes_an_address(call, name) => {
            (Effect::Remote, Basis::Verb)
        }
        () if words.pings.is_in(name) => (Effect::Stream, Basis::Verb),
        () => (Effect::Unknown, Basis::Verb),
    }
}

/// The effect of a call whose callee resolves to nothing.
pub fn of_unresolved<'p>(index: &Index<'p>, callee: Node<'p>, call: Node<'p>) -> (Effect, Basis) {
    let (name, receiver) = (callee.name(), callee.get(Slot::Object));
    let owners = receiver.map(|receiver| index.referents(receiver)).unwrap_or_default();
    let is_literal = receiver.is_some_and(|it| matches!(it.kind(), Kind::Text | Kind::Number | Kind::Operator));
    if is_literal
        || !owners.is_empty() && owners.iter().all(|it| matches!(it, Referent::Elements(_) | Referent::Record(_)))
    {
        return (Effect::Nothing, Basis::Model);
    }
    let chain = receiver.into_iter().flat_map(|receiver| receiver.subtree_except(|node| node.slot() == Slot::Arg));
    let names: Vec<_> =
        chain.map(Node::name).filter(|name| !name.is_empty() && !WORDS.code.transparent.has(name)).take(2).collect();
    // Generated clients are not parsed, but the name of their type still tells.
    let declared = receiver.and_then(Node::declaration).and_then(|variable| variable.get(Slot::Type));
    let stub = declared.map(|declared| last_segment(declared.name())).filter(|name| WORDS.reach.stubs.ends(name));
    match by_names(call, name, Vec::from_iter(stub.or(names.first().copied())).as_slice()) {
        (Effect::Unknown, Basis::Verb) => by_names(call, name, &names),
        nearest => nearest,
    }
}

/// Whether a call's result is used as that of a conversion or a constant would be: `Kind(raw)`, `Code.LOST.intValue()`.
fn is_only_a_value(call: Node) -> bool {
    let fails_by = Idioms::of(call.view.language).fails_by;
    let is_type = |node: Node| node.name().starts_with(char::is_uppercase) && node.declaration().is_none();
    let is_operand =
        call.parent().is_some_and(|it| it.is(Kind::Pair) || it.is(Kind::Operator) || call.slot() == Slot::Arg);
    let is_plain = !call.has(Flags::AWAITED | Flags::PROPAGATES);
    match fails_by {
        Failing::Exception => {
            is_plain && (call.callee().is_some_and(is_type) || is_operand && call.receiver().is_some_and(is_type))
        }
        // A call that can fail has its failure looked at.
        _ => is_plain && call.fills(Slot::Value, Kind::Pair).is_some(),
    }
}

/// Goes by the catalogue, and by names for a package that is not in it.
pub fn by_path(call: Node, path: &str, model: &ModelFile) -> (Effect, Basis) {
    let (name, words) = (last_segment(path), &WORDS.reach);
    let is_type = |step: &&str| step.starts_with(char::is_uppercase);
    let steps: Vec<_> = path.rsplit('.').skip(1).collect();
    let members: Vec<_> = steps.iter().take(steps.len().saturating_sub(1)).take_while(|step| !is_type(step)).collect();
    let class = if call.has(Flags::CONSTRUCTS) { Some(name) } else { steps.iter().copied().find(is_type) };
    // A client's package also holds its requests, replies and options, which are only data.
    let is_data =
        members.iter().any(|step| words.payloads.has(step)) || class.is_some_and(|class| words.values.ends(class));
    let by_its_names = || {
        let owners: Vec<_> =
            class.or(steps.last().copied()).into_iter().chain(call.receiver().map(Node::name)).collect();
        by_names(call, name, &owners)
    };
    let lists = [
        (&model.pure, Effect::Nothing),
        (&model.local, Effect::Local),
        (&model.remote, Effect::Remote),
        (&model.streams, Effect::Stream),
        (&model.connects, Effect::Connect),
    ];
    let effect = match lists.into_iter().filter_map(|(list, effect)| Some((list.best(path)?, effect))).max() {
        // `queue.get().send()` is a call on whatever was in the queue.
        Some((_, Effect::Nothing)) if members.iter().any(|step| WORDS.code.elements.has(step)) => {
            return by_names(call, name, Vec::from_iter(call.receiver().map(Node::name)).as_slice());
        }
        Some((_, effect @ (Effect::Nothing | Effect::Local))) => effect,
        _ if class.is_some_and(|class| words.standard_types.has(class)) => Effect::Nothing,
        _ if words.inbound.has(name) => Effect::Local,
        None => {
            return match by_its_names() {
                (Effect::Unknown, Basis::Verb) if can_be_cancelled(call) => (Effect::Remote, Basis::Verb),
                guess => guess,
            };
        }
        _ if WORDS.code.transparent.has(name) && !words.queries.has(name) => Effect::Nothing,
        _ if words.inert.has(name) && !words.listings.has(name) => Effect::Nothing,
        _ if is_data && !words.sends.starts(name) && !words.connects.starts(name) || sends_nothing(call, name) => {
            Effect::Nothing
        }
        Some((_, Effect::Connect)) if call.receiver().is_some_and(|it| words.pools.ends(it.name())) => Effect::Remote,
        // `stream.Send(…)` uses what is open already.
        Some((_, Effect::Remote))
            if class.is_some_and(|class| words.connections.ends(class) && !words.pools.ends(class))
                && words.writes.has(name) =>
        {
            Effect::Stream
        }
        Some((_, effect)) => effect,
    };
    let is_followed = call
        .fills(Slot::Object, Kind::Field)
        .and_then(Node::as_callee)
        .is_some_and(|next| words.dispatches.has(next.callee_name()));
    let sets_up = is_only_a_value(call)
        || call.has(Flags::CONSTRUCTS)
        || words.builds.starts(name)
        || words.clients.ends(name)
        || is_followed;
    (effect, if effect == Effect::Remote && sets_up { Basis::Package } else { Basis::Model })
}

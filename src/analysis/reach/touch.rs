//! What one call touches, when it leads out of the project.

use crate::limits;
use crate::models::{ModelFile, WORDS, WordList, last_segment};
use crate::view::{Flags, Kind, Node, Slot};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Touch {
    Nothing,
    Local,
    Unknown,
    /// Uses a connection that is already open.
    Stream,
    Remote,
    Connect,
}

/// How a verdict was reached, from the surest way to the least sure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Basis {
    Model,
    /// The name of the receiver or its type.
    Owner,
    /// The name of the method, or of an argument.
    Verb,
}

/// Whether a call is not worth following: logging, formatting, or the handling of plain data.
pub fn is_inert(call: Node) -> bool {
    let name = call.callee_name();
    let mut chain = std::iter::successors(call.receiver(), |part| part.receiver().or(part.get(Slot::Object)))
        .take(limits::NEIGHBOUR_STATEMENTS);
    let is_own = match call.receiver() {
        Some(receiver) => receiver.is(Kind::This),
        None => call.callee().and_then(Node::declaration).is_some(),
    };
    call.has(Flags::MACRO)
        || call.slot() == Slot::Decorator
        || WORDS.reach.inert.has(name) && (!is_own || WORDS.reach.loggers.starts(name))
        || chain.any(|part| WORDS.reach.loggers.ends(part.callee().unwrap_or(part).name()))
}

pub fn is_work(node: Node) -> bool {
    node.is(Kind::Call) && !is_inert(node)
}

pub fn holds_work(node: Node) -> bool {
    node.own_nodes().any(is_work)
}

/// Whether a call only reads or tidies something, even on a remote client.
fn sends_nothing(call: Node, name: &str) -> bool {
    let is_getter = WORDS.reach.accessors.starts(name) || call.arg(0).is_none();
    WORDS.reach.housekeeping.has(name) || is_getter && WORDS.reach.plumbing.ends(name) || WORDS.role.failure.ends(name)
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

fn is_a_ping(message: Node) -> bool {
    let mut parts = message.own_nodes().take(limits::NEIGHBOUR_STATEMENTS);
    !message.is(Kind::Record) && parts.any(|part| part.is(Kind::Text) && WORDS.reach.ping_frames.has(part.name()))
}

/// Whether a call that is remote only by its receiver's name is on a database that its file embeds.
pub fn uses_embedded_engine(call: Node) -> bool {
    call.receiver().is_some_and(|receiver| WORDS.reach.handles.has(receiver.name()))
        && call.view.imported_modules().any(|package| WORDS.reach.embedded_engines.starts(package))
}

/// Whether whatever a call leads to is on this machine, however much it looks like a client.
pub fn stays_on_this_machine(call: Node) -> bool {
    WORDS.reach.embedded_engines.is_in(call.path()) || aims_at_loopback(call)
}

/// Whether a call, or a constant that it is given, spells out an address on this machine.
fn aims_at_loopback(call: Node) -> bool {
    let is_spelled =
        |node: Node| node.subtree().any(|text| text.is(Kind::Text) && WORDS.reach.loopback.is_in(text.name()));
    let variables = call.args().flat_map(Node::own_nodes).filter_map(Node::declaration);
    let constants = variables.filter_map(Node::assigned).filter(|value| value.is(Kind::Text) || value.name() == "+");
    call.args().filter(|arg| !arg.is(Kind::Function)).chain(constants).any(is_spelled)
}

/// `BillingClientImpl` is a `BillingClient`.
pub fn without_suffix(class: &str) -> &str {
    let last = class.rfind(char::is_uppercase).filter(|&at| WORDS.reach.suffixes.has(&class[at..]));
    last.map_or(class, |at| &class[..at])
}

/// Goes by the names of a call and of its receiver or type.
pub fn by_names(call: Node, name: &str, owners: &[&str]) -> (Touch, Basis) {
    let words = &WORDS.reach;
    let owner_is = |list: &WordList| owners.iter().any(|owner| list.ends(owner));
    let is_plumbing = WORDS.code.transparent.has(name) && !words.queries.has(name);
    let raises_an_event = words.events.starts(name)
        && call.arg(0).is_some_and(|event| words.event_names.ends(event.callee().unwrap_or(event).name()));
    if is_plumbing
        || raises_an_event && !owner_is(&words.clients)
        || sends_nothing(call, name)
        || owners.first().is_some_and(|owner| WORDS.role.failure.ends(owner))
    {
        return (Touch::Nothing, Basis::Owner);
    }
    if owner_is(&words.containers) && !owner_is(&words.clients)
        || words.embedded.is_in_any(owners.iter().copied())
        || words.inbound.has(name)
    {
        return (Touch::Local, Basis::Owner);
    }
    let connects = WORDS.role.connects.starts(name) && !words.plumbing.ends(name) && !owner_is(&words.pools);
    if words.writes.has(name) && call.arg(0).is_some_and(is_a_ping) {
        return (Touch::Stream, Basis::Owner);
    }
    if owner_is(&words.clients) && !words.builds.starts(name) {
        return (if connects { Touch::Connect } else { Touch::Remote }, Basis::Owner);
    }
    if owner_is(&words.connections) && !words.accessors.starts(name) {
        let asks = words.queries.starts(name) && !WORDS.code.transparent.starts(name);
        return (
            if connects {
                Touch::Connect
            } else if asks {
                Touch::Remote
            } else {
                Touch::Stream
            },
            Basis::Owner,
        );
    }
    let touch = match () {
        () if connects => Touch::Connect,
        () if words.verbs.starts(name) && !words.plumbing.ends(name) || takes_an_address(call, name) => Touch::Remote,
        () if words.pings.is_in(name) => Touch::Stream,
        () if words.accessors.starts(name) => Touch::Nothing,
        () => Touch::Unknown,
    };
    (touch, Basis::Verb)
}

/// Goes by the models, and by names for a library that they do not know.
pub fn by_path(call: Node, path: &str, model: &ModelFile) -> (Touch, Basis) {
    let (name, words) = (last_segment(path), &WORDS.reach);
    let is_type = |step: &&str| step.starts_with(char::is_uppercase);
    let steps: Vec<_> = path.rsplit('.').skip(1).collect();
    let members = steps.iter().take(steps.len().saturating_sub(1)).take_while(|step| !is_type(step));
    let class = if call.has(Flags::CONSTRUCTS) { Some(name) } else { steps.iter().copied().find(is_type) };
    // A client's package also holds its requests, replies and options, which are only data.
    let is_data =
        members.into_iter().any(|step| words.payloads.has(step)) || class.is_some_and(|class| words.values.ends(class));
    let lists = [
        (&model.pure, Touch::Local),
        (&model.local, Touch::Local),
        (&model.remote, Touch::Remote),
        (&model.streams, Touch::Stream),
        (&model.connects, Touch::Connect),
    ];
    let touch = match lists.into_iter().filter_map(|(list, touch)| Some((list.best(path)?, touch))).max() {
        Some((_, Touch::Local)) => Touch::Local,
        _ if words.inbound.has(name) || class.is_some_and(|class| words.standard_types.has(class)) => Touch::Local,
        _ if WORDS.code.transparent.has(name) && !words.queries.has(name) => Touch::Nothing,
        _ if is_data && !words.sends.starts(name) || sends_nothing(call, name) => Touch::Nothing,
        Some((_, Touch::Connect)) if call.receiver().is_some_and(|receiver| words.pools.ends(receiver.name())) => {
            Touch::Remote
        }
        Some((_, touch)) => touch,
        None => {
            let owners: Vec<_> =
                class.or(steps.last().copied()).into_iter().chain(call.receiver().map(Node::name)).collect();
            return by_names(call, name, &owners);
        }
    };
    (touch, Basis::Model)
}

//! Where a site's wait takes effect: at the call itself, or where its ticker or alarm is waited on.

use crate::analysis::flow::{Goal, functions_of, leading_to};
use crate::analysis::sites::Site;
use crate::analysis::{reach, uses};
use crate::index::Index;
use crate::limits;
use crate::models::{Idioms, WORDS, WaitKind};
use crate::view::{Flags, Kind, Node, Slot};

fn is_reset(site: &Site) -> bool {
    Idioms::of(site.call.view.language).resets.has(site.call.callee_name())
}

/// The expressions that hold a site's ticker. For a reset, that is the ticker which it is called on.
pub fn handles<'p>(index: &Index<'p>, site: &Site<'p>) -> Vec<Node<'p>> {
    let idioms = Idioms::of(site.call.view.language);
    let passes = |name: &str| idioms.ticks.has(name) || WORDS.code.transparent.has(name);
    let reset = site.call.receiver().filter(|_| is_reset(site));
    let held =
        reset.and_then(|handle| handle.subtree().find(|part| part.slot() != Slot::Callee && !part.is(Kind::Call)));
    let starts = held.map_or_else(|| vec![site.at], uses::reads);
    starts.into_iter().flat_map(|start| uses::flow(index, start, passes)).collect()
}

/// The places where a ticker or alarm is waited on.
pub fn ticks<'p>(index: &Index<'p>, site: &Site<'p>) -> Vec<Node<'p>> {
    let idioms = Idioms::of(site.call.view.language);
    let waited_on = |node: Node<'p>| {
        let is_raced = node.parent().is_some_and(|list| list.is(Kind::List) && list.slot() == Slot::Arg);
        let is_itself = node.has(Flags::AWAITED)
            || idioms.takes.has(node.callee_name())
            || node.slot() == Slot::Source
            || node.slot() == Slot::Test && node.selecting_arm().is_some();
        let race = node.enclosing(Kind::Call).filter(|_| is_raced);
        node.fills(Slot::Object, Kind::Receive).or(is_itself.then_some(node)).or(race)
    };
    handles(index, site).into_iter().filter_map(waited_on).collect()
}

/// Whether the wait's result is an object to wait on, as opposed to the call itself pausing.
pub fn yields_a_handle(site: &Site) -> bool {
    matches!(site.kind, WaitKind::Alarm | WaitKind::Ticker)
        || site.kind == WaitKind::Sleep && site.at.destination().is_some() && !site.at.has(Flags::AWAITED)
}

/// Whether the code that runs when the time is up sends a message.
fn posts_message<'p>(index: &Index<'p>, site: &Site<'p>) -> bool {
    let idioms = Idioms::of(site.call.view.language);
    let posts = |node: Node<'p>| {
        (node.is(Kind::Send) || node.is(Kind::Field) && idioms.puts.has(node.name()))
            && node.get(Slot::Object).is_none_or(|channel| !reach::is_read_elsewhere(index, channel))
    };
    let later: Vec<_> = match site.work {
        Some(task) => functions_of(index, task).into_iter().chain([task]).collect(),
        None => site.at.statement().later_siblings().take(2).collect(),
    };
    // `for range trigger { wait; if failed { trigger <- none } }`.
    let feeds_itself = |repetition: Node<'p>| {
        let is_read = |channel: Node| {
            repetition
                .occurrences(channel.name())
                .any(|it| it.slot() == Slot::Source || it.fills(Slot::Object, Kind::Receive).is_some())
        };
        repetition.own_nodes().filter(|it| it.is(Kind::Send)).filter_map(|send| send.get(Slot::Object)).any(is_read)
    };
    later.iter().any(|code| code.size() <= limits::SMALL_CODE_NODES && code.subtree().any(posts))
        || site.at.loops().any(feeds_itself)
}

pub fn of<'p>(index: &Index<'p>, site: &Site<'p>) -> Goal<'p> {
    let ticks = if yields_a_handle(site) { ticks(index, site) } else { Vec::new() };
    let is_direct = ticks.is_empty() && !matches!(site.kind, WaitKind::Alarm | WaitKind::Ticker);
    let arming = (!is_direct && site.kind != WaitKind::Ticker).then_some(site.at);
    Goal {
        site: Some(site.clone()),
        points: if is_direct { vec![site.at] } else { ticks },
        leads: arming.and_then(|call| call.enclosing(Kind::Function)).into_iter().collect(),
        arming,
        posts_message: posts_message(index, site),
        ..Goal::default()
    }
}

/// The goal for a repeating timer whose own task can stop it.
pub fn self_cancelling<'p>(index: &Index<'p>, site: &Site<'p>) -> Option<Goal<'p>> {
    let (idioms, tasks) = (Idioms::of(site.call.view.language), functions_of(index, site.work?));
    let holder = site.at.fills(Slot::Arg, Kind::Call).and_then(Node::receiver);
    let names: Vec<_> =
        site.at.destination().into_iter().chain(holder).chain(site.call.receiver()).map(Node::name).collect();
    let cancels = |call: &Node<'p>| {
        let mut subjects = call.receiver().into_iter().chain(call.arg(0)).filter(|it| !it.is(Kind::This)).peekable();
        idioms.cancels.has(call.callee_name())
            && match subjects.peek() {
                Some(_) => subjects.flat_map(Node::identifiers).any(|name| names.contains(&name)),
                None => tasks.contains(&call.owner()),
            }
    };
    let cancels: Vec<_> = site.call.view.root().subtree().filter(|node| node.is(Kind::Call)).filter(cancels).collect();
    let owners: Vec<_> = cancels.iter().map(|call| call.owner()).collect();
    let mut leads = if owners.is_empty() { Vec::new() } else { leading_to(index, &tasks, &owners) };
    leads.extend(tasks.iter().filter(|task| owners.contains(task)));
    (!leads.is_empty()).then(|| Goal {
        site: Some(site.clone()),
        points: vec![site.at],
        cancels,
        leads,
        distrusts_fields: true,
        ..Goal::default()
    })
}

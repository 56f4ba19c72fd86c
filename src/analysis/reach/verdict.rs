//! From what the search met to the answer that rules read. Where it met nothing sure, the wait's role decides.

use super::{Reached, Trail};
use crate::analysis::calls;
use crate::analysis::sites::Site;
use crate::analysis::work::Work;
use crate::models::WORDS;
use crate::view::{Flags, Kind, Node, Slot};
use crate::wait::{Answer, Delay, Mitigation, Reach, Role, Wait};
use crate::{limits, paths};

const DEEPEST_PLAIN_WRITE: usize = 3;
/// A call further below periodic work than this often lies on a branch that few rounds take.
const DEEPEST_STEADY_CALL: usize = 3;

/// What is known of a wait besides where its calls lead.
pub struct Clues<'a, 'p> {
    pub site: &'a Site<'p>,
    pub work: &'a Work<'p>,
    /// Everything that is called in a round.
    pub round: &'a Work<'p>,
    /// The test or handler that it follows.
    pub failure: Option<Node<'p>>,
}

/// The names that describe a failure: the types that are caught, or what is tested.
fn failure_names<'p>(failure: Node<'p>, wait: Node<'p>) -> Vec<&'p str> {
    let arm = failure.of_kind(Kind::Arm).or(failure.fills(Slot::Pattern, Kind::Arm));
    // `if error.errno == EINTR`, between the handler and the wait.
    let narrowing = wait.ancestors().filter(|it| it.is(Kind::Branch) && arm.is_some_and(|arm| arm.contains(*it)));
    let tests = narrowing
        .filter(|it| it.get(Slot::Then).is_some_and(|then| then.contains(wait)))
        .filter_map(|it| it.get(Slot::Test));
    let tested: Vec<_> = arm.map_or_else(|| vec![failure], |arm| arm.all(Slot::Pattern).chain(tests).collect());
    let parts = tested.into_iter().filter(|node| node.size() < limits::SMALL_CODE_NODES && !node.is(Kind::Function));
    // What a call is given says nothing of how it fails.
    parts
        .flat_map(|part| part.subtree_except(|node| node.slot() == Slot::Arg && node.declaration().is_some()))
        .map(Node::name)
        .collect()
}

/// `self.parse(…)`, where `parse` is a field whose declared type is all that is known.
fn is_a_stored_function(call: Node) -> bool {
    call.receiver().is_some_and(|it| it.is(Kind::This))
        && call.view.root().occurrences(call.callee_name()).any(|it| it.is(Kind::Bind))
}

fn is_plainly_remote(Clues { site, work, .. }: &Clues) -> bool {
    // A function that schedules several tasks is named for one of them at most.
    let function =
        site.at.named_owner().map(Node::label).filter(|_| site.work.is_some_and(|task| !task.name().is_empty()));
    let names =
        site.names().filter(|name| Some(*name) != function && !WORDS.role.timeouts.is_in(name)).chain(work.names());
    WORDS.reach.plainly_remote.is_in_any(names.chain([paths::stem(site.at.path())]))
}

pub fn verdict<'p>(wait: &Wait, clues: &Clues<'_, 'p>, reached: &Reached<'p>) -> Answer<Reach> {
    let Clues { site, work, .. } = clues;
    let (role, words) = (wait.role.value, &WORDS.reach);
    let (failure, names) =
        (clues.failure.unwrap_or(site.at), clues.failure.map(|it| failure_names(it, site.at)).unwrap_or_default());
    let fails_remotely = names
        .iter()
        .any(|name| words.remote_errors.is_in(name) || words.clients.is_in(name) && words.errors.is_in(name));
    let serves = reached.remote.is_none() && clues.round.names().any(|name| words.inbound.starts(name));
    let is_inbound = serves || names.iter().any(|name| words.inbound.has(name));
    if is_inbound
        || words.local_errors.is_in_any(names.iter().copied()) && !words.network_errors.is_in_any(names.iter().copied())
    {
        return Answer::new(Reach::Local, [failure.says("the failure is a local one")]);
    }
    if let Some(trail) = reached.connects.as_ref().filter(|_| role == Role::Reconnect) {
        return Answer::new(Reach::Remote, trail.evidence("opens the connection again"));
    }
    if let Some(trail) = reached.remote.as_ref().or(reached.stream.as_ref()) {
        let may_be_seldom = role == Role::Periodic && trail.via.len() > DEEPEST_STEADY_CALL;
        return Answer::new(Reach::Remote, trail.evidence("reaches another machine")).guessed_if(may_be_seldom);
    }
    let undecided = reached.callback.or(reached.unknown);
    let is_open = undecided.is_some() || reached.local.is_none() && role == Role::Reconnect;
    let is_in_a_client = site
        .at
        .enclosing(Kind::Class)
        .is_some_and(|class| words.clients.ends(class.name()) && !words.stores.ends(class.name()));
    let (node, why) = match (role, undecided) {
        (Role::Reconnect, _) if is_open => (site.call, "named as a reconnect"),
        (Role::Retry, Some(call)) if reached.is_likely_local() && !fails_remotely => {
            return Answer::new(Reach::Unknown, [call.says("this could not be followed")]);
        }
        (Role::Retry, _) if let Some(call) = reached.callback => (call, "runs whatever its callers pass"),
        (Role::Retry, _) if is_open && fails_remotely => (failure, "the failure is a remote one"),
        (Role::Retry, Some(call)) if words.network_errors.is_in_any(site.announcements()) => {
            (call, "its log message speaks of a remote call")
        }
        (Role::Retry, Some(call)) if is_in_a_client => (call, "called by a client, going by its name"),
        (Role::Retry, Some(call)) if wait.delay.value == Delay::Growing => {
            (call, "a backoff is taken to guard a remote call")
        }
        (Role::Retry, Some(call)) if !is_a_stored_function(call) || call.has(Flags::AWAITED) => {
            let evidence = [call.says("a call that is tried again after a wait is taken to be remote")];
            return Answer::new(Reach::Remote, evidence).guessed_if(true);
        }
        (Role::TokenRefresh, Some(call)) => (call, "renews a credential"),
        (Role::Periodic, Some(call)) if is_plainly_remote(clues) => (call, "remote, going by its name"),
        (_, Some(call)) => return Answer::new(Reach::Unknown, [call.says("this could not be followed")]),
        _ if work.is_empty() && wait.delay.value == Delay::Growing => {
            (site.call, "a backoff is taken to guard a remote call")
        }
        _ if work.is_empty() && role.follows_failure() => return Answer::new(Reach::Unknown, None),
        _ => return Answer::new(Reach::Local, reached.local.map(|call| call.says("stays on this machine"))),
    };
    Answer::new(Reach::Remote, [node.says(why)])
}

/// Periodic work that only pings, or only writes to, a connection that is already open.
pub fn open_connection<'p>(
    wait: &Wait,
    Clues { site, work, .. }: &Clues<'_, 'p>,
    reached: &Reached<'p>,
) -> Option<Answer<Mitigation>> {
    let is_ping = |name: &str| WORDS.reach.pings.is_in(name) && !WORDS.reach.plainly_remote.is_in(name);
    let only_reads = |trail: &Trail| WORDS.reach.reads.starts(trail.call.callee_name());
    let note = Some(Answer::new(Mitigation::OpenConnection, None));
    match (wait.role.value, &reached.remote) {
        (Role::Retry, None) => {
            return note.filter(|_| reached.unknown.is_none() && reached.stream.as_ref().is_some_and(only_reads));
        }
        _ if reached.connects.is_some() => return None,
        (Role::Periodic, None) => {}
        (Role::Periodic, Some(trail)) => {
            let (class, sent_by) = (site.at.enclosing(Kind::Class).map(Node::name), trail.call.callee_name());
            let is_a_frame = WORDS.reach.writes.starts(sent_by) || trail.is_guess() && is_ping(sent_by);
            let is_named_so = site.names().chain(class).any(is_ping);
            return note.filter(|_| {
                is_a_frame && work.names().take(3).any(is_ping)
                    || is_named_so && (is_a_frame || is_ping(sent_by) || trail.is_guess() && trail.is_direct())
                    || work.calls().any(calls::sends_a_ping)
            });
        }
        _ => return None,
    }
    let written =
        work.regions.iter().chain(&work.tasks).flat_map(|region| region.subtree().take(limits::NEIGHBOUR_NODES));
    let mut names = written.chain(reached.stream.as_ref().and_then(|trail| trail.call.callee())).map(Node::name);
    let pings =
        names.any(|name| WORDS.reach.pings.is_in(name) && !name.contains(' ') && !WORDS.delay.lengths.is_in(name));
    let is_mild = match &reached.stream {
        // Many calls down, a write is how one of the project's own clients sends a request.
        Some(trail) => pings || trail.via.len() <= DEEPEST_PLAIN_WRITE && !site.is_named(&WORDS.reach.plainly_remote),
        None => pings && !WORDS.reach.plainly_remote.is_in_any(work.names()),
    };
    note.filter(|_| is_mild)
}

//! A failed call, or a lost connection, that is tried again with no wait on the way.

use super::pause::{Unseen, may_pause};
use crate::analysis::calls::{self, Effect};
use crate::analysis::context;
use crate::analysis::flow::{
    Exit, Flows, Occasion, Origin, Repeat, Sequel, Ways, handed_over, is_loss_handler, leading_to,
};
use crate::analysis::reach::{self, Reached};
use crate::analysis::record::{Amount, Analysed, Subject, scope_name};
use crate::analysis::sites::Sites;
use crate::analysis::work::Work;
use crate::limits;
use crate::models::WORDS;
use crate::view::{Kind, Node, Slot};
use crate::wait::{Answer, Delay, Haste, Reach, Role, Wait};

/// The names in a handler's patterns, or in a test, that say which failure is meant.
pub fn singled_out<'p>(notice: Node<'p>) -> Vec<&'p str> {
    let parts = if notice.is(Kind::Arm) { notice.all(Slot::Pattern).collect() } else { vec![notice] };
    let is_the_attempt = |node: Node| node.is(Kind::Call) && node.slot() != Slot::Test && node != notice;
    let nodes = parts.into_iter().flat_map(move |part| part.subtree_except(is_the_attempt));
    let named = nodes
        .filter(|it| it.slot() != Slot::Object)
        .filter(|it| matches!(it.kind(), Kind::Name | Kind::Field | Kind::Type | Kind::Number));
    named
        .filter(|it| it.declaration().is_none_or(|it| !it.is(Kind::Bind) || it.owner().is(Kind::Module)))
        .take(limits::FLOW_STEPS)
        .map(Node::name)
        .collect()
}

/// Whether a test may end the attempts for another reason than that the program is stopping.
fn may_be_a_limit(exit: &Exit) -> bool {
    let compares = exit.test.own_nodes().any(Node::is_ordering);
    let asks_to_go_on = || WORDS.storm.running.is_in_any(exit.test.identifiers());
    match exit.test.kind() {
        Kind::Select => exit.test.children().all(|arm| arm.get(Slot::Test).is_some()),
        _ => compares || !matches!(exit.origin, Origin::Outside | Origin::Reply(_)) || !asks_to_go_on(),
    }
}

fn is_clear<'p>(sites: &Sites<'p>, ways: &Ways<'p>, attempt: Node<'p>) -> bool {
    let mut others = ways.calls.iter().filter(|call| !attempt.contains(**call) && !call.contains(attempt));
    !others.any(|&call| may_pause(sites, call, Unseen::MayWait)) && !may_pause(sites, attempt, Unseen::IsTheWork)
}

fn reached<'p>(sites: &Sites<'p>, call: Node<'p>) -> Reached<'p> {
    reach::search(sites, &Work::of([call]))
}

fn connects(reached: &Reached) -> bool {
    reached.connects.as_ref().is_some_and(|trail| !trail.is_guess() || trail.is_direct())
}

/// The first call of a loop or a recursion that goes round at once.
pub fn among<'p>(sites: &Sites<'p>, repeats: &[Repeat<'p>]) -> Option<Analysed<'p>> {
    repeats.iter().filter(|it| calls::is_or_runs_work(&sites.index, it.failure.call)).find_map(|it| repeated(sites, it))
}

fn repeated<'p>(sites: &Sites<'p>, repeat: &Repeat<'p>) -> Option<Analysed<'p>> {
    let (call, ways) = (repeat.failure.call, repeat.at_once.as_ref()?);
    let passes = |notice: &Node<'p>| {
        let names = singled_out(*notice);
        let is_passing = |name: &&str| WORDS.storm.passing.is_in(name);
        *notice != call
            && !names.is_empty()
            && if notice.is(Kind::Arm) { names.iter().all(is_passing) } else { names.iter().any(is_passing) }
    };
    let (handlers, tests): (Vec<_>, Vec<_>) = ways.notices.iter().copied().partition(|it| it.slot() == Slot::Handler);
    if !handlers.is_empty() && handlers.iter().all(passes) || tests.iter().any(passes) {
        return None;
    }
    let is_counted = |exit: &Exit| exit.origin == Origin::Count;
    let limit = ways.exits.iter().find(|it| is_counted(it)).or(ways.exits.iter().find(|it| may_be_a_limit(it)));
    // Where some attempts do wait, a test that leads off these ways only picks the failures that need not.
    let waits_otherwise = ways.exits.iter().any(|exit| !repeat.ways.exits.contains(exit));
    if waits_otherwise
        || limit.is_none() && repeat.may_run_out
        || limit.is_some_and(|it| !is_counted(it) || repeat.sequel != Sequel::Ends)
        || !is_clear(sites, ways, call)
    {
        return None;
    }
    // In `client().take()`, it is the last call that would fail.
    let mut chained = std::iter::successors(Some(call), |it| it.fills(Slot::Object, Kind::Field)?.as_callee()).skip(1);
    if chained.any(|it| may_pause(sites, it, Unseen::IsTheWork)) {
        return None;
    }
    let reached = reached(sites, call);
    let is_a_reconnect = connects(&reached) && repeat.sequel != Sequel::Ends;
    // A call that comes round at once when it works must be one that blocks.
    if repeat.sequel == Sequel::ComesRoundAtOnce && !is_a_reconnect {
        return None;
    }
    let noticed = handlers.into_iter().find(|it| !passes(it)).unwrap_or(repeat.failure.noticed);
    let role = if is_a_reconnect { Role::Reconnect } else { Role::Retry };
    record(sites, call, role, noticed, limit.map(|it| it.test), &reached)
}

/// The functions that a node makes the handlers of a lost connection, itself included.
pub fn loss_handlers<'p>(sites: &Sites<'p>, node: Node<'p>) -> Vec<Node<'p>> {
    let event = || node.get(Slot::Target).or(node.arg(0)).map_or("", Node::name);
    match node.kind() {
        Kind::Function if is_loss_handler(node.name()) && !WORDS.storm.endings.has(node.name()) => vec![node],
        Kind::Call | Kind::Assign if !WORDS.storm.endings.has(event()) => {
            let tasks = handed_over(&sites.index, node).into_iter();
            tasks.filter(|(_, occasion)| *occasion == Occasion::OnLoss).map(|(task, _)| task).collect()
        }
        _ => Vec::new(),
    }
}

/// A handler that opens the connection again: through the function that set it up, or by the library's own method.
pub fn from_handler<'p>(sites: &Sites<'p>, handler: Node<'p>, set_up_by: Node<'p>) -> Option<Analysed<'p>> {
    let index = &sites.index;
    let leads = leading_to(index, &[handler], &[handler]);
    let opens_again = |call: Node<'p>| {
        // `const probe = new Socket(); probe.connect()` is not the connection that was lost.
        let variable = call.receiver().and_then(Node::declaration).filter(|it| it.slot() != Slot::Param);
        if variable.is_some_and(|it| handler.contains(it) && handler.name().is_empty()) {
            return false;
        }
        let is_own = index.targets(call).iter().any(|it| it.is_code());
        let is_reopened = !is_own && WORDS.storm.reopens.has(call.callee_name()) && call.owner() == handler;
        let is_a_connect = || match index.paths(call).first() {
            Some(path) if !path.starts_with('?') => {
                calls::by_path(call, path, &index.model(call).data).0 == Effect::Connect
            }
            _ => false,
        };
        is_reopened
            || leads.contains(&call.owner())
                && (is_a_connect() || !is_own && WORDS.storm.reopens.has(call.callee_name()))
    };
    let (call, ways) = Flows::new(sites).at_once(handler, leads.clone(), opens_again)?;
    let is_a_limit = |exit: &Exit| {
        may_be_a_limit(exit)
            && (exit.origin != Origin::Outside
                || !matches!(exit.test.kind(), Kind::Name | Kind::Field | Kind::Operator))
            || exit.test.own_nodes().any(Node::is_ordering)
            || WORDS.role.attempts.is_in_any(exit.test.identifiers())
    };
    if ways.exits.iter().any(is_a_limit) || !is_clear(sites, &ways, call) {
        return None;
    }
    // The call in the handler is the one to change.
    let leads_on = |it: &Node<'p>| {
        it.is(Kind::Call) && crate::analysis::flow::called_by(index, *it).iter().any(|it| leads.contains(it))
    };
    let shown = Some(call).filter(|it| handler.contains(*it)).or_else(|| handler.own_nodes().find(leads_on));
    let shown = shown.filter(|_| !handler.contains(set_up_by) || handler == set_up_by).unwrap_or(set_up_by);
    record(sites, shown, Role::Reconnect, set_up_by, None, &reached(sites, call))
}

fn record<'p>(
    sites: &Sites<'p>,
    call: Node<'p>,
    role: Role,
    noticed: Node<'p>,
    limit: Option<Node<'p>>,
    reached: &Reached<'p>,
) -> Option<Analysed<'p>> {
    let trail = reached.connects.as_ref().filter(|_| connects(reached)).or(reached.remote.as_ref())?;
    if trail.is_guess() && !trail.is_direct() || trail.may_only_set_up() {
        return None;
    }
    let mut wait =
        Wait::new(call.place(), scope_name(call), Answer::new(role, [noticed.says("goes round again after this")]));
    wait.delay = Answer::new(Delay::Absent, None);
    wait.reach = Answer::new(
        Reach::Remote,
        trail.evidence(if role == Role::Reconnect { "opens the connection again" } else { "reaches another machine" }),
    );
    wait.target = reached.target();
    wait.haste = Some(Haste { call: call.place(), limit: limit.map(|test| test.says("this limits the attempts")) });
    wait.mitigation = context::mitigation(sites, &wait, call, None, None);
    Some(Analysed { wait, subject: Subject::Attempt(call), amount: Amount::default() })
}

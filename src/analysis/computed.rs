//! A growing retry delay that is computed here, and waited for somewhere that cannot be found, such as a job queue.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use super::context::mitigation;
use super::delay::{Traced, Tracer};
use super::record::{Amount, Analysed, Subject, scope_name};
use super::sites::Sites;
use crate::limits;
use crate::models::WORDS;
use crate::view::{Kind, Node, Slot, View};
use crate::wait::{Answer, Delay, Reach, Role, Wait};

/// How far after a power the count of attempts may stand.
const EXPONENT_BYTES: usize = 68;

/// Whether a power shares a line with a count of attempts.
pub fn may_hold_a_backoff(text: &str) -> bool {
    // One pattern for both would have no literal to search for, and too many states.
    static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        let patterns = [r"[0-9a-zA-Z)] ?\*\* ?", r"[pP]ow[if]?\(", "(?i)attempt|retr[iy]|tries|fail"];
        patterns.map(|pattern| RegexBuilder::new(pattern).unicode(false).build().expect("the pattern is valid"))
    });
    let ([operator, call, count], text) = (&*PATTERNS, text.as_bytes());
    operator.find_iter(text).chain(call.find_iter(text)).any(|power| {
        let after = &text[power.end()..text.len().min(power.end() + EXPONENT_BYTES)];
        after.split(|&byte| byte == b'\n').next().is_some_and(|line| count.is_match(line))
    })
}

pub fn backoffs<'p>(sites: &Sites<'p>, view: &'p View) -> Vec<Analysed<'p>> {
    let nodes = may_hold_a_backoff(&view.source.text).then(|| view.root().subtree()).into_iter().flatten();
    nodes.filter(|&node| is_power_of_attempts(node)).filter_map(|power| backoff(sites, power)).collect()
}

/// `2 ** attempt`, or `pow(base, failures)`.
fn is_power_of_attempts(node: Node) -> bool {
    let exponent = match node.kind() {
        Kind::Operator if node.name() == "**" => node.children().nth(1),
        Kind::Call if WORDS.delay.powers.has(node.callee_name()) => node.args().last(),
        _ => None,
    };
    let counts = |name: &str| {
        (WORDS.role.attempts.is_in(name) || WORDS.reach.errors.is_in(name)) && !WORDS.delay.largest.is_in(name)
    };
    exponent.is_some_and(|it| it.identifiers().any(counts))
}

/// Whether a function, or one that uses it, has a wait or a draw that the delay may be meant for.
fn may_be_accounted_for<'p>(sites: &Sites<'p>, function: Node<'p>, hops: usize) -> bool {
    let is_telling = |node: Node<'p>| {
        WORDS.delay.random.is_in(node.name())
            || node.is(Kind::Call) && WORDS.delay.sleeps.is_in(node.callee_name()) && node.slot() == Slot::Item
            || node.is(Kind::Call) && (sites.site(node).is_some() || !sites.entries(node).is_empty())
    };
    let by_callers = || {
        let callers = sites.index.callers(function);
        let users = callers.references.iter().filter(|it| !function.contains(**it));
        let is_an_option = |used: &Node| used.slot() != Slot::Callee;
        users.take(limits::NEIGHBOUR_STATEMENTS).any(|used| {
            is_an_option(used) || used.named_owner().is_some_and(|user| may_be_accounted_for(sites, user, hops - 1))
        })
    };
    function.subtree().take(limits::NEIGHBOUR_NODES).any(is_telling) || hops > 0 && by_callers()
}

fn backoff<'p>(sites: &Sites<'p>, power: Node<'p>) -> Option<Analysed<'p>> {
    let function = power.owner().of_kind(Kind::Function).filter(|it| {
        !it.label().is_empty() && it.slot() != Slot::Value
            || !it.name().is_empty()
            || it.destination().is_some_and(|to| to.is(Kind::Bind))
    })?;
    let statement = power.statement();
    let whole =
        power.ancestors().chain([power]).find(|it| it.slot() == Slot::Value && it.parent() == Some(statement))?;
    let name = statement.get(Slot::Target).map_or(function.label(), Node::name);
    let is_a_delay = WORDS.delay.lengths.is_in(name) || WORDS.role.retry.is_in(name);
    // A field may be read by a wait anywhere.
    let is_stored =
        statement.get(Slot::Target).is_some_and(|it| it.declaration().is_none_or(|it| !function.contains(it)));
    let traced = Traced::new(Tracer::new(sites).of(whole).scaled(None));
    if !is_a_delay
        || is_stored
        || traced.answer.value != Delay::Growing
        || may_be_accounted_for(sites, function, limits::CALL_HOPS)
    {
        return None;
    }
    let role = Answer::new(Role::Retry, [power.says("grows with the attempts, for a wait that was not found")]);
    let mut wait = Wait::new(whole.place(), scope_name(power), role);
    wait.delay = traced.answer.clone();
    wait.reach = Answer::new(Reach::Remote, [power.says("a backoff is taken to guard a remote call")]);
    wait.mitigation = mitigation(sites, &wait, whole, None, None);
    Some(Analysed { wait, subject: Subject::Computed(whole), amount: Amount::of(&traced) })
}

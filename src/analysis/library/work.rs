//! What the work that a library retries, repeats or caches reaches.

use crate::analysis::reach::{self, Reached};
use crate::analysis::retries::repeated_in;
use crate::analysis::sites::Sites;
use crate::analysis::usage::Usage;
use crate::analysis::uses::flow;
use crate::analysis::work::Work;
use crate::models::WORDS;
use crate::view::{Kind, Node, Slot};
use crate::wait::{Answer, Mitigation, Purpose, Reach, Role, Wait};

impl<'p> Usage<'p> {
    /// The functions that do the work, as opposed to those that compute a delay or decide whether to retry.
    pub fn work(&self) -> Work<'p> {
        let is_option = |task: &Node| {
            task.destination().is_some_and(|pair| pair.is(Kind::Pair) && !WORDS.code.task_options.has(pair.name()))
        };
        let decorators = self.tasks.iter().flat_map(|task| task.all(Slot::Decorator)).collect();
        Work { except: decorators, ..Work::tasks(self.tasks.iter().copied().filter(|task| !is_option(task))) }
    }
}

fn reach_answer<'p>(usage: &Usage<'p>, work: &Work<'p>, reached: &Reached<'p>, role: Role) -> Answer<Reach> {
    let undecided = reached.callback.or(reached.unknown).or(work.tasks.is_empty().then_some(usage.anchor));
    match (reached.remote.as_ref().or(reached.stream.as_ref()), undecided) {
        _ if usage.policy.remote => Answer::new(Reach::Remote, None),
        (Some(trail), _) => Answer::new(Reach::Remote, trail.evidence("reaches another machine")),
        (None, _) if role.follows_failure() && !reached.is_likely_local() => {
            Answer::new(Reach::Remote, [usage.anchor.says("a retry library is taken to guard a remote call")])
        }
        (None, Some(call)) if WORDS.reach.plainly_remote.is_in_any(work.tasks.iter().map(|task| task.label())) => {
            Answer::new(Reach::Remote, [call.says("remote, going by its name")])
        }
        (None, Some(call)) => Answer::new(Reach::Unknown, [call.says("this could not be followed")]),
        (None, None) => Answer::new(Reach::Local, reached.local.map(|call| call.says("stays on this machine"))),
    }
}

fn is_warm_up(function: &Node) -> bool {
    let decorators = function.all(Slot::Decorator).flat_map(Node::identifiers);
    WORDS.context.warm_ups.is_in_any(decorators.chain([function.label()]))
}

/// Returns the check for leadership that the work comes after.
pub fn judge_work<'p>(sites: &Sites<'p>, usage: &Usage<'p>, work: &Work<'p>, wait: &mut Wait) -> Option<Node<'p>> {
    let (policy, anchor, reached) = (usage.policy, usage.anchor, reach::search(sites, work));
    let mut names = work.tasks.iter().map(|task| task.label());
    wait.reach = reach_answer(usage, work, &reached, wait.role.value);
    wait.target = reached.target().or_else(|| policy.remote.then(|| policy.library.clone()));
    match wait.role.value {
        Role::Periodic if names.any(|name| WORDS.role.credentials.is_in(name) && WORDS.role.renews.is_in(name)) => {
            wait.role.value = Role::TokenRefresh;
        }
        Role::Retry => {
            let is_one_operation =
                reached.remote.is_some() && reached.connects.is_none() && !WORDS.context.supervisors.is_in_any(names);
            let is_unbounded = is_one_operation && usage.hidden.is_empty() && usage.holds(&policy.unbounded);
            wait.unbounded = is_unbounded.then(|| anchor.says(format!("{} sets no limit here", policy.library)));
            wait.repeated = repeated_in(sites, work).filter(|repeated| repeated.call.is_in(&anchor.view.source));
        }
        _ => {}
    }
    reached.guard()
}

/// An in-process cache keeps a fleet aligned only if each instance fills it at its start.
pub fn judge_cache<'p>(sites: &Sites<'p>, usage: &Usage<'p>, wait: &mut Wait) {
    let holders = flow(&sites.index, usage.anchor, |_| true);
    let variables = holders.iter().filter_map(|holder| holder.destination()).map(Node::name);
    let function = usage.anchor.owner().of_kind(Kind::Function).map(Node::label);
    if WORDS.context.lifetimes.is_in_any(variables.chain(function)) {
        wait.role.value = Role::Other(Purpose::Lifetime);
    }
    let uses = holders.iter().filter(|holder| holder.slot() == Slot::Object);
    let filler = uses.filter_map(|holder| holder.named_owner()).find(is_warm_up);
    let trail =
        filler.and_then(|function| reach::search(sites, &Work { regions: vec![function], ..usage.work() }).remote);
    match filler.zip(trail) {
        Some((function, trail)) => {
            wait.role.evidence.push(function.says("fills the cache at the start"));
            wait.reach = Answer::new(Reach::Remote, trail.evidence("reaches another machine"));
        }
        None => wait.mitigation = Some(Answer::new(Mitigation::PerKey, None)),
    }
}

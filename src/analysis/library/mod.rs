//! Waits that a library makes, judged by its model and the options that it is given.

mod calendar;
pub mod defaults;
mod delay;
mod options;
mod work;
mod wrapped;

use self::calendar::calendar;
use self::delay::policy_delay;
use self::work::judge_cache;
use self::work::judge_work;
use self::wrapped::usage_by_callers;
use super::record::scope_name;
use crate::analysis::context::mitigation;
use crate::analysis::record::{Amount, Analysed, Subject};
use crate::analysis::role::{follows_failure, polls_for_success};
use crate::analysis::sites::Sites;
use crate::analysis::spread::random_sleep_within;
use crate::analysis::usage::Usage;
use crate::index::Index;
use crate::models::{Entry, Policy, PolicyRole, Versions, WORDS};
use crate::view::{Kind, Node, Slot};
use crate::wait::{Answer, Mitigation, Purpose, Role, Wait};

/// Whether a node other than a call can start a policy: a literal, an option, or a bare decorator.
pub(super) fn can_anchor(node: Node) -> bool {
    let is_attribute = || node.is(Kind::Field) || node.is(Kind::Bind) && node.scope().is(Kind::Class);
    matches!(node.kind(), Kind::Record | Kind::Pair)
        || node.slot() == Slot::Decorator
        || node.slot() == Slot::Target && node.assigned().is_some() && is_attribute()
}

impl Versions {
    /// Whether the package around `node` is known to use a version in this range.
    pub fn admit(&self, index: &Index, node: Node) -> bool {
        let version = index.version(node.path(), node.view.language, &self.package);
        version.is_some_and(|version| version >= self.since && self.before.as_ref().is_none_or(|end| version < *end))
    }
}

impl From<PolicyRole> for Role {
    fn from(role: PolicyRole) -> Self {
        match role {
            PolicyRole::Retry => Self::Retry,
            PolicyRole::Reconnect => Self::Reconnect,
            PolicyRole::Periodic => Self::Periodic,
            PolicyRole::Expiry => Self::Expiry,
            PolicyRole::Calendar => Self::Calendar,
            PolicyRole::Awaiting => Self::Other(Purpose::Awaiting),
        }
    }
}

impl Usage<'_> {
    /// What the model itself says makes an aligned wait a note.
    fn mitigation(&self) -> Option<Answer<Mitigation>> {
        let by_default = self.holds(&self.policy.unasked).then_some(Mitigation::LibraryDefault);
        let by_election = self.policy.leader_only.then_some(Mitigation::LeaderOnly);
        let in_a_page = self.policy.browser.then_some(Mitigation::BrowserPage);
        by_default.or(by_election).or(in_a_page).map(|mitigation| Answer::new(mitigation, None))
    }
}

/// After `retry = tenacity.retry(…)`, `retry(task)` resolves to the same path, but starts no policy of its own.
fn applies_a_made_policy<'p>(sites: &Sites<'p>, call: Node<'p>) -> bool {
    let variable = call.callee().and_then(|callee| callee.of_kind(Kind::Name)?.declaration());
    let mut values = variable.into_iter().flat_map(Node::writes).filter_map(Node::assigned);
    values.any(|made| made.is(Kind::Call) && sites.index.paths(made) == sites.index.paths(call))
}

pub fn library_wait<'p>(sites: &Sites<'p>, anchor: Node<'p>, policy: &'p Policy) -> Option<Analysed<'p>> {
    let taker = anchor.ancestors().find(|outer| !matches!(outer.kind(), Kind::Record | Kind::Pair));
    let is_placed = policy.on.as_ref().is_none_or(|words| taker.is_some_and(|call| words.is_in(call.callee_name())));
    is_placed.then(|| judge(sites, usage_by_callers(sites, anchor, policy)))?
}

/// The retry policy that starts at a node, if one does.
pub fn retry_policy<'p>(sites: &Sites<'p>, anchor: Node<'p>) -> Option<Usage<'p>> {
    let policies = sites.entries(anchor).into_iter().filter_map(|entry| match entry {
        Entry::Policy(policy) if policy.role == PolicyRole::Retry && policy.on.is_none() => Some(policy),
        _ => None,
    });
    let mut usages = policies.map(|policy| usage_by_callers(sites, anchor, policy));
    usages.find(|usage| applies(sites, usage)).filter(|usage| role(sites, usage).value == Role::Retry)
}

fn applies<'p>(sites: &Sites<'p>, usage: &Usage<'p>) -> bool {
    let (anchor, policy) = (usage.anchor, usage.policy);
    let has_version = || policy.version.as_ref().is_none_or(|versions| versions.admit(&sites.index, anchor));
    usage.allows(&policy.when) && has_version() && !applies_a_made_policy(sites, anchor)
}

/// The model's role, unless the code around the policy shows another.
fn role<'p>(sites: &Sites<'p>, usage: &Usage<'p>) -> Answer<Role> {
    let because = |role, node: Node, text: &str| Answer::new(role, [node.says(text)]);
    let (tasks, anchor) = (usage.work().tasks, usage.anchor);
    let mut conditions = tasks.iter().flat_map(|&task| sites.index.runnables(task));
    match Role::from(usage.role()) {
        Role::Other(Purpose::Awaiting)
            if usage.policy.role != PolicyRole::Retry
                && let Some(it) = conditions.find(|&it| polls_for_success(sites, it)) =>
        {
            because(Role::Retry, it, "this is false only after a failure")
        }
        Role::Retry if let Some(error) = usage.only_absence() => {
            because(Role::Other(Purpose::Awaiting), error, "it tries again only while it is not there")
        }
        // A result that asks to be run again, such as a reconciler's.
        Role::Periodic
            if anchor.statement().is(Kind::Return)
                && tasks.is_empty()
                && follows_failure(sites, anchor.statement()) =>
        {
            because(Role::Retry, anchor, "asked for after a failure")
        }
        role => Answer::new(role, None),
    }
}

fn judge<'p>(sites: &Sites<'p>, mut usage: Usage<'p>) -> Option<Analysed<'p>> {
    let (anchor, policy) = (usage.anchor, usage.policy);
    if !applies(sites, &usage) {
        return None;
    }
    let mut wait = Wait::new(usage.focus().place(), scope_name(anchor), role(sites, &usage));
    let mut traced = match policy.role {
        PolicyRole::Calendar => calendar(sites, &mut usage, &mut wait)?,
        _ => policy_delay(sites, &usage),
    };
    let work = usage.work();
    if matches!(wait.role.value, Role::Periodic | Role::Calendar)
        && traced.answer.value.aligns()
        && let Some(sleep) = random_sleep_within(sites, &work, None)
    {
        traced = sleep.overrule(traced, "between the tick and the work");
    }
    (wait.seconds, wait.delay) = (traced.value.exact(), traced.answer.clone());
    let aligns = wait.delay.value.aligns();
    let mut guard = None;
    match wait.role.value {
        Role::Expiry if aligns || sites.audits() => judge_cache(sites, &usage, &mut wait),
        role if aligns || sites.audits() || role == Role::Retry => guard = judge_work(sites, &usage, &work, &mut wait),
        _ => {}
    }
    if wait.mitigation.is_none() {
        let by_model = || usage.mitigation().filter(|_| aligns);
        wait.mitigation = mitigation(sites, &wait, anchor, guard, traced.value.range).or_else(by_model);
    }
    let mut amount = Amount::of(&traced);
    let names = work.tasks.iter().map(|task| task.label());
    amount.is_a_deadline |= wait.role.value == Role::Periodic && WORDS.context.deadlines.is_in_any(names);
    Some(Analysed { wait, amount, subject: Subject::Library(usage) })
}

//! Waits that a library makes, judged by its model and the options that it is given.

mod calendar;
mod options;

pub use options::{Setting, Usage};

use super::delay::{Traced, Tracer, Value};
use super::record::scope_name;
use super::role::Work;
use super::{Amount, Analysed, Analyser, Subject};
use crate::models::{Policy, PolicyRole, Versions, WORDS};
use crate::view::{Kind, Node, Slot};
use crate::wait::{Answer, Delay, Mitigation, Purpose, Reach, Role, Wait, Weakness};

/// Whether a node other than a call can start a policy: a literal, an option, or a bare decorator.
pub(super) fn can_anchor(node: Node) -> bool {
    matches!(node.kind(), Kind::Record | Kind::Pair)
        || node.slot() == Slot::Decorator
        || node.is(Kind::Field) && node.slot() == Slot::Target
}

impl Versions {
    pub fn admit(&self, version: Option<Vec<u64>>) -> bool {
        version
            .is_some_and(|version| version >= self.since && self.before.as_ref().is_none_or(|before| version < *before))
    }
}

impl<'p> Usage<'p> {
    /// Where a finding points: at the option that names the wait, if it is in the same file.
    pub fn focus(&self) -> Node<'p> {
        self.first_of(&self.policy.at)
            .map(|setting| setting.node)
            .filter(|node| node.same_file(self.anchor))
            .unwrap_or(self.anchor)
    }

    /// The functions that do the work, as opposed to those that compute a delay or decide whether to retry.
    fn work(&self) -> Work<'p> {
        let is_option = |task: &Node| {
            task.destination().is_some_and(|pair| pair.is(Kind::Pair) && !WORDS.code.task_options.has(pair.name()))
        };
        Work::tasks(self.tasks.iter().copied().filter(|task| !is_option(task)))
    }
}

impl<'p> Analyser<'p> {
    pub(super) fn library_wait(&self, anchor: Node<'p>, policy: &'p Policy) -> Option<Analysed<'p>> {
        let mut usage = self.usage(anchor, policy);
        let version = |versions: &Versions| {
            versions.admit(self.index.version(anchor.path(), anchor.view.language, &versions.package))
        };
        if !usage.allows(&policy.when) || !policy.version.as_ref().is_none_or(version) {
            return None;
        }
        let mut wait = Wait::new(usage.focus().place(), scope_name(anchor), Answer::new(Role::Retry, None));
        let traced = match policy.role {
            PolicyRole::Calendar => self.calendar(&mut usage, &mut wait)?,
            role => {
                wait.role.value = match role {
                    PolicyRole::Reconnect => Role::Reconnect,
                    PolicyRole::Periodic => Role::Periodic,
                    PolicyRole::Expiry => Role::Expiry,
                    _ => Role::Retry,
                };
                self.policy_delay(&usage)
            }
        };
        let work = usage.work();
        let is_steady = matches!(wait.role.value, Role::Periodic | Role::Calendar);
        let traced = match self.random_sleep_within(&work, None).filter(|_| is_steady && traced.answer.value.aligns()) {
            Some(sleep) => sleep.overrule(traced, "between the tick and the work"),
            None => traced,
        };
        (wait.seconds, wait.delay) = (traced.value.exact(), traced.answer.clone());
        if self.audits() || wait.delay.value.aligns() || wait.role.value == Role::Retry {
            self.judge_work(&usage, &work, &mut wait);
        }
        wait.mitigation =
            wait.mitigation.take().or_else(|| self.mitigation(&wait, anchor, traced.value.range)).or_else(|| {
                let is_default = usage.holds(&policy.unasked) && wait.delay.value.aligns();
                is_default.then(|| Answer::new(Mitigation::LibraryDefault, None))
            });
        Some(Analysed { wait, amount: Amount::of(&traced), subject: Subject::Library(usage) })
    }

    fn policy_delay(&self, usage: &Usage<'p>) -> Traced<'p> {
        let (policy, anchor) = (usage.policy, usage.anchor);
        let mut tracer = Tracer::new(self);
        let given = policy.delay.iter().filter_map(|name| usage.get(name)).filter_map(|setting| {
            let value = tracer.of(setting.value?);
            let named_unit = usage
                .get(&format!("{}_2", setting.name))
                .and_then(|unit| unit.value)
                .map(|unit| tracer.of(unit))
                .filter(|unit| unit.is_duration);
            let unit = named_unit
                .map_or(WORDS.units.get(&setting.name).copied().or(policy.unit.seconds()), |unit| unit.exact());
            Some(if value.is_duration { value } else { value.scaled(unit.filter(|_| usage.get("timeUnit").is_none())) })
        });
        let default = if usage.holds(&policy.immediate) { Some(0.0) } else { policy.default };
        let mut value = given
            .collect::<Vec<_>>()
            .into_iter()
            .reduce(|main, other| Value { range: main.range, ..main.and(other) })
            .unwrap_or_else(|| default.map_or_else(Value::fixed, Value::seconds));
        if usage.holds(&policy.grows) {
            value = Value { growth: Some(usage.focus()), range: None, ..value };
        }
        let traced = Traced::new(value);
        let switch = usage
            .settings
            .iter()
            .find(|setting| policy.random.are_about(&setting.name))
            .map_or(anchor, |setting| setting.node);
        let is_narrow = policy.noise.zip(value.exact()).is_some_and(|(noise, seconds)| noise < seconds / 100.0);
        match usage.holds(&policy.random) {
            true if usage.holds(&policy.seeded) => {
                traced.overruled(Delay::Weak(Weakness::ConstantSeed), switch, "the seed is a constant")
            }
            true if is_narrow => traced.overruled(
                Delay::Weak(Weakness::Narrow),
                switch,
                "the library's random part does not scale with the delay",
            ),
            true => traced.overruled(Delay::Random, switch, &format!("{} adds jitter", policy.library)),
            false if usage.is_partial && traced.answer.value.aligns() => {
                traced.overruled(Delay::Unknown, anchor, "some of its options cannot be seen")
            }
            false if traced.answer.value.aligns() && !matches!(traced.answer.value, Delay::Weak(_)) => {
                let delay = traced.answer.value;
                let mut evidence = vec![switch.says(format!("{} adds no jitter here", policy.library))];
                evidence.extend(traced.answer.evidence.iter().filter(|_| delay == Delay::Fixed).cloned());
                Traced { answer: Answer::new(delay, evidence), ..traced }
            }
            false => traced,
        }
    }

    fn judge_work(&self, usage: &Usage<'p>, work: &Work<'p>, wait: &mut Wait) {
        let (policy, anchor) = (usage.policy, usage.anchor);
        if policy.role == PolicyRole::Expiry {
            return self.judge_cache(usage, wait);
        }
        let reached = self.reach(work);
        let undecided = reached.callback.or(reached.unknown).or(work.tasks.is_empty().then_some(anchor));
        wait.reach = match (reached.remote.as_ref().or(reached.stream.as_ref()), undecided) {
            _ if policy.remote => Answer::new(Reach::Remote, None),
            (Some(trail), _) => Answer::new(Reach::Remote, trail.evidence("reaches another machine")),
            (None, Some(_)) if wait.role.value.follows_failure() => {
                Answer::new(Reach::Remote, [anchor.says("a retry library is taken to guard a remote call")])
            }
            (None, Some(call)) if WORDS.reach.plainly_remote.is_in_any(work.tasks.iter().map(|task| task.label())) => {
                Answer::new(Reach::Remote, [call.says("remote, going by its name")])
            }
            (None, Some(call)) => Answer::new(Reach::Unknown, [call.says("this could not be followed")]),
            (None, None) => Answer::new(Reach::Local, reached.local.map(|call| call.says("stays on this machine"))),
        };
        if wait.role.value == Role::Periodic
            && work
                .tasks
                .iter()
                .any(|task| WORDS.role.credentials.is_in(task.label()) && WORDS.role.renews.is_in(task.label()))
        {
            wait.role.value = Role::TokenRefresh;
        }
        if wait.role.value == Role::Retry {
            let is_one_operation = reached.remote.is_some()
                && reached.connects.is_none()
                && !work.tasks.iter().any(|task| WORDS.role.supervisors.is_in(task.label()));
            let is_unbounded = usage.holds(&policy.unbounded) && !usage.is_partial && is_one_operation;
            wait.unbounded = is_unbounded.then(|| anchor.says(format!("{} sets no limit here", policy.library)));
            wait.repeated = self.repeated_in(work).filter(|repeated| repeated.call.is_in(&anchor.view.source));
        }
    }

    /// An in-process cache keeps a fleet aligned only if each instance fills it at its start.
    fn judge_cache(&self, usage: &Usage<'p>, wait: &mut Wait) {
        let holders = self.flow(usage.anchor, |_| true);
        let names = holders
            .iter()
            .filter_map(|holder| holder.destination())
            .map(Node::name)
            .chain(usage.anchor.owner().of_kind(Kind::Function).map(Node::label));
        if WORDS.context.lifetimes.is_in_any(names) {
            wait.role.value = Role::Other(Purpose::Lifetime);
        }
        let is_warm_up = |function: &Node| {
            WORDS.context.warm_ups.is_in(function.label())
                || function
                    .all(Slot::Decorator)
                    .any(|decorator| WORDS.context.warm_ups.is_in_any(decorator.identifiers()))
        };
        let filler = holders
            .iter()
            .filter(|holder| holder.slot() == Slot::Object)
            .filter_map(|holder| holder.named_owner())
            .find(is_warm_up);
        let reached = filler.map(|function| self.reach(&Work { regions: vec![function], ..usage.work() }));
        match filler.zip(reached.and_then(|reached| reached.remote)) {
            Some((function, trail)) => {
                wait.role.evidence.push(function.says("fills the cache at the start"));
                wait.reach = Answer::new(Reach::Remote, trail.evidence("reaches another machine"));
            }
            None => wait.mitigation = Some(Answer::new(Mitigation::PerKey, None)),
        }
    }
}

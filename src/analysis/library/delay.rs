//! The delay that a library makes of its options.

use crate::analysis::delay::{Traced, Tracer, Value};
use crate::analysis::sites::Sites;
use crate::analysis::usage::{Setting, Usage};
use crate::models::WORDS;
use crate::view::Node;
use crate::wait::{Answer, Delay, NARROW_SHARE, Weakness};

impl<'p> Usage<'p> {
    /// The options that give the delay, without those that only hold another of them.
    fn delays(&self) -> Vec<&Setting<'p>> {
        let given: Vec<_> = self.policy.delay.iter().filter_map(|name| self.get(name)).collect();
        let holds_another = |outer: &Setting| {
            let is_inside = |inner: &&Setting| outer.definition.is_some_and(|value| value.contains(inner.node));
            given.iter().filter(|inner| inner.node != outer.node).any(is_inside)
        };
        given.iter().copied().filter(|setting| !holds_another(setting)).collect()
    }

    /// The option that decides whether there is jitter.
    fn switch(&self) -> Node<'p> {
        let setting = self.settings.iter().find(|setting| self.policy.random.are_about(&setting.name));
        setting.map_or(self.anchor, |setting| setting.node)
    }
}

pub fn policy_delay<'p>(sites: &Sites<'p>, usage: &Usage<'p>) -> Traced<'p> {
    let (policy, switch) = (usage.policy, usage.switch());
    let base = base_delay(sites, usage);
    let grown = Value { growth: Some(usage.focus()), range: None, ..base };
    let traced = Traced::new(if usage.holds(&policy.grows) { grown } else { base });
    if usage.holds(&policy.capped) && Traced::new(base).answer.value.aligns() && !usage.is_partial() {
        // The cap may lie below the delay that is asked for.
        let at_most = Value { range: base.range.map(|(_, high)| (0.0, high)), ..base };
        let limit = usage.settings.iter().rfind(|setting| policy.capped.measure(&setting.name));
        let why = format!("this leaves no room for the jitter of {}", policy.library);
        return Traced::new(at_most).overruled(Delay::Fixed, limit.map_or(switch, |setting| setting.node), &why);
    }
    if usage.holds(&policy.random) {
        let is_narrow = |(noise, seconds): (f64, f64)| noise < seconds * NARROW_SHARE;
        return if usage.holds(&policy.seeded) {
            traced.overruled(Delay::Weak(Weakness::ConstantSeed), switch, "the seed is a constant")
        } else if policy.noise.zip(base.exact()).is_some_and(is_narrow) {
            traced.overruled(Delay::Weak(Weakness::Narrow), switch, "the random part does not scale with the delay")
        } else if usage.holds(&policy.fixed_first) && Traced::new(base).answer.value.aligns() {
            Traced::new(base).overruled(Delay::FixedFirst, switch, "the first waits leave no room for jitter")
        } else {
            traced.overruled(Delay::Random, switch, &format!("{} adds jitter", policy.library))
        };
    }
    match traced.answer.value {
        delay if delay.aligns() && usage.is_partial() => {
            traced.overruled(Delay::Unknown, usage.anchor, "some of its options cannot be seen")
        }
        delay @ (Delay::Fixed | Delay::Growing) => {
            let mut evidence = vec![switch.says(format!("{} adds no jitter here", policy.library))];
            evidence.extend(usage.caller.map(|call| call.says("this caller asks for none")));
            evidence.extend(traced.answer.evidence.iter().filter(|_| delay == Delay::Fixed).cloned());
            Traced { answer: Answer::new(delay, evidence), ..traced }
        }
        _ => traced,
    }
}

/// The delay before any growth. The first option gives its length, and any of them may make it random.
fn base_delay<'p>(sites: &Sites<'p>, usage: &Usage<'p>) -> Value<'p> {
    let policy = usage.policy;
    let given = usage.delays().into_iter().filter_map(|setting| in_seconds(sites, usage, setting));
    let default = if usage.holds(&policy.immediate) { Some(0.0) } else { policy.default };
    given
        .reduce(|main, other| Value { range: main.range, ..main.and(other) })
        .unwrap_or_else(|| default.map_or_else(Value::fixed, Value::seconds))
}

fn in_seconds<'p>(sites: &Sites<'p>, usage: &Usage<'p>, setting: &Setting<'p>) -> Option<Value<'p>> {
    let mut tracer = Tracer::new(sites);
    let value = tracer.of(setting.value?);
    if value.is_duration {
        return Some(value);
    }
    let mut unit_in = |option: Option<&Setting<'p>>| Some(tracer.of(option?.value?));
    let next_argument = unit_in(usage.get(&format!("{}_2", setting.name))).filter(|unit| unit.is_duration);
    let unit = match next_argument.or_else(|| unit_in(usage.first_of(&usage.policy.unit_from))) {
        Some(named) => named.exact(),
        None => WORDS.units.get(&setting.name).copied().or(usage.policy.unit.seconds()),
    };
    Some(value.scaled(unit))
}

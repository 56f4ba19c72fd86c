//! Switches a library's own jitter on, as its model describes.

use super::dialects::{self, Length, Precision};
use super::proof::Weight;
use super::{Factor, Job, Patch, Proof, options, schedule, seeds};
use crate::analysis::{Amount, Setting, Usage};
use crate::finding::{Effect, Fix};
use crate::index::Index;
use crate::language::Language;
use crate::models::{Direction, Switch, WORDS};
use crate::view::{Flags, Kind, Node, Slot};
use crate::wait::{Delay, Timing, Wait};

/// What a model's text is filled in with when the delay is not known.
const SAMPLE_PERIOD: f64 = 60.0;
const SAMPLE_RETRY: f64 = 1.0;

pub fn plan<'p>(job: &Job<'_, 'p>, usage: &Usage<'p>) -> Fix {
    let (&Job { wait, amount, proof, factor, .. }, index) = (job, job.analyser.index());
    let (policy, planner) = (usage.policy, Planner { index, wait, usage, amount, proof, factor });
    if usage.holds(&policy.capped) {
        return Fix {
            description: format!("leave room for the jitter of {}", policy.library),
            code: if policy.uncap.is_empty() { planner.suggestion() } else { policy.uncap.clone() },
            doubt: Some("these options leave jitter no effect, and only you know how long a wait may be".into()),
            ..Fix::default()
        };
    }
    let fits = |switch: &&Switch| {
        usage.allows(&switch.when) && switch.version.as_ref().is_none_or(|range| range.admit(index, usage.anchor))
    };
    let switched = policy.fix.iter().filter(fits).find_map(|switch| planner.apply(switch));
    match (switched, &policy.calendar) {
        (Some(fix), _) if !matches!(wait.delay.value, Delay::Weak(_)) => fix,
        (_, Some(calendar)) if calendar.once || policy.suggest.is_empty() => {
            schedule::plan(index, wait, usage, calendar)
        }
        _ => Fix {
            description: format!("give {} a random delay", policy.library),
            code: planner.suggestion(),
            doubt: Some("the library has no switch that is safe to set here".into()),
            ..Fix::default()
        },
    }
}

struct Planner<'a, 'p> {
    index: &'a Index<'p>,
    wait: &'a Wait,
    amount: Amount,
    usage: &'a Usage<'p>,
    proof: &'a Proof<'p>,
    factor: Factor,
}

fn may_pass(cap: Node) -> String {
    format!("the wait may pass `{}`, since the jitter is added after that cap", cap.text())
}

/// The whole of `options.delay = 5` for its target. Any other option holds its value already.
fn with_its_value(option: Node<'_>) -> Option<Node<'_>> {
    if option.slot() == Slot::Target { option.parent() } else { Some(option) }
}

impl<'a, 'p> Planner<'a, 'p> {
    /// The model's own words, or else its last switch spelled out.
    fn suggestion(&self) -> String {
        let (policy, dialect) = (self.usage.policy, dialects::of(self.usage.anchor));
        match policy.fix.last() {
            _ if !policy.suggest.is_empty() => policy.suggest.clone(),
            Some(Switch { set: Some(name), to, object, .. }) => {
                let sign = dialect.keyword_sign().filter(|_| object.is_none()).unwrap_or(": ");
                format!("{name}{sign}{}", self.fill(&mut Patch::new(self.index, self.usage.anchor), to))
            }
            Some(Switch { remove: Some(name), .. }) => {
                format!("{}(…) without `{name}`", self.usage.anchor.callee_name())
            }
            Some(Switch { chain: Some(method), .. }) => format!(".{method}"),
            Some(Switch { rename: Some(sibling), .. }) => format!("{sibling}(…)"),
            _ => dialect.scaled_sample(self.factor),
        }
    }

    /// An option that can be edited, as it is in the file of the finding.
    fn local(&self, name: &str) -> Option<&'a Setting<'p>> {
        self.usage.get(name).filter(|setting| setting.node.same_file(self.usage.anchor))
    }

    fn apply(&self, switch: &Switch) -> Option<Fix> {
        let mut patch = Patch::new(self.index, self.usage.anchor);
        switch.doubt.iter().for_each(|doubt| patch.doubt(doubt));
        if self.usage.caller.is_some() {
            patch.check("the options that the wrapper's callers pass leave room for jitter");
        }
        if let Some(name) = &switch.default_features
            && self.index.manifests_above(self.usage.anchor.path(), "Cargo.toml").any(|it| it.restricted.contains(name))
        {
            patch.doubt(format!("it needs the default features of `{name}`"));
        }
        if let Some(cap) = switch.passes_cap.as_ref().and_then(|name| self.usage.get(name)?.value) {
            patch.check(may_pass(cap));
        }
        match switch {
            Switch { scale: true, .. } => {
                let (factor, effect) = self.scale(&mut patch)?;
                return Some(Fix { effect, ..patch.finish(factor.describe("wait", self.wait.seconds)) });
            }
            Switch { remove: Some(name), .. } => options::remove(&mut patch, self.local(name)?.node),
            Switch { set: Some(name), .. } => self.set(&mut patch, name, switch),
            Switch { chain: Some(method), .. } => self.chain(&mut patch, method, switch.before.as_deref()),
            Switch { rename: Some(sibling), .. } => self.rename(&mut patch, sibling),
            Switch { rewrite: Some(text), sibling: Some(sibling), .. } => self.rewrite(&mut patch, text, sibling),
            _ => None,
        }?;
        let floor = self.proof.floor.iter().filter(|_| switch.only != Some(Direction::Later));
        let ceiling = self.proof.ceiling.iter().filter(|_| switch.only != Some(Direction::Earlier));
        let is_retry = self.wait.role.value.follows_failure();
        if let Some(bound) = floor.chain(ceiling).find(|bound| bound.weight > Weight::Hint || !is_retry) {
            patch.check(format!("the library's jitter stays clear of {}", bound.shown_by));
        }
        if let Some(seed) = seeds::constant_seed(self.index, self.usage.anchor.view.language) {
            patch.check(seeds::check(&seed));
        }
        Some(patch.finish(format!("switch on the jitter of {}", self.usage.policy.library)))
    }

    fn scale(&self, patch: &mut Patch<'_, 'p>) -> Option<(Factor, Option<Effect>)> {
        let (policy, anchor) = (self.usage.policy, self.usage.anchor);
        let setting = self.local(&self.usage.first_of(&policy.delay)?.name)?;
        let value = setting.value?;
        patch.focus = if setting.node == value { value.parent()? } else { with_its_value(setting.node)? };
        self.proof.restate(patch);
        let precision = Precision::of(policy.unit, Precision::Fraction);
        let is_asked_each_time = value.is(Kind::Function) || !policy.handlers.is_empty();
        let factor = if is_asked_each_time { self.factor } else { self.factor.for_reuse(self.wait, self.proof) };
        for node in numbers(self.index, value)? {
            let amount = Amount { may_be_null: self.amount.may_be_null && node == value, ..self.amount };
            dialects::of(anchor).scale(patch, &Length::new(node, precision, amount), factor);
        }
        let is_typed = precision == Precision::Duration || anchor.view.language == Language::Java;
        if !matches!(value.kind(), Kind::Function | Kind::Number)
            && value.name() != "*"
            && !self.amount.is_known
            && !is_typed
        {
            patch.check(format!("`{}` is always a number above zero here", setting.name));
        }
        Some((factor, factor.effect(!is_asked_each_time)))
    }

    fn set(&self, patch: &mut Patch<'_, 'p>, name: &str, switch: &Switch) -> Option<()> {
        let (anchor, text) = (self.usage.anchor, self.fill(patch, &switch.to));
        if self.usage.get(name).is_none() {
            return options::add(patch, anchor, switch.object, name, &text);
        }
        let setting = self.local(name)?;
        let value = setting.value.filter(|value| !options::is_shorthand(*value))?;
        if !value.is(Kind::Number) && !value.is(Kind::Constant) && !value.is(Kind::Text) {
            patch.doubt("the value is set elsewhere, which is where it should change");
        }
        let is_inside = anchor.contains(setting.node) && setting.node != anchor;
        patch.focus = with_its_value(if is_inside { anchor } else { setting.node })?;
        patch.replace(value.span(), text);
        Some(())
    }

    fn chain(&self, patch: &mut Patch<'_, 'p>, method: &str, before: Option<&str>) -> Option<()> {
        let next = before.and_then(|name| self.local(name)).map(|setting| setting.node);
        let last = next.and_then(Node::receiver).unwrap_or(self.usage.anchor);
        patch.focus = next.unwrap_or(self.usage.anchor);
        options::chain(patch, last, method)
    }

    fn rename(&self, patch: &mut Patch<'_, 'p>, sibling: &str) -> Option<()> {
        let callee = self.usage.anchor.callee()?;
        if !callee.is(Kind::Field) {
            dialects::of(callee).import_sibling(patch, callee.name(), sibling, true)?;
        }
        patch.replace(callee.name_span(), sibling);
        Some(())
    }

    fn rewrite(&self, patch: &mut Patch<'_, 'p>, text: &str, sibling: &str) -> Option<()> {
        let call = Some(self.usage.anchor).filter(|call| !call.has(Flags::WRAPPED) && call.slot() != Slot::Object)?;
        let sibling = match call.receiver() {
            Some(module) => format!("{}.{sibling}", module.text()),
            None => {
                dialects::of(call).import_sibling(patch, call.callee_name(), sibling, false).map(|()| sibling)?.into()
            }
        };
        let text = self.fill(patch, text).replace("{sibling}", &sibling);
        let (before, after) = text.split_once("{call}")?;
        if let Some(cap) = call.pair("max").or(call.arg(2)).filter(|_| after.starts_with(" + ")) {
            patch.check(may_pass(cap));
        }
        patch.wrap(call, before, after);
        Some(())
    }

    fn fill(&self, patch: &mut Patch, text: &str) -> String {
        let (seconds, spread) = (self.wait.seconds, self.index.files.settings.fix.spread);
        if text.contains("{share}") && seconds.is_none() {
            patch.check("the size of the jitter suits the period");
        }
        if self.amount.is_a_deadline && (text.contains("{share}") || text.contains("{width}")) {
            patch.doubt("this jitter can delay the work, which must not be late");
        }
        if self.wait.schedule.as_ref().is_some_and(|schedule| schedule.timing != Timing::TopOfHour) {
            patch.doubt("the job runs too often for a delay of this size");
        }
        if text.contains("{seconds}") && seconds.is_none() && self.wait.delay.value != Delay::Growing {
            patch.check("the size of the jitter suits the wait");
        }
        text.replace("{share}", &(seconds.unwrap_or(SAMPLE_PERIOD) * spread).ceil().to_string())
            .replace("{seconds}", &seconds.unwrap_or(SAMPLE_RETRY).to_string())
            .replace("{width}", &(2.0 * spread).to_string())
    }
}

/// The expressions that give an option its number: itself, or what its function returns.
fn numbers<'p>(index: &Index<'p>, value: Node<'p>) -> Option<Vec<Node<'p>>> {
    let is_own = |call: Node<'p>| call.callee().is_some_and(|callee| !index.runnables(callee).is_empty());
    let mut pending: Vec<_> = match value.kind() {
        Kind::Function => value.results().collect(),
        _ if !index.runnables(value).is_empty() || options::is_shorthand(value) => return None,
        _ => vec![value],
    };
    let mut found = Vec::new();
    while let Some(node) = pending.pop() {
        match node.kind() {
            Kind::Branch => pending.extend(node.outcomes()),
            // `null`, `false` and an error all say "stop trying".
            Kind::Constant => {}
            Kind::Call if node.has(Flags::CONSTRUCTS) => {}
            Kind::Call if !WORDS.delay.passes.has(node.callee_name()) && !is_own(node) => return None,
            _ => found.push(node),
        }
    }
    (!found.is_empty()).then_some(found)
}

//! The format of a model file. The doc comments here become the JSON Schema's descriptions.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Conditions, Entry, Patterns, WordList};
use crate::cron::Layout;

/// One language's libraries. A path is an import's full name with `.` between its parts;
/// `*` stands for any text and `{a,b}` for either.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ModelFile {
    /// Calls whose result is random, jitter helpers included.
    pub random: Patterns,
    /// Random calls that, given no range, yield a fraction from 0 up to 1.
    pub fraction: Patterns,
    /// Calls that seed a generator with their argument.
    pub seeds: Patterns,
    /// Values that differ between instances, such as the host's name.
    pub instance: Patterns,
    /// Calls that read the clock.
    pub clock: Patterns,
    /// Calls that convert a number to an integer.
    pub truncates: Patterns,
    /// Calls that reach another machine.
    pub remote: Patterns,
    /// Remote calls that open a lasting connection.
    pub connects: Patterns,
    /// Remote calls that only use a connection that is already open.
    pub streams: Patterns,
    /// Calls that stay on this machine. A longer match in `remote` wins.
    pub local: Patterns,
    /// Calls that only compute, log or report, and so are never a wait's work.
    pub pure: Patterns,
    /// Calls that sleep or set a timer.
    pub wait: Vec<WaitModel>,
    /// Retry, reconnect, scheduling and cache settings of libraries.
    pub policy: Vec<Policy>,
    /// Cache writes that take a lifetime.
    pub ttl: Vec<TtlModel>,
}

impl ModelFile {
    pub fn extend(&mut self, other: Self) {
        self.random.extend(other.random);
        self.fraction.extend(other.fraction);
        self.seeds.extend(other.seeds);
        self.instance.extend(other.instance);
        self.clock.extend(other.clock);
        self.truncates.extend(other.truncates);
        self.remote.extend(other.remote);
        self.connects.extend(other.connects);
        self.streams.extend(other.streams);
        self.local.extend(other.local);
        self.pure.extend(other.pure);
        self.wait.extend(other.wait);
        self.policy.extend(other.policy);
        self.ttl.extend(other.ttl);
    }

    pub fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        let waits = self.wait.iter().map(Entry::Wait);
        waits.chain(self.policy.iter().map(Entry::Policy)).chain(self.ttl.iter().map(Entry::Ttl))
    }
}

/// An argument: its position counted from 0, or its keyword.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Argument {
    Position(usize),
    Keyword(String),
}

/// What a plain number counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    #[default]
    S,
    Ms,
    Ns,
    /// Only the language's duration type is accepted.
    Duration,
}

impl Unit {
    pub fn seconds(self) -> Option<f64> {
        match self {
            Self::S => Some(1.0),
            Self::Ms => Some(1e-3),
            Self::Ns => Some(1e-9),
            Self::Duration => None,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum WaitKind {
    /// The caller goes on after the delay.
    #[default]
    Sleep,
    /// The caller goes on after the delay, or earlier if something happens.
    Timeout,
    /// Runs `work` once, after the delay.
    Timer,
    /// Runs `work` again and again.
    Repeat,
    /// Yields an object that ticks.
    Ticker,
    /// Yields an object that fires once, unless it is reset.
    Alarm,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WaitModel {
    pub call: Patterns,
    /// The entry applies only in files that hold one of these words.
    #[serde(default)]
    pub needs: Vec<String>,
    #[serde(default)]
    pub kind: WaitKind,
    /// The delay or period: the first of these arguments that is given.
    pub delay: Vec<Argument>,
    /// The delay before the first run.
    #[serde(default)]
    pub first: Vec<Argument>,
    /// The function that is run. Without it, a timer runs the function that set it.
    #[serde(default)]
    pub work: Vec<Argument>,
    /// For a timer that sends its actor a message, that message. Its handler is the work.
    #[serde(default)]
    pub message: Vec<Argument>,
    #[serde(default)]
    pub unit: Unit,
    /// The argument that names the unit.
    #[serde(default)]
    pub unit_from: Vec<Argument>,
    /// The exact number of arguments, where overloads differ.
    pub arity: Option<usize>,
    /// The call counts only if the names of its receiver or other arguments hold one of these words.
    pub on: Option<WordList>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TtlModel {
    pub call: Patterns,
    /// The entry applies only in files that hold one of these words.
    #[serde(default)]
    pub needs: Vec<String>,
    /// The lifetime: the first of these arguments or options that is given.
    pub ttl: Vec<Argument>,
    /// A flag that comes just before the lifetime, as in `"EX", 60`.
    pub after: Option<String>,
    #[serde(default)]
    pub unit: Unit,
    /// The argument that names the unit.
    #[serde(default)]
    pub unit_from: Vec<Argument>,
    /// The position of the key.
    #[serde(default)]
    pub key: usize,
    /// The call counts only if the names of its receiver hold one of these words, or it is a remote client.
    pub on: Option<WordList>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum PolicyRole {
    #[default]
    Retry,
    Reconnect,
    Periodic,
    /// An in-process cache.
    Expiry,
    Calendar,
    /// It polls until one job or resource is ready, which is never reported.
    Awaiting,
}

/// A library's own way of waiting. Its options are the keyword arguments, object entries, builder
/// methods, wrapping calls and field assignments that the value meets.
///
/// Each list of conditions holds if any one of them does.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    /// The name shown to the reader.
    pub library: String,
    /// Where these facts were read, and for which version.
    pub source: String,
    /// The call, decorator or literal that starts the policy.
    pub call: Patterns,
    /// Or the option that does, wherever it is written.
    pub option: Vec<String>,
    /// The entry applies only in files that hold one of these words.
    pub needs: Vec<String>,
    /// An `option` counts only in the arguments of a call whose name holds one of these words.
    pub on: Option<WordList>,
    pub role: PolicyRole,
    /// When it repeats only on "not there yet", which makes its role `awaiting`.
    pub awaits: Conditions,
    /// Names for the positional arguments.
    pub params: Vec<String>,
    /// Options that hold more options. If one of them cannot be seen into, the delay is unknown.
    pub groups: Vec<String>,
    /// Options whose function does the waiting, so that the calls in it count as options too.
    pub handlers: Vec<String>,
    /// Keywords that the library ignores in a call that the policy is passed to.
    pub own: Vec<String>,
    /// The method of the surrounding class that does the work.
    pub method: Option<String>,
    /// When the entry applies; always, if empty.
    pub when: Conditions,
    /// When the wait is random.
    pub random: Conditions,
    /// When a cap or another option makes every wait the same, even where `random` holds. No `fix` is used then.
    pub capped: Conditions,
    /// When that randomness has a constant seed.
    pub seeded: Conditions,
    /// When that randomness leaves the first wait fixed.
    pub fixed_first: Conditions,
    /// When the wait grows.
    pub grows: Conditions,
    /// When there is no wait at all.
    pub immediate: Conditions,
    /// When the code has only the library's default, without asking for retries.
    pub unasked: Conditions,
    /// When there is no limit on attempts or time.
    pub unbounded: Conditions,
    /// The options that hold the delay, or a function that computes it.
    pub delay: Vec<String>,
    pub unit: Unit,
    /// The options that name another unit.
    pub unit_from: Vec<String>,
    /// The delay in seconds when no option gives it.
    pub default: Option<f64>,
    /// The width in seconds of a random part that does not scale with the delay.
    pub noise: Option<f64>,
    /// A finding points at the first of these options that is given.
    pub at: Vec<String>,
    /// The library itself makes the remote call.
    pub remote: bool,
    /// The library elects one instance to do the work.
    pub leader_only: bool,
    /// The library runs in a browser page.
    pub browser: bool,
    /// Builder methods return a new value, so a call whose result is dropped has no effect.
    pub by_value: bool,
    pub version: Option<Versions>,
    pub calendar: Option<Calendar>,
    /// Ways to add jitter. The first that fits is used.
    pub fix: Vec<Switch>,
    /// Code to suggest when none fits.
    pub suggest: String,
    /// Code to suggest for a retry that has no limit.
    pub limit: String,
    /// Code to suggest where `capped` holds.
    pub uncap: String,
}

impl Policy {
    /// Whether a condition needs the option's number.
    pub fn measures(&self, option: &str) -> bool {
        let Self { awaits, when, random, capped, seeded, fixed_first, grows, immediate, unasked, unbounded, .. } = self;
        let own = [awaits, when, random, capped, seeded, fixed_first, grows, immediate, unasked, unbounded];
        own.into_iter().chain(self.fix.iter().map(|switch| &switch.when)).any(|list| list.measure(option))
    }
}

/// The entry holds only if the project's manifest or lock file puts `package` in this range.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Versions {
    pub package: String,
    /// The first version, as its numbers: `[5, 54]`.
    #[serde(default)]
    pub since: Vec<u64>,
    /// The first version past the range.
    pub before: Option<Vec<u64>>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Calendar {
    /// The options that hold a cron expression. Without one, `second`, `minute`, `hour` and the like are read.
    #[serde(default)]
    pub expression: Vec<String>,
    pub layout: Layout,
    /// The layout of an expression that has too many fields for `layout`.
    pub longer: Option<Layout>,
    /// The weekday may be left out of an expression that starts with seconds.
    #[serde(default)]
    pub optional_weekday: bool,
    /// Weekday 0 is Monday.
    #[serde(default)]
    pub monday_first: bool,
    /// A word of the file that switches the layout to seconds first.
    pub seconds_with: Option<String>,
    /// The expression may be written as `${key:default}`.
    #[serde(default)]
    pub placeholders: bool,
    /// Fields finer than the last one given are 0, not `*`.
    #[serde(default)]
    pub zero_fills: bool,
    /// One scheduler runs it, however many instances there are.
    #[serde(default)]
    pub once: bool,
    /// Why moving it is only suggested.
    pub doubt: Option<String>,
    /// Named expressions that the library exports, and nicknames of its own.
    #[serde(default)]
    pub constants: std::collections::BTreeMap<String, String>,
}

/// One edit that switches a library's jitter on. In its text, `{seconds}` is the delay, `{share}` is the spread in
/// whole seconds, and `{width}` is twice the spread as a fraction.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Switch {
    /// Deletes this option.
    pub remove: Option<String>,
    /// Sets this option to `to`.
    pub set: Option<String>,
    pub to: String,
    /// The position of the options object, where options are not keywords.
    pub object: Option<usize>,
    /// Appends this method call.
    pub chain: Option<String>,
    /// Puts it ahead of this call in the chain, not straight after the start.
    pub before: Option<String>,
    /// Calls this sibling of the function instead.
    pub rename: Option<String>,
    /// Replaces the starting call with this text, where `{call}` is that call and `{sibling}` names `sibling`.
    pub rewrite: Option<String>,
    /// A function of the same module as the starting call.
    pub sibling: Option<String>,
    /// Why the edit is only suggested.
    pub doubt: Option<String>,
    /// A crate that must have its default features, or else the edit is only suggested.
    pub default_features: Option<String>,
    /// Multiplies the delay by a random factor.
    pub scale: bool,
    /// The one way in which the jitter moves a wait, if it never moves it the other.
    pub only: Option<Direction>,
    /// The option that caps the delay before this jitter is added. If it is given, the fix is unsafe.
    pub passes_cap: Option<String>,
    /// When this way fits; always, if empty.
    pub when: Conditions,
    pub version: Option<Versions>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Earlier,
    Later,
}

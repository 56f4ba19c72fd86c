//! The record that analysis makes of each wait. Rules and the audit read nothing else.

use crate::population::Census;
use crate::source::{Evidence, Place};

/// The time that a call takes varies by more than a shorter wait, so such a wait keeps no fleet in step.
pub const BRIEF_SECONDS: f64 = 0.1;
/// Randomness over a smaller share of a delay leaves a fleet's calls together.
pub const NARROW_SHARE: f64 = 0.01;
pub const SECONDS_IN_A_DAY: f64 = 86_400.0;

#[derive(Clone, Debug)]
pub struct Answer<T> {
    pub value: T,
    pub evidence: Vec<Evidence>,
    /// It is only the likeliest answer, which is enough to report a finding but not to rank it first.
    pub is_guess: bool,
}

impl<T> Answer<T> {
    pub fn new(value: T, evidence: impl IntoIterator<Item = Evidence>) -> Self {
        Self { value, evidence: evidence.into_iter().collect(), is_guess: false }
    }

    pub fn guessed_if(self, is_guess: bool) -> Self {
        Self { is_guess, ..self }
    }
}

/// Why the code waits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Retry,
    Reconnect,
    Periodic,
    /// Periodic work that renews a credential.
    TokenRefresh,
    Expiry,
    Calendar,
    Other(Purpose),
    /// The flow around it was not understood. The evidence says why.
    Unknown,
}

/// The reasons to wait that keep no fleet aligned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Once,
    Timeout,
    Pacing,
    Awaiting,
    /// The inside of a plain `sleep` wrapper, whose callers are the sites.
    Wrapper,
    /// The life of a lock, session, rate limit or one-time code.
    Lifetime,
}

/// Whether the length of the wait differs between instances.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delay {
    Fixed,
    Growing,
    /// Computed up to a wall-clock boundary.
    Boundary,
    /// The first wait is fixed, and only later ones are random.
    FixedFirst,
    Weak(Weakness),
    Random,
    /// Random, on a branch that a setting can switch off.
    Switchable,
    PerInstance,
    ServerDirected,
    /// There is no wait at all.
    Absent,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Weakness {
    ConstantSeed,
    Truncated,
    Narrow,
    Unused,
    /// Lost once a backoff reaches its cap.
    Capped,
}

/// What the work touches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    Remote,
    Local,
    Unknown,
}

/// Why an aligned wait is seldom harmful, which makes its finding a note.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mitigation {
    OpenConnection,
    LeaderOnly,
    Script,
    SingleInstance,
    BrowserPage,
    Brief,
    LibraryDefault,
    PerKey,
}

/// When a calendar schedule fires.
#[derive(Clone, Debug)]
pub struct Schedule {
    pub timing: Timing,
    /// In words, such as "every day at 00:00".
    pub when: String,
    /// What runs it, such as "GitHub Actions".
    pub host: String,
    /// Why a shared minute hurts on this host, as a clause.
    pub harm: String,
    /// Plainly installed on many machines.
    pub fleet: bool,
    /// The hours and minutes at which it can fire; empty if they are not known.
    pub hours: Vec<u8>,
    pub minutes: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    /// At most twice an hour, once at minute 0.
    TopOfHour,
    /// Three or more times an hour, one of them at minute 0.
    Frequent,
    AtBoot,
    OtherMinute,
}

/// A retried call that may take effect twice.
#[derive(Clone, Debug)]
pub struct Repeated {
    pub call: Place,
    /// It charges, transfers or orders something.
    pub costly: bool,
    /// Where a new idempotency key is made for each attempt.
    pub fresh_key: Option<Evidence>,
}

/// A call that is tried again with no wait.
#[derive(Clone, Debug)]
pub struct Haste {
    pub call: Place,
    /// What ends the attempts, if anything but success does.
    pub limit: Option<Evidence>,
}

/// Retries inside one another.
#[derive(Clone, Debug)]
pub struct Stack {
    /// Outermost first.
    pub layers: Vec<Tier>,
    /// The call at the bottom, if its SDK retries by default.
    pub sdk: Option<Tier>,
}

#[derive(Clone, Debug)]
pub struct Tier {
    pub place: Place,
    pub attempts: Attempts,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attempts {
    /// The first one included.
    Exactly(u32),
    Unlimited,
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Wait {
    pub place: Place,
    /// The enclosing function, or the job's name.
    pub scope: String,
    pub role: Answer<Role>,
    pub delay: Answer<Delay>,
    /// The length of the wait, where it is one known number.
    pub seconds: Option<f64>,
    /// The first lengths of a growing wait, in seconds, where an audit could work them out.
    pub first_rounds: Vec<f64>,
    pub reach: Answer<Reach>,
    /// What the work calls: a host, the name of the setting that holds one, or a client.
    pub target: Option<String>,
    /// How many copies of it call one target.
    pub population: Census,
    pub mitigation: Option<Answer<Mitigation>>,
    /// The users of the helper that holds this wait.
    pub callers: Vec<Evidence>,
    pub schedule: Option<Schedule>,
    /// What shows that a retry has no limit on attempts or time.
    pub unbounded: Option<Evidence>,
    pub repeated: Option<Repeated>,
    pub haste: Option<Haste>,
    /// The retries that run inside this one, if it is the outermost.
    pub stack: Option<Stack>,
}

/// What reading one file yields.
#[derive(Debug)]
pub struct Found<W> {
    pub waits: Vec<W>,
    /// Comments that mention this tool, from their opening mark on.
    pub directives: Vec<Place>,
    pub problems: Vec<String>,
    /// The packages that it imports and that want a model.
    pub unmodelled: Vec<String>,
}

impl<W> Default for Found<W> {
    fn default() -> Self {
        Self { waits: Vec::new(), directives: Vec::new(), problems: Vec::new(), unmodelled: Vec::new() }
    }
}

impl<W> Found<W> {
    pub fn map<V>(self, each: impl FnMut(W) -> V) -> Found<V> {
        let Self { waits, directives, problems, unmodelled } = self;
        Found { waits: waits.into_iter().map(each).collect(), directives, problems, unmodelled }
    }
}

impl Wait {
    /// A wait whose delay and reach are not known yet.
    pub fn new(place: Place, scope: String, role: Answer<Role>) -> Self {
        Self {
            place,
            scope,
            role,
            delay: Answer::new(Delay::Unknown, None),
            seconds: None,
            first_rounds: Vec::new(),
            reach: Answer::new(Reach::Unknown, None),
            target: None,
            population: Census::default(),
            mitigation: None,
            callers: Vec::new(),
            schedule: None,
            unbounded: None,
            repeated: None,
            haste: None,
            stack: None,
        }
    }
}

impl Role {
    pub fn name(self) -> &'static str {
        match self {
            Self::Retry => "retry",
            Self::Reconnect => "reconnect",
            Self::Periodic => "periodic",
            Self::TokenRefresh => "token-refresh",
            Self::Expiry => "expiry",
            Self::Calendar => "calendar",
            Self::Other(Purpose::Once) => "one-off",
            Self::Other(Purpose::Timeout) => "timeout",
            Self::Other(Purpose::Pacing) => "pacing",
            Self::Other(Purpose::Awaiting) => "awaiting",
            Self::Other(Purpose::Wrapper) => "wrapper",
            Self::Other(Purpose::Lifetime) => "lifetime",
            Self::Unknown => "unknown",
        }
    }

    /// The evidence for a role that names decided.
    pub fn taken_by_name(self) -> String {
        let described = match self {
            Self::Retry => "a retry",
            Self::Reconnect => "a reconnect",
            Self::TokenRefresh => "a token refresh",
            Self::Other(Purpose::Timeout) => "a deadline",
            other => other.name(),
        };
        format!("taken for {described}, going by its names")
    }

    /// Whether it is seen to bring work round again.
    pub fn repeats(self) -> bool {
        !matches!(self, Self::Other(_) | Self::Unknown)
    }

    pub fn follows_failure(self) -> bool {
        matches!(self, Self::Retry | Self::Reconnect)
    }
}

impl Purpose {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Once => "it waits once, and nothing repeats",
            Self::Timeout => "it is a deadline, not a pause before more work",
            Self::Pacing => "it paces a finite piece of work",
            Self::Awaiting => "it waits for something that this instance is waiting on, then ends",
            Self::Wrapper => "it is a plain sleep wrapper, so its callers are judged instead",
            Self::Lifetime => "it is the life of a lock, session, rate limit or one-time code",
        }
    }
}

impl Delay {
    pub fn name(self) -> &'static str {
        match self {
            Self::Fixed => "fixed",
            Self::Growing => "growing",
            Self::Boundary => "clock-boundary",
            Self::FixedFirst => "fixed-first",
            Self::Weak(_) => "weakly-random",
            Self::Random => "random",
            Self::Switchable => "switchable-random",
            Self::PerInstance => "per-instance",
            Self::ServerDirected => "server-directed",
            Self::Absent => "none",
            Self::Unknown => "unknown",
        }
    }

    /// Instances that start together stay together.
    pub fn aligns(self) -> bool {
        matches!(self, Self::Fixed | Self::Growing | Self::Boundary | Self::FixedFirst | Self::Weak(_))
    }

    pub fn spreads(self) -> bool {
        matches!(self, Self::Random | Self::Switchable | Self::PerInstance)
    }
}

impl Reach {
    pub fn name(self) -> &'static str {
        match self {
            Self::Remote => "remote",
            Self::Local => "local",
            Self::Unknown => "unknown",
        }
    }
}

impl Mitigation {
    pub fn reason(self) -> &'static str {
        match self {
            Self::OpenConnection => "it only writes to a connection that is already open",
            Self::LeaderOnly => "only the leader runs it",
            Self::Script => "it is in a one-shot script",
            Self::SingleInstance => "its path is marked single-instance",
            Self::BrowserPage => "browser tabs open at unrelated times",
            Self::Brief => "the wait is very short",
            Self::LibraryDefault => "it is a library's default",
            Self::PerKey => "each key is written when it is asked for",
        }
    }
}

/// A length of time in the largest unit that fits, such as "1.5 s" or "20 min".
pub fn duration(seconds: f64) -> String {
    let units = [(86_400.0, "d"), (3_600.0, "h"), (60.0, "min")];
    let small = if seconds >= 1.0 { (1.0, "s") } else { (0.001, "ms") };
    let (size, unit) = units.into_iter().find(|&(size, _)| seconds >= 2.0 * size || seconds == size).unwrap_or(small);
    format!("{} {unit}", (seconds / size * 100.0).round() / 100.0)
}

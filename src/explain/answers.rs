//! A wait's answers in plain words.

use crate::source::Evidence;
use crate::wait::{Delay, Reach, Role, Wait, Weakness, duration};

pub struct Answered<'w> {
    pub question: &'static str,
    /// As the audit names it.
    pub term: &'static str,
    pub words: String,
    pub evidence: &'w [Evidence],
}

pub fn of(wait: &Wait) -> Vec<Answered<'_>> {
    let answered = |question, term, words, evidence| Answered { question, term, words, evidence };
    vec![
        answered("Why does it wait?", wait.role.value.name(), role(wait), &wait.role.evidence[..]),
        answered("Does the wait differ between instances?", wait.delay.value.name(), delay(wait), &wait.delay.evidence),
        answered("What does the work touch?", wait.reach.value.name(), reach(wait), &wait.reach.evidence),
    ]
}

fn role(wait: &Wait) -> String {
    match wait.role.value {
        Role::Retry => "it waits after a call has failed, then tries again",
        Role::Reconnect => "it waits before it opens a dropped connection again",
        Role::Periodic => "it repeats some work for as long as the process runs",
        Role::TokenRefresh => "it renews a credential, again and again",
        Role::Expiry => "it is the lifetime of something that is then loaded again",
        Role::Calendar => match &wait.schedule {
            Some(schedule) => return format!("it is a schedule that {} runs {}", schedule.host, schedule.when),
            None => "it is a schedule",
        },
        Role::Other(purpose) => purpose.reason(),
        Role::Unknown => "the code around it was not understood",
    }
    .into()
}

fn delay(wait: &Wait) -> String {
    match wait.delay.value {
        Delay::Fixed => match wait.seconds {
            Some(seconds) => return format!("no, every instance waits {}", duration(seconds)),
            None => "no, it is the same on every instance",
        },
        Delay::Growing => "no, it grows, but alike on every instance",
        Delay::Boundary => "no, it ends at the same moment on every clock",
        Delay::FixedFirst => "only after the first wait, which is the same everywhere",
        Delay::Weak(Weakness::ConstantSeed) => "no, a constant seed gives every instance the same draws",
        Delay::Weak(Weakness::Truncated) => "no, the random part is cut off",
        Delay::Weak(Weakness::Narrow) => "hardly, the random part is too small",
        Delay::Weak(Weakness::Unused) => "no, the random number never reaches the wait",
        Delay::Weak(Weakness::Capped) => "only until the backoff reaches its cap",
        Delay::Absent => "no, there is no wait at all",
        Delay::Random => "yes, it is drawn at random",
        Delay::Switchable => "yes, unless a setting switches the jitter off",
        Delay::PerInstance => "yes, each instance derives its own",
        Delay::ServerDirected => "the server decides",
        Delay::Unknown => "it could not be traced to its source",
    }
    .into()
}

fn reach(wait: &Wait) -> String {
    match (wait.reach.value, &wait.target) {
        (Reach::Remote, Some(target)) => format!("another machine, through {target}"),
        (Reach::Remote, None) => "another machine".into(),
        (Reach::Local, _) => "only this machine".into(),
        (Reach::Unknown, _) if !wait.role.value.repeats() => "not looked into, since no work was seen to repeat".into(),
        (Reach::Unknown, _) => "it could not be followed far enough to tell".into(),
    }
}

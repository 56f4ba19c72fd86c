//! What each answer means, in plain words, for `explain` and for the legend of the audit's page.

use crate::population::Population;
use crate::wait::{Delay, Reach, Role, Wait};

pub struct Term {
    /// The question's name, such as "role".
    pub about: &'static str,
    pub question: &'static str,
    pub name: &'static str,
    pub meaning: &'static str,
}

pub fn of(wait: &Wait) -> [Term; 4] {
    let (why, length, work) = (wait.role.value, wait.delay.value, wait.reach.value);
    let copies = wait.population.value();
    let term = |about, question, name, meaning| Term { about, question, name, meaning };
    [
        term("role", "Why does it wait?", why.name(), role(why)),
        term("delay", "Does the wait differ between instances?", length.name(), delay(length)),
        term("reach", "What does the work touch?", work.name(), reach(work)),
        term("population", "How many copies of it call one target?", copies.name(), population(copies)),
    ]
}

fn role(role: Role) -> &'static str {
    match role {
        Role::Retry => "it waits after a call has failed, then tries again",
        Role::Reconnect => "it waits before it opens a dropped connection again",
        Role::Periodic => "it repeats some work for as long as the process runs",
        Role::TokenRefresh => "it renews a credential, again and again",
        Role::Expiry => "it is the lifetime of something that is then loaded again",
        Role::Calendar => "it is a schedule",
        Role::Other(purpose) => purpose.reason(),
        Role::Unknown => "the code around it was not understood",
    }
}

fn delay(delay: Delay) -> &'static str {
    match delay {
        Delay::Fixed => "no, it is the same on every instance",
        Delay::Growing => "no, it grows, but alike on every instance",
        Delay::Boundary => "no, it ends at the same moment on every clock",
        Delay::FixedFirst => "only after the first wait, which is the same everywhere",
        Delay::Weak(_) => "hardly, its random part has little or no effect",
        Delay::Random => "yes, it is drawn at random",
        Delay::Switchable => "yes, unless a setting switches the jitter off",
        Delay::PerInstance => "yes, each instance derives its own",
        Delay::ServerDirected => "the server decides",
        Delay::Absent => "no, there is no wait at all",
        Delay::Unknown => "it could not be traced to its source",
    }
}

fn reach(reach: Reach) -> &'static str {
    match reach {
        Reach::Remote => "another machine",
        Reach::Local => "only this machine",
        Reach::Unknown => "it could not be followed far enough to tell",
    }
}

fn population(population: Population) -> &'static str {
    match population {
        Population::Many => "one for each host, user, connection or request",
        Population::Few => "a service's replicas; assumed where nothing shows otherwise",
        Population::One => "a leader, one job in a scheduler, or a server that runs singly",
        Population::Once => "a script or a command-line tool",
    }
}

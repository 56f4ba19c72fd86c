//! Spring Cloud Gateway's `Retry` filter. It waits only if it is given a backoff.

use super::settings::{Setting, Settings};
use crate::schedule::jobs::Jobs;
use crate::schedule::retry::Backoff;
use crate::schedule::{fixes, timespan};
use crate::wait::Delay;

/// The arguments in the order that `Retry=…` takes them.
const ARGUMENTS: [&str; 8] = [
    "retries",
    "statuses",
    "methods",
    "backoff.firstbackoff",
    "backoff.maxbackoff",
    "backoff.factor",
    "backoff.basedonpreviousvalue",
    "jitter.randomfactor",
];

/// A profile replaces a list whole, so only the document's own settings count.
pub fn find(jobs: &mut Jobs, settings: &Settings) {
    let filter = regex!(r"^((?:server\.webflux\.)?(?:routes\.\d+\.filters|defaultfilters)\.\d+)(?:\.name)?$");
    for (key, setting) in settings.own.below("spring.cloud.gateway") {
        let Some(parts) = filter.captures(key) else { continue };
        let (prefix, value) = (format!("spring.cloud.gateway.{}", &parts[1]), settings.text(setting));
        let route =
            prefix.split_once(".filters").and_then(|(route, _)| settings.own.settings.get(&format!("{route}.id")));
        let name = route.and_then(|id| id.node.scalar()).unwrap_or("Retry");
        if let Some(list) = value.strip_prefix("Retry=") {
            let values = list.split(',').map(str::trim).filter(|value| !value.is_empty());
            let arguments = ARGUMENTS.into_iter().zip(values).map(|(key, value)| (key, value.to_owned(), setting));
            add(jobs, name, &arguments.collect::<Vec<_>>());
        } else if &*value == "Retry" {
            let arguments = settings.own.below(&format!("{prefix}.args"));
            add(jobs, name, &arguments.map(|(key, it)| (key, settings.text(it).to_string(), it)).collect::<Vec<_>>());
        }
    }
}

fn add(jobs: &mut Jobs, route: &str, arguments: &[(&str, String, &Setting)]) {
    let starting = |name: &str| arguments.iter().find(|(key, ..)| key.starts_with(name));
    let value = |name: &str, default: &'static str| starting(name).map_or(default, |(_, value, _)| value);
    let Some((.., site)) = starting("backoff.firstbackoff").or(starting("backoff.")) else { return };
    let backoff = Backoff {
        first: timespan::spring(value("backoff.firstbackoff", "5ms")),
        multiplier: value("backoff.factor", "2").parse().ok(),
        longest: timespan::spring(value("backoff.maxbackoff", "0")),
        retries: value("retries", "3").parse().ok(),
    };
    // A shortcut with several statuses or methods shifts the other values out of place.
    let is_misread = backoff.first.is_none() && !value("backoff.firstbackoff", "").contains(char::is_control);
    if !backoff.waits() || is_misread {
        return;
    }
    let jitter = starting("jitter").filter(|(_, factor, _)| factor.parse() != Ok(0.0));
    let jitter = jitter.map(|(.., setting)| setting.answer(Delay::Random, "this adds jitter"));
    jobs.add_wait(backoff.record("Spring Cloud Gateway", route, site.place(), jitter), || {
        let (description, code) = ("add jitter to the filter's `args`", "jitter.randomFactor: 0.5");
        fixes::suggestion(description.to_owned(), code.to_owned(), "older releases of the gateway have no `jitter`")
    });
}

//! Resilience4j's retry instances, and the configs that they build on.

use super::code::Code;
use super::settings::{Setting, Settings, canonical};
use crate::finding::Fix;
use crate::schedule::jobs::Jobs;
use crate::schedule::retry::Backoff;
use crate::wait::{Delay, Wait};

const CONFIGS: &str = "resilience4j.retry.configs";
const DEFAULT: &str = "resilience4j.retry.configs.default";
const DESCRIPTION: &str = "switch on the randomized wait";
const LONGEST_CHAIN: usize = 16;

pub fn find(jobs: &mut Jobs, settings: &Settings, code: &Code) {
    let maps = ["resilience4j.retry.instances", "resilience4j.retry.backends"].into_iter();
    let mut instances: Vec<_> =
        maps.flat_map(|map| settings.names(map).into_iter().map(move |name| format!("{map}.{name}"))).collect();
    if instances.is_empty() {
        instances.push(DEFAULT.to_owned());
    }
    let mut found: Vec<_> = instances.into_iter().filter_map(|key| judge(settings, code, key)).collect();
    // A config that several instances share is reported if any of them is left without jitter.
    found.sort_by_key(|(wait, _)| !wait.delay.value.aligns());
    found.into_iter().for_each(|(wait, fix)| jobs.add_wait(wait, || fix));
}

/// An instance and the configs that it inherits from. None if one of them is defined elsewhere.
fn chain(settings: &Settings, instance: String) -> Option<Vec<String>> {
    let mut chain = vec![instance];
    while chain.len() < LONGEST_CHAIN {
        let last = chain.last()?;
        let base = match settings.get(&format!("{last}.baseconfig")) {
            Some(name) => format!("{CONFIGS}.{}", canonical(&settings.text(name))),
            None if last == DEFAULT || settings.names(DEFAULT).is_empty() => return Some(chain),
            None => DEFAULT.to_owned(),
        };
        settings.names(&base).first()?;
        chain.push(base);
    }
    None
}

fn keys(links: &[String], property: &str) -> Vec<String> {
    links.iter().map(|link| format!("{link}.{property}")).collect()
}

fn judge(settings: &Settings, code: &Code, instance: String) -> Option<(Wait, Fix)> {
    let chain = chain(settings, instance)?;
    let inherited = |links: &[String], property| settings.first(&keys(links, property));
    // The switches count only in the link that sets `waitDuration`, which inherits them from those above it.
    let owner = keys(&chain, "waitduration").iter().position(|key| settings.get(key).is_some());
    let effective = owner.map_or(&[][..], |owner| &chain[owner..]);
    let duration = inherited(effective, "waitduration");
    let site = duration.or_else(|| inherited(&chain, "maxattempts")).or_else(|| first_of(settings, &chain[0]))?;
    let is_exponential = settings.flag(inherited(effective, "enableexponentialbackoff")) == Some(true);
    let backoff = Backoff {
        first: duration.map_or(Some(0.5), |it| settings.seconds(it)),
        multiplier: match is_exponential {
            true => inherited(effective, "exponentialbackoffmultiplier").and_then(|it| settings.number(it)),
            false => Some(1.0),
        },
        longest: None,
        retries: inherited(&chain, "maxattempts").and_then(|it| Some(settings.number(it)? - 1.0)),
    };
    if !backoff.waits() {
        return None;
    }
    let own = |property| inherited(effective.get(..1)?, property);
    let no_factor = own("randomizedwaitfactor").filter(|factor| settings.is_off(factor));
    let switched = settings.jitter(&keys(effective, "enablerandomizedwait"));
    let is_switched = switched.is_some();
    let computed =
        inherited(&chain, "intervalbifunction").map(|it| it.answer(Delay::Unknown, "code computes the wait"));
    let jitter = computed
        .or(switched.filter(|_| no_factor.is_none()))
        .or_else(|| settings.drawn(duration?))
        .or_else(|| code.may_jitter(&["RetryConfigCustomizer", "RetryRegistry"]));
    let name = site.name.rsplit('.').nth(1).unwrap_or_default();
    let mut wait = backoff.record("Resilience4j", name, site.place(), jitter);
    let idle = inherited(&chain[..owner.unwrap_or(chain.len())], "enablerandomizedwait");
    if let Some(idle) = idle.filter(|switch| wait.delay.value.aligns() && !settings.is_off(switch)) {
        wait.delay = idle.answer(wait.delay.value, "this does nothing without a `waitDuration` beside it");
    }
    let switch = ("enable-randomized-wait", "true");
    let mut fix = match (duration, no_factor, own("enablerandomizedwait")) {
        (None, ..) => {
            let link = canonical(site.name.rsplit_once('.')?.0);
            match settings.get(&format!("{link}.enablerandomizedwait")) {
                None => site.with_siblings(DESCRIPTION, &[("wait-duration", "500ms"), switch]),
                Some(_) => site.with_siblings("set the wait, so that it is randomized", &[("wait-duration", "500ms")]),
            }
        }
        (_, Some(factor), _) if is_switched => factor.replaced("give the randomized wait a spread", "0.5"),
        (.., Some(off)) if off.place().is_in(&site.place().source) => off.replaced(DESCRIPTION, "true"),
        _ => site.with_siblings(DESCRIPTION, &[switch]),
    };
    let heirs = ["instances", "backends"].map(|map| format!("resilience4j.retry.{map}"));
    let may_grow = |map: &String| settings.own.below(map).any(|(key, _)| key.ends_with(".enableexponentialbackoff"));
    if is_exponential || (site.name.contains(".configs") && heirs.iter().any(may_grow)) {
        fix.doubt.get_or_insert("early 1.x releases refuse to start with both this and exponential backoff".to_owned());
    }
    Some((wait, fix))
}

fn first_of<'a>(settings: &Settings<'a>, link: &str) -> Option<&'a Setting> {
    let scalars = settings.own.below(link).filter(|(rest, _)| !rest.starts_with("baseconfig"));
    scalars.min_by_key(|(rest, setting)| (rest.contains('.'), setting.place().span)).map(|(_, setting)| setting)
}

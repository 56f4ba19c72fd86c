//! The retry properties of Spring's own starters.

use super::code::Code;
use super::settings::{Setting, Settings};
use crate::finding::Fix;
use crate::schedule::fixes;
use crate::schedule::jobs::Jobs;
use crate::schedule::retry::Backoff;
use crate::wait::{Answer, Delay};

const IN_CODE: &str = "no property adds jitter here";

pub fn find(jobs: &mut Jobs, settings: &Settings, code: &Code) {
    let policy = |prefixes: &[&str]| Policy { settings, prefixes: prefixes.iter().map(|&it| it.to_owned()).collect() };
    let container = settings.get("spring.rabbitmq.listener.type").map(|kind| settings.text(kind).to_ascii_lowercase());
    let listener = format!("spring.rabbitmq.listener.{}.retry", container.as_deref().unwrap_or("simple"));
    rabbit(jobs, &policy(&[&listener]), code);
    rabbit(jobs, &policy(&["spring.rabbitmq.template.retry"]), code);
    kafka(jobs, &policy(&["spring.kafka.retry.topic.backoff", "spring.kafka.retry.topic"]));
    config_client(jobs, &policy(&["spring.cloud.config.retry"]), code);
    let shared = "spring.cloud.stream.default.consumer";
    for binding in settings.names("spring.cloud.stream.bindings") {
        stream(jobs, &policy(&[&format!("spring.cloud.stream.bindings.{binding}.consumer"), shared]), code);
    }
    stream(jobs, &policy(&[shared]), code);
    let shared = "spring.cloud.loadbalancer.retry";
    for client in settings.names("spring.cloud.loadbalancer.clients") {
        load_balancer(jobs, &policy(&[&format!("spring.cloud.loadbalancer.clients.{client}.retry"), shared]));
    }
    load_balancer(jobs, &policy(&[shared]));
}

/// The properties below some prefixes, of which the first wins.
struct Policy<'a> {
    settings: &'a Settings<'a>,
    prefixes: Vec<String>,
}

impl Policy<'_> {
    fn keys(&self, names: &[&str]) -> Vec<String> {
        names.iter().flat_map(|name| self.prefixes.iter().map(move |prefix| format!("{prefix}.{name}"))).collect()
    }

    fn first(&self, names: &[&str]) -> Option<&Setting> {
        self.settings.first(&self.keys(names))
    }

    fn flag(&self, name: &str) -> Option<bool> {
        self.settings.flag(self.first(&[name]))
    }

    fn number(&self, name: &str, default: f64) -> Option<f64> {
        self.first(&[name]).map_or(Some(default), |setting| self.settings.number(setting))
    }

    fn seconds(&self, name: &str, default: f64) -> Option<f64> {
        self.first(&[name]).map_or(Some(default), |setting| self.settings.seconds(setting))
    }

    /// The retries that a number of attempts leaves.
    fn retries(&self, attempts: &str) -> Option<f64> {
        Some((self.settings.number(self.first(&[attempts])?)? - 1.0).max(0.0))
    }

    fn add(&self, jobs: &mut Jobs, retry: Retry, jitter: impl FnOnce() -> Option<Answer<Delay>>, fix: Fix) {
        let Some(site) = self.first(retry.at).filter(|_| retry.backoff.waits()) else { return };
        let jitter = self.settings.drawn(site).or_else(jitter);
        let name = site.name.rsplit_once('.').map_or("", |(prefix, _)| prefix);
        jobs.add_wait(retry.backoff.record(retry.library, name, site.place(), jitter), || fix);
    }
}

struct Retry<'a> {
    library: &'a str,
    /// A finding points at the first of these properties that is set. With none, there is no finding.
    at: &'a [&'a str],
    backoff: Backoff,
}

fn rabbit(jobs: &mut Jobs, policy: &Policy, code: &Code) {
    if policy.flag("enabled") != Some(true) {
        return;
    }
    let backoff = Backoff {
        first: policy.seconds("initialinterval", 1.0),
        multiplier: policy.number("multiplier", 1.0),
        longest: policy.seconds("maxinterval", 10.0),
        retries: policy.retries("maxattempts").or_else(|| policy.number("maxretries", 3.0)),
    };
    let fix = fixes::suggestion(
        "add jitter in a RabbitRetryTemplateCustomizer bean, or from Boot 4 a retry settings customizer".to_owned(),
        "template.setBackOffPolicy(new ExponentialRandomBackOffPolicy());".to_owned(),
        IN_CODE,
    );
    let hooks = ["RabbitRetryTemplateCustomizer", "RetrySettingsCustomizer", "setAdviceChain", "setRetryTemplate"];
    let retry = Retry { library: "Spring AMQP", at: &["initialinterval", "enabled"], backoff };
    policy.add(jobs, retry, || code.may_jitter(&hooks), fix);
}

fn kafka(jobs: &mut Jobs, policy: &Policy) {
    if policy.flag("enabled") != Some(true) {
        return;
    }
    let backoff = Backoff {
        first: policy.seconds("delay", 1.0),
        multiplier: policy.number("multiplier", 1.0),
        longest: policy.seconds("maxdelay", 0.0),
        retries: policy.retries("attempts"),
    };
    let jitter = || {
        let switched = ["jitter", "random", "randombackoff"].map(|name| policy.settings.jitter(&policy.keys(&[name])));
        let range = policy.first(&["maxdelay"]).filter(|_| policy.number("multiplier", 0.0) == Some(0.0));
        let drawn =
            range.map(|it| it.answer(Delay::Unknown, "Spring Boot 3 draws the wait up to this, and 4 does not"));
        switched.into_iter().flatten().next().or(drawn)
    };
    let fix = fixes::suggestion(
        "set `backoff.jitter`, or before Boot 4 `backoff.random` with a multiplier".to_owned(),
        format!("spring.kafka.retry.topic.backoff.jitter={:.0}ms", backoff.first.unwrap_or(1.0) * 500.0),
        "the property depends on the version of Spring Boot",
    );
    policy.add(jobs, Retry { library: "Spring Kafka", at: &["delay", "enabled"], backoff }, jitter, fix);
}

/// A consumer retries by default, so only a binding that tunes its retries counts.
fn stream(jobs: &mut Jobs, policy: &Policy, code: &Code) {
    let backoff = Backoff {
        first: policy.seconds("backoffinitialinterval", 1.0),
        multiplier: policy.number("backoffmultiplier", 2.0),
        longest: policy.seconds("backoffmaxinterval", 10.0),
        retries: policy.retries("maxattempts"),
    };
    let jitter = || {
        let named = policy.first(&["retrytemplatename"]).map(|it| it.answer(Delay::Unknown, "code sets the wait"));
        named.or_else(|| code.may_jitter(&["StreamRetryTemplate"]))
    };
    let fix = fixes::suggestion(
        "give the binding a retry template with a random backoff".to_owned(),
        "@StreamRetryTemplate RetryTemplate retries() { … }".to_owned(),
        IN_CODE,
    );
    let at = &["backoffinitialinterval", "backoffmultiplier", "backoffmaxinterval", "maxattempts"];
    policy.add(jobs, Retry { library: "Spring Cloud Stream", at, backoff }, jitter, fix);
}

/// `fail-fast` alone retries only with Spring Retry on the class path, so a retry property must be set too.
fn config_client(jobs: &mut Jobs, policy: &Policy, code: &Code) {
    let (settings, at) = (policy.settings, &["initialinterval", "multiplier", "maxinterval", "maxattempts", "enabled"]);
    let is_on = settings.flag(settings.get("spring.cloud.config.failfast")) == Some(true)
        && settings.flag(settings.get("spring.cloud.config.enabled")) != Some(false)
        && policy.flag("enabled") != Some(false);
    let Some(site) = policy.first(at).filter(|_| is_on) else { return };
    let backoff = Backoff {
        first: policy.seconds("initialinterval", 1.0),
        multiplier: policy.number("multiplier", 1.1),
        longest: policy.seconds("maxinterval", 2.0),
        retries: policy.retries("maxattempts"),
    };
    let switch = policy.keys(&["userandompolicy"]);
    let jitter = || settings.jitter(&switch).or_else(|| code.may_jitter(&["configServerRetryInterceptor"]));
    let description = "switch on the random backoff";
    let mut fix = match settings.first(&switch) {
        Some(off) => off.replaced(description, "true"),
        None => site.with_siblings(description, &[("use-random-policy", "true")]),
    };
    fix.doubt.get_or_insert("old releases lack this property, and 5.0.6 deprecates it".to_owned());
    policy.add(jobs, Retry { library: "Spring Cloud Config", at, backoff }, jitter, fix);
}

/// Its backoff has jitter unless that is set to 0.
fn load_balancer(jobs: &mut Jobs, policy: &Policy) {
    if policy.flag("backoff.enabled") != Some(true) || policy.flag("enabled") == Some(false) {
        return;
    }
    let at = &["backoff.jitter", "backoff.enabled"];
    let Some(site) = policy.first(at) else { return };
    let backoff = Backoff {
        first: policy.seconds("backoff.minbackoff", 0.005),
        multiplier: Some(2.0),
        longest: policy.seconds("backoff.maxbackoff", 0.0),
        retries: None,
    };
    let jitter = || policy.settings.jitter(&policy.keys(at));
    let fix = site.replaced("restore the default jitter", "0.5");
    policy.add(jobs, Retry { library: "Spring Cloud LoadBalancer", at, backoff }, jitter, fix);
}

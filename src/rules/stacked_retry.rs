use super::{Report, advice};
use crate::finding::{Cure, Rule, Severity};
use crate::wait::{Attempts, Tier, Wait};

pub const RULE: Rule = Rule {
    id: "stacked-retry",
    severity: Severity::Warning,
    summary: "A retry holds another retry of the same failure, so their attempts multiply",
    page: include_str!("../../rules/stacked-retry.md"),
    cure: Cure::OneLayer,
};

/// Two layers of five attempts.
const HARMFUL_CALLS: u64 = 25;

/// A retry whose count is not known makes at least two attempts.
fn product<'a>(tiers: impl Iterator<Item = &'a Tier>) -> u64 {
    let least = |tier: &Tier| if let Attempts::Exactly(count) = tier.attempts { count.into() } else { 2 };
    tiers.map(least).fold(1, u64::saturating_mul)
}

fn factor(tier: &Tier) -> String {
    match tier.attempts {
        Attempts::Exactly(count) => count.to_string(),
        Attempts::Unlimited => "∞".into(),
        Attempts::Unknown => "?".into(),
    }
}

fn described(tier: &Tier) -> String {
    match tier.attempts {
        Attempts::Exactly(count) => format!("{count} attempts"),
        Attempts::Unlimited => "no limit on attempts".into(),
        Attempts::Unknown => "a number of attempts that was not traced".into(),
    }
}

/// `1000` as `1,000`.
fn grouped(number: u64) -> String {
    if number < 1_000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1_000), number % 1_000) }
}

pub fn check(wait: &Wait) -> Option<Report> {
    let stack = wait.stack.as_ref()?;
    let tiers = || stack.layers.iter().chain(&stack.sdk);
    let has = |attempts| tiers().any(|tier| tier.attempts == attempts);
    let calls = match () {
        () if has(Attempts::Unlimited) => "calls without limit".into(),
        () if has(Attempts::Unknown) => format!("{} calls or more", grouped(product(tiers()))),
        () => format!("{} calls", grouped(product(tiers()))),
    };
    let (layers, factors) = (tiers().count(), Vec::from_iter(tiers().map(factor)).join(" × "));
    let own = stack.layers.iter().zip(1..).skip(1);
    let own = own.map(|(tier, number)| tier.place.clone().says(format!("layer {number}: {}", described(tier))));
    let sdk =
        stack.sdk.iter().map(|tier| tier.place.clone().says(format!("the SDK makes {} by default", described(tier))));
    let is_harmful = has(Attempts::Unlimited) || product(stack.layers.iter()) >= HARMFUL_CALLS;
    Some(Report {
        message: format!("{layers} layers of retries turn one failing operation into {calls} ({factors})"),
        label: format!("layer 1: {}", described(stack.layers.first()?)),
        minor: stack.layers.len() < 2 || !is_harmful,
        place: None,
        evidence: Some(own.chain(sdk).collect()),
        fix: advice("retry in one layer, and let the others pass the failure on"),
    })
}

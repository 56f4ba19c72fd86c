//! Options that a wrapper passes on from its callers, as in `retry(work, { tries: 5, ...options })`.

use super::delay::policy_delay;
use super::options::{Given, usage, usage_given};
use crate::analysis::sites::Sites;
use crate::analysis::usage::Usage;
use crate::limits;
use crate::models::{Policy, PolicyRole};
use crate::view::{Kind, Node, Slot};

/// The policy's options. Inside a wrapper they are those of a caller that leaves the wait aligned, if one does.
pub fn usage_by_callers<'p>(sites: &Sites<'p>, anchor: Node<'p>, policy: &'p Policy) -> Usage<'p> {
    let alone = usage(sites, anchor, policy);
    let is_open = alone.is_partial() && policy.role != PolicyRole::Calendar;
    is_open.then(|| by_callers(sites, &alone)).flatten().unwrap_or(alone)
}

fn by_callers<'p>(sites: &Sites<'p>, alone: &Usage<'p>) -> Option<Usage<'p>> {
    let parameters: Vec<_> = alone.hidden.iter().map(|&read| plain_parameter(read)).collect::<Option<_>>()?;
    let wrapper = parameters.first()?.parent()?;
    if parameters.iter().any(|parameter| parameter.parent() != Some(wrapper)) {
        return None;
    }
    let callers = sites.index.callers(wrapper);
    let mut are_all_spread = callers.complete && callers.calls().count() == callers.references.len();
    let mut spread = None;
    for (position, call) in callers.calls().enumerate() {
        if position >= limits::SEARCH_FILES {
            return None;
        }
        match for_caller(sites, alone, &parameters, call).map(|usage| (policy_delay(sites, &usage).answer.value, usage))
        {
            Some((delay, usage)) if delay.aligns() => return Some(usage),
            Some((delay, usage)) if delay.spreads() => spread = Some(usage),
            _ => are_all_spread = false,
        }
    }
    spread.filter(|_| are_all_spread)
}

fn for_caller<'p>(sites: &Sites<'p>, alone: &Usage<'p>, parameters: &[Node<'p>], call: Node<'p>) -> Option<Usage<'p>> {
    if call.args().any(|argument| argument.text().starts_with(['.', '*'])) {
        return None;
    }
    let passed = parameters.iter().map(|&parameter| call.argument_for(parameter).or(parameter.value()));
    let given: Vec<Given> = alone.hidden.iter().copied().zip(passed).collect();
    let mut usage = usage_given(sites, alone.anchor, alone.policy, &given);
    // A later entry overrides an earlier one of the same name.
    let entries: Vec<_> =
        usage.settings.iter().map(|setting| setting.node).filter(|node| node.is(Kind::Pair)).collect();
    let last = |name: &str| entries.iter().rfind(|entry| entry.name() == name).copied();
    usage.settings.retain(|setting| !setting.node.is(Kind::Pair) || last(setting.node.name()) == Some(setting.node));
    usage.caller = Some(call);
    usage.allows(&usage.policy.when).then_some(usage)
}

/// The parameter that a name reads, if it takes exactly one argument and is never assigned.
fn plain_parameter(read: Node<'_>) -> Option<Node<'_>> {
    let parameter = read.declaration().filter(|declared| declared.slot() == Slot::Param)?;
    let ahead = parameter.view.source.text.get(..parameter.name_span().start as usize)?;
    let is_rest = ahead.trim_end().ends_with(['.', '*']) || parameter.text().contains("...");
    (!is_rest && parameter.writes().count() == 1).then_some(parameter)
}

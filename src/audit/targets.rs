//! Hazards that call the same thing, in one repository or across several.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::Site;
use crate::models::{WORDS, split};

pub struct Group<'s, 'a> {
    /// As the worst of them names it.
    pub target: &'a str,
    /// Worst first.
    pub sites: Vec<&'s Site<'a>>,
}

impl Group<'_, '_> {
    pub fn repositories(&self) -> usize {
        BTreeSet::from_iter(self.sites.iter().map(|site| &site.wait.place.source.root)).len()
    }
}

/// What spellings of one target share: `AUTH_SERVICE_URL`, `authUrl` and the host `auth` are all `auth`.
/// None for a name that could be anything, such as `BASE_URL` or an HTTP library's.
fn identity(target: &str) -> Option<String> {
    let host = target.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(target, |it| it.0);
    let words = &WORDS.population;
    if words.transports.has(host) {
        return None;
    }
    if host.contains('.') && !host.ends_with(".svc") && !host.ends_with(".local") && !host.ends_with(".internal") {
        return Some(host.to_ascii_lowercase());
    }
    let name = split(host.split('.').next()?);
    let telling: Vec<_> = name.split_whitespace().filter(|word| !words.addresses.has(word)).collect();
    (!telling.is_empty()).then(|| telling.join(" "))
}

/// The targets that two or more hazards share, the most shared first. `hazards` come worst first.
pub fn groups<'s, 'a>(hazards: impl Iterator<Item = &'s Site<'a>>) -> Vec<Group<'s, 'a>> {
    let mut by_identity = BTreeMap::new();
    for site in hazards {
        if let Some(target) = site.wait.target.as_deref()
            && let Some(identity) = identity(target)
        {
            by_identity.entry(identity).or_insert(Group { target, sites: Vec::new() }).sites.push(site);
        }
    }
    let mut groups: Vec<_> = by_identity.into_values().filter(|group| group.sites.len() > 1).collect();
    groups.sort_by_key(|group| (Reverse(group.sites.len()), group.sites[0].rank));
    groups
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_target_agree_and_vague_ones_name_none() {
        for target in ["AUTH_SERVICE_URL", "authUrl", "auth:8080", "auth.prod.svc.cluster.local"] {
            assert_eq!(identity(target).as_deref(), Some("auth"), "{target}");
        }
        assert_ne!(identity("api.shop.example"), identity("api.bank.example"));
        assert_eq!(["BASE_URL", "requests", "net/http"].map(identity), [None, None, None]);
    }
}

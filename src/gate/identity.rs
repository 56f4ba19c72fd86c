//! What makes a finding the same finding after the code around it has changed.

use std::collections::BTreeMap;

use sha2::{Digest, Sha256};

use crate::finding::Finding;
use crate::rules;
use crate::source::{Place, Span};
use crate::substring::Substring;
use crate::wait::Wait;

/// It holds no line number. Baselines store it as it is, so its fields keep their names.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub struct Identity {
    pub path: String,
    pub rule: String,
    pub scope: String,
    pub code: String,
}

impl Identity {
    pub fn of(finding: &Finding) -> Self {
        Self {
            path: finding.place.source.path.clone(),
            rule: finding.rule.id.to_owned(),
            scope: finding.scope.clone(),
            code: head(&finding.place),
        }
    }

    /// It names no rule, so it outlasts a change of verdict.
    pub fn of_wait(Wait { place, scope, .. }: &Wait) -> Self {
        Self { path: place.source.path.clone(), rule: String::new(), scope: scope.clone(), code: head(place) }
    }

    /// A hash that reformatting leaves alone. `ordinal` tells equal findings apart.
    pub fn fingerprint(&self, ordinal: usize) -> String {
        let tokens = Vec::from_iter(tokens(&self.code)).join(" ");
        let digest = Sha256::digest(
            [&self.path, &self.rule, &self.scope, &tokens, &ordinal.to_string()].map(String::as_str).join("\0"),
        );
        digest[..16].iter().map(|byte| format!("{byte:02x}")).collect()
    }
}

const HEAD_BYTES: usize = 2048;
const HEAD_TOKENS: usize = 24;

/// The code at a place, on one line: up to the close of its brackets, or the start of a callback's body.
fn head(place: &Place) -> String {
    let rest = place.source.text.get(place.span.start as usize..).unwrap_or_default();
    let rest = rest.substring(..rest.floor_char_boundary(HEAD_BYTES));
    let (length, mut depth) = (place.span.range().len(), 0);
    let end = rest.char_indices().find(|&(at, character)| {
        let is_over = (at >= length && depth <= 0) || (character == '{' && depth > 0);
        depth += i32::from(matches!(character, '(' | '[')) - i32::from(matches!(character, ')' | ']'));
        is_over
    });
    let code = end.map_or(rest, |(at, _)| rest.substring(..at));
    let cut = tokens(code).nth(HEAD_TOKENS).map_or(code.len(), |token| Span::of(token, code).start as usize);
    Vec::from_iter(code.substring(..cut).split_whitespace()).join(" ")
}

/// Words and operators. Spaces, quotes, brackets and separators are a formatter's to change.
fn tokens(code: &str) -> impl Iterator<Item = &str> {
    let is_word = |character: char| character.is_alphanumeric() || character == '_';
    let mut rest = code;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|character| !is_word(character) && !"*/+-%@".contains(character));
        let word = rest.find(|character| !is_word(character)).unwrap_or(rest.len());
        let token;
        (token, rest) = rest.split_at_checked(word.max(1))?;
        Some(token)
    })
}

/// Whether one is the other with something added, such as a comment, a receiver or jitter.
fn is_akin(one: &str, other: &str) -> bool {
    let is_inside = |short, long| {
        let mut long = tokens(long);
        tokens(short).all(|token| long.any(|candidate| candidate == token))
    };
    is_inside(one, other) || is_inside(other, one)
}

/// The one part of an identity that a way of matching lets differ.
#[derive(Clone, Copy, PartialEq)]
enum Leeway {
    None,
    Code,
    Scope,
    Path,
}

impl Leeway {
    /// With `any_rule`, a wait stays the same when it is filed under another jitter rule.
    fn key(self, identity: &Identity, any_rule: bool) -> ([&str; 3], Vec<&str>) {
        let path = if self == Self::Path { "" } else { &identity.path };
        let scope = if self == Self::Scope { "" } else { &identity.scope };
        let rule = if any_rule && rules::may_share_waits(&identity.rule) { "" } else { &identity.rule };
        ([path, rule, scope], tokens(if self == Self::Code { "" } else { &identity.code }).collect())
    }
}

/// For each current finding, the index of the known one that it is. A known one is used once, so a copy is new.
/// A finding may have come from another file only if that file `is_gone`.
pub fn pair(current: &[Identity], known: &[Identity], is_gone: impl Fn(&str) -> bool) -> Vec<Option<usize>> {
    let (mut partners, mut taken) = (vec![None; current.len()], vec![false; known.len()]);
    let leeways = [Leeway::None, Leeway::Code, Leeway::Scope, Leeway::Path];
    for (leeway, any_rule) in leeways.into_iter().flat_map(|leeway| [(leeway, false), (leeway, true)]) {
        let mut free: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for (index, old) in known.iter().enumerate() {
            if !taken[index] && (leeway != Leeway::Path || is_gone(&old.path)) {
                free.entry(leeway.key(old, any_rule)).or_default().push(index);
            }
        }
        for (new, partner) in current.iter().zip(&mut partners).filter(|(_, partner)| partner.is_none()) {
            let Some(candidates) = free.get_mut(&leeway.key(new, any_rule)) else { continue };
            if let Some(position) = candidates.iter().position(|&index| is_akin(&known[index].code, &new.code)) {
                let index = candidates.swap_remove(position);
                (*partner, taken[index]) = (Some(index), true);
            }
        }
    }
    partners
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Source;

    fn identity(path: &str, scope: &str, code: &str) -> Identity {
        Identity { path: path.into(), rule: "fixed-retry".into(), scope: scope.into(), code: code.into() }
    }

    fn head_of(text: &str) -> String {
        head(&Place::new(&Source::sample("a", text), (0..text.len()).into()).first_line())
    }

    #[test]
    fn wrapping_a_call_keeps_its_fingerprint() {
        let fingerprint = |text| identity("a", "f", &head_of(text)).fingerprint(0);
        assert_eq!(fingerprint("wait(2*n, 'a')\nnext()"), fingerprint("wait(\r\n  2 * n,\r\n  \"a\",\r\n)\r\nother()"));
        assert_ne!(fingerprint("wait(2 * n)"), fingerprint("wait(2 + n)"));
    }

    #[test]
    fn a_callback_body_is_no_part_of_the_code() {
        assert_eq!(head_of("setInterval(() => {\n  poll();\n}, 5000)"), "setInterval(() =>");
    }

    #[test]
    fn fingerprints_never_change() {
        assert_eq!(identity("a.py", "f", "time.sleep(5)").fingerprint(0), "08d660a3727f753fc770a9f6faa0d8ed");
    }

    #[test]
    fn the_exact_match_wins_and_its_copy_is_new() {
        let current = [identity("a", "copy", "sleep(5)"), identity("a", "f", "sleep(5)")];
        assert_eq!(pair(&current, &[identity("a", "f", "sleep(5)")], |_| false), [None, Some(0)]);
    }

    #[test]
    fn one_part_may_change_at_a_time() {
        let known = [identity("gone", "f", "sleep(5)")];
        let is_known = |new, is_gone| pair(&[new], &known, |_| is_gone) == [Some(0)];
        assert!(is_known(identity("gone", "renamed", "sleep(5)"), false));
        assert!(is_known(identity("gone", "f", "sleep(5 /* seconds */)"), false));
        assert!(is_known(identity("moved", "f", "sleep(5)"), true));
        assert!(!is_known(identity("copied", "f", "sleep(5)"), false));
        assert!(!is_known(identity("gone", "f", "sleep(50)"), false));
        assert!(!is_known(identity("moved", "renamed", "sleep(5)"), true));
    }
}

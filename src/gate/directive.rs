//! Reads `jitterlint: ignore[RULE] reason` out of a comment.

use crate::frontend::DIRECTIVE_MARK;
use crate::substring::Substring;

#[derive(Debug, PartialEq, Eq)]
pub struct Directive<'c> {
    /// Where its mark is in the comment, in bytes.
    pub offset: usize,
    /// Absent if the comment tries to be a suppression and is not written as one.
    pub suppression: Option<Suppression<'c>>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Suppression<'c> {
    pub whole_file: bool,
    /// Never empty.
    pub rules: Vec<&'c str>,
    pub reason: &'c str,
}

const COMMENT_PUNCTUATION: &str = "#/*;!<-{";
/// How suppressions begin in other linters, and so how people first try to write them.
const ATTEMPTS: [&str; 6] = ["ignore", "disable", "allow", "skip", "noqa", "suppress"];

/// The directives in a comment, given from its opening mark on. Prose that mentions the tool holds none.
pub fn parse(comment: &str) -> Vec<Directive<'_>> {
    let marks: Vec<_> = comment.match_indices(DIRECTIVE_MARK).map(|(offset, _)| offset).collect();
    let ends = marks.iter().skip(1).copied().chain([comment.len()]);
    let directive = |(offset, end): (usize, usize)| {
        let rest = comment.substring(offset + DIRECTIVE_MARK.len()..end).lines().next()?.trim();
        let is_attempt = ATTEMPTS.iter().any(|word| rest.starts_with(word))
            || rest.split_whitespace().next().is_some_and(|word| word.contains('['));
        (is_attempt && starts_a_comment(comment.substring(..offset)))
            .then(|| Directive { offset, suppression: suppression(rest) })
    };
    marks.iter().copied().zip(ends).filter_map(directive).collect()
}

/// True after an opening mark, even a second one on the line, and at the start of a block comment's line.
fn starts_a_comment(before: &str) -> bool {
    let before = before.trim_end_matches([' ', '\t']).trim_end_matches(|mark| COMMENT_PUNCTUATION.contains(mark));
    before.is_empty() || before.ends_with(char::is_whitespace)
}

fn suppression(text: &str) -> Option<Suppression<'_>> {
    let (verb, rest) = text.split_once('[')?;
    let whole_file = match verb.trim_end() {
        "ignore" => false,
        "ignore-file" => true,
        _ => return None,
    };
    let (rules, reason) = rest.split_once(']')?;
    let rules: Vec<_> = rules.split(',').map(str::trim).filter(|rule| !rule.is_empty()).collect();
    let reason = reason
        .trim_start_matches(|mark: char| mark.is_whitespace() || ":-–—#/".contains(mark))
        .trim_end_matches(|mark: char| mark.is_whitespace() || "*/#->".contains(mark));
    let reason = if reason.contains(char::is_alphanumeric) { reason } else { "" };
    (!rules.is_empty()).then_some(Suppression { whole_file, rules, reason })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn suppressions(comment: &str) -> Vec<Option<Suppression<'_>>> {
        parse(comment).into_iter().map(|directive| directive.suppression).collect()
    }

    #[test]
    fn prose_is_no_directive() {
        for comment in
            ["# write `jitterlint: ignore[a] why`", "// image: ghcr.io/jitterlint:skip", "# jitterlint: a linter"]
        {
            assert_eq!(parse(comment), [], "{comment}");
        }
    }

    #[test]
    fn a_misspelt_suppression_is_noticed() {
        for text in ["ignore", "ignore[] why", "ignore[a why", "disable=a", "ignroe[a] why", "ignore-next-line[a] why"]
        {
            assert_eq!(suppressions(&format!("# jitterlint: {text}")), [None], "{text}");
        }
    }

    #[test]
    fn what_is_written_in_any_style_is_read_back() {
        let styles = [("#", ""), ("// ", "\r"), ("/* ", " */"), ("/**\n * ", "\n */"), ("; ", ""), ("# noqa  # ", "")];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let ((open, close), whole_file) = (random.choice(styles).unwrap(), random.bool());
            let rules = ["fixed-ttl", "a", "é"][..random.usize(1..=3)].to_vec();
            let reason = random.choice(["", "one instance", "see [1], naïve", "一つだけ"]).unwrap();
            let comment = format!(
                "{open}jitterlint: {}[{}]{}{reason}{close}",
                if whole_file { "ignore-file" } else { "ignore" },
                rules.join(random.choice([",", " , "]).unwrap()),
                random.choice([" ", ": ", " -- "]).unwrap(),
            );
            assert_eq!(suppressions(&comment), [Some(Suppression { whole_file, rules, reason })], "{comment}");
        }
    }

    #[test]
    fn any_text_gives_directives_that_point_at_their_marks() {
        let pieces = ["jitterlint:", "ignore", "-file", "[", "]", ",", " ", "\n", "\r", "#", "*/", "é", "\u{202e}"];
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..5_000 {
            let comment: String = (0..random.usize(..16)).map(|_| random.choice(pieces).unwrap()).collect();
            for directive in parse(&comment) {
                assert!(comment.substring(directive.offset..).starts_with(DIRECTIVE_MARK), "{comment:?}");
                assert!(directive.suppression.is_none_or(|found| !found.rules.is_empty()), "{comment:?}");
            }
        }
    }
}

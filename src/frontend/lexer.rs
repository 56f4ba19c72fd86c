//! The tokens of every language, read one at a time from any offset.
//!
//! Where only the grammar can tell how to go on, as in a regular expression or a template, the token is just the
//! opening, and the parser reads the rest.

use crate::language::Language::{self, Go, Java, JavaScript, Python, Rust};
use crate::source::{BOM, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// A name, a keyword, or one of Rust's lifetimes.
    Word,
    Number,
    /// A whole string or character literal, with its prefix and quotes.
    Text,
    /// The opening of a string that may hold expressions.
    Template,
    Symbol,
    /// A string or comment that is never closed.
    Broken,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'s> {
    pub class: Class,
    pub text: &'s str,
    pub start: u32,
    /// The bytes ahead of it, if it is the first token on its line.
    pub indent: Option<u32>,
}

impl Token<'_> {
    pub fn end(self) -> u32 {
        self.start + self.text.len() as u32
    }

    pub fn span(self) -> Span {
        Span { start: self.start, end: self.end() }
    }
}

/// The first token at or after `at`.
#[inline]
pub fn token(text: &str, mut at: usize, language: Language, mut on_comment: impl FnMut(Span)) -> Token<'_> {
    let bytes = text.as_bytes();
    let mut line_start = (at == 0).then_some(0);
    let (class, length) = loop {
        let rest = bytes.get(at..).unwrap_or_default();
        let comment = match rest {
            [b' ' | b'\t' | b'\r' | b'\x0b', ..] => {
                at += 1;
                continue;
            }
            [first @ (b'\n' | b'\x0c'), ..] => {
                at += 1;
                line_start = (*first == b'\n' || line_start.is_some()).then_some(at);
                continue;
            }
            [b'\\', b'\n', after @ ..] | [b'\\', b'\r', b'\n', after @ ..] if language == Python => {
                at = bytes.len() - after.len();
                continue;
            }
            [0x80..=0xff, ..] if let Some(space) = wide_space(text, at) => {
                at += space.len_utf8();
                line_start = line_start.map(|_| at);
                continue;
            }
            [b'#', ..] if language == Python => line_length(rest),
            [b'#', b'!', after @ ..] if at <= BOM.len_utf8() && !after.trim_ascii_start().starts_with(b"[") => {
                line_length(rest)
            }
            [b'/', b'/', ..] if language != Python => line_length(rest),
            [b'/', b'*', inside @ ..] if language != Python => match comment_length(inside, language) {
                Some(length) => {
                    line_start = memchr::memrchr(b'\n', &inside[..length]).map(|last| at + last + 3).or(line_start);
                    length + 4
                }
                None => break (Class::Broken, rest.len()),
            },
            _ => break classify(text, at, language),
        };
        on_comment((at..at + comment).into());
        at += comment;
    };
    let indent = line_start.map(|start| (at - start) as u32);
    Token { class, text: text.get(at..at + length).unwrap_or_default(), start: at as u32, indent }
}

fn line_length(rest: &[u8]) -> usize {
    memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())
}

/// The bytes ahead of the `*/` that closes a comment. Rust's comments nest.
fn comment_length(inside: &[u8], language: Language) -> Option<usize> {
    let (mut open, mut at) = (1, 0);
    while open > 0 {
        let slash = at + memchr::memchr(b'/', &inside[at..])?;
        let closes = slash > at && inside[slash - 1] == b'*';
        let opens = !closes && language == Rust && inside.get(slash + 1) == Some(&b'*');
        (open, at) = (open + usize::from(opens) - usize::from(closes), slash + 1 + usize::from(opens));
    }
    Some(at - 2)
}

fn wide_space(text: &str, at: usize) -> Option<char> {
    text.get(at..)?.chars().next().filter(|&first| first.is_whitespace() || first == BOM)
}

#[inline]
fn classify(text: &str, at: usize, language: Language) -> (Class, usize) {
    let rest = text.as_bytes().get(at..).unwrap_or_default();
    match rest {
        [] => (Class::End, 0),
        [b'(' | b')' | b'[' | b']' | b'{' | b'}' | b',' | b';', ..] => (Class::Symbol, 1),
        _ if language == Rust
            && let Some(found) = classify_rust(text, at) =>
        {
            found
        }
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Class::Number, number_length(rest, language)),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' | b'#' | b'\\' | 0x80..=0xff, ..] => {
            let (word, after) = rest.split_at(word_length(text, at));
            if language == Python && matches!(after, [b'"' | b'\'', ..]) && is_string_prefix(word) {
                let is_template = word.iter().any(|letter| b"fFtT".contains(letter));
                let (class, length) =
                    if is_template { (Class::Template, quote(after, language).len()) } else { string(after, language) };
                return (class, word.len() + length);
            }
            (Class::Word, word.len())
        }
        [b'"' | b'\'', ..] => string(rest, language),
        [b'`', ..] if language == JavaScript => (Class::Template, 1),
        [b'`', inside @ ..] => {
            memchr::memchr(b'`', inside).map_or((Class::Broken, rest.len()), |length| (Class::Text, length + 2))
        }
        _ => (Class::Symbol, symbol_length(rest, language)),
    }
}

/// The tokens that Rust alone spells so.
#[inline]
fn classify_rust(text: &str, at: usize) -> Option<(Class, usize)> {
    let rest = text.as_bytes().get(at..)?;
    let prefixed = |prefix: usize, (class, length): (Class, usize)| (class, prefix + length);
    Some(match rest {
        [b'.', b'.', b'.' | b'=', ..] => (Class::Symbol, 3),
        [b'.', b'.', ..] | [b':', b':', ..] | [b'-' | b'=', b'>', ..] => (Class::Symbol, 2),
        [b'.' | b'#' | b'$', ..] => (Class::Symbol, 1),
        [b'0'..=b'9', ..] => (Class::Number, rust_number_length(rest)),
        [b'r', b'#', b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => (Class::Word, 2 + word_length(text, at + 2)),
        [b'\'', b'r', b'#', _, ..] => (Class::Word, 2 + word_length(text, at + 2)),
        [b'r', b'#' | b'"', ..] => prefixed(1, raw_string(&rest[1..])),
        [b'b' | b'c', b'r', b'#' | b'"', ..] => prefixed(2, raw_string(&rest[2..])),
        [b'b' | b'c', b'"', ..] | [b'b', b'\'', ..] => prefixed(1, string(&rest[1..], Rust)),
        [b'\'', b'a'..=b'z' | b'A'..=b'Z' | b'_', ..]
            if let length = word_length(text, at)
                && rest.get(length) != Some(&b'\'') =>
        {
            (Class::Word, length)
        }
        _ => return None,
    })
}

/// A dot belongs to it unless it starts `..` or a member, and a sign if it is an exponent's.
fn rust_number_length(rest: &[u8]) -> usize {
    let mut is_plain = true;
    let continues = |&(at, &byte): &(usize, &u8)| match byte {
        b'.' => {
            let is_fraction =
                rest.get(at + 1).is_none_or(|&next| !next.is_ascii_alphabetic() && !b"._".contains(&next));
            is_plain && is_fraction && !rest[..at].contains(&b'.')
        }
        b'+' | b'-' => is_plain && rest[at - 1].eq_ignore_ascii_case(&b'e'),
        _ => {
            is_plain &= matches!(byte, b'0'..=b'9' | b'_' | b'e' | b'E');
            byte.is_ascii_alphanumeric() || byte == b'_'
        }
    };
    rest.iter().enumerate().take_while(continues).count()
}

/// `#"…"#`, with any number of `#`s.
fn raw_string(rest: &[u8]) -> (Class, usize) {
    let fence = &rest[..rest.iter().take_while(|&&byte| byte == b'#').count()];
    let end = memchr::memchr_iter(b'"', rest).skip(1).find(|&quote| rest[quote + 1..].starts_with(fence));
    end.map_or((Class::Broken, rest.len()), |quote| (Class::Text, quote + 1 + fence.len()))
}

fn word_length(text: &str, start: usize) -> usize {
    let mut end = start + 1;
    loop {
        match text.as_bytes().get(end) {
            Some(b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$') => end += 1,
            Some(0x80..) if wide_space(text, end).is_none() => end += 1,
            Some(b'\\') if text.as_bytes().get(end + 1) == Some(&b'u') => end += 1,
            _ => return end - start,
        }
    }
}

fn is_string_prefix(word: &[u8]) -> bool {
    word.len() <= 2 && word.iter().all(|letter| b"rbuft".contains(&letter.to_ascii_lowercase()))
}

fn number_length(rest: &[u8], language: Language) -> usize {
    let is_hex = matches!(rest, [b'0', b'x' | b'X', ..]);
    let (exponent, mut takes_dot) = (if is_hex { b'p' } else { b'e' }, !is_hex || language != JavaScript);
    let continues = |&(at, byte): &(usize, &u8)| match byte {
        b'.' => std::mem::take(&mut takes_dot),
        b'+' | b'-' => rest[at - 1].to_ascii_lowercase() == exponent,
        _ => byte.is_ascii_alphanumeric() || *byte == b'_',
    };
    rest.iter().enumerate().take_while(continues).count()
}

/// The quote, or the three, that `literal` opens with.
pub fn quote(literal: &[u8], language: Language) -> &[u8] {
    let is_triple = matches!(language, Python | Java) && matches!(literal, [a, b, c, ..] if a == b && b == c);
    literal.get(..if is_triple { 3 } else { 1 }).unwrap_or_default()
}

fn string(rest: &[u8], language: Language) -> (Class, usize) {
    let quote = quote(rest, language);
    let mut at = quote.len();
    while let Some(skipped) = rest.get(at..).and_then(|inside| memchr::memchr3(rest[0], b'\\', b'\n', inside)) {
        at += skipped;
        at += match &rest[at..] {
            [b'\\', b'\r', b'\n', ..] => 3,
            [b'\\', ..] => 2,
            [b'\n', ..] if quote.len() == 1 && (language != Rust || quote == b"'") => return (Class::Broken, at),
            closing if closing.starts_with(quote) => return (Class::Text, at + quote.len()),
            _ => 1,
        };
    }
    (Class::Broken, rest.len())
}

#[inline]
fn symbol_length(rest: &[u8], language: Language) -> usize {
    // The operators that `=` may follow, and then the others.
    let operator = match (rest, language) {
        ([b'>', b'>', b'>', ..], _) => 3,
        ([b'&', b'&', ..] | [b'|', b'|', ..] | [b'<', b'<', ..] | [b'>', b'>', ..] | [b'=' | b'!', b'=', ..], _)
        | ([b'*', b'*', ..], JavaScript | Python)
        | ([b'?', b'?', ..], JavaScript)
        | ([b'/', b'/', ..], Python)
        | ([b'&', b'^', ..], Go) => 2,
        ([b'.', b'.', b'.', ..], _) => return 3,
        ([b'?', b'.', b'0'..=b'9', ..], _) => return 1,
        ([b'+', b'+', ..] | [b'-', b'-', ..], Go | Java | JavaScript)
        | ([b'=', b'>', ..] | [b'?', b'.', ..], JavaScript)
        | ([b'-', b'>', ..], Java | Python)
        | ([b':', b':', ..], Java)
        | ([b':', b'=', ..], Go | Python)
        | ([b'<', b'-', ..], Go)
        | ([b'<', b'>', ..], Python) => return 2,
        ([b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^' | b'<' | b'>' | b'@', ..], _) => 1,
        _ => return 1,
    };
    operator + usize::from(rest.get(operator) == Some(&b'='))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(text: &str, language: Language) -> Vec<&str> {
        let after = |at: u32| Some(token(text, at as usize, language, |_| {})).filter(|it| it.class != Class::End);
        std::iter::successors(after(0), |last| after(last.end())).map(|token| token.text).collect()
    }

    #[test]
    fn symbols_depend_on_the_language() {
        assert_eq!(texts("a<-b//c", Go), ["a", "<-", "b"]);
        assert_eq!(texts("a<-b//c", Python), ["a", "<", "-", "b", "//", "c"]);
        assert_eq!(
            texts("a?.5:b?.c??=d>>>=1", JavaScript),
            ["a", "?", ".5", ":", "b", "?.", "c", "??=", "d", ">>>=", "1"]
        );
    }

    #[test]
    fn literals_end_where_the_language_ends_them() {
        let rust = ["'a", "'b'", "br#\"\"c\"#", "r#d", "1", "..", "2.5e-3", "4usize", "-", "5", ".", "e"];
        assert_eq!(texts("'a 'b' br#\"\"c\"# /* /* */ */ r#d 1..2.5e-3 4usize-5.e", Rust), rust);
        assert_eq!(texts("1e-3-0xe-1..a", JavaScript), ["1e-3", "-", "0xe", "-", "1.", ".", "a"]);
        assert_eq!(texts(r#"rb'\'' """a"b""" f"x"#, Python), [r"rb'\''", r#""""a"b""""#, "f\"", "x"]);
        assert_eq!(texts("`a\\`\u{a0}é", Go), ["`a\\`", "é"]);
    }
}

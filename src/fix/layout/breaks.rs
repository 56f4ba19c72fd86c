//! Where each formatter breaks the few shapes of line that fixes write.

use super::Style;
use crate::language::Language;
use crate::models::CAUTIONS;
use crate::substring::Substring;

/// The offset of each character outside strings, with the depth of the brackets around it.
fn depths(code: &str) -> impl Iterator<Item = (usize, i32)> {
    let (mut depth, mut quote, mut is_escaped) = (0, None, false);
    code.char_indices().filter_map(move |(at, letter)| {
        match (quote, letter) {
            _ if std::mem::take(&mut is_escaped) => return None,
            (Some(_), '\\') => is_escaped = true,
            (Some(open), _) if letter == open => quote = None,
            (Some(_), _) => {}
            (None, '"' | '\'' | '`') => quote = Some(letter),
            (None, '(' | '[' | '{') => depth += 1,
            (None, ')' | ']' | '}') => depth -= 1,
            (None, _) => {}
        }
        quote.is_none().then_some((at, depth - i32::from(matches!(letter, '(' | '[' | '{'))))
    })
}

/// Where a mark stands outside all brackets.
fn outermost(code: &str, mark: &str) -> Vec<usize> {
    depths(code).filter(|&(at, depth)| depth == 0 && code.substring(at..).starts_with(mark)).map(|(at, _)| at).collect()
}

fn cut<'c>(code: &'c str, offsets: &[usize]) -> Vec<&'c str> {
    let (starts, ends) = ([0].into_iter().chain(offsets.iter().copied()), offsets.iter().copied().chain([code.len()]));
    starts.zip(ends).map(|(start, end)| code.substring(start..end).trim()).filter(|piece| !piece.is_empty()).collect()
}

fn items(list: &str) -> Vec<&str> {
    cut(list, &outermost(list, ","))
        .into_iter()
        .map(|it| it.trim_start_matches([',', ' ']))
        .filter(|it| !it.is_empty())
        .collect()
}

fn operators(code: &str) -> Vec<usize> {
    let mut found = [" * ", " / "].map(|it| outermost(code, it)).concat();
    found.sort_unstable();
    found
}

/// What stands up to a line's last pair of brackets, inside it, and from its end.
fn last_brackets(code: &str) -> Option<(&str, &str, &str)> {
    let (open, close) = (*outermost(code, "(").last()?, *outermost(code, ")").last()?);
    (open + 1 < close && code.substring(close + 1..).len() <= 1)
        .then(|| (code.substring(..=open), code.substring(open + 1..close), code.substring(close..)))
}

fn assignment(code: &str) -> Option<(&str, &str)> {
    outermost(code, " = ").first().map(|&at| (code.substring(..at + 2), code.substring(at + 3..)))
}

/// The dots that start the links of a chain, as opposed to those of a number.
fn links(code: &str) -> Vec<usize> {
    outermost(code, ".").into_iter().filter(|&at| code.substring(at + 1..).starts_with(char::is_alphabetic)).collect()
}

pub fn is_a_long_chain(style: &Style, code: &str) -> bool {
    links(code).len() > 1 && code.trim_end_matches(';').len() > style.short_width
}

pub fn is_due(style: &Style, language: Language, line: &str) -> bool {
    let holds_a_long_chain = || assignment(line).is_some_and(|(_, value)| is_a_long_chain(style, value));
    !style.fits(line) || language == Language::Rust && holds_a_long_chain()
}

pub fn without_comment(language: Language, line: &str) -> &str {
    let mark = if language == Language::Python { "#" } else { "//" };
    depths(line)
        .find(|&(at, _)| line.substring(at..).starts_with(mark))
        .map_or(line, |(at, _)| line.substring(..at).trim_end())
}

/// The lines that take the place of one. `is_inside` says that it goes on from the line above.
pub fn of(style: &Style, language: Language, line: &str, is_inside: bool) -> Option<Vec<String>> {
    let end = without_comment(language, line).len();
    let code = line.substring(..end).trim();
    let (indent, comment) = (
        line.substring(..line.len() - line.trim_start().len()),
        line.substring(line.substring(..end).trim_end().len()..),
    );
    let breaker = Breaker { style, indent };
    let is_whole = depths(code).all(|(_, depth)| depth >= 0) && depths(&format!("{code} ")).last()?.1 == 0;
    let mut lines = match language {
        // Of the formatters, only those for Python make room for a comment.
        _ if language != Language::Python && !is_due(style, language, line.substring(..end).trim_end()) => {
            return Some(vec![line.into()]);
        }
        Language::Python
            if style.fits(line.substring(..end))
                && !is_inside
                && !CAUTIONS.directives.is_in(comment)
                && !comment.contains(':') =>
        {
            return Some(vec![format!("{indent}{}", comment.trim_start()), line.substring(..end).to_owned()])
                .filter(|it| style.fits(&it[0]));
        }
        Language::Java => breaker.java(code, is_inside)?,
        _ if !is_whole => return None,
        Language::Python if is_inside => breaker.python_list(0, code)?,
        Language::Python => breaker.python(code)?,
        Language::JavaScript => breaker.javascript(code)?,
        Language::Rust => breaker.rust(code)?,
        Language::Go => return None,
    };
    let all_fit = lines.iter().all(|line| style.fits(line));
    lines.last_mut()?.push_str(comment);
    all_fit.then_some(lines)
}

struct Breaker<'a> {
    style: &'a Style,
    indent: &'a str,
}

impl Breaker<'_> {
    fn line(&self, level: usize, code: &str) -> String {
        format!("{}{}{code}", self.indent, self.style.step.repeat(level))
    }

    fn fitting(&self, level: usize, code: &str) -> Option<Vec<String>> {
        Some(vec![self.line(level, code)]).filter(|it| self.style.fits(&it[0]))
    }

    fn between(&self, level: usize, open: &str, inner: Vec<String>, close: &str) -> Vec<String> {
        [vec![self.line(level, open)], inner, vec![self.line(level, close)]].concat()
    }

    fn python(&self, code: &str) -> Option<Vec<String>> {
        let splits_its_call = |value: &str| {
            operators(value).len() < 2 && last_brackets(code).is_some_and(|(open, ..)| self.fitting(0, open).is_some())
        };
        match assignment(code) {
            Some((target, value)) if !splits_its_call(value) => {
                Some(self.between(0, &format!("{target} ("), self.python_list(1, value)?, ")"))
            }
            _ => self.python_call(0, code),
        }
    }

    fn python_call(&self, level: usize, code: &str) -> Option<Vec<String>> {
        let (open, inner, close) = last_brackets(code)?;
        Some(self.between(level, open, self.python_list(level + 1, inner)?, close))
    }

    /// What stands between brackets.
    fn python_list(&self, level: usize, code: &str) -> Option<Vec<String>> {
        let each = |pieces: Vec<String>| {
            Some(pieces.iter().map(|it| self.python_list(level, it)).collect::<Option<Vec<_>>>()?.concat())
        };
        match (self.fitting(level, code), items(code), operators(code)) {
            (Some(line), ..) => Some(line),
            (_, items, _) if items.len() > 1 => each(items.iter().map(|item| format!("{item},")).collect()),
            (.., operators) if !operators.is_empty() => {
                each(cut(code, &operators).into_iter().map(str::to_owned).collect())
            }
            _ => self.python_call(level, code),
        }
    }

    /// A product, broken after its operators if need be. The lines after the first are `further` in.
    fn javascript_product(&self, level: usize, further: usize, code: &str) -> Vec<String> {
        self.fitting(level, code).unwrap_or_else(|| {
            let pieces = cut(code, &Vec::from_iter(operators(code).iter().map(|at| at + 2)));
            pieces.iter().enumerate().map(|(at, it)| self.line(level + further * at.min(1), it)).collect()
        })
    }

    fn javascript(&self, code: &str) -> Option<Vec<String>> {
        let entry = || outermost(code, ": ").first().map(|&at| (code.substring(..=at), code.substring(at + 2..)));
        if operators(code).is_empty() {
            let (open, inner, close) =
                last_brackets(code).filter(|(_, inner, _)| !inner.contains("=>") && !inner.ends_with('}'))?;
            let items = items(inner);
            let comma = |at: usize| if at + 1 < items.len() || self.style.has_trailing_commas { "," } else { "" };
            let lines = items
                .iter()
                .enumerate()
                .flat_map(|(at, it)| self.javascript_product(1, 1, &format!("{it}{}", comma(at))));
            Some(self.between(0, open, lines.collect(), close))
        } else if let Some((target, value)) = assignment(code).or_else(entry) {
            Some([vec![self.line(0, target)], self.javascript_product(1, 0, value)].concat())
        } else if let Some(value) = code.strip_prefix("return ") {
            let bare = value.trim_end_matches(';');
            Some(self.between(
                0,
                "return (",
                self.javascript_product(1, 0, bare),
                &format!("){}", value.substring(bare.len()..)),
            ))
        } else {
            Some(self.javascript_product(0, 1, code))
        }
    }

    fn rust(&self, code: &str) -> Option<Vec<String>> {
        let (target, value) = assignment(code)?;
        let below = self.fitting(1, value).filter(|_| !is_a_long_chain(self.style, value));
        if let Some(below) = below {
            return Some([vec![self.line(0, target)], below].concat());
        }
        let pieces = cut(value, &links(value));
        let (root, links) = pieces.split_first()?;
        Some(
            [self.line(0, &format!("{target} {root}"))]
                .into_iter()
                .chain(links.iter().map(|it| self.line(1, it)))
                .collect(),
        )
    }

    /// Breaks after `=`, a comma or the first bracket, or before `*`: at the outermost such place that fits.
    fn java(&self, code: &str, is_inside: bool) -> Option<Vec<String>> {
        let (mut lines, mut rest) = (Vec::new(), code);
        let level = |lines: &Vec<String>| if lines.is_empty() || is_inside && !code.contains(" * ") { 0 } else { 2 };
        while self.fitting(level(&lines), rest).is_none() {
            let place = |(at, depth): (usize, i32)| match &rest.as_bytes()[at..] {
                [b' ', b'=', b' ', ..] => Some((-9, at + 2)),
                [b',', b' ', ..] => Some((2 * depth, at + 1)),
                [b' ', b'*', b' ', ..] => Some((2 * depth - 1, at)),
                [b'(', ..] if depth == 0 && at > 0 && lines.is_empty() && !is_inside => Some((3, at + 1)),
                _ => None,
            };
            let places = depths(rest)
                .filter_map(place)
                .filter(|&(_, at)| self.fitting(level(&lines), rest.substring(..at)).is_some());
            let (_, at) = places.filter(|&(_, at)| at > 0).min_by_key(|&(depth, at)| (depth, std::cmp::Reverse(at)))?;
            lines.push(self.line(level(&lines), rest.substring(..at)));
            rest = rest.substring(at..).trim_start();
        }
        lines.push(self.line(level(&lines), rest));
        Some(lines)
    }
}

//! What must be learnt from the tokens, before or instead of parsing.

use std::borrow::Cow;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use super::at;
use crate::frontend::{DIRECTIVE_MARK, ParseError};
use crate::limits;
use crate::source::{BOM, Span};

/// Blanks a BOM, a `#!` line and a cargo script's front matter, none of which are tokens.
pub fn without_preamble(text: &str) -> Cow<'_, str> {
    let mut rest = text.strip_prefix(BOM).unwrap_or(text);
    if rest.strip_prefix("#!").is_some_and(|line| !line.trim_start().starts_with('[')) {
        rest = &rest[rest.find('\n').unwrap_or(rest.len())..];
    }
    if let Some((_, code)) = rest.trim_start().strip_prefix("---").and_then(|matter| matter.split_once("\n---")) {
        rest = code;
    }
    match &text[..text.len() - rest.len()] {
        "" => Cow::Borrowed(text),
        preamble => Cow::Owned(
            preamble.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).chain(rest.chars()).collect(),
        ),
    }
}

/// One open bracket, and how long the expression in it has run.
struct Level {
    tokens: proc_macro2::token_stream::IntoIter,
    outer_depth: usize,
    run: usize,
    /// The run at the last `<` or `|`, which a comma does not end.
    list_start: usize,
    after_block: bool,
    in_attribute: bool,
}

impl Level {
    fn new(stream: TokenStream, outer_depth: usize) -> Self {
        Self { tokens: stream.into_iter(), outer_depth, run: 0, list_start: 0, after_block: false, in_attribute: false }
    }

    fn count(&mut self, token: &TokenTree) {
        let symbol = if let TokenTree::Punct(punct) = token { punct.as_char() } else { ' ' };
        let starts_anew = self.after_block
            && (symbol == '#'
                || matches!(token, TokenTree::Ident(word) if word != "else" && word != "as" && word != "in"));
        if starts_anew || symbol == ';' {
            (self.run, self.list_start) = (0, 0);
        }
        match symbol {
            ',' => self.run = self.list_start,
            '#' => {}
            _ if self.in_attribute && matches!(token, TokenTree::Group(_)) => {}
            _ => self.run += 1,
        }
        if matches!(symbol, '<' | '|') {
            self.list_start = self.run;
        }
        self.in_attribute = symbol == '#';
        self.after_block = matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace);
    }
}

/// syn recurses on brackets and on chains alike, and a stack overflow cannot be caught.
pub fn check_depth(stream: TokenStream) -> Result<(), ParseError> {
    let mut open = vec![Level::new(stream, 0)];
    let mut after_equals = false;
    while let Some(level) = open.last_mut() {
        let Some(token) = level.tokens.next() else {
            open.pop();
            continue;
        };
        let is = |symbol| matches!(&token, TokenTree::Punct(punct) if punct.as_char() == symbol);
        if after_equals && is('>') {
            (level.run, level.list_start) = (0, 0);
        }
        after_equals = is('=');
        level.count(&token);
        let depth = level.outer_depth + level.run;
        if depth > limits::NESTING {
            return Err(ParseError::TooDeep);
        }
        if let TokenTree::Group(group) = token {
            open.push(Level::new(group.stream(), depth + 1));
        }
    }
    Ok(())
}

/// The lexer drops comments, so a mark is in one if it is in no string.
pub fn directive_comments(stream: TokenStream, text: &str) -> Vec<Span> {
    let (mut strings, mut pending) = (Vec::new(), vec![stream]);
    while let Some(stream) = pending.pop() {
        for token in stream {
            match token {
                TokenTree::Group(group) => pending.push(group.stream()),
                TokenTree::Literal(literal) => strings.push(at(literal.span())),
                _ => {}
            }
        }
    }
    strings.retain(|span| {
        text.get(span.range()).is_some_and(|string| !string.starts_with('/') && string.contains(DIRECTIVE_MARK))
    });
    let marks = text.match_indices(DIRECTIVE_MARK).map(|(mark, _)| mark);
    let comments = marks.filter(|&mark| !strings.iter().any(|string| string.contains(Span::at(mark)))).map(|mark| {
        let start = text[..mark].trim_end_matches([' ', '\t']).trim_end_matches(['/', '*', '!']).len();
        let line = text[mark..].lines().next().unwrap_or_default();
        let is_opener = start < text[..mark].trim_end_matches([' ', '\t']).len();
        is_opener.then(|| Span::from(start..mark + line.split("*/").next().unwrap_or(line).len()))
    });
    comments.flatten().collect()
}

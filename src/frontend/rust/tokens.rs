//! What must be learnt from the tokens, before or instead of parsing.

use std::borrow::Cow;

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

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

/// Makes plain comments of doc comments, which the lexer would turn into attributes.
pub fn without_docs(mut text: Cow<'_, str>) -> Cow<'_, str> {
    let marks: Vec<_> = memchr::memmem::find_iter(text.as_bytes(), "/// ").collect();
    for at in marks {
        let starts_its_line = text[..at].trim_end_matches([' ', '\t']).ends_with('\n');
        if starts_its_line && !text[at + 3..].trim_start_matches(' ').starts_with(DIRECTIVE_MARK) {
            text.to_mut().replace_range(at + 2..at + 3, " ");
        }
    }
    text
}

/// Only the path of a `use` nests, and a short one costs little.
const SHORT_PATH_COLONS: usize = 8;

/// One open bracket, and how long the expression in it has run.
struct Level {
    tokens: proc_macro2::token_stream::IntoIter,
    passed: Vec<TokenTree>,
    brackets: (Delimiter, proc_macro2::Span),
    outer_depth: usize,
    run: usize,
    /// The run at the last `<` or `|`, which a comma does not end.
    list_start: usize,
    after_block: bool,
    in_attribute: bool,
    after_symbol: bool,
    /// The colons of the path that is being read.
    colons: usize,
}

impl Level {
    fn new(group: Group, outer_depth: usize) -> Self {
        let (stream, brackets) = (group.stream(), (group.delimiter(), group.span()));
        // Tokens that have another owner would be copied one by one.
        drop(group);
        let tokens = stream.into_iter();
        let passed = Vec::with_capacity(tokens.size_hint().0);
        let (run, list_start, colons, after_block, in_attribute, after_symbol) = Default::default();
        Self { tokens, passed, brackets, outer_depth, run, list_start, after_block, in_attribute, after_symbol, colons }
    }

    fn close(self) -> Group {
        let mut group = Group::new(self.brackets.0, self.passed.into_iter().collect());
        group.set_span(self.brackets.1);
        group
    }

    fn count(&mut self, token: &TokenTree) {
        let symbol = if let TokenTree::Punct(punct) = token { punct.as_char() } else { ' ' };
        let starts_anew = self.after_block
            && (symbol == '#'
                || matches!(token, TokenTree::Ident(word) if word != "else" && word != "as" && word != "in"));
        if starts_anew || symbol == ';' {
            (self.run, self.list_start) = (0, 0);
        }
        let is_group = matches!(token, TokenTree::Group(_));
        self.colons = if symbol == ':' {
            self.colons + 1
        } else if symbol == ' ' && !is_group {
            self.colons
        } else {
            0
        };
        // In `A::B | A::C`, only the `|` deepens the tree. A word after a word may, as in `return return a`.
        match symbol {
            ':' if self.colons <= SHORT_PATH_COLONS => {}
            ' ' if self.after_symbol && !is_group => {}
            '<' => self.run += 2,
            ',' => self.run = self.list_start,
            '#' => {}
            _ if self.in_attribute && is_group => {}
            _ => self.run += 1,
        }
        if matches!(symbol, '<' | '|') {
            self.list_start = self.run;
        }
        self.in_attribute = symbol == '#';
        self.after_symbol = symbol != ' ';
        self.after_block = matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace);
    }
}

/// syn recurses on brackets and on chains alike, and a stack overflow cannot be caught.
pub fn within_depth(stream: TokenStream) -> Result<TokenStream, ParseError> {
    let (mut level, mut outer) = (Level::new(Group::new(Delimiter::None, stream), 0), Vec::new());
    let mut after_equals = false;
    loop {
        let Some(token) = level.tokens.next() else {
            let Some(parent) = outer.pop() else { return Ok(level.close().stream()) };
            let group = std::mem::replace(&mut level, parent).close();
            level.passed.push(group.into());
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
        match token {
            TokenTree::Group(group) => outer.push(std::mem::replace(&mut level, Level::new(group, depth + 1))),
            other => level.passed.push(other),
        }
    }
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

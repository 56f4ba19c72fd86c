//! A string that remembers where each of its bytes was written.
//!
//! A schedule may reach cron through YAML quoting, a shell variable and `printf`. Findings and edits must still
//! point at the file.

use std::ops::{Deref, Range};
use std::sync::Arc;

use regex::{Captures, Regex};

use super::vocabulary::VOCABULARY;
use crate::source::{Place, Source, Span};
use crate::substring::Substring;
use crate::wait::Delay;

/// A value that is filled in later. It stands in a text as one control character.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hole {
    Unknown = 1,
    Random,
    PerHost,
    /// Drawn while an image is built, so the same in all its containers.
    Baked,
    /// `$RANDOM` in a shell that has none.
    Empty,
}

impl Hole {
    /// The most telling hole in a text.
    pub fn within(text: &str) -> Option<Self> {
        let holes = [Self::Random, Self::PerHost, Self::Baked, Self::Empty, Self::Unknown];
        holes.into_iter().find(|hole| text.contains(hole.mark()))
    }

    /// What a piece of code yields, going by the words in it.
    pub fn computed_by(code: &str) -> Self {
        if VOCABULARY.random.is_match(code) {
            Self::Random
        } else if VOCABULARY.per_host.is_match(code) {
            Self::PerHost
        } else {
            Self::Unknown
        }
    }

    pub fn mark(self) -> char {
        char::from(self as u8)
    }

    /// The delay of a schedule whose minute this is.
    pub fn delay(self) -> Delay {
        match self {
            Self::Unknown => Delay::Unknown,
            Self::Random => Delay::Random,
            Self::PerHost => Delay::PerInstance,
            Self::Baked | Self::Empty => Delay::Fixed,
        }
    }
}

#[derive(Clone, Copy, Debug)]
struct Origin {
    offset: u32,
    /// How many times a shell expands `$` at this place before the text is used.
    expansions: u8,
}

#[derive(Clone, Debug)]
pub struct Text {
    pub source: Arc<Source>,
    value: String,
    origins: Vec<Option<Origin>>,
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.value
    }
}

impl Text {
    pub fn empty(source: &Arc<Source>) -> Self {
        Self { source: Arc::clone(source), value: String::new(), origins: Vec::new() }
    }

    pub fn at(place: &Place) -> Self {
        let origins =
            (place.span.start..).take(place.text().len()).map(|offset| Some(Origin { offset, expansions: 0 }));
        Self { source: Arc::clone(&place.source), value: place.text().to_owned(), origins: origins.collect() }
    }

    pub fn of_file(source: &Arc<Source>) -> Self {
        Self::at(&Place::new(source, source.span_of(source.body())))
    }

    /// The `value` that a parser decoded from the string at `place`, lined up with how it was written.
    pub fn decoded(place: &Place, value: &str) -> Self {
        let (written, mut text) = (Self::at(place), Self::empty(&place.source));
        let (escapes, mut at) = (written.starts_with('"'), usize::from(written.starts_with(['"', '\''])));
        for wanted in value.chars() {
            let is_syntax = |c: char| c == '\r' || (c != wanted && (c == '"' || c == '\''));
            let skipped = |c: char| is_syntax(c) || (c.is_whitespace() && !wanted.is_whitespace());
            at = written.len() - written.substring(at..).trim_start_matches(skipped).len();
            match written.as_bytes()[at..] {
                [b'\\', kind, ..] if escapes => {
                    at = written.ceil_char_boundary(at + if kind == b'u' { 6 } else { 2 });
                    text.push_for(wanted, &written, at - 1);
                }
                _ if written.substring(at..).starts_with(wanted) => {
                    text.push_range(&written, at..at + wanted.len_utf8());
                    at += wanted.len_utf8();
                }
                _ => text.push_for(wanted, &written, at),
            }
        }
        text
    }

    /// No text, in the same file.
    pub fn blank(&self) -> Self {
        Self::empty(&self.source)
    }

    /// A text that was written nowhere.
    pub fn made_up(&self, value: &str) -> Self {
        let mut text = self.blank();
        text.push_str(value);
        text
    }

    /// A hole in place of this text.
    pub fn as_hole(&self, hole: Hole) -> Self {
        let mut text = self.blank();
        text.push_for(hole.mark(), self, 0);
        text
    }

    pub fn slice(&self, range: Range<usize>) -> Self {
        let mut text = self.blank();
        text.push_range(self, range);
        text
    }

    /// The text of `part`, which is a slice of this one.
    pub fn part(&self, part: &str) -> Self {
        self.slice(Span::of(part, self).range())
    }

    pub fn trimmed(&self) -> Self {
        self.part(self.trim())
    }

    pub fn push(&mut self, other: &Self) {
        self.push_range(other, 0..other.len());
    }

    pub fn push_range(&mut self, other: &Self, range: Range<usize>) {
        if self.source.path != other.source.path {
            return self.push_str(other.substring(range));
        }
        self.value.push_str(other.substring(range.clone()));
        self.origins.extend_from_slice(&other.origins[range]);
    }

    pub fn push_str(&mut self, value: &str) {
        self.value.push_str(value);
        self.origins.resize(self.value.len(), None);
    }

    /// Adds a character that stands for the byte of `other` at `at`.
    pub fn push_for(&mut self, character: char, other: &Self, at: usize) {
        self.value.push(character);
        self.origins.resize(self.value.len(), other.origins.get(at).copied().flatten());
    }

    /// Notes that a shell expands the text from `start` on, `times` more.
    pub fn mark_expanded(&mut self, start: usize, times: u8) {
        for origin in self.origins[start..].iter_mut().flatten() {
            origin.expansions = origin.expansions.saturating_add(times);
        }
    }

    /// How many times a shell would expand a `$` written beside the first byte.
    pub fn expansions(&self) -> Option<u8> {
        Some((*self.origins.first()?)?.expansions)
    }

    pub fn replacing(&self, pattern: &Regex, mut with: impl FnMut(&Captures) -> Self) -> Self {
        let (mut text, mut at) = (self.blank(), 0);
        for captures in pattern.captures_iter(self) {
            text.push_range(self, at..captures.get_match().start());
            text.push(&with(&captures));
            at = captures.get_match().end();
        }
        text.push_range(self, at..self.len());
        text
    }

    /// Turns each template expression into a hole, and drops each template statement.
    pub fn without_templates(&self) -> Self {
        self.replacing(regex!(r"\{\{.*?\}\}|<%=.*?%>|(\{%.*?%\}|\{#.*?#\}|<%.*?%>)"), |found| match found.get(1) {
            Some(_) => self.blank(),
            None => self.part(&found[0]).as_hole(Hole::computed_by(&found[0])),
        })
    }

    /// Decodes the backslash escapes that `echo`, `printf` and Groovy share.
    pub fn unescaped(&self) -> Self {
        self.replacing(regex!(r"\\[nt\\]"), |found| {
            let (mut text, last) = (self.blank(), found.get_match().end() - 1);
            let character = match &found[0] {
                r"\n" => '\n',
                r"\t" => '\t',
                _ => '\\',
            };
            text.push_for(character, self, last);
            text
        })
    }

    /// Where the text starts, and as much of it as follows there in order.
    pub fn place(&self) -> Place {
        let mut offsets = self.origins.iter().flatten().map(|origin| origin.offset).peekable();
        let start = offsets.peek().copied().unwrap_or_default();
        let mut last = start;
        while let Some(next) = offsets.next_if(|&next| next >= last) {
            last = next;
        }
        let file = &self.source.text;
        let range = file.floor_char_boundary(start as usize)..file.ceil_char_boundary(last as usize + 1);
        Place::new(&self.source, range.into())
    }

    /// Its place, if it is written there in one piece, apart from escapes inside it. Only then can it be edited.
    pub fn editable(&self) -> Option<Place> {
        let place = self.place();
        let written = place.text().chars().filter(|&c| c != '\\');
        (!self.is_empty() && written.eq(self.chars().filter(|&c| c != '\\'))).then_some(place)
    }

    /// For a message, with `…` for each hole.
    pub fn shown(&self) -> String {
        self.replace(|c: char| c <= Hole::Empty.mark(), "…")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_decoded_string_points_past_its_escapes() {
        let source = Source::sample("a", r#"key: "\u00e9 \"x\"\n0 3""#);
        let text = Text::decoded(&Place::new(&source, (5..source.text.len()).into()), "é \"x\"\n0 3");
        let last_line = text.part(text.lines().last().unwrap()).editable().unwrap();
        assert_eq!((last_line.text(), last_line.span.start), ("0 3", 20));
    }
}

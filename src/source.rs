//! A file's text, and places in it.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::substring::Substring;

pub const BOM: char = '\u{feff}';

/// A range of bytes in the file as it is on disk.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn at(offset: usize) -> Self {
        (offset..offset).into()
    }

    /// Where `part`, a slice of `text`, lies in it.
    pub fn of(part: &str, text: &str) -> Self {
        let start = part.as_ptr() as usize - text.as_ptr() as usize;
        (start..start + part.len()).into()
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn cover(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    pub fn contains(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Self {
        Self { start: range.start as u32, end: range.end as u32 }
    }
}

/// Masks each byte that is not UTF-8 with one `_`, so that offsets stay those of the file.
pub fn decode(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_else(|error| {
        error
            .as_bytes()
            .utf8_chunks()
            .map(|chunk| chunk.valid().to_owned() + &"_".repeat(chunk.invalid().len()))
            .collect()
    })
}

#[derive(Debug)]
pub struct Source {
    pub root: Arc<Path>,
    /// Relative to `root`, with `/`.
    pub path: String,
    pub text: String,
    line_starts: OnceLock<Vec<u32>>,
}

impl Source {
    pub fn new(root: Arc<Path>, path: String, text: String) -> Self {
        Self { root, path, text, line_starts: OnceLock::new() }
    }

    pub fn absolute(&self) -> PathBuf {
        self.root.join(&self.path)
    }

    pub fn slice(&self, span: Span) -> &str {
        self.text.get(span.range()).unwrap_or_default()
    }

    /// The text after any BOM.
    pub fn body(&self) -> &str {
        self.text.strip_prefix(BOM).unwrap_or(&self.text)
    }

    pub fn span_of(&self, part: &str) -> Span {
        Span::of(part, &self.text)
    }

    pub fn newline(&self) -> &'static str {
        if self.text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r')) { "\r\n" } else { "\n" }
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let breaks = memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|at| at as u32 + 1);
            std::iter::once(self.span_of(self.body()).start).chain(breaks).collect()
        })
    }

    /// The line that holds `offset`, counted from 1.
    pub fn line(&self, offset: u32) -> usize {
        self.line_starts().partition_point(|&start| start <= offset).max(1)
    }

    /// The column of `offset` in characters, counted from 1.
    pub fn column(&self, offset: u32) -> usize {
        let start = self.line_span(offset).start.min(offset);
        self.slice(Span { start, end: offset }).chars().count() + 1
    }

    /// The text of a line without its ending; empty past the last one.
    pub fn line_text(&self, line: usize) -> &str {
        let start = line.checked_sub(1).and_then(|index| self.line_starts().get(index));
        let rest = self.text.substring(start.map_or(self.text.len(), |&start| start as usize)..);
        rest.lines().next().unwrap_or(rest)
    }

    pub fn line_span(&self, offset: u32) -> Span {
        self.span_of(self.line_text(self.line(offset)))
    }

    pub fn indentation(&self, offset: u32) -> &str {
        let line = self.line_text(self.line(offset));
        line.substring(..line.len() - line.trim_start().len())
    }
}

#[derive(Clone, Debug)]
pub struct Place {
    pub source: Arc<Source>,
    pub span: Span,
}

impl Place {
    pub fn new(source: &Arc<Source>, span: Span) -> Self {
        Self { source: Arc::clone(source), span }
    }

    pub fn text(&self) -> &str {
        self.source.slice(self.span)
    }

    pub fn line(&self) -> usize {
        self.source.line(self.span.start)
    }

    pub fn column(&self) -> usize {
        self.source.column(self.span.start)
    }

    pub fn end_line(&self) -> usize {
        self.source.line(self.span.end)
    }

    pub fn end_column(&self) -> usize {
        self.source.column(self.span.end)
    }

    /// The part of this place that lies on its first line.
    pub fn first_line(mut self) -> Self {
        self.span.end = self.span.end.min(self.source.line_span(self.span.start).end).max(self.span.start);
        self
    }

    pub fn is_in(&self, source: &Source) -> bool {
        self.source.path == source.path
    }

    pub fn says(self, text: impl Into<String>) -> Evidence {
        Evidence { place: self.first_line(), text: text.into() }
    }
}

/// One step of the reasoning behind an answer.
#[derive(Clone, Debug)]
pub struct Evidence {
    pub place: Place,
    pub text: String,
}

#[cfg(test)]
impl Source {
    pub fn sample(path: &str, text: &str) -> Arc<Self> {
        Arc::new(Self::new(Path::new("").into(), path.to_owned(), text.to_owned()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_characters_and_skip_the_bom() {
        let source = Source::sample("a", "\u{feff}é = 1\r\nb");
        assert_eq!((source.line(6), source.column(6)), (1, 3));
        assert_eq!(source.line_text(1), "é = 1");
        assert_eq!((source.line(11), source.column(11)), (2, 1));
    }

    #[test]
    fn undecodable_bytes_keep_their_width() {
        assert_eq!(decode(b"caf\xe9 \xff\xfe!".to_vec()), "caf_ __!");
    }
}

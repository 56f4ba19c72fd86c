//! The code around a place, cut to a size that can be read.

use crate::report::terminal;
use crate::source::{Place, Span};
use crate::substring::Substring;

const LINES_BEFORE: usize = 5;
const LINES_AFTER: usize = 2;
/// Only a line that no person wrote is longer, and it would be repeated for each of its waits.
const MOST_CHARACTERS: usize = 1_000;

#[derive(Debug, serde::Serialize)]
pub struct Line {
    number: usize,
    /// How many spaces it starts with.
    indent: usize,
    before: String,
    /// Empty, except on the line of the place.
    marked: String,
    after: String,
}

pub fn around(place: &Place) -> Vec<Line> {
    let (source, own) = (&place.source, place.line());
    let last = source.line(source.text.trim_end().len() as u32).max(own);
    let numbers = own.saturating_sub(LINES_BEFORE).max(1)..=(own + LINES_AFTER).min(last);
    let texts = numbers.clone().map(|number| source.line_text(number)).filter(|text| !text.trim().is_empty());
    let margin = texts.map(|text| text.len() - text.trim_start_matches([' ', '\t']).len()).min().unwrap_or(0);
    let line = |number| {
        let whole = source.span_of(source.line_text(number).get(margin..).unwrap_or(source.text.substring(..0)));
        let marked = if number == own { place.span } else { Span { start: whole.end, end: whole.end } };
        let [start, end] = [marked.start, marked.end].map(|offset| offset.clamp(whole.start, whole.end));
        let part = |start, end| legible(source.slice(Span { start, end }));
        let before = part(whole.start, start);
        Line {
            number,
            indent: before.len() - before.trim_start().len(),
            before,
            marked: part(start, end),
            after: part(end, whole.end),
        }
    };
    numbers.map(line).collect()
}

pub fn line_of(place: &Place) -> String {
    legible(place.source.line_text(place.line()).trim())
}

/// Characters that would hide or reorder code are spelled out.
fn legible(code: &str) -> String {
    let cut = code.char_indices().nth(MOST_CHARACTERS).map_or(code.len(), |(offset, _)| offset);
    let ellipsis = if cut < code.len() { "…" } else { "" };
    terminal::escape(&code.substring(..cut).replace('\t', "    ")).into_owned() + ellipsis
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Source;

    #[test]
    fn an_excerpt_drops_the_margin_and_marks_the_first_line_of_the_place() {
        let source = Source::sample("a.js", "  é\u{202e}\r\n\r\n  \tawait sleep(\r\n  5)\r\n");
        let start = source.text.find("sleep").unwrap();
        let lines = around(&Place::new(&source, (start..source.text.len() - 2).into()));
        let shown: Vec<_> =
            lines.iter().map(|line| format!("{}[{}]{}", line.before, line.marked, line.after)).collect();
        assert_eq!(shown, ["é\\u{202e}[]", "[]", "    await [sleep(]", "5)[]"]);
    }
}

//! Draws labelled code in one frame.
//!
//! miette draws the labels. It is given only the lines to show, already escaped and cut to width, since on its own it
//! prints any line in full and opens a new frame at each gap.

use std::collections::BTreeMap;
use std::ops::Range;

use miette::{GraphicalReportHandler, GraphicalTheme, LabeledSpan, ThemeStyles};

use super::terminal::{BOLD, DIM, escape, shorten};
use crate::finding::Severity;
use crate::source::{Place, Source, Span};

pub const TAB: &str = "    ";
/// A longer line is shown only around each of its labels.
const LINE_BYTES: usize = 160;
const MARGIN_BYTES: usize = 30;
const LABEL_CHARACTERS: usize = 100;
/// Up to this many lines between two labels are shown too.
const GAP_LINES: usize = 2;

#[derive(Clone, Copy)]
pub struct Label<'t> {
    pub span: Span,
    pub text: &'t str,
}

/// One line of the frame: a line of the source, or a part of one.
struct Row<'t> {
    number: usize,
    shown: Range<usize>,
    labels: Vec<Label<'t>>,
}

/// `others` lie in the same file as `place`.
pub fn draw<'t>(
    path: &str,
    place: &Place,
    label: &'t str,
    others: impl IntoIterator<Item = Label<'t>>,
    severity: Severity,
) -> String {
    let main = Label { span: place.span, text: label };
    let rows = rows(&place.source, others.into_iter().chain([main]));
    let (text, labels) = lay_out(&place.source, &rows, main.span);
    let width = rows.last().map_or(0, |row| row.number.to_string().len()).max(2);
    let mut frame = format!(" {:width$} ╭─[{BOLD}{}:{}:{}{BOLD:#}]\n", "", escape(path), place.line(), place.column());
    // miette numbers the rows from 1, so its gutter is replaced.
    let gutter = rows.len().to_string().len() + 2;
    let drawn = with_miette(text, labels, severity);
    let lines = drawn.lines().skip_while(|line| !line.contains('╭')).skip(1).map(|line| {
        let (ordinal, rest) = line.split_at_checked(gutter).unwrap_or(("", line));
        (ordinal.trim().parse().ok().and_then(|ordinal: usize| rows.get(ordinal - 1)).map(|row| row.number), rest)
    });
    let (mut lines, mut previous) = (lines.peekable(), 0);
    while let Some((number, rest)) = lines.next() {
        previous = number.unwrap_or(previous);
        let is_before_gap = lines.peek().and_then(|(next, _)| *next).is_some_and(|next| next > previous + 1);
        let margin = number.map_or(if is_before_gap { "⋮" } else { "" }.to_owned(), |number| number.to_string());
        frame += &format!(" {DIM}{margin:>width$}{DIM:#} {}\n", rest.trim_end());
    }
    frame
}

fn rows<'t>(source: &Source, labels: impl Iterator<Item = Label<'t>>) -> Vec<Row<'t>> {
    let mut by_line: BTreeMap<usize, Vec<Label>> = BTreeMap::new();
    for label in labels {
        by_line.entry(source.line(label.span.start)).or_default().push(label);
    }
    let extent = |number| source.span_of(source.line_text(number).trim_end()).range();
    let mut rows: Vec<Row> = Vec::new();
    for (number, mut labels) in by_line {
        let gap = rows.last().map_or(0..0, |previous| previous.number + 1..number);
        if gap.len() <= GAP_LINES {
            let between = gap.map(|number| Row { number, shown: extent(number), labels: Vec::new() });
            rows.extend(between.filter(|row| row.shown.len() <= LINE_BYTES));
        }
        labels.sort_by_key(|label| label.span);
        let line = extent(number);
        if line.len() <= LINE_BYTES {
            rows.push(Row { number, shown: line, labels });
            continue;
        }
        for label in labels {
            let Range { start, end } = label.span.range();
            let from = start.saturating_sub(MARGIN_BYTES).clamp(line.start, line.end);
            let to = (end + MARGIN_BYTES).min(start + LINE_BYTES / 2).clamp(from, line.end);
            let shown = source.text.floor_char_boundary(from)..source.text.floor_char_boundary(to);
            rows.push(Row { number, shown, labels: vec![label] });
        }
    }
    rows
}

/// The rows as safe text without their common indentation, and the labels at their places in it.
fn lay_out(source: &Source, rows: &[Row], main: Span) -> (String, Vec<LabeledSpan>) {
    let safe = |range: Range<usize>| escape(&source.slice(range.into()).replace('\t', TAB)).into_owned();
    let indents = rows.iter().filter_map(|row| safe(row.shown.clone()).find(|character| character != ' '));
    let indent = indents.min().unwrap_or_default();
    let (mut text, mut labels) = (String::new(), Vec::new());
    for row in rows {
        let line = source.span_of(source.line_text(row.number).trim_end()).range();
        text += if row.shown.start > line.start { "…" } else { "" };
        let offset = |at: usize| {
            let before = safe(row.shown.start..at.clamp(row.shown.start, row.shown.end));
            text.len() + before.len().saturating_sub(indent)
        };
        for (label, range) in row.labels.iter().zip(apart(&row.labels)) {
            let words =
                Some(escape(&shorten(label.text, LABEL_CHARACTERS)).into_owned()).filter(|words| !words.is_empty());
            let span = offset(range.start)..offset(range.end);
            let new = if label.span == main { LabeledSpan::new_primary_with_span } else { LabeledSpan::new_with_span };
            labels.push(new(words, span));
        }
        text += safe(row.shown.clone()).get(indent..).unwrap_or_default();
        text += if row.shown.end < line.end { "…\n" } else { "\n" };
    }
    (text, labels)
}

/// Underlines cannot nest, so a label that holds the next one gives way to it. The labels are sorted.
fn apart(labels: &[Label]) -> Vec<Range<usize>> {
    let mut ranges: Vec<Range<usize>> = Vec::new();
    for label in labels {
        let mut range = label.span.range();
        match ranges.last_mut() {
            Some(last) if last.start < range.start => last.end = last.end.min(range.start),
            Some(last) => range = last.end..range.end.max(last.end),
            None => {}
        }
        ranges.push(range);
    }
    ranges
}

fn with_miette(text: String, labels: Vec<LabeledSpan>, severity: Severity) -> String {
    let (colours, lines) = (ThemeStyles::ansi(), text.lines().count());
    let alarm = match severity {
        Severity::Error => colours.error,
        Severity::Warning => colours.warning,
        Severity::Note => colours.advice,
    };
    let highlights = labels.iter().map(|label| if label.primary() { alarm.bold() } else { colours.help }).collect();
    let theme =
        GraphicalTheme { styles: ThemeStyles { highlights, ..ThemeStyles::none() }, ..GraphicalTheme::unicode() };
    let mut drawn = String::new();
    GraphicalReportHandler::new_themed(theme)
        .with_context_lines(lines)
        .render_report(&mut drawn, &Excerpt { text, labels })
        .expect("every label lies in the text");
    drawn
}

#[derive(Debug, thiserror::Error)]
#[error("")]
struct Excerpt {
    text: String,
    labels: Vec<LabeledSpan>,
}

impl miette::Diagnostic for Excerpt {
    fn source_code(&self) -> Option<&dyn miette::SourceCode> {
        Some(&self.text)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.labels.iter().cloned()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drawn(text: &str, main: &str, other: &str) -> String {
        let span = |part: &str| Span::from(text.find(part).map(|start| start..start + part.len()).unwrap());
        let (place, other) =
            (Place::new(&Source::sample("a", text), span(main)), Label { span: span(other), text: "why" });
        anstream::adapter::strip_str(&draw("a.js", &place, "here", [other], Severity::Error)).to_string()
    }

    #[test]
    fn distant_lines_share_a_frame_and_lose_their_common_indent() {
        let text = format!("\t\tdial()\r\n{}\t\t\tsleep(5)", "x\r\n".repeat(99));
        let expected = "     ╭─[a.js:101:4]
   1 │ dial()
     · ───┬──
   ⋮ ·    ╰── why
 101 │     sleep(5)
     ·     ────┬───
     ·         ╰── here
     ╰────
";
        assert_eq!(drawn(&text, "sleep(5)", "dial()"), expected);
    }

    #[test]
    fn a_label_inside_another_keeps_its_place() {
        let frame = drawn("every(5, dial())", "every(5, dial())", "dial()");
        assert!(frame.contains("│ every(5, dial())\n    · ────┬───────┬──\n"), "{frame}");
    }

    #[test]
    fn a_minified_line_is_shown_only_around_its_labels() {
        let filler = "é=1;".repeat(50_000);
        let frame = drawn(&format!("{filler}dial(){filler}sleep(5){filler}"), "sleep(5)", "dial()");
        assert!(frame.contains("dial()") && frame.contains("sleep(5)"), "{frame}");
        assert!(frame.lines().all(|line| line.chars().count() < 100), "{frame}");
    }

    #[test]
    fn any_labels_on_any_text_are_drawn_safely() {
        let pieces = ["a", " ", "\t", "\n", "\r\n", "\r", "é", "漢", "\u{1b}[2J", "\u{202e}", "╭", &"long ".repeat(20)];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2_000 {
            let text: String = (0..random.usize(..12)).map(|_| random.choice(pieces).unwrap()).collect();
            let [main, other] = [(); 2].map(|()| {
                let [one, other] = [(); 2].map(|()| text.floor_char_boundary(random.usize(..=text.len())));
                Span::from(one.min(other)..one.max(other))
            });
            let place = Place::new(&Source::sample("a", &text), main);
            let frame = draw("a", &place, "here", [Label { span: other, text: "why" }], Severity::Note);
            assert!(frame.contains("╰────") && !frame.contains(['\r', '\u{202e}']), "{text:?}\n{frame}");
            assert!(!frame.contains("\u{1b}[2J"), "{text:?}\n{frame}");
        }
    }
}

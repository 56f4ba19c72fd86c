//! Collects the edits of one fix, and shows what they make of the code.

use crate::finding::{Edit, Fix};
use crate::index::Index;
use crate::source::{Place, Source, Span};
use crate::view::{Flags, Kind, Node, Slot};

pub struct Patch<'i, 'p> {
    pub index: &'i Index<'p>,
    /// The code that is shown as the suggestion.
    pub focus: Node<'p>,
    edits: Vec<Edit>,
    /// Statements added ahead of the focus, which are shown with it.
    prelude: String,
    doubt: Option<String>,
}

impl<'i, 'p> Patch<'i, 'p> {
    pub fn new(index: &'i Index<'p>, focus: Node<'p>) -> Self {
        Self { index, focus, edits: Vec::new(), prelude: String::new(), doubt: None }
    }

    pub fn source(&self) -> &'p Source {
        &self.focus.view.source
    }

    /// Makes the fix a suggestion. The first reason is kept.
    pub fn doubt(&mut self, reason: impl Into<String>) {
        self.doubt.get_or_insert_with(|| reason.into());
    }

    pub fn replace(&mut self, span: Span, text: impl Into<String>) {
        let (place, text) = (Place::new(&self.focus.view.source, span), text.into());
        if place.text() != text && !self.edits.iter().any(|edit| edit.place.span == span && edit.text == text) {
            self.edits.push(Edit { place, text });
        }
    }

    pub fn insert(&mut self, offset: u32, text: impl Into<String>) {
        self.replace(Span { start: offset, end: offset }, text);
    }

    /// Only inserts, so that comments and odd bytes inside the node stay as they are.
    pub fn wrap(&mut self, node: Node, before: &str, after: &str) {
        self.insert(node.span().start, before);
        self.insert(node.span().end, after);
    }

    /// Adds a line above the one that holds `offset`, indented like it.
    pub fn line_above(&mut self, offset: u32, line: &str) {
        let source = self.source();
        self.insert(
            source.line_span(offset).start,
            format!("{}{line}{}", source.indentation(offset), source.newline()),
        );
    }

    /// Adds a line below the one that holds `offset`, indented like it.
    pub fn line_below(&mut self, offset: u32, line: &str) {
        let source = self.source();
        self.insert(source.line_span(offset).end, format!("{}{}{line}", source.newline(), source.indentation(offset)));
    }

    /// Adds a statement ahead of the focus, if that starts a line of a block.
    pub fn hoist(&mut self, statement: &str) -> bool {
        let (home, source) = (self.focus.statement(), self.source());
        let starts_its_line =
            source.column(home.span().start) == source.indentation(home.span().start).chars().count() + 1;
        let is_plain = matches!(home.kind(), Kind::Call | Kind::Assign | Kind::Return)
            && home.fills(Slot::Item, Kind::Block).is_some();
        if starts_its_line && is_plain {
            self.line_above(home.span().start, statement);
            self.prelude = format!("{statement}\n");
        }
        starts_its_line && is_plain
    }

    /// Whether `name` is free to be used at the focus for something new.
    pub fn is_free(&self, name: &str) -> bool {
        self.focus.lookup(name).is_none() && self.focus.view.import(name).is_none()
    }

    pub fn finish(mut self, description: String) -> Fix {
        self.edits.sort_by_key(|edit| edit.place.span);
        Fix { description, code: self.prelude.clone() + &self.preview(), edits: self.edits, doubt: self.doubt }
    }

    /// The focus as it will read, on one line, with long callbacks left out.
    fn preview(&self) -> String {
        let whole = self.focus.place().span;
        let shown = Span {
            start: if self.focus.has(Flags::AWAITED) && self.focus.text().starts_with("await") {
                self.focus.span().start
            } else {
                whole.start
            },
            ..whole
        };
        let is_untouched = |node: &Node| {
            !self.edits.iter().any(|edit| {
                node.span().contains(edit.place.span)
                    && edit.place.span.start > node.span().start
                    && edit.place.span.end < node.span().end
            })
        };
        let bodies = self
            .focus
            .subtree()
            .filter(|node| node.slot() == Slot::Body && node.text().contains('\n') && is_untouched(node));
        let mut changes: Vec<_> = self
            .edits
            .iter()
            .map(|edit| (edit.place.span, edit.text.as_str()))
            .chain(bodies.map(|body| (body.span(), "{ … }")))
            .collect();
        changes.sort_by_key(|&(span, _)| (span.start, span.end != span.start, std::cmp::Reverse(span.end)));
        let (mut text, mut done) = (String::new(), shown.start);
        for (span, replacement) in changes {
            if span.start >= done
                && span.end <= shown.end
                && !(replacement.ends_with('\n') && span.start == shown.start)
            {
                text += self.source().slice(Span { start: done, end: span.start });
                text += replacement;
                done = span.end;
            }
        }
        text += self.source().slice(Span { start: done, end: shown.end });
        let is_comment = |line: &&str| line.starts_with("//") || line.starts_with("# ");
        text.lines()
            .map(str::trim)
            .filter(|line| !is_comment(line))
            .collect::<Vec<_>>()
            .join(" ")
            .replace("( ", "(")
            .replace(", )", ")")
            .replace(" )", ")")
    }
}

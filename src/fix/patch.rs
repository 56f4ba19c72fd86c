//! Collects the edits of one fix, and shows what they make of the code.

use std::cmp::Reverse;

use crate::finding::{Edit, Fix};
use crate::index::Index;
use crate::source::{Place, Source, Span};
use crate::view::{Kind, Node, Slot};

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
        let edit = Edit { place: Place::new(&self.focus.view.source, span), text: text.into() };
        if edit.place.text() != edit.text && !edit.is_among(&self.edits) {
            self.edits.push(edit);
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

    pub fn starts_its_line(&self, node: Node) -> bool {
        let (source, start) = (self.source(), node.span().start);
        source.column(start) == source.indentation(start).chars().count() + 1
    }

    /// Whether the focus is in a plain statement that starts a line of a block, so that others can go above it.
    pub fn can_hoist(&self) -> bool {
        let home = self.focus.statement();
        matches!(home.kind(), Kind::Call | Kind::Assign | Kind::Return)
            && home.fills(Slot::Item, Kind::Block).is_some()
            && self.starts_its_line(home)
    }

    /// Adds statements above the one that holds the focus.
    pub fn hoist(&mut self, statements: &[String]) {
        let (source, start) = (self.source(), self.focus.statement().span().start);
        self.line_above(start, &statements.join(&format!("{}{}", source.newline(), source.indentation(start))));
        self.prelude = statements.join("\n") + "\n";
    }

    /// Whether `name` is free to be used at the focus for something new.
    pub fn is_free(&self, name: &str) -> bool {
        self.focus.lookup(name).is_none() && self.focus.view.import(name).is_none()
    }

    pub fn finish(mut self, description: String) -> Fix {
        self.edits.sort_by_key(|edit| edit.place.span);
        Fix {
            description,
            code: self.prelude.clone() + &self.preview(),
            edits: self.edits,
            doubt: self.doubt,
            effect: None,
        }
    }

    /// The focus as it will read, on one line, with long callbacks left out.
    fn preview(&self) -> String {
        let mut shown = self.focus.place().span;
        if ["await ", "new ", "@"].iter().any(|prefix| self.focus.text().starts_with(prefix)) {
            shown.start = self.focus.span().start;
        }
        let is_own_line = |span: Span, text: &str| text.ends_with('\n') && span.start == shown.start;
        let edits = self.edits.iter().map(|edit| (edit.place.span, edit.text.as_str()));
        let elisions = self.long_bodies().map(|body| (body.span(), "{ … }"));
        let mut changes: Vec<_> = edits.filter(|&(span, text)| !is_own_line(span, text)).chain(elisions).collect();
        changes.sort_by_key(|&(span, _)| (span.start, span.end != span.start, Reverse(span.end)));

        let (mut text, mut done) = (String::new(), shown.start);
        for (span, replacement) in changes {
            if span.start >= done && span.end <= shown.end {
                text += self.source().slice(Span { start: done, end: span.start });
                text += replacement;
                done = span.end;
            }
        }
        on_one_line(&(text + self.source().slice(Span { start: done, end: shown.end })))
    }

    /// The bodies inside the focus that span lines and hold no edit.
    fn long_bodies(&self) -> impl Iterator<Item = Node<'p>> {
        let is_edited = |body: Span| {
            self.edits.iter().any(|edit| body.start < edit.place.span.start && edit.place.span.end < body.end)
        };
        let bodies = self.focus.subtree().filter(|node| node.slot() == Slot::Body);
        bodies.filter(move |body| body.text().contains('\n') && !is_edited(body.span()))
    }
}

fn on_one_line(code: &str) -> String {
    let is_comment = |line: &&str| line.starts_with("//") || line.starts_with("# ");
    let lines: Vec<_> = code.lines().map(str::trim).filter(|line| !is_comment(line)).collect();
    lines.join(" ").replace("( ", "(").replace(", )", ")").replace(" )", ")").replace(") .", ").")
}

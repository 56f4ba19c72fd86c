//! Collects the edits of one fix, and shows what they make of the code.

use std::cmp::Reverse;
use std::sync::Arc;

use super::{Reservations, dialects, layout};
use crate::finding::{Edit, Fix};
use crate::index::Index;
use crate::models::CAUTIONS;
use crate::paths;
use crate::source::{Place, Source, Span};
use crate::view::{Kind, Node, Slot};

pub struct Patch<'i, 'p> {
    pub index: &'i Index<'p>,
    /// The code that is shown as the suggestion.
    pub focus: Node<'p>,
    edits: Vec<Edit>,
    /// Statements added before and after the focus, which are shown with it.
    prelude: String,
    sequel: String,
    reservations: Reservations,
    declared: Vec<(u32, String)>,
}

impl<'i, 'p> Patch<'i, 'p> {
    pub fn new(index: &'i Index<'p>, focus: Node<'p>) -> Self {
        let (edits, prelude, sequel, reservations, declared) = Default::default();
        Self { index, focus, edits, prelude, sequel, reservations, declared }
    }

    pub fn source(&self) -> &'p Source {
        &self.focus.view.source
    }

    /// The files of these names above the one being fixed, nearest first.
    pub fn files_above(&self, names: &[impl AsRef<str>]) -> Vec<Arc<Source>> {
        let files = self.index.files;
        let candidates = paths::ancestors(self.focus.path())
            .flat_map(|it| names.iter().map(move |name| paths::join(it, name.as_ref())));
        candidates.filter(|path| files.exists(path)).filter_map(|path| files.read(&path).ok()).collect()
    }

    pub fn doubt(&mut self, reason: impl Into<String>) {
        self.reservations.doubt(reason.into());
    }

    pub fn check(&mut self, clause: impl Into<String>) {
        self.reservations.check(clause.into());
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

    /// Adds a line above a statement and the comments that belong to it.
    pub fn line_above_comments(&mut self, statement: Node, line: &str) {
        let (source, start) = (self.source(), statement.span().start);
        let is_comment =
            |line: &usize| ["//", "# "].iter().any(|mark| source.line_text(*line).trim_start().starts_with(mark));
        let top = (1..source.line(start)).rev().take_while(is_comment).last().unwrap_or(source.line(start));
        let text = format!("{}{line}{}", source.indentation(start), source.newline());
        self.insert(source.span_of(source.line_text(top)).start, text);
    }

    /// Adds a line below a statement, indented like its start.
    pub fn statement_below(&mut self, statement: Node, line: &str) {
        let (source, Span { start, end }) = (self.source(), statement.span());
        self.insert(source.line_span(end).end, format!("{}{}{line}", source.newline(), source.indentation(start)));
    }

    /// Declares a variable above a statement, below the comments that describe it unless a tool reads one of them.
    pub fn hoist(&mut self, statement: Node, name: &str, line: String) {
        let above = self.source().line_text(self.source().line(statement.span().start) - 1);
        match CAUTIONS.directives.is_in(above) {
            true => self.line_above_comments(statement, &line),
            false => self.line_above(statement.span().start, &line),
        }
        self.declare(statement, name, line);
    }

    /// The same with a comment of its own, and so above the others.
    pub fn hoist_with_reason(&mut self, statement: Node, name: &str, reason: &str, line: String) {
        self.line_above_comments(statement, &format!("{} {reason}", dialects::of(statement).comment_mark()));
        self.line_above_comments(statement, &line);
        self.declare(statement, name, line);
    }

    fn declare(&mut self, statement: Node, name: &str, line: String) {
        let outermost = statement.ancestors().filter(|it| it.is(Kind::Function)).last();
        self.declared.push((outermost.map_or(0, |it| it.span().start), name.to_owned()));
        self.prelude += &(line + "\n");
    }

    pub fn show_after(&mut self, line: String) {
        self.sequel = format!("\n{line}");
    }

    /// Takes back the edits inside `span`, and returns what they would have made of it.
    pub fn take_rewritten(&mut self, span: Span) -> String {
        let text = self.rewritten_within(span);
        self.edits.retain(|edit| !span.contains(edit.place.span));
        text
    }

    /// What the edits inside `span` make of it.
    pub fn rewritten_within(&self, span: Span) -> String {
        let mut inside: Vec<_> = self.edits.iter().filter(|edit| span.contains(edit.place.span)).collect();
        inside.sort_by_key(|edit| edit.place.span);
        self.rewritten(span, inside.iter().map(|edit| (edit.place.span, edit.text.as_str())))
    }

    /// The runs of whole lines that the edits touch, in order.
    pub fn edited_lines(&self) -> Vec<Span> {
        let whole = |Span { start, end }| self.source().line_span(start).cover(self.source().line_span(end));
        let mut lines: Vec<_> = self.edits.iter().map(|edit| whole(edit.place.span)).collect();
        lines.sort_unstable();
        lines.dedup_by(|next, run| {
            let overlaps = next.start <= run.end;
            run.end = if overlaps { run.end.max(next.end) } else { run.end };
            overlaps
        });
        lines
    }

    /// `changes` are in order. Those that overlap an earlier one, or lie outside `span`, are left out.
    fn rewritten<'t>(&self, span: Span, changes: impl IntoIterator<Item = (Span, &'t str)>) -> String {
        let (mut text, mut done) = (String::new(), span.start);
        for (changed, replacement) in changes {
            if changed.start >= done && changed.end <= span.end {
                text += self.source().slice(Span { start: done, end: changed.start });
                text += replacement;
                done = changed.end;
            }
        }
        text + self.source().slice(Span { start: done, end: span.end })
    }

    /// Whether `name` is free to be used at the focus for something new.
    pub fn is_free(&self, name: &str) -> bool {
        self.focus.lookup(name).is_none() && self.focus.view.import(name).is_none()
    }

    pub fn finish(mut self, description: String) -> Fix {
        self.edits.sort_by_key(|edit| edit.place.span);
        let code = format!("{}{}{}", self.prelude, self.preview(), self.sequel);
        let overflow =
            (!layout::finish(&mut self)).then_some("a line grows past the project's width: run your formatter");
        self.edits.sort_by_key(|edit| edit.place.span);
        let notes = Vec::from_iter(overflow.map(str::to_owned));
        Fix {
            description,
            code,
            edits: self.edits,
            doubt: self.reservations.doubt,
            checks: self.reservations.checks,
            notes,
            declared: self.declared,
            effect: None,
        }
    }

    /// The focus as it will read, on one line, with long callbacks left out.
    fn preview(&self) -> String {
        let mut shown = self.focus.place().span;
        if ["await ", "new ", "@"].iter().any(|prefix| self.focus.text().starts_with(prefix)) {
            shown.start = self.focus.span().start;
        }
        let is_own_line = |span: Span, text: &str| {
            text.ends_with('\n') && span.start == shown.start || text.starts_with(['\r', '\n']) && span.end == shown.end
        };
        let edits = self.edits.iter().map(|edit| (edit.place.span, edit.text.as_str()));
        let elisions = self.long_bodies().map(|body| (body.span(), "{ … }"));
        let mut changes: Vec<_> = edits.filter(|&(span, text)| !is_own_line(span, text)).chain(elisions).collect();
        changes.sort_by_key(|&(span, _)| (span.start, span.end != span.start, Reverse(span.end)));
        on_one_line(&self.rewritten(shown, changes))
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

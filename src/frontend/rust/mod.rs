//! Rust, by way of `syn`.

mod expressions;
mod items;
mod macros;
mod patterns;
mod tokens;

use std::sync::Arc;

use super::{DIRECTIVE_MARK, InlineTests, ParseError};
use crate::language::Language;
use crate::source::{Source, Span};
use crate::view::{Draft, Facts, Kind, Slot, View};

struct Rust<'s> {
    text: &'s str,
    tests: InlineTests,
    facts: Facts,
    /// What `Self` stands for.
    self_type: String,
    /// The generic parameters in scope, each with the traits that bound it.
    bounds: Vec<(String, Draft<'s>)>,
    macro_depth: usize,
}

pub fn lower(source: &Arc<Source>, tests: InlineTests) -> Result<View, ParseError> {
    let text = tokens::without_preamble(super::live_text(&source.text, Language::Rust, tests));
    let view = lower_text(source, &text, tests);
    // Otherwise proc-macro2 keeps every file's text for the life of the thread.
    proc_macro2::extra::invalidate_current_thread_spans();
    view
}

fn lower_text(source: &Arc<Source>, text: &str, tests: InlineTests) -> Result<View, ParseError> {
    let syntax_error = |at: proc_macro2::Span, message: String| ParseError::Syntax { line: at.start().line, message };
    let stream: proc_macro2::TokenStream = text.parse().map_err(|error: proc_macro2::LexError| {
        syntax_error(error.span(), "an unbalanced bracket or unclosed literal".into())
    })?;
    tokens::check_depth(stream.clone())?;
    let directives =
        if text.contains(DIRECTIVE_MARK) { tokens::directive_comments(stream.clone(), text) } else { Vec::new() };
    let file: syn::File = syn::parse2(stream).map_err(|error| syntax_error(error.span(), error.to_string()))?;

    let facts = Facts { directives, ..Facts::default() };
    let mut rust = Rust { text, tests, facts, self_type: String::new(), bounds: Vec::new(), macro_depth: 0 };
    let items: Vec<_> = if rust.skips(&file.attrs) {
        Vec::new()
    } else {
        file.items.iter().filter_map(|item| rust.item(item)).collect()
    };
    let module = Draft::new(Kind::Module, (0..text.len()).into()).with(Slot::Item, items);
    Ok(module.pack(source, Language::Rust, rust.facts))
}

/// The text ahead of a `#[cfg(test)] mod` that fills the rest of the file, which is often most of it.
pub fn before_test_module(text: &str) -> &str {
    let Some(at) = memchr::memmem::rfind(text.as_bytes(), b"\n#[cfg(test)]") else { return text };
    let (before, module) = text.split_at(at + 1);
    let mut outer_lines =
        module.lines().skip(1).filter(|line| line.starts_with(|c: char| !c.is_whitespace() && c != '#'));
    let opens = outer_lines.next().is_some_and(|line| line.starts_with("mod ") && line.ends_with('{'));
    let fills_the_rest =
        opens && outer_lines.find(|line| line.starts_with('}')) == Some("}") && outer_lines.next().is_none();
    // An attribute or doc comment above the module would be left dangling.
    if fills_the_rest
        && before.trim_end().ends_with(['}', ';'])
        && !before.trim_end().lines().next_back().is_some_and(|line| line.starts_with('/'))
    {
        before
    } else {
        text
    }
}

/// Spans are taken from single tokens: syn finds the span of a whole node by recursion.
fn at(span: proc_macro2::Span) -> Span {
    span.byte_range().into()
}

impl<'s> Rust<'s> {
    fn word(&self, kind: Kind, ident: &syn::Ident) -> Draft<'s> {
        let span = at(ident.span());
        Draft::leaf(kind, self.slice(span).trim_start_matches("r#"), span)
    }

    fn slice(&self, span: Span) -> &'s str {
        self.text.get(span.range()).unwrap_or_default()
    }
}

/// Stretches a node's span over its children.
fn fitted(mut draft: Draft<'_>) -> Draft<'_> {
    let written = draft.children.iter().filter(|child| child.kind != Kind::Type);
    draft.span = written.fold(draft.span, |span, child| span.cover(child.span));
    draft
}

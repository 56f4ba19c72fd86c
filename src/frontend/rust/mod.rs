//! Rust, by way of `syn`.

mod expressions;
mod items;
mod macros;
mod patterns;
mod tokens;

use std::sync::{Arc, LazyLock};

use regex::Regex;
use syn::parse::{ParseStream, Parser};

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
    let text = tokens::without_docs(tokens::without_preamble(super::live_text(&source.text, Language::Rust, tests)));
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
    let stream = tokens::within_depth(stream)?;
    let directives =
        if text.contains(DIRECTIVE_MARK) { tokens::directive_comments(stream.clone(), text) } else { Vec::new() };

    let facts = Facts { directives, ..Facts::default() };
    let mut rust = Rust { text, tests, facts, self_type: String::new(), bounds: Vec::new(), macro_depth: 0 };
    // Each item's tree is dropped before the next is built, which keeps the allocator's memory in the cache.
    let lower_items = |input: ParseStream| {
        let is_skipped = rust.skips(&input.call(syn::Attribute::parse_inner)?);
        let mut items = Vec::new();
        while !input.is_empty() {
            let item = input.parse()?;
            items.extend(if is_skipped { None } else { rust.item(&item) });
        }
        Ok(items)
    };
    let items = lower_items.parse2(stream).map_err(|error| syntax_error(error.span(), error.to_string()))?;
    let module = Draft::new(Kind::Module, (0..text.len()).into()).with(Slot::Item, items);
    Ok(module.pack(source, Language::Rust, rust.facts))
}

/// The text ahead of the `#[cfg(test)]` modules that fill the rest of the file, which are often most of it.
pub fn before_test_modules(mut text: &str) -> &str {
    while let Some(before) = before_last_test_module(text) {
        text = before;
    }
    text
}

fn before_last_test_module(text: &str) -> Option<&str> {
    // Strings may hold any text at the margin, so only what reads as the start of an item ends the module early.
    static ITEM: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)\n(?:#\[[\w()]+\] )?[a-z_]+(?:::\w+)*(?: [\w(]|[!<(])").expect("it is valid")
    });
    let (before, module) = text.split_at(memchr::memmem::rfind(text.as_bytes(), b"\n#[cfg(test)]")? + 1);
    let mut items = ITEM.find_iter(module).map(|item| module[item.start() + 1..].lines().next().unwrap_or_default());
    let is_one_module =
        items.next().is_some_and(|head| head.trim_start_matches("pub ").starts_with("mod ") && head.ends_with('{'))
            && items.next().is_none()
            && module.trim_end().ends_with("\n}");
    // An attribute or doc comment above the module would be left dangling.
    let above = before.trim_end().rsplit('\n').next().unwrap_or_default();
    (is_one_module && above.ends_with(['}', ';']) && !above.starts_with('/')).then_some(before)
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

#[cfg(test)]
mod tests {
    use super::before_test_modules;

    #[test]
    fn only_trailing_test_modules_are_cut() {
        let (code, module) =
            ("fn a() {}\n\n", "#[cfg(test)]\nmod tests {\n    const A: &str = r\"\nkey: 1\n}\n\";\n}\n");
        assert_eq!(before_test_modules(&[code, module, module].concat()), code);
        for later in ["fn b() {\n}\n", "lazy_static! {\n}\n", "impl<T> B for T {\n}\n", "#[inline] fn b() {\n}\n"] {
            let text = [code, module, later].concat();
            assert_eq!(before_test_modules(&text), text);
        }
    }
}

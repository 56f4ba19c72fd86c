//! Frontends lower one language each to the common view. No parser's types leave this module.

mod component;
mod go;
mod java;
mod javascript;
pub mod json;
mod lexer;
mod parser;
mod python;
mod rust;

use std::sync::Arc;

use crate::language::Language;
use crate::limits;
use crate::source::Source;
use crate::view::View;

/// The word that marks a comment as addressed to this tool.
pub const DIRECTIVE_MARK: &str = "jitterlint:";

#[derive(Clone, Debug, thiserror::Error, PartialEq)]
pub enum ParseError {
    #[error("syntax error on line {line}: {message}")]
    Syntax { line: usize, message: String },
    #[error("unresolved merge conflict on line {0}")]
    Conflict(usize),
    #[error("its lines end in CR alone: save it with LF or CRLF")]
    BareCarriageReturns,
    #[error("nested or chained more than {} levels deep", limits::NESTING)]
    TooDeep,
    #[error("takes more work to parse than the limit allows")]
    TooMuchWork,
}

/// Whether test code that shares a file with other code is lowered too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InlineTests {
    Skip,
    Keep,
}

pub fn parse(source: &Arc<Source>, language: Language, tests: InlineTests) -> Result<View, ParseError> {
    reject_conflicts(source)?;
    if has_bare_returns(&source.text) {
        return Err(ParseError::BareCarriageReturns);
    }
    match language {
        Language::Rust => rust::lower(source, tests),
        Language::Python => python::lower(source),
        Language::JavaScript => javascript::lower(source),
        Language::Java => java::lower(source),
        Language::Go => go::lower(source),
    }
}

/// Whether a file shows the commonest signs of damage, at a small part of the cost of parsing it. Brackets in strings
/// and comments count too, so only a parse can tell.
pub fn looks_broken(source: &Source) -> bool {
    let count = |bracket: u8| memchr::memchr_iter(bracket, source.text.as_bytes()).count();
    [b"()", b"[]", b"{}"].iter().any(|&&[open, close]| count(open) != count(close))
        || count(0) > 0
        || has_bare_returns(&source.text)
        || reject_conflicts(source).is_err()
}

/// Whether its lines end in CR alone. It would be read as one line, and a comment would swallow the rest.
pub fn has_bare_returns(text: &str) -> bool {
    !text.trim_end().contains('\n') && text.trim_end().contains('\r')
}

/// The part of a file that `parse` reads, as far as can be told without parsing.
pub fn live_text(text: &str, language: Language, tests: InlineTests) -> &str {
    if language == Language::Rust && tests == InlineTests::Skip { rust::before_test_modules(text) } else { text }
}

pub fn reject_conflicts(source: &Source) -> Result<(), ParseError> {
    let text = source.text.as_bytes();
    let line_starting = |marker: &'static str, from: usize| {
        let mut hits = memchr::memmem::find_iter(&text[from..], marker).map(|at| at + from);
        hits.find(|&at| at == source.span_of(source.body()).start as usize || text[at - 1] == b'\n')
    };
    match line_starting("<<<<<<< ", 0).filter(|&start| line_starting(">>>>>>> ", start).is_some()) {
        Some(start) => Err(ParseError::Conflict(source.line(start as u32))),
        None => Ok(()),
    }
}

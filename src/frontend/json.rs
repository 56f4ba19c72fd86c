//! JSON, with the comments and trailing commas of JSONC.

use std::sync::Arc;

use super::ParseError;
use super::lexer::Class;
use super::parser::{Grammar, Parsed, Parser, require};
use crate::language::Language;
use crate::source::{Source, Span};
use crate::view::{Draft, Facts, Kind, Slot};

struct Json;

impl Grammar for Json {
    const LANGUAGE: Language = Language::JavaScript;
}

/// The file's values, and its directive comments. A `Record` holds keys and values in turn, a `List` its items, and
/// anything else is `Text` that is named as it is written.
pub fn parse(source: &Arc<Source>) -> Result<(Vec<Draft<'_>>, Vec<Span>), ParseError> {
    let (mut json, mut values) = (Parser::new(&source.text, Json, Facts::default()), Vec::new());
    while !json.is(Class::End) {
        let Ok(value) = json.value() else {
            let line = source.line(json.start());
            return Err(json
                .finish()
                .err()
                .unwrap_or(ParseError::Syntax { line, message: "this is not valid JSON".into() }));
        };
        values.push(value);
    }
    Ok((values, json.finish()?.directives))
}

impl<'s> Parser<'s, Json> {
    fn value(&mut self) -> Parsed<Draft<'s>> {
        let start = self.start();
        let entry = |json: &mut Self| Ok([json.until(":", |it| it.take(Class::Text))?.leaf(Kind::Text), json.value()?]);
        match self.current() {
            "[" => Draft::at(Kind::List, start).with(Slot::Item, self.nested(|json| json.list("[", "]", Self::value))?),
            "{" => {
                let entries = self.nested(|json| json.list("{", "}", entry))?;
                Draft::at(Kind::Record, start).with(Slot::Item, entries.into_iter().flatten())
            }
            // Terraform and SAM fill in a bare `${name}` before the file is JSON.
            "$" => self.expect("$").and_then(|()| self.skip_group()).map(|()| self.leaf_since(Kind::Text, start))?,
            _ => {
                self.eat("-");
                let is_constant = matches!(self.current(), "true" | "false" | "null");
                require(
                    is_constant || self.is(Class::Number) || self.is(Class::Text) && self.current().starts_with('"'),
                )?;
                self.bump();
                self.leaf_since(Kind::Text, start)
            }
        }
        .close(self)
    }
}

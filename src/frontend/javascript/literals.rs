//! Operands: names, objects, arrays, templates and regular expressions.

use super::Script;
use crate::frontend::lexer::Class;
use crate::frontend::parser::{Parsed, Parser, Stuck, require};
use crate::source::Span;
use crate::view::{Draft, Kind, Slot};

impl<'s> Parser<'s, Script> {
    pub(super) fn operand(&mut self) -> Parsed<Draft<'s>> {
        let start = self.start();
        match (self.token.class, self.current()) {
            (Class::Number, _) => Ok(self.bump().leaf(Kind::Number)),
            (Class::Text, _) => self.string(),
            (Class::Template, _) => self.template_literal(),
            (_, "(") => {
                self.bump();
                // Flow casts with `(value: Type)`.
                let inner = |script: &mut Self| script.expressions().and_then(|it| script.annotation().map(|_| it));
                self.until(")", |script| script.inside(inner))
            }
            (_, "[") => {
                let elements = self.inside(|script| script.list("[", "]", |it| it.before(",", Self::element)))?;
                Draft::at(Kind::List, start).with(Slot::Item, elements.into_iter().flatten()).close(self)
            }
            (_, "{") => {
                let entries = self.inside(|script| script.list("{", "}", Self::entry))?;
                Draft::at(Kind::Record, start).with(Slot::Item, entries).close(self)
            }
            (_, "/" | "/=") => self.regular_expression(),
            (_, "<") => self.markup(),
            (_, "this") => Ok(self.open(Kind::This)),
            (_, "true" | "false" | "null") => Ok(self.bump().leaf(Kind::Constant)),
            (_, "undefined") => Ok(Draft::leaf(Kind::Constant, "null", self.bump().span())),
            (_, "function" | "async") if self.at_function() => self.function(),
            (_, "class" | "@") => self.class(),
            (_, "new") => self.creation(),
            (_, "import") => {
                let import = self.open(Kind::Opaque);
                self.after(".", Self::word)?;
                import.close(self)
            }
            (_, "if" | "else" | "for" | "while" | "return" | "case" | "const" | "var" | "export") => Err(Stuck),
            _ => Ok(self.word()?.leaf(Kind::Name)),
        }
    }

    fn entry(&mut self) -> Parsed<Draft<'s>> {
        if self.at("...") {
            return self.element();
        }
        let (start, flags, name) = (self.start(), self.modifiers(), self.property_name()?);
        let pair = Draft::at(Kind::Pair, start).named_by(name);
        match self.current() {
            ":" => {
                self.bump();
                let key = name.text.get(1..name.text.len() - 1).filter(|_| name.class == Class::Text);
                pair.named(key.unwrap_or(name.text), name.span()).with(Slot::Value, self.expression()?)
            }
            "(" | "<" => pair.with(Slot::Value, self.method(Draft::at(Kind::Function, start).flag(flags), name)?),
            _ => {
                // A default, where the object turns out to be assigned to.
                self.after("=", Self::expression)?;
                pair.with(Slot::Value, name.leaf(Kind::Name))
            }
        }
        .close(self)
    }

    fn template_literal(&mut self) -> Parsed<Draft<'s>> {
        let (start, pieces) = (self.start(), self.template(Self::expressions)?);
        let content = Span { start: start + 1, end: self.last_end - 1 };
        if pieces.iter().all(|piece| piece.span == content) {
            return Ok(Draft::new(Kind::Text, self.since(start)).named(self.slice(content.start, content.end), content));
        }
        Draft::operator("+", start).with(Slot::Item, pieces).close(self)
    }

    /// The stretches of text between backticks, and what `substitution` makes of each `${…}`.
    pub(super) fn template(&mut self, substitution: fn(&mut Self) -> Parsed<Draft<'s>>) -> Parsed<Vec<Draft<'s>>> {
        let mut pieces = Vec::new();
        loop {
            let start = self.token.end();
            let end = self.scan(start, |rest| match rest {
                [b'`', ..] | [b'$', b'{', ..] => None,
                [b'\\', ..] => Some(2),
                _ => Some(1),
            })?;
            pieces.extend((start < end).then(|| Draft::leaf(Kind::Text, self.slice(start, end), Span { start, end })));
            if self.rest(end).starts_with('`') {
                self.seek(end + 1);
                return Ok(pieces);
            }
            self.seek(end + 2);
            pieces.push(self.inside(substitution)?);
            require(self.at("}"))?;
        }
    }

    fn regular_expression(&mut self) -> Parsed<Draft<'s>> {
        let (start, mut in_class) = (self.start(), false);
        let end = self.scan(start + 1, |rest| match rest {
            [b'\n', ..] => None,
            [b'/', ..] if !in_class => None,
            [b'\\', ..] => Some(2),
            [bracket @ (b'[' | b']'), ..] => {
                in_class = *bracket == b'[';
                Some(1)
            }
            _ => Some(1),
        })?;
        let flags = self.rest(end).strip_prefix('/').ok_or(Stuck)?.bytes().take_while(u8::is_ascii_alphabetic).count();
        self.seek(end + 1 + flags as u32);
        Draft::at(Kind::Opaque, start).close(self)
    }
}

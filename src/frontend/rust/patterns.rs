//! Patterns. Each adds to a node what it tests for, and the variables that it declares.

use super::{Rust, word};
use crate::frontend::lexer::Class;
use crate::frontend::parser::{Parsed, Parser, require};
use crate::view::{Draft, Kind, Slot};

/// A parameter whose pattern is a plain name is that name.
pub(super) fn parameter(mut whole: Draft<'_>) -> Draft<'_> {
    let is_plain = |only: &mut Draft| only.kind == Kind::Bind && only.children.iter().all(|it| it.slot != Slot::Key);
    if whole.children.len() == 1 { whole.children.pop_if(is_plain).unwrap_or(whole) } else { whole }
}

impl<'s> Parser<'s, Rust<'s>> {
    pub(super) fn pattern(&mut self, mut node: Draft<'s>) -> Parsed<Draft<'s>> {
        self.eat("|");
        loop {
            node = self.single_pattern(node)?;
            if !self.eat("|") {
                return Ok(node);
            }
        }
    }

    /// A pattern and perhaps `: Type`, which is kept only for a plain name.
    pub(super) fn typed_pattern(
        &mut self,
        node: Draft<'s>,
        pattern: fn(&mut Self, Draft<'s>) -> Parsed<Draft<'s>>,
    ) -> Parsed<Draft<'s>> {
        let (is_word, mut node) = (self.is(Class::Word), pattern(self, node)?);
        let end = self.last_end;
        let Some(declared) = self.after(":", Self::type_name)? else { return Ok(node) };
        let only = node.children.pop_if(|last| is_word && last.span.end == end);
        Ok(node.with(Slot::Target, only.map(|bind| bind.with(Slot::Type, declared))))
    }

    /// One without alternatives.
    pub(super) fn single_pattern(&mut self, node: Draft<'s>) -> Parsed<Draft<'s>> {
        while self.eat("&") || self.eat("&&") || self.eat("ref") || self.eat("mut") || self.eat("box") {}
        self.nested(|rust| match rust.current() {
            "_" => rust.expect("_").map(|()| node),
            "(" => rust.patterns(node, "(", ")"),
            "[" => rust.patterns(node, "[", "]"),
            "const" => rust.compound().map(|_| node),
            ".." | "..=" => rust.rest_of_range().map(|_| node),
            _ if let Some(literal) = rust.signed_literal() => {
                rust.rest_of_range().map(|_| node.with(Slot::Pattern, literal))
            }
            _ => rust.named_pattern(node),
        })
    }

    fn patterns(&mut self, mut node: Draft<'s>, open: &str, close: &str) -> Parsed<Draft<'s>> {
        self.expect(open)?;
        while !self.eat(close) {
            node = self.pattern(node)?;
            require(self.eat(",") || self.at(close))?;
        }
        Ok(node)
    }

    fn signed_literal(&mut self) -> Option<Draft<'s>> {
        let (start, is_negative, literal) = (self.start(), self.eat("-"), self.literal()?);
        Some(if is_negative {
            Draft::leaf(Kind::Number, format!("-{}", literal.name), self.since(start))
        } else {
            literal
        })
    }

    /// Passes over `..end`, and says whether it was there.
    fn rest_of_range(&mut self) -> Parsed<bool> {
        let is_range = self.eat("..") || self.eat("..=") || self.eat("...");
        if is_range && self.signed_literal().is_none() && self.is(Class::Word) && !matches!(self.current(), "if" | "in")
        {
            self.path(false)?;
        }
        Ok(is_range)
    }

    fn named_pattern(&mut self, node: Draft<'s>) -> Parsed<Draft<'s>> {
        let path = self.path(false)?;
        if self.after("!", Self::skip_group)?.is_some() {
            return Ok(node);
        }
        if self.rest_of_range()? || !path.rest.is_empty() || matches!(self.current(), "(" | "{") {
            let node = node.with(Slot::Pattern, self.value_of(&path)?);
            return match self.current() {
                "(" => self.patterns(node, "(", ")"),
                "{" => self.fields(node),
                _ => Ok(node),
            };
        }
        let node = match path.first.text.starts_with(char::is_uppercase) {
            true => node.with(Slot::Pattern, word(Kind::Name, path.first)),
            false => node.with(Slot::Target, word(Kind::Bind, path.first)),
        };
        if self.eat("@") { self.single_pattern(node) } else { Ok(node) }
    }

    fn fields(&mut self, mut node: Draft<'s>) -> Parsed<Draft<'s>> {
        self.bump();
        while !self.eat("}") {
            self.attributes()?;
            if !self.eat("..") {
                while self.eat("box") || self.eat("ref") || self.eat("mut") {}
                let (key, known) = (self.bump(), node.children.len());
                let has_pattern = self.eat(":");
                let is_word = self.is(Class::Word);
                node = if has_pattern { self.pattern(node)? } else { node.with(Slot::Target, word(Kind::Bind, key)) };
                let is_name = node.children.len() == known + 1 && (is_word || !has_pattern) && key.class == Class::Word;
                let bind = node.children.pop_if(|last| is_name && last.kind == Kind::Bind);
                node = node.with(Slot::Target, bind.map(|bind| bind.with(Slot::Key, word(Kind::Text, key))));
            }
            require(self.eat(",") || self.at("}"))?;
        }
        Ok(node)
    }
}

//! Java: statements.

mod declarations;
mod expressions;

use std::sync::Arc;

use super::ParseError;
use super::lexer::Class;
use super::parser::{Grammar, Parsed, Parser, require};
use crate::language::Language;
use crate::source::Source;
use crate::view::{Draft, Facts, Flags, Kind, Slot, View};

pub fn lower(source: &Arc<Source>) -> Result<View, ParseError> {
    let facts = Facts { implicit_this: true, falls_through: true, ..Facts::default() };
    Parser::new(&source.text, Java, facts).module(source, Parser::top_level)
}

struct Java;

impl Grammar for Java {
    const LANGUAGE: Language = Language::Java;
}

impl<'s> Parser<'s, Java> {
    fn block(&mut self) -> Parsed<Draft<'s>> {
        Draft::at(Kind::Block, self.start()).with(Slot::Item, self.braced(Self::statement)?).close(self)
    }

    /// None for a lone `;`.
    fn statement(&mut self) -> Parsed<Option<Draft<'s>>> {
        self.provided(|java| !java.eat(";"), Self::full_statement)
    }

    fn body(&mut self) -> Parsed<Option<Draft<'s>>> {
        self.nested(Self::statement)
    }

    fn full_statement(&mut self) -> Parsed<Draft<'s>> {
        let statement = match self.current() {
            "{" => return self.block(),
            "if" => {
                let branch = self.open(Kind::Branch).with(Slot::Test, self.condition()?).with(Slot::Then, self.body()?);
                branch.with(Slot::Else, self.after("else", Self::body)?.flatten())
            }
            "while" => self.open(Kind::Loop).with(Slot::Test, self.condition()?).with(Slot::Body, self.body()?),
            "do" => {
                let (repetition, body) = (self.open(Kind::Loop), self.until("while", Self::body)?);
                repetition.with(Slot::Test, self.until(";", Self::condition)?).with(Slot::Body, body)
            }
            "for" => self.loop_head()?.with(Slot::Body, self.body()?),
            "switch" => return self.choice(),
            "try" => self.attempt_statement()?,
            "synchronized" => {
                self.open(Kind::Block).with(Slot::Item, self.condition()?).with(Slot::Item, self.block()?)
            }
            "return" | "throw" => {
                let exit = self.open(if self.at("return") { Kind::Return } else { Kind::Throw });
                exit.with(Slot::Value, self.until(";", |java| java.before(";", Self::expression))?)
            }
            "break" | "continue" => {
                let jump = self.open(if self.at("break") { Kind::Break } else { Kind::Continue });
                let (span, label) = (jump.span, self.until(";", |java| java.before(";", Self::word))?);
                jump.named(label.map_or("", |label| label.text), span)
            }
            "assert" | "yield" if let Some(statement) = self.attempt(Self::keyword_statement) => statement,
            _ if self.is(Class::Word) && self.peek().text == ":" => {
                let label = self.until(":", Self::word)?;
                return Ok(self.body()?.unwrap_or(Draft::new(Kind::Opaque, label.span())).labelled(label.text));
            }
            _ if self.at_declaration() => return self.declaration(),
            _ => return self.until(";", Self::expression),
        };
        statement.close(self)
    }

    /// `assert a : b;` or `yield a;`. Older code may have these words as names.
    fn keyword_statement(&mut self) -> Parsed<Draft<'s>> {
        let (kind, slot) = if self.at("yield") { (Kind::Break, Slot::Value) } else { (Kind::Opaque, Slot::Item) };
        Ok(self.open(kind).with(slot, self.until(";", |java| java.separated(":", Self::expression))?))
    }

    fn condition(&mut self) -> Parsed<Draft<'s>> {
        self.expect("(")?;
        self.until(")", Self::expression)
    }

    fn loop_head(&mut self) -> Parsed<Draft<'s>> {
        let head = self.open(Kind::Loop);
        self.expect("(")?;
        if let Some(element) = self.attempt(|java| java.until(":", Self::parameter)) {
            return Ok(head.with(Slot::Target, element).with(Slot::Source, self.until(")", Self::expression)?));
        }
        let steps = |java: &mut Self, end| {
            let steps = java.until(end, |java| java.before(end, |java| java.separated(",", Self::expression)));
            steps.map(Option::unwrap_or_default)
        };
        Ok(head
            .with(Slot::Init, if self.at_declaration() { vec![self.declaration()?] } else { steps(self, ";")? })
            .with(Slot::Test, steps(self, ";")?)
            .with(Slot::Update, steps(self, ")")?))
    }

    fn choice(&mut self) -> Parsed<Draft<'s>> {
        let head = self.open(Kind::Match).flag(Flags::CATCHES_BREAK).with(Slot::Test, self.condition()?);
        head.with(Slot::Item, self.braced(Self::arm)?).close(self)
    }

    fn arm(&mut self) -> Parsed<Draft<'s>> {
        let start = self.start();
        let mut labels = self.after("case", |java| java.separated(",", Self::case_label))?.unwrap_or_default();
        require(!labels.is_empty() || self.eat("default"))?;
        if self.at("when") {
            labels.push(self.open(Kind::Opaque).with(Slot::Item, self.without_lambda()?).close(self)?);
        }
        let body = Draft::at(Kind::Block, start);
        let body = if self.eat("->") {
            let is_statement = matches!(self.current(), "{" | "throw");
            let only = if is_statement { self.full_statement()? } else { self.until(";", Self::expression)? };
            body.flag(Flags::YIELDS).with(Slot::Item, only)
        } else {
            self.expect(":")?;
            let is_over = |java: &Self| matches!(java.current(), "case" | "default" | "}");
            body.with(Slot::Item, self.items(is_over, Self::statement)?)
        };
        Draft::at(Kind::Arm, start).with(Slot::Pattern, labels).with(Slot::Body, body.close(self)?).close(self)
    }

    fn case_label(&mut self) -> Parsed<Draft<'s>> {
        let start = self.start();
        match self.attempt(Self::pattern) {
            Some(parts) => Draft::at(Kind::Opaque, start).with(Slot::Item, parts).close(self),
            None => self.without_lambda(),
        }
    }

    fn attempt_statement(&mut self) -> Parsed<Draft<'s>> {
        let mut attempt = self.open(Kind::Try);
        if self.eat("(") {
            while !self.eat(")") {
                attempt = attempt.with(Slot::Init, self.resource()?);
                require(self.eat(";") || self.at(")"))?;
            }
        }
        attempt = attempt.with(Slot::Body, self.block()?);
        while self.at("catch") {
            let arm = self.open(Kind::Arm);
            self.expect("(")?;
            self.modifiers()?;
            let arm = arm.with(Slot::Pattern, self.separated("|", Self::type_name)?);
            let arm = arm.with(Slot::Target, self.until(")", Self::word)?.leaf(Kind::Bind));
            attempt = attempt.with(Slot::Handler, arm.with(Slot::Body, self.block()?).close(self)?);
        }
        Ok(attempt.with(Slot::Finally, self.after("finally", Self::block)?))
    }

    fn resource(&mut self) -> Parsed<Draft<'s>> {
        let start = self.start();
        match self.attempt(|java| java.until("=", Self::parameter)) {
            Some(variable) => {
                Draft::at(Kind::Assign, start).with(Slot::Target, variable).with(Slot::Value, self.expression()?)
            }
            None => Draft::at(Kind::Opaque, start).with(Slot::Item, self.expression()?),
        }
        .close(self)
    }
}

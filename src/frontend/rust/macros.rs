//! Macro bodies, which may have any syntax.

use super::Rust;
use super::types::Path;
use crate::frontend::lexer::Class;
use crate::frontend::parser::{Parsed, Parser, require};
use crate::limits;
use crate::view::{Draft, Flags, Kind, Slot};

impl<'s> Parser<'s, Rust<'s>> {
    /// A macro's call, from its `!` on.
    pub(super) fn invocation(&mut self, path: &Path<'s>) -> Parsed<Draft<'s>> {
        let name = self.value_of(path)?;
        self.expect("!")?;
        if self.grammar.macro_depth >= limits::MACRO_NESTING {
            return self.skip_group().and_then(|()| Draft::at(Kind::Opaque, name.span.start).close(self));
        }
        self.grammar.macro_depth += 1;
        let lowered = self.with_header(false, |rust| rust.body(name));
        self.grammar.macro_depth -= 1;
        lowered?.close(self)
    }

    fn at_close(&self) -> bool {
        matches!(self.current(), ")" | "]" | "}")
    }

    /// The brackets and all that they hold, if `part` takes all of that, once or in several turns.
    fn enclosed<T: IntoIterator<Item = Draft<'s>>>(
        &mut self,
        part: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Option<Vec<Draft<'s>>> {
        self.attempt(|rust| {
            rust.bump();
            let parts = rust.items(Self::at_close, part)?;
            require(rust.at_close() && rust.bump().class == Class::Symbol).map(|()| parts)
        })
    }

    fn body(&mut self, name: Draft<'s>) -> Parsed<Draft<'s>> {
        let start = name.span.start;
        let holding = |kind, parts: Vec<_>| Draft::at(kind, start).with(Slot::Item, parts);
        let known = match &*name.name {
            "lazy_static" => self.enclosed(Self::item).map(|items| holding(Kind::Opaque, items)),
            // What its branches declare belongs to the code around it.
            "cfg_if" => Some(holding(Kind::Opaque, self.fragments()?.into_iter().flat_map(|it| it.children).collect())),
            "matches" => self.enclosed(|rust| rust.pattern_test(start)).and_then(|mut only| only.pop()),
            other if other.starts_with("select") => self.enclosed(Self::select_arm).map(|it| holding(Kind::Select, it)),
            _ => None,
        };
        if let Some(known) = known {
            return Ok(known);
        }
        let arguments = self.arguments()?;
        Ok(match &*name.name {
            "vec" => holding(Kind::List, arguments),
            "panic" | "bail" | "unreachable" => Draft::at(Kind::Throw, start).with(Slot::Value, arguments),
            _ => Draft::at(Kind::Call, start).flag(Flags::MACRO).with(Slot::Callee, name).with(Slot::Arg, arguments),
        })
    }

    /// The body of `matches!`, without its guard.
    fn pattern_test(&mut self, start: u32) -> Parsed<Draft<'s>> {
        let subject = self.until(",", Self::expression)?;
        let test = self.pattern(Draft::at(Kind::Assign, start))?.with(Slot::Value, subject);
        while !self.at_close() {
            self.skip_group()?;
        }
        Ok(test)
    }

    /// None for `biased;`.
    fn select_arm(&mut self) -> Parsed<Option<Draft<'s>>> {
        let (arm, next) = (Draft::at(Kind::Arm, self.start()), self.peek().text);
        if next == ";" {
            return self.until(";", Self::word).map(|_| None);
        }
        let is_channel = |rust: &mut Self| {
            rust.word().and_then(|_| rust.skip_group()).and_then(|()| require(rust.at("->") || rust.at("=>")))
        };
        let arm = if next == "=>" {
            self.skip_group().map(|()| arm)?
        } else if next == "(" && self.sees(is_channel) {
            // `recv(channel) -> pattern` or `default(timeout)`, as in crossbeam.
            let operation = self.expression()?;
            (if self.eat("->") { self.single_pattern(arm)? } else { arm }).with(Slot::Test, operation)
        } else {
            // `pattern = future, if guard`, as in tokio and futures.
            let arm = self.until("=", |rust| rust.pattern(arm))?.with(Slot::Test, self.expression()?);
            self.after(",", |rust| rust.expect("if").and_then(|()| rust.expression()))?;
            arm
        };
        self.arm_body(arm).map(Some)
    }

    /// The body as expressions, else as statements, else in fragments.
    fn arguments(&mut self) -> Parsed<Vec<Draft<'s>>> {
        let (start, mut yields) = (self.start(), false);
        let expression = |rust: &mut Self| {
            let expression = rust.expression()?;
            require(rust.eat(",") || rust.at_close()).map(|()| expression)
        };
        if let Some(expressions) = self.enclosed(expression) {
            return Ok(expressions);
        }
        let Some(statements) = self.enclosed(|rust| rust.statement(&mut yields)) else { return self.fragments() };
        Ok(vec![Draft::at(Kind::Block, start).flag_if(yields, Flags::YIELDS).with(Slot::Item, statements).close(self)?])
    }

    /// The literals and blocks of a body that has a syntax of its own.
    fn fragments(&mut self) -> Parsed<Vec<Draft<'s>>> {
        let fragment = |rust: &mut Self| {
            let part = match rust.token.class {
                Class::Number | Class::Text => rust.literal(),
                _ => rust.attempt(Self::block),
            };
            part.map_or_else(|| rust.skip_group().map(|()| None), |part| Ok(Some(part)))
        };
        self.enclosed(fragment).map_or_else(|| self.skip_group().map(|()| Vec::new()), Ok)
    }
}

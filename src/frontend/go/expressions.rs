//! Expressions.

use super::Go;
use crate::frontend::lexer::Class;
use crate::frontend::parser::{Parsed, Parser, Stuck, require};
use crate::view::{Draft, Kind, Slot};

fn precedence(symbol: &str) -> u8 {
    match symbol {
        "||" => 1,
        "&&" => 2,
        "==" | "!=" | "<" | "<=" | ">" | ">=" => 3,
        "+" | "-" | "|" | "^" => 4,
        "*" | "/" | "%" | "<<" | ">>" | "&" | "&^" => 5,
        _ => 0,
    }
}

/// Whether what stands in `f[…](x)` reads as a type argument, and not as an index.
fn is_type_argument(written: &str) -> bool {
    let name = written.rsplit('.').next().unwrap_or(written);
    written.starts_with(['*', '['])
        || name.starts_with(char::is_uppercase)
        || matches!(
            name.trim_end_matches(|last: char| last.is_ascii_digit()),
            "any" | "bool" | "byte" | "error" | "float" | "int" | "rune" | "string" | "struct{}" | "uint"
        )
}

impl<'s> Parser<'s, Go<'s>> {
    pub(super) fn expression(&mut self) -> Parsed<Draft<'s>> {
        self.binary(0)
    }

    /// One expression, or a `List` of several.
    pub(super) fn expressions(&mut self) -> Parsed<Draft<'s>> {
        let (start, first) = (self.start(), self.expression()?);
        match self.after(",", |go| go.separated(",", Self::expression))? {
            Some(rest) => Draft::at(Kind::List, start).with(Slot::Item, first).with(Slot::Item, rest).close(self),
            None => Ok(first),
        }
    }

    fn binary(&mut self, above: u8) -> Parsed<Draft<'s>> {
        let (start, mut left) = (self.start(), self.nested(Self::unary)?);
        while precedence(self.current()) > above && !self.on_new_line() {
            let symbol = self.bump().text;
            let right = self.binary(precedence(symbol))?;
            left = Draft::operator(symbol, start).with(Slot::Item, [left, right]).close(self)?;
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parsed<Draft<'s>> {
        let (start, symbol) = (self.start(), self.current());
        if !matches!(symbol, "&" | "*" | "<-" | "-" | "+" | "!" | "^") {
            return self.postfix();
        }
        self.bump();
        let operand = self.nested(Self::unary)?;
        match symbol {
            "&" | "*" => Ok(operand.wrapped(self.since(start))),
            "<-" => Draft::at(Kind::Receive, start).with(Slot::Object, operand).close(self),
            _ => Draft::operator(symbol, start).with(Slot::Item, operand).close(self),
        }
    }

    fn postfix(&mut self) -> Parsed<Draft<'s>> {
        let (start, mut value) = (self.start(), self.operand()?);
        while !self.on_new_line() {
            value = match self.current() {
                "." => self.selection(value, start)?,
                "(" => self.call(value, start)?,
                "[" => self.index(value, start)?,
                "{" if !self.grammar.in_header && matches!(value.kind, Kind::Name | Kind::Field | Kind::Index) => {
                    let name = value.children.first().filter(|_| value.kind == Kind::Index).unwrap_or(&value);
                    self.literal(Some(Draft::leaf(Kind::Type, self.source_of(name), name.span)), start)?
                }
                _ => break,
            };
        }
        Ok(value)
    }

    fn operand(&mut self) -> Parsed<Draft<'s>> {
        let start = self.start();
        match (self.token.class, self.current()) {
            (Class::Number, _) => Ok(self.bump().leaf(Kind::Number)),
            (Class::Text, rune) if rune.starts_with('\'') => Ok(self.open(Kind::Opaque)),
            (Class::Text, _) => self.string(),
            (_, "(") => {
                self.bump();
                self.until(")", |go| go.with_header(false, Self::expression))
            }
            (_, "func") => {
                let function = self.open(Kind::Function);
                let function = self.signature(function)?;
                match self.provided(|go| go.at("{"), Self::block)? {
                    Some(body) => function.with(Slot::Body, body).close(self),
                    None => Draft::at(Kind::Opaque, start).close(self),
                }
            }
            (_, "[" | "map" | "chan" | "struct" | "interface") => {
                let declared = self.type_name()?;
                match self.current() {
                    "{" => self.literal(Some(declared), start),
                    "(" if !self.on_new_line() => {
                        let cast = self.leaf_since(Kind::Cast, start).with(Slot::Type, declared);
                        cast.with(Slot::Value, self.arguments()?).close(self)
                    }
                    _ => Draft::at(Kind::Opaque, start).close(self),
                }
            }
            (_, "true" | "false") => Ok(self.bump().leaf(Kind::Constant)),
            (_, "nil") => Ok(Draft::leaf(Kind::Constant, "null", self.bump().span())),
            (_, "iota") => Ok(self.open(Kind::Opaque)),
            (_, "if" | "for" | "else" | "return" | "case" | "var") => Err(Stuck),
            (Class::Word, name) if name == self.grammar.receiver => Ok(self.open(Kind::This)),
            _ => Ok(self.word()?.leaf(Kind::Name)),
        }
    }

    /// `.name` or `.(Type)`.
    fn selection(&mut self, object: Draft<'s>, start: u32) -> Parsed<Draft<'s>> {
        self.bump();
        if !self.eat("(") {
            return Draft::at(Kind::Field, start).named_by(self.word()?).with(Slot::Object, object).close(self);
        }
        let (type_start, declared) = (self.start(), self.type_name()?);
        let cast = Draft::at(Kind::Cast, start).named(self.slice(type_start, self.last_end), self.since(type_start));
        self.expect(")")?;
        cast.with(Slot::Type, declared).with(Slot::Value, object).close(self)
    }

    fn arguments(&mut self) -> Parsed<Vec<Draft<'s>>> {
        let argument = |go: &mut Self| go.expression().inspect(|_| _ = go.eat("..."));
        self.with_header(false, |go| go.list("(", ")", argument))
    }

    fn call(&mut self, mut callee: Draft<'s>, start: u32) -> Parsed<Draft<'s>> {
        // A conversion to a type in brackets, as in `([]byte)(text)`.
        if callee.kind == Kind::Opaque && callee.children.is_empty() {
            return self.leaf_since(Kind::Cast, start).with(Slot::Value, self.arguments()?).close(self);
        }
        if callee.kind == Kind::Index && callee.children.get(1).is_some_and(|it| is_type_argument(self.source_of(it))) {
            callee = callee.children.swap_remove(0);
        }
        let mut arguments = self.arguments()?;
        // The first argument of these is a type, unless it is the expression in `new(f(x))`.
        let is_type = |first: &&mut Draft| matches!(first.kind, Kind::Name | Kind::Field | Kind::Index);
        if callee.kind == Kind::Name
            && matches!(&*callee.name, "make" | "new")
            && let Some(first) = arguments.first_mut().filter(is_type)
        {
            *first = Draft::new(Kind::Opaque, first.span);
        }
        Draft::at(Kind::Call, start).with(Slot::Callee, callee).with(Slot::Arg, arguments).close(self)
    }

    /// `[index]`, `[from:to]` or type arguments.
    fn index(&mut self, object: Draft<'s>, start: u32) -> Parsed<Draft<'s>> {
        self.bump();
        let (mut parts, mut is_slice) = (Vec::new(), false);
        while !self.eat("]") {
            if matches!(self.current(), ":" | ",") {
                is_slice |= self.bump().text == ":";
            } else {
                parts.push(self.with_header(false, Self::expression)?);
                require(matches!(self.current(), ":" | "," | "]"))?;
            }
        }
        match is_slice {
            true => Draft::at(Kind::Opaque, start).with(Slot::Item, object).with(Slot::Item, parts).close(self),
            false => Draft::at(Kind::Index, start).with(Slot::Object, object).with(Slot::Key, parts).close(self),
        }
    }

    fn literal(&mut self, declared: Option<Draft<'s>>, start: u32) -> Parsed<Draft<'s>> {
        let kind =
            if declared.as_ref().is_some_and(|declared| declared.name == "[]") { Kind::List } else { Kind::Record };
        let part = |go: &mut Self| match go.at("{") {
            true => go.nested(|go| go.literal(None, go.start())),
            false => go.expression(),
        };
        let element = |go: &mut Self| {
            let (start, first) = (go.start(), part(go)?);
            let pair = go.leaf_since(Kind::Pair, start);
            match go.after(":", part)? {
                Some(value) => pair.with(Slot::Value, value).close(go),
                None => Ok(first),
            }
        };
        let elements = self.with_header(false, |go| go.list("{", "}", element))?;
        Draft::at(kind, start).with(Slot::Type, declared).with(Slot::Item, elements).close(self)
    }
}

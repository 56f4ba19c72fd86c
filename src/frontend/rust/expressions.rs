//! Expressions.

use std::borrow::Cow;

use super::types::Path;
use super::{Rust, returning, word};
use crate::frontend::lexer::{Class, Token};
use crate::frontend::parser::{Parsed, Parser, Stuck, assignment_operator, require};
use crate::source::Span;
use crate::view::{Draft, Flags, Kind, Slot};

const ASSIGNMENT: u8 = 1;
const RANGE: u8 = 2;
const AND: u8 = 4;

fn precedence(symbol: &str) -> u8 {
    match symbol {
        ")" | "," | ";" | "{" | "}" => 0,
        ".." | "..=" => RANGE,
        "||" => 3,
        "&&" => AND,
        "==" | "!=" | "<" | "<=" | ">" | ">=" => 5,
        "|" => 6,
        "^" => 7,
        "&" => 8,
        "<<" | ">>" => 9,
        "+" | "-" => 10,
        "*" | "/" | "%" => 11,
        "as" => 12,
        _ => u8::from(assignment_operator(symbol).is_some() && !symbol.ends_with('"')),
    }
}

/// A number in base ten, without its `_`s and its type.
fn digits(written: &str) -> Cow<'_, str> {
    if written.bytes().all(|byte| byte.is_ascii_digit()) {
        return written.into();
    }
    let plain = written.replace('_', "");
    let radix = [("0x", 16), ("0o", 8), ("0b", 2)].into_iter().find_map(|(mark, radix)| {
        u128::from_str_radix(plain.strip_prefix(mark)?.split(['i', 'u']).next()?, radix).ok()
    });
    radix.map_or_else(|| plain.split(['i', 'u', 'f']).next().unwrap_or_default().to_owned(), |it| it.to_string()).into()
}

impl<'s> Parser<'s, Rust<'s>> {
    pub(super) fn expression(&mut self) -> Parsed<Draft<'s>> {
        self.binary(0)
    }

    /// An expression at the start of a statement or an arm's body, and whether it is complete with no `;` or `,`.
    pub(super) fn leading_expression(&mut self) -> Parsed<(Draft<'s>, bool)> {
        let is_braced_macro = |rust: &mut Self| rust.path(false).and_then(|_| require(rust.eat("!") && rust.at("{")));
        let may_be_macro = self.is(Class::Word) && self.rest(self.token.end()).starts_with(['!', ':']);
        let first = match self.compound()? {
            Some(compound) => compound,
            None if may_be_macro && self.sees(is_braced_macro) => self.operand()?,
            None => return Ok((self.expression()?, false)),
        };
        if !self.at(".") && !self.at("?") {
            return Ok((first, true));
        }
        let first = self.postfix(first)?;
        Ok((self.operations(first, 0)?, false))
    }

    fn at_operand(&self) -> bool {
        match self.current() {
            "{" => !self.grammar.in_header,
            "(" | "[" | "!" | "-" | "*" | "&" | "&&" | "|" | "||" | "<" | "::" | ".." | "#" => true,
            "else" | "as" => false,
            _ => !matches!(self.token.class, Class::Symbol | Class::End),
        }
    }

    fn binary(&mut self, above: u8) -> Parsed<Draft<'s>> {
        self.nested(|rust| {
            let first = if precedence(rust.current()) == RANGE { rust.range(None)? } else { rust.unary()? };
            rust.operations(first, above)
        })
    }

    fn operations(&mut self, mut left: Draft<'s>, above: u8) -> Parsed<Draft<'s>> {
        while let level = precedence(self.current())
            && level > above
        {
            left = match level {
                RANGE => self.range(Some(left))?,
                ASSIGNMENT => {
                    let symbol = self.bump();
                    let assign = Draft::leaf(Kind::Assign, symbol.text.trim_end_matches('='), symbol.span());
                    assign.with(Slot::Target, left).with(Slot::Value, self.expression()?)
                }
                _ if self.at("as") => {
                    let (keyword, target) = (self.bump().span(), self.type_name()?);
                    let span = if target.name.is_empty() { keyword } else { target.span };
                    Draft::leaf(Kind::Cast, target.name, span).with(Slot::Value, left)
                }
                _ => self.bump().leaf(Kind::Operator).with(Slot::Item, [left, self.binary(level)?]),
            }
            .fit(self)?;
        }
        Ok(left)
    }

    fn range(&mut self, start: Option<Draft<'s>>) -> Parsed<Draft<'s>> {
        let holds_its_end = self.at("..=");
        let range = Draft::leaf(Kind::Operator, "..", self.bump().span()).flag_if(holds_its_end, Flags::INCLUSIVE);
        let range = range.with(Slot::Item, start);
        range.with(Slot::Item, self.provided(|rust| rust.at_operand(), |rust| rust.binary(RANGE))?).fit(self)
    }

    fn unary(&mut self) -> Parsed<Draft<'s>> {
        self.attributes()?;
        let sign = self.token;
        match sign.text {
            "-" | "!" => self.bump().leaf(Kind::Operator).with(Slot::Item, self.nested(Self::unary)?).fit(self),
            "*" | "&" | "&&" => {
                self.bump();
                if self.at("raw") && matches!(self.peek().text, "const" | "mut") {
                    self.bump();
                    self.eat("const");
                }
                self.eat("mut");
                Ok(self.nested(Self::unary)?.wrapped(sign.span()))
            }
            _ => self.operand().and_then(|first| self.postfix(first)),
        }
    }

    fn postfix(&mut self, mut value: Draft<'s>) -> Parsed<Draft<'s>> {
        loop {
            value = match self.current() {
                "?" => value.wrapped(self.bump().span()).flag(Flags::PROPAGATES),
                "." => self.member(value)?,
                "(" => {
                    let arguments = self.expressions("(", ")")?;
                    let closing = Span { start: self.last_end - 1, end: self.last_end };
                    Draft::new(Kind::Call, closing).with(Slot::Callee, value).with(Slot::Arg, arguments).fit(self)?
                }
                "[" => {
                    let index = Draft::at(Kind::Index, self.start()).with(Slot::Object, value);
                    index.with(Slot::Key, self.expressions("[", "]")?).close(self)?.fit(self)?
                }
                _ => return Ok(value),
            };
        }
    }

    pub(super) fn expressions(&mut self, open: &str, close: &str) -> Parsed<Vec<Draft<'s>>> {
        self.with_header(false, |rust| rust.list(open, close, Self::expression))
    }

    fn member(&mut self, object: Draft<'s>) -> Parsed<Draft<'s>> {
        self.bump();
        let name = match self.token.class {
            // In `a.0.1`, `0.1` is no number.
            Class::Number => {
                let position = Token { text: self.current().split('.').next().unwrap_or_default(), ..self.token };
                self.seek(position.end());
                position
            }
            _ => self.word()?,
        };
        if name.text == "await" {
            return Ok(object.wrapped(name.span()).flag(Flags::AWAITED));
        }
        self.after("::", Self::type_arguments)?;
        word(Kind::Field, name).with(Slot::Object, object).fit(self)
    }

    fn operand(&mut self) -> Parsed<Draft<'s>> {
        if let Some(literal) = self.literal().map_or_else(|| self.compound(), |it| Ok(Some(it)))? {
            return Ok(literal);
        }
        let start = self.start();
        match self.current() {
            "(" => {
                let mut parts = self.expressions("(", ")")?;
                let is_tuple =
                    parts.len() != 1 || self.slice(parts[0].span.end, self.last_end).trim_start().starts_with(',');
                match parts.pop_if(|_| !is_tuple) {
                    Some(only) => Ok(only.wrapped(self.since(start))),
                    None => Draft::at(Kind::List, start).with(Slot::Item, parts).close(self),
                }
            }
            "[" => {
                let element = |rust: &mut Self| {
                    let element = rust.expression()?;
                    rust.after(";", Self::expression).map(|_| element)
                };
                let elements = self.with_header(false, |rust| rust.list("[", "]", element))?;
                Draft::at(Kind::List, start).with(Slot::Item, elements).close(self)
            }
            "let" => {
                let assign = self.open(Kind::Assign);
                self.until("=", |rust| rust.pattern(assign))?.with(Slot::Value, self.binary(AND)?).fit(self)
            }
            "return" | "break" | "continue" | "yield" | "become" => self.jump(),
            "|" | "||" | "move" | "async" | "static" | "const" | "for" => self.closure(),
            "_" => Ok(self.open(Kind::Opaque)),
            "else" | "fn" | "pub" | "impl" | "struct" | "mut" | "ref" | "as" | "in" | "type" | "use" => Err(Stuck),
            _ => {
                let path = self.path(false)?;
                match self.current() {
                    "!" if matches!(self.peek().text, "(" | "[" | "{") => self.invocation(&path),
                    "{" if !self.grammar.in_header => self.record(path),
                    _ => self.value_of(&path),
                }
            }
        }
    }

    fn jump(&mut self) -> Parsed<Draft<'s>> {
        let jump = self.open(match self.current() {
            "return" | "become" => Kind::Return,
            "break" => Kind::Break,
            "continue" => Kind::Continue,
            _ => Kind::Opaque,
        });
        let jump = Draft { name: self.lifetime().unwrap_or_default().into(), ..jump }.close(self)?;
        jump.with(Slot::Value, self.provided(|rust| rust.at_operand(), Self::expression)?).fit(self)
    }

    /// A closure or an `async` block.
    fn closure(&mut self) -> Parsed<Draft<'s>> {
        let first = self.token;
        self.after("for", Self::type_arguments)?;
        while self.eat("const") || self.eat("static") || self.eat("async") || self.eat("move") {}
        if first.text == "async" && self.at("{") {
            let function = Draft::new(Kind::Function, first.span()).flag(Flags::ASYNC | Flags::ASYNC_BLOCK);
            return function.with(Slot::Body, returning(self.block()?)).fit(self);
        }
        let bar = Span { start: self.start(), end: self.start() + 1 };
        let mut function = Draft::new(Kind::Function, bar);
        self.split('|')?;
        while self.split('|').is_err() {
            self.attributes()?;
            let whole = self.typed_pattern(Draft::new(Kind::Bind, bar), Self::single_pattern)?;
            function = function.with(Slot::Param, super::patterns::parameter(whole));
            self.eat(",");
        }
        let body = if self.after("->", Self::type_name)?.is_some() { self.block()? } else { self.expression()? };
        function.with(Slot::Body, returning(body)).fit(self)
    }

    fn record(&mut self, path: Path<'s>) -> Parsed<Draft<'s>> {
        let record = Draft::at(Kind::Record, path.first.start).with(Slot::Type, self.bound(path.into_type()));
        let field = |rust: &mut Self| {
            rust.attributes()?;
            if rust.eat("..") {
                return rust.before("}", Self::expression);
            }
            require(rust.is(Class::Word) || rust.is(Class::Number))?;
            let name = rust.bump();
            let value = rust.after(":", Self::expression)?.unwrap_or_else(|| word(Kind::Name, name));
            word(Kind::Pair, name).with(Slot::Value, value).fit(rust).map(Some)
        };
        record.with(Slot::Item, self.list("{", "}", field)?.into_iter().flatten()).close(self)
    }

    /// Takes a number, string, character or truth value, if one comes next.
    pub(super) fn literal(&mut self) -> Option<Draft<'s>> {
        let Token { class, text, .. } = self.token;
        Some(match class {
            Class::Number => Draft::leaf(Kind::Number, digits(text), self.bump().span()),
            Class::Text => {
                let content =
                    text.split_once('"').and_then(|(_, rest)| rest.rsplit_once('"')).map(|(inside, _)| inside);
                content
                    .into_iter()
                    .fold(self.open(Kind::Text), |it, inside| it.named(inside, Span::of(inside, self.text)))
            }
            Class::Word if matches!(text, "true" | "false") => self.bump().leaf(Kind::Constant),
            _ => return None,
        })
    }

    /// A path as an expression.
    pub(super) fn value_of(&mut self, path: &Path<'s>) -> Parsed<Draft<'s>> {
        let span = path.first.span();
        let root = match path.first.text {
            "self" if path.rest.is_empty() => Draft::new(Kind::This, span),
            "None" if path.rest.is_empty() => Draft::leaf(Kind::Constant, "null", span),
            "Self" => Draft::leaf(Kind::Name, self.grammar.self_type.clone(), span),
            _ => word(Kind::Name, path.first),
        };
        path.rest
            .iter()
            .try_fold(root, |object, &member| word(Kind::Field, member).with(Slot::Object, object).fit(self))
    }
}

//! Expressions.

use super::Python;
use crate::frontend::lexer::Class;
use crate::frontend::parser::{Parsed, Parser, Stuck, assignment_operator, require};
use crate::view::{Draft, Flags, Kind, Slot};

const NOT: u8 = 3;
const COMPARISON: u8 = 4;
const SIGN: u8 = 11;

fn precedence(symbol: &str) -> u8 {
    match symbol {
        "or" => 1,
        "and" => 2,
        "==" | "!=" | "<>" | "<" | "<=" | ">" | ">=" | "is" | "in" | "not" => COMPARISON,
        "|" => 5,
        "^" => 6,
        "&" => 7,
        "<<" | ">>" => 8,
        "+" | "-" => 9,
        "*" | "/" | "//" | "%" | "@" => 10,
        "**" => SIGN + 1,
        _ => 0,
    }
}

type Part<'s> = fn(&mut Parser<'s, Python<'s>>) -> Parsed<Draft<'s>>;

impl<'s> Parser<'s, Python<'s>> {
    /// One expression, or a tuple of several.
    pub(super) fn expressions(&mut self) -> Parsed<Draft<'s>> {
        self.tuple(Self::starred)
    }

    pub(super) fn optional_expressions(&mut self) -> Parsed<Option<Draft<'s>>> {
        self.provided(|python| python.at_operand(), Self::expressions)
    }

    fn at_operand(&self) -> bool {
        let next = self.next();
        !matches!(next, "" | ";" | ":" | ")" | "]" | "}" | "in" | "!") && assignment_operator(next).is_none()
    }

    fn tuple(&mut self, part: Part<'s>) -> Parsed<Draft<'s>> {
        let (start, first) = (self.start(), part(self)?);
        if self.next() != "," {
            return Ok(first);
        }
        let mut tuple = Draft::at(Kind::List, start).with(Slot::Item, first);
        while self.eat_next(",") && self.at_operand() {
            tuple = tuple.with(Slot::Item, part(self)?);
        }
        tuple.close(self)
    }

    /// An expression, perhaps after `*` or `**`.
    pub(super) fn starred(&mut self) -> Parsed<Draft<'s>> {
        let start = self.start();
        match self.eat("*") || self.eat("**") {
            true => Ok(self.expression()?.wrapped(self.since(start))),
            false => self.named_expression(),
        }
    }

    /// The same, without the operators that are words.
    pub(super) fn star_target(&mut self) -> Parsed<Draft<'s>> {
        self.eat("*");
        self.binary(COMPARISON)
    }

    /// An expression, or `name := value`.
    pub(super) fn named_expression(&mut self) -> Parsed<Draft<'s>> {
        let (start, name) = (self.start(), self.expression()?);
        match self.then(":=", Self::expression)? {
            Some(value) => self.assigned(name, value, start),
            None => Ok(name),
        }
    }

    /// An expression, or `value as name`.
    pub(super) fn aliased(&mut self) -> Parsed<Draft<'s>> {
        let (start, value) = (self.start(), self.starred()?);
        match self.then("as", Self::star_target)? {
            Some(name) => self.assigned(name, value, start),
            None => Ok(value),
        }
    }

    fn assigned(&mut self, name: Draft<'s>, value: Draft<'s>, start: u32) -> Parsed<Draft<'s>> {
        Draft::at(Kind::Assign, start).with(Slot::Target, self.targets(name)).with(Slot::Value, value).close(self)
    }

    pub(super) fn expression(&mut self) -> Parsed<Draft<'s>> {
        let (start, then) = (self.start(), self.binary(0)?);
        let Some(test) = self.then("if", |python| python.until("else", |python| python.binary(0)))? else {
            return Ok(then);
        };
        let branch = Draft::at(Kind::Branch, start).with(Slot::Then, then).with(Slot::Test, test);
        branch.with(Slot::Else, self.nested(Self::expression)?).close(self)
    }

    fn binary(&mut self, above: u8) -> Parsed<Draft<'s>> {
        let (start, mut left, mut is_chain) = (self.start(), self.nested(Self::unary)?, false);
        while let level = precedence(self.next())
            && level > above
        {
            let symbol = match self.bump().text {
                "and" => "&&",
                "or" => "||",
                "not" => self.expect("in").map(|()| "!=")?,
                "is" if self.eat("not") => "!=",
                "is" | "in" => "==",
                other => other,
            };
            let right = if symbol == "**" { self.nested(|python| python.binary(SIGN))? } else { self.binary(level)? };
            // `a < b < c` is one comparison.
            let operation = if is_chain && level == COMPARISON {
                left
            } else {
                Draft::operator(symbol, start).with(Slot::Item, left)
            };
            (left, is_chain) = (operation.with(Slot::Item, right).close(self)?, level == COMPARISON);
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parsed<Draft<'s>> {
        let start = self.start();
        match self.current() {
            "not" => {
                self.open(Kind::Operator).named("!", self.since(start)).with(Slot::Item, self.binary(NOT)?).close(self)
            }
            "-" | "+" | "~" => {
                Draft::operator(self.bump().text, start).with(Slot::Item, self.binary(SIGN)?).close(self)
            }
            "await" if self.attempt(|python| require(python.eat("await") && python.at_operand())).is_some() => {
                Ok(self.nested(Self::unary)?.wrapped(self.since(start)).flag(Flags::AWAITED))
            }
            "lambda" => self.lambda(),
            "yield" => {
                let exit = self.open(Kind::Return).flag(Flags::YIELDS);
                self.eat_next("from");
                exit.with(Slot::Value, self.optional_expressions()?).close(self)
            }
            _ => self.postfix(),
        }
    }

    fn postfix(&mut self) -> Parsed<Draft<'s>> {
        let (start, mut value) = (self.start(), self.operand()?);
        loop {
            value = match self.next() {
                "." => {
                    self.bump();
                    Draft::at(Kind::Field, start).named_by(self.word()?).with(Slot::Object, value)
                }
                "(" if value.kind == Kind::Name && value.name == "super" => self.arguments().map(|_| value)?,
                "(" => Draft::at(Kind::Call, start).with(Slot::Callee, value).with(Slot::Arg, self.arguments()?),
                "[" => {
                    let keys = self.in_brackets(|python| python.list("[", "]", Self::subscript))?;
                    Draft::at(Kind::Index, start).with(Slot::Object, value).with(Slot::Key, keys)
                }
                _ => return Ok(value),
            }
            .close(self)?;
        }
    }

    fn subscript(&mut self) -> Parsed<Draft<'s>> {
        let (start, first) = (self.start(), self.before(":", Self::starred)?);
        if !self.at(":") {
            return first.ok_or(Stuck);
        }
        let mut slice = Draft::at(Kind::Opaque, start).with(Slot::Item, first);
        while self.eat(":") {
            slice = slice.with(Slot::Item, self.provided(|it| it.at_operand() && !it.at(","), Self::expression)?);
        }
        slice.close(self)
    }

    pub(super) fn arguments(&mut self) -> Parsed<Vec<Draft<'s>>> {
        let start = self.start();
        let argument = |python: &mut Self| {
            let (first, value) = (python.token, python.aliased()?);
            match python.after("=", Self::aliased)? {
                Some(value) => first.leaf(Kind::Pair).with(Slot::Value, value).close(python),
                None if python.at_for() => python.comprehension(value, start),
                None => Ok(value),
            }
        };
        let mut arguments = self.in_brackets(|python| python.list("(", ")", argument))?;
        // A generator shares the call's brackets.
        arguments
            .iter_mut()
            .filter(|it| it.span.start == start)
            .for_each(|generator| generator.span.end = self.last_end);
        Ok(arguments)
    }

    fn operand(&mut self) -> Parsed<Draft<'s>> {
        match (self.token.class, self.current()) {
            (Class::Number, _) => Ok(self.bump().leaf(Kind::Number)),
            (Class::Text | Class::Template, _) => self.strings(),
            (_, "(") => self.in_brackets(|python| python.display(")", Self::aliased)),
            (_, "[") => self.in_brackets(|python| python.display("]", Self::aliased)),
            (_, "{") => self.in_brackets(|python| python.display("}", Self::entry)),
            (_, "...") => Ok(self.open(Kind::Opaque)),
            (_, "True") => Ok(Draft::leaf(Kind::Constant, "true", self.bump().span())),
            (_, "False") => Ok(Draft::leaf(Kind::Constant, "false", self.bump().span())),
            (_, "None") => Ok(Draft::leaf(Kind::Constant, "null", self.bump().span())),
            (_, "if" | "elif" | "else" | "for" | "while" | "try" | "except" | "def" | "class" | "return") => Err(Stuck),
            (Class::Word, name) if name == self.grammar.receiver => Ok(self.open(Kind::This)),
            _ => Ok(self.word()?.leaf(Kind::Name)),
        }
    }

    /// A tuple, list, set, dictionary or comprehension, or an expression in brackets.
    fn display(&mut self, close: &str, element: Part<'s>) -> Parsed<Draft<'s>> {
        let start = self.bump().start;
        let is_spread = self.at("**");
        let first = self.before(close, element)?;
        let kind = match first {
            Some(first) if self.at_for() => return self.until(close, |it| it.comprehension(first, start))?.close(self),
            Some(only) if close == ")" && self.eat(close) => return Ok(only),
            _ if close == "}" && (is_spread || first.as_ref().is_none_or(|it| it.kind == Kind::Pair)) => Kind::Record,
            _ => Kind::List,
        };
        let mut display = Draft::at(kind, start).with(Slot::Item, first);
        while self.eat(",") && !self.at(close) {
            display = display.with(Slot::Item, element(self)?);
        }
        self.expect(close)?;
        display.close(self)
    }

    /// An element of a set, or `key: value`.
    fn entry(&mut self) -> Parsed<Draft<'s>> {
        let (start, key) = (self.start(), self.starred()?);
        let Some(value) = self.after(":", Self::aliased)? else { return Ok(key) };
        let name = if key.kind == Kind::Text { key.name } else { "".into() };
        Draft::at(Kind::Pair, start).named(name, key.span).with(Slot::Value, value).close(self)
    }

    fn at_for(&self) -> bool {
        self.at("for") || self.at("async")
    }

    /// `for targets in source`, as the head of a loop.
    pub(super) fn for_clause(&mut self, start: u32, source: Part<'s>) -> Parsed<Draft<'s>> {
        self.eat("async");
        self.expect("for")?;
        let written = self.until("in", |python| python.tuple(Self::star_target))?;
        Ok(Draft::at(Kind::Loop, start).with(Slot::Target, self.targets(written)).with(Slot::Source, source(self)?))
    }

    /// `if condition`, in a comprehension or a `case`.
    pub(super) fn filter(&mut self) -> Parsed<Draft<'s>> {
        let (filter, start, mut test) = (self.open(Kind::Opaque), self.start(), self.binary(0)?);
        if let Some(value) = self.after(":=", Self::expression)? {
            test = self.assigned(test, value, start)?;
        }
        filter.with(Slot::Item, test).close(self)
    }

    /// A loop over the first clause's source.
    fn comprehension(&mut self, body: Draft<'s>, start: u32) -> Parsed<Draft<'s>> {
        let source: Part<'s> = |python| python.tuple(|python| python.binary(0));
        let mut each = self.for_clause(start, source)?;
        while self.at_for() || self.at("if") {
            match self.provided(|python| python.at("if"), Self::filter)? {
                Some(filter) => each = each.with(Slot::Item, filter),
                None => _ = self.for_clause(start, source)?,
            }
        }
        each.with(Slot::Body, body).close(self)
    }
}

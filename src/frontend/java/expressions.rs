//! Expressions.

use super::Java;
use crate::frontend::lexer::Class;
use crate::frontend::parser::{Parsed, Parser, Stuck, assignment_operator, require};
use crate::view::{Draft, Flags, Kind, Slot};

fn precedence(symbol: &str) -> u8 {
    match symbol {
        "||" => 1,
        "&&" => 2,
        "|" => 3,
        "^" => 4,
        "&" => 5,
        "==" | "!=" => 6,
        "<" | "<=" | ">" | ">=" | "instanceof" => 7,
        "<<" | ">>" | ">>>" => 8,
        "+" | "-" => 9,
        "*" | "/" | "%" => 10,
        _ => 0,
    }
}

fn is_primitive(name: &str) -> bool {
    matches!(name, "boolean" | "byte" | "char" | "double" | "float" | "int" | "long" | "short" | "void")
}

impl<'s> Parser<'s, Java> {
    pub(super) fn expression(&mut self) -> Parsed<Draft<'s>> {
        let start = self.start();
        if let Some(parameters) = self.lambda_parameters() {
            let body = if self.at("{") { self.block()? } else { self.nested(Self::expression)?.returned() };
            return Draft::at(Kind::Function, start).with(Slot::Param, parameters).with(Slot::Body, body).close(self);
        }
        let left = self.without_lambda()?;
        let Some(operator) = assignment_operator(self.current()) else { return Ok(left) };
        self.bump();
        Draft::assignment(operator, start)
            .with(Slot::Target, left)
            .with(Slot::Value, self.nested(Self::expression)?)
            .close(self)
    }

    fn lambda_parameters(&mut self) -> Option<Vec<Draft<'s>>> {
        let name = |java: &mut Self| java.word().map(|name| name.leaf(Kind::Bind));
        let parameter =
            |java: &mut Self| if matches!(java.peek().text, "," | ")") { name(java) } else { java.parameter() };
        match self.token.class {
            Class::Word if self.peek().text == "->" => self.attempt(|java| Ok(vec![java.until("->", name)?])),
            _ if self.at("(") => self.attempt(|java| java.until("->", |java| java.list("(", ")", parameter))),
            _ => None,
        }
    }

    /// An expression that `->` may follow, as after `case`.
    pub(super) fn without_lambda(&mut self) -> Parsed<Draft<'s>> {
        let (start, test) = (self.start(), self.binary(0)?);
        let Some(then) = self.after("?", |java| java.until(":", |java| java.nested(Self::expression)))? else {
            return Ok(test);
        };
        let branch = Draft::at(Kind::Branch, start).with(Slot::Test, test).with(Slot::Then, then);
        branch.with(Slot::Else, self.nested(Self::expression)?).close(self)
    }

    fn binary(&mut self, above: u8) -> Parsed<Draft<'s>> {
        let (start, mut left) = (self.start(), self.nested(Self::unary)?);
        while precedence(self.current()) > above {
            left = match self.bump().text {
                "instanceof" => {
                    let tested =
                        self.attempt(Self::pattern).map_or_else(|| self.tested_type().map(|it| vec![it]), Ok)?;
                    Draft::at(Kind::Opaque, start).with(Slot::Item, left).with(Slot::Item, tested)
                }
                symbol => Draft::operator(symbol, start).with(Slot::Item, [left, self.binary(precedence(symbol))?]),
            }
            .close(self)?;
        }
        Ok(left)
    }

    /// The type and the name in `Type name`, or the type in `Record(…)`.
    pub(super) fn pattern(&mut self) -> Parsed<Vec<Draft<'s>>> {
        self.modifiers()?;
        let tested = self.tested_type()?;
        if !self.at("(") {
            return Ok(vec![tested, self.word()?.leaf(Kind::Name)]);
        }
        self.skip_group().map(|()| vec![tested])
    }

    fn tested_type(&mut self) -> Parsed<Draft<'s>> {
        let name = self.class_name()?;
        self.dimensions();
        Ok(name)
    }

    pub(super) fn dotted_name(&mut self) -> Parsed<Draft<'s>> {
        let mut name = self.word()?.leaf(Kind::Name);
        while let Some(member) = self.after(".", Self::word)? {
            name = Draft::at(Kind::Field, name.span.start).named_by(member).with(Slot::Object, name).close(self)?;
        }
        Ok(name)
    }

    /// A type as the expression that names it, without its type arguments.
    fn class_name(&mut self) -> Parsed<Draft<'s>> {
        self.modifiers()?;
        let mut name = self.word()?.leaf(Kind::Name);
        while self.type_arguments().map(|_| self.eat("."))? {
            self.modifiers()?;
            name =
                Draft::at(Kind::Field, name.span.start).named_by(self.word()?).with(Slot::Object, name).close(self)?;
        }
        Ok(name)
    }

    fn unary(&mut self) -> Parsed<Draft<'s>> {
        let start = self.start();
        match self.current() {
            "+" | "-" | "!" | "~" => {
                Draft::operator(self.bump().text, start).with(Slot::Item, self.nested(Self::unary)?).close(self)
            }
            "++" | "--" => {
                let step = if self.bump().text == "++" { "+" } else { "-" };
                Ok(self.nested(Self::unary)?.stepped(step, self.since(start)))
            }
            "(" if let Some(cast) = self.attempt(Self::cast) => {
                let is_lambda = self.sees(|java| require(java.lambda_parameters().is_some()));
                cast.with(Slot::Value, self.nested(if is_lambda { Self::expression } else { Self::unary })?).close(self)
            }
            _ => self.postfix(),
        }
    }

    /// `(Type)`, if an operand follows. Only for a primitive type may that start with a sign.
    fn cast(&mut self) -> Parsed<Draft<'s>> {
        let (cast, start) = (self.open(Kind::Cast), self.start());
        let declared = self.type_name()?;
        let cast = cast.named(self.slice(start, self.last_end), self.since(start));
        self.after("&", |java| java.separated("&", Self::type_name))?;
        self.expect(")")?;
        require(match self.current() {
            "(" | "!" | "~" => true,
            "+" | "-" | "++" | "--" => is_primitive(&declared.name),
            other => !self.is(Class::Symbol) && other != "instanceof",
        })?;
        Ok(cast.with(Slot::Type, declared))
    }

    fn postfix(&mut self) -> Parsed<Draft<'s>> {
        let (start, mut value) = (self.start(), self.operand()?);
        loop {
            value = match self.current() {
                "." => self.selection(value, start)?,
                "(" => Draft::at(Kind::Call, start)
                    .with(Slot::Callee, value)
                    .with(Slot::Arg, self.arguments()?)
                    .close(self)?,
                "[" if self.dimensions() => Draft::at(Kind::Opaque, start).with(Slot::Item, value).close(self)?,
                "[" => {
                    self.bump();
                    let index = Draft::at(Kind::Index, start).with(Slot::Object, value);
                    index.with(Slot::Key, self.until("]", Self::expression)?).close(self)?
                }
                "<" if self.attempt(Self::arguments_before_reference).is_some() => value,
                "::" => {
                    let class = self.leaf_since(Kind::Field, start);
                    self.bump();
                    self.type_arguments()?;
                    let reference = if self.eat("new") { class } else { class.named_by(self.word()?) };
                    reference.flag(Flags::METHOD_REFERENCE).with(Slot::Object, value).close(self)?
                }
                "++" | "--" => {
                    let step = if self.bump().text == "++" { "+" } else { "-" };
                    value.stepped(step, self.since(start)).close(self)?
                }
                _ => return Ok(value),
            };
        }
    }

    /// The `<T>` of `List<T>::new`.
    fn arguments_before_reference(&mut self) -> Parsed<()> {
        self.type_arguments()?;
        self.dimensions();
        require(self.at("::"))
    }

    fn selection(&mut self, object: Draft<'s>, start: u32) -> Parsed<Draft<'s>> {
        let owner = self.leaf_since(Kind::This, start);
        self.bump();
        self.type_arguments()?;
        if self.at("new") {
            return self.creation(start);
        }
        let name = self.word()?;
        match name.text {
            "class" | "super" => Ok(object),
            "this" => owner.close(self),
            _ => Draft::at(Kind::Field, start).named_by(name).with(Slot::Object, object).close(self),
        }
    }

    fn operand(&mut self) -> Parsed<Draft<'s>> {
        match (self.token.class, self.current()) {
            (Class::Number, _) => Ok(self.bump().leaf(Kind::Number)),
            (Class::Text, character) if character.starts_with('\'') => Ok(self.open(Kind::Opaque)),
            (Class::Text, _) => self.string(),
            (_, "(") => self.condition(),
            (_, "this") => Ok(self.open(Kind::This)),
            (_, "true" | "false" | "null") => Ok(self.bump().leaf(Kind::Constant)),
            (_, "new") => self.creation(self.start()),
            (_, "switch") => self.choice(),
            // `<T>this(…)`
            (_, "<") => self.type_arguments().and_then(|_| self.nested(Self::operand)),
            (_, "if" | "for" | "while" | "else" | "return" | "case") => Err(Stuck),
            (_, name) if is_primitive(name) => Ok(self.open(Kind::Opaque)),
            _ => Ok(self.word()?.leaf(Kind::Name)),
        }
    }

    pub(super) fn arguments(&mut self) -> Parsed<Vec<Draft<'s>>> {
        self.list("(", ")", Self::expression)
    }

    fn creation(&mut self, start: u32) -> Parsed<Draft<'s>> {
        self.bump();
        self.type_arguments()?;
        let class = self.class_name()?;
        if !self.at("(") {
            while self.dimensions() || self.after("[", |java| java.until("]", Self::expression))?.is_some() {}
            let elements = self.provided(|java| java.at("{"), Self::initializer)?;
            return Draft::at(Kind::List, start).with(Slot::Item, elements).close(self);
        }
        let base = Draft::leaf(Kind::Type, self.source_of(&class), class.span);
        let call = Draft::at(Kind::Call, start).flag(Flags::CONSTRUCTS).with(Slot::Callee, class);
        let call = call.with(Slot::Arg, self.arguments()?);
        let anonymous = |java: &mut Self| {
            Draft::at(Kind::Class, java.start()).with(Slot::Base, base).with(Slot::Item, java.members()?).close(java)
        };
        call.with(Slot::Body, self.provided(|java| java.at("{"), anonymous)?).close(self)
    }
}

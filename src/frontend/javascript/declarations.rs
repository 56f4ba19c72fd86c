//! Variables and functions.

use super::{Position, Script};
use crate::frontend::lexer::Class;
use crate::frontend::parser::{Parsed, Parser, require};
use crate::view::{Draft, Flags, Kind, Slot};

impl<'s> Parser<'s, Script> {
    /// None if the statement is not a declaration.
    pub(super) fn declaration(&mut self) -> Parsed<Option<Draft<'s>>> {
        let start = self.start();
        Ok(Some(match self.current() {
            "const" if self.peek().text == "enum" => self.enumeration()?,
            _ if self.at_variables() => self.variables()?,
            "function" | "async" if self.at_function() => match self.function()? {
                whole if whole.children.last().is_some_and(|last| last.slot == Slot::Body) => whole,
                // One of TypeScript's overloads.
                _ => self.end().and_then(|()| Draft::at(Kind::Opaque, start).close(self))?,
            },
            "@" if self.sees(|script| script.decorators().and_then(|_| script.expect("export"))) => {
                self.decorators()?;
                self.export()?
            }
            "class" | "@" => self.class()?,
            "abstract" if self.peek().text == "class" => self.class()?,
            "enum" if self.leads_a_name() => self.enumeration()?,
            "interface" if self.leads_a_name() => self.interface()?,
            "type" | "opaque" if self.leads_a_name() => self.alias()?,
            "namespace" | "module" if self.leads_a_name() || self.peek().class == Class::Text => {
                let namespace = self.open(Kind::Opaque);
                let name = self.separated(".", |script| Ok(script.bump().leaf(Kind::Name)))?;
                namespace
                    .with(Slot::Item, name)
                    .with(Slot::Item, self.provided(|it| it.at("{"), Self::block)?)
                    .close(self)?
            }
            "declare" if self.leads_a_name() => self.ambient()?,
            _ => return Ok(None),
        }))
    }

    /// `declare …` says what exists elsewhere, and runs nothing.
    fn ambient(&mut self) -> Parsed<Draft<'s>> {
        let (statement, imports) = (self.open(Kind::Opaque), self.facts.imports.len());
        self.eat("global");
        if self.attempt(|script| script.nested(Self::statement)).is_none() {
            // Flow declares exports by their types alone.
            while !self.at_end() {
                self.skip_group()?;
            }
        }
        self.facts.imports.truncate(imports);
        statement.close(self)
    }

    pub(super) fn at_variables(&self) -> bool {
        match self.current() {
            "var" | "const" => true,
            "let" => matches!(self.peek(), next if matches!(next.text, "[" | "{") || next.class == Class::Word),
            "using" => self.leads_a_name(),
            "await" => matches!(self.peek(), next if next.text == "using" && self.rest(next.end()).starts_with(' ')),
            _ => false,
        }
    }

    pub(super) fn variables(&mut self) -> Parsed<Draft<'s>> {
        let start = self.start();
        self.eat("await");
        let flags = if self.bump().text == "var" { Flags::HOISTED } else { Flags::empty() };
        let declarator = |script: &mut Self| {
            let (start, targets) = (script.start(), script.pattern()?);
            script.variable(targets.into_iter().map(|target| target.flag(flags)).collect(), start)
        };
        let all = self.ended(|script| script.separated(",", declarator))?;
        Ok(Draft::declarations(all, self.since(start)))
    }

    /// A variable or field, from after its names.
    pub(super) fn variable(&mut self, mut targets: Vec<Draft<'s>>, start: u32) -> Parsed<Draft<'s>> {
        self.eat_on_line("!");
        if let Some(declared) = self.annotation()?.filter(|_| targets.len() == 1) {
            targets = vec![targets.remove(0).with(Slot::Type, declared)];
        }
        let value = self.after("=", Self::expression)?;
        if value.as_ref().is_some_and(|value| self.require(&targets, value, start)) {
            return Draft::at(Kind::Opaque, start).close(self);
        }
        Draft::at(Kind::Assign, start).with(Slot::Target, targets).with(Slot::Value, value).close(self)
    }

    pub(super) fn eat_on_line(&mut self, text: &str) -> bool {
        !self.on_new_line() && self.eat(text)
    }

    /// The variables that a pattern declares, each with the keys that it is read from.
    pub(super) fn pattern(&mut self) -> Parsed<Vec<Draft<'s>>> {
        let (open, close, part): (_, _, fn(&mut Self) -> _) = match self.current() {
            "[" => ("[", "]", |script| Ok(script.before(",", Self::element_pattern)?.unwrap_or_default())),
            "{" => ("{", "}", Self::property_pattern),
            _ => return Ok(vec![self.word()?.leaf(Kind::Bind)]),
        };
        let parts = self.nested(|script| script.inside(|script| script.list(open, close, part)))?;
        let binds: Vec<_> = parts.into_iter().flatten().collect();
        // Each level adds a key to every name below it.
        self.spend(binds.len() * size_of::<Draft>());
        Ok(binds)
    }

    fn element_pattern(&mut self) -> Parsed<Vec<Draft<'s>>> {
        self.eat("...");
        let (is_name, mut binds) = (self.is(Class::Word), self.pattern()?);
        if let Some(default) = self.after("=", Self::expression)?.filter(|_| is_name) {
            binds = vec![binds.remove(0).with(Slot::Value, default)];
        }
        Ok(binds)
    }

    fn property_pattern(&mut self) -> Parsed<Vec<Draft<'s>>> {
        if self.at("...") {
            return self.element_pattern();
        }
        let name = self.property_name()?;
        match self.after(":", Self::element_pattern)? {
            Some(binds) => Ok(binds.into_iter().map(|bind| bind.with(Slot::Key, name.leaf(Kind::Text))).collect()),
            None => {
                let bind = name.leaf(Kind::Bind).with(Slot::Key, name.leaf(Kind::Text));
                Ok(vec![bind.with(Slot::Value, self.after("=", Self::expression)?)])
            }
        }
    }

    /// None for TypeScript's `this`.
    fn parameter(&mut self) -> Parsed<Option<Draft<'s>>> {
        self.decorators()?;
        let mut is_field = false;
        while matches!(self.current(), "public" | "protected" | "private" | "readonly" | "override")
            && self.peek().class == Class::Word
        {
            is_field |= self.bump().text != "override";
        }
        self.eat("...");
        let bind = match self.is(Class::Word) {
            true => self.bump().leaf(Kind::Bind),
            false => Draft::at(Kind::Bind, self.start()).with(Slot::Target, self.pattern()?).close(self)?,
        };
        self.eat("?");
        let bind = bind.flag_if(is_field, Flags::PROPERTY).with(Slot::Type, self.annotation()?);
        Ok(Some(bind.with(Slot::Value, self.after("=", Self::expression)?)).filter(|bind| bind.name != "this"))
    }

    /// Adds the parameters, which type parameters may precede.
    fn parameters(&mut self, function: Draft<'s>) -> Parsed<Draft<'s>> {
        self.type_parameters()?;
        let parameters = self.inside(|script| script.list("(", ")", Self::parameter))?;
        Ok(function.with(Slot::Param, parameters.into_iter().flatten()))
    }

    /// Adds all that follows a function's name. A signature has no body.
    pub(super) fn signature_and_body(&mut self, function: Draft<'s>) -> Parsed<Draft<'s>> {
        let function = self.parameters(function)?.with(Slot::Type, self.inside(Self::annotation)?);
        // Flow's `%checks`.
        self.after("%", Self::word)?;
        function.with(Slot::Body, self.provided(|script| script.at("{"), Self::block)?).close(self)
    }

    pub(super) fn at_function(&self) -> bool {
        self.at("function")
            || self.at("async") && matches!(self.peek(), next if next.text == "function" && next.indent.is_none())
    }

    pub(super) fn function(&mut self) -> Parsed<Draft<'s>> {
        let function = Draft::at(Kind::Function, self.start()).flag_if(self.eat("async"), Flags::ASYNC);
        self.expect("function")?;
        self.eat("*");
        let name = self.provided(|script| script.is(Class::Word), Self::word)?;
        self.signature_and_body(name.into_iter().fold(function, Draft::named_by))
    }

    /// None if no arrow function starts here.
    pub(super) fn arrow_function(&mut self) -> Parsed<Option<Draft<'s>>> {
        let may_be_one = match self.current() {
            "(" | "<" | "async" => true,
            _ => self.is(Class::Word) && self.rest(self.token.end()).trim_ascii_start().starts_with("=>"),
        };
        if !may_be_one {
            return Ok(None);
        }
        let is_ambiguous = |script: &Self, head: &Draft| {
            script.grammar.position == Position::BeforeColon
                && head.children.last().is_some_and(|it| it.slot == Slot::Type)
        };
        let whole_or_head = self.attempt(|script| match script.arrow_head()? {
            head if is_ambiguous(script, &head) => {
                let whole = script.arrow_body(head)?;
                require(script.at(":")).map(|()| Ok(whole))
            }
            head => Ok(Err(head)),
        });
        whole_or_head.map(|found| found.or_else(|head| self.arrow_body(head))).transpose()
    }

    fn arrow_head(&mut self) -> Parsed<Draft<'s>> {
        let is_async = self.at("async") && self.peek().text != "=>";
        let function = Draft::at(Kind::Function, self.start()).flag_if(is_async && self.eat("async"), Flags::ASYNC);
        self.until("=>", |script| match script.is(Class::Word) {
            true => Ok(function.with(Slot::Param, script.bump().leaf(Kind::Bind))),
            false => Ok(script
                .parameters(function)?
                .with(Slot::Type, script.standing(Position::BeforeArrow, Self::annotation)?)),
        })
    }

    fn arrow_body(&mut self, head: Draft<'s>) -> Parsed<Draft<'s>> {
        let body = if self.at("{") { self.block()? } else { self.expression()?.returned() };
        head.with(Slot::Body, body).close(self)
    }
}

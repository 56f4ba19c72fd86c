//! Classes, and the interfaces, aliases and enums that the view treats as classes.

use super::Script;
use crate::frontend::lexer::{Class, Token};
use crate::frontend::parser::{Parsed, Parser, require};
use crate::view::{Draft, Flags, Kind, Slot};

impl<'s> Parser<'s, Script> {
    pub(super) fn decorators(&mut self) -> Parsed<Vec<Draft<'s>>> {
        let mut decorators = Vec::new();
        while self.eat("@") {
            let (start, name) = (self.start(), self.nested(Self::operand)?);
            // A `[` after it starts a member's computed name.
            decorators.push(self.chain(name, start, |symbol| symbol != "[")?);
        }
        Ok(decorators)
    }

    pub(super) fn class(&mut self) -> Parsed<Draft<'s>> {
        let mut class = Draft::at(Kind::Class, self.start());
        self.decorators()?;
        self.eat("abstract");
        self.expect("class")?;
        if self.is(Class::Word) && !matches!(self.current(), "extends" | "implements") {
            class = class.named_by(self.bump());
        }
        self.type_parameters()?;
        if self.eat("extends") {
            let (start, first) = (self.start(), self.nested(Self::operand)?);
            let base = self.chain(first, start, |_| true)?;
            let is_named = matches!(base.kind, Kind::Name | Kind::Field) && base.span.start == start;
            class = class.with(
                Slot::Base,
                Draft::leaf(Kind::Type, if is_named { self.source_of(&base) } else { "" }, base.span),
            );
            self.provided(|script| script.at("<"), Self::type_arguments)?;
        }
        class.with(Slot::Base, self.types_after("implements")?).with(Slot::Item, self.members()?).close(self)
    }

    fn types_after(&mut self, keyword: &str) -> Parsed<Vec<Draft<'s>>> {
        Ok(self.after(keyword, |script| script.separated(",", Self::type_name))?.unwrap_or_default())
    }

    pub(super) fn interface(&mut self) -> Parsed<Draft<'s>> {
        let class = self.open(Kind::Class).named_by(self.word()?).flag(Flags::INTERFACE);
        self.type_parameters()?;
        class.with(Slot::Base, self.types_after("extends")?).with(Slot::Item, self.members()?).close(self)
    }

    /// An alias of an object type has its members. Any other has its type as a base.
    pub(super) fn alias(&mut self) -> Parsed<Draft<'s>> {
        let class = Draft::at(Kind::Class, self.start()).flag(Flags::INTERFACE);
        self.eat("opaque");
        self.expect("type")?;
        let class = class.named_by(self.word()?);
        self.type_parameters()?;
        self.annotation()?;
        self.expect("=")?;
        let members = self.attempt(|script| {
            let (errors, members) = (script.facts.errors.len(), script.members()?);
            let is_whole = script.at_end() && !matches!(script.current(), "|" | "&" | "extends");
            require(is_whole && script.facts.errors.len() == errors).map(|()| members)
        });
        let class = match members {
            Some(members) => class.with(Slot::Item, members),
            None => class.with(Slot::Base, self.type_name()?),
        };
        self.end()?;
        class.close(self)
    }

    pub(super) fn enumeration(&mut self) -> Parsed<Draft<'s>> {
        let class = Draft::at(Kind::Class, self.start());
        self.eat("const");
        self.bump();
        let class = class.named_by(self.word()?);
        self.after("of", Self::word)?;
        let member = |script: &mut Self| match script.peek().text == "=" {
            true => script.property_name().and_then(|name| script.field(name, name.start)),
            false => Ok(script.open(Kind::Opaque)),
        };
        class.with(Slot::Item, self.list("{", "}", member)?).close(self)
    }

    fn members(&mut self) -> Parsed<Vec<Draft<'s>>> {
        let member = |script: &mut Self| script.provided(|script| !script.eat(";") && !script.eat(","), Self::member);
        self.inside(|script| script.braced(member))
    }

    fn member(&mut self) -> Parsed<Draft<'s>> {
        let (start, decorators) = (self.start(), self.decorators()?);
        if self.at("static") && self.peek().text == "{" {
            return self.open(Kind::Opaque).with(Slot::Item, self.block()?).close(self);
        }
        let flags = self.modifiers();
        // Flow's variance, and the `-readonly` of a mapped type.
        if self.eat("+") || self.eat("-") {
            self.modifiers();
        }
        if matches!(self.current(), "(" | "<") {
            self.signature_and_body(Draft::at(Kind::Function, start))?;
            return Draft::at(Kind::Opaque, start).close(self);
        }
        let is_index = self.at("[")
            && self.sees(|it| it.expect("[").and_then(|()| it.word()).and_then(|_| require(it.at(":") || it.at("in"))));
        if is_index {
            self.skip_group()?;
            while self.eat("?") || self.eat("+") || self.eat("-") {}
            self.annotation()?;
            return Draft::at(Kind::Opaque, start).close(self);
        }
        let name = self.property_name()?;
        self.eat("?");
        if matches!(self.current(), "(" | "<") {
            let method = Draft::at(Kind::Function, start).flag(flags).with(Slot::Decorator, decorators);
            return Ok(self.method(method, name)?.named_by(name));
        }
        let field = self.field(name, start)?;
        require(self.at_end() || self.at(",")).map(|()| field)
    }

    fn field(&mut self, name: Token<'s>, start: u32) -> Parsed<Draft<'s>> {
        self.variable(Vec::from_iter((name.class == Class::Word).then(|| name.leaf(Kind::Bind))), start)
    }

    pub(super) fn method(&mut self, head: Draft<'s>, name: Token<'s>) -> Parsed<Draft<'s>> {
        let head = head.flag_if(name.text == "constructor", Flags::CONSTRUCTS);
        self.signature_and_body(head.flag_if(name.text.starts_with('#'), Flags::PRIVATE))
    }

    /// The words ahead of a member's name. Each is itself the name if no other follows.
    pub(super) fn modifiers(&mut self) -> Flags {
        let mut flags = Flags::empty();
        loop {
            let flag = match self.current() {
                "async" => Flags::ASYNC,
                "get" => Flags::PROPERTY,
                "private" => Flags::PRIVATE,
                "set" | "static" | "public" | "protected" | "readonly" | "abstract" | "override" | "declare"
                | "accessor" | "*" => Flags::empty(),
                _ => return flags,
            };
            let next = self.peek();
            if !self.at("*") && next.class == Class::Symbol && !matches!(next.text, "[" | "*" | "+" | "-") {
                return flags;
            }
            self.bump();
            flags |= flag;
        }
    }

    /// A word, a literal, or the whole of `[expression]`.
    pub(super) fn property_name(&mut self) -> Parsed<Token<'s>> {
        let first = self.token;
        if self.after("[", |script| script.until("]", |script| script.inside(Self::expression)))?.is_some() {
            return Ok(Token { text: self.slice(first.start, self.last_end), ..first });
        }
        require(matches!(first.class, Class::Word | Class::Text | Class::Number)).map(|()| self.bump())
    }
}

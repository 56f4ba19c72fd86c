//! Imports, classes, methods, variables and types.

use super::Java;
use crate::frontend::lexer::{Class, Token};
use crate::frontend::parser::{Parsed, Parser, require, shared};
use crate::view::{Draft, Flags, Import, Kind, Slot};

#[derive(Default)]
pub(super) struct Modifiers<'s> {
    annotations: Vec<Draft<'s>>,
    flags: Flags,
}

fn is_modifier(word: &str) -> bool {
    matches!(word, "public" | "protected" | "private" | "static" | "final" | "abstract" | "default")
        || matches!(word, "synchronized" | "native" | "transient" | "volatile" | "strictfp")
}

fn bind<'s>(name: Token<'s>, declared: Option<Draft<'s>>) -> Draft<'s> {
    name.leaf(Kind::Bind).with(Slot::Type, declared.filter(|declared| declared.name != "var"))
}

impl<'s> Parser<'s, Java> {
    pub(super) fn top_level(&mut self) -> Parsed<Draft<'s>> {
        let start = self.start();
        let modifiers = self.modifiers()?;
        match self.current() {
            "import" => self.import()?,
            "package" => _ = self.until(";", |java| java.expect("package").and_then(|()| java.dotted_name()))?,
            "open" | "module" if self.attempt(Self::module_declaration).is_some() => {}
            ";" => _ = self.bump(),
            _ => return self.modified(modifiers, start),
        }
        Draft::at(Kind::Opaque, start).close(self)
    }

    fn module_declaration(&mut self) -> Parsed<()> {
        self.eat("open");
        self.expect("module")?;
        self.dotted_name()?;
        require(self.at("{")).and_then(|()| self.skip_group())
    }

    fn import(&mut self) -> Parsed<()> {
        let start = self.bump().start;
        let is_module = self.at("module") && self.peek().class == Class::Word;
        if is_module || self.at("static") {
            self.bump();
        }
        let part = |java: &mut Self| if java.eat("*") { Ok("*") } else { java.word().map(|word| word.text) };
        let mut parts = self.until(";", |java| java.separated(".", part))?;
        let local = parts.pop_if(|last| *last == "*").or(parts.last().copied()).unwrap_or_default();
        let class = parts.iter().position(|part| part.starts_with(char::is_uppercase)).unwrap_or(parts.len());
        let (package, members) = parts.split_at(class);
        let import = Import::new(local, &package.join("."), members, self.since(start));
        self.facts.imports.extend((!is_module).then_some(import));
        Ok(())
    }

    pub(super) fn modifiers(&mut self) -> Parsed<Modifiers<'s>> {
        let mut modifiers = Modifiers::default();
        loop {
            match self.current() {
                "@" if self.peek().text != "interface" => modifiers.annotations.push(self.nested(Self::annotation)?),
                "non" if self.rest(self.start()).starts_with("non-sealed") => self.seek(self.start() + 10),
                "sealed" if self.peek().class == Class::Word => _ = self.bump(),
                word if is_modifier(word) => {
                    modifiers.flags |= if self.bump().text == "private" { Flags::PRIVATE } else { Flags::empty() };
                }
                _ => return Ok(modifiers),
            }
        }
    }

    fn annotation(&mut self) -> Parsed<Draft<'s>> {
        let call = self.open(Kind::Call).with(Slot::Callee, self.dotted_name()?);
        let argument = |java: &mut Self| match java.peek().text == "=" {
            true => java.until("=", Self::word)?.leaf(Kind::Pair).with(Slot::Value, java.initializer()?).close(java),
            false => java.initializer(),
        };
        let arguments = self.provided(|java| java.at("("), |java| java.list("(", ")", argument))?;
        call.with(Slot::Arg, arguments.unwrap_or_default()).close(self)
    }

    /// The value of a variable, or of an annotation's element.
    pub(super) fn initializer(&mut self) -> Parsed<Draft<'s>> {
        match self.current() {
            "@" => self.nested(Self::annotation),
            "{" => {
                let list = Draft::at(Kind::List, self.start());
                let element = |java: &mut Self| java.before(",", Self::initializer);
                list.with(Slot::Item, self.nested(|java| java.list("{", "}", element))?.into_iter().flatten())
                    .close(self)
            }
            _ => self.expression(),
        }
    }

    /// Whether a statement declares something: it starts with a modifier, or with a type and a name.
    pub(super) fn at_declaration(&mut self) -> bool {
        let is_named = |java: &mut Self| java.type_name().and_then(|_| require(java.word()?.text != "instanceof"));
        self.at("@") || is_modifier(self.current()) || !self.at("new") && self.sees(is_named)
    }

    pub(super) fn declaration(&mut self) -> Parsed<Draft<'s>> {
        let (start, modifiers) = (self.start(), self.modifiers()?);
        self.modified(modifiers, start)
    }

    fn member(&mut self) -> Parsed<Option<Draft<'s>>> {
        self.provided(|java| !java.eat(";"), Self::declaration)
    }

    pub(super) fn members(&mut self) -> Parsed<Vec<Draft<'s>>> {
        self.braced(Self::member)
    }

    /// A class, method, initialiser or variable, from after its modifiers.
    fn modified(&mut self, Modifiers { annotations, flags }: Modifiers<'s>, start: u32) -> Parsed<Draft<'s>> {
        match self.current() {
            "class" | "interface" | "enum" | "@" => return self.class(annotations, start),
            "record" if self.peek().class == Class::Word => return self.class(annotations, start),
            "{" if self.start() == start => return self.block(),
            "{" => return Draft::at(Kind::Opaque, start).with(Slot::Item, self.block()?).close(self),
            _ => self.type_parameters()?,
        }
        let function = Draft::at(Kind::Function, start).flag(flags);
        let (first, declared) = (self.token, self.type_name()?);
        match self.current() {
            "(" => self.method(function.named_by(first).flag(Flags::CONSTRUCTS), annotations, None),
            // A record's compact constructor.
            "{" => Draft::at(Kind::Opaque, start).with(Slot::Item, [first.leaf(Kind::Name), self.block()?]).close(self),
            _ if self.peek().text == "(" => {
                let function = function.named_by(self.word()?);
                self.method(function, annotations, Some(declared))
            }
            _ => self.variables(declared, flags, start),
        }
    }

    fn variables(&mut self, declared: Draft<'s>, flags: Flags, start: u32) -> Parsed<Draft<'s>> {
        let declarator = |java: &mut Self| {
            let name = java.word()?;
            java.dimensions();
            Ok((name, java.after("=", Self::initializer)?, java.since(name.start)))
        };
        let all = self.until(";", |java| java.separated(",", declarator))?;
        let types = std::iter::repeat_n(shared(Some(declared), all.len()), all.len());
        let variables = all.into_iter().zip(types).map(|((name, value, span), declared)| {
            Draft::new(Kind::Assign, span).with(Slot::Target, bind(name, declared).flag(flags)).with(Slot::Value, value)
        });
        Ok(Draft::declarations(variables.collect(), self.since(start)))
    }

    fn method(&mut self, head: Draft<'s>, annotations: Vec<Draft<'s>>, result: Option<Draft<'s>>) -> Parsed<Draft<'s>> {
        let method = head.with(Slot::Decorator, annotations).with(Slot::Param, self.list("(", ")", Self::parameter)?);
        self.dimensions();
        self.types_after("throws")?;
        self.after("default", Self::initializer)?;
        let body = self.provided(|java| !java.eat(";"), Self::block)?;
        method.with(Slot::Type, result).with(Slot::Body, body).close(self)
    }

    pub(super) fn parameter(&mut self) -> Parsed<Draft<'s>> {
        self.modifiers()?;
        let declared = self.type_name()?;
        self.modifiers()?;
        let is_variadic = self.eat("...");
        let name = self.word()?;
        // An inner class's constructor may name its receiver, as in `Outer Outer.this`.
        self.after(".", Self::word)?;
        self.dimensions();
        Ok(bind(name, (!is_variadic).then_some(declared)))
    }

    fn class(&mut self, annotations: Vec<Draft<'s>>, start: u32) -> Parsed<Draft<'s>> {
        self.eat("@");
        let keyword = self.bump().text;
        let class = Draft::at(Kind::Class, start).named_by(self.word()?).with(Slot::Decorator, annotations);
        self.type_parameters()?;
        let components = self.provided(|java| java.at("("), |java| java.list("(", ")", Self::parameter))?;
        let class =
            class.with(Slot::Base, self.types_after("extends")?).with(Slot::Base, self.types_after("implements")?);
        self.types_after("permits")?;
        class
            .flag_if(keyword == "interface", Flags::INTERFACE)
            .with(Slot::Item, components.unwrap_or_default())
            .with(Slot::Item, if keyword == "enum" { self.braced(Self::enum_part)? } else { self.members()? })
            .close(self)
    }

    /// A constant, or all the members that follow the constants.
    fn enum_part(&mut self) -> Parsed<Option<Draft<'s>>> {
        let start = self.start();
        if self.eat(",") {
            return Ok(None);
        }
        if self.eat(";") {
            let members = self.items(|java| java.at("}"), Self::member)?;
            return Draft::at(Kind::Opaque, start).with(Slot::Item, members).close(self).map(Some);
        }
        self.modifiers()?;
        let constant = Draft::at(Kind::Bind, start).named_by(self.word()?);
        self.provided(|java| java.at("("), Self::arguments)?;
        let body = self.provided(|java| java.at("{"), Self::anonymous_class)?;
        let constant = Draft::at(Kind::Assign, start).with(Slot::Target, constant.close(self)?);
        constant.with(Slot::Body, body).close(self).map(Some)
    }

    fn anonymous_class(&mut self) -> Parsed<Draft<'s>> {
        Draft::at(Kind::Class, self.start()).with(Slot::Item, self.members()?).close(self)
    }

    fn types_after(&mut self, keyword: &str) -> Parsed<Vec<Draft<'s>>> {
        Ok(self.after(keyword, |java| java.separated(",", Self::type_name))?.unwrap_or_default())
    }

    fn type_parameters(&mut self) -> Parsed<()> {
        let parameter = |java: &mut Self| {
            java.type_name()?;
            java.after("extends", |java| java.separated("&", Self::type_name))
        };
        self.provided(|java| java.at("<"), |java| java.angled(parameter)).map(drop)
    }

    pub(super) fn type_arguments(&mut self) -> Parsed<Vec<Draft<'s>>> {
        if self.at("<") { self.angled(Self::type_name) } else { Ok(Vec::new()) }
    }

    /// Passes over `[]`s, and says whether there were any.
    pub(super) fn dimensions(&mut self) -> bool {
        let start = self.start();
        let pair = |java: &mut Self| java.modifiers().and_then(|_| java.expect("[")).and_then(|()| java.expect("]"));
        while matches!(self.current(), "[" | "@") && self.attempt(pair).is_some() {}
        self.start() != start
    }

    pub(super) fn type_name(&mut self) -> Parsed<Draft<'s>> {
        let (start, element) = (self.start(), self.nested(Self::element_type)?);
        match self.dimensions() {
            true => Draft::leaf(Kind::Type, "[]", self.since(start)).with(Slot::Item, element).close(self),
            false => Ok(element),
        }
    }

    fn element_type(&mut self) -> Parsed<Draft<'s>> {
        self.provided(|java| java.at("@"), Self::modifiers)?;
        let first = self.token;
        if self.eat("?") {
            let bound = self.provided(|java| java.eat("extends") || java.eat("super"), Self::type_name)?;
            return Ok(bound.unwrap_or(Draft::new(Kind::Type, first.span())));
        }
        loop {
            // `outer.new Inner()` is no declaration.
            require(self.word()?.text != "new")?;
            let name = self.leaf_since(Kind::Type, first.start).with(Slot::Item, self.type_arguments()?);
            if !self.eat(".") {
                return Ok(name);
            }
            self.provided(|java| java.at("@"), Self::modifiers)?;
        }
    }
}

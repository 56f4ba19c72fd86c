//! Functions, classes, imports and annotations.

use std::borrow::Cow;

use super::Python;
use crate::frontend::parser::{Parsed, Parser};
use crate::view::{Draft, Flags, Import, Kind, Slot};

impl<'s> Parser<'s, Python<'s>> {
    pub(super) fn definition(&mut self, indent: u32) -> Parsed<Draft<'s>> {
        let (start, mut decorators) = (self.start(), Vec::new());
        while self.eat("@") {
            decorators.push(self.named_expression()?);
        }
        if self.at("class") {
            return self.class(indent);
        }
        let decorated_with = |suffix| decorators.iter().any(|decorator| decorator.name.ends_with(suffix));
        let is_async = self.eat("async");
        self.expect("def")?;
        let name = self.word()?;
        let function = Draft::at(Kind::Function, start)
            .named_by(name)
            .flag(Flags::HOISTED)
            .flag_if(is_async, Flags::ASYNC)
            .flag_if(decorated_with("property"), Flags::PROPERTY)
            .flag_if(name.text == "__init__", Flags::CONSTRUCTS);
        self.provided(|python| python.at("["), Self::skip_group)?;
        let parameters = self.in_brackets(|python| python.list("(", ")", |python| python.parameter(true)))?;
        let mut parameters = parameters.into_iter().flatten();
        let result = self.after("->", Self::annotation)?;
        let is_method = self.grammar.in_class && !decorated_with("staticmethod");
        let receiver = match is_method.then(|| parameters.next()).flatten() {
            Some(Draft { name: Cow::Borrowed(name), .. }) => name,
            _ => self.grammar.receiver,
        };
        let outer = std::mem::replace(&mut self.grammar, Python { receiver, ..Python::default() });
        let body = self.suite(indent);
        self.grammar = outer;
        let function = function.with(Slot::Decorator, decorators).with(Slot::Param, parameters);
        function.with(Slot::Type, result).with(Slot::Body, body?).close(self)
    }

    pub(super) fn lambda(&mut self) -> Parsed<Draft<'s>> {
        let mut function = self.open(Kind::Function).flag(Flags::HOISTED);
        while !self.eat(":") {
            function = function.with(Slot::Param, self.parameter(false)?);
            self.eat(",");
        }
        function.with(Slot::Body, self.expression()?.returned()).close(self)
    }

    /// None for the separators `*` and `/`, and for a tuple of Python 2.
    fn parameter(&mut self, takes_type: bool) -> Parsed<Option<Draft<'s>>> {
        if self.at("(") {
            return self.skip_group().map(|()| None);
        }
        if (self.eat("*") || self.eat("**") || self.eat("/")) && matches!(self.current(), "," | ")" | ":") {
            return Ok(None);
        }
        let bind = self.word()?.leaf(Kind::Bind).flag(Flags::HOISTED);
        let declared = self.provided(|python| takes_type && python.eat(":"), Self::annotation)?;
        Ok(Some(bind.with(Slot::Type, declared).with(Slot::Value, self.after("=", Self::expression)?)))
    }

    fn class(&mut self, indent: u32) -> Parsed<Draft<'s>> {
        let class = self.open(Kind::Class).named_by(self.word()?).flag(Flags::HOISTED);
        self.provided(|python| python.at("["), Self::skip_group)?;
        let arguments = self.provided(|python| python.at("("), Self::arguments)?.unwrap_or_default();
        let class =
            class.with(Slot::Base, arguments.iter().filter(|it| it.kind != Kind::Pair).map(|it| self.type_of(it)));
        let outer = std::mem::replace(&mut self.grammar.in_class, true);
        let body = self.suite(indent);
        self.grammar.in_class = outer;
        class.with(Slot::Item, body?.children).close(self)
    }

    pub(super) fn annotation(&mut self) -> Parsed<Draft<'s>> {
        self.starred().map(|written| self.type_of(&written))
    }

    /// The type that an expression spells.
    pub(super) fn type_of(&self, written: &Draft<'s>) -> Draft<'s> {
        let named = |name: &Draft| Draft::leaf(Kind::Type, self.source_of(name), name.span);
        let types = |parts: &[Draft<'s>]| parts.iter().map(|part| self.type_of(part)).collect::<Vec<_>>();
        match (written.kind, written.children.as_slice()) {
            (Kind::Name | Kind::This | Kind::Field, _) => named(written),
            (Kind::Text, _) => Draft::leaf(Kind::Type, written.name.clone(), written.span),
            (Kind::Index, [generic, arguments @ ..]) if generic.kind != Kind::Index => {
                named(generic).with(Slot::Item, types(arguments))
            }
            (_, parts) => Draft::new(Kind::Type, written.span).with(Slot::Item, types(parts)),
        }
    }

    pub(super) fn import(&mut self) -> Parsed<Draft<'s>> {
        let start = self.start();
        let from = self.after("from", Self::module_name)?;
        self.expect("import")?;
        let item = |python: &mut Self| {
            let name = if python.eat("*") { "*" } else { python.module_name()? };
            Ok((name, python.then("as", Self::word)?.map(|alias| alias.text)))
        };
        let items =
            if self.at("(") { self.in_brackets(|it| it.list("(", ")", item))? } else { self.separated(",", item)? };
        let span = self.since(start);
        self.facts.imports.extend(items.into_iter().map(|(name, alias)| {
            let package = name.split('.').next().unwrap_or(name);
            match (from, alias) {
                (Some(from), _) if name == "*" => Import::new(name, from, &[], span),
                (Some(from), _) => Import::new(alias.unwrap_or(name), from, &[name], span),
                (None, Some(alias)) => Import::new(alias, name, &[], span),
                (None, None) => Import::new(package, package, &[], span),
            }
        }));
        Ok(Draft::new(Kind::Opaque, span))
    }

    /// `a.b`, `..a` or `.`.
    fn module_name(&mut self) -> Parsed<&'s str> {
        let start = self.start();
        while self.eat(".") || self.eat("...") {}
        self.before("import", |python| python.separated(".", Self::word))?;
        Ok(self.slice(start, self.last_end))
    }
}

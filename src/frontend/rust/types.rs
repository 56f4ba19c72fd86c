//! Paths, types and generic parameters.

use std::borrow::Cow;

use super::Rust;
use crate::frontend::lexer::{Class, Token};
use crate::frontend::parser::{Parsed, Parser, require};
use crate::limits;
use crate::source::Span;
use crate::view::{Draft, Kind, Slot};

pub(super) struct Path<'s> {
    pub first: Token<'s>,
    pub rest: Vec<Token<'s>>,
    /// The type arguments of the last segment.
    arguments: Vec<Draft<'s>>,
}

impl<'s> Path<'s> {
    pub fn into_type(self) -> Draft<'s> {
        let name = match self.rest.as_slice() {
            [] => Cow::Borrowed(self.first.text),
            rest => rest.iter().fold(self.first.text.to_owned(), |name, next| name + "." + next.text).into(),
        };
        Draft::leaf(Kind::Type, name, self.rest.last().unwrap_or(&self.first).span()).with(Slot::Item, self.arguments)
    }
}

fn nameless<'s>() -> Draft<'s> {
    Draft::new(Kind::Type, Span::default())
}

impl<'s> Parser<'s, Rust<'s>> {
    /// Only in a type do arguments need no `::`. `<T as Trait>::name` is `Trait::name`.
    pub(super) fn path(&mut self, is_type: bool) -> Parsed<Path<'s>> {
        let mut qualifier = None;
        if self.split('<').is_ok() {
            self.written_type()?;
            qualifier = self.after("as", |rust| rust.nested(|rust| rust.path(true)))?;
            self.split('>')?;
        }
        self.eat("::");
        let first = self.word()?;
        let mut path = match qualifier {
            Some(Path { first: root, rest, .. }) => {
                Path { first: root, rest: [rest, vec![first]].concat(), arguments: Vec::new() }
            }
            None => Path { first, rest: Vec::new(), arguments: Vec::new() },
        };
        loop {
            let is_joined = self.eat("::");
            match self.current() {
                "<" | "<<" if is_type || is_joined => path.arguments = self.type_arguments()?,
                // `Fn(A) -> B`
                "(" if is_type => return self.signature_of_type().map(|()| path),
                _ if is_joined => {
                    path.rest.push(self.word()?);
                    path.arguments.clear();
                }
                _ => return Ok(path),
            }
        }
    }

    fn signature_of_type(&mut self) -> Parsed<()> {
        self.skip_group()?;
        self.after("->", Self::written_type).map(drop)
    }

    /// The types among the arguments in `<…>`.
    pub(super) fn type_arguments(&mut self) -> Parsed<Vec<Draft<'s>>> {
        let argument = |rust: &mut Self| {
            rust.eat("-");
            if rust.lifetime().is_some() || rust.literal().is_some() {
                return Ok(None);
            } else if rust.at("{") {
                return rust.skip_group().map(|()| None);
            }
            let written = rust.type_or_traits()?;
            match rust.current() {
                "=" => rust.expect("=").and_then(|()| rust.written_type()).map(|_| None),
                ":" => rust.expect(":").and_then(|()| rust.traits()).map(|_| None),
                _ => Ok(Some(written)),
            }
        };
        Ok(self.angled(argument)?.into_iter().flatten().collect())
    }

    /// Before 2018, the `dyn` of `dyn A + B` could be left out.
    pub(super) fn type_or_traits(&mut self) -> Parsed<Draft<'s>> {
        let first = self.written_type()?;
        Ok(if self.after("+", Self::traits)?.is_some() { nameless().with(Slot::Item, first) } else { first })
    }

    pub(super) fn type_name(&mut self) -> Parsed<Draft<'s>> {
        self.written_type().map(|written| self.bound(written))
    }

    /// Replaces `Self`, and each generic parameter by the traits that bound it.
    pub(super) fn bound(&mut self, mut written: Draft<'s>) -> Draft<'s> {
        self.spend(self.grammar.bounds.len());
        if written.name == "Self" {
            written.name = self.grammar.self_type.clone();
        }
        if let Some((_, traits)) = self.grammar.bounds.iter().rfind(|(name, _)| *name == written.name) {
            return Draft { slot: written.slot, ..traits.clone() };
        }
        written.children = written.children.into_iter().map(|argument| self.bound(argument)).collect();
        written
    }

    /// A type whose generic parameters may get their bounds later, in a `where` clause.
    pub(super) fn written_type(&mut self) -> Parsed<Draft<'s>> {
        self.after("for", |rust| rust.nested(Self::type_arguments))?;
        while self.eat("&") || self.eat("&&") {
            self.lifetime();
            self.eat("mut");
        }
        self.nested(|rust| match rust.current() {
            "(" => {
                let mut parts = rust.list("(", ")", Self::type_or_traits)?;
                Ok(if parts.len() == 1 { parts.remove(0) } else { nameless().with(Slot::Item, parts) })
            }
            "[" => {
                rust.bump();
                let element = rust.written_type()?;
                rust.until("]", |rust| rust.after(";", |rust| rust.with_header(false, Self::expression)))?;
                Ok(nameless().named("[]", Span::default()).with(Slot::Item, element))
            }
            "dyn" | "impl" => {
                rust.bump();
                rust.traits()
            }
            "*" => {
                rust.bump();
                require(rust.eat("const") || rust.eat("mut"))?;
                rust.written_type().map(|_| nameless())
            }
            "fn" | "unsafe" | "extern" => {
                rust.eat("unsafe");
                rust.after("extern", |rust| Ok(rust.literal()))?;
                rust.expect("fn").and_then(|()| rust.signature_of_type()).map(|()| nameless())
            }
            "!" | "_" | "..." => rust.skip_group().map(|()| nameless()),
            _ => {
                let path = rust.path(true)?;
                Ok(rust.after("!", Self::skip_group)?.map_or_else(|| path.into_type(), |()| nameless()))
            }
        })
    }

    /// `A + B + 'c`, as a nameless type that holds the traits.
    pub(super) fn traits(&mut self) -> Parsed<Draft<'s>> {
        let one = |rust: &mut Self| {
            let is_bracketed = rust.eat("(");
            rust.after("for", Self::type_arguments)?;
            while rust.eat("?") || rust.eat("~") || rust.eat("const") || rust.eat("async") {}
            let is_trait = |rust: &mut Self| {
                rust.lifetime().is_none() && (rust.is(Class::Word) && !rust.at("where") || rust.at("::"))
            };
            let path = rust.provided(is_trait, |rust| rust.path(true))?.filter(|path| path.first.text != "use");
            require(!is_bracketed || rust.eat(")"))?;
            // A bound's own arguments are dropped: substituting them could double the tree at each step.
            Ok(path.map(|path| Path { arguments: Vec::new(), ..path }.into_type()))
        };
        let all = self.nested(|rust| rust.separated("+", one))?;
        Ok(nameless().with(Slot::Item, all.into_iter().flatten().take(limits::COPIED_NAMES)))
    }

    /// Brings the parameters in `<…>` into scope, if there are any.
    pub(super) fn generics(&mut self) -> Parsed<()> {
        let parameter = |rust: &mut Self| {
            rust.attributes()?;
            let (is_constant, name) = (rust.eat("const"), rust.word()?.text);
            let traits = rust.after(":", if is_constant { Self::written_type } else { Self::traits })?;
            if rust.eat("=") && rust.attempt(Self::written_type).is_none() {
                rust.eat("-");
                rust.skip_group()?;
            }
            rust.grammar.bounds.extend((!is_constant).then(|| (name.into(), traits.unwrap_or_else(nameless))));
            Ok(())
        };
        self.provided(|rust| rust.at("<"), |rust| rust.angled(parameter)).map(drop)
    }

    pub(super) fn where_clause(&mut self) -> Parsed<()> {
        let mut goes_on = self.eat("where");
        while goes_on && !matches!(self.current(), "{" | ";" | "=") {
            let (bounded, traits) = (self.until(":", Self::written_type)?, self.traits()?);
            let is_parameter = !bounded.name.is_empty() && bounded.children.is_empty() && !bounded.name.contains('.');
            self.grammar.bounds.extend(is_parameter.then_some((bounded.name, traits)));
            goes_on = self.eat(",");
        }
        Ok(())
    }
}

//! Imports, variables, functions and types.

use super::Go;
use crate::frontend::lexer::{Class, Token};
use crate::frontend::parser::{Parsed, Parser, Stuck, require, shared};
use crate::source::Span;
use crate::view::{Draft, Flags, Import, Kind, Slot};

/// The parameters, or the results, that share one type.
struct Parameters<'s> {
    names: Vec<Token<'s>>,
    declared: Draft<'s>,
    /// Where the type is written.
    span: Span,
}

fn binds<'s>(names: &[Token<'s>], declared: Option<Draft<'s>>) -> Vec<Draft<'s>> {
    let declared = std::iter::repeat_n(shared(declared, names.len()), names.len());
    names.iter().zip(declared).map(|(name, declared)| name.leaf(Kind::Bind).with(Slot::Type, declared)).collect()
}

/// The name that a package has by convention: `go-redis/v9` is `redis`.
fn package_name(path: &str) -> &str {
    let is_version = |part: &&str| part.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
    let last = path.rsplit('/').find(|part| !is_version(part)).unwrap_or(path);
    let last = last.trim_start_matches("go-").trim_end_matches("-go");
    last.split('.').next().unwrap_or(last)
}

impl<'s> Parser<'s, Go<'s>> {
    pub(super) fn declaration(&mut self) -> Parsed<Draft<'s>> {
        let specification = match self.current() {
            "func" => return self.function(),
            "package" => |go: &mut Self| go.word().map(|_| None),
            "import" => |go: &mut Self| go.import().map(|()| None),
            "var" | "const" => |go: &mut Self| go.variables().map(Some),
            "type" => |go: &mut Self| go.class().map(Some),
            _ => return Err(Stuck),
        };
        let group = self.open(Kind::Opaque);
        match self.after("(", |go| go.until(")", |go| go.items(|go| go.at(")"), |go| go.ended(specification))))? {
            Some(all) => group.with(Slot::Item, all).close(self),
            None => group.with(Slot::Item, specification(self)?).close(self),
        }
    }

    fn import(&mut self) -> Parsed<()> {
        let (start, name) = (self.start(), (!self.is(Class::Text)).then(|| self.bump().text));
        let path = self.string()?.name;
        let local = name.map_or_else(|| package_name(&path), |name| if name == "." { "*" } else { name });
        self.facts.imports.push(Import::new(local, &path, &[], self.since(start)));
        Ok(())
    }

    fn variables(&mut self) -> Parsed<Draft<'s>> {
        let (start, names) = (self.start(), self.separated(",", Self::word)?);
        let declared = self.provided(|go| !go.at_end() && !go.at("="), Self::type_name)?;
        let declaration = Draft::at(Kind::Assign, start).with(Slot::Target, binds(&names, declared));
        declaration.with(Slot::Value, self.after("=", Self::expressions)?).close(self)
    }

    fn function(&mut self) -> Parsed<Draft<'s>> {
        let function = self.open(Kind::Function);
        let receiver = self.provided(|go| go.at("("), Self::parameters)?.and_then(|mut only| only.pop());
        let function = function.named_by(self.word()?);
        self.provided(|go| go.at("["), Self::skip_group)?;
        let function = self.signature(function)?;
        self.grammar.labels.clear();
        self.grammar.receiver = receiver.as_ref().and_then(|it| it.names.first()).map_or("", |name| name.text);
        let body = self.provided(|go| go.at("{"), Self::block);
        self.grammar.receiver = "";
        let function = function.with(Slot::Body, body?).close(self)?;
        Ok(match receiver {
            Some(receiver) => function.extending(self.source_of(&receiver.declared)),
            None => function,
        })
    }

    /// Adds parameters and results to a function.
    pub(super) fn signature(&mut self, mut function: Draft<'s>) -> Parsed<Draft<'s>> {
        for Parameters { names, declared, span } in self.parameters()? {
            function = match names.is_empty() {
                true => function.with(Slot::Param, Draft::new(Kind::Bind, span)),
                false => function.with(Slot::Param, binds(&names, Some(declared))),
            };
        }
        let results = match self.current() {
            _ if self.on_new_line() => Vec::new(),
            "(" => self.parameters()?,
            symbol if self.is(Class::Word) || matches!(symbol, "*" | "[" | "<-") => vec![self.unnamed_parameter()?],
            _ => Vec::new(),
        };
        let is_fallible = results.last().is_some_and(|last| self.slice(last.span.start, last.span.end) == "error");
        Ok(function
            .flag_if(is_fallible, Flags::FALLIBLE)
            .with(Slot::Type, results.first().map(|first| first.declared.clone()))
            .with(Slot::Init, results.into_iter().flat_map(|it| binds(&it.names, Some(it.declared)))))
    }

    fn unnamed_parameter(&mut self) -> Parsed<Parameters<'s>> {
        let start = self.start();
        self.eat("...");
        Ok(Parameters { names: Vec::new(), declared: self.type_name()?, span: self.since(start) })
    }

    /// In `(a, b int)`, only the last shows that `a` is a name and not a type.
    fn parameters(&mut self) -> Parsed<Vec<Parameters<'s>>> {
        let written = self.list("(", ")", |go| {
            let first = go.token;
            let is_over = |go: &Self| require(go.at(",") || go.at(")"));
            match go.attempt(|go| go.unnamed_parameter().and_then(|alone| is_over(go).map(|()| alone))) {
                Some(alone) => Ok((first, false, alone)),
                None => Ok((go.word()?, true, go.unnamed_parameter()?)),
            }
        })?;
        let has_names = written.iter().any(|&(_, is_named, _)| is_named);
        let mut names = Vec::new();
        let group = |(first, is_named, parameters)| {
            names.extend(has_names.then_some(first));
            (is_named || !has_names).then(|| Parameters { names: std::mem::take(&mut names), ..parameters })
        };
        Ok(written.into_iter().filter_map(group).collect())
    }

    fn class(&mut self) -> Parsed<Draft<'s>> {
        let class = self.word()?.leaf(Kind::Class);
        // `[T any]`, where an array would have `[N]` or `[N * 2]`.
        self.attempt(|go| {
            let (open, first) = (go.token, go.peek());
            require(open.text == "[" && first.class == Class::Word)?;
            go.skip_group()?;
            let after_name = go.slice(first.end(), go.last_end).trim_start();
            require(!after_name.starts_with([']', '.', '+', '-', '/', '<', '(']))
        });
        self.eat("=");
        let (flags, member): (_, fn(&mut Self) -> _) = match self.current() {
            "struct" => (Flags::empty(), Self::fields),
            "interface" => (Flags::INTERFACE, Self::requirement),
            _ => return class.with(Slot::Base, self.type_name()?).close(self),
        };
        self.bump();
        let members = self.braced(|go| go.ended(member))?.into_iter();
        let add = |class: Draft<'s>, it: Draft<'s>| {
            class.with(if it.kind == Kind::Type { Slot::Base } else { Slot::Item }, it)
        };
        members.fold(class.flag(flags), add).close(self)
    }

    /// One line of a struct: its fields, or the type that it embeds.
    fn fields(&mut self) -> Parsed<Vec<Draft<'s>>> {
        let embedded = self.attempt(|go| {
            let declared = go.type_name()?;
            require(go.at_end() || go.is(Class::Text)).map(|()| declared)
        });
        let members = match embedded {
            Some(declared) => vec![declared],
            None => binds(&self.separated(",", Self::word)?, Some(self.type_name()?)),
        };
        self.provided(|go| go.is(Class::Text), Self::string)?;
        Ok(members)
    }

    /// One line of an interface: a method, or the first type of a union.
    fn requirement(&mut self) -> Parsed<Vec<Draft<'s>>> {
        if self.is(Class::Word) && !self.at("func") && self.peek().text == "(" {
            let method = self.bump().leaf(Kind::Function);
            return Ok(vec![self.signature(method)?.close(self)?]);
        }
        let mut union = self.separated("|", Self::type_name)?;
        union.truncate(1);
        Ok(union)
    }

    pub(super) fn type_name(&mut self) -> Parsed<Draft<'s>> {
        self.nested(|go| {
            let first = go.token;
            if first.text != "[" {
                go.bump();
            }
            match first.text {
                "*" | "~" => return go.type_name(),
                "(" => return go.until(")", Self::type_name),
                "[" | "map" => go.skip_group()?,
                "<-" => go.expect("chan")?,
                "chan" => _ = go.eat("<-"),
                "struct" | "interface" => {
                    return go.skip_group().map(|()| Draft::new(Kind::Type, go.since(first.start)));
                }
                "func" => {
                    go.signature(first.leaf(Kind::Function))?;
                    return Ok(Draft::new(Kind::Type, go.since(first.start)));
                }
                _ => {
                    require(first.class == Class::Word)?;
                    go.after(".", Self::word)?;
                    let name = go.leaf_since(Kind::Type, first.start);
                    go.provided(|go| go.at("[") && !go.on_new_line() && go.peek().text != "]", Self::skip_group)?;
                    return Ok(name);
                }
            }
            Draft::leaf(Kind::Type, "[]", first.span()).with(Slot::Item, go.type_name()?).close(go)
        })
    }
}

//! ES modules and CommonJS. Both become imports, and declarations at the top of the file.

use std::borrow::Cow;

use super::Script;
use crate::frontend::lexer::{Class, Token};
use crate::frontend::parser::{Parsed, Parser};
use crate::source::Span;
use crate::view::{Draft, Flags, Import, Kind, Slot};

pub(super) fn is_exports(text: &str) -> bool {
    matches!(text, "exports" | "module.exports")
}

fn declare<'s>(name: impl Into<Cow<'s, str>>, value: Draft<'s>, span: Span) -> Draft<'s> {
    let target = Draft::leaf(Kind::Bind, name, span).flag(Flags::HOISTED);
    Draft::new(Kind::Assign, span).with(Slot::Target, target).with(Slot::Value, value)
}

/// `name`, or `name as alias`, in the braces of an import or export.
struct Specifier<'s> {
    name: Token<'s>,
    alias: Option<Token<'s>>,
}

/// A name in this file, and the export that it stands for, if not the whole module.
type Binding<'s> = (&'s str, Option<&'s str>);

impl<'s> Specifier<'s> {
    fn binding(&self) -> Binding<'s> {
        (self.alias.unwrap_or(self.name).text, Some(self.name.text))
    }
}

impl<'s> Parser<'s, Script> {
    fn specifiers(&mut self) -> Parsed<Vec<Specifier<'s>>> {
        self.list("{", "}", |script| {
            if matches!(script.current(), "type" | "typeof") && !matches!(script.peek().text, "," | "}" | "as") {
                script.bump();
            }
            Ok(Specifier { name: script.property_name()?, alias: script.after("as", Self::property_name)? })
        })
    }

    /// Reads the module's name and the rest of the statement, and records what is taken from it.
    fn source(&mut self, bindings: &[Binding], start: u32) -> Parsed<Draft<'s>> {
        let is_required = self.eat("require") && self.eat("(");
        let module = self.string()?.name;
        self.provided(|_| is_required, |script| script.expect(")"))?;
        self.provided(|script| script.eat_on_line("with") || script.eat_on_line("assert"), Self::skip_group)?;
        self.end()?;
        let span = self.since(start);
        self.facts
            .imports
            .extend(bindings.iter().map(|(local, name)| Import::new(local, &module, name.as_slice(), span)));
        Ok(Draft::new(Kind::Opaque, span))
    }

    pub(super) fn import(&mut self) -> Parsed<Draft<'s>> {
        let (start, mut bindings) = (self.bump().start, Vec::new());
        let is_modified = matches!(self.current(), "type" | "typeof" | "defer" | "source");
        if is_modified && !matches!(self.peek().text, "," | "from" | "=") {
            self.bump();
        }
        while !self.is(Class::Text) && !self.at("require") {
            match self.current() {
                "{" => bindings.extend(self.specifiers()?.iter().map(Specifier::binding)),
                "*" => {
                    self.bump();
                    bindings.push((self.expect("as").and_then(|()| self.word())?.text, None));
                }
                _ if self.peek().text == "=" => {
                    bindings.push((self.until("=", Self::word)?.text, None));
                    if !self.at("require") {
                        return Ok(Draft::at(Kind::Opaque, start).with(Slot::Item, self.ended(Self::expression)?));
                    }
                    break;
                }
                _ => bindings.push((self.word()?.text, Some("default"))),
            }
            self.provided(|script| !script.eat(","), |script| script.expect("from"))?;
        }
        self.source(&bindings, start)
    }

    pub(super) fn export(&mut self) -> Parsed<Draft<'s>> {
        let start = self.bump().start;
        if self.at("type") && matches!(self.peek().text, "{" | "*") {
            self.bump();
        }
        match self.current() {
            "*" => {
                self.bump();
                let namespace = self.until("from", |script| script.after("as", Self::property_name))?;
                self.source(&[(namespace.map_or("*", |name| name.text), None)], start)
            }
            "{" => {
                let specifiers = self.specifiers()?;
                if self.eat("from") {
                    return self.source(&Vec::from_iter(specifiers.iter().map(Specifier::binding)), start);
                }
                self.end()?;
                let renamed = specifiers.into_iter().filter_map(|Specifier { name, alias }| {
                    alias.map(|alias| declare(alias.text, name.leaf(Kind::Name), name.span().cover(alias.span())))
                });
                Draft::at(Kind::Opaque, start).with(Slot::Item, renamed).close(self)
            }
            "default" | "=" => self.default_export(start),
            "as" => {
                self.ended(|script| script.expect("as").and_then(|()| script.word()).and_then(|_| script.word()))?;
                Draft::at(Kind::Opaque, start).close(self)
            }
            // `export name from "module"`
            _ if self.peek().text == "from" && !self.at_variables() && !self.at("function") => {
                let name = self.until("from", Self::word)?;
                self.source(&[(name.text, Some("default"))], start)
            }
            _ => self.nested(Self::statement),
        }
    }

    fn default_export(&mut self, start: u32) -> Parsed<Draft<'s>> {
        self.bump();
        if self.at("from") && self.peek().class == Class::Text {
            self.bump();
            return self.source(&[("default", Some("default"))], start);
        }
        let (value, is_declared) = match self.nested(Self::declaration)? {
            Some(declared) => (declared, true),
            None => (self.ended(Self::expression)?, false),
        };
        if !is_declared || value.name.is_empty() {
            return Ok(declare("default", value, self.since(start)));
        }
        let name = Span { start: value.name_at, end: value.name_at + value.name.len() as u32 };
        let alias = declare("default", Draft::leaf(Kind::Name, value.name.clone(), name), name);
        Draft::at(Kind::Opaque, start).with(Slot::Item, [value, alias]).close(self)
    }

    /// The module in `require("module")` or `import("module")`.
    fn required<'d>(&self, call: &'d Draft) -> Option<&'d str> {
        let [callee, module, ..] = call.children.as_slice() else { return None };
        let is_load = call.kind == Kind::Call && matches!(self.source_of(callee), "require" | "import");
        (is_load && module.kind == Kind::Text).then_some(&module.name)
    }

    /// Records `const targets = require(…)` as imports, and says whether it was that.
    pub(super) fn require(&mut self, targets: &[Draft], value: &Draft, start: u32) -> bool {
        let (call, member) = match (value.kind, value.children.first()) {
            (Kind::Field, Some(object)) => (object, Some(&*value.name)),
            _ => (value, None),
        };
        let Some(module) = self.required(call) else { return false };
        for target in targets {
            let keys = target.children.iter().rev().filter(|part| part.slot == Slot::Key).map(|key| &*key.name);
            let members: Vec<_> = member.into_iter().chain(keys).collect();
            self.facts.imports.push(Import::new(&target.name, module, &members, self.since(start)));
        }
        true
    }

    /// What `module.exports = …` or `exports.name = …` exports as.
    pub(super) fn exported_name(&self, target: &Draft<'s>) -> Option<&'s str> {
        let written = self.source_of(target);
        if is_exports(written) {
            return Some("default");
        }
        let (object, _) = written.rsplit_once('.').filter(|_| target.kind == Kind::Name)?;
        is_exports(object.trim_end()).then(|| self.slice(target.name_at, target.name_at + target.name.len() as u32))
    }

    pub(super) fn common_export(&mut self, name: &'s str, value: Draft<'s>, start: u32) -> Draft<'s> {
        let span = self.since(start);
        if let Some(module) = self.required(&value) {
            self.facts.imports.push(Import::new(name, module, &[], span));
        } else if self.source_of(&value) != name {
            return declare(name, value, span);
        }
        Draft::new(Kind::Opaque, span)
    }
}

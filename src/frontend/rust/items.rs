//! Functions, types, constants and `use`.

use super::patterns::parameter;
use super::test_code::marks_a_test;
use super::{Rust, returning, word};
use crate::frontend::InlineTests;
use crate::frontend::lexer::Class;
use crate::frontend::parser::{Parsed, Parser, require};
use crate::limits;
use crate::view::{Draft, Flags, Import, Kind, Slot};

impl<'s> Parser<'s, Rust<'s>> {
    /// Passes over attributes, and says whether they mark test code that is to be left out.
    #[inline]
    pub(super) fn attributes(&mut self) -> Parsed<bool> {
        let mut is_for_tests = false;
        while self.at("#") {
            is_for_tests |= self.attribute()?;
        }
        Ok(is_for_tests)
    }

    /// The same for those that open a file or a module, and are about all of it.
    pub(super) fn inner_attributes(&mut self) -> Parsed<bool> {
        let mut is_for_tests = false;
        while self.at("#") && self.peek().text == "!" {
            is_for_tests |= self.attribute()?;
        }
        Ok(is_for_tests)
    }

    fn attribute(&mut self) -> Parsed<bool> {
        self.bump();
        self.eat("!");
        let start = self.start();
        require(self.at("[")).and_then(|()| self.skip_group())?;
        Ok(self.grammar.tests == InlineTests::Skip && marks_a_test(self.slice(start + 1, self.last_end - 1)))
    }

    /// Whether a statement is an item. Some of their keywords start expressions too.
    pub(super) fn at_item(&self) -> bool {
        match self.current() {
            "fn" | "struct" | "enum" | "trait" | "impl" | "mod" | "use" | "pub" | "extern" | "type" => true,
            "const" | "static" | "unsafe" | "async" => !matches!(self.peek().text, "{" | "|" | "||" | "move"),
            "union" => matches!(self.peek(), next if next.class == Class::Word && !matches!(next.text, "as" | "in")),
            "macro_rules" => self.peek().text == "!",
            _ => false,
        }
    }

    /// Says whether it is wider than the default.
    fn visibility(&mut self) -> Parsed<bool> {
        let is_public = self.eat("pub");
        if is_public && self.at("(") && matches!(self.peek().text, "crate" | "super" | "self" | "in") {
            self.attempt(|rust| rust.skip_group().and_then(|()| require(!matches!(rust.current(), "," | ")"))));
        }
        Ok(is_public)
    }

    /// None for one that the view has no use for.
    pub(super) fn item(&mut self) -> Parsed<Option<Draft<'s>>> {
        let is_for_tests = self.attributes()?;
        if matches!(self.current(), "" | "}") && self.slice(0, self.last_end).ends_with(']') || self.eat(";") {
            return Ok(None);
        }
        self.marked_item(is_for_tests)
    }

    /// An item, from after its attributes.
    pub(super) fn marked_item(&mut self, is_for_tests: bool) -> Parsed<Option<Draft<'s>>> {
        self.visibility()?;
        let mut flags = Flags::empty();
        loop {
            match self.current() {
                "async" => flags |= Flags::ASYNC,
                "const" if matches!(self.peek().text, "fn" | "unsafe" | "async" | "extern" | "trait" | "impl") => {}
                "unsafe" | "extern" => {}
                "default" | "safe" | "auto" if self.peek().class == Class::Word => {}
                _ if self.is(Class::Text) => {}
                _ => break,
            }
            self.bump();
        }
        if is_for_tests {
            return self.skip_item().map(|()| None);
        }
        let outer = (self.grammar.bounds.len(), self.grammar.self_type.clone());
        let item = self.with_header(false, |rust| rust.declaration(flags));
        self.grammar.bounds.truncate(outer.0);
        self.grammar.self_type = outer.1;
        item?.map(|item| item.fit(self)).transpose()
    }

    fn skip_item(&mut self) -> Parsed<()> {
        let needs_semicolon = matches!(self.current(), "const" | "static" | "type" | "use");
        loop {
            let is_last = self.at(";") || self.at("{") && !needs_semicolon;
            self.skip_group()?;
            if is_last {
                return Ok(());
            }
        }
    }

    fn declaration(&mut self, flags: Flags) -> Parsed<Option<Draft<'s>>> {
        Ok(Some(match self.current() {
            "fn" => self.function()?.flag(flags),
            "const" | "static" => self.constant()?,
            "struct" => self.structure()?,
            "enum" => self.class().and_then(|class| self.skip_item().map(|()| class))?,
            "type" => self.alias()?,
            "trait" => self.interface()?,
            "impl" => self.implementation()?,
            "mod" => return self.inline_module(),
            "use" => return self.import().map(|()| None),
            "crate" | "union" | "macro" if self.peek().class == Class::Word => return self.skip_item().map(|()| None),
            // The braces are those of `extern`.
            "macro_rules" | "{" => return self.skip_item().map(|()| None),
            _ => self.path(false).and_then(|path| self.invocation(&path))?,
        }))
    }

    /// An inline module's items join the file's own, and its name stands for the file.
    fn inline_module(&mut self) -> Parsed<Option<Draft<'s>>> {
        let (module, name) = (self.open(Kind::Opaque), self.word()?.text);
        let is_for_tests = |rust: &mut Self| rust.expect("{").and_then(|()| require(rust.inner_attributes()?));
        if self.sees(is_for_tests) {
            return self.skip_group().map(|()| None);
        }
        let members: &[&str] = if self.at("{") { &[] } else { &[name] };
        self.facts.imports.push(Import::new(name, "self", members, module.span));
        self.provided(|rust| !rust.eat(";"), |rust| module.with(Slot::Item, rust.braced(Self::item)?).close(rust))
    }

    fn import(&mut self) -> Parsed<()> {
        let (start, known) = (self.bump().start, self.facts.imports.len());
        self.until(";", |rust| rust.import_tree(&[]))?;
        let span = self.since(start);
        self.facts.imports[known..].iter_mut().for_each(|import| import.span = span);
        Ok(())
    }

    fn import_tree(&mut self, above: &[&'s str]) -> Parsed<()> {
        let mut path = above.to_vec();
        self.eat("::");
        while self.is(Class::Word) && self.peek().text == "::" {
            let segment = self.until("::", Self::word)?.text;
            path.extend((path.len() <= limits::COPIED_NAMES).then_some(segment));
        }
        let is_short = path.len() <= limits::COPIED_NAMES;
        let local = match self.current() {
            "{" => return self.nested(|rust| rust.list("{", "}", |rust| rust.import_tree(&path))).map(drop),
            "*" => Some(self.bump().text),
            _ => {
                path.extend(Some(self.word()?.text).filter(|name| *name != "self"));
                self.after("as", Self::word)?.map(|alias| alias.text).or(path.last().copied())
            }
        };
        if let (Some(local), [module, members @ ..]) = (local.filter(|_| is_short), path.as_slice()) {
            self.facts.imports.push(Import::new(local, module, members, self.token.span()));
        }
        Ok(())
    }

    /// Also the `static ref` of `lazy_static!`.
    fn constant(&mut self) -> Parsed<Draft<'s>> {
        self.bump();
        while self.eat("mut") || self.eat("ref") {}
        let target = word(Kind::Bind, self.word()?).with(Slot::Type, self.after(":", Self::type_name)?);
        let assign = Draft::new(Kind::Assign, target.span).with(Slot::Target, target);
        Ok(assign.with(Slot::Value, self.until(";", |rust| rust.after("=", Self::expression))?))
    }

    /// A keyword, a name and its generic parameters.
    fn class(&mut self) -> Parsed<Draft<'s>> {
        self.bump();
        let class = word(Kind::Class, self.word()?);
        self.generics().map(|()| class)
    }

    fn alias(&mut self) -> Parsed<Draft<'s>> {
        let class = self.class()?;
        self.after(":", Self::traits)?;
        self.where_clause()?;
        let class = class.with(Slot::Base, self.after("=", Self::type_or_traits)?.map(|written| self.bound(written)));
        self.until(";", Self::where_clause).map(|()| class)
    }

    fn structure(&mut self) -> Parsed<Draft<'s>> {
        let (class, mut position) = (self.class()?, 0_usize);
        self.where_clause()?;
        let has_names = self.at("{");
        let field = |rust: &mut Self| {
            rust.attributes()?;
            let is_private = !rust.visibility()?;
            let bind = match has_names {
                true => word(Kind::Bind, rust.until(":", Self::word)?),
                false => Draft::leaf(Kind::Bind, position.to_string(), class.span),
            };
            position += 1;
            let declared = rust.written_type()?;
            rust.after("=", Self::expression)?;
            Ok((bind.flag_if(is_private, Flags::PRIVATE), declared))
        };
        let fields = match self.current() {
            "{" => self.list("{", "}", field)?,
            "(" => self.list("(", ")", field)?,
            _ => Vec::new(),
        };
        self.provided(|_| !has_names, |rust| rust.until(";", Self::where_clause))?;
        Ok(class
            .with(Slot::Item, fields.into_iter().map(|(bind, declared)| bind.with(Slot::Type, self.bound(declared)))))
    }

    fn interface(&mut self) -> Parsed<Draft<'s>> {
        let class = self.class()?.flag(Flags::INTERFACE);
        self.grammar.self_type = class.name.clone();
        let bases = self.provided(|rust| rust.eat(":") || rust.eat("="), Self::traits)?;
        let class = class.with(Slot::Base, bases.into_iter().flat_map(|all| all.children));
        self.where_clause()?;
        let members = if self.eat(";") { Vec::new() } else { self.braced(Self::item)? };
        Ok(class.with(Slot::Item, members.into_iter().filter(|member| member.kind == Kind::Function)))
    }

    fn implementation(&mut self) -> Parsed<Draft<'s>> {
        let keyword = self.bump().span();
        // In `impl <A as B>::C`, the bracket opens the type.
        self.attempt(Self::generics);
        self.eat("const");
        if self.peek().text != "{" {
            self.eat("!");
        }
        let first = self.written_type()?;
        let (base, target) = match self.after("for", Self::written_type)? {
            Some(target) => (Some(first), target),
            None => (None, first),
        };
        self.where_clause()?;
        self.grammar.self_type = self.bound(target).name.rsplit('.').next().unwrap_or_default().to_owned().into();
        let class = Draft::leaf(Kind::Class, self.grammar.self_type.clone(), keyword).flag(Flags::EXTENSION);
        let class = class.with(Slot::Base, base.map(|base| self.bound(base)));
        let members = self.braced(Self::item)?.into_iter();
        Ok(class.with(Slot::Item, members.filter(|member| matches!(member.kind, Kind::Function | Kind::Assign))))
    }

    fn function(&mut self) -> Parsed<Draft<'s>> {
        let (keyword, function) = (self.bump().span(), word(Kind::Function, self.word()?));
        self.generics()?;
        let input = |rust: &mut Self| {
            rust.attributes()?;
            if rust.attempt(Self::receiver).is_some() {
                return Ok(None);
            }
            // Before 2018, a trait's method could leave the name out.
            let unnamed = || Draft::new(Kind::Bind, keyword);
            let named = rust.attempt(|rust| rust.until(":", |rust| rust.pattern(unnamed())));
            Ok(Some((parameter(named.unwrap_or_else(unnamed)), rust.written_type()?)))
        };
        let (inputs, result) = (self.list("(", ")", input)?, self.after("->", Self::written_type)?);
        self.where_clause()?;
        let parameters =
            inputs.into_iter().flatten().map(|(bind, declared)| bind.with(Slot::Type, self.bound(declared)));
        let (function, result) = (function.with(Slot::Param, parameters), result.map(|result| self.bound(result)));
        let body = self.provided(|rust| !rust.eat(";"), Self::block)?;
        let body = body.map(|body| if result.is_some() { returning(body) } else { body });
        let function = function.flag_if(result.as_ref().is_some_and(|it| it.name.ends_with("Result")), Flags::FALLIBLE);
        Ok(function.with(Slot::Type, result).with(Slot::Body, body))
    }

    fn receiver(&mut self) -> Parsed<()> {
        self.eat("&");
        self.lifetime();
        self.eat("mut");
        self.expect("self")?;
        self.after(":", Self::written_type)?;
        require(!self.at("::"))
    }
}

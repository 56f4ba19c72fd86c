//! The types of TypeScript and Flow. The view keeps names, arguments, arrays and unions; the rest is passed over.

use super::{Position, Script};
use crate::frontend::lexer::Class;
use crate::frontend::parser::{Parsed, Parser, require};
use crate::view::{Draft, Kind, Slot};

impl<'s> Parser<'s, Script> {
    /// `: Type`, if it is there.
    pub(super) fn annotation(&mut self) -> Parsed<Option<Draft<'s>>> {
        self.provided(|script| script.eat(":") && !script.at("%"), Self::type_name)
    }

    pub(super) fn type_arguments(&mut self) -> Parsed<Vec<Draft<'s>>> {
        self.inside(|script| script.angled(Self::type_name))
    }

    pub(super) fn type_parameters(&mut self) -> Parsed<()> {
        let parameter = |script: &mut Self| {
            while matches!(script.current(), "const" | "in" | "out" | "+" | "-") && script.peek().class == Class::Word {
                script.bump();
            }
            script.word()?;
            script.provided(|script| script.eat("extends") || script.eat(":"), Self::type_name)?;
            script.after("=", Self::type_name)
        };
        self.provided(|script| script.at("<"), |script| script.inside(|script| script.angled(parameter))).map(drop)
    }

    pub(super) fn type_name(&mut self) -> Parsed<Draft<'s>> {
        self.nested(|script| {
            let (start, first) = (script.start(), script.combination("|")?);
            let is_flow_function = script.at("=>") && script.grammar.position != Position::BeforeArrow;
            if is_flow_function || !script.on_new_line() && script.at("is") {
                script.bump();
                script.type_name()?;
            } else if script.attempt(Self::condition_of_type).is_some() {
                script.until(":", |script| script.inside(Self::type_name))?;
                script.type_name()?;
            } else {
                return Ok(first);
            }
            Draft::at(Kind::Type, start).close(script)
        })
    }

    /// The `extends B ?` of a conditional type.
    fn condition_of_type(&mut self) -> Parsed<()> {
        self.expect("extends")?;
        self.until("?", |script| script.inside(|script| script.combination("|"))).map(drop)
    }

    /// A union, or with `&` an intersection.
    fn combination(&mut self, symbol: &str) -> Parsed<Draft<'s>> {
        let part = |script: &mut Self| if symbol == "|" { script.combination("&") } else { script.array_type() };
        let start = self.start();
        self.eat(symbol);
        let first = part(self)?;
        match self.after(symbol, |script| script.separated(symbol, part))? {
            Some(rest) => Draft::at(Kind::Type, start).with(Slot::Item, first).with(Slot::Item, rest).close(self),
            None => Ok(first),
        }
    }

    fn array_type(&mut self) -> Parsed<Draft<'s>> {
        let (start, mut element) = (self.start(), self.nested(Self::primary_type)?);
        while self.at("[") && !self.on_new_line() {
            let is_array = self.peek().text == "]";
            self.skip_group()?;
            let outer = Draft::leaf(Kind::Type, if is_array { "[]" } else { "" }, self.since(start));
            element = outer.with(Slot::Item, is_array.then_some(element)).close(self)?;
        }
        Ok(element)
    }

    fn primary_type(&mut self) -> Parsed<Draft<'s>> {
        let start = self.start();
        match (self.token.class, self.current()) {
            (_, "?") => return self.expect("?").and_then(|()| self.array_type()),
            (_, "(") if let Some(inner) = self.attempt(Self::bracketed_type) => return Ok(inner),
            (_, "(" | "<" | "new") => self.function_type()?,
            (_, "abstract") if self.peek().text == "new" => self.function_type()?,
            (_, "this") if self.peek().text == "." => return self.named_type(),
            (_, "{" | "[")
            | (Class::Text | Class::Number, _)
            | (_, "*" | "null" | "undefined" | "true" | "false" | "this") => {
                self.skip_group()?;
            }
            (Class::Template, _) => _ = self.template(Self::type_name)?,
            (_, "-") => _ = self.expect("-").and_then(|()| self.take(Class::Number))?,
            (_, "typeof" | "keyof" | "readonly" | "unique" | "asserts" | "infer") if self.at_type_operator() => {
                let is_inferred = self.bump().text == "infer";
                self.array_type()?;
                self.attempt(|script| {
                    require(is_inferred && script.eat("extends"))?;
                    script.combination("|").and_then(|_| require(!script.at("?")))
                });
            }
            (_, "import") => {
                self.bump();
                self.skip_group()?;
                self.after(".", Self::named_type)?;
                self.provided(|script| script.at("<"), Self::type_arguments)?;
            }
            _ => return self.named_type(),
        }
        Draft::at(Kind::Type, start).close(self)
    }

    fn at_type_operator(&self) -> bool {
        let next = self.peek();
        next.class == Class::Word || matches!(next.text, "(" | "[" | "{" | "`")
    }

    fn named_type(&mut self) -> Parsed<Draft<'s>> {
        let start = self.start();
        self.word()?;
        while self.after(".", Self::word)?.is_some() {}
        let name = self.leaf_since(Kind::Type, start);
        let arguments =
            self.provided(|it| matches!(it.current(), "<" | "<<") && !it.on_new_line(), Self::type_arguments)?;
        name.with(Slot::Item, arguments.unwrap_or_default()).close(self)
    }

    /// `(Type)`, unless it is the parameter of a function type.
    fn bracketed_type(&mut self) -> Parsed<Draft<'s>> {
        self.expect("(")?;
        let inner = self.until(")", |script| script.inside(Self::type_name))?;
        require(!self.at("=>") || self.grammar.position == Position::BeforeArrow).map(|()| inner)
    }

    fn function_type(&mut self) -> Parsed<()> {
        self.eat("abstract");
        self.eat("new");
        self.type_parameters()?;
        require(self.at("("))?;
        self.until("=>", Self::skip_group)?;
        self.type_name().map(drop)
    }
}

//! Rust: statements.

mod expressions;
mod items;
mod macros;
mod patterns;
mod test_code;
mod types;

use std::borrow::Cow;
use std::sync::Arc;

pub use self::test_code::before_test_modules;
use super::lexer::{Class, Token};
use super::parser::{Grammar, Parsed, Parser, Stuck, require};
use super::{InlineTests, ParseError};
use crate::language::Language;
use crate::source::Source;
use crate::view::{Draft, Facts, Flags, Kind, Slot, View};

pub fn lower(source: &Arc<Source>, tests: InlineTests) -> Result<View, ParseError> {
    let grammar = Rust { tests, self_type: "".into(), bounds: Vec::new(), macro_depth: 0, in_header: false };
    let mut rust = Parser::new(super::live_text(&source.text, Language::Rust, tests), grammar, Facts::default());
    // A cargo script's front matter.
    if let Some((_, code)) = rust.rest(rust.start()).strip_prefix("---").and_then(|rest| rest.split_once("\n---")) {
        rust.seek((rust.text.len() - code.len()) as u32);
    }
    if rust.attempt(Parser::inner_attributes) == Some(true) {
        rust.seek(rust.text.len() as u32);
    }
    rust.module(source, Parser::<Rust>::item)
}

struct Rust<'s> {
    tests: InlineTests,
    /// What `Self` stands for.
    self_type: Cow<'s, str>,
    /// The generic parameters in scope, each with the traits that bound it.
    bounds: Vec<(Cow<'s, str>, Draft<'s>)>,
    macro_depth: usize,
    /// Between `if`, `match`, `while` or `in` and its block, where `T {` does not open a literal.
    in_header: bool,
}

impl Grammar for Rust<'_> {
    const LANGUAGE: Language = Language::Rust;

    /// A macro's body is tried as one syntax after another, so each must fit whole or not at all.
    fn recovers(&self) -> bool {
        self.macro_depth == 0
    }
}

/// A name, as a node.
fn word(kind: Kind, name: Token<'_>) -> Draft<'_> {
    Draft::leaf(kind, name.text.trim_start_matches("r#"), name.span())
}

/// Makes a body's tail expression an explicit return.
fn returning(mut body: Draft<'_>) -> Draft<'_> {
    if body.kind != Kind::Block {
        return body.returned();
    }
    let yields = body.flags.contains(Flags::YIELDS);
    let tail = body.children.pop_if(|tail| yields && tail.kind != Kind::Loop);
    body.flags.remove(Flags::YIELDS);
    body.with(Slot::Item, tail.map(Draft::returned))
}

impl<'s> Draft<'s> {
    /// Stretches the node's span over its children. A type may be written elsewhere, as a bound.
    fn fit(mut self, rust: &mut Parser<'s, Rust<'s>>) -> Parsed<Self> {
        let written = self.children.iter().filter(|child| child.kind != Kind::Type);
        self.span = written.fold(self.span, |span, child| span.cover(child.span));
        self.within_limit(rust)
    }
}

impl<'s> Parser<'s, Rust<'s>> {
    fn with_header<T>(&mut self, in_header: bool, part: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = std::mem::replace(&mut self.grammar.in_header, in_header);
        let part = part(self);
        self.grammar.in_header = outer;
        part
    }

    /// Takes a lifetime or a label, and gives its name.
    fn lifetime(&mut self) -> Option<&'s str> {
        let name = self.current().strip_prefix('\'').filter(|_| self.is(Class::Word))?;
        self.bump();
        Some(name)
    }

    fn block(&mut self) -> Parsed<Draft<'s>> {
        let (block, mut yields) = (Draft::at(Kind::Block, self.start()), false);
        let statements = self.with_header(false, |rust| rust.braced(|rust| rust.statement(&mut yields)))?;
        block.flag_if(yields, Flags::YIELDS).with(Slot::Item, statements).close(self)
    }

    /// `yields` is set to whether the statement could be the value of its block.
    fn statement(&mut self, yields: &mut bool) -> Parsed<impl Iterator<Item = Draft<'s>> + use<'s>> {
        *yields = false;
        let is_for_tests = self.attributes()?;
        let (first, second) = match self.current() {
            ";" => self.expect(";").map(|()| (None, None))?,
            // Only an inner attribute came before it.
            "}" => (None, None),
            "let" => self.local().map(|(assign, otherwise)| (Some(assign), otherwise))?,
            _ if self.at_item() => (self.marked_item(is_for_tests)?, None),
            _ => {
                let (expression, is_complete) = self.leading_expression()?;
                *yields = !self.eat(";");
                require(!*yields || is_complete || matches!(self.current(), "}" | ")" | "]"))?;
                (Some(expression), None)
            }
        };
        Ok(first.into_iter().chain(second))
    }

    /// `let … else` becomes the `let`, then a branch on its pattern.
    fn local(&mut self) -> Parsed<(Draft<'s>, Option<Draft<'s>>)> {
        let assign = self.open(Kind::Assign);
        let assign = self.typed_pattern(assign, Self::pattern)?.with(Slot::Value, self.after("=", Self::expression)?);
        let otherwise = |rust: &mut Self| {
            let branch = rust.open(Kind::Branch);
            let patterns = assign.children.iter().filter(|part| part.slot == Slot::Pattern).cloned();
            let test = Draft::new(Kind::Assign, branch.span).with(Slot::Pattern, patterns);
            branch.with(Slot::Test, test).with(Slot::Else, rust.block()?).fit(rust)
        };
        let otherwise = self.provided(|rust| rust.at("else"), otherwise)?;
        self.expect(";")?;
        Ok((assign.fit(self)?, otherwise))
    }

    fn header(&mut self) -> Parsed<Draft<'s>> {
        self.with_header(true, Self::expression)
    }

    /// An expression that ends in a block of its own; none if no such one starts here.
    fn compound(&mut self) -> Parsed<Option<Draft<'s>>> {
        let label = self.attempt(|rust| rust.lifetime().filter(|_| rust.eat(":")).ok_or(Stuck));
        let repetition = match self.current() {
            "{" => return self.block().map(Some),
            "unsafe" | "const" | "try" if self.peek().text == "{" => {
                self.bump();
                return self.block().map(Some);
            }
            "if" => return self.branch().map(Some),
            "match" => return self.choice().map(Some),
            "loop" => self.open(Kind::Loop),
            "while" => self.open(Kind::Loop).with(Slot::Test, self.header()?),
            "for" if self.peek().text != "<" => {
                let head = self.open(Kind::Loop);
                self.until("in", |rust| rust.pattern(head))?.with(Slot::Source, self.header()?)
            }
            _ => return require(label.is_none()).map(|()| None),
        };
        repetition.labelled(label.unwrap_or_default()).with(Slot::Body, self.block()?).fit(self).map(Some)
    }

    fn branch(&mut self) -> Parsed<Draft<'s>> {
        let branch = self.open(Kind::Branch).with(Slot::Test, self.header()?).with(Slot::Then, self.block()?);
        let otherwise = |rust: &mut Self| if rust.at("if") { rust.nested(Self::branch) } else { rust.block() };
        branch.with(Slot::Else, self.after("else", otherwise)?).fit(self)
    }

    fn choice(&mut self) -> Parsed<Draft<'s>> {
        let head = self.open(Kind::Match).with(Slot::Test, self.header()?);
        let arm = |rust: &mut Self| {
            rust.attributes()?;
            rust.before("}", |rust| {
                let arm = rust.pattern(Draft::at(Kind::Arm, rust.start()))?;
                let arm = arm.with(Slot::Test, rust.after("if", Self::expression)?);
                rust.arm_body(arm)
            })
        };
        head.with(Slot::Item, self.with_header(false, |rust| rust.braced(arm))?).close(self)
    }

    /// Adds `=> body,`.
    fn arm_body(&mut self, arm: Draft<'s>) -> Parsed<Draft<'s>> {
        self.expect("=>")?;
        self.attributes()?;
        let (body, is_complete) = self.leading_expression()?;
        require(self.eat(",") || is_complete || matches!(self.current(), "}" | ")" | "]"))?;
        arm.with(Slot::Body, body).fit(self)
    }
}

//! JavaScript, with TypeScript, Flow and JSX: statements.
//!
//! One grammar reads them all. Types are taken in any file, except where plain JavaScript would mean something else.

mod classes;
mod declarations;
mod expressions;
mod literals;
mod markup;
mod modules;
mod types;

use std::borrow::Cow;
use std::sync::Arc;

use super::lexer::Class;
use super::parser::{Grammar, Parsed, Parser, require};
use super::{ParseError, component};
use crate::language::Language;
use crate::paths;
use crate::source::Source;
use crate::view::{Draft, Facts, Flags, Kind, Slot, View};

pub fn lower(source: &Arc<Source>) -> Result<View, ParseError> {
    let (mut text, mut script) = (Cow::Borrowed(source.text.as_str()), Script::default());
    match paths::extension(&source.path).as_str() {
        "js" | "mjs" | "cjs" | "jsx" => (script.has_jsx, script.is_typed) = (true, text.contains("@flow")),
        "tsx" => (script.has_jsx, script.is_typed) = (true, true),
        "vue" | "svelte" => {
            let scripts = component::scripts(&source.text);
            (text, script.has_jsx, script.is_typed) = (Cow::Owned(scripts.text), scripts.has_jsx, true);
        }
        _ => script.is_typed = true,
    }
    let facts = Facts { has_markup: matches!(text, Cow::Owned(_)), falls_through: true, ..Facts::default() };
    Parser::new(&text, script, facts).module(source, Parser::<Script>::statement)
}

#[derive(Default)]
struct Script {
    /// An operand that starts with `<` is an element, and not a cast.
    has_jsx: bool,
    /// `f<a>(b)` is a call, and not two comparisons.
    is_typed: bool,
    position: Position,
}

/// Where an expression stands, as far as that changes how it is read. Any bracket resets it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Position {
    #[default]
    Anywhere,
    /// First in `for (…)`, where `in` is not an operator.
    LoopHead,
    /// After `?` or `case`, where `(a) : b => c` need not be an arrow function with a result type.
    BeforeColon,
    /// The result type of an arrow function, where Flow's `A => B` is not a type.
    BeforeArrow,
}

impl Grammar for Script {
    const LANGUAGE: Language = Language::JavaScript;
}

impl<'s> Parser<'s, Script> {
    fn standing<T>(&mut self, position: Position, part: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = std::mem::replace(&mut self.grammar.position, position);
        let part = part(self);
        self.grammar.position = outer;
        part
    }

    fn inside<T>(&mut self, part: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.standing(Position::Anywhere, part)
    }

    fn at_end(&self) -> bool {
        self.on_new_line() || matches!(self.current(), ";" | "}" | "")
    }

    /// A `;`, or a place where one is implied.
    fn end(&mut self) -> Parsed<()> {
        require(self.eat(";") || self.at_end())
    }

    fn ended<T>(&mut self, part: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let part = part(self)?;
        self.end().map(|()| part)
    }

    /// Whether a word follows on the same line, which makes a keyword of `type`, `namespace` and their like.
    fn leads_a_name(&self) -> bool {
        let next = self.peek();
        next.class == Class::Word && next.indent.is_none() && !matches!(next.text, "in" | "instanceof" | "as" | "of")
    }

    fn block(&mut self) -> Parsed<Draft<'s>> {
        let block = Draft::at(Kind::Block, self.start());
        block.with(Slot::Item, self.inside(|script| script.braced(Self::statement))?).close(self)
    }

    fn body(&mut self) -> Parsed<Draft<'s>> {
        self.nested(Self::statement)
    }

    fn condition(&mut self) -> Parsed<Draft<'s>> {
        self.expect("(")?;
        self.until(")", |script| script.inside(Self::expressions))
    }

    fn statement(&mut self) -> Parsed<Draft<'s>> {
        let statement = match self.current() {
            "{" => return self.block(),
            ";" => self.open(Kind::Opaque),
            "if" => {
                let branch = self.open(Kind::Branch).with(Slot::Test, self.condition()?).with(Slot::Then, self.body()?);
                branch.with(Slot::Else, self.after("else", Self::body)?)
            }
            "while" => without_empty_parts(
                self.open(Kind::Loop).with(Slot::Test, self.condition()?).with(Slot::Body, self.body()?),
            ),
            "do" => {
                let (repetition, body) = (self.open(Kind::Loop), self.until("while", Self::body)?);
                let repetition = repetition.with(Slot::Test, self.condition()?).with(Slot::Body, body);
                self.eat(";");
                repetition
            }
            "for" => without_empty_parts(self.loop_head()?.with(Slot::Body, self.body()?)),
            "switch" => {
                let head = self.open(Kind::Match).flag(Flags::CATCHES_BREAK).with(Slot::Test, self.condition()?);
                head.with(Slot::Item, self.braced(Self::arm)?)
            }
            "try" => {
                let attempt = self.open(Kind::Try).with(Slot::Body, self.block()?);
                let attempt = attempt.with(Slot::Handler, self.provided(|script| script.at("catch"), Self::handler)?);
                attempt.with(Slot::Finally, self.after("finally", Self::block)?)
            }
            "return" | "throw" => {
                let exit = self.open(if self.at("return") { Kind::Return } else { Kind::Throw });
                exit.with(Slot::Value, self.ended(|it| it.provided(|it| !it.at_end(), Self::expressions))?)
            }
            "break" | "continue" => {
                let jump = self.open(if self.at("break") { Kind::Break } else { Kind::Continue });
                let label = self.ended(|it| it.provided(|it| !it.at_end(), Self::word))?;
                label.into_iter().fold(jump, Draft::named_by)
            }
            "with" => self.open(Kind::Opaque).with(Slot::Item, self.condition()?).with(Slot::Item, self.body()?),
            "import" if !matches!(self.peek().text, "(" | ".") => self.import()?,
            "export" => return self.export(),
            _ if let Some(declaration) = self.declaration()? => return Ok(declaration),
            _ if self.is(Class::Word) && self.peek().text == ":" => {
                let label = self.until(":", Self::word)?;
                return Ok(self.body()?.labelled(label.text));
            }
            _ => return self.ended(Self::expressions),
        };
        statement.close(self)
    }

    fn loop_head(&mut self) -> Parsed<Draft<'s>> {
        let head = self.open(Kind::Loop);
        self.eat("await");
        self.expect("(")?;
        if let Some(elements) = self.attempt(Self::loop_targets) {
            return Ok(head.with(Slot::Target, elements).with(Slot::Source, self.until(")", Self::expressions)?));
        }
        let part = |script: &mut Self, end| script.until(end, |script| script.before(end, Self::expressions));
        let first = match self.at_variables() {
            true => Some(self.variables()?),
            false => self.before(";", |script| script.standing(Position::LoopHead, Self::expressions))?,
        };
        // `for (a.b of c)`
        if self.eat("of") || self.eat("in") {
            return Ok(head.with(Slot::Source, self.until(")", Self::expressions)?));
        }
        require(self.slice(0, self.last_end).ends_with(';') || self.eat(";"))?;
        Ok(head.with(Slot::Init, first).with(Slot::Test, part(self, ";")?).with(Slot::Update, part(self, ")")?))
    }

    /// What comes up to and with `of` or `in`.
    fn loop_targets(&mut self) -> Parsed<Vec<Draft<'s>>> {
        if self.at_variables() {
            self.eat("await");
            self.bump();
        }
        let targets = self.pattern()?;
        self.annotation()?;
        require(self.eat("of") || self.eat("in")).map(|()| targets)
    }

    fn arm(&mut self) -> Parsed<Draft<'s>> {
        let start = self.start();
        let compared = self.after("case", |script| script.standing(Position::BeforeColon, Self::expressions))?;
        require((compared.is_some() || self.eat("default")) && self.eat(":"))?;
        let statements = self.items(|script| matches!(script.current(), "case" | "default" | "}"), Self::statement)?;
        let body = Draft::at(Kind::Block, start).with(Slot::Item, statements).close(self)?;
        Draft::at(Kind::Arm, start).with(Slot::Pattern, compared).with(Slot::Body, body).close(self)
    }

    fn handler(&mut self) -> Parsed<Draft<'s>> {
        let arm = self.open(Kind::Arm);
        let caught = |script: &mut Self| script.pattern().and_then(|names| script.annotation().map(|_| names));
        let caught = self.after("(", |script| script.until(")", caught))?;
        arm.with(Slot::Target, caught.unwrap_or_default()).with(Slot::Body, self.block()?).close(self)
    }
}

fn without_empty_parts(mut repetition: Draft<'_>) -> Draft<'_> {
    repetition.children.retain(|part| part.kind != Kind::Opaque || !part.children.is_empty());
    repetition
}

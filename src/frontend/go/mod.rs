//! Go: statements.

mod declarations;
mod expressions;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::ParseError;
use super::lexer::Class;
use super::parser::{Grammar, Parsed, Parser, assignment_operator, require};
use crate::language::Language;
use crate::source::Source;
use crate::view::{Draft, Facts, Flags, Kind, Slot, View};

pub fn lower(source: &Arc<Source>) -> Result<View, ParseError> {
    let facts = Facts { structural_interfaces: true, ..Facts::default() };
    Parser::new(&source.text, Go::default(), facts).module(source, |go| go.ended(Parser::<Go>::declaration))
}

#[derive(Default)]
struct Go<'s> {
    receiver: &'s str,
    /// The labels that have been met in the declared function that is being read.
    labels: FxHashMap<&'s str, Label>,
    /// Between `if`, `for` or `switch` and its block, where `T {` does not open a literal.
    in_header: bool,
}

impl Grammar for Go<'_> {
    const LANGUAGE: Language = Language::Go;
}

struct Label {
    at: u32,
    /// A `goto` jumps back to it.
    repeats: bool,
}

impl<'s> Parser<'s, Go<'s>> {
    /// Whether the statement, field or specification is over.
    fn at_end(&self) -> bool {
        self.on_new_line() || matches!(self.current(), ";" | "}" | ")" | "")
    }

    fn ended<T>(&mut self, part: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let part = part(self)?;
        require(self.at_end())?;
        while self.eat(";") {}
        Ok(part)
    }

    fn with_header<T>(&mut self, in_header: bool, part: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = std::mem::replace(&mut self.grammar.in_header, in_header);
        let part = part(self);
        self.grammar.in_header = outer;
        part
    }

    fn block(&mut self) -> Parsed<Draft<'s>> {
        let start = self.start();
        let statements = self.with_header(false, |go| go.braced(|go| go.ended(Self::statement)))?;
        self.block_of(statements, start)
    }

    /// From a label that is jumped back to, the rest of the block becomes a loop that ends in a `break`.
    fn block_of(&mut self, mut statements: Vec<Draft<'s>>, start: u32) -> Parsed<Draft<'s>> {
        let heads = self.grammar.labels.iter().filter(|(_, label)| label.repeats && label.at > start);
        if let Some((at, name)) = heads.map(|(&name, label)| (label.at, name)).min() {
            self.grammar.labels.values_mut().for_each(|label| label.repeats &= label.at < start);
            let span = self.since(at);
            let rest = statements.split_off(statements.partition_point(|statement| statement.span.end <= at));
            let body = Draft::new(Kind::Block, span).with(Slot::Item, rest);
            let body = body.with(Slot::Item, Draft::at(Kind::Break, span.end));
            statements.push(Draft::new(Kind::Loop, span).labelled(name).with(Slot::Body, body));
        }
        Draft::at(Kind::Block, start).with(Slot::Item, statements).close(self)
    }

    fn statement(&mut self) -> Parsed<Draft<'s>> {
        match self.current() {
            "var" | "const" | "type" => self.declaration(),
            "{" => self.block(),
            "if" => self.branch(),
            "for" => self.repetition(),
            "switch" | "select" => self.choice(),
            "go" | "defer" => {
                let flag = if self.bump().text == "go" { Flags::DETACHED } else { Flags::DEFERRED };
                Ok(self.expression()?.flag(flag))
            }
            "return" => {
                let exit = self.open(Kind::Return);
                exit.with(Slot::Value, self.provided(|go| !go.at_end(), Self::expressions)?).close(self)
            }
            "break" | "continue" | "goto" => self.jump(),
            "fallthrough" => Ok(self.open(Kind::Opaque)),
            ";" => Ok(Draft::new(Kind::Opaque, self.token.span())),
            _ if self.is(Class::Word) && self.peek().text == ":" => self.labelled(),
            _ => self.simple_statement(),
        }
    }

    fn labelled(&mut self) -> Parsed<Draft<'s>> {
        let label = self.until(":", Self::word)?;
        self.spend(self.grammar.labels.len());
        self.grammar.labels.insert(label.text, Label { at: label.start, repeats: false });
        match self.current() {
            "}" | "case" | "default" => Ok(Draft::new(Kind::Opaque, self.since(label.start))),
            _ => Ok(self.nested(Self::statement)?.labelled(label.text)),
        }
    }

    /// A `goto` goes round again if its label came before it, and otherwise leaves.
    fn jump(&mut self) -> Parsed<Draft<'s>> {
        let keyword = self.bump();
        let name = self.provided(|go| !go.at_end(), Self::word)?.map_or("", |label| label.text);
        let earlier = self.grammar.labels.get_mut(name).filter(|_| keyword.text == "goto");
        let goes_round = earlier.map(|label| label.repeats = true).is_some() || keyword.text == "continue";
        Ok(Draft::leaf(if goes_round { Kind::Continue } else { Kind::Break }, name, self.since(keyword.start)))
    }

    /// A `goto` to a later label in the same loop does not leave it.
    fn keep_jumps_inside(&self, node: &mut Draft<'s>) {
        if node.kind == Kind::Break && self.grammar.labels.get(&*node.name).is_some_and(|it| it.at > node.span.start) {
            node.kind = Kind::Continue;
        }
        node.children.iter_mut().filter(|child| child.kind != Kind::Loop).for_each(|it| self.keep_jumps_inside(it));
    }

    /// An assignment, a send or an expression. `a, b := range c` is the `Loop` that it is the head of.
    fn simple_statement(&mut self) -> Parsed<Draft<'s>> {
        let start = self.start();
        let mut left = self.separated(",", Self::expression)?;
        let symbol = if self.on_new_line() { "" } else { self.current() };
        if let Some(operator) = assignment_operator(symbol) {
            self.bump();
            if operator == ":" {
                left.iter_mut().for_each(|name| *name = Draft::leaf(Kind::Bind, self.source_of(name), name.span));
            }
            if self.eat("range") {
                return Ok(Draft::at(Kind::Loop, start)
                    .with(Slot::Target, left)
                    .with(Slot::Source, self.expression()?));
            }
            let assignment = Draft::assignment(operator.trim_start_matches(':'), start).with(Slot::Target, left);
            return assignment.with(Slot::Value, self.expressions()?).close(self);
        }
        require(left.len() == 1)?;
        let only = left.remove(0);
        match symbol {
            "<-" => {
                self.bump();
                Draft::at(Kind::Send, start).with(Slot::Object, only).with(Slot::Value, self.expression()?).close(self)
            }
            "++" | "--" => {
                self.bump();
                Ok(only.stepped(if symbol == "++" { "+" } else { "-" }, self.since(start)))
            }
            _ => Ok(only),
        }
    }

    /// `init; test`, either of which may be missing, as the parts of `node`.
    fn header(&mut self, node: Draft<'s>) -> Parsed<Draft<'s>> {
        self.with_header(true, |go| {
            let first = go.provided(|go| !go.at(";") && !go.at("{"), Self::simple_statement)?;
            if go.eat(";") || go.on_new_line() && !go.at("{") {
                let test = go.provided(|go| !go.at(";") && !go.at("{"), Self::simple_statement)?;
                return Ok(node.with(Slot::Init, first).with(Slot::Test, test));
            }
            Ok(node.with(Slot::Test, first))
        })
    }

    fn branch(&mut self) -> Parsed<Draft<'s>> {
        let branch = self.open(Kind::Branch);
        let branch = self.header(branch)?.with(Slot::Then, self.block()?);
        branch.with(Slot::Else, self.after("else", |go| go.nested(Self::statement))?).close(self)
    }

    fn repetition(&mut self) -> Parsed<Draft<'s>> {
        let (bare, labels) = (self.open(Kind::Loop), self.grammar.labels.len());
        let mut head = match self.after("range", |go| go.with_header(true, Self::expression))? {
            Some(source) => bare.with(Slot::Source, source),
            None => self.header(bare)?,
        };
        if let Some(range) = head.children.pop_if(|test| test.kind == Kind::Loop) {
            head = Draft { span: head.span, ..range };
        } else if self.eat(";") {
            head = head.with(Slot::Update, self.with_header(true, |go| go.before("{", Self::simple_statement))?);
        }
        let mut body = self.block()?;
        if self.grammar.labels.len() > labels {
            self.keep_jumps_inside(&mut body);
        }
        head.with(Slot::Body, body).close(self)
    }

    fn choice(&mut self) -> Parsed<Draft<'s>> {
        let kind = if self.at("select") { Kind::Select } else { Kind::Match };
        let head = self.open(kind).flag(Flags::CATCHES_BREAK);
        let mut head = self.header(head)?;
        // `switch name := value.(type)` tests the value.
        let guard = head.children.pop_if(|test| test.slot == Slot::Test && self.source_of(test).ends_with("(type)"));
        let is_by_type = guard.is_some();
        let subject =
            std::iter::successors(guard.as_ref(), |node| node.children.last()).find(|it| it.kind == Kind::Cast);
        let head = head.with(Slot::Test, subject.and_then(|cast| cast.children.last()).cloned());
        let compared =
            if head.children.iter().any(|part| part.slot == Slot::Test) { Slot::Pattern } else { Slot::Test };
        let arm = |go: &mut Self| {
            let arm = Draft::at(Kind::Arm, go.start());
            let test = match go.bump().text {
                "default" => None,
                "case" if is_by_type => go.separated(",", Self::type_name).map(|_| None)?,
                "case" if kind == Kind::Select => Some(go.simple_statement()?),
                other => require(other == "case").and_then(|()| go.expressions()).map(Some)?,
            };
            go.expect(":")?;
            let is_over = |go: &Self| matches!(go.current(), "case" | "default" | "}");
            let statements = go.items(is_over, |go| go.ended(Self::statement))?;
            let body = go.block_of(statements, arm.span.start)?;
            arm.with(compared, test).with(Slot::Body, body).close(go)
        };
        head.with(Slot::Item, self.with_header(false, |go| go.braced(arm))?).close(self)
    }
}

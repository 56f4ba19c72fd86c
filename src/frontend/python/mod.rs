//! Python 3, and the statements of Python 2.

mod declarations;
mod expressions;
mod strings;

use std::sync::Arc;

use super::ParseError;
use super::lexer::Class;
use super::parser::{Grammar, Parsed, Parser, assignment_operator, require};
use crate::language::Language;
use crate::limits;
use crate::source::Source;
use crate::view::{Draft, Facts, Flags, Kind, Slot, View};

pub fn lower(source: &Arc<Source>) -> Result<View, ParseError> {
    Parser::new(&source.text, Python::default(), Facts::default()).module(source, Parser::<Python>::statement)
}

#[derive(Default)]
struct Python<'s> {
    /// What the enclosing method calls `self`.
    receiver: &'s str,
    /// Names that the current function declared `global` or `nonlocal`.
    outer_names: Vec<&'s str>,
    in_class: bool,
    /// Line breaks mean nothing here.
    in_brackets: bool,
}

impl Grammar for Python<'_> {
    const LANGUAGE: Language = Language::Python;
}

/// A longer chain of `elif`s becomes a list of branches, since each link would be a level of the tree.
const LONGEST_CHAIN: usize = limits::NESTING / 16;

impl<'s> Parser<'s, Python<'s>> {
    /// The current token, unless it belongs to the next statement.
    fn next(&self) -> &'s str {
        if self.on_new_line() && !self.grammar.in_brackets { "" } else { self.current() }
    }

    fn eat_next(&mut self, text: &str) -> bool {
        self.next() == text && self.eat(text)
    }

    /// Reads `part` if `lead` comes first, within the statement.
    fn then<T>(&mut self, lead: &str, part: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<Option<T>> {
        self.provided(|python| python.eat_next(lead), part)
    }

    fn in_brackets<T>(&mut self, part: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = std::mem::replace(&mut self.grammar.in_brackets, true);
        let part = part(self);
        self.grammar.in_brackets = outer;
        part
    }

    /// `:` and the statements that it governs, for a clause that is indented by `indent`.
    fn suite(&mut self, indent: u32) -> Parsed<Draft<'s>> {
        self.expect(":")?;
        let (block, is_indented) = (Draft::at(Kind::Block, self.start()), self.on_new_line());
        let is_over = |python: &Self| python.token.indent.is_some_and(|next| next <= indent || !is_indented);
        let statements = self.items(is_over, Self::statement)?;
        block.with(Slot::Item, statements).close(self)
    }

    /// Whether the statement that is indented by `indent` goes on with this clause.
    fn at_clause(&self, keyword: &str, indent: u32) -> bool {
        self.at(keyword) && self.token.indent == Some(indent)
    }

    fn clause(&mut self, keyword: &str, indent: u32) -> Parsed<Option<Draft<'s>>> {
        self.provided(|python| python.at_clause(keyword, indent) && python.eat(keyword), |python| python.suite(indent))
    }

    fn statement(&mut self) -> Parsed<Draft<'s>> {
        let (start, indent) = (self.start(), self.token.indent.unwrap_or_default());
        match if self.at("async") { self.peek().text } else { self.current() } {
            "if" => self.branch(indent),
            "while" | "for" => {
                let head = match self.after("while", Self::named_expression)? {
                    Some(test) => Draft::at(Kind::Loop, start).with(Slot::Test, test),
                    None => self.for_clause(start, Self::expressions)?,
                };
                head.with(Slot::Body, self.suite(indent)?).with(Slot::Else, self.clause("else", indent)?).close(self)
            }
            "try" => self.attempt_statement(indent),
            "with" => self.managed(indent),
            "def" | "class" | "@" => self.definition(indent),
            "match" if let Some(head) = self.attempt(Self::match_head) => {
                let is_over = |python: &Self| python.token.indent.is_some_and(|next| next <= indent);
                head.with(Slot::Item, self.items(is_over, Self::case)?).close(self)
            }
            _ => {
                let statement = self.simple_statement()?;
                require(self.eat_next(";") || self.next().is_empty()).map(|()| statement)
            }
        }
    }

    fn simple_statement(&mut self) -> Parsed<Draft<'s>> {
        match self.current() {
            "return" => self.open(Kind::Return).with(Slot::Value, self.optional_expressions()?),
            "raise" => {
                let throw = self.open(Kind::Throw).with(Slot::Value, self.optional_expressions()?);
                throw.with(Slot::Value, self.then("from", Self::expression)?)
            }
            "break" => self.open(Kind::Break),
            "continue" => self.open(Kind::Continue),
            "pass" => self.open(Kind::Opaque),
            "del" => self.open(Kind::Opaque).with(Slot::Item, self.expressions()?),
            "assert" => self.open(Kind::Opaque).with(Slot::Item, self.separated(",", Self::expression)?),
            "global" | "nonlocal" => {
                let (statement, names) = (self.open(Kind::Opaque), self.separated(",", Self::word)?);
                self.grammar.outer_names.extend(names.iter().map(|name| name.text));
                statement
            }
            "import" | "from" => self.import()?,
            "type" if self.at_soft_keyword() => {
                let alias = self.open(Kind::Opaque);
                self.word()?;
                self.provided(|python| python.at("["), Self::skip_group)?;
                alias.with(Slot::Item, self.after("=", Self::expression)?)
            }
            "print" | "exec" if self.at_soft_keyword() => {
                let statement = self.open(Kind::Opaque);
                self.eat(">>");
                statement.with(Slot::Item, self.assignment()?)
            }
            _ => return self.assignment(),
        }
        .close(self)
    }

    /// Whether the word starts a statement of its own, as in `type A = B` or `print "a"`.
    fn at_soft_keyword(&self) -> bool {
        let next = self.peek();
        let is_operator = matches!(next.text, "if" | "in" | "is" | "and" | "or");
        next.indent.is_none()
            && (matches!(next.text, ">>" | "{") || !is_operator && !matches!(next.class, Class::Symbol | Class::End))
    }

    fn assignment(&mut self) -> Parsed<Draft<'s>> {
        let (start, left) = (self.start(), self.expressions()?);
        let declared = self.then(":", Self::annotation)?;
        let operator = assignment_operator(self.next());
        if operator.is_none() && declared.is_none() {
            return Ok(left);
        }
        let mut targets = if operator.is_some_and(|it| !it.is_empty()) { vec![left] } else { self.targets(left) };
        if let Some(last) = targets.pop() {
            targets.push(last.with(Slot::Type, declared));
        }
        let value = self
            .provided(|python| operator.inspect(|_| _ = python.bump()).is_some(), |it| it.nested(Self::assignment))?;
        Draft::assignment(operator.unwrap_or_default(), start)
            .with(Slot::Target, targets)
            .with(Slot::Value, value)
            .close(self)
    }

    /// What an expression declares or writes, where it is assigned to.
    fn targets(&mut self, written: Draft<'s>) -> Vec<Draft<'s>> {
        let name = if written.kind == Kind::This { self.grammar.receiver.into() } else { written.name.clone() };
        self.spend(self.grammar.outer_names.len());
        match written.kind {
            Kind::Name | Kind::This if !self.grammar.outer_names.contains(&&*name) => {
                let at = written.name_at as usize;
                vec![Draft::leaf(Kind::Bind, name.clone(), (at..at + name.len()).into()).flag(Flags::HOISTED)]
            }
            Kind::List => written.children.into_iter().flat_map(|part| self.targets(part)).collect(),
            _ => vec![written],
        }
    }

    fn branch(&mut self, indent: u32) -> Parsed<Draft<'s>> {
        let (start, mut links) = (self.start(), Vec::new());
        while links.is_empty() || self.at_clause("elif", indent) {
            let link = self.open(Kind::Branch).with(Slot::Test, self.named_expression()?);
            links.push(link.with(Slot::Then, self.suite(indent)?).close(self)?);
        }
        links.extend(self.clause("else", indent)?);
        let Some(last) = links.pop() else { return Draft::at(Kind::Opaque, start).close(self) };
        if links.len() >= LONGEST_CHAIN {
            return Draft::at(Kind::Block, start).with(Slot::Item, links).with(Slot::Item, last).close(self);
        }
        links.into_iter().try_rfold(last, |otherwise, link| link.with(Slot::Else, otherwise).close(self))
    }

    /// `with suppress(Error):` is a `try` whose handler does nothing.
    fn managed(&mut self, indent: u32) -> Parsed<Draft<'s>> {
        let start = self.start();
        self.eat("async");
        self.bump();
        let mut items = self.separated(",", Self::aliased)?;
        if let Some(bracketed) = items.pop_if(|only| only.kind == Kind::List) {
            items.extend(bracketed.children);
        }
        let suppresses = |item: &&Draft| {
            let callee = item.children.first().filter(|_| item.kind == Kind::Call);
            callee.is_some_and(|callee| matches!(self.source_of(callee), "suppress" | "contextlib.suppress"))
        };
        let handler = items.iter().find(suppresses).map(|call| {
            Draft::new(Kind::Arm, call.span)
                .with(Slot::Pattern, call.children.iter().skip(1).map(|it| self.type_of(it)))
        });
        let block = Draft::at(Kind::Block, start).with(Slot::Item, items);
        let block = block.with(Slot::Item, self.suite(indent)?.children).close(self)?;
        match handler {
            Some(handler) => {
                Draft::at(Kind::Try, start).with(Slot::Body, block).with(Slot::Handler, handler).close(self)
            }
            None => Ok(block),
        }
    }

    fn attempt_statement(&mut self, indent: u32) -> Parsed<Draft<'s>> {
        let mut attempt = self.open(Kind::Try).with(Slot::Body, self.suite(indent)?);
        while self.at_clause("except", indent) {
            let arm = self.open(Kind::Arm);
            self.eat("*");
            let arm = arm.with(Slot::Pattern, self.before(":", Self::expression)?);
            // More types since Python 3.14; in Python 2, the variable.
            self.after(",", Self::expressions)?;
            let caught = self.after("as", Self::expression)?.map(|name| self.targets(name));
            let arm = arm.with(Slot::Target, caught.unwrap_or_default()).with(Slot::Body, self.suite(indent)?);
            attempt = attempt.with(Slot::Handler, arm.close(self)?);
        }
        attempt
            .with(Slot::Else, self.clause("else", indent)?)
            .with(Slot::Finally, self.clause("finally", indent)?)
            .close(self)
    }

    fn match_head(&mut self) -> Parsed<Draft<'s>> {
        let head = self.open(Kind::Match);
        require(!self.on_new_line())?;
        let head = head.with(Slot::Test, self.until(":", Self::expressions)?);
        require(self.at("case") && self.on_new_line()).map(|()| head)
    }

    fn case(&mut self) -> Parsed<Draft<'s>> {
        let (arm, indent) = (Draft::at(Kind::Arm, self.start()), self.token.indent.unwrap_or_default());
        self.expect("case")?;
        let first = self.star_target()?;
        while self.eat(",") || self.eat("as") {
            self.provided(|python| !python.at(":") && !python.at("if"), Self::star_target)?;
        }
        let guard = self.provided(|python| python.at("if"), Self::filter)?;
        arm.with(Slot::Pattern, pattern(first))
            .with(Slot::Test, guard)
            .with(Slot::Body, self.suite(indent)?)
            .close(self)
    }
}

/// What a pattern that was read as an expression compares with; nothing for `_`.
fn pattern(written: Draft<'_>) -> Option<Draft<'_>> {
    Some(match written.kind {
        Kind::Name if written.name == "_" => return None,
        Kind::Field => {
            Draft::leaf(Kind::Name, written.name, (written.name_at as usize..written.span.end as usize).into())
        }
        Kind::Operator if written.name == "|" => {
            let choices = written.children.into_iter().filter_map(pattern);
            let choices = choices.flat_map(|it| if it.kind == Kind::List { it.children } else { vec![it] });
            Draft::new(Kind::List, written.span).with(Slot::Item, choices)
        }
        Kind::Call | Kind::List | Kind::Record => {
            Draft::new(Kind::Opaque, written.span).with(Slot::Item, written.children.into_iter().filter_map(pattern))
        }
        _ => written,
    })
}

//! Operators, members and calls.

use super::modules::is_exports;
use super::{Position, Script};
use crate::frontend::lexer::Class;
use crate::frontend::parser::{Parsed, Parser, assignment_operator, require};
use crate::limits;
use crate::view::{Draft, Flags, Kind, Slot};

fn precedence(symbol: &str) -> u8 {
    match symbol {
        "??" => 1,
        "||" => 2,
        "&&" => 3,
        "|" => 4,
        "^" => 5,
        "&" => 6,
        "==" | "!=" | "===" | "!==" => 7,
        "<" | "<=" | ">" | ">=" | "instanceof" | "in" | "as" | "satisfies" => 8,
        "<<" | ">>" | ">>>" => 9,
        "+" | "-" => 10,
        "*" | "/" | "%" => 11,
        "**" => 12,
        _ => 0,
    }
}

/// What `[a, { b: c }] = …` writes to, each with the keys that it is read from.
fn assigned_names(mut pattern: Draft<'_>) -> Vec<Draft<'_>> {
    match pattern.kind {
        Kind::Name | Kind::Field | Kind::Index => vec![pattern],
        Kind::Record | Kind::List => pattern.children.into_iter().flat_map(assigned_names).collect(),
        Kind::Pair => {
            let at = pattern.name_at as usize;
            let key = Draft::leaf(Kind::Text, pattern.name.clone(), (at..at + pattern.name.len()).into());
            let names = pattern.children.into_iter().flat_map(assigned_names);
            // Each level adds a key to every name below it.
            names
                .map(|name| {
                    if name.kind == Kind::Name && name.children.len() < limits::COPIED_NAMES {
                        name.with(Slot::Key, key.clone())
                    } else {
                        name
                    }
                })
                .collect()
        }
        // A default, as in `[a = 1] = …`.
        Kind::Assign => {
            let default = pattern.children.pop();
            let mut names: Vec<_> = pattern.children.into_iter().flat_map(assigned_names).collect();
            if let Some(last) = names.pop() {
                names.push(last.with(Slot::Value, default));
            }
            names
        }
        _ => Vec::new(),
    }
}

impl<'s> Parser<'s, Script> {
    /// One expression, or several with commas between them.
    pub(super) fn expressions(&mut self) -> Parsed<Draft<'s>> {
        let (start, first) = (self.start(), self.expression()?);
        match self.after(",", |script| script.separated(",", Self::expression))? {
            Some(rest) => Draft::at(Kind::Opaque, start).with(Slot::Item, first).with(Slot::Item, rest).close(self),
            None => Ok(first),
        }
    }

    pub(super) fn expression(&mut self) -> Parsed<Draft<'s>> {
        self.nested(|script| {
            if let Some(function) = script.arrow_function()? {
                return Ok(function);
            }
            let (start, left) = (script.start(), script.binary(0)?);
            match script.current() {
                "?" => script.choice(left, start),
                symbol if let Some(operator) = assignment_operator(symbol) => script.assignment(left, operator, start),
                _ => Ok(left),
            }
        })
    }

    fn choice(&mut self, test: Draft<'s>, start: u32) -> Parsed<Draft<'s>> {
        self.bump();
        let then = self.until(":", |script| script.standing(Position::BeforeColon, Self::expression))?;
        let branch = Draft::at(Kind::Branch, start).with(Slot::Test, test).with(Slot::Then, then);
        branch.with(Slot::Else, self.expression()?).close(self)
    }

    fn assignment(&mut self, target: Draft<'s>, operator: &'s str, start: u32) -> Parsed<Draft<'s>> {
        self.bump();
        let value = self.expression()?;
        if let Some(name) = self.exported_name(&target) {
            return Ok(self.common_export(name, value, start));
        }
        let object = target.children.first().filter(|_| target.kind == Kind::Field && value.kind == Kind::Function);
        if let Some(class) = object.and_then(|object| self.source_of(object).strip_suffix(".prototype")) {
            return Ok(Draft { name: target.name, name_at: target.name_at, ..value }.extending(class));
        }
        let operator = if matches!(operator, "??" | "||" | "&&") { "" } else { operator };
        let is_pattern = matches!(target.kind, Kind::Record | Kind::List);
        let targets = if is_pattern { assigned_names(target) } else { vec![target] };
        Draft::assignment(operator, start).with(Slot::Target, targets).with(Slot::Value, value).close(self)
    }

    fn binary(&mut self, above: u8) -> Parsed<Draft<'s>> {
        let (start, mut left) = (self.start(), self.unary()?);
        while let level = precedence(self.current())
            && level > above
        {
            let symbol = match self.current() {
                "in" if self.grammar.position == Position::LoopHead => break,
                "as" | "satisfies" if self.on_new_line() => break,
                "as" | "satisfies" => {
                    self.bump();
                    self.type_name()?;
                    left = left.wrapped(self.since(start));
                    continue;
                }
                "===" => "==",
                "!==" => "!=",
                "??" => "||",
                other => other,
            };
            self.bump();
            let right = self.nested(|script| script.binary(level - u8::from(symbol == "**")))?;
            left = Draft::operator(symbol, start).with(Slot::Item, [left, right]).close(self)?;
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parsed<Draft<'s>> {
        let (start, symbol) = (self.start(), self.current());
        match symbol {
            "!" | "-" | "+" | "~" | "typeof" | "delete" | "void" | "++" | "--" => _ = self.bump(),
            "await" if self.leads_an_operand() => _ = self.bump(),
            "yield" => return self.yielding(),
            "<" if !self.grammar.has_jsx => _ = self.type_arguments()?,
            _ => return self.postfix(),
        }
        let operand = self.nested(Self::unary)?;
        match symbol {
            "await" => Ok(operand.wrapped(self.since(start)).flag(Flags::AWAITED)),
            "void" | "<" => Ok(operand.wrapped(self.since(start))),
            "++" | "--" => operand.stepped(if symbol == "++" { "+" } else { "-" }, self.since(start)).close(self),
            _ => Draft::operator(symbol, start).with(Slot::Item, operand).close(self),
        }
    }

    /// Older code has `await` as a name.
    fn leads_an_operand(&self) -> bool {
        !matches!(self.peek().text, "" | ")" | "]" | "}" | "," | ";" | ":" | "." | "=")
    }

    fn yielding(&mut self) -> Parsed<Draft<'s>> {
        let has_value = self.leads_an_operand() && self.peek().indent.is_none();
        let exit = self.open(Kind::Return).flag(Flags::YIELDS);
        self.eat("*");
        exit.with(Slot::Value, self.provided(|_| has_value, Self::expression)?).close(self)
    }

    fn postfix(&mut self) -> Parsed<Draft<'s>> {
        let (start, first) = (self.start(), self.operand()?);
        let value = self.chain(first, start, |_| true)?;
        if self.on_new_line() || !matches!(self.current(), "++" | "--") {
            return Ok(value);
        }
        let step = if self.bump().text == "++" { "+" } else { "-" };
        Ok(value.stepped(step, self.since(start)))
    }

    /// The members, indexes and calls that follow a value, for as long as `takes` their first symbol.
    pub(super) fn chain(
        &mut self,
        mut value: Draft<'s>,
        start: u32,
        takes: impl Fn(&str) -> bool,
    ) -> Parsed<Draft<'s>> {
        while takes(self.current()) {
            value = match self.current() {
                "?." if matches!(self.peek().text, "(" | "[" | "<") => self.expect("?.").map(|()| value)?,
                "." | "?." => {
                    let is_export = is_exports(self.slice(start, self.last_end));
                    self.bump();
                    let member =
                        Draft::at(if is_export { Kind::Name } else { Kind::Field }, start).named_by(self.word()?);
                    member.with(Slot::Object, (!is_export).then_some(value)).close(self)?
                }
                "[" => {
                    self.bump();
                    let key = self.until("]", |script| script.inside(Self::expressions))?;
                    Draft::at(Kind::Index, start).with(Slot::Object, value).with(Slot::Key, key).close(self)?
                }
                "(" => self.call(value, start)?,
                "`" => {
                    let call = Draft::at(Kind::Call, start).with(Slot::Callee, value);
                    call.with(Slot::Arg, self.template(Self::expressions)?).close(self)?
                }
                "!" if self.eat_on_line("!") => value.wrapped(self.since(start)),
                "<" | "<<" if self.grammar.is_typed && self.attempt(Self::arguments_of_generic).is_some() => value,
                _ => break,
            };
        }
        Ok(value)
    }

    /// `<A, B>`, if what follows shows that it is not two comparisons.
    fn arguments_of_generic(&mut self) -> Parsed<()> {
        self.type_arguments()?;
        let is_operand = !self.is(Class::Symbol) || matches!(self.current(), "+" | "-" | "!" | "[" | "{" | "<");
        let is_operator = self.current().starts_with(['>', '=']) && self.start() == self.last_end;
        require(matches!(self.current(), "`" | "") || !is_operator && (self.on_new_line() || !is_operand))
    }

    /// An argument, or an element of an array.
    pub(super) fn element(&mut self) -> Parsed<Draft<'s>> {
        let start = self.start();
        match self.after("...", Self::expression)? {
            Some(spread) => Ok(spread.wrapped(self.since(start))),
            None => self.expression(),
        }
    }

    fn call(&mut self, mut callee: Draft<'s>, start: u32) -> Parsed<Draft<'s>> {
        let mut arguments = self.inside(|script| script.list("(", ")", Self::element))?;
        // `f.call(self, …)` and `f.apply(self, …)` are calls of `f`.
        let is_receiver = |first: &Draft| {
            matches!(self.source_of(first), "this" | "null" | "undefined")
                || self.source_of(&callee).starts_with(self.source_of(first))
        };
        if callee.kind == Kind::Field
            && matches!(&*callee.name, "call" | "apply")
            && arguments.first().is_some_and(is_receiver)
        {
            arguments.remove(0);
            callee = callee.children.remove(0);
        }
        Draft::at(Kind::Call, start).with(Slot::Callee, callee).with(Slot::Arg, arguments).close(self)
    }

    pub(super) fn creation(&mut self) -> Parsed<Draft<'s>> {
        let start = self.bump().start;
        if self.after(".", Self::word)?.is_some() {
            return Draft::at(Kind::Opaque, start).close(self);
        }
        let (class_start, first) = (self.start(), self.nested(Self::operand)?);
        let class = self.chain(first, class_start, |symbol| symbol != "(")?;
        let call = match self.at("(") {
            true => self.call(class, start)?,
            false => Draft::at(Kind::Call, start).with(Slot::Callee, class).close(self)?,
        };
        Ok(call.flag(Flags::CONSTRUCTS))
    }
}

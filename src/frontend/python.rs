//! Python.

use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashSet;

use super::ParseError;
use super::cst::{Grammar, Lower, Syntax};
use crate::language::Language;
use crate::limits;
use crate::source::Source;
use crate::view::{Draft, Facts, Flags, Import, Kind, Slot, View};

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(tree_sitter_python::LANGUAGE));

pub fn lower(source: &Arc<Source>) -> Result<View, ParseError> {
    if indent_widths(&source.text) > limits::INDENT_WIDTHS {
        return Err(ParseError::TooManyIndents);
    }
    let (cst, facts) = GRAMMAR.parse(&source.text)?;
    let mut python = Python { facts, receiver: "", outer_names: Vec::new(), in_class: false };
    let module = python.container(cst.root(), Kind::Module, Slot::Item);
    Ok(module.pack(source, Language::Python, python.facts))
}

/// How many widths of indentation there are, measured as the grammar's scanner does: across continued lines too.
fn indent_widths(text: &str) -> usize {
    let (mut widths, mut width) = (FxHashSet::default(), Some(0_usize));
    let mut rest = text.as_bytes();
    loop {
        (width, rest) = match (width, rest) {
            (_, []) => return widths.len(),
            (Some(_), [b'\\', b'\n', rest @ ..] | [b'\\', b'\r', b'\n', rest @ ..]) => (width, rest),
            (_, [b'\n', rest @ ..]) | (Some(_), [b'\r' | b'\x0c', rest @ ..]) => (Some(0), rest),
            (Some(so_far), [b' ', rest @ ..]) => (Some(so_far + 1), rest),
            (Some(so_far), [b'\t', rest @ ..]) => (Some(so_far + 8), rest),
            (_, [_, rest @ ..]) => {
                widths.extend(width);
                (None, rest)
            }
        };
    }
}

struct Python<'a> {
    facts: Facts,
    /// What the enclosing method calls `self`.
    receiver: &'a str,
    /// Names that the current function declared `global` or `nonlocal`.
    outer_names: Vec<&'a str>,
    in_class: bool,
}

impl<'a> Lower<'a> for Python<'a> {
    fn lower(&mut self, node: Syntax<'a>) -> Draft<'a> {
        match node.kind() {
            "identifier" if node.text() == self.receiver => node.draft(Kind::This),
            "identifier" => node.leaf(Kind::Name),
            "integer" | "float" => node.leaf(Kind::Number),
            "true" | "false" => Draft::leaf(Kind::Constant, node.kind(), node.span()),
            "none" => Draft::leaf(Kind::Constant, "null", node.span()),
            "string" => self.string(node),
            "concatenated_string" => self.container(node, Kind::Operator, Slot::Item).named("+", node.span()),
            "attribute" => self.shaped(node, node.named_by(Kind::Field, "attribute"), &[(Slot::Object, "object")]),
            "subscript" => {
                self.shaped(node, node.draft(Kind::Index), &[(Slot::Object, "value"), (Slot::Key, "subscript")])
            }
            "call" => self.call(node),
            "keyword_argument" => self.shaped(node, node.named_by(Kind::Pair, "name"), &[(Slot::Value, "value")]),
            "dictionary" => self.container(node, Kind::Record, Slot::Item),
            "pair" => {
                let key = node.field("key").unwrap_or(node);
                let name = if key.kind() == "string" { key.unquoted() } else { "" };
                self.shaped(node, node.draft(Kind::Pair).named(name, key.span()), &[(Slot::Value, "value")])
            }
            "list" | "tuple" | "set" | "expression_list" => self.container(node, Kind::List, Slot::Item),
            "await" => self.inner(node).wrapped(node.span()).flag(Flags::AWAITED),
            "dictionary_splat" | "list_splat" => self.inner(node).wrapped(node.span()),
            "parenthesized_expression" | "expression_statement" | "finally_clause" | "else_clause" => self.inner(node),
            "binary_operator" | "unary_operator" | "boolean_operator" | "comparison_operator" | "not_operator" => {
                self.operator(node)
            }
            "conditional_expression" => {
                let slots = [Slot::Then, Slot::Test, Slot::Else];
                node.children()
                    .zip(slots)
                    .fold(node.draft(Kind::Branch), |branch, (part, slot)| branch.with(slot, self.lower(part)))
            }
            "assignment" | "augmented_assignment" | "named_expression" | "as_pattern" => self.assignment(node),
            "block" => self.container(node, Kind::Block, Slot::Item),
            "if_statement" => self.branch(node),
            "while_statement" => self.shaped(
                node,
                node.draft(Kind::Loop),
                &[(Slot::Test, "condition"), (Slot::Body, "body"), (Slot::Else, "alternative")],
            ),
            "for_statement" => {
                let each = node.draft(Kind::Loop).with(Slot::Target, self.targets(node.field("left")));
                self.shaped(node, each, &[(Slot::Source, "right"), (Slot::Body, "body"), (Slot::Else, "alternative")])
            }
            "list_comprehension" | "set_comprehension" | "dictionary_comprehension" | "generator_expression" => {
                let clause = node.child("for_in_clause").unwrap_or(node);
                let each = node.draft(Kind::Loop).with(Slot::Target, self.targets(clause.field("left")));
                let each = self.shaped(clause, each, &[(Slot::Source, "right")]);
                let filters = self.each(node.children().filter(|child| child.kind() == "if_clause"));
                self.shaped(node, each.with(Slot::Item, filters), &[(Slot::Body, "body")])
            }
            "try_statement" => self.attempt(node),
            "with_statement" => self.managed(node),
            "match_statement" => {
                let subject = self.shaped(node, node.draft(Kind::Match), &[(Slot::Test, "subject")]);
                subject.with(Slot::Item, self.each(node.inside("body")))
            }
            "case_clause" => {
                let arm = node
                    .draft(Kind::Arm)
                    .with(Slot::Pattern, self.each(node.child("case_pattern").and_then(Syntax::first)));
                self.shaped(node, arm, &[(Slot::Test, "guard"), (Slot::Body, "consequence")])
            }
            "dotted_name" => node.children().last().unwrap_or(node).leaf(Kind::Name),
            "union_pattern" => self.container(node, Kind::List, Slot::Item),
            "return_statement" => self.container(node, Kind::Return, Slot::Value),
            "yield" => self.container(node, Kind::Return, Slot::Value).flag(Flags::YIELDS),
            "raise_statement" => self.container(node, Kind::Throw, Slot::Value),
            "break_statement" => node.draft(Kind::Break),
            "continue_statement" => node.draft(Kind::Continue),
            "function_definition" | "lambda" => self.function(node, None),
            "class_definition" => self.class(node),
            "decorated_definition" => match node.field("definition") {
                Some(function) if function.kind() == "function_definition" => self.function(function, Some(node)),
                class => self.lower(class.or(node.first()).unwrap_or(node)),
            },
            "global_statement" | "nonlocal_statement" => {
                self.outer_names.extend(node.children().map(Syntax::text));
                node.draft(Kind::Opaque)
            }
            "import_statement" | "import_from_statement" | "future_import_statement" => self.import(node),
            _ => self.container(node, Kind::Opaque, Slot::Item),
        }
    }
}

impl<'a> Python<'a> {
    fn string(&mut self, node: Syntax<'a>) -> Draft<'a> {
        let piece = |python: &mut Self, part: Syntax<'a>| match part.kind() {
            "string_content" => Some(part.leaf(Kind::Text)),
            "interpolation" => Some(python.inner(part)),
            _ => None,
        };
        if node.child("interpolation").is_some() {
            return Draft::leaf(Kind::Operator, "+", node.span())
                .with(Slot::Item, node.children().filter_map(|part| piece(self, part)));
        }
        let text = node.draft(Kind::Text);
        match node.child("string_content") {
            Some(content) => text.named(content.text(), content.span()),
            None => text,
        }
    }

    fn call(&mut self, node: Syntax<'a>) -> Draft<'a> {
        if node.field_text("function") == "super" {
            return Draft::leaf(Kind::Name, "super", node.span());
        }
        let call = self.shaped(node, node.draft(Kind::Call), &[(Slot::Callee, "function")]);
        match node.field("arguments") {
            Some(list) if list.kind() == "argument_list" => call.with(Slot::Arg, self.each(list.children())),
            generator => call.with(Slot::Arg, self.each(generator)),
        }
    }

    fn operator(&mut self, node: Syntax<'a>) -> Draft<'a> {
        let symbol = match (node.kind(), node.field_text("operator"), node.field_text("operators")) {
            ("not_operator", ..) => "!",
            (_, "and", _) => "&&",
            (_, "or", _) => "||",
            (_, "", "is" | "in") => "==",
            (_, "", "is not" | "not in") => "!=",
            (_, "", comparison) => comparison,
            (_, arithmetic, _) => arithmetic,
        };
        self.container(node, Kind::Operator, Slot::Item).named(symbol, node.span())
    }

    fn assignment(&mut self, node: Syntax<'a>) -> Draft<'a> {
        let (target, value) = match node.kind() {
            "named_expression" => (node.field("name"), node.field("value")),
            "as_pattern" => (node.field("alias"), node.first()),
            _ => (node.field("left"), node.field("right")),
        };
        let mut targets = if node.kind() == "augmented_assignment" { self.each(target) } else { self.targets(target) };
        if let Some(first) = targets.pop_if(|_| node.field("type").is_some()) {
            targets.push(first.with(Slot::Type, node.field("type").map(annotation)));
        }
        node.assignment().with(Slot::Target, targets).with(Slot::Value, self.each(value))
    }

    fn targets(&mut self, node: Option<Syntax<'a>>) -> Vec<Draft<'a>> {
        let Some(node) = node else { return Vec::new() };
        match node.kind() {
            "identifier" if !self.outer_names.contains(&node.text()) => {
                vec![node.leaf(Kind::Bind).flag(Flags::HOISTED)]
            }
            "pattern_list" | "tuple_pattern" | "list_pattern" | "tuple" | "as_pattern_target"
            | "list_splat_pattern" => node.children().flat_map(|part| self.targets(Some(part))).collect(),
            _ => vec![self.lower(node)],
        }
    }

    fn branch(&mut self, node: Syntax<'a>) -> Draft<'a> {
        let clauses: Vec<_> = std::iter::once(node).chain(node.fields("alternative")).collect();
        let lower_clause = |python: &mut Self, clause: Syntax<'a>| match clause.kind() {
            "else_clause" => python.inner(clause),
            _ => python.shaped(
                clause,
                clause.draft(Kind::Branch),
                &[(Slot::Test, "condition"), (Slot::Then, "consequence")],
            ),
        };
        let mut lowered: Vec<_> = clauses.into_iter().map(|clause| lower_clause(self, clause)).collect();
        // `elif`s are flat in the grammar, so the nesting limit has not seen them.
        if lowered.len() > limits::NESTING / 16 {
            return node.draft(Kind::Block).with(Slot::Item, lowered);
        }
        let last = lowered.pop().unwrap_or_else(|| node.draft(Kind::Opaque));
        lowered.into_iter().rfold(last, |otherwise, mut branch| {
            branch.span = branch.span.cover(otherwise.span);
            branch.with(Slot::Else, otherwise)
        })
    }

    /// `with suppress(Error):` is a `try` whose handler does nothing.
    fn managed(&mut self, node: Syntax<'a>) -> Draft<'a> {
        let items = || node.child("with_clause").into_iter().flat_map(Syntax::children).filter_map(Syntax::first);
        let block = node.draft(Kind::Block).with(Slot::Item, self.each(items().chain(node.inside("body"))));
        match items().find(|item| matches!(item.field_text("function"), "suppress" | "contextlib.suppress")) {
            Some(call) => {
                let caught = call.inside("arguments").map(annotation);
                node.draft(Kind::Try)
                    .with(Slot::Body, block)
                    .with(Slot::Handler, call.draft(Kind::Arm).with(Slot::Pattern, caught))
            }
            None => block,
        }
    }

    fn attempt(&mut self, node: Syntax<'a>) -> Draft<'a> {
        node.children().fold(node.draft(Kind::Try), |attempt, part| match part.kind() {
            "except_clause" => {
                let caught = part.field("value");
                let named = caught.filter(|caught| caught.kind() == "as_pattern");
                let arm =
                    part.draft(Kind::Arm).with(Slot::Pattern, self.each(named.and_then(Syntax::first).or(caught)));
                let arm = arm.with(Slot::Target, self.targets(named.and_then(|named| named.field("alias"))));
                attempt.with(Slot::Handler, arm.with(Slot::Body, self.each(part.child("block"))))
            }
            "else_clause" => attempt.with(Slot::Else, self.lower(part)),
            "finally_clause" => attempt.with(Slot::Finally, self.lower(part)),
            _ => attempt.with(Slot::Body, self.lower(part)),
        })
    }

    fn function(&mut self, node: Syntax<'a>, decorated: Option<Syntax<'a>>) -> Draft<'a> {
        let decorators = decorated.into_iter().flat_map(Syntax::children).filter(|child| child.kind() == "decorator");
        let decorators: Vec<_> = decorators.map(|decorator| self.inner(decorator)).collect();
        let decorated_with = |suffix| decorators.iter().any(|decorator| decorator.name.ends_with(suffix));
        let mut function = node
            .named_by(Kind::Function, "name")
            .flag(Flags::HOISTED)
            .flag_if(node.has_token("async"), Flags::ASYNC)
            .flag_if(decorated_with("property"), Flags::PROPERTY)
            .flag_if(node.field_text("name") == "__init__", Flags::CONSTRUCTS);
        function.span = decorated.unwrap_or(node).span();
        let mut parameters: Vec<_> =
            node.inside("parameters").filter_map(|parameter| self.parameter(parameter)).collect();

        let outer = (self.receiver, std::mem::take(&mut self.outer_names), std::mem::take(&mut self.in_class));
        let is_method = outer.2 && node.kind() != "lambda" && !decorated_with("staticmethod");
        if is_method
            && !parameters.is_empty()
            && let std::borrow::Cow::Borrowed(name) = parameters.remove(0).name
        {
            self.receiver = name;
        }
        let body = node.field("body").map(|body| self.lower(body));
        (self.receiver, self.outer_names, self.in_class) = outer;

        function
            .with(Slot::Decorator, decorators)
            .with(Slot::Param, parameters)
            .with(Slot::Type, node.field("return_type").map(annotation))
            .with(Slot::Body, if node.kind() == "lambda" { body.map(Draft::returned) } else { body })
    }

    fn parameter(&mut self, node: Syntax<'a>) -> Option<Draft<'a>> {
        let name = std::iter::successors(Some(node), |node| node.first()).find(|node| node.kind() == "identifier")?;
        let bind = name.leaf(Kind::Bind).flag(Flags::HOISTED).with(Slot::Type, node.field("type").map(annotation));
        Some(self.shaped(node, bind, &[(Slot::Value, "value")]))
    }

    fn class(&mut self, node: Syntax<'a>) -> Draft<'a> {
        let bases = node.inside("superclasses").filter(|base| base.kind() != "keyword_argument").map(annotation);
        let outer = std::mem::replace(&mut self.in_class, true);
        let members = self.each(node.inside("body"));
        self.in_class = outer;
        node.named_by(Kind::Class, "name").flag(Flags::HOISTED).with(Slot::Base, bases).with(Slot::Item, members)
    }

    fn import(&mut self, node: Syntax<'a>) -> Draft<'a> {
        let from = if node.kind() == "future_import_statement" { "__future__" } else { node.field_text("module_name") };
        for item in node.fields("name") {
            let (name, alias) = (item.field("name").unwrap_or(item).text(), item.field("alias").map(Syntax::text));
            let package = name.split('.').next().unwrap_or(name);
            self.facts.imports.push(match (from, alias) {
                ("", Some(alias)) => Import::new(alias, name, &[], node.span()),
                ("", None) => Import::new(package, package, &[], node.span()),
                _ => Import::new(alias.unwrap_or(name), from, &[name], node.span()),
            });
        }
        if node.child("wildcard_import").is_some() {
            self.facts.imports.push(Import::new("*", from, &[], node.span()));
        }
        node.draft(Kind::Opaque)
    }
}

fn annotation(node: Syntax<'_>) -> Draft<'_> {
    match node.kind() {
        "type" => node.first().map_or_else(|| node.draft(Kind::Type), annotation),
        "identifier" | "attribute" | "member_type" => node.leaf(Kind::Type),
        "string" => Draft::leaf(Kind::Type, node.unquoted(), node.span()),
        "generic_type" | "subscript" => {
            let arguments =
                node.child("type_parameter").into_iter().flat_map(Syntax::children).chain(node.fields("subscript"));
            node.first().unwrap_or(node).leaf(Kind::Type).with(Slot::Item, arguments.map(annotation))
        }
        _ => node.draft(Kind::Type).with(Slot::Item, node.children().map(annotation)),
    }
}

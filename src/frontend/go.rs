//! Go.

use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;

use super::ParseError;
use super::cst::{Grammar, Lower, Syntax};
use crate::language::Language;
use crate::source::{Source, Span};
use crate::view::{Draft, Facts, Flags, Import, Kind, Slot, View};

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(tree_sitter_go::LANGUAGE));

pub fn lower(source: &Arc<Source>) -> Result<View, ParseError> {
    let (cst, facts) = GRAMMAR.parse(&source.text)?;
    let mut go = Go { facts: Facts { structural_interfaces: true, ..facts }, ..Go::default() };
    let module = go.container(cst.root(), Kind::Module, Slot::Item);
    Ok(module.pack(source, Language::Go, go.facts))
}

#[derive(Default)]
struct Go<'a> {
    facts: Facts,
    receiver: &'a str,
    /// The labels of the declared function that is being lowered.
    labels: FxHashMap<&'a str, Label>,
    /// Where the innermost `for` ends.
    loop_end: u32,
}

struct Label {
    at: u32,
    /// A `goto` jumps back to it.
    repeats: bool,
}

impl<'a> Lower<'a> for Go<'a> {
    fn lower(&mut self, node: Syntax<'a>) -> Draft<'a> {
        match node.kind() {
            "identifier" if node.text() == self.receiver => node.draft(Kind::This),
            "identifier" => node.leaf(Kind::Name),
            "int_literal" | "float_literal" => node.leaf(Kind::Number),
            "true" | "false" => node.leaf(Kind::Constant),
            "nil" => Draft::leaf(Kind::Constant, "null", node.span()),
            "interpreted_string_literal" | "raw_string_literal" => {
                node.draft(Kind::Text).named(node.unquoted(), node.first().unwrap_or(node).span())
            }
            "selector_expression" => {
                self.shaped(node, node.named_by(Kind::Field, "field"), &[(Slot::Object, "operand")])
            }
            "index_expression" => {
                self.shaped(node, node.draft(Kind::Index), &[(Slot::Object, "operand"), (Slot::Key, "index")])
            }
            "call_expression" => {
                let call = self.shaped(node, node.draft(Kind::Call), &[(Slot::Callee, "function")]);
                call.with(Slot::Arg, self.each(node.inside("arguments")))
            }
            "unary_expression" if matches!(node.field_text("operator"), "&" | "*") => {
                self.inner(node).wrapped(node.span())
            }
            "unary_expression" if node.field_text("operator") == "<-" => {
                self.shaped(node, node.draft(Kind::Receive), &[(Slot::Object, "operand")])
            }
            "send_statement" => {
                self.shaped(node, node.draft(Kind::Send), &[(Slot::Object, "channel"), (Slot::Value, "value")])
            }
            "unary_expression" | "binary_expression" => {
                self.container(node, Kind::Operator, Slot::Item).named(node.field_text("operator"), node.span())
            }
            "type_assertion_expression" | "type_conversion_expression" => {
                let cast = node.named_by(Kind::Cast, "type").with(Slot::Type, node.field("type").map(type_name));
                self.shaped(node, cast, &[(Slot::Value, "operand")])
            }
            "composite_literal" => self.literal(node.field("body").unwrap_or(node), node),
            "literal_value" => self.literal(node, node),
            "keyed_element" => self.shaped(node, node.named_by(Kind::Pair, "key"), &[(Slot::Value, "value")]),
            "expression_list" if node.children().nth(1).is_some() => self.container(node, Kind::List, Slot::Item),
            "expression_list"
            | "parenthesized_expression"
            | "expression_statement"
            | "literal_element"
            | "variadic_argument" => self.inner(node),
            "go_statement" | "defer_statement" => {
                self.inner(node).flag(if node.kind() == "go_statement" { Flags::DETACHED } else { Flags::DEFERRED })
            }
            "labeled_statement" => {
                let body = node.children().nth(1).map_or_else(|| node.draft(Kind::Opaque), |body| self.lower(body));
                body.labelled(node.field_text("label"))
            }
            "short_var_declaration" | "assignment_statement" | "receive_statement" => self.assignment(node),
            "inc_statement" => self.inner(node).stepped("+", node.span()),
            "dec_statement" => self.inner(node).stepped("-", node.span()),
            "var_spec" | "const_spec" => {
                let declare = node.draft(Kind::Assign).with(Slot::Target, binds(node));
                self.shaped(node, declare, &[(Slot::Value, "value")])
            }
            "block" => self.statements(node),
            "if_statement" => self.shaped(
                node,
                node.draft(Kind::Branch),
                &[
                    (Slot::Init, "initializer"),
                    (Slot::Test, "condition"),
                    (Slot::Then, "consequence"),
                    (Slot::Else, "alternative"),
                ],
            ),
            "for_statement" => self.repetition(node),
            "expression_switch_statement" | "type_switch_statement" | "select_statement" => self.choice(node),
            "return_statement" => self.container(node, Kind::Return, Slot::Value),
            "break_statement" => node.draft(Kind::Break).named(node.first().map_or("", Syntax::text), node.span()),
            "continue_statement" => {
                node.draft(Kind::Continue).named(node.first().map_or("", Syntax::text), node.span())
            }
            "goto_statement" => self.jump(node),
            "function_declaration" | "func_literal" | "method_elem" => self.function(node),
            "method_declaration" => self.method(node),
            "type_spec" | "type_alias" => self.class(node),
            "import_spec" => {
                let path = node.field("path").map_or("", Syntax::unquoted);
                let local = node.field("name").map_or_else(|| package_name(path), Syntax::text);
                self.facts.imports.push(Import::new(if local == "." { "*" } else { local }, path, &[], node.span()));
                node.draft(Kind::Opaque)
            }
            _ => self.container(node, Kind::Opaque, Slot::Item),
        }
    }
}

impl<'a> Go<'a> {
    /// From a label that is jumped back to, the rest of the block becomes a loop that ends in a `break`.
    fn statements(&mut self, node: Syntax<'a>) -> Draft<'a> {
        let written = || node.child("statement_list").into_iter().flat_map(Syntax::children);
        let mut lowered = self.each(written());
        let repeats = |statement: &Syntax| {
            statement.kind() == "labeled_statement"
                && self.labels.get(statement.field_text("label")).is_some_and(|label| label.repeats)
        };
        if let Some((index, head)) = written().enumerate().find(|(_, statement)| repeats(statement)) {
            let span = Span { start: head.span().start, end: node.span().end };
            let exit = Draft::new(Kind::Break, Span { start: span.end, ..span });
            let body = Draft::new(Kind::Block, span).with(Slot::Item, lowered.drain(index..).chain(exit));
            lowered.push(Draft::new(Kind::Loop, span).labelled(head.field_text("label")).with(Slot::Body, body));
        }
        node.draft(Kind::Block).with(Slot::Item, lowered)
    }

    /// A `goto` leaves the loop around it if its label comes after that loop, and otherwise goes round again.
    fn jump(&mut self, node: Syntax<'a>) -> Draft<'a> {
        let name = node.first().map_or("", Syntax::text);
        match self.labels.get_mut(name) {
            Some(label) if label.at < node.span().start.max(self.loop_end) => {
                label.repeats |= label.at < node.span().start;
                node.draft(Kind::Continue).named(name, node.span())
            }
            _ => node.draft(Kind::Break).named(name, node.span()),
        }
    }

    fn literal(&mut self, body: Syntax<'a>, whole: Syntax<'a>) -> Draft<'a> {
        let declared = whole.field("type").map(type_name);
        let is_list = declared.as_ref().is_some_and(|declared| declared.name == "[]");
        whole
            .draft(if is_list { Kind::List } else { Kind::Record })
            .with(Slot::Type, declared)
            .with(Slot::Item, self.each(body.children()))
    }

    fn targets(&mut self, node: Syntax<'a>) -> Vec<Draft<'a>> {
        let declares = node.has_token(":=");
        node.inside("left").map(|target| if declares { target.leaf(Kind::Bind) } else { self.lower(target) }).collect()
    }

    fn assignment(&mut self, node: Syntax<'a>) -> Draft<'a> {
        let targets = self.targets(node);
        if targets.is_empty() {
            return self.inner(node);
        }
        self.shaped(node, node.assignment().with(Slot::Target, targets), &[(Slot::Value, "right")])
    }

    fn repetition(&mut self, node: Syntax<'a>) -> Draft<'a> {
        let bare = node.draft(Kind::Loop);
        let head = match node.first().filter(|head| head.field_name() != "body") {
            Some(clause) if clause.kind() == "range_clause" => {
                let each = bare.with(Slot::Target, self.targets(clause));
                self.shaped(clause, each, &[(Slot::Source, "right")])
            }
            Some(clause) if clause.kind() == "for_clause" => self.shaped(
                clause,
                bare,
                &[(Slot::Init, "initializer"), (Slot::Test, "condition"), (Slot::Update, "update")],
            ),
            condition => bare.with(Slot::Test, self.each(condition)),
        };
        let outer_end = std::mem::replace(&mut self.loop_end, node.span().end);
        let repetition = self.shaped(node, head, &[(Slot::Body, "body")]);
        self.loop_end = outer_end;
        repetition
    }

    fn choice(&mut self, node: Syntax<'a>) -> Draft<'a> {
        let kind = if node.kind() == "select_statement" { Kind::Select } else { Kind::Match };
        let head = node.draft(kind).flag(Flags::CATCHES_BREAK);
        let head = self.shaped(node, head, &[(Slot::Init, "initializer"), (Slot::Test, "value")]);
        let compared = if node.field("value").is_some() { Slot::Pattern } else { Slot::Test };
        let arms = node.children().filter(|case| case.kind().ends_with("_case")).map(|case| {
            let arm = self.shaped(case, case.draft(Kind::Arm), &[(compared, "value"), (Slot::Test, "communication")]);
            arm.with(Slot::Body, self.statements(case))
        });
        head.with(Slot::Item, arms)
    }

    fn function(&mut self, node: Syntax<'a>) -> Draft<'a> {
        if node.kind().ends_with("_declaration") {
            let labelled = node.descendants().filter(|inner| inner.kind() == "labeled_statement");
            self.labels =
                labelled.map(|it| (it.field_text("label"), Label { at: it.span().start, repeats: false })).collect();
        }
        let parameters = node.inside("parameters").flat_map(|parameter| match binds(parameter) {
            named if !named.is_empty() => named,
            _ => vec![parameter.draft(Kind::Bind)],
        });
        let result = node.field("result");
        let listed = result.filter(|result| result.kind() == "parameter_list");
        let first_result = listed.map_or(result, |list| list.first()?.field("type"));
        let last_result = listed.map_or(result, |list| list.children().last()?.field("type"));
        let function = node
            .named_by(Kind::Function, "name")
            .flag_if(last_result.is_some_and(|declared| declared.text() == "error"), Flags::FALLIBLE)
            .with(Slot::Param, parameters)
            .with(Slot::Type, first_result.map(type_name))
            .with(Slot::Init, listed.into_iter().flat_map(Syntax::children).flat_map(binds));
        self.shaped(node, function, &[(Slot::Body, "body")])
    }

    fn method(&mut self, node: Syntax<'a>) -> Draft<'a> {
        let receiver = node.inside("receiver").next().unwrap_or(node);
        self.receiver = receiver.field_text("name");
        let method = self.function(node);
        self.receiver = "";
        let owner = receiver.field_text("type").trim_start_matches(['*', ' ']);
        method.extending(owner.split('[').next().unwrap_or(owner))
    }

    fn class(&mut self, node: Syntax<'a>) -> Draft<'a> {
        let class = node.named_by(Kind::Class, "name");
        let Some(shape) = node.field("type") else { return class };
        match shape.kind() {
            "struct_type" => {
                shape.first().into_iter().flat_map(Syntax::children).fold(class, |class, field| match binds(field) {
                    names if names.is_empty() => class.with(Slot::Base, field.field("type").map(type_name)),
                    names => class.with(Slot::Item, names),
                })
            }
            "interface_type" => {
                shape.children().fold(class.flag(Flags::INTERFACE), |class, member| match member.kind() {
                    "method_elem" => class.with(Slot::Item, self.function(member)),
                    _ => class.with(Slot::Base, member.first().map(type_name)),
                })
            }
            _ => class.with(Slot::Base, type_name(shape)),
        }
    }
}

fn binds(node: Syntax<'_>) -> Vec<Draft<'_>> {
    let declared = node.shared_type("name");
    node.fields("name").map(|name| name.leaf(Kind::Bind).with(Slot::Type, declared.map(type_name))).collect()
}

fn type_name(node: Syntax<'_>) -> Draft<'_> {
    match node.kind() {
        "type_identifier" | "qualified_type" => node.leaf(Kind::Type),
        "pointer_type" | "parenthesized_type" | "generic_type" => {
            node.first().map_or_else(|| node.draft(Kind::Type), type_name)
        }
        "slice_type" | "array_type" | "implicit_length_array_type" | "map_type" | "channel_type" => {
            Draft::leaf(Kind::Type, "[]", node.span()).with(Slot::Item, node.children().last().map(type_name))
        }
        _ => node.draft(Kind::Type),
    }
}

/// The name that a package has by convention: `go-redis/v9` is `redis`.
fn package_name(path: &str) -> &str {
    let is_version = |part: &&str| part.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
    let last = path.rsplit('/').find(|part| !is_version(part)).unwrap_or(path);
    let last = last.trim_start_matches("go-").trim_end_matches("-go");
    last.split('.').next().unwrap_or(last)
}

//! Java.

use std::sync::{Arc, LazyLock};

use super::ParseError;
use super::cst::{Grammar, Lower, Syntax};
use crate::language::Language;
use crate::source::Source;
use crate::view::{Draft, Facts, Flags, Import, Kind, Slot, View};

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(tree_sitter_java::LANGUAGE));

pub fn lower(source: &Arc<Source>) -> Result<View, ParseError> {
    let (cst, facts) = GRAMMAR.parse(&source.text)?;
    let mut java = Java { facts: Facts { implicit_this: true, falls_through: true, ..facts } };
    let module = java.container(cst.root(), Kind::Module, Slot::Item);
    Ok(module.pack(source, Language::Java, java.facts))
}

struct Java {
    facts: Facts,
}

const BRANCH: &[(Slot, &str)] = &[(Slot::Test, "condition"), (Slot::Then, "consequence"), (Slot::Else, "alternative")];
const LOOP: &[(Slot, &str)] =
    &[(Slot::Init, "init"), (Slot::Test, "condition"), (Slot::Update, "update"), (Slot::Body, "body")];

impl<'a> Lower<'a> for Java {
    fn lower(&mut self, node: Syntax<'a>) -> Draft<'a> {
        match node.kind() {
            "identifier" | "type_identifier" | "super" => node.leaf(Kind::Name),
            "this" => node.draft(Kind::This),
            "decimal_integer_literal" | "decimal_floating_point_literal" | "hex_integer_literal" => {
                node.leaf(Kind::Number)
            }
            "true" | "false" => node.leaf(Kind::Constant),
            "null_literal" => node.leaf(Kind::Constant),
            "string_literal" => node.draft(Kind::Text).named(node.unquoted(), node.first().unwrap_or(node).span()),
            "field_access" if node.field_text("field") == "this" => {
                node.draft(Kind::This).named(node.field_text("object"), node.span())
            }
            "field_access" => self.shaped(node, node.named_by(Kind::Field, "field"), &[(Slot::Object, "object")]),
            "method_reference" | "scoped_identifier" | "scoped_type_identifier" => {
                let member = node.children().last().unwrap_or(node);
                node.draft(Kind::Field)
                    .named(member.text(), member.span())
                    .flag_if(node.kind() == "method_reference", Flags::METHOD_REFERENCE)
                    .with(Slot::Object, self.inner(node))
            }
            "array_access" => {
                self.shaped(node, node.draft(Kind::Index), &[(Slot::Object, "array"), (Slot::Key, "index")])
            }
            "method_invocation" => self.call(node),
            "object_creation_expression" => self.creation(node),
            "explicit_constructor_invocation" | "annotation" | "marker_annotation" => {
                let call =
                    self.shaped(node, node.draft(Kind::Call), &[(Slot::Callee, "constructor"), (Slot::Callee, "name")]);
                call.with(Slot::Arg, self.each(node.inside("arguments")))
            }
            "element_value_pair" => self.shaped(node, node.named_by(Kind::Pair, "key"), &[(Slot::Value, "value")]),
            "array_initializer" | "element_value_array_initializer" => self.container(node, Kind::List, Slot::Item),
            "array_creation_expression" => self.shaped(node, node.draft(Kind::List), &[(Slot::Item, "value")]),
            "binary_expression" | "unary_expression" => {
                self.container(node, Kind::Operator, Slot::Item).named(node.field_text("operator"), node.span())
            }
            "cast_expression" => {
                let cast = node.named_by(Kind::Cast, "type").with(Slot::Type, node.field("type").map(type_name));
                self.shaped(node, cast, &[(Slot::Value, "value")])
            }
            "parenthesized_expression"
            | "expression_statement"
            | "finally_clause"
            | "generic_type"
            | "class_literal" => self.inner(node),
            "labeled_statement" => {
                let body = node.children().nth(1).map_or_else(|| node.draft(Kind::Opaque), |body| self.lower(body));
                body.labelled(node.first().map_or("", Syntax::text))
            }
            "assignment_expression" => {
                self.shaped(node, node.assignment(), &[(Slot::Target, "left"), (Slot::Value, "right")])
            }
            "update_expression" => self.inner(node).stepped(if node.has_token("++") { "+" } else { "-" }, node.span()),
            "local_variable_declaration" | "field_declaration" | "constant_declaration" => {
                let (declared, is_private) = (node.shared_type("declarator"), is_private(node));
                let variable = |declarator| {
                    self.declare(declarator, bind(declarator, declared).flag_if(is_private, Flags::PRIVATE))
                };
                let mut all: Vec<_> = node.fields("declarator").map(variable).collect();
                if all.len() == 1 {
                    Draft { span: node.span(), ..all.remove(0) }
                } else {
                    node.draft(Kind::Opaque).with(Slot::Item, all)
                }
            }
            "resource" if node.field("name").is_some() => self.declare(node, parameter(node)),
            "block" | "constructor_body" | "synchronized_statement" => self.container(node, Kind::Block, Slot::Item),
            "if_statement" | "ternary_expression" => self.shaped(node, node.draft(Kind::Branch), BRANCH),
            "while_statement" | "do_statement" | "for_statement" => self.shaped(node, node.draft(Kind::Loop), LOOP),
            "enhanced_for_statement" => self.shaped(
                node,
                node.draft(Kind::Loop).with(Slot::Target, parameter(node)),
                &[(Slot::Source, "value"), (Slot::Body, "body")],
            ),
            "switch_expression" => {
                let head =
                    self.shaped(node, node.draft(Kind::Match).flag(Flags::CATCHES_BREAK), &[(Slot::Test, "condition")]);
                head.with(Slot::Item, self.each(node.inside("body")))
            }
            "switch_block_statement_group" | "switch_rule" => {
                let (labels, body): (Vec<_>, Vec<_>) = node.children().partition(|part| part.kind() == "switch_label");
                let body = node
                    .draft(Kind::Block)
                    .flag_if(node.kind() == "switch_rule", Flags::YIELDS)
                    .with(Slot::Item, self.each(body));
                node.draft(Kind::Arm)
                    .with(Slot::Pattern, self.each(labels.into_iter().flat_map(Syntax::children)))
                    .with(Slot::Body, body)
            }
            "try_statement" | "try_with_resources_statement" => self.attempt(node),
            "return_statement" => self.container(node, Kind::Return, Slot::Value),
            "throw_statement" => self.container(node, Kind::Throw, Slot::Value),
            "break_statement" => node.draft(Kind::Break).named(node.first().map_or("", Syntax::text), node.span()),
            "continue_statement" => {
                node.draft(Kind::Continue).named(node.first().map_or("", Syntax::text), node.span())
            }
            "method_declaration" | "constructor_declaration" | "lambda_expression" => self.function(node),
            "class_declaration" | "interface_declaration" | "enum_declaration" | "record_declaration" => {
                self.class(node)
            }
            "enum_constant" => node.draft(Kind::Assign).with(Slot::Target, node.named_by(Kind::Bind, "name")),
            "import_declaration" => self.import(node),
            _ => self.container(node, Kind::Opaque, Slot::Item),
        }
    }
}

impl Java {
    fn call<'a>(&mut self, node: Syntax<'a>) -> Draft<'a> {
        let name = node.field("name").unwrap_or(node);
        let callee = match node.field("object") {
            Some(object) => Draft::new(Kind::Field, object.span().cover(name.span()))
                .named(name.text(), name.span())
                .with(Slot::Object, self.lower(object)),
            None => name.leaf(Kind::Name),
        };
        node.draft(Kind::Call).with(Slot::Callee, callee).with(Slot::Arg, self.each(node.inside("arguments")))
    }

    fn creation<'a>(&mut self, node: Syntax<'a>) -> Draft<'a> {
        let call = self.shaped(node, node.draft(Kind::Call).flag(Flags::CONSTRUCTS), &[(Slot::Callee, "type")]);
        let anonymous = node.child("class_body").map(|body| {
            body.draft(Kind::Class)
                .with(Slot::Base, node.field("type").map(type_name))
                .with(Slot::Item, self.each(body.children()))
        });
        call.with(Slot::Arg, self.each(node.inside("arguments"))).with(Slot::Body, anonymous)
    }

    fn declare<'a>(&mut self, declarator: Syntax<'a>, variable: Draft<'a>) -> Draft<'a> {
        let declared = declarator.draft(Kind::Assign).with(Slot::Target, variable);
        self.shaped(declarator, declared, &[(Slot::Value, "value")])
    }

    fn attempt<'a>(&mut self, node: Syntax<'a>) -> Draft<'a> {
        let opened = node.draft(Kind::Try).with(Slot::Init, self.each(node.inside("resources")));
        node.children().fold(opened, |attempt, part| match part.kind() {
            "block" => attempt.with(Slot::Body, self.lower(part)),
            "finally_clause" => attempt.with(Slot::Finally, self.lower(part)),
            "catch_clause" => {
                let caught = part.first().unwrap_or(part);
                let types = caught.child("catch_type").into_iter().flat_map(Syntax::children).map(type_name);
                let arm = part.draft(Kind::Arm).with(Slot::Pattern, types).with(Slot::Target, parameter(caught));
                attempt.with(Slot::Handler, self.shaped(part, arm, &[(Slot::Body, "body")]))
            }
            _ => attempt,
        })
    }

    fn decorators<'a>(&mut self, node: Syntax<'a>) -> Vec<Draft<'a>> {
        self.each(node.child("modifiers").into_iter().flat_map(Syntax::children))
    }

    fn function<'a>(&mut self, node: Syntax<'a>) -> Draft<'a> {
        let parameters = match node.field("parameters") {
            Some(only) if only.kind() == "identifier" => vec![only.leaf(Kind::Bind)],
            _ => node.inside("parameters").map(parameter).collect(),
        };
        let body = node.field("body").map(|body| match self.lower(body) {
            block if block.kind == Kind::Block => block,
            expression => expression.returned(),
        });
        node.named_by(Kind::Function, "name")
            .flag_if(node.kind() == "constructor_declaration", Flags::CONSTRUCTS)
            .flag_if(is_private(node), Flags::PRIVATE)
            .with(Slot::Decorator, self.decorators(node))
            .with(Slot::Param, parameters)
            .with(Slot::Type, node.field("type").map(type_name))
            .with(Slot::Body, body)
    }

    fn class<'a>(&mut self, node: Syntax<'a>) -> Draft<'a> {
        let interfaces = node.field("interfaces").or(node.child("extends_interfaces")).and_then(Syntax::first);
        let bases = node.inside("superclass").chain(interfaces.into_iter().flat_map(Syntax::children));
        node.named_by(Kind::Class, "name")
            .flag_if(node.kind() == "interface_declaration", Flags::INTERFACE)
            .with(Slot::Decorator, self.decorators(node))
            .with(Slot::Base, bases.map(type_name))
            .with(Slot::Item, node.inside("parameters").map(parameter))
            .with(Slot::Item, self.each(node.inside("body")))
    }

    fn import<'a>(&mut self, node: Syntax<'a>) -> Draft<'a> {
        let parts: Vec<_> = node.first().map_or("", Syntax::text).split('.').collect();
        let class = parts.iter().position(|part| part.starts_with(char::is_uppercase)).unwrap_or(parts.len());
        let local = if node.child("asterisk").is_some() { "*" } else { parts.last().copied().unwrap_or_default() };
        self.facts.imports.push(Import::new(local, &parts[..class].join("."), &parts[class..], node.span()));
        node.draft(Kind::Opaque)
    }
}

fn is_private(node: Syntax) -> bool {
    node.child("modifiers").is_some_and(|modifiers| modifiers.has_token("private"))
}

fn bind<'a>(named: Syntax<'a>, declared: Option<Syntax<'a>>) -> Draft<'a> {
    let declared = declared.filter(|declared| declared.text() != "var");
    named.field("name").unwrap_or(named).leaf(Kind::Bind).with(Slot::Type, declared.map(type_name))
}

fn parameter(node: Syntax<'_>) -> Draft<'_> {
    bind(node.child("variable_declarator").unwrap_or(node), node.field("type"))
}

fn type_name(node: Syntax<'_>) -> Draft<'_> {
    match node.kind() {
        "generic_type" => {
            let arguments = node.child("type_arguments").into_iter().flat_map(Syntax::children);
            node.first().unwrap_or(node).leaf(Kind::Type).with(Slot::Item, arguments.map(type_name))
        }
        "array_type" => {
            Draft::leaf(Kind::Type, "[]", node.span()).with(Slot::Item, node.field("element").map(type_name))
        }
        "wildcard" | "annotated_type" => node.children().last().map_or_else(|| node.draft(Kind::Type), type_name),
        _ => node.leaf(Kind::Type),
    }
}

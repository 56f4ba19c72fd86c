//! Variables, functions, classes and types.

use super::Script;
use crate::frontend::cst::{Lower, Syntax};
use crate::view::{Draft, Flags, Kind, Slot};

impl Script {
    pub(super) fn variables<'a>(&mut self, node: Syntax<'a>) -> Draft<'a> {
        let hoisted = node.kind() == "variable_declaration";
        let mut all: Vec<_> = node.children().map(|declarator| self.variable(declarator, hoisted)).collect();
        if all.len() == 1 {
            Draft { span: node.span(), ..all.remove(0) }
        } else {
            node.draft(Kind::Opaque).with(Slot::Item, all)
        }
    }

    fn variable<'a>(&mut self, node: Syntax<'a>, hoisted: bool) -> Draft<'a> {
        let name = node.field("name").or(node.field("property"));
        let targets = self.pattern(name);
        if self.require(&targets, node) {
            return node.draft(Kind::Opaque);
        }
        let declared = node.field("type").filter(|_| targets.len() == 1);
        let targets = targets
            .into_iter()
            .map(|target| target.flag_if(hoisted, Flags::HOISTED).with(Slot::Type, declared.map(type_name)));
        self.shaped(node, node.draft(Kind::Assign).with(Slot::Target, targets), &[(Slot::Value, "value")])
    }

    /// The variables that a pattern declares, each with the key that it is read from.
    pub(super) fn pattern<'a>(&mut self, node: Option<Syntax<'a>>) -> Vec<Draft<'a>> {
        let Some(node) = node else { return Vec::new() };
        match node.kind() {
            "identifier" | "property_identifier" | "private_property_identifier" => vec![node.leaf(Kind::Bind)],
            "shorthand_property_identifier_pattern" => {
                vec![node.leaf(Kind::Bind).with(Slot::Key, node.leaf(Kind::Text))]
            }
            "pair_pattern" => {
                let key = |bind: Draft<'a>| bind.with(Slot::Key, node.field("key").map(|key| key.leaf(Kind::Text)));
                self.pattern(node.field("value")).into_iter().map(key).collect()
            }
            "assignment_pattern" | "object_assignment_pattern" => {
                let mut binds = self.pattern(node.field("left"));
                if let Some(only) = binds.pop_if(|_| node.field("left").is_some_and(|left| left.first().is_none())) {
                    binds.push(self.shaped(node, only, &[(Slot::Value, "right")]));
                }
                binds
            }
            _ => node.children().flat_map(|part| self.pattern(Some(part))).collect(),
        }
    }

    fn parameter<'a>(&mut self, node: Syntax<'a>) -> Draft<'a> {
        let pattern = node.field("pattern").or(node.field("left")).unwrap_or(node);
        let bind = match pattern.kind() {
            "identifier" => pattern.leaf(Kind::Bind),
            "rest_pattern" => pattern.first().unwrap_or(pattern).leaf(Kind::Bind),
            _ => pattern.draft(Kind::Bind).with(Slot::Target, self.pattern(Some(pattern))),
        };
        let is_field = node.child("accessibility_modifier").is_some() || node.has_token("readonly");
        let bind = bind.flag_if(is_field, Flags::PROPERTY).with(Slot::Type, node.field("type").map(type_name));
        self.shaped(node, bind, &[(Slot::Value, "value"), (Slot::Value, "right")])
    }

    pub(super) fn function<'a>(&mut self, node: Syntax<'a>) -> Draft<'a> {
        let parameters = node
            .inside("parameters")
            .chain(node.field("parameter"))
            .filter(|parameter| parameter.field_text("pattern") != "this");
        let parameters: Vec<_> = parameters.map(|parameter| self.parameter(parameter)).collect();
        let body = node.field("body").map(|body| match self.lower(body) {
            block if block.kind == Kind::Block => block,
            expression => expression.returned(),
        });
        let name = node.field_text("name");
        let is_private =
            name.starts_with('#') || node.child("accessibility_modifier").is_some_and(|word| word.text() == "private");
        self.shaped(node, node.named_by(Kind::Function, "name"), &[(Slot::Decorator, "decorator")])
            .flag_if(node.has_token("async"), Flags::ASYNC)
            .flag_if(node.has_token("get"), Flags::PROPERTY)
            .flag_if(name == "constructor", Flags::CONSTRUCTS)
            .flag_if(is_private, Flags::PRIVATE)
            .with(Slot::Param, parameters)
            .with(Slot::Type, node.field("return_type").map(type_name))
            .with(Slot::Body, body)
    }

    pub(super) fn class<'a>(&mut self, node: Syntax<'a>) -> Draft<'a> {
        let is_type = matches!(node.kind(), "interface_declaration" | "type_alias_declaration");
        let mut class = node.named_by(Kind::Class, "name").flag_if(is_type, Flags::INTERFACE);
        let heritage = node
            .child("class_heritage")
            .into_iter()
            .flat_map(Syntax::children)
            .chain(node.child("extends_type_clause"));
        for clause in heritage {
            let bases = if clause.kind().ends_with("_clause") { clause.children().collect() } else { vec![clause] };
            class =
                class.with(Slot::Base, bases.into_iter().filter(|base| base.kind() != "type_arguments").map(type_name));
        }
        let body = node.field("body").or(node.field("value"));
        if let Some(alias) = body.filter(|body| is_type && !matches!(body.kind(), "object_type" | "interface_body")) {
            return class.with(Slot::Base, type_name(alias));
        }
        // TypeScript's grammar puts a method's decorators beside it.
        let mut decorators = Vec::new();
        for member in body.into_iter().flat_map(Syntax::children) {
            let lowered = match member.kind() {
                "decorator" => {
                    decorators.push(self.lower(member));
                    continue;
                }
                "method_definition" | "method_signature" | "abstract_method_signature" => {
                    let mut method = self.function(member);
                    let rest = std::mem::take(&mut method.children);
                    method.span = decorators.first().map_or(method.span, |first| method.span.cover(first.span));
                    method = method.with(Slot::Decorator, decorators.drain(..));
                    method.children.extend(rest);
                    method
                }
                "public_field_definition" | "field_definition" | "property_signature" | "enum_assignment" => {
                    self.variable(member, false)
                }
                _ => self.lower(member),
            };
            class = class.with(Slot::Item, lowered);
        }
        class
    }
}

fn type_name(node: Syntax<'_>) -> Draft<'_> {
    match node.kind() {
        "type_annotation" | "parenthesized_type" => node.first().map_or_else(|| node.draft(Kind::Type), type_name),
        "type_identifier" | "nested_type_identifier" | "predefined_type" | "identifier" | "member_expression" => {
            node.leaf(Kind::Type)
        }
        "generic_type" => {
            node.named_by(Kind::Type, "name").with(Slot::Item, node.inside("type_arguments").map(type_name))
        }
        "array_type" => Draft::leaf(Kind::Type, "[]", node.span()).with(Slot::Item, node.first().map(type_name)),
        "union_type" | "intersection_type" => node.draft(Kind::Type).with(Slot::Item, node.children().map(type_name)),
        _ => node.draft(Kind::Type),
    }
}

//! JavaScript, TypeScript and JSX: statements and expressions.

mod declarations;
mod modules;

use std::borrow::Cow;
use std::sync::{Arc, LazyLock};

use super::cst::{Grammar, Lower, Syntax};
use super::{ParseError, component};
use crate::language::Language;
use crate::paths;
use crate::source::Source;
use crate::view::{Draft, Facts, Flags, Kind, Slot, View};

static JAVASCRIPT: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(tree_sitter_javascript::LANGUAGE));
static TYPESCRIPT: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(tree_sitter_typescript::LANGUAGE_TYPESCRIPT));
static TSX: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(tree_sitter_typescript::LANGUAGE_TSX));

pub fn lower(source: &Arc<Source>) -> Result<View, ParseError> {
    let whole = Cow::Borrowed(source.text.as_str());
    let (grammar, text) = match paths::extension(&source.path).as_str() {
        "js" | "mjs" | "cjs" | "jsx" => (&JAVASCRIPT, whole),
        "tsx" => (&TSX, whole),
        "vue" | "svelte" => {
            let scripts = component::scripts(&source.text);
            (if scripts.has_jsx { &TSX } else { &TYPESCRIPT }, Cow::Owned(scripts.text))
        }
        _ => (&TYPESCRIPT, whole),
    };
    let (cst, facts) = grammar.parse(&text)?;
    let mut script =
        Script { facts: Facts { has_markup: matches!(text, Cow::Owned(_)), falls_through: true, ..facts } };
    let module = script.container(cst.root(), Kind::Module, Slot::Item);
    Ok(module.pack(source, Language::JavaScript, script.facts))
}

struct Script {
    facts: Facts,
}

const BRANCH: &[(Slot, &str)] = &[(Slot::Test, "condition"), (Slot::Then, "consequence"), (Slot::Else, "alternative")];
const LOOP: &[(Slot, &str)] =
    &[(Slot::Init, "initializer"), (Slot::Test, "condition"), (Slot::Update, "increment"), (Slot::Body, "body")];

impl<'a> Lower<'a> for Script {
    fn lower(&mut self, node: Syntax<'a>) -> Draft<'a> {
        match node.kind() {
            "identifier" | "super" => node.leaf(Kind::Name),
            "this" => node.draft(Kind::This),
            "number" => node.leaf(Kind::Number),
            "true" | "false" | "null" => node.leaf(Kind::Constant),
            "undefined" => Draft::leaf(Kind::Constant, "null", node.span()),
            "string_fragment" => node.leaf(Kind::Text),
            "template_string" if node.child("template_substitution").is_some() => {
                self.container(node, Kind::Operator, Slot::Item).named("+", node.span())
            }
            "string" | "template_string" => {
                node.draft(Kind::Text).named(node.unquoted(), node.first().unwrap_or(node).span())
            }
            "member_expression" => self.member(node),
            "subscript_expression" => {
                self.shaped(node, node.draft(Kind::Index), &[(Slot::Object, "object"), (Slot::Key, "index")])
            }
            "call_expression" | "new_expression" => self.call(node),
            "object" => self.record(node),
            "array" => self.container(node, Kind::List, Slot::Item),
            "await_expression" => self.inner(node).wrapped(node.span()).flag(Flags::AWAITED),
            "as_expression" | "satisfies_expression" | "non_null_expression" | "spread_element" => {
                self.inner(node).wrapped(node.span())
            }
            "type_assertion" => self.lower(node.children().last().unwrap_or(node)).wrapped(node.span()),
            "unary_expression" if node.field_text("operator") == "void" => self.inner(node).wrapped(node.span()),
            "binary_expression" | "unary_expression" => {
                let symbol = match node.field_text("operator") {
                    "===" => "==",
                    "!==" => "!=",
                    "??" => "||",
                    other => other,
                };
                self.container(node, Kind::Operator, Slot::Item).named(symbol, node.span())
            }
            "parenthesized_expression"
            | "expression_statement"
            | "template_substitution"
            | "else_clause"
            | "finally_clause"
            | "decorator" => self.inner(node),
            "labeled_statement" => {
                let body = node.field("body").map_or_else(|| node.draft(Kind::Opaque), |body| self.lower(body));
                body.labelled(node.field_text("label"))
            }
            "assignment_expression" | "augmented_assignment_expression" => self.assignment(node),
            "update_expression" => self.inner(node).stepped(if node.has_token("++") { "+" } else { "-" }, node.span()),
            "lexical_declaration" | "variable_declaration" => self.variables(node),
            "statement_block" => self.container(node, Kind::Block, Slot::Item),
            "if_statement" | "ternary_expression" => self.shaped(node, node.draft(Kind::Branch), BRANCH),
            "while_statement" | "do_statement" | "for_statement" => {
                let mut repetition = self.shaped(node, node.draft(Kind::Loop), LOOP);
                repetition.children.retain(|part| part.kind != Kind::Opaque || !part.children.is_empty());
                repetition
            }
            "for_in_statement" => {
                let each = node.draft(Kind::Loop).with(Slot::Target, self.pattern(node.field("left")));
                self.shaped(node, each, &[(Slot::Source, "right"), (Slot::Body, "body")])
            }
            "switch_statement" => {
                let head =
                    self.shaped(node, node.draft(Kind::Match).flag(Flags::CATCHES_BREAK), &[(Slot::Test, "value")]);
                head.with(Slot::Item, self.each(node.inside("body")))
            }
            "switch_case" | "switch_default" => {
                let arm = self.shaped(node, node.draft(Kind::Arm), &[(Slot::Pattern, "value")]);
                arm.with(Slot::Body, self.shaped(node, node.draft(Kind::Block), &[(Slot::Item, "body")]))
            }
            "try_statement" => self.shaped(
                node,
                node.draft(Kind::Try),
                &[(Slot::Body, "body"), (Slot::Handler, "handler"), (Slot::Finally, "finalizer")],
            ),
            "catch_clause" => {
                let arm = node.draft(Kind::Arm).with(Slot::Target, self.pattern(node.field("parameter")));
                self.shaped(node, arm, &[(Slot::Body, "body")])
            }
            "return_statement" => self.container(node, Kind::Return, Slot::Value),
            "yield_expression" => self.container(node, Kind::Return, Slot::Value).flag(Flags::YIELDS),
            "throw_statement" => self.container(node, Kind::Throw, Slot::Value),
            "break_statement" => node.named_by(Kind::Break, "label"),
            "continue_statement" => node.named_by(Kind::Continue, "label"),
            "function_declaration"
            | "function_expression"
            | "arrow_function"
            | "generator_function"
            | "generator_function_declaration" => self.function(node),
            "class_declaration"
            | "abstract_class_declaration"
            | "class"
            | "interface_declaration"
            | "type_alias_declaration"
            | "enum_declaration" => self.class(node),
            "import_statement" => self.import(node),
            "export_statement" => self.export(node),
            "type_annotation" | "type_arguments" | "type_parameters" | "ambient_declaration" | "regex" => {
                node.draft(Kind::Opaque)
            }
            other => {
                self.facts.has_markup |= other.starts_with("jsx_");
                self.container(node, Kind::Opaque, Slot::Item)
            }
        }
    }
}

impl Script {
    fn member<'a>(&mut self, node: Syntax<'a>) -> Draft<'a> {
        if modules::is_exports(node.field_text("object")) {
            return node.named_by(Kind::Name, "property");
        }
        self.shaped(node, node.named_by(Kind::Field, "property"), &[(Slot::Object, "object")])
    }

    fn call<'a>(&mut self, node: Syntax<'a>) -> Draft<'a> {
        let callee = node.field("function").or(node.field("constructor"));
        // `f.call(self, …)` and `f.apply(self, …)` are calls of `f`.
        let indirect = callee.filter(|callee| {
            let is_receiver = |first: Syntax| {
                matches!(first.kind(), "this" | "null" | "undefined") || callee.text().starts_with(first.text())
            };
            matches!(callee.field_text("property"), "call" | "apply")
                && node.inside("arguments").next().is_some_and(is_receiver)
        });
        node.draft(Kind::Call)
            .flag_if(node.kind() == "new_expression", Flags::CONSTRUCTS)
            .with(Slot::Callee, self.each(indirect.map_or(callee, Syntax::first)))
            .with(Slot::Arg, self.each(node.inside("arguments").skip(usize::from(indirect.is_some()))))
    }

    fn record<'a>(&mut self, node: Syntax<'a>) -> Draft<'a> {
        let entries = node.children().map(|entry| match entry.kind() {
            "pair" => {
                let key = entry.field("key").unwrap_or(entry);
                let name = if key.kind() == "string" { key.unquoted() } else { key.text() };
                self.shaped(entry, entry.draft(Kind::Pair).named(name, key.span()), &[(Slot::Value, "value")])
            }
            "shorthand_property_identifier" => entry.leaf(Kind::Pair).with(Slot::Value, entry.leaf(Kind::Name)),
            "method_definition" => {
                entry.named_by(Kind::Pair, "name").with(Slot::Value, self.function(entry).named("", entry.span()))
            }
            _ => self.lower(entry),
        });
        node.draft(Kind::Record).with(Slot::Item, entries)
    }

    fn assignment<'a>(&mut self, node: Syntax<'a>) -> Draft<'a> {
        let (Some(left), Some(right)) = (node.field("left"), node.field("right")) else {
            return node.draft(Kind::Opaque);
        };
        if let Some(export) = self.common_export(left, right, node) {
            return export;
        }
        let value = self.lower(right);
        let name = left.field("property").unwrap_or(left);
        if let Some(class) =
            left.field_text("object").strip_suffix(".prototype").filter(|_| value.kind == Kind::Function)
        {
            return value.named(name.text(), name.span()).extending(class);
        }
        let assignment = match node.field_text("operator") {
            "??=" | "||=" | "&&=" => node.draft(Kind::Assign),
            _ => node.assignment(),
        };
        if matches!(left.kind(), "object_pattern" | "array_pattern") {
            let targets = self.pattern(Some(left)).into_iter().map(|bind| Draft { kind: Kind::Name, ..bind });
            return assignment.with(Slot::Target, targets).with(Slot::Value, value);
        }
        assignment.with(Slot::Target, self.lower(left)).with(Slot::Value, value)
    }
}

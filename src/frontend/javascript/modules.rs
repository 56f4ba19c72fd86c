//! ES modules and CommonJS. Both become imports, and declarations at the top of the file.

use super::Script;
use crate::frontend::cst::{Lower, Syntax};
use crate::view::{Draft, Flags, Import, Kind, Slot};

pub(super) fn is_exports(text: &str) -> bool {
    matches!(text, "exports" | "module.exports")
}

fn declare<'a>(name: &'a str, value: Draft<'a>, node: Syntax<'a>) -> Draft<'a> {
    let target = Draft::leaf(Kind::Bind, name, node.span()).flag(Flags::HOISTED);
    node.draft(Kind::Assign).with(Slot::Target, target).with(Slot::Value, value)
}

impl Script {
    fn add_import(&mut self, local: &str, module: Syntax, members: &[&str], statement: Syntax) {
        self.facts.imports.push(Import::new(local, module.unquoted(), members, statement.span()));
    }

    fn add_specifiers(&mut self, list: Syntax, module: Syntax, statement: Syntax) {
        for specifier in list.children() {
            let name = specifier.field_text("name");
            self.add_import(specifier.field("alias").map_or(name, Syntax::text), module, &[name], statement);
        }
    }

    pub(super) fn import<'a>(&mut self, node: Syntax<'a>) -> Draft<'a> {
        let clause = node.first().unwrap_or(node);
        if let Some(module) = node.field("source").or(clause.field("source")) {
            for part in clause.children() {
                match (clause.kind(), part.kind()) {
                    ("import_clause", "identifier") => self.add_import(part.text(), module, &["default"], node),
                    (_, "identifier" | "namespace_import") => {
                        self.add_import(part.first().unwrap_or(part).text(), module, &[], node)
                    }
                    (_, "named_imports") => self.add_specifiers(part, module, node),
                    _ => {}
                }
            }
        }
        node.draft(Kind::Opaque)
    }

    pub(super) fn export<'a>(&mut self, node: Syntax<'a>) -> Draft<'a> {
        let statement = node.draft(Kind::Opaque);
        let specifiers = node.child("export_clause");
        if let Some(module) = node.field("source") {
            match (specifiers, node.child("namespace_export").and_then(Syntax::first)) {
                (Some(list), _) => self.add_specifiers(list, module, node),
                (None, namespace) => self.add_import(namespace.map_or("*", Syntax::text), module, &[], node),
            }
            return statement;
        }
        if let Some(list) = specifiers {
            let renamed = list.children().filter_map(|specifier| {
                Some(declare(specifier.field("alias")?.text(), specifier.field("name")?.leaf(Kind::Name), specifier))
            });
            return statement.with(Slot::Item, renamed);
        }
        let Some(exported) = node.children().last() else { return statement };
        let lowered = self.lower(exported);
        match exported.field("name") {
            _ if !node.has_token("default") && !node.has_token("=") => lowered,
            Some(name) => statement.with(Slot::Item, [lowered, declare("default", name.leaf(Kind::Name), name)]),
            None => declare("default", lowered, node),
        }
    }

    /// Records `const targets = require(…)` as imports.
    pub(super) fn require(&mut self, targets: &[Draft], declarator: Syntax) -> bool {
        let Some(value) = declarator.field("value") else { return false };
        let member = value.field("property").map(Syntax::text);
        let call =
            if member.is_some() || value.kind() == "await_expression" { value.first().unwrap_or(value) } else { value };
        let module = call.inside("arguments").next().filter(|module| module.kind() == "string");
        let Some(module) = module.filter(|_| matches!(call.field_text("function"), "require" | "import")) else {
            return false;
        };
        for target in targets {
            let keys = target.children.iter().rev().filter(|part| part.slot == Slot::Key).map(|key| &*key.name);
            self.add_import(&target.name, module, &member.into_iter().chain(keys).collect::<Vec<_>>(), declarator);
        }
        true
    }

    /// `module.exports = …` and `exports.name = …`.
    pub(super) fn common_export<'a>(
        &mut self,
        left: Syntax<'a>,
        right: Syntax<'a>,
        node: Syntax<'a>,
    ) -> Option<Draft<'a>> {
        let name = if is_exports(left.text()) {
            "default"
        } else {
            is_exports(left.field_text("object")).then(|| left.field_text("property"))?
        };
        if right.text() == name {
            return Some(node.draft(Kind::Opaque));
        }
        if let ("require", Some(module)) = (right.field_text("function"), right.inside("arguments").next()) {
            self.add_import(name, module, &[], node);
            return Some(node.draft(Kind::Opaque));
        }
        Some(declare(name, self.lower(right), node))
    }
}

//! The view as indented text, for the `debug` command.

use super::{Node, Slot, View};

pub fn print(view: &View) -> String {
    let imports = view.facts.imports.iter().map(|import| {
        let members: String = import.members.iter().map(|member| format!(" . {member}")).collect();
        format!("import {} = {}{members}\n", import.local, import.module)
    });
    imports.chain(view.root().subtree().map(line)).collect()
}

fn line(node: Node) -> String {
    let indent = "  ".repeat(node.ancestors().count());
    let slot = if node.slot() == Slot::Item { String::new() } else { format!("{:?}: ", node.slot()).to_lowercase() };
    let name = if node.name().is_empty() { String::new() } else { format!(" {:?}", node.name()) };
    let flags: String = node.flags().iter_names().map(|(flag, _)| format!(" +{}", flag.to_lowercase())).collect();
    format!("{indent}{slot}{:?}{name}{flags} @{}\n", node.kind(), node.view.source.line(node.span().start))
}

//! Draws a delay into a local variable, for the fixes that need it in more than one place.

use super::dialects::{self, Length};
use super::{Factor, Patch};
use crate::analysis::Analyser;
use crate::view::{Kind, Node, Slot};

/// Whether other statements can go on lines of their own above and below this one.
pub fn stands_alone(statement: Node) -> bool {
    let (source, span) = (&statement.view.source, statement.span());
    let after = source.text[span.end as usize..source.line_span(span.end).end as usize].trim_start_matches([';', ' ']);
    statement.slot() == Slot::Item
        && statement.parent().is_some_and(|block| matches!(block.kind(), Kind::Block | Kind::Module))
        && source.column(span.start) == source.indentation(span.start).chars().count() + 1
        && (after.is_empty() || after.starts_with("//") || after.starts_with('#'))
}

/// `adjective_delay` in the language's case, if the file does not use it, and no earlier fix will in this scope.
pub fn fresh_name<'p>(analyser: &Analyser<'p>, call: Node<'p>, adjective: &str) -> Option<String> {
    let earlier = call.owner().subtree().take_while(|node| *node != call).filter(|&it| analyser.site(it).is_some());
    let shares_scope = |wait: &Node<'p>| {
        let top = wait
            .loops()
            .next()
            .filter(|_| adjective == "next")
            .unwrap_or(analyser.site(*wait).map_or(*wait, |it| it.at));
        top.statement().parent().is_some_and(|block| block.contains(call))
    };
    let number = match earlier.filter(shares_scope).count() {
        0 => String::new(),
        count => (count + 1).to_string(),
    };
    let name = format!("{adjective}{}{number}", dialects::of(call).delay_suffix());
    let is_used_here = call.owner().occurrences(&name).next().is_some() || call.lookup(&name).is_some();
    (!is_used_here && call.view.import(&name).is_none()).then_some(name)
}

/// The length, scaled, as text. Whatever that needs elsewhere, such as an import, is added to the patch.
pub fn drawn<'p>(patch: &mut Patch<'_, 'p>, length: &Length<'p>, factor: Factor) -> String {
    dialects::of(length.node).scale(patch, &Length { is_stored: true, ..*length }, factor);
    patch.take_rewritten(length.node.span())
}

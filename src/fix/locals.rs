//! Draws a delay into a local variable, for the fixes that need it in more than one place.

use super::dialects::{self, Length};
use super::{Factor, Patch};
use crate::analysis::{Analyser, Site};
use crate::source::Span;
use crate::substring::Substring;
use crate::view::{Kind, Node, Slot};

/// Whether other statements can go on lines of their own above and below this one.
pub fn stands_alone(statement: Node) -> bool {
    let (source, span) = (&statement.view.source, statement.span());
    let after = source
        .text
        .substring(span.end as usize..source.line_span(span.end).end as usize)
        .trim_start_matches([';', ' ']);
    statement.slot() == Slot::Item
        && statement.parent().is_some_and(|block| matches!(block.kind(), Kind::Block | Kind::Module))
        && source.column(span.start) == source.indentation(span.start).chars().count() + 1
        && !source.line_text(source.line(span.start) - 1).trim_start().starts_with("#[")
        && (after.is_empty() || after.starts_with("//") || after.starts_with('#'))
}

/// The statement above which a wait's length has the same value, and is worked out as often.
pub fn place_above<'p>(patch: &Patch, site: &Site<'p>, length: Node<'p>) -> Option<Node<'p>> {
    let statement = site.at.selecting_arm().and_then(Node::parent).unwrap_or(site.at).statement();
    let runs_once = |(child, parent): (Node, Node)| match parent.kind() {
        Kind::Loop => child.slot() == Slot::Source && parent.name().is_empty(),
        Kind::Branch => child.slot() == Slot::Test && parent.get(Slot::Init).is_none(),
        kind => matches!(
            kind,
            Kind::Call | Kind::Field | Kind::Assign | Kind::Bind | Kind::Return | Kind::Arm | Kind::Select
        ),
    };
    let means_the_same = |name: Node| !name.is(Kind::Name) || statement.lookup(name.name()) == name.declaration();
    let changes_a_value = |it: Node| it.is(Kind::Assign) && it.precedes(length) && it.owner() == statement.owner();
    let before = patch.source().slice(Span { start: statement.span().start, end: site.call.span().start });
    let head = statement.callee().unwrap_or(statement).text();
    let is_safe = stands_alone(statement)
        && site.at.steps_up().take_while(|(child, _)| *child != statement).all(runs_once)
        && length.subtree().all(means_the_same)
        && !statement.subtree().any(changes_a_value)
        && !before.contains("?.")
        && !head.contains("?.")
        && !matches!(head, "this" | "super");
    is_safe.then_some(statement)
}

/// The two words of a variable's name.
pub type Words = (&'static str, &'static str);

/// The name in the language's case, if the file does not use it, and no earlier fix will in this scope.
pub fn fresh_name<'p>(analyser: &Analyser<'p>, call: Node<'p>, (adjective, noun): Words) -> Option<String> {
    if call.owner().text().contains("goto ") {
        // It may not jump over a declaration.
        return None;
    }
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
        _ if adjective != "next" && dialects::of(call).redeclares() => String::new(),
        count => (count + 1).to_string(),
    };
    let name = dialects::of(call).compound(adjective, noun) + &number;
    let is_used_here = call.owner().occurrences(&name).next().is_some() || call.lookup(&name).is_some();
    (!is_used_here && call.view.import(&name).is_none()).then_some(name)
}

/// The length, scaled, as text. Whatever that needs elsewhere, such as an import, is added to the patch.
pub fn drawn<'p>(patch: &mut Patch<'_, 'p>, length: &Length<'p>, factor: Factor) -> String {
    dialects::of(length.node).scale(patch, &Length { is_stored: true, ..*length }, factor);
    patch.take_rewritten(length.node.span())
}

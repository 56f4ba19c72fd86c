//! Lays edited lines out as the project's formatter would.

mod breaks;
mod style;

pub use style::Style;

use super::Patch;
use super::dialects::{self, Length};
use super::locals::{Words, fresh_name, place_above};
use crate::analysis::{Analyser, Site};
use crate::language::Language;
use crate::view::{Kind, Node, Slot};

/// Moves a scaled length into a variable above its statement, if it does not sit well where it stands.
pub fn make_room<'p>(
    analyser: &Analyser<'p>,
    patch: &mut Patch<'_, 'p>,
    site: &Site<'p>,
    length: &Length<'p>,
    words: Words,
) -> Option<()> {
    let (node, style) = (length.node, Style::of(patch)?);
    let scaled = patch.rewritten_within(node.span());
    if scaled == node.text() || !is_cramped(patch, &style, site.call, node, &scaled) {
        return None;
    }
    let statement = place_above(patch, site, node)?;
    let name = fresh_name(analyser, site.call, words)?;
    let value = patch.take_rewritten(node.span());
    patch.hoist(statement, dialects::of(node).declare(patch, length, &name, &value, false));
    patch.replace(node.span(), name);
    Some(())
}

fn is_cramped(patch: &Patch, style: &Style, call: Node, length: Node, scaled: &str) -> bool {
    let source = patch.source();
    let lines = source.line_span(length.span().start).cover(source.line_span(length.span().end));
    let overflows = !patch
        .rewritten_within(lines)
        .lines()
        .all(|line| style.fits(breaks::without_comment(length.view.language, line)));
    match length.view.language {
        // Its formatters break the call's own brackets, which reads well.
        Language::Python | Language::Go => false,
        Language::Java => overflows,
        // Prettier indents a whole callback anew once a product follows it.
        Language::JavaScript => {
            let body = call.arg(0).and_then(|it| it.of_kind(Kind::Function)?.get(Slot::Body));
            overflows || style.is_enforced && body.is_some_and(|it| it.text().starts_with('{'))
        }
        Language::Rust => {
            let outer = call.ancestors().take_while(|it| it.is(Kind::Call)).last().unwrap_or(call);
            let is_alone = outer == call && call.args().count() == 1;
            let arguments = patch.rewritten_within(outer.span()).len() - outer.callee().map_or(0, |it| it.text().len());
            overflows || breaks::is_a_long_chain(style, scaled) || !is_alone && arguments > style.short_width
        }
    }
}

/// Breaks the edited lines that have grown too long, and adds what the project's linter wants beside a draw.
/// False if a line is left too long.
pub fn finish(patch: &mut Patch) -> bool {
    let (source, style, pragma) = (patch.source(), Style::of(patch), style::pragma(patch));
    let (language, statement) = (patch.focus.view.language, patch.focus.statement().span());
    let mut all_fit = true;
    for region in patch.edited_lines() {
        let (old, new) = (source.slice(region), patch.rewritten_within(region));
        let is_inside = statement.start < region.start && region.start < statement.end;
        let mut lines = Vec::new();
        for line in new.lines() {
            let is_new = !old.lines().any(|it| it == line);
            let too_long = style.as_ref().filter(|style| is_new && breaks::is_due(style, language, line));
            let broken = too_long.and_then(|style| breaks::of(style, language, line, is_inside));
            // A line that was too long before is no worse for the formatter.
            all_fit &= too_long.is_none_or(|style| broken.is_some() || !old.lines().all(|it| style.fits(it)));
            for piece in broken.unwrap_or_else(|| vec![line.to_owned()]) {
                let wanted = pragma.filter(|it| is_new && piece.contains(it.draw) && !piece.contains(it.mark));
                lines.push(piece + wanted.map_or("", |it| it.text));
            }
        }
        if !lines.iter().eq(new.lines()) {
            patch.take_rewritten(region);
            patch.replace(region, lines.join(source.newline()));
        }
    }
    all_fit
}

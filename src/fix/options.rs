//! Adds and removes keyword arguments, object entries and builder calls, in the layout of those around them.

use super::{Patch, dialects};
use crate::source::Span;
use crate::substring::Substring;
use crate::view::{Flags, Kind, Node, Slot};

/// Whether a value is also its entry's name, as in `{ delay }`, and so has no text of its own to edit.
pub fn is_shorthand(value: Node) -> bool {
    value.fills(Slot::Value, Kind::Pair).is_some_and(|pair| pair.span() == value.span())
}

pub fn remove<'p>(patch: &mut Patch<'_, 'p>, option: Node<'p>) -> Option<()> {
    let span = match option.kind() {
        Kind::Call if !option.has(Flags::WRAPPED) => Span { start: option.receiver()?.span().end, ..option.span() },
        Kind::Pair => with_separator(option),
        _ => return None,
    };
    let around = patch.source().slice(span).replace(option.text(), "");
    if around.contains(['#', '/']) {
        patch.doubt("a comment would be lost");
    }
    if !patch.focus.contains(option) {
        patch.focus = option.parent().and_then(Node::as_callee).unwrap_or(option);
    }
    patch.replace(span, "");
    Some(())
}

/// An entry with the comma on one side of it.
fn with_separator(entry: Node) -> Span {
    let is_entry = |sibling: &Node| sibling.slot() == entry.slot();
    let text = &entry.view.source.text;
    match (entry.earlier_siblings().find(is_entry), entry.later_siblings().find(is_entry)) {
        (Some(before), _) => Span { start: before.span().end, ..entry.span() },
        (None, Some(after)) => Span { end: after.span().start, ..entry.span() },
        (None, None) => {
            let (before, after) =
                (text.substring(..entry.span().start as usize), text.substring(entry.span().end as usize..));
            let after = after.trim_start().trim_start_matches(',').trim_start();
            (before.trim_end().len()..text.len() - after.len()).into()
        }
    }
}

/// Adds an option to a call's keywords, to its options object at position `object`, or to a literal.
pub fn add<'p>(
    patch: &mut Patch<'_, 'p>,
    anchor: Node<'p>,
    object: Option<usize>,
    name: &str,
    value: &str,
) -> Option<()> {
    let entry = format!("{name}: {value}");
    match (anchor.kind(), object) {
        (Kind::Record, _) => append(patch, anchor, &entry),
        (Kind::Pair, _) => append(patch, anchor.value()?.of_kind(Kind::Record)?, &entry),
        (Kind::Call, Some(position)) if anchor.args().count() == position => {
            append(patch, anchor, &format!("{{ {entry} }}"))
        }
        (Kind::Call, Some(position)) => append(patch, anchor.arg(position)?.of_kind(Kind::Record)?, &entry),
        (Kind::Call, None) => append(patch, anchor, &dialects::of(anchor).keyword(anchor, name, value)?),
        _ => None,
    }
}

fn append(patch: &mut Patch, holder: Node, text: &str) -> Option<()> {
    let source = patch.source();
    let Some(last) = holder.children().filter(|item| matches!(item.slot(), Slot::Arg | Slot::Item)).last() else {
        patch.insert(holder.text().ends_with(['}', ')']).then(|| holder.span().end - 1)?, text);
        return Some(());
    };
    let Span { start, end } = last.span();
    let has_own_line = source.line(end) < source.line(holder.span().end);
    let below = format!("{}{}{text}", source.newline(), source.indentation(start));
    match (has_own_line, source.text.substring(end as usize..).starts_with(',')) {
        (true, true) => patch.insert(source.line_span(end).end, below + ","),
        (true, false) if source.line_span(end).end == end && patch.starts_its_line(last) => {
            patch.insert(end, format!(",{below}"));
        }
        _ => patch.insert(end, format!(", {text}")),
    }
    Some(())
}

/// Appends a method call to `receiver`, on a line of its own if the next call has one.
pub fn chain(patch: &mut Patch, receiver: Node, method: &str) -> Option<()> {
    let (source, end) = (patch.source(), receiver.span().end);
    let next = receiver.fills(Slot::Object, Kind::Field).map(|member| member.name_span().start);
    match next.filter(|&next| source.line(next) > source.line(end)) {
        _ if receiver.has(Flags::WRAPPED) => return None,
        Some(next) => patch.line_above(next, &format!(".{method}")),
        None => patch.insert(end, format!(".{method}")),
    }
    Some(())
}

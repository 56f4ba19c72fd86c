//! Keeps a log line true that prints the delay: the draw moves above it, and both use the result.

use super::dialects::{self, Length, Precision};
use super::locals::{drawn, fresh_name, stands_alone};
use super::{Factor, Patch, options};
use crate::analysis::{Analyser, Site};
use crate::source::Span;
use crate::substring::Substring;
use crate::view::{Flags, Kind, Node, Slot};

/// A statement beside the wait that prints its delay.
pub struct Announcement<'p> {
    pub statement: Node<'p>,
    pub delay: Node<'p>,
}

/// None, with nothing edited, if the log lines cannot be kept true.
pub fn draw_once<'p>(
    analyser: &Analyser<'p>,
    patch: &mut Patch<'_, 'p>,
    site: &Site<'p>,
    (length, factor): (&Length<'p>, Factor),
    logged: &[Node<'p>],
) -> Option<()> {
    let wait = site.at.selecting_arm().and_then(Node::parent).unwrap_or(site.at).statement();
    let block = wait.parent()?;
    let beside =
        |delay: Node<'p>| Some(Announcement { statement: block.children().find(|it| it.contains(delay))?, delay });
    let logs: Vec<_> = logged.iter().map(|&delay| beside(delay)).collect::<Option<_>>()?;
    let statements = || logs.iter().map(|log| log.statement).chain([wait]);
    let (first, last) = (statements().min_by_key(|it| it.span())?, statements().max_by_key(|it| it.span())?);
    let stretch = first.span().cover(last.span());
    let names = || length.node.subtree().filter(|it| matches!(it.kind(), Kind::Name | Kind::Field));
    let is_written = |name: Node| {
        let is_target = |it: &Node| it.slot() == Slot::Target && stretch.contains(it.span());
        block.occurrences(name.name()).any(|it| is_target(&it))
    };
    // Above a guard, the delay may still be null.
    let is_guarded = |log: &Announcement| {
        log.statement != wait && log.delay.statement() != log.statement && length.amount.may_be_null
    };
    let changes_unit = length.unit_named_by.is_some_and(|unit| !unit.name().starts_with("MILLI"));
    if !stands_alone(first) || names().any(is_written) || logs.iter().any(is_guarded) || changes_unit {
        return None;
    }
    let dialect = dialects::of(site.call);
    let formats: Vec<_> = logs.iter().map(|log| reformat(analyser, log.delay, length)).collect::<Option<_>>()?;
    let name = fresh_name(analyser, site.call, ("jittered", "delay"))?;
    let value = dialect.for_printing(patch, length, &|patch, length| drawn(patch, length, factor));
    patch.hoist(first, dialect.declare(patch, length, &name, &value, false));
    formats.into_iter().flatten().for_each(|span| patch.replace(span, "%.2f"));
    patch.replace(length.node.span(), &name);
    for log in &logs {
        match log.delay.is(Kind::Text) {
            true => captures(log.delay, length.node.text()).for_each(|span| patch.replace(span, &name)),
            false if options::is_shorthand(log.delay) => patch.insert(log.delay.span().end, format!(": {name}")),
            false => patch.replace(log.delay.span(), &name),
        }
    }
    Some(())
}

/// Where a format string names a variable itself, as in Rust's `"{delay:?}"`.
pub fn captures(text: Node<'_>, name: &str) -> impl Iterator<Item = Span> {
    let inside = text.text().split('{').skip(1).filter_map(|rest| rest.split([':', '}']).next());
    inside.filter(move |it| *it == name).map(move |it| text.view.source.span_of(it))
}

/// The placeholder that has to change for a fraction to be printed. None if that cannot be done.
fn reformat<'p>(analyser: &Analyser<'p>, delay: Node<'p>, length: &Length) -> Option<Option<Span>> {
    let log =
        delay.ancestors().find(|&call| call.is(Kind::Call) && (analyser.is_logging(call) || call.has(Flags::MACRO)))?;
    let source = &delay.view.source;
    if log.has(Flags::MACRO)
        && source.text.substring(..delay.span().start as usize).trim_end().ends_with([',', '(', '?', '%'])
        && delay.position() + 1 < log.args().count()
        && log.arg(0).is_some_and(|it| !it.is(Kind::Text))
    {
        // `warn!(?delay, "…")` also names a field.
        return None;
    }
    let becomes_a_fraction = dialects::of(delay).has_whole_formats() && length.precision == Precision::Fraction;
    if !becomes_a_fraction || !["d}", "%d", "%i"].iter().any(|format| log.text().contains(format)) {
        return Some(None);
    }
    let format =
        log.arg(0).filter(|it| it.is(Kind::Text) && delay.parent() == Some(log) && !it.text().contains(['*', '{']))?;
    let text = format.text();
    let mut placeholders =
        text.match_indices('%').map(|(at, _)| at).filter(|_| !text.contains("%%") && !text.contains("%("));
    let at = placeholders.nth(delay.position().checked_sub(1)?)?;
    Some(text.get(at..at + 2).filter(|it| matches!(*it, "%d" | "%i")).map(|it| source.span_of(it)))
}

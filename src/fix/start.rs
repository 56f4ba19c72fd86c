//! Gives periodic work a random start: its first wait is drawn from a whole period, so nothing comes later for it.

use super::dialects::{self, Length};
use super::locals::{drawn, fresh_name, stands_alone};
use super::{Factor, Patch};
use crate::analysis::{Analyser, Site};
use crate::models::{WORDS, WaitKind};
use crate::view::{Kind, Node, Slot};

pub const ONLY: &str = "draw the first wait from a whole period";

/// The comment that goes with a random start.
pub const REASON: &str = "A random start keeps instances out of step.";

/// How the later waits were left.
pub enum Period {
    Kept,
    Scaled,
}

/// None, with nothing edited, where the code has no place for a first wait of its own.
pub fn at_random<'p>(
    analyser: &Analyser<'p>,
    patch: &mut Patch<'_, 'p>,
    site: &Site<'p>,
    (length, factor): (&Length<'p>, Factor),
) -> Option<Period> {
    match site.kind {
        WaitKind::Sleep | WaitKind::Timeout | WaitKind::Alarm => {
            in_a_loop(analyser, patch, site, (length, factor)).map(|()| Period::Scaled)
        }
        WaitKind::Ticker | WaitKind::Repeat if is_plain(length.node) => {
            let name = fresh_name(analyser, site.call, ("first", "delay"))?;
            dialects::of(site.call).start_at_random(patch, site, length, &name).map(|()| Period::Kept)
        }
        _ => None,
    }
}

/// Whether writing an expression twice changes nothing.
fn is_plain(length: Node) -> bool {
    let is_conversion = |call: Node| {
        WORDS.unit_in(call.callee_name()).is_some() && call.arg(0).is_some() || call.callee_name() == "Duration"
    };
    let is_steady = |name: Node| name.declaration().is_none_or(|variable| variable.writes().count() == 1);
    !length.text().contains(['\n', '/', '#'])
        && length.subtree().all(|part| match part.kind() {
            Kind::Name => is_steady(part),
            Kind::Call => is_conversion(part),
            kind => matches!(kind, Kind::Field | Kind::This | Kind::Number | Kind::Operator),
        })
}

/// ```text
/// next_delay = random(0, period)
/// loop:
///     sleep(next_delay)
///     next_delay = period * random(0.85, 1.15)
/// ```
fn in_a_loop<'p>(
    analyser: &Analyser<'p>,
    patch: &mut Patch<'_, 'p>,
    site: &Site<'p>,
    (length, factor): (&Length<'p>, Factor),
) -> Option<()> {
    let repetition = site.at.loops().next().filter(|it| stands_alone(*it) && it.name().is_empty())?;
    let body = repetition.get(Slot::Body)?;
    let is_declared_inside = |part: Node| part.declaration().is_some_and(|it| repetition.contains(it));
    // A field may get its value only from the first round.
    let is_set = length.amount.is_known || !length.node.subtree().any(|it| it.is(Kind::This));
    let has_inner_cycle =
        body.subtree().any(|it| it.is(Kind::Loop) && it.subtree().any(|call| analyser.site(call).is_some()));
    if !is_plain(length.node)
        || !is_set
        || length.node.subtree().any(is_declared_inside)
        || has_inner_cycle
        || length.unit_named_by.is_some()
    {
        return None;
    }
    let statement = site.at.statement();
    let first_of =
        |block: Node<'p>| block.of_kind(Kind::Block)?.children().next().filter(|it| patch.starts_its_line(*it));
    // The next statement to run after the wait, unless that is the wait's own.
    let follower = match site.at.selecting_arm() {
        Some(arm) if arm.parent()?.parent() == Some(body) && arm.parent()?.children().count() <= 2 => {
            Some(first_of(arm.get(Slot::Body)?)?)
        }
        None if repetition.get(Slot::Test).is_some_and(|test| test.contains(site.at))
            && !repetition.text().starts_with("do") =>
        {
            Some(first_of(body)?)
        }
        None if statement == site.at
            && statement.parent() == Some(body)
            && stands_alone(statement)
            && site.kind != WaitKind::Alarm =>
        {
            None
        }
        _ => return None,
    };
    let dialect = dialects::of(site.call);
    if follower.is_none() && !dialect.is_terminated(statement) {
        return None;
    }
    let name = fresh_name(analyser, site.call, ("next", "delay"))?;
    let whole = if site.kind == WaitKind::Timeout { Factor::UP_TO_ALL_BUT_NOT_NONE } else { Factor::UP_TO_ALL };
    let (first, later) = (drawn(patch, length, whole), drawn(patch, length, factor));
    let update = format!("{name} = {later}{}", dialect.terminator(patch));
    patch.line_above_comments(repetition, &format!("{} {REASON}", dialect.comment_mark()));
    patch.hoist(repetition, dialect.declare(patch, length, &name, &first, true));
    patch.replace(length.node.span(), &name);
    match follower {
        Some(follower) => patch.line_above_comments(follower, &update),
        None => patch.statement_below(statement, &update),
    }
    patch.show_after(update);
    Some(())
}

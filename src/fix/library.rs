//! Switches a library's own jitter on, as its model describes.

use super::dialects::{self, Length, Precision};
use super::{Factor, Patch};
use crate::analysis::{Analysed, Setting, Usage};
use crate::finding::Fix;
use crate::index::Index;
use crate::models::{Calendar, Switch};
use crate::source::Span;
use crate::view::{Flags, Kind, Node, Slot};
use crate::wait::Delay;

pub fn plan<'p>(index: &Index<'p>, analysed: &Analysed<'p>, usage: &Usage<'p>, factor: Factor) -> Fix {
    let (policy, anchor) = (usage.policy, usage.anchor);
    let fits = |switch: &&Switch| {
        usage.allows(&switch.when)
            && switch.version.as_ref().is_none_or(|versions| {
                versions.admit(index.version(anchor.path(), anchor.view.language, &versions.package))
            })
    };
    let switched = policy.fix.iter().filter(fits).find_map(|switch| apply(index, analysed, usage, switch, factor));
    match (switched, &policy.calendar) {
        (Some(fix), _) if !matches!(analysed.wait.delay.value, Delay::Weak(_)) => fix,
        (_, Some(calendar)) => move_schedule(index, analysed, usage, calendar),
        (fix, None) => Fix {
            description: format!("give {} a random delay", policy.library),
            code: if policy.suggest.is_empty() {
                fix.map_or_else(|| anchor.place().first_line().text().to_owned(), |fix| fix.code)
            } else {
                policy.suggest.clone()
            },
            edits: Vec::new(),
            doubt: Some("the library has no switch that is safe to set here".into()),
        },
    }
}

fn apply<'p>(
    index: &Index<'p>,
    analysed: &Analysed<'p>,
    usage: &Usage<'p>,
    switch: &Switch,
    factor: Factor,
) -> Option<Fix> {
    let anchor = usage.anchor;
    let here = |name: &String| usage.get(name).filter(|setting| setting.node.same_file(anchor));
    let mut patch = Patch::new(index, anchor);
    if switch.scale {
        let setting = usage.first_of(&usage.policy.delay).filter(|setting| setting.node.same_file(anchor))?;
        patch.focus = if setting.node == setting.value? { anchor } else { setting.node };
        for node in numbers(index, setting.value?)? {
            let precision = Precision::of_unit(usage.policy.unit, Precision::Fraction);
            let amount = crate::analysis::Amount {
                may_be_null: analysed.amount.may_be_null && Some(node) == setting.value,
                ..analysed.amount
            };
            dialects::of(anchor).scale(
                &mut patch,
                &Length { node, unit_named_by: None, declared: None, precision, amount },
                factor,
            );
        }
        return Some(patch.finish(factor.describe("wait", analysed.wait.seconds)));
    }
    if let Some(name) = &switch.remove {
        remove(&mut patch, here(name)?)?;
    } else if let Some(name) = &switch.set {
        let value = fill(&mut patch, analysed, usage, &switch.to);
        match usage.get(name) {
            Some(_) => {
                let setting = here(name)?;
                patch.focus = if anchor.contains(setting.node) { anchor } else { setting.node };
                patch.replace(setting.value?.span(), value);
            }
            None => add(&mut patch, anchor, switch.object, name, &value)?,
        }
    } else if let Some(method) = &switch.chain {
        let next = switch.before.as_ref().and_then(here).map(|setting| setting.node);
        let last = next.and_then(Node::receiver).unwrap_or(anchor);
        patch.focus = next.unwrap_or(anchor);
        let method = fill(&mut patch, analysed, usage, method);
        patch.insert(Some(last).filter(|last| !last.has(Flags::WRAPPED))?.span().end, format!(".{method}"));
    } else {
        let (callee, sibling) = (anchor.callee()?, switch.rename.as_ref()?);
        (callee.is(Kind::Field) || dialects::of(anchor).import_sibling(&mut patch, callee.name(), sibling))
            .then_some(())?;
        patch.replace(callee.name_span(), sibling);
    }
    Some(patch.finish(format!("switch on the jitter of {}", usage.policy.library)))
}

/// The expressions that give an option its number: itself, or what its function returns.
fn numbers<'p>(index: &Index<'p>, value: Node<'p>) -> Option<Vec<Node<'p>>> {
    let mut pending: Vec<_> = match value.kind() {
        Kind::Function => value.results().collect(),
        _ if !index.runnables(value).is_empty() || value.slot() != Slot::Value && value.slot() != Slot::Arg => {
            return None;
        }
        _ => vec![value],
    };
    let mut found = Vec::new();
    while let Some(node) = pending.pop() {
        match node.kind() {
            Kind::Branch => pending.extend(node.outcomes()),
            // These say "stop trying".
            Kind::Constant => {}
            Kind::Call if node.has(Flags::CONSTRUCTS) => {}
            Kind::Call
                if !crate::models::WORDS.delay.passes.has(node.callee_name())
                    && index.runnables(node.callee()?).is_empty() =>
            {
                return None;
            }
            _ => found.push(node),
        }
    }
    // A shorthand entry has no expression of its own.
    (!found.is_empty()
        && found.iter().all(|node| node.parent().is_none_or(|pair| !pair.is(Kind::Pair) || pair.span() != node.span())))
    .then_some(found)
}

fn fill<'p>(patch: &mut Patch<'_, 'p>, analysed: &Analysed, usage: &Usage<'p>, template: &str) -> String {
    let spread = patch.index.files.settings.fix.spread;
    if template.contains("{share}") && analysed.wait.seconds.is_none() {
        patch.doubt("the period is not known, so choose a jitter to suit it");
    }
    if template.contains("{share}") && analysed.amount.is_a_deadline {
        patch.doubt("this jitter only ever delays, and the work must not be late");
    }
    let path = if template.contains("{crate}") { patch.index.paths(usage.anchor).pop() } else { None };
    let module = path.map(|path| path.split('.').take(2).collect::<Vec<_>>().join("::")).unwrap_or_default();
    if module.starts_with("tokio_retry2") {
        patch.doubt("it needs the crate's `jitter` feature");
    }
    let share = (analysed.wait.seconds.unwrap_or(60.0) * spread).ceil();
    template
        .replace("{share}", &share.to_string())
        .replace("{width}", &(2.0 * spread).to_string())
        .replace("{crate}", &module)
}

fn remove<'p>(patch: &mut Patch<'_, 'p>, setting: &Setting<'p>) -> Option<()> {
    let node = setting.node;
    let span = match node.kind() {
        Kind::Call if !node.has(Flags::WRAPPED) => Span { start: node.receiver()?.span().end, end: node.span().end },
        Kind::Pair => match (
            node.earlier_siblings().next().filter(|before| before.slot() == node.slot()),
            node.later_siblings().next(),
        ) {
            (Some(before), _) => Span { start: before.span().end, end: node.span().end },
            (None, Some(after)) => Span { start: node.span().start, end: after.span().start },
            (None, None) => Some(node.span())
                .filter(|span| !patch.source().text[span.end as usize..].trim_start().starts_with(','))?,
        },
        _ => return None,
    };
    if patch.source().slice(span).contains(['#', '/']) {
        patch.doubt("a comment would be lost");
    }
    patch.focus =
        if patch.focus.contains(node) { patch.focus } else { node.parent().and_then(Node::as_callee).unwrap_or(node) };
    patch.replace(span, "");
    Some(())
}

/// Adds an option to a call's keywords, to its options object, or to a literal.
fn add<'p>(patch: &mut Patch<'_, 'p>, anchor: Node<'p>, object: Option<usize>, name: &str, value: &str) -> Option<()> {
    let (holder, text) = match (object, anchor.kind()) {
        (Some(position), _) => match anchor.arg(position) {
            Some(record) => (record.of_kind(Kind::Record)?, format!("{name}: {value}")),
            None => (Some(anchor).filter(|call| call.args().count() == position)?, format!("{{ {name}: {value} }}")),
        },
        (None, Kind::Record) => (anchor, format!("{name}: {value}")),
        (None, Kind::Call) => {
            // An annotation's lone value would need its name spelled out.
            let is_shorthand = anchor.view.facts.implicit_this && anchor.arg(0).is_some();
            (Some(anchor).filter(|_| !is_shorthand)?, format!("{name}{}{value}", dialects::of(anchor).keyword_sign()?))
        }
        _ => return None,
    };
    let source = patch.source();
    let Some(last) = holder.children().filter(|item| matches!(item.slot(), Slot::Arg | Slot::Item)).last() else {
        let end = Some(holder.span().end - 1).filter(|_| holder.text().ends_with(['}', ')']))?;
        patch.insert(end, text);
        return Some(());
    };
    let (start, end) = (last.span().start, last.span().end);
    let has_own_line =
        source.line(end) < source.line(holder.span().end) && source.text[end as usize..].starts_with(',');
    if has_own_line {
        patch.insert(source.line_span(end).end, format!("{}{}{text},", source.newline(), source.indentation(start)));
    } else {
        patch.insert(end, format!(", {text}"));
    }
    Some(())
}

/// A schedule that one scheduler runs gets another minute. Inside a replicated program that only moves the spike.
fn move_schedule<'p>(index: &Index<'p>, analysed: &Analysed<'p>, usage: &Usage<'p>, calendar: &Calendar) -> Fix {
    let seed = format!(
        "{} {} {}",
        usage.anchor.path(),
        analysed.wait.scope,
        usage.anchor.text().split_whitespace().collect::<String>()
    );
    let moved = usage.written.as_ref().filter(|_| calendar.once).and_then(|written| {
        let (range, minute) = written.cron.moved(&seed)?;
        let (literal, start) = match written.literal {
            Some(literal) => (literal, literal.name_span().start as usize + range.start),
            None => usage.minute().map(|minute| (minute, minute.name_span().start as usize))?,
        };
        let is_plain = matches!(literal.kind(), Kind::Text | Kind::Number)
            && !literal.name().contains(['$', '\\'])
            && (literal.is(Kind::Text) || !minute.contains(','));
        let length = if written.literal.is_some() { range.len() } else { literal.name().len() };
        is_plain.then(|| (literal, Span::from(start..start + length), minute))
    });
    let Some((literal, span, minute)) = moved else {
        let (description, code) = match calendar.once {
            true => ("move it to another minute", "minute=17"),
            false => ("start the job with a random wait", dialects::of(usage.anchor).random_sleep()),
        };
        let doubt = calendar.doubt.clone().unwrap_or_else(|| "only you know how late the job may run".into());
        return Fix { description: description.into(), code: code.into(), edits: Vec::new(), doubt: Some(doubt) };
    };
    let mut patch = Patch::new(index, if usage.focus().contains(literal) { usage.focus() } else { literal });
    patch.replace(span, minute);
    calendar.doubt.iter().for_each(|doubt| patch.doubt(doubt));
    if !usage.anchor.contains(literal) {
        patch.doubt("other code may use the same constant");
    }
    patch.finish("move it to another minute".into())
}

//! Jitter in Python.

use super::{Dialect, Length, Precision, as_factor, literal};
use crate::fix::{Factor, Patch};
use crate::models::WORDS;
use crate::view::{Import, Kind};

pub struct Python;

/// The module's own imports that come before the code being fixed.
fn top_imports<'p>(patch: &Patch<'_, 'p>) -> Vec<&'p Import> {
    let is_on_top =
        |import: &&Import| patch.source().column(import.span.start) == 1 && import.span.end <= patch.focus.span().start;
    patch.focus.view.facts.imports.iter().filter(is_on_top).collect()
}

/// Whether a name that was imported from `random` still means that at the focus.
fn is_intact(patch: &Patch, import: &Import) -> bool {
    let mut namesakes = patch.focus.view.facts.imports.iter().filter(|other| other.local == import.local);
    patch.focus.lookup(&import.local).is_none()
        && namesakes.all(|other| other.module == "random" && other.members == import.members)
}

/// How to call `random.uniform`, importing it if need be.
fn uniform(patch: &mut Patch) -> String {
    let mut usable = top_imports(patch).into_iter().filter(|it| it.module == "random" && is_intact(patch, it));
    let existing = usable.find_map(|import| match import.members.as_slice() {
        [] if !import.is_glob() => Some(format!("{}.uniform", import.local)),
        [member] if member == "uniform" => Some(import.local.clone()),
        _ => None,
    });
    if let Some(existing) = existing {
        return existing;
    }
    // A `random` anywhere else in the file would be shadowed by the import, or shadow it.
    let view = patch.focus.view;
    let is_taken = view.import("random").is_some() || view.root().occurrences("random").any(|it| !it.is(Kind::Field));
    add_import(patch, if is_taken { "import random as _random" } else { "import random" });
    (if is_taken { "_random.uniform" } else { "random.uniform" }).to_owned()
}

fn is_standard(import: &Import) -> bool {
    WORDS.code.python_standard.has(import.module.split('.').next().unwrap_or_default())
}

/// Follows isort: the standard library first, with plain imports in order ahead of `from` ones.
fn add_import(patch: &mut Patch, line: &str) {
    let source = patch.source();
    let (future, imports): (Vec<_>, Vec<_>) = top_imports(patch).into_iter().partition(|it| it.module == "__future__");
    let standard: Vec<_> = imports.iter().copied().take_while(|import| is_standard(import)).collect();
    let next = standard.iter().find(|it| source.slice(it.span).starts_with("from") || it.module.as_str() > "random");
    let apart = format!("{line}{}", source.newline());
    match (next, standard.last(), imports.first(), future.last()) {
        (Some(next), ..) => patch.line_above(next.span.start, line),
        (_, Some(last), ..) => patch.line_below(last.span.end, line),
        (_, _, Some(first), _) => patch.line_above(first.span.start, &apart),
        (.., Some(last)) => patch.line_below(last.span.end, &format!("{}{line}", source.newline())),
        _ => {
            let code = patch.focus.view.root().children().find(|statement| !statement.is(Kind::Text));
            let start = code.unwrap_or(patch.focus).subtree().map(|node| node.span().start).min().unwrap_or(0);
            patch.line_above(start, &apart);
        }
    }
}

impl Dialect for Python {
    fn scale<'p>(&self, patch: &mut Patch<'_, 'p>, length: &Length<'p>, factor: Factor) {
        if length.amount.may_be_null {
            patch.doubt("the delay may be None");
        }
        let (node, uniform) = (length.node, uniform(patch));
        let is_whole = length.precision == Precision::Whole && !length.amount.is_duration;
        let (round, rounded) = if is_whole { ("round(", ")") } else { ("", "") };
        if let Some((low, high)) = literal(node).map(|number| factor.bounds(number)) {
            return patch.replace(node.span(), format!("{round}{uniform}({low}, {high}){rounded}"));
        }
        let (open, close) = as_factor(node);
        let product = format!("{close} * {uniform}({}, {}){rounded}", factor.low, factor.high);
        patch.wrap(node, &format!("{round}{open}"), &product);
    }

    fn keyword_sign(&self) -> Option<&'static str> {
        Some("=")
    }

    fn import_sibling(&self, patch: &mut Patch, old: &str, new: &str, replaces: bool) -> Option<()> {
        let (view, source) = (patch.focus.view, patch.source());
        let import = view.import(old).filter(|import| import.members == [old] && patch.focus.lookup(new).is_none())?;
        let mut words = source.slice(import.span).split(|c: char| !c.is_alphanumeric() && c != '_');
        let name = source.span_of(words.rfind(|word| *word == old)?);
        match view.import(new) {
            Some(sibling) => return (sibling.module == import.module).then_some(()),
            None if replaces && view.root().occurrences(old).count() == 1 => patch.replace(name, new),
            None if source.slice(source.line_span(name.start)).trim() == format!("{old},") => {
                patch.line_below(name.end, &format!("{new},"));
            }
            None => patch.insert(name.end, format!(", {new}")),
        }
        Some(())
    }

    fn scaled_sample(&self, factor: Factor) -> String {
        format!("delay * random.uniform({}, {})", factor.low, factor.high)
    }

    fn random_sleep(&self) -> &'static str {
        "time.sleep(random.uniform(0, 600))"
    }

    fn bounded_loop(&self) -> &'static str {
        "for attempt in range(5):"
    }

    fn backoff(&self) -> &'static str {
        "time.sleep(random.uniform(0, 2 ** min(attempt, 5)))"
    }

    fn stable_key(&self) -> &'static str {
        "idempotency_key = str(uuid.uuid4())  # above the retries"
    }
}

use super::{Dialect, Length, Precision, as_factor};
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

/// How to call `random.uniform`, importing it if need be.
fn uniform(patch: &mut Patch) -> String {
    let is_usable = |import: &&Import| import.module == "random" && patch.focus.lookup(&import.local).is_none();
    let is_only_meaning = |import: &&Import| {
        patch
            .focus
            .view
            .facts
            .imports
            .iter()
            .all(|other| other.local != import.local || other.module == "random" && other.members == import.members)
    };
    let existing = top_imports(patch).into_iter().filter(is_usable).filter(is_only_meaning).find_map(|import| {
        match import.members.as_slice() {
            [] if !import.is_glob() => Some(format!("{}.uniform", import.local)),
            [member] if member == "uniform" => Some(import.local.clone()),
            _ => None,
        }
    });
    existing.unwrap_or_else(|| {
        // A `random` anywhere else in the file would be shadowed by the import, or shadow it.
        let is_taken = !patch.is_free("random") || patch.focus.view.root().declarations("random").next().is_some();
        add_import(patch, if is_taken { "import random as _random" } else { "import random" });
        format!("{}random.uniform", if is_taken { "_" } else { "" })
    })
}

/// Follows isort: the standard library first, with plain imports in order ahead of `from` ones.
fn add_import(patch: &mut Patch, line: &str) {
    let (source, imports) = (patch.source(), top_imports(patch));
    let (future, imports): (Vec<_>, Vec<_>) = imports.into_iter().partition(|import| import.module == "__future__");
    let is_standard =
        |import: &&&Import| WORDS.code.python_standard.has(import.module.split('.').next().unwrap_or_default());
    let standard: Vec<_> = imports.iter().take_while(is_standard).collect();
    let follows =
        |import: &&&&Import| source.slice(import.span).starts_with("from") || import.module.as_str() > "random";
    let apart = format!("{line}{}", source.newline());
    match (standard.iter().find(follows), standard.last(), imports.first(), future.last()) {
        (Some(next), ..) => patch.line_above(next.span.start, line),
        (_, Some(last), ..) => patch.line_below(last.span.end, line),
        (_, _, Some(first), _) => patch.line_above(first.span.start, &apart),
        (.., Some(last)) => patch.line_below(last.span.end, &format!("{}{line}", source.newline())),
        _ => {
            let first =
                patch.focus.view.root().children().find(|statement| !statement.is(Kind::Text)).unwrap_or(patch.focus);
            let is_decorated = source.line_text(source.line(first.span().start) - 1).starts_with('@');
            if is_decorated {
                patch.doubt("there is no clear place for the import");
            }
            patch.line_above(first.span().start, &apart);
        }
    }
}

impl Dialect for Python {
    fn scale<'p>(&self, patch: &mut Patch<'_, 'p>, length: &Length<'p>, factor: Factor) {
        if length.amount.may_be_null {
            patch.doubt("the delay may be None");
        }
        let (open, close) = as_factor(length.node);
        let product = format!("{close} * {}({}, {})", uniform(patch), factor.low, factor.high);
        match length.precision {
            Precision::Whole if !length.amount.is_duration => {
                patch.wrap(length.node, &format!("round({open}"), &format!("{product})"))
            }
            _ => patch.wrap(length.node, open, &product),
        }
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

    fn stable_key(&self) -> &'static str {
        "idempotency_key = str(uuid.uuid4())  # above the retries"
    }
}

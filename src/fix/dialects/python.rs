//! Jitter in Python.

use super::{Dialect, Draw, Length, Precision, as_factor, lacks, literal};
use crate::fix::{Factor, Patch, helper, seeds};
use crate::index::{Query, Shape};
use crate::language::Language;
use crate::models::WORDS;
use crate::paths;
use crate::settings::Helper;
use crate::view::{Import, Kind, Node, Slot};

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

/// How to call `random.uniform`, importing it if need be. Where the project seeds it, the system's numbers are used.
fn uniform(patch: &mut Patch) -> String {
    let is_seeded = seeds::constant_seed(patch.index, Language::Python).is_some();
    let method = if is_seeded { "SystemRandom().uniform" } else { "uniform" };
    if let Some(file) = namesake_of_random(patch) {
        patch.doubt(format!("`import random` may find {file}"));
    }
    let view = patch.focus.view;
    let globs = || view.facts.imports.iter().filter(|import| import.is_glob());
    let is_usable = |import: &&Import| {
        let is_in_use = || {
            view.root()
                .occurrences(&import.local)
                .filter_map(Node::parent)
                .any(|it| it.is(Kind::Field) && ["randint", "uniform", "randrange"].contains(&it.name()))
        };
        let is_last_word = import.local.starts_with('_') || globs().all(|glob| glob.span < import.span) || is_in_use();
        import.module == "random" && is_intact(patch, import) && is_last_word
    };
    let existing =
        top_imports(patch).into_iter().filter(is_usable).find_map(|import| match import.members.as_slice() {
            [] if !import.is_glob() => Some(format!("{}.{method}", import.local)),
            [member] if member == method => Some(import.local.clone()),
            _ => None,
        });
    if let Some(existing) = existing {
        return existing;
    }
    // A `random` anywhere else in the file would be shadowed by the import, or shadow it.
    let is_taken = |name| view.import(name).is_some() || view.root().occurrences(name).any(|it| !it.is(Kind::Field));
    let is_aliased = is_taken("random") || globs().next().is_some() || is_imported_whole(patch);
    if is_aliased && is_taken("_random") {
        patch.doubt("both `random` and `_random` mean something else here");
    }
    add_import(patch, if is_aliased { "import random as _random" } else { "import random" });
    format!("{}random.{method}", if is_aliased { "_" } else { "" })
}

/// A module of the project's own that would be found ahead of the standard one.
fn namesake_of_random(patch: &Patch) -> Option<String> {
    let (files, path) = (patch.index.files, patch.focus.path());
    let may_be_run = patch.source().text.contains("__main__");
    let is_searched = |folder: &&str| {
        !files.exists(&paths::join(folder, "__init__.py")) || may_be_run && *folder == paths::parent(path)
    };
    let candidates = paths::ancestors(path)
        .filter(is_searched)
        .flat_map(|it| ["random.py", "random/__init__.py"].map(|name| paths::join(it, name)));
    candidates.into_iter().find(|file| files.exists(file))
}

/// Whether another file takes every name of this one, and would take `random` too.
fn is_imported_whole(patch: &Patch) -> bool {
    let (index, module) = (patch.index, paths::stem(patch.focus.path()));
    let users = index.search(&Query::new(Language::Python, module, Shape::Mention).with(["random"]));
    let takes_all = |text: &str| text.contains(&format!("{module} import *"));
    users.iter().any(|user| index.with_text(user, Language::Python, takes_all) == Some(true))
}

/// `event.wait(None)` waits for ever, but `None` cannot be multiplied.
fn may_be_none<'p>(patch: &Patch<'_, 'p>, length: &Length<'p>) -> bool {
    let variables = patch.index.meaning(length.node).to_vec().into_iter();
    let declared = variables
        .filter_map(|it| if let crate::index::Referent::Variable(it) = it { it.get(Slot::Type) } else { None });
    let is_optional = |annotation: Node| ["None", "Optional"].iter().any(|word| annotation.text().contains(word));
    length.amount.may_be_null
        || matches!(length.node.kind(), Kind::Name | Kind::Field) && declared.into_iter().any(is_optional)
}

fn round(patch: &mut Patch) -> &'static str {
    if !patch.is_free("round") {
        patch.doubt("`round` means something else here");
    }
    "round("
}

fn is_standard(import: &Import) -> bool {
    WORDS.code.python_standard.has(import.module.split('.').next().unwrap_or_default())
}

/// Follows isort: the standard library first, with plain imports ahead of `from` ones unless the file mixes them.
fn add_import(patch: &mut Patch, line: &str) {
    let source = patch.source();
    let (future, imports): (Vec<_>, Vec<_>) = top_imports(patch).into_iter().partition(|it| it.module == "__future__");
    let standard: Vec<_> = imports.iter().copied().take_while(|import| is_standard(import)).collect();
    let is_from = |import: &Import| source.slice(import.span).starts_with("from");
    let is_by_name_alone = standard.windows(2).any(|pair| is_from(pair[0]) && !is_from(pair[1]));
    let next = standard.iter().find(|it| is_from(it) && !is_by_name_alone || it.module.as_str() > "random");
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
        if may_be_none(patch, length) {
            patch.check("the delay is never None");
        }
        let is_whole = length.precision == Precision::Whole && !length.amount.is_duration;
        let (round, rounded) = if is_whole { (round(patch), ")") } else { ("", "") };
        if let Some((before, after)) = helper::call(patch, factor) {
            return patch.wrap(length.node, &format!("{round}{before}"), &format!("{after}{rounded}"));
        }
        let (node, uniform) = (length.node, uniform(patch));
        if let Some((low, high)) = literal(node).map(|number| factor.bounds(number)) {
            return patch.replace(node.span(), format!("{round}{uniform}({low}, {high}){rounded}"));
        }
        let (open, close) = as_factor(node);
        let product = format!("{close} * {uniform}({}, {}){rounded}", factor.low, factor.high);
        patch.wrap(node, &format!("{round}{open}"), &product);
    }

    fn for_printing<'i, 'p>(&self, patch: &mut Patch<'i, 'p>, length: &Length<'p>, draw: Draw<'_, 'i, 'p>) -> String {
        match draw(patch, length) {
            drawn if length.precision == Precision::Whole || length.amount.is_duration => drawn,
            drawn => format!("{}{drawn}, 2)", round(patch)),
        }
    }

    fn has_whole_formats(&self) -> bool {
        true
    }

    fn declare<'p>(&self, _: &Patch<'_, 'p>, _: &Length<'p>, name: &str, value: &str, _: bool) -> String {
        format!("{name} = {value}")
    }

    fn has_block_scopes(&self) -> bool {
        false
    }

    fn comment_mark(&self) -> &'static str {
        "#"
    }

    fn compound(&self, first: &str, second: &str) -> String {
        format!("{first}_{second}")
    }

    fn is_unpacked(&self, argument: Node) -> bool {
        argument.text().starts_with('*')
    }

    /// It joins the imports from the same package, in order, or else starts the last group.
    fn import_helper(&self, patch: &mut Patch, helper: &Helper, home: Option<&str>) -> String {
        if lacks(patch, helper, home) {
            let (source, imports) = (patch.source(), top_imports(patch));
            let line = format!("from {} import {}", helper.module, helper.name);
            let is_kin = |import: &&&Import| import.module.split('.').next() == helper.module.split('.').next();
            let is_later =
                |import: &&&Import| source.slice(import.span).starts_with("from") && import.module > helper.module;
            let relative = imports.iter().find(|import| import.module.starts_with('.'));
            match (imports.iter().filter(is_kin).find(is_later), imports.iter().rfind(is_kin), relative, imports.last())
            {
                (Some(next), ..) => patch.line_above(next.span.start, &line),
                (_, Some(last), ..) => {
                    patch.insert(source.line_span(last.span.end).end, format!("{}{line}", source.newline()))
                }
                (_, _, Some(next), _) => patch.line_above(next.span.start, &format!("{line}{}", source.newline())),
                (.., Some(last)) => {
                    patch.insert(source.line_span(last.span.end).end, format!("{0}{0}{line}", source.newline()))
                }
                _ => add_import(patch, &line),
            }
        }
        helper.name.clone()
    }

    fn forbids_import_cycles(&self) -> bool {
        true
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

//! Jitter in Rust.

use super::{Dialect, Length, Precision, lacks};
use crate::fix::{Factor, Patch, builds, helper, seeds};
use crate::index::{Query, Shape};
use crate::language::Language;
use crate::settings::Helper;
use crate::substring::Substring;
use crate::view::{Flags, Kind, Node, Slot};
use crate::{limits, paths};

pub struct Rust;

const HAS_RANDOM_RANGE: [u64; 2] = [0, 9];

/// Whether a dependency is optional, renamed or without its default features.
fn is_restricted(patch: &Patch, name: &str) -> bool {
    let mut manifests = patch.index.manifests_above(patch.focus.path(), "Cargo.toml");
    manifests.any(|manifest| manifest.restricted.iter().any(|restricted| restricted == name))
}

fn usable_version(patch: &Patch, name: &str) -> Option<Vec<u64>> {
    patch.index.version(patch.focus.path(), Language::Rust, name).filter(|_| !is_restricted(patch, name))
}

/// The path of a crate, rooted if something else has its name here.
fn crate_path(patch: &Patch, name: &str) -> String {
    let view = patch.focus.view;
    let declares_it = |text: &str| {
        [";", " {"].iter().any(|end| text.contains(&format!("mod {name}{end}")))
            || text.contains(&format!(" as {name};"))
    };
    let comes_by_a_glob = || {
        let files = patch.index.search(&Query::new(Language::Rust, name, Shape::Mention));
        files.iter().any(|path| patch.index.with_text(path, Language::Rust, declares_it) == Some(true))
    };
    let is_hidden = view.import(name).is_some_and(|import| import.module != name)
        || patch.focus.lookup(name).is_some_and(|it| !it.is(Kind::Bind))
        || declares_it(&view.source.text)
        || view.facts.imports.iter().any(|import| import.is_glob()) && comes_by_a_glob();
    if is_hidden { format!("::{name}") } else { name.to_owned() }
}

/// A crate's function, by its bare name if the file imports it, since `unused_qualifications` asks for that.
fn function_path(patch: &Patch, library: &str, name: &str) -> String {
    let view = patch.focus.view;
    let is_imported = view.import(name).is_some_and(|import| {
        let is_at_the_top = view.source.indentation(import.span.start).is_empty();
        view.source.slice(import.span).starts_with(&format!("use {library}::")) && is_at_the_top
    });
    let is_in_a_module = view.source.text.substring(..patch.focus.span().start as usize).lines().any(is_a_module);
    let is_bare = is_imported && !is_in_a_module && patch.focus.lookup(name).is_none();
    if is_bare { name.to_owned() } else { format!("{}::{name}", crate_path(patch, library)) }
}

fn is_a_module(line: &str) -> bool {
    line.split_whitespace().take(2).any(|word| word == "mod") && line.ends_with('{')
}

/// A draw from free functions only, so that no generator is held across an `.await`.
fn draw(patch: &mut Patch, factor: Factor) -> String {
    builds::check(patch);
    match (usable_version(patch, "rand"), usable_version(patch, "fastrand")) {
        (Some(version), _) if version[..] >= HAS_RANDOM_RANGE[..] => {}
        (Some(_), _) => return factor.operand(&format!("{}::<f64>()", function_path(patch, "rand", "random"))),
        (None, Some(_)) => {
            seeds::constant_seed(patch.index, Language::Rust).iter().for_each(|seed| patch.check(seeds::check(seed)));
            return factor.operand(&format!("{}::f64()", crate_path(patch, "fastrand")));
        }
        (None, None) if is_restricted(patch, "rand") => {
            patch.doubt("this crate's `rand` is optional, renamed or without its default features");
        }
        (None, None) => patch.doubt("the crate has no random numbers yet: run `cargo add rand`"),
    }
    format!("{}({:?}..{:?})", function_path(patch, "rand", "random_range"), factor.low, factor.high)
}

/// The brackets that an expression needs ahead of `.method()` or `as`.
fn as_receiver(node: Node) -> (&'static str, &'static str) {
    let starts_with = |marks: &[char]| node.has(Flags::WRAPPED) && node.text().starts_with(marks);
    let is_bracketed =
        starts_with(&['(']) && node.children().next().is_some_and(|first| first.span().start > node.span().start);
    let is_postfix = matches!(node.kind(), Kind::Name | Kind::Number | Kind::Field | Kind::Call | Kind::Index);
    if (is_postfix || is_bracketed) && !starts_with(&['*', '&']) { ("", "") } else { ("(", ")") }
}

/// `.mul_f64(…)`, without the brackets that a sum needs only as an operand.
fn times(drawn: &str) -> String {
    format!(".mul_f64({})", drawn.strip_prefix('(').and_then(|inner| inner.strip_suffix(')')).unwrap_or(drawn))
}

/// Whether an expression has no type until the call around it gives one, so that no method can be called on it.
fn is_inferred(node: Node, hops: usize) -> bool {
    let follow = |value| hops > 0 && is_inferred(value, hops - 1);
    match node.kind() {
        Kind::Call if matches!(node.callee_name(), "into" | "try_into" | "parse" | "default" | "sum" | "product") => {
            !node.text().contains("::<") && node.receiver().is_none_or(|it| it.name() != "Duration")
        }
        Kind::Call => node.receiver().is_some_and(follow),
        Kind::Name => node
            .declaration()
            .filter(|it| it.is(Kind::Bind) && it.get(Slot::Type).is_none())
            .is_some_and(|variable| variable.slot() == Slot::Param || variable.assigned().is_some_and(follow)),
        Kind::Block | Kind::Branch | Kind::Match => node.outcomes().into_iter().all(follow),
        _ => false,
    }
}

fn is_plain_duration(length: &Length) -> bool {
    let is_duration = length.precision == Precision::Duration || length.amount.is_duration;
    is_duration
        && !length.node.text().starts_with('&')
        && !is_inferred(length.node, limits::CALL_HOPS)
        && length.declared.is_none_or(|declared| declared.ends_with("Duration"))
}

/// The path of the helper's module, as the crate being fixed spells it.
fn module_path(patch: &Patch, helper: &Helper) -> String {
    let (files, path) = (patch.index.files, patch.focus.path());
    let (name, rest) = helper.module.split_at(helper.module.find("::").unwrap_or(helper.module.len()));
    let is_own = patch.index.manifests_above(path, "Cargo.toml").next().is_some_and(|manifest| {
        let is_a_binary = path.contains("src/bin/") || paths::file_name(path) == "main.rs";
        manifest.name.replace('-', "_") == name
            && !(is_a_binary && files.exists(&paths::join(&manifest.folder, "src/lib.rs")))
    });
    if is_own { format!("crate{rest}") } else { helper.module.clone() }
}

impl Dialect for Rust {
    fn scale<'p>(&self, patch: &mut Patch<'_, 'p>, length: &Length<'p>, factor: Factor) {
        let node = length.node;
        let (open, close) = as_receiver(node);
        let item = patch.source().line_text(node.statement().place().line()).trim_start();
        if ["const ", "static "]
            .iter()
            .any(|word| item.starts_with(word) || item.starts_with("pub") && item.contains(word))
            || node.owner().is(Kind::Function)
                && patch.source().line_text(node.owner().place().line()).contains("const fn")
        {
            patch.doubt("a constant cannot hold a random number");
        }
        if length.precision == Precision::Whole {
            let is_digits = node.text().bytes().all(|byte| byte.is_ascii_digit() || byte == b'_');
            let (float, integer) = (if is_digits { ".0" } else { " as f64" }, length.declared.unwrap_or("_"));
            if is_inferred(node, limits::CALL_HOPS) {
                patch.doubt("the argument's type is not written out");
            }
            let drawn = draw(patch, factor);
            return patch.wrap(node, &format!("({open}"), &format!("{close}{float} * {drawn}) as {integer}"));
        }
        if !is_plain_duration(length) {
            patch.doubt("the argument may not be a plain `Duration`");
        }
        let (before, after) = helper::call(patch, factor)
            .unwrap_or_else(|| (open.into(), format!("{close}{}", times(&draw(patch, factor)))));
        patch.wrap(node, &before, &after);
    }

    /// The first tick of an interval is a moment, so only a length that is added to it can be scaled.
    fn scale_schedule<'p>(
        &self,
        patch: &mut Patch<'_, 'p>,
        first: Option<(Node<'p>, Factor)>,
        period: &Length<'p>,
        factor: Option<Factor>,
    ) {
        if let Some((node, factor)) = first {
            if node.slot() == Slot::Arg {
                patch.doubt("the argument is a moment, so the random part belongs in the length added to it");
            }
            self.scale(patch, &Length { node, ..*period }, factor);
        }
        factor.into_iter().for_each(|factor| self.scale(patch, period, factor));
    }

    fn declare<'p>(&self, _: &Patch<'_, 'p>, _: &Length<'p>, name: &str, value: &str, is_reassigned: bool) -> String {
        format!("let {}{name} = {value};", if is_reassigned { "mut " } else { "" })
    }

    fn terminator(&self, _patch: &Patch) -> &'static str {
        ";"
    }

    fn is_terminated(&self, statement: Node) -> bool {
        statement.view.source.text.substring(statement.span().end as usize..).starts_with(';')
    }

    fn compound(&self, first: &str, second: &str) -> String {
        format!("{first}_{second}")
    }

    fn number(&self, number: f64) -> String {
        format!("{number:?}")
    }

    /// An import joins the file's last group of them, in order. An inner module would not see it, and spells it out.
    fn import_helper(&self, patch: &mut Patch, helper: &Helper, home: Option<&str>) -> String {
        let (source, path) = (patch.source(), format!("{}::{}", module_path(patch, helper), helper.name));
        let above = source.text.substring(..patch.focus.span().start as usize);
        let top: Vec<_> = above.lines().filter(|line| line.starts_with("use ")).collect();
        let is_conditional = above.lines().any(|line| line.starts_with("#[cfg"));
        if top.is_empty() || is_conditional || above.lines().any(is_a_module) {
            return path;
        }
        if lacks(patch, helper, home) {
            let (line, start) = (format!("use {path};"), |line: &str| source.span_of(line).start);
            let is_kin = |other: &&&str| other.split("::").next() == line.split("::").next();
            let end_of = |first: &str| {
                source
                    .line_span(
                        start(first) + source.text.substring(start(first) as usize..).find(';').unwrap_or(0) as u32,
                    )
                    .end
            };
            match (top.iter().filter(is_kin).find(|other| **other > line.as_str()), top.iter().rfind(is_kin)) {
                (Some(next), _) => patch.line_above(start(next), &line),
                (None, Some(last)) => patch.insert(end_of(last), format!("{}{line}", source.newline())),
                (None, None) => patch.insert(end_of(top[top.len() - 1]), format!("{0}{0}{line}", source.newline())),
            }
        }
        helper.name.clone()
    }

    fn scaled_sample(&self, factor: Factor) -> String {
        format!("delay.mul_f64(rand::random_range({:?}..{:?}))", factor.low, factor.high)
    }

    fn random_sleep(&self) -> &'static str {
        "tokio::time::sleep(Duration::from_secs(rand::random_range(0..600))).await;"
    }

    fn bounded_loop(&self) -> &'static str {
        "for attempt in 0..5 { … }"
    }

    fn backoff(&self) -> &'static str {
        "sleep(Duration::from_secs(1 << attempt.min(5)).mul_f64(rand::random()))"
    }

    fn stable_key(&self) -> &'static str {
        "let idempotency_key = Uuid::new_v4(); // above the retries"
    }
}

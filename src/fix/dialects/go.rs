//! Jitter in Go.

use super::{Dialect, Draw, Length};
use crate::analysis::Site;
use crate::fix::locals::{drawn, stands_alone};
use crate::fix::{Factor, Patch, helper, seeds, start};
use crate::index::Shape;
use crate::language::Language;
use crate::paths;
use crate::settings::Helper;
use crate::source::Span;
use crate::view::{Import, Kind, Node, Slot};

pub struct Go;

/// From here on the global source is seeded at random, and `math/rand/v2` exists.
const SEEDS_ITSELF: [u64; 2] = [1, 20];
const HAS_RAND_V2: [u64; 2] = [1, 22];

/// Whether no file of the package declares a name. Tests and generated files count, so this goes by their text.
fn is_free(patch: &Patch, name: &str) -> bool {
    let files = patch.index.files;
    let declares = |line: &str| {
        let keywords = ["var ", "const ", "func ", "type ", "\t"];
        let names =
            keywords.iter().find_map(|keyword| line.strip_prefix(keyword)).filter(|rest| !rest.starts_with('\t'));
        let mut names =
            names.into_iter().flat_map(|rest| rest.split(", ").take_while(|it| !it.starts_with(['"', '(', '/'])));
        !line.contains(":=")
            && names.any(|it| {
                it.strip_prefix(name).is_some_and(|rest| {
                    rest.is_empty()
                        || rest.starts_with([' ', '[']) && !rest.starts_with(" \"")
                        || rest.starts_with('(') && line.starts_with("func")
                })
            })
    };
    let mut package = files.in_folder(paths::parent(patch.focus.path())).iter().filter(|path| path.ends_with(".go"));
    let takes_it = |text: &str| {
        Shape::Mention.occurs(text, name) && text.lines().any(|line| line.contains(name) && declares(line))
    };
    patch.is_free(name) && !package.any(|path| files.read(path).is_ok_and(|source| takes_it(&source.text)))
}

/// The local name of one of these packages, importing the first if need be.
fn package(patch: &mut Patch, paths: &[&str], name: &str, alias: &str) -> String {
    let is_usable = |import: &&Import| {
        let is_named = import.local != "_" && !import.is_glob();
        paths.contains(&import.module.as_str()) && is_named && patch.focus.lookup(&import.local).is_none()
    };
    if let Some(import) = patch.focus.view.facts.imports.iter().find(is_usable) {
        return import.local.clone();
    }
    let is_free = is_free(patch, name);
    if !is_free && !self::is_free(patch, alias) {
        patch.doubt(format!("both `{name}` and `{alias}` mean something else here"));
    }
    let path = paths[0];
    add_import(patch, path, &if is_free { format!("\"{path}\"") } else { format!("{alias} \"{path}\"") });
    (if is_free { name } else { alias }).to_owned()
}

fn is_standard(import: &&Import) -> bool {
    !import.module.split('/').next().unwrap_or_default().contains('.')
}

/// Follows goimports: the standard library is the first group, in order.
fn add_import(patch: &mut Patch, path: &str, specification: &str) {
    let (source, imports) = (patch.source(), &patch.focus.view.facts.imports);
    let Some(first) = imports.first() else {
        let clause = patch.focus.view.root().children().next().unwrap_or(patch.focus);
        return patch.line_below(clause.span().end, &format!("{}import {specification}", source.newline()));
    };
    let standard: Vec<_> = imports.iter().take_while(is_standard).collect();
    if path.split('/').next().is_some_and(|host| !matches!(host, "math" | "time")) {
        return add_own_import(patch, path, specification);
    }
    let previous = standard.iter().copied().take_while(|import| import.module.as_str() <= path).last();
    let beside = previous.unwrap_or(first).span;
    let stands_alone = source.slice(source.line_span(beside.start)).starts_with("import");
    let line = if stands_alone { format!("import {specification}") } else { specification.to_owned() };
    match previous {
        Some(_) => patch.line_below(beside.end, &line),
        None if standard.is_empty() && !stands_alone => patch.line_above(beside.start, &(line + source.newline())),
        None => patch.line_above(beside.start, &line),
    }
}

/// The project's own packages are the last group.
fn add_own_import(patch: &mut Patch, path: &str, specification: &str) {
    let (source, imports) = (patch.source(), &patch.focus.view.facts.imports);
    let Some(last) = imports.last() else { return };
    let is_apart = |pair: &[Import]| source.line(pair[1].span.start) > source.line(pair[0].span.end) + 1;
    let group = &imports[imports.windows(2).rposition(is_apart).map_or(0, |at| at + 1)..];
    let stands_alone = source.slice(source.line_span(last.span.start)).starts_with("import");
    let line = if stands_alone { format!("import {specification}") } else { specification.to_owned() };
    let below = format!("{0}{0}{1}{line}", source.newline(), source.indentation(last.span.start));
    match group.iter().find(|import| import.module.as_str() > path) {
        _ if group.iter().all(|it| is_standard(&it) && it.module.split('/').next() != path.split('/').next()) => {
            patch.insert(source.line_span(last.span.end).end, below);
        }
        Some(next) => patch.line_above(next.span.start, &line),
        None => patch.line_below(last.span.end, &line),
    }
}

fn rand(patch: &mut Patch) -> String {
    let version = patch.index.version(patch.focus.path(), Language::Go, "go");
    let seed = seeds::constant_seed(patch.index, Language::Go);
    match version.as_deref() {
        // The second version's generator cannot be seeded.
        Some(version) if version >= &HAS_RAND_V2[..] => {
            let paths = ["math/rand/v2", "math/rand"];
            return package(patch, &paths[..if seed.is_some() { 1 } else { 2 }], "rand", "mathrand");
        }
        Some(version) if version >= &SEEDS_ITSELF[..] => seed.iter().for_each(|seed| patch.check(seeds::check(seed))),
        Some(_) => patch.check("the program seeds math/rand, which before Go 1.20 starts alike on every instance"),
        None => patch.check("the program is built with Go 1.20 or later, which seeds math/rand"),
    }
    package(patch, &["math/rand", "math/rand/v2"], "rand", "mathrand")
}

/// Removes the spaces around arithmetic, as gofmt does once an expression is nested in another.
fn tighten(patch: &mut Patch, expression: Node) {
    let is_arithmetic =
        |node: &Node| node.is(Kind::Operator) && matches!(node.name(), "+" | "-" | "*" | "/" | "%" | "<<");
    for operation in expression.own_nodes().filter(is_arithmetic) {
        for (left, right) in operation.children().zip(operation.children().skip(1)) {
            let gap = Span { start: left.span().end, end: right.span().start };
            let tight = patch.source().slice(gap).replace(' ', "");
            if tight.trim_matches(['(', ')']) == operation.name() && !right.text().starts_with(['*', '-', '+']) {
                patch.replace(gap, tight);
            }
        }
    }
}

/// gofmt also drops the spaces inside the arguments of a call that has several.
fn is_crowded(node: Node) -> bool {
    let mut around = node.ancestors().take_while(|outer| !matches!(outer.kind(), Kind::Block | Kind::Record));
    around.any(|outer| outer.is(Kind::Call) && outer.args().count() > 1)
}

impl Dialect for Go {
    fn scale<'p>(&self, patch: &mut Patch<'_, 'p>, length: &Length<'p>, factor: Factor) {
        let node = length.node;
        if length.declared.is_some_and(|declared| declared != "time.Duration") {
            patch.doubt("the helper does not take a time.Duration");
        }
        tighten(patch, node);
        if let Some((before, after)) = helper::call(patch, factor) {
            return patch.wrap(node, &before, &after);
        }
        if !is_free(patch, "float64") {
            patch.doubt("`float64` means something else here");
        }
        let draw = format!("{}.Float64()", rand(patch));
        let product = format!(") * {}", factor.operand(&draw).replace(" * ", "*"));
        let product = if is_crowded(node) && !length.is_stored { product.replace(' ', "") } else { product };
        let duration = format!("{}.Duration", package(patch, &["time"], "time", "stdtime"));
        // An untyped constant that is shifted takes its type from the conversion around it.
        let shifts = node.subtree().any(|it| matches!(it.name(), "<<" | ">>"));
        match node.arg(0).filter(|_| node.callee().is_some_and(|callee| callee.text() == duration) && !shifts) {
            // A conversion that is already there serves for the product.
            Some(converted) => patch.wrap(converted, "float64(", &product),
            None if shifts && !node.text().contains("time.") => {
                patch.wrap(node, &format!("{duration}(float64({duration}("), &format!("){product})"));
            }
            None => patch.wrap(node, &format!("{duration}(float64("), &format!("{product})")),
        }
    }

    /// A ticker starts with a random part of its period, and is reset to the whole of it at a tick.
    fn start_at_random<'p>(
        &self,
        patch: &mut Patch<'_, 'p>,
        site: &Site<'p>,
        period: &Length<'p>,
        _: &str,
    ) -> Option<()> {
        let ticker = site
            .call
            .destination()
            .filter(|it| it.is(Kind::Bind) && site.call.callee().is_some_and(|it| it.text() == "time.NewTicker"))?;
        let members: Vec<_> =
            ticker.reads().map(|read| read.fills(Slot::Object, Kind::Field)).collect::<Option<_>>()?;
        let [channel] = Vec::from_iter(members.into_iter().filter(|it| it.name() != "Stop"))[..] else { return None };
        let round =
            channel.selecting_arm().or(channel.fills(Slot::Source, Kind::Loop)).filter(|_| channel.name() == "C")?;
        let first = round.get(Slot::Body)?.children().next().filter(|it| patch.starts_its_line(*it))?;
        let means_the_same = |name: Node| !name.is(Kind::Name) || first.lookup(name.name()) == name.declaration();
        if !period.node.subtree().all(means_the_same) || ticker.writes().count() > 1 {
            return None;
        }
        let (drawn, reset) = (
            drawn(patch, period, Factor::UP_TO_ALL_BUT_NOT_NONE),
            format!("{}.Reset({})", ticker.name(), period.node.text()),
        );
        patch.replace(period.node.span(), drawn);
        if stands_alone(site.call.statement()) {
            patch.line_above(
                site.call.statement().span().start,
                &format!("// {} The first tick restores the period.", start::REASON),
            );
        }
        patch.line_above_comments(first, &reset);
        patch.show_after(format!("{reset} // at each tick"));
        Some(())
    }

    fn for_printing<'i, 'p>(&self, patch: &mut Patch<'i, 'p>, length: &Length<'p>, draw: Draw<'_, 'i, 'p>) -> String {
        format!("{}.Round({}.Millisecond)", draw(patch, length), package(patch, &["time"], "time", "stdtime"))
    }

    fn declare<'p>(&self, _: &Patch<'_, 'p>, _: &Length<'p>, name: &str, value: &str, _: bool) -> String {
        format!("{name} := {value}")
    }

    fn import_helper(&self, patch: &mut Patch, helper: &Helper, home: Option<&str>) -> String {
        if home.is_some_and(|home| paths::parent(home) == paths::parent(patch.focus.path())) {
            return helper.name.clone();
        }
        let name = paths::file_name(&helper.module).replace('-', "");
        format!("{}.{}", package(patch, &[&helper.module], &name, &format!("{name}pkg")), helper.name)
    }

    fn forbids_import_cycles(&self) -> bool {
        true
    }

    fn scaled_sample(&self, factor: Factor) -> String {
        format!("time.Duration(float64(delay) * {})", factor.operand("rand.Float64()"))
    }

    fn random_sleep(&self) -> &'static str {
        "time.Sleep(rand.N(10 * time.Minute))"
    }

    fn bounded_loop(&self) -> &'static str {
        "for attempt := 0; attempt < 5; attempt++ { … }"
    }

    fn backoff(&self) -> &'static str {
        "time.Sleep(rand.N(time.Second << min(attempt, 5)))"
    }

    fn stable_key(&self) -> &'static str {
        "idempotencyKey := uuid.NewString() // above the retries"
    }
}

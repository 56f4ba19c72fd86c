//! Jitter in Go.

use super::{Dialect, Length};
use crate::fix::{Factor, Patch};
use crate::language::Language;
use crate::source::Span;
use crate::view::{Import, Kind, Node};

pub struct Go;

/// From here on the global source is seeded at random, and `math/rand/v2` exists.
const SEEDS_ITSELF: [u64; 2] = [1, 20];
const HAS_RAND_V2: [u64; 2] = [1, 22];

/// The local name of one of these packages, importing the first if need be.
fn package(patch: &mut Patch, paths: &[&str], name: &str, alias: &str) -> String {
    let is_usable = |import: &&Import| {
        let is_named = import.local != "_" && !import.is_glob();
        paths.contains(&import.module.as_str()) && is_named && patch.focus.lookup(&import.local).is_none()
    };
    if let Some(import) = patch.focus.view.facts.imports.iter().find(is_usable) {
        return import.local.clone();
    }
    let is_free = patch.is_free(name) && !patch.index.is_ambient(patch.focus, name);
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

fn rand(patch: &mut Patch) -> String {
    let version = patch.index.version(patch.focus.path(), Language::Go, "go");
    match version.as_deref() {
        Some(version) if version >= &HAS_RAND_V2[..] => {
            return package(patch, &["math/rand/v2", "math/rand"], "rand", "mathrand");
        }
        Some(version) if version >= &SEEDS_ITSELF[..] => {}
        Some(_) => patch.doubt("before Go 1.20, math/rand gives every instance the same numbers until it is seeded"),
        None => patch.doubt("no go.mod says which Go version seeds math/rand"),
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
        let draw = format!("{}.Float64()", rand(patch));
        let product = format!(") * {}", factor.operand(&draw).replace(" * ", "*"));
        let product = if is_crowded(length.node) { product.replace(' ', "") } else { product };
        let result = match length.declared.filter(|declared| !declared.ends_with(".Duration")) {
            Some(declared) => {
                patch.doubt("the helper does not take a time.Duration");
                declared.to_owned()
            }
            None => format!("{}.Duration", package(patch, &["time"], "time", "stdtime")),
        };
        tighten(patch, length.node);
        // A conversion that is already there serves for the product.
        match length.node.arg(0).filter(|_| length.node.callee().is_some_and(|callee| callee.text() == result)) {
            Some(converted) => patch.wrap(converted, "float64(", &product),
            None => patch.wrap(length.node, &format!("{result}(float64("), &format!("{product})")),
        }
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

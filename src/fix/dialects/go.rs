use super::{Dialect, Length};
use crate::fix::{Factor, Patch};
use crate::language::Language;

pub struct Go;

/// From here on the global source is seeded at random, and `math/rand/v2` exists.
const SEEDS_ITSELF: [u64; 2] = [1, 20];
const HAS_RAND_V2: [u64; 2] = [1, 22];

/// The local name of one of these packages, importing the first if need be.
fn package(patch: &mut Patch<'_, '_>, paths: &[&str], name: &str, alias: &str) -> String {
    let imports = &patch.focus.view.facts.imports;
    let is_usable = |local: &str| local != "_" && local != "*" && patch.focus.lookup(local).is_none();
    if let Some(import) =
        imports.iter().find(|import| paths.contains(&import.module.as_str()) && is_usable(&import.local))
    {
        return import.local.clone();
    }
    let is_free = patch.is_free(name) && !patch.index.is_ambient(patch.focus, name);
    let specification = if is_free { format!("\"{}\"", paths[0]) } else { format!("{alias} \"{}\"", paths[0]) };
    let is_standard = |module: &str| !module.split('/').next().unwrap_or(module).contains('.');
    let standard: Vec<_> = imports.iter().take_while(|import| is_standard(&import.module)).collect();
    let next = standard.iter().copied().find(|import| import.module.as_str() > paths[0]);
    let source = patch.source();
    match next.or(standard.last().copied()).or(imports.first()) {
        Some(beside) => {
            let line = source.line_text(source.line(beside.span.start)).trim_start();
            let text = if line.starts_with("import") { format!("import {specification}") } else { specification };
            let text = if standard.is_empty() && !line.starts_with("import") { text + source.newline() } else { text };
            if next.is_some() || standard.is_empty() {
                patch.line_above(beside.span.start, &text)
            } else {
                patch.line_below(beside.span.end, &text)
            }
        }
        None => {
            let clause = patch.focus.view.root().children().next().unwrap_or(patch.focus);
            patch.line_below(clause.span().end, &format!("{}import {specification}", source.newline()));
        }
    }
    (if is_free { name } else { alias }).to_owned()
}

impl Dialect for Go {
    fn scale<'p>(&self, patch: &mut Patch<'_, 'p>, length: &Length<'p>, factor: Factor) {
        let paths = match patch.index.version(patch.focus.path(), Language::Go, "go") {
            Some(version) if version[..] >= HAS_RAND_V2[..] => ["math/rand/v2", "math/rand"],
            version => {
                match version {
                    Some(version) if version[..] >= SEEDS_ITSELF[..] => {}
                    Some(_) => patch
                        .doubt("before Go 1.20, math/rand gives every instance the same numbers until it is seeded"),
                    None => patch.doubt("no go.mod says which Go version seeds math/rand"),
                }
                ["math/rand", "math/rand/v2"]
            }
        };
        let draw = format!("{}.Float64()", package(patch, &paths, "rand", "mathrand"));
        let result = match length.declared {
            Some(declared) if !declared.ends_with(".Duration") => {
                patch.doubt("the helper does not take a time.Duration");
                declared.to_owned()
            }
            _ => format!("{}.Duration", package(patch, &["time"], "time", "stdtime")),
        };
        // gofmt drops the spaces around operators inside a call's arguments when there are several.
        let is_crowded = patch.focus.args().count() > 1;
        let product = format!(") * {})", factor.from_fraction(&draw).replace(" * ", "*"));
        patch.wrap(
            length.node,
            &format!("{result}(float64("),
            &if is_crowded { product.replace(' ', "") } else { product },
        );
    }

    fn scaled_sample(&self, factor: Factor) -> String {
        format!("time.Duration(float64(delay) * {})", factor.from_fraction("rand.Float64()"))
    }

    fn random_sleep(&self) -> &'static str {
        "time.Sleep(rand.N(10 * time.Minute))"
    }

    fn bounded_loop(&self) -> &'static str {
        "for attempt := 0; attempt < 5; attempt++ { … }"
    }

    fn stable_key(&self) -> &'static str {
        "idempotencyKey := uuid.NewString() // above the retries"
    }
}

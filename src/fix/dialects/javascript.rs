//! Jitter in JavaScript and TypeScript.

use super::{Dialect, Draw, Length, Precision, as_factor, lacks};
use crate::analysis::Site;
use crate::fix::layout::Style;
use crate::fix::locals::{drawn, stands_alone};
use crate::fix::{Factor, Patch, helper, seeds, start};
use crate::index::Referent;
use crate::language::Language;
use crate::settings::Helper;
use crate::view::{Kind, Node, Slot};
use crate::{limits, paths};

pub struct JavaScript;

fn is_typescript(node: Node) -> bool {
    paths::extension(node.path()).contains("ts")
}

/// A timer takes `undefined`, but arithmetic on it fails the type check.
fn may_be_undefined<'p>(patch: &Patch<'_, 'p>, node: Node<'p>, hops: usize) -> bool {
    let follow = |value| hops > 0 && may_be_undefined(patch, value, hops - 1);
    let is_optional = |variable: Node<'p>| {
        let after_name = variable.view.source.text.get(variable.name_span().end as usize..);
        match variable.get(Slot::Type) {
            _ if after_name.is_some_and(|rest| rest.starts_with("?:")) => true,
            Some(declared) => declared.text().trim_start_matches([':', ' ']) != "number",
            None if variable.get(Slot::Key).is_some() => variable.value().is_none(),
            None => variable.assigned().or(variable.value()).is_some_and(follow),
        }
    };
    match node.kind() {
        _ if node.text().ends_with('!') || node.text().ends_with(" as number") => false,
        Kind::Constant | Kind::Index => true,
        Kind::Field if node.text().contains("?.") => true,
        Kind::Operator if node.name() == "||" => node.children().last().is_some_and(follow),
        Kind::Branch => node.outcomes().into_iter().any(follow),
        Kind::Name | Kind::Field => {
            patch.index.meaning(node).iter().any(|it| matches!(*it, Referent::Variable(it) if is_optional(it)))
        }
        _ => false,
    }
}

fn math(patch: &Patch) -> &'static str {
    if patch.is_free("Math") { "Math" } else { "globalThis.Math" }
}

/// The path by which the file being fixed imports a module that is given from the project's root.
fn specifier(from: &str, module: &str) -> String {
    let Some(path) = module.strip_prefix("./") else { return module.to_owned() };
    let relative =
        paths::relative(&std::path::Path::new("/").join(path), &std::path::Path::new("/").join(paths::parent(from)));
    if relative.starts_with("../") { relative } else { format!("./{relative}") }
}

impl Dialect for JavaScript {
    fn scale<'p>(&self, patch: &mut Patch<'_, 'p>, length: &Length<'p>, factor: Factor) {
        let may_be_null = length.amount.may_be_null && !length.amount.is_known;
        let is_checked = is_typescript(length.node) && length.declared != Some("number");
        if may_be_null || is_checked && may_be_undefined(patch, length.node, limits::CALL_HOPS) {
            patch.check("the delay is never null or undefined");
        }
        let math = math(patch);
        let (before, after) = helper::call(patch, factor).unwrap_or_else(|| {
            if let Some(seed) = seeds::constant_seed(patch.index, Language::JavaScript) {
                patch.check(seeds::check(&seed));
            }
            let (open, close) = as_factor(length.node);
            (open.into(), format!("{close} * {}", factor.operand(&format!("{math}.random()")).replace("1.0 ", "1 ")))
        });
        match length.precision {
            Precision::Whole => patch.wrap(length.node, &format!("{math}.round({before}"), &format!("{after})")),
            _ => patch.wrap(length.node, &before, &after),
        }
    }

    /// Only where nothing keeps the handle, since the interval is then set later.
    fn start_at_random<'p>(
        &self,
        patch: &mut Patch<'_, 'p>,
        site: &Site<'p>,
        period: &Length<'p>,
        name: &str,
    ) -> Option<()> {
        let (call, source) = (site.call, patch.source());
        let is_global =
            call.callee()?.text() == "setInterval" && patch.is_free("setInterval") && patch.is_free("setTimeout");
        let task = site.work.filter(|it| it.is(Kind::Name) && is_global && call.args().count() == 2)?;
        if !stands_alone(call) || call.text().contains('\n') {
            return None;
        }
        let (first, end) = (drawn(patch, period, Factor::UP_TO_ALL), self.terminator(patch));
        patch.hoist_with_reason(call, name, start::REASON, self.declare(patch, period, name, &first, false));
        let step = Style::of(patch)?.step;
        let outer = format!("{}{}", source.newline(), source.indentation(call.span().start));
        let inner = format!("{outer}{step}");
        patch.wrap(
            call,
            &format!("setTimeout(() => {{{inner}"),
            &format!("{end}{inner}{}(){end}{outer}}}, {name})", task.text()),
        );
        Some(())
    }

    fn for_printing<'i, 'p>(&self, patch: &mut Patch<'i, 'p>, length: &Length<'p>, draw: Draw<'_, 'i, 'p>) -> String {
        // A helper may take seconds, which are too coarse to round.
        let takes_millis =
            patch.focus.callee_name() == "setTimeout" || length.node.name().to_lowercase().ends_with("ms");
        let drawn = draw(
            patch,
            &Length { precision: if takes_millis { Precision::Whole } else { length.precision }, ..*length },
        );
        if takes_millis { drawn } else { format!("Number(({drawn}).toFixed(2))") }
    }

    fn declare<'p>(
        &self,
        patch: &Patch<'_, 'p>,
        _: &Length<'p>,
        name: &str,
        value: &str,
        is_reassigned: bool,
    ) -> String {
        format!("{} {name} = {value}{}", if is_reassigned { "let" } else { "const" }, self.terminator(patch))
    }

    fn terminator(&self, patch: &Patch) -> &'static str {
        if patch.source().text.lines().any(|line| line.ends_with(");")) { ";" } else { "" }
    }

    fn import_helper(&self, patch: &mut Patch, helper: &Helper, home: Option<&str>) -> String {
        let (view, source, name) = (patch.focus.view, patch.source(), &helper.name);
        if !lacks(patch, helper, home) {
            return name.clone();
        }
        let is_on_top = |start: u32| source.indentation(start).is_empty() && start < patch.focus.span().start;
        let last = view.facts.imports.iter().rfind(|import| is_on_top(import.span.start));
        let opens_with = |word| source.text.lines().any(|line| line.starts_with(word));
        let extension = paths::extension(&source.path);
        let is_a_module =
            opens_with("import ") || opens_with("export ") || extension == "mjs" || is_typescript(patch.focus);
        if matches!(extension.as_str(), "vue" | "svelte")
            || !is_a_module && last.is_none() && !source.text.contains("exports")
        {
            patch.check("this file can import a module in that way");
        }
        let quote = if source.text.matches('\'').count() > source.text.matches('"').count() { '\'' } else { '"' };
        let (from, end) =
            (format!("{quote}{}{quote}", specifier(&source.path, &helper.module)), self.terminator(patch));
        let line = if is_a_module {
            format!("import {{ {name} }} from {from}{end}")
        } else {
            format!("const {{ {name} }} = require({from}){end}")
        };
        match last {
            Some(last) => patch.insert(source.line_span(last.span.end).end, format!("{}{line}", source.newline())),
            None => {
                let is_code = |it: &Node| !it.is(Kind::Text) && !it.text().starts_with("#!");
                let code = view.root().children().find(is_code).unwrap_or(patch.focus);
                patch.line_above_comments(code, &format!("{line}{}", source.newline()));
            }
        }
        name.clone()
    }

    fn scaled_sample(&self, factor: Factor) -> String {
        format!("delay * {}", factor.operand("Math.random()"))
    }

    fn random_sleep(&self) -> &'static str {
        "await new Promise((resolve) => setTimeout(resolve, Math.random() * 600_000));"
    }

    fn bounded_loop(&self) -> &'static str {
        "for (let attempt = 0; attempt < 5; attempt++) { … }"
    }

    fn backoff(&self) -> &'static str {
        "setTimeout(again, Math.random() * 1000 * 2 ** Math.min(attempt, 5));"
    }

    fn stable_key(&self) -> &'static str {
        "const idempotencyKey = crypto.randomUUID(); // above the retries"
    }
}

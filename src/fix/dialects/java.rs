use super::{Dialect, Length, Precision, as_factor, is_pure};
use crate::fix::{Factor, Patch};
use crate::index::Thing;
use crate::models::{WORDS, last_segment};
use crate::view::{Import, Kind, Node};

pub struct Java;

const CONCURRENT: &str = "java.util.concurrent";

/// How to name a class, importing it in order if need be.
fn class(patch: &mut Patch, package: &str, name: &str) -> String {
    let (source, imports) = (patch.source(), &patch.focus.view.facts.imports);
    let qualified = format!("{package}.{name}");
    let is_it = |import: &Import| {
        import.module == package && (import.local == name || import.is_glob() && import.members.is_empty())
    };
    if patch.focus.lookup(name).is_some()
        || patch.index.is_ambient(patch.focus, name)
        || imports.iter().any(|import| import.local == name && !is_it(import))
    {
        return qualified;
    }
    if !imports.iter().any(is_it) {
        let plain: Vec<_> = imports.iter().filter(|import| !source.slice(import.span).contains(" static ")).collect();
        let own_group: Vec<_> = plain.iter().copied().filter(|import| import.module.starts_with("java.")).collect();
        let group = if own_group.is_empty() { plain } else { own_group };
        let line = format!("import {qualified};");
        match (group.iter().rfind(|import| source.slice(import.span) < line.as_str()), group.first()) {
            (Some(previous), _) => patch.line_below(previous.span.end, &line),
            (None, Some(first)) => patch.line_above(first.span.start, &line),
            (None, None) => return qualified,
        }
    }
    name.to_owned()
}

fn draw(patch: &mut Patch, factor: Factor) -> String {
    let range =
        if factor == Factor::UP_TO_ALL { String::new() } else { format!("{:?}, {:?}", factor.low, factor.high) };
    format!("{}.current().nextDouble({range})", class(patch, CONCURRENT, "ThreadLocalRandom"))
}

fn is_duration<'p>(patch: &Patch<'_, 'p>, length: &Length<'p>) -> bool {
    let is_one = |thing: &Thing| {
        thing.library().is_some_and(|path| {
            path.contains("time.Duration")
                && !last_segment(path).starts_with("to")
                && !last_segment(path).starts_with("get")
        })
    };
    length.unit_named_by.is_none()
        && (length.precision == Precision::Duration
            || length.declared == Some("Duration")
            || patch.index.things(length.node).iter().any(is_one))
}

/// Changes a unit coarser than milliseconds to them, and gives the call that converts a length to match.
fn refine(patch: &mut Patch, unit: Option<Node>) -> Option<String> {
    let unit =
        unit.filter(|unit| WORDS.units.get(&unit.name().to_lowercase()).is_none_or(|&seconds| seconds >= 1.0))?;
    if unit.is(Kind::Field) && WORDS.unit_in(unit.name()).is_some() && unit.text().contains("TimeUnit.") {
        patch.replace(unit.name_span(), "MILLISECONDS");
    } else {
        let finer = format!("{}.MILLISECONDS", class(patch, CONCURRENT, "TimeUnit"));
        patch.replace(unit.span(), finer);
    }
    Some(format!("{}.toMillis(", unit.text()))
}

fn scale_number(patch: &mut Patch, node: Node, converter: Option<&str>, cast: &str, factor: Factor) {
    let (open, close) = converter.map_or(as_factor(node), |converter| (converter, ")"));
    let drawn = draw(patch, factor);
    patch.wrap(node, &format!("({cast}) ({open}"), &format!("{close} * {drawn})"));
}

impl Dialect for Java {
    fn scale<'p>(&self, patch: &mut Patch<'_, 'p>, length: &Length<'p>, factor: Factor) {
        if is_duration(patch, length) {
            let (duration, drawn, (open, close)) =
                (class(patch, "java.time", "Duration"), draw(patch, factor), as_factor(length.node));
            return patch.wrap(
                length.node,
                &format!("{duration}.ofMillis((long) ({open}"),
                &format!("{close}.toMillis() * {drawn}))"),
            );
        }
        // A first delay shares its unit with the period, which would then need converting too.
        let is_first = patch.focus.args().count() > 3 && length.node.position() == 1;
        let converter = refine(patch, length.unit_named_by);
        if let Some((converter, period)) =
            converter.as_deref().zip(length.node.later_siblings().next().filter(|_| is_first))
        {
            patch.wrap(period, converter, ")");
        }
        let cast = length.declared.filter(|declared| matches!(*declared, "int" | "Integer")).map_or("long", |_| "int");
        scale_number(patch, length.node, converter.as_deref(), cast, factor);
    }

    fn scale_schedule<'p>(&self, patch: &mut Patch<'_, 'p>, first: Node<'p>, period: &Length<'p>, factor: Factor) {
        let is_moment = |thing: &Thing| {
            thing
                .library()
                .is_some_and(|path| path.contains("Date") || path.contains("Instant") || path.contains("Calendar"))
        };
        if is_duration(patch, period) || patch.index.things(first).iter().any(is_moment) {
            return self.scale(patch, period, factor);
        }
        let converter = refine(patch, period.unit_named_by);
        let (is_zero, is_one_period) = (first.number() == Some(0.0), first.text() == period.node.text());
        if period.unit_named_by.is_some_and(|unit| !is_pure(unit)) && !is_zero && !is_one_period {
            patch.doubt("the unit would be worked out twice");
        }
        if period.amount.is_a_deadline {
            if !is_zero {
                scale_number(patch, first, converter.as_deref(), "long", Factor::UP_TO_ALL);
            }
            return scale_number(patch, period.node, converter.as_deref(), "long", factor);
        }
        let (open, close) = converter.as_deref().map_or(as_factor(period.node), |converter| (converter, ")"));
        let mut length = format!("{open}{}{close}", period.node.text());
        if converter.is_some() || !is_pure(period.node) {
            let is_alike = |node: &Node| {
                node.is(Kind::Call) && node.callee_name().starts_with("schedule") && node.precedes(patch.focus)
            };
            let ordinal = patch
                .focus
                .ancestors()
                .filter(|outer| outer.is(Kind::Function))
                .last()
                .map_or(0, |method| method.subtree().filter(is_alike).count());
            let name = format!(
                "period{}{}",
                if converter.is_some() { "Millis" } else { "Length" },
                if ordinal == 0 { String::new() } else { (ordinal + 1).to_string() }
            );
            let is_unused = patch.focus.view.root().occurrences(&name).next().is_none();
            if is_unused
                && patch.hoist(&format!(
                    "long {name} = {};",
                    if converter.is_some() { &length } else { period.node.text() }
                ))
            {
                length = name;
            } else if !is_pure(period.node) {
                patch.doubt("the period would be worked out twice");
            }
        }
        let offset = format!("(long) ({length} * {})", draw(patch, Factor::UP_TO_ALL));
        if is_zero || is_one_period {
            patch.replace(first.span(), offset);
        } else {
            let (open, close) = converter.as_deref().map_or(as_factor(first), |converter| (converter, ")"));
            patch.wrap(first, open, &format!("{close} + {offset}"));
        }
        let drawn = draw(patch, factor);
        patch.replace(period.node.span(), format!("(long) ({length} * {drawn})"));
    }

    fn keyword_sign(&self) -> Option<&'static str> {
        Some(" = ")
    }

    /// An annotation's lone value would need its name spelled out.
    fn keyword(&self, call: Node, name: &str, value: &str) -> Option<String> {
        call.arg(0).is_none().then(|| format!("{name} = {value}"))
    }

    fn scaled_sample(&self, factor: Factor) -> String {
        format!("(long) (delay * ThreadLocalRandom.current().nextDouble({:?}, {:?}))", factor.low, factor.high)
    }

    fn random_sleep(&self) -> &'static str {
        "Thread.sleep(ThreadLocalRandom.current().nextLong(600_000));"
    }

    fn bounded_loop(&self) -> &'static str {
        "for (int attempt = 0; attempt < 5; attempt++) { … }"
    }

    fn stable_key(&self) -> &'static str {
        "String idempotencyKey = UUID.randomUUID().toString(); // above the retries"
    }
}

//! Jitter in Java.

use super::{Dialect, Length, Precision, as_factor, is_pure, literal};
use crate::fix::{Factor, Patch};
use crate::index::Referent;
use crate::models::{WORDS, last_segment};
use crate::view::{Import, Kind, Node};

pub struct Java;

const CONCURRENT: &str = "java.util.concurrent";
/// Past this, a number is harder to read than the product that it stands for.
const LARGEST_FOLDED: f64 = 99_999.0;

/// How to name a class, importing it if need be.
fn class(patch: &mut Patch, package: &str, name: &str) -> String {
    let (imports, qualified) = (&patch.focus.view.facts.imports, format!("{package}.{name}"));
    let brings_it = |import: &Import| {
        import.module == package && (import.local == name || import.is_glob() && import.members.is_empty())
    };
    let is_taken = patch.focus.lookup(name).is_some()
        || patch.index.is_ambient(patch.focus, name)
        || imports.iter().any(|import| import.local == name && !brings_it(import));
    let is_in_scope = !is_taken && (imports.iter().any(brings_it) || add_import(patch, &qualified).is_some());
    if is_in_scope { name.to_owned() } else { qualified }
}

/// Adds an import in order, among the other `java.` ones if there are any. None if the file has no imports to join.
fn add_import(patch: &mut Patch, qualified: &str) -> Option<()> {
    let (source, line) = (patch.source(), format!("import {qualified};"));
    let imports = patch.focus.view.facts.imports.iter().filter(|it| !source.slice(it.span).contains(" static "));
    let (standard, others): (Vec<_>, Vec<_>) = imports.partition(|import| import.module.starts_with("java."));
    let group = if standard.is_empty() { others } else { standard };
    match group.iter().rfind(|import| source.slice(import.span) < line.as_str()) {
        Some(previous) => patch.line_below(previous.span.end, &line),
        None => patch.line_above(group.first()?.span.start, &line),
    }
    Some(())
}

fn generator(patch: &mut Patch) -> String {
    format!("{}.current()", class(patch, CONCURRENT, "ThreadLocalRandom"))
}

fn draw(patch: &mut Patch, factor: Factor) -> String {
    let range =
        if factor == Factor::UP_TO_ALL { String::new() } else { format!("{:?}, {:?}", factor.low, factor.high) };
    format!("{}.nextDouble({range})", generator(patch))
}

fn comes_from<'p>(patch: &Patch<'_, 'p>, node: Node<'p>, fits: impl Fn(&str) -> bool) -> bool {
    patch.index.referents(node).iter().filter_map(Referent::library).any(|path| fits(path))
}

fn is_duration<'p>(patch: &Patch<'_, 'p>, length: &Length<'p>) -> bool {
    let is_count = |path: &str| ["to", "get"].iter().any(|prefix| last_segment(path).starts_with(prefix));
    length.unit_named_by.is_none()
        && (length.precision == Precision::Duration
            || length.declared == Some("Duration")
            || comes_from(patch, length.node, |path| path.contains("time.Duration") && !is_count(path)))
}

fn is_moment<'p>(patch: &Patch<'_, 'p>, node: Node<'p>) -> bool {
    comes_from(patch, node, |path| ["Date", "Instant", "Calendar"].iter().any(|class| path.contains(class)))
}

/// How the numbers of a call are brought to a unit fine enough to spread them in.
struct Conversion {
    /// The call that converts one, up to its opening bracket. None if the unit stays.
    opening: Option<String>,
    /// How many of the new unit make one of the old.
    ratio: Option<f64>,
}

impl Conversion {
    /// Changes a unit that may be coarser than milliseconds to them.
    fn to_millis(patch: &mut Patch, unit: Option<Node>) -> Self {
        let seconds = unit.and_then(|unit| WORDS.units.get(&unit.name().to_lowercase())).copied();
        let Some(unit) = unit.filter(|_| seconds.is_none_or(|seconds| seconds >= 1.0)) else {
            return Self { opening: None, ratio: Some(1.0) };
        };
        if seconds.is_some() && unit.is(Kind::Field) && unit.text().contains("TimeUnit.") {
            patch.replace(unit.name_span(), "MILLISECONDS");
        } else {
            let finer = format!("{}.MILLISECONDS", class(patch, CONCURRENT, "TimeUnit"));
            patch.replace(unit.span(), finer);
        }
        if unit.is(Kind::Call) && unit.args().next().is_some() {
            patch.doubt("the unit would be worked out at another point");
        }
        Self { opening: Some(format!("{}.toMillis(", unit.text())), ratio: seconds.map(|seconds| seconds * 1e3) }
    }

    /// What goes around a number to make it an operand in the new unit.
    fn around(&self, node: Node) -> (&str, &str) {
        self.opening.as_deref().map_or(as_factor(node), |opening| (opening, ")"))
    }

    fn of(&self, node: Node) -> String {
        let (open, close) = self.around(node);
        format!("{open}{}{close}", node.text())
    }

    /// A draw between two whole numbers, if the length is a literal that leaves room for one.
    fn folded(&self, patch: &mut Patch, node: Node, factor: Factor) -> Option<String> {
        let (low, high) = factor.bounds(literal(node)? * self.ratio?);
        let fits = high.floor() > low.ceil() && high <= LARGEST_FOLDED;
        fits.then(|| format!("{}.nextInt({}, {})", generator(patch), low.ceil(), high.floor()))
    }

    fn scale(&self, patch: &mut Patch, node: Node, cast: &str, factor: Factor) {
        match self.folded(patch, node, factor) {
            Some(drawn) => patch.replace(node.span(), drawn),
            None => {
                let ((open, close), drawn) = (self.around(node), draw(patch, factor));
                patch.wrap(node, &format!("({cast}) ({open}"), &format!("{close} * {drawn})"));
            }
        }
    }
}

/// Names for a schedule's period and offset that no other code, and no other fix, in the method uses.
fn fresh_names(patch: &Patch, suffix: &str) -> Option<[String; 2]> {
    let call = patch.focus;
    let method = call.ancestors().filter(|outer| outer.is(Kind::Function)).last()?;
    let is_alike =
        |node: &Node| node.is(Kind::Call) && node.args().count() > 2 && node.callee_name().starts_with("schedule");
    let earlier = method.subtree().take_while(|node| *node != call).filter(is_alike).count();
    let number = if earlier == 0 { String::new() } else { (earlier + 1).to_string() };
    let spellings = ["period", "jitteredPeriod"].into_iter().zip(["offset", "randomOffset"]);
    let mut candidates = spellings.map(|names| <[_; 2]>::from(names).map(|name| format!("{name}{suffix}{number}")));
    candidates.find(|names| names.iter().all(|name| call.view.root().occurrences(name).next().is_none()))
}

/// Draws the period and an offset within it above the call, which keeps the call short and evaluates each once.
fn hoist_period(patch: &mut Patch, period: &Length, conversion: &Conversion, factor: Factor) -> Option<String> {
    let is_finer = |unit: Node| conversion.opening.is_none() && !unit.name().starts_with("MILLI");
    let suffix = if period.unit_named_by.is_some_and(is_finer) { "" } else { "Millis" };
    let [name, offset] = fresh_names(patch, suffix).filter(|_| patch.can_hoist())?;
    let drawn = match conversion.folded(patch, period.node, factor) {
        Some(drawn) => drawn,
        None => format!("(long) ({} * {})", conversion.of(period.node), draw(patch, factor)),
    };
    let part = draw(patch, Factor::UP_TO_ALL);
    patch.hoist(&[format!("long {name} = {drawn};"), format!("long {offset} = (long) ({name} * {part});")]);
    patch.replace(period.node.span(), name);
    Some(offset)
}

impl Dialect for Java {
    fn scale<'p>(&self, patch: &mut Patch<'_, 'p>, length: &Length<'p>, factor: Factor) {
        if is_duration(patch, length) {
            let (open, close) = as_factor(length.node);
            let before = format!("{}.ofMillis((long) ({open}", class(patch, "java.time", "Duration"));
            let after = format!("{close}.toMillis() * {}))", draw(patch, factor));
            return patch.wrap(length.node, &before, &after);
        }
        if length.declared == Some("Long") {
            patch.doubt("the helper takes a boxed number, which may be null");
        }
        let cast = if matches!(length.declared, Some("int" | "Integer")) { "int" } else { "long" };
        Conversion::to_millis(patch, length.unit_named_by).scale(patch, length.node, cast, factor);
    }

    /// The first delay shares its unit with the period, which is converted with it.
    fn scale_first<'p>(&self, patch: &mut Patch<'_, 'p>, first: Node<'p>, period: &Length<'p>, factor: Factor) {
        let conversion = Conversion::to_millis(patch, period.unit_named_by);
        conversion.scale(patch, first, "long", factor);
        if let Some(opening) = &conversion.opening {
            patch.wrap(period.node, opening, ")");
        }
    }

    fn scale_schedule<'p>(&self, patch: &mut Patch<'_, 'p>, first: Node<'p>, period: &Length<'p>, factor: Factor) {
        if is_duration(patch, period) || is_moment(patch, first) {
            return self.scale(patch, period, factor);
        }
        let conversion = Conversion::to_millis(patch, period.unit_named_by);
        let is_immediate = first.number() == Some(0.0);
        if period.amount.is_a_deadline {
            if !is_immediate {
                conversion.scale(patch, first, "long", Factor::UP_TO_ALL);
            }
            return conversion.scale(patch, period.node, "long", factor);
        }
        let offset = hoist_period(patch, period, &conversion, factor).unwrap_or_else(|| {
            if !is_pure(period.node) {
                patch.doubt("the period would be worked out twice");
            }
            conversion.scale(patch, period.node, "long", factor);
            format!("(long) ({} * {})", conversion.of(period.node), draw(patch, Factor::UP_TO_ALL))
        });
        if is_immediate || first.text() == period.node.text() {
            patch.replace(first.span(), offset);
        } else {
            let (open, close) = conversion.around(first);
            patch.wrap(first, open, &format!("{close} + {offset}"));
        }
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

    fn backoff(&self) -> &'static str {
        "Thread.sleep(ThreadLocalRandom.current().nextLong(1000L << Math.min(attempt, 5)));"
    }

    fn stable_key(&self) -> &'static str {
        "String idempotencyKey = UUID.randomUUID().toString(); // above the retries"
    }
}

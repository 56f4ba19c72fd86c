//! Jitter in Java.

use super::{Dialect, Length, Local, Precision, as_factor, literal};
use crate::fix::{FEWEST_WHOLE_UNITS, Factor, Patch, builds, helper};
use crate::index::Referent;
use crate::models::{WORDS, field_behind, last_segment};
use crate::settings::Helper;
use crate::view::{Import, Kind, Node, Slot};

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
        || imports.iter().any(|import| import.local == name && !brings_it(import))
        // Another package's `*` brings it.
        || !imports.iter().any(brings_it) && patch.focus.view.root().occurrences(name).any(|it| it.is(Kind::Name));
    let is_in_scope = !is_taken && (imports.iter().any(brings_it) || add_import(patch, &qualified).is_some());
    if is_in_scope { name.to_owned() } else { qualified }
}

/// Adds an import in order, among the other `java.` ones if there are any. None if the file has no imports to join.
fn add_import(patch: &mut Patch, qualified: &str) -> Option<()> {
    let (source, line) = (patch.source(), format!("import {qualified};"));
    let imports = patch.focus.view.facts.imports.iter().filter(|it| !source.slice(it.span).contains(" static "));
    let (standard, others): (Vec<_>, Vec<_>) = imports.partition(|import| import.module.starts_with("java."));
    let group =
        if standard.is_empty() || !qualified.starts_with("java.") && !others.is_empty() { others } else { standard };
    match group.iter().rfind(|import| source.slice(import.span) < line.as_str()) {
        Some(previous) => patch.line_below(previous.span.end, &line),
        None => patch.line_above(group.first()?.span.start, &line),
    }
    Some(())
}

fn generator(patch: &mut Patch) -> String {
    builds::check(patch);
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

/// The name of an expression's type, where the code shows it.
fn type_of<'p>(patch: &Patch<'_, 'p>, node: Node<'p>) -> Option<&'p str> {
    let declared = |referent: &Referent<'p>| match *referent {
        Referent::Variable(it) | Referent::Function(it) => it.get(Slot::Type).map(|it| last_segment(it.name())),
        _ => None,
    };
    let name = node.callee_name();
    let is_count =
        |name: &str| WORDS.unit_in(name).is_some() && !["of", "plus", "minus"].iter().any(|it| name.starts_with(it));
    let by_name = || {
        let is_made = comes_from(patch, node, |path| path.contains("time.Duration"));
        match node.kind() {
            Kind::Call if node.receiver().is_some_and(|it| matches!(it.name(), "Math" | "Long" | "Integer")) => {
                Some("long")
            }
            _ if is_count(node.callee().unwrap_or(node).name()) || name.ends_with("Value") => Some("long"),
            _ => is_made.then_some("Duration"),
        }
    };
    let lombok_field = || {
        let (field, owners) = (field_behind(name)?, patch.index.referents(node.receiver()?));
        let classes =
            owners.into_iter().filter_map(|it| if let Referent::Instance(class) = it { Some(class) } else { None });
        classes.flat_map(|class| class.declarations(&field).next()).find_map(|it| declared(&Referent::Variable(it)))
    };
    let written = match node.kind() {
        Kind::Number | Kind::Operator => Some("long"),
        Kind::Cast => Some(node.name()),
        Kind::Branch => node.outcomes().into_iter().find_map(|it| type_of(patch, it)),
        Kind::Call => patch.index.targets(node).iter().find_map(declared).or_else(lombok_field),
        _ => patch.index.meaning(node).iter().find_map(declared),
    };
    written.filter(|it| *it == "Duration" || WORDS.delay.integers.has(it)).or_else(by_name)
}

fn is_duration<'p>(patch: &Patch<'_, 'p>, length: &Length<'p>) -> bool {
    length.unit_named_by.is_none()
        && (length.precision == Precision::Duration
            || length.declared.or_else(|| type_of(patch, length.node)) == Some("Duration"))
}

fn whole_type(length: &Length) -> &'static str {
    if matches!(length.declared, Some("int" | "Integer")) { "int" } else { "long" }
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
        if seconds.is_none() {
            patch.check(format!("`{}` is no finer than milliseconds", unit.text()));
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

    /// Changes only the unit.
    fn apply(&self, patch: &mut Patch, node: Node) {
        self.opening.iter().for_each(|opening| patch.wrap(node, opening, ")"));
    }

    /// A draw between two whole numbers, if the length is a literal that leaves room for one.
    fn folded(&self, patch: &mut Patch, node: Node, factor: Factor) -> Option<String> {
        let (low, high) = factor.bounds(literal(node)? * self.ratio?);
        let fits = high.floor() > low.ceil() && high <= LARGEST_FOLDED;
        fits.then(|| format!("{}.nextInt({}, {})", generator(patch), low.ceil(), high.floor()))
    }

    fn scale(&self, patch: &mut Patch, node: Node, cast: &str, factor: Factor) {
        if let Some((before, after)) = helper::call(patch, factor) {
            let (cast, (open, close)) =
                (if cast == "int" { "(int) " } else { "" }, self.opening.as_deref().map_or(("", ""), |it| (it, ")")));
            return patch.wrap(node, &format!("{cast}{before}{open}"), &format!("{close}{after}"));
        }
        match self.folded(patch, node, factor) {
            Some(drawn) => patch.replace(node.span(), drawn),
            None => {
                let ((open, close), drawn) = (self.around(node), draw(patch, factor));
                patch.wrap(node, &format!("({cast}) ({open}"), &format!("{close} * {drawn})"));
            }
        }
    }
}

impl Dialect for Java {
    fn scale<'p>(&self, patch: &mut Patch<'_, 'p>, length: &Length<'p>, factor: Factor) {
        if is_duration(patch, length) {
            let (open, close) = as_factor(length.node);
            let (before, after) = helper::call(patch, factor)
                .unwrap_or_else(|| ("(long) (".into(), format!(" * {})", draw(patch, factor))));
            let before = format!("{}.ofMillis({before}{open}", class(patch, "java.time", "Duration"));
            return patch.wrap(length.node, &before, &format!("{close}.toMillis(){after})"));
        }
        if length.declared == Some("Long") {
            patch.doubt("the helper takes a boxed number, which may be null");
        }
        if length.unit_named_by.is_none() && length.declared.is_none() && type_of(patch, length.node).is_none() {
            patch.check("the delay is a number, and no `Duration`");
        }
        Conversion::to_millis(patch, length.unit_named_by).scale(patch, length.node, whole_type(length), factor);
    }

    /// The first delay shares its unit with the period, so both are converted.
    fn scale_schedule<'p>(
        &self,
        patch: &mut Patch<'_, 'p>,
        first: Option<(Node<'p>, Factor)>,
        period: &Length<'p>,
        factor: Option<Factor>,
    ) {
        if let Some((node, factor)) = first {
            if is_moment(patch, node) {
                patch.doubt("the first run is set for a moment, which may be the point");
            }
            self.scale(patch, &Length { node, ..*period }, factor);
        }
        match factor {
            Some(factor) => self.scale(patch, period, factor),
            None => Conversion::to_millis(patch, period.unit_named_by).apply(patch, period.node),
        }
    }

    /// A period that is not above zero is refused by the draw as it is by the scheduler.
    fn start_schedule<'p>(
        &self,
        patch: &mut Patch<'_, 'p>,
        first: Node<'p>,
        period: &Length<'p>,
        local: Option<Local<'p>>,
    ) -> Option<()> {
        let has_helper = patch.index.files.settings.helpers.contains_key(&first.view.language);
        let is_a_number = period.unit_named_by.is_some() || type_of(patch, first).is_some();
        if has_helper || is_duration(patch, period) || !is_a_number || first.text().contains('\n') {
            return None;
        }
        let seconds = period.unit_named_by.map(|unit| WORDS.units.get(&unit.name().to_lowercase()));
        let is_fine = seconds.is_none_or(|it| it.is_some_and(|&it| it < 1.0))
            || literal(first).is_some_and(|it| it >= FEWEST_WHOLE_UNITS);
        let bound = if is_fine {
            first.text().to_owned()
        } else {
            let (statement, name) = local?;
            let opening = Conversion::to_millis(patch, period.unit_named_by).opening?;
            patch.hoist(statement, &name, format!("long {name} = {opening}{});", first.text()));
            patch.replace(period.node.span(), &name);
            name
        };
        let drawn = format!("{}.nextLong({bound})", generator(patch));
        patch.replace(first.span(), drawn);
        Some(())
    }

    fn declare<'p>(&self, patch: &Patch<'_, 'p>, length: &Length<'p>, name: &str, value: &str, _: bool) -> String {
        let duration = value.split_once(".ofMillis(").filter(|_| is_duration(patch, length)).map(|(class, _)| class);
        format!("{} {name} = {value};", duration.unwrap_or(whole_type(length)))
    }

    fn terminator(&self, _patch: &Patch) -> &'static str {
        ";"
    }

    fn import_helper(&self, patch: &mut Patch, helper: &Helper, home: Option<&str>) -> String {
        let (package, name) = helper.module.rsplit_once('.').unwrap_or(("", &helper.module));
        let is_beside = home.is_some_and(|home| crate::paths::parent(home) == crate::paths::parent(patch.focus.path()));
        format!(
            "{}.{}",
            if is_beside || package.is_empty() { name.to_owned() } else { class(patch, package, name) },
            helper.name
        )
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

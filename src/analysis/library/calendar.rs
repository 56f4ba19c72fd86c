//! Cron schedules in source code.

use std::sync::LazyLock;

use regex::Regex;

use super::options::definition;
use crate::analysis::delay::{Traced, Tracer, Value, written_length};
use crate::analysis::sites::Sites;
use crate::analysis::usage::{Usage, Written};
use crate::cron::{self, Cron, CronError, Layout};
use crate::index::Referent;
use crate::limits;
use crate::models::{Calendar, Idioms, WORDS};
use crate::view::{Kind, Node};
use crate::wait::{Delay, Role, Wait};

/// Keyword fields from the finest to the coarsest, in each of their usual spellings.
const FIELDS: [&[&str]; 6] = [
    &["second"],
    &["minute"],
    &["hour"],
    &["day", "date", "day_of_month"],
    &["month", "month_of_year"],
    &["day_of_week", "dayOfWeek", "weekday"],
];
const SECOND: usize = 0;
const MINUTE: usize = 1;
const DAY: usize = 3;
const FROM_MONDAY: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];

/// Stands for a part of an expression that is filled in when the program runs.
const HOLE: &str = "\0";
/// A value that is valid in any field, and as long as a hole.
const FILLER: &str = "1";
static FORMAT_FIELD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"%[0-9]*[dsv]|\{[^{}]*\}").expect("valid"));

/// A string that is known before the program runs.
struct Constant<'p> {
    text: String,
    /// The literal that holds all of it.
    literal: Option<Node<'p>>,
}

impl From<String> for Constant<'_> {
    fn from(text: String) -> Self {
        Self { text, literal: None }
    }
}

impl<'p> Usage<'p> {
    /// The first setting counts, since later ones belong to nested values such as a start date.
    fn field(&self, position: usize) -> Option<Node<'p>> {
        let mut given = self.settings.iter().filter(|setting| FIELDS[position].contains(&setting.name.as_str()));
        let is_of_a_date = |node: Node| {
            node.is(Kind::Pair) && node.parent().is_some_and(|holder| holder.is(Kind::Call) && holder != self.anchor)
        };
        given.find(|setting| !is_of_a_date(setting.node))?.value.filter(|value| !value.is_constant("null"))
    }

    pub fn minute(&self) -> Option<Node<'p>> {
        self.field(MINUTE)
    }
}

/// The text itself, or the innermost default of `${key:default}`.
fn without_placeholders(mut text: &str) -> Option<&str> {
    while let Some(placeholder) = text.strip_prefix("${") {
        text = placeholder.strip_suffix('}')?.split_once(':')?.1;
    }
    (!text.contains('{')).then_some(text)
}

/// Fills in the schedule. None if the expression is no schedule at all, such as `@once`.
pub fn calendar<'p>(sites: &Sites<'p>, usage: &mut Usage<'p>, wait: &mut Wait) -> Option<Traced<'p>> {
    let (policy, calendar) = (usage.policy, usage.policy.calendar.as_ref()?);
    let written = match calendar.expression.is_empty() {
        true => keyword_fields(sites, usage, calendar),
        false => expression(sites, usage, calendar),
    };
    let Some((Constant { text, literal }, layout)) = written else { return computed(sites, usage, calendar) };
    if let Some(period) = text.trim().strip_prefix("@every ") {
        wait.role.value = Role::Periodic;
        return Some(Traced::new(written_length(period).unwrap_or_else(Value::fixed)));
    }
    let is_template = text.contains(HOLE);
    let cron = match parse(&text, layout, calendar) {
        Ok(cron) if is_template && !is_decided(sites, usage, &text, &cron) => return computed(sites, usage, calendar),
        Ok(cron) => cron,
        Err(_) if is_template => return computed(sites, usage, calendar),
        Err(CronError::NotCalendar) => return None,
        Err(error) => {
            // Keyword fields have forms of their own, and a text without `*` or `?` may be a date or a name.
            let literal = literal.filter(|_| text.contains(['*', '?']))?;
            let reason = usage.invalid.insert(format!("`{text}` is not a valid schedule: {error}"));
            return Some(Traced::new(Value::unknown(literal)).overruled(Delay::Unknown, literal, reason));
        }
    };
    let harm = match calendar.once {
        true => "it starts together with everyone else's jobs",
        false => "every instance starts it in the same second",
    };
    let schedule = wait.schedule.insert(cron.schedule(&policy.library, harm, false));
    if is_template {
        schedule.when = format!("on the schedule `{}`", text.replace(HOLE, "…"));
        (schedule.hours, schedule.minutes) = Default::default();
    }
    let is_spread = cron.is_spread() || usage.holds(&policy.random);
    usage.written = Some(Box::new(Written { cron, literal }));
    let traced = Traced::new(Value { origin: literal, ..Value::fixed() });
    Some(match () {
        () if is_spread => traced.overruled(Delay::Random, usage.anchor, "the scheduler adds a random delay"),
        () if usage.is_partial() => traced.overruled(Delay::Unknown, usage.anchor, "some options cannot be seen"),
        () => traced,
    })
}

/// Reads an expression as its library does.
fn parse(written: &str, layout: Layout, calendar: &Calendar) -> Result<Cron, CronError> {
    let mut text = written.trim_end().replace(HOLE, FILLER);
    if calendar.optional_weekday && text.split_whitespace().count() == 5 {
        text += " *";
    }
    if calendar.monday_first
        && let Some((rest, weekdays)) = text.rsplit_once(' ')
    {
        let name = |day: &str| {
            day.parse().ok().and_then(|day: usize| FROM_MONDAY.get(day)).map_or(day, |name| name).to_owned()
        };
        let ranges = weekdays.split(',').map(|range| range.split('-').map(name).collect::<Vec<_>>().join("-"));
        text = format!("{rest} {}", ranges.collect::<Vec<_>>().join(","));
    }
    match (cron::parse(&text, layout), calendar.longer) {
        (Err(CronError::FieldCount { .. }), Some(longer)) => cron::parse(&text, longer),
        (read, _) => read,
    }
}

/// Whether a template fires in the same minutes whatever fills it. `*/N` fires at minute 0 for every N.
fn is_decided<'p>(sites: &Sites<'p>, usage: &Usage<'p>, text: &str, cron: &Cron) -> bool {
    let minute = text.get(cron.minute_range()).unwrap_or(HOLE);
    let is_known = !minute.contains(HOLE) || matches!(minute.strip_suffix(HOLE), Some("*/" | "0/"));
    let names = usage.policy.calendar.iter().flat_map(|calendar| &calendar.expression);
    let mut parts = names.filter_map(|name| usage.get(name)?.value).chain(usage.minute());
    is_known && !parts.any(|part| Tracer::new(sites).of(part).spreads())
}

/// A schedule that is worked out when the program runs.
fn computed<'p>(sites: &Sites<'p>, usage: &Usage<'p>, calendar: &Calendar) -> Option<Traced<'p>> {
    let given = usage.first_of(&calendar.expression).and_then(|setting| setting.value).or(usage.minute())?;
    let value = Tracer::new(sites).of(given);
    (!value.is_empty).then(|| Traced::new(if value.spreads() { value } else { Value::unknown(given) }))
}

fn expression<'p>(sites: &Sites<'p>, usage: &Usage<'p>, calendar: &Calendar) -> Option<(Constant<'p>, Layout)> {
    let values = calendar.expression.iter().filter_map(|name| usage.get(name)?.value);
    let mut constants = values.filter_map(|value| constant(sites, value, calendar, limits::NEIGHBOUR_STATEMENTS));
    let supplied = || usage.supplied.clone().map(Constant::from);
    let mut expression = constants.find(|constant| constant.text.contains([' ', '@'])).or_else(supplied)?;
    if let Some(nickname) = calendar.constants.get(&expression.text) {
        expression = nickname.clone().into();
    }
    if calendar.placeholders {
        expression.text = without_placeholders(&expression.text)?.to_owned();
    }
    let file = &usage.anchor.view.source.text;
    let has_seconds = calendar.seconds_with.as_ref().is_some_and(|word| file.contains(word.as_str()));
    Some((expression, if has_seconds { Layout::OptionalSeconds } else { calendar.layout }))
}

/// The expression that keywords such as `hour=3` amount to. Only the minute and seconds must be known.
fn keyword_fields<'p>(sites: &Sites<'p>, usage: &Usage<'p>, calendar: &Calendar) -> Option<(Constant<'p>, Layout)> {
    let finest = (0..FIELDS.len()).find(|&position| usage.field(position).is_some())?;
    let field = |position: usize| match usage.field(position) {
        Some(value) => {
            let known = constant(sites, value, calendar, limits::NEIGHBOUR_STATEMENTS);
            // APScheduler has days such as `last` and `1st mon`.
            let is_in_words = |text: &str| position == DAY && text.contains(char::is_alphabetic);
            let text = known.map(|known| if is_in_words(&known.text) { HOLE.into() } else { known.text });
            text.or((position > MINUTE).then(|| "*".into()))
        }
        None if position == SECOND || calendar.zero_fills && position < finest.min(DAY) => Some("0".into()),
        None => Some("*".into()),
    };
    let fields: Vec<_> = (0..FIELDS.len()).map(field).collect::<Option<_>>()?;
    Some((fields.join(" ").into(), Layout::SecondsFirst))
}

/// A text with holes, if enough of it is known to tell that it is a cron expression.
fn template<'p>(text: String) -> Option<Constant<'p>> {
    text.contains(['*', '?']).then(|| text.into())
}

fn formatted<'p>(format: Node<'p>) -> Option<Constant<'p>> {
    template(FORMAT_FIELD.replace_all(format.of_kind(Kind::Text)?.name(), HOLE).into_owned())
}

fn constant<'p>(sites: &Sites<'p>, node: Node<'p>, calendar: &Calendar, hops: usize) -> Option<Constant<'p>> {
    let (node, hops) = (definition(sites, node), hops.checked_sub(1)?);
    let of = |part| constant(sites, part, calendar, hops);
    let joined = |separator| {
        let parts: Option<Vec<_>> = node.children().map(|part| Some(of(part)?.text)).collect();
        Some(parts?.join(separator).into())
    };
    match node.kind() {
        Kind::Text | Kind::Number => Some(Constant { text: node.name().to_owned(), literal: Some(node) }),
        Kind::List => joined(","),
        Kind::Operator if node.name() == "+" => joined("").or_else(|| {
            let is_sum = |part: Node| part.is(Kind::Operator) && part.name() == "+";
            let parts = node.subtree_except(|part| !is_sum(part)).flat_map(Node::children);
            let mut parts: Vec<_> = parts.filter(|part| !is_sum(*part)).take(limits::FLOW_STEPS).collect();
            parts.sort_by_key(|part| part.span());
            template(parts.into_iter().map(|part| of(part).map_or_else(|| HOLE.into(), |known| known.text)).collect())
        }),
        Kind::Operator if node.name() == "%" => formatted(node.children().next()?),
        Kind::Call if Idioms::of(node.view.language).formats.has(node.callee_name()) => {
            node.receiver().into_iter().chain(node.arg(0)).find_map(formatted)
        }
        Kind::Call if Idioms::of(node.view.language).stringifies.has(node.callee_name()) => of(node.receiver()?),
        // A setting's default is what most installations run.
        Kind::Operator if node.name() == "||" => of(node.children().last()?),
        Kind::Call if WORDS.delay.getters.has(node.callee_name()) => of(node.arg(1)?),
        Kind::Call if WORDS.code.transparent.has(node.callee_name()) => of(node.receiver()?),
        Kind::Name | Kind::Field if matches!(*sites.index.meaning(node), [Referent::Library(_)]) => {
            calendar.constants.get(node.name()).map(|expression| expression.clone().into())
        }
        _ => None,
    }
}

//! Cron schedules in source code.

use super::usage::Usage;
use crate::analysis::Sites;
use crate::analysis::delay::{Traced, Tracer, Value, written_length};
use crate::analysis::library::options::definition;
use crate::cron::{self, Cron, CronError, Layout};
use crate::index::Referent;
use crate::limits;
use crate::models::{Calendar, WORDS};
use crate::view::{Kind, Node};
use crate::wait::{Delay, Role, Wait};

/// Keyword fields from the finest to the coarsest, in each of their usual spellings.
const FIELDS: [&[&str]; 6] = [
    &["second"],
    &["minute"],
    &["hour"],
    &["day", "date", "day_of_month"],
    &["month", "month_of_year"],
    &["day_of_week", "dayOfWeek"],
];
const SECOND: usize = 0;
const MINUTE: usize = 1;
const DAY: usize = 3;

/// A schedule as it is written.
#[derive(Debug)]
pub struct Written<'p> {
    pub cron: Cron,
    /// The literal that holds the whole expression, where one does.
    pub literal: Option<Node<'p>>,
}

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
    let cron = match cron::parse(&text, layout) {
        Ok(cron) => cron,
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
    wait.schedule = Some(cron.schedule(&policy.library, harm, false));
    let is_spread = cron.is_spread() || usage.holds(&policy.random);
    usage.written = Some(Written { cron, literal });
    let traced = Traced::new(Value { origin: literal, ..Value::fixed() });
    Some(match () {
        () if is_spread => traced.overruled(Delay::Random, usage.anchor, "the scheduler adds a random delay"),
        () if usage.is_partial() => traced.overruled(Delay::Unknown, usage.anchor, "some options cannot be seen"),
        () => traced,
    })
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
    let mut expression = constants.find(|constant| constant.text.contains([' ', '@']))?;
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
            known.map(|constant| constant.text).or((position > MINUTE).then(|| "*".into()))
        }
        None if position == SECOND || calendar.zero_fills && position < finest.min(DAY) => Some("0".into()),
        None => Some("*".into()),
    };
    let fields: Vec<_> = (0..FIELDS.len()).map(field).collect::<Option<_>>()?;
    Some((fields.join(" ").into(), Layout::SecondsFirst))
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
        Kind::Operator if node.name() == "+" => joined(""),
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

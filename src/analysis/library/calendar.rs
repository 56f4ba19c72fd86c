//! Cron schedules in source code.

use super::Usage;
use crate::analysis::Analyser;
use crate::analysis::delay::{Traced, Tracer, Value};
use crate::index::Thing;
use crate::limits;
use crate::models::Calendar;
use crate::schedule::cron::{self, Cron, Layout};
use crate::view::{Kind, Node};
use crate::wait::{Delay, Role, Wait};

/// Keyword fields from the finest to the coarsest, in each library's spelling.
const FIELDS: [&[&str]; 6] =
    [&["second"], &["minute"], &["hour"], &["day", "day_of_month"], &["month", "month_of_year"], &["day_of_week"]];
const MINUTE: usize = 1;

/// A schedule as it is written.
#[derive(Debug)]
pub struct Written<'p> {
    pub cron: Cron,
    /// The literal that holds the whole expression, where one does.
    pub literal: Option<Node<'p>>,
}

impl<'p> Usage<'p> {
    fn field(&self, position: usize) -> Option<Node<'p>> {
        FIELDS[position].iter().find_map(|name| self.get(name)?.value).filter(|value| !value.is_constant("null"))
    }

    pub fn minute(&self) -> Option<Node<'p>> {
        self.field(MINUTE)
    }
}

/// A Spring placeholder's default: `${key:default}`.
fn placeholder_default(text: &str) -> Option<&str> {
    text.strip_prefix("${").map_or(Some(text), |rest| Some(rest.strip_suffix('}')?.split_once(':')?.1))
}

impl<'p> Analyser<'p> {
    /// A constant string, and the literal that holds all of it.
    fn text(&self, node: Node<'p>, calendar: &Calendar, hops: usize) -> Option<(String, Option<Node<'p>>)> {
        let hops = hops.checked_sub(1)?;
        match node.kind() {
            Kind::Text | Kind::Number => Some((placeholder_default(node.name())?.to_owned(), Some(node))),
            Kind::List => Some((
                node.children()
                    .map(|item| Some(self.text(item, calendar, hops)?.0))
                    .collect::<Option<Vec<_>>>()?
                    .join(","),
                None,
            )),
            Kind::Operator if node.name() == "+" => Some((
                node.children().map(|part| Some(self.text(part, calendar, hops)?.0)).collect::<Option<_>>()?,
                None,
            )),
            // A setting's default is what most installations run.
            Kind::Operator if node.name() == "||" => self.text(node.children().last()?, calendar, hops),
            Kind::Call if crate::models::WORDS.delay.getters.has(node.callee_name()) => {
                self.text(node.arg(1)?, calendar, hops)
            }
            Kind::Call if crate::models::WORDS.code.transparent.has(node.callee_name()) => {
                self.text(node.receiver()?, calendar, hops)
            }
            Kind::Name | Kind::Field => match *self.index.meaning(node) {
                [Thing::Variable(variable)] if !variable.is(Kind::Bind) || variable.writes().count() == 1 => {
                    self.text(variable.assigned().or(variable.value())?, calendar, hops)
                }
                [Thing::Library(_)] => calendar.constants.get(node.name()).map(|expression| (expression.clone(), None)),
                _ => None,
            },
            _ => None,
        }
    }

    fn written(&self, usage: &Usage<'p>, calendar: &Calendar) -> Option<(String, Option<Node<'p>>, Layout)> {
        if !calendar.expression.is_empty() {
            let (expression, literal) = calendar
                .expression
                .iter()
                .filter_map(|name| self.text(usage.get(name)?.value?, calendar, limits::NEIGHBOUR_STATEMENTS))
                .find(|(text, _)| text.contains([' ', '@']))?;
            let has_seconds = calendar
                .seconds_with
                .as_ref()
                .is_some_and(|word| usage.anchor.view.source.text.contains(word.as_str()));
            return Some((expression, literal, if has_seconds { Layout::OptionalSeconds } else { calendar.layout }));
        }
        let finest = (0..FIELDS.len()).find(|&position| usage.field(position).is_some())?;
        let field = |position: usize| match usage.field(position) {
            Some(value) => self.text(value, calendar, limits::NEIGHBOUR_STATEMENTS).map(|(text, _)| text),
            None => Some(
                if position == 0 || calendar.zero_fills && position < finest.min(3) { "0" } else { "*" }.to_owned(),
            ),
        };
        let fields: Vec<_> = (0..FIELDS.len())
            .map(|position| field(position).or((position > MINUTE).then(|| "*".to_owned())))
            .collect::<Option<_>>()?;
        Some((fields.join(" "), None, Layout::SecondsFirst))
    }

    /// Fills in the schedule. None if the expression is no schedule at all, such as `@once`.
    pub(super) fn calendar(&self, usage: &mut Usage<'p>, wait: &mut Wait) -> Option<Traced<'p>> {
        let (policy, calendar) = (usage.policy, usage.policy.calendar.as_ref()?);
        wait.role.value = Role::Calendar;
        let Some((expression, literal, layout)) = self.written(usage, calendar) else {
            let given = usage.first_of(&calendar.expression).and_then(|setting| setting.value).or(usage.minute())?;
            let value = Tracer::new(self).of(given);
            return (!value.is_empty).then(|| Traced::new(if value.spreads() { value } else { Value::unknown(given) }));
        };
        if let Some(period) = expression.trim().strip_prefix("@every ") {
            wait.role.value = Role::Periodic;
            return Some(Traced::new(crate::analysis::delay::written_length(period).unwrap_or_else(Value::fixed)));
        }
        let cron = cron::parse(&expression, layout).ok()?;
        let harm = if calendar.once {
            "it starts together with everyone else's jobs"
        } else {
            "every instance starts it in the same second"
        };
        wait.schedule = Some(cron.schedule(&policy.library, harm, false));
        let traced = Traced::new(Value { origin: literal, ..Value::fixed() });
        let is_spread = cron.is_spread() || usage.holds(&policy.random);
        usage.written = Some(Written { cron, literal });
        Some(if is_spread {
            traced.overruled(Delay::Random, usage.anchor, "the scheduler adds a random delay")
        } else {
            traced
        })
    }
}

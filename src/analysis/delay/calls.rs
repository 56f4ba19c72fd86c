//! The values of calls: random draws, the project's own helpers, and conversions.

use super::variables::opaque;
use super::{Context, Tracer, Value};
use crate::analysis::uses::passed_functions;
use crate::index::{Query, Referent, Shape};
use crate::models::{WORDS, field_behind};
use crate::view::{Flags, Kind, Node, Slot};
use crate::wait::Weakness;

/// Whether a call reads a setting, by the names on its way.
fn looks_up_setting(call: Node) -> bool {
    let callee = call.callee().into_iter().flat_map(|callee| callee.subtree_except(|node| node.slot() == Slot::Arg));
    callee.map(Node::name).any(|name| WORDS.delay.settings.is_in(name))
}

/// Whether a call rounds a moment to the clock, or asks a cron schedule when it next fires.
fn moves_to_boundary(call: Node) -> bool {
    let (name, words) = (call.callee_name(), &WORDS.delay);
    let zeroes_a_field = |arg: Node| {
        arg.is(Kind::Pair) && words.clock_fields.has(arg.name()) && arg.value().and_then(Node::number) == Some(0.0)
    };
    let asks_a_calendar = words.upcoming.is_in(name)
        && !words.lengths.is_in(name)
        && call.receiver().is_some_and(|receiver| words.calendars.is_in_any(receiver.identifiers()));
    words.boundaries.has(name) || asks_a_calendar || call.args().any(zeroes_a_field) && words.unit_setters.has(name)
}

impl<'p> Tracer<'_, 'p> {
    pub(super) fn call(&mut self, call: Node<'p>, context: Context) -> Value<'p> {
        let index = &self.sites.index;
        let (model, name, paths) = (index.model(call), call.callee_name(), index.paths(call));
        if !model.own.random.is_empty() && model.own.random.matches_any(&index.own_paths(call)) {
            return Value::random(call, None);
        }
        let model = &model.data;
        if model.seeds.matches_any(&paths) {
            let is_constant = call.arg(0).is_some() && {
                let seed = self.all(call.args(), context);
                seed.range.is_some() && !seed.spreads() || seed.seed.is_some()
            };
            return if is_constant { Value { seed: Some(call), ..Value::fixed() } } else { Value::random(call, None) };
        }
        if model.random.matches_any(&paths) {
            return self.draw(call, model.fraction.matches_any(&paths), context);
        }
        if model.instance.matches_any(&paths) {
            return Value { instance: Some(call), ..Value::fixed() };
        }
        // `new Date(text)` reads no clock.
        let converts = call.has(Flags::CONSTRUCTS) && call.arg(0).is_some();
        if model.clock.matches_any(&paths) && !converts || WORDS.delay.clocks.has(name) && call.arg(0).is_none() {
            return Value { is_timed: true, ..Value::fixed() };
        }
        if model.truncates.matches_any(&paths) {
            let whole = self.any(call.arg(0).or(call.receiver()), context).truncated(call);
            return Value { counts_nanoseconds: WORDS.delay.lengths.has(name), ..whole };
        }
        if moves_to_boundary(call) {
            let moved = self.all(call.receiver(), context);
            if moved.is_timed || !WORDS.delay.roundings.has(name) {
                return Value { boundary: Some(call), draw: moved.draw, is_timed: true, ..Value::fixed() };
            }
        }
        match self.own_function(call, context) {
            // Parsing the header takes other paths, such as for a date, that are still the server's.
            Some(value) if WORDS.delay.server.is_in(name) && value.server.is_some() && value.growth.is_none() => {
                Value { has_own_path: false, unknown: None, ..value }
            }
            value
                if WORDS.delay.countdowns.is_in(name)
                    && value.is_none_or(|it| it.boundary.is_none() && !it.spreads()) =>
            {
                Value::unknown(call)
            }
            Some(value)
                if value.range.is_none()
                    && value.draw.is_none()
                    && (value.growth.is_none() || call.arg(0).is_none())
                    && (looks_up_setting(call) || WORDS.delay.expiry.is_in(name) && call.arg(0).is_none()) =>
            {
                Value { origin: Some(call), is_duration: value.is_duration, ..opaque(call) }
            }
            // The project's own `parseLong` converts as the library's does.
            Some(value)
                if value.unknown.is_some()
                    && !value.spreads()
                    && WORDS.delay.passes.has(name)
                    && call.arg(0).is_some() =>
            {
                self.foreign(call, context)
            }
            Some(value) => value,
            None if WORDS.delay.random.is_in(name) && !looks_up_setting(call) => self.draw(call, false, context),
            None => self.foreign(call, context),
        }
    }

    fn draw(&mut self, call: Node<'p>, is_fraction: bool, context: Context) -> Value<'p> {
        let ends: Vec<_> = call.args().map(|arg| self.value(arg, context)).collect();
        let range = match ends.as_slice() {
            _ if WORDS.delay.unranged.is_in(call.callee_name()) => None,
            [] => is_fraction.then_some((0.0, 1.0)),
            [span] if call.arg(0).is_some_and(|arg| arg.name() == "..") => span.range,
            [top] => top.range.map(|(_, high)| (0.0, high)),
            [low, high] => low.or(*high).range,
            _ => None,
        };
        // Only a fraction is known never to reach its upper end.
        let range = range.filter(|&(_, high)| {
            is_fraction
                || high > 1.0
                || ends.iter().any(|end| end.is_duration || end.exact().is_some_and(|end| end.fract() != 0.0))
        });
        let inputs = ends.into_iter().fold(Value::empty(), Value::and);
        let drawn = Value {
            is_duration: inputs.is_duration,
            growth: inputs.growth,
            boundary: inputs.boundary,
            ..Value::random(call, range)
        };
        match self
            .any(call.receiver().filter(|generator| !generator.is(Kind::This)), context)
            .seed
            .or_else(|| self.global_seed(call))
        {
            Some(seed) => Value {
                draw: None,
                has_fixed_path: true,
                weak: Some((Weakness::ConstantSeed, seed)),
                seed: Some(seed),
                ..drawn
            },
            None => drawn,
        }
    }

    /// A call such as `random.seed(1)` in this file, on the same module as the draw.
    fn global_seed(&mut self, draw: Node<'p>) -> Option<Node<'p>> {
        let module = draw.receiver().filter(|module| module.is(Kind::Name) && module.declaration().is_none())?;
        let index = &self.sites.index;
        let calls = draw.view.root().occurrences(module.name()).filter_map(|name| name.parent()?.as_callee());
        let mut seedings =
            calls.filter(|call| call.slot() == Slot::Item && WORDS.delay.seeding.has(call.callee_name()));
        let seeding = seedings.find(|&call| index.model(call).data.seeds.matches_any(&index.paths(call)))?;
        self.value(seeding, None).seed
    }

    /// The result of a function that the project declares, if the call is of one.
    fn own_function(&mut self, call: Node<'p>, context: Context) -> Option<Value<'p>> {
        let (index, name) = (&self.sites.index, call.callee_name());
        let targets = index.targets(call);
        let declared = targets
            .iter()
            .filter_map(|referent| if let Referent::Function(function) = referent { Some(*function) } else { None });
        let mut functions: Vec<_> = declared.flat_map(|function| index.bodies(function)).collect();
        if targets.iter().any(|referent| matches!(referent, Referent::Class(_))) {
            return Some(self.all(call.args(), context));
        }
        if targets.iter().all(|referent| matches!(referent, Referent::Parameter(_))) && !WORDS.delay.passes.has(name) {
            functions = match targets.first() {
                Some(&Referent::Parameter(parameter)) if call.callee().is_some_and(|callee| callee.is(Kind::Name)) => {
                    passed_functions(index, parameter)
                }
                _ => index.functions_named(call, name),
            };
        }
        // `typeof gap === "function" ? gap(n) : gap * 2 ** n`, where no caller is seen to give a function.
        let variable = call.callee().and_then(|callee| callee.of_kind(Kind::Name)?.declaration());
        let is_factor = |read: Node| {
            read.slot() != Slot::Callee && read.ancestors().take(2).any(|it| it.is(Kind::Operator) && it.name() == "*")
        };
        if functions.is_empty() && variable.is_some_and(|it| it.reads().any(is_factor)) {
            // The project's own function of that name is likely the default.
            let has_a_default =
                !index.search_near(call.path(), &Query::new(call.view.language, name, Shape::Function)).is_empty();
            return Some(if has_a_default { Value::unknown(call) } else { Value::empty() });
        }
        let result = |tracer: &mut Self, function: Node<'p>| {
            if tracer.frames(context).any(|frame| frame.function == function) {
                return Value::unknown(call);
            }
            let inside = tracer.enter(function, call, context);
            let named_results =
                function.all(Slot::Init).take(1).flat_map(|result| result.writes().filter_map(Node::assigned));
            tracer.any(function.results().chain(named_results), inside)
        };
        let value = functions.into_iter().map(|function| result(self, function)).reduce(Value::or)?;
        Some(if value.is_empty && !value.is_cyclic { opaque(call) } else { value })
    }

    /// A call that leads out of the project. Only its name can say what it does.
    fn foreign(&mut self, call: Node<'p>, context: Context) -> Value<'p> {
        let name = call.callee_name();
        let is_value = |receiver: &Node<'p>| {
            let names_a_namespace = |referent: &Referent| {
                matches!(referent, Referent::Library(_) | Referent::Module(..) | Referent::Class(_))
            };
            let is_path = receiver
                .subtree()
                .all(|part| matches!(part.kind(), Kind::Name | Kind::Field) && part.declaration().is_none());
            !is_path
                || WORDS.unit_in(receiver.name()).is_some()
                || !self.sites.index.meaning(*receiver).iter().all(names_a_namespace)
                || self.sites.index.meaning(*receiver).is_empty()
        };
        let receiver = call.receiver().filter(is_value);
        let operands: Vec<_> = receiver.into_iter().chain(call.args()).collect();
        if WORDS.delay.hashes.ends(name) {
            let input = self.all(operands, context);
            return if input.spreads() { input } else { Value { instance: Some(call), ..Value::fixed() } };
        }
        if looks_up_setting(call) && !WORDS.delay.passes.has(name)
            || WORDS.delay.getters.has(name) && call.arg(0).is_some_and(|key| key.is(Kind::Text))
        {
            return self.setting(call, context);
        }
        // A backoff object may draw inside any of its methods.
        let is_strategy = |receiver: Node<'p>| {
            let is_of_such_a_type =
                |referent: &Referent| referent.library().is_some_and(|path| WORDS.delay.strategies.is_in(path));
            // `delays = policy.iter()`.
            let source = receiver.declaration().and_then(Node::assigned).and_then(Node::receiver);
            [receiver]
                .into_iter()
                .chain(source)
                .flat_map(Node::identifiers)
                .any(|part| WORDS.delay.strategies.ends(part))
                || self.sites.index.referents(receiver).iter().any(is_of_such_a_type)
        };
        let asks_a_strategy = WORDS.delay.strategy_calls.is_in(name) && call.receiver().is_some_and(is_strategy);
        if asks_a_strategy && receiver.is_none_or(|strategy| self.value(strategy, context).range.is_none()) {
            return Value::unknown(call);
        }
        if call.has(Flags::MACRO)
            || WORDS.delay.passes.has(name)
            || WORDS.delay.integers.has(name)
            || WORDS.unit_in(name).is_some()
                && call.arg(0).is_some()
                && !WORDS.delay.lengths.starts(name)
                && !WORDS.role.retry.is_in(name)
        {
            return self.conversion(call, receiver, &operands, context);
        }
        let is_accessor = operands.len() <= 1
            && receiver.is_some()
            && ((WORDS.delay.lengths.is_in(name)
                || field_behind(name).is_some()
                    && !WORDS.delay.upcoming.is_in(name)
                    && !WORDS.delay.elapsed.is_in(name))
                && !WORDS.delay.strategy_calls.is_in(name)
                && !WORDS.delay.strategies.ends(name)
                || WORDS.delay.expiry.is_in(name)
                || WORDS.delay.server.is_in(name));
        if is_accessor {
            return self.setting(call, context);
        }
        let names = || call.callee().into_iter().flat_map(Node::identifiers);
        let computes_a_wait = WORDS.delay.lengths.is_in(name)
            || WORDS.role.retry.is_in_any(names())
            || WORDS.delay.strategy_calls.is_in(name);
        let draw = self.detour(|this| this.all(call.args(), context)).draw;
        match self.detour(|this| this.any(call.receiver(), context)) {
            // Whatever is made of a header or a host's name still comes from it.
            source if source.server.or(source.instance).is_some() && draw.is_none() && !computes_a_wait => {
                Value { range: None, ..source }
            }
            _ => Value { draw, unknown: computes_a_wait.then_some(call), unresolved: Some(call), ..Value::fixed() },
        }
    }

    /// A look-up by key or getter. A default does not say what the value is.
    fn setting(&mut self, call: Node<'p>, context: Context) -> Value<'p> {
        let key = call.arg(0).and_then(|key| key.of_kind(Kind::Text));
        let defaults = self.any(call.args().filter(|arg| Some(*arg) != key), context);
        let field = field_behind(call.callee_name()).filter(|_| key.is_none());
        let stored = field.map_or_else(Value::empty, |field| self.field(call, &field, &[]));
        Value {
            draw: defaults.draw.or(stored.draw),
            is_duration: defaults.is_duration,
            origin: Some(call),
            ..opaque(key.unwrap_or(call))
        }
    }

    fn conversion(
        &mut self,
        call: Node<'p>,
        receiver: Option<Node<'p>>,
        operands: &[Node<'p>],
        context: Context,
    ) -> Value<'p> {
        let (name, words) = (call.callee_name(), &WORDS.delay);
        let values: Vec<_> = operands.iter().map(|&operand| self.value(operand, context)).collect();
        let merged = values.iter().copied().reduce(Value::and).unwrap_or_else(Value::fixed);
        let keyword_units: Option<Vec<_>> =
            operands.iter().map(|operand| WORDS.units.get(operand.of_kind(Kind::Pair)?.name()).copied()).collect();
        let symbol = WORDS.operators.iter().find(|(_, names)| names.has(name)).map(|(symbol, _)| symbol.as_str());
        match (values.as_slice(), WORDS.unit_in(name), symbol) {
            ([], ..) => {
                if words.counters.has(name) {
                    Value { growth: Some(call), ..merged }
                } else {
                    Value { range: name.eq_ignore_ascii_case("zero").then_some((0.0, 0.0)), ..merged }
                }
            }
            _ if words.counters.has(name) => Value { growth: Some(call), range: None, ..merged },
            _ if words.sizes.has(name) => Value::fixed(),
            _ if words.elapsed.has(name) => Value { is_timed: true, range: None, ..merged },
            _ if let Some(units) = keyword_units => {
                let parts = values.iter().zip(units).map(|(value, unit)| value.scaled(Some(unit)));
                Value {
                    is_duration: true,
                    ..parts.reduce(|sum, part| sum.computed(part, |a, b| a + b)).unwrap_or(merged)
                }
            }
            ([left, right], None, Some(symbol)) => left.arithmetic(symbol, *right, call, operands[1]),
            ([left, right], ..) if words.smallest.has(name) => {
                // Decorrelated jitter caps the draw itself, and its next draw may fall again.
                let is_lost = (left.outgrows(right) || right.outgrows(left))
                    && merged.draw.is_none_or(|draw| !operands.contains(&draw));
                // `min(PAUSE, deadline - now())` is at most `PAUSE`.
                let ceiling = [(left, right), (right, left)].into_iter().find_map(|(known, rest)| {
                    known.range.filter(|_| rest.is_timed && rest.range.is_none()).map(|(_, high)| (0.0, high))
                });
                let least = left.computed(*right, f64::min);
                Value {
                    cap: is_lost.then_some(call),
                    range: least.range.or(ceiling),
                    is_dated: least.is_dated && ceiling.is_none(),
                    ..least
                }
            }
            ([left, right], ..) if words.largest.has(name) => {
                let backs_off = |side: &Value| side.has_own_path && side.growth.is_some();
                let largest = left.computed(*right, f64::max);
                Value { has_own_path: largest.has_own_path || backs_off(left) || backs_off(right), ..largest }
            }
            ([only], ..) if words.powers.has(name) => Value { growth: Some(call), range: None, ..*only },
            ([unit, count], Some(size), None) if unit.is_duration && !count.is_duration => {
                Value { is_duration: false, ..unit.computed(*count, |a, b| a * b / size) }
            }
            ([length], Some(size), None) if length.is_duration && receiver.is_some() => {
                Value { is_duration: false, ..length.scaled(Some(1.0 / size)) }
            }
            ([count], Some(size), None) if let Some(from) = WORDS.first_unit_in(name).filter(|&from| from != size) => {
                count.scaled(Some(from / size))
            }
            ([count], Some(size), None)
                if receiver.is_none() || words.converts.starts(name) || count.range.is_some() =>
            {
                Value { is_duration: true, ..count.scaled(Some(size)) }
            }
            // Whatever gave the text, a number that is read from it was not drawn here.
            ([text], None, _) if words.parses.starts(name) => {
                Value { may_be_null: false, range: text.range.filter(|_| !words.rescales.has(name)), ..text.stored() }
            }
            ([only], None, _) if !words.rescales.has(name) => Value { may_be_null: false, ..*only },
            ([first, fallback], ..) if words.fallbacks.has(name) => Value { may_be_null: false, ..first.or(*fallback) },
            _ if values.iter().all(|value| value.exact() == Some(0.0)) => Value::seconds(0.0),
            _ => Value { range: None, ..merged },
        }
    }
}

//! The values of locals, parameters, constants and fields.

use super::{Context, Tracer, Value};
use crate::index::{Query, Referent, Shape};
use crate::limits;
use crate::models::{WORDS, last_segment};
use crate::view::{Flags, Kind, Node, Slot};

/// A setting or field that cannot be traced further. It is the same everywhere, unless its name says otherwise.
pub(super) fn opaque(node: Node<'_>) -> Value<'_> {
    let name = node.callee().unwrap_or(node).name();
    let named = |words: &crate::models::WordList| words.is_in(name).then_some(node);
    let (is_length, server) = (WORDS.delay.lengths.is_in(name), named(&WORDS.delay.server));
    Value {
        instance: named(&WORDS.delay.instance),
        expiry: named(&WORDS.delay.expiry),
        growth: named(&WORDS.role.attempts).filter(|_| {
            WORDS.delay.counts.ends(name) && !is_length && !WORDS.delay.largest.is_in(name) && server.is_none()
        }),
        has_own_path: server.is_none(),
        server,
        is_dated: !is_length,
        ..Value::fixed()
    }
}

/// The whole statement or clause that gives a target its value.
fn assignment(target: Node<'_>) -> Node<'_> {
    target.fills(Slot::Target, Kind::Assign).unwrap_or(target)
}

/// `gaps.next()`, whose members stand for the element.
fn is_next_element(call: Node) -> bool {
    call.arg(0).is_none() && WORDS.code.iterators.has(call.callee_name())
}

impl<'p> Tracer<'_, 'p> {
    pub(super) fn named(&mut self, node: Node<'p>, context: Context) -> Value<'p> {
        let meaning = self.sites.index.meaning(node);
        let variables: Vec<_> = meaning
            .iter()
            .filter_map(|referent| if let Referent::Variable(variable) = referent { Some(*variable) } else { None })
            .collect();
        let traced = match (meaning.first(), variables.first()) {
            (_, Some(&variable))
                if variable.is(Kind::Bind)
                    && !variable.scope().is(Kind::Class)
                    && (node.is(Kind::Name) || variable.scope().is(Kind::Module)) =>
            {
                self.variable(variable, node, context)
            }
            (_, Some(_)) => self.field(node, node.name(), &variables),
            (Some(Referent::Function(function)), _) => self.any(function.results(), context),
            (Some(Referent::Library(path)), _) => return self.imported(node, path, context),
            (Some(Referent::Class(_) | Referent::Module(..)), _) => return Value::fixed(),
            _ => self.member_of_unknown(node, context),
        };
        let hints = opaque(node);
        match traced {
            _ if traced.is_empty && !traced.is_cyclic => Value { may_be_null: traced.may_be_null, ..hints },
            _ if self.first_retry
                && !traced.spreads()
                && traced.growth.is_some_and(|step| step.is(Kind::Assign) && step.name() == "+") =>
            {
                Value::number(1.0)
            }
            _ if traced.range.is_some() => traced,
            _ if node.is(Kind::Field)
                && WORDS.delay.server.has(node.name())
                && traced.growth.is_none()
                && !traced.spreads() =>
            {
                hints
            }
            _ => Value {
                expiry: traced.expiry.or(hints.expiry),
                instance: traced.instance.or(hints.instance),
                is_dated: traced.is_dated && hints.is_dated,
                ..traced
            },
        }
    }

    fn imported(&mut self, node: Node<'p>, path: &str, context: Context) -> Value<'p> {
        let model = &self.sites.index.model(node).data;
        match WORDS.units.get(&last_segment(path).to_lowercase()) {
            Some(&seconds) if last_segment(path).starts_with(char::is_uppercase) => Value::seconds(seconds),
            _ if model.instance.matches(path) => Value { instance: Some(node), ..Value::fixed() },
            _ if model.random.matches(path) => Value::random(node, None),
            _ if node
                .get(Slot::Object)
                .is_some_and(|object| object.is(Kind::Call) || object.declaration().is_some()) =>
            {
                self.member_of_unknown(node, context).or(opaque(node))
            }
            _ => opaque(node),
        }
    }

    /// A field of something whose type is not known: a tuple's part, or an option to be found by name.
    fn member_of_unknown(&mut self, node: Node<'p>, context: Context) -> Value<'p> {
        match node.get(Slot::Object) {
            Some(tuple) if node.name().starts_with(|c: char| c.is_ascii_digit()) => self.value(tuple, context),
            // `except TooFast as error: sleep(error.seconds)`.
            Some(error)
                if error.declaration().and_then(Node::parent).is_some_and(|arm| arm.slot() == Slot::Handler)
                    && WORDS.delay.lengths.is_in(node.name()) =>
            {
                Value { server: Some(node), has_own_path: false, ..Value::fixed() }
            }
            Some(step) if is_next_element(step) => self.value(step, context),
            _ if WORDS.delay.sizes.has(node.name()) => Value::fixed(),
            Some(moment) if WORDS.units.contains_key(node.name()) => {
                let whole = self.value(moment, context);
                Value { range: None, phase: whole.is_timed.then_some(node), ..whole }
            }
            _ => self.field(node, node.name(), &[]),
        }
    }

    pub(super) fn indexed(&mut self, node: Node<'p>, context: Context) -> Value<'p> {
        let (Some(object), Some(key)) = (node.get(Slot::Object), node.get(Slot::Key)) else {
            return Value::unknown(node);
        };
        if key.is(Kind::Text) {
            return self.field(node, key.name(), &[]).or(opaque(key));
        }
        let (items, position) = (self.value(object, context), self.value(key, context));
        // `strikes[host]++` and `gaps[host] = …` write to the same entries.
        let holders = object.declaration().into_iter().flat_map(Node::reads).take(limits::FLOW_STEPS);
        let entries =
            holders.filter_map(|it| it.fills(Slot::Object, Kind::Index)).filter(|it| it.slot() == Slot::Target);
        let items = entries.fold(items, |all, entry| match assignment(entry) {
            step if step.is(Kind::Assign) && !step.name().is_empty() => {
                Value { growth: Some(step), range: None, ..all }
            }
            _ => all.or(self.written(entry, node, context)),
        });
        Value {
            growth: position.growth.or(items.growth.filter(|_| position.exact().is_none())),
            draw: items.draw.or(position.draw),
            ..items
        }
    }

    /// The writes that can give `variable` its value where it is read.
    fn reaching(&self, variable: Node<'p>, read: Node<'p>) -> Vec<Node<'p>> {
        let writes: Vec<_> = variable.writes().take(limits::FLOW_STEPS).collect();
        let home = variable.owner();
        if !variable.same_file(read)
            || read.owner() != home && (home.is(Kind::Module) || writes.iter().any(|write| write.owner() != home))
        {
            return writes;
        }
        let is_before = |write: &Node| assignment(*write).precedes(read);
        let always_runs = |write: &Node| {
            let statement = assignment(*write);
            statement.is(Kind::Assign)
                && statement.value().is_some()
                && statement.parent().is_some_and(|block| block.contains(read))
                && statement.slot() == Slot::Item
        };
        let last_certain = writes.iter().copied().rfind(|write| is_before(write) && always_runs(write));
        let carried_by_loop = |write: &Node| {
            let mut loops = read.ancestors().filter(|node| node.is(Kind::Loop) && node.contains(*write));
            !self.first_round
                && loops.any(|repetition| last_certain.is_none_or(|certain| !repetition.contains(certain)))
        };
        let survives = |write: &Node| is_before(write) && last_certain.is_none_or(|certain| !write.precedes(certain));
        writes.into_iter().filter(|write| survives(write) || carried_by_loop(write) || write.owner() != home).collect()
    }

    fn variable(&mut self, variable: Node<'p>, read: Node<'p>, context: Context) -> Value<'p> {
        if let Some((_, value)) = self.given.iter().find(|(given, _)| *given == variable) {
            return *value;
        }
        if let Some(filler) = self.filler(variable) {
            return Value::random(filler, None);
        }
        let writes = self.reaching(variable, read);
        writes.into_iter().fold(Value::empty(), |all, write| all.or(self.written(write, read, context)))
    }

    /// The call that fills a local buffer with random bytes, as `rand.Read(buffer)` does.
    fn filler(&self, variable: Node<'p>) -> Option<Node<'p>> {
        let index = &self.sites.index;
        let reads = variable.owner().of_kind(Kind::Function).into_iter().flat_map(|_| variable.reads());
        let calls = reads.take(limits::FLOW_STEPS).filter_map(|read| read.enclosing(Kind::Call));
        calls
            .filter(|call| WORDS.delay.fills.has(call.callee_name()))
            .find(|&call| index.model(call).data.random.matches_any(&index.paths(call)))
    }

    pub(super) fn written(&mut self, target: Node<'p>, read: Node<'p>, context: Context) -> Value<'p> {
        if self.active.contains(&(target, context)) {
            self.met_again.push((target, context));
            // `this.gap = options.gap * 2` meets its own name again, but is no cycle.
            return Value { is_cyclic: !target.is(Kind::Field) || target.text() == read.text(), ..Value::empty() };
        }
        if let Some(cut_short) = self.step(target) {
            return cut_short;
        }
        self.active.push((target, context));
        let value = match (target.as_parameter(), target.assigned()) {
            (Some(parameter), _) => self.parameter(parameter, target, context),
            (_, Some(step)) if target.get(Slot::Key).is_some() && is_next_element(step) => self.value(step, context),
            (_, Some(_))
                if target.is(Kind::Bind)
                    && let Some(key) = target.get(Slot::Key) =>
            {
                self.field(target, key.name(), &[])
                    .or(self.any(target.value(), context))
                    .or(Value { range: None, ..opaque(key) })
            }
            (_, Some(source)) => self.assigned(target, source, context),
            _ if target.slot() == Slot::Object => {
                self.any(target.parent().and_then(Node::as_callee).and_then(|call| call.args().last()), context)
            }
            _ => self.any(target.value(), context),
        };
        self.active.pop();
        self.met_again.retain(|write| *write != (target, context));
        let is_cyclic = value.is_cyclic && !self.met_again.is_empty();
        Value { is_cyclic, origin: value.origin.or((!value.is_empty).then(|| assignment(target))), ..value }
    }

    fn assigned(&mut self, target: Node<'p>, source: Node<'p>, context: Context) -> Value<'p> {
        let (statement, value) = (assignment(target), self.value(source, context));
        if statement.is(Kind::Assign) && !statement.name().is_empty() {
            return self.named(target, context).arithmetic(statement.name(), value, statement, source);
        }
        let is_element = target.fills(Slot::Target, Kind::Loop).is_some();
        if is_element && let methods @ [_, ..] = self.sites.index.iterators(source).as_slice() {
            let elements = self.any(methods.iter().flat_map(|method| method.results()), None);
            return if elements.is_empty { Value::unknown(source) } else { elements };
        }
        let counts = is_element && value.exact().is_some() && !source.is(Kind::List);
        if counts { Value { growth: Some(source), range: None, ..value } } else { value }
    }

    fn parameter(&mut self, parameter: Node<'p>, part: Node<'p>, context: Context) -> Value<'p> {
        let Some(function) = parameter.parent() else { return Value::empty() };
        let default = self.any(part.value(), None);
        let passed =
            |tracer: &mut Self, call: Node<'p>, context| match (call.argument_for(parameter), part.get(Slot::Key)) {
                (Some(argument), None) => tracer.value(argument, context),
                (Some(argument), Some(key)) if argument.is(Kind::Record) => {
                    argument.pair(key.name()).map_or(default, |pair| tracer.value(pair, context))
                }
                (Some(_), Some(key)) => tracer.field(part, key.name(), &[]).or(default),
                (None, _) => default,
            };
        let frame = self.frames(context).find(|frame| frame.function == function);
        if let Some(frame) = frame {
            return passed(self, frame.call, frame.caller);
        }
        // A closure passed to `map` or the like takes its receiver's value.
        if let Some(call) =
            function.fills(Slot::Arg, Kind::Call).filter(|call| WORDS.delay.passes.has(call.callee_name()))
        {
            return self.any(call.receiver(), context);
        }
        if self.detours >= limits::DETOURS {
            return Value::unresolved(parameter);
        }
        let callers = self.sites.index.callers(function);
        let gather =
            |this: &mut Self| callers.calls().fold(Value::empty(), |all, call| all.or(passed(this, call, None)));
        let seen = if self.detours > 0 { self.detour(gather) } else { gather(self) }.stored();
        match seen.is_empty && !seen.is_cyclic {
            true => default.or(seen),
            false => Value { may_be_null: seen.may_be_null || default.may_be_null, ..seen },
        }
    }

    /// The value of a field or option, from what is written to it. `declared` is where it is known to live.
    pub(super) fn field(&mut self, read: Node<'p>, name: &str, declared: &[Node<'p>]) -> Value<'p> {
        if let Some(entries) =
            Some(declared).filter(|all| !all.is_empty() && all.iter().all(|entry| entry.is(Kind::Pair)))
        {
            let files = [read.view.root()];
            let later = files
                .iter()
                .flat_map(|file| file.occurrences(name))
                .filter(|node| node.is(Kind::Field) && node.slot() == Slot::Target);
            let writes: Vec<_> = entries.iter().copied().chain(later).collect();
            return writes
                .into_iter()
                .fold(Value::empty(), |all, write| all.or(self.written(write, read, None)))
                .stored();
        }
        let home = declared.first().copied();
        let class = home.and_then(|home| home.enclosing(Kind::Class));
        let mut files = vec![read.view.root()];
        files.extend(home.map(|home| home.view.root()).filter(|file| *file != files[0]));
        let mut value = self.writes_in(&files, name, class, read);
        if !home.is_some_and(|home| home.has(Flags::PRIVATE))
            && !value.spreads()
            && !name.is_empty()
            && self.detours < limits::DETOURS
        {
            let others = self.writing_files(read, name, class, value.is_empty);
            let elsewhere: Vec<_> = others
                .into_iter()
                .filter_map(|path| self.sites.index.view(path))
                .map(|view| view.root())
                .filter(|file| !files.contains(file))
                .collect();
            let found = Value { growth: None, ..self.detour(|this| this.writes_in(&elsewhere, name, class, read)) };
            // Elsewhere the name may mean another field, so only its randomness counts against a value found here.
            value = value.or(if found.unknown.is_some() || class.is_none() && !value.is_empty {
                Value { draw: found.draw, ..Value::empty() }
            } else {
                found
            });
        }
        if class.is_none() && value.unknown.is_some() && !value.spreads() { Value::empty() } else { value.stored() }
    }

    /// The other files worth parsing for writes: those that compute one, or the few that have any.
    fn writing_files(&self, read: Node<'p>, name: &str, class: Option<Node<'p>>, any_will_do: bool) -> Vec<&'p str> {
        if class.is_none() && !crate::index::is_distinctive(name) {
            return Vec::new();
        }
        let search = |shape| {
            self.sites
                .index
                .search_near(read.path(), &Query::new(read.view.language, name, shape).with(class.map(Node::name)))
        };
        let plain = if any_will_do { search(Shape::Write) } else { Vec::new() };
        let mut files = if (1..=2).contains(&plain.len()) { plain } else { search(Shape::ComputedWrite) };
        files.truncate(limits::IMPLEMENTATION_FILES);
        files
    }

    fn writes_in(&mut self, files: &[Node<'p>], name: &str, class: Option<Node<'p>>, read: Node<'p>) -> Value<'p> {
        let belongs = |owner: Option<&str>| {
            class
                .zip(owner)
                .is_none_or(|(class, owner)| owner.is_empty() || owner == class.name() || !class.same_file(read))
        };
        let is_write = |node: &Node<'p>| {
            let enclosing = node.enclosing(Kind::Class).map(Node::name);
            let is_stored_to = node.slot() == Slot::Target
                || node.fills(Slot::Object, Kind::Field).is_some_and(|method| WORDS.code.setters.has(method.name()));
            match node.kind() {
                Kind::Pair => {
                    match node.parent().and_then(|holder| holder.get(Slot::Type).filter(|_| holder.is(Kind::Record))) {
                        Some(built) => class.is_none_or(|class| last_segment(built.name()) == class.name()),
                        None => class.is_none_or(|class| {
                            class.has(Flags::INTERFACE)
                                || node.parent().is_some_and(|call| call.callee_name() == class.name())
                        }),
                    }
                }
                Kind::Bind => {
                    (node.has(Flags::PROPERTY) || node.scope().is(Kind::Class))
                        && class.is_none_or(|class| enclosing == Some(class.name()))
                }
                Kind::Field => {
                    is_stored_to
                        && (!node.get(Slot::Object).is_some_and(|object| object.is(Kind::This)) || belongs(enclosing))
                }
                Kind::Name => {
                    is_stored_to
                        && node.declaration().is_none_or(|field| field.scope().is(Kind::Class))
                        && belongs(enclosing)
                }
                _ => false,
            }
        };
        let writes: Vec<_> =
            files.iter().flat_map(|file| file.occurrences(name)).filter(is_write).take(limits::FLOW_STEPS).collect();
        writes.into_iter().fold(Value::empty(), |all, write| all.or(self.written(write, read, None)))
    }
}

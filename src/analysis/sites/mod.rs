//! Matches calls against the models, and says which of them sleep or set a timer.

mod wrapper;

use std::sync::Arc;

use self::wrapper::Wrapper;
use crate::index::{Index, Memo, Referent};
use crate::models::{Argument, Entry, Idioms, Unit, WORDS, WaitKind, WaitModel, WordList, last_segment};
use crate::settings::Depth;
use crate::view::{Flags, Kind, Node, Slot};

/// A call that waits, with its arguments sorted out.
#[derive(Clone, Debug)]
pub struct Site<'p> {
    pub call: Node<'p>,
    /// Where control pauses: the call, or the promise that it settles.
    pub at: Node<'p>,
    pub kind: WaitKind,
    /// A wrapper with a default needs none.
    pub delay: Option<Node<'p>>,
    pub first: Option<Node<'p>>,
    pub work: Option<Node<'p>>,
    pub unit: Unit,
    /// An expression that names the unit, such as `TimeUnit.SECONDS`.
    pub unit_named_by: Option<Node<'p>>,
    /// The project's own function through which it sleeps.
    pub wrapper: Option<Arc<Wrapper<'p>>>,
}

impl<'p> Site<'p> {
    pub fn sleeps(&self) -> bool {
        matches!(self.kind, WaitKind::Sleep | WaitKind::Timeout)
    }

    /// The names that say what the wait is for: of its delay, its handle, and the function that holds it.
    pub fn names(&self) -> impl Iterator<Item = &'p str> + use<'p> {
        let handle = self.at.ancestors().take(3).find_map(|outer| outer.of_kind(Kind::Assign)?.get(Slot::Target));
        let delay = self.delay.into_iter().flat_map(Node::identifiers);
        delay.chain(handle.map(Node::name)).chain(self.at.named_owner().map(Node::label))
    }

    pub fn is_named(&self, words: &WordList) -> bool {
        words.is_in_any(self.names())
    }

    /// The messages that are logged just before it.
    pub fn announcements(&self) -> impl Iterator<Item = &'p str> + use<'p> {
        let statement = self.at.selecting_arm().and_then(Node::parent).unwrap_or(self.at).statement();
        let calls = statement.earlier_siblings().take(2).filter(|earlier| earlier.is(Kind::Call));
        calls.flat_map(Node::own_nodes).filter(|node| node.is(Kind::Text)).map(Node::name)
    }

    /// The wrapper's parameter that takes the delay.
    pub fn parameter(&self) -> Option<Node<'p>> {
        self.wrapper.as_ref().map(|wrapper| wrapper.parameter)
    }
}

/// The first of these arguments that a call gives. A keyword may also be an entry of an object argument.
pub fn argument<'p>(call: Node<'p>, choices: &[Argument]) -> Option<Node<'p>> {
    choices.iter().find_map(|choice| match choice {
        Argument::Position(position) => call.arg(*position),
        Argument::Keyword(name) => std::iter::once(call)
            .chain(call.args().filter(|arg| arg.is(Kind::Record)))
            .find_map(|holder| holder.pair(name))?
            .value(),
    })
}

/// Whether a call makes a context that is not just waited out, as in `<-ctx.Done()`.
fn is_a_deadline_for_others(call: Node) -> bool {
    let is_waited_out = |read: Node| read.statement().is(Kind::Receive);
    let reads = call.destination().and_then(Node::declaration).map(|it| Vec::from_iter(it.reads()));
    call.callee().is_some_and(|callee| Idioms::of(call.view.language).contexts.has(callee.text()))
        && reads.is_none_or(|reads| reads.is_empty() || !reads.into_iter().all(is_waited_out))
}

/// The function that an actor runs for a message: the one that takes its type, tests for it, or is listed beside it.
fn handler_of(message: Node<'_>) -> Option<Node<'_>> {
    let name = message.callee().or(message.get(Slot::Type)).unwrap_or(message).name();
    message.view.root().occurrences(name).filter(|_| !name.is_empty()).find_map(|mention| {
        let is_tested = std::iter::once(mention)
            .chain(mention.ancestors())
            .take_while(|it| !it.is(Kind::Function))
            .any(|it| matches!(it.slot(), Slot::Param | Slot::Test | Slot::Pattern));
        let beside = mention.later_siblings().next().filter(|it| it.is(Kind::Function) && it.slot() == Slot::Arg);
        beside.or(mention.enclosing(Kind::Function).filter(|_| is_tested))
    })
}

/// The name under which the models would list a node: for an import, its original one.
fn listed_name(node: Node<'_>) -> &str {
    let named = node.callee().or(node.get(Slot::Type).filter(|_| node.is(Kind::Record))).unwrap_or(node);
    match named.view.import(named.name()).filter(|_| matches!(named.kind(), Kind::Name | Kind::Type)) {
        Some(import) => import
            .members
            .last()
            .filter(|name| *name != "default")
            .map_or_else(|| last_segment(&import.module), String::as_str),
        None => last_segment(named.name()),
    }
}

/// Whether a target is `this.name` in a class that extends nothing: the project's own member, not an option.
fn is_a_plain_member(target: Node) -> bool {
    target.class_of_this().is_some_and(|class| class.get(Slot::Base).is_none())
}

/// A variable that holds a function which waits, and that function's name.
type Alias<'p> = (&'p str, &'p str);

/// The waits of a project, found as they are asked for.
pub struct Sites<'p> {
    pub index: Index<'p>,
    sites: Memo<Node<'p>, Option<Site<'p>>>,
    wrappers: Memo<(Node<'p>, usize), Option<Arc<Wrapper<'p>>>>,
    /// Whether a file has the words that a model entry needs.
    applicable: Memo<(Node<'p>, usize), bool>,
    sleepy_files: Memo<Arc<str>, bool>,
    aliases: Memo<Node<'p>, Arc<[Alias<'p>]>>,
}

impl<'p> Sites<'p> {
    pub fn new(index: Index<'p>) -> Self {
        let (sites, wrappers, applicable, sleepy_files, aliases) = Default::default();
        Self { index, sites, wrappers, applicable, sleepy_files, aliases }
    }

    /// Whether harmless waits are wanted too.
    pub fn audits(&self) -> bool {
        self.index.files.settings.depth == Depth::Audit
    }

    /// The model entries that a call, literal, decorator or option matches.
    pub fn entries(&self, node: Node<'p>) -> Vec<Entry<'p>> {
        let (model, file) = (self.index.model(node), node.view.root());
        let is_option = node.is(Kind::Pair) || node.slot() == Slot::Target;
        let applies = |&(position, entry): &(usize, Entry)| {
            self.applicable.get(&(file, position), || entry.applies_to(&node.view.source.text))
        };
        let mut entries: Vec<_> = model
            .named(if is_option { node.name() } else { self.name_in_models(node) })
            .filter(applies)
            .map(|(_, entry)| entry)
            .collect();
        if is_option {
            entries.retain(|entry| matches!(entry, Entry::Policy(policy) if policy.option.iter().any(|option| option == node.name())));
            entries.retain(|_| !is_a_plain_member(node));
        } else if !entries.is_empty() && !node.has(Flags::MACRO) {
            let paths = self.index.paths(node);
            let is_own = |entry: &Entry| {
                (matches!(entry, Entry::Policy(_)) || model.own.entries().any(|own| own.calls() == entry.calls()))
                    && entry.calls().matches_any(&self.index.own_paths(node))
            };
            entries.retain(|entry| entry.calls().matches_any(&paths) || is_own(entry));
        } else {
            entries.clear();
        }
        entries
    }

    pub fn site(&self, call: Node<'p>) -> Option<Site<'p>> {
        if !call.is(Kind::Call) || call.has(Flags::MACRO) {
            return None;
        }
        self.modelled_site(call).or_else(|| self.wrapper_site(call, 0))
    }

    /// The wait that pauses at a call: its own, or that of the timer which settles it.
    pub fn pausing_at(&self, call: Node<'p>) -> Option<Site<'p>> {
        match Idioms::of(call.view.language).promises.has(call.callee_name()) {
            true => call
                .subtree()
                .filter(|node| node.is(Kind::Call))
                .filter_map(|it| self.modelled_site(it))
                .find(|site| site.at == call),
            false => self.site(call).filter(|site| site.at == call),
        }
    }

    /// The name under which the models would list a call's function, also where it is called by another, as after `var after = time.After`.
    fn name_in_models(&self, call: Node<'p>) -> &'p str {
        let (name, model, file) = (listed_name(call), self.index.model(call), call.view.root());
        if !call.is(Kind::Call) || model.named(name).next().is_some() {
            return name;
        }
        let aliases = self.aliases.get(&file, || {
            let values = file.subtree().filter(|node| {
                matches!(node.slot(), Slot::Value | Slot::Arg) && matches!(node.kind(), Kind::Name | Kind::Field)
            });
            let waits =
                values.filter(|value| model.named(value.name()).any(|(_, entry)| matches!(entry, Entry::Wait(_))));
            // `promisify(setTimeout)` is an alias too.
            let whole = |value: Node<'p>| {
                value
                    .fills(Slot::Arg, Kind::Call)
                    .filter(|it| WORDS.code.transparent.has(it.callee_name()))
                    .unwrap_or(value)
            };
            waits.filter_map(|value| Some((whole(value).destination()?.name(), value.name()))).collect()
        });
        aliases.iter().find(|(alias, _)| *alias == name).map_or(name, |(_, listed)| listed)
    }

    pub fn modelled_site(&self, call: Node<'p>) -> Option<Site<'p>> {
        self.index.model(call).named(self.name_in_models(call.of_kind(Kind::Call)?)).next()?;
        self.sites.get(&call, || {
            self.entries(call)
                .into_iter()
                .find_map(|entry| if let Entry::Wait(model) = entry { self.fitted(call, model) } else { None })
        })
    }

    pub fn fitted(&self, call: Node<'p>, model: &WaitModel) -> Option<Site<'p>> {
        let delay =
            argument(call, &model.delay).filter(|delay| !matches!(delay.kind(), Kind::Function | Kind::Constant))?;
        let subjects = || {
            call.receiver()
                .into_iter()
                .chain(call.args().filter(|arg| !arg.contains(delay)))
                .flat_map(Node::identifiers)
        };
        if model.arity.is_some_and(|arity| arity != call.args().count())
            || is_a_deadline_for_others(call)
            || model.on.as_ref().is_some_and(|words| !words.is_in_any(subjects()))
        {
            return None;
        }
        let receiver_as_unit = call.receiver().filter(|receiver| {
            WORDS.units.contains_key(&receiver.name().to_lowercase()) || WORDS.delay.unit_names.ends(receiver.name())
        });
        let mut site = Site {
            call,
            at: call,
            kind: model.kind,
            delay: Some(delay),
            first: argument(call, &model.first),
            work: match argument(call, &model.message) {
                Some(message) => Some(handler_of(message)?),
                None => argument(call, &model.work),
            },
            unit: model.unit,
            unit_named_by: argument(call, &model.unit_from)
                .or(receiver_as_unit.filter(|_| model.kind == WaitKind::Sleep)),
            wrapper: None,
        };
        if site.kind == WaitKind::Alarm
            && let Some(task) = self.task_set_again_by(call)
        {
            (site.kind, site.work) = (WaitKind::Timer, Some(task));
        }
        if site.kind == WaitKind::Timer
            && let Some(promise) = site.work.and_then(|work| self.promise_settled_by(work))
        {
            (site.kind, site.at, site.work) = (WaitKind::Sleep, promise, None);
        }
        Some(site)
    }

    /// The task of the timer that `timer.Reset(…)` sets again, if that was made with one.
    fn task_set_again_by(&self, reset: Node<'p>) -> Option<Node<'p>> {
        let handle = reset.receiver().filter(|_| Idioms::of(reset.view.language).resets.has(reset.callee_name()))?;
        let namesakes = reset
            .view
            .root()
            .occurrences(handle.name())
            .filter(|it| handle.is(Kind::Field) || it.declaration() == handle.declaration());
        let made = namesakes
            .filter_map(|it| it.assigned().or(it.value()))
            .filter(|it| it.callee_name() != reset.callee_name());
        made.filter_map(|it| self.modelled_site(it)).find_map(|first| first.work)
    }

    /// The `new Promise(resolve => …)` that a timer's callback does nothing but resolve.
    fn promise_settled_by(&self, callback: Node<'p>) -> Option<Node<'p>> {
        let executor = callback.owner();
        let promise = executor
            .fills(Slot::Arg, Kind::Call)
            .filter(|call| Idioms::of(call.view.language).promises.has(call.callee_name()))?;
        let resolve = executor.get(Slot::Param)?;
        let bodies = if callback.is(Kind::Function) { vec![callback] } else { self.index.runnables(callback) };
        let does_work = |call: Node<'p>| {
            !WORDS.reach.inert.has(call.callee_name())
                && self.index.targets(call).iter().any(Referent::is_code)
                && call.args().next().is_some()
        };
        let resolves =
            |region: Node<'p>| region.occurrences(resolve.name()).any(|name| name.declaration() == Some(resolve));
        (resolves(callback) || bodies.iter().any(|&body| resolves(body)))
            .then_some(promise)
            .filter(|_| !callback.subtree().any(|node| node.is(Kind::Call) && does_work(node)))
    }

    /// The waits directly in a stretch of code, outside its nested functions unless they are promises.
    pub fn sites_in(&self, region: Node<'p>) -> impl Iterator<Item = Site<'p>> {
        region
            .subtree()
            .take(crate::limits::NEIGHBOUR_NODES)
            .filter_map(|node| self.site(node))
            .filter(move |site| site.at.owner() == region || site.at.owner() == region.owner())
    }
}

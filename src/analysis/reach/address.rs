//! Where a client's calls go. A client is as remote as its address.

use crate::analysis::uses;
use crate::index::manifest::manifest_names;
use crate::index::{Index, Query, Referent, Shape};
use crate::limits;
use crate::models::{WORDS, WordList};
use crate::view::{Kind, Node, Slot};

#[derive(Clone, Debug, PartialEq)]
pub enum Address<'p> {
    Unknown,
    /// The name of the setting that holds it.
    Setting(&'p str),
    Host(&'p str),
    /// A Unix socket, loopback or an embedded database, as this node spells out.
    Local(Node<'p>),
}

impl<'p> Address<'p> {
    fn rank(&self) -> u8 {
        match self {
            Self::Unknown => 0,
            Self::Setting(_) => 1,
            Self::Local(_) => 2,
            Self::Host(_) => 3,
        }
    }

    /// Of the pieces of one address, the one that says most.
    fn of_parts(parts: impl IntoIterator<Item = Self>) -> Self {
        parts.into_iter().fold(Self::Unknown, |best, part| if part.rank() > best.rank() { part } else { best })
    }

    /// It is local only if every choice is.
    fn of_choices(choices: Vec<Self>) -> Self {
        let is_local = choices.iter().all(|choice| matches!(choice, Self::Local(_)));
        Self::of_parts(choices.into_iter().filter(|choice| is_local || !matches!(choice, Self::Local(_))))
    }
}

fn of_text(node: Node<'_>) -> Address<'_> {
    let text = node.name();
    let host = text.split_once("://").and_then(|(_, rest)| rest.split(['/', ':', '?', '{', '%', '$']).next());
    match host.filter(|host| host.contains('.') && !WORDS.reach.loopback.is_in(host)) {
        _ if text.contains(' ') => Address::Unknown,
        // A default is there to be replaced.
        _ if node.named_owner().is_some_and(|it| WORDS.reach.defaults.starts(it.label())) => Address::Unknown,
        Some(host) if !text.starts_with("unix") && !text.starts_with("sqlite") => Address::Host(host),
        _ if WORDS.reach.loopback.is_in(text) || text.contains(":memory:") || text.contains("[::1]") => {
            Address::Local(node)
        }
        _ => Address::Unknown,
    }
}

struct Tracer<'a, 'p> {
    index: &'a Index<'p>,
    /// The calls by which the search came here, which give parameters their values.
    route: &'a [Node<'p>],
    seen: Vec<Node<'p>>,
}

/// The address of a call that leaves the process.
pub fn of<'p>(index: &Index<'p>, call: Node<'p>, route: &[Node<'p>]) -> Address<'p> {
    Tracer { index, route, seen: Vec::new() }.call(call)
}

impl<'p> Tracer<'_, 'p> {
    fn all(&mut self, nodes: impl IntoIterator<Item = Node<'p>>) -> Vec<Address<'p>> {
        nodes.into_iter().map(|node| self.trace(node)).collect()
    }

    fn trace(&mut self, node: Node<'p>) -> Address<'p> {
        if self.seen.contains(&node) || self.seen.len() >= limits::FLOW_STEPS {
            return Address::Unknown;
        }
        self.seen.push(node);
        match node.kind() {
            Kind::Text => of_text(node),
            Kind::Name | Kind::Field => self.named(node),
            Kind::Call => self.call(node),
            Kind::Index => node.get(Slot::Key).map_or(Address::Unknown, setting),
            Kind::Operator if node.name() == "||" => Address::of_choices(self.all(node.children())),
            Kind::Branch | Kind::Match | Kind::Block => Address::of_choices(self.all(node.outcomes())),
            Kind::Pair if !WORDS.reach.address_parts.ends(node.name()) => Address::Unknown,
            Kind::Operator | Kind::List | Kind::Record | Kind::Pair | Kind::Cast => {
                Address::of_parts(self.all(node.children()))
            }
            _ => Address::Unknown,
        }
    }

    fn named(&mut self, node: Node<'p>) -> Address<'p> {
        let is_configured =
            node.get(Slot::Object).is_some_and(|object| WORDS.delay.settings.is_in_any(object.identifiers()));
        if is_configured
            || WORDS.reach.loopback.ends(node.name())
                && node.declaration().is_none()
                && node.name().starts_with(char::is_uppercase)
        {
            return if is_configured { setting(node) } else { Address::Local(node) };
        }
        let given = node.declaration().and_then(Node::as_parameter).map(|parameter| {
            let entering = self.route.iter().rev().find(|call| call.callee_name() == parameter.owner().label());
            entering.and_then(|call| call.argument_for(parameter))
        });
        let sources = match given {
            Some(Some(argument)) => vec![argument],
            // A default says nothing of what other programs pass, and their callers are not worth a search.
            Some(None) => uses::nearby_arguments(self.index, node),
            None => uses::values(self.index, node),
        };
        match Address::of_choices(self.all(sources)) {
            Address::Unknown => setting(node),
            known => known,
        }
    }

    fn call(&mut self, call: Node<'p>) -> Address<'p> {
        let names = || {
            call.callee()
                .into_iter()
                .flat_map(|callee| callee.subtree_except(|node| node.slot() == Slot::Arg))
                .map(Node::name)
        };
        if self.seen.len() > 1
            && WORDS.delay.settings.is_in_any(names().take(3))
            && !call.args().any(|it| it.is(Kind::Record))
        {
            return call.args().find(|key| key.is(Kind::Text)).or(call.callee()).map_or(Address::Unknown, setting);
        }
        if WORDS.reach.local_transports.is_in(call.callee_name()) {
            return Address::Local(call);
        }
        let own = self
            .index
            .targets(call)
            .into_iter()
            .find_map(|it| if let Referent::Function(function) = it { Some(function) } else { None });
        if let Some(function) = own.filter(|_| !self.seen.is_empty()) {
            let results = function
                .results()
                .map(|it| it.of_kind(Kind::List).and_then(|list| list.children().next()).unwrap_or(it));
            let real = results.filter(|result| !result.is_constant("null"));
            return Address::of_choices(self.all(real));
        }
        let (keywords, positional): (Vec<_>, Vec<_>) = call.args().partition(|argument| argument.is(Kind::Pair));
        let is_fallback = WORDS.delay.fallbacks.has(call.callee_name());
        let parts = call.receiver().into_iter().chain(positional.into_iter().take(3)).chain(keywords);
        let parts = self.all(parts);
        if is_fallback { Address::of_choices(parts) } else { Address::of_parts(parts) }
    }
}

fn setting(node: Node<'_>) -> Address<'_> {
    let name = node.name();
    let is_distinct = WORDS.reach.address_parts.ends(name) && crate::index::is_distinctive(name);
    match () {
        () if WORDS.reach.socket_files.ends(name) && crate::index::is_distinctive(name) => Address::Local(node),
        () if is_distinct => Address::Setting(name),
        () => Address::Unknown,
    }
}

/// Whether a call goes through a database layer, in a project whose only driver is an embedded one.
pub fn has_only_embedded_driver<'p>(index: &Index<'p>, call: Node<'p>) -> bool {
    let words = &WORDS.reach;
    let language = call.view.language;
    let mut chain = std::iter::successors(call.callee(), |part| part.callee().or(part.get(Slot::Object)));
    let is_layer = index.paths(call).iter().any(|path| words.database_layers.starts(path))
        || chain.any(|part| words.handles.has(part.name()));
    let in_package = |driver: &String| {
        let (users, own) =
            (index.search(&Query::new(language, driver, Shape::Mention)), index.package_folder(call.path(), language));
        users.iter().any(|path| index.package_folder(path, language) == own)
    };
    let is_only_embedded = || {
        let names = manifest_names(language).iter();
        let manifest = names.filter_map(|name| index.manifests_above(call.path(), name).next()).next();
        let depends_on = |drivers: &WordList| manifest.as_ref().is_some_and(|it| drivers.is_in_any(it.dependencies()));
        depends_on(&words.embedded_engines) && !depends_on(&words.server_engines)
            || words.embedded_drivers.iter().any(in_package) && !words.server_drivers.iter().any(in_package)
    };
    is_layer && (call.view.imported_modules().any(|it| words.embedded_engines.starts(it)) || is_only_embedded())
}

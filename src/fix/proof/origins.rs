//! The expressions and variables that a delay is made of.

use crate::analysis::Analyser;
use crate::index::{Index, Referent};
use crate::limits;
use crate::models::WORDS;
use crate::view::{Kind, Node, Slot};

#[derive(Default)]
pub struct Origins<'p> {
    pub parts: Vec<Node<'p>>,
    /// Declarations, assigned fields and record entries. Counts of attempts are left out.
    pub variables: Vec<Node<'p>>,
    /// The functions that were followed from a call, whose parameters hold that call's arguments.
    entered: Vec<Node<'p>>,
    pub is_cut_short: bool,
}

/// The variables that a name or field may be.
pub fn variables<'p>(index: &Index<'p>, name: Node<'p>) -> Vec<Node<'p>> {
    let meaning = index.meaning(name);
    meaning.iter().filter_map(|it| if let Referent::Variable(variable) = it { Some(*variable) } else { None }).collect()
}

/// The project's own functions that a call may run.
pub fn callees<'p>(index: &Index<'p>, call: Node<'p>) -> Vec<Node<'p>> {
    let targets = index.targets(call).into_iter();
    let functions = targets.filter_map(|it| if let Referent::Function(function) = it { Some(function) } else { None });
    let found: Vec<_> = functions.flat_map(|function| index.bodies(function)).collect();
    if found.is_empty() { call.callee().into_iter().flat_map(own_methods).collect() } else { found }
}

/// The methods that `this.name` may be, going by the name alone.
pub fn own_methods(member: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let class = member.class_of_this();
    class.into_iter().flat_map(move |it| it.occurrences(member.name())).filter(|it| it.is(Kind::Function))
}

/// Whether the names on the way to a value say that it is a setting.
pub fn is_a_setting(value: Node) -> bool {
    WORDS.delay.settings.is_in_any(value.subtree_except(|part| part.slot() == Slot::Arg).map(Node::name))
}

/// A constant such as `MINUTE`, which every length is made of. A variable called `minutes` is a length of its own.
pub fn is_a_unit(name: &str) -> bool {
    let name = name.to_lowercase();
    WORDS.units.contains_key(&name) && !name.ends_with('s')
}

pub fn is_a_key_for_attempts(key: Node) -> bool {
    key.is(Kind::Text) && counts_attempts(key)
}

pub fn counts_attempts(name: Node) -> bool {
    let is_stepped = |write: Node| {
        let step = write.fills(Slot::Target, Kind::Assign).filter(|assignment| assignment.name() == "+");
        step.is_some_and(|step| step.value().is_none_or(|by| by.number() == Some(1.0)))
            || write.fills(Slot::Target, Kind::Loop).is_some()
    };
    !WORDS.delay.lengths.is_in(name.name())
        && (WORDS.delay.counts.ends(name.name()) || name.declaration().is_some_and(|it| it.writes().any(is_stepped)))
}

impl<'p> Origins<'p> {
    pub fn of(analyser: &Analyser<'p>, delays: impl IntoIterator<Item = Node<'p>>) -> Self {
        let mut origins = Self { parts: Vec::from_iter(delays), ..Self::default() };
        let mut next = 0;
        while let Some(&part) = origins.parts.get(next) {
            if next == limits::PROOF_PARTS {
                origins.is_cut_short = true;
                break;
            }
            for source in origins.sources(analyser.index(), part) {
                if !origins.parts.contains(&source) {
                    origins.parts.push(source);
                }
            }
            next += 1;
        }
        origins
    }

    pub fn holds(&self, node: Node<'p>) -> bool {
        self.parts.iter().any(|part| !part.is(Kind::Function) && part.contains(node))
    }

    fn sources(&mut self, index: &Index<'p>, part: Node<'p>) -> Vec<Node<'p>> {
        match part.kind() {
            Kind::Name | Kind::Field if counts_attempts(part) => Vec::new(),
            Kind::Name | Kind::Field => self.values(index, part),
            // What looks a setting up by its key serves all other settings too.
            Kind::Call
                if is_a_setting(part) && part.arg(0).is_some() && WORDS.reach.lookups.starts(part.callee_name()) =>
            {
                part.args().collect()
            }
            Kind::Call => {
                let is_small = |function: &Node| !is_a_setting(part) || function.size() < limits::SMALL_CODE_NODES;
                let functions: Vec<_> = callees(index, part).into_iter().filter(is_small).collect();
                let receiver = part.receiver().filter(|_| functions.is_empty() && !is_a_setting(part));
                self.entered.extend(&functions);
                functions.into_iter().flat_map(Node::results).chain(receiver).chain(part.args()).collect()
            }
            Kind::Function => part.results().collect(),
            Kind::Block | Kind::Branch | Kind::Match | Kind::Select => part.outcomes(),
            Kind::Index if is_a_setting(part) || part.get(Slot::Key).is_some_and(is_a_key_for_attempts) => Vec::new(),
            Kind::Index => part.all(Slot::Object).collect(),
            Kind::Assign => part.all(Slot::Value).collect(),
            _ => part.children().filter(|child| child.slot() != Slot::Type).collect(),
        }
    }

    fn values(&mut self, index: &Index<'p>, name: Node<'p>) -> Vec<Node<'p>> {
        let mut variables = variables(index, name);
        if name.is(Kind::Field) {
            let is_stored = |it: &Node| it.is(Kind::Field) && it.slot() == Slot::Target && it.text() == name.text();
            variables.extend(name.view.root().occurrences(name.name()).filter(is_stored).take(limits::FLOW_STEPS));
        }
        let functions = index.meaning(name).to_vec().into_iter();
        let mut values: Vec<_> =
            functions.filter_map(|it| if let Referent::Function(it) = it { Some(it) } else { None }).collect();
        for variable in variables {
            if self.variables.contains(&variable) {
                continue;
            }
            self.variables.push(variable);
            for write in index.writes(variable) {
                match write.as_parameter() {
                    Some(parameter) => values.extend(self.arguments(index, parameter, write)),
                    // `const { gap } = options` takes only a part.
                    None if write.get(Slot::Key).is_some() && write.assigned().is_some_and(is_a_setting) => {}
                    None => values.extend(write.assigned()),
                }
                values.extend(write.value());
            }
        }
        values
    }

    /// What callers pass for `part`, which is a parameter or is destructured from one.
    fn arguments(&self, index: &Index<'p>, parameter: Node<'p>, part: Node<'p>) -> Vec<Node<'p>> {
        let Some(function) = parameter.parent().filter(|it| !self.entered.contains(it)) else { return Vec::new() };
        let callers = index.callers(function);
        let passed = callers.calls().filter_map(|call| call.argument_for(parameter));
        match part.get(Slot::Key) {
            Some(key) => passed.filter_map(|options| options.pair(key.name())?.value()).collect(),
            None => passed.collect(),
        }
    }
}

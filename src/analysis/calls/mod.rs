//! What one call does, once it has been resolved.

mod effect;

pub use effect::{Basis, Effect, by_names, by_path, of_unresolved, sends_a_ping, without_suffix};

use crate::index::{Index, Referent};
use crate::limits;
use crate::models::{Idioms, WORDS};
use crate::view::{Flags, Kind, Node, Slot};

/// A larger function is taken to do some work.
const LARGEST_IDLE_FUNCTION: usize = 250;

/// Logging and error reporting, which are never the work, wherever they send their lines.
pub fn is_logging(call: Node) -> bool {
    let chain = std::iter::successors(call.receiver(), |part| part.receiver().or(part.get(Slot::Object)));
    let mut owners = chain.take(limits::NEIGHBOUR_STATEMENTS).map(|part| part.callee().unwrap_or(part).name());
    owners.any(|name| WORDS.reach.loggers.ends(name)) || WORDS.reach.reports.starts(call.callee_name())
}

/// `go work()` or `spawn(work)`.
pub fn spawns(call: Node) -> bool {
    call.has(Flags::DETACHED) || Idioms::of(call.view.language).spawns.has(call.callee_name())
}

/// Whether a node is no call of anything that could be work: a macro, a decorator, a log line, or a promise's `resolve`.
pub fn is_incidental(call: Node) -> bool {
    let settles = || {
        let executor = call.callee()?.declaration()?.as_parameter()?.parent()?;
        executor.fills(Slot::Arg, Kind::Call).filter(|it| Idioms::of(call.view.language).promises.has(it.callee_name()))
    };
    call.has(Flags::MACRO) || call.slot() == Slot::Decorator || is_logging(call) || settles().is_some()
}

/// Whether a node may do more than compute, log or wait.
pub fn is_work<'p>(index: &Index<'p>, node: Node<'p>) -> bool {
    works(index, node, limits::CALL_HOPS)
}

/// Whether a call is work, or is given a function that is, as in `items.any(|item| ask(item))`.
pub fn is_or_runs_work<'p>(index: &Index<'p>, call: Node<'p>) -> bool {
    is_work(index, call) || call.args().any(|task| task.is(Kind::Function) && holds_work(index, task))
}

pub fn holds_work<'p>(index: &Index<'p>, region: Node<'p>) -> bool {
    region.own_nodes().any(|node| is_work(index, node))
}

fn works<'p>(index: &Index<'p>, call: Node<'p>, hops: usize) -> bool {
    match call.kind() {
        Kind::Call => index.working.get(&(call, hops), || call_works(index, call, hops)),
        kind => kind == Kind::Send,
    }
}

fn call_works<'p>(index: &Index<'p>, call: Node<'p>, hops: usize) -> bool {
    if is_incidental(call) || call.get(Slot::Body).is_some() {
        return false;
    }
    let body_works = |body: Node<'p>| {
        let mut calls = body.subtree().filter(|node| matches!(node.kind(), Kind::Call | Kind::Send));
        body.size() > LARGEST_IDLE_FUNCTION || calls.any(|inner| hops == 0 || works(index, inner, hops - 1))
    };
    let targets = index.targets(call);
    let runs_a_task = || task_run_by(index, call).is_some();
    let is_foreign = !targets.iter().any(|target| target.is_code() || matches!(target, Referent::Parameter(_)));
    let target_works = |target: &Referent<'p>| match *target {
        Referent::Function(function) => match index.bodies(function) {
            bodies if bodies.is_empty() => {
                by_names(call, function.name(), &[function.parent().map_or("", Node::name)]).0 != Effect::Nothing
            }
            bodies => bodies.into_iter().any(body_works),
        },
        Referent::Class(class) => class.children().filter(|member| member.has(Flags::CONSTRUCTS)).any(body_works),
        Referent::Parameter(_) => true,
        Referent::Library(ref path) => is_foreign && by_path(call, path, &index.model(call).data).0 != Effect::Nothing,
        _ => false,
    };
    let passes_work =
        || call.args().any(|task| is_passed_by_name(task) && index.runnables(task).into_iter().any(body_works));
    match targets.is_empty() {
        _ if is_foreign && index.reads_a_field(call) => false,
        _ if is_foreign && is_of_a_typed_field(index, call) && call.has(Flags::AWAITED) => true,
        true => call.callee().is_some_and(|callee| of_unresolved(index, callee, call).0 != Effect::Nothing),
        false => {
            targets.iter().any(target_works)
                || runs_a_task()
                || passes_work()
                || hands_on(index, call)
                || spawns_by_name(call)
        }
    }
}

/// `this.load()`, where `load` is a field with a function's type. That says what it yields, not what it does.
pub fn is_of_a_typed_field<'p>(index: &Index<'p>, call: Node<'p>) -> bool {
    let is_typed = |it: &Referent| matches!(it, Referent::Variable(field) if field.get(Slot::Type).is_some());
    call.callee()
        .and_then(|it| it.of_kind(Kind::Field))
        .is_some_and(|callee| index.meaning(callee).iter().any(is_typed))
}

/// Whether an argument may be a function that is passed by name. Cheap, so that no other file is parsed in vain.
pub fn is_passed_by_name(argument: Node) -> bool {
    matches!(argument.kind(), Kind::Name | Kind::Field)
        && (argument.has(Flags::METHOD_REFERENCE) || argument.view.has_function(argument.name()))
}

fn spawns_by_name(call: Node) -> bool {
    Idioms::of(call.view.language).spawns.has(call.callee_name())
        && call.args().any(|task| !task.is(Kind::Function) && (!task.is(Kind::Call) || task.has(Flags::CONSTRUCTS)))
}

/// Whether a call puts a message on an in-process queue or channel.
pub fn hands_on<'p>(index: &Index<'p>, call: Node<'p>) -> bool {
    Idioms::of(call.view.language).puts.has(call.callee_name())
        && index
            .paths(call)
            .iter()
            .any(|path| WORDS.reach.channels.is_in(path) && index.model(call).data.pure.matches(path))
}

/// The task that a call such as `job.run()` or `supplier.get()` runs.
pub fn task_run_by<'p>(index: &Index<'p>, call: Node<'p>) -> Option<Node<'p>> {
    call.receiver().filter(|&task| WORDS.code.entry_points.has(call.callee_name()) && index.is_task(task))
}

pub fn reads_clock<'p>(index: &Index<'p>, call: Node<'p>) -> bool {
    WORDS.delay.clocks.has(call.callee_name())
        || WORDS.delay.elapsed.has(call.callee_name())
        || index.model(call).data.clock.matches_any(&index.paths(call))
}

/// Whether a call makes an instance of one of the project's classes.
pub fn constructs<'p>(index: &Index<'p>, call: Node<'p>) -> bool {
    matches!(index.targets(call).as_slice(), [Referent::Class(_)])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::testing::with_file;

    #[test]
    fn a_call_is_judged_by_what_it_resolves_to_and_not_by_its_name() {
        let head = "import json, requests, unheard_of\ndef list(): requests.get(u)\ndef upload(): json.dumps(1)\n";
        for (call, expected) in [
            ("list()", true),
            ("upload()", false),
            ("unheard_of.get(1)", true),
            ("log.send(1)", false),
            ("len(x)", false),
        ] {
            let is = with_file("a.py", &format!("{head}{call}\n"), |sites, file| {
                is_work(&sites.index, file.children().last().unwrap())
            });
            assert_eq!(is, expected, "{call}");
        }
    }
}

//! Tests that would notice another delay, because they run the code on a fake clock.

use std::sync::LazyLock;

use regex::Regex;

use super::{Case, Proof};
use crate::index::{Shape, fakes_a_clock, is_distinctive};
use crate::language::Language;
use crate::paths;
use crate::view::{Kind, Node};

/// Files that are named for their folder when they are imported.
const FOLDER_FILES: [&str; 4] = ["index", "__init__", "mod", "lib"];

/// A line that replaces a sleep with one that does nothing, takes the mock as a parameter, only counts its calls,
/// or sleeps for real.
static SKIPS_A_SLEEP: LazyLock<Regex> = LazyLock::new(|| {
    let stub = r"(?:, *(?:return_value=\w+|new_callable=AsyncMock|autospec=True|lambda [\w*, ]*: None))?";
    let replaces = format!(r#"(?:patch|setattr|object)\((?:[\w.]+, *)?['"][\w.]*sleep['"]{stub}\)"#);
    let counts =
        r"sleep\w*\.(?:assert_(?:not_)?called(?:_once)?\(\)|call_count|reset_mock)|len\(\w*sleep\w*\.mock_calls\)";
    let really_sleeps = r"^\s*(?:await )?(?:asyncio|time)\.sleep\(";
    Regex::new(&format!(r"{replaces}|{counts}|{really_sleeps}|^\s*(?:async )?def test|^[\w\s,]*(?:\):)?$|^\s*#"))
        .expect("valid")
});

/// Whether a test only keeps the code from sleeping, and so cannot see for how long it would have.
fn is_blind(test: &str) -> bool {
    let (sleeps, rest): (Vec<_>, Vec<_>) = test.lines().partition(|line| line.contains("sleep"));
    // Under another name, the uses of the mock would be missed.
    let is_renamed = |line: &&str| {
        let names = [line.rsplit_once(" as ").map(|it| it.1), line.split_once(" = ").map(|it| it.0)];
        names.into_iter().flatten().any(|name| !name.contains("sleep"))
    };
    let (patches, others): (Vec<&str>, Vec<&str>) = sleeps.iter().partition(|line| line.trim_start().starts_with('@'));
    sleeps.iter().all(|line| SKIPS_A_SLEEP.is_match(line) && !is_renamed(line))
        && patches.len() <= others.len()
        && !fakes_a_clock(&rest.join("\n"))
}

/// Whether a test uses the function or class that holds `code`.
fn uses(path: &str, test: &str, code: Node) -> bool {
    let (home, stem) = (code.path(), paths::stem(code.path()));
    let module = if FOLDER_FILES.contains(&stem) { paths::file_name(paths::parent(home)) } else { stem };
    let owners =
        [code].into_iter().chain(code.ancestors()).filter(|it| matches!(it.kind(), Kind::Function | Kind::Class));
    let names: Vec<_> = owners.map(Node::label).filter(|name| !name.is_empty()).collect();
    let mentions = |name: &str| Shape::Mention.occurs(test, name);
    let is_imported = |line: &str| {
        let names_it = module.is_empty() || Shape::Mention.occurs(line, module);
        names_it && ["import", "require", "from ", "use "].iter().any(|it| line.contains(it))
    };
    let shares_a_package = code.view.language == Language::Go && paths::parent(path) == paths::parent(home);
    let is_named_for_it = paths::stem(path).contains(module) && mentions(module);
    let sees_it = || shares_a_package || is_named_for_it || test.lines().any(is_imported);
    // A test of a caller's class need not run that caller.
    let mut needed = names.iter().rev().take(if code.is(Kind::Function) { names.len() } else { 1 });
    let is_used = |name: &&str| if shares_a_package { Shape::Call.occurs(test, name) } else { mentions(name) };
    needed.all(is_used) && (sees_it() || names.last().is_some_and(|name| is_distinctive(name)))
}

pub fn by_tests<'p>(case: &Case<'_, 'p>, proof: &mut Proof<'p>) {
    let at = case.at;
    let callers = case.surroundings.callers().filter(|it| it.is(Kind::Function));
    let entries: Vec<_> = [at].into_iter().chain(callers).collect();
    let tests = case.analyser.index().tests_with_fake_clocks(at.view.language);
    let covering = tests.iter().filter(|test| entries.iter().any(|&code| uses(&test.path, &test.text, code)));
    // Tests may also lie in the file itself, where they are not parsed.
    let inline = case.analyser.index().habits(at.view).fakes_a_clock.then_some(&at.view.source);
    let (blind, watchful): (Vec<_>, Vec<_>) = covering.chain(inline).partition(|test| is_blind(&test.text));
    if let Some(test) = watchful.first() {
        proof.check(format!("the tests in {}, which fake or watch the clock, still pass", test.path));
    } else if let Some(test) = blind.first() {
        proof.note(format!("the tests in {} replace the sleep, and do not look at its length", test.path));
    }
}

//! Tests that would notice another delay, because they run the code on a fake clock.

use super::{Case, Proof};
use crate::index::{Shape, fakes_a_clock, is_distinctive};
use crate::paths;
use crate::view::{Kind, Node};

/// Files that are named for their folder when they are imported.
const FOLDER_FILES: [&str; 4] = ["index", "__init__", "mod", "lib"];

pub fn by_tests<'p>(case: &Case<'_, 'p>, proof: &mut Proof<'p>) {
    let (at, path) = (case.at, case.at.path());
    let stem = paths::stem(path);
    let module = if FOLDER_FILES.contains(&stem) { paths::file_name(paths::parent(path)) } else { stem };
    let owners = at.ancestors().filter(|it| matches!(it.kind(), Kind::Function | Kind::Class));
    let callers =
        case.surroundings.regions.iter().map(|it| it.0).filter(|it| it.is(Kind::Function) && it.same_file(at));
    let names: Vec<_> = owners.chain(callers).map(Node::label).filter(|name| !name.is_empty()).collect();
    let covers = |test: &str, text: &str| {
        let mentions = |name: &str| Shape::Mention.occurs(text, name);
        let is_imported = |line: &str| {
            ["import", "require", "from ", "use ", "patch"].iter().any(|it| line.contains(it))
                && (module.is_empty() || Shape::Mention.occurs(line, module))
        };
        let sees_it = paths::parent(test) == paths::parent(path)
            || paths::stem(test).contains(module)
            || mentions(module) && text.lines().any(is_imported);
        let mut used = names.iter().filter(|name| mentions(name));
        if sees_it { names.is_empty() || used.next().is_some() } else { used.any(|it| is_distinctive(it)) }
    };
    let tests = case.analyser.index().tests_with_fake_clocks(at.view.language);
    let outside = tests.iter().find(|test| covers(&test.path, &test.text)).map(|test| test.path.as_str());
    // Tests may also lie in the file itself, where they are not parsed.
    if let Some(test) = outside.or(fakes_a_clock(&at.view.source.text).then_some(path)) {
        proof.check(format!("the tests in {test}, which fake the clock or a sleep, still pass"));
    }
}

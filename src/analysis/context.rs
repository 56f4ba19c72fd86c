//! Where a wait lives, which can make it a note: in a browser page, a script, or a leader's loop.

use super::leader;
use super::sites::Sites;
use crate::limits;
use crate::models::WORDS;
use crate::paths;
use crate::population::Population;
use crate::substring::Substring;
use crate::view::{Kind, Node, Slot, View};
use crate::wait::{Answer, BRIEF_SECONDS, Delay, Mitigation, Role, Wait};

pub fn is_browser_page(view: &View) -> bool {
    let uses_global = |name: &str| {
        view.root().occurrences(name).take(limits::FLOW_STEPS).any(|node| {
            node.is(Kind::Name)
                && node.slot() == Slot::Object
                && node.declaration().is_none()
                && view.import(name).is_none()
        })
    };
    view.facts.has_markup
        || view.imported_modules().any(|module| WORDS.context.browser_packages.starts(module))
        || WORDS.context.browser_globals.iter().any(|name| uses_global(name))
}

/// The folder, or the file itself, whose name says that a person runs it once.
fn script_home<'a>(sites: &Sites, path: &'a str) -> Option<&'a str> {
    let (words, checks_tests) = (&WORDS.context, sites.index.files.settings.no_exclude);
    // Below these, folders are packages of a program and say nothing of how it is run.
    let above_sources = path.split('/').position(|folder| folder == "src" || folder == "java").unwrap_or(usize::MAX);
    let is_in_a_package = path.contains("/java/");
    let is_home = |&(depth, home): &(usize, &str)| {
        let (name, is_the_file, is_near_the_root) = (paths::stem(home), home == path, depth < above_sources);
        // `scripts/` or `.github/`.
        let is_tooling = is_near_the_root && (words.scripts.has(name) || name.starts_with('.'));
        // `cli/`, `admin_cli.py` or `cli-tools/`.
        let is_a_command = match is_the_file {
            true => words.commands.ends(name),
            false if is_near_the_root && (words.commands.starts(name) || words.commands.ends(name)) => true,
            false => !is_in_a_package && words.commands.has(name),
        };
        let is_a_sample = is_near_the_root && !is_the_file && words.samples.is_in(paths::file_name(home));
        let helps_tests = if is_the_file { words.test_helpers.has(name) } else { words.test_helpers.ends(name) };
        is_tooling || is_a_command || is_a_sample || helps_tests && !is_in_a_package && !checks_tests
    };
    let ends = path.match_indices('/').map(|(at, _)| path.substring(..at)).chain([path]);
    ends.enumerate().find(is_home).map(|(_, home)| home)
}

/// A word in a path is no proof: code that the rest of a program calls runs whenever that does.
pub fn is_in_a_script<'p>(sites: &Sites<'p>, at: Node<'p>) -> bool {
    let Some(home) = script_home(sites, at.path()) else { return false };
    let is_outside = |used: &Node| {
        !paths::is_within(used.path(), home)
            && script_home(sites, used.path()).is_none()
            && !WORDS.context.entry_files.has(paths::stem(used.path()))
    };
    let outermost = at.ancestors().filter(|it| it.is(Kind::Function) && !it.label().is_empty()).last();
    !outermost.is_some_and(|function| sites.index.callers(function).references.iter().any(is_outside))
}

/// `guard` is a check for leadership in the work. `range` is that of the delay, in seconds.
pub fn mitigation<'p>(
    sites: &Sites<'p>,
    wait: &Wait,
    at: Node<'p>,
    guard: Option<Node<'p>>,
    range: Option<(f64, f64)>,
) -> Option<Answer<Mitigation>> {
    let plain = |mitigation| Some(Answer::new(mitigation, None));
    let is_steady = matches!(wait.role.value, Role::Periodic | Role::Calendar | Role::Expiry);
    let stated = sites.index.files.settings.stated_for(at.path());
    let is_said_to_be_a_fleet = stated.is_some_and(|it| matches!(it.population, Population::Many | Population::Few));
    match () {
        () if !wait.role.value.repeats() => None,
        () if sites.index.files.settings.single_instance.is_match(at.path()) => plain(Mitigation::SingleInstance),
        () if wait.delay.value == Delay::Fixed
            && range.is_some_and(|(_, high)| high < BRIEF_SECONDS - f64::EPSILON) =>
        {
            plain(Mitigation::Brief)
        }
        () if wait.role.value != Role::Calendar && !is_said_to_be_a_fleet && is_in_a_script(sites, at) => {
            plain(Mitigation::Script)
        }
        () if is_steady && is_browser_page(at.view) => plain(Mitigation::BrowserPage),
        () => guard
            .or_else(|| leader::guard_around(&sites.index, at, leader::GUARD_HOPS))
            .map(|check| Answer::new(Mitigation::LeaderOnly, [check.says("runs on the leader only")])),
    }
}

//! Where a wait lives, which can make it a note: in a browser page, a script, or a leader's loop.

use super::leader;
use super::sites::Sites;
use crate::limits;
use crate::models::WORDS;
use crate::paths;
use crate::population::Population;
use crate::substring::Substring;
use crate::view::{Kind, Node, Slot, View};
use crate::wait::{Answer, Delay, Mitigation, Role, Wait};

const BRIEF_SECONDS: f64 = 0.1;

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
    let is_home = |(depth, home): &(usize, &str)| {
        let name = paths::stem(home);
        *depth < above_sources
            && (words.scripts.has(name)
                || name.starts_with('.')
                || words.commands.ends(name)
                || words.commands.starts(name) && *home != path)
            || words.commands.has(name) && (!is_in_a_package || *home == path)
            || *home == path && words.commands.ends(name)
            || *depth < above_sources && *home != path && words.samples.is_in(paths::file_name(home))
            || !is_in_a_package
                && !checks_tests
                && if *home == path { words.test_helpers.has(name) } else { words.test_helpers.ends(name) }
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
            .or_else(|| leader::guard_around(&sites.index, at, 2))
            .map(|check| Answer::new(Mitigation::LeaderOnly, [check.says("runs on the leader only")])),
    }
}

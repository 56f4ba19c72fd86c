//! Where a wait lives, which can make it a note: in a browser page, a script, or a leader's loop.

use super::leader::leader_check;
use super::sites::Sites;
use crate::limits;
use crate::models::WORDS;
use crate::paths;
use crate::view::{Kind, Node, Slot, View};
use crate::wait::{Answer, Delay, Mitigation, Role, Wait};

const BRIEF_SECONDS: f64 = 0.1;

fn is_browser_page(view: &View) -> bool {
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

fn is_script(path: &str) -> bool {
    let folders = paths::parent(path).split('/').take_while(|folder| *folder != "java");
    let is_command = |name: &str| name.starts_with('.') || WORDS.context.commands.ends(name);
    folders.take_while(|folder| *folder != "src").any(|folder| WORDS.context.scripts.has(folder) || is_command(folder))
        || path.split('/').any(|folder| WORDS.context.commands.has(folder))
        || is_command(paths::stem(path))
}

/// `range` is that of the delay, in seconds.
pub fn mitigation<'p>(
    sites: &Sites<'p>,
    wait: &Wait,
    at: Node<'p>,
    tick: Node<'p>,
    range: Option<(f64, f64)>,
) -> Option<Answer<Mitigation>> {
    let plain = |mitigation| Some(Answer::new(mitigation, None));
    let is_steady = matches!(wait.role.value, Role::Periodic | Role::Calendar | Role::Expiry);
    match () {
        () if !wait.role.value.repeats() => None,
        () if sites.index.files.settings.single_instance.is_match(at.path()) => plain(Mitigation::SingleInstance),
        () if wait.delay.value == Delay::Fixed
            && range.is_some_and(|(_, high)| high < BRIEF_SECONDS - f64::EPSILON) =>
        {
            plain(Mitigation::Brief)
        }
        () if is_script(at.path()) && wait.role.value != Role::Calendar => plain(Mitigation::Script),
        () if is_steady && is_browser_page(at.view) => plain(Mitigation::BrowserPage),
        () if !is_steady => None,
        () => leader_check(sites, at, tick)
            .map(|check| Answer::new(Mitigation::LeaderOnly, [check.says("runs on the leader only")])),
    }
}

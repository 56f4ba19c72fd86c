//! Decides which files are worth parsing. Its words come from the models and the project's own wrappers.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, LazyLock, OnceLock};

use regex::bytes::{Regex, RegexBuilder};
use rustc_hash::FxHashMap;

use super::sites::Sites;
use crate::frontend::{self, DIRECTIVE_MARK};
use crate::index::{Memo, Query, Shape};
use crate::language::Language;
use crate::models::{Entry, Model, WORDS, WordList};
use crate::view::Kind;
use crate::workspace::ReadError;
use crate::{budget, parallel, paths};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    /// It may hold a wait.
    Admitted,
    /// It can hold none.
    PassedOver,
    /// It can hold none, and looks broken.
    Suspect,
}

/// The verdicts other than `Admitted`.
type Verdicts<'p> = FxHashMap<&'p str, Result<Verdict, ReadError>>;

/// Only the files that were found in folders are filtered, and a file that is named outright is always parsed. The
/// filter has to search the whole project for sleep wrappers, while a hook's cost must follow the files it is given.
pub(super) struct Prefilter<'p> {
    walked: &'p [&'p str],
    verdicts: OnceLock<Verdicts<'p>>,
}

/// Parsing and analysing a file costs about this many times as much as its share of a filtered scan.
const COST_OF_PARSING: usize = 3;

impl<'p> Prefilter<'p> {
    pub fn new(sites: &Sites<'p>, walked: &'p [&'p str]) -> Self {
        let pays = !walked.is_empty() && walked.len() * COST_OF_PARSING >= sites.index.files.listing().files.len();
        Self { walked, verdicts: if pays { sift(sites, walked).into() } else { OnceLock::new() } }
    }

    pub fn verdict(&self, sites: &Sites<'p>, path: &str) -> Result<Verdict, ReadError> {
        // Where the filter does not pay, it is still asked about a broken file, so that the problems are the same.
        let is_broken = || match sites.index.files.view(path) {
            Ok(view) => !view.facts.errors.is_empty(),
            Err(error) => matches!(error, ReadError::Parse(_) | ReadError::Binary),
        };
        if self.walked.binary_search(&path).is_err() || self.verdicts.get().is_none() && !is_broken() {
            return Ok(Verdict::Admitted);
        }
        let verdicts = self.verdicts.get_or_init(|| sift(sites, self.walked));
        verdicts.get(path).cloned().unwrap_or(Ok(Verdict::Admitted))
    }
}

/// A name that is called with an argument, or imported under another name.
const CALLED: &str = r"(?:\s*\(\s*[^)\s]|<|::<|\s+as\s|:\s*\w+\s*(?:,[^;(){}]*)?\}\s*=)";

struct Filter<'m> {
    /// The names that count in any file.
    always: Arc<Regex>,
    /// Any word that some other entry needs.
    gate: Arc<Regex>,
    gated: Vec<Entry<'m>>,
    /// A wait that is stored to be called later, as in `var doze = time.After`.
    alias: Arc<Regex>,
}

/// Most projects have the same models, and share the expression and what it learns as it runs.
fn any_of<'w>(words: impl Iterator<Item = &'w str>, after: &str) -> Arc<Regex> {
    static BUILT: LazyLock<Memo<String, Arc<Regex>>> = LazyLock::new(Memo::default);
    let choices: Vec<_> = words.collect::<BTreeSet<_>>().into_iter().map(regex::escape).collect();
    let pattern = format!("(?:{}){after}", choices.join("|"));
    BUILT.get(&pattern, || Arc::new(RegexBuilder::new(&pattern).unicode(false).build().expect("the words are escaped")))
}

/// Whether a file does arithmetic with the moment at which a copy was loaded, or sets when one is due.
pub(super) fn may_reload(text: &str) -> bool {
    static STAMPS: LazyLock<Regex> = LazyLock::new(|| {
        let spelled = |list: &WordList| list.spellings().collect::<Vec<_>>().join("|");
        let (loaded, due) = (spelled(&WORDS.context.load_stamps), spelled(&WORDS.context.due_stamps));
        let pattern =
            format!(r"(?:{loaded})\b[^\n,;]*(?:[<>+]|\.[Aa]dd|\.plus)|(?:{due}) *=[^=\n]*(?:\+|\.[Aa]dd|\.plus)");
        RegexBuilder::new(&pattern).unicode(false).build().expect("the words are plain")
    });
    STAMPS.is_match(text.as_bytes())
}

impl<'m> Filter<'m> {
    fn new(model: &'m Model) -> Self {
        let (open, gated): (Vec<_>, Vec<_>) = model.entries().partition(|entry| entry.needs().is_empty());
        let always = any_of(open.into_iter().flat_map(Entry::names), CALLED);
        let waits = model.entries().filter(|entry| matches!(entry, Entry::Wait(_))).flat_map(Entry::names);
        let alias = any_of(waits, r"(?:[;,)]|\r?\n)");
        Self {
            always,
            alias,
            gate: any_of(gated.iter().flat_map(|entry| entry.needs()).map(String::as_str), ""),
            gated,
        }
    }

    fn passes(&self, text: &str) -> bool {
        let is_used = |entry: &Entry| {
            let shape = if matches!(entry, Entry::Policy(_)) { Shape::Use } else { Shape::Call };
            entry.applies_to(text) && entry.names().any(|name| shape.occurs(text, name))
        };
        let starts_a_word =
            |at: usize| at == 0 || !text.as_bytes()[at - 1].is_ascii_alphanumeric() && text.as_bytes()[at - 1] != b'_';
        let is_stored = |at: usize| {
            let mut before = text.as_bytes()[..at]
                .iter()
                .rev()
                .skip_while(|byte| byte.is_ascii_alphanumeric() || b"_. ".contains(byte));
            let is_qualified = at > 0 && text.as_bytes()[at - 1] == b'.';
            is_qualified && matches!(before.next(), Some(b'=' | b':'))
        };
        self.always.find_iter(text.as_bytes()).any(|found| starts_a_word(found.start()))
            || self.gate.is_match(text.as_bytes()) && self.gated.iter().any(is_used)
            || self
                .alias
                .find_iter(text.as_bytes())
                .any(|found| starts_a_word(found.start()) && is_stored(found.start()))
            || may_reload(text)
            || super::storm::signs::may_hold_a_storm(text)
            || super::computed::may_hold_a_backoff(text)
            || super::library::defaults::may_hold_a_schedule(text)
            || memchr::memmem::find(text.as_bytes(), DIRECTIVE_MARK.as_bytes()).is_some()
    }
}

fn sift<'p>(sites: &Sites<'p>, walked: &[&str]) -> Verdicts<'p> {
    let files = sites.index.files;
    if !files.settings.prefilter {
        return Verdicts::default();
    }
    let wanted: BTreeSet<_> = walked.iter().filter_map(|path| Language::of_path(path)).collect();
    let is_wanted =
        |path: &'p String| Some((path.as_str(), Language::of_path(path).filter(|language| wanted.contains(language))?));
    let sources: Vec<_> = files.listing().files.iter().filter_map(is_wanted).collect();
    let filters: [OnceLock<Filter>; Language::ALL.len()] = Default::default();
    let verdicts = parallel::map(files.settings.threads, &sources, |&(path, language)| {
        let source = files.read_code(path)?;
        let text = frontend::live_text(&source.text, language, files.inline_tests());
        sites.index.remember(path, text);
        let filter = filters[language as usize].get_or_init(|| Filter::new(files.settings.models.of(language)));
        Ok(match () {
            () if filter.passes(text) => (Verdict::Admitted, text.len()),
            () if frontend::looks_broken(&source) => (Verdict::Suspect, 0),
            () => (Verdict::PassedOver, 0),
        })
    });

    let (mut passed_over, mut sized) = (Verdicts::default(), Vec::new());
    for (&(path, language), verdict) in sources.iter().zip(verdicts) {
        match verdict {
            Ok((Verdict::Admitted, size)) => sized.push((Reverse(size), path, language)),
            other => drop(passed_over.insert(path, other.map(|(verdict, _)| verdict))),
        }
    }
    // Largest first, so that no thread is left with a long parse at the end.
    sized.sort_unstable();
    let mut admitted: Vec<_> = sized.into_iter().map(|(_, path, language)| (path, language)).collect();
    while !admitted.is_empty() {
        let users = parallel::map(files.settings.threads, &admitted, |&(path, language)| {
            // The panic comes again, and is reported, when the file itself is checked.
            let users = || budget::apart(|| wrapper_users(sites, path, language));
            catch_unwind(AssertUnwindSafe(users)).unwrap_or_default()
        });
        admitted = users.into_iter().flatten().filter(|(path, _)| passed_over.remove(path).is_some()).collect();
    }
    passed_over
}

/// The files that may call a sleep wrapper declared in this one.
fn wrapper_users<'p>(sites: &Sites<'p>, path: &str, language: Language) -> Vec<(&'p str, Language)> {
    let Some(view) = sites.index.view(path) else { return Vec::new() };
    let functions = view.root().subtree().filter(|node| node.is(Kind::Function) && sites.index.is_exported(*node));
    let mut queries = Vec::new();
    for wrapper in
        functions.filter(|&function| sites.is_wrapper(function) || super::timed::shared_wait(sites, function).is_some())
    {
        let (users, folder) = (sites.index.users_query(wrapper, Shape::Call), paths::parent(path));
        match wrapper.enclosing(Kind::Class).filter(|_| !WORDS.delay.sleeps.is_in(wrapper.label())) {
            // These are the only files in which `may_call_wrapper` lets such a method be looked up.
            Some(class) => {
                let modules = [paths::stem(path), paths::file_name(folder)];
                let homes = modules.into_iter().filter_map(|module| module.rsplit(['-', '.']).next());
                queries.push(users.clone().with(homes.chain([class.name()])));
                queries.push(Query { shape: Shape::Function, ..users.clone() });
                queries.extend(view.facts.structural_interfaces.then(|| users.in_folder(folder)));
            }
            None => queries.push(users),
        }
        // A default export may be imported under any name.
        if view.root().declarations("default").next().is_some() {
            let module = Some(paths::stem(path))
                .filter(|stem| *stem != "index")
                .unwrap_or(paths::file_name(paths::parent(path)));
            queries.extend(module.rsplit(['-', '.']).next().map(|word| Query::new(language, word, Shape::Use)));
        }
    }
    queries.iter().flat_map(|query| sites.index.search(query).to_vec()).map(|user| (user, language)).collect()
}

//! How each language and its standard library spell control flow, from `rules/idioms/`.

use std::sync::{LazyLock, OnceLock};

use rustc_hash::FxHashSet;
use serde::Deserialize;

use super::WordList;
use crate::language::Language;

/// Identifiers, exactly as a library spells them, between spaces.
#[derive(Debug, Default, Deserialize)]
#[serde(from = "String")]
pub struct Names(FxHashSet<String>);

impl From<String> for Names {
    fn from(written: String) -> Self {
        Self(written.split_whitespace().map(str::to_owned).collect())
    }
}

impl Names {
    pub fn has(&self, name: &str) -> bool {
        self.0.contains(name)
    }
}

/// How a call tells its caller that it failed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Failing {
    #[default]
    Exception,
    /// Its last result is not null.
    LastResult,
    /// Its result is a variant listed in `errors`.
    Variant,
}

/// What a release makes available to other programs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Publishing {
    /// Each package, as its own manifest says.
    #[default]
    Packages,
    /// Every folder of a module. A program holds only the folders that it imports.
    Folders,
    /// All modules at once, so that the manifest of one does not show it to be a library.
    Repository,
}

/// How a language's programs and libraries are laid out.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Packaging {
    pub publishes: Publishing,
    /// A manifest often does not say that its package is run.
    pub unmarked_programs: bool,
    pub libraries_install_commands: bool,
    /// Programs are split into packages that are never published, some of them named as clients.
    pub inner_clients: bool,
    /// A package holds settings files with retry policies in them.
    pub ships_settings: bool,
    pub draws_pages: bool,
    /// Where a server exports its client, and the folders in which each folder is a program.
    pub client_folders: Vec<String>,
    pub command_folders: Names,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Idioms {
    pub packaging: Packaging,
    pub fails_by: Failing,
    /// A callback's first parameter may be the error, as in `(err, reply) => …`.
    pub error_first_callbacks: bool,
    /// A call holds its caller up, and passes a late failure on, only where it is awaited.
    pub blocks_only_at_await: bool,
    /// A call may write its reply into an argument, as in `Decode(&reply)`.
    pub fills_arguments: bool,
    /// A channel is made as a pair of a sender and a receiver.
    pub channels_have_two_ends: bool,

    /// Calls and patterns that wrap a result which is no failure, and one which is present.
    pub results: Names,
    pub options: Names,
    /// Calls that yield an absent result.
    pub nothing: Names,
    /// Calls and patterns that wrap a failure.
    pub errors: Names,
    /// Methods whose result has failed exactly if their receiver has.
    pub keeps: Names,
    /// Members that are true only if the call behind their receiver worked, and only if it failed.
    pub worked: Names,
    pub failed: Names,
    /// Methods that test whether their receiver holds something, and whether it does not.
    pub present: Names,
    pub absent: Names,
    pub equals: Names,
    /// Calls that test whether a collection is empty, whether it holds a value, and whether a value is of a type.
    pub is_empty: Names,
    pub holds: Names,
    pub type_tests: Names,
    /// The type by which a call is given a deadline, and the calls that make one.
    pub contexts: Names,
    /// Calls that end the process or the task.
    pub exits: Names,

    /// Exceptions that ask a task to stop, that say a queue is empty, and that end a timed read.
    pub interruptions: Names,
    pub empties: Names,
    pub expiries: Names,

    /// Methods that run a callback once their receiver has worked, once it has failed, and either way.
    pub continues: Names,
    pub recovers: Names,
    pub settles: Names,
    /// Methods that yield their first argument after a failure, and else run their second.
    pub folds: Names,
    /// Methods that run a callback for each element.
    pub iterates: Names,
    /// The same, until the callback says that it has found something.
    pub searches: Names,
    /// Calls that run a callback again and again, for as long as their result is drawn from.
    pub unfolds: Names,
    /// Stream operators that start their source again, once their callback has waited after a failure.
    pub resubscribes: Names,
    /// Calls whose second argument is run after each request that fails.
    pub reply_hooks: Names,
    /// Methods that yield elements, so that a `map` on their result is about those.
    pub adapters: Names,
    /// Calls that run a function alongside their caller.
    pub spawns: Names,
    /// Calls that add a handler for a named event, remove one, and raise the event.
    pub listens: Names,
    pub unlistens: Names,
    pub emits: Names,
    /// Types whose constructor runs its argument at once, handing it the functions that settle it.
    pub promises: Names,
    /// Calls that wait for the first of a list of futures.
    pub races: Names,

    /// Methods that block until there is a message, and that put one on an in-process queue.
    pub takes: Names,
    pub puts: Names,
    /// Methods that take something out of a collection, or count.
    pub drains: Names,
    /// Methods that yield the next element of a series that may end.
    pub advances: Names,
    /// Sources of a loop that count up to a bound, and that never end.
    pub ranges: Names,
    pub endless: Names,

    /// Calls that fill a template in, and that yield their receiver as text.
    pub formats: Names,
    pub stringifies: Names,

    /// Members by which a ticker or alarm is waited on, set again, and stopped.
    pub ticks: Names,
    pub resets: Names,
    pub cancels: Names,
}

impl Idioms {
    pub fn of(language: Language) -> &'static Self {
        static ALL: [OnceLock<Idioms>; Language::ALL.len()] = [const { OnceLock::new() }; Language::ALL.len()];
        let text = match language {
            Language::Rust => include_str!("../../rules/idioms/rust.toml"),
            Language::Python => include_str!("../../rules/idioms/python.toml"),
            Language::JavaScript => include_str!("../../rules/idioms/javascript.toml"),
            Language::Java => include_str!("../../rules/idioms/java.toml"),
            Language::Go => include_str!("../../rules/idioms/go.toml"),
        };
        ALL[language as usize].get_or_init(|| toml::from_str(text).expect("a test reads every language's idioms"))
    }
}

/// What HTTP, gRPC and socket libraries call things, in any language. The file says what each list is for.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Protocols {
    pub status_members: WordList,
    pub good_statuses: WordList,
    pub bad_statuses: WordList,
    pub refusals: WordList,
    pub absences: WordList,
    pub losses: WordList,
    pub loss_handlers: WordList,
    pub reloads: WordList,
}

pub static PROTOCOLS: LazyLock<Protocols> = LazyLock::new(|| {
    toml::from_str(include_str!("../../rules/idioms/protocols.toml")).expect("a test reads the protocols")
});

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_is_read() {
        assert!(Language::ALL.into_iter().all(|language| !Idioms::of(language).exits.0.is_empty()));
        assert!(Idioms::of(Language::Rust).errors.has("Err") && PROTOCOLS.bad_statuses.is_in("StatusBadGateway"));
    }
}

//! What names suggest. These rank below data flow, and live in `rules/models/words.toml`.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use super::idioms::Names;
use crate::substring::Substring;

pub static WORDS: LazyLock<Words> = LazyLock::new(|| {
    let lists = concat!(
        include_str!("../../rules/idioms/standard.toml"),
        include_str!("../../rules/models/words.toml"),
        include_str!("../../rules/models/population.toml"),
        include_str!("../../rules/models/storms.toml")
    );
    toml::from_str(lists).expect("a test reads the word lists")
});

/// An identifier or sentence as lower-case words between spaces: `retryHTTPCall` is ` retry http call `.
pub fn split(name: &str) -> String {
    with_words(name, |spaced| spaced.iter().copied().map(char::from).collect())
}

/// Most names fit, and are then split without an allocation.
const SPACED_BYTES: usize = 96;

/// Runs `look` on what `split` would give.
fn with_words<T>(name: &str, look: impl FnOnce(&[u8]) -> T) -> T {
    let (bytes, mut short, mut long) = (name.as_bytes(), [b' '; SPACED_BYTES], Vec::new());
    let spaced = if 2 * bytes.len() + 2 <= SPACED_BYTES {
        &mut short[..]
    } else {
        long.resize(2 * bytes.len() + 2, b' ');
        &mut long
    };
    let (mut length, mut previous) = (1, b' ');
    for (at, &byte) in bytes.iter().enumerate() {
        if byte.is_ascii_alphanumeric() {
            let starts_word = byte.is_ascii_uppercase()
                && previous.is_ascii_alphanumeric()
                && (!previous.is_ascii_uppercase() || bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase));
            length += usize::from(starts_word);
            spaced[length] = byte.to_ascii_lowercase();
            length += 1;
        } else {
            length += usize::from(previous.is_ascii_alphanumeric());
        }
        previous = byte;
    }
    look(&spaced[..length + usize::from(previous.is_ascii_alphanumeric())])
}

/// Words separated by spaces. `_` joins the words of a phrase, and a trailing `*` allows any ending.
#[derive(Clone, Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(from = "String")]
pub struct WordList {
    words: FxHashSet<Vec<u8>>,
    /// Spaced as `split` spaces them.
    phrases: Vec<String>,
    /// The same, but with nothing after their last letter unless a new word must start there.
    stems: Vec<String>,
    /// For the words, and for the rest, a bit for the first two letters of each. Few names get past these.
    word_openings: u128,
    other_openings: u128,
}

/// The bit for the first two letters of spaced words. The second may be a space.
fn opening(spaced: &[u8]) -> u128 {
    match spaced {
        [_, first, second, ..] => 1 << ((u32::from(*first) * 11 + u32::from(*second)) % u128::BITS),
        _ => u128::MAX,
    }
}

impl From<String> for WordList {
    fn from(written: String) -> Self {
        let mut list = Self::default();
        for entry in written.split_whitespace().map(|entry| entry.replace('_', " ")) {
            match entry.strip_suffix('*') {
                Some(stem) => list.stems.push(format!(" {stem}")),
                None if entry.contains(' ') => list.phrases.push(format!(" {entry} ")),
                None => {
                    list.word_openings |= opening(format!(" {entry} ").as_bytes());
                    list.words.insert(entry.into_bytes());
                }
            }
        }
        list.other_openings = list.phrases.iter().chain(&list.stems).fold(0, |all, it| all | opening(it.as_bytes()));
        list
    }
}

impl WordList {
    /// Whether any word of the name is listed.
    pub fn is_in(&self, name: &str) -> bool {
        with_words(name, |spaced| (0..spaced.len() - 1).any(|at| spaced[at] == b' ' && self.opens(&spaced[at..])))
    }

    pub fn is_in_any<'n>(&self, names: impl IntoIterator<Item = &'n str>) -> bool {
        names.into_iter().any(|name| self.is_in(name))
    }

    /// Whether the whole name is listed.
    pub fn has(&self, name: &str) -> bool {
        self.may_start(name)
            && with_words(name, |spaced| {
                let is_longer = |stem: &String| spaced.starts_with(stem.as_bytes()) && spaced.len() > stem.len();
                self.word_openings & opening(spaced) != 0 && self.words.contains(spaced.trim_ascii())
                    || self.other_openings & opening(spaced) != 0
                        && (self.phrases.iter().any(|it| it.as_bytes() == spaced) || self.stems.iter().any(is_longer))
            })
    }

    /// Whether the name's last word is listed: the noun that says what a thing is.
    pub fn ends(&self, name: &str) -> bool {
        with_words(name, |spaced| {
            let last = spaced.trim_ascii_end().iter().rposition(|&byte| byte == b' ');
            last.is_some_and(|at| {
                self.opens(&spaced[at..]) || at > 0 && self.phrases.iter().any(|it| spaced.ends_with(it.as_bytes()))
            })
        })
    }

    /// Whether the name's first word is listed: the verb that says what a call does.
    pub fn starts(&self, name: &str) -> bool {
        self.may_start(name) && with_words(name, |spaced| self.opens(spaced))
    }

    /// The phrases as identifiers, in snake case and in camel case.
    pub fn spellings(&self) -> impl Iterator<Item = String> {
        self.phrases.iter().flat_map(|phrase| {
            let words: Vec<_> = phrase.split_whitespace().collect();
            let capitalised = words[1..].iter().map(|word| word.substring(..1).to_uppercase() + word.substring(1..));
            [words.join("_"), words[0].to_owned() + &capitalised.collect::<String>()]
        })
    }

    /// Turns most names away before they are split.
    fn may_start(&self, name: &str) -> bool {
        match *name.as_bytes() {
            [first, second, ..] if first.is_ascii_alphabetic() && second.is_ascii_lowercase() => {
                (self.word_openings | self.other_openings) & opening(&[b' ', first.to_ascii_lowercase(), second]) != 0
            }
            _ => true,
        }
    }

    fn opens(&self, spaced: &[u8]) -> bool {
        let is_prefix =
            |entry: &String| entry.as_bytes().get(1) == spaced.get(1) && spaced.starts_with(entry.as_bytes());
        let first = || spaced[1..].split(|&byte| byte == b' ').next().unwrap_or_default();
        self.word_openings & opening(spaced) != 0 && self.words.contains(first())
            || self.other_openings & opening(spaced) != 0 && self.phrases.iter().chain(&self.stems).any(is_prefix)
    }
}

/// The first three come from `rules/idioms/standard.toml`. The files say what each list is for.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Words {
    pub units: FxHashMap<String, f64>,
    pub operators: std::collections::BTreeMap<String, WordList>,
    pub code: CodeWords,
    pub delay: DelayWords,
    pub role: RoleWords,
    pub reach: ReachWords,
    pub context: ContextWords,
    pub population: PopulationWords,
    pub storm: StormWords,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CodeWords {
    pub python_standard: WordList,
    pub wrapper_types: WordList,
    pub transparent: WordList,
    pub adopts: WordList,
    pub elements: WordList,
    pub entry_points: WordList,
    pub iterators: WordList,
    pub setters: WordList,
    pub functional_types: WordList,
    pub task_options: WordList,
    pub workers: WordList,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DelayWords {
    pub counts: WordList,
    pub plain_sleeps: WordList,
    pub strategy_calls: WordList,
    pub parses: WordList,
    pub strategies: WordList,
    pub unit_setters: WordList,
    pub clocks: WordList,
    pub moments: WordList,
    pub sleeps: WordList,
    pub random: WordList,
    pub unranged: WordList,
    pub fills: WordList,
    pub instance: WordList,
    pub hashes: WordList,
    pub server: WordList,
    pub settings: WordList,
    pub passes: WordList,
    pub converts: WordList,
    pub powers: WordList,
    pub smallest: WordList,
    pub largest: WordList,
    pub boundaries: WordList,
    pub expiry: WordList,
    pub lengths: WordList,
    pub integers: WordList,
    pub seeding: WordList,
    pub getters: WordList,
    pub clock_fields: WordList,
    pub calendars: WordList,
    pub upcoming: WordList,
    pub roundings: WordList,
    pub elapsed: WordList,
    pub rescales: WordList,
    pub fallbacks: WordList,
    pub unit_names: WordList,
    pub counters: WordList,
    pub sizes: WordList,
    pub countdowns: WordList,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RoleWords {
    pub retry: WordList,
    pub reconnect: WordList,
    pub attempts: WordList,
    pub awaits: WordList,
    pub states: WordList,
    pub actions: WordList,
    pub timeouts: WordList,
    pub checks: WordList,
    pub stop: WordList,
    pub credentials: WordList,
    pub renews: WordList,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReachWords {
    pub systems: WordList,
    pub event_names: WordList,
    pub events: WordList,
    pub connects: WordList,
    pub opens: WordList,
    pub errors: WordList,
    pub reports: WordList,
    pub chores: WordList,
    pub listings: WordList,
    pub predicates: WordList,
    pub setters: WordList,
    pub channels: WordList,
    pub lookups: WordList,
    pub stand_ins: WordList,
    pub socket_files: WordList,
    pub defaults: WordList,
    pub address_parts: WordList,
    pub database_layers: WordList,
    pub embedded_drivers: Vec<String>,
    pub server_drivers: Vec<String>,
    pub network_errors: WordList,
    pub sends: WordList,
    pub values: WordList,
    pub builds: WordList,
    pub inbound: WordList,
    pub embedded_engines: WordList,
    pub server_engines: WordList,
    pub handles: WordList,
    pub embedded: WordList,
    pub stores: WordList,
    pub stubs: WordList,
    pub suffixes: WordList,
    pub pools: WordList,
    pub inspects: WordList,
    pub addresses: WordList,
    pub plumbing: WordList,
    pub inert: WordList,
    pub loggers: WordList,
    pub containers: WordList,
    pub payloads: WordList,
    pub housekeeping: WordList,
    pub clients: WordList,
    pub connections: WordList,
    pub verbs: WordList,
    pub plainly_remote: WordList,
    pub remote_errors: WordList,
    pub local_errors: WordList,
    pub pings: WordList,
    pub ping_frames: WordList,
    pub reads: WordList,
    pub writes: WordList,
    pub loopback: WordList,
    pub queries: WordList,
    pub accessors: WordList,
    pub dispatches: WordList,
    pub invokes: WordList,
    pub local_transports: WordList,
    pub standard_types: WordList,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ContextWords {
    pub lock_attempts: WordList,
    pub commands: WordList,
    pub browser_globals: Vec<String>,
    pub library_parts: Vec<String>,
    pub library_words: WordList,
    pub payments: WordList,
    pub browser_packages: WordList,
    pub scripts: WordList,
    pub leaders: WordList,
    pub leader_states: WordList,
    pub leader_tasks: WordList,
    pub shared_locks: WordList,
    pub test_helpers: WordList,
    pub samples: WordList,
    pub entry_files: WordList,
    pub warm_ups: WordList,
    pub lifetimes: WordList,
    pub costly: WordList,
    pub spends: WordList,
    pub posts: WordList,
    pub idempotency: WordList,
    pub load_stamps: WordList,
    pub due_stamps: WordList,
    pub additions: WordList,
    pub starts: WordList,
    pub deadlines: WordList,
    pub budgets: WordList,
    pub supervisors: WordList,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PopulationWords {
    pub agents: WordList,
    pub agent_programs: WordList,
    pub not_programs: WordList,
    pub command_endings: Vec<String>,
    pub interceptors: WordList,
    pub reports_home: WordList,
    pub on_each_host: WordList,
    pub other_agents: WordList,
    pub clients: WordList,
    pub libraries: WordList,
    pub servers: WordList,
    pub commands: WordList,
    pub server_packages: WordList,
    pub embedded_stores: WordList,
    pub shared_stores: WordList,
    pub page_packages: WordList,
    pub deployment_folders: WordList,
    pub workloads: WordList,
    pub routes: WordList,
    pub jobs: WordList,
    pub requests: WordList,
    pub request_names: Names,
    pub response_names: Names,
    pub connection_events: Names,
    pub entry_files: Names,
    pub accepts: WordList,
    pub reconciles: WordList,
    pub connections: WordList,
    pub transports: WordList,
    pub addresses: WordList,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StormWords {
    pub pauses: WordList,
    pub passing: WordList,
    pub running: WordList,
    pub any_failure: WordList,
    pub reopens: WordList,
    pub endings: WordList,
    pub attempt_options: WordList,
    pub retry_options: WordList,
    pub filters: WordList,
    pub filter_wrappers: WordList,
    pub network_failures: Names,
    pub catch_alls: WordList,
    pub signs: StormSigns,
    pub collections: WordList,
    pub set_ups: WordList,
    pub queues: WordList,
    pub default_attempts: FxHashMap<String, u32>,
    pub sdks: std::collections::BTreeMap<String, u32>,
}

/// Regular expressions.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StormSigns {
    pub loop_head: String,
    pub goes_on: String,
    pub helper: String,
    pub loss: String,
    pub opens: String,
    pub failed: String,
    pub own_call: String,
}

impl Words {
    /// The unit that a conversion such as `hoursToMilliseconds` starts from.
    pub fn first_unit_in(&self, name: &str) -> Option<f64> {
        split(name).split_whitespace().find_map(|word| self.units.get(word).copied())
    }

    /// The seconds in the unit that a name mentions, as `from_secs` or `MINUTES` do.
    pub fn unit_in(&self, name: &str) -> Option<f64> {
        split(name).split_whitespace().rev().find_map(|word| self.units.get(word).copied())
    }
}

/// The field that a getter is named for: `retryDelay` for `getRetryDelay`.
pub fn field_behind(getter: &str) -> Option<String> {
    let rest = getter.strip_prefix("get").or_else(|| getter.strip_prefix("Get"))?;
    let mut letters = rest.chars();
    let first = letters.next().filter(|first| first.is_uppercase())?;
    Some(first.to_lowercase().chain(letters).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_split_into_words() {
        assert_eq!(split("retryHTTPCall"), " retry http call ");
        assert_eq!(split("__MAX_S3Wait"), " max s3 wait ");
    }

    #[test]
    fn lists_match_words_stems_and_phrases() {
        let list = WordList::from("db retr* keep_alive".to_owned());
        assert!(list.is_in("userDB") && list.is_in("maxRetries") && list.is_in("sendKeepAlive"));
        assert!(!list.is_in("dbus") && !list.is_in("keepsAlive"));
        assert!(list.has("keepAlive") && !list.has("keepAliveNow") && list.ends("user_db") && !list.starts("user_db"));
        assert!(WordList::from("as_*".to_owned()).has("as_millis") && !WordList::from("as_*".to_owned()).has("assign"));
        assert_eq!(WORDS.unit_in("from_millis"), Some(0.001));
    }
}

//! What is known of libraries, as data: `rules/models/*.toml`, plus a team's own entries.

mod cautions;
mod condition;
mod format;
mod idioms;
mod patterns;
mod words;

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

pub use cautions::CAUTIONS;
pub use condition::{Conditions, Expectation, Term};
pub use format::*;
pub use idioms::{Failing, Idioms, Names, PROTOCOLS, Publishing};
pub use patterns::{Patterns, last_segment};
pub use words::{WORDS, WordList, field_behind, split};

use crate::language::Language;

/// A language's libraries, and its catalogue of packages.
fn built_in(language: Language) -> [&'static str; 2] {
    macro_rules! files {
        ($name:literal) => {
            [
                include_str!(concat!("../../rules/models/", $name, ".toml")),
                include_str!(concat!("../../rules/packages/", $name, ".toml")),
            ]
        };
    }
    match language {
        Language::Rust => files!("rust"),
        Language::Python => files!("python"),
        Language::JavaScript => files!("javascript"),
        Language::Java => files!("java"),
        Language::Go => files!("go"),
    }
}

/// Each language's model is read when a file of that language first needs it.
#[derive(Clone, Debug, Default)]
pub struct Models {
    own: Vec<(Language, ModelFile)>,
    loaded: Arc<[OnceLock<Arc<Model>>; Language::ALL.len()]>,
}

impl Models {
    /// The built-in models with a team's own added. Its entries are tried first.
    pub fn with(own: impl IntoIterator<Item = (Language, ModelFile)>) -> Self {
        Self { own: own.into_iter().collect(), ..Self::default() }
    }

    pub fn of(&self, language: Language) -> &Model {
        static SHARED: [OnceLock<Arc<Model>>; Language::ALL.len()] = [const { OnceLock::new() }; Language::ALL.len()];
        self.loaded[language as usize].get_or_init(|| match self.own.iter().find(|(of, _)| *of == language) {
            Some((_, own)) => Arc::new(Model::new(language, own.clone())),
            None => Arc::clone(
                SHARED[language as usize].get_or_init(|| Arc::new(Model::new(language, ModelFile::default()))),
            ),
        })
    }
}

/// An entry that marks a call, or an option, as a wait.
#[derive(Clone, Copy, Debug)]
pub enum Entry<'m> {
    Wait(&'m WaitModel),
    Policy(&'m Policy),
    Ttl(&'m TtlModel),
}

impl<'m> Entry<'m> {
    pub fn calls(self) -> &'m Patterns {
        match self {
            Self::Wait(model) => &model.call,
            Self::Policy(model) => &model.call,
            Self::Ttl(model) => &model.call,
        }
    }

    /// The entry applies only in files that hold one of these, if there are any.
    pub fn needs(self) -> &'m [String] {
        match self {
            Self::Wait(model) => &model.needs,
            Self::Policy(model) => &model.needs,
            Self::Ttl(model) => &model.needs,
        }
    }

    pub fn applies_to(self, text: &str) -> bool {
        self.needs().is_empty()
            || self.needs().iter().any(|word| memchr::memmem::find(text.as_bytes(), word.as_bytes()).is_some())
    }

    /// The identifiers that a call, or an option, must carry to match.
    pub fn names(self) -> impl Iterator<Item = &'m str> {
        let options = if let Self::Policy(policy) = self { policy.option.as_slice() } else { &[] };
        self.calls().last_segments().chain(options.iter().map(String::as_str))
    }
}

#[derive(Debug)]
pub struct Model {
    pub data: ModelFile,
    /// The team's entries alone. These also match the project's own functions.
    pub own: ModelFile,
    /// Positions in `entries`, by name.
    by_name: FxHashMap<String, Vec<usize>>,
}

impl Model {
    fn new(language: Language, own: ModelFile) -> Self {
        let mut data = own.clone();
        for file in built_in(language) {
            data.extend(toml::from_str(file).expect("a test reads every built-in model"));
        }
        let mut model = Self { data, own, by_name: FxHashMap::default() };
        let mut by_name: FxHashMap<String, Vec<usize>> = FxHashMap::default();
        for (position, entry) in model.entries().enumerate() {
            entry.names().for_each(|name| by_name.entry(name.to_owned()).or_default().push(position));
        }
        by_name.values_mut().for_each(Vec::dedup);
        model.by_name = by_name;
        model
    }

    pub fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        self.data.entries()
    }

    /// The entries that a call or option of this name could match, each with its position in `entries`.
    pub fn named(&self, name: &str) -> impl Iterator<Item = (usize, Entry<'_>)> {
        self.by_name
            .get(name)
            .into_iter()
            .flatten()
            .filter_map(|&position| Some((position, self.entries().nth(position)?)))
    }

    /// Whether any entry or list names something in this package.
    pub fn mentions(&self, package: &str) -> bool {
        let lists = [&self.data.remote, &self.data.connects, &self.data.local, &self.data.pure];
        lists.into_iter().chain(self.entries().map(Entry::calls)).any(|patterns| patterns.mentions(package))
            || self.entries().flat_map(Entry::needs).any(|word| word == package)
    }

    /// Whether the models say anything of this package, which spares a search for it in the project.
    pub fn knows(&self, package: &str) -> bool {
        let member = format!("{package}.member");
        [&self.data.pure, &self.data.local, &self.data.remote].iter().any(|list| list.matches(&member))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn built_in_entries_can_be_found_by_name() {
        for language in Language::ALL {
            let models = Models::default();
            for entry in models.of(language).entries() {
                let names: Vec<_> = entry.names().collect();
                assert!(!names.is_empty() && names.iter().all(|name| !name.contains('*')), "{entry:?}");
            }
        }
    }

    #[test]
    fn every_policy_names_its_source() {
        for language in Language::ALL {
            for policy in &Models::default().of(language).data.policy {
                assert!(!policy.library.is_empty() && !policy.source.is_empty(), "{policy:?}");
            }
        }
    }
}

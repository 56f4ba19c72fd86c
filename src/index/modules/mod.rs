//! How each language turns an import into files. This is all that the index knows of languages.

mod go;
mod java;
mod javascript;
mod python;
mod rust;

use super::{Index, Module, Query};
use crate::language::Language;

pub(super) trait ModuleSystem: Sync {
    /// The modules that `specifier` names from the file `from`; none for a library.
    fn locate(&self, index: &Index, from: &str, specifier: &str) -> Vec<Module>;

    /// Where to look for `name` in a module: the module itself, a submodule of that name, or the files of
    /// a folder that declare it.
    fn narrow(&self, _index: &Index, module: &Module, _name: &str) -> Vec<Module> {
        vec![module.clone()]
    }

    /// Whether the files of a folder are modules of their own, not parts of one package.
    fn nests(&self) -> bool {
        true
    }

    /// The modules whose names a file sees without importing them.
    fn ambient(&self, _index: &Index, _from: &str) -> Vec<Module> {
        Vec::new()
    }

    /// The module that a path can start with, without an import.
    fn root_module(&self, _index: &Index, _from: &str, _name: &str) -> Option<Module> {
        None
    }

    /// The name that models use for a library.
    fn library_name<'s>(&self, specifier: &'s str) -> &'s str {
        specifier
    }

    /// The part of a library's name under which it is published.
    fn package_name<'s>(&self, library: &'s str) -> &'s str {
        leading(library, '.', 1)
    }

    /// The other files that fit `query` and may add methods to a type declared in `from`.
    fn extending_files<'p>(&self, _index: &Index<'p>, _from: &str, _query: Query) -> Vec<&'p str> {
        Vec::new()
    }

    /// Narrows a search for users of a name that `from` declares to where they can be.
    fn visible_from(&self, _from: &str, query: Query) -> Query {
        query
    }

    fn is_test_module(&self, _index: &Index, _path: &str) -> bool {
        false
    }
}

pub(super) fn of(language: Language) -> &'static dyn ModuleSystem {
    match language {
        Language::Rust => &rust::Crates,
        Language::Python => &python::Packages,
        Language::JavaScript => &javascript::Files,
        Language::Java => &java::Packages,
        Language::Go => &go::Packages,
    }
}

/// The first segments of a path.
fn leading(path: &str, separator: char, segments: usize) -> &str {
    path.match_indices(separator).nth(segments - 1).map_or(path, |(end, _)| path.split_at(end).0)
}

/// The first of these paths that is a file.
fn first_file(index: &Index, candidates: impl IntoIterator<Item = String>) -> Option<Module> {
    candidates.into_iter().find(|path| index.files.exists(path)).map(|path| Module::File(path.into()))
}

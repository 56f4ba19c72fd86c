//! The imported packages whose waits and calls may be missed for want of a model.

use std::collections::BTreeSet;

use crate::index::Index;
use crate::models::WORDS;
use crate::view::View;

fn sounds_relevant(package: &str) -> bool {
    let (words, name) = (&WORDS.context, package.to_ascii_lowercase());
    words.library_parts.iter().any(|part| name.contains(part)) || words.library_words.is_in(package)
}

pub fn packages(index: &Index, view: &View) -> Vec<String> {
    let model = index.files.settings.models.of(view.language);
    let modules = BTreeSet::from_iter(view.facts.imports.iter().map(|import| import.module.as_str()));
    let unmodelled = modules.into_iter().filter_map(|module| {
        let package = index.package_name(view, module).filter(|package| sounds_relevant(package))?;
        (!model.mentions(package) && index.locate(view, module).is_empty()).then(|| package.to_owned())
    });
    Vec::from_iter(BTreeSet::from_iter(unmodelled))
}

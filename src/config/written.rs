//! The paths in a file's models, as they are written. The models themselves keep no places.

use toml::de::{DeTable, DeValue};

use super::Origin;
use crate::language::Language;
use crate::source::Place;

pub struct ModelPath {
    pub language: Language,
    pub pattern: String,
    pub place: Place,
}

impl Origin {
    pub fn model_paths(&self) -> Vec<ModelPath> {
        let Ok(document) = DeTable::parse(&self.source.text) else { return Vec::new() };
        let mut found = Vec::new();
        for language in Language::ALL {
            let table = document.get_ref().get("models").and_then(|models| models.get_ref().get(language.key()));
            let lists = table.and_then(|table| table.get_ref().as_table()).into_iter().flat_map(DeTable::values);
            for item in lists.flat_map(|list| items(list.get_ref())) {
                // `remote = [PATH]`, or `[[wait]]` with `call = [PATH]`.
                let paths = item.get_ref().get("call").map_or(std::slice::from_ref(item), |call| items(call.get_ref()));
                found.extend(paths.iter().filter_map(|path| {
                    let place = Place::new(&self.source, path.span().into());
                    Some(ModelPath { language, pattern: path.get_ref().as_str()?.to_owned(), place })
                }));
            }
        }
        found.sort_by_key(|path| path.place.span);
        found
    }
}

fn items<'v, 't>(value: &'v DeValue<'t>) -> &'v [toml::Spanned<DeValue<'t>>] {
    value.as_array().map_or(&[], |array| array)
}

//! One file as a project, for the tests of each answer.

use std::path::Path;

use super::sites::{Site, Sites};
use crate::index::Index;
use crate::settings::Settings;
use crate::view::Node;
use crate::workspace::{Files, Overlay};

pub fn with_file<T>(path: &str, text: &str, look: impl for<'p> FnOnce(&Sites<'p>, Node<'p>) -> T) -> T {
    let (settings, overlay) = (Settings::default(), Overlay::from([(path.to_owned(), text.to_owned())]));
    let files = Files::new(Path::new("/nonexistent"), "", &settings, &overlay);
    look(&Sites::new(Index::new(&files)), files.view(path).unwrap().root())
}

/// Looks at the last wait in the file.
pub fn with_site<T>(path: &str, text: &str, look: impl for<'p> FnOnce(&Sites<'p>, &Site<'p>) -> T) -> T {
    with_file(path, text, |sites, file| look(sites, &file.subtree().rev().find_map(|node| sites.site(node)).unwrap()))
}

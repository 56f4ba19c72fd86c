//! Build settings under which a random draw does not compile.

use std::sync::LazyLock;

use regex::Regex;

use super::Patch;
use crate::models::CAUTIONS;

static SETTINGS: LazyLock<Vec<Regex>> =
    LazyLock::new(|| CAUTIONS.builds.iter().map(|it| Regex::new(&it.setting).expect("every fix reads it")).collect());

/// Makes the fix unsafe if the edited file, or a build file above it, has such a setting.
pub fn check(patch: &mut Patch) {
    let language = patch.focus.view.language;
    for (build, setting) in CAUTIONS.builds.iter().zip(&*SETTINGS).filter(|(it, _)| it.language == language) {
        let above = patch.files_above(&build.files);
        let found = [patch.source()].into_iter().chain(above.iter().map(|it| &**it)).find_map(|source| {
            let line = source.line(setting.find(&source.text)?.end() as u32);
            Some(format!("{}:{line}", source.path))
        });
        found.into_iter().for_each(|place| patch.check(format!("{}, despite {place}", build.check)));
    }
}

//! Build settings under which a random draw does not compile.

use std::sync::LazyLock;

use regex::Regex;

use super::Patch;
use crate::models::CAUTIONS;
use crate::paths;

static SETTINGS: LazyLock<Vec<Regex>> =
    LazyLock::new(|| CAUTIONS.builds.iter().map(|it| Regex::new(&it.setting).expect("every fix reads it")).collect());

/// Makes the fix unsafe if the edited file, or a build file above it, has such a setting.
pub fn check(patch: &mut Patch) {
    let (files, focus) = (patch.index.files, patch.focus);
    for (build, setting) in CAUTIONS.builds.iter().zip(&*SETTINGS).filter(|(it, _)| it.language == focus.view.language)
    {
        let above =
            paths::ancestors(focus.path()).flat_map(|folder| build.files.iter().map(|it| paths::join(folder, it)));
        let candidates = [focus.path().to_owned()].into_iter().chain(above.filter(|path| files.exists(path)));
        let found = candidates.filter_map(|path| files.read(&path).ok()).find_map(|source| {
            let line = source.line(setting.find(&source.text)?.end() as u32);
            Some(format!("{}:{line}", source.path))
        });
        found.into_iter().for_each(|place| patch.check(format!("{}, despite {place}", build.check)));
    }
}

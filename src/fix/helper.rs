//! Calls the project's own jitter helper, where the configuration names one.

use super::{Factor, Patch, dialects};
use crate::index::{Query, Shape};
use crate::settings::Helper;

/// What goes before and after a delay to pass it through the helper. The import is added too.
pub fn call(patch: &mut Patch, factor: Factor) -> Option<(String, String)> {
    let (index, language) = (patch.index, patch.focus.view.language);
    let helper = index.files.settings.helpers.get(&language)?;
    let home = prove_reachable(patch, helper);
    let dialect = dialects::of(patch.focus);
    let name = dialect.import_helper(patch, helper, home);
    Some((format!("{name}("), format!(", {}, {})", dialect.number(factor.low), dialect.number(factor.high))))
}

/// The helper must lie in the package of the code being fixed, or be in use there already. Returns its file.
fn prove_reachable<'p>(patch: &mut Patch<'_, 'p>, helper: &Helper) -> Option<&'p str> {
    let (index, path, language) = (patch.index, patch.focus.path(), patch.focus.view.language);
    let is_near = |other: &str| index.package_folder(other, language) == index.package_folder(path, language);
    let module = helper.module.rsplit(['/', '.', ':']).find(|part| !matches!(*part, "js" | "mjs" | "cjs" | "ts"))?;
    let declaring = index.search(&Query::new(language, &helper.name, Shape::Function));
    let is_named_so = |file: &&str| file.split(['/', '.']).any(|part| part == module) || declaring.len() == 1;
    let home = declaring.iter().copied().find(is_named_so);
    let users = || index.search(&Query::new(language, &helper.name, Shape::Call).with([module]));
    if !home.is_some_and(is_near) && !users().iter().any(|user| is_near(user)) {
        patch.check(format!("`{}` can be imported from `{}` here", helper.name, helper.module));
    }
    if let Some(view) = home.filter(|home| *home != path).and_then(|home| index.view(home))
        && view.imported_modules().any(|module| !index.locate(view, module).is_empty())
        && dialects::of(patch.focus).forbids_import_cycles()
    {
        patch.check(format!("importing {}, which imports from the project, makes no cycle", view.source.path));
    }
    home
}

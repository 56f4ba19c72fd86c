use super::{ModuleSystem, first_file, leading};
use crate::index::{Index, Module};
use crate::language::Language;
use crate::paths;

pub struct Packages;

/// The folders of every source root that hold this package.
fn folders(index: &Index, package: &str) -> Vec<Module> {
    let is_package =
        |folder: &&str| folder.strip_suffix(package).is_some_and(|root| root.is_empty() || root.ends_with('/'));
    let mut folders: Vec<_> =
        index.source_folders(Language::Java).iter().map(String::as_str).filter(is_package).collect();
    folders.truncate(crate::limits::SEARCH_FILES);
    folders.into_iter().map(|folder| Module::Folder(folder.into())).collect()
}

impl ModuleSystem for Packages {
    fn locate(&self, index: &Index, from: &str, specifier: &str) -> Vec<Module> {
        let package = specifier.replace('.', "/");
        let top = package.split('/').next().unwrap_or_default();
        let may_be_own = from.split('/').any(|folder| folder == top) && !matches!(top, "java" | "javax");
        if may_be_own { folders(index, &package) } else { Vec::new() }
    }

    fn narrow(&self, index: &Index, module: &Module, name: &str) -> Vec<Module> {
        let Module::Folder(folder) = module else { return vec![module.clone()] };
        first_file(index, [paths::join(folder, &format!("{name}.java"))]).into_iter().collect()
    }

    fn package_name<'s>(&self, library: &'s str) -> &'s str {
        leading(library, '.', 4)
    }

    fn nests(&self) -> bool {
        false
    }

    fn ambient(&self, index: &Index, from: &str) -> Vec<Module> {
        let own = paths::parent(from);
        let split = own.rsplit_once("/java/").map(|(_, package)| folders(index, package)).filter(|all| !all.is_empty());
        split.unwrap_or_else(|| vec![Module::Folder(own.into())])
    }
}

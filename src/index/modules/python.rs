use super::{ModuleSystem, first_file};
use crate::index::{Index, Module, Shape};
use crate::language::Language;
use crate::paths;

pub struct Packages;

fn module_at(index: &Index, path: &str) -> Option<Module> {
    let has_code = || index.files.in_folder(path).iter().any(|file| file.ends_with(".py"));
    first_file(index, [paths::join(path, "__init__.py"), format!("{path}.py")])
        .or_else(|| has_code().then(|| Module::Folder(path.into())))
}

impl ModuleSystem for Packages {
    fn locate(&self, index: &Index, from: &str, specifier: &str) -> Vec<Module> {
        let name = specifier.trim_start_matches('.');
        let relative = name.replace('.', "/");
        if let Some(levels) = (specifier.len() - name.len()).checked_sub(1) {
            return paths::ancestors(from)
                .nth(levels)
                .and_then(|folder| module_at(index, &paths::join(folder, &relative)))
                .into_iter()
                .collect();
        }
        let top = name.split('.').next().unwrap_or(name);
        let is_library = index.files.settings.models.of(Language::Python).knows(top);
        // Inside a package, a sibling file does not shadow a top-level name.
        let roots = paths::ancestors(from).filter(|folder| !index.files.exists(&paths::join(folder, "__init__.py")));
        let mut nearby = roots
            .flat_map(|root| [root.to_owned(), paths::join(root, "src")])
            .filter_map(|root| module_at(index, &paths::join(&root, &relative)));
        let is_own = |module: &Module| match module {
            Module::File(path) => **path != *from && (!is_library || path.contains(&format!("{top}/"))),
            Module::Folder(_) => !is_library,
        };
        let elsewhere = || {
            let marker = format!("/{top}/__init__.py");
            let roots = index.files.listing().files.iter().filter_map(|path| path.strip_suffix(&marker));
            let mut roots = roots.filter(|root| !index.files.exists(&paths::join(root, "__init__.py")));
            roots.find_map(|root| module_at(index, &paths::join(root, &relative)))
        };
        nearby.find(is_own).or_else(|| if is_library { None } else { elsewhere() }).into_iter().collect()
    }

    fn narrow(&self, index: &Index, module: &Module, name: &str) -> Vec<Module> {
        let submodule = match module {
            Module::Folder(folder) => return module_at(index, &paths::join(folder, name)).into_iter().collect(),
            Module::File(path) if paths::stem(path) == "__init__" => {
                module_at(index, &paths::join(paths::parent(path), name)).filter(|_| {
                    // `from .retry import retry` makes the name mean the function, not the file.
                    let rebinds = |line: &str| {
                        line.split_once(&format!(".{name} import "))
                            .is_some_and(|(_, names)| Shape::Mention.occurs(names, name))
                    };
                    index.with_text(path, Language::Python, |text| text.lines().any(rebinds)) != Some(true)
                })
            }
            Module::File(_) => None,
        };
        vec![submodule.unwrap_or_else(|| module.clone())]
    }
}

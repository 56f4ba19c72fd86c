use super::{ModuleSystem, first_file};
use crate::index::{Index, Module, Query};
use crate::language::Language;
use crate::paths;

pub struct Crates;

fn owns_its_folder(path: &str) -> bool {
    matches!(paths::stem(path), "mod" | "lib" | "main") || paths::file_name(paths::parent(path)) == "bin"
}

/// The folder in which a module's submodules lie.
fn children_folder(path: &str) -> &str {
    if owns_its_folder(path) { paths::parent(path) } else { path.trim_end_matches(".rs") }
}

fn child(index: &Index, path: &str, name: &str) -> Option<Module> {
    let stem = paths::join(children_folder(path), name);
    first_file(index, [format!("{stem}.rs"), format!("{stem}/mod.rs")])
        .filter(|found| *found != Module::File(path.into()))
}

fn root_in(index: &Index, folder: &str) -> Option<Module> {
    first_file(index, ["lib.rs", "main.rs"].map(|name| paths::join(folder, name)))
}

fn parent(index: &Index, path: &str) -> Option<Module> {
    let folder = paths::parent(children_folder(path));
    first_file(index, [paths::join(folder, "mod.rs"), format!("{folder}.rs")]).or_else(|| root_in(index, folder))
}

/// The root of the file's own package, or of a dependency given by path, here or in the workspace.
fn package(index: &Index, from: &str, name: &str) -> Option<Module> {
    index.manifests_above(from, "Cargo.toml").find_map(|manifest| {
        let is_named = |package: &str| package.replace('-', "_") == name;
        let linked = manifest.aliases.iter().find(|(package, _)| is_named(package)).map(|(_, folder)| folder);
        root_in(index, &paths::join(linked.or(is_named(&manifest.name).then_some(&manifest.folder))?, "src"))
    })
}

impl ModuleSystem for Crates {
    fn locate(&self, index: &Index, from: &str, specifier: &str) -> Vec<Module> {
        let found = match specifier {
            "self" => Some(Module::File(from.into())),
            "super" => parent(index, from),
            "crate" if paths::stem(from) == "main" => Some(Module::File(from.into())),
            "crate" => paths::ancestors(from).find_map(|folder| root_in(index, folder)),
            _ if specifier.starts_with(char::is_uppercase) => None,
            _ => child(index, from, specifier).or_else(|| package(index, from, specifier)),
        };
        found.into_iter().collect()
    }

    fn narrow(&self, index: &Index, module: &Module, name: &str) -> Vec<Module> {
        let Module::File(path) = module else { return Vec::new() };
        // A function that is re-exported under its module's name hides the module.
        let is_hidden =
            || index.with_text(path, Language::Rust, |text| text.contains(&format!("{name}::{name};"))) == Some(true);
        let inner =
            if name == "super" { parent(index, path) } else { child(index, path, name).filter(|_| !is_hidden()) };
        vec![inner.unwrap_or_else(|| module.clone())]
    }

    fn root_module(&self, index: &Index, from: &str, name: &str) -> Option<Module> {
        self.locate(index, from, name).pop()
    }

    fn extending_files<'p>(&self, index: &Index<'p>, from: &str, query: Query) -> Vec<&'p str> {
        let package = index
            .manifests_above(from, "Cargo.toml")
            .next()
            .map(|manifest| manifest.folder.clone())
            .unwrap_or_default();
        let extends = |text: &str| {
            text.lines().any(|line| line.contains("impl") && query.with.iter().any(|name| line.contains(name.as_str())))
        };
        let files = index.search_near(from, &query).into_iter().filter(|path| paths::is_within(path, &package));
        files.filter(|path| index.with_text(path, Language::Rust, extends) == Some(true)).collect()
    }

    fn is_test_module(&self, index: &Index, path: &str) -> bool {
        let is_for_tests = |path: &str, owner: &str| {
            let declaration = format!("mod {};", paths::file_name(children_folder(path)));
            index.files.read(owner).is_ok_and(|source| {
                let mut pairs = source.text.lines().zip(source.text.lines().skip(1));
                pairs.any(|(above, line)| {
                    line.trim_end().ends_with(&declaration)
                        && (above.contains("cfg(test)")
                            || above.contains("cfg(all(test")
                            || above.contains("cfg(any(test"))
                })
            })
        };
        let owner = |path: &String| match parent(index, path) {
            Some(Module::File(owner)) if !matches!(paths::stem(path), "lib" | "main") && *owner != **path => {
                Some(owner.to_string())
            }
            _ => None,
        };
        let chain: Vec<_> =
            std::iter::successors(Some(path.to_owned()), owner).take(path.matches('/').count() + 2).collect();
        chain.windows(2).any(|pair| is_for_tests(&pair[0], &pair[1]))
    }
}

use super::{ModuleSystem, first_file, leading};
use crate::index::{Index, Module};
use crate::paths;

pub struct Files;

const EXTENSIONS: [&str; 8] = ["ts", "tsx", "js", "jsx", "mts", "mjs", "cts", "cjs"];

/// TypeScript imports `a.js` to mean `a.ts`.
fn file_at(index: &Index, path: &str) -> Option<Module> {
    let stem =
        path.rsplit_once('.').filter(|(_, extension)| EXTENSIONS.contains(extension)).map_or(path, |(stem, _)| stem);
    let stems = [stem.to_owned(), paths::join(path, "index")];
    let guesses = stems.iter().flat_map(|stem| EXTENSIONS.map(|extension| format!("{stem}.{extension}")));
    first_file(index, std::iter::once(path.to_owned()).chain(guesses))
}

fn through_aliases(index: &Index, from: &str, specifier: &str) -> Option<Module> {
    let configurations =
        ["tsconfig.json", "jsconfig.json"].into_iter().flat_map(|name| index.manifests_above(from, name));
    let configured =
        configurations.flat_map(|configuration| configuration.aliases.clone()).find_map(|(pattern, target)| {
            let rest = pattern
                .strip_suffix('*')
                .map_or((pattern == specifier).then_some(""), |prefix| specifier.strip_prefix(prefix))?;
            file_at(index, &target.replace('*', rest))
        });
    // Bundlers give these prefixes to the source folder.
    let conventional = || {
        let rest = ["@/", "~/", "$"].iter().find_map(|prefix| specifier.strip_prefix(prefix))?;
        paths::ancestors(from).find_map(|folder| file_at(index, &paths::join(&paths::join(folder, "src"), rest)))
    };
    configured.or_else(conventional)
}

fn in_workspace(index: &Index, from: &str, specifier: &str) -> Option<Module> {
    let (name, inner) = specifier.split_at(Files.package_name(specifier).len());
    let own = index.manifests_above(from, "package.json").next()?;
    let is_linked = own.requirement(name).is_some_and(|range| {
        range == "*" || ["workspace:", "file:", "link:"].iter().any(|kind| range.starts_with(kind))
    });
    let shares_scope = name.starts_with('@') && name.split('/').next() == own.name.split('/').next();
    if !is_linked && !shares_scope {
        return None;
    }
    let manifests = index.files.listing().files.iter().filter(|path| paths::file_name(path) == "package.json");
    let package = manifests.filter_map(|path| index.manifest(path)).find(|package| package.name == name)?;
    ["src", "lib", ""]
        .iter()
        .find_map(|folder| file_at(index, &paths::join(&paths::join(&package.folder, folder), inner)))
}

impl ModuleSystem for Files {
    fn locate(&self, index: &Index, from: &str, specifier: &str) -> Vec<Module> {
        let found = match specifier.starts_with('.') {
            true => file_at(index, &paths::join(paths::parent(from), specifier)),
            false => through_aliases(index, from, specifier).or_else(|| in_workspace(index, from, specifier)),
        };
        found.into_iter().collect()
    }

    fn package_name<'s>(&self, library: &'s str) -> &'s str {
        leading(library, '/', if library.starts_with('@') && !library.starts_with("@/") { 2 } else { 1 })
    }

    fn library_name<'s>(&self, specifier: &'s str) -> &'s str {
        specifier.trim_start_matches("node:").trim_start_matches("npm:")
    }
}

use super::{ModuleSystem, leading};
use crate::index::{Index, Module, Query, Shape};
use crate::language::Language;
use crate::paths;

pub struct Packages;

impl ModuleSystem for Packages {
    fn locate(&self, index: &Index, from: &str, specifier: &str) -> Vec<Module> {
        let mut folders = index.manifests_above(from, "go.mod").filter_map(|manifest| {
            let inside = specifier
                .strip_prefix(manifest.name.as_str())
                .filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
            Some(paths::join(&manifest.folder, inside))
                .filter(|folder| !manifest.name.is_empty() && index.files.is_folder(folder))
        });
        // Without a go.mod, the project is taken to lie at `host/owner/name`.
        let unversioned = || {
            let folder = specifier.splitn(4, '/').nth(3).filter(|folder| index.files.is_folder(folder))?;
            index.manifests_above(from, "go.mod").next().is_none().then(|| folder.to_owned())
        };
        folders.next().or_else(unversioned).map(|folder| Module::Folder(folder.into())).into_iter().collect()
    }

    fn narrow(&self, index: &Index, module: &Module, name: &str) -> Vec<Module> {
        let Module::Folder(folder) = module else { return vec![module.clone()] };
        let declaring = index.search(&Query::new(Language::Go, name, Shape::Declaration).in_folder(folder));
        declaring.iter().map(|&path| Module::File(path.into())).collect()
    }

    fn nests(&self) -> bool {
        false
    }

    fn ambient(&self, _index: &Index, from: &str) -> Vec<Module> {
        vec![Module::Folder(paths::parent(from).into())]
    }

    fn library_name<'s>(&self, specifier: &'s str) -> &'s str {
        let is_version = |last: &str| last.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
        specifier.rsplit_once('/').filter(|(_, last)| is_version(last)).map_or(specifier, |(name, _)| name)
    }

    fn package_name<'s>(&self, library: &'s str) -> &'s str {
        let has_owner =
            matches!(leading(library, '/', 1), "github.com" | "gitlab.com" | "bitbucket.org" | "golang.org");
        leading(library, '/', if has_owner { 3 } else { 2 })
    }

    fn extending_files<'p>(&self, index: &Index<'p>, from: &str, query: Query) -> Vec<&'p str> {
        index.search_near(from, &query.in_folder(paths::parent(from)))
    }

    fn visible_from(&self, from: &str, query: Query) -> Query {
        if query.word.starts_with(char::is_uppercase) { query } else { query.in_folder(paths::parent(from)) }
    }
}

//! The packages and programs of a repository, and which of them each deployment file runs.

use std::collections::{BTreeMap, BTreeSet};

use crate::index::deployment::{self, Scale, Workload};
use crate::index::manifest::manifest_names;
use crate::index::package::Package;
use crate::language::Language;
use crate::models::{Idioms, WORDS, split};
use crate::workspace::Files;
use crate::{parallel, paths};

/// A folder deeper than this is taken for a program only if it has a manifest or an entry file.
const PROGRAM_DEPTH: usize = 2;

pub struct Layout {
    pub packages: Vec<(Language, Package)>,
    /// The folders that hold the entry file of a program, with that file.
    pub programs: BTreeMap<String, String>,
    /// Each with the folders of the program that it runs, if those are known.
    pub workloads: Vec<(Workload, Vec<String>)>,
}

/// The folder of the program that a file starts. In `cmd/shop/`, any Go file does.
fn started_by(path: &str) -> Option<&str> {
    let folder = paths::parent(path);
    let above = paths::file_name(paths::parent(folder));
    let is_a_command = Language::of_path(path).is_some_and(|it| Idioms::of(it).packaging.command_folders.has(above));
    let own = if paths::file_name(folder) == "src" { paths::parent(folder) } else { folder };
    (is_a_command || WORDS.population.entry_files.has(paths::file_name(path))).then_some(own)
}

impl Layout {
    pub fn read(files: &Files) -> Self {
        let listed = &files.listing().files;
        let sources = listed.iter().filter(|path| Language::of_path(path).is_some());
        let direct: BTreeSet<_> = sources.map(|path| paths::parent(path)).collect();
        let code: BTreeSet<_> = direct.iter().flat_map(|&it| paths::ancestors(it).chain([it])).collect();
        let mut packages = Vec::new();
        for language in Language::ALL {
            let manifests = listed.iter().filter(|path| manifest_names(language).contains(&paths::file_name(path)));
            let folders: BTreeSet<_> = manifests.map(|path| paths::parent(path)).collect();
            packages.extend(folders.into_iter().filter_map(|it| Some((language, Package::read(files, it, language)?))));
        }
        let entries = listed.iter().filter_map(|path| Some((started_by(path).filter(|it| code.contains(it))?, path)));
        let programs = entries.map(|(folder, path)| (folder.to_owned(), path.clone())).collect();
        let layout = Self { packages, programs, workloads: Vec::new() };

        let manifests: Vec<_> = listed.iter().filter(|path| deployment::is_manifest(path)).collect();
        let read = |path: &&String| files.read(path).map(|it| deployment::workloads(&it)).unwrap_or_default();
        let found: Vec<_> = parallel::map(files.settings.threads, &manifests, read).into_iter().flatten().collect();
        let names = if found.is_empty() { Vec::new() } else { layout.names(&code) };
        let is_all_there_is = found.iter().all(|workload| workload.scale == Scale::EachNode);
        let mut workloads = Vec::new();
        for workload in found {
            let mut owners = owners(&workload, &names);
            let home = workload.home();
            // An image that names nothing here is someone else's program.
            if owners.is_empty()
                && code.contains(home)
                && (!home.is_empty() || is_all_there_is && !workload.names_an_image)
                && (!workload.names_an_image || layout.is_a_program(home))
            {
                owners.push(home.to_owned());
            }
            workloads.push((workload, owners));
        }
        Self { workloads, ..layout }
    }

    fn is_a_program(&self, folder: &str) -> bool {
        self.programs.contains_key(folder) || self.packages.iter().any(|(_, package)| package.folder == folder)
    }

    /// What a deployment file may call each folder of code.
    fn names<'a>(&'a self, code: &BTreeSet<&'a str>) -> Vec<Name<'a>> {
        let name = |folder: &'a str, name: &str, is_a_program| Name { folder, words: split(name), is_a_program };
        let packages = self.packages.iter().flat_map(|(_, package)| {
            [package.short_name(), paths::file_name(&package.folder)].map(|it| name(&package.folder, it, true))
        });
        let programs = self.programs.keys().map(|folder| name(folder, paths::file_name(folder), true));
        let shallow = code.iter().filter(|folder| folder.matches('/').count() < PROGRAM_DEPTH);
        let shallow = shallow.map(|folder| name(folder, paths::file_name(folder), false));
        packages.chain(programs).chain(shallow).filter(|name| name.words.len() > 1).collect()
    }
}

struct Name<'a> {
    folder: &'a str,
    words: String,
    is_a_program: bool,
}

/// The folders that have a workload's name, or its last words: `agent` for `shop-agent`.
/// One image often holds all of a repository's programs, so the root counts only if no other name fits.
fn owners(workload: &Workload, names: &[Name]) -> Vec<String> {
    let words = &WORDS.population;
    let fitting = |wanted: &String, is_root: bool| {
        let fits = |name: &&Name| {
            let is_telling = name.is_a_program || words.agents.has(&name.words) || words.servers.has(&name.words);
            name.folder.is_empty() == is_root
                && (name.words.replace(' ', "") == wanted.replace(' ', "")
                    || is_telling && !is_root && wanted.ends_with(&name.words))
        };
        let folders: BTreeSet<_> = names.iter().filter(fits).map(|name| name.folder.to_owned()).collect();
        (!folders.is_empty()).then(|| Vec::from_iter(folders))
    };
    let below = workload.names.iter().find_map(|wanted| fitting(wanted, false));
    below.or_else(|| fitting(workload.names.first()?, true)).unwrap_or_default()
}

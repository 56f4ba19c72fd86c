//! What each part of a repository is: a client library, an agent, a page, a command or a server.
//! Code that a client or an agent uses runs wherever that does.

use std::collections::{BTreeMap, VecDeque};

use super::layout::Layout;
use crate::index::deployment::Scale;
use crate::index::package::Package;
use crate::index::{Index, holds_a_package, own_imports};
use crate::language::Language;
use crate::models::{Idioms, Publishing, WORDS};
use crate::paths;
use crate::population::{Basis, Census, Population};
use crate::source::{Evidence, Place, Span};

/// No fleet of agents is deployed by a count this small.
const MOST_REPLICAS_OF_A_SERVICE: u32 = 9;

/// For the code of one language.
#[derive(Default)]
pub struct Parts {
    /// Each holds for everything below its folder, down to the next. `Assumed` marks a server.
    trees: BTreeMap<String, Census>,
    /// Go packages that a client or an agent imports. Each holds for its own folder only.
    imported: BTreeMap<String, Census>,
}

fn is_named_a_server(name: &str) -> bool {
    let words = &WORDS.population;
    words.servers.is_in(name) && !words.clients.is_in(name) && !words.agents.ends(name)
}

fn serves(package: &Package) -> bool {
    package.dependencies.iter().any(|name| WORDS.population.server_packages.has(name))
}

/// The embedded database that is a server's only store.
pub fn only_store(package: &Package) -> Option<&str> {
    let (words, needs) = (&WORDS.population, &package.dependencies);
    let is_alone = serves(package) && !words.shared_stores.is_in_any(needs.iter().map(String::as_str));
    needs.iter().map(String::as_str).find(|name| is_alone && words.embedded_stores.has(name))
}

/// A database's client may still list a framework for its documentation or a widget.
fn runs_outside_a_page(package: &Package) -> bool {
    let is_a_driver = |name: &String| WORDS.reach.server_engines.has(name) || WORDS.reach.systems.is_in(name);
    package.dependencies.iter().any(is_a_driver)
}

fn is_about_other_agents(package: &Package) -> bool {
    let texts = package.dependencies.iter().chain([&package.name, &package.description]);
    WORDS.population.other_agents.is_in_any(texts.map(String::as_str))
        || WORDS.population.not_programs.is_in_any([package.name.as_str(), &package.description])
}

fn is_named_an_agent(name: &str, is_a_program: bool) -> bool {
    WORDS.population.agents.is_in(name) || is_a_program && WORDS.population.agent_programs.ends(name)
}

/// What a package says that it is.
fn by_its_own_account(package: &Package, language: Language) -> Option<Census> {
    let (words, name, description) = (&WORDS.population, package.short_name(), package.description.as_str());
    let because = |basis, at: &str, text| Some(Census::new(basis, package.says(at, text)));
    let mut bundled = package.dependencies.iter().chain(&package.tools);
    let may_be_run = package.has_program || Idioms::of(language).packaging.unmarked_programs;
    let may_be_an_agent = !is_about_other_agents(package);
    let is_a_command = words.commands.is_in(name) || words.commands.is_in(description) && !package.is_packaged;
    match () {
        () if !serves(package)
            && !package.starts_node
            && !runs_outside_a_page(package)
            && let Some(framework) = bundled.find(|it| words.page_packages.has(it)) =>
        {
            because(Basis::Browser, framework, "this package draws pages, and has no server")
        }
        () if is_named_a_server(name) && !words.libraries.is_in(description) => Some(Census::default()),
        () if is_named_an_agent(name, may_be_run) && may_be_an_agent => {
            because(Basis::Agent, name, "is named as an agent")
        }
        () if is_a_command && package.has_program => because(Basis::Script, name, "is a command-line tool"),
        () if words.clients.is_in(name) && (!package.is_private || package.has_program) => {
            because(Basis::Client, name, "is named as a client")
        }
        () if words.on_each_host.is_in(description) && may_be_an_agent && !words.servers.is_in(description) => {
            because(Basis::Agent, description, "is described as running on each host or device")
        }
        () if serves(package) => Some(Census::default()),
        () if words.clients.is_in(description) && !package.is_private => {
            because(Basis::Client, description, "is described as a client, and is not private")
        }
        () => None,
    }
}

impl Parts {
    pub fn of(index: &Index, layout: &Layout, language: Language) -> Self {
        let packages: Vec<_> = layout.packages.iter().filter(|it| it.0 == language).map(|it| &it.1).collect();
        let (mut parts, packaging) = (Self::default(), &Idioms::of(language).packaging);
        parts.add_programs(index, layout, &packages);
        parts.drop_small_fleets(layout);
        parts
            .trees
            .extend(packages.iter().filter_map(|it| Some((it.folder.clone(), by_its_own_account(it, language)?))));
        if packaging.inner_clients {
            parts.drop_inner_clients(&packages);
        }
        parts.add_daemon_sets(layout);
        parts.add_libraries(index, layout, &packages, language);
        match packaging.publishes {
            Publishing::Folders => parts.follow_imports(index, &packages, language),
            Publishing::Packages | Publishing::Repository => parts.follow_dependencies(&packages),
        }
        parts
    }

    pub fn holding(&self, path: &str) -> Option<&Census> {
        let tree = paths::ancestors(path).find_map(|folder| self.trees.get(folder));
        tree.filter(|it| it.basis != Basis::Assumed).or_else(|| self.imported.get(paths::parent(path)))
    }

    /// Programs that have no manifest of their own. A name counts only on a folder that something starts from.
    fn add_programs(&mut self, index: &Index, layout: &Layout, packages: &[&Package]) {
        let words = &WORDS.population;
        let may_be_agents = !packages.iter().any(|it| it.folder.is_empty() && is_about_other_agents(it));
        for (folder, entry) in &layout.programs {
            let name = paths::file_name(folder);
            if is_named_a_server(name) {
                self.trees.insert(folder.clone(), Census::default());
            } else if words.command_endings.iter().any(|ending| name.ends_with(ending)) {
                self.trees.insert(folder.clone(), Census::new(Basis::Script, None));
            } else if is_named_an_agent(name, true) && may_be_agents {
                let start = index.files.read(entry).ok().map(|source| Place::new(&source, Span::at(0)));
                let evidence = start.map(|it| it.says(format!("starts `{name}`, an agent going by its name")));
                self.trees.insert(folder.clone(), Census::new(Basis::Agent, evidence));
            }
        }
        for package in packages.iter().filter(|it| !is_about_other_agents(it)) {
            for (command, module) in package.commands.iter().filter(|(command, _)| words.agents.ends(command)) {
                let file = module.replace('.', "/");
                let own = std::iter::once(file.as_str()).chain(paths::ancestors(&file));
                for (folder, root) in
                    own.filter(|it| words.agents.is_in(paths::file_name(it))).flat_map(|it| [(it, ""), (it, "src")])
                {
                    let evidence = package.says(command, "installs this agent");
                    let folder = paths::join(&paths::join(&package.folder, root), folder);
                    self.trees.insert(folder, Census::new(Basis::Agent, evidence));
                }
            }
        }
    }

    /// A crate that is not made to be published, and that a program here is built from, is that program's own.
    fn drop_inner_clients(&mut self, packages: &[&Package]) {
        let programs: Vec<_> = packages.iter().copied().filter(|it| it.has_program).collect();
        for (used, _) in used_by(&programs, packages, |_| true) {
            if !used.is_packaged && self.trees.get(&used.folder).is_some_and(|it| it.basis == Basis::Client) {
                self.trees.remove(&used.folder);
            }
        }
    }

    /// However its folder is named, what is deployed a few times is no agent.
    fn drop_small_fleets(&mut self, layout: &Layout) {
        let small = layout
            .workloads
            .iter()
            .filter(|it| matches!(it.0.scale, Scale::Single | Scale::Replicas(..=MOST_REPLICAS_OF_A_SERVICE)));
        for owner in small.flat_map(|(_, owners)| owners).filter(|owner| !owner.is_empty()) {
            self.trees.insert(owner.clone(), Census::default());
        }
    }

    fn add_daemon_sets(&mut self, layout: &Layout) {
        let (everywhere, others): (Vec<_>, Vec<_>) =
            layout.workloads.iter().partition(|it| it.0.scale == Scale::EachNode);
        // A DaemonSet may only pull a server's image, or prepare its nodes.
        let is_a_server = |owner: &String| {
            let name = paths::file_name(owner);
            is_named_a_server(name) || !is_named_an_agent(name, true) && others.iter().any(|it| it.1.contains(owner))
        };
        for (workload, owners) in everywhere {
            let census = Census::new(Basis::DaemonSet, [workload.evidence.clone()]);
            self.trees.extend(owners.iter().filter(|it| !is_a_server(it)).map(|owner| (owner.clone(), census.clone())));
        }
    }

    /// Packages that are made to be published, and are no part of a server here.
    fn add_libraries(&mut self, index: &Index, layout: &Layout, packages: &[&Package], language: Language) {
        let packaging = &Idioms::of(language).packaging;
        let is_deployed = |package: &Package| {
            index.files.exists(&paths::join(&package.folder, "Dockerfile"))
                || layout.workloads.iter().any(|(_, owners)| owners.contains(&package.folder))
        };
        let is_a_server = |package: &Package| match self.trees.get(&package.folder) {
            Some(census) => census.basis == Basis::Assumed,
            None => package.has_program && !packaging.libraries_install_commands || is_deployed(package),
        };
        let servers: Vec<_> = packages.iter().copied().filter(|it| is_a_server(it)).collect();
        let in_servers = used_by(&servers, packages, |_| true);
        let mut libraries = Vec::new();
        for &package in packages.iter().filter(|it| !it.is_private && !self.trees.contains_key(&it.folder)) {
            let is_described_so = WORDS.population.libraries.is_in(&package.description);
            let is_one = match packaging.publishes {
                Publishing::Folders => package.is_packaged && is_only_imported(index, layout, package, language),
                Publishing::Repository => package.is_packaged && servers.is_empty() && layout.workloads.is_empty(),
                Publishing::Packages => {
                    (is_described_so || package.is_packaged && !is_a_server(package))
                        && (is_described_so && package.is_packaged
                            || !in_servers.iter().any(|(used, _)| used.folder == package.folder))
                }
            };
            if is_one {
                libraries.push((package.folder.clone(), package.says(&package.name, "is published as a library")));
            } else if package.is_packaged {
                for folder in packaging.client_folders.iter().map(|it| paths::join(&package.folder, it)) {
                    let is_exported = index.files.is_folder(&folder) && !layout.programs.contains_key(&folder);
                    let evidence =
                        package.says(&package.name, format!("exports `{folder}`, a client going by its name"));
                    libraries.extend(is_exported.then_some((folder, evidence)));
                }
            }
        }
        for (folder, evidence) in libraries {
            self.trees.entry(folder).or_insert(Census::new(Basis::Client, evidence));
        }
    }

    fn is_widely_run(&self, folder: &str) -> bool {
        self.trees.get(folder).is_some_and(|it| it.value() == Population::Many)
    }

    fn follow_dependencies(&mut self, packages: &[&Package]) {
        let users: Vec<_> = packages.iter().copied().filter(|it| self.is_widely_run(&it.folder)).collect();
        for (used, user) in used_by(&users, packages, |it| !self.trees.contains_key(&it.folder)) {
            if let Some(census) = self.trees.get(&user.folder) {
                let link = user.says(&used.name, format!("depends on `{}`", used.name));
                self.trees.insert(used.folder.clone(), through(census, link));
            }
        }
    }

    fn follow_imports(&mut self, index: &Index, modules: &[&Package], language: Language) {
        let starts = self.trees.iter().filter(|(folder, _)| !folder.is_empty() && self.is_widely_run(folder));
        let mut pending = VecDeque::new();
        for (start, census) in starts {
            let inside = index.source_folders(language).iter().filter(|it| paths::is_within(it, start));
            pending.extend(inside.map(|folder| (folder.clone(), census.clone())));
        }
        while let Some((folder, census)) = pending.pop_front() {
            for import in own_imports(index, &folder, modules) {
                let imported = import.folder.clone();
                let is_known = self.imported.contains_key(&imported) || self.is_widely_run(&imported);
                // A program may import a server's package for its types alone.
                if !is_known && !imported.split('/').any(is_named_a_server) {
                    let census = through(&census, import.evidence(index));
                    self.imported.insert(imported.clone(), census.clone());
                    pending.push_back((imported, census));
                }
            }
        }
    }
}

/// The census of a part that `user` brings in. It keeps the first reason and the last link.
fn through(user: &Census, link: Option<Evidence>) -> Census {
    Census::new(user.basis, user.evidence.first().cloned().into_iter().chain(link))
}

/// The packages that `starts` depend on, directly or not, each after the one that names it.
fn used_by<'a>(
    starts: &[&'a Package],
    all: &[&'a Package],
    admits: impl Fn(&Package) -> bool,
) -> Vec<(&'a Package, &'a Package)> {
    let mut unused: BTreeMap<_, _> =
        all.iter().filter(|it| !it.name.is_empty() && admits(it)).map(|&it| (it.name.as_str(), it)).collect();
    let (mut pending, mut found) = (VecDeque::from_iter(starts.iter().copied()), Vec::new());
    while let Some(user) = pending.pop_front() {
        for used in user.dependencies.iter().filter_map(|name| unused.remove(name.as_str())) {
            found.push((used, user));
            pending.push_back(used);
        }
    }
    found
}

/// Whether a module's top folder is a package to import, and nothing in the module is deployed.
fn is_only_imported(index: &Index, layout: &Layout, module: &Package, language: Language) -> bool {
    let is_deployed = |(folder, entry): (&String, &String)| {
        let is_own = paths::is_within(folder, &module.folder);
        let name = paths::file_name(folder);
        is_own && (*folder == module.folder || Language::of_path(entry) != Some(language) || is_named_a_server(name))
    };
    holds_a_package(index, &module.folder) && !layout.programs.iter().any(is_deployed)
}

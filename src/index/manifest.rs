//! Manifests and lock files: a package's name, its dependencies' versions, and its import aliases.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock, OnceLock};

use regex::Regex;
use serde::Deserialize;
use serde_json::Value;

use super::{Index, Memo};
use crate::language::Language;
use crate::substring::Substring;
use crate::{limits, paths};

#[derive(Debug, Default)]
pub struct Manifest {
    pub folder: String,
    pub name: String,
    /// Each dependency's version requirement. Go's own version is listed as `go`.
    requirements: BTreeMap<String, String>,
    /// Dependencies that are optional, renamed or lack their default features.
    pub restricted: Vec<String>,
    /// Import patterns, or packages given by path, with the project path that each stands for.
    pub aliases: Vec<(String, String)>,
    /// The requirements that a Cargo workspace lends to its members.
    shared: BTreeMap<String, String>,
}

impl Manifest {
    pub fn dependencies(&self) -> impl Iterator<Item = &str> {
        self.requirements.keys().map(String::as_str)
    }

    pub fn requirement(&self, package: &str) -> Option<&str> {
        self.requirements.get(package).map(String::as_str)
    }
}

#[derive(Default)]
pub(super) struct Manifests {
    parsed: Memo<String, Option<Arc<Manifest>>>,
    versions: Memo<(String, String), Option<Vec<u64>>>,
    folders: [OnceLock<Vec<String>>; Language::ALL.len()],
}

const INHERITED: &str = "workspace";

fn entries(table: &Value) -> impl Iterator<Item = (&String, &Value)> {
    table.as_object().into_iter().flatten()
}

pub(super) fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

fn cargo(folder: &str, file: &Value) -> Manifest {
    let requirement = |(name, entry): (&String, &Value)| {
        let inherits = entry[INHERITED] == true;
        (name.clone(), if inherits { INHERITED.into() } else { text(entry.get("version").unwrap_or(entry)) })
    };
    let (own, shared) = (&file["dependencies"], &file["workspace"]["dependencies"]);
    let all = || entries(own).chain(entries(shared));
    let is_restricted = |entry: &Value| {
        entry["optional"] == true
            || entry["default-features"] == false
            || entry["default_features"] == false
            || entry.get("package").is_some()
    };
    Manifest {
        name: text(&file["package"]["name"]),
        requirements: entries(own).map(requirement).collect(),
        shared: entries(shared).map(requirement).collect(),
        restricted: all().filter(|(_, entry)| is_restricted(entry)).map(|(name, _)| name.clone()).collect(),
        aliases: all()
            .filter_map(|(name, entry)| Some((name.clone(), paths::join(folder, entry["path"].as_str()?))))
            .collect(),
        ..Manifest::default()
    }
}

fn npm(file: &Value) -> Manifest {
    let tables = ["devDependencies", "peerDependencies", "dependencies"].map(|table| &file[table]);
    let requirements = tables.into_iter().flat_map(entries).map(|(name, range)| (name.clone(), text(range))).collect();
    Manifest { name: text(&file["name"]), requirements, ..Manifest::default() }
}

pub(super) fn go_directive<'t>(file: &'t str, name: &str) -> &'t str {
    let value = file.lines().find_map(|line| line.trim().strip_prefix(name)?.split_whitespace().next());
    value.unwrap_or_default().trim_matches('"')
}

fn go(file: &str) -> Manifest {
    let requirements = [("go".to_owned(), go_directive(file, "go ").to_owned())].into();
    Manifest { name: go_directive(file, "module").to_owned(), requirements, ..Manifest::default() }
}

/// The numbers at the start of a version or requirement.
fn numbers(version: &str) -> Option<Vec<u64>> {
    let digits = version.trim_start_matches(['^', '~', '=', 'v', ' ']);
    Some(digits.split(['.', '-', ',', ' ']).map_while(|part| part.parse().ok()).collect::<Vec<_>>())
        .filter(|parts| !parts.is_empty())
}

/// Lock and requirements files all put a version shortly after the name.
static PINNED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"^(?:": \{\s*"version": "|"\r?\nversion = "|@[^\n]*:\r?\n\s+version:? "?|(?:\[[a-z, ]*\])? ?[=~]= ?|@)([0-9]+\.[0-9.]+)"#).expect("valid")
});

pub fn manifest_names(language: Language) -> &'static [&'static str] {
    match language {
        Language::Rust => &["Cargo.toml"],
        Language::JavaScript => &["package.json"],
        Language::Go => &["go.mod"],
        Language::Python => &["pyproject.toml", "setup.py", "setup.cfg"],
        Language::Java => &["pom.xml", "build.gradle", "build.gradle.kts"],
    }
}

fn lock_files(language: Language) -> &'static [&'static str] {
    match language {
        Language::JavaScript => &["package-lock.json", "yarn.lock", "pnpm-lock.yaml"],
        Language::Python => &["uv.lock", "poetry.lock", "pdm.lock", "requirements.txt", "pyproject.toml"],
        Language::Rust | Language::Java | Language::Go => &[],
    }
}

impl<'p> Index<'p> {
    pub fn manifest(&self, path: &str) -> Option<Arc<Manifest>> {
        self.manifests.parsed.get(&path.to_owned(), || {
            let folder = paths::parent(path);
            let manifest = match paths::file_name(path) {
                "Cargo.toml" => cargo(folder, &toml::from_str(self.files.read(path).ok()?.body()).ok()?),
                "package.json" => npm(&serde_json::from_str(self.files.read(path).ok()?.body()).ok()?),
                "go.mod" => go(self.files.read(path).ok()?.body()),
                _ => Manifest { aliases: self.typescript_aliases(path), ..Manifest::default() },
            };
            Some(Arc::new(Manifest { folder: folder.to_owned(), ..manifest }))
        })
    }

    /// The manifests of this name in the folders above a file, nearest first.
    pub fn manifests_above(&self, path: &str, name: &str) -> impl Iterator<Item = Arc<Manifest>> {
        let candidates = paths::ancestors(path).map(move |folder| paths::join(folder, name));
        candidates.filter(|path| self.files.exists(path)).filter_map(|path| self.manifest(&path))
    }

    /// The folder of the nearest manifest above a file; empty if there is none.
    pub fn package_folder<'f>(&self, path: &'f str, language: Language) -> &'f str {
        let has_manifest =
            |folder: &&str| manifest_names(language).iter().any(|name| self.files.exists(&paths::join(folder, name)));
        paths::ancestors(path).find(has_manifest).unwrap_or_default()
    }

    fn typescript_aliases(&self, path: &str) -> Vec<(String, String)> {
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        struct Options {
            base_url: Option<String>,
            paths: BTreeMap<String, Vec<String>>,
        }
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        struct Configuration {
            compiler_options: Options,
            extends: Value,
        }
        let read = |path: String| {
            let source = self
                .files
                .read(&path)
                .ok()
                .filter(|source| source.text.matches(['{', '[']).count() < limits::NESTING)?;
            Some((json5::from_str::<Configuration>(source.body()).ok()?, paths::parent(&path).to_owned()))
        };
        let extended = |(configuration, folder): &(Configuration, String)| {
            let name = configuration.extends.as_str().or(configuration.extends[0].as_str())?;
            read(format!("{}.json", paths::join(folder, name.trim_end_matches(".json"))))
        };
        let mut aliases = Vec::new();
        for (configuration, folder) in
            std::iter::successors(read(path.to_owned()), extended).take(limits::EXTENDED_CONFIGURATIONS)
        {
            let Options { base_url, paths: patterns } = configuration.compiler_options;
            let base = paths::join(&folder, base_url.as_deref().unwrap_or_default());
            aliases.extend(patterns.iter().flat_map(|(pattern, targets)| {
                targets.iter().map(|target| (pattern.clone(), paths::join(&base, target)))
            }));
            aliases.extend(base_url.map(|_| ("*".to_owned(), paths::join(&base, "*"))));
        }
        aliases
    }

    /// The version of a dependency that the package around `path` uses, if its files pin one.
    pub fn version(&self, path: &str, language: Language, package: &str) -> Option<Vec<u64>> {
        self.manifests.versions.get(&(paths::parent(path).to_owned(), package.to_owned()), || {
            let declared = self.declared_version(path, language, package);
            // A lock file may hold several versions, of which the manifest says which is the project's own.
            let fits = |locked: &Vec<u64>| declared.as_ref().is_none_or(|declared| declared[0] == locked[0]);
            self.locked_versions(path, language, package).into_iter().find(fits).or(declared)
        })
    }

    fn declared_version(&self, path: &str, language: Language, package: &str) -> Option<Vec<u64>> {
        let name = match language {
            Language::Rust => "Cargo.toml",
            Language::JavaScript => "package.json",
            Language::Go => "go.mod",
            Language::Python | Language::Java => return None,
        };
        let mut manifests =
            self.manifests_above(path, name).take(if language == Language::JavaScript { usize::MAX } else { 1 });
        match manifests.find_map(|manifest| manifest.requirement(package).map(str::to_owned))?.as_str() {
            INHERITED => self.manifests_above(path, name).find_map(|manifest| numbers(manifest.shared.get(package)?)),
            requirement => numbers(requirement),
        }
    }

    fn locked_versions(&self, path: &str, language: Language, package: &str) -> Vec<Vec<u64>> {
        let candidates =
            paths::ancestors(path).flat_map(|folder| lock_files(language).iter().map(|name| paths::join(folder, name)));
        let mut versions = Vec::new();
        for source in candidates.filter(|path| self.files.exists(path)).filter_map(|path| self.files.read(&path).ok()) {
            for (at, _) in source.text.match_indices(package) {
                let before = source.text.substring(..at);
                if before.is_empty() || before.ends_with(['"', '\n', ' ', '\'']) || before.ends_with("\"node_modules/")
                {
                    versions.extend(
                        PINNED
                            .captures(source.text.substring(at + package.len()..))
                            .and_then(|found| numbers(&found[1])),
                    );
                }
            }
        }
        versions
    }

    /// The folders that hold files of a language, sorted.
    pub fn source_folders(&self, language: Language) -> &[String] {
        self.manifests.folders[language as usize].get_or_init(|| {
            let files = self.files.listing().files.iter().filter(|path| Language::of_path(path) == Some(language));
            files
                .map(|path| paths::parent(path).to_owned())
                .collect::<std::collections::BTreeSet<_>>()
                .into_iter()
                .collect()
        })
    }
}

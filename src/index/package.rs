//! What a package's manifest says of it, in the same terms for every language.

use std::sync::{Arc, LazyLock};

use regex::Regex;
use serde_json::Value;

use super::manifest::{go_directive, manifest_names, text};
use crate::language::Language;
use crate::paths;
use crate::source::{Evidence, Place, Source, Span};
use crate::workspace::Files;

#[derive(Debug, Default)]
pub struct Package {
    pub folder: String,
    pub name: String,
    pub description: String,
    /// What it needs when it runs.
    pub dependencies: Vec<String>,
    /// What only its build needs, which includes whatever is bundled into a page.
    pub tools: Vec<String>,
    pub is_private: bool,
    /// It has what a registry asks of a library: a list of files, a licence, classifiers.
    pub is_packaged: bool,
    /// It builds something to run.
    pub has_program: bool,
    /// It is started with Node.js, and so is more than a page.
    pub starts_node: bool,
    /// The commands that it installs, each with the module that holds it.
    pub commands: Vec<(String, String)>,
    source: Option<Arc<Source>>,
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

fn keys(table: &Value) -> Vec<String> {
    table.as_object().into_iter().flat_map(|table| table.keys().cloned()).collect()
}

/// `requests` from `requests[socks]>=2`.
fn requirement(line: &str) -> String {
    line.trim().chars().take_while(|&c| c.is_ascii_alphanumeric() || "-_.".contains(c)).collect()
}

fn between<'t>(text: &'t str, open: &str, close: &str) -> Option<&'t str> {
    Some(text.split_once(open)?.1.split_once(close)?.0.trim())
}

impl Package {
    /// The package of a folder. Of several manifests there, the first that gives a name counts.
    pub fn read(files: &Files, folder: &str, language: Language) -> Option<Self> {
        let manifests = manifest_names(language).iter().map(|name| paths::join(folder, name));
        let sources = manifests.filter(|path| files.exists(path)).filter_map(|path| files.read(&path).ok());
        let mut package = sources.filter_map(Self::parse).min_by_key(|package| package.name.is_empty())?;
        let beside = |name| paths::join(folder, name);
        match language {
            Language::Rust => package.has_program |= files.exists(&beside("src/main.rs")),
            Language::Python if let Ok(listed) = files.read(&beside("requirements.txt")) => {
                package.dependencies.extend(listed.body().lines().map(requirement));
            }
            _ => {}
        }
        Some(package)
    }

    fn parse(source: Arc<Source>) -> Option<Self> {
        let (body, folder) = (source.body(), paths::parent(&source.path));
        let package = match paths::file_name(&source.path) {
            "package.json" => npm(&serde_json::from_str(body).ok()?),
            "Cargo.toml" => cargo(&toml::from_str(body).ok()?),
            "pyproject.toml" => pyproject(&toml::from_str(body).ok()?),
            "setup.py" => setuptools(body.rsplit_once("setup(")?.1, body),
            "setup.cfg" => setuptools(body, body),
            "pom.xml" => maven(body),
            "go.mod" => go(body),
            _ => gradle(body, paths::file_name(folder)),
        };
        Some(Self { folder: folder.to_owned(), source: Some(source), ..package })
    }

    /// Its name without a scope, a host or a version.
    pub fn short_name(&self) -> &str {
        let is_version = |part: &&str| part.strip_prefix('v').is_some_and(|rest| rest.parse::<u32>().is_ok());
        self.name.rsplit('/').find(|part| !is_version(part)).unwrap_or_default()
    }

    /// Evidence at the place where the manifest has `words`, or else at its start.
    pub fn says(&self, words: &str, text: impl Into<String>) -> Option<Evidence> {
        let source = self.source.as_ref()?;
        let words = words.lines().next().unwrap_or_default();
        let span = source.text.find(words).map_or(Span::at(0), |at| (at..at + words.len()).into());
        Some(Place::new(source, span).says(text))
    }
}

fn npm(file: &Value) -> Package {
    let has = |key: &&str| !file[*key].is_null();
    let start = text(&file["scripts"]["start"]);
    let is_imported = ["main", "exports", "module"].iter().any(has);
    Package {
        name: text(&file["name"]),
        description: text(&file["description"]),
        dependencies: keys(&file["dependencies"]),
        tools: [keys(&file["devDependencies"]), keys(&file["peerDependencies"])].concat(),
        is_private: file["private"] == true || file["private"] == "true",
        is_packaged: is_imported && ["exports", "files", "types", "typings", "publishConfig"].iter().any(has),
        starts_node: has(&"bin")
            || start.split_whitespace().any(|word| ["node", "ts-node", "tsx", "nodemon"].contains(&word)),
        has_program: has(&"bin") || !is_imported && !start.is_empty(),
        ..Package::default()
    }
}

fn cargo(file: &Value) -> Package {
    let package = &file["package"];
    let has = |key: &str| !package[key].is_null();
    Package {
        name: text(&package["name"]),
        description: text(&package["description"]),
        dependencies: keys(&file["dependencies"]),
        is_private: package["publish"] == false,
        is_packaged: has("description") && (has("license") || has("license-file")),
        has_program: file["bin"].is_array(),
        ..Package::default()
    }
}

fn pyproject(file: &Value) -> Package {
    let poetry = &file["tool"]["poetry"];
    let project = if file["project"]["name"].is_string() { &file["project"] } else { poetry };
    let strings = |list: &Value| Vec::from_iter(list.as_array().into_iter().flatten().map(text));
    let (classifiers, listed) = (strings(&project["classifiers"]), strings(&project["dependencies"]));
    let scripts = project["scripts"].as_object().into_iter().flatten();
    let commands: Vec<_> = scripts.map(|(name, entry)| (name.clone(), requirement(&text(entry)))).collect();
    Package {
        name: text(&project["name"]),
        description: text(&project["description"]),
        dependencies: listed.iter().map(|line| requirement(line)).chain(keys(&poetry["dependencies"])).collect(),
        is_private: poetry["package-mode"] == false || classifiers.iter().any(|it| it.starts_with("Private ::")),
        is_packaged: !classifiers.is_empty(),
        has_program: !commands.is_empty(),
        commands,
        ..Package::default()
    }
}

/// `own` is the part that describes the package, since `setup.py` may describe build commands first.
fn setuptools(own: &str, whole: &str) -> Package {
    static FIELD: LazyLock<Regex> =
        LazyLock::new(|| regex(r#"(?:^|[ \t\n,])(name|description|summary)[ \t]*=[ \t]*["']?([^"'\r\n]*)"#));
    static COMMAND: LazyLock<Regex> = LazyLock::new(|| regex(r"([a-zA-Z0-9_-]+) *= *([a-zA-Z0-9_.]+):[a-z_]"));
    let field = |keys: &[&str]| FIELD.captures_iter(own).find(|it| keys.contains(&&it[1])).map(|it| it[2].to_owned());
    let required = own.split_once("install_requires").map_or("", |(_, rest)| rest);
    let required = required.split("extras_require").next().unwrap_or_default();
    let commands: Vec<_> = COMMAND.captures_iter(own).map(|it| (it[1].to_owned(), it[2].to_owned())).collect();
    Package {
        name: field(&["name"]).unwrap_or_default(),
        description: field(&["description", "summary"]).unwrap_or_default(),
        dependencies: required.split(['"', '\'', '\n']).map(requirement).collect(),
        is_private: whole.contains("Private ::"),
        is_packaged: whole.contains("Programming Language ::"),
        has_program: !commands.is_empty(),
        commands,
        ..Package::default()
    }
}

fn maven(file: &str) -> Package {
    // A POM names its parent first, and its dependencies and plugins last.
    let own = file.split_once("</parent>").map_or(file, |(_, rest)| rest);
    let head = ["<dependenc", "<build>"].iter().fold(own, |head, end| head.split(end).next().unwrap_or(head));
    let used = own.rsplit("</dependencyManagement>").next().unwrap_or(own).split("<dependency>").skip(1);
    let used = used.filter_map(|it| it.split("</dependency>").next()).filter(|it| !it.contains("<scope>test"));
    let artifact = |part| between(part, "<artifactId>", "<").map(str::to_owned);
    Package {
        name: artifact(head).unwrap_or_default(),
        description: between(head, "<description>", "<").unwrap_or_default().to_owned(),
        dependencies: used.filter_map(artifact).collect(),
        is_private: file.contains("deploy.skip>true"),
        is_packaged: file.contains("<scm>") && file.contains("<licenses>"),
        has_program: ["<mainClass>", "spring-boot-maven-plugin", "<packaging>war"].iter().any(|it| file.contains(it)),
        ..Package::default()
    }
}

/// A Gradle module takes the name of its folder.
fn gradle(file: &str, folder: &str) -> Package {
    static USED: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r#"(?m)^[ \t]*(?:api|implementation|compile|runtimeOnly)[ (][^\n:]*(?:path: *["'])?(?::[^\n:"']*)*?:([a-zA-Z][^\n:"']*)(?::[^a-zA-Z\n][^\n]*|["'])"#,
        )
    });
    static DESCRIPTION: LazyLock<Regex> = LazyLock::new(|| regex(r#"(?m)^description *=? *["']([^"'\n]*)"#));
    Package {
        name: folder.to_owned(),
        description: DESCRIPTION.captures(file).map(|it| it[1].to_owned()).unwrap_or_default(),
        dependencies: USED.captures_iter(file).map(|it| it[1].to_owned()).collect(),
        is_packaged: ["maven-publish", "maven.publish", "nexus", "publish.gradle", "publishing.gradle"]
            .iter()
            .any(|it| file.contains(it)),
        has_program: ["mainClass", "bootJar", "'application'", "\"application\""].iter().any(|it| file.contains(it)),
        ..Package::default()
    }
}

/// A module is published by having a path that can be fetched.
fn go(file: &str) -> Package {
    let name = go_directive(file, "module").to_owned();
    let is_fetched = name.split_once('/').is_some_and(|(host, _)| host.contains('.') && !host.starts_with("example."));
    Package { name, is_packaged: is_fetched, ..Package::default() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_manifest_gives_its_own_name_and_what_it_needs_to_run() {
        let pom = "<parent><artifactId>all</artifactId></parent><artifactId>shop</artifactId>\
            <dependency><artifactId>core</artifactId></dependency>\
            <dependency><artifactId>junit</artifactId><scope>test</scope></dependency>";
        for (path, text) in [
            ("package.json", r#"{"name": "@a/shop", "dependencies": {"core": "1"}, "devDependencies": {"x": "1"}}"#),
            ("Cargo.toml", "[package]\r\nname = \"shop\"\r\n[dependencies]\r\ncore = \"1\"\r\n"),
            ("pyproject.toml", "[project]\nname = \"shop\"\ndependencies = [\"core[a]>=1\"]"),
            ("setup.py", "class Css:\n    name = 'styles'\nsetup(name='shop', install_requires=['core>=1'])"),
            ("pom.xml", pom),
            ("shop/build.gradle", "  api project(':lib:core')\n  testImplementation 'a:junit:4'\n"),
            ("shop/build.gradle.kts", "  implementation(\"org.a:core:1.2\")\n"),
        ] {
            let mut package = Package::parse(Source::sample(path, text)).unwrap();
            package.dependencies.retain(|name| !name.is_empty());
            assert_eq!((package.short_name(), package.dependencies.join(" ").as_str()), ("shop", "core"), "{path}");
        }
    }
}

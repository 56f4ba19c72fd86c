//! Packages that call themselves a client. Everyone who installs one joins the same fleet.

use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::{Clue, Kind, USERS_OF_A_CLIENT};
use crate::paths;
use crate::source::{Place, Source, Span};

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

/// A name or a description, in JSON, TOML, INI, Python, XML or `go.mod`.
static IDENTITY: LazyLock<Regex> = LazyLock::new(|| {
    regex(r#"(?m)^[ \t]*["<]?(?<key>name|description|artifactId|module)(?:"?[ \t]*[:=]|[> ])[ \t]*(?<value>.+)"#)
});
static CLIENT: LazyLock<Regex> = LazyLock::new(|| regex(r"(?i)(?:\b|_)(?:client|sdk|driver|agent)(?:\b|_)"));
static UNPUBLISHED: LazyLock<Regex> = LazyLock::new(|| {
    regex(r#""private"\s*:\s*true|publish\s*=\s*false|package-mode\s*=\s*false|Private ::|deploy\.skip>true"#)
});

pub fn is_manifest(path: &str) -> bool {
    matches!(
        paths::file_name(path),
        "package.json"
            | "Cargo.toml"
            | "pyproject.toml"
            | "setup.py"
            | "setup.cfg"
            | "pom.xml"
            | "build.gradle"
            | "build.gradle.kts"
            | "go.mod"
    )
}

pub fn clues(source: &Arc<Source>) -> Vec<Clue> {
    let place = calls_itself_a_client(source).filter(|_| !UNPUBLISHED.is_match(source.body()));
    Vec::from_iter(place.map(|span| Clue {
        kind: Kind::Client,
        size: USERS_OF_A_CLIENT,
        evidence: Place::new(source, span).says("this package calls itself a client, and is not private"),
    }))
}

fn calls_itself_a_client(source: &Source) -> Option<Span> {
    let text = source.body();
    // A Gradle module takes the name of its folder.
    if paths::file_name(&source.path).starts_with("build.gradle") {
        return CLIENT.is_match(paths::file_name(paths::parent(&source.path))).then(|| source.span_of(text));
    }
    // A POM names its parent first, and `setup.py` may describe build commands. Later names are not its own either.
    let own = match paths::file_name(&source.path) {
        "setup.py" => text.rsplit_once("setup(")?.1,
        _ => text.split_once("</parent>").map_or(text, |(_, rest)| rest),
    };
    let first = |key: &&str| IDENTITY.captures_iter(own).find(|found| &found["key"] == *key)?.name("value");
    // In a POM, a module is one of its parts.
    let name = if paths::file_name(&source.path) == "go.mod" { "module" } else { "name" };
    let keys = [name, "artifactId", "description"];
    let mut values = keys.iter().filter_map(first);
    values.find(|value| CLIENT.is_match(value.as_str())).map(|value| source.span_of(value.as_str()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_published_package_that_calls_itself_a_client_counts() {
        for (path, text, expected) in [
            ("package.json", "{\n  \"name\": \"shop-client\"\n}", true),
            ("package.json", "{\n  \"name\": \"shop-client\",\n  \"private\": true\n}", false),
            ("setup.py", "setup(\n    name='shop',\n    description='The Shop SDK',\n)", true),
            ("setup.py", "class Css:\n    description = 'client styles'\nsetup(\n    name='shop',\n)", false),
            ("go.mod", "module example.com/shop/agent\n", true),
            ("pom.xml", "<parent>\n<artifactId>a</artifactId>\n</parent>\n<artifactId>a-client</artifactId>", true),
            ("pom.xml", "<artifactId>shop</artifactId>\n<dependency>\n<artifactId>http-client</artifactId>", false),
            ("pom.xml", "<artifactId>shop</artifactId>\n<modules>\n<module>client</module>", false),
            ("shop-client/build.gradle.kts", "plugins {}", true),
            ("Cargo.toml", "[package]\nname = \"clientele\"\n", false),
        ] {
            assert_eq!(!clues(&Source::sample(path, text)).is_empty(), expected, "{text}");
        }
    }
}

//! Packages that call themselves a client. Everyone who installs one joins the same fleet.

use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::{Clue, Kind, USERS_OF_A_CLIENT};
use crate::paths;
use crate::source::{Place, Source};

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

/// A name or a description, in JSON, TOML, INI, Python, XML, Gradle or `go.mod`.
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
            | "go.mod"
    )
}

pub fn clues(source: &Arc<Source>) -> Vec<Clue> {
    let text = source.body();
    if UNPUBLISHED.is_match(text) {
        return Vec::new();
    }
    // A POM names its parent before itself. Later names, in any manifest, are those of other things.
    let own = text.split_once("</parent>").map_or(text, |(_, rest)| rest);
    let first = |key: &&str| IDENTITY.captures_iter(own).find(|found| &found["key"] == *key)?.name("value");
    let mut values = ["name", "artifactId", "module", "description"].iter().filter_map(first);
    Vec::from_iter(values.find(|value| CLIENT.is_match(value.as_str())).map(|value| Clue {
        kind: Kind::Client,
        size: USERS_OF_A_CLIENT,
        evidence: Place::new(source, source.span_of(value.as_str())).says("this package is published as a client"),
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_published_package_that_calls_itself_a_client_counts() {
        for (text, expected) in [
            ("{\n  \"name\": \"shop-client\"\n}", true),
            ("setup(\n    name='shop',\n    description='The Shop SDK',\n)", true),
            ("module example.com/shop/agent\n", true),
            ("<parent>\n<artifactId>shop</artifactId>\n</parent>\n<artifactId>shop-client</artifactId>", true),
            ("{\n  \"name\": \"shop-client\",\n  \"private\": true\n}", false),
            ("<artifactId>shop</artifactId>\n<dependency>\n<artifactId>http-client</artifactId>", false),
            ("[package]\nname = \"clientele\"\n", false),
        ] {
            assert_eq!(!clues(&Source::sample("manifest", text)).is_empty(), expected, "{text}");
        }
    }
}

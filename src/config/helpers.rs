//! The `[fix.helper]` table.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, de};

use crate::language::Language;
use crate::settings::Helper;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Helpers {
    /// As in `shop::timing::jitter`.
    #[serde(deserialize_with = "rust")]
    #[schemars(with = "Option<String>", skip_serializing)]
    rust: Option<Helper>,
    /// As in `shop.timing.jitter`.
    #[serde(deserialize_with = "dotted")]
    #[schemars(with = "Option<String>", skip_serializing)]
    python: Option<Helper>,
    /// As in `./src/timing.js#jitter`, from the project's root, or `@shop/timing#jitter`. For TypeScript too.
    #[serde(deserialize_with = "javascript")]
    #[schemars(with = "Option<String>", skip_serializing)]
    javascript: Option<Helper>,
    /// As in `com.shop.Timing.jitter`.
    #[serde(deserialize_with = "dotted")]
    #[schemars(with = "Option<String>", skip_serializing)]
    java: Option<Helper>,
    /// As in `example.com/shop/timing.Jitter`.
    #[serde(deserialize_with = "go")]
    #[schemars(with = "Option<String>", skip_serializing)]
    go: Option<Helper>,
}

impl Helpers {
    pub fn beneath(self, upper: Self) -> Self {
        Self {
            rust: upper.rust.or(self.rust),
            python: upper.python.or(self.python),
            javascript: upper.javascript.or(self.javascript),
            java: upper.java.or(self.java),
            go: upper.go.or(self.go),
        }
    }

    pub fn by_language(&self) -> BTreeMap<Language, Helper> {
        let all = [
            (Language::Rust, &self.rust),
            (Language::Python, &self.python),
            (Language::JavaScript, &self.javascript),
            (Language::Java, &self.java),
            (Language::Go, &self.go),
        ];
        all.into_iter().filter_map(|(language, helper)| Some((language, helper.clone()?))).collect()
    }
}

/// The text goes into source code, so the module may hold only `marks` besides the letters of a name.
fn parse<E: de::Error>(text: &str, separator: &str, marks: &str, example: &str) -> Result<Option<Helper>, E> {
    let is_made_of = |part: &str, marks: &str| {
        !part.is_empty() && part.chars().all(|it| it.is_ascii_alphanumeric() || it == '_' || marks.contains(it))
    };
    match text.rsplit_once(separator).filter(|(module, name)| is_made_of(module, marks) && is_made_of(name, "")) {
        Some((module, name)) => Ok(Some(Helper { module: module.to_owned(), name: name.to_owned() })),
        None => Err(E::custom(format!("write the helper's whole path, as in `{example}`"))),
    }
}

fn rust<'de, D: Deserializer<'de>>(text: D) -> Result<Option<Helper>, D::Error> {
    parse(&String::deserialize(text)?, "::", ":", "shop::timing::jitter")
}

fn dotted<'de, D: Deserializer<'de>>(text: D) -> Result<Option<Helper>, D::Error> {
    parse(&String::deserialize(text)?, ".", ".", "shop.timing.jitter")
}

fn javascript<'de, D: Deserializer<'de>>(text: D) -> Result<Option<Helper>, D::Error> {
    parse(&String::deserialize(text)?, "#", "./@~#$-", "./src/timing.js#jitter")
}

fn go<'de, D: Deserializer<'de>>(text: D) -> Result<Option<Helper>, D::Error> {
    parse(&String::deserialize(text)?, ".", "./~-", "example.com/shop/timing.Jitter")
}

//! `jitterlint.toml`. The doc comments on these types are the descriptions in the JSON Schema.

mod helpers;
mod layers;
mod load;
mod pattern;
mod rule_id;
mod text;
mod written;

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, de};

pub use self::load::load;
pub use self::pattern::Pattern;
pub use self::rule_id::RuleId;
pub use self::written::ModelPath;
use crate::finding::Severity;
use crate::language::Language;
use crate::models::{ModelFile, Models};
use crate::population::{Population, Priority};
use crate::settings::{BackoffJitter, FixSettings, Settings, Stated};
use crate::source::Source;

/// The configuration of jitterlint, read from `jitterlint.toml` at the project's root or in a service's folder.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(title = "jitterlint.toml")]
pub struct Config {
    /// A shared file to start from, relative to this one. Its lists are added to, and its other values replaced.
    #[schemars(with = "Option<PathBuf>")]
    extends: Option<toml::Spanned<PathBuf>>,
    /// Run only these rules. By default, all run.
    pub select: Option<Vec<RuleId>>,
    /// Do not run these rules.
    #[serde(default)]
    pub ignore: Vec<RuleId>,
    /// A severity for each rule that should not have its own. Notes stay notes.
    #[serde(default)]
    pub severity: BTreeMap<RuleId, Severity>,
    /// Files and folders to skip, on top of tests, examples, vendored and generated code.
    #[serde(default)]
    pub exclude: Vec<Pattern>,
    /// Code that never runs as a fleet. Its findings are notes.
    #[serde(default)]
    pub single_instance: Vec<Pattern>,
    /// Show findings of this severity and above. By default, warnings and errors.
    pub min_severity: Option<Severity>,
    /// Report and fix only findings of this priority and above. By default, all.
    pub min_priority: Option<Priority>,
    /// Fail on findings of this severity and above. By default, warnings and errors.
    pub fail_on: Option<Severity>,
    /// Fail on problems too, such as a file that cannot be parsed or an unused suppression.
    pub strict: Option<bool>,
    /// The baseline file, relative to this file. Findings that it lists are not reported.
    pub baseline: Option<PathBuf>,
    /// Other rules, severities and populations for some paths. Later overrides win.
    #[serde(default)]
    pub overrides: Vec<Override>,
    /// The jitter that fixes add.
    fix: Option<FixTable>,
    /// The project's own wrappers, clients and jitter helpers, by language.
    models: Option<ModelTables>,
    #[serde(skip)]
    pub origins: Vec<Origin>,
}

/// A file that settings were read from.
#[derive(Clone, Debug)]
pub struct Origin {
    /// Its path is relative to the working directory.
    pub source: Arc<Source>,
    /// It was reached through `extends`.
    pub is_shared: bool,
    changes_analysis: bool,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Override {
    /// The files and folders that this applies to.
    pub paths: Vec<Pattern>,
    /// Run only these rules here.
    pub select: Option<Vec<RuleId>>,
    /// Do not run these rules here.
    #[serde(default)]
    pub ignore: Vec<RuleId>,
    /// The severity of each of these rules here.
    #[serde(default)]
    pub severity: BTreeMap<RuleId, Severity>,
    /// How many copies of this code call one target. By default, what `fleet` or the repository shows.
    pub population: Option<Population>,
    /// How many instances run this code. With no `population`, 1 means one, and 100 or more means many.
    pub fleet: Option<NonZeroU32>,
}

impl Override {
    fn stated(&self) -> Option<Result<Stated, globset::Error>> {
        let fleet = self.fleet.map(u32::from);
        let population = self.population.or(fleet.map(Population::of_fleet))?;
        Some(Pattern::named_and_below(&self.paths).map(|paths| Stated { paths, population, fleet }))
    }
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct FixTable {
    /// The jitter for a growing backoff. By default, full.
    backoff: Option<BackoffJitter>,
    /// How far a period or TTL may stray either way, as a fraction. By default, 0.15.
    #[serde(default, deserialize_with = "spread")]
    #[schemars(range(min = LEAST_SPREAD, max = MOST_SPREAD))]
    spread: Option<f64>,
    /// The project's own jitter helper, by language. Fixes call it as `helper(delay, low, high)`.
    #[serde(default)]
    helper: helpers::Helpers,
}

/// Any narrower, and `weak-jitter` would report the fix.
const LEAST_SPREAD: f64 = 0.01;
const MOST_SPREAD: f64 = 0.9;

fn spread<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f64>, D::Error> {
    match f64::deserialize(deserializer)? {
        spread @ LEAST_SPREAD..=MOST_SPREAD => Ok(Some(spread)),
        _ => Err(de::Error::custom(format!("the spread must be a fraction from {LEAST_SPREAD} to {MOST_SPREAD}"))),
    }
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ModelTables {
    rust: Option<ModelFile>,
    python: Option<ModelFile>,
    /// For TypeScript too.
    javascript: Option<ModelFile>,
    java: Option<ModelFile>,
    go: Option<ModelFile>,
}

impl Config {
    /// What the scan is told, before any flags.
    pub fn settings(&self) -> Result<Settings, globset::Error> {
        let ModelTables { rust, python, javascript, java, go } = self.models.clone().unwrap_or_default();
        let tables = [
            (Language::Rust, rust),
            (Language::Python, python),
            (Language::JavaScript, javascript),
            (Language::Java, java),
            (Language::Go, go),
        ];
        let (fix, usual) = (self.fix.clone().unwrap_or_default(), FixSettings::default());
        Ok(Settings {
            exclude: Pattern::named(&self.exclude)?,
            single_instance: Pattern::named_and_below(&self.single_instance)?,
            stated: self.overrides.iter().filter_map(Override::stated).collect::<Result<_, _>>()?,
            models: Models::with(tables.into_iter().filter_map(|(language, table)| Some((language, table?)))),
            strict: self.strict.unwrap_or(false),
            fix: FixSettings {
                backoff: fix.backoff.unwrap_or(usual.backoff),
                spread: fix.spread.unwrap_or(usual.spread),
            },
            helpers: fix.helper.by_language(),
            ..Settings::default()
        })
    }
}

/// The JSON Schema of the file, in the draft that TOML editors understand.
pub fn schema() -> String {
    let generator = schemars::generate::SchemaSettings::draft07().into_generator();
    format!("{:#}\n", generator.into_root_schema_for::<Config>().as_value())
}

//! A rule as users name it: in flags, in the configuration and in suppressions.

use std::borrow::Cow;
use std::sync::LazyLock;

use clap::ValueEnum;
use clap::builder::PossibleValue;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer};

use super::text;
use crate::finding::Rule;
use crate::rules;

/// The id of a rule that exists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RuleId(&'static str);

impl RuleId {
    pub fn of(rule: &Rule) -> Self {
        Self(rule.id)
    }

    pub fn named(id: &str) -> Option<Self> {
        Self::names().find(|&name| name == id).map(Self)
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        Self::value_variants().iter().map(|id| id.0)
    }
}

impl ValueEnum for RuleId {
    fn value_variants<'a>() -> &'a [Self] {
        static ALL: LazyLock<Vec<RuleId>> = LazyLock::new(|| rules::all().into_iter().map(RuleId::of).collect());
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.0))
    }
}

impl<'de> Deserialize<'de> for RuleId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        text::parse(deserializer, |id| {
            Self::named(id).ok_or_else(|| {
                format!("unknown rule `{id}`, expected one of `{}`", Vec::from_iter(Self::names()).join("`, `"))
            })
        })
    }
}

impl JsonSchema for RuleId {
    fn schema_name() -> Cow<'static, str> {
        "Rule".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "enum": Vec::from_iter(Self::names())})
    }
}

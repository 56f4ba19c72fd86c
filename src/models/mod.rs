use crate::language::Language;

/// One language's library knowledge, as it is written in a model file or in the configuration.
#[derive(Clone, Debug, Default, serde::Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ModelFile {}

#[derive(Clone, Debug, Default)]
pub struct Models {}

impl Models {
    /// The built-in models with a team's own added.
    pub fn with(_own: impl IntoIterator<Item = (Language, ModelFile)>) -> Self {
        Self {}
    }
}

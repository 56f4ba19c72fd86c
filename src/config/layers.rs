//! How one file's settings lie over another's: those of the file that it extends, or of the folders above it.

use std::collections::{BTreeMap, BTreeSet};

use super::{Config, FixTable, ModelTables, Override};
use crate::models::ModelFile;

impl Config {
    /// These settings with `upper` laid over them. Lists add up, and a single value is replaced.
    pub fn beneath(mut self, upper: Self) -> Self {
        self.ignore.retain(|rule| !upper.select.iter().flatten().any(|selected| selected == rule));
        Self {
            extends: None,
            select: upper.select.or(self.select),
            ignore: [self.ignore, upper.ignore].concat(),
            severity: self.severity.into_iter().chain(upper.severity).collect(),
            exclude: [self.exclude, upper.exclude].concat(),
            single_instance: [self.single_instance, upper.single_instance].concat(),
            min_severity: upper.min_severity.or(self.min_severity),
            min_priority: upper.min_priority.or(self.min_priority),
            fail_on: upper.fail_on.or(self.fail_on),
            strict: upper.strict.or(self.strict),
            baseline: upper.baseline.or(self.baseline),
            overrides: [self.overrides, upper.overrides].concat(),
            fix: either(self.fix, upper.fix, FixTable::beneath),
            models: either(self.models, upper.models, ModelTables::beneath),
            origins: [self.origins, upper.origins].concat(),
        }
    }

    /// The settings of a service, with their patterns made relative to the project's root.
    pub fn within(mut self, folder: &str) -> Result<Self, globset::Error> {
        let overridden = self.overrides.iter_mut().flat_map(|layer| &mut layer.paths);
        for pattern in self.exclude.iter_mut().chain(&mut self.single_instance).chain(overridden) {
            *pattern = pattern.within(folder)?;
        }
        Ok(self)
    }

    /// Takes on what a service says of how its code is run, so that one scan serves all services.
    pub fn learn_from(&mut self, service: &Self) {
        self.single_instance.extend(service.single_instance.iter().cloned());
        let stating = service.overrides.iter().filter(|layer| layer.population.is_some() || layer.fleet.is_some());
        let without_rules = |layer: &Override| Override {
            select: None,
            ignore: Vec::new(),
            severity: BTreeMap::new(),
            ..layer.clone()
        };
        self.overrides.extend(stating.map(without_rules));
    }

    /// Takes on the settings that need a scan of their own.
    pub fn analysing_as(self, service: &Self) -> Self {
        Self { fix: service.fix.clone(), models: service.models.clone(), ..self }
    }

    /// The files that hold such settings. Where they are the same, one scan serves.
    pub fn analysis_origins(&self) -> BTreeSet<String> {
        self.origins.iter().filter(|origin| origin.changes_analysis).map(|origin| origin.source.path.clone()).collect()
    }
}

fn either<T>(lower: Option<T>, upper: Option<T>, both: impl FnOnce(T, T) -> T) -> Option<T> {
    match (lower, upper) {
        (Some(lower), Some(upper)) => Some(both(lower, upper)),
        (lower, upper) => upper.or(lower),
    }
}

impl FixTable {
    fn beneath(self, upper: Self) -> Self {
        Self {
            backoff: upper.backoff.or(self.backoff),
            spread: upper.spread.or(self.spread),
            helper: self.helper.beneath(upper.helper),
        }
    }
}

impl ModelTables {
    fn beneath(self, upper: Self) -> Self {
        // The first entry that fits a call is used.
        let upper_first = |lower, mut upper: ModelFile| {
            upper.extend(lower);
            upper
        };
        Self {
            rust: either(self.rust, upper.rust, upper_first),
            python: either(self.python, upper.python, upper_first),
            javascript: either(self.javascript, upper.javascript, upper_first),
            java: either(self.java, upper.java, upper_first),
            go: either(self.go, upper.go, upper_first),
        }
    }
}

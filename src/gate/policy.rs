//! Which rules run where, how severe they are, and what fails the check.

use std::collections::BTreeMap;
use std::path::PathBuf;

use globset::GlobSet;

use crate::config::{Config, Pattern, RuleId};
use crate::finding::{Finding, Severity};
use crate::population::Priority;

/// The rules that the command line chose. It wins over the configuration.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Selection {
    /// Run only these rules
    #[arg(long, value_name = "RULE", value_delimiter = ',', hide_possible_values = true)]
    select: Vec<RuleId>,
    /// Do not run these rules
    #[arg(long, value_name = "RULE", value_delimiter = ',', hide_possible_values = true)]
    ignore: Vec<RuleId>,
}

impl Selection {
    pub fn admits(&self, rule: RuleId) -> bool {
        (self.select.is_empty() || self.select.contains(&rule)) && !self.ignore.contains(&rule)
    }
}

#[derive(Debug)]
pub struct Policy {
    pub selection: Selection,
    /// Later ones win.
    layers: Vec<Layer>,
    pub min_severity: Severity,
    pub min_priority: Priority,
    pub fail_on: Severity,
    pub strict: bool,
    pub baseline: Option<PathBuf>,
}

#[derive(Debug)]
struct Layer {
    /// Everywhere, if there are none.
    paths: Option<GlobSet>,
    select: Option<Vec<RuleId>>,
    ignore: Vec<RuleId>,
    severity: BTreeMap<RuleId, Severity>,
}

impl Policy {
    pub fn new(config: Config, selection: Selection) -> Result<Self, globset::Error> {
        let (select, ignore) =
            if selection.select.is_empty() { (config.select, config.ignore) } else { (None, Vec::new()) };
        let mut layers = vec![Layer { paths: None, select, ignore, severity: config.severity }];
        for layer in config.overrides {
            let paths = Some(Pattern::named_and_below(&layer.paths)?);
            layers.push(Layer { paths, select: layer.select, ignore: layer.ignore, severity: layer.severity });
        }
        let fail_on = config.fail_on.unwrap_or(Severity::Warning);
        let min_severity = config.min_severity.unwrap_or(fail_on.min(Severity::Warning));
        Ok(Self {
            selection,
            layers,
            min_severity,
            min_priority: config.min_priority.unwrap_or(Priority::Low),
            fail_on,
            strict: config.strict.unwrap_or(false),
            baseline: config.baseline,
        })
    }

    pub fn selects(&self, finding: &Finding) -> bool {
        let rule = RuleId::of(finding.rule);
        let verdict = |layer: &Layer| {
            if layer.ignore.contains(&rule) { Some(false) } else { Some(layer.select.as_ref()?.contains(&rule)) }
        };
        self.selection.admits(rule) && self.last_word(finding, verdict).unwrap_or(true)
    }

    /// A note stays one: something about that wait, not its rule, makes it minor.
    pub fn severity(&self, finding: &Finding) -> Severity {
        let configured = self.last_word(finding, |layer| layer.severity.get(&RuleId::of(finding.rule)).copied());
        configured.filter(|_| finding.severity != Severity::Note).unwrap_or(finding.severity)
    }

    fn last_word<T>(&self, finding: &Finding, word: impl Fn(&Layer) -> Option<T>) -> Option<T> {
        let applies =
            |layer: &&Layer| layer.paths.as_ref().is_none_or(|paths| paths.is_match(&finding.place.source.path));
        self.layers.iter().rev().filter(applies).find_map(word)
    }
}

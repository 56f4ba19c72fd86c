//! Instance counts in Kubernetes, Helm, Compose and Terraform files.
//!
//! They are read line by line, since a Helm template is not valid YAML.

use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::{Clue, Kind, MACHINES};
use crate::paths;
use crate::source::{Place, Source};

static COUNT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?mx) ^[\ \t]* (?<setting>
        (?: replicas | replicaCount | desired_count | desired_capacity
          | (?<maximum> maxReplicas | maxReplicaCount | max_replicas | max_capacity | max_instance_count ) )
        [\ \t]* [:=] [\ \t]* "? (?<number> [0-9]+ ) "?
      | kind: [\ \t]* "? DaemonSet "?
    ) [\ \t\r]* (?: \#.* )? $"#;
    Regex::new(pattern).expect("the pattern is valid")
});

/// How far above a setting its block's `enabled: false` is looked for.
const BLOCK_LINES: usize = 50;

pub fn is_manifest(path: &str) -> bool {
    matches!(paths::extension(path).as_str(), "yaml" | "yml" | "tf" | "tfvars")
}

pub fn clues(source: &Arc<Source>) -> Vec<Clue> {
    let clue = |found: regex::Captures| {
        let place = Place::new(source, source.span_of(&found["setting"]));
        let (kind, size) = match found.name("number") {
            None => (Kind::DaemonSet, MACHINES),
            Some(number) if found.name("maximum").is_some() => (Kind::Autoscaler, number.as_str().parse().ok()?),
            Some(number) => (Kind::Replicas, number.as_str().parse().ok()?),
        };
        let text = match kind {
            Kind::DaemonSet => "a DaemonSet runs on every node".to_owned(),
            Kind::Autoscaler => format!("scales up to {size} instances"),
            _ => format!("deploys {size} replicas"),
        };
        // A count of one is most often a default that is raised elsewhere, so it shows nothing.
        (size > 1 && !is_disabled(&place)).then(|| Clue { kind, size, evidence: place.says(text) })
    };
    COUNT.captures_iter(source.body()).filter_map(clue).collect()
}

/// `helm create` leaves every chart with an autoscaler of 100 that is switched off.
fn is_disabled(setting: &Place) -> bool {
    let indentation = setting.source.indentation(setting.span.start);
    let above = (1..setting.line()).rev().take(BLOCK_LINES).map(|line| setting.source.line_text(line));
    let mut block = above.filter(|line| !line.trim().is_empty()).map_while(|line| line.strip_prefix(indentation));
    block.any(|line| line.starts_with("enabled: false"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(text: &str) -> Vec<(Kind, u32)> {
        clues(&Source::sample("a.yaml", text)).iter().map(|clue| (clue.kind, clue.size)).collect()
    }

    #[test]
    fn counts_are_read_from_each_kind_of_file() {
        assert_eq!(found("kind: DaemonSet\r\n"), [(Kind::DaemonSet, MACHINES)]);
        assert_eq!(found("spec:\n  replicas: 12 # one per shard\n"), [(Kind::Replicas, 12)]);
        assert_eq!(found("  max_capacity = 80\n"), [(Kind::Autoscaler, 80)]);
        assert_eq!(found("a:\n  enabled: false\nb:\n  maxReplicas: 9\n"), [(Kind::Autoscaler, 9)]);
    }

    #[test]
    fn what_deploys_no_fleet_is_no_clue() {
        for text in [
            "# replicas: 12",
            "replicas: 1",
            "replicas: {{ .Values.replicas }}",
            "replicas: 99999999999",
            "autoscaling:\n  enabled: false\n  minReplicas: 1\n  maxReplicas: 100\n",
        ] {
            assert_eq!(found(text), [], "{text}");
        }
    }
}

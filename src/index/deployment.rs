//! What Kubernetes, Helm, Compose and Terraform files run, and how many of each.
//!
//! They are read line by line, since a Helm template is not valid YAML.

use std::sync::{Arc, LazyLock};

use regex::Regex;

use crate::models::{WORDS, split};
use crate::source::{Evidence, Place, Source};
use crate::{limits, paths};

static SCALE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?mx) ^[\ \t]* (?<setting>
        (?: replicas | replicaCount | desired_count | desired_capacity
          | (?<maximum> maxReplicas | maxReplicaCount | max_replicas | max_capacity | max_instance_count ) )
        [\ \t]* [:=] [\ \t]* "? (?<number> [0-9]+ ) "?
      | kind: [\ \t]* ["']? DaemonSet ["']?
      | (?<service> kind: [\ \t]* (?: Deployment | StatefulSet ) )
      | mode: [\ \t]* global
    ) [\ \t\r]* (?: \#.* )? $"#;
    Regex::new(pattern).expect("the pattern is valid")
});

/// How far above a setting its block is looked through.
const BLOCK_LINES: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    EachNode,
    Single,
    /// A service whose count is not written out.
    Unstated,
    Replicas(u32),
    UpTo(u32),
}

#[derive(Debug)]
pub struct Workload {
    pub scale: Scale,
    /// What the program may be called, the surest first, as `split` gives them.
    pub names: Vec<String>,
    /// It runs an image whose name is written out.
    pub names_an_image: bool,
    pub evidence: Evidence,
}

impl Workload {
    /// The folder that it is kept with: that of its file, without those that only hold deployment files.
    pub fn home(&self) -> &str {
        let folders = paths::ancestors(&self.evidence.place.source.path);
        let outermost = folders.filter(|it| WORDS.population.deployment_folders.has(paths::file_name(it))).last();
        paths::parent(outermost.unwrap_or(&self.evidence.place.source.path))
    }
}

pub fn is_manifest(path: &str) -> bool {
    matches!(paths::extension(path).as_str(), "yaml" | "yml" | "tf" | "tfvars") && !paths::stem(path).ends_with("lock")
}

pub fn workloads(source: &Arc<Source>) -> Vec<Workload> {
    // Each match of `SCALE` holds one of these, and they are much quicker to look for.
    let may_hold_one = |text: &&str| {
        let words = ["eplica", "DaemonSet", "Deployment", "StatefulSet", "_capacity", "_count", "mode: global"];
        words.iter().any(|word| memchr::memmem::find(text.as_bytes(), word.as_bytes()).is_some())
    };
    let documents = source.body().split("\n---").filter(may_hold_one);
    let found = documents.flat_map(|document| SCALE.captures_iter(document).map(move |found| (document, found)));
    found.take(limits::ITEMS_PER_FILE).filter_map(|(document, found)| workload(source, document, &found)).collect()
}

fn workload(source: &Arc<Source>, document: &str, found: &regex::Captures) -> Option<Workload> {
    let place = Place::new(source, source.span_of(found.name("setting")?.as_str()));
    let is_an_object = document.lines().any(|line| line.starts_with("kind:"));
    let (scale, text) = match found.name("number").map(|number| number.as_str().parse::<u32>().ok()) {
        // An indented kind only refers to a DaemonSet.
        None if is_an_object && place.column() > 1 => return None,
        None if found.name("service").is_some()
            && SCALE.captures_iter(document).any(|it| it.name("number").is_some()) =>
        {
            return None;
        }
        None if found.name("service").is_some() => (Scale::Unstated, "deploys this".to_owned()),
        None => (Scale::EachNode, "this runs on every node".to_owned()),
        Some(Some(size @ 2..)) if found.name("maximum").is_some() => {
            (Scale::UpTo(size), format!("scales up to {size} instances"))
        }
        Some(Some(size @ 2..)) => (Scale::Replicas(size), format!("deploys {size} replicas")),
        // Among a chart's values, a count of one is a default that is raised elsewhere.
        Some(Some(1)) if is_an_object => (Scale::Single, "deploys one replica".to_owned()),
        Some(_) => return None,
    };
    let values = |key: &'static str| {
        let lines = document.lines().filter(move |_| is_an_object).map(|line| line.trim_start_matches([' ', '-']));
        lines.filter_map(move |line| line.strip_prefix(key)).map(literal_end)
    };
    let images: Vec<_> = values("image:").filter(|image| !image.is_empty()).collect();
    let folders = paths::ancestors(&source.path).map(paths::file_name);
    let folder = folders.filter(|it| !WORDS.population.deployment_folders.has(it));
    // A chart is named for the whole project, unless its files are named only for their kinds.
    let folder = folder.take(usize::from(without_kind(paths::stem(&source.path)).len() == 1));
    let blocks = enclosing_keys(&place).into_iter().filter(|_| !is_an_object);
    let written = images.iter().copied().take(1).chain(values("name:").take(1)).chain(blocks);
    let names = written.chain([paths::stem(&source.path)]).chain(folder).map(without_kind);
    let names = names.filter(|name| name.len() > 1).collect();
    (!is_disabled(&place)).then(|| Workload {
        scale,
        names,
        names_an_image: !images.is_empty(),
        evidence: place.clone().says(text),
    })
}

/// `agent` from `"registry/shop/agent:1.2"`, and `-agent` from `{{ .Release.Name }}-agent`.
fn literal_end(value: &str) -> &str {
    let value = value.split(" #").next().unwrap_or(value).trim().trim_matches(['"', '\'']);
    let untagged = value.rsplit('/').next().and_then(|last| last.split([':', '@']).next()).unwrap_or(value);
    untagged.rsplit('}').next().filter(|end| !end.contains('{')).unwrap_or_default()
}

fn without_kind(name: &str) -> String {
    let words = split(name).replace(" daemon set ", " ");
    split(&Vec::from_iter(words.split_whitespace().filter(|word| !WORDS.population.workloads.has(word))).join(" "))
}

fn lines_above(setting: &Place) -> impl Iterator<Item = &str> {
    let above = (1..setting.line()).rev().take(BLOCK_LINES).map(|line| setting.source.line_text(line));
    above.filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#'))
}

/// The keys of the blocks around a setting, such as a Compose service's name.
fn enclosing_keys(setting: &Place) -> Vec<&str> {
    let mut depth = setting.source.indentation(setting.span.start).len();
    let is_outer = |line: &&str| {
        let own = line.len() - line.trim_start().len();
        let is_outer = own < depth;
        depth = depth.min(own);
        is_outer
    };
    let keys = lines_above(setting).filter(is_outer).filter_map(|line| line.trim().strip_suffix(':'));
    keys.filter(|key| *key != "services").collect()
}

/// `helm create` leaves every chart with an autoscaler of 100 that is switched off.
fn is_disabled(setting: &Place) -> bool {
    let indentation = setting.source.indentation(setting.span.start);
    let mut block = lines_above(setting).map_while(|line| line.strip_prefix(indentation));
    block.any(|line| line.starts_with("enabled: false"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(text: &str) -> Vec<Scale> {
        workloads(&Source::sample("a.yaml", text)).iter().map(|workload| workload.scale).collect()
    }

    #[test]
    fn counts_are_read_from_each_kind_of_file() {
        assert_eq!(found("kind: DaemonSet\r\n"), [Scale::EachNode]);
        assert_eq!(found("spec:\n  replicas: 12 # one per shard\n"), [Scale::Replicas(12)]);
        assert_eq!(found("kind: Deployment\nspec:\n  replicas: 1\n"), [Scale::Single]);
        assert_eq!(found("  max_capacity = 80\n"), [Scale::UpTo(80)]);
        assert_eq!(found("a:\n  enabled: false\nb:\n  maxReplicas: 9\n"), [Scale::UpTo(9)]);
    }

    #[test]
    fn what_deploys_nothing_is_no_workload() {
        for text in [
            "# replicas: 12",
            "replicas: 1",
            "replicas: {{ .Values.replicas }}",
            "replicas: 99999999999",
            "kind: Kustomization\ntarget:\n  kind: DaemonSet\n",
            "autoscaling:\n  enabled: false\n  minReplicas: 1\n  maxReplicas: 100\n",
        ] {
            assert_eq!(found(text), [], "{text}");
        }
    }

    #[test]
    fn a_workload_is_named_by_its_own_document() {
        let text = "kind: Service\nmetadata:\n  name: hub\n---\nkind: DaemonSet\nmetadata:\n  name: {{ .Name }}-probe\n\
            spec:\n  - image: \"r.example/shop/node-probe:{{ .Tag }}\"\n";
        let found = workloads(&Source::sample("deploy/daemonset.yaml", text));
        assert_eq!(found[0].names, [" node probe ", " probe "]);
    }
}

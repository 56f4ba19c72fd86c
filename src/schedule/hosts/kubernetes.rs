//! Kubernetes CronJobs and Argo CronWorkflows.

use crate::cron::Layout;
use crate::schedule::jobs::{Host, Job, Jobs};
use crate::schedule::shell::{Shell, Word};
use crate::schedule::text::{Hole, Text};
use crate::schedule::tree::Node;
use crate::schedule::work::{Then, Work};
use crate::substring::Substring;

pub const HOST: Host = Host {
    name: "Kubernetes",
    layout: Layout::Five,
    harm: "its pod starts with those of every other CronJob on the hour, and loads what they share",
    fleet: false,
};

pub fn may_schedule(text: &str) -> bool {
    text.contains("Cron") && regex!(r#"kind["']?\s*:\s*["']?Cron(Job|Workflow)\b"#).is_match(text)
}

/// Looks at any depth, since lists, templates and playbooks hold manifests too.
pub fn find(jobs: &mut Jobs, document: &Node) {
    for (_, object) in document.descendants() {
        if !matches!(object.scalar_at("kind"), Some("CronJob" | "CronWorkflow")) || object.is_on("spec.suspend") {
            continue;
        }
        let name = object.scalar_at("metadata.name").map_or_else(|| jobs.file_stem(), str::to_owned);
        let work = object.at("spec.jobTemplate.spec.template.spec").map_or(Work::opaque(), |pod| work_of(jobs, pod));
        let schedules = object.at("spec.schedule").into_iter().chain(object.items_at("spec.schedules"));
        for written in schedules.filter_map(Node::text).filter(|text| !text.is_empty()) {
            // Kustomize, Flux and envsubst fill these in, and leave a word in capitals where they do.
            let placeholders = regex!(r"\$\{[^}]*\}|\$\([^)]*\)|\$\w+|\{\{.*?\}\}|^[A-Za-z_<%][^ ]*$");
            let expression =
                written.replacing(placeholders, |found| written.part(&found[0]).as_hole(Hole::computed_by(&found[0])));
            jobs.add_movable(&Job {
                host: HOST,
                name: name.clone(),
                expression: expression.trimmed(),
                work: work.clone(),
            });
        }
    }
}

fn work_of(jobs: &Jobs, pod: &Node) -> Work {
    let first = pod.items_at("initContainers").iter().map(|container| (container, Then::MoreWork));
    let containers = first.chain(pod.items_at("containers").iter().map(|container| (container, Then::Nothing)));
    containers.fold(Work::opaque(), |work, (container, then)| {
        let mut words: Vec<Text> =
            container.items_at("command").iter().chain(container.items_at("args")).filter_map(Node::text).collect();
        // The image's entry point is then a shell.
        if let Some(flag) = words.first().filter(|word| word.substring(..) == "-c") {
            words.insert(0, flag.made_up("sh"));
        }
        // `sh` is BusyBox or bash on most images, but dash on these.
        let is_dash = container.scalar_at("image").is_some_and(|it| regex!(r"(^|/)(debian|ubuntu)\b").is_match(it));
        let mut shell = Shell::new(!is_dash);
        let unescaped = |word: Text| word.replacing(regex!(r"\$\$\("), |found| word.part(found[0].substring(1..)));
        shell.read_words(words.into_iter().map(unescaped).map(Word::from).collect());
        work.followed_by(Work::of_commands(jobs.files, &shell.commands, then))
    })
}

//! GitHub Actions workflows.

use std::collections::BTreeSet;

use super::mentions::Mentions;
use super::{Outcome, documents};
use crate::cron::Layout;
use crate::schedule::jobs::{Host, Job, Jobs};
use crate::schedule::tree::Node;
use crate::schedule::work::{Then, Work};

const HOST: Host = Host {
    name: "GitHub Actions",
    layout: Layout::Five,
    harm: "GitHub is busiest on the hour, and delays or drops the runs that are due then",
    fleet: false,
};

pub fn read(jobs: &mut Jobs) -> Outcome {
    let source = jobs.source.clone();
    for workflow in documents(jobs)? {
        // A YAML 1.1 tool that rewrites the file turns `on` into `true`.
        let Some(schedule) = workflow.at("on.schedule").or(workflow.at("true.schedule")) else { continue };
        let crons: Vec<_> = schedule.items().iter().chain([schedule]).filter_map(|entry| entry.get("cron")).collect();
        let declared: BTreeSet<_> = crons.iter().map(|cron| cron.place.span.start + 1).collect();
        let (uses, mut mentions) = (source.text.matches("event.schedule").count(), Mentions::default());
        if uses > 0 {
            mentions.collect(&source, |span| !declared.contains(&span.start));
        }
        let comparisons = regex!(r#"event\.schedule[ }"]*[=!]=? *['"]|' *[=!]= *github\.event\.schedule"#);
        let is_opaque = comparisons.find_iter(&source.text).count() < uses;
        let name = workflow.scalar_at("name").map_or_else(|| jobs.file_stem(), str::to_owned);
        let work = work_of(jobs, &workflow);
        for expression in crons.into_iter().filter_map(Node::text) {
            let job = Job { host: HOST, name: name.clone(), expression: expression.trimmed(), work: work.clone() };
            jobs.add_cron(&job, |cron, _| {
                let mut fix = mentions.move_together(&job, cron);
                if is_opaque {
                    fix.doubt.get_or_insert("the workflow reads `github.event.schedule`, and may test its text".into());
                }
                fix
            });
        }
    }
    Ok(())
}

/// A step that sleeps a random time spreads the calls of the steps after it.
fn work_of(jobs: &Jobs, workflow: &Node) -> Work {
    let steps = workflow.entries_at("jobs").iter().flat_map(|(_, job)| job.items_at("steps"));
    let scripts = steps.filter_map(|step| step.get("run")).filter(|run| run.place.text().contains("sleep"));
    let works = scripts.filter_map(Node::text).map(|script| Work::of_script(jobs.files, &script, true, Then::MoreWork));
    works.filter(|work| work.delay.value.spreads()).fold(Work::opaque(), Work::followed_by)
}

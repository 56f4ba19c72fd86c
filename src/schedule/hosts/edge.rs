//! Vercel and Cloudflare Workers. Both hand the expression that fired to the handler, which may compare it.

use std::cell::LazyCell;

use super::mentions::Mentions;
use super::{Outcome, documents};
use crate::cron::Layout;
use crate::language::Language;
use crate::paths;
use crate::schedule::jobs::{Host, Job, Jobs};
use crate::schedule::tree::Node;
use crate::schedule::work::Work;
use crate::wait::Delay;
use crate::workspace::Files;

const HARM: &str = "its calls land in the same minute as those of countless other scheduled jobs";
const VERCEL: Host = Host { name: "Vercel", layout: Layout::Five, harm: HARM, fleet: false };
const CLOUDFLARE: Host = Host { name: "Cloudflare Workers", layout: Layout::Cloudflare, harm: HARM, fleet: false };

pub fn read_vercel(jobs: &mut Jobs) -> Outcome {
    let mut found = Vec::new();
    for config in documents(jobs)? {
        let crons = config.items_at("crons").iter();
        let crons = crons.map(|cron| (cron.scalar_at("path").unwrap_or("cron"), cron, Work::opaque()));
        let named = config.entries_at("schedules").iter().map(|(name, entry)| (name.as_str(), entry, window_of(entry)));
        for (name, entry, work) in crons.chain(named) {
            let Some(expression) = entry.get("schedule").and_then(Node::text) else { continue };
            found.push(Job { host: VERCEL, name: name.to_owned(), expression, work });
        }
    }
    add_all(jobs, &found);
    Ok(())
}

/// Without `jitter` the window depends on the plan, which the file does not show. Hobby's is 15 minutes.
fn window_of(schedule: &Node) -> Work {
    let (delay, node, why) = match schedule.get("jitter").filter(|jitter| jitter.scalar() != Some("null")) {
        Some(jitter) if matches!(jitter.scalar(), Some("0" | "false")) => {
            (Delay::Fixed, jitter, "this asks for no window")
        }
        Some(jitter) => (Delay::Random, jitter, "Vercel adds a random delay"),
        None => (Delay::Unknown, schedule, "the plan decides whether Vercel adds a random delay"),
    };
    Work::opaque().delayed(delay, node.place.clone().says(why))
}

pub fn read_wrangler(jobs: &mut Jobs) -> Outcome {
    let mut found = Vec::new();
    for config in documents(jobs)? {
        let worker = config.scalar_at("name").unwrap_or("worker");
        let environments = config.entries_at("env").iter().map(|(name, env)| (format!("{worker} ({name})"), env));
        for (name, settings) in std::iter::once((worker.to_owned(), &config)).chain(environments) {
            let expressions = settings.items_at("triggers.crons").iter().filter_map(Node::text);
            found.extend(expressions.map(|expression| Job {
                host: CLOUDFLARE,
                name: name.clone(),
                expression,
                work: Work::opaque(),
            }));
        }
    }
    add_all(jobs, &found);
    Ok(())
}

fn add_all(jobs: &mut Jobs, found: &[Job]) {
    let (files, source) = (jobs.files, jobs.source.clone());
    let mentions = LazyCell::new(|| mentions_below(files, paths::parent(&source.path)));
    for job in found {
        jobs.add_cron(job, |cron, _| mentions.move_together(job, cron));
    }
}

fn mentions_below(files: &Files, folder: &str) -> Mentions {
    let mut mentions = Mentions::default();
    let is_code = |path: &&String| paths::is_within(path, folder) && Language::of_path(path).is_some();
    for source in files.listing().files.iter().filter(is_code).filter_map(|path| files.read(path).ok()) {
        mentions.collect(&source, |_| true);
    }
    mentions
}

//! The hosts, and which of them a file may be for.

mod ansible;
mod chart_template;
mod cloudformation;
mod crontab;
mod daemon;
mod dockerfile;
mod edge;
mod github;
mod helm;
mod installer;
mod jenkins;
mod kubernetes;
mod mentions;
mod spring;
mod step_functions;
mod systemd;
mod terraform;

use super::jobs::Jobs;
use super::tree::{self, Node};
use super::vocabulary::VOCABULARY;
use crate::frontend::ParseError;
use crate::paths;
use crate::workspace::Files;

type Outcome = Result<(), ParseError>;

pub struct Format {
    /// The name alone shows that the file is for schedules, so it is a problem if it cannot be read.
    pub is_certain: bool,
    /// A cheap test that spares unrelated files a parse.
    pub may_schedule: fn(&str) -> bool,
    pub read: fn(&mut Jobs) -> Outcome,
}

/// Goes by the name, and for a name without an extension by the `#!` line.
pub fn format_of(files: &Files, path: &str) -> Option<Format> {
    let name = paths::file_name(path).to_ascii_lowercase();
    let name = without_template_suffix(&name);
    let certain = |may_schedule, read| Some(Format { is_certain: true, may_schedule, read });
    let possible = |may_schedule, read| Some(Format { is_certain: false, may_schedule, read });
    let mentions_cron: fn(&str) -> bool = |text| text.contains("cron");
    let is_named = |kind: &str| name.split(['.', '-', '_']).next() == Some(kind) || paths::extension(name) == kind;
    match paths::extension(path).as_str() {
        "md" | "rst" | "adoc" | "html" | "png" | "svg" | "log" | "lock" => None,
        _ if name == "package-lock.json" || name == "pnpm-lock.yaml" => None,
        _ if name == "vercel.json" => certain(|text| text.contains("schedule"), edge::read_vercel),
        "toml" | "json" | "jsonc" if is_named("wrangler") => certain(mentions_cron, edge::read_wrangler),
        "yml" | "yaml" if paths::parent(path).ends_with(".github/workflows") => certain(mentions_cron, github::read),
        "yml" | "yaml" | "tpl" if helm::chart_of_template(files, path).is_some() => {
            possible(kubernetes::may_schedule, helm::read_template)
        }
        "yml" | "yaml" if helm::is_values(files, path) => possible(helm::may_hold_cron, helm::read_values),
        "properties" if spring::profile_of(path).is_some() => possible(spring::may_schedule, spring::read),
        // Kubernetes and Argo CD manifests go by this name too.
        "yml" | "yaml" if spring::profile_of(path).is_some() => {
            possible(|text| spring::may_schedule(text) || may_be_manifest(text), read_application)
        }
        "yml" | "yaml" | "json" => possible(may_be_manifest, read_manifest),
        "template" if !name.contains("cron") && !name.contains('.') => possible(may_be_manifest, read_manifest),
        "tf" | "tfvars" | "tofu" => possible(terraform::may_schedule, terraform::read),
        _ if name.ends_with(".timer") || systemd::is_drop_in(path) => certain(systemd::may_schedule, systemd::read),
        _ if regex!(r"\.(sh|bash|zsh|ksh)$|(^|\.)postinst$").is_match(name) => {
            possible(installer::may_install, installer::read)
        }
        _ if is_named("jenkinsfile") || name.ends_with(".groovy") || name.ends_with(".jenkins") => {
            possible(jenkins::may_schedule, jenkins::read)
        }
        _ if is_named("dockerfile") || is_named("containerfile") => possible(installer::may_install, dockerfile::read),
        _ if files.interpreter(path).is_some_and(|name| VOCABULARY.is_shell(&name))
            && crontab::kind_of(path).is_none() =>
        {
            possible(installer::may_install, installer::read)
        }
        _ if crontab::kind_of(path).is_some() => certain(|_| true, crontab::read),
        _ if regex!(r"^[^.]*cron[^.]*(\.(txt|conf|cfg|tab))?$|^crontab\.[^0-9]|\.cron(tab)?\.").is_match(name) => {
            possible(crontab::has_entry, crontab::read)
        }
        _ => None,
    }
}

fn without_template_suffix(name: &str) -> &str {
    [".j2", ".in", ".erb", ".tmpl", ".tpl", ".template"].iter().find_map(|it| name.strip_suffix(it)).unwrap_or(name)
}

/// Manifests, playbooks and stacks may have any name.
fn may_be_manifest(text: &str) -> bool {
    kubernetes::may_schedule(text)
        || ansible::may_schedule(text)
        || cloudformation::may_schedule(text)
        || step_functions::may_retry(text)
}

fn read_application(jobs: &mut Jobs) -> Outcome {
    let text = jobs.source.body();
    if regex!(r"(?m)^(apiVersion|kind|Resources|StartAt):|^-\s").is_match(text) {
        if may_be_manifest(text) { read_manifest(jobs) } else { Ok(()) }
    } else {
        spring::read(jobs)
    }
}

fn read_manifest(jobs: &mut Jobs) -> Outcome {
    let documents = match documents(jobs) {
        // Some tool fills it in before it is YAML.
        Err(_) if jobs.source.text.contains("{{") && kubernetes::may_schedule(&jobs.source.text) => {
            return helm::read_template(jobs);
        }
        documents => documents?,
    };
    for document in &documents {
        kubernetes::find(jobs, document);
        ansible::find(jobs, document);
        cloudformation::find(jobs, document);
        step_functions::find(jobs, document);
    }
    Ok(())
}

/// Parses the file, and notes its comments.
fn documents(jobs: &mut Jobs) -> Result<Vec<Node>, ParseError> {
    let tree = tree::parse(&jobs.source)?;
    jobs.comments(tree.comments);
    Ok(tree.documents)
}

/// The documents of another file; none if it cannot be parsed, which its own check reports.
fn neighbour(files: &Files, path: &str) -> Vec<Node> {
    let source = files.exists(path).then(|| files.read(path).ok()).flatten();
    source.and_then(|source| tree::parse(&source).ok()).map(|tree| tree.documents).unwrap_or_default()
}

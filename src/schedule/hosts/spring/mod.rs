//! Spring Boot's `application` and `bootstrap` files: retry policies and cron expressions.

mod code;
mod cron;
mod gateway;
mod resilience4j;
mod settings;
mod starters;

use self::code::Code;
use self::settings::{Document, Settings};
use super::{Outcome, documents, neighbour};
use crate::paths;
use crate::schedule::jobs::Jobs;

/// The profile in a file's name, which is empty for the file that all profiles share.
pub fn profile_of(path: &str) -> Option<&str> {
    let name = regex!(r"(?i)^(?:application|bootstrap)(?:[-_.](.*))?\.(?:ya?ml|properties)$");
    Some(name.captures(paths::file_name(path))?.get(1).map_or("", |profile| profile.as_str()))
}

pub fn may_schedule(text: &str) -> bool {
    let has_retry = regex!(r"(?i-u)retry|back[-_]?off|max[-_]?attempts").is_match(text)
        && regex!(r"(?i-u)spring|resilience4j").is_match(text);
    has_retry || regex!(r#"(?i-u)cron["']?[\s:=]+[\s>|"'-]*[0-9*@$]"#).is_match(text)
}

pub fn read(jobs: &mut Jobs) -> Outcome {
    let (files, source) = (jobs.files, jobs.source.clone());
    let lowered = |path: &str, nodes: Vec<_>| {
        let documents = nodes.iter().map(|node| Document::new(node, profile_of(path).unwrap_or_default()));
        documents.filter(|document| files.settings.no_exclude || !document.is_for_workbench()).collect::<Vec<_>>()
    };
    let mut all = lowered(&source.path, documents(jobs)?);
    let own = all.len();
    let siblings = files.in_folder(paths::parent(&source.path)).iter();
    for path in siblings.filter(|path| **path != source.path && profile_of(path).is_some()) {
        all.extend(lowered(path, neighbour(files, path)));
    }
    let code = Code::beside(files, &source.path);
    for document in &all[..own] {
        let settings = Settings::new(document, &all);
        resilience4j::find(jobs, &settings, &code);
        starters::find(jobs, &settings, &code);
        gateway::find(jobs, &settings);
        cron::find(jobs, &settings, &code);
    }
    Ok(())
}

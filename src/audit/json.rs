//! The audit as JSON. Within a version, fields are only ever added.

use serde_json::{Value, json};

use super::coverage::Coverage;
use super::{Audit, Site, Verdict};
use crate::finding::Safety;
use crate::gate::{Entry, Standing};
use crate::report::gaps;
use crate::source::Evidence;

pub fn render(audit: &Audit) -> String {
    format!("{:#}\n", document(audit))
}

pub(super) fn document(audit: &Audit) -> Value {
    let clues = audit
        .clues()
        .into_iter()
        .map(|(fleet, evidence)| json!({"size": fleet.size, "basis": fleet.basis, "evidence": step(audit, evidence)}));
    let targets = audit.shared_targets().into_iter().map(|group| {
        let member = |Site { rank, wait, priority, .. }: &Site| {
            json!({"rank": rank, "path": audit.path(&wait.place), "line": wait.place.line(), "priority": priority})
        };
        let waits = Value::from_iter(group.sites.iter().copied().map(member));
        json!({"target": group.target, "repositories": group.repositories(), "waits": waits})
    });
    let leverage = audit.leverage_points().into_iter().map(|Site { rank, wait, .. }| {
        let (path, line) = (audit.path(&wait.place), wait.place.line());
        json!({"rank": rank, "path": path, "line": line, "scope": wait.scope, "callers": wait.callers.len()})
    });
    let problems = audit.problems().map(|(path, message)| json!({"path": path, "message": message}));
    let mut summary = json!({"files": audit.files(), "waits": audit.sites.len()});
    for verdict in Verdict::ALL {
        summary[verdict.name()] = audit.with_verdict(verdict).count().into();
    }
    summary["unread"] = json!(gaps::unread(audit.projects));
    let unmodelled = audit.unmodelled().into_iter().map(|(package, files)| json!({"package": package, "files": files}));
    json!({
        "version": 1,
        "projects": Vec::from_iter(audit.projects.iter().map(Coverage::of)),
        "summary": summary,
        "fleet": {"given": audit.given_fleet, "clues": Value::from_iter(clues)},
        "leverage": Value::from_iter(leverage),
        "targets": Value::from_iter(targets),
        "waits": Value::from_iter(audit.listed().iter().map(|site| wait(audit, site))),
        "problems": Value::from_iter(problems),
        "skipped": audit.skipped(),
        "unmodelled": Value::from_iter(unmodelled),
    })
}

fn wait(audit: &Audit, site: &Site) -> Value {
    let wait = site.wait;
    let evidence = site.evidence().map(|(question, evidence)| {
        let mut step = step(audit, evidence);
        step["about"] = question.into();
        step
    });
    let schedule = wait.schedule.as_ref().map(|schedule| {
        json!({"when": schedule.when, "host": schedule.host, "hours": schedule.hours, "minutes": schedule.minutes})
    });
    json!({
        "id": site.id,
        "rank": site.rank,
        "path": audit.path(&wait.place),
        "line": wait.place.line(),
        "column": wait.place.column(),
        "scope": wait.scope,
        "role": wait.role.value.name(),
        "delay": wait.delay.value.name(),
        "reach": wait.reach.value.name(),
        "population": wait.population.value().name(),
        "population_reason": wait.population.basis.reason(),
        "priority": site.priority,
        "target": wait.target,
        "seconds": wait.seconds,
        "schedule": schedule,
        "verdict": site.verdict.name(),
        "reason": site.reason,
        "fleet": {"size": site.fleet.size, "basis": site.fleet.basis},
        "harm": site.harm.as_ref().map(|harm| json!({"score": (harm.score * 100.0).round() / 100.0, "reasons": harm.reasons})),
        "findings": Value::from_iter(site.entries.iter().map(finding)),
        "evidence": Value::from_iter(evidence),
        "callers": Value::from_iter(wait.callers.iter().map(|caller| step(audit, caller))),
    })
}

fn finding(Entry { finding, standing }: &Entry) -> Value {
    let fix = &finding.fix;
    json!({
        "rule": finding.rule.id,
        "severity": finding.severity,
        "priority": finding.priority,
        "line": finding.place.line(),
        "message": finding.message,
        "suppressed": *standing != Standing::Open,
        "fix": {
            "description": fix.description,
            "code": fix.code,
            "applicable": fix.safety() == Safety::Safe,
            "safety": fix.safety(),
            "doubt": fix.reservation(),
        },
    })
}

fn step(audit: &Audit, evidence: &Evidence) -> Value {
    json!({"path": audit.path(&evidence.place), "line": evidence.place.line(), "text": evidence.text})
}

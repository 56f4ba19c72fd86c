//! The `audit` command, as JSON and in the terminal.

use serde_json::{Value, json};

use crate::support::Project;

const WAITS: &str = r#"import os
import random
import time

import requests
from pacing import next_delay


def hourly(url):
    while True:
        requests.get(url)
        time.sleep(3600)


def often(url):
    while True:
        requests.get(url)
        time.sleep(10)


def with_retries(call):
    for _ in range(5):
        try:
            return call()
        except requests.ConnectionError:
            time.sleep(2)


def users(url):
    return with_retries(lambda: requests.get(url + "/users"))


def orders(url):
    return with_retries(lambda: requests.get(url + "/orders"))


def jittered(url):
    while True:
        requests.get(url)
        time.sleep(30 * random.uniform(0.85, 1.15))


def opaque(url):
    while True:
        requests.get(url)
        time.sleep(next_delay())


def local(folder):
    while True:
        os.listdir(folder)
        time.sleep(5)
"#;

/// A project with three hazards in code, one in a schedule, and a wait of each quiet kind.
pub fn service() -> Project {
    Project::new().with("app/waits.py", WAITS).with("crontab", "0 0 * * * /bin/backup\n17 3 * * * /bin/vacuum\n")
}

fn audit(project: &Project, arguments: &[&str]) -> Value {
    let output = project.run(&[&["audit", "--format", "json"], arguments].concat());
    assert_eq!(output.code, 0, "{}", output.stderr);
    output.json()
}

fn wait_in<'a>(report: &'a Value, scope: &str) -> &'a Value {
    let mut waits = report["waits"].as_array().unwrap().iter();
    waits.find(|wait| wait["scope"] == scope).unwrap_or_else(|| panic!("no wait in {scope}: {report:#}"))
}

#[test]
fn failures_rank_before_short_periods_and_those_before_long_ones() {
    let report = audit(&service(), &[]);
    let ranks = ["with_retries", "often", "hourly"].map(|scope| wait_in(&report, scope)["rank"].clone());
    assert_eq!(ranks, [1, 2, 3]);
    assert_eq!(
        report["waits"][0]["harm"]["reasons"],
        json!(["triggered by a failure", "returns after 2 s", "2 callers", "20 instances (guessed)"])
    );
    assert_eq!(
        report["leverage"],
        json!([{"rank": 1, "path": "app/waits.py", "line": 26, "scope": "with_retries", "callers": 2}])
    );
}

#[test]
fn each_quiet_wait_has_its_reason() {
    let report = audit(&service(), &[]);
    for (scope, verdict, words) in
        [("jittered", "fine", "random"), ("local", "fine", "this machine"), ("opaque", "undecided", "not be traced")]
    {
        let wait = wait_in(&report, scope);
        assert!(wait["verdict"] == verdict && wait["reason"].as_str().unwrap().contains(words), "{wait:#}");
    }
}

#[test]
fn a_suppressed_finding_is_listed_with_the_comments_reason() {
    let text = WAITS.replace("sleep(10)", "sleep(10)  # jitterlint: ignore[fixed-interval] one instance only");
    let report = audit(&Project::new().with("waits.py", text), &[]);
    let wait = wait_in(&report, "often");
    assert_eq!(wait["verdict"], "suppressed");
    assert_eq!(wait["reason"], "a comment silences fixed-interval: one instance only");
}

#[test]
fn the_larger_fleet_ranks_first_and_the_flag_gives_its_size() {
    let project = Project::new()
        .with("api/waits.py", WAITS)
        .with("api/deploy.yaml", "kind: Deployment\nspec:\n  replicas: 2\n")
        .with("node/waits.py", WAITS)
        .with("node/deploy.yaml", "kind: DaemonSet\n");
    let report = audit(&project, &[]);
    for wait in &report["waits"].as_array().unwrap()[..3] {
        assert_eq!((&wait["path"], &wait["fleet"]["size"]), (&json!("node/waits.py"), &json!(100)));
    }
    assert_eq!(report["waits"][3]["fleet"], json!({"size": 2, "basis": "replica count"}));
    let report = audit(&project, &["--fleet", "7"]);
    assert_eq!(report["waits"][0]["fleet"], json!({"size": 7, "basis": "--fleet"}));
    assert_eq!(project.run(&["audit", "--fleet", "0"]).code, 2);
}

#[test]
fn the_terminal_report_ends_with_what_was_left_out() {
    let project = service().with("tests/test_waits.py", WAITS).with("binary.py", "time.sleep(1)\0");
    let output = project.run(&["audit"]);
    assert_eq!(output.code, 0);
    let (listed, left_out) = output.stdout.split_once("Not audited").unwrap();
    assert!(listed.contains("1  app/waits.py:26  retry, fixed delay (2 s), remote reach"), "{listed}");
    assert!(listed.contains("crontab:2") && listed.contains("it avoids the top of the hour"), "{listed}");
    assert!(left_out.contains("skipped as test: tests/") && left_out.contains("binary.py: holds NUL"), "{left_out}");
}

#[test]
fn every_format_is_the_same_from_run_to_run_and_copes_with_nothing() {
    let project = service();
    for format in ["pretty", "json", "html"] {
        let report = |threads| project.run(&["audit", "--format", format, "--threads", threads]).stdout;
        assert_eq!(report("1"), report("4"));
        let empty = Project::new().run(&["audit", "--format", format]);
        assert!(empty.code == 0 && empty.stdout.contains("waits"), "{format}: {}", empty.stderr);
    }
}

//! Fixes the projects of `fixtures/fixes/`, runs them with the real toolchains, and checks the delays that come out.
//!
//! Each has a driver that prints lines of a role and a number of seconds.

use crate::support::{Output, Project, files_below, has_recent_tool, has_tool};

type Promise = (&'static str, f64, f64);

/// Every project waits 2 s to retry, backs off from 2 s, polls every 30 s and sends a heartbeat every 10 s.
const ROLES: [Promise; 4] =
    [("retry", 1.0, 3.0), ("backoff", 0.0, 2.0), ("periodic", 25.5, 34.5), ("heartbeat", 7.0, 10.0)];
const LIFETIME: Promise = ("lifetime", 510.0, 690.0);

fn contents(project: &Project) -> Vec<String> {
    files_below(project.root()).iter().map(|path| project.read(path)).collect()
}

/// Applies the fixes, which must remove every finding and leave nothing for a second run.
pub fn fixed(project: Project) -> Project {
    let first = project.run(&["check", "--fix", "--unsafe-fixes"]);
    assert_eq!(first.code, 0, "{}{}", first.stdout, first.stderr);
    let settled = contents(&project);
    project.run(&["check", "--fix", "--unsafe-fixes"]);
    assert_eq!(contents(&project), settled);
    project
}

fn run(project: &Project, line: &str) -> String {
    let mut words = line.split_whitespace();
    let output = Output::of(project.command(words.next().unwrap()).args(words).env("PYTHONPATH", "."));
    assert_eq!(output.code, 0, "{line}\n{}{}", output.stdout, output.stderr);
    output.stdout
}

/// A hundred uniform draws miss half of their range about once in 10^28 runs.
fn assert_kept(printed: &str, promises: &[Promise]) {
    for &(role, low, high) in promises {
        let of_role = printed.lines().filter_map(|line| line.strip_prefix(role)?.strip_prefix(' '));
        let mut seconds: Vec<f64> = of_role.map(|number| number.parse().unwrap()).collect();
        seconds.sort_by(f64::total_cmp);
        assert!(seconds.len() >= 100, "{role}: {} waits in\n{printed}", seconds.len());
        let (least, most) = (seconds[0], seconds[seconds.len() - 1]);
        assert!(low <= least && most <= high && most - least > (high - low) / 2.0, "{role}: {least} to {most}");
    }
}

/// The first wait of a loop is drawn from a whole period.
const ROLES_IN_LOOPS: [Promise; 4] = [ROLES[0], ROLES[1], ("periodic", 0.0, 30.0), ("heartbeat", 0.0, 10.0)];

pub fn check_python(project: &Project) {
    let printed = run(project, "python3 tests/measure.py");
    assert_kept(&printed, &[&ROLES_IN_LOOPS[..3], &[ROLES[3], LIFETIME]].concat());
}

pub fn check_javascript(project: &Project) {
    assert_kept(&run(project, "node tests/measure.mjs"), &[&ROLES[..], &[LIFETIME]].concat());
}

pub fn check_java(project: &Project) {
    run(project, "javac -d classes -sourcepath . shop/Client.java tests/Measure.java");
    let printed = run(project, "java -cp classes shop.Measure");
    assert_kept(&printed, &[&ROLES[..], &[("later-first", 0.0, 30.0)]].concat());
    assert_eq!(printed.matches("at-once 0.0\n").count(), 200, "a run that came at once may not be put off");
}

pub fn check_go(project: &Project) {
    assert_eq!(run(project, "gofmt -d ."), "");
    assert_kept(&run(project, "go test -vet=off"), &ROLES);
}

pub fn check_rust(project: &Project, source: &str, flavour: &str) {
    let externs = [source, "tokio", "reqwest", "redis"].map(|name| format!("--extern {name}=libstand_in.rlib"));
    run(project, &format!("rustc --edition 2024 --crate-type lib --cfg {flavour} tests/stand_in.rs"));
    run(project, &format!("rustc --edition 2024 -D warnings {} tests/measure.rs", externs.join(" ")));
    let printed = Output::of(&mut project.command(project.path("measure").to_str().unwrap())).stdout;
    assert_kept(&printed, &[&ROLES[..3], &[ROLES_IN_LOOPS[3], LIFETIME]].concat());
}

#[test]
fn python_keeps_its_promises() {
    if has_tool("python3", "python_keeps_its_promises") {
        check_python(&fixed(Project::from_fixture("fixes/python")));
    }
}

#[test]
fn settings_choose_equal_jitter_and_the_spread() {
    if has_tool("node", "settings_choose_equal_jitter_and_the_spread") {
        let settings = "[fix]\nbackoff = \"equal\"\nspread = 0.25\n";
        let project = fixed(Project::from_fixture("fixes/javascript").with("jitterlint.toml", settings));
        let printed = run(&project, "node tests/measure.mjs");
        assert_kept(&printed, &[("backoff", 1.0, 2.0), ("periodic", 22.5, 37.5), ("heartbeat", 5.0, 10.0)]);
    }
}

#[test]
fn javascript_keeps_its_promises() {
    if has_tool("node", "javascript_keeps_its_promises") {
        check_javascript(&fixed(Project::from_fixture("fixes/javascript")));
    }
}

#[test]
fn java_keeps_its_promises() {
    if has_tool("javac", "java_keeps_its_promises") {
        check_java(&fixed(Project::from_fixture("fixes/java")));
    }
}

#[test]
fn go_keeps_its_promises_and_its_format() {
    if has_recent_tool("go version", [1, 25], "go_keeps_its_promises_and_its_format") {
        check_go(&fixed(Project::from_fixture("fixes/go")));
    }
}

#[test]
fn rust_keeps_its_promises_with_each_source_of_randomness() {
    for (name, version, flavour) in
        [("rand", "0.9", "rand_0_9"), ("rand", "0.8", "rand_0_8"), ("fastrand", "2", "fastrand")]
    {
        let manifest = format!("[package]\nname = \"shop\"\n\n[dependencies]\n{name} = \"{version}\"\n");
        check_rust(&fixed(Project::from_fixture("fixes/rust").with("Cargo.toml", manifest)), name, flavour);
    }
}

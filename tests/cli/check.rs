//! Exit codes, the summary, and the small commands.

use std::process::Stdio;

use crate::samples::{HOURLY, assert_stops, module};
use crate::support::{BINARY, Project};

#[test]
fn the_exit_code_follows_the_thresholds() {
    let project = Project::new().with("crontab", HOURLY);
    for (arguments, code) in [
        (&[][..], 1),
        (&["check"], 1),
        (&["--fail-on", "error"], 0),
        (&["--min-severity", "error"], 0),
        (&["--exit-zero"], 0),
        (&["--ignore", "aligned-cron"], 0),
        (&["--select", "fixed-ttl,fixed-retry"], 0),
        (&["--exclude", "crontab"], 0),
    ] {
        assert_eq!(project.run(arguments).code, code, "{arguments:?}");
    }
}

#[test]
fn failing_on_notes_shows_them() {
    let project = Project::new().with("crontab", "*/5 * * * * /usr/bin/report\n");
    assert_eq!(project.run(&[]).code, 0);
    assert_eq!(project.run(&["--fail-on", "note"]).code, 1);
    assert_eq!(project.findings(&["--fail-on", "note"]), ["crontab:1 aligned-cron"]);
}

#[test]
fn a_problem_fails_only_a_strict_run() {
    let project = Project::new().with("a.py", "time.sleep(1)\0");
    let output = project.run(&[]);
    assert_eq!((output.code, output.stdout.as_str()), (0, ""));
    assert!(output.stderr.starts_with("problem: a.py: holds NUL bytes"), "{}", output.stderr);
    assert_eq!(project.run(&["--strict"]).code, 1);
}

#[test]
fn a_wrong_call_says_what_to_change() {
    let project = Project::new();
    assert_stops(&project.run(&["missing.py"]), &["missing.py does not exist"]);
    assert_stops(&project.run(&["chek"]), &["did you mean `check`?"]);
    assert_stops(&project.run(&["--quiet", "audit"]), &["goes before any options"]);
    assert_stops(&project.run(&["--select", "fixed-intervl"]), &["fixed-interval"]);
    assert_stops(&project.run(&["--report", "xml=a"]), &["the formats are pretty, concise"]);
    assert_stops(&project.run(&["explain", "reconnect"]), &["did you mean `fixed-reconnect`?"]);
}

#[test]
fn skipped_code_is_counted_and_listed_on_request() {
    let project = Project::new().with("tests/a.py", module(&["poll"])).with("test_b.py", module(&["poll"]));
    let summary = "Checked 0 files: nothing to report.\nSkipped 1 test file, 1 test folder (see --show-skipped).\n";
    assert_eq!(project.run(&[]).stderr, summary);
    assert_eq!(
        project.run(&["--show-skipped", "--quiet"]).stderr,
        "skipped: test_b.py (test)\nskipped: tests/ (test)\n"
    );
    assert_eq!(project.findings(&["--no-exclude"]).len(), 2);
}

#[test]
fn a_compound_that_ends_in_tests_is_skipped_unless_it_is_another_word() {
    let folders = ["s3tests", "unittests", "contests"];
    let project = folders.iter().fold(Project::new(), |all, name| all.with(&format!("{name}/crontab"), HOURLY));
    assert_eq!(project.findings(&[]), ["contests/crontab:1 aligned-cron"]);
}

#[test]
fn a_repository_inside_has_its_own_configuration() {
    let project = Project::new()
        .with("jitterlint.toml", "ignore = ['aligned-cron']")
        .with("crontab", HOURLY)
        .with("inner/.git/HEAD", "")
        .with("inner/crontab", HOURLY);
    assert_eq!(project.findings(&[]), ["inner/crontab:1 aligned-cron"]);
    assert_eq!(project.findings(&[".", "inner"]), ["inner/crontab:1 aligned-cron"]);
}

#[test]
fn a_closed_pipe_keeps_the_verdict() {
    let project = Project::new().with("crontab", HOURLY);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = project.command(BINARY).arg("--quiet").stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(1), Vec::new()));
}

#[test]
fn every_listed_rule_has_a_page() {
    let project = Project::new();
    let listing = project.run(&["rules"]).stdout;
    assert!(listing.contains("fixed-reconnect"));
    for id in listing.lines().map(|line| line.split(' ').next().unwrap()) {
        assert!(project.run(&["explain", id]).stdout.starts_with(&format!("# {id}\n")), "{id}");
    }
}

#[test]
fn completions_know_the_flags_and_the_rules() {
    let script = Project::new().run(&["completions", "bash"]).stdout;
    assert!(script.contains("--write-baseline") && script.contains("fixed-reconnect"));
}

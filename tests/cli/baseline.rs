//! `--write-baseline` and `--baseline`.

use crate::samples::{HOURLY, NOTHING, assert_stops, module};
use crate::support::{BINARY, Output, Project};

const WRITE: [&str; 2] = ["--write-baseline", "known.jsonl"];
const USE: [&str; 2] = ["--baseline", "known.jsonl"];
const HEADER: &str = "{\"format\":\"jitterlint-baseline\",\"version\":1}\n";

fn baselined() -> Project {
    let project = Project::new().with("a.py", module(&["poll"])).with("jobs/crontab", HOURLY);
    assert_eq!(project.run(&WRITE).code, 0);
    project
}

fn stale(project: &Project, arguments: &[&str]) -> u64 {
    project.report(&[&USE, arguments].concat())["summary"]["stale_baseline_entries"].as_u64().unwrap()
}

#[test]
fn version_1_is_written_and_read() {
    let file =
        format!(r#"{HEADER}{{"path":"a.py","rule":"fixed-interval","scope":"poll","code":"time.sleep(30)"}}"#) + "\n";
    let project = Project::new().with("a.py", module(&["poll"]));
    project.run(&WRITE);
    assert_eq!(project.read("known.jsonl"), file);
    project.write("known.jsonl", format!("\u{feff}{}", file.replace('\n', "\r\n")));
    assert_eq!(project.findings(&USE), NOTHING);
}

#[test]
fn it_survives_moved_lines_reformatting_and_renames() {
    let project = baselined();
    project.write("a.py", format!("# new\n\n{}", module(&["watch"]).replace("(30)", "(\n            30,\n        )")));
    std::fs::rename(project.path("jobs"), project.path("cron")).unwrap();
    assert_eq!((project.run(&USE).code, stale(&project, &[])), (0, 0));
}

#[test]
fn a_second_copy_is_new() {
    let project = baselined();
    project.write("a.py", module(&["copy", "poll"]));
    project.write("b.py", module(&["poll"]));
    project.write("jobs/crontab", HOURLY.repeat(2));
    assert_eq!(
        project.findings(&USE),
        ["a.py:9 fixed-interval", "b.py:9 fixed-interval", "jobs/crontab:2 aligned-cron"]
    );
}

#[test]
fn stale_entries_are_counted_where_the_run_looked() {
    let project = baselined();
    std::fs::remove_file(project.path("a.py")).unwrap();
    assert_eq!((stale(&project, &[]), stale(&project, &["jobs"])), (1, 0));
    project.run(&WRITE);
    assert_eq!(stale(&project, &[]), 0);
}

#[test]
fn a_narrower_run_keeps_the_other_entries() {
    let project = baselined();
    let whole = project.read("known.jsonl");
    for narrowing in [&["a.py"][..], &["jobs"], &["--select", "aligned-cron"], &["--exclude", "jobs"]] {
        project.run(&[&WRITE, narrowing].concat());
        assert_eq!(project.read("known.jsonl"), whole, "{narrowing:?}");
    }
    project.write("a.py", "time.sleep(1)\0");
    project.run(&WRITE);
    assert_eq!(project.read("known.jsonl"), whole, "an unreadable file");
}

#[test]
fn the_configured_one_works_from_any_folder() {
    let project = baselined().with("jitterlint.toml", "baseline = 'known.jsonl'");
    assert_eq!(Output::of(project.command(BINARY).current_dir(project.path("jobs"))).code, 0);
    assert_eq!(project.findings(&["--no-baseline"]).len(), 2);
}

#[test]
fn a_repository_inside_shares_the_file() {
    let project = Project::new().with(".git/HEAD", "").with("crontab", HOURLY);
    let project = project.with("inner/.git/HEAD", "").with("inner/crontab", HOURLY);
    project.run(&WRITE);
    project.run(&[&WRITE[..], &["inner"]].concat());
    assert_eq!(project.read("known.jsonl").lines().count(), 3);
    assert_eq!((project.run(&USE).code, stale(&project, &[])), (0, 0));
}

#[test]
fn an_unusable_file_stops_the_run_and_is_not_overwritten() {
    assert_stops(&Project::new().run(&USE), &["does not exist", "--write-baseline known.jsonl"]);
    for (content, phrase) in [
        ("print('precious')\n".to_owned(), "is not a jitterlint baseline"),
        (HEADER.replace('1', "2"), "upgrade jitterlint"),
        (format!("{HEADER}<<<<<<< HEAD\n"), "known.jsonl:2"),
    ] {
        let project = Project::new().with("known.jsonl", &content);
        assert_stops(&project.run(&USE), &[phrase]);
        assert_stops(&project.run(&WRITE), &[phrase]);
        assert_eq!(project.read("known.jsonl"), content);
    }
}

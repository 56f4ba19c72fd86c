//! `jitterlint: ignore[RULE] reason`.

use crate::samples::{HOURLY, IMPORTS, NOTHING, module, problems};
use crate::support::Project;

const IGNORE: &str = "jitterlint: ignore[fixed-interval] one instance only";

/// A polling loop that ends with these lines, from line 8 on.
fn looping(lines: &[&str]) -> Project {
    let tail = String::from_iter(lines.iter().map(|line| format!("        {}\n", line.replace("IGNORE", IGNORE))));
    Project::new()
        .with("a.py", format!("{IMPORTS}\ndef poll(url):\n    while True:\n        requests.get(url)\n{tail}"))
}

#[track_caller]
fn assert_silenced(project: &Project) {
    let output = project.run(&["--strict"]);
    assert_eq!(output.code, 0, "{}{}", output.stdout, output.stderr);
    assert!(output.stderr.contains("suppressed"), "{}", output.stderr);
}

#[test]
fn it_may_stand_on_the_line_above_it_or_at_the_end_of_the_call() {
    assert_silenced(&looping(&["time.sleep(30)  # IGNORE"]));
    assert_silenced(&looping(&["time.sleep(30)  # noqa: E501  # IGNORE"]));
    assert_silenced(&looping(&["# IGNORE", "time.sleep(30)"]));
    assert_silenced(&looping(&["# IGNORE,", "# and it always will be", "time.sleep(30)"]));
    assert_silenced(&looping(&["# IGNORE", "_ = (", "    time.sleep(30)", ")"]));
    assert_silenced(&looping(&["time.sleep(", "    30", ")  # IGNORE"]));
}

#[test]
fn it_works_in_other_comment_styles() {
    let timer = "setInterval(() => fetch('https://example.com/health'), 30000);\n";
    assert_silenced(&Project::new().with("a.js", format!("// {IGNORE}\n{timer}")));
    assert_silenced(&Project::new().with("a.js", format!("/*\n * {IGNORE}\n */\n{timer}")));
    let ignore = "# jitterlint: ignore[aligned-cron] billing closes on the hour";
    assert_silenced(&Project::new().with("crontab", format!("{ignore}\r\n{HOURLY}")));
    let workflow = format!("on:\n  schedule:\n    - cron: '0 0 * * *' {ignore}\n");
    assert_silenced(&Project::new().with(".github/workflows/a.yml", workflow));
}

#[test]
fn it_covers_one_finding_unless_it_is_for_the_file() {
    let crontab =
        |verb| Project::new().with("crontab", format!("# jitterlint: {verb}[aligned-cron] why\n{HOURLY}{HOURLY}"));
    assert_eq!(crontab("ignore").findings(&[]), ["crontab:3 aligned-cron"]);
    assert_silenced(&crontab("ignore-file"));
}

#[test]
fn text_in_a_string_is_no_suppression() {
    let project = looping(&["note = '# IGNORE'", "time.sleep(30)"]);
    assert_eq!(project.findings(&[]), ["a.py:9 fixed-interval"]);
    assert_eq!(problems(&project, &[]), NOTHING);
}

#[test]
fn a_faulty_one_is_a_problem_and_silences_nothing() {
    for (comment, problem) in [
        ("ignore[fixed-interval]", "this suppression has no effect until a reason follows the `]`"),
        (
            "ignore[fixed-intervl] why",
            "this suppression names the unknown rule `fixed-intervl`; did you mean `fixed-interval`?",
        ),
        ("ignore[fixed-ttl] why", "unused suppression: there is no fixed-ttl finding here"),
        ("disable", "a suppression is written `jitterlint: ignore[RULE] reason`"),
    ] {
        let project = looping(&[&format!("time.sleep(30)  # jitterlint: {comment}")]);
        assert_eq!(problems(&project, &[]), [format!("a.py: line 8: {problem}")]);
        assert_eq!(project.findings(&[]), ["a.py:8 fixed-interval"]);
    }
}

#[test]
fn one_in_a_file_without_waits_is_unused() {
    let project = Project::new().with("a.py", format!("x = 1  # {IGNORE}\n")).with("b.py", module(&[]));
    assert_eq!(problems(&project, &[]), ["a.py: line 1: unused suppression: there is no fixed-interval finding here"]);
}

#[test]
fn switching_a_rule_off_does_not_make_its_suppressions_unused() {
    assert_eq!(problems(&looping(&["time.sleep(30)  # IGNORE"]), &["--ignore", "fixed-interval"]), NOTHING);
}

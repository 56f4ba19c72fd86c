//! What each format must hold.

use serde_json::{Value, json};

use crate::samples::{HOURLY, module};
use crate::support::{BINARY, Output, Project};

/// Runs in a subfolder, where paths from the root and from the working directory differ.
fn printed(format: &str) -> Output {
    let project = Project::new().with(".git/HEAD", "").with("my app/a,b%.py", module(&["poll", "poll"]));
    Output::of(project.command(BINARY).current_dir(project.path("my app")).args(["--format", format]))
}

#[test]
fn pretty_shows_the_code_the_evidence_and_the_fix() {
    let code = format!("from settings import PERIOD\n{}", module(&["poll"]).replace("30", "PERIOD"));
    let project = Project::new().with("a.py", code).with("settings.py", "PERIOD = 30\n");
    insta::assert_snapshot!(project.run(&[]).stdout);
}

#[test]
fn concise_and_json_name_files_from_the_working_directory() {
    assert!(printed("concise").stdout.starts_with("a,b%.py:9:9: warning[fixed-interval]: "));
    let report = printed("json").json();
    let place = ["path", "line", "column", "end_line", "end_column"].map(|key| &report["findings"][0][key]);
    assert_eq!(json!(place), json!(["a,b%.py", 9, 9, 9, 23]));
    assert_eq!((&report["version"], &report["summary"]["findings"]), (&json!(1), &json!(2)));
}

#[test]
fn sarif_has_what_github_requires() {
    let log = printed("sarif").json();
    let is_text =
        |value: &Value, pointer| value.pointer(pointer).and_then(Value::as_str).is_some_and(|text| !text.is_empty());
    assert!(
        ["/$schema", "/version", "/runs/0/tool/driver/name", "/runs/0/columnKind"].iter().all(|at| is_text(&log, at))
    );
    let rules = log["runs"][0]["tool"]["driver"]["rules"].as_array().unwrap();
    for rule in rules {
        assert!(
            ["/id", "/shortDescription/text", "/fullDescription/text", "/help/text"].iter().all(|at| is_text(rule, at)),
            "{rule}"
        );
        assert!(rule["fullDescription"]["text"].as_str().unwrap().len() <= 1024, "{rule}");
    }
    let [first, second] = &log["runs"][0]["results"].as_array().unwrap()[..] else { panic!("{log}") };
    assert!(is_text(first, "/message/text") && is_text(first, "/partialFingerprints/jitterlint~1v1"));
    assert!(is_text(first, "/codeFlows/0/threadFlows/0/locations/0/location/message/text"));
    assert!(is_text(first, "/fixes/0/artifactChanges/0/replacements/0/insertedContent/text"));
    assert_eq!(rules[first["ruleIndex"].as_u64().unwrap() as usize]["id"], first["ruleId"]);
    assert_ne!(first["partialFingerprints"], second["partialFingerprints"]);
    assert_eq!(
        first["locations"][0]["physicalLocation"],
        json!({
            "artifactLocation": {"uri": "my%20app/a%2Cb%25.py"},
            "region": {"startLine": 9, "startColumn": 9, "endLine": 9, "endColumn": 23},
        })
    );
    assert_eq!(Project::new().run(&["--format", "sarif"]).json()["runs"][0]["results"], json!([]));
}

#[test]
fn github_annotations_are_escaped_lines() {
    let output = printed("github").stdout;
    let start = "::warning file=my app/a%2Cb%25.py,line=9,endLine=9,col=9,endColumn=23,\
                 title=jitterlint (fixed-interval)::my app/a,b%25.py:9: ";
    assert!(output.starts_with(start) && output.contains("%0Ahelp: "), "{output}");
    assert_eq!(output.lines().count(), 2);
}

#[test]
fn gitlab_issues_have_distinct_fingerprints() {
    let issues = printed("gitlab").json();
    assert_eq!(issues[0]["location"], json!({"path": "my app/a,b%.py", "lines": {"begin": 9}}));
    assert_eq!((&issues[0]["check_name"], &issues[0]["severity"]), (&json!("fixed-interval"), &json!("minor")));
    assert_ne!(issues[0]["fingerprint"], issues[1]["fingerprint"]);
}

#[test]
fn a_fingerprint_survives_moving_the_code_and_suppressing_its_twin() {
    let fingerprint = |crontab: String| {
        let report = Project::new().with("crontab", crontab).report(&[]);
        report["findings"].as_array().unwrap().last().unwrap()["fingerprint"].clone()
    };
    assert_eq!(
        fingerprint(HOURLY.repeat(2)),
        fingerprint(format!("# jitterlint: ignore[aligned-cron] why\n{HOURLY}{HOURLY}"))
    );
}

#[test]
fn one_run_prints_and_writes_reports() {
    let project = Project::new().with("crontab", HOURLY);
    let output = project.run(&["--color=always", "--report", "sarif=out/a.sarif", "--report", "pretty=a.txt"]);
    assert!(output.code == 1 && output.stdout.contains('\u{1b}'));
    assert_eq!(project.read("out/a.sarif"), project.run(&["--format", "sarif"]).stdout);
    assert_eq!(project.read("a.txt"), project.run(&[]).stdout);
}

#[test]
fn no_color_wins_over_forced_colour() {
    let project = Project::new().with("crontab", HOURLY);
    let is_coloured = |no_color| {
        let mut command = project.command(BINARY);
        Output::of(command.env("CLICOLOR_FORCE", "1").env("NO_COLOR", no_color)).stdout.contains('\u{1b}')
    };
    assert!(is_coloured("") && !is_coloured("1"));
}

#[test]
#[cfg(unix)]
fn control_characters_in_code_and_names_stay_text() {
    let odd = "\u{1b}[2J\u{202e}\u{9b}\u{7}";
    let project = Project::new()
        .with(&format!("{odd}\n/crontab"), format!("0 * * * * /bin/echo {odd}\n# jitterlint: ignore[{odd}] why\n"));
    for format in ["pretty", "concise", "json", "sarif", "github", "gitlab"] {
        let output = project.run(&["--format", format, "--color=always"]);
        let text = output.stdout + &output.stderr;
        assert_eq!(output.code, 1);
        assert!(!text.contains("\u{1b}[2J") && !text.contains(['\u{202e}', '\u{9b}', '\u{7}']), "{format}: {text:?}");
    }
    assert_eq!(project.report(&[])["findings"][0]["path"], format!("{odd}\n/crontab"));
}

//! Schedules and retry policies outside source code: how files are saved, what fixes do, and input that is broken or hostile.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::PermissionsExt;

use serde_json::Value;

use crate::fixtures;
use crate::support::{Output, Project, files_below, has_tool};

const WORKFLOW: &str = ".github/workflows/a.yml";

fn findings(project: &Project) -> Vec<Value> {
    project.report(&[])["findings"].as_array().unwrap().clone()
}

fn problems(project: &Project) -> Vec<String> {
    let report = project.report(&[]);
    report["problems"].as_array().unwrap().iter().map(|it| it["message"].as_str().unwrap().to_owned()).collect()
}

fn schedule_fixtures() -> impl Iterator<Item = Project> {
    fixtures::names()
        .into_iter()
        .filter(|name| name.starts_with("schedules/") || name.starts_with("policies/"))
        .map(|name| Project::from_fixture(&name))
}

/// Makes the edits of every fix, also of those that are only suggested, and counts the fixes that have none.
fn apply_edits(project: &Project) -> usize {
    let (mut by_file, mut without_edits) = (BTreeMap::<String, BTreeSet<_>>::new(), 0);
    for finding in findings(project) {
        let edits = finding["fix"]["edits"].as_array().unwrap();
        without_edits += usize::from(edits.is_empty());
        for edit in edits {
            let (text, offset) =
                (|key| edit[key].as_str().unwrap().to_owned(), |key| edit[key].as_u64().unwrap() as usize);
            by_file.entry(text("path")).or_default().insert((offset("start"), offset("end"), text("text")));
        }
    }
    for (path, edits) in by_file {
        let mut text = project.read(&path);
        edits.iter().rev().for_each(|(start, end, new)| text.replace_range(start..end, new));
        project.write(&path, text);
    }
    without_edits
}

#[test]
fn edits_remove_their_findings_and_break_nothing() {
    for project in schedule_fixtures() {
        let left = apply_edits(&project);
        assert_eq!(findings(&project).len(), left, "{:?}", project.findings(&[]));
        assert_eq!(problems(&project), [""; 0]);
    }
}

#[test]
fn every_host_reads_the_same_with_crlf_and_a_bom() {
    for project in schedule_fixtures() {
        let describe = |it: &Value| {
            [&it["path"], &it["line"], &it["column"], &it["message"], &it["fix"]["code"]].map(Value::clone)
        };
        let clean: Vec<_> = findings(&project).iter().map(describe).collect();
        for path in files_below(project.root()) {
            project.write(&path, format!("\u{feff}{}", project.read(&path).replace('\n', "\r\n")));
        }
        assert_eq!(findings(&project).iter().map(describe).collect::<Vec<_>>(), clean);
        let left = apply_edits(&project);
        assert_eq!(findings(&project).len(), left, "{:?}", project.findings(&[]));
        for path in files_below(project.root()) {
            assert!(!project.read(&path).replace("\r\n", "").contains(['\r', '\n']), "{path} has mixed line endings");
        }
    }
}

#[test]
fn a_file_has_the_same_findings_alone() {
    for project in schedule_fixtures() {
        let alone: Vec<_> = files_below(project.root()).iter().flat_map(|path| project.findings(&[path])).collect();
        assert_eq!(alone, project.findings(&[]));
    }
}

#[test]
fn tabs_quoting_and_other_alphabets_change_nothing() {
    let spellings = [
        ("crontab", "# größe 📦\n\t0\t3 \t*\t*\t*\t/bin/größe"),
        (WORKFLOW, "name: größe 📦\n'on': {schedule: [{name: é, \"cron\":\t'0 3 * * *'}]}\n"),
        (WORKFLOW, "on:\n  schedule: [cron: 0 3 * * *] # größe\n"),
        ("job.yaml", "kind: 'CronJob' # größe 📦\nspec: {é: é, schedule: \"0\\t3 * * *\"}"),
        ("job.json", "{\"kind\":\t\"CronJob\", \"é\": \"\\u00e9\",\n\t\"spec\": {\"schedule\": \"0 3 * * *\"}}"),
        ("a.timer", "[Timer]\n\tOnCalendar\t=\t3:00\t\n; größe 📦"),
    ];
    for (path, text) in spellings {
        let project = Project::new().with(path, text);
        assert_eq!(project.findings(&[]), [format!("{path}:2 aligned-cron")]);
        let finding = &findings(&project)[0];
        assert!(finding["message"].as_str().unwrap().starts_with("runs every day at 03:00"));
        let pointed_at = text.lines().nth(1).unwrap().chars().nth(finding["column"].as_u64().unwrap() as usize - 1);
        assert!(matches!(pointed_at, Some('0' | '3')), "{path} points at {pointed_at:?}");
        apply_edits(&project);
        assert_eq!((project.findings(&[]), problems(&project)), (vec![], vec![]));
    }
}

#[test]
fn a_jitter_switch_is_added_in_the_style_of_its_neighbour() {
    let key = "resilience4j.retry.instances.a";
    let states = "StartAt: A\nStates:\n  A:\n    Retry:\n    - MaxAttempts: 2\n";
    let cases = [
        (
            "application.properties",
            format!("{key}.wait-duration = 2s"),
            format!("\n{key}.enable-randomized-wait = true"),
        ),
        ("Application.YML", format!("{key}:\n  waitDuration: '2s' # é\n"), "\n  enableRandomizedWait: true".to_owned()),
        ("a.yaml", format!("{states}      ErrorEquals: [A]\n"), "\n      JitterStrategy: FULL".to_owned()),
    ];
    for (path, text, added) in cases {
        let project = Project::new().with(path, &text);
        let fix = &findings(&project)[0]["fix"];
        assert_eq!((&fix["applicable"], &fix["edits"][0]["text"]), (&Value::from(true), &Value::from(added)));
        assert_eq!(project.run(&["check", "--fix"]).code, 0);
        assert_eq!((project.findings(&[]), problems(&project)), (vec![], vec![]));
    }
}

#[test]
fn a_workflow_moves_together_with_its_comparisons() {
    let project = Project::from_fixture("schedules/github");
    assert_eq!(findings(&project)[0]["fix"]["applicable"], true);
    apply_edits(&project);
    let text = project.read(".github/workflows/links.yml");
    let moved = text.split("- cron: \"").nth(1).unwrap().split('"').next().unwrap();
    assert!(text.contains(&format!("github.event.schedule != '{moved}'")) && !moved.starts_with("0 "), "{text}");
}

#[test]
fn risky_moves_are_only_suggested() {
    let projects = [
        Project::new().with("crontab", "0 2 * * * /bin/dump\n30 2 * * * /bin/upload\n"),
        Project::new().with("crontab", "0 9 * * * /bin/send-reminders\n"),
        Project::new().with("debian/a.cron", "0 9 * * * backup /bin/run\n"),
        Project::new()
            .with("wrangler.toml", "triggers.crons = ['0 9 * * *']\n")
            .with("src/index.js", "export const isDaily = (event) => event.cron === '0 9 * * *';\n"),
    ];
    for project in projects {
        assert_eq!(findings(&project)[0]["fix"]["applicable"], false, "{:?}", project.findings(&[]));
    }
}

#[test]
fn an_installed_job_sleeps_a_varying_time_under_dash() {
    const TEST: &str = "an_installed_job_sleeps_a_varying_time_under_dash";
    if !has_tool("dash", TEST) || !has_tool("shuf", TEST) {
        return;
    }
    let project = Project::new()
        .with("install.sh", "echo \"*/30 * * * * root echo done\" > etc/cron.d/job\n")
        .with("etc/cron.d/job", "")
        .with("bin/sleep", "#!/bin/sh\necho \"$1\"\n");
    std::fs::set_permissions(project.path("bin/sleep"), std::fs::Permissions::from_mode(0o755)).unwrap();
    apply_edits(&project);
    assert_eq!(Output::of(project.command("dash").arg("install.sh")).code, 0);
    let entry = project.read("etc/cron.d/job");
    let command = entry.split_once(" root ").unwrap().1;
    assert!(!command.contains('%'), "cron would cut {command}");
    let path = format!("{}:{}", project.path("bin").display(), std::env::var("PATH").unwrap());
    let delays: BTreeSet<u32> = (0..20)
        .map(|_| Output::of(project.command("dash").args(["-c", command]).env("PATH", &path)).stdout)
        .map(|printed| printed.strip_suffix("\ndone\n").unwrap().parse().unwrap())
        .collect();
    assert!(delays.len() > 10 && delays.iter().all(|&seconds| seconds < 600), "{delays:?}");
}

#[test]
fn broken_and_hostile_files_are_problems_that_name_the_cause() {
    let brackets = "[".repeat(100_000) + &"]".repeat(100_000);
    let bomb: String = (1..40).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1)).collect();
    let cases = [
        (
            "crontab",
            "\n61 * * * * job\n".to_owned(),
            "line 2: invalid schedule `61 * * * *`: `61` is not a valid minute",
        ),
        ("crontab", "0 0 * * job\n".to_owned(), "line 1: expected five time fields"),
        ("crontab", format!("{}0 * * * * job\n", "0,".repeat(500_000)), "longer than 256 bytes"),
        ("crontab", "<<<<<<< ours\n0 0 * * * a\n=======\n>>>>>>> theirs\n".to_owned(), "merge conflict on line 1"),
        ("a.timer", "[Timer]\nOnCalendar=24:00\n".to_owned(), "`24` is not a valid hour"),
        (WORKFLOW, "on:\n  schedule:\n    - cron: */30 * * * *\n".to_owned(), "line 3"),
        (WORKFLOW, format!("a0: &a0 cron\n{bomb}"), "aliases expand to more than"),
        (WORKFLOW, format!("cron: {brackets}"), "line 1"),
        ("vercel.json", format!("{{\"schedules\": {brackets}}}"), "levels deep"),
        ("wrangler.toml", format!("crons = {brackets}"), "line 1"),
        ("a.tf", format!("a = \"cron()\"\nb = {brackets}"), "nest"),
        ("a.sh", format!("crontab {}", "$(".repeat(100_000)), "limit"),
        ("a.sh", format!("a=crontab\n{}", "a=$a$a\n".repeat(5_000)), "limit"),
    ];
    for (path, text, cause) in cases {
        let project = Project::new().with(path, text).with("other.cron", "@daily /bin/job\n");
        let problems = problems(&project);
        assert!(problems.len() == 1 && problems[0].contains(cause), "{path}: {problems:?} lacks {cause:?}");
        assert_eq!(project.findings(&[]), ["other.cron:1 aligned-cron"]);
    }
}

#[test]
fn a_schedule_hidden_by_its_encoding_or_line_ends_is_a_problem() {
    let manifest = "kind: CronJob\nspec:\n  schedule: 0 3 * * *\n";
    let wide = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    let cases = [
        ("job.yaml", wide(&format!("\u{feff}{manifest}"), u16::to_le_bytes), "UTF-16"),
        ("job.yaml", wide(manifest, u16::to_be_bytes), "UTF-16"),
        ("cronjobs.txt", wide("\u{feff}0 3 * * * job\n", u16::to_le_bytes), "UTF-16"),
        ("job.yaml", manifest.replace('\n', "\r").into(), "CR alone"),
        ("crontab", "# nightly\r0 3 * * * job\r\n".into(), "CR alone"),
        ("cronjobs.txt", "# nightly\r0 3 * * * job\r".into(), "CR alone"),
    ];
    for (path, bytes, cause) in cases {
        let unrelated =
            Project::new().with("wide.yaml", wide("a: b\n", u16::to_le_bytes)).with("old.yaml", "a: b\rc: d\r");
        let problems = problems(&unrelated.with(path, bytes));
        assert!(problems.len() == 1 && problems[0].contains(cause), "{path}: {problems:?} lacks {cause:?}");
    }
}

#[test]
fn terraform_references_that_loop_end_as_unknown() {
    let module = "locals {\n a = \"${local.b}${local.b}\"\n b = \"${local.a}${local.a}\"\n}\n\
        resource \"aws_scheduler_schedule\" \"a\" {\n schedule_expression = \"cron(${local.a})\"\n}\n";
    let project = Project::new().with("a.tf", module);
    assert_eq!((project.findings(&[]), problems(&project)), (vec![], vec![]));
}

#[test]
fn unrelated_files_raise_no_problem() {
    let project = Project::new()
        .with("broken.yaml", "schedule: [0 0 * * *\n")
        .with("binary.json", b"\0\x01")
        .with("large.json", " ".repeat(5 << 20))
        .with("renovate.json", r#"{"schedule": ["0 0 * * *"]}"#)
        .with("messages.properties", "job.cron=0 0 4 * * *\n")
        .with("application.properties", "a.cron=${a.cron}${a.cron}\nb.cron=every day at four or so\nc.cron=\\")
        .with("cron-notes.txt", "We run at midnight.\n")
        .with("debian/a.cron", "#!/bin/sh\nexec /usr/bin/a --daily\n");
    assert_eq!((project.findings(&[]), problems(&project)), (vec![], vec![]));
}

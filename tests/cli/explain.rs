//! `explain FILE:LINE`, and models that match nothing.

use crate::programs;
use crate::samples::{assert_stops, module};
use crate::support::Project;

fn explain(project: &Project, place: &str) -> String {
    let output = project.run(&["explain", place]);
    assert_eq!(output.code, 0, "{}", output.stderr);
    output.stdout
}

#[track_caller]
fn assert_says(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "no `{phrase}` in:\n{text}");
    }
}

/// Pastes the model that an explanation shows into the configuration.
fn learn(project: &Project, explanation: &str) {
    let model = explanation.split_once("jitterlint.toml:\n").unwrap_or_else(|| panic!("no model in:\n{explanation}")).1;
    let lines = model.split_inclusive('\n').take_while(|line| line.starts_with("      "));
    project.write("jitterlint.toml", String::from_iter(lines));
}

#[test]
fn a_reported_wait_has_its_answers_with_their_evidence() {
    let project = Project::from_fixture("demo");
    insta::assert_snapshot!(explain(&project, "pricing/tariffs.py:13"));
    assert_eq!(explain(&project, "pricing/tariffs.py:13:13:"), explain(&project, "pricing/tariffs.py:13"));
}

#[test]
fn each_cause_of_silence_is_named_with_its_remedy() {
    let poller = module(&["poll"]);
    let with = |from: &str, to: &str| poller.replace(from, to);
    let cases = [
        (
            with("30", "random.uniform(20, 40)").replace("time\n", "time, random\n"),
            "",
            ["and fine", "Removing the jitter"],
        ),
        (
            with("30", "pacing.pick()").replace("time\n", "time, pacing\n"),
            "",
            ["not known to be fine", "[\"pacing.pick\"]"],
        ),
        (with("while True", "if url"), "", ["it waits once", "A loop or timer"]),
        (
            with("(30)", "(30)  # jitterlint: ignore[fixed-interval] ours"),
            "",
            ["silences it: ours", "Remove the comment"],
        ),
        (poller.clone(), "ignore = ['fixed-interval']", ["switched off here", "Switch fixed-interval on"]),
        (poller.clone(), "single-instance = ['a.py']", ["only a note", "out of `single-instance`"]),
        (poller.clone(), "exclude = ['a.py']", ["skipped as excluded code", "out of `exclude`"]),
        (poller.clone(), "baseline = 'known'", ["the baseline holds it", "--no-baseline"]),
        (poller.clone(), "min-priority = 'high'", ["its priority is only low", "--min-priority low"]),
        (with("30", "\0"), "", ["not checked", "NUL"]),
    ];
    for (code, config, phrases) in cases {
        let project = Project::new().with("a.py", code).with("jitterlint.toml", config);
        project.run(&["--write-baseline", "known"]);
        assert_says(&explain(&project, "a.py:9"), &phrases);
    }
}

#[test]
fn the_model_that_is_shown_for_an_unknown_wait_teaches_it() {
    let cases = [
        (&programs::PYTHON, "import kit", "time.sleep(", "kit.idle(", "kit.idle"),
        (&programs::GO, "import \"example.com/kit\"", "time.Sleep(", "kit.Idle(ctx, ", "example.com/kit.Idle"),
        (&programs::RUST, "", "thread::sleep(", "kit::idle(", "kit.idle"),
        (&programs::JAVA, "", "Thread.sleep(", "com.kit.Pace.idle(", "com.kit.Pace.idle"),
        (&programs::TYPESCRIPT, "import { later } from 'kit';", "setTimeout(", "later(", "kit.later"),
    ];
    for (program, import, known, unknown, path) in cases {
        let code = program.after(import).replace(known, unknown);
        let place = format!("{}:{}", program.path, code.lines().position(|line| line.contains(unknown)).unwrap() + 1);
        let project = Project::new().with(program.path, code);
        let explanation = explain(&project, &place);
        assert_says(&explanation, &["no wait is known", &format!("resolves to `{path}`, and no model knows it")]);
        learn(&project, &explanation);
        assert_eq!(project.findings(&[]), [format!("{place} fixed-interval")], "{explanation}");
    }
}

#[test]
fn the_model_that_is_shown_for_unknown_work_teaches_it() {
    let code = module(&["tally"]).replace("requests.get(url)", "kit.weigh()").replace("import requests", "import kit");
    let project = Project::new().with("a.py", code);
    assert_eq!(project.findings(&[]).len(), 0);
    learn(&project, &explain(&project, "a.py:9"));
    assert_eq!(project.findings(&[]), ["a.py:9 fixed-interval"]);
}

#[test]
fn the_population_that_is_shown_for_an_assumed_one_states_it() {
    let project = Project::new().with("agent/a.py", module(&["poll"]));
    let explanation = explain(&project, "agent/a.py:9");
    assert_says(&explanation, &["low priority", "few: nothing shows how it is run"]);
    learn(&project, &explanation);
    assert_says(&explain(&project, "agent/a.py:9"), &["high priority", "many: the configuration says"]);
}

#[test]
fn a_line_without_a_wait_leads_to_the_one_that_was_meant() {
    let project = Project::new().with("a.py", module(&["poll"])).with("main.py", "from a import poll\npoll('u')\n");
    assert_says(&explain(&project, "main.py:2"), &["the project's own `a.poll`, at a.py:6", "You may mean\n  a.py:9"]);
    assert_says(&explain(&project, "a.py:8"), &["know it as a remote call", "You may mean\n  a.py:9"]);
}

#[test]
fn a_place_that_does_not_exist_is_refused() {
    let project = Project::new().with("a.py", "pass\n");
    assert_stops(&project.run(&["explain", "a.py:2"]), &["a.py has only 1 line"]);
    assert_stops(&project.run(&["explain", "b.py:1"]), &["cannot read b.py"]);
    assert_stops(&project.run(&["explain", "a.py"]), &["FILE:LINE"]);
    assert_stops(&project.run(&["explain", "a.py:0"]), &["count lines from 1"]);
}

#[test]
fn a_model_that_matches_nothing_is_pointed_out() {
    let project = Project::from_fixture("libraries/own");
    assert!(!project.run(&[]).stderr.contains("matches nothing"));
    let code = module(&["poll"]).replace("time.sleep", "kit.idle").replace("import time", "import kit");
    let models = "extends = 'org.toml'\n[models.python]\nremote = ['kit.*']\n[[models.python.wait]]\ncall = ['kti.idle']\ndelay = [0]";
    let project = Project::new().with("a.py", code).with("jitterlint.toml", models);
    project.write("org.toml", "models.go.remote = ['example.com/ledger.*']");
    for arguments in [&["--strict"][..], &["audit"], &["explain", "a.py:9"]] {
        let output = project.run(arguments);
        let notes: Vec<_> = output.stderr.lines().filter(|line| line.starts_with("note")).collect();
        assert_eq!(notes, ["note: jitterlint.toml:5: the model `kti.idle` matches nothing in this project"]);
        assert_eq!(output.code, 0);
    }
    assert_says(&explain(&project, "a.py:9"), &["The model `kti.idle`, at jitterlint.toml:5, names another path"]);
}

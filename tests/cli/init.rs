//! `init`.

use regex::Regex;

use crate::samples::{HOURLY, assert_stops, module};
use crate::support::{Project, files_below};

const CONFIG: &str = "jitterlint.toml";
const BASELINE: &str = "jitterlint-baseline.jsonl";

fn repository() -> Project {
    Project::new().with(".git/HEAD", "").with("api/poll.py", module(&["poll"])).with("web/crontab", HOURLY)
}

#[test]
fn the_gate_starts_green_and_fails_on_what_is_new() {
    let project = repository();
    let output = project.run(&["init"]);
    assert!(output.code == 0 && output.stderr.contains("accepts 2 findings in 2 files"), "{}", output.stderr);
    assert_eq!(project.run(&[]).code, 0);
    project.write("api/poll.py", module(&["new", "poll"]));
    assert_eq!(project.findings(&[]), ["api/poll.py:9 fixed-interval"]);
}

#[test]
fn a_priority_is_recommended_and_taking_it_keeps_the_gate_green() {
    let fleet = "[[overrides]]\npaths = ['.']\npopulation = 'many'";
    let reconnect = "function listen() { const it = new WebSocket(URL); it.onclose = () => setTimeout(listen, 5000); }";
    let with_a_fleet = repository().with("web/jitterlint.toml", fleet).with("web/a.js", reconnect);
    for (project, priority) in [(repository(), "medium"), (with_a_fleet, "high")] {
        let (told, line) = (project.run(&["init"]).stderr, format!("min-priority = \"{priority}\""));
        assert!(told.contains(&line), "{told}");
        project.write(CONFIG, project.read(CONFIG).replace(&format!("# {line}"), &line));
        project.write("api/poll.py", module(&["new", "poll"]));
        assert_eq!((project.run(&[]).code, &project.report(&[])["summary"]["stale_baseline_entries"]), (0, &0.into()));
    }
}

#[test]
fn every_example_in_the_configuration_is_valid() {
    let project = Project::new().with("shared/jitterlint.toml", "").with("app/a.py", "");
    project.run(&["init", "app"]);
    let commented = project.read("app/jitterlint.toml");
    let uncommented = Regex::new(r"(?m)^# (\[|[a-z-]+ = )").unwrap().replace_all(&commented, "$1");
    assert!(uncommented.contains("\nextends = ") && uncommented.contains("\n[[overrides]]\npaths = "));
    project.write("app/jitterlint.toml", &*uncommented);
    let output = project.run(&["app"]);
    assert_eq!(output.code, 0, "{}", output.stderr);
}

#[test]
fn nothing_is_overwritten_and_a_failure_leaves_nothing_behind() {
    for existing in [CONFIG, BASELINE] {
        let project = repository().with(existing, "mine");
        assert_stops(&project.run(&["init"]), &[&format!("{existing} exists already")]);
        assert_eq!((files_below(project.root()).len(), project.read(existing).as_str()), (3, "mine"));
    }
    let project = repository().with("org.toml", "ignor = []");
    assert_stops(&project.run(&["init", "--extends", "org.toml"]), &["unknown key `ignor`"]);
    assert_stops(&project.run(&["init", "--extends", "none.toml"]), &["no file none.toml"]);
    assert_stops(&project.run(&["init", "org.toml"]), &["not a folder"]);
    assert_eq!(files_below(project.root()).len(), 3);
}

#[test]
fn a_service_can_start_on_its_own_from_a_shared_file() {
    let project = repository().with("api/crontab", HOURLY).with("org.toml", "ignore = ['aligned-cron']");
    let output = project.run(&["init", "api", "--extends", "org.toml"]);
    assert!(output.stderr.contains("api/ only") && output.stderr.contains("1 finding "), "{}", output.stderr);
    assert!(project.read("api/jitterlint.toml").contains("\nextends = \"../org.toml\"\n"));
    assert_eq!(project.findings(&[]), ["web/crontab:1 aligned-cron"]);
}

#[test]
fn a_submodule_with_findings_is_left_out_in_so_many_words() {
    let project = repository().with("libs/kit[1]/.git", "").with("libs/kit[1]/crontab", HOURLY);
    assert!(project.run(&["init"]).stderr.contains("Excluded libs/kit[1]/"));
    assert_eq!(project.run(&[]).code, 0);
}

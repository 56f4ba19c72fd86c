//! `extends`, and a `jitterlint.toml` in a service's folder.

use crate::samples::{HOURLY, NOTHING, assert_stops, module};
use crate::support::{Project, files_below};

/// A wait that only a model can show.
const IDLER: &str =
    "import kit, requests\n\ndef poll(url):\n    while True:\n        requests.get(url)\n        kit.idle(30)\n";
const IDLE_MODEL: &str = "[[models.python.wait]]\ncall = ['kit.idle']\ndelay = [0]\n";

/// Two services, each with a finding in `poll.py` and in `jobs/crontab`.
fn monorepo() -> Project {
    ["api", "web"].iter().fold(Project::new().with(".git/HEAD", ""), |project, service| {
        project.with(&format!("{service}/poll.py"), module(&["poll"])).with(&format!("{service}/jobs/crontab"), HOURLY)
    })
}

/// The findings of a full scan, once each file is seen to have the same ones alone.
fn findings(project: &Project) -> Vec<String> {
    let alone: Vec<_> = files_below(project.root()).iter().flat_map(|path| project.findings(&[path])).collect();
    assert_eq!(alone, project.findings(&[]));
    alone
}

#[test]
fn a_file_adds_to_the_lists_of_those_it_extends_and_replaces_their_values() {
    let shared = Project::new()
        .with("base.toml", format!("ignore = ['aligned-cron']\nexclude = ['/web']\nstrict = true\n{IDLE_MODEL}"))
        .with("teams/ours.toml", "extends = '../base.toml'\nfail-on = 'error'\n[fix]\nspread = 0.5");
    let extends = format!("extends = '{}'\n", shared.path("teams/ours.toml").display());
    let project =
        monorepo().with("api/idle.py", IDLER).with("jitterlint.toml", format!("{extends}exclude = ['poll.py']"));
    assert_eq!(findings(&project), ["api/idle.py:6 fixed-interval"]);
    assert!(project.report(&[])["findings"][0]["fix"]["code"].as_str().unwrap().ends_with("random.uniform(15, 30)"));
    assert_eq!(project.run(&[]).code, 0);
    project.write("jitterlint.toml", format!("{extends}select = ['aligned-cron']\nfail-on = 'warning'"));
    assert_eq!((findings(&project), project.run(&[]).code), (vec!["api/jobs/crontab:1 aligned-cron".to_owned()], 1));
}

#[test]
fn a_cycle_or_a_missing_file_is_shown_where_it_is_named() {
    let project = Project::new().with("jitterlint.toml", "extends = 'org/a.toml'");
    assert_stops(&project.run(&[]), &["there is no file org/a.toml to extend", "jitterlint.toml:1:11"]);
    project.write("org/a.toml", "\nextends = '../org/../jitterlint.toml'");
    assert_stops(&project.run(&[]), &["cycle: jitterlint.toml → org/a.toml → jitterlint.toml", "org/a.toml:2:11"]);
    project.write("org/a.toml", "ignor = []");
    assert_stops(&project.run(&[]), &["unknown key `ignor`", "org/a.toml:1:1"]);
}

#[test]
fn a_service_lays_its_settings_over_the_roots_for_its_own_folder() {
    let project = monorepo()
        .with("jitterlint.toml", "ignore = ['aligned-cron']")
        .with("api/jitterlint.toml", "single-instance = ['/poll.py']")
        .with("api/jobs/jitterlint.toml", "select = ['aligned-cron']");
    assert_eq!(findings(&project), ["api/jobs/crontab:1 aligned-cron", "web/poll.py:9 fixed-interval"]);
    project.write("other.toml", "ignore = ['fixed-interval']");
    assert_eq!(project.findings(&["--config", "other.toml"]).len(), 2);
}

#[test]
fn a_service_has_its_own_gate_unless_a_flag_says_otherwise() {
    let project = monorepo().with("api/jitterlint.toml", "fail-on = 'error'");
    assert_eq!(["api", "web", "."].map(|path| project.run(&[path]).code), [0, 1, 1]);
    assert_eq!(project.run(&["api", "--fail-on", "warning"]).code, 1);
}

#[test]
fn what_a_service_excludes_is_counted_as_skipped() {
    let project = monorepo()
        .with("api/jitterlint.toml", "exclude = ['jobs', '*.py']")
        .with("api/jobs/deep/jitterlint.toml", "not toml");
    assert_eq!(findings(&project), ["web/jobs/crontab:1 aligned-cron", "web/poll.py:9 fixed-interval"]);
    assert!(project.run(&["--show-skipped"]).stderr.contains("api/jobs/ (excluded)\nskipped: api/poll.py (excluded)"));
    project.write("api/jobs/deep/jitterlint.toml", "");
    assert_eq!(project.findings(&["api/jobs"]), ["api/jobs/crontab:1 aligned-cron"]);
}

#[test]
fn a_services_models_and_fixes_are_its_own() {
    let project = monorepo().with("api/idle.py", IDLER).with("web/idle.py", IDLER);
    project.write("jitterlint.toml", "select = ['fixed-interval']");
    project.write("api/jitterlint.toml", format!("[fix]\nspread = 0.5\n{IDLE_MODEL}"));
    let places = ["api/idle.py:6", "api/poll.py:9", "web/poll.py:9"];
    assert_eq!(findings(&project), places.map(|place| format!("{place} fixed-interval")));
    assert_eq!(project.run(&["--fix"]).code, 0);
    assert!(project.read("api/poll.py").contains("(15, 45)") && project.read("web/poll.py").contains("(25.5, 34.5)"));
}

#[test]
fn a_service_may_keep_a_baseline_of_its_own() {
    let project =
        monorepo().with("jitterlint.toml", "baseline = 'known'").with("api/jitterlint.toml", "baseline = 'known'");
    for file in ["known", "api/known"] {
        project.run(&["--write-baseline", file]);
    }
    assert!(!project.read("known").contains("api/") && !project.read("api/known").contains("web/"));
    assert_eq!(findings(&project), NOTHING);
    assert_eq!(project.report(&[])["summary"]["stale_baseline_entries"], 0);
}

#[test]
fn a_mistake_in_a_services_file_stops_the_runs_that_it_bears_on() {
    let project = monorepo().with("api/jitterlint.toml", "ignor = []");
    for path in [".", "api", "api/jobs/crontab"] {
        assert_stops(&project.run(&[path]), &["unknown key `ignor`", "api/jitterlint.toml:1:1"]);
    }
    assert_eq!(project.run(&["web"]).code, 1);
}

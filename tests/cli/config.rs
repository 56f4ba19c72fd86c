//! `jitterlint.toml`.

use crate::samples::{HOURLY, NOTHING, assert_stops, module};
use crate::support::{Project, repository};

fn configured(config: &str) -> Project {
    let project = Project::new().with("jitterlint.toml", config);
    project.with("jobs/crontab", HOURLY).with("src/poll.py", module(&["poll"]))
}

const CRON: &str = "jobs/crontab:1 aligned-cron";
const POLL: &str = "src/poll.py:9 fixed-interval";

#[test]
fn flags_win_over_the_file() {
    let project = configured("\u{feff}ignore = ['aligned-cron']\r\nfail-on = 'error'\r\n");
    assert_eq!(project.findings(&[]), [POLL]);
    assert_eq!(project.findings(&["--select", "aligned-cron"]), [CRON]);
    assert_eq!((project.run(&[]).code, project.run(&["--fail-on", "warning"]).code), (0, 1));
    project.write("other.toml", "select = ['aligned-cron']");
    assert_eq!(project.findings(&["--config", "other.toml"]), [CRON]);
}

#[test]
fn later_overrides_win() {
    let project = configured(
        "ignore = ['aligned-cron']
         severity = { fixed-interval = 'note' }
         [[overrides]]
         paths = ['jobs', 'src']
         select = ['aligned-cron', 'fixed-interval']
         [[overrides]]
         paths = ['*.py']
         severity = { fixed-interval = 'error' }",
    );
    assert_eq!(project.findings(&[]), [CRON, POLL]);
    assert_eq!(project.findings(&["--min-severity", "error"]), [POLL]);
}

#[test]
fn a_raised_severity_leaves_notes_alone() {
    let project = configured("single-instance = ['src']\nseverity = { fixed-interval = 'error' }");
    assert_eq!(project.findings(&[]), [CRON]);
    assert_eq!(project.findings(&["--min-severity", "note"]), [CRON, POLL]);
}

#[test]
fn excludes_apply_to_named_files_but_not_to_a_named_folder() {
    let project = configured("exclude = ['src/**']");
    assert_eq!(project.findings(&[]), [CRON]);
    assert_eq!(project.findings(&["src/poll.py"]), NOTHING);
    assert_eq!(project.findings(&["src"]), [POLL]);
}

#[test]
fn the_spread_reaches_the_fix() {
    let report = configured("[fix]\nspread = 0.25").report(&["src"]);
    let code = report["findings"][0]["fix"]["code"].as_str().unwrap();
    assert!(code.ends_with("time.sleep(next_delay)\nnext_delay = random.uniform(22.5, 37.5)"), "{code}");
}

#[test]
fn a_mistake_is_shown_on_its_line_with_the_nearest_name() {
    for (config, phrases) in [
        ("\nexclde = []", ["unknown key `exclde`", "jitterlint.toml:2:1", "did you mean `exclude`?"]),
        ("ignore = [\n  'fixed-ttl',\n  'fixed-rety',\n]", ["unknown rule", "jitterlint.toml:3:3", "`fixed-retry`?"]),
        ("[severity]\nfixed-tll = 'note'", ["unknown rule", "jitterlint.toml:2:1", "`fixed-ttl`?"]),
        ("fail-on = 'warn'", ["unknown value `warn`", "jitterlint.toml:1:11", "`warning`?"]),
        ("[models.pyhton]", ["unknown key `pyhton`", "jitterlint.toml:1:9", "`python`?"]),
        (
            "[fix]\nzzz = 1",
            ["unknown key `zzz`", "jitterlint.toml:2:1", "expected one of `backoff`, `spread`, `helper`"],
        ),
        ("[fix]\nspread = 15", ["a fraction from", "jitterlint.toml:2:10", "spread = 15"]),
        ("exclude = ['a',\n'[b']", ["invalid pattern", "jitterlint.toml:2:1", "'[b'"]),
    ] {
        assert_stops(&configured(config).run(&[]), &phrases);
    }
    assert_stops(&Project::new().run(&["--config", "none.toml"]), &["cannot read none.toml"]);
}

#[test]
fn the_example_in_the_manual_is_valid() {
    let page = std::fs::read_to_string(repository().join("docs/configuration.md")).unwrap();
    let example = page.split("```toml").nth(1).unwrap().split("```").next().unwrap();
    let output = Project::new().with("jitterlint.toml", example).run(&["--no-baseline"]);
    assert_eq!(output.code, 0, "{}", output.stderr);
}

#[test]
fn the_schema_is_current() {
    let shipped = std::fs::read_to_string(repository().join("jitterlint.schema.json")).unwrap();
    let is_current = shipped.lines().eq(Project::new().run(&["schema"]).stdout.lines());
    assert!(is_current, "run `cargo run -- schema > jitterlint.schema.json`");
}

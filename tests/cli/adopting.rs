//! The adoption page, followed to the letter.

use std::path::Path;

use regex::Regex;

use crate::samples::{HOURLY, NOTHING, committed, git, module};
use crate::support::{BINARY, Output, Project, has_tool, repository};

/// Runs the shell examples under the headings that start so. Each command exits as its comment says, or else with 0.
fn follow(project: &Project, headings: &[&str]) {
    let page = std::fs::read_to_string(repository().join("docs/adopting.md")).unwrap();
    let examples = |heading: &&str| {
        let section = page.split("\n## ").find(|section| section.starts_with(heading)).unwrap();
        section.split("```sh\n").skip(1).map(|block| block.split("```").next().unwrap())
    };
    let script = String::from_iter(headings.iter().flat_map(examples));
    let script = Regex::new(r"(?m) +# exits with (\d)$").unwrap().replace_all(&script, " && exit 9; test $$? = $1");
    let others = std::env::var_os("PATH").unwrap();
    let path = [Path::new(BINARY).parent().unwrap().to_owned()].into_iter().chain(std::env::split_paths(&others));
    let mut command = project.command("sh");
    command.env("PATH", std::env::join_paths(path).unwrap());
    command.env("GIT_CONFIG_GLOBAL", project.path("no-such-file")).env("GIT_CONFIG_NOSYSTEM", "1");
    command.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    git(project, &["config", "user.name", "A"]);
    git(project, &["config", "user.email", "a@example.com"]);
    let output = Output::of(command.args(["-exc", &script]));
    assert_eq!(output.code, 0, "{}", output.stderr);
}

const RECONNECT: &str = r#"export function listen(url) {
  const socket = new WebSocket(url);
  socket.onclose = () => setTimeout(() => listen(url), 5000);
}
"#;

#[test]
fn one_project_gets_a_green_gate_and_works_its_baseline_down() {
    if !has_tool("git", "one_project_gets_a_green_gate_and_works_its_baseline_down") {
        return;
    }
    let project = committed(Project::new().with("poll.py", module(&["poll"])).with("feed.js", RECONNECT));
    follow(&project, &["1.", "2.", "3.", "5."]);
    assert_eq!(project.findings(&[]), NOTHING);
    assert_eq!(project.findings(&["--no-baseline"]), ["poll.py:9 fixed-interval"]);
}

#[test]
fn three_services_with_a_shared_file_and_an_override_get_a_green_gate() {
    if !has_tool("git", "three_services_with_a_shared_file_and_an_override_get_a_green_gate") {
        return;
    }
    // Only the shared file's model shows this wait.
    let idler = module(&["poll"]).replace("import time", "from platform_kit import idle").replace("time.sleep", "idle");
    let project = Project::new()
        .with("services/api/poll.py", &idler)
        .with("services/api/crontab", HOURLY)
        .with("services/web/feed.js", RECONNECT)
        .with("services/billing/poll.py", &idler)
        .with("services/billing/crontab", HOURLY);
    let project = committed(project);
    follow(&project, &["1.", "A monorepo", "3."]);

    let clone = Project::new();
    git(&clone, &["clone", "--quiet", project.root().to_str().unwrap(), "."]);
    for path in [".", "services/api", "services/web", "services/billing", "services/billing/crontab"] {
        assert_eq!(clone.run(&["--strict", path]).code, 0, "{path}");
    }
    let accepted = [
        "services/api/crontab:1 aligned-cron",
        "services/api/poll.py:9 fixed-interval",
        "services/billing/poll.py:9 fixed-interval",
        "services/web/feed.js:3 fixed-reconnect",
    ];
    assert_eq!(clone.findings(&["--no-baseline"]), accepted);
    assert_eq!(clone.report(&[])["summary"]["stale_baseline_entries"], 0);
}

//! Code and helpers that the tests of `check` share.

use crate::support::{Output, Project};

pub const IMPORTS: &str = "import time\n\nimport requests\n";

/// A function with one `fixed-interval` finding, on its last line.
pub fn poller(name: &str) -> String {
    format!("\n\ndef {name}(url):\n    while True:\n        requests.get(url)\n        time.sleep(30)\n")
}

/// A module of pollers. Their findings are on lines 9, 15, 21 and so on.
pub fn module(names: &[&str]) -> String {
    IMPORTS.to_owned() + &String::from_iter(names.iter().map(|name| poller(name)))
}

/// One `aligned-cron` finding.
pub const HOURLY: &str = "0 * * * * /usr/bin/report\n";

pub const NOTHING: [&str; 0] = [];

pub fn problems(project: &Project, arguments: &[&str]) -> Vec<String> {
    let report = project.report(arguments);
    let describe = |problem: &serde_json::Value| {
        format!("{}: {}", problem["path"].as_str().unwrap(), problem["message"].as_str().unwrap())
    };
    report["problems"].as_array().unwrap().iter().map(describe).collect()
}

/// Runs git in the project, whatever the user's own configuration and hooks are.
pub fn git(project: &Project, arguments: &[&str]) -> String {
    let mut command = project.command("git");
    for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        command.env_remove(variable);
    }
    command.env("GIT_CONFIG_GLOBAL", project.path("no-such-file")).env("GIT_CONFIG_NOSYSTEM", "1");
    let output = Output::of(command.args(["-c", "user.name=A", "-c", "user.email=a@example.com"]).args(arguments));
    assert_eq!(output.code, 0, "git {arguments:?}: {}", output.stderr);
    output.stdout
}

pub fn commit(project: &Project) {
    git(project, &["add", "--all"]);
    git(project, &["commit", "--quiet", "--allow-empty", "--message", "change"]);
}

/// The project as a repository with one commit, on `main`.
pub fn committed(project: Project) -> Project {
    git(&project, &["init", "--quiet", "--initial-branch", "main"]);
    commit(&project);
    project
}

#[track_caller]
pub fn assert_stops(output: &Output, phrases: &[&str]) {
    assert_eq!((output.code, output.stdout.as_str()), (2, ""), "{}", output.stderr);
    for phrase in phrases {
        assert!(output.stderr.contains(phrase), "no `{phrase}` in:\n{}", output.stderr);
    }
}

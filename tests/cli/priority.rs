//! Population, the priority that follows from it, and what users choose by them.

use serde_json::{Value, json};

use crate::support::Project;

const RETRY: &str = "import time\nimport requests\n\ndef fetch():\n    for _ in range(5):\n        try:
            return requests.get('https://auth.shop.example/key')\n        except requests.ConnectionError:
            time.sleep(2)\n";
const POLL: &str = "import time\nimport requests\n\ndef poll(url):\n    while True:\n        requests.get(url)
        time.sleep(30)\n";
const RECONNECT_JS: &str = "export function open(url) {\n  const ws = new WebSocket(url);\n  ws.onclose = () => setTimeout(() => open(url), 5000);\n}\n";

fn go_poll(package: &str) -> String {
    format!(
        "package {package}\n\nimport (\n\t\"net/http\"\n\t\"time\"\n)\n\nfunc Poll(url string) {{\n\tfor {{
\t\thttp.Get(url)\n\t\ttime.Sleep(time.Minute)\n\t}}\n}}\n"
    )
}

fn go_main(imported: &str) -> String {
    format!("package main\n\nimport p \"github.com/shop/watch/{imported}\"\n\nfunc main() {{ p.Poll(\"\") }}\n")
}

fn workload(kind: &str, name: &str, replicas: &str) -> String {
    format!(
        "kind: {kind}\nmetadata:\n  name: shop-{name}\nspec:\n  {replicas}\n  containers:\n  - image: shop/{name}:1\n"
    )
}

/// A hub, its agents, a published SDK, a page and a tool.
fn repository() -> Project {
    Project::new()
        .with("go.mod", "module github.com/shop/watch\n")
        .with("cmd/hub/main.go", go_main("internal/billing"))
        .with("cmd/probe/main.go", go_main("internal/report"))
        .with("internal/billing/poll.go", go_poll("billing"))
        .with("internal/report/poll.go", go_poll("report"))
        .with("deploy/probe.yaml", workload("DaemonSet", "probe", ""))
        .with("deploy/hub.yaml", workload("Deployment", "hub", "replicas: 3"))
        .with("deploy/logs.yaml", workload("DaemonSet", "fluent-bit", ""))
        .with("deploy/ledger.yaml", workload("Deployment", "ledger", "replicas: 1"))
        .with("ledger/pyproject.toml", "[project]\nname = \"ledger\"\n")
        .with("ledger/agent/keys.py", RETRY)
        .with("python/pyproject.toml", "[project]\nname = \"shop-sdk\"\n")
        .with("python/shop/keys.py", RETRY)
        .with("web/package.json", r#"{"name": "web", "private": true, "dependencies": {"vue": "3"}}"#)
        .with("web/feed.js", RECONNECT_JS)
        .with("scripts/keys.py", RETRY)
}

fn audit(project: &Project, arguments: &[&str]) -> Value {
    project.run(&[&["audit", "--format", "json"], arguments].concat()).json()
}

/// Each wait as `path population priority fleet`, by path.
fn answers(project: &Project, arguments: &[&str]) -> Vec<String> {
    let describe = |wait: &Value| {
        format!("{} {} {} {}", wait["path"], wait["population"], wait["priority"], wait["fleet"]["size"])
            .replace('"', "")
    };
    let mut answers: Vec<_> = audit(project, arguments)["waits"].as_array().unwrap().iter().map(describe).collect();
    answers.sort();
    answers
}

#[test]
fn each_program_of_a_repository_has_its_own_population_alone_and_in_a_full_scan() {
    let (project, expected) = (
        repository(),
        [
            "internal/billing/poll.go few low 3",
            "internal/report/poll.go many high 100",
            "ledger/agent/keys.py one low 1",
            "python/shop/keys.py many high 1000",
            "scripts/keys.py once low 1",
            "web/feed.js many high 1000",
        ],
    );
    assert_eq!(answers(&project, &[]), expected);
    for answer in expected {
        assert_eq!(answers(&project, &[answer.split(' ').next().unwrap()]), [answer]);
    }
    let report = audit(&project, &["internal/report/poll.go"]);
    let steps = report["waits"][0]["evidence"].as_array().unwrap().iter().filter(|it| it["about"] == "population");
    assert_eq!(Vec::from_iter(steps.map(|step| &step["path"])), ["deploy/probe.yaml", "cmd/probe/main.go"]);
}

#[test]
fn a_module_that_a_client_depends_on_runs_wherever_the_client_does() {
    let poll = "class Poll {\n  void run(java.net.http.HttpClient http) throws Exception {\n    while (true) {
      http.send(null, null);\n      Thread.sleep(5000);\n    }\n  }\n}\n";
    let project = Project::new()
        .with("shop-client/build.gradle", "dependencies {\n  api project(':wire')\n}\n")
        .with("wire/build.gradle", "")
        .with("wire/src/main/java/Poll.java", poll)
        .with("store/build.gradle", "")
        .with("store/src/main/java/Poll.java", poll);
    let expected = ["store/src/main/java/Poll.java few low 20", "wire/src/main/java/Poll.java many high 1000"];
    assert_eq!(answers(&project, &[]), expected);
}

#[test]
fn a_retry_for_each_request_is_many_and_one_behind_a_leader_check_is_one() {
    let project = Project::new()
        .with("a.py", format!("{RETRY}\n@app.get('/key')\ndef key():\n    return fetch()\n"))
        .with("b.py", format!("{RETRY}\ndef tick(node):\n    if node.is_leader():\n        fetch()\n"))
        .with("c.py", format!("{RETRY}\nfetch()\n"));
    assert_eq!(answers(&project, &[]), ["a.py many high 100", "b.py one low 1", "c.py few medium 20"]);
}

#[test]
fn users_state_the_population_and_the_fleet_of_each_path() {
    let config = "single-instance = [\"d.py\"]\n[[overrides]]\npaths = [\"scripts\"]\npopulation = \"many\"
fleet = 5000\n[[overrides]]\npaths = [\"b.py\"]\nfleet = 1\n";
    let project = ["scripts/a.py", "b.py", "c.py", "d.py", "edge/e.py"]
        .iter()
        .fold(Project::new(), |project, path| project.with(path, RETRY))
        .with("jitterlint.toml", config)
        .with("edge/jitterlint.toml", "[[overrides]]\npaths = [\".\"]\nfleet = 300\n");
    let expected = [
        "b.py one low 1",
        "c.py few medium 7",
        "d.py one low 1",
        "edge/e.py many high 300",
        "scripts/a.py many high 5000",
    ];
    assert_eq!(answers(&project, &["--fleet", "7"]), expected);
    for wrong in ["population = \"lots\"", "fleet = 0"] {
        project.write("jitterlint.toml", format!("[[overrides]]\npaths = [\"a\"]\n{wrong}\n"));
        assert_eq!(project.run(&["check"]).code, 2, "{wrong}");
    }
}

fn one_of_each_priority() -> Project {
    let sdk = Project::new().with("a/pyproject.toml", "[project]\nname = \"shop-sdk\"\n");
    sdk.with("a/high.py", RETRY).with("b/medium.py", RETRY).with("c/low.py", POLL)
}

#[test]
fn the_least_priority_chooses_what_is_reported_and_fixed() {
    let project = one_of_each_priority();
    assert_eq!(project.findings(&[]).len(), 3);
    assert_eq!(project.findings(&["--min-priority", "high"]), ["a/high.py:9 fixed-retry"]);
    project.write("jitterlint.toml", "min-priority = \"medium\"\n");
    assert_eq!((project.findings(&[]).len(), project.findings(&["--min-priority", "low"]).len()), (2, 3));
    let fixed = project.run(&["check", "--fix", "--min-priority", "high"]);
    assert!(fixed.code == 0 && fixed.stderr.contains("2 below --min-priority"), "{}", fixed.stderr);
    assert!(project.read("a/high.py").contains("random"));
    assert_eq!((project.read("b/medium.py"), project.read("c/low.py")), (RETRY.into(), POLL.into()));
}

#[test]
fn a_finding_that_rests_on_a_guess_is_not_high_and_nor_is_a_steady_load() {
    let project = Project::new()
        .with("pyproject.toml", "[project]\nname = \"shop-sdk\"\n")
        .with(
            "guessed.py",
            RETRY
                .replace("requests.get('https://auth.shop.example/key')", "shelf.rummage()")
                .replace("requests.ConnectionError", "Exception"),
        )
        .with("proved.py", RETRY)
        .with("rare.py", POLL)
        .with("steady.py", POLL.replace("30", "1"));
    let expected = [
        "guessed.py many medium 1000",
        "proved.py many high 1000",
        "rare.py many high 1000",
        "steady.py many medium 1000",
    ];
    assert_eq!(answers(&project, &[]), expected);
}

#[test]
fn a_published_package_is_a_library_though_it_installs_a_command() {
    let manifest = r#"{"name": "jobs", "main": "a.js", "files": ["a.js"], "bin": "cli.js"}"#;
    let project = Project::new().with("package.json", manifest).with("a.js", RECONNECT_JS);
    assert_eq!(answers(&project, &[]), ["a.js many high 1000"]);
}

#[test]
fn every_format_has_the_priority_and_the_terminal_ends_with_the_high_ones() {
    let project = one_of_each_priority();
    for format in ["pretty", "concise", "json", "sarif", "github", "gitlab"] {
        let report = project.run(&["check", "--format", format, "b/medium.py"]).stdout;
        let forms = ["priority: medium", "medium priority", "\"priority\": \"medium\""];
        assert!(forms.iter().any(|form| report.contains(form)), "{format}: {report}");
    }
    let report = project.run(&["check"]).stdout;
    let why = "priority: high, since it runs in every program that uses this library (a/pyproject.toml:2)";
    assert!(["c/low.py", "b/medium.py", "a/high.py", why].map(|it| report.find(it).unwrap()).is_sorted(), "{report}");
}

#[test]
fn the_audit_lists_the_top_hazards_and_groups_them_across_repositories() {
    let project = one_of_each_priority().with("a/.git/HEAD", "").with("b/.git/HEAD", "");
    let report = audit(&project, &["--top", "1", "b", "a"]);
    assert_eq!((report["waits"].as_array().unwrap().len(), &report["summary"]["hazard"]), (1, &json!(2)));
    assert_eq!(report["waits"][0]["path"], "a/high.py");
    let waits = json!([
        {"rank": 1, "path": "a/high.py", "line": 9, "priority": "high"},
        {"rank": 2, "path": "b/medium.py", "line": 9, "priority": "medium"},
    ]);
    assert_eq!(report["targets"], json!([{"target": "auth.shop.example", "repositories": 2, "waits": waits}]));
    assert!(project.run(&["audit"]).stdout.contains("2  call auth.shop.example, from 2 repositories"));
    assert_eq!(project.run(&["audit", "--top", "0"]).code, 2);
    assert_eq!(project.run(&["audit", "--top", "1", "--format", "html"]).code, 0);
}

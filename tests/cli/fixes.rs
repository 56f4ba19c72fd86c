//! The text that fixes write: imports, brackets, line endings, and the cases that are only suggested.

use crate::fixtures;
use crate::support::Project;

fn after_fixing(project: Project, path: &str) -> String {
    project.run(&["check", "--fix"]);
    project.read(path)
}

/// Its period is too short to be given a random start.
fn python_poller(header: &str, delay: &str) -> String {
    format!(
        "{header}\n\ndef poll(url, slow):\n    while True:\n        requests.get(url)\n        time.sleep({delay})\n"
    )
}

fn go_poller(imports: &str, delay: &str) -> String {
    let body = format!("\tfor {{\n\t\thttp.Get(url)\n\t\ttime.Sleep({delay})\n\t}}\n");
    format!("package shop\n\nimport (\n{imports})\n\nfunc Poll(url string) {{\n{body}}}\n")
}

fn timer_chain(name: &str, first: &str, period: &str) -> String {
    let body = format!("  await fetch('https://example.com/a');\n  setTimeout({name}, {period});\n");
    format!("async function {name}() {{\n{body}}}\nsetTimeout({name}, {first});\n")
}

fn go_module(version: &str, source: String) -> Project {
    Project::new().with("go.mod", format!("module example.com/shop\n\ngo {version}\n")).with("poll.go", source)
}

/// The only finding's suggested code, and why it is not applied.
fn suggestion(project: &Project) -> String {
    let report = project.report(&[]);
    let [finding] = &report["findings"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_eq!(finding["fix"]["applicable"], false);
    finding["fix"].to_string()
}

#[test]
fn python_reuses_or_places_its_import() {
    let cases = [
        ("import time\n\nimport requests\n", "import random\nimport time\n\nimport requests\n", "random.uniform"),
        (
            "import os\n\nimport requests, time\n",
            "import os\nimport random\n\nimport requests, time\n",
            "random.uniform",
        ),
        ("import random as rnd, requests, time\n", "import random as rnd, requests, time\n", "rnd.uniform"),
        (
            "import requests, time\nfrom random import uniform\n",
            "import requests, time\nfrom random import uniform\n",
            "uniform",
        ),
        (
            "import time\nfrom random import random\n\nimport requests\n",
            "import random as _random\nimport time\nfrom random import random\n\nimport requests\n",
            "_random.uniform",
        ),
        (
            "import os\nfrom pathlib import Path\nimport time\n\nimport requests\n",
            "import os\nfrom pathlib import Path\nimport random\nimport time\n\nimport requests\n",
            "random.uniform",
        ),
        (
            "'''Polls.'''\nfrom __future__ import annotations\n\nimport requests, time\nrandom = 4\n",
            "'''Polls.'''\nfrom __future__ import annotations\n\nimport random as _random\n\nimport requests, time\nrandom = 4\n",
            "_random.uniform",
        ),
    ];
    for (before, after, uniform) in cases {
        let fixed = after_fixing(Project::new().with("poll.py", python_poller(before, "4")), "poll.py");
        assert_eq!(fixed, python_poller(after, &format!("{uniform}(3.4, 4.6)")));
    }
}

#[test]
fn an_operand_gets_brackets_only_where_it_needs_them() {
    let header = "import random\nimport time\n\nimport requests\n";
    for (before, after) in [("2 * 2", "2 * 2"), ("2 + 2", "(2 + 2)"), ("60 if slow else 5", "(60 if slow else 5)")] {
        let fixed = after_fixing(Project::new().with("poll.py", python_poller(header, before)), "poll.py");
        assert_eq!(fixed, python_poller(header, &format!("{after} * random.uniform(0.85, 1.15)")));
    }
}

#[test]
fn a_bom_and_crlf_survive_in_every_language() {
    for (fixture, path) in [
        ("python", "client.py"),
        ("javascript", "client.mjs"),
        ("java", "shop/Client.java"),
        ("go", "client.go"),
        ("rust", "src/lib.rs"),
    ] {
        let project = || Project::from_fixture(&format!("fixes/{fixture}"));
        let windows = |text: String| format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let after_fixing = |project: Project, path| {
            project.run(&["--fix", "--unsafe-fixes"]);
            project.read(path)
        };
        let (original, expected) = (project().read(path), after_fixing(project(), path));
        assert_ne!(original, expected);
        assert_eq!(after_fixing(project().with(path, windows(original)), path), windows(expected));
    }
}

#[test]
fn go_follows_its_version_and_avoids_another_rand() {
    let (usual, crypto) = ("\t\"net/http\"\n\t\"time\"\n", "\t\"crypto/rand\"\n");
    let cases = [
        ("1.22", "", "\t\"math/rand/v2\"\n", "rand"),
        ("1.20", "", "\t\"math/rand\"\n", "rand"),
        ("1.22", "\t\"math/rand\"\n", "", "rand"),
        ("1.22", crypto, "\tmathrand \"math/rand/v2\"\n", "mathrand"),
    ];
    for (version, present, added, name) in cases {
        let project = go_module(version, go_poller(&format!("{present}{usual}"), "4 * time.Second"));
        let delay = format!("time.Duration(float64(4*time.Second) * (0.85 + {name}.Float64()*0.3))");
        assert_eq!(after_fixing(project, "poll.go"), go_poller(&format!("{present}{added}{usual}"), &delay));
    }
    assert!(suggestion(&go_module("1.19", go_poller(usual, "time.Minute"))).contains("before Go 1.20"));
}

#[test]
fn java_imports_in_order_and_spells_out_a_hidden_class() {
    let path = "shop/Client.java";
    let fixed = after_fixing(Project::from_fixture("fixes/java"), path);
    assert!(fixed.contains("ExecutorService;\nimport java.util.concurrent.ThreadLocalRandom;\nimport java.util"));

    let own = "package shop;\n\nclass ThreadLocalRandom {}\n";
    let fixed = after_fixing(Project::from_fixture("fixes/java").with("shop/ThreadLocalRandom.java", own), path);
    assert!(fixed.contains("Thread.sleep(java.util.concurrent.ThreadLocalRandom.current().nextInt(1000, 3000));"));
}

#[test]
fn rust_without_random_numbers_is_told_how_to_get_them() {
    let source = "fn poll(url: &str) {\n    loop {\n        ureq::get(url).call();\n        std::thread::sleep(PERIOD);\n    }\n}\n\
                  const PERIOD: Duration = Duration::from_secs(30);\n";
    let project = Project::new().with("Cargo.toml", "[package]\nname = \"shop\"\n").with("src/lib.rs", source);
    let suggested = suggestion(&project);
    assert!(suggested.contains("cargo add rand") && suggested.contains("PERIOD.mul_f64("), "{suggested}");
    assert_eq!(after_fixing(project, "src/lib.rs"), source);
}

#[test]
fn a_fixed_opening_wait_is_spread_with_the_period() {
    let python = |import: &str, first: &str, period: &str| {
        let poll = format!("    while True:\n        requests.get(url)\n        time.sleep({period})\n");
        format!("{import}import time\n\nimport requests\n\ndef run(url):\n    time.sleep({first})\n{poll}")
    };
    let fixed = python("import random\n", "random.uniform(10, 15)", "random.uniform(17, 23)");
    assert_eq!(after_fixing(Project::new().with("poll.py", python("", "10", "20")), "poll.py"), fixed);

    let fixed = timer_chain("poll", "5000 * (1 + Math.random() * 0.5)", "30000 * (0.85 + Math.random() * 0.3)");
    assert_eq!(after_fixing(Project::new().with("a.js", timer_chain("poll", "5000", "30000")), "a.js"), fixed);
}

#[test]
fn a_heartbeats_opening_wait_only_comes_earlier() {
    let earlier = |delay| format!("{delay} * (0.7 + Math.random() * 0.3)");
    let project = Project::new().with("a.js", timer_chain("heartbeat", "5000", "30000"));
    assert_eq!(after_fixing(project, "a.js"), timer_chain("heartbeat", &earlier(5000), &earlier(30000)));
}

#[test]
fn an_immediate_start_stays_and_one_too_short_to_spread_is_only_suggested() {
    let project = |first| Project::new().with("a.js", timer_chain("poll", first, "30000"));
    assert_eq!(after_fixing(project("0"), "a.js"), timer_chain("poll", "0", "30000 * (0.85 + Math.random() * 0.3)"));
    assert!(suggestion(&project("1")).contains("on line 5, the first wait is too short"));
}

#[test]
fn an_optional_delay_is_unsafe() {
    let source = "export function poll(period?: number) {\n  setInterval(() => fetch('/'), period);\n}\n";
    assert!(suggestion(&Project::new().with("poll.ts", source)).contains("undefined"));
}

#[test]
fn an_option_is_added_in_the_layout_of_the_others() {
    let call = |extra: &str| {
        format!("import pRetry from 'p-retry';\n\npRetry(() => fetch('/'), {{\n  retries: 3, // enough\n{extra}}});\n")
    };
    assert_eq!(after_fixing(Project::new().with("a.js", call("")), "a.js"), call("  randomize: true,\n"));
}

#[test]
fn every_finding_has_code_and_every_applicable_fix_holds() {
    for name in fixtures::names().iter().filter(|name| name.starts_with("libraries/")) {
        let project = Project::from_fixture(name);
        for finding in project.report(&["--min-severity", "note"])["findings"].as_array().unwrap() {
            assert!(finding["fix"]["code"].as_str().is_some_and(|code| !code.is_empty()), "{name}: {finding}");
        }
        let remaining = project.report(&["--fix"]);
        for finding in remaining["findings"].as_array().unwrap() {
            assert_eq!(finding["fix"]["applicable"], false, "{name}: {finding}");
        }
    }
}

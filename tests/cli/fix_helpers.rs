//! `[fix.helper]`. The helpers and the configuration are those of docs/fixes.md.

use crate::fixed_programs::{self, fixed};
use crate::samples::{assert_stops, module};
use crate::support::{Project, has_recent_tool, has_tool, repository};

/// The first block of a language in the docs' section on helpers.
fn documented(language: &str) -> String {
    let page = std::fs::read_to_string(repository().join("docs/fixes.md")).unwrap();
    let section = page.split_once("## Your own helper").unwrap().1;
    section.split_once(&format!("```{language}\n")).unwrap().1.split_once("```").unwrap().0.to_owned()
}

/// A project of `fixtures/fixes/`, fixed with the documented helper at `home`.
fn with_helper(language: &str, home: &str, client: &str, expected: &[&str]) -> Project {
    let project = Project::from_fixture(&format!("fixes/{language}")).with(home, documented(language));
    let project = fixed(project.with("jitterlint.toml", documented("toml")));
    let text = project.read(client);
    assert!(expected.iter().all(|part| text.contains(part)) && !text.to_lowercase().contains("random("), "{text}");
    project
}

#[test]
fn python() {
    let expected = ["from shop.timing import jitter\n", "time.sleep(jitter(2, 0.5, 1.5))"];
    let project = with_helper("python", "shop/timing.py", "client.py", &expected);
    if has_tool("python3", "fix_helpers::python") {
        fixed_programs::check_python(&project);
    }
}

#[test]
fn javascript() {
    let expected = ["import { jitter } from \"./src/timing.mjs\";\n", "jitter(30_000, 0.85, 1.15)"];
    let project = with_helper("javascript", "src/timing.mjs", "client.mjs", &expected);
    if has_tool("node", "fix_helpers::javascript") {
        fixed_programs::check_javascript(&project);
    }
}

#[test]
fn java() {
    let expected = ["import shop.util.Timing;\n", "Thread.sleep(Timing.jitter(2000, 0.5, 1.5));"];
    let project = with_helper("java", "shop/util/Timing.java", "shop/Client.java", &expected);
    if has_tool("javac", "fix_helpers::java") {
        fixed_programs::check_java(&project);
    }
}

#[test]
fn go() {
    let expected = ["\n\n\t\"example.com/shop/timing\"\n", "timing.Jitter(2*time.Second, 0.5, 1.5)"];
    let project = with_helper("go", "timing/timing.go", "client.go", &expected);
    if has_recent_tool("go version", [1, 25], "fix_helpers::go") {
        fixed_programs::check_go(&project);
    }
}

#[test]
fn rust() {
    let expected = ["use crate::timing::jitter;\n", "jitter(Duration::from_secs(2), 0.5, 1.5)"];
    let project = with_helper("rust", "src/timing.rs", "src/lib.rs", &expected);
    let driver = project.read("tests/measure.rs");
    project.write("tests/measure.rs", driver + "#[path = \"../src/timing.rs\"]\nmod timing;\n");
    fixed_programs::check_rust(&project, "rand", "rand_0_9");
}

#[test]
fn a_helper_that_is_not_found_makes_the_fix_unsafe_and_a_malformed_one_stops_the_run() {
    let project = Project::new().with("a.py", module(&["poll"])).with("jitterlint.toml", documented("toml"));
    let fix = &project.report(&[])["findings"][0]["fix"];
    assert!(fix["safety"] == "unsafe" && fix["doubt"].as_str().unwrap().contains("can be imported"), "{fix}");
    project.write("jitterlint.toml", "[fix.helper]\npython = \"os.system('x')\"\n");
    assert_stops(&project.run(&[]), &["write the helper's whole path"]);
}

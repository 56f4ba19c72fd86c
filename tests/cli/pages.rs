//! The rule pages have one shape, and their examples do what they say.

use regex::Regex;

use crate::support::Project;

/// Each rule's id and page.
fn pages() -> Vec<(String, String)> {
    let project = Project::new();
    let page = |line: &str| {
        let id = line.split(' ').next().unwrap();
        (id.to_owned(), project.run(&["explain", id]).stdout)
    };
    project.run(&["rules"]).stdout.lines().map(page).collect()
}

/// A project for each fenced example under a heading, and for each line of a crontab.
fn examples(page: &str, heading: &str) -> Vec<Project> {
    let section = page.split("\n## ").find(|section| section.starts_with(heading)).unwrap();
    let mut projects = Vec::new();
    for fence in Regex::new(r"(?s)```(\w+)\n(.*?)```").unwrap().captures_iter(section) {
        let (path, texts) = match &fence[1] {
            "crontab" => ("crontab", fence[2].split_inclusive('\n').collect()),
            "go" => ("app.go", vec![&fence[2]]),
            "java" => ("App.java", vec![&fence[2]]),
            "javascript" => ("app.js", vec![&fence[2]]),
            "python" => ("app.py", vec![&fence[2]]),
            "rust" => ("app.rs", vec![&fence[2]]),
            "typescript" => ("app.ts", vec![&fence[2]]),
            other => panic!("no file name for an example in {other}"),
        };
        projects.extend(texts.into_iter().map(|text| Project::new().with(path, text)));
    }
    assert!(!projects.is_empty(), "no example under {heading} in:\n{page}");
    projects
}

#[test]
fn every_page_has_the_same_sections() {
    for (id, page) in pages() {
        let headings: Vec<_> = page.lines().filter_map(|line| line.strip_prefix("## ")).collect();
        assert_eq!(headings, ["Why it hurts", "Reported", "Not reported", "Fix"], "{id}");
    }
}

#[test]
fn a_reported_example_has_one_finding_of_its_rule() {
    for (id, page) in pages() {
        for example in examples(&page, "Reported") {
            let findings = example.findings(&[]);
            assert!(matches!(&findings[..], [only] if only.ends_with(&format!(" {id}"))), "{id}: {findings:?}");
        }
    }
}

#[test]
fn an_example_that_is_not_reported_is_understood_to_be_fine() {
    for (id, page) in pages() {
        for example in examples(&page, "Not reported") {
            let audit = example.run(&["audit", "--format", "json"]).json();
            let summary = &audit["summary"];
            assert!(summary["waits"] != 0 && summary["fine"] == summary["waits"], "{id}: {audit:#}");
        }
    }
}

/// A page is also read in a terminal and in SARIF, where there is nothing for a link to be relative to.
#[test]
fn no_page_has_a_relative_link() {
    let fence = Regex::new(r"(?s)```.*?```").unwrap();
    for (id, page) in pages() {
        let prose = fence.replace_all(&page, "");
        assert!(prose.split("](").skip(1).all(|target| target.starts_with("https://")), "{id}");
    }
}

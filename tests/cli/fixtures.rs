//! Each folder two levels below `fixtures/` is a small project whose comments say what must be found.
//!
//! `expect: RULE, RULE` ends a line that must be reported, and `expect-next: RULE` stands above one.
//! Any other finding fails.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::support::{Project, files_below, repository};

static EXPECT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?://|#) expect(-next)?: ([a-z, -]+)").unwrap());

pub fn names() -> BTreeSet<String> {
    let projects = files_below(&repository().join("fixtures")).into_iter().filter_map(|path| {
        let parts: Vec<_> = path.split('/').collect();
        if parts[0] == "demo" { Some("demo".to_owned()) } else { (parts.len() > 2).then(|| parts[..2].join("/")) }
    });
    projects.collect()
}

pub fn expected(project: &Project) -> BTreeSet<String> {
    let mut expected = BTreeSet::new();
    for path in files_below(project.root()) {
        for (index, line) in project.read(&path).lines().enumerate() {
            let Some(mark) = EXPECT.captures(line) else { continue };
            let number = index + if mark.get(1).is_some() { 2 } else { 1 };
            expected.extend(mark[2].split(',').map(|rule| format!("{path}:{number} {}", rule.trim())));
        }
    }
    expected
}

#[test]
fn fixtures_give_exactly_the_expected_findings() {
    let mut faults = Vec::new();
    for name in names() {
        let project = Project::from_fixture(&name);
        let (expected, found) = (expected(&project), BTreeSet::from_iter(project.findings(&[])));
        faults.extend(expected.difference(&found).map(|finding| format!("missed: {name}/{finding}")));
        faults.extend(found.difference(&expected).map(|finding| format!("false alarm: {name}/{finding}")));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

//! The flow decides a role, so the names that an author chose do not change it.

use std::collections::{BTreeMap, BTreeSet};

use regex::{Captures, Regex};
use serde_json::Value;

use crate::scenarios::LANGUAGES;
use crate::support::{Project, files_below};

/// Names that a language or a library calls, and so are not the author's to choose.
const CALLED_FROM_OUTSIDE: &str = r"^(main|run|call|new|default|self|this|_|constructor|__\w+__|on[A-Z_]\w*)$";

/// A file's locals and parameters, and the functions that it calls itself and no other file names.
fn own_names(project: &Project, path: &str) -> BTreeSet<String> {
    let node = Regex::new(r#"(?m)^ *(?:(\w+): )?(\w+) "(\w+)""#).unwrap();
    let view = project.run(&["debug", path]).stdout;
    let mut uses: BTreeMap<&str, BTreeSet<(&str, &str)>> = BTreeMap::new();
    for found in node.captures_iter(&view) {
        let part = |index| found.get(index).map_or("", |it| it.as_str());
        uses.entry(part(3)).or_default().insert((part(1), part(2)));
    }
    let others: String =
        files_below(project.root()).iter().filter(|other| *other != path).map(|other| project.read(other)).collect();
    let (text, fixed) = (project.read(path), Regex::new(CALLED_FROM_OUTSIDE).unwrap());
    let is_own = |name: &str, uses: &BTreeSet<(&str, &str)>| {
        let count = |pattern: String| Regex::new(&pattern).unwrap().find_iter(&text).count();
        let is_variable = uses.iter().any(|(_, kind)| *kind == "Bind")
            && uses.iter().all(|(_, kind)| matches!(*kind, "Bind" | "Name"))
            && name.starts_with(char::is_lowercase);
        let is_function = uses.contains(&("", "Function"))
            && uses.len() > 1
            && uses.iter().all(|(_, kind)| matches!(*kind, "Function" | "Name" | "Field"))
            && count(format!(r"\.{name}\b")) == count(format!(r"\b(self|this|[a-z])\.{name}\b"))
            && !others.contains(name);
        let is_imported = view.lines().any(|line| line.starts_with("import ") && line.contains(name));
        (is_variable || is_function) && !is_imported && !fixed.is_match(name)
    };
    uses.iter().filter(|(name, uses)| is_own(name, uses)).map(|(name, _)| (*name).to_owned()).collect()
}

/// Each wait's role by its file and line; none where the evidence says that a name decided.
fn roles(project: &Project) -> BTreeMap<String, Option<String>> {
    let audit = project.run(&["audit", "--format", "json"]).json();
    assert_eq!(audit["problems"], serde_json::json!([]));
    let role = |wait: &Value| {
        let says_names = |evidence: &Value| evidence["text"].as_str().unwrap().contains(" name");
        let is_by_name = wait["evidence"].as_array().unwrap().iter().any(says_names);
        (format!("{}:{}", wait["path"], wait["line"]), (!is_by_name).then(|| wait["role"].to_string()))
    };
    audit["waits"].as_array().unwrap().iter().map(role).collect()
}

#[test]
fn neutral_names_change_no_role_that_the_flow_decides() {
    let (mut random, token) = (fastrand::Rng::with_seed(5), Regex::new(r#""[^"\n]*"|\w+"#).unwrap());
    let (mut faults, mut compared, mut renamed) = (Vec::new(), 0, 0);
    for fixture in LANGUAGES.iter().flat_map(|it| [format!("{it}/failures"), format!("{it}/periodic")]) {
        let project = Project::from_fixture(&fixture);
        let before = roles(&project);
        for path in files_below(project.root()) {
            let mut neutral = |_| String::from_iter((0..7).map(|_| char::from(random.choice(*b"qxzjkv").unwrap())));
            let names: BTreeMap<_, _> = own_names(&project, &path).into_iter().map(|it| (it, neutral(()))).collect();
            let rename = |found: &Captures| names.get(&found[0]).map_or(&found[0], String::as_str).to_owned();
            project.write(&path, &*token.replace_all(&project.read(&path), rename));
            renamed += names.len();
        }
        let after = roles(&project);
        for (place, role) in before.iter().filter(|(_, role)| role.is_some()) {
            compared += 1;
            if after.get(place).is_none_or(|now| now.is_some() && now != role) {
                faults.push(format!("{fixture} {place}: {role:?} became {:?}", after.get(place)));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(compared > 100 && renamed > 200, "{compared} roles, {renamed} names");
}

//! Data moves one way: no module uses one that uses it.

use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;

use crate::support::{files_below, repository};

type Uses = BTreeMap<String, BTreeSet<String>>;

/// Which of the modules directly inside `parent`, a path such as `crate::analysis`, each of them names.
fn uses(parent: &str) -> Uses {
    let folder = repository().join(parent.replace("crate", "src").replace("::", "/"));
    let module_of = |path: &str| path.split(['/', '.']).next().unwrap().to_owned();
    let files: Vec<_> = files_below(&folder).into_iter().filter(|path| path != "mod.rs" && path != "lib.rs").collect();
    let modules: BTreeSet<_> = files.iter().map(|path| module_of(path)).collect();
    let mut uses = Uses::new();
    for path in &files {
        let depth = path.matches('/').count() + usize::from(!path.ends_with("/mod.rs"));
        let start = format!(r"(?:[^:]{}|{parent}::)(\w+|\{{[^;]*\}};)", "super::".repeat(depth));
        let text = std::fs::read_to_string(folder.join(path)).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests").next().unwrap();
        let named =
            Regex::new(&start).unwrap().captures_iter(code).map(|found| found[1].to_owned()).collect::<Vec<_>>();
        let words = named.iter().flat_map(|list| list.split(|c: char| !c.is_alphanumeric() && c != '_'));
        let others = words.filter(|word| modules.contains(*word) && *word != module_of(path));
        uses.entry(module_of(path)).or_default().extend(others.map(str::to_owned));
    }
    uses
}

/// What is left once every module that uses none of the rest has been taken away.
fn tangled(mut uses: Uses) -> Uses {
    while let Some(lowest) = uses.keys().find(|module| uses[*module].iter().all(|used| !uses.contains_key(used))) {
        uses.remove(&lowest.clone());
    }
    uses
}

#[test]
fn no_modules_form_a_cycle() {
    for parent in ["crate", "crate::analysis"] {
        assert_eq!(tangled(uses(parent)), Uses::new(), "in {parent}");
    }
}

#[test]
fn records_are_made_without_rules_fixes_or_the_scan() {
    let uses = uses("crate");
    assert!(uses["check"].contains("rules") && uses["analysis"].contains("view"));
    for maker in ["analysis", "schedule"] {
        let later = ["rules", "fix", "check", "scan", "gate", "report"];
        assert!(!later.iter().any(|layer| uses[maker].contains(*layer)), "{maker} uses {:?}", uses[maker]);
    }
}

#[test]
fn no_analysis_names_a_language() {
    let (folder, variant) = (repository().join("src/analysis"), Regex::new(r"Language::[A-Z][a-z]").unwrap());
    for path in files_below(&folder) {
        let text = std::fs::read_to_string(folder.join(&path)).unwrap();
        assert!(!variant.is_match(text.split("#[cfg(test)]").next().unwrap()), "{path}");
    }
}

#[test]
fn a_cycle_is_noticed() {
    let pairs = [("a", "b"), ("b", "a"), ("c", "d")];
    let uses = pairs.map(|(user, used)| (user.to_owned(), BTreeSet::from([used.to_owned()])));
    assert_eq!(Vec::from_iter(tangled(uses.into()).into_keys()), ["a", "b"]);
}

//! The library models, against the projects of `fixtures/libraries/`.

use crate::support::{Project, files_below, repository};

const LANGUAGES: [&str; 5] = ["python", "javascript", "rust", "java", "go"];

fn strings(list: Option<&toml::Value>) -> impl Iterator<Item = &str> {
    list.and_then(toml::Value::as_array).into_iter().flatten().filter_map(toml::Value::as_str)
}

/// The last words of a pattern: `a.{b,c.d}` ends in `b` or `d`.
fn last_words(pattern: &str) -> Vec<&str> {
    let endings = pattern.strip_suffix('}').and_then(|open| open.rsplit_once('{')).map_or(pattern, |(_, last)| last);
    endings.split(',').filter_map(|ending| ending.rsplit(['.', '/']).next()).collect()
}

#[test]
fn every_entry_has_a_fixture_and_each_library_is_documented() {
    let manual = std::fs::read_to_string(repository().join("docs/models.md")).unwrap();
    for language in LANGUAGES {
        let project = Project::from_fixture(&format!("libraries/{language}"));
        let files: Vec<_> = files_below(project.root()).iter().map(|path| project.read(path)).collect();
        let model = std::fs::read_to_string(repository().join(format!("rules/models/{language}.toml"))).unwrap();
        let model: toml::Table = toml::from_str(&model).unwrap();
        for entry in ["wait", "policy", "ttl"].iter().flat_map(|kind| model[*kind].as_array().unwrap()) {
            let names: Vec<_> =
                strings(entry.get("call")).flat_map(last_words).chain(strings(entry.get("option"))).collect();
            let needs: Vec<_> = strings(entry.get("needs")).collect();
            let uses_it = |file: &String| {
                let has_any = |words: &[&str]| words.iter().any(|word| file.contains(word));
                has_any(&names) && (needs.is_empty() || has_any(&needs))
            };
            assert!(files.iter().any(uses_it), "no {language} fixture uses {entry:?}");
            let library = entry.get("library").and_then(toml::Value::as_str);
            assert!(library.is_none_or(|library| manual.contains(library)), "docs/models.md lacks {library:?}");
        }
    }
}

#[test]
fn defaults_and_seldom_harmful_uses_are_notes() {
    let cases = [
        ("python", "clients.py", "boto3.resource"),
        ("python", "caches.py", "on_demand ="),
        ("javascript", "policies.ts", "unasked ="),
        ("javascript", "queries.tsx", "refetchInterval"),
        ("javascript", "queries.tsx", "refreshInterval"),
        ("java", "shop/Caches.java", "CacheBuilder.newBuilder"),
        ("go", "kubernetes.go", "RequeueAfter"),
    ];
    for (language, path, code) in cases {
        let project = Project::from_fixture(&format!("libraries/{language}"));
        let line = project.read(path).lines().position(|line| line.contains(code)).unwrap() + 1;
        let report = project.report(&["--min-severity", "note", path]);
        let finding = report["findings"].as_array().unwrap().iter().find(|finding| finding["line"] == line);
        assert!(finding.is_some_and(|finding| finding["severity"] == "note"), "{path}:{line} {finding:?}");
    }
}

#[test]
fn a_default_is_a_note_only_in_the_versions_that_lack_jitter() {
    let project = Project::from_fixture("libraries/javascript");
    let notes = |path| project.findings(&["--min-severity", "note", path]);
    assert_eq!(notes("newer/defaults.ts"), [""; 0]);

    project.write("newer/package.json", r#"{ "dependencies": { "ioredis": "^5.4.0", "redis": "^4.7.0" } }"#);
    let expected = ["newer/defaults.ts:4 fixed-reconnect", "newer/defaults.ts:5 fixed-reconnect"];
    assert_eq!(notes("newer/defaults.ts"), expected);

    project.write("newer/package.json", r#"{ "dependencies": { "ioredis": "*", "redis": "latest" } }"#);
    assert_eq!(notes("newer/defaults.ts"), [""; 0]);
}

#[test]
fn an_option_is_set_only_in_the_versions_that_have_it() {
    for (version, is_applicable) in [("2.2.1", true), ("1.26.18", false)] {
        let project =
            Project::from_fixture("libraries/python").with("requirements.txt", format!("urllib3=={version}\n"));
        assert_eq!(project.report(&["clients.py"])["findings"][0]["fix"]["applicable"], is_applicable);
    }
}

#[test]
fn a_teams_own_calls_are_known_only_through_its_models() {
    let project = Project::from_fixture("libraries/own");
    assert_eq!(project.findings(&[]).len(), 3);
    project.write("jitterlint.toml", "");
    assert_eq!(project.findings(&[]), [""; 0]);
}

#[test]
fn an_invalid_schedule_is_explained_and_not_reported() {
    let source = "import cron from 'node-cron';\n\ncron.schedule('0 25 * * *', () => fetch('/'));\n";
    let project = Project::new().with("jobs.js", source);
    assert_eq!(project.findings(&[]), [""; 0]);
    assert!(project.run(&["debug", "--waits", "jobs.js"]).stdout.contains("`0 25 * * *` is not a valid schedule"));
}

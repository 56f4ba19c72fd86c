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

fn first_fix(project: &Project, path: &str) -> serde_json::Value {
    project.report(&[path])["findings"][0]["fix"].clone()
}

#[test]
fn no_fix_switches_on_jitter_that_a_cap_takes_away() {
    for (cap, is_applicable) in [(4000, false), (40_000, true)] {
        let call = format!("pRetry(() => fetch('/'), {{ minTimeout: 4000, maxTimeout: {cap} }});");
        let project = Project::new().with("load.js", format!("import pRetry from 'p-retry';\n{call}\n"));
        assert_eq!(first_fix(&project, "load.js")["applicable"], is_applicable);
    }
}

#[test]
fn a_fix_that_needs_a_default_feature_is_only_suggested_without_it() {
    let source = "use tokio_retry::{Retry, strategy::FixedInterval};\n\nasync fn load() {\n    \
        Retry::start(FixedInterval::from_millis(900).take(4), || reqwest::get(\"https://example.com\")).await;\n}\n";
    for has_defaults in [true, false] {
        let manifest =
            format!("[dependencies]\ntokio-retry = {{ version = \"0.3.2\", default-features = {has_defaults} }}\n");
        let project = Project::new().with("Cargo.toml", manifest).with("src/lib.rs", source);
        assert_eq!(first_fix(&project, "src/lib.rs")["applicable"], has_defaults);
    }
}

#[test]
fn node_cron_has_a_random_delay_from_4_1() {
    for (version, is_applicable) in [("4.0.7", false), ("4.1.0", true)] {
        let project = Project::new()
            .with("package.json", format!(r#"{{ "dependencies": {{ "node-cron": "{version}" }} }}"#))
            .with("jobs.js", "import cron from 'node-cron';\n\ncron.schedule('0 5 * * *', () => fetch('/'));\n");
        assert_eq!(first_fix(&project, "jobs.js")["applicable"], is_applicable);
    }
}

#[test]
fn botocore_jitters_by_default_from_1_44() {
    for (pin, notes) in [("botocore==1.43.2", 1), ("boto3==1.43.2", 1), ("botocore==1.44.0", 0)] {
        let project = Project::new()
            .with("requirements.txt", format!("{pin}\n"))
            .with("tables.py", "import boto3\n\ntables = boto3.resource('dynamodb')\n");
        assert_eq!(project.findings(&["--min-severity", "note"]).len(), notes, "{pin}");
    }
}

#[test]
fn schedules_are_told_as_their_library_reads_them() {
    let report = Project::from_fixture("libraries/python").report(&["triggers.py"]).to_string();
    for words in ["at 05:00 on Monday", "on the schedule `0 … * * *`"] {
        assert!(report.contains(words), "{words}");
    }
}

#[test]
fn a_default_schedule_is_found_in_a_file_that_holds_no_wait() {
    let project = Project::new().with("settings.py", "REPORT_CRON = '0 5 * * *'\n");
    // The prefilter runs only in a project of some size.
    (0..30).for_each(|number| project.write(&format!("module_{number}.py"), "VALUE = 1\n"));
    assert_eq!(project.findings(&[]), ["settings.py:1 aligned-cron"]);
}

//! What must not change an answer: how files are named or shared out, the prefilter, layout and the names of locals.

use std::collections::BTreeSet;

use regex::{Captures, Regex};
use serde_json::Value;

use crate::scenarios::LANGUAGES;
use crate::support::{Project, files_below, repository};

/// All of one language's fixtures as one project, so that the same names meet in many files.
fn combined() -> impl Iterator<Item = Project> {
    LANGUAGES.into_iter().map(Project::from_fixture).inspect(|project| {
        // Each would make its folder a project of its own.
        let configurations = files_below(project.root()).into_iter().filter(|path| path.ends_with("jitterlint.toml"));
        configurations.for_each(|path| std::fs::remove_file(project.path(&path)).unwrap());
    })
}

/// Whole findings, with their evidence and fixes, notes included.
fn findings(project: &Project, arguments: &[&str]) -> Vec<Value> {
    project.report(&[&["--min-severity", "note"], arguments].concat())["findings"].as_array().unwrap().clone()
}

#[test]
fn a_file_has_the_same_findings_alone() {
    for project in combined() {
        let all = findings(&project, &[]);
        assert!(!all.is_empty());
        for path in files_below(project.root()) {
            let in_scan: Vec<_> = all.iter().filter(|finding| finding["path"] == *path).cloned().collect();
            assert_eq!(findings(&project, &[&path]), in_scan, "{path}");
        }
    }
}

#[test]
fn neither_threads_nor_the_prefilter_change_the_output() {
    let project = Project::new();
    for language in LANGUAGES {
        let folder = repository().join("fixtures").join(language);
        for path in files_below(&folder) {
            project.write(&format!("{language}/{path}"), std::fs::read(folder.join(&path)).unwrap());
        }
    }
    let run = |arguments: &[&str]| project.run(&[&["audit", "--format", "json"], arguments].concat()).json();
    let reference = run(&["--threads", "1", "--no-prefilter"]);
    for threads in ["1", "2", "7"] {
        let audit = run(&["--threads", threads]);
        let [waits, expected] = [&audit, &reference].map(|audit| audit["waits"].as_array().unwrap());
        waits.iter().zip(expected).for_each(|(wait, expected)| assert_eq!(wait, expected, "{threads} threads"));
        assert_eq!(audit["summary"], reference["summary"], "{threads} threads");
    }
}

/// Each wait's file, delay and length, in source order.
fn delays(project: &Project) -> Vec<String> {
    let audit = project.run(&["audit", "--format", "json"]).json();
    assert_eq!(audit["problems"], serde_json::json!([]));
    let mut waits = audit["waits"].as_array().unwrap().clone();
    waits.sort_by_key(|wait| (wait["path"].to_string(), wait["line"].as_u64(), wait["column"].as_u64()));
    waits.iter().map(|wait| format!("{} {} {}", wait["path"], wait["delay"], wait["seconds"])).collect()
}

/// Asserts that no delay answer changes when `rewrite` is given each source file's extension and text.
fn assert_delays_survive(mut rewrite: impl FnMut(&str, &str) -> String) {
    for project in combined() {
        let (before, mut changed) = (delays(&project), false);
        for path in files_below(project.root()) {
            if let Some((_, extension @ ("go" | "java" | "js" | "mjs" | "py" | "rs" | "ts"))) = path.rsplit_once('.') {
                let text = project.read(&path);
                let rewritten = rewrite(extension, &text);
                changed |= rewritten != text;
                project.write(&path, rewritten);
            }
        }
        assert!(changed);
        assert_eq!(delays(&project), before);
    }
}

#[test]
fn comments_change_no_delay() {
    let mut random = fastrand::Rng::with_seed(1);
    let remarks = ["adds random jitter", "sleep(random() * 5)", "größe 📦 \" ' {", "hostname, Retry-After"];
    assert_delays_survive(|extension, text| {
        let opener = if extension == "py" { "#" } else { "//" };
        text.lines().map(|line| format!("{opener} {}\n{line}\n", random.choice(remarks).unwrap())).collect()
    });
}

#[test]
fn reformatting_changes_no_delay() {
    let mut random = fastrand::Rng::with_seed(2);
    // Strings, comments and empty brackets are matched so that they are left alone.
    let breakable = Regex::new(r#""[^"\n]*"|`[^`]*`|(?://|# ).*|\(\)?|, "#).unwrap();
    assert_delays_survive(|extension, text| {
        let reflowed = breakable.replace_all(text, |found: &Captures| match &found[0] {
            "(" => random.choice(["(", "( ", "(\n"]).unwrap().to_owned(),
            // In Python, a comma may be outside all brackets.
            ", " if extension != "py" => random.choice([",", ",\n\t"]).unwrap().to_owned(),
            other => other.to_owned(),
        });
        reflowed.replace("    ", "\t").replace('\n', "\r\n")
    });
}

#[test]
fn renaming_a_local_changes_no_delay() {
    let locals = ["attempt", "delay", "dice", "first", "jitter", "limit", "slot", "ticker", "tries", "ttl"];
    let token = Regex::new(r#""[^"\n]*"|[.:]?\w+"#).unwrap();
    let mut renamed = BTreeSet::new();
    assert_delays_survive(|_, text| {
        let rename = |found: &Captures| match locals.iter().position(|local| *local == &found[0]) {
            Some(index) => {
                renamed.insert(index);
                format!("v{index}")
            }
            None => found[0].to_owned(),
        };
        token.replace_all(text, rename).into_owned()
    });
    assert_eq!(renamed.len(), locals.len(), "a listed local is in no fixture");
}

/// Random tokens with balanced brackets: some parse as expressions, statements or `select!` arms, and most do not.
fn token_soup(random: &mut fastrand::Rng, depth: usize) -> String {
    let tokens = [
        "a",
        "1",
        "\"é\"",
        "_",
        "=",
        "=>",
        "->",
        ",",
        ";",
        "if",
        "else",
        "biased;",
        "default",
        "m!",
        "select!",
        "|",
        ".await",
        "?",
        "..",
        "let",
        "loop",
        "::",
        "<",
        "#",
        "$x",
        "'a",
        "_ = f() => 1,",
    ];
    let piece = |random: &mut fastrand::Rng| match random.choice(["()", "[]", "{}"]) {
        Some(pair) if depth > 0 && random.u8(..4) == 0 => {
            format!("{}{}{} ", pair.split_at(1).0, token_soup(random, depth - 1), pair.split_at(1).1)
        }
        _ => format!("{} ", random.choice(tokens).unwrap()),
    };
    (0..random.usize(..6)).map(|_| piece(random)).collect()
}

#[test]
fn no_macro_body_hides_the_code_after_it() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut invocation = |name| format!("fn f() {{ {name}! {{ {} }} }} ", token_soup(&mut random, 3));
    let noise: String = ["select", "other", "vec"].repeat(700).into_iter().map(&mut invocation).collect();
    let poll = "fn poll() { loop { ureq::get(URL).call(); std::thread::sleep(PERIOD); } }";
    let text = format!("{noise}\nconst PERIOD: Duration = Duration::from_secs(30);\n{poll}\n");
    let project = Project::new().with("a.rs", text);
    assert_eq!(project.findings(&[]), ["a.rs:3 fixed-interval"]);
}

#[test]
fn a_loop_is_found_inside_any_nest_of_macros() {
    let nests = [
        "spawn!(async { @ })",
        "tokio::join!(other(), async { @ })",
        "vec![{ @ }; 2]",
        "scoped! { let a = 1; @ }",
        "tokio::select! { biased; _ = stop(), if open => {} a = async { @ } => a, else => {} }",
        "select! { Some(a) = next() => { @ } complete => {} }",
        "crossbeam::select! { recv(jobs) -> job => { @ } send(out, 1) -> _ => {} default => {} }",
        "cfg_if! { if #[cfg(unix)] { @ } else { other() } }",
    ];
    let mut random = fastrand::Rng::with_seed(4);
    let poll = "loop { ureq::get(URL).call(); std::thread::sleep(Duration::from_secs(30)); }";
    let mut function = |number| {
        let depth = random.usize(1..=4);
        let body = (0..depth).fold(poll.to_owned(), |inner, _| random.choice(nests).unwrap().replace('@', &inner));
        format!("async fn f{number}() {{ {body} }}\n")
    };
    let project = Project::new().with("a.rs", (1..=40).map(&mut function).collect::<String>());
    assert_eq!(project.findings(&[]), (1..=40).map(|line| format!("a.rs:{line} fixed-interval")).collect::<Vec<_>>());
}

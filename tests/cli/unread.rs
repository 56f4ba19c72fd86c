//! What was not read is said, and the number of files changes no result.

use serde_json::{Value, json};

use crate::programs::{PYTHON, TYPESCRIPT};
use crate::support::Project;

fn in_other_languages() -> Project {
    let project = Project::new().with("bin/start", "#!/bin/sh\n").with("README.md", "").with("tests/C.kt", "");
    ["A.kt", "B.kt", "Conn.cs", "run.sh"].into_iter().fold(project, |project, path| project.with(path, "a"))
}

#[test]
fn source_files_in_other_languages_are_counted() {
    let (project, unread) = (in_other_languages(), json!({"C#": 1, "Kotlin": 2, "Shell": 2}));
    assert_eq!(project.report(&[])["summary"]["unread"], unread);
    assert_eq!(project.run(&["audit", "--format", "json"]).json()["summary"]["unread"], unread);
    let sentence = "Not read, for their language: 2 Kotlin files, 2 Shell files, 1 C# file.";
    assert!(project.run(&[]).stderr.contains(sentence));
    for format in ["pretty", "html"] {
        let audit = project.run(&["audit", "--format", format]).stdout;
        assert!(audit.contains(sentence) && !audit.contains("every file was read"), "{format}");
    }
}

#[test]
fn such_a_file_gets_a_line_when_it_is_named_and_fails_nothing() {
    let output = in_other_languages().run(&["--strict", "A.kt", "README.md"]);
    assert!(output.stderr.contains("A.kt: jitterlint does not read Kotlin code."), "{}", output.stderr);
    assert!(output.code == 0 && !output.stderr.contains("README"));
}

#[test]
fn the_audit_lists_likely_libraries_that_have_no_model() {
    let project = Project::new()
        .with("a.py", "import acme_retry.policies, redis, yaml, own_client\nfrom .client import a\n")
        .with("b.py", "from acme_retry import again\n")
        .with("own_client.py", "")
        .with("c.ts", "import a from '@acme/cron/lite'; import b from 'react-dom/client'; import c from 'p-retry';")
        .with("d.go", "package d\nimport \"github.com/acme/billing-sdk/v2/invoices\"\n");
    let expected = [("acme_retry", 2), ("@acme/cron", 1), ("github.com/acme/billing-sdk", 1)];
    let listed = Value::from_iter(expected.map(|(package, files)| json!({"package": package, "files": files})));
    assert_eq!(project.run(&["audit", "--format", "json"]).json()["unmodelled"], listed);
    for format in ["pretty", "html"] {
        assert!(project.run(&["audit", "--format", format]).stdout.contains("acme_retry"), "{format}");
    }
}

#[test]
fn it_is_said_when_skips_take_most_of_a_project() {
    let project = Project::new().with("index.js", "").with("packages/node_modules/a/a.js", TYPESCRIPT.after(""));
    let warning = "Most source files were skipped, above all packages/node_modules/ as vendored code.";
    assert!(!project.run(&[]).stderr.contains(warning));
    project.write("packages/node_modules/b/b.js", "");
    assert!(project.run(&[]).stderr.contains(warning) && project.run(&["audit"]).stdout.contains(warning));
}

#[test]
fn a_node_modules_that_git_is_told_to_keep_is_source() {
    let project = Project::new()
        .with(".gitignore", "node_modules\n!packages/node_modules\n")
        .with("packages/node_modules/a/a.js", TYPESCRIPT.after(""))
        .with("packages/node_modules/a/node_modules/b/b.js", TYPESCRIPT.after(""));
    for named in [".", "packages/node_modules/a/a.js"] {
        assert_eq!(project.findings(&[named]), ["packages/node_modules/a/a.js:4 fixed-interval"]);
    }
}

#[test]
fn problems_and_findings_are_the_same_at_any_number_of_files() {
    let broken = [
        ("app/conflict.py", "<<<<<<< ours\n=======\n>>>>>>> theirs\n"),
        ("app/open.rs", "fn f( {"),
        ("app/typo.py", "a = = 1\n"),
    ];
    let mut project = broken.into_iter().fold(Project::new(), |project, (path, text)| project.with(path, text));
    project = project
        .with("naps.py", "import time\ndef nap(seconds):\n    time.sleep(seconds)\n")
        .with("app/poll.py", PYTHON.after("from naps import nap").replace("time.sleep", "nap"));
    let mut named = Vec::from_iter(broken.iter().map(|(path, _)| *path).chain(["app/poll.py"]).map(String::from));
    for (folder, more) in [("app", 0), ("other", 30), ("app", 30)] {
        let paths = Vec::from_iter((0..more).map(|number| format!("{folder}/plain_{number}.py")));
        paths.iter().for_each(|path| project.write(path, "a = 1\n"));
        named.extend(paths);
        let named = Vec::from_iter(named.iter().map(String::as_str));
        // Unless it is asked for, a file that can hold no wait is parsed only if it looks broken.
        for (arguments, problems) in [(&["."][..], 2), (&["app"], 2), (&["--strict", "app"], 3), (&named, 3)] {
            let report = project.report(arguments);
            let counts = (report["problems"].as_array().unwrap().len(), report["summary"]["findings"].as_u64());
            assert_eq!(counts, (problems, Some(1)), "{more} more in {folder}: {}", arguments[0]);
        }
    }
}

//! How `--fix` and `--diff` treat files, whatever the fixes are.

use std::fs;

use crate::samples::{HOURLY, NOTHING, committed, git, module, poller};
use crate::support::{BINARY, Output, Project, files_below, has_tool};

fn contents(project: &Project) -> Vec<(String, Vec<u8>)> {
    files_below(project.root()).into_iter().map(|path| (path.clone(), fs::read(project.path(&path)).unwrap())).collect()
}

/// A BOM, CRLF, a Latin-1 byte beside the wait, and no final newline.
fn awkward() -> Vec<u8> {
    ["\u{feff}".as_bytes(), module(&["poll"]).replace('\n', "\r\n").trim_end().as_bytes(), b"  # caf\xe9"].concat()
}

#[test]
fn fixes_share_an_import_and_a_second_run_changes_nothing() {
    let project = Project::new().with("a.py", module(&["one", "two"]));
    let output = project.run(&["--fix"]);
    assert_eq!(output.code, 0);
    assert!(
        output.stderr.contains("fixed: a.py:9 fixed-interval") && output.stderr.contains("Fixed 2 findings in 1 file.")
    );
    assert_eq!(project.read("a.py").matches("import random").count(), 1);
    let fixed = contents(&project);
    assert_eq!(project.findings(&["--fix"]), NOTHING);
    assert_eq!(contents(&project), fixed);
}

#[test]
fn only_reported_findings_are_fixed() {
    let project = Project::new().with("a.py", module(&["old"])).with("crontab", HOURLY);
    project.run(&["--write-baseline", "known.jsonl", "a.py"]);
    let suppressed = poller("meant").replace("(30)", "(30)  # jitterlint: ignore[fixed-interval] why");
    project.write("a.py", module(&["new", "old"]) + &suppressed);
    assert_eq!(project.run(&["--fix", "--baseline", "known.jsonl", "--ignore", "aligned-cron"]).code, 0);
    assert!(project.read("a.py").ends_with(&(poller("old") + &suppressed)));
    assert!(!project.read("a.py").contains(&poller("new")));
    assert_eq!(project.read("crontab"), HOURLY);
}

#[test]
fn every_byte_outside_the_edits_is_kept() {
    let project = Project::new().with("a.py", awkward());
    assert_eq!(project.run(&["--fix"]).code, 0);
    let fixed = fs::read(project.path("a.py")).unwrap();
    assert!(fixed.starts_with("\u{feff}import".as_bytes()) && fixed.windows(8).any(|it| it == b" # caf\xe9\r"));
    assert!(fixed.ends_with(b")"));
    assert!(!String::from_utf8_lossy(&fixed).replace("\r\n", "").contains('\n'));
}

#[test]
#[cfg(unix)]
fn the_mode_and_links_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let project = Project::new().with("real/jobs", HOURLY);
    fs::set_permissions(project.path("real/jobs"), fs::Permissions::from_mode(0o750)).unwrap();
    symlink("real/jobs", project.path("crontab")).unwrap();
    assert_eq!(project.run(&["--fix", "crontab"]).code, 0);
    assert!(project.path("crontab").is_symlink() && project.read("real/jobs") != HOURLY);
    assert_eq!(fs::metadata(project.path("real/jobs")).unwrap().permissions().mode() & 0o777, 0o750);
}

#[test]
fn a_read_only_file_is_left_and_its_finding_remains() {
    let project = Project::new().with("a/crontab", HOURLY).with("b/crontab", HOURLY);
    let mut permissions = fs::metadata(project.path("a/crontab")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(project.path("a/crontab"), permissions).unwrap();
    let output = project.run(&["--fix", "--format", "concise"]);
    assert!(output.stderr.contains("not fixed: a/crontab:1 aligned-cron: a/crontab was left alone: it is read-only"));
    assert!(output.code == 1 && output.stdout.starts_with("a/crontab:1:1") && output.stdout.lines().count() == 1);
    assert_eq!(files_below(project.root()), ["a/crontab", "b/crontab"]);
}

#[test]
fn git_applies_the_diff_to_the_same_effect_as_a_fix() {
    if !has_tool("git", "git_applies_the_diff_to_the_same_effect_as_a_fix") {
        return;
    }
    let odd = if cfg!(unix) { "app/naïve \"x\"\t.py" } else { "app/naïve x.py" };
    let sample =
        || Project::new().with("app/my poll.py", awkward()).with(odd, module(&["a", "b"])).with("app/crontab", HOURLY);
    let fixed = committed(sample());
    fixed.run(&["--fix"]);
    for folder in [".", "app"] {
        let (project, elsewhere) = (committed(sample()), Project::new());
        let diff = project.command(BINARY).current_dir(project.path(folder)).arg("--diff").output().unwrap();
        assert_eq!((diff.status.code(), contents(&project)), (Some(1), contents(&sample())));
        elsewhere.write("patch", diff.stdout);
        git(&project, &["-C", folder, "apply", elsewhere.path("patch").to_str().unwrap()]);
        assert_eq!(contents(&project), contents(&fixed));
        let Output { code, stdout, .. } = project.run(&["--diff"]);
        assert_eq!((code, stdout.as_str()), (0, ""));
    }
}

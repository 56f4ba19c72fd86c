//! `--since`.

use crate::samples::{HOURLY, NOTHING, assert_stops, commit, committed, git, module};
use crate::support::{Project, has_tool};

const SINCE: [&str; 2] = ["--since", "main"];

/// A branch of a repository that had these files.
fn branch_of(project: Project) -> Option<Project> {
    has_tool("git", "since").then(|| {
        let project = committed(project);
        git(&project, &["switch", "--quiet", "--create", "topic"]);
        project
    })
}

#[test]
fn only_what_the_branch_added_is_reported() {
    let Some(project) = branch_of(Project::new().with("a.py", module(&["old"])).with("b/crontab", HOURLY)) else {
        return;
    };
    project.write("a.py", module(&["new", "old"]));
    git(&project, &["mv", "b", "moved"]);
    commit(&project);
    project.write("untracked/crontab", HOURLY);
    let state = || (std::fs::read(project.path(".git/index")).unwrap(), crate::support::files_below(project.root()));
    let before = state();
    assert_eq!(project.findings(&SINCE), ["a.py:9 fixed-interval", "untracked/crontab:1 aligned-cron"]);
    assert_eq!(state(), before);
}

#[test]
fn the_comparison_is_with_the_merge_base_and_not_the_tip() {
    let Some(project) = branch_of(Project::new().with("crontab", HOURLY)) else { return };
    git(&project, &["switch", "--quiet", "main"]);
    project.write("crontab", "");
    commit(&project);
    git(&project, &["switch", "--quiet", "topic"]);
    assert_eq!(project.findings(&SINCE), NOTHING);
}

#[test]
fn jitter_removed_in_another_file_is_caught() {
    let project = Project::new()
        .with("a.py", format!("from delays import period\n{}", module(&["poll"]).replace("30", "period()")))
        .with("delays.py", "import random\n\ndef period():\n    return random.uniform(20, 40)\n");
    let Some(project) = branch_of(project) else { return };
    project.write("delays.py", "def period():\n    return 30\n");
    assert_eq!(project.findings(&SINCE), ["a.py:10 fixed-interval"]);
}

#[test]
fn a_skipped_folder_that_is_named_has_its_history_too() {
    let Some(project) = branch_of(Project::new().with("examples/crontab", HOURLY)) else { return };
    assert_eq!(project.findings(&["examples"]).len(), 1);
    assert_eq!(project.findings(&["examples", "--since", "main"]), NOTHING);
}

#[test]
fn missing_history_gets_advice() {
    let Some(project) = branch_of(Project::new()) else { return };
    assert_stops(&project.run(&["--since", "mian"]), &["no revision `mian`", "git fetch"]);
    assert_stops(&Project::new().run(&SINCE), &["needs a git repository"]);
    commit(&project);
    let clone = Project::new();
    git(&clone, &["clone", "--quiet", "--no-local", "--depth=1", project.root().to_str().unwrap(), "."]);
    assert_stops(&clone.run(&["--since", "origin/main"]), &["shallow", "fetch-depth: 0"]);
}

#[test]
fn a_sparse_partial_clone_fetches_nothing_outside_its_folders() {
    let files = Project::new().with("api/a.py", module(&["old"])).with("web/crontab", HOURLY);
    let Some(origin) = branch_of(files) else { return };
    origin.write("api/a.py", module(&["new", "old"]));
    commit(&origin);
    git(&origin, &["config", "uploadpack.allowFilter", "true"]);
    let (clone, url) = (Project::new(), format!("file://{}", origin.root().display()));
    git(&clone, &["clone", "--quiet", "--filter=blob:none", "--sparse", &url, "."]);
    git(&clone, &["sparse-checkout", "set", "api"]);
    let status = || git(&clone, &["ls-files", "--stage", "-t"]);
    let before = status();
    assert_eq!(clone.findings(&["--since", "origin/main"]), ["api/a.py:9 fixed-interval"]);
    let outside = git(&origin, &["rev-parse", "main:web/crontab"]);
    assert!(git(&clone, &["rev-list", "--objects", "--all", "--missing=print"]).contains(&format!("?{outside}")));
    assert_eq!(status(), before);
}

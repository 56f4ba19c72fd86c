//! `--since`: compares with the findings at a merge base, so that jitter removed in another file is caught.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::identity::Identity;
use super::{Age, Project};
use crate::error::Error;
use crate::git::{Git, output};
use crate::workspace::Overlay;
use crate::{interrupt, paths};

/// Marks the findings that the merge base of `revision` and `HEAD` had too.
pub fn apply(revision: &str, projects: &mut [Project]) -> Result<(), Error> {
    let is_alone = projects.len() == 1;
    let mut bases: BTreeMap<PathBuf, String> = BTreeMap::new();
    for project in projects {
        let git = Git(&project.root);
        let base = match project.root.ancestors().find_map(|folder| bases.get_key_value(folder)) {
            Some((outer, base)) => Git(outer).commit_of_submodule(base, &project.root),
            // A plain folder that only holds repositories has no history to ask for.
            None if !is_alone && project.checked.is_empty() && !project.root.join(".git").exists() => None,
            None => Some(git.merge_base(revision)?),
        };
        let Some(base) = base else { continue };
        if project.reported().next().is_some() {
            project.recall(Age::AtMergeBase, findings_at(&base, project)?);
        }
        bases.insert(project.root.clone(), base);
    }
    Ok(())
}

/// Scans only the files that have findings now, and the deleted ones that those may have moved from.
fn findings_at(commit: &str, project: &Project) -> Result<Vec<Identity>, Error> {
    let (git, hold) = (Git(&project.root), interrupt::hold());
    let scratch = tempfile::tempdir().map_err(no_scratch)?;
    let tree = git.export(commit, scratch.path())?;
    if hold.is_interrupted() {
        return Err(Error::new("interrupted"));
    }
    let mut files: BTreeSet<_> = project.reported().map(|finding| finding.place.source.path.clone()).collect();
    let deleted = git.run(&["diff-index", "--name-only", "-z", "--no-renames", "--diff-filter=D", commit, "--"])?;
    files.extend(deleted.split_terminator('\0').map(str::to_owned));
    let then = Project::review(Arc::clone(&project.setup), project.setup.scan_files(&tree, &files, &Overlay::new()));
    Ok(then.significant().map(|entry| Identity::of(&entry.finding)).collect())
}

fn no_scratch(error: std::io::Error) -> Error {
    Error::new(format!("cannot create a temporary folder: {error}"))
}

impl Git<'_> {
    fn merge_base(&self, revision: &str) -> Result<String, Error> {
        if !self.0.join(".git").exists() {
            return Err(Error::new(format!("--since needs a git repository, and {} is not in one", self.0.display()))
                .advise("without git, use --write-baseline and --baseline"));
        }
        let is_shallow = self.run(&["rev-parse", "--is-shallow-repository"])? == "true";
        let advice = |otherwise| {
            if is_shallow {
                "this clone is shallow: run `git fetch --unshallow`, or check out with `fetch-depth: 0` on GitHub \
                 or `GIT_DEPTH: 0` on GitLab"
            } else {
                otherwise
            }
        };
        let commit = self.run(&["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")]);
        let commit = commit.map_err(|_| {
            Error::new(format!("git knows no revision `{revision}`"))
                .advise(advice("run `git fetch`, and name a remote branch with its remote, as in `origin/main`"))
        })?;
        self.run(&["merge-base", &commit, "HEAD"]).map_err(|_| {
            Error::new(format!("`{revision}` and HEAD have no commit in common"))
                .advise(advice("name the branch that this one was started from"))
        })
    }

    fn commit_of_submodule(&self, commit: &str, submodule: &Path) -> Option<String> {
        let listed = self.run(&["ls-tree", commit, "--", &paths::below(submodule, self.0)]).ok()?;
        Some(listed.strip_prefix("160000 commit ")?.split_once('\t')?.0.to_owned())
    }

    /// Checks a commit out into a new folder in `scratch`, through an index of its own.
    /// A sparse checkout's patterns apply, so a partial clone fetches only what they take in, and in one batch.
    fn export(&self, commit: &str, scratch: &Path) -> Result<PathBuf, Error> {
        let tree = scratch.join("tree");
        std::fs::create_dir(&tree).map_err(no_scratch)?;
        let mut command = self.command();
        command.env("GIT_INDEX_FILE", scratch.join("index")).env("GIT_WORK_TREE", &tree);
        for setting in ["core.splitIndex", "core.fsmonitor", "index.sparse"] {
            command.args(["-c", &format!("{setting}=false")]);
        }
        command.env("GIT_LFS_SKIP_SMUDGE", "1").args(["read-tree", "--no-recurse-submodules", "--reset", "-u", commit]);
        output(&mut command).map(|_| tree)
    }
}

//! Which code an audit is of, so that the audit of one folder or of an old commit is not taken for more.

use crate::gate::Project;
use crate::git::Git;
use crate::paths;

#[derive(serde::Serialize)]
pub struct Coverage {
    name: String,
    /// The files and folders that were asked for, relative to the project's root. Empty for the whole project.
    paths: Vec<String>,
    commit: Option<Commit>,
}

#[derive(serde::Serialize)]
struct Commit {
    hash: String,
    date: String,
    /// The files on disk are not those of the commit.
    modified: bool,
}

impl Coverage {
    pub fn of(project: &Project) -> Self {
        let mut named: Vec<_> = project.setup.named().collect();
        named.sort_unstable();
        named.dedup_by(|inner, outer| paths::is_within(inner, outer));
        let with_slash = |path: String| if project.root.join(&path).is_dir() { path + "/" } else { path };
        Self {
            name: project.root.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            paths: named.into_iter().filter(|path| !path.is_empty()).map(with_slash).collect(),
            commit: commit(project),
        }
    }
}

fn commit(project: &Project) -> Option<Commit> {
    let git = project.root.join(".git").exists().then_some(Git(&project.root))?;
    let head = git.run(&["--git-dir=.git", "log", "--max-count=1", "--no-show-signature", "--format=%H %cs"]).ok()?;
    let (hash, date) = head.split_once(' ')?;
    let status = git
        .run(&[
            "--no-optional-locks",
            "-c",
            "core.fsmonitor=false",
            "status",
            "--porcelain",
            "-z",
            "--no-renames",
            "--untracked-files=all",
            "--ignore-submodules",
        ])
        .ok()?;
    // A new file counts only if it was checked: the report itself is often one.
    let matters = |entry: &str| entry.strip_prefix("?? ").is_none_or(|new| project.checked.iter().any(|it| it == new));
    Some(Commit { hash: hash.into(), date: date.into(), modified: status.split_terminator('\0').any(matters) })
}

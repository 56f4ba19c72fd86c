//! Which project a path belongs to.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

pub const CONFIG_FILE: &str = "jitterlint.toml";

/// The files and folders to check in one project. All paths are absolute.
#[derive(Clone, Debug)]
pub struct Request {
    pub root: PathBuf,
    pub paths: Vec<PathBuf>,
}

/// The nearest folder with a `.git`; else with a configuration file; else the working directory.
/// A path outside the working directory is its own project.
pub fn project_root(path: &Path, working_directory: &Path) -> PathBuf {
    let folder = if path.is_dir() { path } else { path.parent().unwrap_or(path) };
    let holding = |marker| folder.ancestors().find(|folder| folder.join(marker).exists());
    let fallback = if path.starts_with(working_directory) { working_directory } else { folder };
    holding(".git").or_else(|| holding(CONFIG_FILE)).unwrap_or(fallback).to_owned()
}

/// Fails with the first path that does not exist. `working_directory` is canonical.
pub fn group_by_project(paths: &[PathBuf], working_directory: &Path) -> Result<Vec<Request>, (PathBuf, io::Error)> {
    let mut projects: BTreeMap<PathBuf, Vec<PathBuf>> = BTreeMap::new();
    for named in paths {
        let path = absolute(&working_directory.join(named)).map_err(|error| (named.clone(), error))?;
        projects.entry(project_root(&path, working_directory)).or_default().push(path);
    }
    Ok(projects.into_iter().map(|(root, paths)| Request { root, paths }).collect())
}

/// The root and the project-relative path of a file that need not be on disk yet.
pub fn locate_unsaved(named: &Path, working_directory: &Path) -> (PathBuf, String) {
    let path = working_directory.join(named);
    let resolved = |part: &Path| Some(absolute(part).ok()?.join(path.strip_prefix(part).ok()?).components().collect());
    let path = path.ancestors().find_map(resolved).unwrap_or(path.clone());
    let root = project_root(&path, working_directory);
    let below = crate::paths::below(&path, &root);
    (root, below)
}

/// A link to a file keeps its own name, which may be what makes it a crontab.
fn absolute(path: &Path) -> io::Result<PathBuf> {
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) if path.is_symlink() && !path.is_dir() => Ok(folder.canonicalize()?.join(name)),
        _ => path.canonicalize(),
    }
}

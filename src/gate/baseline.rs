//! The findings that a team has accepted for now.
//!
//! The file is JSON Lines: a header, then one sorted line for each finding, so that merges go line by line.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::identity::Identity;
use super::{Age, Entry, Project};
use crate::error::Error;
use crate::source::BOM;
use crate::{atomic, paths};

const FORMAT: &str = "jitterlint-baseline";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    version: u32,
}

/// Marks the findings that each project's baseline lists.
pub fn apply(projects: &mut [Project]) -> Result<(), Error> {
    let files: BTreeSet<_> = projects.iter().flat_map(|it| it.setup.baselines()).map(Path::to_owned).collect();
    for file in files {
        let projects: Vec<_> = projects.iter_mut().filter(|it| it.setup.baselines().contains(&*file)).collect();
        let entries = read(&file)?.ok_or_else(|| {
            Error::new(format!("the baseline {} does not exist", file.display()))
                .advise(format!("create it with `jitterlint --write-baseline {}`", file.display()))
        })?;
        let layout = Layout::new(&file, projects.iter().map(|project| project.root.as_path()));
        for project in projects {
            let own = entries.iter().filter_map(|entry| layout.localise(entry, &project.root));
            let own = own.filter(|entry| project.setup.policy_at(&entry.path).baseline.as_ref() == Some(&file));
            project.recall(Age::InBaseline, own.collect());
        }
    }
    Ok(())
}

/// Replaces the entries for what was scanned, and keeps all others. Returns how many there are now.
pub fn write(file: &Path, projects: &[Project]) -> Result<usize, Error> {
    let mut entries = read(file)?.unwrap_or_default();
    let layout = Layout::new(file, projects.iter().map(|project| project.root.as_path()));
    for project in projects {
        let looked_for = project.coverage();
        entries.retain(|entry| !layout.localise(entry, &project.root).is_some_and(|entry| looked_for(&entry)));
        // Where services keep baselines of their own, each takes only the findings that will be looked up in it.
        let namesakes: Vec<_> = project.setup.baselines().into_iter().filter(|it| is_same_file(it, file)).collect();
        let belongs = |entry: &&Entry| {
            let baseline = project.policy_for(&entry.finding).baseline.as_deref();
            namesakes.is_empty() || baseline.is_some_and(|baseline| namesakes.contains(&baseline))
        };
        entries.extend(project.significant().filter(belongs).map(|entry| Identity {
            path: paths::relative(&entry.finding.place.source.absolute(), &layout.anchor),
            ..Identity::of(&entry.finding)
        }));
    }
    entries.sort_unstable();
    let save = || -> io::Result<()> {
        let mut lines = vec![serde_json::to_string(&Header { format: FORMAT.into(), version: VERSION })?];
        for entry in &entries {
            lines.push(serde_json::to_string(entry)?);
        }
        atomic::stage(file, (lines.join("\n") + "\n").as_bytes())?.commit()
    };
    save().map_err(|error| Error::new(format!("cannot write {}: {error}", file.display())))?;
    Ok(entries.len())
}

/// Neither needs to exist yet.
fn is_same_file(one: &Path, other: &Path) -> bool {
    let folder = |file: &Path| std::path::absolute(file).ok()?.parent()?.canonicalize().ok();
    one.file_name() == other.file_name() && folder(one) == folder(other)
}

/// Gives nothing if there is no such file.
fn read(file: &Path) -> Result<Option<Vec<Identity>>, Error> {
    let name = file.display();
    let text = match std::fs::read_to_string(file) {
        Ok(text) => text,
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        Err(error) => return Err(Error::new(format!("cannot read {name}: {error}"))),
    };
    let mut lines = (1..).zip(text.trim_start_matches(BOM).lines()).filter(|(_, line)| !line.trim().is_empty());
    let Some((_, first)) = lines.next() else { return Ok(Some(Vec::new())) };
    let header =
        serde_json::from_str::<Header>(first).ok().filter(|header| header.format == FORMAT).ok_or_else(|| {
            Error::new(format!("{name} is not a jitterlint baseline"))
                .advise("name another file, or delete this one first")
        })?;
    if header.version > VERSION {
        return Err(Error::new(format!("{name} is a version {} baseline", header.version))
            .advise(format!("this release reads version {VERSION}: upgrade jitterlint")));
    }
    let entry = |(number, line): (usize, &str)| {
        serde_json::from_str(line).map_err(|_| {
            Error::new(format!("{name}:{number}: this line is not a baseline entry"))
                .advise("after a merge conflict, keep the lines of both sides and delete the markers")
        })
    };
    lines.map(entry).collect::<Result<_, _>>().map(Some)
}

/// How the paths in one baseline relate to the projects that use it.
struct Layout {
    /// The folder that entries are relative to. For a lone project, that is its root.
    anchor: PathBuf,
}

impl Layout {
    fn new<'p>(file: &Path, roots: impl Iterator<Item = &'p Path>) -> Self {
        let roots: Vec<_> = roots.collect();
        let holds_all = |folder: &&Path| roots.iter().all(|root| root.starts_with(folder));
        let file = std::path::absolute(file).unwrap_or_default();
        let folder = file.parent().and_then(|folder| folder.canonicalize().ok()).unwrap_or_default();
        let repository = folder.ancestors().find(|folder| folder.join(".git").exists()).filter(holds_all);
        let shared = || roots.first()?.ancestors().find(holds_all);
        Self { anchor: repository.or_else(shared).map(Path::to_owned).unwrap_or_default() }
    }

    /// The entry with its path relative to `root`, if it belongs to that project and not to one inside it.
    fn localise(&self, entry: &Identity, root: &Path) -> Option<Identity> {
        let path = paths::below(self.anchor.join(&entry.path).strip_prefix(root).ok()?, Path::new(""));
        let is_nested = paths::ancestors(&path).any(|up| !up.is_empty() && root.join(up).join(".git").exists());
        (!is_nested).then(|| Identity { path, ..entry.clone() })
    }
}

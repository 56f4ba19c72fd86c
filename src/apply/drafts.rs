//! Files as they will be, held in memory until every fix is verified.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use super::splice::{Splice, splice};
use crate::atomic::{self, Staged};
use crate::finding::{Edit, Finding};
use crate::source;
use crate::workspace::Overlay;

const CHANGED: &str = "it changed after it was read";

#[derive(Clone)]
pub struct Draft {
    pub original: Vec<u8>,
    pub edited: Vec<u8>,
}

/// By project-relative path.
#[derive(Clone, Default)]
pub struct Drafts(pub BTreeMap<String, Draft>);

impl Drafts {
    /// These drafts with some more fixes, or why those cannot be made.
    pub fn with(&self, fixes: &[&Finding]) -> Result<Self, String> {
        let mut by_path: BTreeMap<&str, Vec<&Edit>> = BTreeMap::new();
        for edit in fixes.iter().flat_map(|finding| &finding.fix.edits) {
            by_path.entry(&edit.place.source.path).or_default().push(edit);
        }
        let mut drafts = self.clone();
        for (path, edits) in by_path {
            let source = &edits[0].place.source;
            let left_alone = |reason: &dyn std::fmt::Display| format!("{path} was left alone: {reason}");
            let mut draft = match drafts.0.remove(path) {
                Some(draft) => draft,
                None => Draft::read(&source.absolute()).map_err(|error| left_alone(&error))?,
            };
            if source::decode(draft.edited.clone()) != source.text {
                return Err(left_alone(&CHANGED));
            }
            let texts: Vec<_> = edits.iter().map(|edit| with_line_endings(&edit.text, source.newline())).collect();
            let splices = edits.iter().zip(&texts).map(|(edit, text)| Splice { range: edit.place.span.range(), text });
            draft.edited = splice(&draft.edited, &Vec::from_iter(splices)).map_err(|error| error.to_string())?;
            drafts.0.insert(path.to_owned(), draft);
        }
        Ok(drafts)
    }

    pub fn overlay(&self) -> Overlay {
        self.0.iter().map(|(path, draft)| (path.clone(), source::decode(draft.edited.clone()))).collect()
    }
}

fn with_line_endings(text: &str, newline: &str) -> String {
    if text.contains('\r') { text.to_owned() } else { text.replace('\n', newline) }
}

impl Draft {
    fn read(file: &Path) -> io::Result<Self> {
        fs::read(file).map(|original| Self { edited: original.clone(), original })
    }

    pub fn stage(&self, file: &Path) -> io::Result<Staged> {
        if fs::metadata(file)?.permissions().readonly() {
            return Err(io::Error::other("it is read-only"));
        }
        let staged = atomic::stage(file, &self.edited)?;
        if fs::read(file)? == self.original { Ok(staged) } else { Err(io::Error::other(CHANGED)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_changed_after_it_was_read_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("a.py");
        fs::write(&file, "old").unwrap();
        let draft = Draft { edited: b"fixed".into(), ..Draft::read(&file).unwrap() };
        fs::write(&file, "saved meanwhile").unwrap();
        assert_eq!(draft.stage(&file).err().unwrap().to_string(), CHANGED);
        assert_eq!(fs::read_to_string(&file).unwrap(), "saved meanwhile");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}

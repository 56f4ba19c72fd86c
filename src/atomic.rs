//! Replaces a file in one step, so that a crash or a full disk leaves the old one whole.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::interrupt::{self, Hold};

/// New content, written beside the file that it will replace. Dropping it changes nothing.
pub struct Staged {
    content: TempPath,
    target: PathBuf,
    /// Last, so that it outlives the file.
    _hold: Hold,
}

/// Keeps the mode and owner of an existing file, and any link that leads to it.
pub fn stage(path: &Path, bytes: &[u8]) -> io::Result<Staged> {
    let hold = interrupt::hold();
    let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = target.parent().unwrap_or(&target);
    fs::create_dir_all(folder)?;
    // Unlike a plain temporary file, this one gets the mode that any new file would.
    let mut content = tempfile::Builder::new().prefix(".jitterlint").make_in(folder, |path| File::create_new(path))?;
    if let Ok(old) = fs::metadata(&target) {
        if !old.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away; anyone else's new file is theirs, as with an editor.
            let _ = fchown(content.as_file(), Some(old.uid()), Some(old.gid()));
        }
        content.as_file().set_permissions(old.permissions())?;
    }
    content.write_all(bytes)?;
    content.as_file().sync_data()?;
    Ok(Staged { content: content.into_temp_path(), target, _hold: hold })
}

impl Staged {
    pub fn commit(self) -> io::Result<()> {
        self.content.persist(&self.target).map_err(|failure| failure.error)
    }
}

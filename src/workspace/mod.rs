//! Projects on disk: where they start, which files they have, and each file's text and view.

mod files;
mod overlay;
mod root;
mod skip;
mod walk;

pub use files::{Files, ReadError};
pub use overlay::{Overlay, Stamp};
pub use root::{CONFIG_FILE, Request, group_by_project, locate_unsaved};
pub use skip::{SkipReason, Skipped};

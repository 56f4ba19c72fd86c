//! Projects on disk: where they start, which files they have, and each file's text and view.

mod files;
mod root;
mod skip;
mod walk;

pub use files::{Files, Overlay, ReadError};
pub use root::{CONFIG_FILE, Request, group_by_project};
pub use skip::{SkipReason, Skipped};

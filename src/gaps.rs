//! What a scan did not understand, though nothing was wrong with it.

use std::collections::BTreeMap;

use crate::workspace::Skipped;

#[derive(Debug, Default)]
pub struct Gaps {
    pub unread: Vec<Unread>,
    /// The imported packages that look as if they retry, schedule or call a service, and have no model, each with
    /// the number of files that import it. Only an audit looks for them.
    pub unmodelled: BTreeMap<String, usize>,
    /// The largest of the skipped folders, if they hold most of the source files.
    pub bulk: Option<Skipped>,
}

/// A source file in a language that has no frontend.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Unread {
    pub path: String,
    pub language: &'static str,
    /// It was named outright, and not found in a folder.
    pub is_named: bool,
}

//! Tells a file that holds no schedule from one whose encoding or line ends would hide it.

use std::borrow::Cow;
use std::sync::Arc;

use super::hosts::Format;
use crate::frontend::has_bare_returns;
use crate::source::Source;
use crate::workspace::{Files, ReadError};

/// The file's text. One that shows no sign of a schedule is `Foreign`.
pub fn read(files: &Files, path: &str, format: &Format) -> Result<Arc<Source>, ReadError> {
    let source = match files.read(path) {
        Err(ReadError::Binary) if (format.may_schedule)(&ascii_of(files, path)) => return Err(ReadError::Binary),
        Err(ReadError::TooLarge | ReadError::Binary | ReadError::Special) if !format.is_certain => {
            return Err(ReadError::Foreign);
        }
        source => source?,
    };
    let text = source.body();
    let lines = if has_bare_returns(text) { Cow::Owned(text.replace('\r', "\n")) } else { Cow::Borrowed(text) };
    if (format.may_schedule)(&lines) { Ok(source) } else { Err(ReadError::Foreign) }
}

/// The ASCII characters of a file in UTF-16 or UTF-32, of either byte order.
fn ascii_of(files: &Files, path: &str) -> String {
    let bytes = std::fs::read(files.root.join(path)).unwrap_or_default();
    bytes.into_iter().filter(|byte| (1..128).contains(byte)).map(char::from).collect()
}

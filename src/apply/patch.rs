//! Unified diffs that `git apply` takes. They are made from raw bytes, since context lines must match exactly.

use std::path::Path;

use similar::udiff::UnifiedHunkHeader;
use similar::{Algorithm, ChangeTag};

use crate::paths;

const CONTEXT_LINES: usize = 3;

/// The name that `git apply` expects for a file when it is run where this command was.
pub fn name(file: &Path, root: &Path, working_directory: &Path) -> String {
    let file = file.canonicalize().unwrap_or_else(|_| file.to_owned());
    let repository = working_directory.ancestors().find(|folder| folder.join(".git").exists());
    let base = repository.unwrap_or(working_directory);
    paths::relative(&file, if file.starts_with(base) { base } else { root })
}

pub fn diff(name: &str, old: &[u8], new: &[u8]) -> Vec<u8> {
    let [from, to] = ["a", "b"].map(|side| quote(&format!("{side}/{name}")));
    // The tab tells `patch` where a name with spaces ends.
    let end = if name.contains(' ') { "\t" } else { "" };
    let mut patch = format!("diff --git {from} {to}\n--- {from}{end}\n+++ {to}{end}\n").into_bytes();
    let [old, new] = [old, new].map(|bytes| Vec::from_iter(bytes.split_inclusive(|&byte| byte == b'\n')));
    for hunk in similar::group_diff_ops(similar::capture_diff_slices(Algorithm::Myers, &old, &new), CONTEXT_LINES) {
        patch.extend(format!("{}\n", UnifiedHunkHeader::new(&hunk)).bytes());
        for change in hunk.iter().flat_map(|operation| operation.iter_changes(&old, &new)) {
            patch.push(match change.tag() {
                ChangeTag::Equal => b' ',
                ChangeTag::Delete => b'-',
                ChangeTag::Insert => b'+',
            });
            patch.extend(change.value());
            if !patch.ends_with(b"\n") {
                patch.extend(b"\n\\ No newline at end of file\n");
            }
        }
    }
    patch
}

/// Quotes a name as git does.
fn quote(name: &str) -> String {
    let is_plain = |byte: u8| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\');
    if name.bytes().all(is_plain) {
        return name.to_owned();
    }
    let spell = |byte| if is_plain(byte) { char::from(byte).to_string() } else { format!("\\{byte:03o}") };
    format!("\"{}\"", String::from_iter(name.bytes().map(spell)))
}

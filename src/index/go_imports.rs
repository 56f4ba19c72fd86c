//! Which of a project's own Go packages import which.

use super::Index;
use super::package::Package;
use crate::paths;
use crate::source::{Evidence, Place};

/// Whether a folder has Go code to import, and not only tests or a `doc.go`.
pub fn holds_a_package(index: &Index, folder: &str) -> bool {
    let is_code = |path: &String| path.ends_with(".go") && !path.ends_with("_test.go") && paths::stem(path) != "doc";
    index.files.in_folder(folder).iter().any(is_code)
}

/// The paths that a Go file imports. They are found in the text, to save parsing it.
struct GoImports(Vec<String>);

impl GoImports {
    fn read(index: &Index, file: &str) -> Self {
        let Ok(source) = index.files.read(file) else { return Self(Vec::new()) };
        let head =
            source.text.lines().take_while(|line| !["func ", "type ", "var "].iter().any(|it| line.starts_with(it)));
        Self(head.filter_map(|line| line.split('"').nth(1)).map(str::to_owned).collect())
    }
}

/// An import of one of the project's own packages.
pub struct OwnImport<'p> {
    pub folder: String,
    file: &'p str,
    written: String,
}

impl OwnImport<'_> {
    pub fn evidence(&self, index: &Index) -> Option<Evidence> {
        let source = index.files.read(self.file).ok()?;
        let written = source.text.lines().find_map(|line| line.split('"').nth(1).filter(|it| *it == self.written))?;
        Some(Place::new(&source, source.span_of(written)).says("imports this package"))
    }
}

/// What the Go package in a folder imports from these modules.
pub fn own_imports<'p>(index: &Index<'p>, folder: &str, modules: &[&Package]) -> Vec<OwnImport<'p>> {
    let is_live = |path: &&String| path.ends_with(".go") && index.files.skip_reason(path).is_none();
    let mut found = Vec::new();
    for file in index.files.in_folder(folder).iter().filter(is_live) {
        for path in &index.files.overlay.digest(file, || GoImports::read(index, file)).0 {
            let holders = modules.iter().filter(|it| !it.name.is_empty() && paths::is_within(path, &it.name));
            if let Some(module) = holders.max_by_key(|it| it.name.len())
                && let Some(below) = path.strip_prefix(&module.name)
            {
                found.push(OwnImport { folder: paths::join(&module.folder, below), file, written: path.clone() });
            }
        }
    }
    found
}

//! The code that is left out by default: it does not run as a fleet, or is not the project's to change.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use ignore::gitignore::Gitignore;

use crate::language::Language;
use crate::paths;
use crate::settings::Settings;
use crate::substring::Substring;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SkipReason {
    Test,
    Example,
    Vendored,
    Generated,
    Minified,
    Excluded,
    Ignored,
}

impl SkipReason {
    pub fn name(self) -> &'static str {
        match self {
            Self::Test => "test",
            Self::Example => "example",
            Self::Vendored => "vendored",
            Self::Generated => "generated",
            Self::Minified => "minified",
            Self::Excluded => "excluded",
            Self::Ignored => "ignored",
        }
    }
}

/// A file, or a whole folder if the path ends in `/`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Skipped {
    pub path: String,
    pub reason: SkipReason,
}

/// The skips that go by a path.
pub struct Skips<'s> {
    pub settings: &'s Settings,
    ignore_file: PathBuf,
    ignored: OnceLock<Gitignore>,
}

impl<'s> Skips<'s> {
    pub fn new(root: &Path, settings: &'s Settings) -> Self {
        Self { settings, ignore_file: root.join(".gitignore"), ignored: OnceLock::new() }
    }

    /// Why this one file or folder is skipped, whatever the folders above it are called.
    pub fn by_name(&self, path: &str, is_folder: bool) -> Option<SkipReason> {
        if self.settings.no_exclude {
            return None;
        }
        if self.settings.exclude.is_match(path) {
            return Some(SkipReason::Excluded);
        }
        if is_folder { folder(path).filter(|_| !self.holds_own_packages(path)) } else { file(path) }
    }

    /// Why a file is skipped, looking at each folder below `base` too.
    pub fn by_path(&self, path: &str, base: &str) -> Option<SkipReason> {
        let folders = paths::ancestors(path).take_while(|folder| folder.len() > base.len());
        folders.filter_map(|folder| self.by_name(folder, true)).last().or_else(|| self.by_name(path, false))
    }

    /// Some projects keep their source where Node looks for packages, and say so: `!packages/node_modules`.
    fn holds_own_packages(&self, folder: &str) -> bool {
        let ignored = || self.ignored.get_or_init(|| Gitignore::new(&self.ignore_file).0);
        folder.ends_with("/node_modules") && ignored().matched(folder, true).is_whitelist()
    }
}

/// Below a Java source root, folders are package names such as `com/example`.
fn is_java_package(path: &str) -> bool {
    path.contains("main/java/")
}

fn folder(path: &str) -> Option<SkipReason> {
    let name = paths::file_name(path).to_ascii_lowercase();
    if is_java_package(path) {
        return None;
    }
    let words: Vec<_> = name.split(['-', '_', '.']).filter(|word| !word.is_empty()).collect();
    Some(match (name.as_str(), words.as_slice()) {
        ("vendor" | "vendored" | "_vendor" | "third_party" | "third-party" | "thirdparty" | "3rdparty", _) => {
            SkipReason::Vendored
        }
        ("node_modules" | "bower_components" | "site-packages" | ".venv" | "venv" | ".tox" | ".yarn", _) => {
            SkipReason::Vendored
        }
        ("dist" | "generated" | "__generated__" | "__pycache__" | ".next" | ".nuxt" | ".terraform", _) => {
            SkipReason::Generated
        }
        (_, [.., "example" | "examples" | "samples" | "demo" | "demos"]) | ("sample", _) => SkipReason::Example,
        _ if words.iter().any(|word| matches!(*word, "test" | "tests" | "testing" | "e2e")) => SkipReason::Test,
        _ if name.strip_suffix("tests").is_some_and(is_kind_of_test) => SkipReason::Test,
        _ if path == "t" || path.ends_with("features/steps") => SkipReason::Test,
        (_, [.., "benchmark" | "benchmarks" | "fixtures" | "mocks"])
        | ("testdata" | "testutil" | "testutils" | "testhelpers" | "testsuite" | "testkit" | "testfixtures", _)
        | (
            "integrationtest" | "integtest" | "androidtest" | "cypress" | "bench" | "benches" | "spec" | "fuzz" | "jmh",
            _,
        ) => SkipReason::Test,
        _ => return None,
    })
}

/// What stands before `tests` in one word, as in `unittests` and `s3tests`, but not in `contests`.
fn is_kind_of_test(prefix: &str) -> bool {
    prefix.ends_with(|last: char| last.is_ascii_digit())
        || matches!(prefix, "unit" | "integration" | "i" | "smoke" | "func" | "sys" | "system" | "load")
}

fn file(path: &str) -> Option<SkipReason> {
    let language = Language::of_path(path)?;
    let stem = paths::stem(path);
    let ends = |suffixes: &[&str]| suffixes.iter().any(|suffix| stem.ends_with(suffix));
    let is_test = match language {
        Language::Python if path.ends_with("features/environment.py") => true,
        Language::Java => !is_java_package(path) && ends(&["Test", "Tests", "IT", "TestCase"]),
        Language::JavaScript => {
            ends(&[".test", ".spec", "-spec", ".e2e", ".cy", ".stories", ".bench", ".eval", "_test", "-test"])
        }
        _ => {
            stem.starts_with("test_")
                || ends(&["_test", "_tests"])
                || matches!(stem, "test" | "tests" | "conftest" | "testing" | "testutil" | "testutils")
        }
    };
    if is_test {
        Some(SkipReason::Test)
    } else if ends(&[".min", "-min", ".bundle"]) {
        Some(SkipReason::Minified)
    } else {
        ends(&[".d", ".pb", ".pb.gw", "_pb", "_pb2", "_pb2_grpc", ".generated", "_generated", ".gen"])
            .then_some(SkipReason::Generated)
    }
}

const BUNDLER_MARKS: [&str; 4] = [
    "webpackuniversalmoduledefinition",
    "webpackbootstrap",
    "typeof require==\"function\"",
    "\"function\"==typeof require",
];
const HEADER_BYTES: usize = 1024;
const MINIFIED_LINE_BYTES: usize = 300;
const MINIFIED_FUNCTIONS: usize = 20;

/// Why source code is skipped for what it holds.
pub fn by_text(path: &str, text: &str, settings: &Settings) -> Option<SkipReason> {
    if settings.no_exclude {
        return None;
    }
    let header = text
        .substring(..text.floor_char_boundary(HEADER_BYTES))
        .trim_start_matches(crate::source::BOM)
        .to_ascii_lowercase();
    let mut comments =
        header.lines().map(str::trim).take_while(|line| line.is_empty() || line.starts_with(['/', '#', '*', '"']));
    let warns =
        |line: &str| line.contains("@generated") || line.contains("do not edit") || line.contains("code generated by");
    if comments.any(warns) {
        return Some(SkipReason::Generated);
    }
    if !matches!(paths::extension(path).as_str(), "js" | "mjs" | "cjs") {
        return None;
    }
    let lines = memchr::memchr_iter(b'\n', text.as_bytes()).count() + 1;
    if text.len() / lines > MINIFIED_LINE_BYTES
        && text.matches("function").chain(text.matches("=>")).nth(MINIFIED_FUNCTIONS).is_some()
    {
        return Some(SkipReason::Minified);
    }
    if BUNDLER_MARKS.iter().any(|mark| header.contains(mark)) {
        return Some(SkipReason::Generated);
    }
    // A copy of a library is served as an asset and keeps its licence banner.
    let is_asset = path.split('/').any(|folder| matches!(folder, "static" | "assets" | "public" | "webapp" | "www"));
    let has_banner = header.starts_with("/*!") || header.contains("license") || header.contains("(c)");
    (is_asset && has_banner || paths::file_name(path).starts_with("jquery")).then_some(SkipReason::Vendored)
}

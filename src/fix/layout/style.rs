//! How wide a project's lines are, going by the settings of its formatter.

use std::sync::{Arc, LazyLock};

use regex::Regex;

use crate::fix::Patch;
use crate::language::Language;
use crate::source::Source;

pub struct Style {
    width: usize,
    /// The width past which rustfmt breaks a chain of calls or a list of arguments.
    pub short_width: usize,
    /// One level of indentation.
    pub step: String,
    tab_width: usize,
    /// The project has settings for a formatter.
    pub is_enforced: bool,
    pub has_trailing_commas: bool,
}

/// A comment that keeps the project's linter from taking a draw for a flaw in its security.
#[derive(Clone, Copy)]
pub struct Pragma {
    pub draw: &'static str,
    /// A line that has a comment already gets none.
    pub mark: &'static str,
    pub text: &'static str,
}

const RUFF: &[&str] = &[".ruff.toml", "ruff.toml", "pyproject.toml"];
const FLAKE8: &[&str] = &[".flake8", "setup.cfg", "tox.ini"];
const PRETTIER: &[&str] = &[
    ".prettierrc",
    ".prettierrc.json",
    ".prettierrc.yaml",
    ".prettierrc.yml",
    ".prettierrc.toml",
    ".prettierrc.js",
    ".prettierrc.cjs",
    ".prettierrc.mjs",
    "prettier.config.js",
    "prettier.config.cjs",
    "prettier.config.mjs",
    "biome.json",
    ".oxfmtrc.json",
];
const JAVA_BUILDS: &[&str] = &["pom.xml", "build.gradle", "build.gradle.kts"];
const JAVA_FORMATTERS: [&str; 5] = ["spotless", "prettier", "googleJavaFormat", "java-format", "fmt-maven"];
const RUSTFMT: &[&str] = &["rustfmt.toml", ".rustfmt.toml"];
const GOLANGCI: &[&str] = &[".golangci.yml", ".golangci.yaml"];

/// With so many lines past the usual width, a file is not held to it.
const LONG_LINES_OF_A_LOOSE_FILE: usize = 3;

static WIDTH: LazyLock<Regex> = LazyLock::new(|| setting("line[-_]length|printWidth|lineWidth|max_width"));
static TAB_WIDTH: LazyLock<Regex> = LazyLock::new(|| setting("tabWidth|tab_spaces"));

fn setting(names: &str) -> Regex {
    Regex::new(&format!(r#"(?m)^[^#/\n]*(?:{names})['"]? *[=:] *([0-9]{{1,3}})"#)).expect("valid")
}

fn number(pattern: &Regex, files: &[Arc<Source>]) -> Option<usize> {
    files.iter().find_map(|file| pattern.captures(&file.text)?[1].parse().ok())
}

impl Style {
    /// None for Go, whose formatter has no width.
    pub fn of(patch: &Patch) -> Option<Self> {
        let (habits, language) = (patch.index.habits(patch.focus.view), patch.focus.view.language);
        let (names, usual): (&[&str], _) = match language {
            Language::Python => (RUFF, 88),
            Language::JavaScript => (PRETTIER, 80),
            Language::Rust => (RUSTFMT, 100),
            Language::Java => (JAVA_BUILDS, 100),
            Language::Go => return None,
        };
        let mut settings = patch.files_above(names);
        settings.retain(|it| {
            !it.path.ends_with("pyproject.toml")
                || ["tool.ruff", "tool.black"].iter().any(|tool| it.text.contains(tool))
        });
        let is_a_java_formatter = |text: &str| JAVA_FORMATTERS.iter().any(|name| text.contains(name));
        settings.retain(|it| language != Language::Java || is_a_java_formatter(&it.text));
        let is_in_a_workflow =
            || patch.index.files.in_folder(".github/workflows").iter().any(|it| it.contains("java-format"));
        let is_enforced = !settings.is_empty() || language == Language::Java && is_in_a_workflow();
        let usual = match language {
            Language::Python if !is_enforced => {
                settings.extend(patch.files_above(FLAKE8).into_iter().filter(|it| it.text.contains("[flake8]")));
                if settings.is_empty() { usual } else { 79 }
            }
            Language::JavaScript => {
                settings.extend(patch.files_above(&["package.json"]));
                usual
            }
            // Its width may be set in a parent project, so the file's own lines have to tell.
            Language::Java if settings.iter().any(|it| it.text.contains("prettier")) => 80,
            _ => usual,
        };
        let by_habit = || {
            let may_be_long = !is_enforced || language == Language::Java;
            let long: Vec<_> = habits.widest.iter().copied().filter(|&it| it > usual && may_be_long).collect();
            let is_loose = match language {
                Language::Java => true,
                Language::Rust => false,
                _ => long.len() >= LONG_LINES_OF_A_LOOSE_FILE,
            };
            long.into_iter()
                .max()
                .filter(|_| is_loose)
                .map_or(usual, |longest| longest.next_multiple_of(if is_enforced { 10 } else { 20 }).min(120))
        };
        // Settings that are imported from elsewhere cannot be read, but the line to be edited was let through.
        let own = patch.source().line_text(patch.focus.place().line()).chars().count();
        let is_imported = settings.iter().any(|it| it.path.ends_with("js") && it.text.contains("require("));
        let width = number(&WIDTH, &settings).unwrap_or_else(|| match is_imported && own > usual {
            true => own.next_multiple_of(20).max(120),
            false => by_habit(),
        });
        let says = |words: &[&str]| settings.iter().any(|it| words.iter().all(|word| it.text.contains(word)));
        let prettier = patch.index.version(patch.focus.path(), Language::JavaScript, "prettier");
        let omits_commas = ["es5", "none"].iter().any(|it| says(&["trailingComma", it]))
            || prettier.is_some_and(|version| version[0] < 3) && !says(&["trailingComma"]);
        Some(Self {
            width,
            short_width: if says(&["use_small_heuristics", "Max"]) { width } else { width.max(100) * 3 / 5 },
            step: habits.step.unwrap_or("    ").to_owned(),
            tab_width: number(&TAB_WIDTH, &settings).unwrap_or(if language == Language::JavaScript { 2 } else { 4 }),
            is_enforced,
            has_trailing_commas: !omits_commas,
        })
    }

    pub fn fits(&self, line: &str) -> bool {
        line.chars().map(|it| if it == '\t' { self.tab_width } else { 1 }).sum::<usize>() <= self.width
    }
}

pub fn pragma(patch: &Patch) -> Option<Pragma> {
    static SELECTS_S311: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"select *= *\[[^\]]*['"](?:S|S3|ALL)['"]"#).expect("valid"));
    let enables_gosec = |text: &str| {
        let before = text.split_once("- gosec").map(|(before, _)| before);
        before.is_some_and(|it| it.rfind("enable:") > it.rfind("disable:")) && !text.contains("G404")
    };
    match patch.focus.view.language {
        Language::Python => {
            let is_checked =
                patch.files_above(RUFF).iter().any(|it| SELECTS_S311.is_match(&it.text) && !it.text.contains("S311"));
            is_checked.then_some(Pragma { draw: "random.uniform(", mark: "#", text: "  # noqa: S311" })
        }
        Language::Go => {
            let is_checked = patch.files_above(GOLANGCI).first().is_some_and(|it| enables_gosec(&it.text));
            let text = " //nolint:gosec // jitter needs no secure randomness";
            is_checked.then_some(Pragma { draw: "rand.Float64()", mark: "//", text })
        }
        _ => None,
    }
}

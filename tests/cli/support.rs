//! A scratch project, and the binary run inside it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_jitterlint");

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Every file below a folder, relative to it, sorted.
pub fn files_below(folder: &Path) -> Vec<String> {
    let walk = ignore::WalkBuilder::new(folder)
        .standard_filters(false)
        .filter_entry(|entry| entry.file_name() != ".git")
        .build();
    let files = walk.map(Result::unwrap).filter(|entry| entry.path().is_file());
    let mut paths: Vec<_> =
        files.map(|entry| entry.path().strip_prefix(folder).unwrap().to_string_lossy().replace('\\', "/")).collect();
    paths.sort();
    paths
}

/// Whether a program can be run. A test that needs a missing one is skipped by name, except under `.ci/run`.
pub fn has_tool(program: &str, test: &str) -> bool {
    let found = std::env::split_paths(&std::env::var_os("PATH").unwrap()).any(|folder| folder.join(program).is_file());
    found || skip(test, &format!("no {program} on PATH"))
}

/// The same, where a program that is too old counts as missing. `asking` is the command that prints its version.
pub fn has_recent_tool(asking: &str, least: [u32; 2], test: &str) -> bool {
    let (program, argument) = asking.split_once(' ').unwrap();
    has_tool(program, test) && {
        let Output { stdout, stderr, .. } = Output::of(Command::new(program).arg(argument));
        let (text, number) = (stdout + &stderr, regex::Regex::new(r"(\d+)\.(\d+)").unwrap());
        let found = number.captures(&text).map_or([0, 0], |found| found.extract().1.map(|part| part.parse().unwrap()));
        let [found_text, least_text] = [found, least].map(|[major, minor]| format!("{major}.{minor}"));
        found >= least || skip(test, &format!("{program} {found_text} is older than {least_text}"))
    }
}

fn skip(test: &str, reason: &str) -> bool {
    assert!(std::env::var_os("JITTERLINT_SKIP_NO_TEST").is_none(), "{test} cannot run: {reason}");
    // Written directly, since the harness hides `eprintln!` from passing tests.
    std::io::Write::write_all(&mut std::io::stderr(), format!("skipped {test}: {reason}\n").as_bytes()).unwrap();
    false
}

pub struct Project {
    folder: tempfile::TempDir,
}

pub struct Output {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code().expect("killed by a signal"),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}\n{}\n{}", self.stdout, self.stderr))
    }
}

impl Project {
    pub fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap() }
    }

    /// A copy of a folder of `fixtures/`, where the skip of test folders cannot hide it.
    pub fn from_fixture(name: &str) -> Self {
        let fixture = repository().join("fixtures").join(name);
        files_below(&fixture)
            .iter()
            .fold(Self::new(), |project, path| project.with(path, fs::read(fixture.join(path)).unwrap()))
    }

    pub fn with(self, path: &str, content: impl AsRef<[u8]>) -> Self {
        self.write(path, content);
        self
    }

    pub fn root(&self) -> &Path {
        self.folder.path()
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.root().join(path)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.root()).env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE");
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        Output::of(self.command(BINARY).args(arguments))
    }

    pub fn run_with_input(&self, arguments: &[&str], input: impl AsRef<[u8]>) -> Output {
        let outside = Self::new().with("input", input);
        Output::of(self.command(BINARY).args(arguments).stdin(fs::File::open(outside.path("input")).unwrap()))
    }

    /// The JSON report of `check`.
    pub fn report(&self, arguments: &[&str]) -> Value {
        self.run(&[&["check", "--format", "json"], arguments].concat()).json()
    }

    /// The findings of `check`, each as `path:line rule`.
    pub fn findings(&self, arguments: &[&str]) -> Vec<String> {
        let describe = |finding: &Value| {
            format!("{}:{} {}", finding["path"].as_str().unwrap(), finding["line"], finding["rule"].as_str().unwrap())
        };
        self.report(arguments)["findings"].as_array().unwrap().iter().map(describe).collect()
    }
}

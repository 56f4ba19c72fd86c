//! Runs git in a repository. Nothing here writes to its work tree or its index.

use std::path::Path;
use std::process::Command;

use crate::error::Error;

/// The repository at a root.
pub struct Git<'r>(pub &'r Path);

impl Git<'_> {
    pub fn run(&self, arguments: &[&str]) -> Result<String, Error> {
        output(self.command().args(arguments))
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new("git");
        // Inside a hook these name the hook's repository, which need not be this one.
        command.current_dir(self.0).env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
        command
    }
}

pub fn output(command: &mut Command) -> Result<String, Error> {
    let output = command
        .output()
        .map_err(|error| Error::new(format!("cannot run git: {error}")).advise("put git on the PATH"))?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        return Err(Error::new(format!("git failed: {}", Vec::from_iter(complaint.split_whitespace()).join(" "))));
    }
    Ok(String::from_utf8_lossy(&output.stdout).trim_end().to_owned())
}

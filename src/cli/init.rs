//! `init`: write a configuration and a baseline, so that the gate starts green.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::scope::{self, Scope};
use super::{Error, output};
use crate::gate::{Project, baseline};
use crate::population::Priority;
use crate::report::terminal::{BOLD, count, escape};
use crate::report::{Report, summary};
use crate::settings::Depth;
use crate::workspace::CONFIG_FILE;
use crate::{atomic, paths};

const BASELINE_FILE: &str = "jitterlint-baseline.jsonl";

#[derive(clap::Args)]
pub struct Args {
    /// The project's root, or the folder of one service in it
    #[arg(value_name = "FOLDER", default_value = ".")]
    folder: PathBuf,
    /// Start from this shared configuration
    #[arg(long, value_name = "FILE")]
    extends: Option<PathBuf>,
}

pub fn run(Args { folder, extends }: Args) -> Result<ExitCode, Error> {
    let Some(folder) = folder.canonicalize().ok().filter(|folder| folder.is_dir()) else {
        return Err(Error::new(format!("{} is not a folder", folder.display())));
    };
    let extends = extends.map(|file| way_to(&file, &folder)).transpose()?;
    let start = Start { folder, extends, working_directory: scope::working_directory()? };
    start.refuse_to_overwrite()?;
    // The scan reads this draft, so the baseline is made under the very settings that it will be used with.
    let config = start.folder.join(CONFIG_FILE);
    let mut draft = File::create_new(&config).map_err(|error| start.cannot_write(&error))?;
    let drafted = draft
        .write_all(start.configuration(&[], Priority::Medium).as_bytes())
        .map_err(|error| start.cannot_write(&error));
    drop(draft);
    drafted.and_then(|()| start.finish()).inspect_err(|_| drop(fs::remove_file(&config)))?;
    Ok(ExitCode::SUCCESS)
}

/// How a configuration in `folder` names a file.
fn way_to(file: &Path, folder: &Path) -> Result<String, Error> {
    match file.canonicalize().ok().filter(|found| found.is_file()) {
        Some(_) if file.is_absolute() => Ok(file.to_string_lossy().into_owned()),
        Some(found) => Ok(paths::relative(&found, folder)),
        None => Err(Error::new(format!("there is no file {} to extend", file.display()))),
    }
}

/// Code that runs as a large fleet has high findings, and those are what to gate on. A project that has none may have
/// no such code, and then a gate on high would never close.
fn recommended_priority(project: &Project) -> Priority {
    let has_high = project.reported().any(|finding| finding.priority == Priority::High);
    if has_high { Priority::High } else { Priority::Medium }
}

struct Start {
    folder: PathBuf,
    extends: Option<String>,
    working_directory: PathBuf,
}

impl Start {
    fn shown(&self, path: &str) -> String {
        paths::relative(&self.folder.join(path), &self.working_directory)
    }

    fn cannot_write(&self, error: &std::io::Error) -> Error {
        Error::new(format!("cannot write {}: {error}", self.shown(CONFIG_FILE)))
    }

    fn refuse_to_overwrite(&self) -> Result<(), Error> {
        let exists = |name: &&str| self.folder.join(name).symlink_metadata().is_ok();
        let Some(name) = [CONFIG_FILE, BASELINE_FILE].into_iter().find(exists) else { return Ok(()) };
        Err(Error::new(format!("{} exists already, so nothing was written", self.shown(name))).advise(format!(
            "run `jitterlint --write-baseline {}`, and put `baseline = \"{BASELINE_FILE}\"` at the top of {}",
            self.shown(BASELINE_FILE),
            self.shown(CONFIG_FILE),
        )))
    }

    fn finish(&self) -> Result<(), Error> {
        let projects = Scope::of(self.folder.clone()).scan(Depth::Findings)?;
        let (own, nested) = projects.split_at(1);
        // A repository inside this one reads neither file, so its findings would fail the gate.
        let failing = nested.iter().filter(|project| project.setup.origins.is_empty() && project.fails());
        let left_out: Vec<_> = failing.map(|project| paths::below(&project.root, &self.folder)).collect();
        let gate = recommended_priority(&own[0]);
        atomic::stage(&self.folder.join(CONFIG_FILE), self.configuration(&left_out, gate).as_bytes())
            .and_then(atomic::Staged::commit)
            .map_err(|error| self.cannot_write(&error))?;
        let accepted = baseline::write(&self.folder.join(BASELINE_FILE), own)?;
        output::tell(&summary::problems(&Report::new(own, &self.working_directory)));
        output::tell(&self.outcome(&own[0], accepted, &left_out));
        output::tell(&self.recommendation(&own[0], gate));
        Ok(())
    }

    fn configuration(&self, left_out: &[String], gate: Priority) -> String {
        let extends = match &self.extends {
            Some(file) => format!("extends = {}", toml::Value::from(file.as_str())),
            None => "# extends = \"../shared/jitterlint.toml\"".into(),
        };
        let exclude = match Vec::from_iter(left_out.iter().map(|path| format!("/{}", globset::escape(path)))) {
            patterns if patterns.is_empty() => "# exclude = [\"legacy\"]".into(),
            patterns => format!("# These are repositories of their own.\nexclude = {}", toml::Value::from(patterns)),
        };
        format!(
            include_str!("../../templates/init.toml"),
            extends = extends,
            baseline = BASELINE_FILE,
            priority = gate.name(),
            exclude = exclude
        )
    }

    fn recommendation(&self, project: &Project, gate: Priority) -> String {
        if project.setup.policy_at(&paths::below(&self.folder.join(CONFIG_FILE), &project.root)).min_priority
            > Priority::Low
        {
            return "The settings that it starts from already choose a priority to gate on.\n".into();
        }
        let counts = [Priority::High, Priority::Medium, Priority::Low].map(|priority| {
            format!("{} {}", project.reported().filter(|finding| finding.priority == priority).count(), priority.name())
        });
        format!(
            "By priority: {}. For now, a new finding of any priority fails.\n\
             {BOLD}Recommended:{BOLD:#} uncomment `min-priority = \"{}\"` in {}, to gate on those most worth fixing.\n",
            counts.join(", "),
            gate.name(),
            escape(&self.shown(CONFIG_FILE)),
        )
    }

    fn outcome(&self, project: &Project, accepted: usize, left_out: &[String]) -> String {
        let (config, baseline) = (self.shown(CONFIG_FILE), self.shown(BASELINE_FILE));
        let mut lines =
            vec![format!("{BOLD}Wrote {} and {}.{BOLD:#} Commit both.", escape(&config), escape(&baseline))];
        if project.root != self.folder {
            let service = paths::below(&self.folder, &project.root);
            lines.push(format!("They apply to {}/ only, which is not the project's root.", escape(&service)));
        }
        let (accepted, files) = (count(accepted, "finding"), count(project.checked.len(), "file"));
        lines.push(format!("The baseline accepts {accepted} in {files}, so only new ones fail the check."));
        for path in left_out {
            lines.push(format!("Excluded {}/, a repository of its own that has findings.", escape(&self.shown(path))));
        }
        if project.has_strict_problems() {
            lines.push("The problems above still fail it, since `strict` is on.".into());
        }
        lines.join("\n") + "\n"
    }
}

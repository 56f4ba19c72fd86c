//! `check`: scan, set old findings aside, then report or fix.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::str::FromStr;

use clap::ValueEnum;

use super::scope::{self, Scope};
use super::{Error, fix, output};
use crate::config::Config;
use crate::finding::{Safety, Severity};
use crate::gate::{Project, baseline, since};
use crate::population::Priority;
use crate::report::terminal::{count, escape};
use crate::report::{Format, Report, summary};
use crate::settings::Depth;
use crate::{limits, source};

const GATE: &str = "What fails the check";
const FIXES: &str = "Fixes";
const OUTPUT: &str = "Output";

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    scope: Scope,
    /// Check the text on stdin as if it were saved at this path
    #[arg(long, value_name = "PATH", conflicts_with_all = ["fix", "diff", "write_baseline"])]
    stdin_filename: Option<PathBuf>,

    /// Exit with 1 on findings of this severity and above [default: warning]
    #[arg(long, value_name = "SEVERITY", help_heading = GATE)]
    fail_on: Option<Severity>,
    /// Exit with 1 on problems too, such as a file that cannot be parsed or an unused suppression
    #[arg(long, help_heading = GATE)]
    strict: bool,
    /// Exit with 0 whatever is found
    #[arg(long, help_heading = GATE)]
    exit_zero: bool,
    /// Leave out the findings that this baseline lists
    #[arg(long, value_name = "FILE", help_heading = GATE)]
    baseline: Option<PathBuf>,
    /// Do not use the baseline that the configuration names
    #[arg(long, conflicts_with = "baseline", help_heading = GATE)]
    no_baseline: bool,
    /// Record the current findings in a baseline, and exit with 0
    #[arg(long, value_name = "FILE", conflicts_with_all = ["since", "fix", "diff", "report"], help_heading = GATE)]
    write_baseline: Option<PathBuf>,
    /// Leave out the findings that the merge base with this git revision had
    #[arg(long, value_name = "REV", help_heading = GATE)]
    since: Option<String>,

    /// Apply the safe fixes, then report what remains
    #[arg(long, help_heading = FIXES)]
    fix: bool,
    /// Print the safe fixes as a patch and write nothing; exit with 1 if there are any
    #[arg(long, help_heading = FIXES)]
    diff: bool,
    /// Also take the fixes that are likely right but not proved; each says what to check
    #[arg(long, help_heading = FIXES)]
    unsafe_fixes: bool,

    /// How to print the findings
    #[arg(long, default_value = "pretty", help_heading = OUTPUT)]
    format: Format,
    /// Also write a report to a file, as in sarif=out.sarif; may be repeated
    #[arg(long, value_name = "FORMAT=FILE", help_heading = OUTPUT)]
    report: Vec<ReportFile>,
    /// Report findings of this severity and above [default: warning]
    #[arg(long, value_name = "SEVERITY", help_heading = OUTPUT)]
    min_severity: Option<Severity>,
    /// Report and fix only findings of this priority and above [default: low]
    #[arg(long, value_name = "PRIORITY", help_heading = OUTPUT)]
    min_priority: Option<Priority>,
    /// List each skipped file and folder, with the reason
    #[arg(long, help_heading = OUTPUT)]
    show_skipped: bool,
    /// Print no summary
    #[arg(long, short, help_heading = OUTPUT)]
    quiet: bool,
}

pub fn run(args: Args) -> Result<ExitCode, Error> {
    let mut projects = args.scan()?;
    let working_directory = scope::working_directory()?;
    if let Some(file) = &args.write_baseline {
        let entries = baseline::write(file, &projects)?;
        let outcome = format!("Wrote {} to {}.\n", count(entries, "finding"), escape(&file.to_string_lossy()));
        args.conclude(&Report::new(&projects, &working_directory), &outcome);
        return Ok(ExitCode::SUCCESS);
    }
    baseline::apply(&mut projects)?;
    if let Some(revision) = &args.since {
        since::apply(revision, &mut projects)?;
    }
    let least_safety = if args.unsafe_fixes { Safety::Unsafe } else { Safety::Safe };
    if args.fix && !args.diff {
        fix::apply(&mut projects, least_safety, &working_directory, args.quiet)?;
    }
    let mut report = Report::new(&projects, &working_directory);
    report.least_safety = least_safety;
    let fails = if args.diff {
        let (fixes, outcome) = fix::print_patch(&projects, least_safety, &working_directory)?;
        args.conclude(&report, &outcome);
        fixes > 0 || projects.iter().any(Project::has_strict_problems)
    } else {
        let text = report.render(args.format);
        if args.format.is_styled() { output::print_styled(&text) } else { output::print(text) }?;
        args.conclude(&report, &summary::findings(&report, !args.fix));
        projects.iter().any(Project::fails)
    };
    if !args.quiet {
        scope::tell_unused_models(&projects);
    }
    for file in &args.report {
        file.write(&report)?;
    }
    Ok(ExitCode::from(u8::from(fails && !args.exit_zero)))
}

impl Args {
    fn scan(&self) -> Result<Vec<Project>, Error> {
        let adjust = |config: &mut Config| self.adjust(config);
        let Some(file) = &self.stdin_filename else { return self.scope.scan_with(Depth::Findings, adjust) };
        // Editors pass `-` out of habit, and `.` is the default.
        if let Some(other) = self.scope.paths.iter().find(|path| !matches!(path.to_str(), Some("-" | "."))) {
            return Err(Error::new(format!("--stdin-filename checks stdin only, not {}", other.display())));
        }
        let mut bytes = Vec::new();
        let read = std::io::stdin().take(limits::FILE_BYTES + 1).read_to_end(&mut bytes);
        read.map_err(|error| Error::new(format!("cannot read stdin: {error}")))?;
        Ok(vec![self.scope.scan_unsaved(file, source::decode(bytes), adjust)?])
    }

    fn adjust(&self, config: &mut Config) {
        // Asking to fail on a severity is asking to see it, whatever the configuration hides.
        let shown = config.min_severity.map(|least| self.fail_on.map_or(least, |failing| least.min(failing)));
        config.min_severity = self.min_severity.or(shown);
        config.min_priority = self.min_priority.or(config.min_priority);
        config.fail_on = self.fail_on.or(config.fail_on);
        config.strict = self.strict.then_some(true).or(config.strict);
        config.baseline = self.baseline.clone().or(config.baseline.take()).filter(|_| !self.no_baseline);
    }

    fn conclude(&self, report: &Report, outcome: &str) {
        if self.show_skipped {
            output::tell(&summary::each_skipped(report));
        }
        output::tell(&summary::problems(report));
        if !self.quiet {
            output::tell(outcome);
            output::tell(&summary::skipped(report, !self.show_skipped));
            output::tell(&summary::not_read(report));
        }
    }
}

#[derive(Clone)]
struct ReportFile {
    format: Format,
    path: PathBuf,
}

impl FromStr for ReportFile {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, path) =
            text.split_once('=').filter(|(_, path)| !path.is_empty()).ok_or("write it as in sarif=out.sarif")?;
        let format = Format::from_str(name, false).map_err(|_| {
            let known = Format::value_variants().iter().filter_map(Format::to_possible_value);
            format!("the formats are {}", Vec::from_iter(known.map(|format| format.get_name().to_owned())).join(", "))
        })?;
        Ok(Self { format, path: path.into() })
    }
}

impl ReportFile {
    fn write(&self, report: &Report) -> Result<(), Error> {
        let text = anstream::adapter::strip_str(&report.render(self.format)).to_string();
        std::fs::create_dir_all(self.path.parent().unwrap_or(Path::new("")))
            .and_then(|()| std::fs::write(&self.path, text))
            .map_err(|error| Error::new(format!("cannot write {}: {error}", self.path.display())))
    }
}

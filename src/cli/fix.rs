//! What `--fix` and `--diff` print.

use std::collections::BTreeMap;
use std::io::IsTerminal;
use std::path::Path;

use super::{Error, output};
use crate::apply::{self, Plan, patch};
use crate::finding::{Finding, Safety};
use crate::gate::Project;
use crate::paths;
use crate::report::terminal::{ADDED, BOLD, REMOVED, Style, WARNING, count, escape};

/// Writes the fixes, and leaves each project as it is afterwards.
pub fn apply(projects: &mut [Project], least: Safety, working_directory: &Path, quiet: bool) -> Result<(), Error> {
    let (mut fixes, mut files) = (0, 0);
    for project in projects {
        let mut plan = apply::fix(project, least)?;
        plan.fixed.sort_by_key(|finding| (finding.place.source.path.clone(), finding.place.span));
        for finding in plan.fixed.iter().filter(|finding| !quiet || finding.fix.safety() == Safety::Unsafe) {
            tell_fix("fixed", finding, working_directory);
        }
        tell_dropped(&plan, working_directory);
        (fixes, files) = (fixes + plan.fixed.len(), files + plan.drafts.0.len());
        if let Some(result) = plan.result {
            *project = result;
        }
    }
    if fixes > 0 && !quiet {
        output::tell(&format!("{BOLD}Fixed {} in {}.{BOLD:#}\n", count(fixes, "finding"), count(files, "file")));
    }
    Ok(())
}

/// Returns how many findings the patch fixes, and a sentence that says so.
pub fn print_patch(projects: &[Project], least: Safety, working_directory: &Path) -> Result<(usize, String), Error> {
    let (mut diffs, mut fixes, mut remaining, mut unproved) = (BTreeMap::new(), 0, 0, 0);
    for project in projects {
        let plan = apply::plan(project, least);
        for finding in plan.fixed.iter().filter(|finding| !finding.fix.remarks().is_empty()) {
            tell_fix("would fix", finding, working_directory);
        }
        tell_dropped(&plan, working_directory);
        for (path, draft) in &plan.drafts.0 {
            let name = patch::name(&project.root.join(path), &project.root, working_directory);
            diffs.insert(name.clone(), patch::diff(&name, &draft.original, &draft.edited));
        }
        fixes += plan.fixed.len();
        let left = || plan.result.as_ref().unwrap_or(project).reported();
        remaining += left().count();
        unproved += left().filter(|finding| finding.fix.safety() == Safety::Unsafe && least == Safety::Safe).count();
    }
    let (fixed, files) = (count(fixes, "finding"), count(diffs.len(), "file"));
    let offer =
        if unproved > 0 { format!(" --unsafe-fixes adds {unproved} to check yourself.") } else { String::new() };
    let outcome = format!("Would fix {fixed} in {files}, and leave {remaining}.{offer}\n");
    let patch: Vec<_> = diffs.into_values().flatten().collect();
    if std::io::stdout().is_terminal() { output::print_styled(&for_reading(&patch)) } else { output::print(patch) }?;
    Ok((fixes, outcome))
}

fn for_reading(patch: &[u8]) -> String {
    let line = |line: &str| {
        let style = match line.as_bytes() {
            [b'd', ..] | [b'-', b'-', b'-', b' ', ..] | [b'+', b'+', b'+', b' ', ..] => BOLD,
            [b'+', ..] => ADDED,
            [b'-', ..] => REMOVED,
            _ => Style::new(),
        };
        format!("{style}{}{style:#}\n", Vec::from_iter(line.split('\t').map(escape)).join("\t"))
    };
    String::from_utf8_lossy(patch).lines().map(line).collect()
}

fn tell_fix(verb: &str, finding: &Finding, working_directory: &Path) {
    let (site, fix) = (site(finding, working_directory), &finding.fix);
    let grade = if fix.safety() == Safety::Unsafe { " (unsafe fix)" } else { "" };
    output::tell(&format!("{ADDED}{verb}{ADDED:#}: {site}: {}{grade}\n", escape(&fix.description)));
    for remark in fix.remarks() {
        output::tell(&format!("  {BOLD}note{BOLD:#}: {}\n", escape(&remark)));
    }
}

fn tell_dropped(plan: &Plan, working_directory: &Path) {
    for (finding, reason) in &plan.dropped {
        output::tell(&format!(
            "{WARNING}not fixed{WARNING:#}: {}: {}\n",
            site(finding, working_directory),
            escape(reason)
        ));
    }
}

fn site(finding: &Finding, working_directory: &Path) -> String {
    let path = paths::relative(&finding.place.source.absolute(), working_directory);
    format!("{}:{} {}", escape(&path), finding.place.line(), finding.rule.id)
}

//! The audit for the terminal.

use std::fmt::{self, Formatter};

use clap::builder::styling::Style;

use super::{Audit, Site, Verdict};
use crate::gate::Standing;
use crate::report::terminal::{self, BOLD, DIM, count, escape};

/// How many items of a long list are named. The JSON has them all.
const NAMED: usize = 4;

pub fn render(audit: &Audit) -> String {
    fmt::from_fn(|out| {
        summary(out, audit)?;
        fleet(out, audit)?;
        leverage(out, audit)?;
        targets(out, audit)?;
        Verdict::ALL.into_iter().try_for_each(|verdict| section(out, audit, verdict))?;
        left_out(out, audit)
    })
    .to_string()
}

fn heading(out: &mut Formatter, title: &str) -> fmt::Result {
    const HEADING: Style = BOLD.underline();
    writeln!(out, "\n{HEADING}{title}{HEADING:#}")
}

fn summary(out: &mut Formatter, audit: &Audit) -> fmt::Result {
    writeln!(out, "{BOLD}{} in {}{BOLD:#}", count(audit.sites.len(), "wait"), count(audit.files(), "file"))?;
    for verdict in Verdict::ALL {
        let number = audit.with_verdict(verdict).count();
        writeln!(out, "{number:>5}  {:<11} {DIM}{}{DIM:#}", verdict.name(), verdict.meaning())?;
    }
    Ok(())
}

fn fleet(out: &mut Formatter, audit: &Audit) -> fmt::Result {
    heading(out, "Fleet")?;
    if let Some(size) = audit.given_fleet {
        return writeln!(out, "{size:>5}  given by --fleet");
    }
    let clues = audit.clues();
    for (fleet, evidence) in clues.iter().take(NAMED) {
        writeln!(out, "{:>5}  {}: {}", fleet.size, fleet.basis, escape(&audit.location(&evidence.place)))?;
    }
    if clues.len() > NAMED {
        writeln!(out, "       and {} more", clues.len() - NAMED)?;
    }
    if let Some(size) = audit.guessed_fleet() {
        writeln!(out, "{size:>5}  guessed where the repository shows no size")?;
    }
    writeln!(out, "       {DIM}If you know better, give --fleet N, or set `fleet` for each path.{DIM:#}")
}

fn leverage(out: &mut Formatter, audit: &Audit) -> fmt::Result {
    let points = audit.leverage_points();
    if !points.is_empty() {
        heading(out, "Where one change covers the most")?;
    }
    for Site { rank, wait, .. } in points {
        let (callers, scope, location) = (wait.callers.len(), escape(&wait.scope), audit.location(&wait.place));
        writeln!(out, "{callers:>5}  callers of {BOLD}{scope}{BOLD:#}, {} (hazard {rank})", escape(&location))?;
    }
    Ok(())
}

fn targets(out: &mut Formatter, audit: &Audit) -> fmt::Result {
    let groups = audit.shared_targets();
    if !groups.is_empty() {
        heading(out, "Hazards that share a target")?;
    }
    for group in groups {
        let across = match group.repositories() {
            1 => String::new(),
            several => format!(", from {several} repositories"),
        };
        writeln!(out, "{:>5}  call {BOLD}{}{BOLD:#}{across}", group.sites.len(), escape(group.target))?;
        for Site { rank, wait, .. } in group.sites.iter().take(NAMED) {
            writeln!(out, "       {} {DIM}(hazard {rank}){DIM:#}", escape(&audit.location(&wait.place)))?;
        }
        if group.sites.len() > NAMED {
            writeln!(out, "       and {} more", group.sites.len() - NAMED)?;
        }
    }
    Ok(())
}

fn section(out: &mut Formatter, audit: &Audit, verdict: Verdict) -> fmt::Result {
    let title = match verdict {
        Verdict::Hazard => "Hazards, worst first",
        Verdict::Note => "Notes",
        Verdict::Undecided => "Undecided",
        Verdict::Suppressed => "Suppressed",
        Verdict::Fine => "Fine",
    };
    for (index, site) in audit.listed().iter().filter(|site| site.verdict == verdict).enumerate() {
        match index {
            0 => heading(out, title)?,
            _ if verdict == Verdict::Hazard => writeln!(out)?,
            _ => {}
        }
        answers(out, audit, site)?;
        match verdict {
            Verdict::Hazard => hazard(out, site)?,
            _ => writeln!(out, "       {}", escape(&site.reason))?,
        }
    }
    Ok(())
}

fn answers(out: &mut Formatter, audit: &Audit, site: &Site) -> fmt::Result {
    let (wait, location) = (site.wait, audit.location(&site.wait.place));
    let (role, delay, reach) = (wait.role.value.name(), wait.delay.value.name(), wait.reach.value.name());
    let length = site.length().map_or_else(String::new, |length| format!(" ({})", escape(&length)));
    write!(out, "{:>5}  {BOLD}{}{BOLD:#}", site.rank, escape(&location))?;
    writeln!(
        out,
        "  {DIM}{role}, {delay} delay{length}, {reach} reach, population {}{DIM:#}",
        wait.population.value().name()
    )
}

fn hazard(out: &mut Formatter, site: &Site) -> fmt::Result {
    for finding in site.entries.iter().filter(|entry| entry.standing == Standing::Open).map(|entry| &entry.finding) {
        let (style, severity) = (terminal::style(finding.severity), finding.severity.name());
        writeln!(out, "       {style}{severity}[{}]{style:#}: {}", finding.rule.id, escape(&finding.message))?;
        if !finding.fix.description.is_empty() {
            writeln!(out, "       {DIM}{}:{DIM:#} {}", finding.fix.safety().label(), escape(&finding.fix.description))?;
        }
    }
    writeln!(out, "       {DIM}priority:{DIM:#} {}; {}", site.priority.name(), site.wait.population.basis.reason())?;
    site.harm.iter().try_for_each(|harm| writeln!(out, "       {DIM}rank:{DIM:#} {}", harm.reasons.join("; ")))
}

fn left_out(out: &mut Formatter, audit: &Audit) -> fmt::Result {
    heading(out, "Not audited")?;
    let (skipped, not_read, unmodelled) = (audit.skipped(), audit.not_read(), audit.unmodelled());
    if skipped.is_empty() && not_read.is_empty() && unmodelled.is_empty() && audit.problems().next().is_none() {
        return writeln!(out, "       nothing was skipped, and every file was read");
    }
    for (reason, paths) in skipped {
        let named = paths[..paths.len().min(NAMED)].join(", ");
        let more = if paths.len() > NAMED { ", …" } else { "" };
        writeln!(out, "{:>5}  skipped as {reason}: {}{more}", paths.len(), escape(&named))?;
    }
    not_read.iter().try_for_each(|sentence| writeln!(out, "       {}", escape(sentence)))?;
    if !unmodelled.is_empty() {
        let names = Vec::from_iter(unmodelled.iter().map(|(package, _)| *package)).join(", ");
        writeln!(
            out,
            "{:>5}  imported with no model, so their waits and calls may be missed: {}",
            unmodelled.len(),
            escape(&names)
        )?;
    }
    audit.problems().try_for_each(|(path, message)| writeln!(out, "       {}: {}", escape(&path), escape(message)))
}

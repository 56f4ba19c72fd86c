//! Why the wait on one line is reported or is not, for a reader who has not read the manual.

mod answers;
mod calls;
mod changes;
pub mod unused_models;

use std::collections::BTreeSet;
use std::fmt::{self, Formatter};
use std::path::Path;

use self::calls::Call;
use self::changes::Change;
use crate::audit::verdict::{self, Verdict};
use crate::config::ModelPath;
use crate::finding::Severity;
use crate::gate::{Age, Entry, Project, Reviewed};
use crate::index::Index;
use crate::paths;
use crate::report::terminal::{ADDED, BOLD, DIM, escape, shorten};
use crate::source::{Evidence, Place};
use crate::terms::Term;
use crate::view::Node;
use crate::workspace::{Files, Overlay, SkipReason};

const CODE_CHARACTERS: usize = 100;

/// `project` is the audit of the one file at `path`.
pub fn render(project: &Project, path: &str, line: usize, working_directory: &Path) -> String {
    let overlay = Overlay::new();
    let files = Files::new(&project.root, "", project.setup.settings_at(path), &overlay);
    let explanation = Explanation { project, index: &Index::new(&files), path, line, working_directory };
    fmt::from_fn(|out| explanation.write(out)).to_string()
}

struct Explanation<'p> {
    project: &'p Project,
    index: &'p Index<'p>,
    path: &'p str,
    line: usize,
    working_directory: &'p Path,
}

impl Explanation<'_> {
    fn write(&self, out: &mut Formatter) -> fmt::Result {
        if let Some(skipped) = self.project.skipped.first() {
            self.headline(out, &format!("not checked: the file is skipped as {} code", skipped.reason.name()))?;
            let remedy = match skipped.reason {
                SkipReason::Excluded => "Take it out of `exclude`, or pass `--no-exclude`.",
                _ => "`--no-exclude` checks it all the same, here too.",
            };
            return write_changes(out, &[Change { words: remedy.into(), code: String::new() }]);
        }
        if self.project.checked.is_empty() {
            let foreign = "is in no language that is read, and holds no schedule that is known";
            let cause = self.project.problems.first().map_or(foreign, |problem| &problem.message);
            return self.headline(out, &format!("not checked: the file {cause}"));
        }
        let here = self.waits_here();
        if here.is_empty() {
            self.write_no_wait(out)?;
        }
        for (position, reviewed) in here.into_iter().enumerate() {
            out.write_str(if position == 0 { "" } else { "\n" })?;
            self.write_wait(out, reviewed)?;
        }
        self.project
            .problems
            .iter()
            .try_for_each(|problem| writeln!(out, "\nIn this file: {}", escape(&problem.message)))
    }

    /// The waits that are named on the line; failing that, the innermost one that spans it.
    fn waits_here(&self) -> Vec<&Reviewed> {
        let is_named = |Reviewed { wait, entries }: &&Reviewed| {
            wait.place.line() == self.line || entries.iter().any(|entry| entry.finding.place.line() == self.line)
        };
        let spans = |it: &&Reviewed| (it.wait.place.line()..=it.wait.place.end_line()).contains(&self.line);
        let named: Vec<_> = self.project.waits.iter().filter(is_named).collect();
        let has_no_call = || Call::on_line(self.index, self.path, self.line).is_empty();
        if named.is_empty() && has_no_call() { Vec::from_iter(self.project.waits.iter().rfind(spans)) } else { named }
    }

    fn write_wait(&self, out: &mut Formatter, Reviewed { wait, entries }: &Reviewed) -> fmt::Result {
        let mut changes = changes::of_answers(wait, entries, self.index);
        for entry in entries {
            let (finding, policy) = (&entry.finding, self.project.policy_for(&entry.finding));
            let title = format!("{}[{}]", finding.severity.name(), finding.rule.id);
            match changes::hidden(entry, self.age_of(entry), policy) {
                Some((cause, remedy)) => {
                    self.headline(out, &format!("not reported, since {cause}"))?;
                    changes.push(remedy);
                }
                None => {
                    self.headline(out, "reported")?;
                    changes.extend(changes::of_reported(finding));
                }
            }
            writeln!(out, "  {title}, {} priority: {}", finding.priority.name(), escape(&finding.message))?;
        }
        if entries.iter().any(|entry| entry.finding.severity > Severity::Note) {
            changes.extend(changes::of_population(wait));
        }
        if entries.is_empty() {
            let (verdict, reason) = verdict::of(wait, entries);
            let standing = if verdict == Verdict::Fine { "fine" } else { "not known to be fine" };
            self.headline(out, &format!("not reported, and {standing}: {reason}"))?;
        }
        writeln!(out, "  {DIM}{}{DIM:#}", code_of(&wait.place))?;
        for answered in answers::of(wait) {
            let Term { question, name, .. } = answered.term;
            writeln!(out, "\n{BOLD}{question}{BOLD:#}\n  {name}: {}", escape(&answered.words))?;
            let adds = |step: &&Evidence| step.text != answered.words || step.place.span != wait.place.span;
            answered.evidence.iter().filter(adds).try_for_each(|step| self.write_step(out, step))?;
        }
        write_changes(out, &changes)
    }

    fn age_of(&self, entry: &Entry) -> Age {
        self.project.aged_entries().find(|(other, _)| std::ptr::eq(*other, entry)).map_or(Age::New, |(_, age)| age)
    }

    fn write_step(&self, out: &mut Formatter, Evidence { place, text }: &Evidence) -> fmt::Result {
        writeln!(out, "    {}: {}", escape(&self.location(place)), escape(text))?;
        writeln!(out, "      {DIM}{}{DIM:#}", code_of(place))
    }

    fn write_no_wait(&self, out: &mut Formatter) -> fmt::Result {
        self.headline(out, "not reported: no wait is known on this line")?;
        let calls = Call::on_line(self.index, self.path, self.line);
        if calls.is_empty() {
            writeln!(out, "  No call was read on it.")?;
        }
        let models: Vec<_> = self.project.setup.origins.iter().flat_map(|(_, origin)| origin.model_paths()).collect();
        let mut elsewhere = Vec::new();
        for call in &calls {
            let resolution = call.resolution(|place| self.location(place));
            writeln!(out, "  `{}` {}.", escape(call.name()), escape(&resolution))?;
            let is_near =
                |model: &&ModelPath| model.language == call.node.view.language && call.is_missed_by(&model.pattern);
            for model in models.iter().filter(is_near) {
                let (pattern, file) = (escape(&model.pattern), escape(&model.place.source.path));
                writeln!(out, "    The model `{pattern}`, at {file}:{}, names another path.", model.place.line())?;
            }
            elsewhere.extend(call.function().into_iter().flat_map(|function| self.waits_in(function)));
        }
        let holds_a_wait = !elsewhere.is_empty();
        let cites_the_line = |reviewed: &&Reviewed| {
            let mut steps = answers::of(&reviewed.wait).into_iter().flat_map(|answered| answered.evidence);
            steps.any(|step| step.place.source.path == self.path && step.place.line() == self.line)
        };
        elsewhere.extend(self.project.waits.iter().filter(cites_the_line).map(|it| it.wait.place.clone()));
        if elsewhere.is_empty() {
            let places = self.project.waits.iter().map(|reviewed| &reviewed.wait.place);
            elsewhere.extend(places.min_by_key(|place| place.line().abs_diff(self.line)).cloned());
        }
        let mut changes = Vec::new();
        let mut teachable = calls.iter().filter(|call| !holds_a_wait && call.known_as().is_none());
        if let Some((name, code)) = teachable.find_map(|call| Some((call.name(), call.as_wait()?))) {
            changes.push(Change { words: format!("If `{name}` waits, say so in jitterlint.toml:"), code });
        }
        write_changes(out, &changes)?;
        if !elsewhere.is_empty() {
            writeln!(out, "\n{BOLD}You may mean{BOLD:#}")?;
        }
        elsewhere
            .iter()
            .try_for_each(|place| writeln!(out, "  {}: {DIM}{}{DIM:#}", escape(&self.location(place)), code_of(place)))
    }

    /// A helper that holds the loop is judged once, where it waits, and not at each of its callers.
    fn waits_in(&self, function: Node) -> Vec<Place> {
        let file = BTreeSet::from([function.path().to_owned()]);
        let scan = self.project.setup.scan_files(&self.project.root, &file, &Overlay::new());
        let places = scan.waits.into_iter().map(|judged| judged.wait.place);
        places.filter(|place| function.span().contains(place.span)).collect()
    }

    fn headline(&self, out: &mut Formatter, verdict: &str) -> fmt::Result {
        let path = paths::relative(&self.project.root.join(self.path), self.working_directory);
        writeln!(out, "{BOLD}{}:{}: {}{BOLD:#}", escape(&path), self.line, escape(verdict))
    }

    fn location(&self, place: &Place) -> String {
        format!("{}:{}", paths::relative(&place.source.absolute(), self.working_directory), place.line())
    }
}

fn code_of(place: &Place) -> String {
    escape(&shorten(&place.source.line_text(place.line()).trim().replace('\t', " "), CODE_CHARACTERS)).into()
}

fn write_changes(out: &mut Formatter, changes: &[Change]) -> fmt::Result {
    if !changes.is_empty() {
        writeln!(out, "\n{BOLD}What would change this{BOLD:#}")?;
    }
    for Change { words, code } in changes {
        writeln!(out, "  - {}", escape(words))?;
        code.lines()
            .try_for_each(|line| writeln!(out, "      {ADDED}{}{ADDED:#}", escape(&line.replace('\t', "    "))))?;
    }
    Ok(())
}

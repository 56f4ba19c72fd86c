//! `debug`: a file's view, and the answers for each of its waits.

use std::fmt::Write;
use std::process::ExitCode;

use super::output;
use super::scope::Scope;
use crate::analysis::Graph;
use crate::error::Error;
use crate::gate::Reviewed;
use crate::settings::{Depth, Settings};
use crate::view::{Kind, Node, View};
use crate::workspace::{Files, Overlay};
use crate::{view, wait};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    scope: Scope,
    /// Leave out the view
    #[arg(long)]
    waits: bool,
    /// Print the flow graph of each function in place of the view
    #[arg(long, conflicts_with = "waits")]
    flow: bool,
}

pub fn run(args: Args) -> Result<ExitCode, Error> {
    let (settings, overlay, mut text) = (Settings::default(), Overlay::new(), String::new());
    for project in args.scope.scan(Depth::Audit)? {
        let files = Files::new(&project.root, "", &settings, &overlay);
        let print = if args.flow { graphs } else { view::print };
        let shown = project.checked.iter().filter(|_| !args.waits);
        text.extend(shown.filter_map(|path| Some(format!("{path}\n{}", print(files.view(path).ok()?)))));
        text.extend(project.waits.iter().map(describe));
    }
    output::print(text.lines().map(|line| crate::report::terminal::escape(line) + "\n").collect::<String>())?;
    Ok(ExitCode::SUCCESS)
}

fn graphs(view: &View) -> String {
    let functions = view.root().subtree().filter(|node| node.is(Kind::Function));
    let print = |function: Node| {
        let graph = Graph::of(function).map_or("too large\n".to_owned(), |graph| graph.to_string());
        format!("function {} @{}\n{graph}", function.label(), function.place().line())
    };
    functions.map(print).collect()
}

fn describe(Reviewed { wait, entries }: &Reviewed) -> String {
    let length = wait.seconds.map_or_else(String::new, |seconds| format!(" {}", wait::duration(seconds)));
    let (path, line, role, delay, reach) = (
        &wait.place.source.path,
        wait.place.line(),
        wait.role.value.name(),
        wait.delay.value.name(),
        wait.reach.value.name(),
    );
    let rules: String =
        entries.iter().map(|entry| format!(" {}[{}]", entry.finding.severity.name(), entry.finding.rule.id)).collect();
    let mitigation =
        wait.mitigation.as_ref().map_or_else(String::new, |mitigation| format!(" ({})", mitigation.value.reason()));
    let mut text = format!("{path}:{line}: {role}, {delay}{length}, {reach}{rules}{mitigation}\n");
    for (question, evidence) in [
        ("role", &wait.role.evidence),
        ("delay", &wait.delay.evidence),
        ("reach", &wait.reach.evidence),
        (wait.population.value().name(), &wait.population.evidence),
    ] {
        for item in evidence {
            let (place, file) = (&item.place, crate::paths::file_name(&item.place.source.path));
            writeln!(text, "    {question}: {file}:{} `{}` {}", place.line(), place.text(), item.text)
                .expect("a string takes any text");
        }
    }
    text
}

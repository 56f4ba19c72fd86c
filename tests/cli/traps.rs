//! Programs that a careless fix would harm. Each is fixed by itself, then run, and its waits are checked.
//!
//! `tests/traps/` has one file for each language. In it, `=== PATH OUTCOME` starts a case and `--- PATH` another of
//! its files. Every case gets the files under `=== shared`. Those under `=== driver` print each case's name and its
//! first three waits in seconds, a hundred times.
//!
//! | Outcome | After `--fix` |
//! |---|---|
//! | `kept 30` | Nothing is edited, and every wait is that long |
//! | `within 8..12` | Edited or not, every wait is in that range |
//! | `safe 8..12` | The finding is gone, and the waits are spread over that range |
//! | `safe 8..12 first 0..10` | The same, and the first wait is spread over a range of its own |

use std::fs;

use crate::support::{Output, Project, has_recent_tool, has_tool, repository};

type Range = (f64, f64);

struct Case {
    name: String,
    outcome: String,
    first: Range,
    later: Range,
}

/// The fixed cases of one language, together with their driver.
struct Traps {
    project: Project,
    cases: Vec<Case>,
}

fn range(text: &str) -> Range {
    let (low, high) = text.split_once("..").unwrap_or((text, text));
    (low.parse().unwrap(), high.parse().unwrap())
}

/// The words of each file's heading, and its text.
fn files(section: &str) -> impl Iterator<Item = (Vec<&str>, String)> {
    section.split("\n--- ").filter_map(|file| {
        let (heading, text) = file.split_once('\n')?;
        Some((heading.split(' ').collect(), format!("{}\n", text.trim_end())))
    })
}

impl Traps {
    fn fixed(language: &str) -> Self {
        let text =
            format!("\n{}", fs::read_to_string(repository().join(format!("tests/traps/{language}.txt"))).unwrap());
        let sections = || text.split("\n=== ").skip(1);
        let named = |name: &'static str| sections().filter(move |it| it.starts_with(name)).flat_map(files);
        let add = |project: Project, (words, text): (Vec<&str>, String)| project.with(words[0], text);
        let project = named("shared\n").chain(named("driver\n")).fold(Project::new(), add);
        let (mut cases, mut faults) = (Vec::new(), Vec::new());
        for section in sections().filter(|it| !it.starts_with("shared\n") && !it.starts_with("driver\n")) {
            let alone = files(section).chain(named("shared\n")).fold(Project::new(), add);
            let (words, _) = files(section).next().unwrap();
            let (before, after) = (alone.report(&[]), alone.findings(&["--fix"]));
            let is_edited = files(section).any(|(words, text)| alone.read(words[0]) != text);
            if words[1] == "kept" && is_edited || words[1] == "safe" && (!is_edited || !after.is_empty()) {
                faults.push(format!("{} is not {}: {}", words[0], words[1], before["findings"]));
            }
            files(section).for_each(|(words, _)| project.write(words[0], alone.read(words[0])));
            let name = words[0].rsplit('/').next().unwrap().split('.').next().unwrap().to_owned();
            let (first, later) = (range(words[words.len() - 1]), range(words[2]));
            cases.push(Case { name, outcome: words[1].to_owned(), first, later });
        }
        assert!(faults.is_empty(), "{}", faults.join("\n\n"));
        Self { project, cases }
    }

    /// `template` for each case, with `NAME` replaced.
    fn each(&self, template: &str) -> String {
        self.cases.iter().map(|case| template.replace("NAME", &case.name)).collect()
    }

    fn run(&self, line: &str) -> String {
        let mut words = line.split_whitespace();
        let output = Output::of(self.project.command(words.next().unwrap()).args(words));
        assert_eq!(output.code, 0, "{line}\n{}{}", output.stdout, output.stderr);
        output.stdout
    }

    /// A hundred uniform draws miss half of their range about once in 10^28 runs.
    fn check(&self, printed: &str) {
        for Case { name, outcome, first, later } in &self.cases {
            let lines = printed.lines().filter_map(|line| line.strip_prefix(name)?.strip_prefix(' '));
            let runs: Vec<Vec<f64>> = lines.map(|it| it.split(' ').map(|it| it.parse().unwrap()).collect()).collect();
            assert_eq!(runs.len(), 100, "{name}");
            for (turn, (low, high)) in [first, later, later].into_iter().enumerate() {
                let mut waits = Vec::from_iter(runs.iter().map(|run| run[turn]));
                waits.sort_by(f64::total_cmp);
                let (least, most) = (waits[0], waits[99]);
                let is_spread = outcome != "safe" || turn == 1 || most - least >= (high - low) / 2.0;
                assert!(low - 1e-6 <= least && most <= high + 1e-6 && is_spread, "{name} {turn}: {least} to {most}");
            }
        }
    }
}

#[test]
fn python() {
    let traps = Traps::fixed("python");
    if has_tool("python3", "traps::python") {
        traps.check(&traps.run(&format!("python3 measure.py {}", traps.each("NAME "))));
    }
}

#[test]
fn javascript() {
    let traps = Traps::fixed("javascript");
    if has_tool("node", "traps::javascript") {
        traps.check(&traps.run(&format!("node measure.mjs {}", traps.each("NAME "))));
    }
}

#[test]
fn java() {
    let traps = Traps::fixed("java");
    if has_tool("javac", "traps::java") {
        traps.run(&format!("javac -d classes Measure.java Jedis.java {}", traps.each("NAME.java ")));
        traps.check(&traps.run(&format!("java -cp classes Measure {}", traps.each("NAME "))));
    }
}

#[test]
fn go() {
    let traps = Traps::fixed("go");
    if has_recent_tool("go version", [1, 25], "traps::go") {
        assert_eq!(traps.run("gofmt -d ."), "");
        let (imports, calls) = (traps.each("import \"shop/NAME\"\n"), traps.each("measure(t, \"NAME\", NAME.Run)\n"));
        let test = format!("package shop\nimport \"testing\"\n{imports}func TestCases(t *testing.T) {{\n{calls}}}\n");
        traps.project.write("cases_test.go", test);
        traps.run("go test -vet=off -run none ./tested");
        traps.check(&traps.run("go test -vet=off"));
    }
}

#[test]
fn rust() {
    let traps = Traps::fixed("rust");
    let (modules, calls) = (traps.each("mod NAME;\n"), traps.each("tokio::measure(\"NAME\", NAME::run);\n"));
    traps.project.write("src/main.rs", format!("{modules}fn main() {{\n{calls}}}\n"));
    let externs = ["rand", "tokio", "reqwest", "redis"].map(|name| format!("--extern {name}=libstand_in.rlib"));
    traps.run("rustc --edition 2024 --crate-type lib stand_in.rs");
    traps.run(&format!("rustc --edition 2024 -D warnings {} src/main.rs", externs.join(" ")));
    let printed = traps.run(traps.project.path("main").to_str().unwrap());
    traps.check(&printed);

    let lines: Vec<_> = printed.lines().collect();
    let last = lines.iter().rposition(|line| line.starts_with("announced ")).unwrap();
    let said = lines[last - 3..last].iter().map(|line| line.trim_matches(|c: char| !c.is_ascii_digit()));
    for (said, waited) in said.zip(lines[last].split(' ').skip(1)) {
        assert!((range(said).0 - range(waited).0).abs() < 1e-6, "said {said}, and waited {waited}");
    }
}

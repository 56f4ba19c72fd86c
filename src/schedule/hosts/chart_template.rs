//! Finds the CronJobs in a Go template, and the values that they read, without rendering it.

use rustc_hash::FxHashMap;

use super::kubernetes;
use crate::limits;
use crate::schedule::text::Text;
use crate::source::Span;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    Key(String),
    /// Each item that a `range` visits.
    Each,
    /// Wherever the caller of a named template points it.
    Anywhere,
}

/// The way from the template's root object to a value.
pub type Path = Vec<Step>;

pub struct CronJob {
    /// Its YAML document.
    pub document: Text,
    /// What follows `schedule:`.
    pub schedule: Text,
    /// The paths below `.Values` that the schedule reads, and that the whole document does.
    pub schedule_values: Vec<Path>,
    pub values: Vec<Path>,
}

pub fn cron_jobs(template: &Text) -> Vec<CronJob> {
    let template =
        template.replacing(regex!(r"(?s:\{\{-?\s*/\*.*?\*/\s*-?\}\})|(?m:(?:^|[ \t])#.*)"), |_| template.blank());
    let references = references(&template);
    let within = |part: &str| {
        let span = Span::of(part, &template).range();
        let from = references.partition_point(|(at, _)| *at < span.start);
        references[from..].iter().take_while(|(at, _)| *at < span.end).map(|(_, path)| path.clone()).collect()
    };
    let documents = regex!(r"(?m)^---").split(&template).filter(|document| kubernetes::may_schedule(document));
    let jobs = documents.flat_map(|document| {
        let lines = regex!(r"(?m)^[ \t]*schedule:[ \t]*(\S.*)").captures_iter(document).take(SCHEDULES_PER_JOB);
        lines.filter_map(|line| line.get(1)).map(move |value| (document, value.as_str().trim_end()))
    });
    jobs.map(|(document, value)| CronJob {
        document: template.part(document),
        schedule: template.part(value),
        schedule_values: within(value),
        values: within(document),
    })
    .collect()
}

/// A document has one `schedule:` for each branch around it.
const SCHEDULES_PER_JOB: usize = 8;

/// What `.` and each variable stand for at one point of the template.
#[derive(Default)]
struct Scope {
    /// One for each open block; at the top, `.` is the root.
    dots: Vec<Vec<Path>>,
    variables: FxHashMap<String, Vec<Path>>,
}

/// Each read of a value, with the offset of its action.
fn references(template: &str) -> Vec<(usize, Path)> {
    let (mut scope, mut references) = (Scope::default(), Vec::new());
    let action =
        regex!(r"(?s)\{\{-?\s*(?:(range|with|if|define|block|end)\b)?\s*(?:(?:\$\w+\s*,\s*)?(\$\w+)\s*:?=)?(.*?)\}\}");
    for action in action.captures_iter(template) {
        let (keyword, mut paths) = (action.get(1).map_or("", |it| it.as_str()), scope.paths_in(&action[3]));
        if keyword == "range" {
            paths.iter_mut().for_each(|path| path.push(Step::Each));
        }
        match (keyword, action.get(2)) {
            (_, Some(variable)) => drop(scope.variables.insert(variable.as_str().to_owned(), paths.clone())),
            ("", None) => {
                references.extend(paths.iter().filter_map(below_values).map(|it| (action.get_match().start(), it)))
            }
            _ => {}
        }
        match keyword {
            "range" | "with" => scope.dots.push(paths),
            "if" => scope.dots.push(scope.dot()),
            "define" | "block" => scope.dots.push(vec![vec![Step::Anywhere]]),
            "end" => drop(scope.dots.pop()),
            _ => {}
        }
    }
    references
}

fn below_values(path: &Path) -> Option<Path> {
    match path.iter().position(|step| matches!(step, Step::Key(key) if key == "Values")) {
        Some(at) => Some(path[at + 1..].to_vec()),
        None if path.len() > 1 && path[0] == Step::Anywhere => Some(vec![Step::Anywhere, path.last()?.clone()]),
        None => None,
    }
}

impl Scope {
    fn dot(&self) -> Vec<Path> {
        self.dots.last().cloned().unwrap_or_else(|| vec![Path::new()])
    }

    /// The paths that a pipeline names, as `.a.b`, `$x.a`, `(.a).b` or `index .a "b"`.
    fn paths_in(&self, pipeline: &str) -> Vec<Path> {
        const MOST: usize = 8;
        let chain = regex!(r#""[^"]*"|((?:index|get)\s+)?(\$\w*|\.)((?:\)?\.?\w+)*)((?:\s+"[^"]*")*)"#);
        let paths = chain.captures_iter(pipeline).filter(|found| found.get(2).is_some()).flat_map(|found| {
            let bases = match &found[2] {
                "." => self.dot(),
                "$" => vec![Path::new()],
                variable => self.variables.get(variable).cloned().unwrap_or_default(),
            };
            let indexed = if found.get(1).is_some() { &found[4] } else { "" };
            let keys = found[3].split(['.', ')']).chain(indexed.split('"').skip(1).step_by(2));
            let steps: Path = keys.filter(|key| !key.is_empty()).map(|key| Step::Key(key.to_owned())).collect();
            bases.into_iter().map(move |base| [base, steps.clone()].concat())
        });
        paths.filter(|path| path.len() <= limits::CONFIG_NESTING).take(MOST).collect()
    }
}

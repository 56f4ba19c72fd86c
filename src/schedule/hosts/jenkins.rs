//! The triggers of a Jenkins pipeline.

use rustc_hash::FxHashMap;

use super::Outcome;
use crate::cron::times;
use crate::cron::{Cron, Layout};
use crate::finding::Fix;
use crate::schedule::fixes;
use crate::schedule::jobs::{Host, Job, Jobs};
use crate::schedule::text::{Hole, Text};
use crate::schedule::work::Work;
use crate::source::Place;
use crate::wait::{Delay, Schedule};

const HOST: Host = Host {
    name: "Jenkins",
    layout: Layout::Five,
    harm: "it queues with every other job on the controller that names the same minute",
    fleet: false,
};
const TRIGGERS: [&str; 3] = ["cron", "pollSCM", "parameterizedCron"];
/// Tokens read for one argument list or value.
const LONGEST_EXPRESSION: usize = 64;

pub fn may_schedule(text: &str) -> bool {
    text.contains("riggers") && TRIGGERS.iter().any(|trigger| text.contains(trigger))
}

pub fn read(jobs: &mut Jobs) -> Outcome {
    let source = jobs.source.clone();
    let token =
        regex!(r#"//.*|(?s:/\*.*?\*/|'''.*?'''|""".*?""")|'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"|\w+|[=!]=|\S|\n"#);
    let (comments, tokens): (Vec<_>, Vec<_>) = token
        .find_iter(source.body())
        .map(|token| token.as_str())
        .partition(|token| token.starts_with("//") || token.starts_with("/*"));
    let place = |token: &str| Place::new(&source, source.span_of(token));
    jobs.comments(comments.into_iter().map(|comment| place(comment.trim_end())));
    let assignments = (1..tokens.len()).filter(|&at| tokens[at] == "=");
    let values: FxHashMap<_, _> = assignments.map(|at| (tokens[at - 1], expression(&tokens[at + 1..]))).collect();
    for (at, &trigger) in tokens.iter().enumerate().filter(|(_, token)| TRIGGERS.contains(token)) {
        let arguments = expression(&tokens[at + 1..]);
        if !arguments.first().is_some_and(|first| first.starts_with(|c: char| c.is_alphabetic() || "('\"".contains(c)))
        {
            continue;
        }
        let named = arguments.iter().filter_map(|name| values.get(name)).flat_map(|value| value.iter());
        let strings: Vec<_> =
            arguments.iter().chain(named).filter(|token| token.len() > 1 && token.starts_with(['\'', '"'])).collect();
        // Among several strings, some are branch names and the like.
        let is_spec = |string: &&&&str| strings.len() == 1 || string.contains(['*', '@']);
        for string in strings.iter().filter(is_spec) {
            add_lines(jobs, trigger, &Text::at(&place(string.trim_matches(['\'', '"']))));
        }
    }
    Ok(())
}

/// The tokens up to the end of a statement or argument.
fn expression<'a>(tokens: &'a [&'a str]) -> &'a [&'a str] {
    let tokens = &tokens[..tokens.len().min(LONGEST_EXPRESSION)];
    let mut depth = 0;
    let end = tokens.iter().position(|&token| {
        depth += i32::from(token == "(") - i32::from(token == ")");
        depth < 0 || (depth == 0 && matches!(token, ")" | "\n" | ";" | "}" | "]"))
    });
    &tokens[..end.unwrap_or(tokens.len())]
}

fn add_lines(jobs: &mut Jobs, trigger: &str, written: &Text) {
    let spec = written
        .replacing(regex!(r"\$\{[^}]*\}|\$[\w.]+"), |found| {
            written.part(&found[0]).as_hole(Hole::computed_by(&found[0]))
        })
        .unescaped();
    // What follows `%` is the parameters of `parameterizedCron`.
    for line in spec.lines().map(|line| line.split('%').next().unwrap_or(line).trim().trim_matches('\\').trim()) {
        let expression = spec.part(line);
        if line.starts_with('#') {
            jobs.comments([expression.place()]);
        } else if !line.is_empty() && !line.starts_with("TZ=") {
            let mut work = Work::opaque();
            if line.starts_with('@') {
                work = work.delayed(Delay::PerInstance, expression.place().says("Jenkins hashes its nicknames"));
            }
            let job = Job { host: HOST, name: trigger.to_owned(), expression, work };
            jobs.add_cron(&job, |cron, schedule| hash_minute(&job, cron, schedule));
        }
    }
}

fn hash_minute(job: &Job, cron: &Cron, schedule: &Schedule) -> Fix {
    let minute = match times::step(&schedule.minutes, 60) {
        None if schedule.minutes.len() == 1 => "H".to_owned(),
        Some(step @ 2..) => format!("H/{step}"),
        _ => return fixes::move_minute(job, cron),
    };
    fixes::rewrite(
        "let Jenkins pick the minute from the job's name".to_owned(),
        &job.expression,
        cron.with_minute(&minute),
    )
}

//! Work that depends on what the clock says when it runs.

use std::sync::LazyLock;

use regex::Regex;

use super::surroundings::{Distance, is_telling};
use super::{Case, Proof, lengths};
use crate::models::WORDS;
use crate::view::{Kind, Node};

/// How formats for a date spell a second, a minute, an hour and a day: in C, Java and Go.
const FIELDS: [(&[&str], f64); 4] = [
    (&["%S", "%T", "%s", "mm:ss", "mmss", "04:05", "0405"], 1.0),
    (&["%M", "%R", "HH:mm", "HHmm", "15:04", "1504"], 60.0),
    (&["%H", "ddHH", "dd-HH", "dd HH", "'T'HH", "010215", "02T15", "02-15", "02 15"], 3_600.0),
    (&["%m%d", "%m-%d", "%m/%d", "%F", "MMdd", "MM-dd", "20060102", "2006-01-02"], 86_400.0),
];

fn is_logged<'p>(case: &Case<'_, 'p>, node: Node<'p>) -> bool {
    node.ancestors().any(|it| it.is(Kind::Call) && case.analyser.is_logging(it))
}

/// Periodic work that names each round for the minute, hour or day, and so needs one round in each.
pub fn of_periodic_work<'p>(case: &Case<'_, 'p>, proof: &mut Proof<'p>) {
    let own = lengths::own_seconds(case);
    let near = case.surroundings.nodes().filter(|&(it, far)| is_telling(&it.view.source, far));
    for (format, _) in near.filter(|(it, _)| !case.is_retry() && it.is(Kind::Text) && !is_logged(case, *it)) {
        let finest = FIELDS.iter().find(|(marks, _)| marks.iter().any(|mark| format.text().contains(mark)));
        if finest.is_some_and(|&(_, seconds)| lengths::compare(&own, &[seconds]).is_some()) {
            proof.check(format!("the work may skip or repeat a value of {}", case.cite(format)));
        }
    }
}

/// A job in source code, which any fix starts later.
pub fn of_a_job<'p>(case: &Case<'_, 'p>, proof: &mut Proof<'p>) {
    static TIME: LazyLock<Regex> = LazyLock::new(|| {
        let keywords = r#"minute ?= ?['"]?[1-9]"#;
        Regex::new(&format!(r#"{keywords}|['"](?:0 )?[1-9][0-9]? (?<hour>[0-9]+|\*) \S+ \S+ \S+['"]"#)).expect("valid")
    });
    static HOUR: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"hour ?= ?['"]?([0-9]+)"#).expect("valid"));

    let work = case
        .surroundings
        .nodes()
        .filter(|&(it, distance)| distance != Distance::Around && it.owner().is(Kind::Function));
    let reads_clock = |it: &Node<'p>| {
        it.is(Kind::Call)
            && (case.analyser.reads_clock(*it) || WORDS.delay.clocks.has(it.callee_name()))
            && !is_logged(case, *it)
    };
    if let Some(clock) = work.map(|it| it.0).find(reads_clock) {
        proof.check(format!(
            "the job, which reads {}, does not depend on the minute at which it starts",
            case.cite(clock)
        ));
    }
    let hours = case.wait.schedule.iter().flat_map(|it| &it.hours).collect::<Vec<_>>();
    let is_hourly_at_most = case.wait.schedule.as_ref().is_some_and(|it| it.minutes.len() == 1);
    let follows = |line: &str| {
        let Some(time) = TIME.captures(line) else { return false };
        let hour =
            time.name("hour").or_else(|| HOUR.captures(line)?.get(1)).and_then(|it| it.as_str().parse::<u8>().ok());
        is_hourly_at_most && hour.map_or(hours.len() == 24, |hour| hours == [&hour])
    };
    if let Some(at) = case.at.view.source.text.lines().position(follows).filter(|at| at + 1 != case.wait.place.line()) {
        proof.check(format!("the job on line {} does not rely on this one being done", at + 1));
    }
}

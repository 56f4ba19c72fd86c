//! Helm charts. A schedule is reported where it is written, in the values or in a template, and its delay is
//! looked for in both.

use super::chart_template::{self, CronJob, Path, Step};
use super::{Outcome, documents, kubernetes, neighbour};
use crate::paths;
use crate::schedule::fixes;
use crate::schedule::jobs::{Job, Jobs};
use crate::schedule::text::{Hole, Text};
use crate::schedule::tree::{self, Node};
use crate::schedule::work::{self, Work};
use crate::substring::Substring;
use crate::wait::{Answer, Delay, Reach};
use crate::workspace::Files;

const DEFAULTS: &str = "values.yaml";

fn is_chart(files: &Files, folder: &str) -> bool {
    files.exists(&paths::join(folder, "Chart.yaml"))
}

pub fn is_values(files: &Files, path: &str) -> bool {
    paths::file_name(path).contains("values") && is_chart(files, paths::parent(path))
}

pub fn chart_of_template<'p>(files: &Files, path: &'p str) -> Option<&'p str> {
    let templates = paths::ancestors(path).filter(|folder| paths::file_name(folder) == "templates");
    templates.map(paths::parent).find(|chart| is_chart(files, chart))
}

pub fn may_hold_cron(text: &str) -> bool {
    regex!(r"[\d*][ \t]+[\d*][\d*,/-]*[ \t]+[\d*?]|@(?:[a-z]+ly|midnight)\b").is_match(text)
}

pub fn read_values(jobs: &mut Jobs) -> Outcome {
    let (files, path) = (jobs.files, jobs.source.path.clone());
    let (chart, is_default) = (paths::parent(&path), paths::file_name(&path) == DEFAULTS);
    let Some(values) = documents(jobs)?.into_iter().next() else { return Ok(()) };
    let is_template = |path: &&String| paths::is_within(path, chart) && chart_of_template(files, path).is_some();
    for source in files.listing().files.iter().filter(is_template).filter_map(|path| files.read(path).ok()) {
        let owner = chart_of_template(files, &source.path).unwrap_or(chart);
        // A subchart's values stand under its name.
        let mut subcharts =
            owner.substring(chart.len()..).split('/').filter(|folder| !matches!(*folder, "" | "charts"));
        let own = subcharts.try_fold(&values, Node::get).filter(|_| kubernetes::may_schedule(&source.text));
        let Some(own) = own else { continue };
        let mut layers = vec![own.clone()];
        if !is_default || owner != chart {
            layers.extend(neighbour(files, &paths::join(owner, DEFAULTS)));
        }
        for cron_job in chart_template::cron_jobs(&Text::of_file(&source)) {
            for (way, node) in cron_job.schedule_values.iter().flat_map(|path| select(own, path)) {
                let Some(expression) = node.text().filter(|text| text.contains([' ', '@'])) else { continue };
                let work = work_of(&cron_job, &layers, &way);
                add(jobs, way.join("."), expression.without_templates().trimmed(), work, is_default);
            }
        }
    }
    Ok(())
}

/// The schedules that a template spells out itself, or falls back on.
pub fn read_template(jobs: &mut Jobs) -> Outcome {
    let (files, source) = (jobs.files, jobs.source.clone());
    let comments = regex!(r#"(?m)"(?:\\.|[^"\\\n])*"|'[^'\n]*'|(?:^|[ \t]|\{\{-? *)(#.*|/\*(?s:.*?)\*/)"#);
    jobs.comments(tree::comments_by(&source, comments));
    let chart = chart_of_template(files, &source.path);
    let layers = chart.map(|chart| neighbour(files, &paths::join(chart, DEFAULTS))).unwrap_or_default();
    for cron_job in chart_template::cron_jobs(&Text::of_file(&source)) {
        let (schedule, paths) = (&cron_job.schedule, &cron_job.schedule_values);
        let mut set = layers.iter().flat_map(|values| paths.iter().flat_map(|path| select(values, path)));
        let is_per_item = paths.iter().any(|path| path.contains(&Step::Each));
        if !is_per_item && set.any(|(_, node)| node.scalar().is_some_and(|value| value.contains([' ', '@']))) {
            continue;
        }
        let expression = match regex!(r#"\{\{.*"(@\w+|[\d*][^"% ]*(?: [^"% ]+){4})""#).captures(schedule) {
            Some(fallback) => schedule.part(&fallback[1]),
            None => schedule.part(schedule.trim_matches(['"', '\''])).without_templates(),
        };
        add(jobs, jobs.file_stem(), expression, work_of(&cron_job, &layers, &[]), chart.is_some());
    }
    Ok(())
}

/// A chart's default is shared by all its releases, while an override exists once.
fn add(jobs: &mut Jobs, name: String, expression: Text, work: Work, is_default: bool) {
    let job = Job { host: kubernetes::HOST.on_fleet(is_default), name, expression, work };
    if !is_default {
        return jobs.add_movable(&job);
    }
    jobs.add_cron(&job, |_, schedule| {
        let seconds = fixes::delay_seconds(schedule);
        let sleep = fixes::random_sleep(seconds);
        let code = format!("initContainers:\n  - name: jitter\n    image: busybox\n    command: [sh, -c, \"{sleep}\"]");
        let doubt = "it adds a container to the CronJob's template";
        fixes::delaying(seconds, |description| fixes::suggestion(description, code, doubt))
    });
}

/// The nodes at a path, each with the keys and indexes that lead to it.
fn select<'n>(root: &'n Node, path: &Path) -> Vec<(Vec<String>, &'n Node)> {
    let labelled = |node: &'n Node| {
        let items = node.items().iter().enumerate().map(|(index, item)| (index.to_string(), item));
        items.chain(node.entries().iter().map(|(key, value)| (key.clone(), value)))
    };
    path.iter().fold(vec![(Vec::new(), root)], |reached, step| {
        let next = reached.into_iter().flat_map(|(way, node)| {
            let children: Vec<_> = match step {
                Step::Key(key) => labelled(node).find(|(label, _)| label == key).into_iter().collect(),
                Step::Each => labelled(node).collect(),
                Step::Anywhere => node.descendants().map(|(key, node)| (key.to_owned(), node)).collect(),
            };
            children.into_iter().map(move |(label, child)| ([&way[..], &[label]].concat(), child))
        });
        next.collect()
    })
}

/// Goes by lines, since a template is not YAML yet. `way` leads to the schedule, and picks the item of a `range`.
fn work_of(cron_job: &CronJob, layers: &[Node], way: &[String]) -> Work {
    let mut texts = vec![cron_job.document.clone()];
    for path in cron_job.values.iter().filter(|path| !path.is_empty()) {
        let shared =
            cron_job.schedule_values.iter().map(|own| own.iter().zip(path).take_while(|(a, b)| a == b).count());
        let shared = if path[0] == Step::Anywhere { 0 } else { shared.max().unwrap_or(0).min(way.len()) };
        let path: Path = way[..shared].iter().cloned().map(Step::Key).chain(path[shared..].iter().cloned()).collect();
        let nodes = layers.iter().map(|values| select(values, &path)).find(|nodes| !nodes.is_empty());
        texts.extend(nodes.iter().flatten().flat_map(|(_, node)| node.descendants()).filter_map(|(_, it)| it.text()));
    }
    let find = |test: &dyn Fn(&str) -> bool| {
        texts.iter().find_map(|text| text.lines().find(|line| test(line)).map(|line| text.part(line.trim()).place()))
    };
    let draws = |line: &str| line.contains("RANDOM") || Hole::computed_by(line) != Hole::Unknown;
    let drawn_earlier = find(&|line| regex!(r"\w=").is_match(line) && draws(line)).is_some();
    let sleeps = |line: &str| line.contains("sleep") && (draws(line) || drawn_earlier && line.contains('$'));
    let mut work = Work::opaque();
    if let Some(place) = find(&|line| work::is_remote_line(line.trim_start_matches([' ', '-']))) {
        work.reach = Answer::new(Reach::Remote, Some(place.says("this calls another machine")));
    }
    match find(&sleeps) {
        Some(place) => work.delayed(Delay::Random, place.says("this waits a random time first")),
        None => work,
    }
}

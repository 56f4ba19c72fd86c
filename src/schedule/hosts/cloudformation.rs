//! EventBridge schedules in CloudFormation, SAM and Serverless Framework files.

use crate::cron::Layout;
use crate::schedule::jobs::{Host, Job, Jobs};
use crate::schedule::text::{Hole, Text};
use crate::schedule::tree::Node;
use crate::schedule::work::Work;
use crate::source::Place;
use crate::wait::Delay;

const EVENTBRIDGE: Host = Host {
    name: "EventBridge",
    layout: Layout::YearLast,
    harm: "its target is invoked in the same minute as those of countless other schedules",
    fleet: false,
};

/// Each type of resource or SAM event, and its property that holds the expression.
const TYPES: [(&str, &str); 4] = [
    ("AWS::Events::Rule", "ScheduleExpression"),
    ("AWS::Scheduler::Schedule", "ScheduleExpression"),
    ("ScheduleV2", "ScheduleExpression"),
    ("Schedule", "Schedule"),
];

pub fn may_schedule(text: &str) -> bool {
    text.contains("cron(") && (text.contains("AWS::") || text.contains("functions"))
}

pub fn find(jobs: &mut Jobs, template: &Node) {
    for (name, resource) in template.descendants() {
        let Some((_, key)) = TYPES.iter().find(|(kind, _)| resource.scalar_at("Type") == Some(kind)) else { continue };
        let Some(properties) = resource.get("Properties") else { continue };
        if properties.scalar_at("State") == Some("DISABLED") || properties.scalar_at("Enabled") == Some("false") {
            continue;
        }
        let window = properties.at("FlexibleTimeWindow.Mode").filter(|mode| mode.scalar() != Some("OFF"));
        for value in properties.get(key).into_iter().flat_map(|value| strings(template, value)) {
            add_event(jobs, name, &value, window.map(|mode| &mode.place));
        }
    }
    for (name, function) in template.entries_at("functions") {
        let schedules = function.items_at("events").iter().filter_map(|event| event.get("schedule"));
        for schedule in schedules.filter(|schedule| schedule.scalar_at("enabled") != Some("false")) {
            strings(template, schedule.get("rate").unwrap_or(schedule)).for_each(|it| add_event(jobs, name, &it, None));
        }
    }
}

/// The strings that a value may be, looking through `Ref`, `Fn::Sub` and `Fn::If` to the defaults of parameters.
fn strings<'a>(template: &'a Node, value: &'a Node) -> impl Iterator<Item = Text> {
    let default = |name: &str| template.get("Parameters")?.get(name)?.get("Default")?.text();
    value.descendants().filter_map(|(_, node)| node.text()).map(move |text| {
        default(&text).unwrap_or_else(|| {
            text.replacing(regex!(r"\$\{([^}]*)\}"), |found| {
                default(&found[1]).unwrap_or_else(|| text.part(&found[0]).as_hole(Hole::Unknown))
            })
        })
    })
}

/// Adds a `cron(…)` expression. `rate(…)` and `at(…)` are not calendar schedules.
pub fn add_event(jobs: &mut Jobs, name: &str, value: &Text, flexible_window: Option<&Place>) {
    let Some(inside) = value.trim().strip_prefix("cron(").and_then(|rest| rest.strip_suffix(')')) else { return };
    let work = flexible_window.map_or(Work::opaque(), |window| {
        Work::opaque().delayed(Delay::Random, window.clone().says("EventBridge picks a time within this window"))
    });
    jobs.add_movable(&Job { host: EVENTBRIDGE, name: name.to_owned(), expression: value.part(inside), work });
}

//! Terraform resources that schedule work, with their variables and locals followed through the module.

use std::cell::Cell;

use rustc_hash::FxHashMap;

use super::{Outcome, cloudformation, documents, kubernetes, neighbour};
use crate::cron::Layout;
use crate::schedule::jobs::{Host, Job, Jobs};
use crate::schedule::text::{Hole, Text};
use crate::schedule::tree::Node;
use crate::schedule::work::Work;
use crate::substring::Substring;
use crate::{limits, paths};

const CLOUD_SCHEDULER: Host = Host {
    name: "Cloud Scheduler",
    layout: Layout::Five,
    harm: "its target is called in the same minute as those of countless other schedules",
    fleet: false,
};

/// Resources that take a plain cron expression: the type, the attribute and the host.
const PLAIN_CRON: [(&str, &str, Host); 3] = [
    ("google_cloud_scheduler_job", "schedule", CLOUD_SCHEDULER),
    ("kubernetes_cron_job", "spec.schedule", kubernetes::HOST),
    ("kubernetes_cron_job_v1", "spec.schedule", kubernetes::HOST),
];
const EVENTBRIDGE_TYPES: [&str; 2] = ["aws_cloudwatch_event_rule", "aws_scheduler_schedule"];

pub fn may_schedule(text: &str) -> bool {
    text.contains("cron(") || regex!(r#""[\d*][\d*,/-]* [\d*][\d*,/-]* \S+ \S+ \S+"|"@[a-z]+ly""#).is_match(text)
}

pub fn read(jobs: &mut Jobs) -> Outcome {
    let (files, path) = (jobs.files, jobs.source.path.clone());
    let mut module = Module::default();
    let mut bodies = documents(jobs)?;
    let is_sibling = |other: &&String| **other != path && regex!(r"\.(tf|tofu|tfvars)$").is_match(other);
    bodies.extend(files.in_folder(paths::parent(&path)).iter().filter(is_sibling).flat_map(|it| neighbour(files, it)));
    bodies.sort_by_key(|body| (is_assignments(body), body.place.source.path.clone()));
    bodies.iter().for_each(|body| module.declare(body));
    for (block, labelled) in bodies.iter().flat_map(Node::entries) {
        for (label, inner) in labelled.entries() {
            match block.as_str() {
                "resource" => {
                    inner.entries().iter().for_each(|(name, body)| module.add_resource(jobs, label, name, body))
                }
                // Modules that wrap EventBridge keep the name of its attribute.
                "module" => inner.descendants().for_each(|(_, body)| module.add_event(jobs, label, body)),
                _ => {}
            }
        }
    }
    Ok(())
}

fn is_assignments(body: &Node) -> bool {
    body.place.source.path.ends_with(".tfvars")
}

#[derive(Default)]
struct Module {
    /// What `var.name` and `local.name` may be.
    values: FxHashMap<String, Vec<Node>>,
    steps: Cell<usize>,
}

impl Module {
    fn declare(&mut self, body: &Node) {
        let path = &body.place.source.path;
        let is_always_loaded = paths::file_name(path) == "terraform.tfvars" || path.ends_with(".auto.tfvars");
        for (key, value) in body.entries() {
            if is_assignments(body) {
                let known = self.values.entry(format!("var.{key}")).or_default();
                known.retain(|earlier| !is_always_loaded || is_assignments(earlier));
                known.push(value.clone());
                continue;
            }
            for (name, inner) in value.entries() {
                match key.as_str() {
                    "variable" => {
                        self.values.insert(format!("var.{name}"), Vec::from_iter(inner.get("default").cloned()))
                    }
                    "locals" => self.values.insert(format!("local.{name}"), vec![inner.clone()]),
                    _ => None,
                };
            }
        }
    }

    fn add_resource(&self, jobs: &mut Jobs, kind: &str, name: &str, body: &Node) {
        let name = format!("{kind}.{name}");
        if EVENTBRIDGE_TYPES.contains(&kind) {
            self.add_event(jobs, &name, body);
        } else if let Some(&(_, attribute, host)) = PLAIN_CRON.iter().find(|row| row.0 == kind) {
            for expression in self.strings(body, attribute).into_iter().filter(|text| text.contains([' ', '@'])) {
                jobs.add_movable(&Job { host, name: name.clone(), expression, work: Work::opaque() });
            }
        }
    }

    fn add_event(&self, jobs: &mut Jobs, name: &str, body: &Node) {
        if body.scalar_at("state") == Some("DISABLED") || body.scalar_at("is_enabled") == Some("false") {
            return;
        }
        let modes = self.strings(body, "flexible_time_window.mode");
        let window = modes.iter().find(|mode| mode.substring(..) != "OFF").map(Text::place);
        for value in self.strings(body, "schedule_expression") {
            cloudformation::add_event(jobs, name, &value, window.as_ref());
        }
    }

    /// The strings that an attribute of `body` may be.
    fn strings(&self, body: &Node, attribute: &str) -> Vec<Text> {
        self.steps.set(0);
        let nodes = body.at(attribute).map(|value| self.resolve(value, body)).unwrap_or_default();
        nodes.iter().filter_map(|node| self.interpolate(node, body)).collect()
    }

    fn interpolate(&self, node: &Node, body: &Node) -> Option<Text> {
        let text = node.text()?;
        Some(text.replacing(regex!(r"\$\{([^}]*)\}"), |found| {
            let known = match &self.look_up(found[1].trim(), body)[..] {
                [only] => self.interpolate(only, body),
                _ => None,
            };
            known.unwrap_or_else(|| text.part(&found[0]).as_hole(Hole::computed_by(&found[0])))
        }))
    }

    /// The values that a node may have: both sides of a choice, and what a reference names.
    fn resolve(&self, node: &Node, body: &Node) -> Vec<Node> {
        if !node.items().is_empty() {
            return node.items().iter().flat_map(|item| self.resolve(item, body)).collect();
        }
        let reference = node.scalar().and_then(|text| text.strip_prefix("${")?.strip_suffix('}'));
        let named = reference.map(|reference| self.look_up(reference, body)).unwrap_or_default();
        if named.is_empty() { vec![node.clone()] } else { named }
    }

    fn look_up(&self, reference: &str, body: &Node) -> Vec<Node> {
        self.steps.set(self.steps.get() + 1);
        let parts = regex!(r"^(\w+\.[\w-]+)((?:\.[\w-]+|\[[^\]]*\])*)$").captures(reference);
        let Some(parts) = parts.filter(|_| self.steps.get() <= limits::REFERENCE_STEPS) else { return Vec::new() };
        let resolved =
            |nodes: &mut dyn Iterator<Item = &Node>| nodes.flat_map(|it| self.resolve(it, body)).collect::<Vec<_>>();
        let elements = |nodes: &[Node]| {
            let of_one =
                |node: &Node| if node.scalar().is_some() { vec![node.clone()] } else { resolved(&mut node.children()) };
            nodes.iter().flat_map(of_one).collect::<Vec<_>>()
        };
        let start = match &parts[1] {
            "each.value" => elements(&resolved(&mut body.get("for_each").into_iter())),
            name => resolved(&mut self.values.get(name).into_iter().flatten()),
        };
        regex!(r#"\.([\w-]+)|\["([^"]*)"\]|\[[^\]]*\]"#).captures_iter(&parts[2]).fold(start, |nodes, step| match step
            .get(1)
            .or(step.get(2))
        {
            Some(key) => resolved(&mut nodes.iter().filter_map(|node| node.get(key.as_str()))),
            None => elements(&nodes),
        })
    }
}

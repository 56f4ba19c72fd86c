//! Ansible's `cron` tasks, and tasks that write a crontab or a timer.

use std::cell::LazyCell;

use rustc_hash::FxHashMap;

use super::crontab::{self, Kind, Table};
use super::daemon::Daemon;
use super::{installer, neighbour, systemd};
use crate::paths;
use crate::schedule::fixes;
use crate::schedule::jobs::{Job, Jobs};
use crate::schedule::text::{Hole, Text};
use crate::schedule::tree::Node;
use crate::substring::Substring;
use crate::workspace::Files;

const MODULES: [&str; 3] = ["cron", "ansible.builtin.cron", "ansible.legacy.cron"];
/// Seeded, so that it stays the same from one run of the playbook to the next.
const MINUTE_PER_HOST: &str = "{{ 60 | random(seed=inventory_hostname) }}";

type Arguments = FxHashMap<String, Text>;

pub fn may_schedule(text: &str) -> bool {
    let has_task = || {
        regex!(r"\bcron[\x22']?\s*:|action: *\S*cron ").is_match(text) && regex!(r"\bjob[\x22']?[:=]").is_match(text)
    };
    let writes_file = || regex!(r"(dest|path): *\S*(/cron|\.timer)").is_match(text);
    (text.contains("cron") || systemd::may_schedule(text)) && (has_task() || writes_file())
}

pub fn find(jobs: &mut Jobs, document: &Node) {
    let (files, source) = (jobs.files, jobs.source.clone());
    let scopes = LazyCell::new(|| variable_scopes(files, &source.path, document));
    let mut table = Table::new(Kind::User, Daemon::Unknown, true);
    for task in document.descendants().flat_map(|(_, node)| node.items()) {
        add_written_file(jobs, task);
        let Some(arguments) = cron_arguments(task) else { continue };
        let items = task.get("loop").or(task.get("with_items")).map_or(&[][..], Node::items);
        for item in items.iter().map(Some).chain(items.is_empty().then_some(None)) {
            let variables = Variables { item, task, scopes: &scopes };
            add_task(jobs, &mut table, task, &arguments, &variables);
        }
    }
}

/// `copy`, `lineinfile` and `blockinfile`, and the `write_files` of cloud-init.
fn add_written_file(jobs: &mut Jobs, task: &Node) {
    for arguments in task.children().chain([task]) {
        let path = arguments.scalar_at("dest").or(arguments.scalar_at("path"));
        let content = ["content", "line", "block"].into_iter().find_map(|key| arguments.get(key));
        if let Some((path, content)) = path.zip(content.and_then(Node::text))
            && arguments.scalar_at("state") != Some("absent")
        {
            installer::read_installed(jobs, path, &content.without_templates(), Daemon::Unknown);
        }
    }
}

/// The module's arguments, whether they are a map, `key=value` pairs or under `args`.
fn cron_arguments(task: &Node) -> Option<Arguments> {
    let is_cron = |action: &&Node| {
        let module = action.scalar().and_then(|line| line.split(' ').next()).or(action.scalar_at("module"));
        module.is_some_and(|module| MODULES.contains(&module))
    };
    let module = MODULES.iter().find_map(|name| task.get(name)).or(task.get("action").filter(is_cron))?;
    let entries = task.entries_at("args").iter().chain(module.entries().iter().rev());
    let mut arguments: Arguments = entries.filter_map(|(key, value)| Some((key.clone(), value.text()?))).collect();
    if let Some(line) = module.text() {
        for pair in regex!(r#"(\w+)=(?:"((?:\\.|[^"\\])*)"|'([^']*)'|((?:\{\{.*?\}\}|\S)+))"#).captures_iter(&line) {
            let mut value = line.slice(pair.get(2).or(pair.get(3)).or(pair.get(4))?.range());
            // Without quotes, a value cannot take the spaces of a random sleep.
            value.mark_expanded(0, if pair.get(4).is_some() { u8::MAX } else { 0 });
            arguments.insert(pair[1].to_owned(), value);
        }
    }
    Some(arguments)
}

fn add_task(jobs: &mut Jobs, table: &mut Table, task: &Node, arguments: &Arguments, variables: &Variables) {
    let value = |key: &str| arguments.get(key).map(|written| variables.fill(written).trimmed());
    let is_on = |key| value(key).is_some_and(|it| matches!(&*it.to_ascii_lowercase(), "yes" | "true" | "on"));
    let Some(command) = value("job").or_else(|| value("value")) else { return };
    if value("state").as_deref() == Some("absent") || is_on("disabled") {
        return;
    }
    if is_on("env") {
        return table.set(value("name").as_deref().unwrap_or_default(), &command, &command);
    }
    let mut expression = command.blank();
    if let Some(nickname) = value("special_time") {
        expression.push_str("@");
        expression.push(&nickname);
    } else {
        let fields = [
            value("minute"),
            value("hour"),
            value("day").or(value("dom")),
            value("month"),
            value("weekday").or(value("dow")),
        ];
        // The finding points at the first field that is written, or at the job if none is.
        let anchor = fields.iter().flatten().next().unwrap_or(&command);
        for (index, field) in fields.iter().enumerate() {
            match field {
                Some(field) if index == 0 => expression.push(field),
                Some(field) => expression.push_str(&format!(" {}", field.substring(..))),
                None if index == 0 => expression.push_for('*', anchor, 0),
                None => expression.push_str(" *"),
            }
        }
    }
    let name = value("name").map(|name| name.shown()).or(task.scalar_at("name").map(str::to_owned));
    let work = table.work(jobs, &command).0;
    let job =
        Job { host: crontab::HOST.on_fleet(true), name: name.unwrap_or_else(|| command.shown()), expression, work };
    jobs.add_cron(&job, |_, schedule| {
        let minute = arguments.get("minute").filter(|minute| minute.parse::<u8>().is_ok());
        let written = arguments.get("job").unwrap_or(&command).trimmed();
        let Some(place) = minute.and_then(Text::editable).filter(|_| !written.contains("RANDOM")) else {
            return fixes::sleep_first(&written, None, schedule);
        };
        // Only a YAML value that starts with a brace needs quotes.
        let is_bare_value = place.source.text.substring(..place.span.start as usize).ends_with(char::is_whitespace);
        let text = if is_bare_value { format!("\"{MINUTE_PER_HOST}\"") } else { MINUTE_PER_HOST.to_owned() };
        fixes::edit("give each host a minute of its own".to_owned(), place, text)
    });
}

/// The maps that define variables, from the one that wins to the one that yields.
fn variable_scopes(files: &Files, path: &str, document: &Node) -> Vec<Node> {
    let is_definition = |key: &str| matches!(key, "vars" | "set_fact" | "ansible.builtin.set_fact");
    let in_file = document.descendants().filter(|(key, node)| is_definition(key) && !node.entries().is_empty());
    let role = paths::ancestors(path).find(|folder| paths::file_name(folder) == "tasks").map(paths::parent);
    let of_role = role.into_iter().flat_map(|role| {
        ["vars/main.yml", "vars/main.yaml", "defaults/main.yml", "defaults/main.yaml"].map(|it| paths::join(role, it))
    });
    in_file.map(|(_, node)| node.clone()).chain(of_role.flat_map(|path| neighbour(files, &path))).collect()
}

struct Variables<'a> {
    item: Option<&'a Node>,
    task: &'a Node,
    scopes: &'a [Node],
}

impl Variables<'_> {
    /// Fills in `{{ name }}` and `{{ name | default(…) }}`, and makes a hole of any other expression.
    fn fill(&self, written: &Text) -> Text {
        let simple = regex!(
            r#"\{\{\s*([\w.]+)\s*(?:\|\s*(?:default|d)\(\s*["']?([^"'()]*)["']?\s*\)\s*)?(?:\|\s*(?:int|string)\s*)?\}\}"#
        );
        let filled = written.replacing(simple, |found| {
            let default = found.get(2).filter(|it| regex!(r"^[\d*]|ly$").is_match(it.as_str()));
            match self.value(&found[1]).and_then(Node::text) {
                // A value from another file is reported at the task that uses it.
                Some(value) if value.source.path != written.source.path => {
                    let mut text = written.blank();
                    value.chars().for_each(|c| text.push_for(c, written, found.get_match().start()));
                    text
                }
                Some(value) => value,
                None => match default {
                    Some(default) => written.slice(default.range()),
                    None => written.part(&found[0]).as_hole(Hole::computed_by(&found[0])),
                },
            }
        });
        filled.without_templates()
    }

    fn value(&self, name: &str) -> Option<&Node> {
        match name.strip_prefix("item.") {
            Some(field) => self.item?.at(field),
            None if name == "item" => self.item,
            None => self.task.get("vars").into_iter().chain(self.scopes).find_map(|scope| scope.at(name)),
        }
    }
}

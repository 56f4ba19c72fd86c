//! The retriers of AWS Step Functions, in a state machine's own file or inline in a template.

use std::sync::Arc;

use crate::finding::Fix;
use crate::schedule::fixes;
use crate::schedule::jobs::Jobs;
use crate::schedule::retry::Backoff;
use crate::schedule::text::Text;
use crate::schedule::tree::{self, Node};
use crate::schedule::vocabulary::VOCABULARY;
use crate::source::{Place, Source};
use crate::wait::{Answer, Delay, Purpose, Role};

const DESCRIPTION: &str = "switch on full jitter";
const IN_JSON: &str = r#""JitterStrategy": "FULL""#;
const IN_YAML: &str = "JitterStrategy: FULL";

pub fn may_retry(text: &str) -> bool {
    text.contains("ErrorEquals") && text.contains("Retry") && text.contains("StartAt")
}

pub fn find(jobs: &mut Jobs, document: &Node) {
    find_in(jobs, document, None);
    let strings = document.descendants().filter(|(_, node)| node.scalar().is_some_and(may_retry));
    for string in strings.filter_map(|(_, node)| node.text()) {
        let source = Source::new(Arc::clone(&jobs.source.root), "definition.json".to_owned(), string.to_string());
        // A string that is no JSON is prose, or one piece of a definition.
        let definitions = tree::parse(&Arc::new(source)).map(|tree| tree.documents).unwrap_or_default();
        definitions.iter().for_each(|definition| find_in(jobs, definition, Some(&string)));
    }
}

fn find_in(jobs: &mut Jobs, document: &Node, string: Option<&Text>) {
    for (name, state) in document.descendants().flat_map(|(_, node)| node.entries_at("States")) {
        for node in state.items_at("Retry") {
            Retrier { node, string }.add(jobs, name);
        }
    }
}

struct Retrier<'a> {
    node: &'a Node,
    /// The string that the definition was parsed from, such as a `DefinitionString`.
    string: Option<&'a Text>,
}

impl Retrier<'_> {
    fn add(&self, jobs: &mut Jobs, state: &str) {
        let Some(errors) = self.node.get("ErrorEquals") else { return };
        let number = |key, default| self.node.get(key).map_or(default, |value| value.scalar()?.parse().ok());
        let backoff = Backoff {
            first: number("IntervalSeconds", Some(1.0)),
            multiplier: number("BackoffRate", Some(2.0)),
            longest: number("MaxDelaySeconds", None),
            retries: number("MaxAttempts", Some(3.0)),
        };
        if !backoff.waits() {
            return;
        }
        let jitter = self.node.get("JitterStrategy").and_then(|strategy| {
            let (delay, why) = match strategy.scalar() {
                Some("NONE") => return None,
                Some("FULL") => (Delay::Random, "Step Functions draws each wait at random"),
                _ => (Delay::Unknown, "the strategy is filled in later"),
            };
            Some(Answer::new(delay, Some(self.place(strategy).says(why))))
        });
        let site = ["IntervalSeconds", "BackoffRate", "MaxAttempts"].into_iter().find_map(|key| self.node.get(key));
        let mut wait = backoff.record("Step Functions", state, &self.place(site.unwrap_or(errors)), jitter);
        if errors.items().iter().all(|error| error.scalar().is_some_and(|name| VOCABULARY.not_ready.is_match(name))) {
            let evidence = self.place(errors).says("it retries only while something is not ready");
            wait.role = Answer::new(Role::Other(Purpose::Awaiting), Some(evidence));
        }
        let code = if self.is_braced() { IN_JSON } else { IN_YAML };
        let suggested = || fixes::suggestion(DESCRIPTION.to_owned(), code.to_owned(), "there is no plain place for it");
        jobs.add_wait(wait, || self.edit().unwrap_or_else(suggested));
    }

    /// Where a node is written in the file.
    fn place(&self, node: &Node) -> Place {
        self.string.map_or_else(|| node.place.clone(), |string| string.slice(node.place.span.range()).place())
    }

    fn is_braced(&self) -> bool {
        self.node.place.text().starts_with('{')
    }

    fn edit(&self) -> Option<Fix> {
        let is_own = |node: &&Node| self.node.place.span.contains(node.place.span);
        if let Some(strategy) = self.node.get("JitterStrategy") {
            let place = self.place(Some(strategy).filter(is_own)?);
            let text = place.text().replace("NONE", "FULL");
            return (text != place.text()).then(|| fixes::edit(DESCRIPTION.to_owned(), place, text));
        }
        // Quotes inside a quoted string would need escapes.
        if self.place(self.node).text().contains("\\\"") {
            return None;
        }
        let values = self.node.children().filter(is_own).filter(|value| self.is_braced() || value.scalar().is_some());
        let last = self.place(values.last()?);
        let (source, line) = (&last.source, last.source.line_span(last.span.start));
        let lead = regex!(r#"^([ \t-]*)["']?\w+["']?\s*:"#).captures(source.slice(line));
        let is_alone = source.line(last.span.start) > self.place(self.node).line();
        let new_line = lead.map(|lead| format!("{}{}", source.newline(), lead[1].replace('-', " ")));
        let (offset, text, code) = if self.is_braced() {
            let gap = new_line.filter(|_| is_alone).unwrap_or_else(|| " ".to_owned());
            (last.span.end, format!(",{gap}{IN_JSON}"), IN_JSON)
        } else {
            (line.end, new_line.filter(|_| last.span.end <= line.end)? + IN_YAML, IN_YAML)
        };
        Some(fixes::insert(DESCRIPTION.to_owned(), &last, offset, text, code.to_owned()))
    }
}

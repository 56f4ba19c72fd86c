//! The audit as one HTML file: the JSON document and its drawings, through a template that escapes all text.

mod day_map;
mod excerpt;
mod legend;
mod picture;

use std::collections::BTreeSet;

use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use serde_json::{Value, json};

use super::{Audit, Verdict, json};
use crate::paths;
use crate::population::Priority;
use crate::report::terminal;

/// How many hazards are shown in full at the top, each with a picture of its load.
const FEATURED: usize = 5;

/// A name that ends in `.html` turns escaping on.
const TEMPLATES: [(&str, &str); 7] = [
    ("audit.html", include_str!("../../../templates/audit.html")),
    ("day.html", include_str!("../../../templates/day.html")),
    ("table.html", include_str!("../../../templates/table.html")),
    ("legend.html", include_str!("../../../templates/legend.html")),
    ("wait.html", include_str!("../../../templates/wait.html")),
    ("audit.css", include_str!("../../../templates/audit.css")),
    ("audit.js", include_str!("../../../templates/audit.js")),
];

pub fn render(audit: &Audit) -> Result<String, minijinja::Error> {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
    environment.add_filter("counted", |number: usize, noun: &str| terminal::count(number, noun));
    TEMPLATES.into_iter().try_for_each(|(name, source)| environment.add_template(name, source))?;
    environment.get_template("audit.html")?.render(Serde(context(audit)))
}

fn context(audit: &Audit) -> Value {
    let mut context = json::document(audit);
    let featured = audit.with_verdict(Verdict::Hazard).count().min(FEATURED).min(audit.listed().len());
    for (index, site) in audit.listed().iter().enumerate() {
        let wait = &mut context["waits"][index];
        // Without an open finding, there is nothing to give a priority to.
        wait["priority"] = json!(if site.verdict <= Verdict::Note { site.priority.name() } else { "" });
        wait["length"] = json!(site.length());
        wait["excerpt"] = json!(excerpt::around(&site.wait.place));
        wait["picture"] = json!((index < featured).then(|| picture::of(site)));
        for (step, (_, evidence)) in site.evidence().enumerate() {
            wait["evidence"][step]["code"] = json!(excerpt::line_of(&evidence.place));
        }
    }
    let verdicts = Verdict::ALL.map(|verdict| json!({"name": verdict.name(), "meaning": verdict.meaning()}));
    context["folders"] = json!(folders(audit));
    context["legend"] = json!(legend::of(audit.listed()));
    context["tool_version"] = json!(env!("CARGO_PKG_VERSION"));
    context["guessed_fleet"] = json!(audit.guessed_fleet());
    context["not_read"] = json!(audit.not_read());
    context["verdicts"] = json!(verdicts);
    context["high"] = json!(audit.with_verdict(Verdict::Hazard).filter(|site| site.priority == Priority::High).count());
    context["featured"] = json!(featured);
    context["day"] = json!(day_map::of(&audit.sites).filter(|_| audit.top.is_none()));
    context
}

/// Every folder that holds a wait, at any depth.
fn folders(audit: &Audit) -> BTreeSet<String> {
    let files: BTreeSet<_> = audit.listed().iter().map(|site| audit.path(&site.wait.place)).collect();
    let above = files.iter().flat_map(|file| paths::ancestors(file));
    above.filter(|folder| !matches!(paths::file_name(folder), "" | "..")).map(str::to_owned).collect()
}

/// An upright line for each count, to be drawn in a box of `width` by `height`.
#[derive(serde::Serialize)]
struct Bars {
    width: usize,
    height: u32,
    /// SVG path data.
    path: String,
}

impl Bars {
    fn new(counts: &[u32], height: u32) -> Self {
        let bars = counts.iter().enumerate().filter(|(_, count)| **count > 0);
        Self { width: counts.len(), height, path: bars.map(|(x, count)| format!("M{x}.5 {height}v-{count}")).collect() }
    }
}

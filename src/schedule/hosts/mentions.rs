//! Copies of a cron expression that code compares with the one that fired.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::cron::Cron;
use crate::finding::{Edit, Fix};
use crate::schedule::fixes;
use crate::schedule::jobs::Job;
use crate::source::{Place, Source, Span};

/// Quoted strings of five fields, by their text.
#[derive(Default)]
pub struct Mentions(FxHashMap<String, Vec<Place>>);

impl Mentions {
    pub fn collect(&mut self, source: &Arc<Source>, is_wanted: impl Fn(Span) -> bool) {
        let quoted = regex!(r#"["'`]([\d*@][\w*,/-]*(?:(?: +[\w*,/?#-]+){4})?)["'`]"#);
        for inside in quoted.captures_iter(&source.text).filter_map(|found| found.get(1)) {
            if inside.as_str().contains([' ', '@']) && is_wanted(inside.range().into()) {
                self.0.entry(inside.as_str().to_owned()).or_default().push(Place::new(source, inside.range().into()));
            }
        }
    }

    /// Moves a job and the copies of its expression alike. Copies in other files may mean something else.
    pub fn move_together(&self, job: &Job, cron: &Cron) -> Fix {
        // Jobs with one expression share its copies, so they must all move to the same minute.
        let mut fix = fixes::move_by_seed(job, cron, "");
        let (Some(copies), Some(text)) = (self.0.get(&*job.expression), fix.edits.first().map(|it| it.text.clone()))
        else {
            return fix;
        };
        let minute = cron.minute_range();
        fix.description += ", and the copies of the expression with it";
        fix.edits.extend(copies.iter().map(|copy| {
            let start = copy.span.start as usize;
            Edit {
                place: Place::new(&copy.source, (start + minute.start..start + minute.end).into()),
                text: text.clone(),
            }
        }));
        let elsewhere = copies.iter().find(|copy| !copy.is_in(&job.expression.source));
        fix.doubt = elsewhere.map(|copy| format!("{}:{} holds the same string", copy.source.path, copy.line()));
        fix
    }
}

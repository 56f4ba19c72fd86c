//! The terms that one page uses, each with its meaning.

use std::collections::BTreeMap;

use crate::audit::Site;
use crate::terms::{self, Term};

#[derive(serde::Serialize)]
pub struct Question {
    about: &'static str,
    question: &'static str,
    answers: BTreeMap<&'static str, &'static str>,
}

pub fn of(sites: &[Site]) -> Vec<Question> {
    let mut questions: Vec<Question> = Vec::new();
    for site in sites {
        for (position, Term { about, question, name, meaning }) in terms::of(site.wait).into_iter().enumerate() {
            if position == questions.len() {
                questions.push(Question { about, question, answers: BTreeMap::new() });
            }
            questions[position].answers.insert(name, meaning);
        }
    }
    questions
}

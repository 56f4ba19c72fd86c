//! What stops a run, with exit status 2.

use crate::source::Place;

#[derive(Clone, Debug)]
pub struct Error {
    pub message: String,
    pub advice: Option<String>,
    pub place: Option<Place>,
}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), advice: None, place: None }
    }

    /// Says what to do about it.
    pub fn advise(self, advice: impl Into<String>) -> Self {
        Self { advice: Some(advice.into()), ..self }
    }

    pub fn at(self, place: Place) -> Self {
        Self { place: Some(place), ..self }
    }
}

/// Below this, a suggestion is more often a distraction than the name that was meant.
const LEAST_LIKENESS: f64 = 0.75;

/// Asks whether the nearest of `names` was meant, if any is near.
pub fn did_you_mean<'n>(given: &str, names: impl IntoIterator<Item = &'n str>) -> Option<String> {
    let given = given.to_lowercase();
    let likeness = |name: &str| {
        let holds_it = given.len() > 2 && name.contains(&given);
        strsim::jaro_winkler(&given, name).max(if holds_it { LEAST_LIKENESS } else { 0.0 })
    };
    let scored = names.into_iter().map(|name| (likeness(name), name)).filter(|(score, _)| *score >= LEAST_LIKENESS);
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| format!("did you mean `{name}`?"))
}

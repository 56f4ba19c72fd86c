//! What stops a run, with exit status 2.

use crate::report::terminal::{self, BOLD, ERROR};

#[derive(Debug)]
pub struct Error {
    message: String,
    advice: Option<String>,
}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), advice: None }
    }

    /// Says what to do about it.
    pub fn advise(self, advice: impl Into<String>) -> Self {
        Self { advice: Some(advice.into()), ..self }
    }

    pub fn render(&self) -> String {
        let advice = self.advice.iter().map(|advice| format!("  {BOLD}help{BOLD:#}: {}\n", terminal::escape(advice)));
        format!("{ERROR}error{ERROR:#}: {}\n{}", terminal::escape(&self.message), String::from_iter(advice))
    }
}

//! What keeps a fix from being safe.

#[derive(Default)]
pub struct Reservations {
    pub doubt: Option<String>,
    pub checks: Vec<String>,
}

impl Reservations {
    /// Makes the fix a suggestion. The first reason is kept.
    pub fn doubt(&mut self, reason: String) {
        self.doubt.get_or_insert(reason);
    }

    /// Makes the fix unsafe. The clause follows "check that".
    pub fn check(&mut self, clause: String) {
        if !self.checks.contains(&clause) {
            self.checks.push(clause);
        }
    }
}

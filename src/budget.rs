//! The one budget that every analysis draws on.
//!
//! A step is a visit to a node of the view, so code cannot look at a program without paying. When the steps run out,
//! the stack unwinds to where they were granted. An analysis needs no check of its own to be sure of ending.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use crate::limits;

thread_local! {
    static STEPS_LEFT: Cell<u64> = const { Cell::new(u64::MAX) };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("takes more than {} million steps to analyse", limits::ANALYSIS_STEPS / 1_000_000)]
pub struct Exhausted;

#[inline]
pub fn step() {
    match STEPS_LEFT.get().checked_sub(1) {
        Some(left) => STEPS_LEFT.set(left),
        None => run_out(),
    }
}

#[cold]
fn run_out() -> ! {
    resume_unwind(Box::new(Exhausted))
}

/// Runs `work` on a full budget of its own.
pub fn within<T>(work: impl FnOnce() -> T) -> Result<T, Exhausted> {
    let outer = STEPS_LEFT.replace(limits::ANALYSIS_STEPS);
    let outcome = catch_unwind(AssertUnwindSafe(work));
    STEPS_LEFT.set(outer);
    outcome.map_err(|cause| if cause.is::<Exhausted>() { Exhausted } else { resume_unwind(cause) })
}

/// The same for a result that is kept and shared. Whoever asks first pays no more than the others, so that the order
/// of questions changes no answer. If it runs out, so does the caller.
pub fn apart<T>(work: impl FnOnce() -> T) -> T {
    within(work).unwrap_or_else(|Exhausted| run_out())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn for_ever() {
        loop {
            step();
        }
    }

    #[test]
    fn an_endless_loop_ends_and_costs_its_caller_nothing() {
        let outer = within(|| (within(for_ever), STEPS_LEFT.get()));
        assert_eq!(outer, Ok((Err(Exhausted), limits::ANALYSIS_STEPS)));
        assert_eq!(within(|| apart(for_ever)), Err(Exhausted));
    }
}

//! Control flow, the same for every language.
//!
//! A function's [`Graph`] is built from the view. A [`Walk`] follows it with a few small values, into the functions
//! that lead to a wait and past the others by their summaries. An edge of the walk that needs a call to fail is marked,
//! so the walk holds both runs: without those edges every call succeeds. [`Rounds`] reads the cycles off it.

mod build;
mod call;
mod evaluate;
mod graph;
mod leads;
mod liveness;
mod relevance;
mod repeats;
mod result;
mod rounds;
mod state;
mod step;
mod summary;
mod walk;

pub use build::runs_in_place;
pub use graph::Graph;
pub use leads::{Occasion, called_by, functions_of, handed_over, is_loss_handler, leading_to};
pub use repeats::{Exit, Repeat, Sequel, Ways};
pub use rounds::{Course, End, Rounds};
pub use state::Origin;
pub use summary::only_failure_yields_false;
pub use walk::{Event, Failure, Flows, Goal, Visit, Walk};

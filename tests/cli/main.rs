//! End-to-end tests. They run the binary in scratch projects, and are one crate so that they link once.

mod fixtures;
mod simulate;
mod support;

//! Programs that behave alike get the same verdict, however they are written.
//!
//! In `fixtures/respellings/`, `=== FAMILY/NAME` starts a program. Each of a `hazard-` family must be reported, and
//! none of a `quiet-` one.

use std::collections::BTreeSet;

use crate::support::{Project, files_below, repository};

/// The programs that are judged wrongly, and why.
const KNOWN_FAULTS: &[(&str, &str)] = &[
    ("hazard-flags-periodic-py/countdown_french.py", "a collection named `options` is taken for a reply's data"),
    ("hazard-flags-periodic-py/iter_sentinel.py", "a wait that `partial` binds is not seen"),
    ("hazard-presence-periodic-py/iter_sentinel.py", "a wait that `partial` binds is not seen"),
    ("hazard-presence-periodic-py/timer_subclass.py", "the event is a field of a library's base class"),
    ("hazard-feed-reconnect-py/session_outcome.py", "a failure and the end of the stream give the same answer"),
    ("hazard-stream-reconnect-js/react_epoch.ts", "the way back is an effect that React runs again"),
    ("hazard-catalog-retry-js/catch_chain.js", "the sleep is curried"),
    ("hazard-routes-periodic-go/cond_broadcast.go", "a timer wakes the loop through a condition"),
    ("hazard-usage-periodic-go/cond_woken_by_timer.go", "a timer wakes the loop through a condition"),
    ("hazard-routes-periodic-go/range_over_func.go", "an iterator function is not joined to the loop over it"),
    ("hazard-lookup-retry-go/cursor.go", "the count that skips the first wait is not followed"),
    ("hazard-quota-periodic-java/VertxBus.java", "the way back is an address on an event bus"),
    ("hazard-routes-periodic-java/FutureTimeout.java", "a future's type stands for its result's"),
    ("hazard-tail-reconnect-rs/enum_machine.rs", "the delay is carried in a variant"),
];

#[test]
fn every_spelling_of_a_program_gets_its_verdict() {
    let (folder, project, mut programs) = (repository().join("fixtures/respellings"), Project::new(), Vec::new());
    for set in files_below(&folder) {
        let text = std::fs::read_to_string(folder.join(&set)).unwrap();
        for program in format!("\n{text}").split("\n=== ").skip(1) {
            let (name, source) = program.split_once('\n').unwrap();
            // Each is a project of its own, in a folder whose name says nothing.
            let root = format!("p{}", programs.len());
            let path = format!("{root}/{}", name.trim().split_once('/').unwrap().1);
            project.write(&format!("{root}/.git/HEAD"), "");
            project.write(&path, format!("{source}\n"));
            programs.push((name.trim().to_owned(), path));
        }
    }
    let paths = programs.iter().map(|(_, path)| path.as_str());
    let arguments: Vec<_> = ["--ignore", "unbounded-retry,non-idempotent-retry"].into_iter().chain(paths).collect();
    let findings = project.findings(&arguments);
    let reported: BTreeSet<_> = findings.iter().map(|finding| finding.split_once(':').unwrap().0).collect();
    let wrong = programs.iter().filter(|(name, path)| name.starts_with("hazard-") != reported.contains(path.as_str()));
    assert_eq!(
        wrong.map(|(name, _)| name.as_str()).collect::<BTreeSet<_>>(),
        KNOWN_FAULTS.iter().map(|(name, _)| *name).collect()
    );
}

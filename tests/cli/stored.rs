//! What users stored with an earlier release still opens, and still covers its waits.

use crate::samples::NOTHING;
use crate::support::Project;

#[test]
fn a_project_of_format_1_is_green() {
    let project = Project::from_fixture("stored/format-1");
    let report = project.report(&["--strict"]);
    assert_eq!(project.run(&["--strict"]).code, 0, "{report}");
    assert_eq!(report["summary"]["stale_baseline_entries"], 0);
    // The baseline has the first under `fixed-interval`, and only the project's own models show the second.
    assert_eq!(project.findings(&["--no-baseline"]), ["ledger.py:13 fixed-retry", "ledger.py:19 fixed-interval"]);
}

#[test]
fn a_suppression_covers_its_wait_under_another_jitter_rule() {
    let project = Project::from_fixture("stored/format-1");
    assert_eq!(project.findings(&["quotes.py"]), NOTHING);
    project.write("quotes.py", project.read("quotes.py").replace("fixed-interval", "unbounded-retry"));
    assert_eq!(project.findings(&["quotes.py"]), ["quotes.py:13 fixed-retry"]);
}

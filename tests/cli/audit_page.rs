//! The HTML report, used in headless Chromium.

use regex::Regex;
use serde_json::{Value, json};

use crate::audit::service;
use crate::support::{Output, Project, has_tool};

/// What a test's script may use. It acts on the page through the events that a person would cause.
const HELPERS: &str = r##"
const one = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const shown = () => all("#waits tbody").filter((row) => row.checkVisibility()).map((row) => row.dataset.place);
const enter = (name, value) => {
  one(`#filters [name=${name}]`).value = value;
  one(`#filters [name=${name}]`).dispatchEvent(new Event("input", { bubbles: true }));
  return shown();
};
const click = (selector) => (one(selector).click(), shown());
"##;

/// Opens the project's report, and returns the value of a JavaScript expression evaluated on the page.
fn evaluate(project: &Project, expression: &str) -> Value {
    let report = project.run(&["audit", "--format", "html"]).stdout;
    let script = format!("{HELPERS} document.body.dataset.result = encodeURIComponent(JSON.stringify({expression}));");
    let browser = Project::new().with("report.html", format!("{report}<script>{{{script}}}</script>"));
    let mut command = browser.command("chromium");
    command.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync", "--dump-dom"]);
    command.args(["--disable-background-networking", "--disable-component-update", "--enable-logging=stderr"]);
    command.arg(format!("--user-data-dir={}", browser.path("profile").display()));
    // Chromium refuses to start as root with its sandbox on.
    if Output::of(browser.command("id").arg("-u")).stdout.trim() == "0" {
        command.arg("--no-sandbox");
    }
    let page = Output::of(command.arg(browser.path("report.html")));
    let found = Regex::new(r#"<body data-result="([^"]*)""#).unwrap().captures(&page.stdout);
    let encoded = &found.unwrap_or_else(|| panic!("the script did not finish:\n{}", page.stderr))[1];
    serde_json::from_str(&percent_encoding::percent_decode_str(encoded).decode_utf8().unwrap()).unwrap()
}

#[test]
fn the_table_filters_sorts_and_opens() {
    if !has_tool("chromium", "the_table_filters_sorts_and_opens") {
        return;
    }
    let seen = evaluate(
        &service(),
        r##"{
            hazards: click(".tile.hazard"),
            periodic: enter("role", "periodic"),
            typed: enter("text", "HOURLY waits.py"),
            count: one("#filters output").value,
            closed: one("#wait-1 .excerpt").checkVisibility(),
            followed: click("#leverage a").length,
            marked: one("#wait-1 mark").checkVisibility() && one("#wait-1 mark").textContent,
            shortest: click("[data-sort=seconds]").slice(0, 2),
            longest: click("[data-sort=seconds]")[0],
            opened: (click("#wait-2 button"), one("#wait-2 .fix").checkVisibility()),
            busiest: one("#day b").textContent,
            peaks: all("#worst article:first-of-type .load b").map((peak) => Number(peak.textContent)),
        }"##,
    );
    assert_eq!(seen["hazards"], json!(["app/waits.py:26", "app/waits.py:18", "app/waits.py:12", "crontab:1"]));
    assert_eq!(seen["periodic"], json!(["app/waits.py:18", "app/waits.py:12"]));
    assert_eq!(seen["typed"], json!(["app/waits.py:12"]));
    assert_eq!(seen["count"], "1 of 8");
    assert_eq!((&seen["closed"], &seen["followed"], &seen["opened"]), (&json!(false), &json!(8), &json!(true)));
    assert!(seen["marked"].as_str().unwrap().contains("sleep"), "{seen:#}");
    assert_eq!(seen["shortest"], json!(["app/waits.py:26", "app/waits.py:52"]));
    assert_eq!(seen["longest"], "app/waits.py:12");
    assert_eq!(seen["busiest"], "00:00");
    assert!(seen["peaks"][0] == 20 && seen["peaks"][1].as_u64().unwrap() < 10, "{seen:#}");
}

#[test]
fn markup_in_code_and_file_names_stays_text() {
    if !has_tool("chromium", "markup_in_code_and_file_names_stays_text") {
        return;
    }
    let markup = "</pre></script><script>window.ran = 1</script><img src=x onerror=\"window.ran = 1\"> {{ 6 * 7 }}";
    let path = "\"><img src=x onerror='window.ran=1'>.py";
    let code = format!(
        "import time, requests\ndef poll(url):\n  while True:\n    requests.get(url)\n    time.sleep(9)  # {markup}\n"
    );
    let project = Project::new().with(path, code).with(&format!("test_{path}"), "").with(&format!("bad{path}"), "\0");
    let seen = evaluate(
        &project,
        r##"{
            ran: "ran" in window,
            scripts: all("script").length,
            fetching: all("img, link, iframe, [src], [href]:not([href^='#'])").length,
            code: one("#worst .excerpt").textContent,
            place: shown()[0],
            skipped: one("#left-out li").textContent,
        }"##,
    );
    assert_eq!((&seen["ran"], &seen["scripts"], &seen["fetching"]), (&json!(false), &json!(2), &json!(0)));
    assert!(seen["code"].as_str().unwrap().ends_with(markup), "{seen:#}");
    assert_eq!((&seen["place"], &seen["skipped"]), (&json!(format!("{path}:5")), &json!(format!("test_{path}"))));
}

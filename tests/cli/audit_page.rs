//! The HTML report, used in headless Chromium.

use serde_json::{Value, json};

use crate::audit::service;
use crate::browser::Browser;
use crate::samples::{HOURLY, NOTHING, committed, git, module};
use crate::support::Project;

/// What a test's script may use. It acts on the page through the events that a person would cause.
const HELPERS: &str = r##"
const one = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const visible = (selector) => all(selector).filter((element) => element.checkVisibility());
const texts = (selector) => visible(selector).map((element) => element.innerText.replace(/\s+/g, " ").trim());
const shown = () => visible("#waits tbody").map((row) => row.dataset.place);
const opened = () => visible("#waits .excerpt").map((code) => code.closest("tbody").dataset.place);
const enter = (name, value) => {
  one(`#filters [name=${name}]`).value = value;
  one(`#filters [name=${name}]`).dispatchEvent(new Event("input", { bubbles: true }));
  return shown();
};
const click = (selector) => (one(selector).click(), shown());
const follow = (hash) => new Promise((done) => (addEventListener("hashchange", done), (location.hash = hash)));
const isInView = (element) => element.getBoundingClientRect().top >= 0 && element.getBoundingClientRect().top < innerHeight;
const cutOff = () => visible("body *:not(#filters *, svg *, .hours *)").filter((element) => {
  const { left, right } = element.getBoundingClientRect();
  return left < 0 || right > document.documentElement.clientWidth || element.scrollWidth > element.clientWidth + 1 && element.clientWidth;
}).map((element) => element.outerHTML.slice(0, 80));
"##;

fn page(project: &Project, arguments: &[&str]) -> String {
    let output = project.run(&[&["audit", "--format", "html"], arguments].concat());
    assert_eq!(output.code, 0, "{}", output.stderr);
    output.stdout
}

#[track_caller]
fn see(browser: &mut Browser, expression: &str) -> Value {
    browser.evaluate(&format!("(async () => {{ {HELPERS} return {expression}; }})()"))
}

#[test]
fn the_table_filters_sorts_and_opens() {
    let Some(mut browser) = Browser::start("the_table_filters_sorts_and_opens") else { return };
    browser.open(&page(&service(), &[]), "");
    let seen = see(
        &mut browser,
        r##"{
            hazards: click(".tile.hazard"),
            empty_tile: click(".tile.suppressed").length,
            periodic: enter("role", "periodic"),
            typed: enter("text", "HOURLY waits.py"),
            closed: opened(),
            followed: click("#leverage a").length,
            marked: texts("#waits mark"),
            shortest: click("[data-sort=seconds]").slice(0, 2),
            longest: click("[data-sort=seconds]")[0],
            opened: (click("[data-place='crontab:1'] button"), opened()),
            unexplained: texts("#waits [data-title]:not([data-title=length])").filter((term) => !texts("#legend dt").includes(term)),
        }"##,
    );
    let expected = json!({
        "hazards": ["app/waits.py:26", "app/waits.py:18", "app/waits.py:12", "crontab:1"],
        "empty_tile": 4,
        "periodic": ["app/waits.py:18", "app/waits.py:12"],
        "typed": ["app/waits.py:12"],
        "closed": [],
        "followed": 8,
        "marked": ["time.sleep(2)"],
        "shortest": ["app/waits.py:26", "app/waits.py:52"],
        "longest": "app/waits.py:12",
        "opened": ["app/waits.py:26", "crontab:1"],
        "unexplained": [],
    });
    assert_eq!(seen, expected);

    let folders = ["api", "api-v1", "legacy-api", "web/api"];
    let project = folders.iter().fold(Project::new(), |project, it| project.with(&format!("{it}/crontab"), HOURLY));
    browser.open(&page(&project, &[]), "");
    let seen =
        see(&mut browser, r##"[enter("text", "api/"), enter("folder", "api/"), click("#filtered button").length]"##);
    assert_eq!(seen, json!([["api/crontab:1", "web/api/crontab:1"], ["api/crontab:1"], 4]));
}

#[test]
fn a_link_outlasts_other_changes_and_opens_its_wait_through_any_filter() {
    let Some(mut browser) = Browser::start("a_link_outlasts_other_changes_and_opens_its_wait_through_any_filter")
    else {
        return;
    };
    let project = Project::new().with("b.py", module(&["poll"]));
    browser.open(&page(&project, &[]), "");
    let links = see(&mut browser, r#"all(".permalink").map((link) => link.hash)"#);
    let link = links[0].as_str().unwrap();
    assert_eq!(links, json!([link, link]), "the card and the row");

    // It now has another line and rank, and no card.
    project.write("a.py", module(&["a", "b", "c", "d", "e", "f"]));
    project.write("b.py", module(&["new", "poll"]));
    browser.open(&page(&project, &[]), link);
    let state = r##"[opened(), isInView(one(":target")), one("#gone").checkVisibility()]"##;
    assert_eq!(see(&mut browser, state), json!([["b.py:15"], true, false]));

    browser.open(&page(&project, &[]), "");
    see(&mut browser, &format!(r#"(enter("text", "a.py"), follow("{link}"))"#));
    assert_eq!(see(&mut browser, state), json!([["b.py:15"], true, false]));

    browser.open(&page(&project, &["a.py"]), link);
    assert_eq!(
        see(&mut browser, r##"[opened(), isInView(one("#gone")), texts("#gone").length]"##),
        json!([[], true, 1])
    );
}

#[test]
fn nothing_is_cut_off_at_any_width_or_in_print() {
    let Some(mut browser) = Browser::start("nothing_is_cut_off_at_any_width_or_in_print") else { return };
    let (folder, name) = ("a_folder_with_a_long_name/".repeat(5), "A_LONG_NAME_".repeat(20));
    let code = module(&["poll"]).replace("30", &name).replace("import time", "import time\nfrom .settings import *");
    let project = service()
        .with(&format!("{folder}poll.py"), code)
        .with(&format!("{folder}settings.py"), format!("{name} = 30  # the end\n"))
        .with(&format!("{folder}crontab"), HOURLY);
    browser.open(&page(&project, &[]), "");
    see(&mut browser, r##"all("#waits tbody button").forEach((button) => button.click())"##);
    for width in [1280, 820, 390] {
        browser.resize(width);
        assert_eq!(see(&mut browser, "cutOff()"), json!(NOTHING), "at {width} px");
    }
    let evidence = see(&mut browser, r#"texts(".evidence li").join()"#);
    assert!(evidence.as_str().unwrap().contains(&format!("{folder}settings.py:1 {name} = 30 # the end")), "{evidence}");

    browser.prepare_to_print();
    assert_eq!(see(&mut browser, r##"[cutOff(), texts("#filters, #filtered")]"##), json!([[], []]));
    let seen = see(&mut browser, r##"[enter("role", "calendar").length, texts("#filtered")]"##);
    assert_eq!(seen, json!([3, ["Filtered to 3 of 10: role “calendar”."]]));
}

#[test]
fn the_day_map_leads_from_a_minute_to_its_schedules_and_drops_none() {
    let Some(mut browser) = Browser::start("the_day_map_leads_from_a_minute_to_its_schedules_and_drops_none") else {
        return;
    };
    let hazards = String::from_iter((0..24).map(|hour| format!("0 {hour} * * * /bin/job{hour}\n")));
    let templated = "kind: CronJob\nmetadata: {name: a}\nspec: {schedule: '${SCHEDULE}'}\n";
    let project = Project::new()
        .with("crontab", hazards)
        .with("busy/crontab", "17 12 * * * /bin/a\n17 12 * * 1 /bin/b\n2-59/5 * * * * /bin/c\n")
        .with("job.yaml", templated);
    browser.open(&page(&project, &[]), "");
    let seen = see(
        &mut browser,
        r##"{
            scale: texts("#day .scale span"),
            lanes: texts("#day .lane a").slice(0, 3),
            all_lanes: all("#day .lane a").length,
            unplaced: texts("#unplaced a"),
            busiest: click(".minutes a").sort(),
            clicked: ((chart, { left, width } = chart.getBoundingClientRect()) => {
                chart.dispatchEvent(new MouseEvent("click", { clientX: left + width * (737 / 1440) + 2 }));
                return texts("#filtered output");
            })(one("#day .total svg")),
            typed: enter("minute", "05:00"),
        }"##,
    );
    let expected = json!({
        "scale": ["3", "0"],
        "lanes": ["busy/crontab:3", "busy/crontab:1", "busy/crontab:2"],
        "all_lanes": 27,
        "unplaced": ["job.yaml:3"],
        "busiest": ["busy/crontab:1", "busy/crontab:2", "busy/crontab:3"],
        "clicked": ["Filtered to 3 of 28: minute “12:17”."],
        "typed": ["crontab:6"],
    });
    assert_eq!(seen, expected);
}

#[test]
fn the_picture_is_of_the_code_and_its_fix_or_says_what_it_assumes() {
    let Some(mut browser) = Browser::start("the_picture_is_of_the_code_and_its_fix_or_says_what_it_assumes") else {
        return;
    };
    let mut picture = |code: &str, fleet: &str| {
        browser.open(&page(&Project::new().with("a.py", code), &["--fleet", fleet]), "");
        see(&mut browser, r#"texts(".load")[0]"#).as_str().unwrap().to_owned()
    };
    let retry = |delay: &str| {
        format!(
            "import time, requests\ndef get(url, base):\n  for attempt in range(1, 9):\n    try:\n      \
             return requests.get(url)\n    except OSError:\n      time.sleep({delay})\n"
        )
    };
    let (poller, started) = (module(&["poll"]), "With 0–1× the first wait, then 0.85–1.15×");
    for (text, phrases) in [
        (picture(&poller, "9"), ["every 30 s", "peak 9", started]),
        (picture(&poller.replace("30", "2"), "9"), ["every 2 s", "peak 9", "With 0.85–1.15× each wait"]),
        (picture(&retry("attempt ** 2"), "50000"), ["1 s, 4 s, 9 s, 16 s, 25 s.", "peak 50000", "With 0–1× each wait"]),
        (picture(&retry("base ** attempt"), "9"), ["the waits double", "calls in 100 ms", "time since the failure"]),
        (picture(&retry("3"), "200000"), ["every 3 s", "only 100000 of the 200000", "With 0.5–1.5× each wait"]),
    ] {
        assert!(phrases.iter().all(|phrase| text.contains(phrase)), "{phrases:?} in {text}");
        assert!(!text.contains("exact spread is not known"), "{text}");
    }
}

#[test]
fn the_page_says_what_it_covers_and_an_empty_one_says_little_else() {
    let Some(mut browser) = Browser::start("the_page_says_what_it_covers_and_an_empty_one_says_little_else") else {
        return;
    };
    let project = committed(Project::new().with("api/crontab", HOURLY).with("web/a.py", "")).with("audit.html", "");
    let mut heading = |paths: &[&str]| {
        browser.open(&page(&project, paths), "");
        see(&mut browser, r##"texts("#coverage, .lead, #filters, #fleet, .tiles")"##)
    };
    let name = project.root().file_name().unwrap().to_str().unwrap();
    let commit = git(&project, &["log", "--abbrev=12", "--format=at commit %h of %cs"]).trim().to_owned();
    assert_eq!(heading(&[])[0], format!("All of {name}, {commit}"));
    project.write("web/b.py", "");
    let expected = [
        &format!("Only web/ of {name}, {commit}, with uncommitted changes"),
        "No wait or schedule was found in 2 files.",
    ];
    assert_eq!(heading(&["web"]), json!(expected));
}

#[test]
fn priority_targets_and_unread_code_are_shown_and_top_says_what_it_leaves_out() {
    let Some(mut browser) =
        Browser::start("priority_targets_and_unread_code_are_shown_and_top_says_what_it_leaves_out")
    else {
        return;
    };
    let code = "function listen() { const it = new WebSocket('wss://feed.example'); it.onclose = () => setTimeout(listen, 5000); }";
    let project = Project::new().with("agent/a.js", code).with("hub/a.js", code).with("App.kt", "").with(
        "jitterlint.toml",
        "overrides = [{ paths = ['agent'], population = 'many' }, { paths = ['hub'], population = 'one' }]",
    );
    browser.open(&page(&project, &[]), "");
    let seen = see(
        &mut browser,
        r##"[texts("#waits .priority"), texts("#targets summary"), click(".lead a"), texts("#left-out p")]"##,
    );
    let unread = ["Not read, for their language: 1 Kotlin file."];
    assert_eq!(seen, json!([["high priority", "low priority"], ["call feed.example"], ["agent/a.js:1"], unread]));

    browser.open(&page(&project, &["--top", "1"]), "");
    let seen = see(
        &mut browser,
        r##"[shown(), all("#targets .place").length, all("#targets a").length, texts("#top").length]"##,
    );
    assert_eq!(seen, json!([["agent/a.js:1"], 2, 1, 1]));
}

#[test]
fn markup_in_code_and_file_names_stays_text() {
    let Some(mut browser) = Browser::start("markup_in_code_and_file_names_stays_text") else { return };
    let markup = "</pre></script><script>window.ran = 1</script><img src=x onerror=\"window.ran = 1\"> {{ 6 * 7 }}";
    let name = "\"><img src=x onerror='window.ran=1'>.py";
    let code = format!(
        "import time, requests\ndef poll(url):\n  while True:\n    requests.get(url)\n    time.sleep(9)  # {markup}\n"
    );
    let (path, skipped) = (format!("{name}/{name}"), format!("{name}/test_{name}"));
    let project = Project::new().with(&path, code).with(&skipped, "").with(&format!("{name}/bad{name}"), b"\0\xff\0");
    browser.open(&page(&project, &[name]), "");
    let seen = see(
        &mut browser,
        r##"{
            ran: "ran" in window,
            scripts: all("script").length,
            fetching: all("img, link, iframe, [src], [href]:not([href^='#'])").length,
            code: one("#worst .excerpt").textContent,
            place: shown()[0],
            skipped: one("#left-out details li").textContent,
        }"##,
    );
    assert_eq!((&seen["ran"], &seen["scripts"], &seen["fetching"]), (&json!(false), &json!(1), &json!(0)));
    assert!(seen["code"].as_str().unwrap().ends_with(markup), "{seen:#}");
    assert_eq!((&seen["place"], &seen["skipped"]), (&json!(format!("{path}:5")), &json!(skipped)));
}

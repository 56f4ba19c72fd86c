//! The first lengths of a growing wait, which `explain` lists and the audit's page draws.

use crate::support::Project;

/// What `explain` says of the delay on the line that holds `leep(`, after the colon that ends its plain answer.
fn lengths(path: &str, code: &str) -> String {
    let line = code.lines().position(|line| line.contains("leep(")).unwrap() + 1;
    let text = Project::new().with(path, code).run(&["explain", &format!("{path}:{line}")]).stdout;
    let (_, rest) =
        text.split_once("it grows, but alike on every instance").unwrap_or_else(|| panic!("{code}\n{text}"));
    rest.lines().next().unwrap().trim_start_matches(": ").to_owned()
}

fn python(ahead: &str, repetition: &str, handler: &str) -> String {
    let body = "    try:\n      return requests.get(url)\n    except OSError:\n";
    let handler = String::from_iter(handler.lines().map(|line| format!("      {line}\n")));
    let helper = "def gap(n):\n  return 0.5 * 3 ** n\n";
    lengths(
        "a.py",
        &format!("import time, requests\n{helper}def get(url, base):\n  {ahead}\n  {repetition}:\n{body}{handler}"),
    )
}

#[test]
fn a_counter_or_a_running_delay_is_stepped_as_the_code_does() {
    for (ahead, repetition, handler, expected) in [
        ("", "for n in range(1, 9)", "time.sleep(n * n)", "1 s, 4 s, 9 s, 16 s, 25 s"),
        ("", "for n in range(9)", "wait = gap(n)\ntime.sleep(wait)", "500 ms, 1.5 s, 4.5 s, 13.5 s, 40.5 s"),
        ("", "for wait in (1, 5, 30)", "time.sleep(wait)", "1 s, 5 s, 30 s"),
        ("n = 0", "while True", "n += 1\ntime.sleep(2 * n)", "2 s, 4 s, 6 s, 8 s, 10 s"),
        ("wait = 1", "while True", "time.sleep(wait)\nwait = min(wait * 3, 20)", "1 s, 3 s, 9 s, 20 s, 20 s"),
        ("w = 1", "while True", "time.sleep(w)\nw *= 3\nif w > 20:\n  w = 20", "1 s, 3 s, 9 s, 20 s, 20 s"),
    ] {
        assert_eq!(python(ahead, repetition, handler), expected, "{handler}");
    }
}

#[test]
fn nothing_is_listed_where_a_number_or_a_condition_is_not_known() {
    assert_eq!(python("", "for n in range(9)", "time.sleep(base * 2 ** n)"), "");
    assert_eq!(python("w = 1", "while True", "time.sleep(w)\nif url:\n  w *= 2"), "");
    assert_eq!(python("w = 1", "while True", "time.sleep(w)\nfor _ in url:\n  w *= 2"), "");
}

#[test]
fn each_language_is_stepped_alike() {
    let go = "package a\nimport (\"net/http\"; \"time\")\nfunc get(url string) {\n\twait := time.Second\n\tfor {\n\
              \t\tif _, err := http.Get(url); err != nil {\n\t\t\ttime.Sleep(wait)\n\t\t\twait *= 2\n\t\t\tcontinue\n\t\t}\n\
              \t\twait = time.Second\n\t}\n}\n";
    let java = "class A {\n  void get(java.net.URL url) throws Exception {\n    for (int n = 0; n < 9; n++) {\n      \
                try { url.openStream(); return; } catch (java.io.IOException e) {\n        Thread.sleep(1000L << n);\n}}}}\n";
    let javascript = "import { setTimeout as sleep } from 'node:timers/promises';\nasync function get(url) {\n  \
                      for (let n = 0; n < 9; n++) {\n    try { return await fetch(url); } catch {}\n    \
                      await sleep(1000 * Math.pow(2, n));\n}}\n";
    let rust = "fn get(url: &str) {\n    for n in 0..9 {\n        if reqwest::blocking::get(url).is_ok() { return; }\n        \
                std::thread::sleep(std::time::Duration::from_secs(2u64.pow(n)));\n    }\n}\n";
    for (path, code) in [("a.go", go), ("A.java", java), ("a.js", javascript), ("a.rs", rust)] {
        assert_eq!(lengths(path, code), "1 s, 2 s, 4 s, 8 s, 16 s", "{path}");
    }
}

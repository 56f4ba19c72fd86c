//! Safe fixes, unsafe fixes and suggestions: which are applied, and how each format tells them apart.

use crate::samples::{IMPORTS, poller};
use crate::support::Project;

/// `a.py` has a safe fix, `b.py` an unsafe one, and `c.py` a suggestion.
fn one_of_each() -> Project {
    let gated = poller("b").replace("get(url)", "get(url, age=PERIOD)").replace("30", "PERIOD");
    Project::new()
        .with("a/a.py", IMPORTS.to_owned() + &poller("a"))
        .with("b/b.py", format!("{IMPORTS}\nPERIOD = 30\n{gated}"))
        .with("c/c.py", format!("{IMPORTS}\nPAUSE = [30]\n{}", poller("c").replace("30", "*PAUSE")))
}

#[test]
fn unsafe_fixes_are_applied_only_on_request_and_say_what_to_check() {
    let project = one_of_each();
    let diff = project.run(&["--diff"]);
    assert!(diff.stdout.contains("a/a.py") && !diff.stdout.contains("b/b.py"));
    assert!(diff.stderr.contains("--unsafe-fixes adds 1"), "{}", diff.stderr);
    assert_eq!(project.findings(&["--fix"]), ["b/b.py:11 fixed-interval", "c/c.py:11 fixed-interval"]);

    let output = project.run(&["--fix", "--unsafe-fixes", "--quiet"]);
    assert!(output.stderr.contains("check that `age=PERIOD` on line 10"), "{}", output.stderr);
    assert_eq!(project.findings(&[]), ["c/c.py:11 fixed-interval"]);
}

#[test]
fn the_fix_of_an_assigned_option_shows_the_whole_assignment() {
    let source = "import Redis from 'ioredis';\nconst options = {};\noptions.retryStrategy = () => 2000;\n";
    let text = Project::new().with("cache.js", source).run(&[]).stdout;
    assert!(text.contains("options.retryStrategy = () => 2000 * (0.5 + Math.random())"), "{text}");
}

#[test]
fn every_format_tells_the_grades_apart() {
    let project = one_of_each();
    for format in ["pretty", "concise", "github", "gitlab", "sarif"] {
        let text = project.run(&["--format", format]).stdout;
        let places = ["(safe fix)", "(unsafe fix)", "(suggestion)"].map(|grade| text.find(grade));
        assert!(places[0].is_some() && places.is_sorted(), "{text}");
    }
    for (flags, applicable) in [(&[][..], [true, false, false]), (&["--unsafe-fixes"], [true, true, false])] {
        let report = project.report(flags);
        for (at, safety) in ["safe", "unsafe", "suggestion"].into_iter().enumerate() {
            assert_eq!(report["findings"][at]["fix"]["safety"], safety);
            assert_eq!(report["findings"][at]["fix"]["applicable"], applicable[at]);
        }
    }
    assert!(project.run(&[]).stderr.contains("--fix can fix 1 safely; --diff shows how. --unsafe-fixes adds 1"));
}

fn only_fix(project: &Project) -> serde_json::Value {
    let report = project.report(&[]);
    let [finding] = &report["findings"].as_array().unwrap()[..] else { panic!("{report}") };
    finding["fix"].clone()
}

#[test]
fn a_test_that_mocks_the_sleep_is_named_and_blocks_the_fix_only_if_it_can_see_the_length() {
    for (assertion, safety) in [("assert_called_once()", "safe"), ("assert_called_with(30)", "unsafe")] {
        let test = format!(
            "import app\n\n@patch('time.sleep')\ndef test_poll(sleep):\n    app.poll('')\n    sleep.{assertion}\n"
        );
        let project =
            Project::new().with("app.py", IMPORTS.to_owned() + &poller("poll")).with("tests/test_app.py", test);
        let fix = only_fix(&project);
        assert!(fix["safety"] == safety && fix.to_string().contains("tests/test_app.py"), "{fix}");
    }
}

#[test]
fn a_comment_that_names_a_schedules_old_time_is_updated_or_pointed_out() {
    let project = |comment: &str| Project::new().with("crontab", format!("# {comment}\n0 0 * * * /usr/bin/report\n"));
    for (before, after) in [("runs at midnight", "runs at 00:MM"), ("00:00 UTC, 4 PM PST", "00:MM UTC, 4:MM PM PST")] {
        let project = project(before);
        assert!(project.run(&["--fix"]).stderr.contains("the comment on line 1 names the old time"));
        let fixed = project.read("crontab");
        let minute: u8 = fixed.lines().nth(1).unwrap().split(' ').next().unwrap().parse().unwrap();
        assert_eq!(fixed.lines().next().unwrap(), format!("# {}", after.replace("MM", &format!("{minute:02}"))));
    }
    for comment in ["on the hour", "5:30 in Delhi", "must run at midnight"] {
        let fix = only_fix(&project(comment));
        assert!(fix["safety"] == "unsafe" && fix["doubt"].as_str().unwrap().contains("comment on line 1"), "{fix}");
    }
}

#[test]
fn a_log_line_that_spells_the_delay_out_stays_true() {
    let retry = "    for _ in range(3):\n        try:\n            return requests.get(url)\n        except OSError:\n";
    let source =
        format!("{IMPORTS}\ndef load(url):\n{retry}            print('retrying in 4 s')\n            time.sleep(4)\n");
    let project = Project::new().with("a.py", source);
    project.run(&["--fix"]);
    assert!(project.read("a.py").contains("in about 4 s')\n            time.sleep(random.uniform(2, 6))"));
}

#[test]
fn a_bound_in_a_neighbouring_file_picks_the_side() {
    let project = Project::new().with("a.py", IMPORTS.to_owned() + &poller("poll"));
    for (setting, range) in [("WatchdogSec=32", "25.5 s to 30 s"), ("cooldown: 28s", "30 s to 34.5 s")] {
        project.write("limits.conf", setting);
        let fix = only_fix(&project);
        assert!(fix["safety"] == "safe" && fix["description"].as_str().unwrap().contains(range), "{fix}");
    }
}

#[test]
fn what_cannot_be_run_here_is_graded_unsafe_for_its_reason() {
    let job = |minute, body| {
        format!("@clock.scheduled_job('cron', hour=4, minute={minute})\ndef at_{minute}():\n    {body}\n")
    };
    let jobs = "import time, requests\nfrom apscheduler.schedulers.blocking import BlockingScheduler\nclock = BlockingScheduler()\n";
    let branded = "type Ms = number & { unit: 'ms' };\nconst sleep = (ms: Ms) => new Promise((go) => setTimeout(go, ms));\n\
        export async function poll() {\n  while (true) {\n    await fetch('https://shop.example');\n    await sleep(4000 as Ms);\n  }\n}\n";
    let hurried = "import pRetry from 'p-retry';\nconst load = () => pRetry(() => fetch('https://shop.example'), { retries: 3 });\n\
        export const page = () => withTimeout(load(), 8000);\n";
    let cases = [
        ("a.py", jobs.to_owned() + &job(0, "requests.get(URL, time.time())"), "the minute at which it starts"),
        ("a.py", jobs.to_owned() + &job(0, "requests.get(URL)") + &job(5, "requests.post(URL)"), "the job on line 7"),
        ("a.ts", branded.to_owned(), "a product still has the type"),
        ("a.js", hurried.to_owned(), "the library's jitter stays clear of"),
    ];
    for (path, source, reason) in cases {
        let fix = only_fix(&Project::new().with(path, source));
        assert!(fix["safety"] == "unsafe" && fix["doubt"].as_str().unwrap().contains(reason), "{fix}");
    }
}

/// Starts a run, and interrupts it as soon as `folder` holds a temporary file.
#[cfg(unix)]
fn interrupt(command: &mut std::process::Command, folder: &std::path::Path) {
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Command, Stdio};

    let is_temporary = |name: &str| name.starts_with(".jitterlint") || name.starts_with(".tmp");
    let names = || std::fs::read_dir(folder).unwrap().flatten().map(|it| it.file_name().into_string().unwrap());
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    while !names().any(|name| is_temporary(&name)) && child.try_wait().unwrap().is_none() {}
    if child.try_wait().unwrap().is_none() {
        Command::new("sh").args(["-c", &format!("kill -TERM {}", child.id())]).status().unwrap();
    }
    let status = child.wait().unwrap();
    // On a busy machine the run may be over before the signal comes.
    assert!(status.signal() == Some(15) || status.success(), "{status}");
    assert_eq!(names().find(|name| is_temporary(name)), None);
}

#[test]
#[cfg(unix)]
fn an_interrupt_leaves_no_temporary_file() {
    use crate::samples::{HOURLY, committed};
    use crate::support::{BINARY, has_tool};

    let jobs = || (0..300).fold(Project::new(), |project, at| project.with(&format!("job{at}.cron"), HOURLY));
    let project = jobs();
    assert_eq!(project.findings(&[]).len(), 300);
    interrupt(project.command(BINARY).arg("--fix"), project.root());
    assert!(matches!(project.findings(&[]).len(), 0 | 300));
    if has_tool("git", "an_interrupt_leaves_no_temporary_file") {
        let (project, scratch) = (committed(jobs()), Project::new());
        interrupt(project.command(BINARY).args(["--since", "main"]).env("TMPDIR", scratch.root()), scratch.root());
    }
}

#[test]
fn a_schedule_in_a_generated_file_is_not_moved_unasked() {
    let fix = only_fix(&Project::new().with("crontab", "# Generated by: make cron\n\n0 0 * * * /usr/bin/report\n"));
    assert!(fix["safety"] == "unsafe" && fix["doubt"].as_str().unwrap().contains("line 1 says that it is generated"));
}

#[test]
fn a_switch_whose_jitter_comes_after_the_cap_is_unsafe() {
    for (delay, safety) in [("withDelay(FIRST)", "safe"), ("withBackoff(FIRST, MOST)", "unsafe")] {
        let class = format!(
            "import dev.failsafe.RetryPolicy;\n\nclass Feed {{\n    Object policy = RetryPolicy.builder().{delay}.build();\n}}\n"
        );
        assert_eq!(only_fix(&Project::new().with("Feed.java", class))["safety"], safety, "{delay}");
    }
}

#[test]
fn a_delay_that_another_wait_takes_through_two_variables_is_still_safe_to_spread() {
    let other = "\ndef rest():\n    base = PERIOD * 1\n    drawn = base * random.random()\n    time.sleep(drawn)\n";
    let text = format!("import random\n{IMPORTS}\nPERIOD = 30\n{}{other}", poller("poll").replace("30", "PERIOD"));
    assert_eq!(only_fix(&Project::new().with("a.py", text))["safety"], "safe");
}

const JAVA_RETRY: &str = "import java.net.URL;

class Feed {
    Object load(URL url) throws Exception {
        for (int round = 0; round < 3; round++) {
            try {
                return url.openStream();
            } catch (java.io.IOException e) {
                Thread.sleep(25_000);
            }
        }
        return null;
    }
}
";

const RUST_RETRY: &str = "pub async fn load(url: &str) {
    for _ in 0..3 {
        if reqwest::get(url).await.is_ok() {
            return;
        }
        tokio::time::sleep(Duration::from_secs(2)).await;
    }
}
";

fn rust_crate(head: &str, lints: &str) -> Project {
    Project::new()
        .with("Cargo.toml", format!("[package]\nedition = \"2021\"\n[dependencies]\nrand = \"0.8\"\n{lints}"))
        .with("src/lib.rs", format!("{head}\nuse std::time::Duration;\n\n{RUST_RETRY}"))
}

#[test]
fn a_build_setting_that_a_draw_would_break_makes_the_fix_unsafe() {
    for (path, setting, safety) in [
        ("pom.xml", "<maven.compiler.release>6</maven.compiler.release>", "unsafe"),
        ("pom.xml", "<maven.compiler.release>16</maven.compiler.release>", "safe"),
        ("build.gradle", "targetCompatibility = JavaVersion.VERSION_1_6", "unsafe"),
        ("build.gradle", "minSdkVersion 19", "unsafe"),
        ("build.gradle", "minSdkVersion 21", "safe"),
    ] {
        let project = Project::new().with("src/main/java/Feed.java", JAVA_RETRY).with(path, setting);
        assert_eq!(only_fix(&project)["safety"], safety, "{setting}");
    }
    assert_eq!(only_fix(&rust_crate("#![forbid(clippy::float_arithmetic)]", ""))["safety"], "unsafe");
    assert_eq!(only_fix(&rust_crate("", "[lints.clippy]\nfloat_arithmetic = \"deny\"\n"))["safety"], "unsafe");
    assert_eq!(only_fix(&rust_crate("#![allow(clippy::float_arithmetic)]", ""))["safety"], "safe");
}

#[test]
fn an_imported_draw_is_called_by_its_bare_name_and_a_manifest_bounds_nothing() {
    let code = only_fix(&rust_crate("use rand::random;", ""))["code"].to_string();
    assert!(code.contains("(0.5 + random::<f64>())"), "{code}");
}

#[test]
fn a_retry_gets_no_longer_where_a_caller_holds_something_that_runs_out() {
    for (held, range) in [
        (r#"settings.put("max.poll.interval.ms", "60000");"#, "17.5 s to 25 s"),
        (r#"redis.set(key, "1", "PX", 90_000);"#, "17.5 s to 25 s"),
        (r#"settings.put("page.size", "100");"#, "12.5 s to 37.5 s"),
    ] {
        let caller =
            format!("class Job {{\n    void run(Feed feed) {{\n        {held}\n        feed.load(url);\n    }}\n}}\n");
        let fix = only_fix(&Project::new().with("Feed.java", JAVA_RETRY).with("Job.java", caller));
        assert!(fix["description"].as_str().unwrap().ends_with(range), "{held}: {fix}");
    }
}

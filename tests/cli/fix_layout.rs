//! Edited lines that grow too long. Each expected text is one that the language's formatter leaves as it is.

use crate::support::Project;

#[track_caller]
fn assert_fixed(project: Project, path: &str, template: &str, before: &str, after: &str) {
    let project = project.with(path, template.replace("WAIT", before));
    let output = project.run(&["--fix"]);
    assert_eq!(project.read(path), template.replace("WAIT", after), "{}", output.stderr);
}

const PYTHON: &str = "import random\nimport time\n\nimport requests\n\n\ndef load(url, seconds_between_attempts):\n    \
    for _ in range(3):\n        try:\n            return requests.get(url)\n        except OSError:\n            WAIT\n";

#[test]
fn python_breaks_the_call_at_the_width_that_ruff_is_given() {
    let (before, product) =
        ("time.sleep(seconds_between_attempts)", "seconds_between_attempts * random.uniform(0.5, 1.5)");
    assert_fixed(Project::new(), "a.py", PYTHON, before, &format!("time.sleep({product})"));
    let narrow = Project::new().with("pyproject.toml", "[tool.ruff]\nline-length = 70\n");
    assert_fixed(narrow, "a.py", PYTHON, before, &format!("time.sleep(\n                {product}\n            )"));
}

#[test]
fn a_linter_that_distrusts_random_numbers_is_told_what_they_are_for() {
    let strict = Project::new().with("ruff.toml", "[lint]\nselect = [\"E\", \"S\"]\n");
    assert_fixed(strict, "a.py", PYTHON, "time.sleep(2)", "time.sleep(random.uniform(1, 3))  # noqa: S311");
}

#[test]
fn javascript_draws_above_a_callback_so_that_prettier_keeps_its_shape() {
    let timer = |period| format!("return setInterval(() => {{\n    fetch(url);\n  }}, {period});");
    let after = format!(
        "const jitteredInterval =\n    millisecondsBetweenTwoRounds * (0.85 + Math.random() * 0.3);\n  {}",
        timer("jitteredInterval")
    );
    let template = "export function poll(url, millisecondsBetweenTwoRounds) {\n  WAIT\n}\n";
    assert_fixed(
        Project::new().with(".prettierrc", "{}"),
        "a.js",
        template,
        &timer("millisecondsBetweenTwoRounds"),
        &after,
    );
}

#[test]
fn rust_breaks_a_long_chain() {
    let project = Project::new().with("Cargo.toml", "[package]\nname = \"shop\"\n\n[dependencies]\nrand = \"0.9\"\n");
    let template = "fn load(url: &str, settings: &Settings) {\n    for _ in 0..3 {\n        \
        if ureq::get(url).call().is_ok() {\n            return;\n        }\n        WAIT\n    }\n}\n";
    let after = "let jittered_delay = settings\n            .upstream\n            .pause_between_attempts\n            \
        .mul_f64(rand::random_range(0.5..1.5));\n        std::thread::sleep(jittered_delay);";
    assert_fixed(
        project,
        "src/lib.rs",
        template,
        "std::thread::sleep(settings.upstream.pause_between_attempts);",
        after,
    );
}

#[test]
fn java_draws_a_first_delay_in_a_unit_that_is_fine_enough() {
    let template = "import java.sql.Connection;\nimport java.util.concurrent.*;\n\nclass A {\n  \
        void start(ScheduledExecutorService pool, Connection database, int gap) {\n    WAIT\n  }\n}\n";
    let call = |rest| format!("pool.scheduleAtFixedRate(() -> database.commit(), {rest});");
    let after = format!(
        "long periodMillis = TimeUnit.MINUTES.toMillis(gap);\n    \
         long firstDelay = ThreadLocalRandom.current().nextLong(periodMillis);\n    {}",
        call("firstDelay, periodMillis,\n        TimeUnit.MILLISECONDS")
    );
    assert_fixed(Project::new(), "A.java", template, &call("gap, gap, TimeUnit.MINUTES"), &after);
}

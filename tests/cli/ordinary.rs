//! However a source file was saved, it gives the clean file's finding, at the right line and column.

use crate::programs::{ALL, JAVA, PYTHON, Program, RUST, TYPESCRIPT};
use crate::support::Project;

/// Asserts that the file's one finding starts at the wait, and returns its problems.
#[track_caller]
fn problems_beside_the_finding(path: &str, content: impl AsRef<[u8]>) -> Vec<String> {
    let text = String::from_utf8_lossy(content.as_ref()).replace('\u{feff}', "");
    let calls = ["time.sleep(", "time.Sleep(", "thread::sleep(", "Thread.sleep(", "setTimeout("];
    let before = calls.iter().find_map(|call| text.split_once(call)).unwrap().0;
    let (line, column) = (before.split('\n').count(), before.rsplit('\n').next().unwrap().chars().count() + 1);

    let report = Project::new().with(path, content).report(&["--min-severity", "note"]);
    let findings = report["findings"].as_array().unwrap().iter();
    let found: Vec<_> = findings.map(|it| format!("{}:{} {}", it["line"], it["column"], it["rule"])).collect();
    assert_eq!(found, [format!("{line}:{column} \"fixed-interval\"")], "{path}: {}", report["problems"]);
    report["problems"].as_array().unwrap().iter().map(|it| it["message"].as_str().unwrap().to_owned()).collect()
}

#[track_caller]
fn assert_clean(path: &str, content: impl AsRef<[u8]>) {
    assert_eq!(problems_beside_the_finding(path, content), [""; 0], "{path}");
}

fn assert_clean_when_saved(save: impl Fn(String) -> String) {
    for program in ALL {
        assert_clean(program.path, save(program.after("")));
    }
}

#[test]
fn crlf() {
    assert_clean_when_saved(|text| text.replace('\n', "\r\n"));
}

#[test]
fn a_bom() {
    assert_clean_when_saved(|text| format!("\u{feff}{text}"));
    assert_clean(TYPESCRIPT.path, format!("\u{feff}{}", TYPESCRIPT.after("").replace('\n', " ")));
}

#[test]
fn tabs() {
    assert_clean_when_saved(|text| text.replace("    ", "\t"));
}

#[test]
fn other_alphabets_ahead_of_the_wait() {
    assert_clean_when_saved(|text| text.replace("label", "größe 📦 一つ").replace("url", "адрес"));
}

#[test]
fn no_final_newline() {
    assert_clean_when_saved(|text| text.trim_end().to_owned());
}

fn with_a_latin1_comment(program: &Program) -> Vec<u8> {
    let text = program.after(&format!("{} caf\0", program.comment));
    text.bytes().map(|byte| if byte == 0 { 0xe9 } else { byte }).collect()
}

#[test]
fn a_stray_latin1_byte() {
    for program in ALL {
        assert_clean(program.path, with_a_latin1_comment(program));
    }
}

#[test]
fn a_fix_keeps_a_stray_latin1_byte() {
    for program in [&JAVA, &PYTHON, &TYPESCRIPT] {
        let project = Project::new().with(program.path, with_a_latin1_comment(program));
        assert_eq!(project.run(&["--fix"]).code, 0, "{}", program.path);
        let fixed = std::fs::read(project.path(program.path)).unwrap();
        assert!(fixed.windows(5).any(|bytes| bytes == b"caf\xe9\n"), "{}", program.path);
    }
}

#[test]
fn a_script_with_a_shebang_and_no_extension() {
    for (interpreter, program) in [("python3", &PYTHON), ("node", &TYPESCRIPT), ("-S cargo -Zscript", &RUST)] {
        assert_clean("bin/agent", format!("#!/usr/bin/env {interpreter}\n{}", program.after("")));
    }
}

#[test]
fn a_syntax_error_in_another_function() {
    for program in ALL {
        let text = program.after(&program.function("unfinished", "a = = 1;"));
        let problems = problems_beside_the_finding(program.path, text);
        assert!(problems.iter().all(|problem| problem.contains("syntax error")), "{problems:?}");
    }
}

#[test]
fn the_scripts_of_a_component_among_other_markup() {
    let script = TYPESCRIPT.after("const row = <b>a</b>;");
    let markup = "<!-- <script>( --><script-editor>é (</script-editor><script src='a.js' />\n\
                  <script type=\"application/ld+json\">{\"a\": 1, \"b\": 2}</script>\n";
    assert_clean(
        "App.vue",
        format!("<script lang=\"tsx\">{script}</script>\n<style>\n/* see <script setup> above */\n</style>"),
    );
    assert_clean("App.vue", format!("{markup}<script setup lang=\"tsx\" generic=\"T extends A<B>\">{script}</script>"));
}

#[test]
fn constants_that_a_rust_macro_declares() {
    for declaration in [
        "lazy_static! { pub static ref PAUSE: u64 = 30_000; }",
        "cfg_if::cfg_if! { if #[cfg(unix)] { const PAUSE: u64 = 30_000; } }",
    ] {
        let project = Project::new().with(RUST.path, RUST.text(declaration, "*PAUSE"));
        assert_eq!(project.run(&["audit", "--format", "json"]).json()["waits"][0]["seconds"], 30.0, "{declaration}");
    }
}

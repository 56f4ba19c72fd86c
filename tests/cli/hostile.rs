//! No file ends the run. Each of these holds a wait, so that it is parsed, and lies beside a file with a finding.

use serde_json::Value;

use crate::programs::{ALL, GO, JAVA, PYTHON, Program, RUST, TYPESCRIPT};
use crate::support::Project;

const LONG: usize = 100_000;
const TOO_DEEP: &str = "levels deep";
const BYSTANDER: &str = "bystander.py";

fn beside_a_finding() -> Project {
    Project::new().with(BYSTANDER, PYTHON.after(""))
}

/// The report, once the run is seen to have ended in order and to have kept the other file's finding.
fn survived(project: &Project) -> Value {
    let output = project.run(&["--format", "json"]);
    assert_eq!(output.code, 1, "{}", output.stderr);
    let report = output.json();
    assert!(has_finding(&report, BYSTANDER));
    report
}

fn has_finding(report: &Value, path: &str) -> bool {
    report["findings"].as_array().unwrap().iter().any(|finding| finding["path"] == path)
}

fn problem<'r>(report: &'r Value, path: &str) -> Option<&'r str> {
    report["problems"].as_array().unwrap().iter().find(|problem| problem["path"] == path)?["message"].as_str()
}

#[track_caller]
fn assert_listed(path: &str, content: impl AsRef<[u8]>, cause: &str) {
    let report = survived(&beside_a_finding().with(path, content));
    let listed = problem(&report, path);
    assert!(listed.is_some_and(|message| message.contains(cause)), "{path}: {listed:?}");
    assert!(!has_finding(&report, path), "{path}");
}

#[track_caller]
fn assert_linted(path: &str, content: impl AsRef<[u8]>) {
    let report = survived(&beside_a_finding().with(path, content));
    assert_eq!((problem(&report, path), has_finding(&report, path)), (None, true), "{path}");
}

fn assert_delay_is_too_deep(delay: impl Fn(&Program) -> String) {
    for program in ALL {
        assert_listed(program.path, program.text("", &delay(program)), TOO_DEEP);
    }
}

#[test]
fn nested_brackets() {
    assert_delay_is_too_deep(|_| format!("{}1{}", "(".repeat(LONG), ")".repeat(LONG)));
}

#[test]
fn brackets_that_never_close() {
    for program in ALL {
        assert_listed(program.path, program.text("", &"(".repeat(1_000)), "syntax error");
    }
}

#[test]
fn a_chain_of_negations() {
    assert_delay_is_too_deep(|program| if program.is_python() { "~" } else { "!" }.repeat(LONG) + "a");
}

#[test]
fn a_chain_of_sums() {
    assert_delay_is_too_deep(|_| "a+".repeat(LONG) + "a");
}

#[test]
fn a_chain_of_calls() {
    assert_delay_is_too_deep(|_| format!("a{}", ".b()".repeat(LONG)));
}

#[test]
fn a_chain_of_branches() {
    // Each link is many tokens, and a tenth as many are still far past the limit.
    let links = LONG / 10;
    for program in [&GO, &JAVA, &RUST, &TYPESCRIPT] {
        let chain = program.function("choose", &("if (a) {} else ".repeat(links) + "{}"));
        assert_listed(program.path, program.after(&chain), TOO_DEEP);
    }
    // Python's are a flat list.
    assert_linted(PYTHON.path, PYTHON.after(&format!("if a: pass\n{}", "elif a: pass\n".repeat(links))));
}

#[test]
fn nesting_just_inside_the_limit_fits_the_stack() {
    for program in ALL {
        let nest = format!("{}1{}", "(".repeat(2_000), ")".repeat(2_000));
        let chain = "1+".repeat(2_000) + "1";
        assert_linted(program.path, program.after(&(program.constant("A", &nest) + &program.constant("B", &chain))));
    }
    let items = "fn a() {".repeat(800) + &"}".repeat(800);
    assert_linted(RUST.path, RUST.after(&format!("{items} type A = {}u8;", "&".repeat(4_000))));
}

#[test]
fn hundreds_of_indents_however_they_are_written() {
    let indents: [fn(usize) -> String; 3] = [
        |level| " ".repeat(level),
        |level| " \\\n".repeat(level),
        |level| " ".repeat(600 - level) + "\x0c" + &" ".repeat(level),
    ];
    for indent in indents {
        let nest: String = (0..600).map(|level| indent(level) + "if a:\n").collect();
        assert_linted(PYTHON.path, PYTHON.after(&format!("{nest}{}'text'", indent(600))));
    }
}

#[test]
fn a_long_run_of_comments_in_a_block() {
    let commented = |program: &Program| {
        let comments = format!("    {} remark\n", program.comment).repeat(40_000);
        program.after(&program.function("noted", &format!("a();\n{comments}    b();")))
    };
    for program in ALL {
        assert_linted(program.path, commented(program));
    }
}

#[test]
fn a_huge_bundle() {
    assert_listed("app.js", TYPESCRIPT.after("") + &"var a=function(){};".repeat(2_700_000), "larger than the limit");
}

#[test]
fn random_punctuation() {
    let mut random = fastrand::Rng::with_seed(1);
    let noise: String =
        (0..1 << 20).map(|_| random.choice(b"(){}[]<>,;.=+-*!&|?:a ").map(|&it| it as char).unwrap()).collect();
    for program in ALL {
        let report = survived(&beside_a_finding().with(program.path, program.after(&noise)));
        assert!(problem(&report, program.path).is_some(), "{}", program.path);
    }
}

#[test]
fn brackets_that_must_each_be_read_twice() {
    let defaults = "(a = ".repeat(60) + "1" + &")".repeat(60);
    assert_listed(TYPESCRIPT.path, TYPESCRIPT.text("", &defaults), "more work to parse");
}

/// Each opening leads round another cycle of a grammar, and none may overflow the stack.
#[test]
fn every_kind_of_nesting() {
    let openings: [(&Program, &str); 5] = [
        (&GO, "f(|[]|func(){|T{|a[|*|func(a |struct{a |if func(){|switch{case a:|a:"),
        (&JAVA, "f(|@A((|@A(|a->|new A(){int a=|new A<|(A)|a?b:|a=|switch(a){case b->|new int[]{"),
        (&PYTHON, "f(|[|{a:|lambda a=|not |a if b else |a**|await |f'{|a[|[a for a in |yield "),
        (
            &RUST,
            "return |return -|&mut |V::<|a = |move |_| |a as fn()->|if |{use a::{|m!(|a as <|match a{(|a as &dyn A<B:|a..",
        ),
        (&TYPESCRIPT, "f(|[|{a:|a=>|`${|new |a as A<|class extends |@|function(a=|function({a:|a?b:|<A>|a**"),
    ];
    let (mut project, mut paths) = (beside_a_finding(), Vec::new());
    for (program, openings) in openings {
        for opening in openings.replace("|_|", "¦_¦").split('|') {
            let closing = String::from_iter(opening.matches('{').map(|_| '}'));
            let nest = opening.replace('¦', "|").repeat(LONG / 5) + &closing.repeat(LONG / 5);
            paths.push(format!("{}/{}", paths.len(), program.path));
            project = project.with(&paths[paths.len() - 1], program.text("", &nest));
        }
    }
    let report = survived(&project.with("page.jsx", format!("setInterval(a, {}", "<a b={<a>".repeat(LONG / 5))));
    for path in paths.iter().map(String::as_str).chain(["page.jsx"]) {
        assert!(problem(&report, path).is_none_or(|message| !message.contains("bug")), "{path}");
    }
}

#[test]
fn fields_that_are_each_written_from_all_the_others() {
    let writes = String::from_iter((0..40).map(|n| format!("  m{n}() {{ this.gap += this.gap; this.gap *= 2; }}\n")));
    let class = format!("class A {{\n{writes}  run() {{ setInterval(() => fetch(url), this.gap); }}\n}}");
    assert_eq!(problem(&survived(&beside_a_finding().with("a.js", class)), "a.js"), None);
}

#[test]
fn constants_that_each_use_the_last_twice() {
    for program in ALL {
        let doubled = (0..5_000).map(|n| program.constant(&format!("C{}", n + 1), &format!("C{n} + C{n}")));
        let constants = program.constant("C0", "1") + &doubled.collect::<String>();
        assert_listed(program.path, program.text(&constants, "C5000"), "is defined through more than");
    }
}

#[test]
fn many_names_that_share_a_long_type_or_path() {
    let names = (0..10_000).map(|n| format!("a{n}")).collect::<Vec<_>>().join(",");
    assert_linted(GO.path, GO.after(&format!("var {names} {}int", "[]".repeat(2_000))));
    assert_linted(JAVA.path, JAVA.after(&format!("Row<{names}> {names};")));
    assert_linted(RUST.path, RUST.after(&format!("use {}{{{names}}};", "a::".repeat(1_000))));
}

#[test]
fn macros_inside_macros() {
    assert_linted(RUST.path, RUST.after(&RUST.constant("A", &("m!(".repeat(900) + &")".repeat(900)))));
}

#[test]
fn a_cycle_of_calls_leaves_the_delay_unreported() {
    for program in ALL {
        let cycle = program.function("ping", "return pong();") + &program.function("pong", "return ping();");
        let report = survived(&beside_a_finding().with(program.path, program.text(&cycle, "ping()")));
        assert!(!has_finding(&report, program.path), "{}", program.path);
    }
}

#[test]
fn a_cycle_of_imports_leaves_the_delay_unreported() {
    let project = beside_a_finding()
        .with(PYTHON.path, PYTHON.text("from other import pause", "pause()"))
        .with("other.py", "from app import pause\nfrom other import *\n")
        .with(TYPESCRIPT.path, TYPESCRIPT.text("import { pause } from './other';\nexport * from './other';", "pause()"))
        .with("other.ts", "export * from './app';\n")
        .with("src/lib.rs", RUST.text("mod other;\npub use other::*;", "pause()"))
        .with("src/other.rs", "pub use crate::pause;\n");
    assert_eq!(survived(&project)["findings"].as_array().unwrap().len(), 1);
}

#[test]
fn binary_bytes() {
    for program in ALL {
        assert_listed(program.path, [program.after("").into_bytes(), (0..=255).collect()].concat(), "binary");
    }
}

#[test]
fn lines_that_end_in_cr_alone() {
    for program in ALL {
        assert_listed(program.path, program.after("").replace('\n', "\r"), "CR alone");
    }
}

#[test]
fn merge_conflict_markers() {
    for program in ALL {
        let conflict = program.after("<<<<<<< HEAD\n=======\n>>>>>>> topic");
        assert_listed(program.path, conflict, "unresolved merge conflict");
    }
    assert_linted(PYTHON.path, PYTHON.after(&format!("#{}", " <<<<<<< >>>>>>> ".repeat(LONG))));
}

#[test]
fn script_tags_that_never_close() {
    let page = format!("<script>{}</script>{}", TYPESCRIPT.after(""), "<script '<!---->'".repeat(20_000));
    let report = survived(&beside_a_finding().with("App.vue", page));
    assert_eq!(problem(&report, "App.vue"), None);
}

#[cfg(unix)]
mod unix {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn loops_of_links_are_not_followed() {
        let project = beside_a_finding();
        symlink(".", project.path("again")).unwrap();
        symlink("a.py", project.path("b.py")).unwrap();
        symlink("b.py", project.path("a.py")).unwrap();
        assert_eq!(survived(&project)["summary"]["files"], 1);
    }

    #[test]
    fn a_fifo_is_not_opened() {
        let project = beside_a_finding().with("user.py", PYTHON.text("from pipe import pause", "pause()"));
        assert!(project.command("mkfifo").args(["pipe.py", "script"]).status().unwrap().success());
        assert_eq!(problem(&survived(&project), "pipe.py"), Some("is not a regular file"));
    }

    #[test]
    fn an_unreadable_file_is_listed() {
        let project = beside_a_finding().with(PYTHON.path, PYTHON.after(""));
        fs::set_permissions(project.path(PYTHON.path), Permissions::from_mode(0o000)).unwrap();
        // Root may read anything, and must then get the finding.
        let is_readable = fs::read(project.path(PYTHON.path)).is_ok();
        let report = survived(&project);
        assert_eq!(has_finding(&report, PYTHON.path), is_readable);
        assert_eq!(problem(&report, PYTHON.path), (!is_readable).then_some("cannot be read: permission denied"));
    }

    /// Other systems refuse to make such a file.
    #[cfg(target_os = "linux")]
    #[test]
    fn a_name_that_is_not_utf8_is_linted() {
        use std::os::unix::ffi::OsStrExt;

        let project = beside_a_finding();
        fs::write(project.root().join(std::ffi::OsStr::from_bytes(b"caf\xe9.py")), PYTHON.after("")).unwrap();
        assert!(has_finding(&survived(&project), "caf\u{fffd}.py"));
    }
}

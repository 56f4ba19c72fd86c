//! Valid code is read whole, however new or rare its syntax. Broken code is a problem, and the rest is still read.

use crate::programs::{ALL, GO, JAVA, PYTHON, Program, RUST, TYPESCRIPT};
use crate::support::Project;

/// Puts each declaration ahead of the wait in a file of its own, and lists those that cost the finding or raise a problem.
fn misread<'d>(program: &Program, name: &str, declarations: &[&'d str]) -> Vec<&'d str> {
    let project = Project::new();
    for (number, declaration) in declarations.iter().enumerate() {
        project.write(&format!("{number}/{name}"), program.after(declaration));
    }
    let report = project.report(&["--min-severity", "note"]);
    let is_listed = |list: &str, number: usize| {
        report[list].as_array().unwrap().iter().any(|item| item["path"] == format!("{number}/{name}"))
    };
    let failed = (0..declarations.len()).filter(|&it| is_listed("problems", it) || !is_listed("findings", it));
    failed.map(|number| declarations[number]).collect()
}

#[track_caller]
fn assert_read(program: &Program, name: &str, declarations: &[&str]) {
    assert_eq!(misread(program, name, declarations), [""; 0]);
}

#[test]
fn go() {
    let declarations = [
        "var p = new(max(1, 2) + 3)",
        "type Set[T comparable, U ~int | ~string] = map[T]U",
        "func (s *Set[T]) Map[U any](f func(T) U, rest ...chan<- U) (out []U, err error) { return }",
        "func f() { for range 3 {}; for i := range (T{1}).all {}; if a := (T{}); a == b {} }",
        "func f() { switch v := a.(type) { case nil, *T, []int: fallthrough; default: } }",
        "func f() { again: select { case a, ok := <-c: goto again; case c <- 1: }; a &^= b[1:2:3] }",
        "var a = [...]struct{ A int `json:\"a\"` }{0: {1}, {A: 0x1p-2}}",
        "var a, b = ([]byte)(\"'\"), (<-chan int)(nil)",
    ];
    assert_read(&GO, "a.go", &declarations);
}

#[test]
fn java() {
    let declarations = [
        "sealed interface A permits B {} non-sealed class B implements A {} record C<T>(T a, int... b) { C {} }",
        "int f(Object o) { return switch (o) { case P(int a, var b) when a > 1 -> 1; case null, default -> { yield 2; } }; }",
        "String a = \"\"\"\n  a \"quoted\" \\\"\"\" line\n  \"\"\";",
        "void f() { outer.new Inner().run(); Supplier<List<int[]>> a = ArrayList<int[]>::new; b = (A & B) () -> {}; }",
        "enum A { B(1) { void f() {} }, C; A() {} } @interface D { int[] a() default {1, 2,}; }",
        "<T extends A<? super T>> @Nullable T f(@B(c = {@D}) final Map<A, List<T>>[] a) throws E { return a < b ? c >> 2 : null; }",
        "void f() { try (var a = g(); b) {} catch (A | B _) {} for (int i = 0, j[] = {}; ; i++, j--) {} }",
    ];
    assert_read(&JAVA, "App.java", &declarations);
}

#[test]
fn python() {
    let declarations = [
        "type Pair[T = int, *Ts, **P] = tuple[T, *Ts]\ndef f[T: (int, str)](a, /, *b: *Ts, c=1, **d) -> T: ...",
        "a = f\"{b!r:>{c}} {d[\"e\"]=} {{ {f'{g:=5}'}\" t'{h}' rf'\\{i}'",
        "match a:\n    case [1, *_] | {'b': c, **d} if e: pass\n    case P(x=-1 as y): pass\nmatch = match(a)",
        "try: pass\nexcept* (A, B) as c: pass\ntry: pass\nexcept A, B: pass",
        "with (a as b, c() as (d, e),): del f[1:2, ::3], g",
        "async def f(): return [await b async for b in c if (d := b) for e in d], lambda *a, b=1: (yield)",
        "print >>out, 'a', 1L\nexec 'a' in b",
        "a = 1 if b else \\\n    2\n@a.b[0]\nclass C(D, e=1): f: int",
    ];
    assert_read(&PYTHON, "a.py", &declarations);
}

#[test]
fn typescript() {
    let declarations = [
        "const a = f<import('a').B[]>(), b = g<typeof import('c')>, c = <T>d, e = sql<true>`${f}`;",
        "export type * as a from 'a'; import b, { type C } from 'b' with { type: 'json' }; import d = require('d');",
        "interface A<in out T, const U> extends B { (a): void; new (b): A; get c(): typeof this.d; [e: string]: 1 }",
        "type A<T> = T extends [infer U extends string, ...any[]] ? { -readonly [K in keyof T as `a${K}`]?: 1 } : never;",
        "let a: readonly `${B}`[], b: (string) => any, c: abstract new () => this, d: unique symbol;",
        "abstract class A { @b() accessor #c!: D; static { e; } override async *[f]?<T>(this: A, @g private h?) }",
        "async function f(a): asserts a is B { await using c = d satisfies E; for await (const [g] of h) g ??= #i in j; }",
        "declare global { namespace A.B { const enum C { D = 1, 'e' } } } declare module 'a';",
        "const a = b ? (c) : d => e, f = g ? (h): i => j : k, l = m / 2 / n, o = /[/]\\/'/v;",
        "const separator = '\0';",
    ];
    assert_read(&TYPESCRIPT, "a.ts", &declarations);
}

#[test]
fn jsx_and_flow() {
    let declarations = [
        "const a = <A.B c='d & e' f-g={<></>} {...h}>it's {/* i */} // j &amp; {k && <l:m />}</A.B>;",
        "// @flow\nimport typeof A from 'a'; opaque type B: string = string; type C = {| +a?: ?D, ...E |};",
        "// @flow\nfunction f<T: A = *>(a: ?T, b: T => void): %checks { return (a: any) && g<T>(b); }",
        "class A { +b: Array<{ [string]: C }> = []; static async d(): Promise<?E> {} } declare export default A;",
        "let a = b\n++c\nvar d = e < f > (g), async = await;\nlabel: for (var h in i) continue label",
    ];
    assert_read(&TYPESCRIPT, "a.js", &declarations);
}

#[test]
fn rust() {
    let declarations = [
        "fn f<'a, T: ?Sized + 'a, const N: usize = { 1 }>(&'a mut self, (a, b): (u8, [T; N])) -> impl Fn(u8) -> u8 + use<T> \
         where for<'b> &'b T: Into<Vec<Vec<u8>>>, { move |c: &dyn A<B = <T as C>::D>| c.0.1 }",
        "fn f() { let Some(a @ 1..=9 | a @ ..0) = b else { return }; 'c: while let [d, ..] = e && d > 1 { continue 'c } }",
        "fn f() { match a { A { b: ref c, .. } if d => {} -1 | b'\\'' => 1., _ => |e| async move { e.await? } }.g::<H>(); }",
        "const A: &str = r##\"a \"# /* \"##; /* b /* c */ ' */ static mut r#fn: [char; 2] = ['\"', '\\u{1}'];",
        "#[extension] pub(crate) impl<T> !A for B<T> { type C<'a> = D where T: 'a; } unsafe extern \"C\" { safe fn f(...); }",
        "macro_rules! m { ($a:expr, $($b:tt)*) => { $a; }; } m! { a => b, <c d=\"e\"/> } union U { a: u8 }",
        "pub struct A<T>(pub (u8, u8), pub(in crate::a) T) where T: B; use ::a::{self as b, c::{*, d}};",
        "fn f() { let a = &raw const b as *const u8; if c == (D { e, ..f }) {} else { const { 1 }; } g(..); }",
    ];
    assert_read(&RUST, "a.rs", &declarations);
}

#[test]
fn a_pattern_of_thousands_of_alternatives() {
    let pattern = Vec::from_iter((0..3_000).map(|number| format!("kinds::Kind::A{number}"))).join(" | ");
    let functions = [format!("matches!(a, {pattern});"), format!("match a {{ {pattern} => 1 }};")];
    let functions = functions.map(|body| RUST.function("is_known", &body));
    assert_read(&RUST, "a.rs", &functions.each_ref().map(String::as_str));
}

#[test]
fn the_smallest_loss_is_a_problem_and_the_rest_is_read() {
    for program in ALL {
        let filler = String::from_iter((0..500).map(|number| program.constant(&format!("A{number}"), "1")));
        for broken in ["a = = 1;", "f(a;", "a = '+;", "a = [1, ) 2];"] {
            let text = program.after(&(program.function("unfinished", broken) + &filler));
            let line = text.lines().position(|line| line.contains(broken)).unwrap() + 1;
            let report = Project::new().with(program.path, text).report(&[]);
            let message = report["problems"][0]["message"].as_str().unwrap_or_default();
            assert!(message.starts_with(&format!("syntax error on line {line}:")), "{broken}: {report}");
            assert_eq!(report["summary"]["findings"], 1, "{} {broken}", program.path);
        }
    }
}

#[test]
fn no_cut_or_shuffle_of_a_program_upsets_the_tool() {
    let (project, mut random) = (Project::new(), fastrand::Rng::with_seed(5));
    for program in ALL {
        let text: Vec<_> = program.after(&program.function("größe", "f(\"é\")")).chars().collect();
        for cut in 0..text.len() {
            let rest = &text[random.usize(..text.len())..];
            project.write(&format!("{cut}/cut/{}", program.path), String::from_iter(&text[..cut]));
            project
                .write(&format!("{cut}/spliced/{}", program.path), String::from_iter(text[..cut].iter().chain(rest)));
        }
    }
    let problems = project.report(&["--strict"])["problems"].to_string();
    assert!(problems.contains("syntax error") && !problems.contains("bug") && !problems.contains("limit"));
}

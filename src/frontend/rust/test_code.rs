//! Tells test code from the code that shares its file.

use std::sync::LazyLock;

use regex::Regex;

/// Whether an attribute, given without its brackets, marks its item as only for tests.
pub fn marks_a_test(attribute: &str) -> bool {
    let (path, condition) = attribute.split_once(['(', '=']).unwrap_or((attribute, ""));
    if path.trim() != "cfg" {
        return matches!(path.rsplit(':').next().map(str::trim), Some("test" | "bench" | "rstest"));
    }
    let condition = condition.replace(char::is_whitespace, "");
    let is_test = |term: &str| term == "test" || term.starts_with("feature=\"test");
    let terms: Vec<_> = condition.split(['(', ')', ',']).filter(|term| !term.is_empty()).collect();
    match terms.as_slice() {
        ["any", alternatives @ ..] => alternatives.iter().all(|term| is_test(term)),
        _ => terms.iter().take_while(|term| !matches!(**term, "not" | "any")).any(|term| is_test(term)),
    }
}

/// The text ahead of the `#[cfg(test)]` modules that fill the rest of the file, which are often most of it.
pub fn before_test_modules(mut text: &str) -> &str {
    while let Some(before) = before_last_test_module(text) {
        text = before;
    }
    text
}

fn before_last_test_module(text: &str) -> Option<&str> {
    // Strings may hold any text at the margin, so only what reads as the start of an item ends the module early.
    static ITEM: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)\n(?:#\[[\w()]+\] )?[a-z_]+(?:::\w+)*(?: [\w(]|[!<(])").expect("it is valid")
    });
    let (before, module) = text.split_at(memchr::memmem::rfind(text.as_bytes(), b"\n#[cfg(test)]")? + 1);
    let mut items =
        ITEM.find_iter(module).map(|item| module.split_at(item.start() + 1).1.lines().next().unwrap_or_default());
    let is_one_module =
        items.next().is_some_and(|head| head.trim_start_matches("pub ").starts_with("mod ") && head.ends_with('{'))
            && items.next().is_none()
            && module.trim_end().ends_with("\n}");
    // An attribute or doc comment above the module would be left dangling.
    let above = before.trim_end().rsplit('\n').next().unwrap_or_default();
    (is_one_module && above.ends_with(['}', ';']) && !above.starts_with('/')).then_some(before)
}

#[cfg(test)]
mod tests {
    use super::before_test_modules;

    #[test]
    fn only_trailing_test_modules_are_cut() {
        let (code, module) =
            ("fn a() {}\n\n", "#[cfg(test)]\nmod tests {\n    const A: &str = r\"\nkey: 1\n}\n\";\n}\n");
        assert_eq!(before_test_modules(&[code, module, module].concat()), code);
        for later in ["fn b() {\n}\n", "lazy_static! {\n}\n", "impl<T> B for T {\n}\n", "#[inline] fn b() {\n}\n"] {
            let text = [code, module, later].concat();
            assert_eq!(before_test_modules(&text), text);
        }
    }
}

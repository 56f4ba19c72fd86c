//! The script blocks of Vue and Svelte files.

use std::sync::LazyLock;

use regex::Regex;

static SCRIPT_OR_COMMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?i-u:<script\b)(?:[^>"']|"[^"]*"|'[^']*')*>((?s).*?)(?i-u:</script\s*>)|<!--(?s).*?-->"#)
        .expect("valid")
});

/// The file with everything outside its scripts blanked, so that offsets and lines stay.
pub fn scripts(text: &str) -> String {
    let blank = |markup: &str| markup.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect::<String>();
    let mut kept = String::with_capacity(text.len());
    for script in SCRIPT_OR_COMMENT.captures_iter(text).filter_map(|found| found.get(1)) {
        kept += &blank(&text[kept.len()..script.start()]);
        kept += script.as_str();
    }
    kept
}

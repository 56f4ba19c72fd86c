//! The script blocks of Vue and Svelte files.

use std::sync::LazyLock;

use regex::Regex;

use crate::substring::Substring;

/// Whatever is left open runs to the end of the file, so that no text is searched twice.
static SCRIPT_STYLE_OR_COMMENT: LazyLock<Regex> = LazyLock::new(|| {
    let attributes = r#"(?:\s(?:[^>"']|"[^"]*(?:"|$)|'[^']*(?:'|$))*?)?"#;
    let script = format!(r"<script({attributes})(?:/>|$|>(.*?)(?:</script\s*>|$))");
    Regex::new(&format!(r"(?s){script}|<!--.*?(?:-->|$)|(?m:^)<style[\s>].*?(?:</style\s*>|$)")).expect("valid")
});

pub struct Scripts {
    /// The file with everything outside its scripts blanked, so that offsets and lines stay.
    pub text: String,
    pub has_jsx: bool,
}

pub fn scripts(file: &str) -> Scripts {
    let blank = |markup: &str| markup.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect::<String>();
    let (mut text, mut has_jsx) = (String::with_capacity(file.len()), false);
    for found in SCRIPT_STYLE_OR_COMMENT.captures_iter(file) {
        let Some(script) = found.get(2) else { continue };
        let says = |word| found[1].split(|c: char| !c.is_ascii_alphabetic()).any(|written| written == word);
        // As in `type="application/ld+json"`, which is data.
        if says("json") {
            continue;
        }
        has_jsx |= says("jsx") || says("tsx");
        text += &blank(file.substring(text.len()..script.start()));
        text += script.as_str();
    }
    Scripts { text, has_jsx }
}

//! Guesses from the text around a word what it is doing there. A wrong yes only costs a parse.

use crate::substring::Substring;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Mention,
    /// Called, built, used as a decorator or option, or imported.
    Use,
    /// Called, or imported under another name.
    Call,
    /// Declared: as a type, a function, or a variable at the start of its line.
    Declaration,
    /// Declared as a function, or given one as its value.
    Function,
    /// Assigned, or given as an option.
    Write,
    /// Written with the result of a call.
    ComputedWrite,
}

const FUNCTION_KEYWORDS: [&str; 4] = ["def", "fn", "func", "function"];
const OTHER_KEYWORDS: [&str; 10] =
    ["class", "struct", "enum", "trait", "interface", "type", "const", "let", "var", "static"];
const BEFORE_A_CALL: [&str; 12] =
    ["return", "new", "await", "else", "throw", "yield", "go", "defer", "if", "in", "not", "case"];

pub const fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$' || !byte.is_ascii()
}

/// Minified or hostile lines are cut, so that each hit costs little.
const CONTEXT_BYTES: usize = 200;

impl Shape {
    pub fn occurs(self, text: &str, word: &str) -> bool {
        memchr::memmem::find_iter(text.as_bytes(), word.as_bytes()).any(|at| {
            let before = text.get(text.floor_char_boundary(at.saturating_sub(CONTEXT_BYTES))..at);
            let after = text.get(at + word.len()..text.floor_char_boundary(at + word.len() + CONTEXT_BYTES));
            // An empty word is found inside characters too.
            let Some((before, after)) = before.zip(after).filter(|_| !word.is_empty()) else { return false };
            let is_whole = !before.bytes().next_back().is_some_and(is_word_byte)
                && !after.bytes().next().is_some_and(is_word_byte);
            let start = memchr::memrchr(b'\n', before.as_bytes()).unwrap_or(0);
            let end = memchr::memchr(b'\n', after.as_bytes()).unwrap_or(after.len());
            is_whole && self.fits(before.substring(start..).trim(), after.substring(..end).trim())
        })
    }

    fn fits(self, before: &str, after: &str) -> bool {
        let previous = before.rsplit(|c: char| c.is_ascii() && !is_word_byte(c as u8)).next().unwrap_or_default();
        let after_key = after.trim_start_matches(['"', '\'', ']', ' ']);
        let is_write =
            after_key.starts_with(['=', ':']) && !after_key.starts_with("==") && !after_key.starts_with("::")
                || after.starts_with(['+', '*']) && after.substring(1..).starts_with('=');
        match self {
            Self::Mention => true,
            Self::Use => {
                after.starts_with(['(', '<', '{', '"', '\'', '=', ':'])
                    || after.starts_with("as ")
                    || after.starts_with(".js")
                    || before.ends_with('@')
                    || before.starts_with('@')
            }
            Self::Call => {
                let is_renamed = after.starts_with("as ")
                    || after.starts_with(':')
                        && (after.contains('}') || !after.contains(['(', ';', '<']) && before.is_empty());
                after.starts_with(['(', '<']) || after.starts_with("::<") || is_renamed
            }
            Self::Write => is_write,
            Self::ComputedWrite => is_write && after.contains('('),
            Self::Declaration => {
                Self::Function.fits(before, after)
                    || OTHER_KEYWORDS.contains(&previous)
                    || before.is_empty() && !after.starts_with(['(', '.'])
            }
            Self::Function => {
                let has_parameters = after.starts_with(['(', '<', '[']);
                let is_typed = !previous.is_empty() && !BEFORE_A_CALL.contains(&previous)
                    || before.ends_with(['>', ']']) && !before.ends_with("=>") && !before.ends_with("->");
                FUNCTION_KEYWORDS.contains(&previous)
                    || has_parameters && (is_typed || before.starts_with("func") && before.ends_with(')'))
                    || has_parameters
                        && before.is_empty()
                        && after.ends_with(['{', '('])
                        && !after.contains("=>")
                        && !after.ends_with("({")
                    || is_write && ["function", "=>", "lambda"].iter().any(|sign| after.contains(sign))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Shape;

    #[test]
    fn functions_are_told_from_calls() {
        let declared = [
            "def pull(x):",
            "func (s *S) pull() {",
            "  List<A> pull(int a) {",
            "  pull(a) {",
            "pull: (n) => n,",
            "async pull<T>(",
        ];
        assert!(declared.iter().all(|line| Shape::Function.occurs(line, "pull")));
        let used = ["x.pull(a)", "return pull(a);", "pull(a);", "def puller():", "y = pull(1)"];
        assert!(!used.iter().any(|line| Shape::Function.occurs(line, "pull")));
    }

    #[test]
    fn writes_are_told_from_comparisons() {
        assert!(Shape::Write.occurs("'gap': 5", "gap") && Shape::ComputedWrite.occurs("a.gap = f(5)", "gap"));
        assert!(!Shape::Write.occurs("gap == 5", "gap") && !Shape::ComputedWrite.occurs("gap = 5", "gap"));
    }
}

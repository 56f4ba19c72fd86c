//! Quoting and expansion.

use super::{Reader, Word};
use crate::schedule::text::{Hole, Text};
use crate::substring::Substring;

/// Outside quotes, `$` is not the only character to escape, so no fix may be written there.
const UNQUOTED: u8 = u8::MAX;

impl Reader<'_> {
    pub(super) fn word(&mut self) -> Word {
        let (start, mut text) = (self.at, self.text.blank());
        while let Some(next) = self.peek().filter(|&next| !" \t\r\n;&|()<>".contains(next)) {
            if self.eat("'") {
                text.push(&self.until('\''));
            } else if self.eat("$'") {
                text.push(&self.until('\'').unescaped());
            } else if self.eat("\"") {
                text.push(&self.expanding(Some("\"")));
            } else if next == '$' || next == '`' {
                text.push(&self.expansion());
            } else if !self.eat("\\\n") && !self.eat("\\\r\n") {
                self.eat("\\");
                self.copy_character(&mut text, UNQUOTED);
            }
        }
        Word { text, spelling: self.text.substring(start..self.at).replace(['"', '\'', '{', '}'], "") }
    }

    /// The inside of double quotes or of a here-document.
    pub(super) fn expanding(&mut self, closer: Option<&str>) -> Text {
        let mut text = self.text.blank();
        while let Some(next) = self.peek() {
            if closer.is_some_and(|closer| self.eat(closer)) {
                break;
            } else if next == '$' || next == '`' {
                text.push(&self.expansion());
            } else if !self.eat("\\\n") && !self.eat("\\\r\n") {
                let escapable = |c: char| matches!(c, '$' | '`' | '\\') || (c == '"' && closer.is_some());
                self.at += usize::from(next == '\\' && self.rest().substring(1..).starts_with(escapable));
                self.copy_character(&mut text, 1);
            }
        }
        text
    }

    fn copy_character(&mut self, text: &mut Text, expansions: u8) {
        let (start, length) = (text.len(), self.peek().map_or(0, char::len_utf8));
        text.push_range(self.text, self.at..self.at + length);
        text.mark_expanded(start, expansions);
        self.at += length;
    }

    /// Passes over brackets and all that is in them, and returns the inside.
    pub(super) fn balanced(&mut self, open: char, close: char) -> Text {
        let mut depth = 0;
        let end = self.rest().find(|c| {
            depth += i32::from(c == open) - i32::from(c == close);
            depth == 0
        });
        let inside = self.at + 1..end.map_or(self.text.len(), |end| self.at + end);
        self.at = (inside.end + 1).min(self.text.len());
        self.text.slice(inside)
    }

    fn expansion(&mut self) -> Text {
        let start = self.at;
        let known = if self.eat("`") {
            self.until('`');
            None
        } else if self.rest().starts_with("$((") || self.rest().starts_with("$[") {
            self.at += 1;
            let (open, close) = if self.rest().starts_with('[') { ('[', ']') } else { ('(', ')') };
            self.balanced(open, close);
            None
        } else if self.eat("$(") {
            let printed = self.list(Some(')'));
            Some(printed.part(printed.trim_end())).filter(|printed| !printed.is_empty())
        } else if self.rest().starts_with("${") {
            self.at += 1;
            let inside = self.balanced('{', '}');
            self.nested(|reader| reader.parameter(&inside))
        } else if let Some(name) = regex!(r"^\$(?:[A-Za-z_]\w*|[0-9@*#?$!])").find(self.rest()) {
            self.at += name.len();
            Some(self.variable(name.as_str().substring(1..), &self.text.slice(start..self.at)))
        } else {
            self.at += 1;
            Some(self.text.slice(start..self.at))
        };
        self.shell.afford(self.at - start);
        let code = self.text.slice(start..self.at);
        known.unwrap_or_else(|| code.as_hole(self.shell.hole_for(&code)))
    }

    /// `${name}`, or `${name:-default}`, whose default holds unless the script sets the name.
    fn parameter(&mut self, inside: &Text) -> Option<Text> {
        let found = regex!(r"(?s)^(\w+)(?:(:?[-=])(.*))?$").captures(inside)?;
        let value = self.variable(&found[1], inside);
        let is_unknown = value.chars().eq([Hole::Unknown.mark()]) || value.is_empty();
        let Some(default) = found.get(3).filter(|_| is_unknown) else { return Some(value) };
        let default = self.shell.expand(&inside.part(default.as_str().trim_matches(['"', '\''])));
        if found[2].ends_with('=') {
            self.shell.assign(&found[1], default.clone());
        }
        Some(default)
    }

    fn variable(&mut self, name: &str, written: &Text) -> Text {
        let value = self.shell.variables.get(name).cloned().unwrap_or_else(|| {
            written.as_hole(self.shell.as_drawn(self.shell.variable_hole(name).unwrap_or(Hole::Unknown)))
        });
        if self.shell.afford(value.len()) { value } else { written.blank() }
    }
}

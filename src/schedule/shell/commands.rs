//! Lists, pipelines, groups and redirections.

use super::{Command, Reader, Word};
use crate::schedule::text::Text;
use crate::substring::Substring;

const KEYWORDS: [&str; 11] = ["if", "then", "elif", "else", "fi", "while", "until", "do", "done", "esac", "!"];

impl Reader<'_> {
    /// Reads commands up to `closer`, and returns what they print.
    pub(super) fn list(&mut self, closer: Option<char>) -> Text {
        self.nested(|reader| {
            let (mut printed, mut piped) = (reader.text.blank(), reader.text.blank());
            while let Some(next) = reader.after_blanks() {
                match next {
                    _ if Some(next) == closer => {
                        reader.at += 1;
                        break;
                    }
                    '\n' => reader.at = reader.after_documents.take().unwrap_or_default().max(reader.at + 1),
                    '#' => reader.comment(),
                    // A `)` that closes nothing ends a pattern of `case`.
                    ';' | '&' | '|' | ')' => reader.at += 1,
                    _ => {
                        let output = reader.command(std::mem::replace(&mut piped, reader.text.blank()));
                        let is_piped = reader.rest().starts_with('|') && !reader.rest().starts_with("||");
                        if is_piped { piped = output } else { printed.push(&output) }
                    }
                }
            }
            printed
        })
    }

    fn after_blanks(&mut self) -> Option<char> {
        while [" ", "\t", "\r", "\\\n", "\\\r\n"].iter().any(|blank| self.eat(blank)) {}
        self.peek()
    }

    fn comment(&mut self) {
        let comment = self.rest().lines().next().unwrap_or_default();
        self.shell.comments.push(self.text.part(comment).place());
        self.at += comment.len();
    }

    fn command(&mut self, input: Text) -> Text {
        let mut command =
            Command { words: Vec::new(), input, output: self.text.blank(), files: Vec::new(), in_background: false };
        while let Some(next) = self.after_blanks() {
            let opens_group = command.words.first().is_none_or(|word| &*word.text == "function");
            match next {
                _ if self.redirection(&mut command) => {}
                '\n' | ';' | '|' | '&' | ')' | '#' => break,
                '(' if self.rest().starts_with("((") && !regex!(r"^\(\(\s*\w+ [-\x22']").is_match(self.rest()) => {
                    self.balanced('(', ')');
                }
                '(' => {
                    self.at += 1;
                    command.output = self.list(Some(')'));
                    // After a word, the brackets define a function or an array.
                    if command.words.drain(..).next().is_some() {
                        break;
                    }
                }
                '{' if opens_group && self.rest().substring(1..).starts_with(char::is_whitespace) => {
                    self.at += 1;
                    command.words.clear();
                    command.output = self.list(Some('}'));
                }
                _ => {
                    let word = self.word();
                    if !(command.words.is_empty() && KEYWORDS.contains(&&*word.text)) {
                        command.words.push(word);
                    }
                }
            }
        }
        command.in_background = self.rest().starts_with('&') && !self.rest().starts_with("&&");
        self.shell.record(command)
    }

    fn redirection(&mut self, command: &mut Command) -> bool {
        let Some(found) = regex!(r"^(?:[0-9&]?>[>|&]?|<<<|<<-?|<[(&]?)").find(self.rest()) else { return false };
        self.at += found.len();
        if found.as_str() == "<(" {
            command.input = self.list(Some(')'));
            return true;
        }
        self.after_blanks();
        let start = self.at;
        let word = self.word();
        match found.as_str() {
            ">" | ">>" | ">|" | "1>" | "1>>" | "&>" | "&>>" => command.files.push(word),
            "<<<" => {
                command.input = word.text;
                command.input.push_str("\n");
            }
            "<<" | "<<-" => {
                let is_quoted = self.text.substring(start..self.at).contains(['\'', '"', '\\']);
                let body = self.document(&word);
                command.input = if is_quoted { body } else { self.shell.expand(&body) };
            }
            // `crontab < file` is `crontab file`.
            "<" => command.words.push(word),
            _ => {}
        }
        true
    }

    /// The body of a here-document, which is read ahead of the rest of its opening line.
    fn document(&mut self, delimiter: &Word) -> Text {
        let line = regex!(r"^(?:\\\r?\n|[^\n])*\n?");
        let start = self.after_documents.unwrap_or_else(|| self.at + line.find(self.rest()).map_or(0, |it| it.end()));
        let (mut end, mut after) = (start, start);
        for line in self.text.substring(start..).split_inclusive('\n') {
            after += line.len();
            if line.trim() == &*delimiter.text {
                break;
            }
            end = after;
        }
        self.after_documents = Some(after);
        self.text.slice(start..end)
    }
}

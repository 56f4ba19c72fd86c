//! Reads a shell script far enough to tell which commands it runs, and what text they pass on.
//!
//! Nothing is run. Every branch is taken once, in order, and a value that cannot be known is a hole.

mod commands;
mod output;
mod words;

use rustc_hash::FxHashMap;

use super::text::{Hole, Text};
use super::vocabulary::VOCABULARY;
use crate::frontend::ParseError;
use crate::source::Place;
use crate::substring::Substring;
use crate::{limits, paths};

#[derive(Clone, Debug)]
pub struct Word {
    pub text: Text,
    /// As written, without quotes and braces. It tells one unknown file name from another.
    pub spelling: String,
}

impl From<Text> for Word {
    fn from(text: Text) -> Self {
        Self { spelling: text.to_string(), text }
    }
}

#[derive(Debug)]
pub struct Command {
    /// From the program on, without assignments and wrappers such as `sudo`.
    pub words: Vec<Word>,
    pub input: Text,
    pub output: Text,
    /// Where the output is redirected.
    pub files: Vec<Word>,
    pub in_background: bool,
}

impl Command {
    pub fn program(&self) -> &str {
        self.words.first().map_or("", |word| paths::file_name(&word.text))
    }

    pub fn arguments(&self) -> &[Word] {
        self.words.get(1..).unwrap_or_default()
    }
}

#[derive(Default)]
pub struct Shell {
    /// Whether `$RANDOM` exists.
    pub has_random: bool,
    /// Whether it runs while an image is built, and so once for all containers.
    pub is_build: bool,
    pub commands: Vec<Command>,
    pub comments: Vec<Place>,
    variables: FxHashMap<String, Text>,
    depth: usize,
    copied_bytes: usize,
    gave_up: bool,
}

impl Shell {
    pub fn new(has_random: bool) -> Self {
        Self { has_random, ..Self::default() }
    }

    /// Reads a script, and returns what it prints.
    pub fn read(&mut self, script: &Text) -> Text {
        Reader::new(script, self).list(None)
    }

    /// Reads a command that is given as words, with no shell in between.
    pub fn read_words(&mut self, words: Vec<Word>) {
        if let Some(nothing) = words.first().map(|word| word.text.blank()) {
            let (input, output) = (nothing.clone(), nothing);
            self.record(Command { words, input, output, files: Vec::new(), in_background: false });
        }
    }

    /// Expands a text as the body of a here-document is.
    pub fn expand(&mut self, text: &Text) -> Text {
        Reader::new(text, self).expanding(None)
    }

    pub fn assign(&mut self, name: &str, value: Text) {
        self.variables.insert(name.to_owned(), value);
    }

    pub fn within_limits(&self) -> Result<(), ParseError> {
        if self.gave_up { Err(ParseError::TooMuchWork) } else { Ok(()) }
    }

    /// Counts work, which variables that double each other would otherwise make endless.
    fn afford(&mut self, bytes: usize) -> bool {
        self.copied_bytes += bytes;
        self.gave_up |= self.copied_bytes > limits::EXPANDED_BYTES || self.depth > limits::CONFIG_NESTING;
        !self.gave_up
    }

    /// Notes a command, and returns what it prints.
    fn record(&mut self, mut command: Command) -> Text {
        self.take_assignments(&mut command.words);
        let printed = match inner_script(&command) {
            Some((script, is_rich)) => {
                let outer = self.has_random;
                self.has_random |= is_rich;
                let printed = self.read(&script);
                self.has_random = outer;
                command.words.clear();
                printed
            }
            None => {
                strip_wrappers(&mut command.words);
                output::printed_by(&command)
            }
        };
        command.output.push(&printed);
        self.afford(command.output.len());
        let passed_on = if command.files.is_empty() { command.output.clone() } else { command.output.blank() };
        if !command.words.is_empty() || !command.files.is_empty() {
            self.commands.push(command);
        }
        passed_on
    }

    fn take_assignments(&mut self, words: &mut Vec<Word>) {
        let declares = |word: &Word| matches!(&*word.text, "export" | "local" | "readonly" | "declare" | "-r" | "-x");
        let is_assignment = |word: &Word| regex!(r"^[A-Za-z_]\w*=").is_match(&word.text);
        let count = words.iter().take_while(|word| declares(word) || is_assignment(word)).count();
        for Word { text, .. } in words.drain(..count) {
            if let Some((name, value)) = text.split_once('=') {
                self.assign(name, text.part(value));
            }
        }
    }

    /// What an expansion yields, going by the sources and variables that its code names.
    fn hole_for(&self, code: &str) -> Hole {
        let mut holes = String::from(Hole::computed_by(code).mark());
        for name in regex!(r"\w+").find_iter(code) {
            holes.extend(self.variable_hole(name.as_str()).map(Hole::mark));
        }
        self.as_drawn(Hole::within(&holes).unwrap_or(Hole::Unknown))
    }

    fn variable_hole(&self, name: &str) -> Option<Hole> {
        match name {
            "RANDOM" | "SRANDOM" => Some(if self.has_random { Hole::Random } else { Hole::Empty }),
            "HOSTNAME" => Some(Hole::PerHost),
            _ => Hole::within(self.variables.get(name)?),
        }
    }

    fn as_drawn(&self, hole: Hole) -> Hole {
        if self.is_build && hole != Hole::Unknown { Hole::Baked } else { hole }
    }
}

/// The script that `sh -c` and the like are given, and whether their shell is sure to have `$RANDOM`.
fn inner_script(command: &Command) -> Option<(Text, bool)> {
    let words = &command.words;
    let name = |at: usize| paths::file_name(&words[at].text);
    let shell = (0..words.len()).rfind(|&at| VOCABULARY.is_shell(name(at)) && !words[at].text.contains(' '))?;
    if VOCABULARY.printers.contains(command.program()) {
        return None;
    }
    let options = &words[shell + 1..];
    let script = match options.iter().position(|word| regex!("^-[a-z]*c[a-z]*$").is_match(&word.text)) {
        // One word may name a user or a lock. A second is a program, and the flag is its own.
        Some(flag) if options[..flag].iter().filter(|word| !word.text.starts_with('-')).count() < 2 => {
            &options.get(flag + 1)?.text
        }
        None if options.is_empty() && !command.input.is_empty() => &command.input,
        _ => return None,
    };
    Some((script.clone(), VOCABULARY.rich_shells.contains(name(shell))))
}

fn strip_wrappers(words: &mut Vec<Word>) {
    let mut at = 0;
    while let Some(wrapper) = words.get(at).map(|word| paths::file_name(&word.text)) {
        if !VOCABULARY.wrappers.contains(wrapper) {
            break;
        }
        at += 1;
        while let Some(word) = words.get(at).filter(|word| regex!(r"^(-|\d|\w+=)").is_match(&word.text)) {
            at += if &*word.text == "-u" { 2 } else { 1 };
        }
        // These name a lock or an account first.
        at += usize::from(matches!(wrapper, "flock" | "gosu" | "su-exec" | "s6-setuidgid"));
    }
    words.drain(..at.min(words.len()));
}

struct Reader<'a> {
    text: &'a Text,
    at: usize,
    /// Where to go on after this line, which has opened here-documents.
    after_documents: Option<usize>,
    shell: &'a mut Shell,
}

impl<'a> Reader<'a> {
    fn new(text: &'a Text, shell: &'a mut Shell) -> Self {
        Self { text, at: 0, after_documents: None, shell }
    }

    fn rest(&self) -> &'a str {
        if self.shell.gave_up { "" } else { self.text.substring(self.at..) }
    }

    fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    fn eat(&mut self, prefix: &str) -> bool {
        let found = self.rest().starts_with(prefix);
        self.at += if found { prefix.len() } else { 0 };
        found
    }

    /// Takes the text up to `end`, or all that is left, and passes over `end`.
    fn until(&mut self, end: char) -> Text {
        let length = self.rest().find(end).unwrap_or(self.rest().len());
        let text = self.text.slice(self.at..self.at + length);
        self.at = (self.at + length + 1).min(self.text.len());
        text
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        self.shell.depth += 1;
        self.shell.afford(0);
        let result = read(self);
        self.shell.depth -= 1;
        result
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Source;

    fn printed(script: &str) -> String {
        Shell::new(true).read(&Text::of_file(&Source::sample("a.sh", script))).shown()
    }

    #[test]
    fn text_is_followed_through_quotes_variables_and_pipes() {
        for (script, expected) in [
            (r#"A='x y'; echo "$A" \$B ${C:-"d e"} $D"#, "x y $B d e …\n"),
            (r"printf '%s=%d%%\n' a 1 b 2 | sort", "a=1%\nb=2%\n"),
            ("cat <<-EOF | sudo -u me tee f\n\ta $(echo b)\n\tEOF\necho c", "\ta b\nc\n"),
            ("cat <<'EOF'\n$a\nEOF\n", "$a\n"),
            ("f() { case $1 in a) echo 'it''s' ;; esac; } # echo no\necho x >f 2>&1", "its\n"),
            ("flock /lock echo -c x", "-c x\n"),
            (r#"sh -c "echo '\$x'""#, "$x\n"),
        ] {
            assert_eq!(printed(script), expected, "{script}");
        }
    }
}

//! What the commands that build a file print.

use super::{Command, Word};
use crate::limits;
use crate::schedule::text::Text;
use crate::schedule::vocabulary::VOCABULARY;
use crate::substring::Substring;

pub fn printed_by(command: &Command) -> Text {
    let mut text = command.input.blank();
    match command.program() {
        "echo" => {
            let is_flag = |word: &&Word| matches!(&*word.text, "-e" | "-n" | "-en" | "-ne" | "-E");
            for (index, word) in command.arguments().iter().skip_while(is_flag).enumerate() {
                text.push_str(if index == 0 { "" } else { " " });
                text.push(&word.text.unescaped());
            }
            text.push_str("\n");
        }
        "printf" => printf(command.arguments(), &mut text),
        program if VOCABULARY.filters.contains(program) => text.push(&command.input),
        _ => {}
    }
    text
}

/// The format is used again until the values run out.
fn printf(arguments: &[Word], text: &mut Text) {
    let mut values = arguments.iter().map(|word| &word.text).skip_while(|word| word.substring(..) == "--").peekable();
    let Some(format) = values.next().map(Text::unescaped) else { return };
    loop {
        let mut took_value = false;
        text.push(&format.replacing(regex!(r"%%|%[-0-9.]*[sdib]"), |found| {
            if &found[0] == "%%" {
                return format.part(found[0].substring(1..));
            }
            took_value = true;
            values.next().map_or_else(|| format.blank(), Text::clone)
        }));
        if !took_value || values.peek().is_none() || text.len() > limits::EXPANDED_BYTES {
            return;
        }
    }
}

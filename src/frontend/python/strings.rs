//! String literals, and the expressions inside f-strings.

use super::Python;
use crate::frontend::lexer::Class;
use crate::frontend::parser::{Parsed, Parser, require};
use crate::source::Span;
use crate::view::{Draft, Kind, Slot};

impl<'s> Parser<'s, Python<'s>> {
    /// One literal, or several that are joined by standing side by side.
    pub(super) fn strings(&mut self) -> Parsed<Draft<'s>> {
        let (start, mut all) = (self.start(), Vec::new());
        while all.is_empty() || matches!(self.token.class, Class::Text | Class::Template) && !self.next().is_empty() {
            all.push(if self.is(Class::Text) { self.string()? } else { self.template()? });
        }
        if all.len() == 1 { Ok(all.remove(0)) } else { Draft::operator("+", start).with(Slot::Item, all).close(self) }
    }

    fn template(&mut self) -> Parsed<Draft<'s>> {
        let opening = self.token;
        let (quote, is_raw) = (opening.text.trim_start_matches(char::is_alphabetic), opening.text.contains(['r', 'R']));
        let (mut pieces, mut start) = (Vec::new(), opening.end());
        loop {
            let end = self.scan(start, |rest| match rest {
                _ if rest.starts_with(quote.as_bytes()) => None,
                [b'\n', ..] if quote.len() == 1 => None,
                [b'\\', b'N', b'{', ..] if !is_raw => Some(3),
                [b'\\', b'\r', b'\n', ..] => Some(3),
                [b'\\', b'{', ..] => Some(1),
                [b'\\', ..] | [b'{', b'{', ..] => Some(2),
                [b'{', ..] => None,
                _ => Some(1),
            })?;
            let plain = Draft::leaf(Kind::Text, self.slice(start, end), Span { start, end });
            let is_over = self.rest(end).starts_with(quote);
            if is_over && pieces.is_empty() {
                self.seek(end + quote.len() as u32);
                return Ok(Draft { span: self.since(opening.start), ..plain });
            }
            pieces.extend((start < end).then_some(plain));
            if is_over {
                self.seek(end + quote.len() as u32);
                return Draft::operator("+", opening.start).with(Slot::Item, pieces).close(self);
            }
            self.seek(end);
            require(self.at("{"))?;
            pieces.push(self.field_value()?);
            start = self.field_end()?;
        }
    }

    /// The value in `{value!r:format}`.
    fn field_value(&mut self) -> Parsed<Draft<'s>> {
        self.bump();
        // In `{a:=5}`, `=5` is the format.
        self.in_brackets(|python| if python.peek().text == ":=" { python.expression() } else { python.expressions() })
    }

    /// The offset after the `}` that closes a field, whose format may hold fields too.
    fn field_end(&mut self) -> Parsed<u32> {
        let mut open = 1;
        let closing = self.scan(self.start(), |rest| {
            open += i32::from(rest.starts_with(b"{")) - i32::from(rest.starts_with(b"}"));
            (open > 0).then_some(1)
        })?;
        Ok(closing + 1)
    }
}

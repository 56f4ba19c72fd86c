//! JSX. An element keeps the names of its tags, its attributes' values and the expressions in it.

use super::Script;
use crate::frontend::lexer::Class;
use crate::frontend::parser::{Parsed, Parser, Stuck, require};
use crate::source::Span;
use crate::view::{Draft, Kind, Slot};

impl<'s> Parser<'s, Script> {
    pub(super) fn markup(&mut self) -> Parsed<Draft<'s>> {
        let element = self.inside(Self::tagged)?;
        self.facts.has_markup = true;
        self.seek(element.span.end);
        Ok(element)
    }

    /// Stops on the element's last `>`, since what follows it may be text and not tokens.
    fn tagged(&mut self) -> Parsed<Draft<'s>> {
        let mut element = self.open(Kind::Opaque).with(Slot::Item, self.tag_name()?);
        self.provided(|script| script.at("<"), Self::type_arguments)?;
        while !self.current().starts_with(['/', '>']) {
            element = element.with(Slot::Item, self.attribute()?);
        }
        if !self.eat("/") {
            let mut at = self.start() + 1;
            loop {
                let next = self.scan(at, |rest| (!matches!(rest, [b'<' | b'{', ..])).then_some(1))?;
                self.seek(next);
                if self.at("<") && self.peek().text == "/" {
                    break;
                }
                let child = if self.at("<") { Some(self.nested(Self::tagged)?) } else { self.embedded()? };
                (element, at) = (element.with(Slot::Item, child), self.start() + 1);
            }
            self.bump();
            self.bump();
            element = element.with(Slot::Item, self.tag_name()?);
        }
        require(self.current().starts_with('>'))?;
        element.span.end = self.start() + 1;
        Ok(element)
    }

    /// None for a fragment.
    fn tag_name(&mut self) -> Parsed<Option<Draft<'s>>> {
        self.provided(
            |script| script.is(Class::Word),
            |script| {
                let mut name = script.markup_name()?;
                while let Some(member) = script.after(".", Self::word)? {
                    name = Draft::at(Kind::Field, name.span.start)
                        .named_by(member)
                        .with(Slot::Object, name)
                        .close(script)?;
                }
                Ok(name)
            },
        )
    }

    /// A name that may hold `-` and `:`.
    fn markup_name(&mut self) -> Parsed<Draft<'s>> {
        require(self.is(Class::Word))?;
        let start = self.start();
        let end = self.scan(self.token.end(), |rest| {
            matches!(rest, [b'-' | b':' | b'_' | b'$' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z', ..]).then_some(1)
        })?;
        self.seek(end);
        Ok(self.leaf_since(Kind::Name, start))
    }

    fn attribute(&mut self) -> Parsed<Option<Draft<'s>>> {
        if !self.at("{") {
            self.markup_name()?;
            if !self.eat("=") {
                return Ok(None);
            }
        }
        let start = self.start();
        match self.rest(start).bytes().next().ok_or(Stuck)? {
            b'{' => self.until("}", Self::embedded),
            b'<' => self.nested(Self::markup).map(Some),
            // It has no escapes, and may span lines.
            quote @ (b'"' | b'\'') => {
                let end = self.scan(start + 1, |rest| (rest.first() != Some(&quote)).then_some(1))?;
                self.seek(end + 1);
                let content = Span { start: start + 1, end };
                Ok(Some(Draft::new(Kind::Text, self.since(start)).named(self.slice(content.start, end), content)))
            }
            _ => Err(Stuck),
        }
    }

    /// `{expression}`, which may be empty. Stops on the `}`.
    fn embedded(&mut self) -> Parsed<Option<Draft<'s>>> {
        self.expect("{")?;
        let value =
            self.before("}", |script| if script.at("...") { script.element() } else { script.expressions() })?;
        require(self.at("}")).map(|()| value)
    }
}

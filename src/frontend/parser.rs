//! What the parsers share: a cursor over tokens, the limits, and recovery.
//!
//! Each descends recursively and builds the view as it goes. They read all valid code, and do not try to refuse all
//! that is invalid: that is a compiler's job.

use std::sync::Arc;

use super::lexer::{self, Class, Token};
use super::{DIRECTIVE_MARK, ParseError};
use crate::language::Language;
use crate::limits;
use crate::source::{Source, Span};
use crate::view::{Draft, Facts, Kind, Slot, View};

/// The current token does not fit, or a limit was reached.
#[derive(Debug)]
pub struct Stuck;

pub type Parsed<T> = Result<T, Stuck>;

/// What one language's parser keeps track of.
pub trait Grammar {
    const LANGUAGE: Language;

    /// Whether a statement that does not fit is left out here, and not a reason to be stuck.
    fn recovers(&self) -> bool {
        true
    }
}

pub struct Parser<'s, G> {
    pub text: &'s str,
    pub token: Token<'s>,
    /// Where the token before it ends.
    pub last_end: u32,
    pub facts: Facts,
    pub grammar: G,
    has_directives: bool,
    depth: usize,
    bytes_left: usize,
    limit_reached: Option<ParseError>,
}

impl<'s, G: Grammar> Parser<'s, G> {
    pub fn new(text: &'s str, grammar: G, facts: Facts) -> Self {
        let mut parser = Self {
            text,
            token: Token { class: Class::End, text: "", start: 0, indent: None },
            last_end: 0,
            facts,
            grammar,
            has_directives: memchr::memmem::find(text.as_bytes(), DIRECTIVE_MARK.as_bytes()).is_some(),
            depth: 0,
            bytes_left: limits::lexer_bytes(text.len()),
            limit_reached: None,
        };
        parser.seek(0);
        parser
    }

    /// Reads the whole text as a run of items.
    pub fn module<T: IntoIterator<Item = Draft<'s>>>(
        mut self,
        source: &Arc<Source>,
        item: impl Fn(&mut Self) -> Parsed<T>,
    ) -> Result<View, ParseError> {
        let mut items = Vec::new();
        while !self.is(Class::End) {
            let start = self.start();
            match item(&mut self) {
                Ok(item) => items.extend(item),
                Err(Stuck) => self.recover(start),
            }
        }
        let module = Draft::new(Kind::Module, (0..self.text.len()).into()).with(Slot::Item, items);
        Ok(module.pack(source, G::LANGUAGE, self.finish()?))
    }

    pub fn finish(self) -> Result<Facts, ParseError> {
        self.limit_reached.map_or(Ok(self.facts), Err)
    }

    /// Takes the text up to `offset` as read, and moves to the token after it.
    pub fn seek(&mut self, offset: u32) {
        let (text, directives) = (self.text, &mut self.facts.directives);
        let is_directive = |comment: Span| text.get(comment.range()).is_some_and(|it| it.contains(DIRECTIVE_MARK));
        self.last_end = offset;
        self.token = lexer::token(text, offset as usize, G::LANGUAGE, |comment| {
            if self.has_directives && is_directive(comment) {
                directives.push(comment);
            }
        });
        self.spend((self.token.end() - offset) as usize);
    }

    /// Counts bytes as read. Past the limit, the text seems to end.
    pub fn spend(&mut self, bytes: usize) {
        self.bytes_left = self.bytes_left.saturating_sub(bytes);
        if self.bytes_left == 0 {
            self.give_up(ParseError::TooMuchWork);
        }
    }

    fn give_up(&mut self, limit: ParseError) -> Stuck {
        self.limit_reached.get_or_insert(limit);
        self.bytes_left = 0;
        self.token = Token { class: Class::End, text: "", start: self.text.len() as u32, indent: None };
        Stuck
    }

    pub fn bump(&mut self) -> Token<'s> {
        let token = self.token;
        self.seek(token.end());
        token
    }

    pub fn peek(&self) -> Token<'s> {
        lexer::token(self.text, self.token.end() as usize, G::LANGUAGE, |_| {})
    }

    pub fn current(&self) -> &'s str {
        self.token.text
    }

    pub fn start(&self) -> u32 {
        self.token.start
    }

    pub fn is(&self, class: Class) -> bool {
        self.token.class == class
    }

    #[inline]
    pub fn at(&self, text: &str) -> bool {
        self.token.text == text
    }

    pub fn on_new_line(&self) -> bool {
        self.token.indent.is_some()
    }

    #[inline]
    pub fn eat(&mut self, text: &str) -> bool {
        self.at(text) && {
            self.bump();
            true
        }
    }

    #[inline]
    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        require(self.eat(text))
    }

    pub fn take(&mut self, class: Class) -> Parsed<Token<'s>> {
        require(self.is(class)).map(|()| self.bump())
    }

    pub fn word(&mut self) -> Parsed<Token<'s>> {
        self.take(Class::Word)
    }

    /// Reads `part` if `lead` comes first.
    #[inline]
    pub fn after<T>(&mut self, lead: &str, part: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<Option<T>> {
        self.provided(|this| this.eat(lead), part)
    }

    /// Reads `part` unless `end` comes first, which is left unread.
    pub fn before<T>(&mut self, end: &str, part: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<Option<T>> {
        self.provided(|this| !this.at(end), part)
    }

    #[inline]
    pub fn provided<T>(
        &mut self,
        is_there: impl FnOnce(&mut Self) -> bool,
        part: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<Option<T>> {
        if is_there(self) { part(self).map(Some) } else { Ok(None) }
    }

    /// Reads `part`, and then `end`.
    pub fn until<T>(&mut self, end: &str, part: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let part = part(self)?;
        self.expect(end).map(|()| part)
    }

    /// One item or more, with `separator` between them.
    pub fn separated<T>(&mut self, separator: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(separator) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Items between brackets, with commas between them and perhaps one after.
    pub fn list<T>(&mut self, open: &str, close: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.expect(open)?;
        let mut items = Vec::new();
        while !self.at(close) {
            items.push(item(self)?);
            if !self.eat(",") {
                break;
            }
        }
        self.expect(close).map(|()| items)
    }

    /// The same between `<` and a `>` that may be the start of `>>` or `>=`.
    pub fn angled<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.split('<')?;
        let mut items = Vec::new();
        while !self.token.text.starts_with('>') {
            items.push(item(self)?);
            if !self.eat(",") {
                break;
            }
        }
        self.split('>').map(|()| items)
    }

    /// Takes the first character of a symbol.
    pub fn split(&mut self, first: char) -> Parsed<()> {
        require(self.token.text.starts_with(first)).map(|()| self.seek(self.start() + 1))
    }

    /// Passes over one token, or a bracket and all that it holds.
    pub fn skip_group(&mut self) -> Parsed<()> {
        let mut open = 0_usize;
        loop {
            require(!matches!(self.token.class, Class::End | Class::Broken))?;
            match self.token.text {
                "(" | "[" | "{" => open += 1,
                ")" | "]" | "}" => open = open.checked_sub(1).ok_or(Stuck)?,
                "`" => {
                    let end = self.scan(self.token.end(), |rest| (!rest.starts_with(b"`")).then_some(1))?;
                    self.token.text = self.slice(self.start(), end + 1);
                }
                _ => {}
            }
            self.bump();
            if open == 0 {
                return Ok(());
            }
        }
    }

    /// Where a stretch that is not tokens ends. `step` gives the bytes to pass over, until it gives none.
    #[inline]
    pub fn scan(&mut self, start: u32, mut step: impl FnMut(&[u8]) -> Option<usize>) -> Parsed<u32> {
        let (bytes, mut at) = (self.text.as_bytes(), start as usize);
        while let Some(length) = bytes.get(at..).filter(|rest| !rest.is_empty()).and_then(&mut step) {
            at += length;
        }
        self.spend(at - start as usize);
        require(at < bytes.len() && !self.is(Class::End)).map(|()| at as u32)
    }

    /// Reads `part` if it fits, and otherwise nothing.
    pub fn attempt<T>(&mut self, part: impl FnOnce(&mut Self) -> Parsed<T>) -> Option<T> {
        let (token, last_end) = (self.token, self.last_end);
        let noted = (self.facts.imports.len(), self.facts.directives.len(), self.facts.errors.len());
        let part = part(self).ok();
        if part.is_none() && self.limit_reached.is_none() {
            (self.token, self.last_end) = (token, last_end);
            self.facts.imports.truncate(noted.0);
            self.facts.directives.truncate(noted.1);
            self.facts.errors.truncate(noted.2);
        }
        part
    }

    /// Whether `part` would fit. Nothing is read.
    pub fn sees(&mut self, part: impl FnOnce(&mut Self) -> Parsed<()>) -> bool {
        let mut fits = false;
        self.attempt(|this| {
            fits = part(this).is_ok();
            require(false)
        });
        fits
    }

    /// Every cycle of the grammar passes through here, since a stack overflow cannot be caught.
    #[inline]
    pub fn nested<T>(&mut self, part: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= limits::NESTING {
            return Err(self.give_up(ParseError::TooDeep));
        }
        self.depth += 1;
        let part = part(self);
        self.depth -= 1;
        part
    }

    /// Statements or members, until `is_over`. One that starts its line and does not fit is left out.
    pub fn items<T: IntoIterator<Item = Draft<'s>>>(
        &mut self,
        is_over: impl Fn(&Self) -> bool,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<Draft<'s>>> {
        let mut items = Vec::new();
        while !self.is(Class::End) && !is_over(self) {
            let first = self.token;
            match self.nested(&mut item) {
                Ok(item) => items.extend(item),
                Err(Stuck) if first.indent.is_some() && self.grammar.recovers() => self.recover(first.start),
                Err(Stuck) => return Err(Stuck),
            }
        }
        Ok(items)
    }

    /// The same between braces. What was read is kept if the file ends first.
    pub fn braced<T: IntoIterator<Item = Draft<'s>>>(
        &mut self,
        item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<Draft<'s>>> {
        self.expect("{")?;
        let items = self.items(|this| this.at("}"), item)?;
        if !self.eat("}") {
            self.facts.errors.push(Span::at(self.last_end as usize));
        }
        Ok(items)
    }

    /// Notes an error in the item at `start`, and goes on at the next line that is indented no deeper than the item.
    fn recover(&mut self, start: u32) {
        let stuck_at = if self.is(Class::End) { self.last_end.max(start) } else { self.start() };
        let line_start = |offset: u32| self.slice(0, offset).rfind('\n').map_or(0, |at| at + 1);
        let indent = |line: &str| line.len() - line.trim_start().len();
        let first_line = self.rest(line_start(start) as u32);
        let (depth, searched) = (indent(first_line), (start as usize - line_start(start)));
        let resumes = |line: &&str| {
            let (code, span) = (line.trim_start(), Span::of(line, self.text));
            let is_unread = span.start > start && span.start + indent(line) as u32 >= stuck_at;
            is_unread && !code.is_empty() && indent(line) + usize::from(code.starts_with([')', ']', '}'])) <= depth
        };
        let next = self.rest(line_start(stuck_at) as u32).lines().find(resumes);
        let end = next.map_or(self.text.len() as u32, |line| Span::of(line, self.text).start - 1);
        self.facts.errors.push(Span { start: stuck_at.min(end), end });
        self.facts.directives.retain(|comment| comment.start < end);
        self.seek(end);
        self.spend(searched + end.saturating_sub(stuck_at) as usize);
    }

    pub fn slice(&self, start: u32, end: u32) -> &'s str {
        self.text.get(start as usize..end as usize).unwrap_or_default()
    }

    pub fn rest(&self, start: u32) -> &'s str {
        self.text.get(start as usize..).unwrap_or_default()
    }

    pub fn source_of(&self, draft: &Draft) -> &'s str {
        self.slice(draft.span.start, draft.span.end)
    }

    /// What has been read from `start` on.
    pub fn since(&self, start: u32) -> Span {
        Span { start, end: self.last_end.max(start) }
    }

    /// A node that is named by what has been read from `start` on.
    pub fn leaf_since(&self, kind: Kind, start: u32) -> Draft<'s> {
        Draft::leaf(kind, self.slice(start, self.last_end), self.since(start))
    }

    /// A node that starts with the current token, which it takes.
    pub fn open(&mut self, kind: Kind) -> Draft<'s> {
        Draft::new(kind, self.bump().span())
    }

    /// Takes a string literal, as a node that is named by its content.
    pub fn string(&mut self) -> Parsed<Draft<'s>> {
        let token = self.take(Class::Text)?;
        let quoted = token.text.trim_start_matches(char::is_alphabetic);
        let quote = lexer::quote(quoted.as_bytes(), G::LANGUAGE).len();
        let content = quoted.get(quote..quoted.len() - quote).unwrap_or_default();
        Ok(Draft::new(Kind::Text, token.span()).named(content, Span::of(content, self.text)))
    }
}

pub fn require(condition: bool) -> Parsed<()> {
    if condition { Ok(()) } else { Err(Stuck) }
}

/// `=`, or an operator with `=` after it: the operator.
pub fn assignment_operator(symbol: &str) -> Option<&str> {
    symbol.strip_suffix('=').filter(|operator| !matches!(*operator, "=" | "==" | "!" | "!=" | "<" | ">"))
}

/// The type that one declaration gives to several names, unless a copy for each would take too much room.
pub fn shared<'s>(declared: Option<Draft<'s>>, names: usize) -> Option<Draft<'s>> {
    declared.filter(|declared| names <= 1 || (names - 1) * declared.size() <= limits::COPIED_NODES)
}

impl<'s> Token<'s> {
    pub fn leaf(self, kind: Kind) -> Draft<'s> {
        Draft::leaf(kind, self.text, self.span())
    }
}

impl<'s> Draft<'s> {
    /// A node whose end is still to be read.
    pub fn at(kind: Kind, start: u32) -> Self {
        Self::new(kind, Span { start, end: start })
    }

    pub fn operator(symbol: &'s str, start: u32) -> Self {
        Self { name: symbol.into(), ..Self::at(Kind::Operator, start) }
    }

    pub fn assignment(operator: &'s str, start: u32) -> Self {
        Self { name: operator.into(), ..Self::at(Kind::Assign, start) }
    }

    pub fn named_by(self, name: Token<'s>) -> Self {
        self.named(name.text, name.span())
    }

    /// Ends the node with the last token that was read.
    #[inline]
    pub fn close<G: Grammar>(mut self, parser: &mut Parser<'s, G>) -> Parsed<Self> {
        self.span.end = parser.last_end.max(self.span.start);
        self.within_limit(parser)
    }

    /// A chain such as `a + a + …` deepens the tree in a loop, which `Parser::nested` does not see.
    #[inline]
    pub fn within_limit<G: Grammar>(self, parser: &mut Parser<'s, G>) -> Parsed<Self> {
        if usize::from(self.height) > limits::NESTING { Err(parser.give_up(ParseError::TooDeep)) } else { Ok(self) }
    }

    /// The only one of a statement's declarations, as that statement, or else a node that holds them all.
    pub fn declarations(mut all: Vec<Self>, statement: Span) -> Self {
        match all.len() {
            1 => Self { span: statement, ..all.remove(0) },
            _ => Self::new(Kind::Opaque, statement).with(Slot::Item, all),
        }
    }
}

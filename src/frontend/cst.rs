//! Runs tree-sitter within the limits, and copies its tree into a flat one that is cheap to walk.

use std::cell::Cell;
use std::ops::ControlFlow;

use tree_sitter::{ParseOptions, ParseState, Parser};

use super::{DIRECTIVE_MARK, ParseError};
use crate::limits;
use crate::source::Span;
use crate::view::{Draft, Facts, Kind, Slot};

/// The lexer is fed in pieces, so that reading the same text over and over can be counted.
const CHUNK_BYTES: usize = 2048;

pub struct Grammar {
    language: tree_sitter::Language,
    kinds: Vec<String>,
    fields: Vec<String>,
}

impl Grammar {
    pub fn new(language: impl Into<tree_sitter::Language>) -> Self {
        let language = language.into();
        let owned = |name: Option<&str>| name.unwrap_or_default().to_owned();
        let kinds = (0..language.node_kind_count() as u16).map(|id| owned(language.node_kind_for_id(id))).collect();
        let fields = (0..=language.field_count() as u16).map(|id| owned(language.field_name_for_id(id))).collect();
        Self { language, kinds, fields }
    }

    fn run(&self, text: &str) -> Result<tree_sitter::Tree, ParseError> {
        let mut parser = Parser::new();
        parser.set_language(&self.language).expect("the grammars are built for this tree-sitter");
        let (read, mut reports, mut recoveries) = (Cell::new(0), 0, 0);
        let overread = || read.get() > limits::lexer_bytes(text.len());
        let mut feed = |at: usize, _| {
            read.set(read.get() + CHUNK_BYTES);
            let end = if overread() { at } else { text.ceil_char_boundary(at + CHUNK_BYTES) };
            text.as_bytes().get(at..end).unwrap_or_default()
        };
        let mut progress = |state: &ParseState| {
            reports += 1;
            recoveries += usize::from(state.has_error());
            let spent = overread() || reports > limits::PARSER_REPORTS || recoveries > limits::RECOVERY_REPORTS;
            if spent { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let tree =
            parser.parse_with_options(&mut feed, None, Some(ParseOptions::new().progress_callback(&mut progress)));
        tree.filter(|_| !overread()).ok_or(ParseError::TooMuchWork)
    }

    /// The tree, with the facts that every grammar yields alike: directive comments and syntax errors.
    pub fn parse<'a>(&'a self, text: &'a str) -> Result<(Cst<'a>, Facts), ParseError> {
        let tree = self.run(text)?;
        let damaged = tree.root_node().has_error();
        let mut nodes: Vec<Stored> = Vec::with_capacity(tree.root_node().descendant_count());
        let (mut facts, mut open, mut cursor) = (Facts::default(), Vec::new(), tree.walk());
        loop {
            let node = cursor.node();
            let (kind, span) = (node.kind_id(), Span::from(node.byte_range()));
            if damaged
                && (node.is_error() || node.is_missing())
                && facts.errors.last().is_none_or(|last| !last.contains(span))
            {
                facts.errors.push(span);
            }
            if node.is_extra() && !node.is_error() {
                if text.get(span.range()).is_some_and(|comment| comment.contains(DIRECTIVE_MARK)) {
                    facts.directives.push(span);
                }
            } else {
                let field = cursor.field_id().map_or(0, u16::from);
                nodes.push(Stored { kind, field, named: node.is_named(), span, end: nodes.len() as u32 + 1 });
                if cursor.goto_first_child() {
                    open.push(nodes.len() - 1);
                    if open.len() > limits::NESTING {
                        return Err(ParseError::TooDeep);
                    }
                    continue;
                }
            }
            while !cursor.goto_next_sibling() {
                let Some(parent) = open.pop() else { return Ok((Cst { grammar: self, text, nodes }, facts)) };
                nodes[parent].end = nodes.len() as u32;
                cursor.goto_parent();
            }
        }
    }
}

struct Stored {
    kind: u16,
    field: u16,
    named: bool,
    span: Span,
    end: u32,
}

pub struct Cst<'a> {
    grammar: &'a Grammar,
    text: &'a str,
    nodes: Vec<Stored>,
}

impl Cst<'_> {
    pub fn root(&self) -> Syntax<'_> {
        Syntax { cst: self, id: 0 }
    }
}

#[derive(Clone, Copy)]
pub struct Syntax<'a> {
    cst: &'a Cst<'a>,
    id: u32,
}

impl<'a> Syntax<'a> {
    fn stored(self) -> &'a Stored {
        &self.cst.nodes[self.id as usize]
    }

    pub fn kind(self) -> &'a str {
        self.cst.grammar.kinds.get(usize::from(self.stored().kind)).map_or("ERROR", String::as_str)
    }

    pub fn field_name(self) -> &'a str {
        &self.cst.grammar.fields[usize::from(self.stored().field)]
    }

    pub fn span(self) -> Span {
        self.stored().span
    }

    pub fn text(self) -> &'a str {
        self.cst.text.get(self.span().range()).unwrap_or_default()
    }

    /// The text of a string literal, without its quotes.
    pub fn unquoted(self) -> &'a str {
        let text = self.text();
        text.chars().next().map_or(text, |quote| text.trim_matches(quote))
    }

    fn tokens(self) -> impl Iterator<Item = Self> {
        let at = move |id| (id < self.stored().end).then_some(Self { cst: self.cst, id });
        std::iter::successors(at(self.id + 1), move |node| at(node.stored().end))
    }

    /// Children other than keywords and punctuation.
    pub fn children(self) -> impl Iterator<Item = Self> {
        self.tokens().filter(|child| child.stored().named)
    }

    pub fn descendants(self) -> impl Iterator<Item = Self> {
        (self.id + 1..self.stored().end).map(move |id| Self { cst: self.cst, id })
    }

    pub fn first(self) -> Option<Self> {
        self.children().next()
    }

    pub fn child(self, kind: &str) -> Option<Self> {
        self.children().find(|child| child.kind() == kind)
    }

    pub fn has_token(self, token: &str) -> bool {
        self.tokens().any(|child| child.kind() == token)
    }

    pub fn fields(self, name: &'static str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.field_name() == name)
    }

    pub fn field(self, name: &'static str) -> Option<Self> {
        self.fields(name).next()
    }

    /// The type that a declaration gives to all of its `names`, unless a copy for each would take too much room.
    pub fn shared_type(self, names: &'static str) -> Option<Self> {
        let copies = self.fields(names).count().saturating_sub(1);
        self.field("type")
            .filter(|declared| copies * (declared.stored().end - declared.id) as usize <= limits::COPIED_NODES)
    }

    /// The children of a field, such as the arguments in an argument list.
    pub fn inside(self, name: &'static str) -> impl Iterator<Item = Self> {
        self.field(name).into_iter().flat_map(Self::children)
    }

    /// The text of a field that may be a bare token, such as an operator.
    pub fn field_text(self, name: &'static str) -> &'a str {
        self.tokens().find(|child| child.field_name() == name).map_or("", Self::text)
    }

    pub fn draft(self, kind: Kind) -> Draft<'a> {
        Draft::new(kind, self.span())
    }

    /// A node that is named by its own text.
    pub fn leaf(self, kind: Kind) -> Draft<'a> {
        Draft::leaf(kind, self.text(), self.span())
    }

    /// A node that is named by one of its fields.
    pub fn named_by(self, kind: Kind, field: &'static str) -> Draft<'a> {
        match self.tokens().find(|child| child.field_name() == field) {
            Some(name) => self.draft(kind).named(name.text(), name.span()),
            None => self.draft(kind),
        }
    }

    /// An assignment, named by its operator without the `=`.
    pub fn assignment(self) -> Draft<'a> {
        Draft::leaf(Kind::Assign, self.field_text("operator").trim_end_matches('='), self.span())
    }
}

/// What the tree-sitter frontends have in common: everything is built from `lower`.
pub trait Lower<'a> {
    fn lower(&mut self, node: Syntax<'a>) -> Draft<'a>;

    fn each(&mut self, nodes: impl IntoIterator<Item = Syntax<'a>>) -> Vec<Draft<'a>> {
        nodes.into_iter().map(|node| self.lower(node)).collect()
    }

    /// A node of `kind` whose slots are filled from the grammar's fields.
    fn shaped(&mut self, node: Syntax<'a>, draft: Draft<'a>, slots: &[(Slot, &'static str)]) -> Draft<'a> {
        slots
            .iter()
            .fold(draft, |draft, &(slot, field)| draft.with(slot, node.fields(field).map(|child| self.lower(child))))
    }

    /// A node of `kind` with all the grammar's children in one slot.
    fn container(&mut self, node: Syntax<'a>, kind: Kind, slot: Slot) -> Draft<'a> {
        node.draft(kind).with(slot, node.children().map(|child| self.lower(child)))
    }

    /// The only child of a node that adds nothing to it, such as brackets.
    fn inner(&mut self, node: Syntax<'a>) -> Draft<'a> {
        node.first().map_or_else(|| node.draft(Kind::Opaque), |child| self.lower(child))
    }
}

//! A block becomes maps nested by its labels. A choice becomes the list of its outcomes. Any other expression
//! that is not a literal becomes the scalar `${…}`, as if it were interpolated.

use std::ops::Range;
use std::sync::Arc;

use hcl_edit::Span as _;
use hcl_edit::expr::{Expression, ObjectKey};
use hcl_edit::structure::{Body, Structure};

use super::{Node, Tree, Value, comments_by};
use crate::frontend::ParseError;
use crate::source::{Source, Span};

/// The parser limits nesting by itself.
pub fn parse(source: &Arc<Source>) -> Result<Tree, ParseError> {
    let body = hcl_edit::parser::parse_body(source.body())
        .map_err(|error| ParseError::Syntax { line: error.location().line(), message: error.message().to_owned() })?;
    let document = Lowering { source }.body(&body, None);
    let tokens = regex!(r#""(?:\\.|[^"\\\n])*"|(#.*|//.*|(?s:/\*.*?\*/))"#);
    let documents: Vec<_> =
        document.descendants().map(|(_, node)| &node.place).filter(|place| place.text().starts_with("<<")).collect();
    let mut comments = comments_by(source, tokens);
    comments.retain(|comment| !documents.iter().any(|heredoc| heredoc.span.contains(comment.span)));
    Ok(Tree { documents: vec![document], comments })
}

struct Lowering<'a> {
    source: &'a Arc<Source>,
}

impl Lowering<'_> {
    /// The parser counts from after the BOM.
    fn span(&self, range: Option<Range<usize>>) -> Span {
        let (range, bom) = (range.unwrap_or_default(), self.source.text.len() - self.source.body().len());
        (range.start + bom..range.end + bom).into()
    }

    fn body(&self, body: &Body, range: Option<Range<usize>>) -> Node {
        let entries = body.iter().map(|structure| match structure {
            Structure::Attribute(attribute) => (attribute.key.as_str().to_owned(), self.expression(&attribute.value)),
            Structure::Block(block) => {
                let labelled =
                    block.labels.iter().take(2).rfold(self.body(&block.body, block.span()), |inner, label| {
                        Node::new(self.source, inner.place.span, Value::Map(vec![(label.as_str().to_owned(), inner)]))
                    });
                (block.ident.as_str().to_owned(), labelled)
            }
        });
        Node::new(self.source, self.span(range), Value::Map(entries.collect()))
    }

    fn expression(&self, expression: &Expression) -> Node {
        let span = self.span(expression.span());
        let written = self.source.slice(span);
        let list =
            |items: &mut dyn Iterator<Item = &Expression>| Value::List(items.map(|it| self.expression(it)).collect());
        let value = match expression {
            Expression::Parenthesis(inner) => return self.expression(inner.inner()),
            Expression::String(text) => Value::Scalar(text.value().clone()),
            Expression::StringTemplate(_) => Value::Scalar(written.trim_matches('"').to_owned()),
            Expression::Null(_) | Expression::Bool(_) | Expression::Number(_) => Value::Scalar(written.to_owned()),
            Expression::Array(items) => list(&mut items.iter()),
            Expression::Conditional(choice) => list(&mut [&choice.true_expr, &choice.false_expr].into_iter()),
            Expression::FuncCall(call) if matches!(call.name.name.as_str(), "coalesce" | "try" | "tomap" | "toset") => {
                list(&mut call.args.iter())
            }
            Expression::Object(object) => {
                Value::Map(object.iter().map(|(key, value)| (self.key(key), self.expression(value.expr()))).collect())
            }
            _ => Value::Scalar(format!("${{{written}}}")),
        };
        Node::new(self.source, span, value)
    }

    fn key(&self, key: &ObjectKey) -> String {
        match key {
            ObjectKey::Ident(name) => name.as_str().to_owned(),
            ObjectKey::Expression(name) => name.as_str().unwrap_or_default().to_owned(),
        }
    }
}

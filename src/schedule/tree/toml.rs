use std::sync::Arc;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Node, Tree, Value, comments_by, syntax_error};
use crate::frontend::ParseError;
use crate::source::Source;

/// The parser limits nesting by itself.
pub fn parse(source: &Arc<Source>) -> Result<Tree, ParseError> {
    let root = DeTable::parse(&source.text)
        .map_err(|error| syntax_error(source, error.span().unwrap_or_default().start, error.message()))?;
    let tokens = regex!(r#"(?s:""".*?"""|'''.*?''')|"(?:\\.|[^"\\\n])*"|'[^'\n]*'|(#.*)"#);
    let document = Node::new(source, root.span(), table(source, root.get_ref()));
    Ok(Tree { documents: vec![document], comments: comments_by(source, tokens) })
}

fn table(source: &Arc<Source>, table: &DeTable) -> Value {
    Value::Map(table.iter().map(|(key, value)| (key.get_ref().to_string(), lower(source, value))).collect())
}

fn lower(source: &Arc<Source>, value: &Spanned<DeValue>) -> Node {
    let lowered = match value.get_ref() {
        DeValue::Table(entries) => table(source, entries),
        DeValue::Array(items) => Value::List(items.iter().map(|item| lower(source, item)).collect()),
        DeValue::String(text) => Value::Scalar(text.to_string()),
        _ => Value::Scalar(source.slice(value.span().into()).to_owned()),
    };
    Node::new(source, value.span(), lowered)
}

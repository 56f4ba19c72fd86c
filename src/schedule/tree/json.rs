use std::sync::Arc;

use super::{Node, Tree, Value, too_deep};
use crate::frontend::{ParseError, json};
use crate::limits;
use crate::source::{Place, Source};
use crate::view::{Draft, Kind};

pub fn parse(source: &Arc<Source>) -> Result<Tree, ParseError> {
    let (values, comments) = json::parse(source)?;
    Ok(Tree {
        documents: values.iter().map(|value| lower(source, value, 0)).collect::<Result<_, _>>()?,
        comments: comments.into_iter().map(|span| Place::new(source, span)).collect(),
    })
}

fn lower(source: &Arc<Source>, written: &Draft, depth: usize) -> Result<Node, ParseError> {
    if depth > limits::CONFIG_NESTING {
        return Err(too_deep(source, written.span.start as usize));
    }
    let inner = |value| lower(source, value, depth + 1);
    let value = match written.kind {
        Kind::List => Value::List(written.children.iter().map(inner).collect::<Result<_, _>>()?),
        Kind::Record => {
            let entries = written.children.as_chunks().0.iter().map(|[key, value]| Ok((scalar(key), inner(value)?)));
            Value::Map(entries.collect::<Result<_, ParseError>>()?)
        }
        _ => Value::Scalar(scalar(written)),
    };
    Ok(Node::new(source, written.span, value))
}

fn scalar(written: &Draft) -> String {
    match written.name.starts_with('$') {
        // A placeholder's value is not known.
        true => "_".to_owned(),
        false => serde_json::from_str(&written.name).unwrap_or_else(|_| written.name.to_string()),
    }
}

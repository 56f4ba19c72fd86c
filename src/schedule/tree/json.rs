use std::sync::{Arc, LazyLock};

use super::{Node, Tree, Value, syntax_error, too_deep};
use crate::frontend::ParseError;
use crate::frontend::cst::{Grammar, Syntax};
use crate::limits;
use crate::source::{Place, Source};

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(tree_sitter_json::LANGUAGE));

pub fn parse(source: &Arc<Source>) -> Result<Tree, ParseError> {
    // JSONC allows trailing commas, which the grammar does not. A space keeps the offsets.
    let tokens =
        regex!(r#""(?:\\.|[^"\\\n])*"|//.*|(?s:/\*.*?\*/)|(,)(?:\s|//.*\n|/\*[^*]*\*/)*[\]}]|(\$\{[^}"\n]*\})"#);
    let text = tokens.replace_all(&source.text, |token: &regex::Captures| match token.get(1) {
        Some(_) => token[0].replacen(',', " ", 1),
        // Terraform and SAM fill in a bare `${name}` before the file is JSON.
        None if token.get(2).is_some() => format!("\"{}\"", "_".repeat(token[0].len() - 2)),
        None => token[0].to_owned(),
    });
    let (cst, facts) = GRAMMAR.parse(&text)?;
    if let Some(error) = facts.errors.first() {
        return Err(syntax_error(source, error.start as usize, "this is not valid JSON"));
    }
    Ok(Tree {
        documents: cst.root().children().map(|value| lower(source, value, 0)).collect::<Result<_, _>>()?,
        comments: facts.directives.into_iter().map(|span| Place::new(source, span)).collect(),
    })
}

fn lower(source: &Arc<Source>, syntax: Syntax, depth: usize) -> Result<Node, ParseError> {
    if depth > limits::CONFIG_NESTING {
        return Err(too_deep(source, syntax.span().start as usize));
    }
    let value = match syntax.kind() {
        "array" => Value::List(syntax.children().map(|item| lower(source, item, depth + 1)).collect::<Result<_, _>>()?),
        "object" => {
            let pairs = syntax.children().filter_map(|pair| pair.field("key").zip(pair.field("value")));
            let entries = pairs.map(|(key, value)| Ok((scalar(key), lower(source, value, depth + 1)?)));
            Value::Map(entries.collect::<Result<_, ParseError>>()?)
        }
        _ => Value::Scalar(scalar(syntax)),
    };
    Ok(Node::new(source, syntax.span(), value))
}

fn scalar(syntax: Syntax) -> String {
    serde_json::from_str(syntax.text()).unwrap_or_else(|_| syntax.text().to_owned())
}

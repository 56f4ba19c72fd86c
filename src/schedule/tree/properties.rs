//! Java properties. Each document is one flat map, and Spring's `#---` starts another.

use std::sync::Arc;

use super::{Node, Tree, Value};
use crate::source::{Place, Source};

pub fn parse(source: &Arc<Source>) -> Tree {
    let line =
        regex!(r"(?mR)^[ \t\f]*(?:([#!].*)|((?:\\.|[^\s:=\\])+)[ \t\f]*[:=]?[ \t\f]*((?:\\\r?\n|\\.|[^\\\r\n])*))");
    let (mut documents, mut entries, mut comments) = (Vec::new(), Vec::new(), Vec::new());
    for found in line.captures_iter(source.body()) {
        match found.get(1).map(|comment| comment.as_str().trim_end()) {
            Some("#---" | "!---") => documents.push(std::mem::take(&mut entries)),
            Some(comment) => comments.push(Place::new(source, source.span_of(comment))),
            None => {
                let written = found[3].trim_end();
                let value = Node::new(source, source.span_of(written), Value::Scalar(unescaped(written)));
                entries.push((unescaped(&found[2]), value));
            }
        }
    }
    documents.push(entries);
    // The last of two equal keys wins, and a look-up finds the first.
    let map = |entries: Vec<_>| Node::new(source, 0..0, Value::Map(entries.into_iter().rev().collect()));
    Tree { documents: documents.into_iter().map(map).collect(), comments }
}

fn unescaped(written: &str) -> String {
    regex!(r"\\\r?\n[ \t\f]*|\\([^tnrfu])").replace_all(written, "$1").into_owned()
}

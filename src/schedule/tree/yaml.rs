use std::sync::Arc;

use granit_parser::{Event, Parser};
use rustc_hash::FxHashMap;

use super::{Node, Tree, Value, syntax_error, too_deep};
use crate::frontend::{DIRECTIVE_MARK, ParseError};
use crate::limits;
use crate::source::{Place, Source, Span};

/// A node, with the size and height that it has once its aliases are expanded.
#[derive(Clone)]
struct Measured {
    node: Node,
    bytes: usize,
    height: usize,
}

struct Open {
    start: usize,
    anchor: usize,
    children: Vec<Measured>,
}

pub fn parse(source: &Arc<Source>) -> Result<Tree, ParseError> {
    let mut tree = Tree { documents: Vec::new(), comments: Vec::new() };
    let (mut open, mut anchors, mut aliased_bytes) = (Vec::<Open>::new(), FxHashMap::default(), 0);
    let options = granit_parser::options! { emit_comments: source.text.contains(DIRECTIVE_MARK) };
    // Maven fills in `@name@` before the file is YAML. A letter in place of the first `@` keeps the offsets.
    let text = regex!(r"([:-][ \t]+)@([\w.-]+@)").replace_all(&source.text, "${1}_${2}");
    for event in Parser::new_from_str_with_options(&text, options) {
        let (event, span) =
            event.map_err(|error| ParseError::Syntax { line: error.marker().line(), message: error.info() })?;
        let range = span.byte_range().unwrap_or_default();
        let (done, anchor) = match event {
            Event::Comment { .. } => {
                tree.comments.push(Place::new(source, range.into()));
                continue;
            }
            Event::SequenceStart { anchor_id, .. } | Event::MappingStart { anchor_id, .. } => {
                open.push(Open { start: range.start, anchor: anchor_id, children: Vec::new() });
                continue;
            }
            Event::Scalar { value, anchor_id, .. } => {
                let bytes = value.len() + size_of::<Node>();
                (
                    Measured { node: Node::new(source, range.clone(), Value::Scalar(value.into())), bytes, height: 0 },
                    anchor_id,
                )
            }
            Event::Alias { anchor_id, .. } => {
                let named: Option<&Measured> = anchors.get(&anchor_id);
                let named = named.ok_or_else(|| syntax_error(source, range.start, "an alias contains itself"))?;
                aliased_bytes += named.bytes;
                if aliased_bytes > limits::EXPANDED_BYTES {
                    let message = format!("aliases expand to more than {} MiB", limits::EXPANDED_BYTES >> 20);
                    return Err(syntax_error(source, range.start, message));
                }
                (named.clone(), 0)
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let Some(Open { start, anchor, children }) = open.pop() else { continue };
                let span = (start..range.end.max(start)).into();
                (collection(source, span, children, matches!(event, Event::MappingEnd { .. })), anchor)
            }
            _ => continue,
        };
        if done.height + open.len() > limits::CONFIG_NESTING {
            return Err(too_deep(source, range.start));
        }
        if anchor != 0 {
            anchors.insert(anchor, done.clone());
        }
        match open.last_mut() {
            Some(parent) => parent.children.push(done),
            None => tree.documents.push(done.node),
        }
    }
    Ok(tree)
}

fn collection(source: &Arc<Source>, span: Span, children: Vec<Measured>, is_map: bool) -> Measured {
    let bytes = size_of::<Node>() + children.iter().map(|child| child.bytes).sum::<usize>();
    let height = 1 + children.iter().map(|child| child.height).max().unwrap_or(0);
    let nodes: Vec<_> = children.into_iter().map(|child| child.node).collect();
    let value = if is_map { Value::Map(entries(&nodes)) } else { Value::List(nodes) };
    Measured { node: Node::new(source, span, value), bytes, height }
}

/// Entries merged in by `<<` come last, so that a look-up finds the map's own first.
fn entries(keys_and_values: &[Node]) -> Vec<(String, Node)> {
    let pairs = keys_and_values.chunks_exact(2).map(|pair| (pair[0].scalar().unwrap_or_default(), &pair[1]));
    let (merges, own): (Vec<_>, Vec<_>) = pairs.partition(|&(key, _)| key == "<<");
    let merged = merges.into_iter().flat_map(|(_, maps)| maps.items().iter().chain([maps])).flat_map(Node::entries);
    own.into_iter().map(|(key, value)| (key.to_owned(), value.clone())).chain(merged.cloned()).collect()
}

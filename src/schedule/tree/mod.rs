//! One tree of keys and values for YAML, JSON, TOML, HCL and Java properties. No parser's types leave this module.

mod hcl;
mod json;
mod properties;
mod toml;
mod yaml;

use std::rc::Rc;
use std::sync::Arc;

use regex::Regex;

use super::text::Text;
use crate::frontend::{self, ParseError};
use crate::source::{Place, Source, Span};
use crate::{limits, paths};

pub struct Tree {
    pub documents: Vec<Node>,
    pub comments: Vec<Place>,
}

/// Cheap to clone, so a YAML alias shares what it names.
#[derive(Clone)]
pub struct Node {
    pub place: Place,
    value: Rc<Value>,
}

enum Value {
    Scalar(String),
    List(Vec<Node>),
    /// A key may repeat, as HCL's blocks do.
    Map(Vec<(String, Node)>),
}

/// Picks the format by the file's name. CloudFormation's `.template` may be either JSON or YAML.
pub fn parse(source: &Arc<Source>) -> Result<Tree, ParseError> {
    frontend::reject_conflicts(source)?;
    match paths::extension(&source.path).as_str() {
        "json" | "jsonc" => json::parse(source),
        "properties" => Ok(properties::parse(source)),
        "toml" => toml::parse(source),
        "tf" | "tfvars" | "tofu" => hcl::parse(source),
        _ => yaml::parse(source),
    }
}

impl Node {
    fn new(source: &Arc<Source>, span: impl Into<Span>, value: Value) -> Self {
        Self { place: Place::new(source, span.into()), value: Rc::new(value) }
    }

    pub fn scalar(&self) -> Option<&str> {
        if let Value::Scalar(value) = &*self.value { Some(value) } else { None }
    }

    pub fn text(&self) -> Option<Text> {
        self.scalar().map(|value| Text::decoded(&self.place, value))
    }

    pub fn items(&self) -> &[Self] {
        if let Value::List(items) = &*self.value { items } else { &[] }
    }

    pub fn entries(&self) -> &[(String, Self)] {
        if let Value::Map(entries) = &*self.value { entries } else { &[] }
    }

    /// The items of a list, or the values of a map.
    pub fn children(&self) -> impl Iterator<Item = &Self> {
        self.items().iter().chain(self.entries().iter().map(|(_, value)| value))
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries().iter().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    /// The node at a path of keys joined by dots.
    pub fn at(&self, path: &str) -> Option<&Self> {
        path.split('.').try_fold(self, Self::get)
    }

    pub fn scalar_at(&self, path: &str) -> Option<&str> {
        self.at(path)?.scalar()
    }

    pub fn items_at(&self, path: &str) -> &[Self] {
        self.at(path).map_or(&[], Self::items)
    }

    pub fn entries_at(&self, path: &str) -> &[(String, Self)] {
        self.at(path).map_or(&[], Self::entries)
    }

    /// Whether the value at a path is one of YAML's spellings of true.
    pub fn is_on(&self, path: &str) -> bool {
        self.scalar_at(path).is_some_and(|value| matches!(&*value.to_ascii_lowercase(), "true" | "yes" | "on"))
    }

    /// This node and all below it, in order, each with the nearest key above it.
    pub fn descendants(&self) -> impl Iterator<Item = (&str, &Self)> {
        let mut pending = vec![("", self)];
        std::iter::from_fn(move || {
            let (key, node) = pending.pop()?;
            pending.extend(node.items().iter().rev().map(|item| (key, item)));
            pending.extend(node.entries().iter().rev().map(|(key, value)| (key.as_str(), value)));
            Some((key, node))
        })
    }
}

fn syntax_error(source: &Source, offset: usize, message: impl Into<String>) -> ParseError {
    ParseError::Syntax { line: source.line(offset as u32), message: message.into() }
}

fn too_deep(source: &Source, offset: usize) -> ParseError {
    syntax_error(source, offset, format!("nested more than {} levels deep", limits::CONFIG_NESTING))
}

/// For parsers that drop comments. `tokens` matches strings too, so as to pass over them, and captures comments.
pub fn comments_by(source: &Arc<Source>, tokens: &Regex) -> Vec<Place> {
    if !source.text.contains(frontend::DIRECTIVE_MARK) {
        return Vec::new();
    }
    let comments = tokens.captures_iter(&source.text).filter_map(|token| token.get(1));
    comments.map(|comment| Place::new(source, source.span_of(comment.as_str().trim_end()))).collect()
}

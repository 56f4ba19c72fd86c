//! How each language spells a random factor, and brings in what that needs.

mod go;
mod java;
mod javascript;
mod python;
mod rust;

use super::{Factor, Patch};
use crate::analysis::Amount;
use crate::language::Language;
use crate::models::Unit;
use crate::view::{Flags, Kind, Node};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// A plain number that may have a fraction.
    Fraction,
    Whole,
    /// The language's duration type.
    Duration,
}

impl Precision {
    /// `plain` is what the call makes of a plain number.
    pub fn of(unit: Unit, plain: Self) -> Self {
        match unit {
            Unit::Duration | Unit::Ns => Self::Duration,
            Unit::S | Unit::Ms => plain,
        }
    }
}

/// An expression that gives a length of time.
#[derive(Clone, Copy)]
pub struct Length<'p> {
    pub node: Node<'p>,
    pub unit_named_by: Option<Node<'p>>,
    /// The type of the wrapper's parameter that takes it.
    pub declared: Option<&'p str>,
    pub precision: Precision,
    pub amount: Amount,
}

pub trait Dialect {
    /// Multiplies a length by a fresh draw, keeping its type and evaluating it once.
    fn scale<'p>(&self, patch: &mut Patch<'_, 'p>, length: &Length<'p>, factor: Factor);

    /// The same for the first delay of a schedule, whose period stays as long as it is.
    fn scale_first<'p>(&self, patch: &mut Patch<'_, 'p>, first: Node<'p>, period: &Length<'p>, factor: Factor) {
        self.scale(patch, &Length { node: first, ..*period }, factor);
    }

    /// The same for a period, and makes its first delay random too.
    fn scale_schedule<'p>(&self, patch: &mut Patch<'_, 'p>, first: Node<'p>, period: &Length<'p>, factor: Factor) {
        if first.number() != Some(0.0) {
            self.scale_first(patch, first, period, Factor::UP_TO_ALL);
        }
        self.scale(patch, period, factor);
    }

    /// What stands between a keyword argument and its value, if the language has them.
    fn keyword_sign(&self) -> Option<&'static str> {
        None
    }

    /// A keyword argument that can be appended to this call.
    fn keyword(&self, _call: Node, name: &str, value: &str) -> Option<String> {
        Some(format!("{name}{}{value}", self.keyword_sign()?))
    }

    /// Makes `new` available by its bare name wherever the import of `old` does, in its stead if it `replaces` a use.
    fn import_sibling(&self, _patch: &mut Patch, _old: &str, _new: &str, _replaces: bool) -> Option<()> {
        None
    }

    /// A variable named `delay`, multiplied by the factor.
    fn scaled_sample(&self, factor: Factor) -> String;

    /// A statement that sleeps for up to ten minutes.
    fn random_sleep(&self) -> &'static str;

    fn bounded_loop(&self) -> &'static str;

    fn stable_key(&self) -> &'static str;

    /// A wait with full jitter, for a retry that has none.
    fn backoff(&self) -> &'static str;
}

pub fn of(node: Node) -> &'static dyn Dialect {
    match node.view.language {
        Language::Rust => &rust::Rust,
        Language::Python => &python::Python,
        Language::JavaScript => &javascript::JavaScript,
        Language::Java => &java::Java,
        Language::Go => &go::Go,
    }
}

/// The brackets that an expression needs as the left side of `*`.
fn as_factor(node: Node) -> (&'static str, &'static str) {
    let binds_tightly = match node.kind() {
        Kind::Operator => matches!(node.name(), "*" | "/" | "**"),
        Kind::Cast | Kind::Branch | Kind::Match | Kind::Assign | Kind::Function | Kind::Opaque => false,
        _ => true,
    };
    if binds_tightly && !node.has(Flags::WRAPPED) { ("", "") } else { ("(", ")") }
}

/// The number, if the expression is nothing but one.
fn literal(node: Node) -> Option<f64> {
    node.number().filter(|&number| number > 0.0 && node.text().starts_with(|c: char| c.is_ascii_digit()))
}

/// Whether writing an expression twice changes nothing.
fn is_pure(node: Node) -> bool {
    node.subtree()
        .all(|part| matches!(part.kind(), Kind::Name | Kind::Field | Kind::This | Kind::Number | Kind::Operator))
        && !node.text().contains(['\n', '/'])
}

//! How each language spells a random factor, and brings in what that needs.

mod go;
mod java;
mod javascript;
mod python;
mod rust;

use super::{Factor, Patch};
use crate::analysis::{Amount, Site};
use crate::language::Language;
use crate::models::Unit;
use crate::settings::Helper;
use crate::substring::Substring;
use crate::view::{Flags, Import, Kind, Node};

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
    /// The result goes into a variable, not where the expression stands.
    pub is_stored: bool,
}

impl<'p> Length<'p> {
    pub fn new(node: Node<'p>, precision: Precision, amount: Amount) -> Self {
        Self { node, unit_named_by: None, declared: None, precision, amount, is_stored: false }
    }
}

/// Gives the text of a length that is scaled.
pub type Draw<'d, 'i, 'p> = &'d dyn Fn(&mut Patch<'i, 'p>, &Length<'p>) -> String;

/// A statement, and a name that can be declared above it.
pub type Local<'p> = (Node<'p>, String);

pub trait Dialect {
    /// Multiplies a length by a fresh draw, keeping its type and evaluating it once.
    fn scale<'p>(&self, patch: &mut Patch<'_, 'p>, length: &Length<'p>, factor: Factor);

    /// The same for the first delay of a schedule and for its period, either of which may stay as it is.
    fn scale_schedule<'p>(
        &self,
        patch: &mut Patch<'_, 'p>,
        first: Option<(Node<'p>, Factor)>,
        period: &Length<'p>,
        factor: Option<Factor>,
    ) {
        first.into_iter().for_each(|(node, factor)| self.scale(patch, &Length { node, ..*period }, factor));
        factor.into_iter().for_each(|factor| self.scale(patch, period, factor));
    }

    /// Makes a ticker or a repeating timer wait a random part of its period first. None if nothing was edited.
    /// `name` is free for a variable that holds that wait.
    fn start_at_random<'p>(
        &self,
        _patch: &mut Patch<'_, 'p>,
        _site: &Site<'p>,
        _period: &Length<'p>,
        _name: &str,
    ) -> Option<()> {
        None
    }

    /// Draws a length with few enough digits to be printed.
    fn for_printing<'i, 'p>(&self, patch: &mut Patch<'i, 'p>, length: &Length<'p>, draw: Draw<'_, 'i, 'p>) -> String {
        draw(patch, length)
    }

    /// Whether a delay that was whole becomes a fraction, which a format such as `%d` would cut or refuse.
    fn has_whole_formats(&self) -> bool {
        false
    }

    /// A statement that declares a variable for a length.
    fn declare<'p>(
        &self,
        patch: &Patch<'_, 'p>,
        length: &Length<'p>,
        name: &str,
        value: &str,
        is_reassigned: bool,
    ) -> String;

    /// Whether a variable ends with the block that declares it.
    fn has_block_scopes(&self) -> bool {
        true
    }

    fn comment_mark(&self) -> &'static str {
        "//"
    }

    /// Draws a schedule's first delay from its period, which is as long. None if plain scaling is to do that.
    fn start_schedule<'p>(
        &self,
        _: &mut Patch<'_, 'p>,
        _first: Node<'p>,
        _period: &Length<'p>,
        _: Option<Local<'p>>,
    ) -> Option<()> {
        None
    }

    /// What ends a statement.
    fn terminator(&self, _patch: &Patch) -> &'static str {
        ""
    }

    /// Whether another statement can follow this one as it is written.
    fn is_terminated(&self, _statement: Node) -> bool {
        true
    }

    /// Two lower-case words as the name of a variable.
    fn compound(&self, first: &str, second: &str) -> String {
        format!("{first}{}{}", second.substring(..1).to_uppercase(), second.substring(1..))
    }

    /// Whether an argument stands for a list of them.
    fn is_unpacked(&self, argument: Node) -> bool {
        argument.text().starts_with("...")
    }

    /// A bound of a factor, as a literal.
    fn number(&self, number: f64) -> String {
        number.to_string()
    }

    /// How to call the project's helper, which is declared in the file `home`. It is imported if need be.
    fn import_helper(&self, patch: &mut Patch, helper: &Helper, home: Option<&str>) -> String;

    fn forbids_import_cycles(&self) -> bool {
        false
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

/// Whether a helper's bare name is still to be imported. If the name means something else, the fix is only suggested.
fn lacks(patch: &mut Patch, helper: &Helper, home: Option<&str>) -> bool {
    let (view, name) = (patch.focus.view, &helper.name);
    let is_at_home = home == Some(patch.focus.path());
    let is_the_helper = |import: &Import| {
        let last =
            |module: &str| module.rsplit(['/', '.', ':']).find(|it| !matches!(*it, "js" | "ts")).map(str::to_owned);
        let path = [import.module.as_str()].into_iter().chain(import.members.iter().map(String::as_str));
        last(&helper.module).is_some_and(|module| path.flat_map(|it| it.split(['/', '.', ':'])).any(|it| it == module))
    };
    let is_hidden =
        patch.focus.lookup(name).is_some_and(|it| !is_at_home || it.is(Kind::Bind) && it.owner().is(Kind::Function));
    if is_hidden || view.import(name).is_some_and(|import| !is_the_helper(import)) {
        patch.doubt(format!("`{name}` means something else here"));
    }
    !is_at_home && view.import(name).is_none()
}

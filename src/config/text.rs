//! Values that are written as strings.

use std::fmt;

use serde::Deserializer;
use serde::de::{self, Visitor};

/// Parses inside the deserializer, so that an error points at the string and not at the array around it.
pub fn parse<'de, D: Deserializer<'de>, T>(
    deserializer: D,
    parse: fn(&str) -> Result<T, String>,
) -> Result<T, D::Error> {
    deserializer.deserialize_str(Parser(parse))
}

struct Parser<T>(fn(&str) -> Result<T, String>);

impl<T> Visitor<'_> for Parser<T> {
    type Value = T;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a string")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        self.0(text).map_err(E::custom)
    }
}

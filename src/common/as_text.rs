//! Storing a value in JSON or TOML as the string that it prints as and parses from.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Serialises a `T` through `Display`, and deserialises it through `FromStr`. In the input, a
/// number or a boolean may be written without quotes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Text<T>(pub T);

impl<T: Display> Serialize for Text<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

impl<'de, T: FromStr<Err: Display>> Deserialize<'de> for Text<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TextVisitor)?.parse().map(Self).map_err(de::Error::custom)
    }
}

struct TextVisitor;

impl Visitor<'_> for TextVisitor {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("text or a whole number")
    }

    fn visit_str<E>(self, text: &str) -> Result<String, E> {
        Ok(text.to_owned())
    }

    fn visit_bool<E>(self, value: bool) -> Result<String, E> {
        Ok(value.to_string())
    }

    fn visit_i64<E>(self, number: i64) -> Result<String, E> {
        Ok(number.to_string())
    }

    fn visit_u64<E>(self, number: u64) -> Result<String, E> {
        Ok(number.to_string())
    }

    /// TOML reads `1e6` as a float. A float of 2^53 or more may already have been rounded.
    fn visit_f64<E: de::Error>(self, number: f64) -> Result<String, E> {
        match number.abs() < 2_f64.powi(53) {
            true => Ok(number.to_string()),
            false => Err(E::custom("put a number as large as this in quotes")),
        }
    }
}

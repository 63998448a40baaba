//! What a search found, as text and as JSON.

use std::time::Duration;

use lifebench::graph::{Flaw, Loaded, Scale, Totals};
use serde_json::{Map, Value, json};

use crate::output;

/// The same facts as JSON fields and as lines of text.
#[derive(Default)]
pub struct Report {
    pub fields: Map<String, Value>,
    pub lines: Vec<(&'static str, String)>,
    pub is_wrong: bool,
}

impl Report {
    pub fn add(&mut self, fields: Value, label: &'static str, text: String) {
        self.add_fields(fields);
        self.add_line(label, text);
    }

    pub fn add_fields(&mut self, fields: Value) {
        if let Value::Object(fields) = fields {
            self.fields.extend(fields);
        }
    }

    pub fn add_line(&mut self, label: &'static str, text: String) {
        self.lines.push((label, text));
    }

    pub fn add_totals(&mut self, totals: Totals, scale: Scale) {
        self.add(totals_json(totals, scale), "reached", describe_totals(totals, scale));
    }

    /// Adds the time of the search and that of loading, and returns the whole as JSON or as text.
    pub fn finish(mut self, time: Duration, load_time: Duration, as_json: bool) -> String {
        let times =
            json!({ "seconds": time.as_secs_f64(), "load_seconds": load_time.as_secs_f64() });
        self.add(times, "time", format!("{time:.2?} searching, {load_time:.2?} loading"));
        if as_json {
            Value::Object(self.fields).to_string()
        } else {
            output::aligned("", self.lines)
        }
    }

    pub fn add_proof(&mut self, proof: Result<(), Flaw>) {
        self.is_wrong = proof.is_err();
        if let Err(flaw) = proof {
            output::note(format_args!("error: the answer is wrong: {flaw}"));
        }
        let text = if self.is_wrong { "no" } else { "yes" };
        self.add(json!({ "verified": !self.is_wrong }), "verified", text.to_owned());
    }
}

pub fn totals_json(Totals { reached, max, sum, .. }: Totals, scale: Scale) -> Value {
    json!({ "reached": reached, "max_distance": scale.format(max), "sum_distance": scale.format(sum) })
}

/// How the weights were rounded, or `null` if they are exact.
pub fn rounding_json(loaded: &Loaded) -> Value {
    loaded.rounding.as_ref().map_or(Value::Null, |rounding| {
        json!({ "decimal_places": rounding.decimal_places(), "max_error": rounding.max_error() })
    })
}

pub fn describe_totals(Totals { reached, max, sum, .. }: Totals, scale: Scale) -> String {
    format!("{reached}, max distance {}, sum {}", scale.format(max), scale.format(sum))
}

/// Joins `names` with arrows. They come from the user's file, so control characters are escaped.
pub fn route(names: &[String]) -> String {
    let escape = |character: char| match character.is_control() {
        true => character.escape_debug().to_string(),
        false => character.to_string(),
    };
    names.join(" -> ").chars().map(escape).collect()
}

//! Printing. Results go to standard output, and everything else goes to standard error. Nothing
//! here panics if the reader of a pipe has left.

use std::fmt::Display;
use std::io::{self, Write};

use anyhow::Result;
use lifebench::{Bounds, Count, Error, ErrorKind, Rule, Summary};
use serde::Serialize;
use serde_json::{Value, json};

/// Prints a result on standard output. Returns false if the reader has closed the pipe.
pub fn print(text: impl Display) -> Result<bool> {
    let mut stdout = io::stdout().lock();
    let printed = writeln!(stdout, "{text}").and_then(|()| stdout.flush());
    Ok(unless_closed(printed.map_err(Error::from))?.is_some())
}

pub fn print_json(value: &impl Serialize) -> Result<bool> {
    print(serde_json::to_string(value)?)
}

/// Turns the error of a closed pipe into `None`. A reader that leaves early, such as `head`, is not
/// a failure.
pub fn unless_closed<T>(written: lifebench::Result<T>) -> Result<Option<T>> {
    match written {
        Err(error) if error.kind() == ErrorKind::Io(io::ErrorKind::BrokenPipe) => Ok(None),
        written => Ok(Some(written.map_err(|error| error.in_file("standard output"))?)),
    }
}

/// Prints a line on standard error.
pub fn note(text: impl Display) {
    // If standard error is closed, there is nowhere to say so.
    let _ = writeln!(io::stderr(), "{text}");
}

pub fn warn(warnings: &[String]) {
    warnings.iter().for_each(|warning| note(format_args!("warning: {warning}")));
}

/// Lays out pairs of a name and a text as two columns, with `indent` before each line.
pub fn aligned<Name: AsRef<str>>(
    indent: &str,
    lines: impl IntoIterator<Item = (Name, String)>,
) -> String {
    let rows = lines.into_iter().map(|(name, text)| [format!("{indent}{}", name.as_ref()), text]);
    lifebench::columns(&Vec::from_iter(rows), &[])
}

/// Adds the fields of `more` to the object `base`.
pub fn merged(mut base: Value, more: Value) -> Value {
    if let (Value::Object(base), Value::Object(more)) = (&mut base, more) {
        base.extend(more);
    }
    base
}

/// Adds `"partial": true` to `json` unless the work is complete.
pub fn marked(json: Value, is_complete: bool) -> Value {
    if is_complete { json } else { merged(json, json!({ "partial": true })) }
}

/// A universe as `run` and `soak` report it.
pub struct State<'a> {
    pub rule: &'a Rule,
    /// The backends that have stepped it, in order of use.
    pub backends: Vec<&'a str>,
    pub generation: &'a Count,
    pub summary: &'a Summary,
}

impl State<'_> {
    pub fn json(&self) -> Value {
        let fields = json!({
            "rule": self.rule.to_string(),
            "backend": self.backends.last(),
            "backends_used": self.backends,
            "generation": self.generation.to_string(),
        });
        merged(fields, summary_json(self.summary, self.rule.dimensions()))
    }

    /// The report as pairs of a name and a text, for [`aligned`].
    pub fn lines(&self) -> Vec<(&'static str, String)> {
        let Self { rule, backends, generation, summary } = self;
        vec![
            ("rule", rule.to_string()),
            ("backend", backends.join(", then ")),
            ("generation", generation.to_string()),
            ("population", summary.population.to_string()),
            ("bounds", describe_bounds(summary.bounds.as_ref(), rule.dimensions())),
            ("digest", summary.digest.to_string()),
        ]
    }
}

/// The population, bounds and digest as JSON. Numbers that can pass 53 bits are strings, because
/// JSON readers would round them.
pub fn summary_json(summary: &Summary, dimensions: usize) -> Value {
    let corners = |bounds: &Bounds| {
        let [min, max] = [&bounds.min, &bounds.max].map(|corner| coordinates(corner, dimensions));
        json!({ "min": min, "max": max })
    };
    json!({
        "population": summary.population.to_string(),
        "bounds": summary.bounds.as_ref().map(corners),
        "digest": summary.digest.to_string(),
    })
}

pub fn coordinates(corner: &[impl ToString; 3], dimensions: usize) -> Vec<String> {
    corner[..dimensions].iter().map(ToString::to_string).collect()
}

/// The size and position of `bounds`, such as `3 x 1 at -1..1,0..0`.
pub fn describe_bounds(bounds: Option<&Bounds>, dimensions: usize) -> String {
    let Some(bounds) = bounds else { return "none".to_owned() };
    let size = coordinates(&bounds.size(), dimensions).join(" x ");
    format!("{size} at {}", window(&bounds.min, &bounds.max, dimensions))
}

/// The box from `min` to `max` as `--window` takes it, such as `-1..1,0..0`.
pub fn window<T: Display>(min: &[T; 3], max: &[T; 3], dimensions: usize) -> String {
    [0, 1, 2].map(|axis| format!("{}..{}", min[axis], max[axis]))[..dimensions].join(",")
}

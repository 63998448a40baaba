//! Reading a workload's stored answer, the `expect` table.

use super::definition::Definition;
use crate::common::number::canonical_decimal;
use crate::common::text::joined;
use crate::common::text::quoted;
use crate::engine::Answer;
use crate::{Count, Error, Result};

pub fn answer_of(definition: &Definition) -> Result<Option<Answer>> {
    let Some(facts) = &definition.expect else { return Ok(None) };
    let (needed, optional): (&[&str], &[&str]) = match definition {
        Definition { life: Some(_), .. } => {
            (&["population"], &["size", "shape", "corner", "digest"])
        }
        Definition { zombies: Some(_), .. } => (&["digest"], &["bites"]),
        Definition { rail: Some(_), .. } => (&["digest"], &["wins"]),
        Definition { census: Some(_), .. } => (&["digest", "objects"], &[]),
        _ => (&["reached", "negative_cycle"], &["max_distance", "sum_distance"]),
    };
    let (known, mut answer) = ([needed, optional].concat(), Answer::default());
    for (fact, value) in facts {
        if !known.contains(&fact.as_str()) {
            let cause = format!("{} is not one of the facts {}", quoted(fact), known.join(", "));
            return Err(Error::invalid(cause));
        }
        answer = answer.with(fact, normalised(fact, &value.0)?);
    }
    match needed.iter().any(|fact| answer.get(fact).is_some()) {
        true => Ok(Some(answer)),
        false => Err(Error::invalid(format!("`expect` needs `{}`", needed.join("` or `")))),
    }
}

/// Writes a fact as the results do, so that `4,096` becomes `4096`. Facts are compared as text, so
/// any other way of writing it would make every engine wrong.
fn normalised(fact: &str, written: &str) -> Result<String> {
    let text = written.split_whitespace().collect::<String>().to_ascii_lowercase();
    let is_digest = text.len() == 16 && text.bytes().all(|it| it.is_ascii_hexdigit());
    let (normalised, form) = match fact {
        "digest" | "shape" => (is_digest.then_some(text), "16 hexadecimal digits in quotes"),
        "negative_cycle" => (text.parse::<bool>().is_ok().then_some(text), "true or false"),
        "size" => (list(&text.replace('×', "x"), "x", 3, count), "such as \"3x4\""),
        "corner" => (list(&text, ",", 3, integer), "such as \"-1,0\""),
        "wins" => (list(&text, ",", 2, count), "such as \"510,480\""),
        "max_distance" | "sum_distance" => {
            (canonical_decimal(&text), "a number such as 1200 or \"-2.5\"")
        }
        _ => (count(&text), "a whole number"),
    };
    normalised.ok_or_else(|| Error::invalid(format!("`{fact}` is {form}, not {}", quoted(written))))
}

/// Normalises a list of two to `most` items, each of them with `item`.
fn list(
    text: &str,
    separator: &str,
    most: usize,
    item: fn(&str) -> Option<String>,
) -> Option<String> {
    let items: Vec<String> = text.split(separator).map(item).collect::<Option<_>>()?;
    (2..=most).contains(&items.len()).then(|| joined(items, separator))
}

fn count(text: &str) -> Option<String> {
    text.parse::<Count>().ok().map(|count| count.to_string())
}

fn integer(text: &str) -> Option<String> {
    canonical_decimal(text).filter(|number| !number.contains('.'))
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    #[rstest]
    #[case("max_distance", "2.50", Some("2.5"))]
    #[case("max_distance", "-0.0", Some("0"))]
    #[case("sum_distance", "-01_000.250", Some("-1000.25"))]
    #[case("sum_distance", "258,048", None)]
    #[case("max_distance", "banana", None)]
    #[case("reached", "4,096", Some("4096"))]
    #[case("size", "3 × 04", Some("3x4"))]
    #[case("size", "3,3", None)]
    #[case("corner", "+1, -2, 0", Some("1,-2,0"))]
    #[case("corner", "1.5,2", None)]
    #[case("wins", "510", None)]
    #[case("negative_cycle", "True", Some("true"))]
    #[case("negative_cycle", "yes", None)]
    fn a_fact_is_written_as_in_results_or_refused(
        #[case] fact: &str,
        #[case] written: &str,
        #[case] expected: Option<&str>,
    ) {
        assert_eq!(super::normalised(fact, written).ok().as_deref(), expected);
    }
}

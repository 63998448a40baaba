//! Expanding a `[[workload]]` table whose fields are lists into a table for each combination.
//!
//! It works on the parsed TOML, before the fields have types. So any field can be a list, and an
//! error in one item still names that item's line.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::common::text::joined;
use crate::{Error, Result};

const KINDS: [&str; 6] = ["life", "bfs", "sssp", "zombies", "rail", "census"];
/// One value of these fields is a list already, so it takes a list of lists to expand them.
const LISTS: [&str; 2] = ["sources", "players"];
const MOST_WORKLOADS: usize = 10_000;

type Value<'a> = Spanned<DeValue<'a>>;

/// Each combination, with what tells it from the others, such as `size=64,density=0.1`. That is
/// empty if there are no lists. The field that is written last changes fastest.
pub fn expand<'a>(workload: &Value<'a>, text: &str) -> Result<Vec<(Value<'a>, String)>> {
    let mut lists = Vec::new();
    for kind in KINDS {
        let work = workload.get_ref().get(kind).and_then(|work| work.get_ref().as_table());
        for (field, value) in work.into_iter().flatten() {
            let (field, Some(items)) = (&**field.get_ref(), value.get_ref().as_array()) else {
                continue;
            };
            if !LISTS.contains(&field) || items.iter().any(|item| item.get_ref().is_array()) {
                lists.push((value.span().start, kind, field, items));
            }
        }
    }
    lists.sort_by_key(|&(start, ..)| start);

    let mut all = vec![(workload.clone(), Vec::new())];
    for (_, kind, field, items) in lists {
        if !(1..=MOST_WORKLOADS).contains(&(all.len() * items.len())) {
            return Err(Error::invalid(format!(
                "with the list `{field}`, this makes {} workloads, and not from 1 to \
                 {MOST_WORKLOADS}",
                all.len() * items.len()
            )));
        }
        let pairs =
            all.iter().flat_map(|so_far| items.iter().map(move |item| (so_far.clone(), item)));
        all = Vec::from_iter(pairs.map(|((mut table, mut labels), item)| {
            *field_of(field_of(&mut table, kind), field) = item.clone();
            labels
                .push(format!("{field}={}", item.get_ref().as_str().unwrap_or(&text[item.span()])));
            (table, labels)
        }));
    }
    if let Some(answers) = workload.get_ref().get("expect").and_then(|it| it.get_ref().as_array()) {
        if answers.len() != all.len() {
            let cause =
                format!("`expect` lists {} answers for {} workloads", answers.len(), all.len());
            return Err(Error::invalid(cause));
        }
        for ((table, _), answer) in all.iter_mut().zip(answers.iter()) {
            *field_of(table, "expect") = answer.clone();
        }
    }
    Ok(all.into_iter().map(|(table, labels)| (table, joined(labels, ","))).collect())
}

fn field_of<'t, 'a>(table: &'t mut Value<'a>, field: &str) -> &'t mut Value<'a> {
    let table: Option<&mut DeTable<'a>> = match table.get_mut() {
        DeValue::Table(table) => Some(table),
        _ => None,
    };
    table.and_then(|table| table.get_mut(field)).expect("it was found in this table")
}

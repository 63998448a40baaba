//! The part of `run`'s report that `--objects` adds.

use lifebench::Rule;
use lifebench::ensemble::{Objects, common_name};
use serde_json::{Map, Value, json};

pub fn json(objects: &Objects) -> Value {
    let counts =
        objects.by_count().into_iter().map(|(apgcode, count)| (apgcode.to_owned(), count.into()));
    json!({ "objects": Map::from_iter(counts), "unsettled_cells": objects.unsettled_cells })
}

pub fn table(objects: &Objects, rule: &Rule) -> String {
    // Under another rule, the same cells may be something else.
    let is_life = rule.to_string().split(':').next() == Some("B3/S23");
    let mut rows = vec![["count", "name", "apgcode"].map(String::from)];
    rows.extend(objects.by_count().into_iter().map(|(apgcode, count)| {
        let name = common_name(apgcode).filter(|_| is_life).unwrap_or("-");
        [count.to_string(), name.to_owned(), apgcode.to_owned()]
    }));
    if rows.len() == 1 { "no objects".to_owned() } else { lifebench::columns(&rows, &[0]) }
}

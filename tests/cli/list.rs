//! `lifebench list`.

use lifebench::Backend;

use crate::support::{assert_has, json, stdout};

fn names(section: &str) -> Vec<String> {
    let listed = json("list");
    let entries = listed[section].as_array().unwrap().iter();
    entries.map(|entry| entry["name"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn the_backends_are_those_of_the_registry() {
    assert_eq!(names("backends"), Vec::from_iter(Backend::all().map(Backend::name)));
}

#[test]
fn the_text_has_every_name_of_the_json() {
    let text = stdout("list");
    for name in ["backends", "patterns", "formats"].into_iter().flat_map(names) {
        assert_has(&text, &format!("\n  {name} "));
    }
}

#[test]
fn every_listed_pattern_passes_a_check() {
    let patterns = names("patterns");
    assert!(patterns.iter().any(|name| name == "acorn"));
    for name in patterns {
        assert_eq!(json(&format!("check {name} --gens 40"))["agree"], true, "{name}");
    }
}

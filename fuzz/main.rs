//! Coverage-guided fuzzing of every parser, with the checks of `tests/formats/mangled`.
//!
//! It needs stable Rust and a C++ compiler. In this folder:
//!
//! ```sh
//! FAMILY=patterns cargo run -- corpus/patterns -dict=words.dict -max_total_time=300 -timeout=5
//! ```
//!
//! The families are `patterns`, `rules`, `numbers`, `generators`, `graphs`, `terrain`, `games`,
//! `ensembles` and `checkpoints`. To replay a finding, name its file in place of the folder.

#![no_main]

#[allow(unused_imports)]
#[path = "../tests/formats/mangled/families/mod.rs"]
mod families;

use std::sync::LazyLock;
use std::{env, fs};

use families::{Choices, Family, MEMORY};

static NAME: LazyLock<String> = LazyLock::new(|| env::var("FAMILY").expect("FAMILY is set"));
static FAMILY: LazyLock<Family> = LazyLock::new(|| Family::named(&NAME));

fn start() {
    // Memory is counted on this thread alone.
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
    let corpus = format!("corpus/{}", *NAME);
    fs::create_dir_all(&corpus).unwrap();
    for (index, seed) in FAMILY.seeds.iter().enumerate() {
        fs::write(format!("{corpus}/seed-{index}"), [&Choices::NONE.0[..], seed].concat()).unwrap();
    }
}

libfuzzer_sys::fuzz_target!(init: start(), |bytes: &[u8]| {
    let Some((&choices, input)) = bytes.split_first_chunk() else { return };
    let counted = allocation_counter::measure(|| _ = (FAMILY.check)(Choices(choices), input));
    // A check holds a few things at once, each within the limit.
    assert!(counted.bytes_max < 4 * MEMORY.bytes(), "{} bytes were held", counted.bytes_max);
});

//! Runs every parser on valid inputs with a few random edits. `fuzz/` runs the same checks for
//! longer, under libFuzzer.

mod families;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use rstest::rstest;

use crate::support::seeded;
pub use families::PATTERNS;
use families::{Choices, Family};

/// Where to edit, how many bytes to take out, and what to put in.
fn edit() -> impl Strategy<Value = (Index, usize, Vec<u8>)> {
    let text = "[-0-9bo$!#=().,;\"e \n]{0,3}|[0-9]|9{19}|.|\x1b".prop_map(String::into_bytes);
    (
        any::<Index>(),
        0..3usize,
        prop_oneof![4 => text, 1 => any::<u8>().prop_map(|byte| vec![byte])],
    )
}

#[rstest]
#[case("patterns", 1500)]
#[case("rules", 1000)]
#[case("numbers", 1000)]
#[case("generators", 500)]
#[case("graphs", 1000)]
#[case("terrain", 500)]
#[case("games", 500)]
#[case("ensembles", 300)]
#[case("checkpoints", 200)]
fn a_mangled_input_is_read_soundly_or_refused_printably(#[case] name: &str, #[case] cases: u32) {
    let Family { seeds, check } = Family::named(name);
    for seed in &seeds {
        assert!(check(Choices::NONE, seed).is_some(), "{}", seed.escape_ascii());
    }
    let edits = prop::collection::vec(edit(), 1..4);
    proptest!(seeded(cases), |(mut input in select(seeds), edits in edits, choices: [u8; 3])| {
        for (at, removed, inserted) in edits {
            let at = at.index(input.len() + 1);
            input.splice(at..input.len().min(at + removed), inserted);
        }
        check(Choices(choices), &input);
    });
}

/// In this checkpoint all checksums and totals match, but one block is listed twice.
#[test]
fn a_checkpoint_with_a_repeated_block_is_refused() {
    let check = Family::named("checkpoints").check;
    assert_eq!(check(Choices::NONE, include_bytes!("repeated-block.bin")), None);
}

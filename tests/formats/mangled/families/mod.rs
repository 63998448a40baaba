//! For each family of parsers, some valid inputs and a check that must hold for any input at all.

mod checkpoints;
mod ensembles;
mod graphs;
mod life;

use lifebench::{MemoryLimit, Result};

pub use life::PATTERNS;

/// The memory limit that every parser is given.
pub const MEMORY: MemoryLimit = MemoryLimit::new(1 << 20);

pub struct Family {
    pub seeds: Vec<Vec<u8>>,
    /// It panics if the check fails, and returns `None` if the parser refuses the input.
    pub check: fn(Choices, &[u8]) -> Option<()>,
}

impl Family {
    pub fn named(name: &str) -> Self {
        let of = |seeds: &[&str], check| Self {
            seeds: seeds.iter().map(|&seed| seed.into()).collect(),
            check,
        };
        match name {
            "patterns" => of(&PATTERNS, life::pattern),
            "rules" => of(life::RULES, life::rule),
            "numbers" => of(graphs::NUMBERS, graphs::numbers),
            "generators" => of(graphs::GENERATORS, graphs::generator),
            "graphs" => of(graphs::FILES, graphs::file),
            "terrain" => of(graphs::TERRAIN, graphs::terrain),
            "games" => of(graphs::GAMES, graphs::game),
            "ensembles" => of(ensembles::FILES, ensembles::file),
            "checkpoints" => Self { seeds: checkpoints::seeds(), check: checkpoints::checkpoint },
            _ => panic!("there is no family `{name}`"),
        }
    }
}

/// Bytes that pick the options under which an input is read.
#[derive(Clone, Copy)]
pub struct Choices(pub [u8; 3]);

impl Choices {
    pub const NONE: Self = Self([u8::MAX; 3]);

    /// Picks one of `options` a quarter of the time, and otherwise returns `None`.
    fn pick<T: Copy>(self, byte: usize, options: &[T]) -> Option<T> {
        let choice = usize::from(self.0[byte]);
        (choice < 64).then(|| options[choice % options.len()])
    }
}

/// A message must be one line, and unable to drive a terminal.
fn assert_printable(messages: &[String]) {
    assert!(!messages.concat().contains(char::is_control), "{messages:?}");
}

fn accepted<T>(result: Result<T>) -> Option<T> {
    result.inspect_err(|error| assert_printable(&[error.to_string()])).ok()
}

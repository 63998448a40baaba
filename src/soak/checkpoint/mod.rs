//! Checkpoints: a head, and a part with the cells of each rank. `docs/checkpoints.md` has the format.

mod blocks;
mod codec;
mod head;
mod read;
mod write;

use serde::{Deserialize, Serialize};

use crate::common::error::Error;
use crate::life::quadtree::Quadtree;
pub use head::{Head, Totals, VERSION};
pub use read::{Found, is_folder, newest_good, open};
pub use write::write;

/// The kinds of file.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    #[serde(skip)]
    Head,
    Blocks,
    /// A macrocell file, for cells that are smaller that way or too many to list.
    Tree,
}

impl Kind {
    /// What every such file starts with.
    pub fn magic(self) -> &'static str {
        match self {
            Self::Head => "lifebench checkpoint ",
            Self::Blocks => "lifebench cells\n",
            Self::Tree => Quadtree::MACROCELL_START,
        }
    }
}

fn damaged() -> Error {
    Error::invalid("it is damaged: its checksum does not match")
}

/// For contents that no lifebench writes, under a checksum that matches.
fn inconsistent() -> Error {
    Error::invalid("it is damaged: its contents contradict each other")
}

/// The checksum of all that is left of `file`.
pub fn checksum_of(file: &mut impl std::io::Read) -> std::io::Result<u64> {
    let (mut hasher, mut buffer) = (xxhash_rust::xxh3::Xxh3::new(), vec![0; 1 << 16]);
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(hasher.digest()),
            read => hasher.update(&buffer[..read]),
        }
    }
}

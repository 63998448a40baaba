//! The small file that describes a checkpoint. It is put in place last, and so commits it.

use std::fs::File;
use std::io::Read;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{Kind, damaged, inconsistent};
use crate::common::as_text::Text;
use crate::common::error::{Error, Result};
use crate::common::text::printable;
use crate::soak::folder::{Folder, Name, at};
use crate::soak::settings::Plan;
use crate::soak::state::{Corners, State};
use crate::{Count, Rule};

/// Fields may be added within a version. Any other change needs a new one, and a folder in `tests/`.
pub const VERSION: u64 = 1;

#[derive(Clone, Serialize, Deserialize)]
pub struct Head {
    pub version: u64,
    pub rule: Text<Rule>,
    /// The pattern that the soak started from.
    pub origin: State,
    /// The cells of this checkpoint.
    pub state: State,
    pub plan: Plan,
    /// The last row of the history that leads up to this checkpoint.
    pub last_sample: Option<Text<Count>>,
    /// The number of rows up to there.
    #[serde(default)]
    pub samples: u64,
    pub totals: Totals,
    pub parts: Vec<Part>,
}

/// Sums over all the runs that have led to a checkpoint.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Totals {
    pub stepping_seconds: f64,
    pub spot_checks: u64,
    /// Live cells times generations: all of them, and those in a window that was checked.
    pub work: f64,
    pub checked_work: f64,
}

/// The file that one rank wrote.
#[derive(Clone, Serialize, Deserialize)]
pub struct Part {
    pub kind: Kind,
    /// The rank's share of a finite grid, where there was more than one rank.
    pub area: Option<Corners>,
    pub bytes: u64,
    pub checksum: String,
}

pub fn spell(checksum: u64) -> String {
    format!("{checksum:016x}")
}

fn first_line(body: &[u8]) -> String {
    format!("{}{}\n", Kind::Head.magic(), spell(xxh3_64(body)))
}

impl Head {
    pub fn write(&self, folder: &Folder, checkpoint: u64) -> Result<()> {
        let body = serde_json::to_string_pretty(self).expect("a head is plain data") + "\n";
        let text = first_line(body.as_bytes()) + &body;
        folder.replace(&folder.path(Name::head(checkpoint)), text.as_bytes())
    }

    pub fn read(folder: &Folder, checkpoint: u64) -> Result<Self> {
        /// Enough for a hundred thousand parts.
        const LONGEST: u64 = 64 << 20;
        let (path, mut bytes) = (folder.path(Name::head(checkpoint)), Vec::new());
        at(&path, File::open(&path).and_then(|file| file.take(LONGEST).read_to_end(&mut bytes)))?;
        at(&path, Self::parse(&bytes))
    }

    fn parse(bytes: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u64,
        }
        let (line, body) = bytes.split_at_checked(first_line(&[]).len()).ok_or_else(damaged)?;
        if line != first_line(body).as_bytes() {
            return Err(damaged());
        }
        // It is as it was written, so what cannot be read is no damage to fall back from.
        let unreadable = |error: serde_json::Error| {
            let cause = printable(&error.to_string());
            Error::unsupported(format!("it cannot be read ({cause}); try a newer lifebench"))
        };
        let Versioned { version } = serde_json::from_slice(body).map_err(unreadable)?;
        if version != VERSION {
            return Err(Error::unsupported(format!(
                "it has format version {version}, and this lifebench reads up to {VERSION}; use a \
                 newer one"
            )));
        }
        let head: Self = serde_json::from_slice(body).map_err(unreadable)?;
        let is_consistent = head.origin.generation <= head.state.generation;
        if is_consistent { Ok(head) } else { Err(inconsistent()) }
    }
}

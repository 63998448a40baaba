//! Saving a checkpoint. Until its head is in place, the ones before it are not touched.

use std::fs::File;
use std::io::{BufWriter, Seek, Write};

use super::head::{Part, spell};
use super::{Head, Kind, blocks, checksum_of};
use crate::Cells;
use crate::common::error::Result;
use crate::life::quadtree::Quadtree;
use crate::soak::Team;
use crate::soak::folder::{Folder, Name, at, syncing};
use crate::soak::state::{State, corners};

/// Saves each rank's `cells` under `head`, which has their generation. It fills in the parts, and
/// the `state`, which is worked out while they are written. If it fails, it leaves nothing.
pub fn write(
    folder: &Folder,
    checkpoint: u64,
    head: &mut Head,
    cells: &dyn Cells,
    state: impl FnOnce() -> Result<State> + Send,
    team: &Team,
) -> Result<()> {
    let (part, state) = rayon::join(|| write_part(folder, checkpoint, head, cells, team), state);
    let saved = team.gather(part).and_then(|parts| {
        (head.parts, head.state) = (parts, state?);
        team.ask(0, || head.write(folder, checkpoint))
    });
    if saved.is_err() && team.rank() == 0 {
        // The first error is the one to report.
        let _ = folder.prune(|other| other != checkpoint);
    }
    saved
}

fn write_part(
    folder: &Folder,
    checkpoint: u64,
    head: &Head,
    cells: &dyn Cells,
    team: &Team,
) -> Result<Part> {
    let tree = cells.as_quadtree().filter(|tree| is_smaller_than_its_blocks(tree));
    let kind = if tree.is_some() { Kind::Tree } else { Kind::Blocks };
    let area = (team.size() > 1).then(|| team.share_of(&head.rule.0).map(corners)).transpose()?;
    let path = folder.path(Name { checkpoint, kind, part: team.rank() });
    let write = || -> Result<Part> {
        let mut file = File::create_new(&path)?;
        let checksum = match tree {
            Some(tree) => {
                let mut output = BufWriter::new(&file);
                tree.write_macrocell(&head.rule.0, &head.state.generation, &mut output)?;
                output.flush()?;
                (&file).rewind()?;
                checksum_of(&mut &file)?
            }
            None => syncing(&file.try_clone()?, || blocks::write(cells, &mut file))?,
        };
        file.sync_all()?;
        Ok(Part { kind, area, bytes: file.metadata()?.len(), checksum: spell(checksum) })
    };
    let part = at(&path, write())?;
    folder.sync().map(|()| part)
}

fn is_smaller_than_its_blocks(tree: &Quadtree) -> bool {
    const LONGEST_LINE: u64 = 73;
    const FULL_BLOCK: u64 = 512;
    // Without an outline, it reaches past the coordinates that a block can have.
    tree.outline().ok().is_none_or(|outline| {
        tree.numbered_squares().count() as u64 * LONGEST_LINE
            < outline.blocks.saturating_mul(FULL_BLOCK)
    })
}

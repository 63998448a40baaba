//! The kernel that takes a list of awake tiles through one pass.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::edges::Edges;
use super::squares::{Squares, as_seen_from, touches_rim};
use super::tile::{Border, Counts, HALO, Stepping, Tile};
use crate::Cell;
use crate::backends::tiles::tile_map::Chunk;
use crate::kernel::{CompiledRule, Vector, VectorKernel};

/// What the chunks of a pass add to.
#[derive(Default)]
pub struct Totals {
    /// The sums of the counts of all tiles.
    pub populations: [AtomicU64; HALO as usize],
    /// The number of tiles at an edge that have been stepped.
    pub edge_tiles: AtomicU64,
}

/// What all chunks of a pass share.
#[derive(Clone, Copy)]
pub struct Pass<'a> {
    pub rule: &'a CompiledRule,
    pub generations: u32,
    pub is_counting: bool,
    pub edges: Option<&'a Edges>,
    pub totals: &'a Totals,
}

/// The tiles of a chunk, with their next borders and their counts.
type Writable<'a> = (&'a mut [Tile], (&'a mut [Border], &'a mut [Counts]));

pub struct StepChunk<'a, 'b, 'c> {
    pub pass: &'a Pass<'a>,
    pub borders: &'a [Border],
    pub chunk: &'a mut Chunk<'b, Writable<'c>, 9>,
}

impl VectorKernel for StepChunk<'_, '_, '_> {
    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { pass, borders, chunk } = self;
        let Chunk { awake, first, places, links, .. } = *chunk;
        let Chunk { tiles: (tiles, (next_borders, counts)), wake_set, .. } = chunk;
        let mut stepping = Stepping::<V> {
            generations: pass.generations,
            rule: pass.rule,
            scratch: Default::default(),
            half_scratch: Default::default(),
        };
        let mut tally = Tally::default();
        for &(id, dirty) in awake {
            let (id, own) = (id as usize, id as usize - first);
            let (tile, links) = (&mut tiles[own], &links[id]);
            if touches_rim(dirty) {
                let mut around = [&borders[0]; 9];
                for (border, id) in around.iter_mut().zip(links.ids) {
                    *border = &borders[id as usize];
                }
                tile.read_halo::<V>(around);
            }

            let edges =
                pass.edges.map(|edges| (edges, places[id])).filter(|it| it.0.are_near(it.1));
            let counts = pass.is_counting.then(|| &mut counts[own]);
            let changed = if edges.is_some() || counts.is_some() {
                tally.step(tile, edges, counts, &mut stepping)
            } else if let Some(changed) = tile.step_part(dirty, &mut stepping) {
                changed
            } else {
                tile.step_whole(&mut stepping)
            };

            let new_dirty = changed.dirty();
            // A border that changed in the last pass must be written to the other array too.
            if touches_rim(dirty | new_dirty) {
                next_borders[own] = tile.border::<V>();
            }
            if touches_rim(new_dirty) {
                wake_set.wake_parts(links, changed.directions(), |to| as_seen_from(to, new_dirty));
            } else if new_dirty != 0 {
                wake_set.wake_one(id, new_dirty);
            }
        }
        if tally.edge_tiles > 0 {
            pass.totals.edge_tiles.fetch_add(tally.edge_tiles, Relaxed);
        }
        if pass.is_counting {
            for (population, gain) in pass.totals.populations.iter().zip(tally.gains) {
                population.fetch_add(gain, Relaxed);
            }
        }
    }
}

/// One chunk's share of the [`Totals`].
#[derive(Default)]
struct Tally {
    /// How much each count has grown, modulo 2^64.
    gains: [u64; HALO as usize],
    edge_tiles: u64,
}

impl Tally {
    /// Steps a tile, and updates any `counts`. `edges` has the tile's place if it is at an edge.
    #[inline(always)]
    fn step<V: Vector>(
        &mut self,
        tile: &mut Tile,
        edges: Option<(&Edges, Cell)>,
        counts: Option<&mut Counts>,
        stepping: &mut Stepping<V>,
    ) -> Squares {
        let (mut outside, mut before) = (None, None);
        if let Some((edges, place)) = edges {
            (outside, before) = (Some(edges.outside(place)), Some(*tile));
        }
        let mut new_counts = Counts::default();
        let counting = counts.is_some().then_some(&mut new_counts);
        let changed = tile.step_specially(outside.as_ref(), counting, stepping);
        if let Some((edges, place)) = edges
            && let Some(before) = &before
        {
            self.edge_tiles += 1;
            if changed.0 != 0 {
                edges.record(place, &tile.difference(before));
            }
        }
        if let Some(counts) = counts {
            let old_counts = std::mem::replace(counts, new_counts);
            for (gain, (new, old)) in
                self.gains.iter_mut().zip(new_counts.into_iter().zip(old_counts))
            {
                *gain = gain.wrapping_add(new.into()).wrapping_sub(old.into());
            }
        }
        changed
    }
}

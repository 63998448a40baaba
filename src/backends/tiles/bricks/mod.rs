//! The 3D lattices: bricks where there is life, stepped one generation a pass.
//!
//! A pass reads one copy of the bricks and writes over the other, which holds the generation
//! before. Comparing with that as it writes puts still lifes and period-2 oscillators to sleep.

mod brick;
#[cfg(feature = "mpi")]
pub mod piece;

use bytemuck::Zeroable;

use super::atlas::{Atlas, Share, Store, Tiling, grow};
use super::{Layout, Options};
use crate::common::error::Result;
use crate::kernel::{self, Job, Portable, Program, Simd, Vector, each};
use crate::life::{
    Area, Cell, Cells, Count, Density, Neighbourhood, Summary, Topology, Transition, Visit,
};
use brick::{Brick, Extent, Frame, Sheet, Squares};

/// A brick takes a microsecond or two.
const LEAST_SHARE: usize = 4;

#[derive(Default)]
struct BrickStore {
    current: Vec<Brick>,
    previous: Vec<Brick>,
}

pub struct Bricks {
    atlas: Atlas<BrickStore, 27>,
    grid: Area,
    simd: Simd,
    /// `None` for all 26 neighbours, which are added up one axis at a time.
    offsets: Option<Vec<[usize; 3]>>,
    /// For the next generation and the one after it, from a cell and the five digits of its sum.
    programs: [Program; 2],
    /// Until the second pass there is no generation before to compare with.
    passes: u64,
}

impl Bricks {
    pub fn new(
        cells: &dyn Cells,
        topology: &Topology,
        phases: &[Transition; 2],
        options: &Options,
    ) -> Result<Self> {
        let neighbourhood = phases[0].neighbourhood();
        let indices = |offset: Cell| offset.to_array().map(|step| (step + 1) as usize);
        Ok(Self {
            atlas: Atlas::load(cells, Tiling::new(brick::SIZE, topology), options.memory)?,
            grid: topology.area(),
            simd: options.simd,
            offsets: (neighbourhood != Neighbourhood::Moore3d)
                .then(|| neighbourhood.offsets().map(indices).collect()),
            programs: phases.each_ref().map(compile),
            passes: 0,
        })
    }
}

fn compile(transition: &Transition) -> Program {
    // Situation s is a cell in state s % 2 with s / 2 live neighbours.
    let mut inputs = vec![Portable::from_fn(|s| s % 2 == 1)];
    inputs.extend((0..5).map(|digit| Portable::from_fn(|s| (s / 2 + s % 2) >> digit & 1 == 1)));
    let next = Portable::from_fn(|s| transition.next(s % 2 == 1, (s / 2) as u8));
    let most = transition.neighbourhood().size();
    Program::compile(&inputs, next, Portable::from_fn(|s| s / 2 <= most))
}

impl Layout for Bricks {
    fn stride(&mut self, most: u64) -> Result<u64> {
        if self.passes == 1 {
            self.atlas.wake_all();
        }
        let (tiling, simd) = (self.atlas.tiling(), self.simd);
        let (offsets, program) = (self.offsets.as_deref(), &self.programs[0]);
        let awake = self.atlas.pass(
            LEAST_SHARE,
            |store| (&store.current[..], &mut store.previous[..]),
            |current, share| kernel::run(simd, Pass { current, share, tiling, offsets, program }),
        )?;
        let store = &mut self.atlas.store;
        std::mem::swap(&mut store.current, &mut store.previous);
        self.programs.reverse();
        self.passes += 1;
        // With all asleep, further pairs of generations change nothing.
        Ok(if awake == 0 { 1 + (most - 1) / 2 * 2 } else { 1 })
    }
}

impl Cells for Bricks {
    fn blocks(&self, area: Area, visit: &mut Visit<'_>) -> Result<()> {
        self.atlas.blocks(self.grid, area, visit)
    }

    fn population(&self) -> Result<Count> {
        let bricks = self.atlas.tiles().map(|(id, _)| &self.atlas.store.current[id]);
        let words = bricks.flat_map(|brick| bytemuck::cast_slice::<_, u64>(brick));
        Ok(words.map(|word| u64::from(word.count_ones())).sum::<u64>().into())
    }

    fn summary(&self) -> Result<Summary> {
        Ok(self.atlas.summary())
    }

    fn density(&self, area: Area, scale: u32) -> Result<Density> {
        self.atlas.density(self.grid, area, scale)
    }

    fn bytes_held(&self) -> u64 {
        self.atlas.bytes_held()
    }
}

struct Pass<'a> {
    current: &'a [Brick],
    share: Share<'a, &'a mut [Brick], 27>,
    tiling: Tiling,
    offsets: Option<&'a [[usize; 3]]>,
    program: &'a Program,
}

impl Job for Pass<'_> {
    #[inline(always)]
    fn run<V: Vector>(self) {
        let Share { awake, first, tiles: next, places, links, alarms, .. } = self.share;
        let mut slots = self.program.slots::<V>();
        // Three layers' worth, reused in turn as the sweep climbs.
        let mut sheets = <[Sheet<V>; 3]>::zeroed();
        let mut squares = <[Squares<V>; 3]>::zeroed();

        for &id in awake {
            let (links, place) = (&links[id as usize], places[id as usize]);
            let size = self.tiling.size(place);
            let size_before = self.tiling.size_before(place);
            let frame = Frame::<V>::new(size, size_before);
            let depth = size.z as usize;
            let mut changes = Extent::new();

            // The layers run from the last of the brick below to the first of the one above.
            for layer in 0..depth + 2 {
                let (storey, z) = match layer {
                    0 => (0, size_before.z as usize - 1),
                    _ if layer <= depth => (1, layer - 1),
                    _ => (2, 0),
                };
                let ids = &links.ids.as_chunks::<9>().0[storey];
                let mut layers = [&self.current[0][0]; 9];
                for (layer, &id) in layers.iter_mut().zip(ids) {
                    *layer = &self.current[id as usize][z];
                }
                if self.offsets.is_some() {
                    frame.sheet(layers, &mut sheets[layer % 3]);
                } else {
                    let mut sheet = Sheet::zeroed();
                    frame.sheet(layers, &mut sheet);
                    squares[layer % 3] = brick::squares(&sheet);
                }
                let Some(z) = layer.checked_sub(2) else { continue };

                let turns = [z % 3, (z + 1) % 3, (z + 2) % 3];
                let inputs = &mut slots[Program::FIRST_INPUT..][..6];
                inputs[0] = bytemuck::cast(self.current[id as usize][z]);
                for j in 0..8 {
                    let sum = match self.offsets {
                        Some(offsets) => {
                            brick::sum_of_listed(turns.map(|t| &sheets[t]), offsets, j)
                        }
                        None => brick::sum_of_cube(turns.map(|t| &squares[t]), j),
                    };
                    inputs[1..].iter_mut().zip(sum).for_each(|(slot, digit)| slot[j] = digit);
                }
                let cells: [V; 8] = self.program.run(slots.as_flattened_mut());
                let layer = &mut next[id as usize - first][z];
                let changed = each(
                    #[inline(always)]
                    |j| {
                        let cells = cells[j].and(frame.inside[j]);
                        cells.xor(V::load(std::mem::replace(&mut layer[j], cells.lanes())))
                    },
                );
                changes.add(changed, z, size);
            }
            alarms.ring(links, changes.directions(size));
        }
    }
}

impl Store for BrickStore {
    const BYTES_PER_TILE: usize = 2 * size_of::<Brick>();

    fn grow(&mut self, tiles: usize) -> Result<()> {
        grow(&mut self.current, tiles)?;
        grow(&mut self.previous, tiles)
    }

    fn row(&self, id: usize, y: usize, z: usize) -> u64 {
        brick::row(&self.current[id][z], y)
    }

    fn set_row(&mut self, id: usize, y: usize, z: usize, row: u64) {
        self.current[id][z][y % 8].0[y / 8] = row;
    }

    /// In either copy, since a sleeper shows them in turn.
    fn occupied(&self, id: usize, size: Cell) -> u32 {
        let mut extent = Extent::<Portable>::new();
        for brick in [&self.current[id], &self.previous[id]] {
            for (z, &layer) in brick.iter().enumerate() {
                extent.add(bytemuck::cast(layer), z, size);
            }
        }
        extent.directions(size)
    }
}

//! The layout for 3D: bricks exist only where there is life, and a pass takes one generation.
//!
//! # The plain algorithm
//!
//! Cut space into bricks, and keep those that have live cells. For each cell, add up its 26
//! neighbours and look the sum up in the rule.
//!
//! # The optimisations
//!
//! **A layer is eight vectors.** A brick is 16 layers of 64 x 64 cells. In a layer, row y is lane y
//! / 8 of vector y % 8, and bit x is column x:
//!
//! ```text
//!             lane 0   lane 1  ...  lane 7
//! vector 0    row 0    row 8        row 56
//! vector 1    row 1    row 9        row 57
//!   ...
//! vector 7    row 7    row 15       row 63
//! ```
//!
//! So the neighbours along x are a shift by one bit, those along y are the vectors before and
//! after, and those along z are the same vector of the layers below and above. A brick at the far
//! side of a grid is cut short, and its bits beyond the cut stay dead.
//!
//! **The sum is taken one axis at a time.** Three cells along x make a sum of two binary digits,
//! three of those along y make four digits, and three of those along z make five. Each layer's sums
//! of 3 x 3 cells are computed once and serve three layers. Smaller neighbourhoods are not a full
//! cube, so their neighbours are added two at a time from a list.
//!
//! **The rule is a short program** over the cell and the five digits. See [`Program`].
//!
//! **Settled bricks sleep.** A pass reads one copy of the bricks and overwrites the other, which
//! holds the generation before. It compares the two as it writes, so still lifes and oscillators of
//! period 2 show no change, and sleep. See [`TileMap`].

use bytemuck::Zeroable;

use super::tile_map::{Chunk, TileCells, TileMap};
use super::tiling::Tiling;
use super::{Layout, Options, grow, low_bits};
use crate::kernel::adders::{add_three_digits, add_three_pairs, add2, add3};
use crate::kernel::netlist::{Builder, synthesise};
use crate::kernel::{
    self, Address, BATCH, Input, Lanes, Portable, Program, Simd, Vector, VectorKernel, Wiring, each,
};
use crate::life::{Neighbourhood, Transition, WrapsCells};
use crate::{Cell, Cells, Result, Topology};

/// The estimated nanoseconds for a brick's pass.
const BRICK_TIME: f64 = 2000.0;
/// The fewest bricks that are worth giving to a thread.
const MIN_CHUNK: usize = 4;

#[derive(Default)]
pub struct BrickStore {
    pub current: Vec<Brick>,
    previous: Vec<Brick>,
}

pub struct Bricks {
    pub map: TileMap<BrickStore, 27>,
    simd: Simd,
    /// The neighbours' offsets, each coordinate plus 1. It is `None` for all 26 neighbours.
    offsets: Option<Vec<[usize; 3]>>,
    /// The rule for the next generation and for the one after it.
    programs: [Program; 2],
    /// The number of passes so far. The first has no earlier generation to compare with, so no
    /// brick may sleep after it.
    passes: u64,
    work: f64,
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
            map: TileMap::load(cells, SIZE, topology, options.memory)?,
            simd: options.simd,
            offsets: (neighbourhood != Neighbourhood::Moore3d)
                .then(|| neighbourhood.offsets().map(indices).collect()),
            programs: phases.each_ref().map(|phase| compile(phase, options.simd)),
            passes: 0,
            work: 0.0,
        })
    }
}

/// The program's inputs are a layer of cells and the five digits of their sums, which include the
/// cell itself.
type Inputs<V> = [[V; 8]; 6];

fn compile(transition: &Transition, simd: Simd) -> Program {
    // Case s is a cell in state s % 2 with s / 2 live neighbours.
    let mut tables = vec![Portable::from_fn(|s| s % 2 == 1)];
    tables.extend((0..5).map(|digit| Portable::from_fn(|s| (s / 2 + s % 2) >> digit & 1 == 1)));
    let next = Portable::from_fn(|s| transition.next(s % 2 == 1, (s / 2) as u8));
    let most = transition.neighbourhood().size();
    let possible = Portable::from_fn(|s| s / 2 <= most);
    let (builder, variables) = Builder::new(&tables);
    let netlist = synthesise(&builder, &variables, next, possible);
    let at = |input: usize| Address { array: 0, index: input * 64 / simd.lanes() };
    let inputs = Vec::from_iter((0..6).map(|input| Input { at: at(input), shift: None }));
    Program::new(netlist, Wiring { inputs: [inputs.clone(), inputs], batch: BATCH }, simd)
}

impl Layout for Bricks {
    fn stride(&mut self, most: u64) -> Result<u64> {
        if self.passes == 1 {
            self.map.wake_all();
        }
        let (tiling, simd) = (self.map.tiling, self.simd);
        let (offsets, program) = (self.offsets.as_deref(), &self.programs[0]);
        let awake = self.map.pass(
            MIN_CHUNK,
            |store| (&store.current[..], &mut store.previous[..]),
            |current, chunk| kernel::run(simd, Pass { current, chunk, tiling, offsets, program }),
        )?;
        let store = &mut self.map.store;
        std::mem::swap(&mut store.current, &mut store.previous);
        self.programs.reverse();
        self.passes += 1;
        self.work += BRICK_TIME * awake as f64;
        // With all asleep, further pairs of generations change nothing.
        Ok(if awake == 0 { 1 + (most - 1) / 2 * 2 } else { 1 })
    }

    fn work(&self) -> f64 {
        self.work
    }

    fn uses_threads(&self) -> bool {
        true
    }
}

impl WrapsCells for Bricks {
    fn inner(&self) -> &dyn Cells {
        &self.map
    }
}

/// One chunk of a pass.
struct Pass<'a> {
    current: &'a [Brick],
    chunk: Chunk<'a, &'a mut [Brick], 27>,
    tiling: Tiling,
    offsets: Option<&'a [[usize; 3]]>,
    program: &'a Program,
}

impl VectorKernel for Pass<'_> {
    #[inline(always)]
    fn run<V: Vector>(self) {
        let Chunk { awake, first, tiles: next, places, links, wake_set, .. } = self.chunk;
        let (mut inputs, mut cells) = <(Inputs<V>, [V; 8])>::zeroed();
        let mut scratch = Vec::new();
        // These hold the last three layers, and are reused in rotation.
        let mut shifted_layers = <[ShiftedLayer<V>; 3]>::zeroed();
        let mut squares = <[SquareSums<V>; 3]>::zeroed();

        for &(id, _) in awake {
            let (links, place) = (&links[id as usize], places[id as usize]);
            let size = self.tiling.size(place);
            let size_before = self.tiling.size_before(place);
            let shape = BrickShape::<V>::new(size, size_before);
            let depth = size.z as usize;
            let mut changes = Extent::new();

            // The layers run from the last of the brick below to the first of the one above.
            for layer in 0..depth + 2 {
                let (brick_z, z) = match layer {
                    0 => (0, size_before.z as usize - 1),
                    _ if layer <= depth => (1, layer - 1),
                    _ => (2, 0),
                };
                let ids = &links.ids.as_chunks::<9>().0[brick_z];
                let mut layers = [&self.current[0][0]; 9];
                for (layer, &id) in layers.iter_mut().zip(ids) {
                    *layer = &self.current[id as usize][z];
                }
                if self.offsets.is_some() {
                    shape.shift(layers, &mut shifted_layers[layer % 3]);
                } else {
                    let mut shifted = ShiftedLayer::zeroed();
                    shape.shift(layers, &mut shifted);
                    squares[layer % 3] = sum_squares(&shifted);
                }
                let Some(z) = layer.checked_sub(2) else { continue };

                let order = [z % 3, (z + 1) % 3, (z + 2) % 3];
                inputs[0] = bytemuck::cast(self.current[id as usize][z]);
                for j in 0..8 {
                    let sum = match self.offsets {
                        Some(offsets) => {
                            sum_of_listed(order.map(|t| &shifted_layers[t]), offsets, j)
                        }
                        None => sum_of_cube(order.map(|t| &squares[t]), j),
                    };
                    inputs[1..].iter_mut().zip(sum).for_each(|(slot, digit)| slot[j] = digit);
                }
                let inputs: &[V::Part] = bytemuck::cast_slice(inputs.as_flattened());
                self.program.run([inputs; 3], bytemuck::cast_slice_mut(&mut cells), &mut scratch);
                let layer = &mut next[id as usize - first][z];
                let changed = each(
                    #[inline(always)]
                    |j| {
                        let cells = cells[j].and(shape.inside[j]);
                        cells.xor(V::load(std::mem::replace(&mut layer[j], cells.lanes())))
                    },
                );
                changes.add(changed, z, size);
            }
            wake_set.wake(links, changes.directions(size));
        }
    }
}

impl TileCells for BrickStore {
    const BYTES_PER_TILE: usize = 2 * size_of::<Brick>();

    fn grow(&mut self, tiles: usize) -> Result<()> {
        grow(&mut self.current, tiles)?;
        grow(&mut self.previous, tiles)
    }

    fn row(&self, id: usize, y: usize, z: usize) -> u64 {
        row(&self.current[id][z], y)
    }

    fn set_row(&mut self, id: usize, y: usize, z: usize, row: u64) {
        self.current[id][z][y % 8].0[y / 8] = row;
    }

    fn population(&self, id: usize) -> u64 {
        let words: &[u64] = bytemuck::cast_slice(&self.current[id]);
        words.iter().map(|word| u64::from(word.count_ones())).sum()
    }

    /// This looks at both copies, because a sleeping brick shows them in turn.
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

pub const SIZE: Cell = Cell::new_3d(64, 64, 16);

pub type Layer = [Lanes; 8];
pub type Brick = [Layer; SIZE.z as usize];

#[inline(always)]
fn row(layer: &Layer, y: usize) -> u64 {
    layer[y % 8].0[y / 8]
}

/// Masks and sizes for one brick. They differ only where it, or a brick before it, is cut short.
struct BrickShape<V> {
    /// A mask of the brick's own cells in a layer.
    inside: [V; 8],
    /// A mask of the row just below the brick, if the brick is cut short.
    row_below: [V; 8],
    width: u32,
    height: usize,
    /// The last column and row of the bricks to the west and north.
    west_column: u32,
    north_row: usize,
}

impl<V: Vector> BrickShape<V> {
    #[inline(always)]
    fn new(size: Cell, size_before: Cell) -> Self {
        let (width, height) = (size.x as u32, size.y as usize);
        let mut inside = [Lanes([low_bits(width); 8]); 8];
        (height..64).for_each(|y| inside[y % 8].0[y / 8] = 0);
        let mut row_below = Layer::zeroed();
        if height < 64 {
            row_below[height % 8].0[height / 8] = u64::MAX;
        }
        Self {
            inside: bytemuck::cast(inside),
            row_below: bytemuck::cast(row_below),
            width,
            height,
            west_column: size_before.x as u32 - 1,
            north_row: size_before.y as usize - 1,
        }
    }

    /// Each cell's west neighbour, the cell, and its east neighbour.
    #[inline(always)]
    fn across<W: Vector>(&self, [west, own, east]: [W; 3]) -> [W; 3] {
        let from_west = own.shl(1).or(west.shr(self.west_column));
        let from_east = own.shr(1).or(east.shl(63).shr(64 - self.width));
        [from_west, own, from_east]
    }

    /// [`Self::across`] for row `y` of three layers that lie side by side, copied into every lane.
    #[inline(always)]
    fn row_across(&self, layers: &[&Layer], y: usize) -> [V; 3] {
        let [west, own, east] = self.across([0, 1, 2].map(|x| row(layers[x], y)));
        [V::splat(west), V::splat(own), V::splat(east)]
    }

    /// Fills `shifted` for the middle one of nine `layers`, which are in reading order.
    #[inline(always)]
    fn shift(&self, layers: [&Layer; 9], shifted: &mut ShiftedLayer<V>) {
        let above = self.row_across(&layers[..3], self.north_row);
        let below = self.row_across(&layers[6..], 0);
        for j in 0..8 {
            let own = [V::load(layers[3][j]), V::load(layers[4][j]), V::load(layers[5][j])];
            shifted[j + 1] = self.across(own);
            if self.height < 64 {
                for x in 0..3 {
                    shifted[j + 1][x] = shifted[j + 1][x].or(below[x].and(self.row_below[j]));
                }
            }
        }
        for x in 0..3 {
            shifted[0][x] = shifted[8][x].previous_lanes(above[x]);
            shifted[9][x] = shifted[1][x].next_lanes(below[x]);
        }
    }
}

/// A layer, moved by one cell in each direction. Element `[j + dy + 1][dx + 1]` holds the cells
/// that lie at (dx, dy) from those of vector j.
type ShiftedLayer<V> = [[V; 3]; 10];

/// For each vector of a layer, the sum of the 3 x 3 cells around each cell.
type SquareSums<V> = [[V; 4]; 8];

#[inline(always)]
fn sum_squares<V: Vector>(shifted: &ShiftedLayer<V>) -> SquareSums<V> {
    let mut lines = [[V::zeroed(); 2]; 10];
    for (line, &[west, own, east]) in lines.iter_mut().zip(shifted) {
        *line = add3(west, own, east);
    }
    each(
        #[inline(always)]
        |j| add_three_pairs(lines[j], lines[j + 1], lines[j + 2]),
    )
}

/// The sum of the 27 cells around those of vector `j`.
#[inline(always)]
fn sum_of_cube<V: Vector>([below, level, above]: [&SquareSums<V>; 3], j: usize) -> [V; 5] {
    add_three_digits(&below[j], &level[j], &above[j])
}

/// The sum of each cell of vector `j` and its neighbours at `offsets`. There is an even number of
/// offsets, and at most 14. An offset's x, y and z index a column, a row and one of
/// `shifted_layers`.
#[inline(always)]
fn sum_of_listed<V: Vector>(
    shifted_layers: [&ShiftedLayer<V>; 3],
    offsets: &[[usize; 3]],
    j: usize,
) -> [V; 5] {
    let mut sum = [V::zeroed(); 5];
    sum[0] = shifted_layers[1][j + 1][1];
    for &[[x0, y0, z0], [x1, y1, z1]] in offsets.as_chunks().0 {
        let mut carry;
        [sum[0], carry] =
            add3(sum[0], shifted_layers[z0][j + y0][x0], shifted_layers[z1][j + y1][x1]);
        for digit in &mut sum[1..4] {
            [*digit, carry] = add2(*digit, carry);
        }
    }
    sum
}

/// Records which faces of a brick some cells touch, to tell which neighbours must wake.
struct Extent<V> {
    rows: [V; 8],
    first_layer: bool,
    last_layer: bool,
}

impl<V: Vector> Extent<V> {
    #[inline(always)]
    fn new() -> Self {
        Self { rows: Zeroable::zeroed(), first_layer: false, last_layer: false }
    }

    #[inline(always)]
    fn add(&mut self, cells: [V; 8], z: usize, size: Cell) {
        let mut any = V::zeroed();
        for (rows, cells) in self.rows.iter_mut().zip(cells) {
            (*rows, any) = (rows.or(cells), any.or(cells));
        }
        self.first_layer |= z == 0 && !any.is_zero();
        self.last_layer |= z + 1 == size.z as usize && !any.is_zero();
    }

    /// The set of directions whose bricks may be next to any of the cells. A brick beyond an edge
    /// or a corner is included if the cells touch each of the faces that meet there.
    #[inline(always)]
    fn directions(&self, size: Cell) -> u32 {
        let layer: Layer = bytemuck::cast(self.rows);
        let columns = layer.iter().flat_map(|lanes| lanes.0).fold(0, |all, row| all | row);
        let spread = |directions: u32, unit: u32, first: bool, last: bool| {
            (u32::from(first) | 1 << unit | u32::from(last) << (2 * unit)) * directions
        };
        let along_x =
            spread((columns != 0).into(), 1, columns & 1 == 1, columns >> (size.x - 1) == 1);
        let along_y =
            spread(along_x, 3, row(&layer, 0) != 0, row(&layer, size.y as usize - 1) != 0);
        spread(along_y, 9, self.first_layer, self.last_layer)
    }
}

//! The game itself: setting it up, moving, and reading it.

use std::fmt;
use std::time::Duration;

use xxhash_rust::xxh3::Xxh3;

use super::crowd::Crowd;
use super::exits::Exits;
use super::field::Fields;
use super::world::World;
use super::{Content, Field, Kind, reference, step};
use crate::Simd;
use crate::common::error::{Error, Result};
use crate::common::memory::{reserve, resize};
use crate::graph::{Arcs, BfsKernel, Grid, Moves, Vertex};

/// A grid with obstacles, humans and zombies. Any number may share a free cell.
///
/// A cell is `x, y`: its column and its row, from 0. The work is done in the current rayon pool, and
/// the seed fixes the outcome on any threads, kernel and release. Two pursuits are equal if they
/// have the same grid, seed, agents and past, whatever their kernels.
#[derive(Clone)]
pub struct Pursuit {
    pub(super) world: World,
    fields: Fields,
    exits: Exits,
    /// For counting bites.
    marks: Vec<u64>,
}

impl Pursuit {
    /// An empty grid with no obstacles. The seed is 0.
    pub fn new(width: usize, height: usize) -> Result<Self> {
        Grid::from_fn(width, height, |_, _| true).map(Self::from)
    }

    /// Changes the seed for all that is left to chance from now on.
    pub fn set_seed(&mut self, seed: u64) {
        self.world.seed = seed;
    }

    /// Changes how the fields are searched. It fails if the processor lacks `simd`.
    pub fn set_kernel(&mut self, kernel: BfsKernel, simd: Simd) -> Result<()> {
        self.fields = Fields::new(kernel, simd)?;
        Ok(())
    }

    /// Removes all obstacles and agents, and starts counting turns and bites again.
    pub fn clear(&mut self) {
        let world = &mut self.world;
        (0..world.grid.vertex_count() as Vertex).for_each(|cell| world.grid.set_free(cell, true));
        (world.crowds, world.turns, world.bites) = Default::default();
        self.exits = Exits::new(&world.grid);
        self.fields.forget_both();
    }

    /// Puts an obstacle on a cell. It fails off the grid, and where somebody stands.
    pub fn add_obstacle(&mut self, x: usize, y: usize) -> Result<()> {
        let cell = self.world.place("obstacle", x, y)?;
        let is_there = |&kind: &Kind| self.world.cells(kind).contains(&cell);
        if let Some(kind) = [Kind::Human, Kind::Zombie].into_iter().find(is_there) {
            return Err(Error::invalid(format!("the obstacle at {x},{y} is on a {}", kind.name())));
        }
        self.set_free(cell, false);
        Ok(())
    }

    /// Makes a cell free. It fails off the grid.
    pub fn remove_obstacle(&mut self, x: usize, y: usize) -> Result<()> {
        self.world.place("obstacle", x, y).map(|cell| self.set_free(cell, true))
    }

    fn set_free(&mut self, cell: Vertex, is_free: bool) {
        self.world.grid.set_free(cell, is_free);
        self.exits.update(&self.world.grid, cell);
        self.fields.forget_both();
    }

    /// Adds an agent at the end of its kind's list. It fails off the grid, and on an obstacle.
    pub fn add(&mut self, kind: Kind, x: usize, y: usize) -> Result<()> {
        let name = kind.name();
        let cell = self.world.place(name, x, y)?;
        if !self.world.grid.is_free(cell) {
            return Err(Error::invalid(format!("the {name} at {x},{y} is on an obstacle")));
        }
        self.crowd_mut(kind).add(1, |_| cell)
    }

    /// Adds so many agents, each on a random free cell. It fails if there is none.
    pub fn scatter(&mut self, kind: Kind, count: usize) -> Result<()> {
        let (grid, mut free) = (&self.world.grid, Vec::new());
        reserve(&mut free, grid.free_count())?;
        free.extend((0..grid.vertex_count() as Vertex).filter(|&cell| grid.is_free(cell)));
        if free.is_empty() && count > 0 {
            return Err(Error::invalid(format!("there is no free cell for a {}", kind.name())));
        }
        let dice = self.world.dice_for_placing(kind);
        self.crowd_mut(kind).add(count, |index| free[dice.throw(index.into(), free.len())])
    }

    pub(super) fn crowd_mut(&mut self, kind: Kind) -> &mut Crowd {
        self.fields.forget(kind);
        &mut self.world.crowds[kind as usize]
    }

    /// Each human stays or takes one of 8 steps, to the free cell farthest from the zombies.
    pub fn flee(&mut self) -> Result<()> {
        self.step(Kind::Human)
    }

    /// Each zombie stays or takes one of 4 steps, to the free cell nearest to a human.
    pub fn stalk(&mut self) -> Result<()> {
        self.step(Kind::Zombie)
    }

    fn step(&mut self, kind: Kind) -> Result<()> {
        let simd = self.fields.simd();
        let field = self.fields.of(kind.other(), &self.world)?.as_slice();
        let dice = self.world.dice_for_moving(kind);
        let (cells, indices) = self.world.crowds[kind as usize].start_move();
        step::Step { kind, exits: &self.exits, field, dice }.take(cells, indices, simd);
        self.fields.forget(kind);
        Ok(())
    }

    /// The humans flee, the zombies stalk, and each human who then shares a cell with a zombie is
    /// bitten once and lives on. Returns the bites of this turn.
    pub fn turn(&mut self) -> Result<u64> {
        resize(&mut self.marks, self.world.grid.vertex_count().div_ceil(64), 0)?;
        self.flee()?;
        self.stalk()?;
        let [humans, zombies] = &self.world.crowds;
        let bites = step::count_bites(humans.cells(), zombies.cells(), &mut self.marks);
        Ok(self.end_turn(bites))
    }

    /// Does what [`Self::turn`] does, in plain serial code that uses no kernel. Take it on a clone
    /// to confirm an outcome.
    pub fn reference_turn(&mut self) -> u64 {
        let bites = reference::turn(&mut self.world);
        self.fields.forget_both();
        self.end_turn(bites)
    }

    fn end_turn(&mut self, bites: u64) -> u64 {
        self.world.turns += 1;
        self.world.bites += bites;
        bites
    }

    /// The obstacles.
    pub fn grid(&self) -> &Grid {
        &self.world.grid
    }

    /// How many there are of a kind.
    pub fn count(&self, kind: Kind) -> usize {
        self.world.cells(kind).len()
    }

    /// Where they are, in the order of adding.
    pub fn cells(&self, kind: Kind) -> impl ExactSizeIterator<Item = (usize, usize)> {
        let cells = self.world.crowds[kind as usize].in_order_of_adding();
        cells.into_iter().map(|cell| self.world.grid.cell(cell))
    }

    /// What is on each cell, in reading order.
    pub fn contents(&self) -> impl ExactSizeIterator<Item = Content> {
        self.world.contents()
    }

    /// The distances to the nearest of a kind. They are searched again only after a change.
    pub fn field(&mut self, kind: Kind) -> Result<Field<'_>> {
        Ok(Field { grid: &self.world.grid, distances: self.fields.of(kind, &self.world)? })
    }

    /// The whole turns so far.
    pub fn turns(&self) -> u64 {
        self.world.turns
    }

    /// The bites of all turns so far.
    pub fn bites(&self) -> u64 {
        self.world.bites
    }

    /// The time spent in searching for fields, since the kernel was set or this was cloned.
    pub fn field_time(&self) -> Duration {
        self.fields.search_time
    }

    /// The outcome as one number that can be stored: the XXH3 of the bites, and then of each list's
    /// length and `x, y` pairs, humans first, all as little-endian 64-bit words.
    pub fn digest(&self) -> u64 {
        let mut hash = Xxh3::new();
        let mut add = |word: u64| hash.update(&word.to_le_bytes());
        add(self.bites());
        for kind in [Kind::Human, Kind::Zombie] {
            add(self.count(kind) as u64);
            self.cells(kind).flat_map(<[usize; 2]>::from).for_each(|word| add(word as u64));
        }
        hash.digest()
    }
}

/// An empty grid of 40 columns and 30 rows.
impl Default for Pursuit {
    fn default() -> Self {
        Self::new(40, 30).expect("a small grid can be made")
    }
}

/// The grid's obstacles with nobody among them. Its [`Moves`] are not used.
impl From<Grid> for Pursuit {
    fn from(mut grid: Grid) -> Self {
        grid.set_moves(Moves::Four);
        let fields = Fields::new(BfsKernel::default(), Simd::default());
        Self {
            exits: Exits::new(&grid),
            world: World { grid, seed: 0, crowds: Default::default(), turns: 0, bites: 0 },
            fields: fields.expect("the processor has its default instruction set"),
            marks: Vec::new(),
        }
    }
}

impl PartialEq for Pursuit {
    fn eq(&self, other: &Self) -> bool {
        self.world == other.world
    }
}

impl Eq for Pursuit {}

impl fmt::Debug for Pursuit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.world.fmt(f)
    }
}

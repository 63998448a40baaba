//! The public face of the game: setting a pursuit up, taking turns, and reading the result.

use std::fmt;
use std::time::{Duration, Instant};

use xxhash_rust::xxh3::Xxh3;

use super::state::{Agents, State};
use super::step::{self, FreeNeighbours};
use super::{Content, Kind, reference};
use crate::common::error::{Error, Result};
use crate::common::memory::{reserve, resize};
use crate::graph::{Arcs, Bfs, BfsKernel, Distances, Grid, Moves, Vertex};
use crate::render::{AgentMap, Camera, Film, Scene, grid_area};
use crate::{Area, Simd};

/// A grid with obstacles, humans and zombies. Any number may share a free cell.
///
/// A cell is given as `x, y`: its column and its row, counted from 0. The work is done in the
/// current rayon pool. The seed fixes the outcome for any number of threads, any kernel and any
/// release. Two pursuits are equal if they have the same grid, seed, agents, and counts of moves,
/// turns and bites. Their kernels may differ.
#[derive(Clone)]
pub struct Pursuit {
    pub(super) state: State,
    fields: Fields,
    neighbours: FreeNeighbours,
    /// A scratch bitmap for counting bites.
    marks: Vec<u64>,
}

impl Pursuit {
    /// An empty grid with no obstacles. The seed is 0.
    pub fn new(width: usize, height: usize) -> Result<Self> {
        Grid::from_fn(width, height, |_, _| true).map(Self::from)
    }

    /// Sets the seed for all later random choices.
    pub fn set_seed(&mut self, seed: u64) {
        self.state.seed = seed;
    }

    /// Sets the kernel that computes the distance fields. It fails if the processor lacks `simd`.
    pub fn set_kernel(&mut self, kernel: BfsKernel, simd: Simd) -> Result<()> {
        self.fields = Fields::new(kernel, simd)?;
        Ok(())
    }

    /// Removes all obstacles and agents, and starts counting turns and bites again.
    pub fn clear(&mut self) {
        let state = &mut self.state;
        (0..state.grid.vertex_count() as Vertex).for_each(|cell| state.grid.set_free(cell, true));
        (state.agents, state.turns, state.bites) = Default::default();
        self.neighbours = FreeNeighbours::new(&state.grid);
        self.fields.is_current = [false; 2];
    }

    /// Puts an obstacle on a cell. It fails if the cell is off the grid or an agent stands on it.
    pub fn add_obstacle(&mut self, x: usize, y: usize) -> Result<()> {
        let cell = self.state.vertex_for("obstacle", x, y)?;
        let is_there = |&kind: &Kind| self.state.cells(kind).contains(&cell);
        if let Some(kind) = [Kind::Human, Kind::Zombie].into_iter().find(is_there) {
            return Err(Error::invalid(format!("the obstacle at {x},{y} is on a {}", kind.name())));
        }
        self.set_free(cell, false);
        Ok(())
    }

    /// Makes a cell free. It fails if the cell is off the grid.
    pub fn remove_obstacle(&mut self, x: usize, y: usize) -> Result<()> {
        self.state.vertex_for("obstacle", x, y).map(|cell| self.set_free(cell, true))
    }

    fn set_free(&mut self, cell: Vertex, is_free: bool) {
        self.state.grid.set_free(cell, is_free);
        self.neighbours.update(&self.state.grid, cell);
        self.fields.is_current = [false; 2];
    }

    /// Adds an agent at the end of its kind's list. It fails if the cell is off the grid or is an
    /// obstacle.
    pub fn add(&mut self, kind: Kind, x: usize, y: usize) -> Result<()> {
        let name = kind.name();
        let cell = self.state.vertex_for(name, x, y)?;
        if !self.state.grid.is_free(cell) {
            return Err(Error::invalid(format!("the {name} at {x},{y} is on an obstacle")));
        }
        self.agents_mut(kind).add(1, |_| cell)
    }

    /// Adds `count` agents, each on a random free cell. It fails if the grid has no free cell.
    pub fn scatter(&mut self, kind: Kind, count: usize) -> Result<()> {
        let (grid, mut free) = (&self.state.grid, Vec::new());
        reserve(&mut free, grid.free_count())?;
        free.extend((0..grid.vertex_count() as Vertex).filter(|&cell| grid.is_free(cell)));
        if free.is_empty() && count > 0 {
            return Err(Error::invalid(format!("there is no free cell for a {}", kind.name())));
        }
        let random = self.state.placement_stream(kind);
        self.agents_mut(kind).add(count, |index| free[random.index(index.into(), free.len())])
    }

    pub(super) fn agents_mut(&mut self, kind: Kind) -> &mut Agents {
        self.fields.is_current[kind as usize] = false;
        &mut self.state.agents[kind as usize]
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
        let simd = self.fields.simd;
        let field = self.fields.get(kind.other(), &self.state)?.as_slice();
        let random = self.state.move_stream(kind);
        let (cells, indices) = self.state.agents[kind as usize].start_move();
        step::Step { kind, neighbours: &self.neighbours, field, random }
            .move_agents(cells, indices, simd);
        self.fields.is_current[kind as usize] = false;
        Ok(())
    }

    /// The humans flee, the zombies stalk, and each human who then shares a cell with a zombie is
    /// bitten once and lives on. Returns the bites of this turn.
    pub fn turn(&mut self) -> Result<u64> {
        resize(&mut self.marks, self.state.grid.vertex_count().div_ceil(64), 0)?;
        self.flee()?;
        self.stalk()?;
        let [humans, zombies] = &self.state.agents;
        let bites = step::count_bites(humans.cells(), zombies.cells(), &mut self.marks);
        Ok(self.end_turn(bites))
    }

    /// Takes the same turn as [`Self::turn`], in plain serial code that uses no kernel. To confirm
    /// an outcome, take reference turns on a clone and compare the two pursuits.
    pub fn reference_turn(&mut self) -> u64 {
        let bites = reference::turn(&mut self.state);
        self.fields.is_current = [false; 2];
        self.end_turn(bites)
    }

    fn end_turn(&mut self, bites: u64) -> u64 {
        self.state.turns += 1;
        self.state.bites += bites;
        bites
    }

    /// The grid, which holds the obstacles.
    pub fn grid(&self) -> &Grid {
        &self.state.grid
    }

    /// The cells of the grid as an area, for a [`Camera`] to fit.
    pub fn area(&self) -> Area {
        grid_area(&self.state.grid)
    }

    /// The number of agents of `kind`.
    pub fn count(&self, kind: Kind) -> usize {
        self.state.cells(kind).len()
    }

    /// The `x, y` of each agent of `kind`, in the order in which they were added.
    pub fn cells(&self, kind: Kind) -> impl ExactSizeIterator<Item = (usize, usize)> {
        let cells = self.state.agents[kind as usize].in_order_of_adding();
        cells.into_iter().map(|cell| self.state.grid.cell(cell))
    }

    /// What is on each cell, in reading order.
    pub fn contents(&self) -> impl ExactSizeIterator<Item = Content> {
        self.state.contents()
    }

    /// The distance from each cell to the nearest agent of `kind`. It is searched for again only
    /// after those agents or the obstacles have changed.
    pub fn field(&mut self, kind: Kind) -> Result<Field<'_>> {
        Ok(Field { grid: &self.state.grid, distances: self.fields.get(kind, &self.state)? })
    }

    /// The number of whole turns taken so far.
    pub fn turns(&self) -> u64 {
        self.state.turns
    }

    /// The bites of all turns so far.
    pub fn bites(&self) -> u64 {
        self.state.bites
    }

    /// The time spent computing distance fields since the kernel was set or this pursuit was
    /// cloned.
    pub fn field_time(&self) -> Duration {
        self.fields.search_time
    }

    /// A hash of the outcome, which stays the same between releases. It is the XXH3 of these
    /// little-endian 64-bit words: the bites, the number of humans, each human's `x` and `y`, the
    /// number of zombies, and each zombie's `x` and `y`.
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

    /// What a picture shows, with the distances to the kind that `field` names.
    fn agent_map(&mut self, field: Option<Kind>) -> Result<AgentMap<'_>> {
        let Self { state, fields, .. } = self;
        Ok(AgentMap {
            grid: &state.grid,
            distances: field.map(|kind| fields.get(kind, state)).transpose()?,
            humans: state.cells(Kind::Human),
            zombies: state.cells(Kind::Zombie),
        })
    }
}

/// An empty grid of 40 columns and 30 rows.
impl Default for Pursuit {
    fn default() -> Self {
        Self::new(40, 30).expect("a small grid can be made")
    }
}

/// A pursuit with the grid's obstacles and no agents. The grid's [`Moves`] are ignored.
impl From<Grid> for Pursuit {
    fn from(mut grid: Grid) -> Self {
        grid.set_moves(Moves::Four);
        let fields = Fields::new(BfsKernel::default(), Simd::default());
        Self {
            neighbours: FreeNeighbours::new(&grid),
            state: State { grid, seed: 0, agents: Default::default(), turns: 0, bites: 0 },
            fields: fields.expect("the processor has its default instruction set"),
            marks: Vec::new(),
        }
    }
}

impl PartialEq for Pursuit {
    fn eq(&self, other: &Self) -> bool {
        self.state == other.state
    }
}

impl Eq for Pursuit {}

impl fmt::Debug for Pursuit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.state.fmt(f)
    }
}

/// A distance field: the number of steps up, left, right and down from each cell to the nearest
/// agent of one kind.
#[derive(Clone, Copy, Debug)]
pub struct Field<'a> {
    grid: &'a Grid,
    distances: &'a Distances<u32>,
}

impl<'a> Field<'a> {
    /// The distance of the cell `x, y`. For an obstacle, an unreachable cell or a position off the
    /// grid it is height x width, which is more than the length of any path.
    pub fn distance(&self, x: usize, y: usize) -> u32 {
        let distance = self.grid.vertex(x, y).and_then(|cell| self.distances.distance(cell));
        distance.unwrap_or((self.grid.width() * self.grid.height()) as u32)
    }

    /// The same distances, indexed by the grid's vertices.
    pub fn distances(&self) -> &'a Distances<u32> {
        self.distances
    }
}

/// The two distance fields. Each is searched for only when it is asked for and out of date.
struct Fields {
    kernel: BfsKernel,
    simd: Simd,
    bfs: Box<dyn Bfs<Grid>>,
    /// Indexed by [`Kind`], as `is_current` is.
    distances: [Distances<u32>; 2],
    is_current: [bool; 2],
    search_time: Duration,
}

impl Fields {
    fn new(kernel: BfsKernel, simd: Simd) -> Result<Self> {
        Ok(Self {
            kernel,
            simd,
            bfs: kernel.build_with_simd(simd)?,
            distances: Default::default(),
            is_current: [false; 2],
            search_time: Duration::ZERO,
        })
    }

    /// The distance from each cell to the nearest agent of `kind`.
    fn get(&mut self, kind: Kind, state: &State) -> Result<&Distances<u32>> {
        let distances = &mut self.distances[kind as usize];
        if !self.is_current[kind as usize] {
            let start = Instant::now();
            self.bfs.search(&state.grid, state.cells(kind), distances)?;
            self.search_time += start.elapsed();
            self.is_current[kind as usize] = true;
        }
        Ok(distances)
    }
}

/// A clone has the same kernel, and has searched nothing yet.
impl Clone for Fields {
    fn clone(&self) -> Self {
        Self::new(self.kernel, self.simd).expect("the instruction set was there before")
    }
}

// These two constructors are defined here so that `render` does not depend on the game.

impl Scene {
    /// The obstacles, humans and zombies of `pursuit`. If `field` names a kind, each free cell is
    /// shaded by its distance to the nearest agent of that kind.
    pub fn of_pursuit(pursuit: &mut Pursuit, field: Option<Kind>, camera: &Camera) -> Result<Self> {
        Self::of_agents(&pursuit.agent_map(field)?, camera)
    }
}

impl Film {
    /// Adds a frame of `pursuit`, drawn as by [`Scene::of_pursuit`].
    pub fn add_pursuit(&mut self, pursuit: &mut Pursuit, field: Option<Kind>) -> Result<()> {
        self.add_agents(&pursuit.agent_map(field)?)
    }
}

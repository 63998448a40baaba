//! Counts the objects in a settled pattern, under any rule on the square lattice.
//!
//! 1. The whole pattern is stepped for some generations. Its *envelope* is every cell that was
//!    alive in any of them.
//! 2. The envelope falls into *clusters* that have no neighbour in common, and so did not affect
//!    each other.
//! 3. Each cluster is separated into objects by [`islands`]. That is slow, but ash has few
//!    different clusters, so nearly all of them are found in a cache.
//! 4. If some cells did not repeat, all this is done again for more generations.

mod divide;
mod growth;
mod islands;
mod path;

use std::collections::BTreeMap;
use std::sync::Arc;

use ahash::AHashMap;

use crate::backends::replay::stopped;
use crate::life::orbit::{PlainRule, hull};
use crate::{
    Area, Backend, Cell, Cells, Control, Count, Error, Options, Pattern, Result, Rule, Universe,
};
pub use growth::unsettled_name;
pub use path::Path;

/// The spans to try in turn. A span finds the periods up to its own length.
pub const SPANS: [usize; 4] = [4, 32, 256, 2048];

/// What bounds the time of one span. Each of the finite values takes a few seconds to reach.
struct Limits {
    /// The work in cells times generations, after which the other clusters count as unsettled.
    budget: usize,
    /// The span fails if one cluster has more cells than this, or if more are unsettled.
    most_cells: usize,
}

impl Limits {
    const FIRST_SPAN: Self = Self { budget: usize::MAX, most_cells: 1 << 20 };
    const LONGER_SPAN: Self = Self { budget: 1 << 23, most_cells: usize::MAX };
}

fn far_from_settled() -> Error {
    Error::limit(
        "the objects cannot be counted, because over a million cells have not settled or lie in one \
         cluster; if the pattern is still changing, step it further first",
    )
}

/// The objects in a pattern. See [`count_objects`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Objects {
    /// The number of objects with each apgcode.
    pub counts: BTreeMap<String, u64>,
    /// The number of cells that belong to no object, because they have not settled.
    pub unsettled_cells: u64,
}

impl Objects {
    /// Each apgcode with its count, commonest first.
    pub fn by_count(&self) -> Vec<(&str, u64)> {
        let mut list =
            Vec::from_iter(self.counts.iter().map(|(code, &count)| (code.as_str(), count)));
        list.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        list
    }
}

/// Counts the still lifes, oscillators and spaceships in `universe` by their apgcodes. On the plane
/// it also names guns and puffers. It fails on a hexagonal or 3D lattice.
///
/// ```
/// use lifebench::{Control, Options, Simulation};
///
/// let mut simulation = Simulation::load("r-pentomino")?;
/// simulation.step(1103)?;
/// let ash = simulation.into_universe();
/// let objects = lifebench::ensemble::count_objects(&ash, &Options::default(), &Control::new())?;
/// assert_eq!((objects.counts["xs4_33"], objects.counts["xq4_153"]), (8, 6));
/// # Ok::<(), lifebench::Error>(())
/// ```
pub fn count_objects(universe: &Universe, options: &Options, control: &Control) -> Result<Objects> {
    let mut finder = Finder::new(&universe.rule, &universe.generation, *options)?;
    Ok(finder.find(&*universe.cells, &SPANS, control)?.objects)
}

/// The usual name of an object of B3/S23, such as `block` for `xs4_33`.
pub fn common_name(apgcode: &str) -> Option<&'static str> {
    let mut rows = include_str!("../../../data/object-names.tsv")
        .lines()
        .filter_map(|line| line.split_once('\t'));
    rows.find(|&(code, _)| code == apgcode).map(|(_, name)| name)
}

#[derive(Clone)]
pub struct Object {
    pub apgcode: Arc<str>,
    pub path: Path,
}

/// What a cluster consists of.
#[derive(Clone, Default)]
pub struct Cluster {
    pub objects: Vec<Object>,
    pub unsettled: Vec<Cell>,
}

/// What a whole pattern consists of.
#[derive(Default)]
pub struct Found {
    pub objects: Objects,
    /// The paths of the first 65,536 objects, which is more than any soup of a census leaves.
    paths: Vec<Path>,
    /// The cells of each cluster that are not part of an object.
    pub unsettled: Vec<Vec<Cell>>,
}

impl Found {
    fn add(&mut self, apgcode: &str) {
        match self.objects.counts.get_mut(apgcode) {
            Some(count) => *count += 1,
            None => _ = self.objects.counts.insert(apgcode.to_owned(), 1),
        }
    }

    pub fn has_spaceships(&self) -> bool {
        self.paths.iter().any(|path| path.is_moving())
    }

    /// Whether everything has settled, and no spaceship will ever reach another object.
    pub fn is_final(&self) -> bool {
        let mut ships = self.paths.iter().filter(|path| path.is_moving());
        self.unsettled.is_empty()
            && !ships.any(|ship| self.paths.iter().any(|&other| ship.meets(other)))
    }
}

pub struct Finder {
    pub rule: PlainRule,
    generation: Count,
    options: Options,
    /// Clusters that have settled. Each is moved so that its first cell is the origin.
    cache: AHashMap<Vec<Cell>, Cluster>,
}

impl Finder {
    /// A finder for patterns whose generation has the parity of `generation`.
    pub fn new(rule: &Rule, generation: &Count, options: Options) -> Result<Self> {
        let rule = PlainRule::new(rule, generation)?;
        Ok(Self { rule, generation: generation.clone(), options, cache: AHashMap::new() })
    }

    /// Tries each of `spans` until everything has settled, or the next would take too long. Returns
    /// the result that leaves the fewest cells unsettled.
    pub fn find(&mut self, cells: &dyn Cells, spans: &[usize], control: &Control) -> Result<Found> {
        let start = Arc::new(cells.snapshot(Area::EVERYWHERE, self.options.memory)?);
        let mut best = self.find_in_span(&start, spans[0], Limits::FIRST_SPAN, control)?;
        for &span in &spans[1..] {
            let limits = Limits::LONGER_SPAN;
            if !(1..=limits.budget / span / 2).contains(&(best.objects.unsettled_cells as usize)) {
                break;
            }
            let mut found = self.find_in_span(&start, span, limits, control)?;
            // By now a puffer's cluster has all the debris that it still needs.
            if span == SPANS[2] {
                self.name_growth(&mut found, control)?;
            }
            if found.objects.unsettled_cells < best.objects.unsettled_cells {
                best = found;
            }
        }
        Ok(best)
    }

    /// The objects among a few `cells`, which are in reading order, with nothing around them.
    pub fn separate(&self, cells: &[Cell]) -> Cluster {
        islands::separate(cells, &self.rule, SPANS[0], &mut { usize::MAX })
    }

    fn universe(&self, cells: Arc<Pattern>) -> Universe {
        Universe { cells, rule: self.rule.rule.clone(), generation: self.generation.clone() }
    }

    fn envelope(
        &self,
        start: &Arc<Pattern>,
        generations: usize,
        control: &Control,
    ) -> Result<Pattern> {
        self.options.memory.check(3 * u128::from(start.bytes_held()), "counting the objects")?;
        let mut stepper =
            Backend::default().build(&self.universe(Arc::clone(start)), &self.options)?;
        let mut envelope = Pattern::clone(start);
        for _ in 0..generations {
            if stepper.advance(&1.into(), &control.without_progress())? != 1 {
                return Err(stopped());
            }
            let memory = self.options.memory.less(start.bytes_held() + stepper.bytes_held());
            stepper.blocks(Area::EVERYWHERE, &mut |block| {
                envelope.insert_block(block);
                Pattern::check_room(envelope.block_count() as u128, memory)
            })?;
        }
        Ok(envelope)
    }

    /// Removes from `envelope` the cluster that contains `first`, and returns its cells. It fails
    /// if they are more than `most`.
    fn take_cluster(&self, envelope: &mut Pattern, first: Cell, most: usize) -> Result<Vec<Cell>> {
        let grid = self.rule.rule.topology().area();
        let (mut cluster, mut visited) = (vec![first], 0);
        envelope.remove(first);
        while let Some(&cell) = cluster.get(visited) {
            visited += 1;
            if visited > most {
                return Err(far_from_settled());
            }
            let square = Area::from(cell).padded(Cell::new(2, 2));
            if grid.encloses(square) {
                envelope.take(square, &mut cluster);
                continue;
            }
            let next = self.rule.around(cell).into_iter().flatten();
            for other in next.flat_map(|next| self.rule.around(next)).flatten() {
                envelope.take(other.into(), &mut cluster);
            }
        }
        Ok(cluster)
    }

    /// Finds the objects with periods of up to `span`.
    fn find_in_span(
        &mut self,
        start: &Arc<Pattern>,
        span: usize,
        Limits { mut budget, most_cells }: Limits,
        control: &Control,
    ) -> Result<Found> {
        const MOST_CACHED: usize = 1 << 15;
        const MOST_PATHS: usize = 1 << 16;
        let grid = self.rule.rule.topology().area();
        let (mut envelope, mut found) =
            (self.envelope(start, 2 * span, control)?, Found::default());
        for first in start.iter() {
            if !envelope.contains(first) {
                continue;
            }
            if control.should_stop() {
                return Err(stopped());
            }
            let mut cells = self.take_cluster(&mut envelope, first, most_cells)?;
            // Following a cluster takes about this much memory for each cell and generation.
            self.options.memory.check(256 * cells.len() as u128, "counting the objects")?;
            // A cluster behaves the same anywhere, unless an edge of the grid is near.
            let is_inside =
                hull(&cells).is_some_and(|hull| grid.encloses(hull.padded(Cell::new(2, 2))));
            cells.retain(|&cell| start.contains(cell));
            cells.sort_unstable();
            let key = Vec::from_iter(cells.iter().map(|cell| cell.minus(cells[0])));
            let separated;
            let (cluster, origin) = match self.cache.get(&key).filter(|_| is_inside) {
                Some(cluster) => (cluster, cells[0]),
                None => {
                    separated = islands::separate(&cells, &self.rule, span, &mut budget);
                    if is_inside && separated.unsettled.is_empty() {
                        if self.cache.len() == MOST_CACHED {
                            self.cache.clear();
                        }
                        let mut moved = separated.clone();
                        let back = Cell::default().minus(cells[0]);
                        moved.objects.iter_mut().for_each(|it| it.path = it.path.moved(back));
                        self.cache.insert(key, moved);
                    }
                    (&separated, Cell::default())
                }
            };
            for object in &cluster.objects {
                found.add(&object.apgcode);
                found
                    .paths
                    .extend((found.paths.len() < MOST_PATHS).then(|| object.path.moved(origin)));
            }
            found.objects.unsettled_cells += cluster.unsettled.len() as u64;
            if found.objects.unsettled_cells > most_cells as u64 {
                return Err(far_from_settled());
            }
            found
                .unsettled
                .extend((!cluster.unsettled.is_empty()).then(|| cluster.unsettled.clone()));
        }
        Ok(found)
    }

    /// Counts each group of unsettled clusters as an object if it grows linearly.
    fn name_growth(&self, found: &mut Found, control: &Control) -> Result<()> {
        /// More clusters than this are the chaos of a pattern that is far from settled.
        const MOST_CLUSTERS: usize = 32;
        /// The exhaust of a puffer is still burning this many cells behind it, and is part of it.
        const EXHAUST: i64 = 128;
        if !self.rule.rule.topology().is_unbounded() || found.unsettled.len() > MOST_CLUSTERS {
            return Ok(());
        }
        let hulls = Vec::from_iter(found.unsettled.iter().filter_map(|cells| hull(cells)));
        let mut neighbours = islands::Sets::new(hulls.len());
        for (a, b) in (0..hulls.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
            if hulls[a].padded(Cell::new(EXHAUST, EXHAUST)).intersection(hulls[b]).is_some() {
                neighbours.join([a, b].into_iter());
            }
        }
        let mut groups = BTreeMap::<usize, Vec<Cell>>::new();
        for (index, cells) in found.unsettled.drain(..).enumerate() {
            groups.entry(neighbours.find(index)).or_default().extend(cells);
        }
        for cells in groups.into_values() {
            let alone = self.universe(Pattern::from_iter(cells.iter().copied()).into());
            match growth::linear_name(&alone, &self.options, &control.without_progress())? {
                Some(name) => {
                    found.add(&name);
                    found.objects.unsettled_cells -= cells.len() as u64;
                }
                None => found.unsettled.push(cells),
            }
        }
        Ok(())
    }
}

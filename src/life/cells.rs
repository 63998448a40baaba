//! The trait for anything that holds cells, and helpers for implementing it.

use rayon::prelude::*;

use super::quadtree::{Quadtree, Tree};
use super::summary::SummaryBuilder;
use super::{Area, Block, Count, Density, Pattern, Summary};
use crate::common::error::Result;
use crate::common::memory::MemoryLimit;

/// Receives blocks one at a time. An error ends the stream and is passed on.
pub type Visit<'a> = dyn FnMut(&Block) -> Result<()> + 'a;

/// Anything that holds cells: a pattern, a soup or a running backend.
///
/// An implementation needs only [`blocks`](Self::blocks). The other methods have defaults that are
/// built on it, and can be overridden where there is a faster way.
///
/// ```
/// use lifebench::{Area, Cells, Pattern, Result, Visit};
///
/// struct Diagonal(i64);
///
/// impl Cells for Diagonal {
///     fn blocks(&self, area: Area, visit: &mut Visit<'_>) -> Result<()> {
///         Pattern::stream((0..self.0).map(|at| (at, at)), area, visit)
///     }
/// }
///
/// assert_eq!(Diagonal(100).population()?, 100);
/// assert_eq!(Diagonal(100).outline()?.hull, Some(Area::new((0, 0), (99, 99))));
/// # Ok::<(), lifebench::Error>(())
/// ```
pub trait Cells: Send + Sync {
    /// Calls `visit` for each block that overlaps `area` and has live cells. Each block must come
    /// once, in any order.
    ///
    /// A block's cells outside `area` may be filled in or left dead. A backend that stores
    /// coordinates can implement this with [`Pattern::stream`].
    fn blocks(&self, area: Area, visit: &mut Visit<'_>) -> Result<()>;

    /// The number of live cells.
    fn population(&self) -> Result<Count> {
        Ok(self.outline()?.population.into())
    }

    /// The population, the bounding box and the digest.
    fn summary(&self) -> Result<Summary> {
        let mut builder = SummaryBuilder::default();
        self.blocks(Area::EVERYWHERE, &mut |block| {
            builder.add(block);
            Ok(())
        })?;
        Ok(builder.into())
    }

    /// The approximate size of the pattern. It is used to refuse work that cannot fit in memory
    /// before that work starts.
    ///
    /// A type that makes its cells on demand, as a soup does, can return an estimate here. It must
    /// then override `population` too, whose default relies on this method.
    fn outline(&self) -> Result<Outline> {
        Outline::measure(self)
    }

    /// Counts the live cells in each square, or cube, of side 2^`scale` that overlaps `area`.
    ///
    /// The viewer draws from these counts. A backend that has too many cells to read for each frame
    /// may [estimate](Density::is_exact) the counts from a sample, but never at scale 0.
    /// [`Density::count`] is always exact.
    fn density(&self, area: Area, scale: u32) -> Result<Density> {
        Density::count(self, area, scale)
    }

    /// The memory that this value holds, in bytes. Work that reads these cells counts it against
    /// its own memory limit.
    fn bytes_held(&self) -> u64 {
        0
    }

    /// A copy of the live cells inside `area`.
    fn snapshot(&self, area: Area, memory: MemoryLimit) -> Result<Pattern> {
        let memory = memory.less(self.bytes_held());
        if area == Area::EVERYWHERE {
            Pattern::check_room(self.outline()?.blocks.into(), memory)?;
        }
        let mut pattern = Pattern::new();
        self.blocks(area, &mut |block| {
            pattern.insert_block(&block.clipped(area));
            Pattern::check_room(pattern.block_count() as u128, memory)
        })?;
        Ok(pattern)
    }

    /// The cells as a quadtree, if they are stored as one. This lets a pattern that is too large to
    /// list be stepped. It is not meant for other crates.
    #[doc(hidden)]
    fn as_quadtree(&self) -> Option<&Quadtree> {
        None
    }

    /// The squares for a macrocell file. A backend can give them even when it has no memory left
    /// for [`Self::as_quadtree`]. It is not meant for other crates.
    #[doc(hidden)]
    fn as_tree(&self) -> Option<&dyn Tree> {
        Some(self.as_quadtree()?)
    }
}

/// A type whose cells are those of a value inside it. It gets every method of [`Cells`] from that
/// value, so it cannot forget to forward one and silently fall back to the slow default.
pub(crate) trait WrapsCells: Send + Sync {
    fn inner(&self) -> &dyn Cells;

    /// The memory that the wrapper holds on top of what the inner value does.
    fn extra_bytes(&self) -> u64 {
        0
    }
}

#[diagnostic::do_not_recommend]
#[deny(clippy::missing_trait_methods)]
impl<T: WrapsCells> Cells for T {
    fn blocks(&self, area: Area, visit: &mut Visit<'_>) -> Result<()> {
        self.inner().blocks(area, visit)
    }

    fn population(&self) -> Result<Count> {
        self.inner().population()
    }

    fn summary(&self) -> Result<Summary> {
        self.inner().summary()
    }

    fn outline(&self) -> Result<Outline> {
        self.inner().outline()
    }

    fn density(&self, area: Area, scale: u32) -> Result<Density> {
        self.inner().density(area, scale)
    }

    fn bytes_held(&self) -> u64 {
        self.inner().bytes_held() + self.extra_bytes()
    }

    fn snapshot(&self, area: Area, memory: MemoryLimit) -> Result<Pattern> {
        self.inner().snapshot(area, memory.less(self.extra_bytes()))
    }

    fn as_quadtree(&self) -> Option<&Quadtree> {
        self.inner().as_quadtree()
    }

    fn as_tree(&self) -> Option<&dyn Tree> {
        self.inner().as_tree()
    }
}

/// The size of a set of cells, exact or estimated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outline {
    /// A box that holds every live cell, or `None` if there are no live cells.
    pub hull: Option<Area>,
    /// The number of live cells.
    pub population: u64,
    /// The number of blocks that hold them.
    pub blocks: u64,
}

impl Outline {
    /// Works out the exact outline by reading every block.
    pub(crate) fn measure(cells: &(impl Cells + ?Sized)) -> Result<Self> {
        let mut outline = Self::default();
        cells.blocks(Area::EVERYWHERE, &mut |block| {
            outline.add(block);
            Ok(())
        })?;
        Ok(outline)
    }

    pub(crate) fn add(&mut self, block: &Block) {
        if let Some(bounds) = block.bounds() {
            bounds.add_to(&mut self.hull);
            self.population += u64::from(block.population());
            self.blocks += 1;
        }
    }
}

/// A view of the cells that lie inside an area.
pub(crate) struct Clipped<'a>(pub &'a dyn Cells, pub Area);

impl Cells for Clipped<'_> {
    fn blocks(&self, area: Area, visit: &mut Visit<'_>) -> Result<()> {
        let Some(area) = area.intersection(self.1) else { return Ok(()) };
        self.0.blocks(area, &mut |block| {
            if area.encloses(block.area()) {
                return visit(block);
            }
            let block = block.clipped(area);
            if block.is_empty() { Ok(()) } else { visit(&block) }
        })
    }
}

/// Implements [`Cells::summary`] in parallel. The rows of `whole`, which holds all the cells, are
/// cut into `count` slices.
pub(crate) fn summary_in_slices(cells: &dyn Cells, whole: Area, count: usize) -> Result<Summary> {
    let slices = (0..count).into_par_iter().filter_map(|at| whole.slice(1, at, count));
    let summaries = slices.map(|slice| Clipped(cells, slice).summary());
    summaries.try_reduce(Summary::default, |a, b| Ok(a.merged(b)))
}

/// Implements [`Cells::blocks`] for cells that are stored in `parts`, which together cover `whole`.
/// A block that lies across two parts is merged, so that it is visited only once.
pub(crate) fn join_blocks<'a>(
    parts: impl IntoIterator<Item = Clipped<'a>>,
    whole: Area,
    area: Area,
    visit: &mut Visit<'_>,
) -> Result<()> {
    let mut shared = Pattern::new();
    for part in parts {
        part.blocks(area, &mut |block| {
            if block.area().intersection(whole).is_none_or(|inside| part.1.encloses(inside)) {
                return visit(block);
            }
            shared.insert_block(block);
            Ok(())
        })?;
    }
    shared.blocks(area, visit)
}

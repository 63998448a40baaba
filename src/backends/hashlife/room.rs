//! Makes room in a full store: by growing it while memory lasts, and then by collecting garbage.

use super::marks::Marks;
use super::store::{Branches, EMPTY, FUTURE_WORD, Id, LEAF, Leaves, Quarters, Store};
use crate::common::error::Result;
use crate::common::memory::MemoryLimit;

/// A number of branches and a number of leaves.
type Sizes = [usize; 2];

/// With this much free, a step that starts again always gets further than it did.
const LEAST_SPARE: Sizes = [512, 64];

fn bytes([branches, leaves]: Sizes) -> u64 {
    branches as u64 * Branches::BYTES_PER_ITEM + leaves as u64 * Leaves::BYTES_PER_ITEM
}

/// The squares that a collection keeps.
struct Survivors {
    branches: Marks,
    leaves: Marks,
    sizes: Sizes,
}

impl Store {
    pub fn new(memory: MemoryLimit) -> Result<Self> {
        let mut store = Self {
            branches: Branches::new(),
            leaves: Leaves::new(),
            weights: Default::default(),
            summaries: Default::default(),
        };
        store.resize(LEAST_SPARE.map(|spare| 2 * spare), memory)?;
        Ok(store)
    }

    pub fn bytes(&self) -> u64 {
        bytes(self.capacities())
    }

    pub fn sizes(&self) -> Sizes {
        [self.branches.len(), self.leaves.len()]
    }

    fn capacities(&self) -> Sizes {
        [self.branches.capacity(), self.leaves.capacity()]
    }

    /// Makes room without dropping or renumbering any square.
    pub fn grow(&mut self, memory: MemoryLimit) -> Result<()> {
        /// Below this, memory is cheaper than the time to index it again.
        const SMALL: u64 = 8 << 20;
        let (sizes, capacities) = (self.sizes(), self.capacities());
        let grown = [0, 1].map(|table| match capacities[table] {
            capacity if sizes[table] < capacity / 8 * 7 => capacity,
            capacity if self.bytes() < SMALL => capacity * 3,
            capacity => capacity / 2 * 3,
        });
        if bytes(grown) <= memory.bytes() {
            return self.resize(grown, memory);
        }
        self.fill(sizes, memory)
    }

    /// Makes room, keeping `root`, and the squares `in_use` with their futures. It may renumber.
    pub fn make_room(&mut self, root: &mut Id, in_use: &[Id], memory: MemoryLimit) -> Result<()> {
        let demand = self.sizes();
        if bytes(demand) <= memory.bytes() / 5 * 4 {
            return self.grow(memory);
        }
        let futures = in_use.iter().map(|&id| self.any_future(id));
        let roots: Vec<Id> = in_use.iter().copied().chain(futures).chain([*root]).collect();
        let mut survivors = self.mark(&roots, true);
        if bytes(survivors.sizes) > memory.bytes() / 2 {
            survivors = self.mark(&roots, false);
        }
        self.compact(&survivors, root);
        self.fill(demand, memory)
    }

    /// Gives back all memory but that of `root`.
    pub fn shrink_to(&mut self, root: &mut Id, memory: MemoryLimit) -> Result<()> {
        let survivors = self.mark(&[*root], false);
        self.compact(&survivors, root);
        self.resize([0, 1].map(|table| survivors.sizes[table] + LEAST_SPARE[table]), memory)
    }

    /// Shares all of the spare memory between the tables, in proportion to `demand`.
    fn fill(&mut self, demand: Sizes, memory: MemoryLimit) -> Result<()> {
        // With less than an eighth to spare, nearly all of the time would go into collecting.
        let sizes = self.sizes();
        let least = [0, 1].map(|table| sizes[table] + sizes[table] / 8 + LEAST_SPARE[table]);
        let scale = memory.bytes().saturating_sub(bytes(least)) as f64 / bytes(demand) as f64;
        self.resize(
            [0, 1].map(|table| least[table] + (demand[table] as f64 * scale) as usize),
            memory,
        )
    }

    /// Whether a failure to resize has left it without an index.
    pub fn needs_room(&self) -> bool {
        !(self.branches.is_searchable() && self.leaves.is_searchable())
    }

    fn resize(&mut self, capacities: Sizes, memory: MemoryLimit) -> Result<()> {
        memory.check(bytes(capacities).into(), "the tree")?;
        if self.sizes().iter().any(|&size| size + LEAST_SPARE[0] > Branches::MOST_ITEMS) {
            return Err(crate::Error::limit("the tree has reached the limit of 2^31 squares"));
        }
        let [branches, leaves] = capacities.map(|capacity| capacity.min(Branches::MOST_ITEMS));
        // Whichever shrinks goes first, so that the two together stay within the limit.
        if leaves < self.leaves.capacity() {
            self.leaves.resize(leaves)?;
        }
        if branches != self.branches.capacity() || !self.branches.is_searchable() {
            self.branches.resize(branches)?;
        }
        if leaves != self.leaves.capacity() || !self.leaves.is_searchable() {
            self.leaves.resize(leaves)?;
        }
        Ok(())
    }

    fn mark(&self, roots: &[Id], with_futures: bool) -> Survivors {
        let [mut branches, mut leaves] = self.sizes().map(Marks::new);
        let mut waiting = roots.to_vec();
        while let Some(id) = waiting.pop() {
            if id & LEAF != 0 {
                leaves.mark(id & !LEAF);
            } else if id != EMPTY && branches.mark(id) {
                waiting.extend(self.quarters(id));
                waiting.extend(with_futures.then(|| self.any_future(id)));
            }
        }
        let sizes = [branches.count() + 1, leaves.count() + 1];
        Survivors { branches, leaves, sizes }
    }

    fn compact(&mut self, survivors: &Survivors, root: &mut Id) {
        let renumbered = |id| survivors.renumbered(id).expect("a survivor's quarters survive");
        self.forget_counts_over(0);
        self.leaves.compact(&survivors.leaves, |leaf| leaf);
        self.branches.compact(&survivors.branches, |mut branch| {
            let quarters: &mut Quarters =
                bytemuck::from_bytes_mut(bytemuck::cast_slice_mut(&mut branch[..FUTURE_WORD]));
            *quarters = quarters.map(renumbered);
            let (span, future) = (branch[FUTURE_WORD] >> 32, branch[FUTURE_WORD] as Id);
            let future = if span == 0 { None } else { survivors.renumbered(future) };
            branch[FUTURE_WORD] = future.map_or(0, |future| span << 32 | u64::from(future));
            branch
        });
        *root = renumbered(*root);
    }
}

impl Survivors {
    fn renumbered(&self, id: Id) -> Option<Id> {
        let (marks, number) =
            (if id & LEAF == 0 { &self.branches } else { &self.leaves }, id & !LEAF);
        (id == EMPTY || marks.has(number)).then(|| marks.renumbered(number) | id & LEAF)
    }
}

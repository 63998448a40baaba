//! Chooses between `tiles` and `hashlife` while it runs.
//!
//! How long `tiles` will take is easy to foresee from its pace. HashLife may be a thousand times
//! faster or twenty times slower, and only trying it can tell. So it is tried for a fifth of the
//! time that `tiles` would need, and takes over as soon as it is the faster. It hands back if it
//! falls far behind. Times here are in seconds.

#[cfg(feature = "gpu")]
mod offload;
mod running;
mod timing;

use std::time::Instant;

use super::hashlife::HashLife;
use super::tiles::Tiles;
use super::{Options, advance_by_leaps, in_pool_if_long};
use crate::Backend;
use crate::common::capabilities::Capabilities;
use crate::common::error::Result;
use crate::life::quadtree::Quadtree;
use crate::life::{
    Area, Cells, Control, Count, Density, Outline, Rule, Stepper, Summary, Universe, Visit,
};
use running::Running;
use timing::{MOMENT, outpace, run_a_moment, within};

/// What `tiles` needs for a busy block's generation. It only has to be right within a few times.
const STEPPING_A_BLOCK: f64 = 10e-9;
/// The same for moving a block from one backend to the other.
const COPYING_A_BLOCK: f64 = 2e-6;
/// A trial gets this part of the time that `tiles` would need.
const TRIAL_SHARE: f64 = 0.2;
/// A run that is cut into calls, as by a soak's samples, is foreseen for so many more of them.
const MOST_CALLS: f64 = 32.0;
/// The first trial is no longer than this. Later ones grow with the time that `tiles` has had.
const FIRST_TRIAL: f64 = 1.0;
/// Chaos is the worst case of HashLife, so a soup stays on `tiles` for this many generations.
const SOUP_LIFETIME: u64 = 10_000;
/// One that grows this many times over is not settling.
const SOUP_GROWTH: u64 = 8;
/// A macrocell that stands for more blocks than this starts on HashLife, without being expanded.
const MANY_BLOCKS: u64 = 4096;

struct Auto {
    running: Running,
    used: Vec<&'static str>,
    rule: Rule,
    generation: Count,
    options: Options,
    /// A soup gets no trial until it reaches this generation, or outgrows so many bytes.
    settling: Option<(Count, u64)>,
    /// There is no trial until `tiles` has had this much time.
    next_trial: f64,
    time_on_tiles: f64,
    /// The blocks when they were last counted, or infinity if `tiles` cannot hold them.
    blocks: f64,
    /// The generation at which a backend last reached a limit. If both do there, the run ends.
    failed_at: Option<Count>,
    /// The generations that will follow the current call.
    planned: f64,
}

pub(super) const BACKEND: Backend = Backend {
    name: "auto",
    description: "the default: the fastest of the tuned backends",
    capabilities: Capabilities {
        delegates_to: &["tiles", "hashlife", "gpu"],
        ..Capabilities::PARALLEL
    },
    can_run: |_| true,
    build,
};

fn build(universe: &Universe, options: &Options) -> Result<Box<dyn Stepper>> {
    #[cfg(feature = "gpu")]
    if super::gpu::Gpu::check_rule(&universe.rule).is_ok() {
        return Ok(Box::new(offload::Offload::new(universe, options)?));
    }
    let Universe { cells, rule, generation } = universe.clone();
    let outline = cells.outline().ok();
    let is_large = outline.is_none_or(|outline| outline.blocks > MANY_BLOCKS);
    let is_soup = outline.is_some_and(|outline| outline.population / 512 > outline.blocks);
    let tiles = || Tiles::new(&*cells, &rule, &generation, options).map(Box::new);
    let hashlife = || HashLife::new(&*cells, &rule, &generation, options).map(Box::new);
    let running = if HashLife::can_run(&rule) && is_large && cells.as_quadtree().is_some() {
        Running::HashLife(hashlife()?)
    } else {
        let otherwise = |error| hashlife().map(Running::HashLife).map_err(|_| error);
        tiles().map(Running::Tiles).or_else(otherwise)?
    };
    Ok(Box::new(Auto {
        used: vec![running.name()],
        settling: is_soup.then(|| {
            (&generation + &SOUP_LIFETIME.into(), SOUP_GROWTH * running.cells().bytes_held())
        }),
        running,
        next_trial: 0.0,
        rule,
        generation,
        options: *options,
        time_on_tiles: 0.0,
        failed_at: None,
        planned: 0.0,
        blocks: outline.map_or(f64::INFINITY, |outline| outline.blocks as f64),
    }))
}

impl Auto {
    /// Takes some of `left` generations, or changes backend, or both.
    fn stride(&mut self, left: &Count, control: &Control) -> Result<Count> {
        let start = self.generation.clone();
        if let Err(error) = self.try_stride(left, control) {
            // The other backend may need less memory, or have further coordinates.
            let is_too_far_for_tiles = self.running.name() == "hashlife" && left.0.bits() > 32;
            if is_too_far_for_tiles || self.failed_at.replace(start.clone()) == Some(start.clone())
            {
                return Err(error);
            }
            self.blocks = f64::INFINITY;
            self.change_to(self.other().map_err(|_| error)?);
        }
        Ok(Count(&self.generation.0 - start.0))
    }

    fn try_stride(&mut self, left: &Count, control: &Control) -> Result<()> {
        match (&mut self.running, left.to_u64()) {
            (Running::Tiles(tiles), Some(most)) => {
                let (taken, seconds) = run_a_moment(tiles, most)?;
                self.generation += &taken.into();
                self.time_on_tiles += seconds;
                self.consider_trial(&(most - taken).into(), seconds / taken as f64, control);
            }
            (Running::Tiles(_), None) => self.change_to(self.other()?),
            (Running::HashLife(hashlife), _) => {
                let leap = 2_f64.powi(hashlife.power_of_next_leap(left) as i32);
                let generations = leap.max(TRIAL_SHARE * left.to_f64());
                let on_tiles = self.blocks * (COPYING_A_BLOCK + generations * STEPPING_A_BLOCK);
                let taken = hashlife.stride(left, &within(control, on_tiles.max(10.0 * MOMENT)))?;
                self.generation += &taken;
                if taken == 0 && !control.should_stop() {
                    self.consider_handing_back();
                }
            }
        }
        Ok(())
    }

    /// `pace` is what `tiles` has just needed for a generation.
    fn consider_trial(&mut self, left: &Count, pace: f64, control: &Control) {
        /// A tile covers about a block.
        const BYTES_PER_TILE: f64 = 1000.0;
        let longest = FIRST_TRIAL.max(TRIAL_SHARE * self.time_on_tiles);
        let foreseen = left.to_f64() + self.planned.min(MOST_CALLS * left.to_f64());
        let allowed = (TRIAL_SHARE * pace * foreseen).min(longest);
        let blocks = self.bytes_held() as f64 / BYTES_PER_TILE;
        let is_settling = (self.settling.as_ref())
            .is_some_and(|(end, bytes)| self.generation < *end && self.bytes_held() <= *bytes);
        let is_due = !is_settling && self.time_on_tiles >= self.next_trial;
        if !is_due || allowed < MOMENT + 2.0 * blocks * COPYING_A_BLOCK {
            return;
        }
        let (start, control) = (Instant::now(), within(control, allowed));
        // Whatever goes wrong in a trial, `tiles` is still there to go on.
        if let Ok(Running::HashLife(mut hashlife)) = self.other()
            && let Some(taken) = outpace(&mut hashlife, left, pace, &control)
        {
            self.generation += &taken;
            self.blocks = blocks;
            self.change_to(Running::HashLife(hashlife));
        }
        self.next_trial = self.time_on_tiles + start.elapsed().as_secs_f64() / TRIAL_SHARE;
    }

    /// A leap has taken longer than `tiles` would have, unless the pattern has grown meanwhile.
    fn consider_handing_back(&mut self) {
        let blocks = self.outline().map_or(f64::INFINITY, |outline| outline.blocks as f64);
        if blocks > 2.0 * std::mem::replace(&mut self.blocks, blocks) {
            return;
        }
        self.next_trial = 2.0 * self.time_on_tiles + FIRST_TRIAL;
        match self.other() {
            Ok(tiles) => self.change_to(tiles),
            Err(_) => self.blocks = f64::INFINITY,
        }
    }

    fn other(&self) -> Result<Running> {
        self.running.other(&self.rule, &self.generation, &self.options)
    }

    /// The backend that is dropped leaves its memory to the other.
    fn change_to(&mut self, running: Running) {
        self.running = running;
        self.used.push(self.running.name());
        self.running.set_memory(self.options.memory);
    }
}

impl Stepper for Auto {
    fn advance(&mut self, generations: &Count, control: &Control) -> Result<Count> {
        if let (Running::Tiles(tiles), false) = (&mut self.running, HashLife::can_run(&self.rule)) {
            return tiles.advance(generations, control);
        }
        let done = in_pool_if_long(generations, || {
            advance_by_leaps(generations, control, |left| self.stride(left, control))
        });
        match &mut self.running {
            Running::Tiles(_) => done,
            Running::HashLife(hashlife) => hashlife.rest_after(done),
        }
    }

    fn plan_ahead(&mut self, generations: &Count) {
        self.planned = generations.to_f64();
    }

    fn backends_used(&self) -> &[&'static str] {
        &self.used
    }
}

impl Cells for Auto {
    fn blocks(&self, area: Area, visit: &mut Visit<'_>) -> Result<()> {
        self.running.cells().blocks(area, visit)
    }

    fn population(&self) -> Result<Count> {
        self.running.cells().population()
    }

    fn summary(&self) -> Result<Summary> {
        self.running.cells().summary()
    }

    fn outline(&self) -> Result<Outline> {
        self.running.cells().outline()
    }

    fn density(&self, area: Area, scale: u32) -> Result<Density> {
        self.running.cells().density(area, scale)
    }

    fn bytes_held(&self) -> u64 {
        self.running.cells().bytes_held()
    }

    fn as_quadtree(&self) -> Option<&Quadtree> {
        self.running.cells().as_quadtree()
    }
}

//! `auto`: starts on `tiles`, and changes backend whenever another proves faster.
//!
//! The time that `tiles` needs for the rest of a run is easy to estimate from its recent pace. Its
//! *alternative* is `hashlife` on the unbounded plane, and `gpu` on a box or a torus. HashLife may
//! be a thousand times faster or twenty times slower, and only running it can tell. So the
//! alternative gets a *trial* on a copy of the cells, for up to a fifth of the estimated time, and
//! takes over as soon as it is clearly faster. `docs/backends.md` lists the steps.
//!
//! All times in this file are in seconds. A *pace* is the time for one generation.

use std::time::{Duration, Instant};

#[cfg(feature = "gpu")]
use super::gpu::{self, Gpu};
use super::hashlife::HashLife;
use super::tiles::Tiles;
use super::{Backend, Options, Storage, advance_by_leaps, in_pool_if_long};
use crate::common::capabilities::Capabilities;
use crate::life::{WrapsCells, count_singly};
use crate::{Cells, Control, Count, Result, Rule, Stepper, Universe};

pub(super) const BACKEND: Backend = Backend {
    name: "auto",
    description: "the default: the fastest of the tuned backends",
    capabilities: Capabilities {
        delegates_to: &["tiles", "hashlife", "gpu"],
        ..Capabilities::PARALLEL
    },
    storage: Storage::Quadtree,
    can_run: |_| true,
    build: |universe, options| Ok(Box::new(Auto::new(universe, options)?)),
};

/// The pace of `tiles` is measured over this long. No trial is shorter.
const SAMPLE_TIME: f64 = 1e-3;
/// The time that `tiles` needs for one generation of a busy block of 64 x 64 cells. It may be wrong
/// by a small factor without harm.
const BLOCK_STEP_TIME: f64 = 10e-9;
/// The time to copy a block from one backend to another. It too is only a rough figure.
const BLOCK_COPY_TIME: f64 = 2e-6;
/// A trial lasts at most this fraction of the time that `tiles` would need.
const TRIAL_FRACTION: f64 = 0.2;
/// The longest first trial. Later trials grow with the time that has been spent on `tiles`.
const FIRST_TRIAL: f64 = 1.0;
/// When a run is split into calls, as by a soak's samples, the estimate covers at most this many
/// more calls.
const MAX_CALLS_AHEAD: f64 = 32.0;
/// Chaos is HashLife's worst case, so a soup stays on `tiles` for this many generations.
const SOUP_LIFETIME: u64 = 10_000;
/// A soup whose memory grows by this factor is not settling, and may have a trial sooner.
const SOUP_GROWTH: u64 = 8;
/// A macrocell file of more blocks than this starts on HashLife, without being expanded.
const MANY_BLOCKS: u64 = 4096;

/// The backend that holds the cells.
enum Running {
    Tiles(Box<Tiles>),
    HashLife(Box<HashLife>),
    #[cfg(feature = "gpu")]
    Gpu(Box<Gpu>),
}

impl Running {
    fn name(&self) -> &'static str {
        match self {
            Self::Tiles(_) => "tiles",
            Self::HashLife(_) => "hashlife",
            #[cfg(feature = "gpu")]
            Self::Gpu(_) => "gpu",
        }
    }

    fn cells(&self) -> &dyn Cells {
        match self {
            Self::Tiles(tiles) => &**tiles,
            Self::HashLife(hashlife) => &**hashlife,
            #[cfg(feature = "gpu")]
            Self::Gpu(gpu) => &**gpu,
        }
    }

    /// Takes up to `most` generations in one stride or leap, and returns how many it took.
    fn stride(&mut self, most: &Count, control: &Control) -> Result<Count> {
        let clamped = most.to_u64().unwrap_or(u64::MAX);
        match self {
            Self::Tiles(tiles) => tiles.stride(clamped, control).map(Count::from),
            Self::HashLife(hashlife) => hashlife.leap(most, control),
            #[cfg(feature = "gpu")]
            Self::Gpu(gpu) => gpu.stride(clamped).map(Count::from),
        }
    }
}

/// A backend that may be faster than `tiles`.
#[derive(Clone, Copy)]
struct Alternative {
    /// The time that it needs to start, however few the cells are.
    startup_time: f64,
    /// After a trial, the next one waits for this many times as long as that trial took.
    retry_factor: f64,
    /// Starts it from a copy of the cells.
    start: fn(&dyn Cells, &Rule, &Count, &Options) -> Result<Running>,
}

impl Alternative {
    const HASHLIFE: Self = Self {
        startup_time: 0.0,
        retry_factor: 1.0 / TRIAL_FRACTION,
        start: |cells, rule, generation, options| {
            Ok(Running::HashLife(HashLife::new(cells, rule, generation, options)?.into()))
        },
    };

    #[cfg(feature = "gpu")]
    const GPU: Self = Self {
        // A guess at starting the driver and compiling the shaders.
        startup_time: 0.5,
        // A second trial can only end differently if the pattern has spread meanwhile.
        retry_factor: 50.0,
        start: |cells, rule, generation, options| {
            if gpu::device().is_none_or(|device| device.is_software()) {
                return Err(crate::Error::unsupported("there is no real GPU"));
            }
            Ok(Running::Gpu(Gpu::new(cells, rule, generation, options)?.into()))
        },
    };

    fn for_rule(rule: &Rule) -> Option<Self> {
        #[cfg(feature = "gpu")]
        if Gpu::check_rule(rule).is_ok() {
            return Some(Self::GPU);
        }
        HashLife::can_run(rule).then_some(Self::HASHLIFE)
    }
}

struct Auto {
    running: Running,
    alternative: Option<Alternative>,
    used: Vec<&'static str>,
    rule: Rule,
    generation: Count,
    options: Options,
    /// A soup gets no trial until it reaches this generation, or outgrows this many bytes.
    settling: Option<(Count, u64)>,
    time_on_tiles: f64,
    /// There is no trial until `time_on_tiles` reaches this value.
    next_trial: f64,
    /// The number of blocks at the last count, or infinity if `tiles` cannot hold them.
    blocks: f64,
    /// The generation at which a backend last failed. If both fail there, the run ends.
    failed_at: Option<Count>,
    /// The generations that will follow the current call.
    planned: f64,
}

impl Auto {
    fn new(Universe { cells, rule, generation }: &Universe, options: &Options) -> Result<Self> {
        let (outline, is_plane) = (cells.outline().ok(), HashLife::can_run(rule));
        let is_large = outline.is_none_or(|outline| outline.blocks > MANY_BLOCKS);
        // In a soup, over an eighth of a block's cells are alive.
        let is_soup = outline.is_some_and(|outline| outline.population / 512 > outline.blocks);
        let hashlife = || (Alternative::HASHLIFE.start)(&**cells, rule, generation, options);
        let running = if is_plane && is_large && cells.as_quadtree().is_some() {
            hashlife()?
        } else {
            match Tiles::new(&**cells, rule, generation, options) {
                Ok(tiles) => Running::Tiles(tiles.into()),
                Err(error) => hashlife().map_err(|_| error)?,
            }
        };
        Ok(Self {
            alternative: Alternative::for_rule(rule),
            used: vec![running.name()],
            rule: rule.clone(),
            generation: generation.clone(),
            options: *options,
            settling: (is_plane && is_soup).then(|| {
                (generation + &SOUP_LIFETIME.into(), SOUP_GROWTH * running.cells().bytes_held())
            }),
            running,
            time_on_tiles: 0.0,
            next_trial: 0.0,
            blocks: outline.map_or(f64::INFINITY, |outline| outline.blocks as f64),
            failed_at: None,
            planned: 0.0,
        })
    }

    /// Takes some of `left` generations, or changes backend, or both.
    fn stride(&mut self, left: &Count, control: &Control) -> Result<Count> {
        let start = self.generation.clone();
        if let Err(error) = self.try_stride(left, control) {
            // On the plane, the other backend may need less memory, or have larger coordinates.
            let is_too_far_for_tiles =
                matches!(self.running, Running::HashLife(_)) && left.0.bits() > 32;
            let have_both_failed = self.failed_at.as_ref() == Some(&start);
            if !HashLife::can_run(&self.rule) || is_too_far_for_tiles || have_both_failed {
                return Err(error);
            }
            (self.failed_at, self.blocks) = (Some(start.clone()), f64::INFINITY);
            self.change_to(self.start_other().map_err(|_| error)?);
        }
        Ok(Count(&self.generation.0 - start.0))
    }

    fn try_stride(&mut self, left: &Count, control: &Control) -> Result<()> {
        match (&mut self.running, left.to_u64()) {
            (Running::Tiles(tiles), Some(most)) => {
                let (taken, seconds) = run_for_sample_time(tiles, most, control)?;
                self.generation += &taken.into();
                self.time_on_tiles += seconds;
                self.consider_trial(&(most - taken).into(), seconds / taken as f64, control);
            }
            (Running::Tiles(_), None) => self.change_to(self.start_other()?),
            (Running::HashLife(hashlife), _) => {
                let leap = 2_f64.powi(hashlife.power_of_next_leap(left) as i32);
                let generations = leap.max(TRIAL_FRACTION * left.to_f64());
                let on_tiles = self.blocks * (BLOCK_COPY_TIME + generations * BLOCK_STEP_TIME);
                let allowed = on_tiles.max(10.0 * SAMPLE_TIME);
                let taken = hashlife.leap(left, &within(control, allowed))?;
                self.generation += &taken;
                if taken == 0 && !control.should_stop() {
                    self.consider_returning_to_tiles();
                }
            }
            // A GPU's pace does not depend on the pattern, so it never falls behind.
            #[cfg(feature = "gpu")]
            (Running::Gpu(_), _) => self.generation += &self.running.stride(left, control)?,
        }
        Ok(())
    }

    /// Gives the alternative a trial if one is due. `pace` is that of `tiles`, just now.
    fn consider_trial(&mut self, left: &Count, pace: f64, control: &Control) {
        /// A tile covers about one block.
        const BYTES_PER_TILE: f64 = 1000.0;
        let Some(Alternative { startup_time, retry_factor, .. }) = self.alternative else { return };
        let longest = FIRST_TRIAL.max(TRIAL_FRACTION * self.time_on_tiles);
        let expected = left.to_f64() + self.planned.min(MAX_CALLS_AHEAD * left.to_f64());
        let allowed = (TRIAL_FRACTION * pace * expected).min(longest);
        let blocks = self.bytes_held() as f64 / BYTES_PER_TILE;
        let is_settling = (self.settling.as_ref())
            .is_some_and(|(end, bytes)| self.generation < *end && self.bytes_held() <= *bytes);
        let is_due = !is_settling && self.time_on_tiles >= self.next_trial;
        if !is_due || allowed < startup_time + SAMPLE_TIME + 2.0 * blocks * BLOCK_COPY_TIME {
            return;
        }
        let (start, control) = (Instant::now(), within(control, allowed));
        // Errors are ignored, because `tiles` is still there to go on.
        if let Ok(mut other) = self.start_other()
            && let Some(taken) = run_trial(&mut other, left, pace, &control)
        {
            self.generation += &taken;
            self.blocks = blocks;
            self.change_to(other);
        }
        self.next_trial = self.time_on_tiles + start.elapsed().as_secs_f64() * retry_factor;
    }

    /// Called when a leap has taken longer than `tiles` was estimated to need. If the pattern has
    /// more than doubled since that estimate, HashLife gets another try under a new one.
    fn consider_returning_to_tiles(&mut self) {
        let blocks = self.outline().map_or(f64::INFINITY, |outline| outline.blocks as f64);
        if blocks > 2.0 * std::mem::replace(&mut self.blocks, blocks) {
            return;
        }
        self.next_trial = 2.0 * self.time_on_tiles + FIRST_TRIAL;
        match self.start_other() {
            Ok(tiles) => self.change_to(tiles),
            Err(_) => self.blocks = f64::INFINITY,
        }
    }

    /// Starts the backend that is not running, from a copy of the cells.
    fn start_other(&self) -> Result<Running> {
        let Self { running, rule, generation, options, .. } = self;
        match (running, self.alternative) {
            (Running::Tiles(tiles), Some(other)) => {
                (other.start)(&**tiles, rule, generation, options)
            }
            _ => Ok(Running::Tiles(Tiles::new(running.cells(), rule, generation, options)?.into())),
        }
    }

    /// Drops the running backend, and gives all of the memory to the new one.
    fn change_to(&mut self, running: Running) {
        self.running = running;
        self.used.push(self.running.name());
        match &mut self.running {
            Running::Tiles(tiles) => tiles.set_memory(self.options.memory),
            Running::HashLife(hashlife) => hashlife.set_memory(self.options.memory),
            #[cfg(feature = "gpu")]
            Running::Gpu(_) => {}
        }
    }
}

fn within(control: &Control, seconds: f64) -> Control {
    control.with_time_limit(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}

/// Returns the number of generations taken, which is at least one, and the time that they took.
fn run_for_sample_time(tiles: &mut Tiles, most: u64, control: &Control) -> Result<(u64, f64)> {
    let start = Instant::now();
    let mut taken = tiles.stride(most, control)?;
    while taken < most && start.elapsed().as_secs_f64() < SAMPLE_TIME {
        // The next call meets the same error, after these generations have been counted.
        let Ok(more) = tiles.stride(most - taken, control) else { break };
        taken += more;
    }
    Ok((taken, start.elapsed().as_secs_f64()))
}

/// Runs `other` until it has taken `left` generations or clearly beats `pace`, and returns how many
/// it took. Returns `None` if it fails or `control` stops it first.
fn run_trial(other: &mut Running, left: &Count, pace: f64, control: &Control) -> Option<Count> {
    let mut taken = Count::ZERO;
    while taken < *left && !control.should_stop() {
        let start = Instant::now();
        let stride = other.stride(&Count(&left.0 - &taken.0), control).ok()?;
        taken += &stride;
        let on_tiles = pace * stride.to_f64();
        if on_tiles > SAMPLE_TIME && on_tiles > 1.5 * start.elapsed().as_secs_f64() {
            return Some(taken);
        }
    }
    (taken == *left).then_some(taken)
}

impl Stepper for Auto {
    fn advance(&mut self, generations: &Count, control: &Control) -> Result<Count> {
        // Only HashLife takes 2^63 generations or more. The others refuse them in their `advance`.
        let is_refused = generations.0.bits() > 63 && !HashLife::can_run(&self.rule);
        match &mut self.running {
            Running::Tiles(tiles) if is_refused || self.alternative.is_none() => {
                return tiles.advance(generations, control);
            }
            #[cfg(feature = "gpu")]
            Running::Gpu(gpu) if is_refused => return gpu.advance(generations, control),
            _ => {}
        }
        let done = in_pool_if_long(generations, || {
            advance_by_leaps(generations, control, |left| self.stride(left, control))
        });
        match &mut self.running {
            Running::HashLife(hashlife) => hashlife.finish_call(done),
            _ => done,
        }
    }

    /// Only `tiles` is fast at single generations, so there are no trials here.
    fn advance_counting(
        &mut self,
        generations: u64,
        populations: &mut Vec<u64>,
        control: &Control,
    ) -> Result<u64> {
        let mut done = 0;
        if let Running::Tiles(tiles) = &mut self.running {
            let before = populations.len();
            let outcome = tiles.advance_counting(generations, populations, control);
            done = (populations.len() - before) as u64;
            self.generation += &done.into();
            if outcome.is_ok() {
                return outcome;
            }
        }
        // After an error, `advance` tries the other backend.
        let rest = count_singly(self, generations - done, populations, control);
        Ok(done + rest.map_err(|error| error.after_earlier_calls(&done.into()))?)
    }

    fn plan_ahead(&mut self, generations: &Count) {
        self.planned = generations.to_f64();
    }

    fn backends_used(&self) -> &[&'static str] {
        &self.used
    }
}

impl WrapsCells for Auto {
    fn inner(&self) -> &dyn Cells {
        self.running.cells()
    }
}

#[cfg(all(test, feature = "gpu"))]
mod tests {
    use rstest::rstest;

    use super::*;
    use crate::backends::dense;
    use crate::{MemoryLimit, Soup};

    /// Takes the software adapter for a real GPU.
    const ANY_ADAPTER: Alternative = Alternative {
        start: |cells, rule, generation, options| {
            Ok(Running::Gpu(Gpu::new(cells, rule, generation, options)?.into()))
        },
        ..Alternative::GPU
    };
    const NO_ADAPTER: Alternative =
        Alternative { start: |_, _, _, _| Err(crate::Error::unsupported("none")), ..ANY_ADAPTER };
    const NEVER_STARTED: Alternative =
        Alternative { start: |_, _, _, _| panic!("the driver was started"), ..ANY_ADAPTER };
    const AMPLE: u64 = 1 << 30;

    /// The times of `tiles` are made up, so that the clock decides nothing. The rule alternates.
    #[rstest]
    #[case::slow_tiles(ANY_ADAPTER, 101, 1e6, AMPLE, true)]
    #[case::software(Alternative::GPU, 101, 1e6, AMPLE, !gpu::device().unwrap().is_software())]
    #[case::no_adapter(NO_ADAPTER, 101, 1e6, AMPLE, false)]
    #[case::fast_tiles(ANY_ADAPTER, 1 << 60, 1e-15, AMPLE, false)]
    #[case::no_room_for_a_copy(ANY_ADAPTER, 101, 1e6, 1, false)]
    #[case::short_run(NEVER_STARTED, 101, 1e-3, AMPLE, false)]
    #[case::short_call(NEVER_STARTED, 1, 1.0, AMPLE, false)]
    fn auto_moves_only_to_a_real_gpu_that_is_faster(
        #[case] alternative: Alternative,
        #[case] left: u64,
        #[case] pace: f64,
        #[case] memory: u64,
        #[case] moves: bool,
    ) {
        let rule: Rule = "B026/S13:T150,70".parse().unwrap();
        let start = Universe::new(Soup::new(rule.topology().area(), 0.4, 0).unwrap(), rule);
        let mut auto = Auto::new(&start, &Options::default()).unwrap();
        auto.step(3).unwrap();
        (auto.alternative, auto.time_on_tiles) = (Some(alternative), pace);
        auto.options.memory = MemoryLimit::new(memory);
        auto.consider_trial(&left.into(), pace, &Control::new());
        auto.step(20).unwrap();
        assert_eq!(auto.backends_used().last(), Some(if moves { &"gpu" } else { &"tiles" }));

        let mut dense = (dense::BACKEND.build)(&start, &Options::default()).unwrap();
        dense.step(auto.generation.to_u64().unwrap()).unwrap();
        assert_eq!(auto.summary().unwrap(), dense.summary().unwrap());
    }
}

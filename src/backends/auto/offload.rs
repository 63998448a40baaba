//! Chooses between `tiles` and `gpu`, for a box or a torus.
//!
//! Starting a driver and copying the cells takes longer than most runs, so `tiles` goes first. Once
//! it is clear that a run is long, a real GPU gets a short trial, and keeps the work if it is faster.

use std::time::Instant;

use super::timing::run_a_moment;
use super::{COPYING_A_BLOCK, TRIAL_SHARE};
use crate::backends::gpu::{self, Gpu};
use crate::backends::tiles::Tiles;
use crate::backends::{Device, Options, in_pool_if_long};
use crate::common::error::Result;
use crate::life::{
    Area, Cells, Control, Count, Density, Rule, Stepper, Universe, Visit, advance_by_strides,
};

/// A guess at starting the driver and compiling the shaders.
const STARTING_A_GPU: f64 = 0.5;
/// The pace of the GPU is taken over this long.
const TRIAL: f64 = 0.05;
/// A call shorter than this is mostly a wait for the GPU to answer.
const LONG_CALL: u64 = 64;

enum Running {
    Tiles(Box<Tiles>),
    Gpu(Box<Gpu>),
}

pub struct Offload {
    running: Running,
    rule: Rule,
    generation: Count,
    options: Options,
    time_on_tiles: f64,
    /// There is no trial until `tiles` needs longer than this for a generation.
    pace_for_trial: f64,
    find_device: fn() -> Option<Device>,
}

impl Offload {
    pub fn new(Universe { cells, rule, generation }: &Universe, options: &Options) -> Result<Self> {
        Ok(Self {
            running: Running::Tiles(Tiles::new(&**cells, rule, generation, options)?.into()),
            rule: rule.clone(),
            generation: generation.clone(),
            options: options.with_memory(options.memory.less(cells.bytes_held())),
            time_on_tiles: 0.0,
            pace_for_trial: 0.0,
            find_device: gpu::device,
        })
    }

    fn stride(&mut self, most: u64, control: &Control) -> Result<u64> {
        let tiles = match &mut self.running {
            Running::Gpu(gpu) => return gpu.stride(most),
            Running::Tiles(tiles) => tiles,
        };
        let (taken, seconds) = run_a_moment(tiles, most)?;
        self.generation += &taken.into();
        self.time_on_tiles += seconds;
        Ok(taken + self.consider_trial(most - taken, seconds / taken as f64, control))
    }

    /// `pace` is what `tiles` has just needed for a generation. Returns the generations taken.
    fn consider_trial(&mut self, left: u64, pace: f64, control: &Control) -> u64 {
        let blocks = self.rule.topology().area().volume() as f64 / 4096.0;
        // A run that comes in many calls is likely to go on for as long again.
        let foreseen = self.time_on_tiles.max(pace * left as f64);
        let is_worthwhile = TRIAL_SHARE * foreseen > STARTING_A_GPU + blocks * COPYING_A_BLOCK;
        if !is_worthwhile
            || left < LONG_CALL
            || pace <= self.pace_for_trial
            || control.should_stop()
        {
            return 0;
        }
        self.pace_for_trial = f64::INFINITY;
        if (self.find_device)().is_none_or(|device| device.is_software()) {
            return 0;
        }
        // Whatever goes wrong in a trial, `tiles` is still there to go on.
        match self.trial(left) {
            Ok((gpu, taken, gpu_pace)) if gpu_pace < pace => {
                self.running = Running::Gpu(gpu.into());
                return taken;
            }
            // A small pattern may yet fill the grid.
            Ok((.., gpu_pace)) => self.pace_for_trial = 2.0 * gpu_pace,
            Err(_) => {}
        }
        0
    }

    /// A copy on the GPU, the generations that it has taken, and its time for one of them. That is
    /// the best of its strides, because some of them have a shader to compile.
    fn trial(&self, most: u64) -> Result<(Gpu, u64, f64)> {
        let mut gpu = Gpu::new(self.cells(), &self.rule, &self.generation, &self.options)?;
        let mut taken = gpu.stride(most / 2)?;
        let (mut spent, mut pace) = (0.0, f64::INFINITY);
        while taken < most && spent < TRIAL {
            let start = Instant::now();
            let stride = gpu.stride(most - taken)?;
            let seconds = start.elapsed().as_secs_f64();
            (taken, spent) = (taken + stride, spent + seconds);
            pace = pace.min(seconds / stride as f64);
        }
        Ok((gpu, taken, pace))
    }

    fn cells(&self) -> &dyn Cells {
        match &self.running {
            Running::Tiles(tiles) => &**tiles,
            Running::Gpu(gpu) => &**gpu,
        }
    }
}

impl Stepper for Offload {
    fn advance(&mut self, generations: &Count, control: &Control) -> Result<Count> {
        in_pool_if_long(generations, || {
            advance_by_strides(generations, control, |most| self.stride(most, control))
        })
    }

    fn backends_used(&self) -> &[&'static str] {
        match self.running {
            Running::Tiles(_) => &["tiles"],
            Running::Gpu(_) => &["tiles", "gpu"],
        }
    }
}

impl Cells for Offload {
    fn blocks(&self, area: Area, visit: &mut Visit<'_>) -> Result<()> {
        self.cells().blocks(area, visit)
    }

    fn population(&self) -> Result<Count> {
        self.cells().population()
    }

    fn summary(&self) -> Result<crate::Summary> {
        self.cells().summary()
    }

    fn density(&self, area: Area, scale: u32) -> Result<Density> {
        self.cells().density(area, scale)
    }

    fn bytes_held(&self) -> u64 {
        self.cells().bytes_held()
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;
    use crate::{Backend, MemoryLimit, Soup};

    const REAL: fn() -> Option<Device> =
        || Some(Device { name: "real".into(), is_software: false });
    const SOFTWARE: fn() -> Option<Device> = || REAL().map(|it| Device { is_software: true, ..it });
    const NEVER_SOUGHT: fn() -> Option<Device> = || panic!("the driver was started");
    const AMPLE: u64 = 1 << 30;

    /// The pace of `tiles` is made up, so that the clock decides nothing. The rule alternates.
    #[rstest]
    #[case::slow_tiles(REAL, 101, 1e6, AMPLE, "gpu")]
    #[case::software(SOFTWARE, 101, 1e6, AMPLE, "tiles")]
    #[case::no_adapter(|| None, 101, 1e6, AMPLE, "tiles")]
    #[case::fast_tiles(REAL, 1 << 60, 1e-15, AMPLE, "tiles")]
    #[case::no_room_for_a_copy(REAL, 101, 1e6, 1, "tiles")]
    #[case::short_run(NEVER_SOUGHT, 101, 1e-3, AMPLE, "tiles")]
    #[case::short_call(NEVER_SOUGHT, 1, 1e6, AMPLE, "tiles")]
    fn auto_moves_only_to_a_real_gpu_that_is_faster(
        #[case] find_device: fn() -> Option<Device>,
        #[case] left: u64,
        #[case] pace: f64,
        #[case] memory: u64,
        #[case] expected: &str,
    ) {
        let rule: Rule = "B026/S13:T150,70".parse().unwrap();
        let start = Universe::new(Soup::new(rule.topology().area(), 0.4, 0).unwrap(), rule);
        let mut auto =
            Offload { find_device, ..Offload::new(&start, &Options::default()).unwrap() };
        auto.options.memory = MemoryLimit::new(memory);
        auto.step(3).unwrap();
        let taken = auto.consider_trial(left, pace, &Control::new());
        auto.step(20).unwrap();
        assert_eq!(auto.backends_used().last(), Some(&expected));

        let mut dense =
            "dense".parse::<Backend>().unwrap().build(&start, &Options::default()).unwrap();
        dense.step(3 + taken + 20).unwrap();
        assert_eq!(auto.summary().unwrap(), dense.summary().unwrap());
    }
}

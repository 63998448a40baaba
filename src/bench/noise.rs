//! How fast the machine was while we measured, and how much of it other processes took.

use std::fs;
use std::hint::black_box;
use std::ops::Add;
use std::time::Instant;

/// The seconds that a fixed loop takes, which is about a millisecond. It keeps the arithmetic units
/// busy, as the engines do, so it slows down with them when a core is shared or its clock is
/// lowered.
///
/// Stored results are compared by this time, so the loop must never change.
pub fn time_control_loop() -> f64 {
    let (mut words, start) = ([0x9e37_79b9_7f4a_7c15_u64; 2048], Instant::now());
    for round in 0..600 {
        for word in black_box(&mut words) {
            *word = (*word ^ *word >> 7 ^ *word << 9).wrapping_add(round);
        }
    }
    start.elapsed().as_secs_f64()
}

/// Processor time in the clock ticks of `/proc/stat`, added up over the cores that this process may
/// use. It is zero except on Linux.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Ticks {
    all: i64,
    /// The ticks that other processes used, or that a hypervisor withheld.
    foreign: i64,
}

impl Ticks {
    pub fn now() -> Self {
        let read = |path| fs::read_to_string(path).unwrap_or_default();
        Self::parse(&read("/proc/stat"), &read("/proc/self/stat"), may_use()).unwrap_or_default()
    }

    fn parse(machine: &str, process: &str, may_use: impl Fn(usize) -> bool) -> Option<Self> {
        fn numbers(line: &str, skipped: usize, count: usize) -> Option<Vec<i64>> {
            line.split_whitespace()
                .skip(skipped)
                .take(count)
                .map(|word| word.parse().ok())
                .collect()
        }
        let core = |line: &str| line.strip_prefix("cpu")?.split(' ').next()?.parse().ok();
        let (mut all, mut idle) = (0, 0);
        for line in machine.lines().filter(|line| core(line).is_some_and(&may_use)) {
            // The columns are user, nice, system, idle, iowait, irq, softirq and steal.
            let states = numbers(line, 1, 8)?;
            all += states.iter().sum::<i64>();
            idle += states.get(3)? + states.get(4)?;
        }
        // User and system time, of this process and of the children that it has waited for.
        let own = numbers(process.rsplit_once(')')?.1, 11, 4)?.iter().sum::<i64>();
        Some(Self { all, foreign: all - idle - own })
    }

    pub fn since(self, start: Self) -> Self {
        Self { all: self.all - start.all, foreign: self.foreign - start.foreign }
    }

    /// The share of the ticks that other work took, or `None` if there were fewer than 100.
    pub fn foreign_share(self) -> Option<f64> {
        (self.all >= 100).then(|| self.foreign as f64 / self.all as f64)
    }
}

/// Tells whether this process may run on a core. It asks about the main thread, because a thread
/// of a pool is pinned to only some of the cores.
#[cfg(target_os = "linux")]
fn may_use() -> impl Fn(usize) -> bool {
    use rustix::thread::{CpuSet, Pid, sched_getaffinity};

    let cores = sched_getaffinity(Pid::from_raw(std::process::id() as i32));
    move |core| cores.as_ref().map_or(true, |cores| core < CpuSet::MAX_CPU && cores.is_set(core))
}

#[cfg(not(target_os = "linux"))]
fn may_use() -> impl Fn(usize) -> bool {
    |_| true
}

impl Add for Ticks {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { all: self.all + other.all, foreign: self.foreign + other.foreign }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn our_own_time_idle_time_and_other_cores_are_not_noise() {
        let machine = "cpu  1400 0 100 440 10 0 0 50 0 0\ncpu0 1000 0 0 0 0 0 0 0 0 0\n\
                       cpu1 400 0 100 440 10 0 0 50 0 0\nintr 5";
        let process = "7 (a (b) c) R 1 7 7 0 -1 4194304 90 0 0 0 100 20 150 30 20 0 1";
        let share = |first| Ticks::parse(machine, process, |core| core >= first)?.foreign_share();
        assert_eq!([1, 0].map(share), [Some(0.25), Some(0.625)]);
    }
}

//! How much of the machine other processes took while we measured.

use std::fs;
use std::ops::Add;

/// Processor time in the kernel's ticks, over all cores. It stays zero except on Linux.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Ticks {
    all: i64,
    /// Of other processes, and what a hypervisor withheld.
    foreign: i64,
}

impl Ticks {
    pub fn now() -> Self {
        let read = |path| fs::read_to_string(path).unwrap_or_default();
        Self::parse(&read("/proc/stat"), &read("/proc/self/stat")).unwrap_or_default()
    }

    fn parse(machine: &str, process: &str) -> Option<Self> {
        fn numbers(line: &str, skipped: usize, count: usize) -> Option<Vec<i64>> {
            line.split_whitespace()
                .skip(skipped)
                .take(count)
                .map(|word| word.parse().ok())
                .collect()
        }
        // User, nice, system, idle, waiting for disks, two kinds of interrupt, and stolen.
        let states = numbers(machine, 1, 8)?;
        let (all, idle) = (states.iter().sum::<i64>(), states.get(3)? + states.get(4)?);
        // User and system time, of this process and of the children that it has waited for.
        let own = numbers(process.rsplit_once(')')?.1, 11, 4)?.iter().sum::<i64>();
        Some(Self { all, foreign: all - idle - own })
    }

    pub fn since(self, start: Self) -> Self {
        Self { all: self.all - start.all, foreign: self.foreign - start.foreign }
    }

    /// `None` if there were too few ticks to tell.
    pub fn foreign_share(self) -> Option<f64> {
        (self.all >= 100).then(|| self.foreign as f64 / self.all as f64)
    }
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
    fn our_own_time_and_idle_time_are_not_noise() {
        let machine = "cpu  400 0 100 440 10 0 0 50 0 0\ncpu0 1 2 3";
        let process = "7 (a (b) c) R 1 7 7 0 -1 4194304 90 0 0 0 100 20 150 30 20 0 1";
        assert_eq!(Ticks::parse(machine, process).unwrap().foreign_share(), Some(0.25));
    }
}

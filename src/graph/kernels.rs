//! The registry: every kernel by name.

use std::fmt;
use std::str::FromStr;

use super::bellman_ford::{self, Auto, Classic, Kernel, Tarjan};
use super::{Arcs, BellmanFord, Bfs, bfs};
use crate::Simd;
use crate::error::{Error, Result, quoted};

/// The built-in breadth-first searches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BfsKernel {
    /// The textbook search.
    Queue,
    /// Bit-parallel on grids, and direction-optimising on other graphs.
    #[default]
    Parallel,
}

/// The built-in searches by weight.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BellmanFordKernel {
    /// The textbook algorithm.
    Classic,
    /// Scans only the vertices that have got nearer, on every thread.
    Parallel,
    /// One thread, with Tarjan's subtree disassembly.
    Tarjan,
    /// `Parallel` where paths have few arcs, and otherwise `Tarjan`.
    #[default]
    Auto,
}

impl BfsKernel {
    /// Every kernel, the reference first.
    pub const ALL: &[Self] = &[Self::Queue, Self::Parallel];

    /// A search that runs in the current rayon pool, with the widest instruction set.
    pub fn build<G: Arcs>(self) -> Box<dyn Bfs<G>> {
        self.build_unchecked(Simd::default())
    }

    /// A search with another instruction set, which matters only on grids.
    pub fn build_with_simd<G: Arcs>(self, simd: Simd) -> Result<Box<dyn Bfs<G>>> {
        simd.require().map(|()| self.build_unchecked(simd))
    }

    fn build_unchecked<G: Arcs>(self, simd: Simd) -> Box<dyn Bfs<G>> {
        match self {
            Self::Queue => Box::new(bfs::Queue::default()),
            Self::Parallel => Box::new(bfs::Parallel::new(simd)),
        }
    }

    /// The name, the description, and whether it uses threads.
    fn entry(self) -> (&'static str, &'static str, bool) {
        match self {
            Self::Queue => ("queue", "the textbook search, with a queue", false),
            Self::Parallel => {
                ("parallel", "bit-parallel on grids, direction-optimising on graphs", true)
            }
        }
    }
}

impl BellmanFordKernel {
    /// Every kernel, the reference first.
    pub const ALL: &[Self] = &[Self::Classic, Self::Parallel, Self::Tarjan, Self::Auto];

    /// A search that runs in the current rayon pool.
    pub fn build<G: Arcs>(self) -> Box<dyn BellmanFord<G>> {
        match self {
            Self::Classic => Box::new(Kernel(Classic::default())),
            Self::Parallel => Box::new(Kernel(bellman_ford::Parallel::default())),
            Self::Tarjan => Box::new(Kernel(Tarjan::default())),
            Self::Auto => Box::new(Kernel(Auto::default())),
        }
    }

    fn entry(self) -> (&'static str, &'static str, bool) {
        match self {
            Self::Classic => ("classic", "the textbook algorithm: every arc, every round", false),
            Self::Parallel => ("parallel", "only vertices that got nearer, on every thread", true),
            Self::Tarjan => ("tarjan", "skips vertices that are about to get nearer", false),
            Self::Auto => ("auto", "parallel where paths have few arcs, otherwise tarjan", true),
        }
    }
}

macro_rules! named {
    ($kernel:ty) => {
        impl $kernel {
            /// The name that `--kernel` takes.
            pub fn name(self) -> &'static str {
                self.entry().0
            }

            /// What it does, in a line.
            pub fn description(self) -> &'static str {
                self.entry().1
            }

            /// Whether more threads can make it faster.
            pub fn uses_threads(self) -> bool {
                self.entry().2
            }
        }

        impl FromStr for $kernel {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self> {
                by_name(Self::ALL, Self::name, text)
            }
        }

        impl fmt::Display for $kernel {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.name())
            }
        }
    };
}

named!(BfsKernel);
named!(BellmanFordKernel);

/// The one of `all` whose name is `text`, in either case.
pub(crate) fn by_name<T: Copy>(all: &[T], name: fn(T) -> &'static str, text: &str) -> Result<T> {
    all.iter().copied().find(|&one| name(one).eq_ignore_ascii_case(text)).ok_or_else(|| {
        let names = Vec::from_iter(all.iter().copied().map(name)).join(", ");
        Error::invalid(format!("{} is not one of {names}", quoted(text)))
    })
}

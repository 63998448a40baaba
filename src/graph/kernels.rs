//! The registry of graph kernels. A kernel that is listed here is tested, checked, benchmarked and
//! offered by the command.
//!
//! To add a kernel, write its file in `bfs/` or `bellman_ford/`, declare it there with
//! `pub(super) mod`, and add an entry below. An entry's `build` is a function from the instruction
//! set to the kernel.

use std::fmt;
use std::str::FromStr;

use super::bellman_ford::{self, Kernel};
use super::{Arcs, BellmanFord, Bfs, bfs};
use crate::Simd;
use crate::common::capabilities::Capabilities;
use crate::common::error::{Error, Result};
use crate::common::names::find_by_name;

/// Defines an enum with a variant for each entry, and all of that enum's methods. A table of
/// function pointers could not do this, because a kernel's builder is generic over the graph.
macro_rules! registry {
    (
        $(#[$attribute:meta])* enum $kernels:ident: $search:ident;
        $($(#[$default:ident])? $variant:ident {
            name: $name:literal,
            description: $description:literal,
            capabilities: $capabilities:expr,
            build: $build:expr,
        })*
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $kernels {
            $(#[doc = concat!("`", $name, "`: ", $description, ".")] $(#[$default])? $variant,)*
        }

        impl $kernels {
            /// Every kernel, with the textbook one first.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name, such as `parallel`.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// What it does, in one line.
            pub fn description(self) -> &'static str {
                match self { $(Self::$variant => $description,)* }
            }

            /// Whether more threads can make it faster.
            pub fn uses_threads(self) -> bool {
                self.capabilities().uses_threads
            }

            /// Builds the kernel with the processor's widest instruction set. Its searches run in
            /// the rayon pool that they are called from.
            pub fn build<G: Arcs>(self) -> Box<dyn $search<G>> {
                self.build_unchecked(Simd::default())
            }

            /// Builds the kernel with the instruction set `simd`. It fails if the processor lacks
            /// that.
            pub fn build_with_simd<G: Arcs>(self, simd: Simd) -> Result<Box<dyn $search<G>>> {
                simd.require().map(|()| self.build_unchecked(simd))
            }

            fn build_unchecked<G: Arcs>(self, simd: Simd) -> Box<dyn $search<G>> {
                match self { $(Self::$variant => Box::new($build(simd)),)* }
            }

            pub(crate) fn capabilities(self) -> Capabilities {
                match self { $(Self::$variant => $capabilities,)* }
            }
        }

        impl FromStr for $kernels {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self> {
                find_by_name(Self::ALL.iter().copied(), Self::name, text)
            }
        }

        impl fmt::Display for $kernels {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.name())
            }
        }
    };
}

const THREADED: Capabilities = Capabilities { uses_threads: true, ..Capabilities::PLAIN };

registry! {
    /// The built-in breadth-first searches.
    enum BfsKernel: Bfs;

    Queue {
        name: "queue",
        description: "the textbook search, with a queue",
        capabilities: Capabilities::PLAIN,
        build: |_| bfs::queue::Queue::default(),
    }
    #[default]
    Parallel {
        name: "parallel",
        description: "bit-parallel on grids, direction-optimising on graphs",
        capabilities: Capabilities::PARALLEL,
        build: bfs::parallel::Parallel::new,
    }
}

impl BfsKernel {
    /// Whether it is worth calling [`Graph::index_tails`](super::Graph::index_tails) before a
    /// search. Only a bottom-up search needs that index, and the textbook kernel never searches
    /// that way.
    #[doc(hidden)]
    pub fn uses_tails(self) -> bool {
        self != Self::Queue
    }
}

registry! {
    /// The built-in kernels that find shortest paths by weight. All of them take negative arcs.
    enum BellmanFordKernel: BellmanFord;

    Classic {
        name: "classic",
        description: "the textbook algorithm: every arc, every round",
        capabilities: Capabilities {
            // Each round relaxes every arc, and a square mesh takes about as many rounds as it is
            // wide.
            estimate_seconds: |work| work.arcs * work.vertices.sqrt() * 1.8e-9,
            ..Capabilities::PLAIN
        },
        build: |_| Kernel(bellman_ford::classic::Classic::default()),
    }
    Parallel {
        name: "parallel",
        description: "only vertices that got nearer, on every thread",
        capabilities: THREADED,
        build: |_| Kernel(bellman_ford::parallel::Parallel::default()),
    }
    Tarjan {
        name: "tarjan",
        description: "skips vertices that are about to get nearer",
        capabilities: Capabilities::PLAIN,
        build: |_| Kernel(bellman_ford::tarjan::Tarjan::default()),
    }
    GoldbergRadzik {
        name: "goldberg-radzik",
        description: "scans a vertex before those that it brings nearer",
        capabilities: Capabilities::PLAIN,
        build: |_| Kernel(bellman_ford::goldberg_radzik::GoldbergRadzik::default()),
    }
    Dijkstra {
        name: "dijkstra",
        description: "the nearest vertex first, in rounds if arcs are negative",
        capabilities: Capabilities::PLAIN,
        build: |_| Kernel(bellman_ford::dijkstra::Dijkstra::default()),
    }
    DeltaStepping {
        name: "delta-stepping",
        description: "all nearest vertices at once, on every thread, if no arc is negative",
        capabilities: THREADED,
        build: |_| Kernel(bellman_ford::delta_stepping::WithFallback::default()),
    }
    #[default]
    Auto {
        name: "auto",
        description: "delta-stepping, or with negative arcs whichever of the others does well",
        capabilities: Capabilities {
            delegates_to: &["delta-stepping", "tarjan", "parallel", "goldberg-radzik", "classic", "dijkstra"],
            ..THREADED
        },
        build: |_| Kernel(bellman_ford::auto::Auto::default()),
    }
}

//! Benchmarking: time several engines on the same work, and count only the answers that are
//! confirmed.
//!
//! Start with a [`Benchmark`], or with [`against_ours`] to rank a stepper of your own.
//!
//! ```
//! use lifebench::bench::{Benchmark, Status};
//! use lifebench::{Area, Control, Rule, Soup, Universe};
//!
//! let soup = Universe::new(Soup::new(Area::new((0, 0), (31, 31)), 0.5, 0)?, Rule::life());
//! let report = Benchmark::new("small soup", soup, 50.into()).runs(3).run(&Control::new())?;
//! assert_eq!(report.results[0].status, Status::Ok);
//! println!("{report}");
//! # Ok::<(), lifebench::Error>(())
//! ```

mod benchmark;
mod measure;
mod noise;
mod peers;
mod results;
mod stated_time;
mod task;
mod workload;

use std::time::Duration;

pub use crate::engine::{Answer, Origin, Status, Timing};
use crate::{Control, Engine, Result};
pub use benchmark::Benchmark;
pub use results::{Comparison, Machine, Params, Report, Row};
pub use workload::Workload;
// These serve the command, and are no part of the library's promise.
#[doc(hidden)]
pub use {
    crate::common::as_text::Text,
    crate::engine::graph_problem::{GraphProblem, GraphSpec},
    crate::engine::search::Search,
    benchmark::serve,
    peers::Peers,
    workload::LifeSpec,
};

/// Times `engine` against our backends on the suite's quick Life workloads, in this process.
///
/// It takes some seconds, and its times mean something only in a release build.
pub fn against_ours(engine: Engine) -> Result<Report> {
    let (mut all, engines) = (Report::default(), [Engine::all(), vec![engine]].concat());
    for workload in Workload::suite().into_iter().filter(|it| it.is_quick() && it.is_life()) {
        let benchmark = Benchmark::of_workload(workload).engines(engines.clone());
        let benchmark = benchmark.time_limit(Duration::from_secs(1)).time_per_row(Duration::ZERO);
        all.append(benchmark.run(&Control::new())?);
    }
    Ok(all)
}

/// `items` in order, without repeats. It takes quadratic time, so it is for short lists.
fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}

#[cfg(doctest)]
#[doc = include_str!("../../docs/your-engine.md")]
struct EngineManual;

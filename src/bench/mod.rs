//! Benchmarking: time several engines on one piece of work, and count only confirmed answers.
//!
//! Each engine runs once to warm up and to give its answer. Those whose answers stand are then
//! timed in turn, round after round, so that a slow spell of the machine falls on all alike. Every
//! timed run's answer is checked too, after the clock has stopped.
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

mod answer;
mod benchmark;
mod entrant;
mod lineup;
mod noise;
mod peers;
mod race;
mod results;
mod runners;
mod tasks;
mod text_file;
mod workload;

use std::time::Duration;

use crate::{Control, Engine, Result};
pub use answer::Answer;
pub use benchmark::Benchmark;
pub use results::{Comparison, Machine, Origin, Params, Report, Row, Status, Timing};
pub use workload::Workload;
// These are for the command, and are not promised to anybody else.
#[doc(hidden)]
pub use {peers::Peers, runners::serve, tasks::Search};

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

/// The first of each, in order. It is for short lists.
fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}

fn joined(values: impl IntoIterator<Item = impl ToString>, separator: &str) -> String {
    Vec::from_iter(values.into_iter().map(|value| value.to_string())).join(separator)
}

#[cfg(doctest)]
#[doc = include_str!("../../docs/your-engine.md")]
struct EngineManual;

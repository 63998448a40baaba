//! Checking and benchmarking kernels, with some that are broken on purpose.

use std::time::Duration;

use lifebench::bench::{Benchmark, Status};
use lifebench::check::{SearchCheck, Searcher, Shortfall, Verdict};
use lifebench::graph::*;
use lifebench::{Control, Result};

use crate::support::*;

/// A search that is right for the given number of searches, and then makes the distance of vertex 5
/// one too large.
struct Tiring(u32);

impl Bfs<Graph> for Tiring {
    fn search(
        &mut self,
        graph: &Graph,
        sources: &[Vertex],
        found: &mut Distances<u32>,
    ) -> Result<()> {
        BfsKernel::Queue.build().search(graph, sources, found)?;
        found.start(graph, sources)?[5] += u32::from(self.0 == 0);
        self.0 = self.0.saturating_sub(1);
        Ok(())
    }
}

fn with_tiring(good_searches: u32) -> [Searcher<Graph>; 2] {
    [BfsKernel::Parallel.into(), Searcher::bfs("tiring", move || Box::new(Tiring(good_searches)))]
}

#[test]
fn a_check_names_the_wrong_kernel() {
    let loaded = loaded("mesh:9x9");
    let check = |kernels| {
        SearchCheck::new(graph_of(&loaded), &[0], kernels)
            .time_limit(Duration::MAX)
            .run(&Control::new())
            .unwrap()
    };
    assert_eq!(check(with_tiring(1)).verdict(), Verdict::Agree);
    let report = check(with_tiring(0));
    assert_eq!(report.verdict(), Verdict::Disagree);
    assert!(
        matches!(&report.runs[..], [(_, Ok(_)), (name, Err(Shortfall::Wrong(_)))] if name == "tiring")
    );
}

#[test]
fn every_kernel_obeys_the_time_limit() {
    let (loaded, kernels) = (loaded("mesh:9x9"), BellmanFordKernel::ALL.iter().copied());
    let report = SearchCheck::new(graph_of(&loaded), &[0], kernels)
        .time_limit(Duration::ZERO)
        .run(&Control::new())
        .unwrap();
    assert_eq!(
        (report.verdict(), report.runs.len()),
        (Verdict::Inconclusive, BellmanFordKernel::ALL.len())
    );
    assert!(report.runs.iter().all(|run| matches!(run.1, Err(Shortfall::Timeout(None)))));
}

#[test]
fn a_wrong_answer_in_any_run_gets_no_time() {
    let loaded = loaded("mesh:9x9");
    for good_searches in [0, 3] {
        let benchmark =
            Benchmark::of_searches("mesh", graph_of(&loaded), &[0], with_tiring(good_searches));
        let report = benchmark.threads([1]).runs(4).run(&Control::new()).unwrap();
        let rows = Vec::from_iter(
            report.results.iter().map(|row| (&*row.engine, row.status, row.samples.len())),
        );
        assert_eq!(rows, [("parallel", Status::Ok, 4), ("tiring", Status::Wrong, 0)]);
        assert!(!report.agree);
    }
}

#[test]
fn a_kernel_is_built_in_the_pool_of_its_row() {
    static SEEN: std::sync::Mutex<Vec<usize>> = std::sync::Mutex::new(Vec::new());
    let kernel = Searcher::bfs("mine", || {
        SEEN.lock().unwrap().push(rayon::current_num_threads());
        BfsKernel::Queue.build()
    });
    let loaded = loaded("mesh:9x9");
    let benchmark =
        Benchmark::of_searches("mesh", graph_of(&loaded), &[0], [kernel.with_threads()]);
    benchmark.threads([1, 5]).runs(2).run(&Control::new()).unwrap();
    assert_eq!(*SEEN.lock().unwrap(), [1, 5]);
}

//! criterion over the built-in workloads, for measuring a change to one backend or kernel.
//!
//! `cargo bench --bench suite -- torus/4096/tiles` runs one of them.

use std::time::Duration;

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use lifebench::Control;
use lifebench::bench::{Benchmark, Status, Workload};

/// criterion does not look at answers, so the library's loop takes the runs and checks each.
fn time(workload: &Workload, engine: &str, runs: u64) -> Duration {
    let benchmark = Benchmark::of_workload(workload.clone()).only([engine]).runs(runs as usize);
    let benchmark = benchmark.threads([rayon::current_num_threads()]).time_limit(Duration::MAX);
    let row = benchmark.run(&Control::new()).unwrap().results.remove(0);
    assert_eq!(row.status, Status::Ok, "{:?}", row.reason);
    Duration::from_secs_f64(row.samples.iter().sum())
}

fn suite(criterion: &mut Criterion) {
    for workload in Workload::suite() {
        let mut group = criterion.benchmark_group(workload.name());
        group.sample_size(10).sampling_mode(SamplingMode::Flat);
        group.warm_up_time(Duration::from_millis(500)).measurement_time(Duration::from_secs(2));
        for engine in workload.engines().unwrap() {
            group.bench_function(&engine, |bencher| {
                bencher.iter_custom(|runs| time(&workload, &engine, runs))
            });
        }
        group.finish();
    }
}

criterion_group!(benches, suite);
criterion_main!(benches);

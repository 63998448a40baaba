//! criterion benchmarks of every backend, for measuring a change to one of them.
//!
//! `cargo bench -- tiles` runs one backend, and `cargo bench -- hexagonal` one workload.

use std::time::Duration;

use criterion::{BatchSize, Criterion, SamplingMode, criterion_group, criterion_main};
use lifebench::check::{Check, Verdict};
use lifebench::{Backend, Control, Options, ReadOptions, Universe};

/// Name, pattern, rule and generations: small enough for ten samples of the slowest backend.
const WORKLOADS: [(&str, &str, &str, u64); 7] = [
    ("methuselah", "acorn", "B3/S23", 500),
    ("gun", "gosper-gun", "B3/S23", 600),
    ("soup", "soup:256x256", "B3/S23", 32),
    ("torus", "soup:256x256", "B3/S23:T256,256", 32),
    ("hexagonal", "soup:256x256", "B2/S2H", 32),
    ("isotropic", "soup:256x256", "B3/S2-i34q", 32),
    ("3d", "soup:32x32x32,density=0.25", "3D4..7/6..8:T32,32,32", 8),
];

fn load(pattern: &str, rule: &str) -> lifebench::Result<Universe> {
    let mut options = ReadOptions::default();
    options.rule = Some(rule.parse()?);
    Ok(lifebench::load(pattern, &options)?.universe)
}

fn backends(criterion: &mut Criterion) {
    for (name, pattern, rule, generations) in WORKLOADS {
        let universe = load(pattern, rule).unwrap();
        // criterion does not look at answers, so they are compared before it starts.
        let check = Check::new(universe.clone(), generations.into()).time_limit(Duration::MAX);
        assert_eq!(check.run(&Control::new()).unwrap().verdict(), Verdict::Agree, "{name}");

        let mut group = criterion.benchmark_group(name);
        group.sample_size(10).sampling_mode(SamplingMode::Flat);
        group.warm_up_time(Duration::from_millis(500)).measurement_time(Duration::from_secs(2));
        for backend in Backend::all().filter(|backend| backend.can_run(&universe.rule)) {
            group.bench_function(backend.name(), |bencher| {
                bencher.iter_batched_ref(
                    || backend.build(&universe, &Options::default()).unwrap(),
                    |stepper| stepper.step(generations).unwrap(),
                    BatchSize::PerIteration,
                );
            });
        }
        group.finish();
    }
}

criterion_group!(benches, backends);
criterion_main!(benches);

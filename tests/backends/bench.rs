//! The benchmark loop, on a fake clock that the test's engines advance.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use lifebench::bench::{Benchmark, Report, Row, Status, Workload};
use lifebench::check::{Check, RandomCheck};
use lifebench::soak::{Settings, Soak};
use lifebench::{Backend, Control, Engine, ErrorKind, Rule, Simd};

use crate::faulty::{add_block, refusing, sound, stalling, tampered, wrong_at};
use crate::support::{glider, universe};

/// The backends that can run the glider.
fn able() -> impl Iterator<Item = Backend> {
    Backend::all().filter(|backend| backend.can_run(&Rule::life()))
}

fn benchmark<'a>(engines: impl IntoIterator<Item = Engine>) -> Benchmark<'a> {
    Benchmark::new("glider", universe("B3/S23", glider((0, 0))), 8.into()).engines(engines)
}

fn run(benchmark: Benchmark<'_>) -> Report {
    benchmark.run(&Control::new()).unwrap()
}

fn row<'a>(report: &'a Report, engine: &str) -> &'a Row {
    report.results.iter().find(|row| row.engine == engine).unwrap()
}

#[derive(Clone, Default)]
struct Clock {
    milliseconds: Arc<AtomicU64>,
    /// The name of each run's engine.
    order: Arc<Mutex<String>>,
}

impl Clock {
    fn now(&self) -> Duration {
        Duration::from_millis(self.milliseconds.load(Relaxed))
    }

    /// A correct engine. Its runs take the times in `costs` in turn, in milliseconds.
    fn engine(&self, name: &'static str, costs: &'static [u64]) -> Engine {
        let (clock, costs) = (self.clone(), Mutex::new(costs.iter().cycle()));
        tampered(name, move |_, now| {
            if now.age == 1 {
                clock.order.lock().unwrap().push_str(name);
                clock.milliseconds.fetch_add(*costs.lock().unwrap().next().unwrap(), Relaxed);
            }
        })
    }
}

#[test]
fn rows_are_ranked_by_their_median_without_the_warm_up() {
    let clock = Clock::default();
    let engines = [clock.engine("slow", &[2000]), clock.engine("fast", &[9000, 750, 250, 500])];
    let report = run(benchmark(engines).runs(3).clock(|| clock.now()));
    let [fast, slow] = &report.results[..] else { panic!("{report}") };
    assert_eq!((&*fast.engine, &fast.samples[..]), ("fast", &[0.75, 0.25, 0.5][..]));
    assert_eq!((fast.median, slow.median), (Some(0.5), Some(2.0)));
    assert!(report.warnings.iter().any(|it| it.contains("1 of 2 rows spread")), "{report:?}");
    // In 8 generations the glider goes from one corner of a 5 x 5 box to the other.
    assert_eq!(fast.rate, Some(25.0 * 8.0 / 0.5));

    let table = report.to_string();
    let expected = "\
engine  threads  simd  median   interval  runs  speed-up  memory  status
fast          1     -  500 ms  -50% +50%     3     4.00x       -  ok
slow          1     -  2.00 s    -0% +0%     3     1.00x       -  ok
verified: population 5,";
    assert!(table.contains(expected), "{table}");
}

#[test]
fn engines_take_turns_and_slow_ones_take_fewer() {
    let clock = Clock::default();
    let engines = [clock.engine("a", &[1]), clock.engine("b", &[400]), clock.engine("c", &[5000])];
    run(benchmark(engines).clock(|| clock.now()));
    assert_eq!(*clock.order.lock().unwrap(), "abc".repeat(4) + "abab" + &"a".repeat(10));
}

#[test]
fn building_is_not_timed() {
    let clock = Clock::default();
    let (wound, inner) = (clock.clone(), clock.engine("inner", &[250]));
    let slow_to_build = Engine::new("mine", move |universe, options| {
        wound.milliseconds.fetch_add(60_000, Relaxed);
        inner.build(universe, options)
    });
    let report = run(benchmark([slow_to_build]).runs(2).clock(|| clock.now()));
    assert_eq!(report.results[0].samples, [0.25, 0.25]);
}

#[test]
fn a_wrong_answer_gets_no_time() {
    let report = run(benchmark([wrong_at(3)].into_iter().chain(able().map(Engine::from))).runs(1));
    let (wrong, others) = report.results.split_last().unwrap();
    assert_eq!((&*wrong.engine, wrong.status, wrong.median), ("wrong", Status::Wrong, None));
    assert!(others.iter().all(|row| row.status == Status::Ok && row.samples.len() == 1));
    assert!(!report.agree);
}

#[test]
fn an_answer_that_goes_wrong_in_a_later_run_loses_all_its_times() {
    let runs = AtomicU64::new(0);
    let flaky = tampered("flaky", move |cells, now| {
        if now.age == 1 && runs.fetch_add(1, Relaxed) == 2 {
            add_block(cells);
        }
    });
    let report = run(benchmark([flaky, sound("one"), sound("two")]).runs(3));
    let flaky = row(&report, "flaky");
    assert_eq!((flaky.status, flaky.median, report.agree), (Status::Wrong, None, false));
}

#[test]
fn a_tie_gives_nobody_a_time() {
    let report = run(benchmark([sound("sound"), wrong_at(3)]));
    for name in ["sound", "wrong"] {
        let row = row(&report, name);
        assert_eq!((row.status, row.median), (Status::Unverified, None));
    }
    assert!(!report.agree);
}

#[test]
fn an_engine_cannot_confirm_itself() {
    let report =
        run(benchmark([sound("one").with_threads(), sound("one")]).threads([1, 2]).runs(1));
    let statuses: Vec<_> = report.results.iter().map(|row| row.status).collect();
    assert_eq!(statuses, [Status::Unverified; 2]);
    assert!(report.agree && report.answers.is_empty());
}

#[test]
fn an_engine_without_an_answer_is_a_row_with_the_reason() {
    let engines = [stalling("slow", true), refusing("picky", ErrorKind::Unsupported), sound("one")];
    let report = run(benchmark(engines).time_limit(Duration::ZERO).runs(1));
    let verdict = |name| (row(&report, name).status, row(&report, name).reason.as_deref().unwrap());
    assert_eq!(verdict("slow"), (Status::Timeout, "cut off after 7 generations"));
    assert_eq!(verdict("picky"), (Status::Unsupported, "not today"));
    assert_eq!(verdict("one").0, Status::Unverified);
}

#[test]
fn each_backend_has_a_row_for_each_setting_that_it_uses() {
    let report = run(benchmark(Engine::all()).threads([1, 3]).simd(Simd::available()).runs(1));
    for backend in able() {
        let threads = if backend.uses_threads() { 2 } else { 1 };
        let sets = if backend.uses_simd() { Simd::available().count() } else { 1 };
        let rows = report.results.iter().filter(|row| row.engine == backend.name());
        assert_eq!(rows.filter(|row| row.status == Status::Ok).count(), threads * sets);
    }
}

#[test]
fn an_engine_runs_in_a_pool_of_the_size_that_its_row_names() {
    let clock = Clock::default();
    let wound = clock.clone();
    let a_second_a_thread = tampered("mine", move |_, _| {
        wound.milliseconds.fetch_add(125 * rayon::current_num_threads() as u64, Relaxed);
    });
    let benchmark = benchmark([a_second_a_thread.with_threads()]).threads([3, 1]);
    let report = run(benchmark.runs(1).clock(|| clock.now()));
    let rows: Vec<_> = report.results.iter().map(|row| (row.threads, row.samples[0])).collect();
    assert_eq!(rows, [(1, 1.0), (3, 3.0)]);
}

#[test]
fn a_benchmark_that_is_stopped_keeps_its_samples() {
    let (control, runs) = (Control::new(), AtomicU64::new(0));
    let stopper = control.clone();
    let one = tampered("one", move |_, now| {
        if now.age == 1 && runs.fetch_add(1, Relaxed) == 2 {
            stopper.stop();
        }
    });
    let benchmark = benchmark([one, sound("two")]).runs(9);
    let report = benchmark.run(&control).unwrap();
    assert_eq!(["one", "two"].map(|name| row(&report, name).samples.len()), [2, 1]);
}

#[test]
fn a_workload_names_no_engine_that_would_decline_it() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let work = "life = { pattern = 'r-pentomino-on-torus', generations = 4 }";
    std::fs::write(&file, format!("[[workload]]\nname = 'a'\nskip = ['dense']\n{work}")).unwrap();
    let engines = Workload::read(file.path()).unwrap()[0].engines().unwrap();
    assert_eq!(
        ["tiles", "hashlife", "dense"].map(|it| engines.iter().any(|name| name == it)),
        [true, false, false]
    );
}

#[test]
fn what_sets_up_a_run_can_go_to_another_thread() {
    fn is_plain<T: Send + Sync + std::fmt::Debug>() {}
    is_plain::<(Benchmark<'_>, Workload, Report, Check<'_>, RandomCheck, Soak, Settings)>();
}

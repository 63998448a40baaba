//! Sweeps against the plain algorithm: keep every generation, and wait for one to come back.

use std::collections::HashMap;
use std::fs;

use lifebench::ensemble::{Run, Shard, Sweep};
use lifebench::{Backend, Cells, Control, Options, ReadOptions, Simd, Simulation, Summary, load};
use rstest::rstest;

fn runs_of(sweep: &Sweep) -> Vec<Run> {
    let mut runs = Vec::new();
    let keep = &mut |run: &Run| {
        runs.push(run.clone());
        Ok(())
    };
    let report = sweep.run_visiting(&Control::new(), keep).unwrap();
    assert!(report.is_complete && report.checked.runs > 0 && report.checked.mismatch.is_none());
    runs
}

/// The lifespan and period of `run` if it repeats within `most` generations, and its last state.
fn plainly(run: &Run, most: Option<u64>, alternates: bool) -> (Option<(u64, u64)>, Summary) {
    let mut options = ReadOptions::default();
    options.rule = Some(run.rule().clone());
    let (start, dense) =
        (load(run.pattern(), &options).unwrap().universe, "dense".parse::<Backend>());
    let mut simulation =
        Simulation::with_engine(&start, dense.unwrap(), &Options::default()).unwrap();
    let (mut seen, mut cycle) = (HashMap::new(), None);
    for generation in 0.. {
        let summary = simulation.summary().unwrap();
        let earlier = seen.insert((summary.clone(), alternates && generation % 2 == 1), generation);
        cycle = cycle.or(earlier.map(|earlier| (earlier, generation - earlier)));
        if most.map_or(cycle.is_some(), |most| generation == most) {
            return (cycle, summary);
        }
        simulation.step(1).unwrap();
    }
    unreachable!()
}

#[rstest]
#[case::shared_vectors("B3/S23:T20,20", None)]
#[case::full_words("B3/S23:T64,12", None)]
#[case::two_columns("B3/S23:T70,9", None)]
#[case::tall("B3/S23:P7,90", None)]
#[case::too_large_to_share("B3/S23:T131,67", Some(900))]
#[case::twisted("B3/S23:K21*,14", None)]
#[case::hexagons("B2/S34H:T16,16", None)]
#[case::birth_on_0("B013/S2:T9,8", Some(300))]
#[case::long_odd_periods("B1357/S1357:T11,1", None)]
#[case::thinned("B1/S012V:T23,1", Some(20_000))]
#[case::ends_between_snapshots("B3/S23:T12,12", Some(45))]
#[case::no_generations("B3/S23:T12,12", Some(0))]
#[case::three_dimensions("3D4..7/6..8:T6,6,6", Some(700))]
#[case::plane("B3/S23", Some(300))]
fn every_row_is_that_of_the_plain_algorithm(#[case] rule: &str, #[case] most: Option<u64>) {
    let mut sweep = Sweep::new(rule.parse().unwrap(), [0.0, 0.2, 0.45], 0..=5);
    if let Some(most) = most {
        sweep = sweep.with_generations(most);
    }
    if !rule.contains(':') {
        sweep = sweep.with_size("6x6");
    }
    let expected = Vec::from_iter(
        runs_of(&sweep).iter().map(|run| plainly(run, most, rule.starts_with("B0"))),
    );
    for simd in Simd::available() {
        let runs = runs_of(&sweep.clone().with_options(Options::default().with_simd(simd)));
        assert_eq!(runs.len(), 18);
        for (run, (cycle, last)) in runs.iter().zip(&expected) {
            assert_eq!(run.lifespan().zip(run.period()), *cycle, "{run} with {simd}");
            assert_eq!((&run.population, run.digest), (&last.population, last.digest), "{run}");
        }
    }
}

/// A glider is back after 4 generations for each cell of the least common multiple of the sides.
#[rstest]
#[case("B3/S23:T16,16", 64)]
#[case("B3/S23:T61,59", 4 * 61 * 59)]
fn a_glider_that_goes_round_the_torus_has_its_exact_period(
    #[case] rule: &str,
    #[case] period: u64,
) {
    let runs = runs_of(&Sweep::new(rule.parse().unwrap(), [0.5], 0..=199).with_size("3x3"));
    let glider = runs.iter().find(|run| run.period() == Some(period)).unwrap();
    assert_eq!(glider.population, 5);
    assert_eq!(plainly(glider, None, false).0, glider.lifespan().zip(Some(period)));
}

#[test]
fn the_interval_of_the_mean_is_students() {
    let sweep = Sweep::new("B3/S23:T16,16".parse().unwrap(), [0.5], 0..=9);
    let values = Vec::from_iter(runs_of(&sweep).iter().map(|run| run.lifespan().unwrap() as f64));
    let mean = values.iter().sum::<f64>() / 10.0;
    let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / 9.0;
    let found = sweep.run(&Control::new()).unwrap().points[0].lifespan.unwrap();
    assert_eq!(found.mean, mean);
    // The factor is `scipy.stats.t.ppf(0.975, 9)`.
    assert!((found.margin.unwrap() / (2.262_157 * (variance / 10.0).sqrt()) - 1.0).abs() < 1e-4);
}

fn small_sweep() -> Sweep {
    let sweep = Sweep::new("B3/S23:T16,16".parse().unwrap(), [0.3, 0.5], 0..=4);
    sweep.with_rule("B36/S23:P9,9".parse().unwrap())
}

#[test]
fn a_file_that_is_cut_at_any_byte_resumes_to_the_same_bytes() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("runs.csv");
    small_sweep().run_in_file(&path, &Control::new()).unwrap();
    let whole = fs::read(&path).unwrap();
    let header = Run::csv_header().len();
    for length in [0].into_iter().chain(header..header + 150).chain([whole.len()]) {
        fs::write(&path, &whole[..length]).unwrap();
        let report = small_sweep().run_in_file(&path, &Control::new()).unwrap();
        assert_eq!((report.runs(), fs::read(&path).unwrap() == whole), (20, true), "{length}");
    }
}

#[test]
fn a_wrong_row_is_caught_by_the_check() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("runs.csv");
    small_sweep().run_in_file(&path, &Control::new()).unwrap();
    let (text, run) = (fs::read_to_string(&path).unwrap(), &runs_of(&small_sweep())[0]);
    let (lifespan, period) = (run.lifespan().unwrap(), run.period().unwrap());
    for [wrong_lifespan, wrong_period] in [[lifespan + period, period], [lifespan, 2 * period]] {
        let [right, wrong] = [[lifespan, period], [wrong_lifespan, wrong_period]]
            .map(|[lifespan, period]| format!("true,{lifespan},{period},{lifespan},"));
        fs::write(&path, text.replacen(&right, &wrong, 1)).unwrap();
        let report = small_sweep().run_in_file(&path, &Control::new()).unwrap();
        assert_eq!(report.checked.mismatch.unwrap().pattern(), run.pattern());
    }
}

#[rstest]
fn shards_add_up_to_the_whole(#[values(0, 1)] first: u32, #[values(3, 7)] count: u32) {
    let folder = tempfile::tempdir().unwrap();
    let paths = Vec::from_iter((first..first + count).map(|number| {
        let path = folder.path().join(format!("{number}.csv"));
        let shard = small_sweep().with_shard(Shard::new(number, count).unwrap());
        shard.run_in_file(&path, &Control::new()).unwrap();
        path
    }));
    let merged = Sweep::merge(&[&paths[..], &paths[..1]].concat(), &mut |_| Ok(())).unwrap();
    let whole = small_sweep().run(&Control::new()).unwrap();
    let sorted = |points: &[_]| {
        let mut texts = Vec::from_iter(points.iter().map(|point| format!("{point:?}")));
        texts.sort();
        texts
    };
    assert_eq!(sorted(&merged.points), sorted(&whole.points));
}

/// pandas adds an index, and writes whole numbers with a point if their column has a gap.
#[test]
fn a_file_that_pandas_has_saved_is_added_up_but_not_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let (path, text) = (
        folder.path().join("runs.csv"),
        ",Seed,rule,size,density,settled,lifespan,period,generation,population,digest,note\n\
         0,0,\"B3/S23:T16,16\",16x16,0.25,True,76.0,2.0,76,7,f8cf457ed7dafaec,odd\n\
         1,1,\"B3/S23:T16,16\",16x16,0.25,False,,,1000000,9,0123456789abcdef,\n",
    );
    fs::write(&path, text).unwrap();
    let point = &Sweep::merge(&[&path], &mut |_| Ok(())).unwrap().points[0];
    assert_eq!(
        (point.unsettled, point.population.mean, point.lifespan.unwrap().mean),
        (1, 8.0, 76.0)
    );

    let sweep = Sweep::new("B3/S23:T16,16".parse().unwrap(), [0.25], 0..=3);
    assert!(sweep.run_in_file(&path, &Control::new()).is_err());
    assert_eq!(fs::read_to_string(&path).unwrap(), text);
}

//! The census against lifelib's counts, and its fast path against the general one.

use std::fs;
use std::path::Path;

use lifebench::ensemble::{Census, CensusReport, Shard};
use lifebench::{Area, Control, MemoryLimit, Options, ReadOptions, Simd, Symmetry, load, read};
use rstest::rstest;

use crate::objects::listed;

fn counts(census: &Census) -> String {
    let report = census.run(&Control::new()).unwrap();
    assert!(report.is_complete && report.unsettled().is_empty(), "{report:?}");
    counts_in(report)
}

fn counts_in(report: CensusReport) -> String {
    listed(report.objects.into_iter().map(|row| (row.apgcode, row.count)))
}

fn one_soup(seed: &str) -> Census {
    let root = seed.trim_end_matches(|it: char| it.is_ascii_digit());
    let number = seed[root.len()..].parse().unwrap();
    Census::new(root, number..=number)
}

#[rstest]
#[case::first("k_lifebenchCup0", "xp2_7:1 xq4_153:2 xs4_33:3 xs5_253:1 xs6_356:1 xs6_696:1")]
#[case::glider_that_hits_distant_ash(
    "k_lifebenchCup41505",
    "xp2_7:24 xq4_153:12 xs4_33:24 xs5_253:6 xs6_356:3 xs6_696:10 xs7_2596:1 xs7_25ac:1 xs8_6996:1"
)]
fn a_soup_has_lifelibs_count(#[case] seed: &str, #[case] expected: &str) {
    assert_eq!(counts(&one_soup(seed)), expected);
}

#[test]
fn a_switch_engine_is_named_and_cut_off_at_generation_16384() {
    let report = one_soup("benchseed194768").run(&Control::new()).unwrap();
    let count =
        |code: &str| report.objects.iter().find(|row| row.apgcode == code).map(|row| row.count);
    assert_eq!(count("yl384_1_59_7aeb1999980c43b4945fb7fcdb023326"), Some(1));
    // It leaves one loaf in each 384 generations.
    assert!((38..=43).contains(&count("xs7_2596").unwrap()) && report.unsettled().is_empty());
}

#[rstest]
#[case("C1", 599)]
#[case("D8_1", 59)]
#[case("C2_2", 59)]
#[case("8x32", 59)]
fn the_fast_path_agrees_with_the_general_one(#[case] symmetry: Symmetry, #[case] last: u64) {
    let census = Census::new("both", 0..=last).with_symmetry(symmetry);
    let expected = counts(&census.clone().without_fast_path());
    for simd in Simd::available() {
        assert_eq!(
            counts(&census.clone().with_options(Options::default().with_simd(simd))),
            expected
        );
    }
}

#[test]
fn a_census_resumes_and_its_shards_add_up() {
    let (folder, control) = (tempfile::tempdir().unwrap(), Control::new());
    // A spreadsheet would run this root as a formula.
    let (root, path) = ("=1, \"2\" ", |name: &str| folder.path().join(name));
    let whole = Census::new(root, 0..=399);
    Census::new(root, 100..=199).run_in_file(&path("whole.csv"), &control).unwrap();
    let resumed = whole.run_in_file(&path("whole.csv"), &control).unwrap();
    let parts = [1, 2, 3].map(|number| {
        let part = path(&format!("{number}.csv"));
        whole
            .clone()
            .with_shard(Shard::new(number, 3).unwrap())
            .run_in_file(&part, &control)
            .unwrap();
        part
    });
    let (merged, plain) = (Census::merge(&parts).unwrap(), whole.run(&control).unwrap());
    assert_eq!((resumed.resumed, &resumed.objects), (100, &plain.objects));
    assert_eq!((merged.root.as_str(), &merged.objects), (root, &plain.objects));

    assert!(Census::merge(&[&parts[0], &path("whole.csv")]).is_err());
    let before = fs::read(&parts[0]).unwrap();
    assert!(Census::new("other", 0..=399).run_in_file(&parts[0], &control).is_err());
    assert_eq!(fs::read(&parts[0]).unwrap(), before);
}

fn shared_rows(name: &str) -> Vec<Vec<String>> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/census").join(name);
    let fields = |line: &str| line.split('\t').map(str::to_owned).collect();
    fs::read_to_string(path).unwrap().lines().map(fields).collect()
}

#[test]
#[ignore = "needs ../shared"]
fn every_reference_soup_has_its_count() {
    for row in [shared_rows("soups.tsv"), shared_rows("hard.tsv")].concat() {
        assert_eq!(counts(&one_soup(&row[0])), row[1], "{}", row[0]);
    }
    for row in shared_rows("symmetries.tsv") {
        let [symmetry, seed, _, rle, expected] = &row[..] else { panic!() };
        assert_eq!(counts(&one_soup(seed).with_symmetry(symmetry.parse().unwrap())), *expected);
        let options = ReadOptions::default();
        let loaded = [
            load(format!("hashsoup:{seed},symmetry={symmetry}"), &options),
            read(format!("x = 32, y = 32\n{rle}").as_bytes(), &options),
        ];
        let [ours, theirs] = loaded.map(|it| {
            it.unwrap().universe.cells.snapshot(Area::EVERYWHERE, MemoryLimit::default()).unwrap()
        });
        assert_eq!(ours, theirs, "{symmetry}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn a_hundred_thousand_soups_have_the_reference_totals() {
    let totals =
        shared_rows("totals.tsv").into_iter().map(|row| (row[0].clone(), row[1].parse().unwrap()));
    assert_eq!(counts(&Census::new("k_lifebenchCup", 0..=99_999)), listed(totals));
}

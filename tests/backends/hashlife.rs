//! What only the quadtree can do: vast numbers, and collecting garbage in the middle of a leap.

use std::time::Duration;

use lifebench::{
    Area, Backend, Control, Count, ErrorKind, Format, Hint, MemoryLimit, Options, Pattern,
    ReadOptions, Stepper, Summary, Universe, WriteOptions, thread_pool,
};
use num_bigint::BigUint;
use rstest::rstest;

use crate::support::{assert_same_cells, build, cells_of, glider, loaded, soup, universe};

fn hashlife() -> Backend {
    "hashlife".parse().unwrap()
}

fn on_tiles(start: &Universe, generations: u64) -> Summary {
    let mut stepper = build("tiles".parse().unwrap(), start);
    stepper.step(generations).unwrap();
    stepper.summary().unwrap()
}

fn advance(stepper: &mut dyn Stepper, generations: &str) {
    let generations: Count = generations.parse().unwrap();
    assert_eq!(stepper.advance(&generations, &Control::new()).unwrap(), generations);
}

pub fn as_macrocell(universe: &Universe) -> Universe {
    let mut file = Vec::new();
    lifebench::write(universe, Format::Macrocell, &WriteOptions::default(), &mut file).unwrap();
    lifebench::read(&file[..], &ReadOptions::default()).unwrap().universe
}

#[rstest]
fn it_declines_what_is_not_the_plane(
    #[values("B3/S23:T9,9", "B3/S23:P0,9", "3D4,5/5")] rule: &str,
) {
    let start = universe(rule, glider((0, 0)));
    let error = hashlife().build(&start, &Options::default()).err().unwrap();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert!(!hashlife().can_run(&start.rule));
}

/// The last power makes a tree that is deeper than a thread's stack would allow.
#[rstest]
fn a_glider_goes_a_quarter_of_any_distance(#[values(62, 70, 200, 20_000)] power: u32) {
    let mut stepper = build(hashlife(), &universe("B3/S23", glider((-1, 5))));
    advance(&mut *stepper, &format!("2^{power}"));
    let Summary { population, bounds, .. } = stepper.summary().unwrap();
    let (corner, moved) = (bounds.unwrap().min, BigUint::from(1_u8) << (power - 2));
    assert_eq!(population, 5);
    assert_eq!(corner[0].to_string(), (&moved - 1_u8).to_string());
    assert_eq!(corner[1].to_string(), (&moved + 5_u8).to_string());
}

#[test]
fn a_number_of_generations_past_the_deepest_tree_is_a_limit() {
    let mut stepper = build(hashlife(), &universe("B3/S23", glider((0, 0))));
    let error = stepper.advance(&"2^200000".parse().unwrap(), &Control::new()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
    assert_same_cells(&cells_of(&*stepper), &glider((0, 0)), "after the refusal");
}

/// These patterns grow at the speed of light in every direction, so they need all of the root's
/// margin.
#[rstest]
fn light_speed_growth_loses_nothing(
    #[values("B1357/S1357", "B12345678/S012345678", "B1/S", "B13/S13V", "B135/S135H")] rule: &str,
    #[values((0, 0), (31, -32), (-64, 64))] seed: (i64, i64),
    #[values(255, 256, 600)] generations: u64,
) {
    let start = universe(rule, Pattern::from_iter([seed]));
    let mut stepper = build(hashlife(), &start);
    stepper.step(generations).unwrap();
    assert_eq!(stepper.summary().unwrap(), on_tiles(&start, generations));
}

#[rstest]
fn a_tight_limit_gives_the_same_answer(
    #[values(("B3/S23", 3001), ("B02/S14V", 401))] work: (&str, u64),
    #[values(1, 2, 5)] threads: usize,
) {
    const TIGHT: u64 = 2 << 20;
    let start = universe(work.0, soup(Area::new((0, 0), (299, 299)), 0.4, 3));
    let expected = on_tiles(&start, work.1);
    thread_pool(threads).unwrap().install(|| {
        for limit in [MemoryLimit::default(), MemoryLimit::new(TIGHT)] {
            let options = Options::default().with_memory(limit);
            let mut stepper = hashlife().build(&start, &options).unwrap();
            stepper.step(work.1).unwrap();
            assert_eq!(stepper.summary().unwrap(), expected);
            assert_eq!(stepper.bytes_held() <= TIGHT, limit.bytes() == TIGHT);
        }
    });
}

#[test]
fn chaos_that_outgrows_the_limit_rests_on_a_whole_generation() {
    let start = universe("B2/S", soup(Area::new((0, 0), (19, 19)), 0.3, 0));
    let options = Options::default().with_memory(MemoryLimit::new(400_000));
    let (mut stepper, control) = (hashlife().build(&start, &options).unwrap(), Control::new());
    let error = stepper.advance(&100_000.into(), &control).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
    assert_eq!(error.hint(), Some(Hint::RaiseMemoryLimit), "{error}");
    let expected = on_tiles(&start, control.progress() as u64);
    assert!(control.progress() > 0.0);
    assert_eq!(stepper.summary().unwrap(), expected);
}

#[test]
fn a_leap_that_is_cut_short_can_be_taken_again() {
    let start = universe("B3/S23", soup(Area::new((0, 0), (299, 299)), 0.4, 5));
    let (mut stepper, mut left) = (build(hashlife(), &start), 5000);
    while left > 0 {
        let control = Control::new().with_time_limit(Duration::from_micros(500));
        left -= stepper.advance(&left.into(), &control).unwrap().to_u64().unwrap();
    }
    assert_eq!(stepper.summary().unwrap(), on_tiles(&start, 5000));
}

#[test]
fn a_tree_too_large_to_list_is_written_read_and_stepped() {
    let mut stepper = build(hashlife(), &loaded("gosper-gun", None));
    advance(&mut *stepper, "3e31");
    let mut far = loaded("gosper-gun", None);
    far.cells = std::sync::Arc::<dyn Stepper>::from(stepper);
    let far = as_macrocell(&far);

    // The gun has 36 cells at every thirtieth generation, and has then made a glider of 5 more.
    let mut stepper = build(hashlife(), &far);
    advance(&mut *stepper, "60");
    assert_eq!(stepper.population().unwrap().to_string(), "5000000000000000000000000000046");
    let around_gun = Area::new((0, 0), (35, 8));
    let window = stepper.snapshot(around_gun, MemoryLimit::default()).unwrap();
    assert_same_cells(&window, &cells_of(&*loaded("gosper-gun", None).cells), "the gun");

    let on_tiles = "tiles".parse::<Backend>().unwrap().build(&far, &Options::default()).err();
    let as_rle = lifebench::write(&far, Format::Rle, &WriteOptions::default(), Vec::new()).err();
    for (error, advice) in [(on_tiles.unwrap(), "hashlife"), (as_rle.unwrap(), "macrocell")] {
        assert_eq!(error.kind(), ErrorKind::Limit);
        assert!(error.to_string().contains(advice), "{error}");
    }
}

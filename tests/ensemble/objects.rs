//! Objects and apgcodes. The codes are Catagolue's.

use lifebench::ensemble::{Objects, count_objects};
use lifebench::{
    Control, Format, Options, Pattern, ReadOptions, Simulation, Universe, WriteOptions, load,
};
use rstest::rstest;

fn objects_of(universe: &Universe) -> Objects {
    count_objects(universe, &Options::default(), &Control::new()).unwrap()
}

pub fn listed(counts: impl IntoIterator<Item = (String, u64)>) -> String {
    let mut items = Vec::from_iter(counts);
    items.sort();
    Vec::from_iter(items.iter().map(|(code, count)| format!("{code}:{count}"))).join(" ")
}

fn after(source: &str, rule: &str, generations: u64) -> Universe {
    let mut options = ReadOptions::default();
    options.rule = Some(rule.parse().unwrap());
    let mut simulation = Simulation::new(&load(source, &options).unwrap().universe).unwrap();
    simulation.step(generations).unwrap();
    simulation.into_universe()
}

fn apgcode(universe: &Universe) -> lifebench::Result<String> {
    let mut text = Vec::new();
    lifebench::write(universe, Format::Apgcode, &WriteOptions::default(), &mut text)?;
    Ok(String::from_utf8(text).unwrap().trim().to_owned())
}

#[rstest]
#[case("xs6_39c", 1)]
#[case("xs10_32qr", 1)]
#[case("xp2_318c", 2)]
#[case("xp3_co9nas0san9oczgoldlo0oldlogz1047210127401", 3)]
#[case("xp8_gk2gb3z11", 8)]
#[case("xp15_4r4z4r4", 15)]
#[case("xp30_w33z8kqrqk8zzzx33", 30)]
#[case("xq4_153", 4)]
#[case("xq4_27deee6", 4)]
fn an_object_is_itself_in_every_phase(#[case] code: &str, #[case] period: u64) {
    for generations in (0..period).step_by(period as usize / 8 + 1) {
        let universe = after(code, "B3/S23", generations);
        let objects = objects_of(&universe);
        assert_eq!((listed(objects.counts), objects.unsettled_cells), (format!("{code}:1"), 0));
        assert_eq!(apgcode(&universe).unwrap(), code);
    }
}

#[rstest]
#[case::bi_block("xs8_rr", "B3/S23", 0, "xs4_33:2")]
#[case::traffic_light("xp2_s01110szw222", "B3/S23", 0, "xp2_7:4")]
#[case::r_pentomino(
    "r-pentomino",
    "B3/S23",
    1103,
    "xp2_7:4 xq4_153:6 xs4_33:8 xs5_253:1 xs6_356:1 xs6_696:4 xs7_2596:1"
)]
#[case::nothing("diehard", "B3/S23", 130, "")]
#[case::another_rule("xq4_153", "B36/S23", 7, "xq4_153:1")]
fn clusters_are_divided(
    #[case] source: &str,
    #[case] rule: &str,
    #[case] generations: u64,
    #[case] expected: &str,
) {
    let objects = objects_of(&after(source, rule, generations));
    assert_eq!((listed(objects.counts).as_str(), objects.unsettled_cells), (expected, 0));
}

#[rstest]
fn a_glider_is_one_object_wherever_it_is_on_the_grid(
    #[values(":T12,10", ":T0,9", ":K30*,30")] grid: &str,
) {
    for generations in 0..70 {
        let objects = objects_of(&after("glider", &format!("B3/S23{grid}"), generations));
        assert_eq!(listed(objects.counts), "xq4_153:1", "at generation {generations}");
    }
}

#[rstest]
#[case::pre_block(&["OO", "O."])]
#[case::pre_beehive(&["OOO", "OOO"])]
#[case::spark(&["O"])]
fn cells_that_have_yet_to_settle_are_no_object(#[case] rows: &[&str]) {
    let cells = Pattern::from_rows(rows, (0, 0), 'O').unwrap();
    let (population, universe) = (cells.len(), Universe::new(cells, lifebench::Rule::life()));
    let objects = objects_of(&universe);
    assert_eq!((objects.counts.len(), objects.unsettled_cells), (0, population));
    assert!(apgcode(&universe).is_err());
}

#[test]
fn a_gun_is_named_by_its_growth() {
    let objects = objects_of(&after("gosper-gun", "B3/S23", 0));
    assert!(objects.counts.keys().any(|code| code.starts_with("yl30_1_5_")), "{objects:?}");
}

#[test]
fn a_large_pattern_that_is_far_from_settled_is_refused() {
    let chaos = after("soup:1500x1500", "B3/S23:T1500,1500", 0);
    let error = count_objects(&chaos, &Options::default(), &Control::new()).unwrap_err();
    assert!(error.to_string().contains("step it further"), "{error}");
}

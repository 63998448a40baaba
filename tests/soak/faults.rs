//! Spot checks must catch planted faults, and must never fail on a correct backend.

use std::time::Duration;

use lifebench::soak::{Ending, Settings};
use lifebench::{
    Area, Cells, Control, Count, Engine, MemoryLimit, Options, ReadOptions, Result, Stepper,
    Universe, Visit, advance_by_strides,
};
use rstest::rstest;
use tempfile::tempdir;

use crate::support::{engine, opened, pattern, soak, unbroken, until};

/// A stepper that runs `tiles`, but changes to `wrong_rule` at generation `fails_at`.
struct FaultyStepper {
    inner: Box<dyn Stepper>,
    generation: u64,
    fails_at: u64,
    wrong_rule: String,
}

fn faulty(fails_at: u64, wrong_rule: &str) -> Engine {
    let wrong_rule = wrong_rule.to_owned();
    Engine::new("faulty", move |universe, options| {
        let inner = engine("tiles").build(universe, options)?;
        let (generation, wrong_rule) = (universe.generation.to_u64().unwrap(), wrong_rule.clone());
        Ok(Box::new(FaultyStepper { inner, generation, fails_at, wrong_rule }))
    })
}

impl Cells for FaultyStepper {
    fn blocks(&self, area: Area, visit: &mut Visit<'_>) -> Result<()> {
        self.inner.blocks(area, visit)
    }
}

impl Stepper for FaultyStepper {
    fn advance(&mut self, generations: &Count, control: &Control) -> Result<Count> {
        advance_by_strides(generations, control, |_| {
            if self.generation == self.fails_at {
                let cells = self.snapshot(Area::EVERYWHERE, MemoryLimit::default())?;
                let changed = Universe::new(cells, self.wrong_rule.parse()?);
                self.inner = engine("tiles").build(&changed, &Options::default())?;
            }
            self.generation += 1;
            self.inner.step(1).map(|()| 1)
        })
    }
}

/// Settings under which a spot check begins as soon as the last one has ended.
fn always_checking(goal: &str, engine: Engine) -> Settings {
    let mut settings = until(goal, engine);
    settings.check_every = Some(Duration::ZERO);
    settings
}

#[test]
fn a_fault_stops_the_run_and_leaves_the_evidence_and_a_good_checkpoint() {
    let (folder, start) = (tempdir().unwrap(), pattern("soup:64x64", "B3/S23:T64,64"));
    let mut settings = always_checking("1000", faulty(20, "B36/S23:T64,64"));
    settings.checkpoint_every = Some(Duration::ZERO);
    let report = soak(folder.path(), Some(&start), &settings);
    let Ending::Mismatch(mismatch) = report.ending else { panic!("{:?}", report.ending) };
    assert_eq!((mismatch.from, report.generation), (20.into(), 21.into()));

    let saved = opened(folder.path());
    let generation = saved.generation.to_u64().unwrap();
    assert!((1..=20).contains(&generation) && report.checkpoint == generation);
    assert_eq!(saved.cells.summary().unwrap(), unbroken(&start, generation));

    let evidence = |name: &str| {
        let path = mismatch.evidence.as_ref().unwrap().join(name);
        lifebench::load(path, &ReadOptions::default()).unwrap().universe.cells.summary().unwrap()
    };
    assert_eq!(evidence("before.rle"), unbroken(&start, 20));
    assert_eq!(evidence("expected.rle"), unbroken(&start, 21));
    assert_eq!(evidence("found.rle"), report.summary);
    assert_ne!(report.summary, unbroken(&start, 21));

    let resumed = soak(folder.path(), None, &until("100", engine("tiles")));
    assert_eq!(resumed.summary, unbroken(&start, 100));
}

/// The last three are wrong only at the edges, and no window there covers the whole grid.
#[rstest]
#[case("soup:600x600", "B3/S23", "B36/S23")]
#[case("soup:50x50x50", "3D4..7/6..8:T50,50,50", "3D4..7/6,7:T50,50,50")]
#[case("soup:300x300", "B34/S34:T300,300", "B34/S34:P300,300")]
#[case("soup:300x300", "B34/S34:P300,300", "B34/S34:T300,300")]
#[case("soup:300x300", "B34/S34:T300+1,300", "B34/S34:T300,300")]
fn random_windows_find_a_fault(#[case] source: &str, #[case] rule: &str, #[case] wrong: &str) {
    let settings = always_checking("20000", faulty(0, wrong));
    let report = soak(tempdir().unwrap().path(), Some(&pattern(source, rule)), &settings);
    assert!(matches!(report.ending, Ending::Mismatch(_)), "{:?}", report.ending);
}

#[test]
fn windows_find_the_few_cells_of_a_vast_plane() {
    let mut cells = lifebench::Pattern::new();
    for (x, y) in [(0, 1 << 40), (1 << 40, 0), (-(1 << 40), -(1 << 40))] {
        cells.extend([(x, y), (x + 1, y), (x, y + 1), (x + 1, y + 1)]);
    }
    let start = Universe::new(cells, "B3/S23".parse().unwrap());
    let report =
        soak(tempdir().unwrap().path(), Some(&start), &always_checking("4000", engine("tiles")));
    assert!(report.checked_share > 0.0 && report.checked_share < 0.4, "{}", report.checked_share);
}

#[rstest]
fn a_correct_backend_passes_at_every_kind_of_edge(
    #[values("P300,290", "T300,290", "T300+7,290", "K300*,290", "K300,290*+1", "C300,290", "S300")]
    grid: &str,
    #[values("B34/S34", "B026/S13")] rule: &str,
) {
    let rule = format!("{rule}:{grid}");
    let mut settings = always_checking("600", engine("tiles"));
    settings.sample_every = Some(1000.into());
    let report = soak(tempdir().unwrap().path(), Some(&pattern("soup:300x290", &rule)), &settings);
    assert!(matches!(report.ending, Ending::Goal), "{:?}", report.ending);
    assert!(report.spot_checks >= 600 / 64 / 2);
}

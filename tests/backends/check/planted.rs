//! Subtle faults in a user's stepper are caught by the conformance suite, and shrunk.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use lifebench::check::{Class, Fault, RandomCheck, Verdict, assert_conforms, conformance};
use lifebench::*;
use rstest::rstest;

use crate::reference::Reference;
use crate::support::cells_of;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Bug {
    None,
    BornWithSix,
    SurvivesWithEight,
    /// One diagonal neighbour is lost across the boundary between two words.
    Seam,
    NegativeCoordinates,
    Beyond32Bits,
    /// A long call takes a generation too few.
    LongCalls,
    /// Every call but the first takes a generation too few.
    SecondCall,
    IgnoresControl,
    /// Windows are cut one cell short.
    Windows,
    Panics,
}

struct Mine {
    cells: HashSet<(i64, i64)>,
    bug: Bug,
    calls: u32,
}

fn mine(bug: Bug) -> Engine {
    Engine::new("mine", move |universe, _| {
        if universe.rule != Rule::life() {
            return Err(Error::new(ErrorKind::Unsupported, "only Life"));
        }
        let cells = cells_of(&*universe.cells).iter().map(|cell| (cell.x, cell.y)).collect();
        Ok(Box::new(Mine { cells, bug, calls: 0 }))
    })
}

impl Mine {
    fn next(&self) -> HashSet<(i64, i64)> {
        let mut counts = HashMap::new();
        for &(x, y) in &self.cells {
            for Cell { x: right, y: down, .. } in Neighbourhood::Moore.offsets() {
                let is_lost = self.bug == Bug::Seam && (x & 63, right, down) == (63, 1, 1);
                *counts.entry((x + right, y + down)).or_insert(0) += u8::from(!is_lost);
            }
        }
        let lives =
            |&((x, y), count): &((i64, i64), u8)| match (self.cells.contains(&(x, y)), count) {
                (false, 6) => self.bug == Bug::BornWithSix,
                (true, 8) => self.bug == Bug::SurvivesWithEight,
                (_, 7) if self.bug == Bug::Panics => panic!("seven"),
                (true, 2) if self.bug == Bug::NegativeCoordinates => x >= 0 || y >= 0,
                (true, 2) if self.bug == Bug::Beyond32Bits => i32::try_from(x).is_ok(),
                (alive, _) => count == 3 || alive && count == 2,
            };
        counts.into_iter().filter(lives).map(|(cell, _)| cell).collect()
    }
}

impl Cells for Mine {
    fn blocks(&self, area: Area, visit: &mut Visit<'_>) -> Result<()> {
        let is_kept = |cell: &(i64, i64)| self.bug != Bug::Windows || cell.0 < area.max().x;
        Pattern::stream(self.cells.iter().copied().filter(is_kept), area, visit)
    }
}

impl Stepper for Mine {
    fn advance(&mut self, generations: &Count, control: &Control) -> Result<Count> {
        self.calls += 1;
        let mut skips = match self.bug {
            Bug::LongCalls => generations.to_u64() >= Some(100),
            Bug::SecondCall => self.calls > 1,
            _ => false,
        };
        let control = if self.bug == Bug::IgnoresControl { &Control::new() } else { control };
        advance_by_strides(generations, control, |_| {
            if !std::mem::take(&mut skips) {
                self.cells = self.next();
            }
            Ok(1)
        })
    }
}

#[test]
fn a_sound_stepper_conforms() {
    let report = conformance(mine(Bug::None)).unwrap();
    assert_eq!(report.verdict(), Verdict::Agree, "{report}");
    assert!(report.compared.iter().any(|(name, cases)| name == "mine" && *cases > 100), "{report}");
}

#[rstest]
fn a_wrong_result_is_shrunk_to_a_few_cells_that_show_it(
    #[values(
        Bug::BornWithSix,
        Bug::SurvivesWithEight,
        Bug::Seam,
        Bug::NegativeCoordinates,
        Bug::Beyond32Bits,
        Bug::LongCalls,
        Bug::SecondCall
    )]
    bug: Bug,
) {
    let random =
        |seed| RandomCheck::new(seed).rule(Rule::life()).cases(1000).time_limit(Duration::MAX);
    let judges = ["dense", "tiles"].map(|name| Engine::from(name.parse::<Backend>().unwrap()));
    let field = || judges.iter().cloned().chain([mine(bug)]);
    let by_seed = (10..12).map(|seed| random(seed).engines(field()).run(&Control::new()));
    for report in by_seed.chain([conformance(mine(bug))]) {
        let fault = report.unwrap().failure.expect("it is caught").fault;
        let Fault::Disagreement(found) = &fault else { panic!("{fault}") };
        let (case, start) = (&found.counterexample, cells_of(&*found.counterexample.start.cells));
        assert_eq!(found.outvoted, ["mine"]);
        assert!(start.len() <= 12, "{found}");

        let mut reference = Reference::new("B3/S23", &start, 0);
        reference.step(case.generations().to_u64().unwrap());
        let mut stepper = mine(bug).build(&case.start, &Options::default()).unwrap();
        case.calls.iter().for_each(|call| stepper.step(call.to_u64().unwrap()).unwrap());
        assert_eq!([&found.expected, &found.actual], [&reference.pattern(), &cells_of(&*stepper)]);
        assert_ne!(found.expected, found.actual);
        let shortest = match bug {
            Bug::LongCalls => 100,
            Bug::SecondCall => continue,
            _ => 1,
        };
        assert_eq!(case.generations(), shortest, "{found}");
    }
}

#[rstest]
#[case(Bug::IgnoresControl, "does not stop")]
#[case(Bug::Windows, "`blocks` is wrong in the window")]
#[case(Bug::Panics, "it panicked: seven")]
fn a_broken_promise_is_named(#[case] bug: Bug, #[case] reason: &str) {
    let report = conformance(mine(bug)).unwrap();
    assert_eq!(report.verdict(), Verdict::Broken);
    assert!(report.to_string().contains(reason), "{report}");
}

#[test]
#[should_panic(expected = "the odd one out is mine")]
fn the_assertion_fails_with_the_counterexample() {
    assert_conforms(mine(Bug::BornWithSix));
}

#[test]
fn an_engine_that_declines_everything_does_not_pass() {
    let picky = Engine::new("picky", |_, _| Err(Error::new(ErrorKind::Unsupported, "no")));
    assert!(conformance(picky).unwrap_err().to_string().contains("declined every case"));
}

#[test]
fn a_case_is_replayed_from_its_seed() {
    let engines = || [Engine::all().remove(0), mine(Bug::Beyond32Bits)];
    let run = |random: RandomCheck| {
        random.engines(engines()).time_limit(Duration::MAX).run(&Control::new()).unwrap()
    };
    let first = run(RandomCheck::new(5).cases(1000));
    assert!(first.cases > 1);
    let failure = first.failure.unwrap();
    let again = run(RandomCheck::new(failure.seed.unwrap()).cases(1)).failure.unwrap();
    assert_eq!((again.threads, again.simd), (failure.threads, failure.simd));
    assert_eq!(again.fault.to_string(), failure.fault.to_string());
}

/// An engine for the torus that loses the columns from `first_bad` on.
fn on_a_torus(first_bad: i64) -> Engine {
    Engine::new("mine", move |universe, options| {
        if universe.rule.grid_kind() != GridKind::Torus || universe.rule.dimensions() == 3 {
            return Err(Error::new(ErrorKind::Unsupported, "only tori"));
        }
        let left = universe.rule.topology().area().min().x;
        let cells = cells_of(&*universe.cells);
        let kept = Pattern::from_iter(cells.iter().filter(|cell| {
            cell.x.abs_diff(left) < first_bad as u64 || !universe.rule.topology().is_finite()
        }));
        let start =
            Universe::new(kept, universe.rule.clone()).at_generation(universe.generation.clone());
        "dense".parse::<Backend>()?.build(&start, options)
    })
}

#[rstest]
fn an_engine_for_the_torus_gets_wide_grids(#[values(false, true)] is_declared: bool) {
    let declare =
        |it: Engine| if is_declared { it.with_class(Class::new([GridKind::Torus])) } else { it };
    assert_eq!(conformance(declare(on_a_torus(65_536))).unwrap().verdict(), Verdict::Disagree);
    let report = conformance(declare(on_a_torus(1 << 20))).unwrap();
    assert!(report.verdict() == Verdict::Agree && report.engines[0].cases >= 200, "{report}");
}

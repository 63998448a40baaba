//! Spot checks, which compare a small window of the run with the result of another backend.
//!
//! A cell affects only its neighbours, so the next g generations of a window depend only on the
//! cells within g steps of it. Those cells are the window's *light cone*.
//!
//! 1. [`SpotCheck::begin`] chooses a window and copies its light cone.
//! 2. The run goes on for up to g generations.
//! 3. [`SpotCheck::finish`] steps the copy on a plain backend, the *referee*, and compares the
//!    two windows cell for cell.

use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::folder::{Folder, WithPath};
use super::report::Mismatch;
use super::state::{State, corners, since};
use super::team::Team;
use crate::backends::REFEREES;
use crate::common::error::{Error, ErrorKind, Result};
use crate::common::random::Rng;
use crate::life::{Clipped, Edge};
use crate::{
    Area, Backend, Bounds, Cell, Cells, Coordinate, Count, Format, MemoryLimit, Options, Pattern,
    Rule, Simulation, Topology, Universe, WriteOptions,
};

/// This is enough for any light cone. It is too little for a dense box that spans a large grid, so
/// a cone that wraps around such a grid goes to a sparse referee.
const REFEREE_MEMORY: MemoryLimit = MemoryLimit::new(16 << 20);

/// A spot check whose light cone has been copied, and which has yet to be finished.
pub struct SpotCheck {
    window: Area,
    cone: Universe,
    /// The last generation at which the window can be compared. Any earlier one works too.
    pub due: Count,
    /// How long it took to choose the window and copy the cone.
    pub setup_time: Duration,
}

pub enum Verdict {
    /// The windows were equal. The number is the work that was checked, in live cells times
    /// generations.
    Passed(f64),
    /// The windows differ. The universes are the evidence: the light cone, the window according to
    /// the referee, and the window according to the soak.
    Failed(Box<(Mismatch, [Universe; 3])>),
}

impl SpotCheck {
    /// Chooses a window and copies its light cone. `last_state` may be that of an earlier
    /// generation.
    ///
    /// The ranks take turns to choose, each in its own share of the grid. `number` counts the
    /// checks so far, and decides whose turn it is.
    pub fn begin(
        simulation: &Simulation,
        last_state: &State,
        number: u64,
        team: &Team,
    ) -> Result<Self> {
        let (began, rule) = (Instant::now(), simulation.rule());
        let ([min, max], depth) = team.run_on(number as usize % team.size(), || {
            let region = region_to_check(simulation, last_state, team.share_of(rule)?);
            let centre = choose_centre(simulation, region, rule)?;
            let has_fastest = referees(simulation).any(|referee| referee == REFEREES[0]);
            let (window, depth) = window_around(centre, rule, has_fastest);
            Ok((corners(window), depth))
        })?;
        let window = Area::new(min, max);
        let cone = copy_light_cone(simulation, window, depth, team)?;
        let due = simulation.generation() + &(depth as u64).into();
        Ok(Self { window, cone, due, setup_time: began.elapsed() })
    }

    /// Steps the light cone to the generation of `simulation`, and compares the two windows. That
    /// generation must not be past [`Self::due`].
    pub fn finish(self, simulation: &Simulation, team: &Team) -> Result<Verdict> {
        let (window, from) = (self.window, self.cone.generation.clone());
        let found = gather_cells(simulation.snapshot(window, MemoryLimit::new(u64::MAX)), team)?;
        let generations = since(&from, simulation.generation()).to_u64().expect("a check is short");
        let (referee, expected) = team.agree(self.step_cone(referees(simulation), generations))?;
        if found == expected {
            return Ok(Verdict::Passed((found.len() * generations) as f64));
        }
        let mismatch =
            Mismatch { window, from, generations, referee: referee.name(), evidence: None };
        let [expected, found] = [expected, found].map(|cells| {
            Universe::new(cells, self.cone.rule.clone())
                .at_generation(simulation.generation().clone())
        });
        Ok(Verdict::Failed(Box::new((mismatch, [self.cone, expected, found]))))
    }

    /// Steps the light cone on the first of `referees` that has enough memory for it. Returns that
    /// referee and its cells in the window.
    fn step_cone(
        &self,
        referees: impl Iterator<Item = Backend>,
        generations: u64,
    ) -> Result<(Backend, Pattern)> {
        let options = Options::default().with_memory(REFEREE_MEMORY);
        let mut refusal = Error::unsupported("no other backend can check this one");
        for referee in referees.filter(|referee| referee.can_run(&self.cone.rule)) {
            let stepped = referee.build(&self.cone, &options).and_then(|mut stepper| {
                stepper.step(generations)?;
                stepper.snapshot(self.window, MemoryLimit::new(u64::MAX))
            });
            match stepped {
                Err(error) if error.kind() == ErrorKind::Limit => refusal = error,
                stepped => return Ok((referee, stepped?)),
            }
        }
        Err(refusal)
    }
}

/// The backends that share no stepping code with that of `simulation`, in order of preference.
fn referees(simulation: &Simulation) -> impl Iterator<Item = Backend> {
    let running = simulation.backend_names();
    REFEREES.into_iter().filter(move |referee| !running.contains(&referee.name()))
}

/// The part of `share` to choose a window from. Along a finite axis that is all of it. Along an
/// infinite axis it is as far as the cells can have spread since `last_state`.
fn region_to_check(simulation: &Simulation, last_state: &State, share: Area) -> Area {
    let elapsed = since(&last_state.generation, simulation.generation());
    let spread = elapsed.to_u64().map_or(i64::MAX, |cells| cells as i64).max(0);
    let clamp =
        |at: &Coordinate| at.to_i64().unwrap_or(if *at < 0.into() { i64::MIN } else { i64::MAX });
    let as_area = |Bounds { min, max }: &Bounds| {
        Area::new(min.each_ref().map(clamp), max.each_ref().map(clamp))
    };
    let live = last_state.summary.bounds.as_ref().map_or(Cell::default().into(), as_area);
    let sides = simulation.rule().topology().sides();
    let margin = |axis| if sides.get(axis) == Some(&0) { spread } else { i64::MAX };
    let reachable = share.intersection(checkable_area()).unwrap_or(share);
    live.padded([0, 1, 2].map(margin).into()).intersection(reachable).unwrap_or(reachable)
}

/// The union of every rank's cells.
fn gather_cells(own: Result<Pattern>, team: &Team) -> Result<Pattern> {
    let words = own.map(|own| Vec::from_iter(own.words().map(|(at, word)| (at.to_array(), word))));
    let mut all = Pattern::new();
    for (at, word) in team.gather(words)?.into_iter().flatten() {
        all.insert_word(at.into(), word);
    }
    Ok(all)
}

/// Writes the `evidence` of a [`Verdict::Failed`] and a `README.txt` into a new folder inside
/// `folder`, and returns its path. `engine` is the name of the backend that failed the check.
pub fn save_evidence(
    folder: &Folder,
    Mismatch { window, from, referee, .. }: &Mismatch,
    evidence: &[Universe; 3],
    engine: &str,
) -> Result<PathBuf> {
    let path = folder.unused_path("mismatch", "");
    fs::create_dir(&path).with_path(&path)?;
    let [.., Universe { generation, rule, .. }] = evidence;
    let format = Format::usual_for(rule);
    let ending = format.extensions()[0];
    for (name, universe) in ["before", "expected", "found"].into_iter().zip(evidence) {
        let file = path.join(format!("{name}.{ending}"));
        crate::save(universe, &file, Some(format), &WriteOptions::default())?;
    }
    let (min, max) = (window.min(), window.max());
    let note = format!(
        "{engine} and {referee} differ at generation {generation}, from {min} to {max}.\n\n\
         before.{ending}    all that can affect that window, at generation {from}\n\
         expected.{ending}  the window according to {referee}\n\
         found.{ending}     the window according to {engine}\n"
    );
    fs::write(path.join("README.txt"), note).with_path(&path).map(|()| path)
}

/// Windows stay inside this area, so that no light cone comes near the end of 64-bit coordinates.
fn checkable_area() -> Area {
    Area::new([-(1 << 62); 3], [1 << 62; 3])
}

fn random_cell(rng: &mut Rng, area: Area) -> [i64; 3] {
    let (min, max) = (area.min().to_array(), area.max().to_array());
    [0, 1, 2].map(|axis| rng.within(min[axis]..=max[axis]))
}

/// Chooses the centre of a window in `region`. Half of the centres are at live cells. A quarter are
/// on the border of the region, where edges and ranks meet. A quarter are anywhere, in case a
/// faulty backend makes cells appear from nothing.
fn choose_centre(cells: &dyn Cells, region: Area, rule: &Rule) -> Result<Cell> {
    let rng = &mut Rng::new(RandomState::new().hash_one(0));
    let mut centre = random_cell(rng, region);
    match rng.within(0..=3) {
        0 => {}
        1 => {
            let axis = rng.pick(&[0, 1, 2][..rule.dimensions()]);
            centre[axis] = rng.pick(&[region.min(), region.max()]).to_array()[axis];
        }
        _ if has_life(cells, Area::from(Cell::from(centre)).padded([2; 3].into()))? => {}
        _ => return random_live_cell(rng, cells, region),
    }
    Ok(centre.into())
}

/// A place near a live cell. It halves `region` again and again, and keeps a random half that has
/// live cells.
fn random_live_cell(rng: &mut Rng, cells: &dyn Cells, mut region: Area) -> Result<Cell> {
    loop {
        let axis = (0..3).max_by_key(|&axis| region.size()[axis]).unwrap_or(0);
        if region.size()[axis] <= 4 {
            return Ok(random_cell(rng, region).into());
        }
        let first = rng.pick(&[0, 1]);
        let half = |index| region.slice(axis, index, 2).expect("it is over four cells long");
        region = if has_life(cells, half(first))? { half(first) } else { half(1 - first) };
    }
}

fn has_life(cells: &dyn Cells, area: Area) -> Result<bool> {
    let mut found = false;
    // An error is the way to end a stream early.
    let listed = Clipped(cells, area).blocks(area, &mut |_| {
        found = true;
        Err(Error::invalid(""))
    });
    if found { Ok(true) } else { listed.map(|()| false) }
}

/// How far along each axis a cell can have an effect within `generations`.
fn reach(rule: &Rule, generations: i64) -> Cell {
    rule.neighbourhood().reach().zip([generations; 3].into(), |unit, steps| unit * steps)
}

/// The window around `centre`, and the number of generations to follow it for.
///
/// `large` says that the fastest referee is available. That referee stores a dense box, which would
/// have to span the whole grid near a joined edge, so a window there is small all the same.
fn window_around(centre: Cell, rule: &Rule, large: bool) -> (Area, i64) {
    let grid = rule.topology();
    let depth = match (rule.dimensions(), large) {
        (2, true) => 64,
        (2, false) => 16,
        (_, true) => 8,
        (_, false) => 4,
    };
    let window = Area::from(centre).padded(reach(rule, depth));
    let cone = window.padded(reach(rule, depth));
    if grid.area().volume() <= cone.volume() {
        (grid.area(), depth)
    } else if large && grid.edge() != Edge::Dead && !grid.area().encloses(cone) {
        window_around(centre, rule, false)
    } else {
        (window.intersection(grid.area()).unwrap_or(grid.area()), depth)
    }
}

/// Copies the cells of all ranks that can affect `window` within `depth` generations. The result
/// has the rule to step the copy under.
fn copy_light_cone(
    simulation: &Simulation,
    window: Area,
    depth: i64,
    team: &Team,
) -> Result<Universe> {
    let (mut rule, grid) = (simulation.rule().clone(), simulation.rule().topology());
    let padded = window.padded(reach(&rule, depth));
    let own_cells = if grid.area().encloses(padded) {
        // No edge is within reach, so the referee need not know of the grid.
        rule = rule.clone().on(Topology::unbounded(rule.dimensions()));
        copy_cells(simulation, [padded], None)
    } else if grid.edge() == Edge::Dead || window == grid.area() {
        copy_cells(simulation, [padded.intersection(grid.area()).unwrap_or(window)], None)
    } else {
        let mask = cone_across_edges(window, depth, &rule);
        let areas = mask.corners().filter_map(|corner| mask.block(corner)?.bounds());
        copy_cells(simulation, areas, Some(&mask))
    };
    let cone = Universe::new(gather_cells(own_cells, team)?, rule);
    Ok(cone.at_generation(simulation.generation().clone()))
}

/// Every place within `depth` steps of `window`. Across twisted or shifted edges that can have any
/// shape, so it is found by a breadth-first search.
fn cone_across_edges(window: Area, depth: i64, rule: &Rule) -> Pattern {
    let (grid, offsets) = (rule.topology(), Vec::from_iter(rule.neighbourhood().offsets()));
    let mut cone = Pattern::from_iter(window.cells());
    let mut frontier = Vec::from_iter(window.cells());
    for _ in 0..depth {
        for cell in std::mem::take(&mut frontier) {
            for neighbour in offsets.iter().filter_map(|&step| grid.resolve(cell.plus(step))) {
                if !cone.contains(neighbour) {
                    cone.insert(neighbour);
                    frontier.push(neighbour);
                }
            }
        }
    }
    cone
}

/// Copies those of `cells` that lie in any of `areas`, and in `mask` if there is one.
fn copy_cells(
    cells: &dyn Cells,
    areas: impl IntoIterator<Item = Area>,
    mask: Option<&Pattern>,
) -> Result<Pattern> {
    let mut copy = Pattern::new();
    for area in areas {
        Clipped(cells, area).blocks(area, &mut |block| {
            let mut block = block.clone();
            if let Some(mask) = mask.and_then(|mask| mask.block(block.corner())) {
                block.rows_mut().iter_mut().zip(mask.rows()).for_each(|(row, mask)| *row &= mask);
            }
            copy.insert_block(&block);
            Ok(())
        })?;
    }
    Ok(copy)
}

//! Spot checks. Nothing outruns light, so a window's next g generations follow from the cells
//! within g of it. Those are copied, the run goes on, and another backend steps the copy.

mod window;

use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;

use super::Team;
use super::folder::{Folder, at};
use super::outcome::Mismatch;
use super::state::{State, corners, since};
use crate::backends::REFEREES;
use crate::common::error::{Error, ErrorKind, Result};
use crate::common::random::Rng;
use crate::{
    Area, Backend, Bounds, Cell, Cells, Coordinate, Count, Engine, Format, MemoryLimit, Options,
    Pattern, Rule, Universe, WriteOptions,
};
use window::{Cone, centre, window_at, within_reach};

/// Enough for any cone, but not for a box that spans a large grid: that takes a sparse referee.
const REFEREE_MEMORY: MemoryLimit = MemoryLimit::new(16 << 20);

pub struct Checker {
    /// The backends that share no stepping code with the soak's, the plainest first.
    referees: Vec<Backend>,
    rule: Rule,
    rng: Rng,
    begun: usize,
}

/// A check whose cone has been copied.
pub struct Check {
    window: Area,
    cone: Universe,
    /// The last generation at which the window can be compared. Any earlier one will do.
    pub due: Count,
}

pub enum Verdict {
    /// With the live cells times generations that it covered.
    Passed(f64),
    Failed(Box<Evidence>),
}

pub struct Evidence {
    pub mismatch: Mismatch,
    /// The cone, the referee's window and the soak's.
    universes: [Universe; 3],
}

impl Checker {
    pub fn new(engine: &Engine, rule: &Rule) -> Self {
        let referees = REFEREES.into_iter().filter(|it| it.name() != engine.name()).collect();
        let rng = Rng::new(RandomState::new().hash_one(0));
        Self { referees, rule: rule.clone(), rng, begun: 0 }
    }

    /// The ranks take turns to choose a window, in their own share. `known` is a recent state.
    pub fn begin(
        &mut self,
        cells: &dyn Cells,
        generation: &Count,
        known: &State,
        team: &Team,
    ) -> Result<Check> {
        let ([min, max], depth) = team.ask(self.begun % team.size(), || {
            let region = self.region(known, generation, team.share_of(&self.rule)?);
            let centre = centre(&mut self.rng, cells, region, &self.rule)?;
            let has_plainest = self.referees.contains(&REFEREES[0]);
            let (window, depth) = window_at(centre, &self.rule, has_plainest);
            Ok((corners(window), depth))
        })?;
        self.begun += 1;
        let window = Area::new(min, max);
        let cone = Cone::new(window, depth, &self.rule);
        let cells = pooled(cone.cut_from(cells), team)?;
        let cone = Universe::new(cells, cone.rule).at_generation(generation.clone());
        Ok(Check { window, cone, due: generation + &(depth as u64).into() })
    }

    /// Where to look: along a finite axis all of `share`, and otherwise as far as life can be.
    fn region(&self, known: &State, generation: &Count, share: Area) -> Area {
        let grown = since(&known.generation, generation).to_u64().map_or(i64::MAX, |n| n as i64);
        let narrow = |at: &Coordinate| {
            at.to_i64().unwrap_or(if *at < 0.into() { i64::MIN } else { i64::MAX })
        };
        let as_area = |Bounds { min, max }: &Bounds| {
            Area::new(min.each_ref().map(narrow), max.each_ref().map(narrow))
        };
        let live = known.summary.bounds.as_ref().map_or(Cell::default().into(), as_area);
        let sides = self.rule.topology().sides();
        let margin = |axis| if sides.get(axis) == Some(&0) { grown.max(0) } else { i64::MAX };
        let reachable = share.intersection(within_reach()).unwrap_or(share);
        live.padded([0, 1, 2].map(margin).into()).intersection(reachable).unwrap_or(reachable)
    }

    /// Compares the window at `generation`, which is at most the one that is due.
    pub fn conclude(
        &self,
        Check { window, cone, .. }: Check,
        cells: &dyn Cells,
        generation: &Count,
        team: &Team,
    ) -> Result<Verdict> {
        let found = pooled(cells.snapshot(window, MemoryLimit::new(u64::MAX)), team)?;
        let depth = since(&cone.generation, generation).to_u64().expect("a check is short");
        let (referee, expected) = team.agree(self.step(&cone, depth, window))?;
        if found == expected {
            return Ok(Verdict::Passed((found.len() * depth) as f64));
        }
        let from = cone.generation.clone();
        let mismatch = Mismatch { window, from, referee: referee.name(), evidence: None };
        let after =
            |cells| Universe::new(cells, cone.rule.clone()).at_generation(generation.clone());
        let universes = [cone.clone(), after(expected), after(found)];
        Ok(Verdict::Failed(Box::new(Evidence { mismatch, universes })))
    }

    /// The window according to the first referee that has room for the cone.
    fn step(&self, cone: &Universe, depth: u64, window: Area) -> Result<(Backend, Pattern)> {
        let options = Options::default().with_memory(REFEREE_MEMORY);
        let mut refusal = Error::unsupported("no other backend can check this one");
        for &referee in self.referees.iter().filter(|referee| referee.can_run(&cone.rule)) {
            let stepped = referee.build(cone, &options).and_then(|mut stepper| {
                stepper.step(depth)?;
                stepper.snapshot(window, MemoryLimit::new(u64::MAX))
            });
            match stepped {
                Err(error) if error.kind() == ErrorKind::Limit => refusal = error,
                stepped => return Ok((referee, stepped?)),
            }
        }
        Err(refusal)
    }
}

/// The union of every rank's cells.
fn pooled(own: Result<Pattern>, team: &Team) -> Result<Pattern> {
    let words = own.map(|own| Vec::from_iter(own.words().map(|(at, word)| (at.to_array(), word))));
    let mut all = Pattern::new();
    for (at, word) in team.gather(words)?.into_iter().flatten() {
        all.insert_word(at.into(), word);
    }
    Ok(all)
}

impl Evidence {
    /// Writes the three patterns and a note into a new folder, and returns that.
    pub fn save(&self, folder: &Folder, engine: &str) -> Result<PathBuf> {
        let path = folder.unused("mismatch", "");
        at(&path, fs::create_dir(&path))?;
        let [cone, _, Universe { generation, rule, .. }] = &self.universes;
        let format = Format::usual_for(rule);
        let ending = format.extensions()[0];
        for (name, universe) in ["before", "expected", "found"].into_iter().zip(&self.universes) {
            let file = path.join(format!("{name}.{ending}"));
            crate::save(universe, &file, Some(format), &WriteOptions::default())?;
        }
        let (Mismatch { window, from, referee, .. }, [min, max]) =
            (&self.mismatch, corners(self.mismatch.window));
        let ranges = (0..rule.dimensions()).map(|axis| format!("{}..{}", min[axis], max[axis]));
        let note = format!(
            "{engine} and {referee} differ at generation {generation}, from {} to \
             {}.\n\nbefore.{ending}    all that can affect that window, at generation \
             {from}\nexpected.{ending}  the window according to {referee}\nfound.{ending}     the \
             window according to {engine}\n\nTo step it again:\nlifebench show before.{ending} \
             --gens {} --backend {engine} --window {}\n",
            window.min(),
            window.max(),
            since(&cone.generation, generation),
            ranges.collect::<Vec<_>>().join(","),
        );
        at(&path, fs::write(path.join("README.txt"), note)).map(|()| path)
    }
}

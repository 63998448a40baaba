//! Receiving the runs of a sweep, from its file and from its threads.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::sync::Arc;

use super::check::Sample;
use super::report::Sums;
use super::run::{Run, Setting};
use crate::ensemble::Ranges;
use crate::ensemble::dealer::Sink;
use crate::{Control, Error, Result};

/// Each setting of a sweep, with the seeds to run for it.
pub type Plan = [(Arc<Setting>, Ranges)];

/// What is kept of the runs so far.
pub struct Collector<'a> {
    /// These are in the order of the plan, and `places` has their indices by name.
    pub sums: Vec<Sums>,
    places: HashMap<&'a str, usize>,
    pub sample: Sample,
    pub runs: u64,
    pub control: &'a Control,
}

impl<'a> Collector<'a> {
    pub fn new(plan: &'a Plan, control: &'a Control) -> Self {
        Self {
            sums: plan.iter().map(|(setting, _)| Sums::new(Arc::clone(setting))).collect(),
            places: plan.iter().map(|(setting, _)| setting.name.as_str()).zip(0..).collect(),
            sample: Sample::default(),
            runs: 0,
            control,
        }
    }

    fn add(&mut self, run: &Run) {
        self.sums[self.places[run.setting.name.as_str()]].add(run);
        self.sample.offer(run);
        self.runs += 1;
        self.control.set_progress(self.runs as f64);
    }

    /// Takes a run from the file of an earlier call.
    pub fn resume(&mut self, run: Run, plan: &Plan) -> Result<()> {
        let is_planned = |&&place: &&usize| {
            let (setting, seeds) = &plan[place];
            seeds.contains(run.seed) && setting.last_generation(run.cycle) == run.generation
        };
        let Some(&place) = self.places.get(run.setting.name.as_str()).filter(is_planned) else {
            return Err(Error::invalid(
                "this run is not part of the sweep; to keep it, write the new runs to another file",
            ));
        };
        if !self.sums[place].seeds.contains(run.seed) {
            self.add(&Run { setting: Arc::clone(&plan[place].0), ..run });
        }
        Ok(())
    }
}

pub enum Output<'a> {
    Visitor(&'a mut (dyn FnMut(&Run) -> Result<()> + Send)),
    File(BufWriter<File>, &'a Path),
}

/// Receives the new runs.
pub struct Recorder<'a, 'b> {
    pub collector: Collector<'a>,
    pub output: Output<'b>,
    pub cell_updates: f64,
}

impl Sink<Run> for Recorder<'_, '_> {
    fn add(&mut self, run: Run) -> Result<()> {
        match &mut self.output {
            Output::Visitor(visit) => visit(&run)?,
            Output::File(file, path) => {
                run.write(file).map_err(|error| error.in_file(path.display()))?
            }
        }
        self.collector.add(&run);
        self.cell_updates += run.setting.cells() * run.lifespan().unwrap_or(run.generation) as f64;
        Ok(())
    }

    fn save(&mut self) -> Result<()> {
        let Output::File(file, path) = &mut self.output else { return Ok(()) };
        file.flush().map_err(|error| Error::from(error).in_file(path.display()))
    }
}

impl Sink<Run> for Vec<Run> {
    fn add(&mut self, run: Run) -> Result<()> {
        self.push(run);
        Ok(())
    }

    fn save(&mut self) -> Result<()> {
        Ok(())
    }
}

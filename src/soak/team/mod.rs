//! The processes that share a soak: one, or the ranks that `mpirun` has started.
//!
//! Every rank runs the same code. Whatever could differ between them, such as a clock, a signal or
//! an error, goes through [`Team::gather`] before it is acted on, so none is ever left waiting.

mod agreement;
mod launcher;
#[cfg(feature = "mpi")]
mod world;

use std::ffi::OsStr;
use std::fmt;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::backends::DISTRIBUTED;
use crate::common::error::{Error, Result};
use crate::life::Edge;
use crate::{Area, Backend, Engine, Options, ReadOptions, Rule, Stepper, Universe};
use launcher::Launch;

/// The processes that run a soak together. The default is this process alone.
#[derive(Clone, Default)]
pub struct Team {
    #[cfg(feature = "mpi")]
    world: Option<std::sync::Arc<world::World>>,
}

impl fmt::Debug for Team {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Team(rank {} of {})", self.rank(), self.size())
    }
}

impl Team {
    /// The ranks that `mpirun` or `srun` has started, or else this process alone.
    ///
    /// Under a launcher it starts MPI, so it can be called only once, and the team must then be
    /// used by one thread at a time. It refuses several ranks without the Cargo feature `mpi`.
    pub fn join() -> Result<Self> {
        let Some(Launch { variable, processes }) = Launch::detect() else {
            return Ok(Self::default());
        };
        let team = Self {
            #[cfg(feature = "mpi")]
            world: Some(world::World::join()?.into()),
        };
        if processes == 1 || team.size() > 1 {
            return Ok(team);
        }
        Err(Error::unsupported(format!(
            "by the variable {variable}, this is one of {processes} processes that would each run \
             the whole soak, because {}; to run alone, unset {variable}",
            match cfg!(feature = "mpi") {
                true => "the launcher does not belong to the MPI that lifebench was built with",
                false => "this build has no MPI; build it with `--features mpi`",
            }
        )))
    }

    fn place(&self) -> (usize, usize) {
        #[cfg(feature = "mpi")]
        if let Some(world) = &self.world {
            return (world.rank, world.size);
        }
        (0, 1)
    }

    /// This process's number, from 0. Rank 0 keeps the folder, and is the one to print.
    pub fn rank(&self) -> usize {
        self.place().0
    }

    /// The number of processes.
    pub fn size(&self) -> usize {
        self.place().1
    }

    /// For the command: calls `load` on `source`, if there is one, with options under which a
    /// reader keeps only this rank's cells. It fails on all ranks if it fails on any, or if they
    /// have different sources.
    #[doc(hidden)]
    pub fn load<T>(
        &self,
        source: Option<&OsStr>,
        options: &ReadOptions,
        load: impl FnOnce(&OsStr, &ReadOptions) -> Result<T>,
    ) -> Result<Option<T>> {
        self.require_same_source(source)?;
        let (rank, size) = self.place();
        let share = move |rule: &Rule| rule.topology().slab(rank, size).unwrap_or(Area::EVERYWHERE);
        let region = (size > 1).then(|| crate::life::Region(std::sync::Arc::new(share)));
        let options = ReadOptions { region, ..options.clone() };
        self.agree(source.map(|source| load(source, &options)).transpose())
    }

    /// Every rank's value, in order, or the first rank's error.
    pub(super) fn gather<T: Serialize + DeserializeOwned>(&self, own: Result<T>) -> Result<Vec<T>> {
        #[cfg(feature = "mpi")]
        if let Some(world) = self.world.as_ref().filter(|world| world.size > 1) {
            return world.gather(own);
        }
        Ok(vec![own?])
    }

    /// For the command: this rank's value, unless any rank has failed. A rank that gave up alone
    /// would leave the others waiting.
    #[doc(hidden)]
    pub fn agree<T>(&self, own: Result<T>) -> Result<T> {
        self.gather(own.as_ref().map(drop).map_err(Error::clone)).and(own)
    }

    /// Has one rank do `work`, and tells all of the result.
    pub(super) fn ask<T: Serialize + DeserializeOwned>(
        &self,
        rank: usize,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let answer = (self.rank() == rank).then(work).into_iter().collect::<Result<Vec<T>>>();
        let answers = self.gather(answer)?;
        Ok(answers.into_iter().flatten().next().expect("one rank has answered"))
    }

    /// The part of the grid that this rank holds.
    pub(super) fn share_of(&self, rule: &Rule) -> Result<Area> {
        let (grid, (rank, size)) = (rule.topology(), self.place());
        if size == 1 {
            return Ok(grid.area());
        }
        if !grid.is_finite() || !matches!(grid.edge(), Edge::Dead | Edge::Torus) {
            return Err(Error::unsupported(format!(
                "several ranks can share only a torus or a box, such as B3/S23:T4096,4096, and \
                 {rule} is neither"
            )));
        }
        let has_room = grid.sides()[rule.dimensions() - 1] >= size as i64;
        grid.slab(rank, size).filter(|_| has_room).ok_or_else(|| {
            Error::unsupported(format!("the grid of {rule} is too thin for {size} ranks"))
        })
    }

    fn check_engine(&self, engine: &Engine) -> Result<()> {
        let name = engine.name();
        if self.size() > 1 && ![DISTRIBUTED, Backend::default()].map(Backend::name).contains(&name)
        {
            return Err(Error::unsupported(format!(
                "several ranks run on {DISTRIBUTED}, not on {name}"
            )));
        }
        Ok(())
    }

    /// A stepper for this rank's share, and the engine whose code it runs.
    pub(super) fn build(
        &self,
        universe: &Universe,
        engine: &Engine,
        options: &Options,
    ) -> Result<(Box<dyn Stepper>, Engine)> {
        #[cfg(feature = "mpi")]
        if let Some(world) = self.world.clone().filter(|world| world.size > 1) {
            let slab = self.agree(crate::backends::Slab::build(universe, options, world))?;
            return Ok((slab, DISTRIBUTED.into()));
        }
        Ok((engine.build(universe, options)?, engine.clone()))
    }
}

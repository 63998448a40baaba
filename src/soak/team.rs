//! The processes that share a soak: a single one, or the ranks that `mpirun` or `srun` has started.
//!
//! Every rank runs the same code, and so does a single process. Anything that could differ between
//! ranks, such as a clock, a signal or an error, goes through [`Team::gather`] before any of them
//! acts on it. So all ranks take the same branch, and none is left waiting for the others.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::path::Path;
use std::{env, fmt};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::folder::{FileName, Folder, WithPath, checksum_of};
use super::state::State;
use crate::backends::DISTRIBUTED;
use crate::common::error::{Error, Result};
use crate::common::text::quoted;
use crate::life::{Clipped, Edge};
use crate::{
    Area, Backend, Cell, Cells, Count, Engine, Options, ReadOptions, Rule, Simulation, Summary,
    Universe,
};

/// The processes that run a soak together. The default is this process alone.
#[derive(Clone, Default)]
pub struct Team {
    #[cfg(feature = "mpi")]
    ranks: Option<std::sync::Arc<super::mpi::Ranks>>,
}

impl fmt::Debug for Team {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Team(rank {} of {})", self.rank(), self.size())
    }
}

impl Team {
    /// Joins the ranks that `mpirun` or `srun` has started. Without such a launcher, the team is
    /// this process alone.
    ///
    /// Under a launcher this initialises MPI. It can then be called only once, and only one thread
    /// at a time may use the team. Without the Cargo feature `mpi`, it fails if the launcher has
    /// started several processes.
    pub fn join() -> Result<Self> {
        let Some(Launcher { variable, processes }) = Launcher::detect() else {
            return Ok(Self::default());
        };
        let team = Self {
            #[cfg(feature = "mpi")]
            ranks: Some(super::mpi::Ranks::init()?.into()),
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

    fn rank_and_size(&self) -> (usize, usize) {
        #[cfg(feature = "mpi")]
        if let Some(ranks) = &self.ranks {
            return (ranks.rank, ranks.size);
        }
        (0, 1)
    }

    /// The number of this process, counted from 0. Rank 0 writes the history and the heads of the
    /// checkpoints, and should be the only one to print.
    pub fn rank(&self) -> usize {
        self.rank_and_size().0
    }

    /// The number of processes.
    pub fn size(&self) -> usize {
        self.rank_and_size().1
    }

    /// Calls `load` on `source`, if there is one, with options that make a reader keep only this
    /// rank's cells. It fails on all ranks if it fails on any, or if their sources differ.
    #[doc(hidden)]
    pub fn load<T>(
        &self,
        source: Option<&OsStr>,
        options: &ReadOptions,
        load: impl FnOnce(&OsStr, &ReadOptions) -> Result<T>,
    ) -> Result<Option<T>> {
        self.require_same_source(source)?;
        let (rank, size) = self.rank_and_size();
        let share = move |rule: &Rule| rule.topology().slab(rank, size).unwrap_or(Area::EVERYWHERE);
        let region = (size > 1).then(|| crate::life::Region(std::sync::Arc::new(share)));
        let options = ReadOptions { region, ..options.clone() };
        self.agree(source.map(|source| load(source, &options)).transpose())
    }

    /// Sends `own` to all ranks. Returns every rank's value in order of rank, or the error of the
    /// first rank that has one.
    pub(super) fn gather<T: Serialize + DeserializeOwned>(&self, own: Result<T>) -> Result<Vec<T>> {
        #[cfg(feature = "mpi")]
        if let Some(ranks) = self.ranks.as_ref().filter(|ranks| ranks.size > 1) {
            return ranks.gather(own);
        }
        Ok(vec![own?])
    }

    /// Returns `own`, unless any rank has an error, in which case all ranks return that error. A
    /// rank that gave up alone would leave the others waiting.
    #[doc(hidden)]
    pub fn agree<T>(&self, own: Result<T>) -> Result<T> {
        self.gather(own.as_ref().map(drop).map_err(Error::clone)).and(own)
    }

    /// Does `work` on the given `rank` only, and returns its result on every rank.
    pub(super) fn run_on<T: Serialize + DeserializeOwned>(
        &self,
        rank: usize,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let answer = (self.rank() == rank).then(work).into_iter().collect::<Result<Vec<T>>>();
        let answers = self.gather(answer)?;
        Ok(answers.into_iter().flatten().next().expect("one rank has answered"))
    }

    /// The part of the grid that this rank holds. It fails if the grid cannot be shared.
    pub(super) fn share_of(&self, rule: &Rule) -> Result<Area> {
        let (grid, (rank, size)) = (rule.topology(), self.rank_and_size());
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

    /// The state of the whole universe, from the `summary` of each rank's share of it.
    pub(super) fn combine(&self, summary: Result<Summary>, generation: &Count) -> Result<State> {
        let state = |summary| State { generation: generation.clone(), summary };
        let parts = self.gather(summary.map(state))?;
        Ok(state(parts.into_iter().fold(Summary::default(), |sum, it| sum.merged(it.summary))))
    }

    /// The state of the whole universe, of which `simulation` holds this rank's share.
    pub(super) fn state_of(&self, simulation: &Simulation) -> Result<State> {
        self.combine(simulation.summary(), simulation.generation())
    }

    /// Starts a simulation of this rank's share of `universe`. Several ranks always run on
    /// [`DISTRIBUTED`], and one runs on `engine`.
    pub(super) fn simulate(
        &self,
        universe: &Universe,
        engine: &Engine,
        options: &Options,
    ) -> Result<Simulation> {
        #[cfg(feature = "mpi")]
        if let Some(ranks) = self.ranks.clone().filter(|ranks| ranks.size > 1) {
            let engine = Engine::new(DISTRIBUTED.name(), move |universe, options| {
                crate::backends::build_slab(universe, options, ranks.clone())
            });
            return self.agree(Simulation::with_engine(universe, engine, options));
        }
        Simulation::with_engine(universe, engine.clone(), options)
    }
}

/// The checks that all ranks have been given the same work.
///
/// Ranks with different patterns would splice them into one universe. Ranks with different folders
/// would each save a part that the others cannot find. Ranks with different goals would wait for
/// each other for ever.
impl Team {
    /// Fails on every rank unless `describe` returns the same text on all of them. `what` is a
    /// plural noun for the message, such as "goals". A single process does not call `describe`.
    pub(super) fn require_same(
        &self,
        what: &str,
        describe: impl FnOnce() -> Result<String>,
    ) -> Result<()> {
        if self.size() == 1 {
            return Ok(());
        }
        let all = self.gather(describe())?;
        match all.iter().position(|other| *other != all[0]) {
            None => Ok(()),
            Some(rank) => Err(Error::invalid(format!(
                "the ranks have been given different {what}: rank 0 has {}, and rank {rank} has {}",
                all[0], all[rank]
            ))),
        }
    }

    /// Compares the files or names that the patterns are read from. The cells of a file cannot be
    /// compared later, because each rank keeps only its own share of them.
    fn require_same_source(&self, source: Option<&OsStr>) -> Result<()> {
        self.require_same("patterns", || {
            let Some(source) = source else { return Ok("none".to_owned()) };
            let mut file = Path::new(source).to_owned();
            if file.is_dir() {
                // The head of a soak's checkpoint has the checksums of all its parts.
                let folder = Folder(file.clone());
                let newest = folder.checkpoints()?.first().copied();
                file = newest.map_or(file, |newest| folder.path(FileName::head(newest)));
            }
            if !file.is_file() {
                return Ok(quoted(&source.to_string_lossy()));
            }
            let checksum = File::open(&file).and_then(|mut file| checksum_of(&mut file));
            Ok(format!("a file with the checksum {:016x}", checksum.with_path(&file)?))
        })
    }

    /// Fails on every rank if any has been given an engine that cannot run on several ranks.
    pub(super) fn require_distributed(&self, engine: &Engine) -> Result<()> {
        let (name, allowed) = (engine.name(), [DISTRIBUTED, Backend::default()].map(Backend::name));
        self.agree(match self.size() == 1 || allowed.contains(&name) {
            true => Ok(()),
            false => Err(Error::unsupported(format!(
                "several ranks run on {DISTRIBUTED}, not on {name}"
            ))),
        })
    }

    /// Compares the cells of the patterns, unless each rank holds only its own share of them.
    pub(super) fn require_same_cells(&self, Universe { cells, rule, .. }: &Universe) -> Result<()> {
        if self.size() == 1 {
            return Ok(());
        }
        let (share, hull) = self.agree(self.share_of(rule).and_then(|share| {
            let outline = cells.outline()?;
            Ok((share, outline.hull))
        }))?;
        let are_shares = self.gather(Ok(hull.is_none_or(|hull| share.encloses(hull))))?;
        if are_shares.into_iter().all(|is_share| is_share) {
            return Ok(());
        }
        self.require_same("patterns", || {
            let Some(hull) = hull else { return Ok("no cells".to_owned()) };
            // A soup is made on demand and can be huge. A corner of it shows its seed and density.
            let corner = Area::from(hull.min()).padded(Cell::from([255, 255, 3]));
            let sample = if cells.bytes_held() == 0 { corner } else { hull };
            let digest = Clipped(&**cells, sample).summary()?.digest;
            Ok(format!("cells from {} to {} with the digest {digest}", hull.min(), hull.max()))
        })
    }

    /// Checks that all ranks see the same folder. Rank 0 creates a marker file in its folder, and
    /// the others look for that file in theirs. Comparing paths would not do, because each machine
    /// has a `/tmp` of its own.
    pub(super) fn require_shared_folder(&self, Folder(folder): &Folder) -> Result<()> {
        if self.size() == 1 {
            return Ok(());
        }
        let (is_new, mut marker) = (!folder.exists(), None);
        let (name, first_folder): (OsString, String) = self.run_on(0, || {
            fs::create_dir_all(folder).with_path(folder)?;
            let file =
                tempfile::NamedTempFile::with_prefix_in(".lifebench-", folder).with_path(folder)?;
            let name = marker.insert(file).path().file_name().unwrap_or_default().to_owned();
            Ok((name, absolute_name(folder)))
        })?;
        let seen = self.gather(Ok((folder.join(name).exists(), absolute_name(folder))))?;
        drop(marker);
        let Some(rank) = seen.iter().position(|&(is_shared, _)| !is_shared) else { return Ok(()) };
        if is_new && self.rank() == 0 {
            // The folder is empty, so no harm is done if this fails.
            let _ = fs::remove_dir(folder);
        }
        Err(Error::invalid(format!(
            "the ranks have been given different folders: rank {rank} does not see in {} \
             what rank 0 writes to {first_folder}; give all ranks one folder on a shared file system",
            seen[rank].1
        )))
    }
}

fn absolute_name(folder: &Path) -> String {
    quoted(&std::path::absolute(folder).as_deref().unwrap_or(folder).to_string_lossy())
}

/// What the environment says about the launcher, such as `mpirun`, that has started this process.
struct Launcher {
    /// The environment variable that shows the launcher.
    variable: &'static str,
    /// How many processes it has started. If only `PMIX_RANK` is set, this is a lower bound.
    processes: usize,
}

impl Launcher {
    /// Returns `None` if there is no launcher, or if it has started only this process.
    fn detect() -> Option<Self> {
        // An interactive Slurm shell has a launcher's variables, and passes them on both to
        // commands that are typed into it and to any launcher that is run from it. Only the typed
        // commands have a terminal.
        let is_in_shell = is_in_slurm_shell();
        let was_typed = is_in_shell && File::open("/dev/tty").is_ok();
        let launch = |variable, is_inherited: bool| {
            let processes = env_number(variable).filter(|_| !is_inherited)?;
            Some(Self { variable, processes })
        };
        let sized = launch("OMPI_COMM_WORLD_SIZE", false)
            .or_else(|| launch("PMI_SIZE", was_typed))
            .or_else(|| launch("SLURM_STEP_NUM_TASKS", is_in_shell));
        match sized {
            Some(launch) => (launch.processes > 1).then_some(launch),
            None => launch("PMIX_RANK", was_typed)
                .map(|rank| Self { processes: rank.processes.saturating_add(1), ..rank }),
        }
    }
}

/// Whether this process descends from the shell of `srun --pty bash`. That shell is task 0 of a job
/// step, so Slurm's variables count shells, and not copies of this process.
fn is_in_slurm_shell() -> bool {
    env::var_os("SLURM_PTY_PORT").is_some()
        && env_number("SLURM_PROCID").unwrap_or(0) == 0
        && env_number("SLURM_TASK_PID") != Some(std::process::id() as usize)
}

fn env_number(variable: &str) -> Option<usize> {
    env::var(variable).ok()?.parse().ok()
}

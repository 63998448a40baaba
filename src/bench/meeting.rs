//! A benchmark of a workload: who takes part, and in which process.

use std::ffi::OsString;

use super::benchmark::Measure;
use super::entrant::Entrant;
use super::race::{self, Settings};
use super::runners::{Job, LifeProgram, Remote, local_entrants, stated_seconds};
use super::tasks::{Profile, Subject, Task};
use super::{Benchmark, Origin, Peers, Report, Workload};
use crate::as_text::Text;
use crate::check::External;
use crate::{Control, Engine, MemoryLimit, Result};

/// The work of a [`Benchmark`] that runs a [`Workload`], perhaps against other people's engines.
pub struct Meeting {
    workload: Workload,
    only: Vec<String>,
    engines: Vec<Engine>,
    programs: Vec<External>,
    peers: Option<Peers>,
    child_command: Option<Vec<OsString>>,
    memory: MemoryLimit,
}

impl Benchmark<'_, Meeting> {
    /// A race of our engines for this kind of work, but for those that the workload skips.
    pub fn of_workload(workload: Workload) -> Self {
        let (name, studies_scaling) = (workload.name().to_owned(), workload.definition.scaling);
        let meeting = Meeting {
            workload,
            only: Vec::new(),
            engines: Vec::new(),
            programs: Vec::new(),
            peers: None,
            child_command: None,
            memory: MemoryLimit::default(),
        };
        let cores = rayon::current_num_threads();
        let powers = (0..=if studies_scaling { cores.ilog2() } else { 0 }).map(|power| 1 << power);
        Self::of(name, meeting).threads(powers.chain([cores]))
    }

    /// Of our engines and the peers, races just these, even if the workload skips them. If no peer
    /// is named, the peers are left as they are.
    pub fn only(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.work.only = names.into_iter().map(Into::into).collect();
        self
    }

    /// Races this engine too if the work is Life, always in this process.
    pub fn add_engine(mut self, engine: Engine) -> Self {
        self.work.engines.push(engine);
        self
    }

    /// Races these programs too if the work is Life.
    pub fn programs(mut self, programs: impl IntoIterator<Item = External>) -> Self {
        self.work.programs = programs.into_iter().collect();
        self
    }

    /// Races the peers too. One that is not installed is a row that says so.
    pub fn peers(mut self, peers: Peers) -> Self {
        self.work.peers = Some(peers);
        self
    }

    /// Runs our engines in child processes, where their memory can be measured and their limits
    /// enforced. `program` with `arguments` must do nothing but call [`serve`](super::serve).
    pub fn in_children(
        mut self,
        program: impl Into<OsString>,
        arguments: impl IntoIterator<Item = impl Into<OsString>>,
    ) -> Self {
        let arguments = arguments.into_iter().map(Into::into);
        self.work.child_command = Some([program.into()].into_iter().chain(arguments).collect());
        self
    }

    /// The memory limit of each engine.
    pub fn memory(mut self, memory: MemoryLimit) -> Self {
        self.work.memory = memory;
        self
    }
}

impl Measure for Meeting {
    fn measure(&self, settings: &Settings<'_>, control: &Control) -> Result<Report> {
        let ours = match self.only.is_empty() {
            true => self.workload.engines(),
            false => self.only.iter().map(String::as_str).collect(),
        };
        let (task, _) = self.workload.load(self.memory, &ours, &self.engines)?;
        let takes_part = |it: &Profile| it.origin != Origin::Ours || ours.contains(&&*it.name);
        let is_remote = |it: &Profile| it.origin == Origin::Ours && self.child_command.is_some();

        let mut entrants = Vec::new();
        for profile in task.profiles().iter().filter(|it| takes_part(it) && is_remote(it)) {
            entrants.extend(self.remote_entrants(&*task, profile, settings)?);
        }
        entrants.extend(local_entrants(&*task, settings, |it| takes_part(it) && !is_remote(it))?);
        entrants.extend(self.program_entrants(&task.subject(), settings)?);
        entrants.extend(self.peer_entrants(&task.subject(), settings)?);
        Ok(race::run(&*task, entrants, self.workload.expected.as_ref(), settings, control))
    }
}

impl Meeting {
    fn remote_entrants(
        &self,
        task: &dyn Task,
        profile: &Profile,
        settings: &Settings<'_>,
    ) -> Result<Vec<Entrant<'_>>> {
        let command = self.child_command.as_deref().unwrap_or_default();
        Entrant::each(profile, settings, |threads, simd| {
            let (definition, engine) = (self.workload.definition.clone(), profile.name.clone());
            let memory_bytes = self.memory.bytes();
            let job = Job { definition, engine, threads, simd: Text(simd), memory_bytes };
            Ok(Box::new(Remote::new(command, job, task.keeps_state())))
        })
    }

    fn program_entrants<'a>(
        &self,
        subject: &Subject<'a>,
        settings: &Settings<'_>,
    ) -> Result<Vec<Entrant<'a>>> {
        let &Subject::Pattern(start, generations) = subject else { return Ok(Vec::new()) };
        let engines = [Engine::all(), self.engines.clone()].concat();
        let taken = engines.iter().map(Engine::name).chain(Peers::names().map(|name| name as &str));
        let mut entrants = Vec::new();
        let programs = External::named_apart(&self.programs, taken);
        for (at, program) in programs.iter().enumerate() {
            let profile = Profile {
                uses_threads: program.mentions("{threads}"),
                // They may be builds of one source, so together they have one vote.
                draws_on: programs[..at].iter().map(|other| other.name().to_owned()).collect(),
                ..Profile::plain(program.name(), Origin::User)
            };
            entrants.extend(Entrant::each(&profile, settings, |threads, _| {
                let (program, work, memory) = (program.clone(), (start, generations), self.memory);
                let clock = stated_seconds;
                Ok(Box::new(LifeProgram { program, clock, work, threads, memory, exchange: None }))
            })?);
        }
        Ok(entrants)
    }

    fn peer_entrants<'a>(
        &self,
        subject: &Subject<'a>,
        settings: &Settings<'_>,
    ) -> Result<Vec<Entrant<'a>>> {
        let Some(peers) = &self.peers else { return Ok(Vec::new()) };
        let is_named = |name: &str| self.only.iter().any(|chosen| chosen == name);
        let takes_part = |name: &&&str| match Peers::names().any(is_named) {
            true => is_named(name),
            false => !self.workload.skips(name),
        };
        let (mut entrants, mut arrays) = (Vec::new(), None);
        for name in Peers::names_for(subject).iter().filter(takes_part) {
            entrants.extend(Entrant::each(
                &Profile::plain(name, Origin::Peer),
                settings,
                |_, _| {
                    let runner = peers.runner(name, subject, &mut arrays, self.memory);
                    Ok(runner.unwrap_or_else(|dropout| Box::new(dropout)))
                },
            )?);
        }
        Ok(entrants)
    }
}

//! Who takes part in a benchmark, and in which process.

use std::ffi::OsString;

use super::entrant::Entrant;
use super::race::{self, Settings};
use super::runners::{Dropout, Job, LifeProgram, Remote, local_entrants, stated_seconds};
use super::tasks::{Description, Profile, Stepping, Subject, Task};
use super::{Origin, Peers, Report, Workload};
use crate::check::External;
use crate::common::as_text::Text;
use crate::files::Scratch;
use crate::{Control, Engine, ErrorKind, MemoryLimit, Result};

pub enum Work<'a> {
    /// Cells or a graph of the caller's.
    Given(Box<MakeTask<'a>>),
    Workload(Box<Workload>),
}

/// It is told the engines for Life.
type MakeTask<'a> = dyn Fn(Vec<Engine>, MemoryLimit) -> Box<dyn Task + 'a> + Send + Sync + 'a;

#[derive(Default)]
pub struct Lineup {
    pub engines: Vec<Engine>,
    pub only: Vec<String>,
    pub programs: Vec<External>,
    pub peers: Option<Peers>,
    pub child_command: Option<[OsString; 2]>,
    pub memory: MemoryLimit,
}

impl Lineup {
    pub fn race(
        &self,
        work: &Work<'_>,
        settings: &Settings<'_>,
        control: &Control,
    ) -> Result<Report> {
        let workload = if let Work::Workload(workload) = work { Some(&**workload) } else { None };
        let skips = |name: &str| workload.is_some_and(|workload| workload.skips(name));
        let takes_part =
            |name: &str| if self.only.is_empty() { !skips(name) } else { self.names(name) };
        // An engine that is left out must not be looked at, because that could start its device.
        let engines =
            Vec::from_iter(self.engines.iter().filter(|it| takes_part(it.name())).cloned());

        let children = self.child_command.as_ref().zip(workload);
        let has_guests = self.peers.is_some() || !self.programs.is_empty();
        if children.is_some() || has_guests {
            // A temporary directory that cannot be used is no fault of the engines.
            Scratch::new()?;
        }
        let prepared = match work {
            // The children read the input for themselves, and need the memory.
            Work::Workload(workload) if children.is_some() && !has_guests => {
                workload.describe(self.memory).map(|description| (description.clone(), None))
            }
            Work::Workload(workload) => (workload.load(engines.clone(), self.memory))
                .map(|(task, _)| (Description::of(&*task), Some(task))),
            Work::Given(make) => {
                let task = make(engines.clone(), self.memory);
                task.validate().map(|()| (Description::of(&*task), Some(task)))
            }
        };
        let (description, task) = match (prepared, children) {
            // One input that does not fit must not cost the command the rest of the suite.
            (Err(error), Some((_, workload))) if error.kind() == ErrorKind::Limit => {
                let names = workload.all_engines().into_iter().filter(|name| takes_part(name));
                return walkover(names, &error.into(), settings, control);
            }
            (prepared, _) => prepared?,
        };

        let mut entrants = Vec::new();
        if let Some((command, workload)) = children {
            let is_life = workload.is_life();
            let profiles =
                if is_life { &Stepping::profiles_of(&engines) } else { &description.profiles };
            for profile in profiles.iter().filter(|profile| takes_part(&profile.name)) {
                entrants.extend(Entrant::each(profile, settings, |threads, simd| {
                    let (definition, engine) = (workload.definition.clone(), profile.name.clone());
                    let memory_bytes = self.memory.bytes();
                    let job = Job { definition, engine, threads, simd: Text(simd), memory_bytes };
                    Ok(Box::new(Remote::new(command, job, description.keeps_state)))
                })?);
            }
        }
        if let Some(task) = &task {
            entrants.extend(local_entrants(&**task, settings, |it| {
                children.is_none() && takes_part(it)
            })?);
            entrants.extend(self.program_entrants(&task.subject(), settings)?);
            entrants.extend(self.peer_entrants(&task.subject(), skips, settings)?);
        }
        Ok(race::run(
            &description,
            entrants,
            workload.and_then(Workload::expected),
            settings,
            control,
        ))
    }

    fn names(&self, name: &str) -> bool {
        self.only.iter().any(|chosen| chosen == name)
    }

    fn program_entrants<'a>(
        &self,
        subject: &Subject<'a>,
        settings: &Settings<'_>,
    ) -> Result<Vec<Entrant<'a>>> {
        let &Subject::Pattern(start, generations) = subject else { return Ok(Vec::new()) };
        let taken =
            self.engines.iter().map(Engine::name).chain(Peers::names().map(|name| name as &str));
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
        skips: impl Fn(&str) -> bool,
        settings: &Settings<'_>,
    ) -> Result<Vec<Entrant<'a>>> {
        let Some(peers) = &self.peers else { return Ok(Vec::new()) };
        let takes_part = |name: &&&str| match Peers::names().any(|peer| self.names(peer)) {
            true => self.names(name),
            false => !skips(name),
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

/// A row for each of our engines with these `names`, none of which can start.
fn walkover<'a>(
    names: impl Iterator<Item = &'a str>,
    why: &Dropout,
    settings: &Settings<'_>,
    control: &Control,
) -> Result<Report> {
    let mut entrants = Vec::new();
    for profile in names.map(|name| Profile::plain(name, Origin::Lifebench)) {
        entrants.extend(Entrant::each(&profile, settings, |_, _| Ok(Box::new(why.clone())))?);
    }
    Ok(race::run(&Description::default(), entrants, None, settings, control))
}

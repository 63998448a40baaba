//! `lifebench soak`: step a pattern for a long time, in a folder that it can be resumed from.

mod report;
mod screen;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Result, ensure};
use lifebench::soak::{Ending, Event, Report, Settings, Soak, Team};
use lifebench::{Backend, Count, Error, ErrorKind, Universe};

use crate::args::{PATTERN_HELP, Processor, Reading, parse_interval, parse_time};
use crate::exit::Exit;
use crate::job::Job;
use crate::output;
use screen::Screen;

#[derive(clap::Args)]
pub struct Args {
    #[arg(help = format!("{PATTERN_HELP}; leave it out to resume"))]
    pattern: Option<OsString>,

    /// The folder for the checkpoints and the history; a soak that is there already is resumed
    #[arg(long, value_name = "DIR")]
    dir: PathBuf,

    /// The goal, counted from the pattern's own generation however often the soak resumes
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    gens: Option<Count>,

    /// Save and stop after this long, such as 90s or 8h
    #[arg(long = "for", value_name = "TIME", value_parser = parse_time)]
    time_limit: Option<Duration>,

    /// The time between checkpoints [default: 5m]
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    checkpoint_every: Option<Duration>,

    /// The time between spot checks [default: 1s, or longer if they take over 1% of the time]
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    check_every: Option<Duration>,

    /// The generations between two samples of the history [default: more as the run grows longer]
    #[arg(long, value_name = "N", value_parser = parse_interval)]
    every: Option<Count>,

    /// The backend to step with; `lifebench list` names them [default: auto]
    #[arg(long, value_name = "NAME")]
    backend: Option<Backend>,

    #[command(flatten)]
    reading: Reading,

    #[command(flatten)]
    processor: Processor,

    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, job: &Job) -> Result<Exit> {
    args.processor.in_pool(|| {
        let team = Team::join()?;
        let refusal = |error| Error::new(ErrorKind::Invalid, crate::hints::describe(&error));
        let settings =
            team.agree(args.settings(&team).map_err(refusal)).map_err(anyhow::Error::from);
        let outcome = settings.and_then(|settings| args.soak(&settings, job));
        // The launcher kills all ranks when one exits, so rank 0 must speak before the team parts.
        Ok(match outcome {
            Err(error) if team.rank() != 0 => Exit::from(&error),
            outcome => job.attempt(outcome).unwrap_or(Exit::Done),
        })
    })
}

impl Args {
    fn soak(&self, settings: &Settings, job: &Job) -> Result<Exit> {
        let team = &settings.team;
        let (began, screen) = (Instant::now(), Screen::new(team.rank() == 0));
        let pattern = self.load(team, &screen)?;
        let mut failed = None;
        let notify = &mut |event: Event<'_>| match event {
            Event::Failed(report) => failed = Some(report.clone()),
            event => screen.show(event),
        };
        let soak = Soak::start(&self.dir, pattern, settings, notify)?;
        let loading = began.elapsed();
        job.begin_work();
        let outcome = soak.run(&job.control, notify);
        screen.clear();
        if let Some(report) = outcome.as_ref().ok().or(failed.as_ref())
            && team.rank() == 0
        {
            self.explain(report, settings);
            job.print(report::describe(report, self.json, team, loading, began.elapsed()));
        }
        Ok(match outcome?.ending {
            Ending::Mismatch(_) => Exit::No,
            Ending::Stopped => Exit::Interrupted,
            _ => Exit::Done,
        })
    }

    /// It makes every refusal that one rank could make alone.
    fn settings(&self, team: &Team) -> Result<Settings> {
        if let Some(pattern) = &self.pattern {
            ensure!(
                pattern != "-" || team.size() == 1,
                "only one rank can read standard input; give a file"
            );
            let is_named = lifebench::builtins().iter().any(|builtin| pattern == builtin.name);
            ensure!(
                *pattern != self.dir || is_named || !self.dir.is_dir(),
                "{pattern:?} is the soak's own folder; to resume, give only --dir"
            );
        }
        let mut settings = Settings::default();
        settings.generations = self.gens.clone();
        settings.time_limit = self.time_limit;
        settings.checkpoint_every = self.checkpoint_every;
        settings.check_every = self.check_every;
        settings.sample_every = self.every.clone();
        settings.deadline = end_of_slurm_job();
        settings.engine = self.backend.unwrap_or_default().into();
        settings.options = self.processor.options(self.reading.memory())?;
        settings.rule = self.reading.read_options()?.rule;
        settings.team = team.clone();
        Ok(settings)
    }

    fn load(&self, team: &Team, screen: &Screen) -> Result<Option<Universe>> {
        let (source, options) = (self.pattern.as_deref(), self.reading.read_options()?);
        let loaded = team.load(source, &options, |pattern, options| {
            // `soak acorn --dir acorn` means the same the second time.
            match pattern == self.dir {
                true => lifebench::load_pattern(pattern, options),
                false => lifebench::load(pattern, options),
            }
        })?;
        let Some(loaded) = loaded else { return Ok(None) };
        loaded.warnings.iter().for_each(|warning| screen.show(Event::Warning(warning)));
        Ok(Some(loaded.universe))
    }

    fn explain(&self, Report { ending, generation, checkpoint, .. }: &Report, settings: &Settings) {
        let how_to_resume = |what_happened: &str| {
            output::note(format_args!(
                "{what_happened} at generation {checkpoint}; resume with: lifebench soak --dir {}",
                shell_word(&self.dir)
            ));
        };
        match ending {
            Ending::Stopped => how_to_resume("interrupted and saved"),
            Ending::TimeLimit if settings.deadline.is_some() => {
                how_to_resume("out of time and saved")
            }
            Ending::Failed(_) if checkpoint == generation => how_to_resume("stopped and saved"),
            Ending::Failed(_) => {
                how_to_resume("the cells could not be saved; the last checkpoint is")
            }
            Ending::Mismatch(mismatch) => {
                output::note(format_args!(
                    "error: a spot check failed: between generations {} and {generation}, {} \
                     gives other cells from {} to {}; the last checkpoint is of generation \
                     {checkpoint}",
                    mismatch.from,
                    mismatch.referee,
                    mismatch.window.min(),
                    mismatch.window.max()
                ));
                if let Some(path) = &mismatch.evidence {
                    output::note(format_args!("the evidence is in {}", shell_word(path)));
                }
            }
            Ending::Goal if self.gens.is_none() && self.time_limit.is_some() => output::note(
                "the goal came before the time was up; unless --gens has set it, it is 2^62",
            ),
            _ => {}
        }
    }
}

/// Slurm gives the time at which it will kill the job, in seconds since 1970.
fn end_of_slurm_job() -> Option<SystemTime> {
    let seconds = std::env::var("SLURM_JOB_END_TIME").ok()?.parse().ok()?;
    SystemTime::UNIX_EPOCH.checked_add(Duration::from_secs(seconds))
}

/// A path as it can be pasted into a shell. Control characters and bytes that are not UTF-8 are
/// spelled out inside `$'...'`, so that they cannot drive the terminal.
fn shell_word(path: &Path) -> String {
    match path.to_str().filter(|text| lifebench::printable(text) == *text) {
        Some(text) => shell_words::quote(text).into_owned(),
        None => format!("$'{}'", path.as_os_str().as_encoded_bytes().escape_ascii()),
    }
}

#[cfg(test)]
mod tests {
    use clap::Parser;
    use lifebench::Engine;

    use super::*;

    /// The command has no way to ask for a faulty backend, so this test goes in below its flags.
    #[test]
    fn a_backend_that_steps_the_wrong_rule_ends_the_soak_with_exit_1() {
        let folder = tempfile::tempdir().unwrap();
        let line = "lifebench soak soup:64x64 --rule B3/S23:T64,64 --gens 500 --dir";
        let words = line.split(' ').chain(folder.path().to_str());
        let crate::Command::Soak(args) = crate::Command::parse_from(words) else { panic!() };
        let mut settings = args.settings(&Team::default()).unwrap();
        settings.engine = Engine::new("faulty", |universe, options| {
            let mut universe = universe.clone();
            universe.rule = "B36/S23:T64,64".parse()?;
            Backend::default().build(&universe, options)
        });
        let exit = args.soak(&settings, &Job::start().unwrap()).unwrap();
        assert_eq!(exit as u8, 1);
        assert!(folder.path().join("mismatch-1/found.rle").exists());
    }
}

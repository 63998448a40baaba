//! `lifebench soak`: step a pattern for a long time, and save it in a folder that it can resume
//! from.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Result, ensure};
use bytesize::ByteSize;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use lifebench::soak::{
    Ending, Event, Mismatch, Progress, Repetition, Report, Settings, Soak, Team,
};
use lifebench::{Backend, Count, Error, ErrorKind, Format, Universe, clock_time};
use serde_json::{Value, json};

use crate::args::{PATTERN_HELP, Processor, Reading, parse_interval, parse_time};
use crate::exit::Exit;
use crate::job::Job;
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    #[arg(help = format!("{PATTERN_HELP}. Leave it out to resume"))]
    pattern: Option<OsString>,

    /// The folder for the checkpoints and the history
    ///
    /// If the folder already holds a soak, that soak is resumed. It remembers --gens, --for,
    /// --checkpoint-every, --check-every and --every.
    #[arg(long, value_name = "DIR")]
    dir: PathBuf,

    /// The total number of generations to step, including those before any resume [default: 2^62]
    ///
    /// If you resume with a new --gens, the time limit of the earlier run no longer applies.
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    gens: Option<Count>,

    /// Save and stop after this much time, such as 90s or 8h
    #[arg(long = "for", value_name = "TIME", value_parser = parse_time)]
    time_limit: Option<Duration>,

    /// The time between checkpoints [default: 5m]
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    checkpoint_every: Option<Duration>,

    /// The time between spot checks, which repeat a small part of the work on another backend
    /// [default: 1s]
    ///
    /// The default is longer if the checks would take more than 1% of the time, and at least a
    /// minute on hashlife.
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    check_every: Option<Duration>,

    /// The number of generations between rows of the history
    /// [default: it grows with the length of the run]
    #[arg(long, value_name = "N", value_parser = parse_interval)]
    every: Option<Count>,

    /// The backend to step with; `lifebench list` shows their names [default: auto]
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
        // The launcher kills all ranks when one exits, so rank 0 must print its error now, before
        // dropping the team lets the others exit.
        Ok(match outcome {
            Err(error) if team.rank() != 0 => Exit::from(&error),
            outcome => job.attempt(outcome).unwrap_or(Exit::Done),
        })
    })
}

impl Args {
    fn soak(&self, settings: &Settings, job: &Job) -> Result<Exit> {
        let team = &settings.team;
        let (began, printer) = (Instant::now(), EventPrinter::new(team.rank() == 0));
        let pattern = self.load(team, &printer)?;
        let mut failed = None;
        let notify = &mut |event: Event<'_>| match event {
            Event::Failed(report) => failed = Some(report.clone()),
            event => printer.show(event),
        };
        let soak = Soak::start(&self.dir, pattern, settings, notify)?;
        let loading = began.elapsed();
        job.begin_work();
        let outcome = soak.run(&job.control, notify);
        printer.clear();
        if let Some(report) = outcome.as_ref().ok().or(failed.as_ref())
            && team.rank() == 0
        {
            self.explain_ending(report, settings);
            job.print(describe(report, self.json, team, loading, began.elapsed()));
        }
        Ok(match outcome?.ending {
            Ending::Mismatch(_) => Exit::No,
            Ending::Stopped => Exit::Interrupted,
            _ => Exit::Done,
        })
    }

    /// Turns the flags into settings. Every refusal that only some ranks might make belongs here,
    /// because the caller passes this result on to all ranks.
    fn settings(&self, team: &Team) -> Result<Settings> {
        if let Some(pattern) = &self.pattern {
            ensure!(
                pattern != "-" || team.size() == 1,
                "only one rank can read standard input; give a file"
            );
            let is_builtin = lifebench::builtins().iter().any(|builtin| pattern == builtin.name);
            ensure!(
                *pattern != self.dir || is_builtin || !self.dir.is_dir(),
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

    fn load(&self, team: &Team, printer: &EventPrinter) -> Result<Option<Universe>> {
        let (source, options) = (self.pattern.as_deref(), self.reading.read_options()?);
        let loaded = team.load(source, &options, |pattern, options| {
            // When `soak acorn --dir acorn` is run again, `acorn` still means the pattern and not
            // the folder.
            match pattern == self.dir {
                true => lifebench::load_pattern(pattern, options),
                false => lifebench::load(pattern, options),
            }
        })?;
        let Some(loaded) = loaded else { return Ok(None) };
        loaded.warnings.iter().for_each(|warning| printer.show(Event::Warning(warning)));
        Ok(Some(loaded.universe))
    }

    /// Tells the user why the run ended early, and what to do next.
    fn explain_ending(&self, report: &Report, settings: &Settings) {
        let Report { ending, generation, checkpoint, .. } = report;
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
                    // The evidence is complete without this line, so a failure is not worth a
                    // message.
                    let _ = append_command(&path.join("README.txt"), mismatch, report);
                }
            }
            Ending::Goal if self.gens.is_none() && self.time_limit.is_some() => output::note(
                "the soak reached its goal before the time was up; without --gens the goal is 2^62",
            ),
            _ => {}
        }
    }
}

/// Adds the command that repeats a failed spot check to the `note` in its folder of evidence.
fn append_command(note: &Path, mismatch: &Mismatch, report: &Report) -> io::Result<()> {
    let Mismatch { window, generations, .. } = mismatch;
    let [min, max] = [window.min(), window.max()].map(|corner| corner.to_array());
    let window = output::window(&min, &max, report.rule.dimensions());
    let extension = Format::usual_for(&report.rule).extensions()[0];
    let backend = report.backends.last().map_or("", String::as_str);
    writeln!(
        File::options().append(true).open(note)?,
        "\nTo step it again:\nlifebench show before.{extension} --gens {generations} --backend \
         {backend} --window {window}"
    )
}

/// The time at which Slurm will kill the job. The variable holds it in seconds since 1970.
fn end_of_slurm_job() -> Option<SystemTime> {
    let seconds = std::env::var("SLURM_JOB_END_TIME").ok()?.parse().ok()?;
    SystemTime::UNIX_EPOCH.checked_add(Duration::from_secs(seconds))
}

/// Quotes `path` so that it can be pasted into a shell. Control characters and bytes that are not
/// UTF-8 are escaped inside `$'...'`, so that they cannot drive the terminal.
fn shell_word(path: &Path) -> String {
    match path.to_str().filter(|text| lifebench::printable(text) == *text) {
        Some(text) => shell_words::quote(text).into_owned(),
        None => format!("$'{}'", path.as_os_str().as_encoded_bytes().escape_ascii()),
    }
}

/// The report as text or as JSON. `loading` is the time until the first step, and `wall` is the
/// time of the whole run.
fn describe(
    report: &Report,
    as_json: bool,
    team: &Team,
    loading: Duration,
    wall: Duration,
) -> String {
    let Report { rule, generation, summary, stepping, spot_checks, .. } = report;
    let backends = report.backends.iter().map(String::as_str).collect();
    let state = output::State { rule, backends, generation, summary };
    if as_json {
        let more = json!({
            "seconds": stepping.as_secs_f64(),
            "load_seconds": loading.as_secs_f64(),
            "wall_seconds": wall.as_secs_f64(),
            "ranks": team.size(),
        });
        return output::merged(output::merged(state.json(), more), soak_json(report)).to_string();
    }
    let mut lines = state.lines();
    lines.extend(report.repetition.iter().map(|it| ("repeats", describe_repetition(it))));
    let checked = describe_checks(*spot_checks, report.checked_share);
    let time = format!("{stepping:.2?} stepping, {loading:.2?} loading, {wall:.2?} in all");
    lines.extend([("checked", checked), ("time", time)]);
    output::aligned("", lines)
}

pub fn describe_checks(spot_checks: u64, share: f64) -> String {
    let share = match 100.0 * share {
        percent @ (0.0 | 0.01..) => format!("{percent:.2}"),
        percent => format!("{percent:.1e}"),
    };
    format!("{spot_checks} spot checks covered {share}% of the work: this is sampling, not proof")
}

pub fn describe_rate(rate: f64) -> String {
    if rate < 1e6 { format!("{rate:.1}") } else { format!("{rate:.2e}") }
}

fn soak_json(report: &Report) -> Value {
    let repetition = report.repetition.as_ref();
    let (ended, evidence) = match &report.ending {
        Ending::Goal => ("goal", None),
        Ending::TimeLimit => ("time", None),
        Ending::Mismatch(mismatch) => ("mismatch", mismatch.evidence.as_ref()),
        Ending::Failed(error) if error.kind() == ErrorKind::Limit => ("limit", None),
        Ending::Failed(_) => ("error", None),
        _ => ("interrupted", None),
    };
    json!({
        "total_seconds": report.total_stepping.as_secs_f64(),
        "ended": ended,
        "resumed_from": report.resumed_from.as_ref().map(Count::to_string),
        "checkpoint": report.checkpoint.to_string(),
        "spot_checks": report.spot_checks,
        "checked_share": report.checked_share,
        "evidence": evidence.map(|path| path.to_string_lossy()),
        "died": repetition.is_some_and(|it| it.has_died),
        "repeats_since": repetition.map(|it| it.since.to_string()),
        "period": repetition.filter(|it| it.is_exact).map(|it| it.period.to_string()),
    })
}

fn describe_repetition(
    Repetition { since, period, is_exact, has_died, .. }: &Repetition,
) -> String {
    match (has_died, is_exact) {
        (true, _) => format!("the universe had died by generation {since}"),
        (_, true) => format!("the universe has period {period}, at least since generation {since}"),
        _ => format!("the universe's period divides {period}, at least since generation {since}"),
    }
}

/// Shows the events of a running soak. A terminal gets a progress bar, and a log gets a line for
/// each checkpoint.
struct EventPrinter {
    bar: ProgressBar,
    /// False on every rank but 0, so that each line is printed once.
    is_enabled: bool,
}

impl EventPrinter {
    const BAR_STEPS: u64 = 10_000;

    fn new(is_enabled: bool) -> Self {
        let target =
            if is_enabled { ProgressDrawTarget::stderr() } else { ProgressDrawTarget::hidden() };
        let style = ProgressStyle::with_template("{wide_bar} {msg}");
        let bar = ProgressBar::with_draw_target(Some(Self::BAR_STEPS), target);
        Self { bar: bar.with_style(style.expect("the template is well formed")), is_enabled }
    }

    fn clear(&self) {
        self.bar.finish_and_clear();
    }

    fn show(&self, event: Event<'_>) {
        let line = match event {
            // Work that is over within a second shows no bar.
            Event::Progress(progress) if self.bar.elapsed().as_secs() > 0 => {
                self.bar.set_message(status(progress));
                return self.bar.set_position((progress.fraction * Self::BAR_STEPS as f64) as u64);
            }
            Event::Warning(warning) => format!("warning: {}", lifebench::printable(warning)),
            Event::Resumed(generation) => format!("resuming at generation {generation}"),
            Event::Saved(progress) if self.bar.is_hidden() => format!("saved {}", status(progress)),
            Event::Repeats(repetition) => describe_repetition(repetition),
            _ => return,
        };
        if self.is_enabled {
            self.bar.suspend(|| output::note(line));
        }
    }
}

fn status(Progress { generation, rate, memory, time_left, .. }: &Progress) -> String {
    let rate = describe_rate(*rate);
    let left = time_left.map_or_else(String::new, |time| format!(", {} left", clock_time(time)));
    format!("generation {generation}, {rate} a second, {}{left}", ByteSize(*memory).display().si())
}

#[cfg(test)]
mod tests {
    use clap::Parser;
    use lifebench::Engine;

    use super::*;

    /// No flag selects a faulty backend, so this test puts one into the settings.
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
        let exit = args.soak(&settings, &Job::start(std::env::current_exe()).unwrap()).unwrap();
        assert_eq!(exit as u8, 1);
        assert!(folder.path().join("mismatch-1/found.rle").exists());
        let note = std::fs::read_to_string(folder.path().join("mismatch-1/README.txt")).unwrap();
        assert!(note.contains("\nlifebench show before.rle --gens "), "{note}");
        assert!(note.ends_with(" --backend tiles --window -32..31,-32..31\n"), "{note}");
    }
}

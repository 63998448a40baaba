//! Running soaks, and the plain runs that they must agree with.

use std::path::Path;

use lifebench::soak::{Event, Report, Settings, Soak};
use lifebench::{Backend, Control, Engine, Options, ReadOptions, Result, Summary, Universe};

pub fn pattern(source: &str, rule: &str) -> Universe {
    let mut options = ReadOptions::default();
    options.rule = Some(rule.parse().unwrap());
    lifebench::load(source, &options).unwrap().universe
}

pub fn engine(name: &str) -> Engine {
    name.parse::<Backend>().unwrap().into()
}

pub fn until(generations: &str, engine: Engine) -> Settings {
    let mut settings = Settings::default();
    (settings.generations, settings.engine) = (Some(generations.parse().unwrap()), engine);
    settings
}

/// Runs a soak, and returns its report and its warnings.
pub fn try_soak(
    folder: &Path,
    pattern: Option<&Universe>,
    settings: &Settings,
) -> Result<(Report, Vec<String>)> {
    let mut warnings = Vec::new();
    let notify = &mut |event: Event<'_>| {
        if let Event::Warning(warning) = event {
            warnings.push(warning.to_owned());
        }
    };
    let soak = Soak::start(folder, pattern.cloned(), settings, notify)?;
    Ok((soak.run(&Control::new(), notify)?, warnings))
}

#[track_caller]
pub fn soak(folder: &Path, pattern: Option<&Universe>, settings: &Settings) -> Report {
    let (report, warnings) = try_soak(folder, pattern, settings).unwrap();
    assert_eq!(warnings, [""; 0]);
    report
}

/// The result of stepping `start` on `dense` in a single call, with no soak involved.
pub fn unbroken(start: &Universe, generations: u64) -> Summary {
    let mut stepper = engine("dense").build(start, &Options::default()).unwrap();
    stepper.step(generations).unwrap();
    stepper.summary().unwrap()
}

pub fn opened(folder: &Path) -> Universe {
    lifebench::soak::open(folder, &ReadOptions::default()).unwrap().universe
}

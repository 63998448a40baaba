//! What a soak shows while it runs: a bar on a terminal, and in a log a line for each checkpoint.

use bytesize::ByteSize;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use lifebench::soak::{Event, Progress};

use super::report::describe_repetition;
use crate::output;

pub struct Screen {
    bar: ProgressBar,
    speaks: bool,
}

impl Screen {
    const BAR_STEPS: u64 = 10_000;

    pub fn new(speaks: bool) -> Self {
        let target =
            if speaks { ProgressDrawTarget::stderr() } else { ProgressDrawTarget::hidden() };
        let style = ProgressStyle::with_template("{wide_bar} {msg}");
        let bar = ProgressBar::with_draw_target(Some(Self::BAR_STEPS), target);
        Self { bar: bar.with_style(style.expect("the template is well formed")), speaks }
    }

    pub fn clear(&self) {
        self.bar.finish_and_clear();
    }

    pub fn show(&self, event: Event<'_>) {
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
        if self.speaks {
            self.bar.suspend(|| output::note(line));
        }
    }
}

fn status(Progress { generation, rate, memory, time_left, .. }: &Progress) -> String {
    const YEAR: u64 = 365 * 24 * 3600;
    let rate = if *rate < 1e6 { format!("{rate:.1}") } else { format!("{rate:.2e}") };
    let left = match time_left.map(|time| time.as_secs()) {
        None => String::new(),
        Some(YEAR..) => ", over a year left".to_owned(),
        Some(left) => format!(", {}:{:02}:{:02} left", left / 3600, left / 60 % 60, left % 60),
    };
    format!("generation {generation}, {rate} a second, {}{left}", ByteSize(*memory).display().si())
}

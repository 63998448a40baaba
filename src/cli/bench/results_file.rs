//! `bench --out`: saving the results as they grow, without harm to older ones.

use std::fs;

use lifebench::bench::Report;

use crate::destination::Destination;
use crate::job::Job;

pub struct ResultsFile {
    asked: Destination,
    /// Where the results are kept until they are complete. It is `asked`, unless that file already
    /// holds older results.
    partial: Destination,
    has_failed: bool,
}

impl ResultsFile {
    pub fn new(asked: Destination) -> Self {
        Self { partial: asked.for_result(false), asked, has_failed: false }
    }

    /// Saves the rows so far, in case the process is killed. If that fails once, nothing more is
    /// saved until `finish`.
    pub fn save_progress(&mut self, report: &Report, job: &Job) {
        if self.partial.is_file() && !self.has_failed {
            self.has_failed = job.attempt(report.save(self.partial.path())).is_none();
        }
    }

    pub fn finish(self, report: &Report, job: &Job) {
        let out = if report.partial { &self.partial } else { &self.asked };
        if report.results.is_empty() || job.attempt(report.save(out.path())).is_none() {
            return;
        }
        out.explain_move_from(&self.asked);
        if out.path() != self.partial.path() {
            // The partial file has nothing that the complete one lacks, so a failure to remove it
            // does no harm.
            let _ = fs::remove_file(self.partial.path());
        }
    }
}

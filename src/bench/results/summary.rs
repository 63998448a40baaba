//! What a run has found, in about one screen of text.

use super::estimate::{Estimate, families, is_choice, is_classic};
use super::ranking::Ranking;
use super::series::{Point, rules_of_thumb};
use super::table::{REJECTED, duration, factor};
use super::{PARTIAL, Report, Row};
use crate::bench::distinct;
use crate::common::text::{counted, joined, printable, wrapped};
use crate::engine::{Origin, Status};

impl Report {
    /// The conclusion of the run: a ranking for each kind of work, rules of thumb, and any engine
    /// that went wrong.
    pub fn summary(&self) -> String {
        let mut lines = vec![
            "Summary. Times are multiples of the fastest, each at its best thread count."
                .to_owned(),
        ];
        for (family, workloads) in families(self) {
            let ranking = Ranking::new(&workloads, 1, |row| Some(row.label()));
            let entries =
                ranking.entries.iter().map(|it| format!("{} {}", it.label, factor(it.ratio.value)));
            let mut line =
                format!("{family}, {}: {}", ranking.basis(workloads.len()), joined(entries, ", "));
            if !ranking.left_out.is_empty() {
                line += &format!("; not ranked: {}", ranking.left_out.join(", "));
            }
            lines.extend((!ranking.entries.is_empty()).then_some(line));
        }
        let points = Point::all(self);
        lines.extend(rules_of_thumb(&points, 1, is_choice).iter().map(|rule| capitalised(rule)));
        lines.extend(
            rules_of_thumb(&points, 1, is_classic)
                .first()
                .map(|it| format!("Among the classic backends, {it}")),
        );
        lines.extend(self.complaints());

        let verified = self.results.iter().filter(|row| row.status == Status::Ok).count();
        let workloads = counted(self.workloads().count(), "workload");
        lines.push(format!("Verified: {} on {workloads}.", counted(verified, "time")));
        lines.extend(self.partial.then(|| format!("{}.", capitalised(PARTIAL))));
        joined(lines.iter().map(|line| wrapped("", line)), "\n")
    }

    /// A line for each workload, with its fastest engine and any that went wrong.
    pub fn headlines(&self) -> String {
        let headline = |rows: &[Row]| {
            let best = rows.iter().find_map(|row| Some((row.label(), Estimate::of(row)?.value)));
            let best = best.map(|(engine, time)| format!("{:>8}  {engine}", duration(time)));
            let faults = rows.iter().filter(|row| row.status.is_faulty());
            let faults = distinct(faults.map(|row| format!("; {}: {}", row.label(), row.status)));
            let best = best.unwrap_or_else(|| "no verified time".to_owned());
            format!("{:44} {best}{}", printable(&rows[0].workload), faults.concat())
        };
        joined(self.workloads().map(headline), "\n")
    }

    /// A sentence on each engine that went wrong, and on each of the user's that has no time or is
    /// not believed.
    fn complaints(&self) -> Vec<String> {
        let complaint = |engine: String| {
            let rows = Vec::from_iter(self.results.iter().filter(|row| row.label() == engine));
            let has_no_time =
                rows[0].origin == Origin::User && rows.iter().all(|it| it.status != Status::Ok);
            let lost = rows
                .iter()
                .find(|row| row.status.is_faulty())
                .or(rows.first().filter(|_| has_no_time));
            match lost {
                Some(Row { workload, status, reason, .. }) => {
                    let (workload, reason) =
                        (printable(workload), printable(reason.as_deref().unwrap_or("?")));
                    Some(format!("{engine} on {workload}: {status}: {reason}."))
                }
                None => (rows.iter().any(|row| row.stated_time_rejected))
                    .then(|| format!("{engine} is timed as a whole process, {REJECTED}.")),
            }
        };
        distinct(self.results.iter().map(Row::label)).into_iter().filter_map(complaint).collect()
    }
}

pub fn capitalised(text: &str) -> String {
    text.chars().take(1).flat_map(char::to_uppercase).chain(text.chars().skip(1)).collect()
}

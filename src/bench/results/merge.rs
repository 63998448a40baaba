//! Putting the results of several runs together.

use super::{Report, Row, rank};
use crate::common::text::quoted;
use crate::engine::Status;
use crate::{Error, Result};

impl Report {
    /// Adds the results of another run. The rows of a workload that both ran are ranked together,
    /// and a row that both have gets the samples of both. A workload that only has the same name,
    /// and is other work, gets a number after its name.
    ///
    /// It fails if the two have confirmed different answers to the same work.
    pub fn merge(&mut self, other: Self) -> Result<()> {
        let mut warnings = other.warnings.clone();
        if !self.machine.is_like(&other.machine) {
            warnings.push(format!(
                "some times are from another machine ({}), so they cannot be ranked fairly",
                other.machine
            ));
        }
        warnings.retain(|warning| !self.warnings.contains(warning));
        self.warnings.extend(warnings);
        (self.agree, self.partial) = (self.agree && other.agree, self.partial || other.partial);

        for rows in other.workloads() {
            let Row { workload, pattern, params, .. } = &rows[0];
            let is_other_work = |name: &String| {
                let is_other = |row: &Row| {
                    let patterns = row.pattern.as_ref().zip(pattern.as_ref());
                    !row.params.is_like(params) || patterns.is_some_and(|(a, b)| a != b)
                };
                self.results.iter().any(|row| row.workload == *name && is_other(row))
            };
            let numbered = (2..).map(|number| format!("{workload} ({number})"));
            let mut names = [workload.clone()].into_iter().chain(numbered);
            let name = names.find(|name| !is_other_work(name)).expect("the rows are finite");
            if let Some(answer) = other.answers.get(workload) {
                let known = self.answers.entry(name.clone()).or_insert(answer.clone());
                if let Some(why) = answer.difference_from(known) {
                    return Err(Error::invalid(format!(
                        "{} has another answer here: {why}",
                        quoted(workload)
                    )));
                }
            }
            let start = self.results.iter().position(|row| row.workload == name);
            let start = start.unwrap_or(self.results.len());
            let end =
                start + self.results[start..].iter().take_while(|it| it.workload == name).count();
            let mut all = self.results[start..end].to_vec();
            rows.iter()
                .for_each(|row| add(&mut all, Row { workload: name.clone(), ..row.clone() }));
            all.sort_by(|a, b| rank(a).total_cmp(&rank(b)));
            self.results.splice(start..end, all);
        }
        Ok(())
    }
}

/// Adds `new` to the `rows` of one workload. If two rows of one engine cannot be pooled, a fault in
/// either stands, and otherwise a confirmed time does.
fn add(rows: &mut Vec<Row>, new: Row) {
    let is_same = |row: &&mut Row| {
        (&row.engine, row.threads, row.simd) == (&new.engine, new.threads, new.simd)
    };
    let Some(old) = rows.iter_mut().find(is_same) else { return rows.push(new) };
    let weight =
        |row: &Row| (row.status.is_faulty(), row.status == Status::Ok, row.median.is_some());
    if (old.status, old.timing, &old.device) == (new.status, new.timing, &new.device) {
        old.samples.extend(new.samples);
        *old = old.clone().with_statistics();
    } else if weight(&new) > weight(old) {
        *old = new;
    }
}

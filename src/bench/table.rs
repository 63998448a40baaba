//! A report as a ranked table.

use std::fmt;

use super::{Answer, Params, Report, Row, SearchingParams, SteppingParams};
use crate::Simd;
use crate::check::Finding;
use crate::error::printable;

const HEADINGS: [&str; 8] =
    ["backend", "threads", "simd", "median", "spread", "runs", "speed-up", "status"];

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(Row { workload, params, .. }) = self.results.first() else {
            return write!(f, "nothing was measured");
        };
        let (name, machine) = (printable(workload), &self.machine);
        let mut headings = HEADINGS.map(String::from);
        match params {
            Params::Stepping(params) => {
                let SteppingParams { generations, rule, .. } = &**params;
                writeln!(f, "{name}, {generations} generations of {rule}")?;
            }
            Params::Searching(SearchingParams { vertices, edges, sources }) => {
                headings[0] = "kernel".to_owned();
                let plural = if *sources == 1 { "" } else { "s" };
                writeln!(f, "{name}, {vertices} vertices, {edges} arcs, {sources} source{plural}")?;
            }
        }
        writeln!(f, "{}, {} cores\n", machine.cpu, machine.cores)?;

        let mut lines = vec![headings];
        lines.extend(self.results.iter().map(|row| self.columns(row)));
        let width = |column: usize| lines.iter().map(|line| line[column].len()).max().unwrap_or(0);
        for [engine, figures @ .., status] in &lines {
            write!(f, "{engine:0$}", width(0))?;
            for (column, figure) in (1..).zip(figures) {
                write!(f, "  {figure:>0$}", width(column))?;
            }
            writeln!(f, "  {status}")?;
        }

        match &self.answer {
            Some(Answer::Stepping(answer)) => {
                write!(f, "\nverified: population {}, digest {}", answer.population, answer.digest)
            }
            Some(Answer::Searching(Finding::Distances(totals))) => {
                write!(f, "\nverified: the distances of the {} vertices reached", totals.reached)
            }
            Some(Answer::Searching(Finding::NegativeCycle)) => {
                write!(f, "\nverified: a negative cycle")
            }
            None if matches!(params, Params::Searching(_)) => write!(f, "\nnot verified"),
            None => write!(f, "\nnot verified: that takes two backends that finish and agree"),
        }
    }
}

impl Report {
    fn columns(&self, row: &Row) -> [String; 8] {
        let or_dash = |figure: Option<String>| figure.unwrap_or_else(|| "-".to_owned());
        [
            printable(&row.engine),
            row.threads.to_string(),
            row.simd.map_or("-", Simd::name).to_owned(),
            or_dash(row.median().map(duration)),
            or_dash(row.spread().map(|spread| format!("{:.1}%", 100.0 * spread))),
            row.samples.len().to_string(),
            or_dash(self.speed_up(row).map(|factor| format!("{}x", three_digits(factor)))),
            match &row.reason {
                Some(reason) => format!("{}: {}", row.status, printable(reason)),
                None => row.status.to_string(),
            },
        ]
    }
}

fn duration(seconds: f64) -> String {
    let (scale, unit) = match seconds {
        1.0.. => (1.0, "s "),
        1e-3.. => (1e3, "ms"),
        _ => (1e6, "us"),
    };
    format!("{} {unit}", three_digits(seconds * scale))
}

fn three_digits(value: f64) -> String {
    let decimals = usize::from(value < 100.0) + usize::from(value < 10.0);
    format!("{value:.decimals$}")
}

//! The flags that `check --graph` and `bench --graph` share: the graph, and which searches to run.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use lifebench::bench::{GraphProblem, GraphSpec, Search};
use lifebench::check::External;

use super::input::{GRAPH_HELP, Input};
use crate::args::Reading;
use crate::job::Job;

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Graph options")]
pub struct GraphArgs {
    #[arg(long, help = GRAPH_HELP, conflicts_with_all = ["gens", "rule"])]
    pub graph: Option<OsString>,

    /// Run only this kind of search, which a graph --engine then makes [default: bfs, and sssp if
    /// there are weights]
    #[arg(long, conflicts_with = "pattern", value_parser = PossibleValuesParser::new(["bfs", "sssp"]).map(|name| if name == "bfs" { Search::Bfs } else { Search::Sssp }))]
    pub search: Option<Search>,

    #[command(flatten)]
    input: Input,
}

impl GraphArgs {
    pub fn seed(&self) -> u64 {
        self.input.seed
    }

    /// The files that it reads.
    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.graph.iter().map(Path::new).chain(self.input.files())
    }

    /// Loads `graph` once, and chooses the kinds of search to run on it. `kernels` are the names
    /// that the user has asked for, if any. If there are `programs`, only their searches are run.
    pub fn load(
        &self,
        graph: &OsStr,
        kernels: &[String],
        programs: &[External],
        reading: &Reading,
        job: &Job,
    ) -> Result<(GraphSpec, GraphProblem, Vec<Search>)> {
        let mut searches = self.search.map_or(vec![Search::Bfs, Search::Sssp], |only| vec![only]);
        searches.retain(|&it| {
            programs.is_empty() || programs.iter().any(|program| program.search() == Some(it))
        });
        let mut known = Vec::from_iter(searches.iter().flat_map(|search| search.kernel_names()));
        known.sort_unstable();
        known.dedup();
        if let Some(name) = kernels.iter().find(|name| !known.contains(&name.as_str())) {
            anyhow::bail!("{name:?} is not one of the kernels {}", known.join(", "));
        }
        let has = |search: Search, name: &String| search.kernel_names().contains(&name.as_str());
        searches.retain(|&it| {
            kernels.is_empty() || !programs.is_empty() || kernels.iter().any(|name| has(it, name))
        });

        let (spec, memory) = (self.input.spec(graph, reading.format()?)?, reading.memory());
        job.waiting("loading", || {
            let mut problem = super::input::load(&spec, searches.contains(&Search::Sssp), memory)?;
            // Without weights, sssp would only repeat bfs. So it then runs only if it is asked for.
            let is_weighted = problem.loaded.network.is_weighted();
            let is_asked = searches.len() == 1 || !programs.is_empty();
            if !is_weighted && !is_asked && kernels.iter().all(|it| has(Search::Bfs, it)) {
                searches.retain(|&search| search == Search::Bfs);
            }
            searches.iter().try_for_each(|&search| problem.prepare(search, &spec, memory))?;
            Ok((spec, problem, searches))
        })
    }
}

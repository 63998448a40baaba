//! Work that is described by data, so that it can be stored, listed and handed to another process.

mod definition;
mod file;

use std::path::{Path, PathBuf};

use super::tasks::{Rail, Search, Zombies};
use super::{Answer, text_file};
use crate::as_text::Text;
use crate::graph::{self, Moves, WeightColumn};
use crate::{Backend, Count, Engine, Error, MemoryLimit, ReadOptions, Result};
pub(super) use definition::Definition;
use definition::{GraphWork, LifeWork, Prepared};

/// A named piece of work, perhaps with its right answer. `docs/workloads.md` gives the file format.
#[derive(Clone, Debug)]
pub struct Workload {
    pub(super) definition: Definition,
    pub(super) expected: Option<Answer>,
    /// The file and the line.
    defined_at: Option<(PathBuf, u64)>,
}

impl Workload {
    /// The built-in suite, which needs no file.
    pub fn suite() -> Vec<Self> {
        file::parse(include_str!("../../../data/workloads.toml"), None).expect("a test reads it")
    }

    /// The workloads of a TOML file. Their inputs are not opened yet.
    pub fn read(path: &Path) -> Result<Vec<Self>> {
        let read = text_file::read(path).and_then(|text| file::parse(&text, Some(path)));
        read.map_err(|error| error.in_file(path.display()))
    }

    /// Stepping what [`load`](crate::soak::load) makes of `pattern`, with the rule and format of `options`.
    pub fn of_pattern(
        name: &str,
        pattern: &Path,
        options: &ReadOptions,
        generations: Count,
    ) -> Self {
        let life = Some(LifeWork {
            pattern: pattern.to_owned(),
            generations: Text(generations),
            rule: options.rule.clone().map(Text),
            format: options.format.map(Text),
        });
        Self::unanswered(name, Definition { life, ..Definition::default() })
    }

    /// Searching what [`graph::load`] makes of `graph`, from the sources with these names.
    /// `moves` is for a grid.
    pub fn of_graph(
        name: &str,
        graph: &Path,
        options: &graph::ReadOptions,
        moves: Moves,
        search: Search,
        sources: impl IntoIterator<Item = String>,
    ) -> Self {
        let weight_column = match options.weight_column {
            WeightColumn::Guess => None,
            WeightColumn::None => Some("none".to_owned()),
            WeightColumn::Number(number) => Some(number.to_string()),
        };
        let work = Some(GraphWork {
            graph: graph.to_owned(),
            sources: sources.into_iter().map(Text).collect(),
            moves: (moves != Moves::Four).then_some(8),
            cut_corners: moves == Moves::EightCuttingCorners,
            undirected: options.undirected,
            format: options.format.map(Text),
            header: options.header,
            weight_column: weight_column.map(Text),
            named: options.named_vertices,
            ..GraphWork::default()
        });
        let (bfs, sssp) = if search == Search::Bfs { (work, None) } else { (None, work) };
        Self::unanswered(name, Definition { bfs, sssp, ..Definition::default() })
    }

    fn unanswered(name: &str, work: Definition) -> Self {
        let definition = Definition { name: name.to_owned(), ..work };
        Self { definition, expected: None, defined_at: None }
    }

    /// The name that it goes by in results.
    pub fn name(&self) -> &str {
        &self.definition.name
    }

    /// Whether `bench --quick` runs it.
    pub fn is_quick(&self) -> bool {
        self.definition.quick
    }

    /// Whether it steps a pattern.
    pub fn is_life(&self) -> bool {
        self.definition.life.is_some()
    }

    /// The stored answer.
    pub fn expected(&self) -> Option<&Answer> {
        self.expected.as_ref()
    }

    /// Our engines that take part unless others are asked for.
    pub fn engines(&self) -> Vec<&'static str> {
        self.all_engines().into_iter().filter(|name| !self.skips(name)).collect()
    }

    /// Our engines for this kind of work, even those that it skips as too slow.
    pub fn all_engines(&self) -> Vec<&'static str> {
        match &self.definition {
            Definition { life: Some(_), .. } => Backend::all().map(Backend::name).collect(),
            Definition { bfs: Some(_), .. } => {
                graph::BfsKernel::ALL.iter().map(|it| it.name()).collect()
            }
            Definition { zombies: Some(_), .. } => Zombies::engines().collect(),
            Definition { rail: Some(_), .. } => Rail::engines().collect(),
            _ => graph::BellmanFordKernel::ALL.iter().map(|it| it.name()).collect(),
        }
    }

    /// Reads the input, so that a fault shows before anything is timed. Returns what was guessed
    /// or dropped.
    pub fn validate(&self, memory: MemoryLimit) -> Result<Vec<String>> {
        self.load(memory, &[], &[]).map(|(_, warnings)| warnings)
    }

    pub(super) fn skips(&self, engine: &str) -> bool {
        self.definition.skip.iter().any(|skipped| skipped == engine)
    }

    pub(super) fn load(
        &self,
        memory: MemoryLimit,
        backends: &[&str],
        guests: &[Engine],
    ) -> Result<Prepared> {
        self.definition.load(memory, backends, guests).map_err(|error| match &self.defined_at {
            Some((file, line)) => {
                Error::new(error.kind(), error.to_string()).in_file(file.display()).at_line(*line)
            }
            None => error,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bench::tasks::Subject;

    /// An engine whose output has no position could otherwise earn a time by doing nothing.
    #[test]
    fn no_pattern_of_the_suite_ends_in_the_shape_that_it_starts_in() {
        for workload in Workload::suite().iter().filter(|workload| workload.is_life()) {
            let (task, _) = workload.load(MemoryLimit::default(), &[], &[]).unwrap();
            let Subject::Pattern(start, _) = task.subject() else { unreachable!() };
            let summary = start.cells.summary().unwrap();
            let idle = Answer::of_cells(&summary, start.rule.dimensions(), false);
            assert!(idle.difference_from(workload.expected().unwrap()).is_some(), "{workload:?}");
        }
    }
}

//! Work that is described by data, so that it can be stored, listed and handed to another process.

mod definition;
mod expect;
mod file;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::tasks::{Description, Rail, Search, Subject, Zombies};
use super::{Answer, text_file};
use crate::common::as_text::Text;
use crate::graph::{self, Moves, WeightColumn};
use crate::{Backend, Count, Engine, MemoryLimit, ReadOptions, Result};
pub(super) use definition::Definition;
use definition::{GraphWork, LifeWork, Prepared};

/// A named piece of work, perhaps with its right answer. `docs/workloads.md` gives the file format.
#[derive(Clone, Debug)]
pub struct Workload {
    pub(super) definition: Definition,
    expected: Option<Answer>,
    /// The file and the line.
    defined_at: Option<(PathBuf, u64)>,
    description: OnceLock<Description>,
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

    /// For the command: stepping what [`load`](crate::load) makes of `pattern`, with the rule and format of `options`.
    #[doc(hidden)]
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

    /// For the command: searching what [`graph::load`] makes of `graph`, from the sources with these names.
    /// `moves` is for a grid.
    #[doc(hidden)]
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
        Self { definition, expected: None, defined_at: None, description: OnceLock::new() }
    }

    /// The name that it goes by in results.
    pub fn name(&self) -> &str {
        &self.definition.name
    }

    /// Whether `bench --quick` runs it.
    pub fn is_quick(&self) -> bool {
        self.definition.quick
    }

    /// For the command: whether it steps a pattern.
    #[doc(hidden)]
    pub fn is_life(&self) -> bool {
        self.definition.life.is_some()
    }

    /// For the command: the workload file that defines it, and the file or generator that it reads.
    #[doc(hidden)]
    pub fn inputs(&self) -> Vec<PathBuf> {
        let file = self.defined_at.iter().map(|(file, _)| file.clone());
        file.chain(self.definition.clone().input().cloned()).collect()
    }

    /// The stored answer.
    pub fn expected(&self) -> Option<&Answer> {
        self.expected.as_ref()
    }

    /// For criterion: our engines that it does not skip, and that take its rule.
    #[doc(hidden)]
    pub fn engines(&self) -> Result<Vec<&'static str>> {
        let mut names = self.all_engines();
        names.retain(|name| !self.skips(name));
        if self.is_life()
            && let Subject::Pattern(start, _) =
                self.load(Vec::new(), MemoryLimit::default())?.0.subject()
        {
            names.retain(|name| name.parse::<Backend>().is_ok_and(|it| it.can_run(&start.rule)));
        }
        Ok(names)
    }

    /// For the command: our engines for this kind of work, even those that it skips as too slow.
    #[doc(hidden)]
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

    /// For the command: reads the input, so that a fault shows before anything is timed. Returns
    /// what was guessed or dropped.
    #[doc(hidden)]
    pub fn validate(&self, memory: MemoryLimit) -> Result<Vec<String>> {
        let (task, warnings) = self.load(Vec::new(), memory)?;
        self.description.get_or_init(|| Description::of(&*task));
        Ok(warnings)
    }

    pub(super) fn skips(&self, engine: &str) -> bool {
        self.definition.skip.iter().any(|skipped| skipped == engine)
    }

    /// It reads the input only if [`Self::validate`] has not. For Life it has no profiles.
    pub(super) fn describe(&self, memory: MemoryLimit) -> Result<&Description> {
        if self.description.get().is_none() {
            self.validate(memory)?;
        }
        Ok(self.description.get().expect("it has been validated"))
    }

    /// `engines` are for Life.
    pub(super) fn load(&self, engines: Vec<Engine>, memory: MemoryLimit) -> Result<Prepared> {
        self.definition.load(engines, memory).map_err(|error| match &self.defined_at {
            Some((file, line)) => {
                error.clone().reworded(error.to_string()).in_file(file.display()).at_line(*line)
            }
            None => error,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// An engine whose output has no position could otherwise earn a time by doing nothing.
    #[test]
    fn no_pattern_of_the_suite_ends_in_the_shape_that_it_starts_in() {
        for workload in Workload::suite().iter().filter(|workload| workload.is_life()) {
            let (task, _) = workload.load(Vec::new(), MemoryLimit::default()).unwrap();
            let Subject::Pattern(start, _) = task.subject() else { unreachable!() };
            let summary = start.cells.summary().unwrap();
            let idle = Answer::of_cells(&summary, start.rule.dimensions(), false);
            assert!(idle.difference_from(workload.expected().unwrap()).is_some(), "{workload:?}");
        }
    }
}

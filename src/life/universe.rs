//! Cells together with their rule and their generation.

use std::fmt;
use std::sync::Arc;

use super::{Cells, Count, Rule};

/// Cells, a rule and a generation: what a pattern file holds, and what a backend starts from. The
/// cells never change, and clones share them.
///
/// ```
/// use lifebench::{Pattern, Universe};
///
/// let domino = Universe::new(Pattern::from_iter([(0, 0), (1, 0)]), "Seeds".parse()?);
/// assert_eq!(domino.cells.population()?, 2);
/// assert_eq!(domino.at_generation(40.into()).generation, 40);
/// # Ok::<(), lifebench::Error>(())
/// ```
#[derive(Clone)]
#[non_exhaustive]
pub struct Universe {
    /// The live cells.
    pub cells: Arc<dyn Cells>,
    /// The rule, with its lattice and edges.
    pub rule: Rule,
    /// The generation that the cells are at.
    pub generation: Count,
}

impl Universe {
    /// A universe at generation 0.
    pub fn new(cells: impl Cells + 'static, rule: Rule) -> Self {
        Self { cells: Arc::new(cells), rule, generation: Count::ZERO }
    }

    /// Sets the number of the generation. The cells are not stepped.
    #[must_use]
    pub fn at_generation(self, generation: Count) -> Self {
        Self { generation, ..self }
    }
}

impl fmt::Debug for Universe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Universe({} at generation {})", self.rule, self.generation)
    }
}

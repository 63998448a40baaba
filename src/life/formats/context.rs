//! What a reader learns besides the cells: the rule, the generation, and things to warn of.

use super::{Loaded, ReadOptions, WriteOptions};
use crate::common::error::{Error, Result};
use crate::life::{Count, Rule, Universe};

/// The caller's options, and what a file has said besides its cells.
pub(crate) struct Context<'a> {
    pub options: &'a ReadOptions,
    pub cube_sum: Option<i64>,
    /// The rule's spelling and its line. It is parsed late, for a later line may replace it.
    stated_rule: Option<(String, u64)>,
    /// Likewise. A number such as `1e99999` is too dear to work out on each of a million lines.
    stated_generation: Option<(String, u64)>,
    /// Whether the rule is a `History` rule, whose states 2 to 5 are marks.
    marked: bool,
    warnings: Vec<String>,
}

impl<'a> Context<'a> {
    pub fn new(options: &'a ReadOptions) -> Self {
        Self {
            options,
            cube_sum: None,
            stated_rule: None,
            stated_generation: None,
            marked: false,
            warnings: Vec::new(),
        }
    }

    pub fn warn(&mut self, warning: impl Into<String>) {
        let warning = warning.into();
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    pub fn state_generation(&mut self, spelling: &str, line: u64) {
        self.stated_generation = Some((spelling.to_owned(), line));
    }

    /// Notes the rule that the file gives. An empty one is none.
    pub fn state_rule(&mut self, spelling: &str, line: u64) {
        if !spelling.trim().is_empty() {
            self.stated_rule = Some((spelling.to_owned(), line));
        }
    }

    /// Whether the caller or the file has named a rule.
    pub fn has_rule(&self) -> bool {
        self.options.rule.is_some() || self.stated_rule.is_some()
    }

    /// The caller's rule, or else the file's, or else `default`.
    pub fn settle_rule(&mut self, default: &str) -> Result<Rule> {
        let stated = match self.stated_rule.take() {
            Some((spelling, line)) => Rule::parse_marked(&spelling).map_err(|e| e.at_line(line)),
            None => Rule::parse_marked(default),
        };
        self.marked = matches!(stated, Ok((_, true)));
        if self.marked {
            self.warn("a History rule is read as its two-state rule, and its marks are dropped");
        }
        match (&self.options.rule, stated) {
            (Some(rule), Err(error)) => {
                self.warn(format!("{error}; it is read under {rule}, as asked"));
                Ok(rule.clone())
            }
            (Some(rule), Ok(_)) => Ok(rule.clone()),
            (None, stated) => Ok(stated?.0),
        }
    }

    /// Whether a cell in `state` is alive, under the rule that has been settled.
    pub fn is_alive(&self, state: u64) -> Result<bool> {
        match state {
            0 | 1 => Ok(state == 1),
            2..=5 if self.marked => Ok(state % 2 == 1),
            6 if self.marked => Err(Error::invalid(
                "state 6 of a History rule kills its neighbours, which no two-state rule can do",
            )),
            _ => Err(Error::invalid(format!(
                "a cell has state {state}, which the rule lacks; rules of more than two states \
                 are not supported"
            ))),
        }
    }

    pub fn into_loaded(self, universe: Universe) -> Result<Loaded> {
        let generation = match self.stated_generation {
            Some((spelling, line)) => spelling.parse().map_err(|e: Error| e.at_line(line))?,
            None => Count::ZERO,
        };
        Ok(Loaded {
            universe: universe.at_generation(generation),
            warnings: self.warnings,
            write_options: WriteOptions {
                cube_sum: self.cube_sum.unwrap_or(0),
                memory: self.options.memory,
            },
        })
    }
}

pub(crate) fn clipping_warning(rule: &Rule) -> String {
    format!("the pattern does not fit the grid of {rule}; cells outside are dropped")
}

//! The flags that say how a pursuit starts.

use std::ffi::OsString;

use anyhow::{Result, bail};
use lifebench::MemoryLimit;
use lifebench::games::zombies::{Kind, Pursuit};
use lifebench::graph::{Arcs, BfsKernel};

use super::parse_count;
use crate::args::Processor;
use crate::output;

/// The crowds when neither a map nor an agent is given.
const USUAL_HUMANS: u64 = 20;
const USUAL_ZOMBIES: u64 = 4;

type Cell = (usize, usize);

#[derive(clap::Args)]
pub struct Setup {
    /// A map file, - for standard input, or grid:WxH[,obstacles=P] [default: grid:40x30]
    pub map: Option<OsString>,

    /// Add so many humans on random free cells [default: 20 with no map and no other agents]
    #[arg(long, value_name = "N", value_parser = parse_count, allow_negative_numbers = true)]
    humans: Option<u64>,

    /// Add so many zombies on random free cells [default: 4 with no map and no other agents]
    #[arg(long, value_name = "N", value_parser = parse_count, allow_negative_numbers = true)]
    zombies: Option<u64>,

    /// Add a human at this column and row; it can be repeated
    #[arg(long, value_name = "X,Y", value_parser = parse_cell, allow_hyphen_values = true)]
    human: Vec<Cell>,

    /// Add a zombie at this column and row; it can be repeated
    #[arg(long, value_name = "X,Y", value_parser = parse_cell, allow_hyphen_values = true)]
    zombie: Vec<Cell>,

    /// Add an obstacle at this column and row; it can be repeated
    #[arg(long, value_name = "X,Y", value_parser = parse_cell, allow_hyphen_values = true)]
    obstacle: Vec<Cell>,

    /// The seed for placing agents and breaking ties
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,

    /// The kernel to search with: queue or parallel
    #[arg(long, value_name = "NAME", default_value_t)]
    kernel: BfsKernel,

    /// The most memory to use, such as 2G [default: three quarters of what there is]
    #[arg(long, value_name = "SIZE")]
    memory: Option<MemoryLimit>,

    #[command(flatten)]
    pub processor: Processor,
}

impl Setup {
    pub fn memory(&self) -> MemoryLimit {
        self.memory.unwrap_or_default()
    }

    /// The agents on the map come first, then those at given cells, then the random ones.
    pub fn pursuit(&self) -> Result<Pursuit> {
        let map = self.map.as_ref().map(|map| Pursuit::load(map, self.memory()));
        let mut pursuit = map.transpose()?.unwrap_or_default();
        pursuit.set_seed(self.seed);
        pursuit.set_kernel(self.kernel, self.processor.simd()?)?;
        self.obstacle.iter().try_for_each(|&(x, y)| pursuit.add_obstacle(x, y))?;

        let names_agents = self.humans.or(self.zombies).is_some()
            || !self.human.is_empty()
            || !self.zombie.is_empty();
        let (humans, zombies) = match self.map {
            None if !names_agents => (USUAL_HUMANS, USUAL_ZOMBIES),
            _ => (self.humans.unwrap_or(0), self.zombies.unwrap_or(0)),
        };
        let agents = u128::from(humans) + u128::from(zombies);
        self.memory().check(bytes_needed(&pursuit, agents), "the pursuit")?;
        for (kind, cells, count) in
            [(Kind::Human, &self.human, humans), (Kind::Zombie, &self.zombie, zombies)]
        {
            cells.iter().try_for_each(|&(x, y)| pursuit.add(kind, x, y))?;
            pursuit.scatter(kind, count.try_into()?)?;
        }
        if !names_agents && pursuit.count(Kind::Human) + pursuit.count(Kind::Zombie) == 0 {
            output::warn(&["nobody is on the map; add some with --humans and --zombies".into()]);
        }
        Ok(pursuit)
    }
}

/// A cell has two distances and its share of the kernel. An agent has a cell and an index, which
/// are copied for sorting, and is among a field's sources.
pub fn bytes_needed(pursuit: &Pursuit, agents: u128) -> u128 {
    pursuit.grid().vertex_count() as u128 * 16 + agents * 20
}

fn parse_cell(text: &str) -> Result<Cell> {
    let numbers = text.trim_matches(['(', ')', '[', ']']).split(',');
    match Vec::from_iter(numbers.map(|number| number.trim().parse::<i128>()))[..] {
        [Ok(x), Ok(y)] => match (x.try_into(), y.try_into()) {
            (Ok(x), Ok(y)) => Ok((x, y)),
            _ => bail!("it is off the grid, whose cells start at 0,0"),
        },
        _ => bail!("it is not a column and a row such as 3,4"),
    }
}

//! The flags that choose the engines of a check or a benchmark.

use std::collections::HashSet;
use std::num::NonZeroU64;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::{ArgGroup, Args};
use lifebench::bench::Text;
use lifebench::check::{
    DEFAULT_TIME_LIMIT, Declaration, External, ExternalFormat, Rules, Search, Size,
};
use lifebench::{Backend, Engine, GridKind};

use crate::args::parse_time;
use crate::destination::Destination;

#[derive(Args)]
#[command(group(ArgGroup::new("own_engines").args(["programs", "files"]).multiple(true)))]
pub struct EngineArgs {
    /// The backends to compare, or with --graph the kernels [default: all]
    #[arg(long = "backends", visible_alias = "kernels", aliases = ["backend", "kernel"])]
    #[arg(value_name = "A,B", value_delimiter = ',')]
    pub names: Vec<String>,

    /// Also run this program, such as './life {input} {gens} {output}'; it can be repeated
    ///
    /// lifebench writes the pattern to the file {input}. The program must step it {gens} times and
    /// write the result to {output}. The line may also use {width}, {height}, {rule}, {grid} and
    /// {threads}. A graph program has {source} in place of {gens}, and needs --search. If the
    /// program prints seconds=S, a benchmark tests that and then takes it as its time.
    #[arg(long = "engine", value_name = "CMD")]
    programs: Vec<External>,

    /// Also run the programs of this TOML file, which has an [[engine]] table for each; it can be
    /// repeated
    #[arg(long = "engines", value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Cut off an engine that takes longer than this for one run, such as 30s or 5m [default: 10s]
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    pub time_limit: Option<Duration>,

    #[command(flatten)]
    class: ClassArgs,
}

/// The keys of an `[[engine]]` table, as flags.
#[derive(Args)]
#[group(requires = "programs")]
#[command(next_help_heading = "What each --engine runs")]
struct ClassArgs {
    /// Its name in the results [default: the start of its command]
    #[arg(long, value_name = "NAME")]
    engine_name: Option<String>,

    /// The file format that it reads and writes: rle, pbm or mc [default: rle]
    #[arg(long, value_name = "FORMAT")]
    engine_format: Option<ExternalFormat>,

    /// Its kinds of grid, such as torus,box [default: plane, or torus with pbm]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    engine_grids: Option<Vec<GridKind>>,

    /// Its rules, such as B3/S23,B36/S23, or life-like, or any [default: B3/S23]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    engine_rules: Option<Vec<Rules>>,

    /// Its smallest grid, such as 3 or 64x3
    #[arg(long, value_name = "SIZE")]
    min_size: Option<Size>,

    /// Its largest grid, such as 1024 or 4096x256
    #[arg(long, value_name = "SIZE")]
    max_size: Option<Size>,

    /// Its grids' sides are multiples of this, such as 8 or 64x1
    #[arg(long, value_name = "SIZE")]
    size_multiple: Option<Size>,

    /// Its grids are square
    #[arg(long)]
    square: bool,

    /// Its grids' sides are powers of two
    #[arg(long)]
    power_of_two: bool,

    /// It takes only multiples of K generations
    #[arg(long, value_name = "K")]
    gens_multiple: Option<NonZeroU64>,

    /// It takes at most N generations
    #[arg(long, value_name = "N")]
    max_gens: Option<u64>,

    /// It is a graph program that takes negative arcs
    #[arg(long)]
    negative_arcs: bool,

    /// It is a graph program that takes negative arcs and reports negative cycles
    #[arg(long)]
    negative_cycles: bool,

    /// It is a graph program that takes at most N vertices
    #[arg(long, value_name = "N")]
    max_vertices: Option<NonZeroU64>,

    /// It is a graph program whose weights are at most W
    #[arg(long, value_name = "W")]
    max_weight: Option<NonZeroU64>,
}

impl EngineArgs {
    pub fn engines(&self) -> Result<Vec<Engine>> {
        let engine =
            |name: &String| name.parse::<Backend>().map(Engine::from).context("--backends");
        let mut names = self.names.clone();
        names.retain({
            let mut seen = HashSet::new();
            move |name| seen.insert(name.to_ascii_lowercase())
        });
        if names.is_empty() { Ok(Engine::all()) } else { names.iter().map(engine).collect() }
    }

    /// The programs of `--engine` and `--engines`. If there is a `search`, they are only those that
    /// make it.
    pub fn programs(&self, search: Option<Search>) -> Result<Vec<External>> {
        let mut programs = Vec::new();
        for command in &self.programs {
            let program = self.class.declare(command.clone(), search).into_program(None);
            programs.push(program.context("--engine")?);
        }
        for file in &self.files {
            programs.extend(External::read_all(file, search)?);
        }
        match search {
            Some(search) => only(
                programs,
                |it| it.search() == Some(search),
                &format!("makes the search {}", search.name()),
            ),
            None => Ok(programs),
        }
    }

    /// Refuses an output that would replace one of the `programs`, a script that one of them runs,
    /// or a file that declares them.
    pub fn protect(&self, programs: &[External], out: &Destination) -> Result<()> {
        out.refuse_inputs("the engines file", &self.files)?;
        out.refuse_inputs("a file of --engine,", programs.iter().flat_map(External::words))
    }

    pub fn time_limit(&self) -> Duration {
        self.time_limit.unwrap_or(DEFAULT_TIME_LIMIT)
    }
}

impl ClassArgs {
    fn declare(&self, command: External, search: Option<Search>) -> Declaration {
        fn texts<T: Clone>(list: &Option<Vec<T>>) -> Option<Vec<Text<T>>> {
            list.as_ref().map(|list| list.iter().cloned().map(Text).collect())
        }
        Declaration {
            name: self.engine_name.clone(),
            command: Text(command),
            format: self.engine_format.map(Text),
            grids: texts(&self.engine_grids),
            rules: texts(&self.engine_rules),
            min_size: self.min_size.map(Text),
            max_size: self.max_size.map(Text),
            size_multiple: self.size_multiple.map(Text),
            square: self.square,
            power_of_two: self.power_of_two,
            gens_multiple: self.gens_multiple,
            max_gens: self.max_gens,
            search: search.map(Text),
            negative_arcs: self.negative_arcs,
            negative_cycles: self.negative_cycles,
            max_vertices: self.max_vertices,
            max_weight: self.max_weight,
        }
    }
}

/// Keeps the `programs` that suit the work at hand. It fails if that leaves none of them, and says
/// what no engine `does`.
pub fn only(
    mut programs: Vec<External>,
    suits: impl Fn(&External) -> bool,
    does: &str,
) -> Result<Vec<External>> {
    let has_any = !programs.is_empty();
    programs.retain(suits);
    ensure!(!has_any || !programs.is_empty(), "none of your engines {does}");
    Ok(programs)
}

/// `usual` generations, rounded up to a number that the `programs` can take.
pub fn usual_generations(programs: &[External], usual: u64) -> u64 {
    let multiple = programs.iter().map(External::gens_multiple).fold(1, |all: u64, next| {
        if all.is_multiple_of(next) { all } else { all.saturating_mul(next) }
    });
    usual.next_multiple_of(multiple)
}

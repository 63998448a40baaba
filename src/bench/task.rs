//! The kinds of work that can be timed, and the engines of this process that can do each.

use super::results::Params;
use crate::backends::validate;
use crate::common::capabilities::{Capabilities, WorkSize};
use crate::engine::graph_problem::GraphProblem;
use crate::engine::life::{Case, LifeEngine, compile_shaders};
use crate::engine::life_program::{Ending, frame_of};
use crate::engine::search::{Search, Searcher};
use crate::engine::{Answer, Origin, Profile, Runner, Setup, Shortfall, failing};
use crate::ensemble::Census;
use crate::games::rail::{Board, Player, Tournament};
use crate::games::zombies::Pursuit;
use crate::graph::{Arcs, BellmanFordKernel, BfsKernel, Grid, Network, Rounding, Scale, Vertex};
use crate::{Area, Backend, Engine, Error, Options, Result, Rule};

/// The input of a benchmark, in memory.
pub enum Work {
    Life(Case),
    Search(Search, Box<GraphProblem>),
    Zombies { start: Box<Pursuit>, turns: u64 },
    Rail { board: Box<Board>, players: [&'static dyn Player; 2], games: u64, seed: u64 },
    Census(Census),
}

/// Some work, together with the engines of this process that can do it.
pub struct Task<'a> {
    pub info: TaskInfo,
    /// Makes a runner for the engine with the given index in `info.profiles`.
    pub runner: Box<dyn Fn(usize, Setup) -> Runner<'a, Answer> + 'a>,
}

/// All that a benchmark needs to know of a task if the runs happen in worker processes. It is
/// small, so the parent does not have to keep the input in memory.
#[derive(Clone, Debug, Default)]
pub struct TaskInfo {
    pub profiles: Vec<Profile>,
    /// Whether an engine's later runs use what its first has set up or proved.
    pub keeps_state: bool,
    pub pattern: Option<String>,
    params: Params,
    life: Option<LifeInfo>,
}

#[derive(Clone, Debug)]
struct LifeInfo {
    rule: Rule,
    generations: f64,
    /// The grid, or the bounding box at the start. See [`frame_of`].
    frame: Option<Area>,
    population: f64,
    /// Whether the pattern comes as a quadtree, and so is regular however many cells it has.
    is_tree: bool,
}

impl Work {
    /// Fails if no engine could do the work. `engines` are used only if it is Life.
    pub fn task<'a>(&'a self, engines: &[Engine]) -> Result<Task<'a>> {
        match self {
            Self::Life(case) => life_task(case, engines),
            Self::Search(search, problem) => problem_task(*search, problem),
            Self::Zombies { start, turns } => Ok(zombie_task(start, *turns)),
            Self::Rail { board, players, games, seed } => {
                Ok(rail_task(board, *players, *games, *seed))
            }
            Self::Census(census) => census_task(census),
        }
    }
}

impl TaskInfo {
    /// The parameters of the result's rows. The number of cell updates depends on where the cells
    /// end, which `answer` says.
    pub fn params(&self, answer: Option<&Answer>) -> Params {
        let updates = self.life.as_ref().and_then(|life| {
            let covered = answer.and_then(Answer::area).into_iter().fold(life.frame?, Area::hull);
            Some(covered.volume() as f64 * life.generations)
        });
        Params { updates: updates.filter(|updates| updates.is_finite()), ..self.params.clone() }
    }

    /// False if `profile` is that of a backend which does not take this task's rule.
    pub fn can_run(&self, profile: &Profile) -> bool {
        let backend = profile.name.parse::<Backend>().ok();
        let backend = backend.filter(|_| profile.origin == Origin::Lifebench);
        backend.zip(self.life.as_ref()).is_none_or(|(backend, life)| backend.can_run(&life.rule))
    }

    /// The sizes from which an engine estimates its time. For Life, the population and the bounding
    /// box are assumed to change steadily from the start to the `expected` answer. Without that
    /// answer, they are assumed to stay as they start.
    pub fn size(&self, expected: Option<&Answer>) -> WorkSize {
        /// Most of a soup has settled after this many generations.
        const CHAOTIC_GENERATIONS: f64 = 1000.0;
        let Some(life) = &self.life else {
            let [vertices, arcs] =
                [self.params.vertices, self.params.edges].map(|count| count.unwrap_or(0) as f64);
            return WorkSize { vertices, arcs, ..WorkSize::default() };
        };
        // A size such as `3x4` is a product, and a population is a product of one number.
        let final_value = |fact| -> Option<f64> {
            expected?.get(fact)?.split('x').map(|factor| factor.parse::<f64>().ok()).product()
        };
        let first_box = life.frame.map_or(0.0, |frame| frame.volume() as f64);
        let last_box = final_value("size").unwrap_or(first_box);
        // This is the mean area of a square whose side grows at a steady rate.
        let mean_box = (first_box + (first_box * last_box).sqrt() + last_box) / 3.0;
        let cost_of_cell = life.rule.neighbourhood().size() as f64 / 8.0;
        let last_population = final_value("population").unwrap_or(life.population);
        let chaotic_population = if life.is_tree { 0.0 } else { life.population };
        WorkSize {
            box_updates: mean_box * cost_of_cell * life.generations,
            live_updates: (life.population + last_population) / 2.0 * life.generations,
            lasting_updates: last_population * life.generations,
            chaotic_updates: chaotic_population * life.generations.min(CHAOTIC_GENERATIONS),
            ..WorkSize::default()
        }
    }
}

fn life_task<'a>(case: &'a Case, engines: &[Engine]) -> Result<Task<'a>> {
    let (start, generations) = (&case.start, case.generations());
    if generations == 0 {
        return Err(Error::invalid("a benchmark needs at least one generation"));
    }
    validate(start, &Options::default())?;
    let (frame, population) =
        (frame_of(start), start.cells.outline().unwrap_or_default().population);
    let size = frame.map_or([0; 3], Area::size).map(|side| side.try_into().unwrap_or(u64::MAX));
    let engines = Vec::from_iter(engines.iter().cloned().map(LifeEngine::Stepper));
    let info = TaskInfo {
        profiles: engines.iter().map(LifeEngine::profile).collect(),
        keeps_state: false,
        pattern: None,
        params: Params {
            size: Some(size[..start.rule.dimensions()].to_vec()),
            density: Some(population as f64 / frame.map_or(1, Area::volume) as f64),
            rule: Some(start.rule.to_string()),
            generations: Some(generations.to_string()),
            calls: (case.calls.len() > 1).then_some(case.calls.len() as u64),
            ..Params::default()
        },
        life: Some(LifeInfo {
            rule: start.rule.clone(),
            generations: generations.to_f64(),
            frame,
            population: population as f64,
            is_tree: start.cells.as_quadtree().is_some(),
        }),
    };
    Ok(Task {
        info,
        runner: Box::new(move |index, setup| life_runner(&engines[index], case, setup)),
    })
}

/// Runs a stepper or a program, and summarises its cells as an answer after the timing has ended.
pub fn life_runner<'a>(engine: &LifeEngine, case: &Case, setup: Setup) -> Runner<'a, Answer> {
    let (engine, case, mut runner) = match engine.runner(case, setup) {
        Ok(runner) => (engine.clone(), case.clone(), runner),
        Err(error) => return failing(error.into()),
    };
    Box::new(move |limits| {
        if let LifeEngine::Stepper(engine) = &engine
            && engine.device().is_some()
        {
            compile_shaders(engine, &case.start, &setup.options, &limits.start())?;
        }
        runner(limits)?.and_then(|Ending { cells, is_placed }| {
            Ok(Answer::of_cells(&cells.summary()?, case.start.rule.dimensions(), is_placed))
        })
    })
}

/// Our kernels for `search`, on a graph that has been loaded.
pub fn problem_task(search: Search, problem: &GraphProblem) -> Result<Task<'_>> {
    let (GraphProblem { loaded, sources }, scale) = (problem, problem.scale(search));
    let mut task = match &loaded.network {
        Network::Grid(grid) => search_task(grid, sources.clone(), search.kernels(), scale),
        Network::Graph(graph) => search_task(graph, sources.clone(), search.kernels(), scale),
    }?;
    let rounding = loaded.rounding.as_ref().filter(|_| search == Search::Sssp);
    task.info.params.max_error = rounding.map(Rounding::max_error);
    Ok(task)
}

pub fn search_task<G: Arcs>(
    graph: &G,
    sources: Vec<Vertex>,
    kernels: Vec<Searcher<G>>,
    scale: Scale,
) -> Result<Task<'_>> {
    crate::graph::check_sources(graph, &sources)?;
    let params = Params {
        vertices: Some(graph.as_grid().map_or(graph.vertex_count(), Grid::free_count) as u64),
        edges: Some(graph.arc_count() as u64),
        sources: Some(sources.len() as u64),
        ..Params::default()
    };
    let profiles = kernels.iter().map(|kernel| kernel.profile(graph)).collect();
    let runner = move |index: usize, setup: Setup| -> Runner<'_, Answer> {
        let mut runner = kernels[index].runner(graph, sources.clone(), setup.options.simd);
        Box::new(move |limits| {
            runner(limits)?.and_then(|found| Ok(Answer::of_search(found, scale)))
        })
    };
    let info = TaskInfo { profiles, keeps_state: true, params, ..TaskInfo::default() };
    Ok(Task { info, runner: Box::new(runner) })
}

/// The engines of the zombie game are the BFS kernels, and then a plain reference. Only the
/// reference can confirm a kernel's answer, because the kernels share all the rest of the game's
/// code.
pub fn zombie_profiles() -> Vec<Profile> {
    let profile = |kernel: &BfsKernel| Profile {
        family: Some("the zombie game"),
        ..Profile::new(kernel.name(), Origin::Lifebench, kernel.capabilities())
    };
    let reference = Profile::new("reference", Origin::Lifebench, Capabilities::PLAIN);
    BfsKernel::ALL.iter().map(profile).chain([reference]).collect()
}

fn zombie_task(start: &Pursuit, turns: u64) -> Task<'_> {
    let runner = move |index: usize, setup: Setup| -> Runner<'_, Answer> {
        let kernel = BfsKernel::ALL.get(index).copied();
        Box::new(move |limits| {
            let (control, mut pursuit) = (limits.start(), start.clone());
            pursuit.set_kernel(kernel.unwrap_or_default(), setup.options.simd)?;
            let turn = |_| match kernel {
                _ if control.should_stop() => Err(Shortfall::Timeout(None)),
                Some(_) => Ok(pursuit.turn()?),
                None => Ok(pursuit.reference_turn()),
            };
            limits.time(|| (0..turns).map(turn).sum::<Result<u64, _>>())?.and_then(|bites| {
                let digest = format!("{:016x}", pursuit.digest());
                Ok(Answer::default().with("bites", bites).with("digest", digest))
            })
        })
    };
    let size = vec![start.grid().width() as u64, start.grid().height() as u64];
    let params = Params { size: Some(size), turns: Some(turns), ..Params::default() };
    let info =
        TaskInfo { profiles: zombie_profiles(), keeps_state: false, params, ..TaskInfo::default() };
    Task { info, runner: Box::new(runner) }
}

/// The kernels that the rail game's players can plan with. A board is far too small to share
/// between threads, so the threads play different games and the parallel kernels are left out.
fn rail_kernels() -> impl Iterator<Item = BellmanFordKernel> {
    BellmanFordKernel::ALL.iter().copied().filter(|kernel| !kernel.uses_threads())
}

pub fn rail_profiles() -> Vec<Profile> {
    let capabilities = Capabilities { uses_threads: true, ..Capabilities::PLAIN };
    let profile = |kernel: BellmanFordKernel| Profile {
        proves_answer: true,
        ..Profile::new(kernel.name(), Origin::Lifebench, capabilities)
    };
    rail_kernels().map(profile).collect()
}

/// The task of a rail tournament. [`Tournament::verify`] replays the games of the first run, and of
/// any later run that has another digest.
fn rail_task<'a>(
    board: &'a Board,
    players: [&'static dyn Player; 2],
    games: u64,
    seed: u64,
) -> Task<'a> {
    let runner = move |index: usize, _| -> Runner<'a, Answer> {
        let kernel = rail_kernels().nth(index).unwrap_or_default();
        let tournament = Tournament::new(board, players, seed).with_kernel(kernel);
        let mut refereed = None;
        Box::new(move |limits| {
            let control = limits.start();
            let shortfall = |error| Shortfall::of_stopped(error, &control);
            let played = limits.time(|| tournament.play(games, &control)).map_err(shortfall)?;
            played.and_then(|standings| {
                if refereed.replace(standings.digest()) != Some(standings.digest()) {
                    tournament.verify(&standings, &control).map_err(shortfall)?;
                }
                let wins = format!("{},{}", standings.wins(0), standings.wins(1));
                let digest = format!("{:016x}", standings.digest());
                Ok(Answer::default().with("wins", wins).with("digest", digest))
            })
        })
    };
    let params = Params { games: Some(games), ..Params::default() };
    let info =
        TaskInfo { profiles: rail_profiles(), keeps_state: true, params, ..TaskInfo::default() };
    Task { info, runner: Box::new(runner) }
}

/// The engines of a census are its two paths, which step with different code.
pub fn census_profiles() -> Vec<Profile> {
    let general = Capabilities { uses_threads: true, ..Capabilities::PLAIN };
    let paths = [("fast", Capabilities { uses_simd: true, ..general }), ("general", general)];
    paths.map(|(name, capabilities)| Profile::new(name, Origin::Lifebench, capabilities)).into()
}

fn census_task(census: &Census) -> Result<Task<'_>> {
    let params = Params { soups: Some(census.count()?), ..Params::default() };
    let runner = move |index: usize, setup: Setup| -> Runner<'_, Answer> {
        let census = census.clone().with_options(setup.options);
        let census = if index == 0 { census } else { census.without_fast_path() };
        Box::new(move |limits| {
            let control = limits.start();
            limits.time(|| census.run(&control))?.and_then(|report| {
                if let Some(seed) = &report.mismatch {
                    return Err(Shortfall::failed(format!("the two paths differ on {seed}")));
                } else if !report.is_complete {
                    return Err(Shortfall::Timeout(None));
                }
                let mut lines = Vec::from_iter(
                    report.objects.iter().map(|it| format!("{} {}\n", it.apgcode, it.count)),
                );
                lines.sort_unstable();
                let digest = format!("{:x}", md5::compute(lines.concat()));
                Ok(Answer::default()
                    .with("objects", report.object_count())
                    .with("digest", &digest[..16]))
            })
        })
    };
    let info = TaskInfo { profiles: census_profiles(), params, ..TaskInfo::default() };
    Ok(Task { info, runner: Box::new(runner) })
}

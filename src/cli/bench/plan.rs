//! From the flags of `bench` to a list of workloads that are known to load.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use lifebench::bench::{LifeSpec, Peers, Search, Text, Workload};
use lifebench::check::{External, Size};
use lifebench::files::Scratch;
use lifebench::{Count, Error, MemoryLimit};

use super::Args;
use crate::engines::{only, usual_generations};
use crate::job::Job;
use crate::output;

/// The name of the input's copy in its scratch folder.
const COPY: &str = "input";

pub struct Plan {
    pub workloads: Vec<Workload>,
    pub programs: Vec<External>,
    /// The engines that were asked for, as they are named in results.
    pub names: Vec<String>,
    pub has_peers: bool,
    /// The scratch folder with the copy of an input that can be read only once. Dropping it deletes
    /// the copy.
    _copy: Option<Scratch>,
}

impl Plan {
    pub fn new(args: &Args, programs: Vec<External>, job: &Job) -> Result<Self> {
        let programs = restricted(args, programs)?;
        let names =
            Vec::from_iter(args.engine_args.names.iter().map(|name| name.to_ascii_lowercase()));
        let given = args.pattern.as_deref().or(args.graph_args.graph.as_deref());
        let copy = given
            .map(|input| copy_if_read_once(input, args.reading.memory()))
            .transpose()?
            .flatten();
        let mut workloads = match given {
            Some(input) => {
                let path = &copy.as_ref().map_or(input.into(), |folder| folder.path().join(COPY));
                // The copy's name means nothing to the user.
                let shown =
                    if input == "-" { "standard input".into() } else { input.to_string_lossy() };
                let rename = |error: anyhow::Error| match error.downcast_ref::<Error>() {
                    Some(cause) if copy.is_some() => cause
                        .clone()
                        .reworded(cause.to_string().replace(&*path.to_string_lossy(), &shown))
                        .into(),
                    _ => error,
                };
                of_input(args, &input.to_string_lossy(), path, &names, &programs, job)
                    .map_err(rename)?
            }
            None if has_soups(args) => of_soups(args, &programs, job)?,
            None => of_files(args, job)?,
        };

        let ours = workloads.iter().flat_map(Workload::all_engines);
        let mut known = Vec::from_iter(ours.chain(Peers::names().map(str::to_owned)));
        known.sort_unstable();
        known.dedup();
        if let Some(name) = names.iter().find(|name| !known.contains(name)) {
            bail!("--backends: {name:?} is not one of {}", known.join(", "));
        }
        let has_peers = args.peers || names.iter().any(|name| is_peer(name));
        if !names.iter().all(|name| is_peer(name)) {
            workloads.retain(|it| {
                it.all_engines().iter().any(|engine| names.iter().any(|name| name == engine))
            });
        }
        let suits = |workload: &Workload, program: &External| match program.search() {
            None => workload.is_life(),
            search => workload.search() == search,
        };
        let has_work = |program: &External| workloads.iter().any(|it| suits(it, program));
        let programs = only(programs, has_work, "does the kind of work that these workloads have")?;
        Ok(Self { workloads, programs, names, has_peers, _copy: copy })
    }
}

/// The files that the flags themselves name.
pub fn named_inputs(args: &Args) -> Vec<PathBuf> {
    let workloads = args.filters.iter().filter(|it| is_workload_file(it)).map(Path::new);
    let others = args.pattern.iter().map(Path::new).chain(args.graph_args.inputs());
    workloads.chain(others).map(Path::to_owned).chain(args.workloads.iter().cloned()).collect()
}

/// `bench mine.toml` is taken as `bench --workloads mine.toml`.
fn is_workload_file(filter: &str) -> bool {
    filter.to_lowercase().ends_with(".toml")
}

fn is_peer(name: &str) -> bool {
    Peers::names().any(|peer| peer == name)
}

fn has_soups(args: &Args) -> bool {
    args.sizes.len() + args.densities.len() + args.grids.len() > 0
}

/// The workloads of a file have their own rules, so `--rule` then says which of them a program
/// runs, unless the program declares that itself.
fn restricted(args: &Args, programs: Vec<External>) -> Result<Vec<External>> {
    if args.pattern.is_some() || has_soups(args) {
        return Ok(programs);
    }
    let rule = &args.reading.rule;
    ensure!(args.gens.is_empty(), "--gens is for --pattern or --sizes");
    ensure!(rule.is_none() || !programs.is_empty(), "--rule is for --pattern, --sizes or --engine");
    let rule = rule.clone().unwrap_or_default();
    Ok(programs.into_iter().map(|it| if args.any_rule { it } else { it.or_only(&rule) }).collect())
}

/// `given`, or else the `usual` values.
fn or_usual<T: Clone + PartialEq>(given: &[T], usual: &[T]) -> Vec<T> {
    let list = if given.is_empty() { usual } else { given };
    let is_first = |&(index, item): &(usize, &T)| !list[..index].contains(item);
    list.iter().enumerate().filter(is_first).map(|(_, item)| item.clone()).collect()
}

/// A soup for each combination of `--grids`, `--sizes`, `--densities` and `--gens`.
fn of_soups(args: &Args, programs: &[External], job: &Job) -> Result<Vec<Workload>> {
    let (options, mut workloads) = (args.reading.read_options()?, Vec::new());
    let rule = options.rule.clone().unwrap_or_default();
    let their_grids = programs.iter().filter(|it| it.search().is_none());
    let their_grids =
        Vec::from_iter(their_grids.flat_map(|it| it.clone().or_only(&rule).grids().to_vec()));
    let generations = or_usual(&args.gens, &[usual_generations(programs, 100).into()]);
    for grid in or_usual(&args.grids, &or_usual(&their_grids, &[rule.grid_kind()])) {
        for size in or_usual(&args.sizes, &[64, 256, 1024].map(|side| Size([side; 2]))) {
            for density in or_usual(&args.densities, &[0.5]) {
                for generations in &generations {
                    let name =
                        format!("{grid}/size={size},density={density},generations={generations}");
                    let mut life = LifeSpec::new(None, &options, generations.clone());
                    (life.size, life.density, life.grid) =
                        (Some(Text(size)), Some(density), Some(Text(grid)));
                    let workload = Workload::of_life(name, life);
                    job.waiting("loading", || workload.validate(args.reading.memory()))?;
                    workloads.push(workload);
                }
            }
        }
    }
    Ok(workloads)
}

fn of_input(
    args: &Args,
    name: &str,
    path: &Path,
    names: &[String],
    programs: &[External],
    job: &Job,
) -> Result<Vec<Workload>> {
    if args.pattern.is_none() {
        let kernels = Vec::from_iter(names.iter().filter(|name| !is_peer(name)).cloned());
        let programs = only(programs.to_vec(), |it| it.search().is_some(), "searches graphs")?;
        let (spec, problem, searches) =
            args.graph_args.load(path.as_os_str(), &kernels, &programs, &args.reading, job)?;
        let workload = |search: Search| {
            Ok(Workload::of_search(format!("{}/{name}", search.name()), search, &spec, &problem)?)
        };
        return searches.into_iter().map(workload).collect();
    }
    let options = args.reading.read_options()?;
    let all = or_usual(&args.gens, &[usual_generations(programs, 1000).into()]);
    let workload = |generations: &Count| {
        let suffix =
            if all.len() > 1 { format!("/generations={generations}") } else { String::new() };
        let life = LifeSpec::new(Some(path.to_owned()), &options, generations.clone());
        let workload = Workload::of_life(format!("{name}{suffix}"), life);
        let warnings = job.waiting("loading", || workload.validate(args.reading.memory()))?;
        output::warn(if *generations == all[0] { &warnings } else { &[] });
        Ok(workload)
    };
    all.iter().map(workload).collect()
}

fn of_files(args: &Args, job: &Job) -> Result<Vec<Workload>> {
    let (files, filters): (Vec<_>, Vec<_>) =
        args.filters.iter().partition(|it| is_workload_file(it));
    let files =
        Vec::from_iter(files.into_iter().map(PathBuf::from).chain(args.workloads.iter().cloned()));
    let passes = |it: &Workload| {
        (filters.is_empty() || filters.iter().any(|part| it.name().contains(part.as_str())))
            && args.graph_args.search.is_none_or(|search| it.search() == Some(search))
    };

    let suite = if files.is_empty() || args.suite { Workload::suite() } else { Vec::new() };
    let mut chosen = narrowed(suite, passes, args.quick);
    for file in &files {
        for workload in narrowed(Workload::read(file)?, passes, args.quick) {
            if !args.list {
                output::warn(&job.waiting("loading", || workload.validate(args.reading.memory()))?);
            }
            chosen.push(workload);
        }
    }
    let mut names = HashSet::new();
    if let Some(again) = chosen.iter().find(|workload| !names.insert(workload.name())) {
        bail!("two workloads are named {:?}", again.name());
    }
    ensure!(
        !chosen.is_empty(),
        "no workload's name contains {filters:?}; --list names them, and --pattern or --graph \
         times an input of your own"
    );
    Ok(chosen)
}

/// Keeps the workloads that pass the filters. With `--quick` it keeps only the quick ones among
/// them, unless there are none.
fn narrowed(
    mut workloads: Vec<Workload>,
    passes: impl Fn(&Workload) -> bool,
    is_quick: bool,
) -> Vec<Workload> {
    workloads.retain(passes);
    if is_quick && workloads.iter().any(Workload::is_quick) {
        workloads.retain(Workload::is_quick);
    }
    workloads
}

/// Every measurement reads the input again, in a process of its own. So standard input, a pipe or
/// a name that only this process can use is copied to a file.
fn copy_if_read_once(input: &OsStr, memory: MemoryLimit) -> Result<Option<Scratch>> {
    let is_private = input.to_str().is_none()
        || ["/dev", "/proc"].iter().any(|top| Path::new(input).starts_with(top));
    let source: Box<dyn Read> = match fs::metadata(input) {
        _ if input == "-" => Box::new(io::stdin()),
        Ok(found) if !found.is_dir() && (is_private || !found.is_file()) => {
            Box::new(File::open(input).with_context(|| anyhow!("{input:?}"))?)
        }
        _ => return Ok(None),
    };
    let folder = Scratch::new()?;
    let mut copy = File::create(folder.path().join(COPY)).map_err(Error::from)?;
    let copied = io::copy(&mut source.take(memory.bytes().saturating_add(1)), &mut copy)
        .map_err(Error::from)?;
    memory.check(copied.into(), "the input")?;
    Ok(Some(folder))
}

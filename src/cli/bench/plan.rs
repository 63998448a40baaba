//! From the flags of `bench` to a list of workloads that are known to load.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use lifebench::bench::{Peers, Search, Workload};
use lifebench::check::{External, ExternalFormat};
use lifebench::files::Scratch;
use lifebench::{Error, MemoryLimit};

use super::Args;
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
    pub fn new(args: &Args, job: &Job) -> Result<Self> {
        let programs = programs(args)?;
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
                of_input(args, &input.to_string_lossy(), path, &names, job).map_err(rename)?
            }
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
        let has_life = workloads.iter().any(Workload::is_life);
        ensure!(
            has_life || programs.is_empty(),
            "--engine is for Life, and none of these workloads is"
        );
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

/// The programs of `--engine`. Without `--pattern` each workload has its own rule, so `--rule` then
/// says which workloads the programs can run.
fn programs(args: &Args) -> Result<Vec<External>> {
    let (programs, rule) = (args.engine_args.programs(), &args.reading.rule);
    if args.pattern.is_some() {
        return Ok(programs);
    }
    ensure!(args.gens.is_none(), "--gens is for --pattern");
    ensure!(rule.is_none() || !programs.is_empty(), "--rule is for --pattern or --engine");
    let restrict = |program: External| {
        let is_finite = program.format() == ExternalFormat::Pbm;
        let usual = if is_finite { "B3/S23:T64,64" } else { "B3/S23" }.parse()?;
        Ok(if args.any_rule {
            program
        } else {
            program.with_only_rule(rule.clone().unwrap_or(usual))
        })
    };
    programs.into_iter().map(restrict).collect()
}

fn of_input(
    args: &Args,
    name: &str,
    path: &Path,
    names: &[String],
    job: &Job,
) -> Result<Vec<Workload>> {
    if args.pattern.is_none() {
        let kernels = Vec::from_iter(names.iter().filter(|name| !is_peer(name)).cloned());
        let (spec, problem, searches) =
            args.graph_args.load(path.as_os_str(), &kernels, &args.reading, job)?;
        let workload = |search: Search| {
            Ok(Workload::of_search(format!("{}/{name}", search.name()), search, &spec, &problem)?)
        };
        return searches.into_iter().map(workload).collect();
    }
    let options = args.reading.read_options()?;
    let generations = args.gens.clone().unwrap_or(args.engine_args.usual_generations(1000).into());
    let workload = Workload::of_pattern(name, path, &options, generations);
    output::warn(&job.waiting("loading", || workload.validate(args.reading.memory()))?);
    Ok(vec![workload])
}

fn of_files(args: &Args, job: &Job) -> Result<Vec<Workload>> {
    let (files, filters): (Vec<_>, Vec<_>) =
        args.filters.iter().partition(|it| is_workload_file(it));
    let files =
        Vec::from_iter(files.into_iter().map(PathBuf::from).chain(args.workloads.iter().cloned()));
    let passes = |it: &Workload| {
        filters.is_empty() || filters.iter().any(|part| it.name().contains(part.as_str()))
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

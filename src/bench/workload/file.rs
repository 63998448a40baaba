//! Reading a TOML file of workloads.

use std::collections::HashSet;
use std::path::Path;
use std::sync::OnceLock;

use serde::Deserialize;
use toml::Spanned;

use super::{Definition, Workload, expect};
use crate::bench::Peers;
use crate::common::text::{printable, quoted};
use crate::{Error, Result};

const FORMAT_VERSION: u32 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default, rename = "format_version")]
    _format_version: u32,
    #[serde(default)]
    workload: Vec<Spanned<Definition>>,
}

/// Read first, because a later format may have fields that this one would stumble on.
#[derive(Deserialize)]
struct Version {
    format_version: Option<u32>,
}

/// `path` is that of the file, whose folder the inputs are looked for in.
pub fn parse(text: &str, path: Option<&Path>) -> Result<Vec<Workload>> {
    let line_ends = Vec::from_iter(memchr::memchr_iter(b'\n', text.as_bytes()));
    let line_at = |offset| line_ends.partition_point(|&end| end < offset) as u64 + 1;
    let explain = |error: toml::de::Error| {
        let cause = Error::invalid(printable(error.message().trim()));
        error.span().into_iter().fold(cause, |cause, span| cause.at_line(line_at(span.start)))
    };
    let version = toml::from_str::<Version>(text).map_err(explain)?.format_version;
    if let Some(version) = version.filter(|&version| version != FORMAT_VERSION) {
        let cause =
            format!("its format_version is {version}, and this lifebench reads {FORMAT_VERSION}");
        return Err(Error::invalid(cause));
    }
    let (mut workloads, mut names) = (Vec::new(), HashSet::new());
    for entry in toml::from_str::<File>(text).map_err(explain)?.workload {
        let line = line_at(entry.span().start);
        let mut workload = checked(entry.into_inner()).map_err(|error| error.at_line(line))?;
        if !names.insert(workload.name().to_owned()) {
            let cause = format!("a second workload is named {}", quoted(workload.name()));
            return Err(Error::invalid(cause).at_line(line));
        }
        if let Some(path) = path {
            workload.defined_at = Some((path.to_owned(), line));
            look_beside(path, &mut workload.definition).map_err(|error| error.at_line(line))?;
        }
        workloads.push(workload);
    }
    if workloads.is_empty() {
        return Err(Error::invalid("it has no [[workload]]"));
    }
    Ok(workloads)
}

fn look_beside(file: &Path, definition: &mut Definition) -> Result<()> {
    let Some(input) = definition.input() else { return Ok(()) };
    if input.as_os_str().is_empty() || input == Path::new("-") {
        return Err(Error::invalid("a workload's input is a file, a generator or a built-in name"));
    }
    let beside = file.with_file_name(&*input);
    if beside.is_file()
        || beside.is_dir() && !crate::builtins().iter().any(|it| input == Path::new(it.name))
    {
        *input = beside;
    }
    Ok(())
}

fn checked(definition: Definition) -> Result<Workload> {
    let Definition { name, life, bfs, sssp, zombies, rail, .. } = &definition;
    let kinds = [life.is_some(), bfs.is_some(), sssp.is_some(), zombies.is_some(), rail.is_some()];
    if name.trim().is_empty() {
        return Err(Error::invalid("a workload's name is empty"));
    }
    if kinds.into_iter().filter(|&is_set| is_set).count() != 1 {
        let cause = "needs exactly one of `life`, `bfs`, `sssp`, `zombies` and `rail`";
        return Err(Error::invalid(format!("{} {cause}", quoted(name))));
    }
    let mut workload = Workload {
        expected: expect::answer_of(&definition)?,
        definition,
        defined_at: None,
        description: OnceLock::new(),
    };
    // A build without the feature has no `gpu`, but the same file must serve both.
    let known =
        Vec::from_iter(workload.all_engines().into_iter().chain(Peers::names()).chain(["gpu"]));
    if let Some(name) = workload.definition.skip.iter().find(|name| !known.contains(&name.as_str()))
    {
        return Err(Error::invalid(format!("{} is not one of {}", quoted(name), known.join(", "))));
    }
    workload.definition.expect = None;
    Ok(workload)
}

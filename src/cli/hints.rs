//! The flags behind the library's hints.

use lifebench::check::Shortfall;
use lifebench::graph::Loaded;
use lifebench::{Error, Hint};

/// The message for an error, with advice on the flags that may avoid it.
pub fn describe(error: &anyhow::Error) -> String {
    match error.downcast_ref::<Error>().and_then(Error::hint) {
        Some(hint) => format!("{error:#}; {}", advice(hint)),
        None => format!("{error:#}"),
    }
}

/// Why an engine gave no answer in a check, with advice if it reached the memory limit.
pub fn reason(why: &Shortfall) -> String {
    match why {
        Shortfall::Memory(error) => describe(&error.clone().into()),
        _ => why.to_string(),
    }
}

/// The warnings from reading a graph, each with advice on the flag that overrides the guess.
pub fn graph_warnings(loaded: &Loaded) -> Vec<String> {
    let describe = |warning: &String| match loaded.hint_for(warning) {
        Some(hint) => format!("{warning}; {}", advice(hint)),
        None => warning.clone(),
    };
    loaded.warnings.iter().map(describe).collect()
}

fn advice(hint: Hint) -> &'static str {
    match hint {
        Hint::RaiseMemoryLimit => "raise it with --memory",
        Hint::LowerMemoryLimit => "try a smaller input or a lower --memory",
        Hint::FewerThreads => "ask for fewer with --threads",
        Hint::SmallerWindow => "choose a part with --window",
        Hint::SmallerPicture => "raise it with --memory, or lower --size or --frames",
        Hint::NameTheFormat => "if it is in a supported format after all, name that with --format",
        Hint::ReadAsMap => "if it is a grid, pass --format map",
        Hint::NoHeader => "if it is an edge, pass --header no",
        Hint::HasHeader => "if it is a header, pass --header yes",
        Hint::CountsOrEdge => "pass --header yes for counts, or --header no for an edge",
        Hint::ChooseColumns => {
            "name the columns of the two ends, and of any weight, with --columns"
        }
        Hint::FirstColumnsOr(1) => "pass --columns 1,3 or --columns 1,2",
        Hint::FirstColumnsOr(_) => "pass --columns 2,3 or --columns 1,2",
        Hint::MatrixOrEdges => "pass --format matrix or --format edges",
        Hint::MapOrEdges { is_square: false } => "pass --format map or --format edges",
        Hint::MapOrEdges { is_square: true } => {
            "pass --format map, --format matrix or --format edges"
        }
        Hint::ReadAsEdges => "if it is a list of edges, pass --format edges",
        Hint::BoardOrCoordinates => "pass --format board or --format xyz",
        Hint::NumberedOr3d => {
            "pass a 2D rule such as --rule B3/S23, or a 3D one such as --rule 3D2,3/3"
        }
        Hint::FiniteGridOrGenerations => "pass --gens, or a finite grid such as B3/S23:T256,256",
        Hint::Undirected => "to add the opposite arcs, pass --undirected",
        Hint::ChooseWeightColumn => "to say where the weights are, pass --weight-column N or none",
        Hint::NamedVertices => "pass --named to take every vertex as a name",
        Hint::NameTheSearch => "pass --search, or set `search` in the engines file",
        Hint::ShowHiddenCycle => "`lifebench sssp` shows it",
    }
}

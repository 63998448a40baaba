//! Writing a graph or a grid in each format.

use std::fmt::Display;
use std::io::{BufWriter, Write};

use super::{Format, metis};
use crate::common::error::{Error, Result};
use crate::graph::loaded::as_csv_field;
use crate::graph::{Arcs, Grid, Loaded, Network, Vertex};

/// Writes a graph or a grid.
///
/// DIMACS, METIS and Matrix Market number the vertices from 1, so vertex v becomes v + 1, and the
/// cell x,y of a grid becomes y * width + x + 1. An edge list is CSV. It keeps the vertices' names,
/// and loses those that have no arc. Only a grid can be written as a map.
pub fn write(loaded: &Loaded, format: Format, output: impl Write) -> Result<()> {
    let mut output = BufWriter::with_capacity(1 << 16, output);
    match (&loaded.network, format) {
        (Network::Grid(grid), Format::Map) if grid.has_costs() => {
            Err(Error::invalid("a map cannot hold the costs of its cells"))
        }
        (Network::Grid(grid), Format::Map) => write_map(grid, &mut output),
        (Network::Grid(grid), _) => write_arcs(grid, loaded, format, &mut output),
        (Network::Graph(graph), _) => write_arcs(graph, loaded, format, &mut output),
    }?;
    Ok(output.flush()?)
}

fn write_arcs(
    graph: &impl Arcs,
    loaded: &Loaded,
    format: Format,
    output: &mut dyn Write,
) -> Result<()> {
    let (vertices, count) = (graph.vertex_count(), graph.arc_count());
    let arcs = graph.all_arcs().map(|(tail, head, it)| (tail, head, loaded.scale.format(it)));
    match format {
        Format::Map => Err(Error::invalid("a map holds a grid, and this is a graph")),
        Format::Ligra | Format::Networkx | Format::Matrix => {
            Err(Error::invalid(format!("the {format} format is read but not written")))
        }
        Format::Metis => metis::write(graph, loaded.scale, output),
        Format::Dimacs => write_dimacs(vertices, count, arcs, output),
        Format::MatrixMarket => {
            let field = if loaded.scale.decimals() == 0 { "integer" } else { "real" };
            writeln!(output, "%%MatrixMarket matrix coordinate {field} general")?;
            writeln!(output, "{vertices} {vertices} {count}")?;
            write_numbered("", arcs, output)
        }
        Format::EdgeList => {
            writeln!(output, "source,target,weight")?;
            for (tail, head, weight) in arcs {
                let [tail, head] = [tail, head].map(|vertex| loaded.names.name(vertex));
                let [tail, head] = [&tail, &head].map(|name| as_csv_field(name));
                writeln!(output, "{tail},{head},{weight}")?;
            }
            Ok(())
        }
    }
}

pub fn write_dimacs(
    vertices: usize,
    count: usize,
    arcs: impl Iterator<Item = (Vertex, Vertex, impl Display)>,
    output: &mut dyn Write,
) -> Result<()> {
    writeln!(output, "p sp {vertices} {count}")?;
    write_numbered("a ", arcs, output)
}

fn write_numbered(
    prefix: &str,
    mut arcs: impl Iterator<Item = (Vertex, Vertex, impl Display)>,
    output: &mut dyn Write,
) -> Result<()> {
    Ok(arcs.try_for_each(|(tail, head, weight)| {
        writeln!(output, "{prefix}{} {} {weight}", tail + 1, head + 1)
    })?)
}

fn write_map(grid: &Grid, output: &mut dyn Write) -> Result<()> {
    let (width, height) = (grid.width(), grid.height());
    writeln!(output, "type octile\nheight {height}\nwidth {width}\nmap")?;
    for y in 0..height {
        let symbol = |x| match (y * width + x) as Vertex {
            cell if grid.is_water(cell) => 'W',
            cell if grid.is_free(cell) => '.',
            _ => '@',
        };
        writeln!(output, "{}", String::from_iter((0..width).map(symbol)))?;
    }
    Ok(())
}

//! Shortest paths in a sparse matrix, and distances in a boolean array.
//!
//! Python allocates the arrays for the answers, and these functions fill them.

use std::sync::{Arc, Mutex};

use bytemuck::Zeroable;
use lifebench::graph::{
    self, Arcs, BfsKernel, Distances, FloatGraph, FloatOutcome, Grid, Moves, Vertex, Voxels,
};
use pyo3::buffer::{Element, PyBuffer};
use pyo3::prelude::*;

use crate::errors::{Result, invalid};
use crate::work::{Call, lock, run};

/// What scipy writes for a vertex that has no predecessor.
const NO_PREDECESSOR: i32 = -9999;

fn copy<T: Element + Zeroable>(py: Python<'_>, array: &PyBuffer<T>) -> Result<Vec<T>> {
    let mut copy = graph::random_access_array(array.item_count())?;
    array.copy_to_slice(py, &mut copy)?;
    Ok(copy)
}

#[pyclass(frozen)]
pub struct Graph(Arc<Mutex<FloatGraph>>);

#[pymethods]
impl Graph {
    #[new]
    fn new(
        py: Python<'_>,
        starts: PyBuffer<u32>,
        heads: PyBuffer<u32>,
        weights: PyBuffer<f64>,
        is_directed: bool,
    ) -> Result<Self> {
        let rows = (copy(py, &starts)?, copy(py, &heads)?, copy(py, &weights)?);
        let build =
            if is_directed { FloatGraph::from_rows } else { FloatGraph::from_undirected_rows };
        let graph = run(py, move |_| build(rows.0, rows.1, rows.2))?;
        Ok(Self(Arc::new(graph.into())))
    }

    /// Returns the vertices of a negative cycle, or `None` if there is none and the arrays are
    /// filled.
    fn search(
        &self,
        py: Python<'_>,
        sources: Vec<Vertex>,
        distances: PyBuffer<f64>,
        predecessors: Option<PyBuffer<i32>>,
    ) -> Result<Option<Vec<Vertex>>> {
        let (graph, wants_tree) = (Arc::clone(&self.0), predecessors.is_some());
        let search = move |call: &Call| lock(&graph).search(&sources, wants_tree, &call.control);
        let paths = match run(py, search)? {
            FloatOutcome::NegativeCycle(vertices) => return Ok(Some(vertices)),
            FloatOutcome::Settled(paths) => paths,
        };
        distances.copy_from_slice(py, &paths.distances)?;
        if let Some((predecessors, tree)) = predecessors.zip(paths.tree) {
            let parent =
                |vertex| tree.parent(vertex).map_or(NO_PREDECESSOR, |parent| parent as i32);
            let vertices = 0..paths.distances.len() as Vertex;
            predecessors.copy_from_slice(py, &Vec::from_iter(vertices.map(parent)))?;
        }
        Ok(None)
    }
}

/// The memory for a graph of this size and a search of it. It fails if no graph can be so large.
#[pyfunction]
pub fn graph_bytes(vertices: u64, arcs: u64) -> Result<u128> {
    Ok(FloatGraph::bytes_for(vertices, arcs)?)
}

/// `is_free` is flat. `sources` are indices into it, and no source is an obstacle.
#[pyfunction]
pub fn distance_field(
    py: Python<'_>,
    shape: Vec<usize>,
    is_free: PyBuffer<u8>,
    sources: PyBuffer<u32>,
    has_diagonals: bool,
    distances: PyBuffer<f64>,
) -> Result<()> {
    let (is_free, sources) = (is_free.to_vec(py)?, sources.to_vec(py)?);
    let found = run(py, move |call| match shape[..] {
        [height, width] => {
            let mut grid = Grid::from_fn(width, height, |x, y| is_free[y * width + x] != 0)?;
            grid.set_moves(if has_diagonals { Moves::EightCuttingCorners } else { Moves::Four });
            search(&grid, &sources, call)
        }
        [depth, height, width] => {
            let is_free = is_free.into_iter().map(|byte| byte != 0).collect();
            search(&Voxels::new([width, height, depth], is_free, has_diagonals)?, &sources, call)
        }
        _ => Err(invalid("the array is neither 2D nor 3D")),
    })?;
    let in_steps = |vertex| found.distance(vertex).map_or(f64::INFINITY, f64::from);
    let steps = Vec::from_iter((0..distances.item_count() as Vertex).map(in_steps));
    Ok(distances.copy_from_slice(py, &steps)?)
}

fn search(graph: &impl Arcs, sources: &[Vertex], call: &Call) -> lifebench::Result<Distances<u32>> {
    let mut found = Distances::new();
    BfsKernel::default()
        .build()
        .search_with(graph, sources, &mut found, &call.control)
        .map(|()| found)
}

"""Shortest paths in a sparse or dense matrix."""

from typing import Any, Literal, Protocol, TypeAlias, overload, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from _lifebench import native

from ._convert import Array
from ._errors import NegativeCycleError

Distances: TypeAlias = NDArray[np.float64]
Predecessors: TypeAlias = NDArray[np.int32]


@runtime_checkable
class SparseMatrix(Protocol):
    """Any of scipy's sparse matrices and arrays."""

    def tocsr(self) -> Any: ...  # noqa: ANN401


class Graph:
    """A matrix that has been converted once, for any number of calls of `shortest_paths`.

    `matrix[i, j]` is the weight of the arc from i to j. As in scipy, every stored entry of a sparse
    matrix is an arc, even a 0. In a dense array, 0, inf and nan mean that there is none, and in a
    masked array the mask does. The graph is a copy, so it does not follow changes to the matrix.

    If `directed` is false, each arc can be taken both ways. If `unweighted` is true, each weighs 1.
    """

    def __init__(
        self,
        matrix: SparseMatrix | ArrayLike,
        *,
        directed: bool = True,
        unweighted: bool = False,
    ) -> None:
        starts, heads, weights = (
            _sparse_rows if isinstance(matrix, SparseMatrix) else _dense_rows
        )(matrix)
        self._arcs = len(heads) * (1 if directed else 2)
        self._vertices = len(starts) - 1
        native.check_room(native.graph_bytes(self._vertices, self._arcs), "the graph")
        weights = np.ones(len(heads)) if unweighted else np.require(weights, np.float64, ["C", "A"])
        self._native = native.Graph(_as_u32(starts), _as_u32(heads), weights, bool(directed))

    @property
    def vertices(self) -> int:
        """The number of vertices."""
        return self._vertices

    def __repr__(self) -> str:
        return f"<Graph of {self._vertices} vertices and {self._arcs} arcs>"


@overload
def shortest_paths(
    graph: Graph | SparseMatrix | ArrayLike,
    indices: ArrayLike | None = None,
    *,
    directed: bool = True,
    unweighted: bool = False,
    min_only: bool = False,
    return_predecessors: Literal[False] = False,
) -> Distances: ...
@overload
def shortest_paths(
    graph: Graph | SparseMatrix | ArrayLike,
    indices: ArrayLike | None = None,
    *,
    directed: bool = True,
    unweighted: bool = False,
    min_only: bool = False,
    return_predecessors: Literal[True],
) -> tuple[Distances, Predecessors]: ...
def shortest_paths(
    graph: Graph | SparseMatrix | ArrayLike,
    indices: ArrayLike | None = None,
    *,
    directed: bool = True,
    unweighted: bool = False,
    min_only: bool = False,
    return_predecessors: bool = False,
) -> Distances | tuple[Distances, Predecessors]:
    """Return the distances from each of `indices`, as `scipy.sparse.csgraph.dijkstra` shapes them.

    `graph` is a `Graph`, or a matrix, from which one is made with `directed` and `unweighted`.
    The result has a row for each index, and `inf` where no path leads. A single index gives a 1D
    array, and None means every vertex. With `min_only`, there is one search from all of them
    together, which gives a 1D array of the distances from the nearest.

    `return_predecessors` adds an array with the vertex before each one on its path, or -9999.

    Weights may be negative. If an index reaches a negative cycle, it raises `NegativeCycleError`.

    >>> shortest_paths([[0, 5, 4], [0, 0, -3], [0, 0, 0]], [0])
    array([[0., 5., 2.]])
    """
    if not isinstance(graph, Graph):
        graph = Graph(graph, directed=directed, unweighted=unweighted)
    elif unweighted or not directed:
        raise ValueError("pass directed and unweighted to Graph, when it is made")
    sources = _sources(indices, graph.vertices)
    shape = (graph.vertices,) if min_only else (*sources.shape, graph.vertices)
    size = graph.vertices * (1 if min_only else sources.size)
    result_bytes = size * (12 if return_predecessors else 8)
    native.check_room(native.graph_bytes(graph.vertices, graph._arcs) + result_bytes, "the result")
    distances = np.empty(shape)
    predecessors = np.empty(shape, np.int32) if return_predecessors else None
    for row in np.ndindex(shape[:-1]):
        starts = sources[row].reshape(-1).tolist()
        row_of_predecessors = None if predecessors is None else predecessors[row]
        if cycle := graph._native.search(starts, distances[row], row_of_predecessors):
            raise NegativeCycleError(cycle)
    return distances if predecessors is None else (distances, predecessors)


def _sources(indices: ArrayLike | None, vertices: int) -> Array:
    found = np.arange(vertices) if indices is None else np.asarray(indices)
    if found.size == 0:
        return found.astype(np.int64)
    if found.dtype.kind not in "iu":
        raise TypeError(f"indices must be integers, not {found.dtype}")
    for index in int(found.min()), int(found.max()):
        if not -vertices <= index < vertices:
            raise ValueError(f"the index {index} is outside a graph of {vertices} vertices")
    return np.asarray(found.astype(np.int64) % vertices)


def _check_matrix(shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
    if dtype.kind not in "biuf":
        raise TypeError(f"the matrix must hold real numbers, not {dtype}")
    if len(shape) != 2 or shape[0] != shape[1]:
        raise ValueError(f"the matrix must be square, and has the shape {shape}")
    if shape[0] >= 2**31:
        raise MemoryError("a graph has fewer than 2**31 vertices")


def _sparse_rows(matrix: Any) -> tuple[Array, Array, Array]:  # noqa: ANN401
    _check_matrix(matrix.shape, matrix.dtype)
    native.check_room(native.graph_bytes(matrix.shape[0], matrix.nnz), "the graph")
    rows = matrix.tocsr()
    starts, heads, weights = rows.indptr, rows.indices[: rows.nnz], rows.data[: rows.nnz]
    if weights.dtype.kind == "f" and weights.max(initial=0) == np.inf:
        is_arc = weights != np.inf
        return np.append(0, is_arc.cumsum())[starts], heads[is_arc], weights[is_arc]
    return starts, heads, weights


def _dense_rows(matrix: Any) -> tuple[Array, Array, Array]:  # noqa: ANN401
    weights = np.asarray(matrix)
    _check_matrix(weights.shape, weights.dtype)
    is_arc = ~np.ma.getmaskarray(matrix) if np.ma.isMaskedArray(matrix) else weights != 0
    is_arc &= np.isfinite(weights)
    return np.append(0, is_arc.sum(axis=1).cumsum()), is_arc.nonzero()[1], weights[is_arc]


def _as_u32(indices: Array) -> Array:
    """An index that does not fit becomes one that the library refuses."""
    if indices.dtype == np.int32:
        return np.require(indices, requirements=["C", "A"]).view(np.uint32)
    return np.minimum(indices.astype(np.uint64), 2**32 - 1).astype(np.uint32)

import pickle

import numpy as np
import pytest
from reference import soup
from scipy import ndimage, sparse
from scipy.sparse import csgraph

from lifebench import Graph, NegativeCycleError, distance_field, shortest_paths

WEIGHTS = {
    "whole": lambda rng, count: rng.integers(0, 100, count),
    "uniform": lambda rng, count: rng.random(count),
    "float32": lambda rng, count: rng.random(count, np.float32),
    "tenths": lambda rng, count: rng.integers(1, 4, count) / 10,
    "any magnitude": lambda rng, count: 10.0 ** rng.uniform(-300, 300, count),
    "subnormal": lambda rng, count: rng.integers(1, 9, count) * 5e-324,
    "some infinite": lambda rng, count: np.where(
        rng.random(count) < 0.2, np.inf, rng.random(count)
    ),
}


def random_matrix(weights, vertices=150, seed=0):
    rng = np.random.default_rng(seed)
    ends = np.divmod(rng.choice(vertices**2, 3 * vertices, replace=False), vertices)
    return sparse.csr_array((WEIGHTS[weights](rng, 3 * vertices), ends), shape=(vertices, vertices))


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("weights", WEIGHTS)
def test_distances_are_scipy_s_to_the_last_bit(weights, directed):
    matrix = random_matrix(weights)
    expected = csgraph.dijkstra(matrix, directed=directed)
    np.testing.assert_array_equal(shortest_paths(matrix, directed=directed), expected)


@pytest.mark.parametrize("indices", [3, [3], [5, -1, 5], np.array([[1, 2], [3, 4]], "u1"), []])
@pytest.mark.parametrize("options", [{}, {"unweighted": True}])
def test_results_have_scipy_s_shape(indices, options):
    matrix = random_matrix("whole")
    expected = csgraph.dijkstra(matrix, indices=indices, **options)
    np.testing.assert_array_equal(shortest_paths(matrix, indices, **options), expected, strict=True)


def test_min_only_searches_from_all_sources_together():
    matrix = random_matrix("uniform")
    expected = csgraph.dijkstra(matrix, indices=[1, 7], min_only=True)
    np.testing.assert_array_equal(shortest_paths(Graph(matrix), [1, 7], min_only=True), expected)


@pytest.mark.parametrize(
    "convert",
    [
        sparse.csr_matrix,
        sparse.csc_array,
        sparse.coo_array,
        sparse.lil_array,
        sparse.csr_array.toarray,
        csgraph.csgraph_to_masked,
    ],
)
def test_every_kind_of_matrix(convert):
    matrix = convert(random_matrix("uniform"))
    np.testing.assert_array_equal(
        shortest_paths(matrix, [0]), csgraph.dijkstra(matrix, indices=[0])
    )


@pytest.mark.parametrize("weights", ["whole", "tenths", "any magnitude"])
def test_predecessors_lie_on_shortest_paths(weights):
    matrix = random_matrix(weights)
    distances, before = shortest_paths(matrix, 0, return_predecessors=True)
    heads = np.flatnonzero(before != -9999)
    assert set(heads) == set(np.flatnonzero(distances < np.inf)) - {0} != set()
    np.testing.assert_array_equal(
        distances[before[heads]] + matrix[before[heads], heads], distances[heads]
    )


@pytest.mark.parametrize("weights", ["whole", "uniform"])
def test_negative_weights(weights):
    arcs = random_matrix(weights).tocoo()
    potential = WEIGHTS[weights](np.random.default_rng(1), arcs.shape[0]) * 5
    arcs.data = arcs.data + potential[arcs.row] - potential[arcs.col]
    expected = csgraph.bellman_ford(arcs, indices=[0, 9])
    assert expected.min() < 0
    np.testing.assert_allclose(shortest_paths(arcs, [0, 9]), expected, rtol=0, atol=1e-12)


@pytest.mark.parametrize(
    "matrix, cycle",
    [
        ([[0, 1, 0, 0], [0, 0, 2, 0], [0, 0, 0, 2], [0, -5, 0, 0]], [1, 2, 3]),
        ([[-1]], [0]),
        ([[0, 1e-20, 1e20], [-2e-20, 0, 0], [0, 0, 0]], [0, 1]),
        ([[-1e-20, 1e20], [0, 0]], [0]),
    ],
)
def test_a_negative_cycle_raises_with_the_cycle(matrix, cycle):
    with pytest.raises(NegativeCycleError, match="negative cycle") as raised:
        shortest_paths(matrix, [0])
    found = pickle.loads(pickle.dumps(raised.value)).cycle
    assert list(np.roll(found, -np.argmin(found))) == cycle


def test_bad_graphs_are_refused():
    damaged = sparse.csr_array(np.ones((2, 2)))
    damaged.indices[0] = -1
    for error, cause, matrix, index in [
        (ValueError, "square", np.ones((2, 3)), 0),
        (ValueError, "outside", np.ones((2, 2)), 2),
        (TypeError, "integers", np.ones((2, 2)), 0.5),
        (TypeError, "real numbers", np.ones((2, 2), complex), 0),
        (TypeError, "real numbers", None, 0),
        (ValueError, "not a number", sparse.csr_array([[np.nan]]), 0),
        (ValueError, "leaves", damaged, 0),
        (MemoryError, "memory", sparse.csr_array((10**6, 10**6)), None),
    ]:
        with pytest.raises(error, match=cause):
            shortest_paths(matrix, index)


@pytest.mark.parametrize("diagonal", [False, True])
@pytest.mark.parametrize("shape", [(1, 9), (70, 130), (6, 9, 11)])
def test_a_distance_field_is_what_repeated_dilation_gives(shape, diagonal):
    sources = soup(shape, 0.002, seed=1)
    sources.flat[0] = True
    free = soup(shape, 0.65) | sources
    steps = ndimage.generate_binary_structure(len(shape), len(shape) if diagonal else 1)
    expected, reached, distance = np.full(shape, np.inf), sources, 0
    while (new := reached & np.isinf(expected)).any():
        expected[new], distance = distance, distance + 1
        reached = ndimage.binary_dilation(reached, steps, mask=free)
    np.testing.assert_array_equal(distance_field(free, sources, diagonal=diagonal), expected)
    field = distance_field(free.T.astype(int), np.argwhere(sources.T), diagonal=diagonal)
    np.testing.assert_array_equal(field.T, expected)


def test_bad_sources_are_refused():
    free = np.array([[1, 0, 1], [1, 1, 1]], bool)
    assert np.isinf(distance_field(free, [])).all()
    assert distance_field(free, (-1, -1))[0, 0] == 3
    for error, cause, sources in [
        (ValueError, r"\(0, 1\) is an obstacle", [(0, 1)]),
        (ValueError, r"\(2, 0\) is outside", [(2, 0)]),
        (ValueError, "index of 2", [1, 2, 3]),
        (TypeError, "argwhere", np.nonzero(free)),
    ]:
        with pytest.raises(error, match=cause):
            distance_field(free, sources)


@pytest.mark.parametrize("weights", ["uniform", "any magnitude"])
def test_a_graph_that_is_large_enough_for_threads(weights):
    matrix = random_matrix(weights, vertices=140_000)
    expected = csgraph.dijkstra(matrix, indices=[1, 2, 3], min_only=True)
    assert np.isfinite(expected).mean() > 0.9
    np.testing.assert_array_equal(shortest_paths(matrix, [1, 2, 3], min_only=True), expected)


def test_negative_weights_of_any_magnitude():
    matrix = sparse.triu(random_matrix("any magnitude", vertices=30), 1).tocsr()
    matrix.data[::3] *= -1
    np.testing.assert_allclose(shortest_paths(matrix), csgraph.bellman_ford(matrix), rtol=1e-12)

import numpy as np
import pytest
from reference import reference_run, soup

import lifebench
from lifebench import Simulation, step

GLIDER = [[0, 1, 0], [0, 0, 1], [1, 1, 1]]


@pytest.mark.parametrize("grid", ["torus", "box"])
@pytest.mark.parametrize(
    "shape", [(1, 1), (2, 3), (1, 200), (200, 1), (63, 65), (3, 128), (130, 259)]
)
def test_step_agrees_with_numpy(shape, grid):
    cells = soup(shape)
    for generations in 0, 1, 7, 20:
        expected = reference_run(cells, generations, grid=grid)
        np.testing.assert_array_equal(step(cells, generations, grid=grid), expected)


@pytest.mark.parametrize("dtype", [bool, "u1", "i1", "i2", ">u4", "i8", ">i8"])
def test_any_integer_type_in_any_layout_comes_back_as_that_type(dtype):
    whole = soup((40, 70)).astype(dtype)
    before = whole.copy()
    layouts = [
        whole.T,
        whole[::-1, ::-2],
        np.asfortranarray(whole),
        np.broadcast_to(whole[0], (5, 70)),
    ]
    for cells in [whole, *layouts]:
        result = step(cells, 3)
        assert result.dtype == cells.dtype
        assert result.flags.writeable and not np.shares_memory(result, whole)
        np.testing.assert_array_equal(result, reference_run(cells, 3))
    np.testing.assert_array_equal(whole, before)


@pytest.mark.parametrize("backend", ["auto", "dense", "sparse-set", "tiles"])
@pytest.mark.parametrize("grid", ["torus", "box"])
def test_three_dimensions(grid, backend):
    cells = soup((5, 7, 70), 0.25)
    expected = reference_run(cells, 3, grid=grid, born=[6], survives=[5, 6, 7])
    assert expected.any()
    np.testing.assert_array_equal(
        step(cells, 3, grid=grid, rule="3D5,6,7/6", backend=backend), expected
    )


@pytest.mark.parametrize("born, survives", [("36", "23"), ("013", "23"), ("0123", "3478")])
def test_other_rules_give_the_true_states(born, survives):
    cells, counts = soup((9, 113)), {"born": [*map(int, born)], "survives": [*map(int, survives)]}
    for generations in range(4):
        result = step(cells, generations, rule=f"B{born}/S{survives}")
        np.testing.assert_array_equal(result, reference_run(cells, generations, **counts))


@pytest.mark.parametrize(
    "error, cause, array, options",
    [
        (TypeError, "float64", np.zeros((3, 3)), {}),
        (TypeError, "bools or integers", "glider", {}),
        (ValueError, "2 or 3 axes", [0, 1], {}),
        (ValueError, "at least 1", np.zeros((0, 3), int), {}),
        (ValueError, "has 255", np.full((3, 3), 255), {}),
        (ValueError, "has -1", [[0, -1]], {}),
        (ValueError, "masked", np.ma.masked_equal(GLIDER, 0), {}),
        (ValueError, "3D array needs", np.zeros((3, 3, 3), bool), {}),
        (ValueError, "generations", GLIDER, {"generations": -1}),
        (TypeError, "generations", GLIDER, {"generations": 1.5}),
        (ValueError, "torus", GLIDER, {"grid": "tours"}),
        (ValueError, "Simulation", GLIDER, {"grid": "plane"}),
        (ValueError, "another grid", GLIDER, {"rule": "B3/S23:T8,8"}),
        (ValueError, "another grid", GLIDER, {"rule": "B3/S23:T3,3", "grid": "box"}),
        (ValueError, "birth on 0", GLIDER, {"rule": "B03/S23", "grid": "box"}),
        (ValueError, "B9", GLIDER, {"rule": "B9/S"}),
        (ValueError, "hashlife", GLIDER, {"backend": "hashlife"}),
        (MemoryError, "the array", np.broadcast_to(0, (10**7, 10**7)), {}),
        (MemoryError, "2.63", GLIDER, {"generations": 2**70}),
    ],
)
def test_bad_input_is_refused_with_its_cause(error, cause, array, options):
    with pytest.raises(error, match=cause):
        step(array, **options)


def test_numbers_pass_64_bits():
    glider = Simulation(GLIDER).step(2**72)
    assert (glider.generation, glider.population) == (2**72, 5)
    assert glider.bounds == ((2**70, 2**70), (2**70 + 2, 2**70 + 2))
    with pytest.raises(MemoryError):
        glider.to_numpy()


def test_windows_are_in_x_and_y():
    glider = Simulation(GLIDER).step(8)
    np.testing.assert_array_equal(glider.to_numpy(), GLIDER)
    np.testing.assert_array_equal(glider.to_numpy(glider.bounds), GLIDER)
    np.testing.assert_array_equal(
        glider.to_numpy(((-70, 1), (4, 4))), np.pad(GLIDER, ((1, 0), (72, 0)))
    )
    for window in (0, 0, 5, 5), ((5, 5), (0, 0)), ((0.5, 0), (3, 3)):
        with pytest.raises(ValueError, match="window"):
            glider.to_numpy(window)


def test_a_dead_pattern_has_no_bounds():
    dead = Simulation("diehard").step(130)
    assert (dead.population, dead.bounds, dead.to_numpy().shape) == (0, None, (0, 0))


def test_a_saved_grid_goes_on_as_it_would_have(tmp_path):
    cells = soup((21, 34))
    Simulation(cells, grid="torus").step(5).save(tmp_path / "ash.rle")
    loaded = Simulation(tmp_path / "ash.rle").step(5)
    assert (loaded.rule, loaded.generation) == ("B3/S23:T34,21", 10)
    np.testing.assert_array_equal(loaded.to_numpy(), reference_run(cells, 10))
    assert loaded._repr_png_().startswith(b"\x89PNG")
    with pytest.warns(UserWarning, match="does not record"):
        loaded.save(tmp_path / "ash.cells")


def test_the_digest_is_that_of_the_definitions():
    assert Simulation("soup:100x70,density=0.3,seed=7").digest == "51c72d9112547ca6"


def test_patterns_that_cannot_be_read(tmp_path):
    with pytest.raises(lifebench.PatternNotFoundError, match="glider"):
        Simulation("glidr")
    (tmp_path / "bad.rle").write_text("x = 3, y = 1\n3?!")
    with pytest.raises(ValueError, match="bad.rle: line 2"):
        Simulation(tmp_path / "bad.rle")
    with pytest.raises(MemoryError):
        Simulation("soup:9999999x9999999")

import traceback
from functools import partial

import numpy as np
import pytest
from reference import reference_run, reference_step, soup

import lifebench

SMALL = range(1, 40)


def highlife(cells):
    return reference_step(cells, born=(3, 6))


@pytest.mark.parametrize("grid", ["torus", "box"])
def test_a_right_function_passes(grid):
    report = lifebench.check(partial(reference_step, grid=grid), grid=grid, sizes=SMALL, cases=15)
    assert report and (report.passed, report.cases, report.counterexample) == (True, 15, None)


def test_a_3d_function_passes():
    function = partial(reference_step, born=[6], survives=[5, 6, 7])
    assert lifebench.check(function, rule="3D5,6,7/6", sizes=range(1, 9), cases=8)
    assert not lifebench.check(reference_step, rule="3D5,6,7/6", shape=(4, 5, 6))


def test_a_counterexample_is_small_and_true():
    report = lifebench.check(highlife)
    found = report.counterexample
    assert not report and found.start.sum() <= 6
    np.testing.assert_array_equal(found.expected, reference_run(found.start, found.generations))
    np.testing.assert_array_equal(
        found.actual, reference_run(found.start, found.generations, born=(3, 6))
    )
    assert report._repr_html_().count("<svg") == 3
    assert str(np.argwhere(found.expected != found.actual)[0].tolist()) in repr(report)


def test_the_function_gets_only_the_arrays_that_it_declares():
    seen = set()

    def recording(cells):
        seen.add((cells.shape, cells.dtype))
        return reference_step(cells).astype(float)

    assert lifebench.check(recording, shape=(5, 9), dtype=bool, cases=8)
    assert seen == {((5, 9), np.dtype(bool))}
    seen.clear()
    assert lifebench.check(recording, sizes=range(8, 33, 8), cases=8)
    assert {side for shape, _ in seen for side in shape} <= {8, 16, 24, 32}


@pytest.mark.parametrize("call", [lifebench.check, lambda it: lifebench.bench({"mine": it})])
def test_an_exception_comes_back_with_its_traceback(call):
    def broken(cells):
        raise KeyError("planted")

    with pytest.raises(KeyError, match="planted") as raised:
        call(broken)
    assert traceback.extract_tb(raised.value.__traceback__)[-1].name == "broken"


@pytest.mark.parametrize(
    "error, cause, function",
    [
        (TypeError, "is None", lambda cells: None),
        (ValueError, "shape", lambda cells: cells[1:]),
        (ValueError, "only 0 and 1", lambda cells: cells + 2),
        (ValueError, "only 0 and 1", lambda cells: cells.astype(int) + 256),
        (ValueError, "only 0 and 1", lambda cells: cells + 0.5),
        (TypeError, "must be a function", "glider"),
    ],
)
def test_a_result_that_is_no_grid_is_refused(error, cause, function):
    with pytest.raises(error, match=cause):
        lifebench.check(function)


def test_a_function_can_call_the_package():
    assert lifebench.check(lifebench.step, sizes=SMALL, cases=5)


def test_only_a_right_answer_gets_a_time():
    functions = {"<right>": reference_step, "wrong": highlife}
    ranking = lifebench.bench(functions, array=soup((20, 30)), generations=5, runs=3)
    rows = {row["engine"]: row for row in ranking}
    assert (rows["wrong"]["status"], rows["wrong"]["seconds"], ranking.agree) == (
        "wrong",
        None,
        False,
    )
    assert rows["<right>"]["status"] == rows["tiles"]["status"] == "ok"
    assert ranking[0]["ratio"] == 1 <= rows["<right>"]["ratio"]
    assert "&lt;right&gt;" in ranking._repr_html_()


def test_a_function_cannot_take_a_backend_s_name():
    with pytest.raises(ValueError, match="name of a backend"):
        lifebench.bench({"dense": reference_step})


def test_a_shape_that_does_not_fit_is_a_limit():
    with pytest.raises(MemoryError):
        lifebench.check(reference_step, shape=(10**7, 10**7))

import numpy as np
import pandas as pd
import pytest
from reference import reference_step

import lifebench


def test_a_sweep_s_rows_are_those_of_a_plain_search_for_the_cycle():
    runs = lifebench.sweep("B3/S23:T12,9", np.arange(0.2, 0.35, 0.1), [5, 1, 2])
    table = pd.DataFrame(runs)
    assert table.density.tolist() == [0.2] * 3 + [0.3] * 3 and table.seed.tolist() == [1, 2, 5] * 2
    for run in table.itertuples():
        soup = f"soup:{run.size},density={run.density},seed={run.seed}"
        cells, seen = lifebench.Simulation(soup, rule=run.rule).to_numpy(), []
        while cells.tobytes() not in seen:
            seen.append(cells.tobytes())
            cells = reference_step(cells)
        lifespan = seen.index(cells.tobytes())
        assert (run.lifespan, run.period, run.population) == (
            lifespan,
            len(seen) - lifespan,
            cells.sum(),
        )
    means = pd.DataFrame(runs.means).lifespan
    np.testing.assert_allclose(means, table.groupby("density").lifespan.mean())
    assert "<svg" in runs._repr_html_()


def test_a_sweep_resumes_from_its_file(tmp_path):
    lifebench.sweep("B3/S23:T16,16", seeds=3, out=tmp_path / "runs.csv")
    runs = lifebench.sweep("B3/S23:T16,16", seeds=6, out=tmp_path / "runs.csv")
    assert runs == lifebench.sweep("B3/S23:T16,16", seeds=6)
    assert len(pd.read_csv(tmp_path / "runs.csv")) == 6


def test_sweeps_that_cannot_end_well():
    with pytest.warns(UserWarning, match="2 of 2 runs did not settle"):
        lifebench.sweep("B3/S23", seeds=2, generations=3)
    with pytest.raises(ValueError, match="pass generations"):
        lifebench.sweep("B3/S23")
    with pytest.raises(ValueError, match="10.9 runs"):
        lifebench.sweep("B3/S23:T8,8", seeds=10**12)
    with pytest.raises(MemoryError):
        lifebench.sweep("B3/S23:T8,8", seeds=10**9)


def test_a_census_is_lifelib_s():
    objects = lifebench.census("k_lifebenchCup", 1)
    counts = pd.DataFrame(objects).set_index("apgcode")["count"].to_dict()
    assert counts == {
        "xp2_7": 1,
        "xq4_153": 2,
        "xs4_33": 3,
        "xs5_253": 1,
        "xs6_356": 1,
        "xs6_696": 1,
    }
    assert objects._repr_html_().count("<svg") == 6

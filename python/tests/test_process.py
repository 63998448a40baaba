"""Signals, threads, forks, limits, the command and the manual."""

import doctest
import json
import multiprocessing
import re
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from reference import reference_run, soup

import lifebench

COMMAND = Path(sys.executable).with_name("lifebench")


def spin(cells):
    while True:
        pass


def interrupted(call):
    """The timer's thread can send the signal only if `call` has released the GIL."""
    # A process that was started in the background ignores the signal.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(0.2, signal.raise_signal, [signal.SIGINT])
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        call()


@pytest.mark.parametrize(
    "call",
    [
        lambda: lifebench.step(soup((99, 99)), 10**15, rule="B2/S"),
        lambda: lifebench.check(spin),
        lambda: lifebench.bench({"spin": spin}),
        lambda: lifebench.sweep("B2/S:T512,512", seeds=10**4),
        lambda: lifebench.census("demo", 10**12),
    ],
)
def test_ctrl_c_stops_a_long_call(call):
    interrupted(call)
    assert lifebench.Simulation("glider").step(4).population == 5


def test_ctrl_c_leaves_a_simulation_at_a_whole_generation():
    cells = soup((99, 99))
    simulation = lifebench.Simulation(cells, rule="B2/S", grid="torus", backend="dense")
    interrupted(lambda: simulation.step(10**15))
    assert simulation.generation > 0
    expected = lifebench.step(cells, simulation.generation, rule="B2/S", backend="tiles")
    np.testing.assert_array_equal(simulation.to_numpy(), expected)


def test_threads_can_share_a_simulation():
    glider = lifebench.Simulation("glider")
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: glider.step(4).population, range(40))) == {5}
    assert glider.generation == 160


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_the_child_of_a_fork_can_step():
    cells = soup((30, 30))
    lifebench.step(cells)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        result = pool.apply_async(lifebench.step, (cells, 2)).get(timeout=60)
    np.testing.assert_array_equal(result, reference_run(cells, 2))


def test_the_memory_limit_can_be_set():
    lifebench.set_limits(threads=1, memory="100k")
    try:
        with pytest.raises(MemoryError, match="set_limits"):
            lifebench.step(soup((1000, 1000)))
    finally:
        lifebench.set_limits()


def test_the_command_is_installed_and_can_start_its_workers():
    def run(*arguments):
        return subprocess.run([COMMAND, *arguments], capture_output=True, text=True)

    bench = run(
        "bench",
        "--pattern",
        "glider",
        "--gens",
        "4",
        "--runs",
        "1",
        "--backends",
        "dense,tiles",
        "--json",
    )
    assert {row["status"] for row in json.loads(bench.stdout)["results"]} == {"ok"}
    assert run("run", "glider", "--out", "-").stdout.endswith("!\n")
    assert run("run", "glidr").returncode == 2


def test_the_examples_in_the_docstrings():
    modules = [module for name, module in sys.modules.items() if name.startswith("lifebench.")]
    failed, tried = np.sum([doctest.testmod(module) for module in modules], axis=0)
    assert failed == 0 < tried


def test_the_examples_in_the_manual(tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs/python.md").read_text()
    examples = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    monkeypatch.chdir(tmp_path)
    # The largest cases take minutes in a build without optimisation.
    monkeypatch.setattr(lifebench, "check", partial(lifebench.check, sizes=range(1, 40), cases=10))
    exec("".join(examples), {})
    assert (tmp_path / "glider.rle").exists()

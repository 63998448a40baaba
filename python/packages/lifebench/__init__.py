"""Step, check and rank Game of Life engines, and find shortest paths, from numpy.

    step, Simulation                         run an array, or a pattern on the unbounded plane
    check, bench                             is your own function right, and how fast is it?
    shortest_paths, Graph, distance_field    search a sparse matrix, or a boolean array
    sweep, census                            run thousands of random soups
    set_limits                               choose the threads and the memory

Long calls release the GIL, and Ctrl-C stops them. Bad input raises `ValueError` or `TypeError`,
and work that is over a limit raises `MemoryError`.
"""

from _lifebench import native as _native

from ._bench import Ranking, bench
from ._check import CheckReport, Counterexample, check
from ._ensemble import Census, Sweep, census, sweep
from ._errors import NegativeCycleError, PatternNotFoundError
from ._field import distance_field
from ._graph import Graph, shortest_paths
from ._life import Bounds, Simulation, step
from ._limits import set_limits
from ._rows import Rows

__version__ = _native.VERSION

__all__ = [
    "Bounds",
    "Census",
    "CheckReport",
    "Counterexample",
    "Graph",
    "NegativeCycleError",
    "PatternNotFoundError",
    "Ranking",
    "Rows",
    "Simulation",
    "Sweep",
    "bench",
    "census",
    "check",
    "distance_field",
    "set_limits",
    "shortest_paths",
    "step",
    "sweep",
]

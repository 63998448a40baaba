from datetime import timedelta
from os import PathLike
from typing import Any, TypeAlias, final

from numpy.typing import NDArray

_Packed: TypeAlias = tuple[list[int], bytes]
_Path: TypeAlias = str | PathLike[str]
_Rows: TypeAlias = list[dict[str, Any]]
_Function: TypeAlias = tuple[str, object]

__all__ = [
    "VERSION",
    "Graph",
    "Simulation",
    "bench",
    "census",
    "check",
    "check_room",
    "distance_field",
    "graph_bytes",
    "main",
    "set_limits",
    "step",
    "sweep",
]

VERSION: str

def main() -> int: ...
def set_limits(threads: int, memory: str | None) -> None: ...
def step(
    array: _Packed, generations: str, rule: str, grid: str | None, backend: str
) -> _Packed: ...
def check(
    function: _Function,
    rule: str,
    grid: str | None,
    sizes: list[int] | range,
    cases: int,
    seed: int,
) -> dict[str, Any]: ...
def bench(
    functions: list[_Function],
    backends: list[str] | None,
    work: dict[str, Any],
    runs: int | None,
    time_limit: timedelta,
) -> tuple[str, str]: ...
def sweep(
    rules: list[str],
    densities: list[float],
    seeds: list[tuple[int, int]],
    generations: int | None,
    size: str | None,
    out: _Path | None,
) -> tuple[_Rows, _Rows, str]: ...
def census(
    root: str, soups: list[tuple[int, int]], symmetry: str, out: _Path | None
) -> tuple[_Rows, str]: ...
def check_room(size: int, what: str) -> None: ...
def graph_bytes(vertices: int, arcs: int) -> int: ...
def distance_field(
    shape: list[int],
    is_free: NDArray[Any],
    sources: NDArray[Any],
    has_diagonals: bool,
    distances: NDArray[Any],
) -> None: ...

@final
class Simulation:
    @property
    def rule(self) -> str: ...
    @property
    def dimensions(self) -> int: ...
    @staticmethod
    def load(source: _Path, rule: str | None, backend: str) -> Simulation: ...
    @staticmethod
    def of_array(array: _Packed, rule: str, grid: str | None, backend: str) -> Simulation: ...
    def step(self, generations: str) -> None: ...
    def generation(self) -> str: ...
    def population(self) -> str: ...
    def digest_and_bounds(self) -> tuple[str, list[list[str]] | None]: ...
    def cells(self, window: list[list[int]] | None) -> _Packed | None: ...
    def save(self, path: _Path, format: str | None) -> None: ...
    def png(self) -> bytes: ...

@final
class Graph:
    def __new__(
        cls,
        starts: NDArray[Any],
        heads: NDArray[Any],
        weights: NDArray[Any],
        is_directed: bool,
    ) -> Graph: ...
    def search(
        self, sources: list[int], distances: NDArray[Any], predecessors: NDArray[Any] | None
    ) -> list[int] | None: ...

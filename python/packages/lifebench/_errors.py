"""The exceptions that are lifebench's own."""


class PatternNotFoundError(FileNotFoundError, ValueError):
    """A pattern is neither a file nor a built-in name."""


class NegativeCycleError(ValueError):
    """There are no shortest paths, because a source reaches a cycle of negative weight.

    `cycle` lists its vertices in order, each once. An arc leads from the last back to the first.
    """

    def __init__(self, cycle: list[int]) -> None:
        super().__init__(cycle)
        self.cycle = cycle

    def __str__(self) -> str:
        shown = self.cycle if len(self.cycle) <= 20 else [*self.cycle[:20], "..."]
        return "there is a negative cycle: " + " -> ".join(map(str, [*shown, self.cycle[0]]))

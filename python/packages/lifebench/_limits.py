"""The limits on threads and memory."""

from _lifebench import native

from ._convert import whole_number


def set_limits(*, threads: int | None = None, memory: int | str | None = None) -> None:
    """Set the limits of all later calls. A limit that is left out returns to its default.

    `threads` is one for each core by default. `memory` is a number of bytes, or a size such as
    "2G". By default it is three quarters of what is available. It holds for each call on its own.
    """
    native.set_limits(
        0 if threads is None else whole_number(threads, "threads", least=1, bits=12),
        None if memory is None else str(memory),
    )

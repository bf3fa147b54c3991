"""Why calls run where they do."""

from collections.abc import Callable
from typing import ParamSpec

from . import _native
from ._native import Placement

Arguments = ParamSpec("Arguments")


def explain(
    function: Callable[Arguments, object], /, *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Placement:
    """Where one of Heddle's functions would run with these arguments now, and why.

    Nothing is computed, and an `out` array keeps its values. Print the result for a table.
    """
    placements = _native.explain(lambda: function(*args, **kwargs))
    if len(placements) != 1:
        raise TypeError(
            f"explain: the function must make one call of Heddle, not {len(placements)}"
        )
    return placements[0]


def calibrate() -> None:
    """Measure every device in under 15 seconds, and store the profile for later programs too."""
    _native.calibrate()

"""Checking any call against the reference."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic, ParamSpec, TypeVar

from . import _native

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Verification(Generic[Result]):
    """True if no sample lies outside its rounding bound."""

    result: Result = field(repr=False)
    samples: int
    mismatches: int
    message: str

    @property
    def passed(self) -> bool:
        return self.mismatches == 0

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return self.message


def verify(
    function: Callable[Arguments, Result], /, *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Verification[Result]:
    """Run one of Heddle's functions, or one that calls them, and check each call's result."""
    results: list[Result] = []
    checks = _native.verify(lambda: results.append(function(*args, **kwargs)))
    if not checks:
        raise TypeError("verify: the function made no call of Heddle on this thread")
    return Verification(
        results[0],
        sum(check.samples for check in checks),
        sum(check.mismatches for check in checks),
        "\n".join(map(str, checks)),
    )

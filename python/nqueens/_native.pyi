from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias, final

__all__ = ["Solutions", "count", "is_solution", "solutions"]

# Each is (row, column).
_Squares: TypeAlias = Iterable[Sequence[int]]

@final
class Solutions:
    def __iter__(self) -> Solutions: ...
    def __next__(self) -> tuple[int, ...]: ...

def count(
    n: int,
    *,
    queens: _Squares | None = None,
    blocked: _Squares | None = None,
    threads: int | None = None,
    progress: Callable[[float], object] | None = None,
) -> int:
    """The number of ways to place n queens, with those given and none on a blocked square."""

def solutions(n: int, *, queens: _Squares | None = None, blocked: _Squares | None = None) -> Solutions:
    """The solutions, lazily and in lexicographic order, each as the column of each row's queen."""

def is_solution(columns: Sequence[int]) -> bool:
    """Whether no two queens attack each other, given the column of each row's queen."""

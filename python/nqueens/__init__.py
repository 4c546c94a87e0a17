"""Counts, lists and checks the solutions of the N-Queens problem.

Rows and columns count from 0, at the top left.

>>> count(8)
92
>>> list(solutions(4))
[(1, 3, 0, 2), (2, 0, 3, 1)]
"""

from importlib.metadata import version as _version

from nqueens._native import count, is_solution, solutions

__all__ = ["count", "is_solution", "solutions"]
__version__: str = _version("nqueens-count")

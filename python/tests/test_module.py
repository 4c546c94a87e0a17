"""Tests of the installed wheel. Their oracle tries every permutation."""

import doctest
import faulthandler
import itertools
import os
import random
import signal
import subprocess
import sys
import sysconfig
import threading
import time
from pathlib import Path

import nqueens
import pytest

ROOT = Path(__file__).parents[2]


def is_peaceful(columns):
    pairs = itertools.combinations(enumerate(columns), 2)
    return all(left != right and abs(left - right) != low - high for (high, left), (low, right) in pairs)


def by_brute_force(n, queens=(), blocked=()):
    return [
        columns
        for columns in itertools.permutations(range(n))
        if all(columns[row] == column for row, column in queens)
        and all(columns[row] != column for row, column in blocked)
        and is_peaceful(columns)
    ]


@pytest.mark.parametrize("n", range(9))
def test_empty_boards(n):
    assert list(nqueens.solutions(n)) == by_brute_force(n)
    assert nqueens.count(n) == len(by_brute_force(n))


@pytest.mark.parametrize("seed", range(30))
def test_random_queens_and_blocked_squares(seed):
    rng = random.Random(seed)
    squares = list(itertools.product(range(7), repeat=2))
    given = {"queens": rng.sample(squares, seed % 3), "blocked": rng.sample(squares, seed % 7)}
    assert list(nqueens.solutions(7, **given)) == by_brute_force(7, **given)
    assert nqueens.count(7, **given, threads=2) == len(by_brute_force(7, **given))


def test_squares_may_come_in_any_iterable():
    forms = [{(0, 1)}, [[0, 1]], {0: 1}.items(), enumerate([1])]
    assert [nqueens.count(8, queens=form) for form in forms] == [len(by_brute_force(8, [(0, 1)]))] * 4


def test_every_small_board_is_judged_rightly():
    for n in range(6):
        for columns in itertools.product(range(n), repeat=n):
            assert nqueens.is_solution(columns) is is_peaceful(columns)


def test_the_command_comes_with_it_and_agrees():
    def run(*arguments):
        return subprocess.check_output([Path(sysconfig.get_path("scripts"), "nqueens"), *arguments], text=True)

    assert int(run("16", "--queen", "1,3", "--method", "search")) == nqueens.count(16, queens=[(0, 2)], threads=4)
    assert run("--version").split() == ["nqueens", nqueens.__version__]


def test_the_module_runs_the_command_without_the_path():
    def run(*arguments):
        command = [sys.executable, "-m", "nqueens", *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=False, env={**os.environ, "PATH": ""})

    assert run("8").stdout == f"{len(by_brute_force(8))}\n"
    assert run("33").returncode == 2


def test_progress_ends_at_one_on_the_callers_thread():
    calls = []
    assert nqueens.count(8, progress=lambda share: calls.append((share, threading.get_ident()))) == 92
    assert calls[-1] == (1.0, threading.get_ident()) and all(share < 1 for share, _ in calls[:-1])


def test_progress_rises_and_an_exception_from_it_stops_the_count():
    shares = []

    def stop_once_it_moves(share):
        shares.append(share)
        if share > 0 and len(shares) > 1:
            raise LookupError

    # The count would take many minutes.
    with pytest.raises(LookupError):
        nqueens.count(23, threads=1, progress=stop_once_it_moves)
    assert shares == sorted(shares) and shares[0] >= 0 and shares[-1] < 1


def test_solutions_are_lazy():
    first, second = itertools.islice(nqueens.solutions(24), 2)
    assert first < second and is_peaceful(first) and len(first) == 24


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("count(-1)", "-1 is negative"),
        ("count(33)", "from 0 to 32"),
        ("count(10**30)", "too large"),
        ("count(8, threads=0)", "from 1 to 4096"),
        ("count(8, threads=-2)", "-2 is negative"),
        ("count(8, queens=[(0, 8)])", r"\(0, 8\) is off the 8 x 8 board"),
        ("count(8, blocked=[(-1, 0)])", "-1 is negative"),
        ("count(8, queens=[(0, 1, 2)])", "length 2"),
        ("solutions(33)", "from 0 to 32"),
        ("solutions(8, blocked=[(2**64 - 1, 0)])", "off the 8 x 8 board"),
        ("is_solution((2, 4, 1, 3))", "count from 0"),
        ("is_solution((0, -1))", "-1 is negative"),
        ("is_solution(range(33))", "from 0 to 32"),
    ],
)
def test_a_bad_value_is_a_value_error_that_names_it(call, cause):
    with pytest.raises(ValueError, match=cause):
        eval(f"nqueens.{call}")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("count('8')", "integer"),
        ("count(8.0)", "integer"),
        ("count(8, progress=True)", "a function for progress, not True"),
        ("count(8, queens=(0, 0))", r"each square as \(row, column\), not 0"),
        ("solutions(8, blocked=['b4'])", r"each square as \(row, column\), not 'b4'"),
        ("is_solution('1302')", "a sequence of whole numbers, not '1302'"),
        ("is_solution({1, 3, 0, 2})", "a sequence of whole numbers"),
    ],
)
def test_a_bad_type_is_a_type_error(call, message):
    with pytest.raises(TypeError, match=message):
        eval(f"nqueens.{call}")


@pytest.fixture
def heeding_ctrl_c():
    """A background job starts with SIGINT ignored. If it goes unheard even so, the tests end in five minutes."""
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    faulthandler.dump_traceback_later(300, exit=True, file=sys.__stderr__)
    yield
    faulthandler.cancel_dump_traceback_later()
    signal.signal(signal.SIGINT, earlier)


@pytest.mark.usefixtures("heeding_ctrl_c")
@pytest.mark.skipif(sys.platform == "win32", reason="it needs POSIX signals")
def test_another_thread_can_run_and_its_ctrl_c_stops_the_count():
    # The count would take days, and the timer needs the GIL.
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        nqueens.count(26, threads=2)

    def is_idle():
        before = time.process_time()
        time.sleep(0.2)
        return time.process_time() - before < 0.01

    assert any(is_idle() for _ in range(600))


def test_the_examples_are_right():
    docs = [nqueens.__doc__, (ROOT / "docs/python.md").read_text().replace("```", "\n")]
    for text in docs + [getattr(nqueens, name).__doc__ for name in nqueens.__all__]:
        examples = doctest.DocTestParser().get_doctest(text, vars(nqueens), "examples", None, 0)
        failed, tried = doctest.DocTestRunner().run(examples)
        assert failed == 0 and tried > 0

"""Processes share nothing, and a claim that cannot fail is refused."""

import functools
import shlex
import sys
from pathlib import Path

import pytest
from test_protocols import Alone, acting

import ringleader

SHARED_BEST = shlex.join([sys.executable, str(Path(__file__).with_name("shared_best.py"))])


@pytest.mark.parametrize(
    ("command", "flags"),
    [
        (ringleader.run, {"nodes": 2}),
        (ringleader.run, {"nodes": 300, "engine": "sim", "order": "ascending"}),
        (ringleader.check, {"nodes": 3}),
        (ringleader.search, {"nodes": 3, "seeds": 5}),
        (ringleader.compare, {"nodes": 3}),
    ],
)
def test_a_shared_global_is_refused_by_name(command, flags):
    with pytest.raises(ringleader.Error, match="change the global best, which is shared"):
        command(exec=SHARED_BEST, **flags)


BOARD = []


def in_a_closure():
    board = []
    return lambda self: board


def by_default(self, board=[]):  # noqa: B006
    return board


@pytest.mark.parametrize(
    ("board", "name"),
    [
        (lambda self: BOARD, "the global BOARD"),
        (lambda self: self.IDS, "the class attribute Sharer.IDS"),
        (in_a_closure(), "the variable board"),
        (by_default, "a default argument of by_default"),
    ],
)
def test_a_list_that_states_share_is_refused_wherever_it_lies(board, name):
    class Sharer(Alone):
        IDS = []

        def start(self, cx):
            self.board = board(self)
            super().start(cx)

        def act(self, cx):
            self.board.append(cx.id)
            self.count = len(self.board)

    with pytest.raises(ringleader.Error, match=name):
        ringleader.run(Sharer, nodes=3, engine="sim")


def test_a_cache_and_a_counter_that_change_no_step_are_no_fault():
    class Thrifty(Alone):
        CALLS = []

        @staticmethod
        def highest(ids):
            return functools.reduce(max, ids)

        def receive(self, cx, sender, message):
            self.CALLS.append(cx.id)
            cx.output("leader", self.highest(cx.members()))

    assert ringleader.check(Thrifty, nodes=3)


@pytest.mark.parametrize(
    "holds", [lambda s: [False], lambda s: (False for _ in "a"), lambda s: "no", lambda s: all]
)
def test_an_invariant_must_return_true_or_false(holds):
    claim = ringleader.always("false", holds)
    report = ringleader.run(acting(lambda self, cx: None, INVARIANTS=[claim]), nodes=1)
    assert not report
    assert "must return True or False" in report.explanation


def test_claims_that_would_go_untested_are_refused():
    claims = [ringleader.always("a", lambda s: False), ringleader.always("a", lambda s: True)]
    with pytest.raises(ringleader.Error, match="two invariants called 'a'"):
        ringleader.run(acting(lambda self, cx: None, INVARIANTS=claims), nodes=1)
    with pytest.raises(TypeError, match="make it a list"):
        ringleader.run(acting(lambda self, cx: None, INVARIANTS=iter(claims)), nodes=1)
    with pytest.raises(ringleader.Error, match="its reason as text"):
        ringleader.run(acting(lambda self, cx: None, validate=lambda ids: False), nodes=1)
    with pytest.raises(TypeError, match="receive would never run"):
        ringleader.run(acting(None, receive=lambda self, cx, sender, message: (yield)), nodes=1)


def test_a_comparison_is_true_only_if_every_row_is():
    assert ringleader.compare("lcr", nodes=[3, 4])
    rows = ringleader.compare("lcr", nodes=3, loss=[0, 1])
    assert [bool(row) for row in rows] == [True, False]
    assert not rows

"""What a class may keep, ask and get wrong."""

import random
import subprocess
import sys
from collections import Counter, OrderedDict, defaultdict, deque
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

import pytest

import ringleader


class Colour(Enum):
    RED = 1


class Pair(NamedTuple):
    one: int
    other: str


@dataclass(frozen=True, slots=True)
class Ballot:
    number: int
    colour: Colour


def samples():
    return [
        *(None, True, 1.0, -1, 2**64 - 1, 2**70, float("inf"), "Tromsø\n", b"\x00"),
        *({1, "a", (2, 3)}, frozenset({Ballot(1, Colour.RED)}), (1, [2, ()]), Pair(1, "a")),
        *({2: "a", 10: "b"}, {"$set": 1}, {(1, 2): {"": {3}}}, OrderedDict(b=1, a=2)),
        *(Counter("aab"), defaultdict(list, {1: [2]}), deque([2, 1], maxlen=3)),
    ]


class Alone:
    """One process, which sends itself a message. A test puts its own `act` in."""

    GOAL = "any-leader"
    TOPOLOGY = "complete"

    def start(self, cx):
        cx.send(cx.id, {"kind": "hello"})

    def receive(self, cx, sender, message):
        self.act(cx)
        cx.output("leader", cx.id)


def acting(act, **declarations):
    return type("Acting", (Alone,), {"act": act, **declarations})


def test_values_come_back_as_they_went_in_a_state_a_message_and_a_timer():
    class Keeper(Alone):
        def start(self, cx):
            self.kept = samples()
            cx.send(cx.id, {"kind": "all", "sent": samples()})

        def receive(self, cx, sender, message):
            cx.set_timer(message["sent"], 1)

        def timeout(self, cx, timer):
            for values in (self.kept, timer):
                assert values == samples()
                assert list(map(type, values)) == list(map(type, samples()))
                assert (values[-1].maxlen, values[-2].default_factory) == (3, list)
            cx.output("leader", cx.id)

    assert ringleader.run(Keeper, nodes=1)


def test_print_works(capsys):
    assert ringleader.run(acting(lambda self, cx: print("error: only a joke", cx.id)), ids=[4])
    assert capsys.readouterr() == ("", "error: only a joke 4\n")


def lookup(self, cx):
    return {}["missing"]


@pytest.mark.parametrize(
    ("act", "cause"),
    [
        (lookup, "KeyError: 'missing', at test_protocols.py:"),
        (lookup, 'return {}["missing"]'),
        (lambda self, cx: sys.exit(3), "SystemExit: 3"),
        (lambda self, cx: input(), "EOFError"),
        (lambda self, cx: cx.send(9, {"kind": "a"}), "no process with that id"),
        (lambda self, cx: cx.send(None, {"kind": "a"}), "not to None"),
        (lambda self, cx: cx.send(4, "hello"), 'a dict with a "kind"'),
        (lambda self, cx: cx.set_timer("a", 1.5), "whole number"),
        (lambda self, cx: cx.draw(2, 1), "nothing can be drawn"),
        (lambda self, cx: cx.mark("phase", 0), 'use output("phase", 0), at test_protocols.py:'),
        (lambda self, cx: cx.mark("lost"), "the marks are candidate"),
        (lambda self, cx: cx.mark("parent"), "takes a value"),
        (lambda self, cx: cx.option("size"), "list size in OPTIONS"),
        (lambda self, cx: cx.client, "only a lock has a client"),
        (lambda self, cx: setattr(self, "later", sys.stdin), "self.later cannot be copied"),
    ],
)
def test_a_mistake_names_the_process_the_input_and_the_cause(act, cause):
    report = ringleader.run(acting(act), ids=[4])
    assert not report
    assert report.verdict == "panicked"
    for part in ("process 4", "got 'hello' from 4", cause):
        assert part in report.explanation


def test_a_switch_and_a_number_are_each_read_in_their_own_way():
    options = [ringleader.Switch("eager"), ringleader.Number("tries", 2)]

    def said(read, **flags):
        def act(self, cx):
            raise ValueError(read(cx))

        return ringleader.run(acting(act, OPTIONS=options), ids=[4], **flags).explanation

    def both(cx):
        return cx.is_enabled("eager"), cx.option("tries")

    assert "ValueError: (False, 2)" in said(both)
    assert "ValueError: (True, 0)" in said(both, eager=True, tries=0)
    assert "use is_enabled" in said(lambda cx: cx.option("eager"))
    assert "use option" in said(lambda cx: cx.is_enabled("tries"))


def test_a_failure_in_show_is_shown_and_changes_no_verdict(tmp_path):
    faulty = acting(lambda self, cx: None, show=lambda self: {"share": 1 / 0})
    assert ringleader.run(faulty, nodes=1, trace=tmp_path / "run.jsonl")
    assert '["panicked","ZeroDivisionError' in (tmp_path / "run.jsonl").read_text()


SEEN = []


def loop(self, cx):
    while True:
        pass


@pytest.mark.parametrize(
    ("act", "cause"),
    [
        (lambda self, cx: setattr(self, "coin", random.random() < 0.5), "not deterministic"),
        (lambda self, cx: setattr(self, "n", SEEN.append(0) or len(SEEN)), "not deterministic"),
        (lambda self, cx: cx.size(), 'add "knows-size"'),
        (loop, "endless loop"),
    ],
)
def test_a_program_that_cannot_be_checked_raises(act, cause):
    with pytest.raises(ringleader.Error, match=f"when process 4 got 'hello' .*{cause}"):
        ringleader.check(acting(act), ids=[4], step_limit=3)


def test_a_class_that_cannot_work_is_refused():
    with pytest.raises(TypeError, match="would share Acting.seen"):
        ringleader.run(acting(lookup, seen=set()), nodes=1)
    with pytest.raises(TypeError, match="has no GOAL"):
        ringleader.run(Ballot, nodes=1)
    with pytest.raises(ringleader.Error, match="too few"):
        ringleader.run(acting(lookup, validate=lambda ids: "too few"), nodes=1)
    with pytest.raises(ringleader.Error, match="--nods"):
        ringleader.run("hs", nods=1)


def test_a_cost_fills_its_column():
    def row(cost):
        return ringleader.compare(acting(lambda self, cx: None, cost=cost), nodes=1)[0]

    assert row(lambda case: ("7n", 7 * case.n)).formula_value == 7
    with pytest.raises(ringleader.Error, match="a formula and its value"):
        row(lambda case: 7)


def test_a_graph_its_weights_and_a_sleeper():
    class Surveyor:
        GOAL = "custom"
        TOPOLOGY = "graph"
        FEATURES = ["wakeable", "knows-weights", "knows-size", "knows-diameter"]
        INVARIANTS = [ringleader.always("links", lambda it: it.links() == [(1, 2, 2.5)])]

        def start(self, cx):
            self.saw = "start"
            cx.broadcast(Pair(1, "a"))

        def wake(self, cx, sender, message):
            self.saw = (message, cx.weight(sender), cx.size(), cx.diameter())

        def receive(self, cx, sender, message):
            raise AssertionError

        @staticmethod
        def results(end):
            return {id: process.saw for id, process in end.processes.items()}

    report = ringleader.run(Surveyor, links=[(1, 2, 2.5)], initiators=1)
    assert report.verdict == "ok"
    assert report.sent == {"pair": 1}
    assert report.results == {"1": "start", "2": "(Pair(one=1, other='a'), 2.5, 2, 1)"}


def test_a_process_knows_whether_it_is_an_initiator():
    class Roused(Alone):
        FEATURES = ["starts-everyone"]

        def start(self, cx):
            assert cx.is_initiator() == (cx.id == 2)
            cx.output("leader", 2)

    assert ringleader.run(Roused, nodes=3, initiators=2)


CELL = """
import ringleader
class Faulty:
    GOAL, TOPOLOGY = "any-leader", "ring"
    def start(self, cx):
        share = 1 / 0
    def receive(self, cx, sender, message): ...
"""


@pytest.mark.parametrize("is_notebook", [False, True])
def test_a_class_in_a_script_or_a_cell_needs_no_guard_and_shows_its_line(is_notebook, tmp_path):
    last = "report = ringleader.run(Faulty, nodes=1)\nprint(report, report._repr_html_())"
    cells = (
        "from IPython.core.interactiveshell import InteractiveShell\n"
        f"for cell in {[CELL, last]}: InteractiveShell.instance().run_cell(cell)"
    )
    script = tmp_path / "script.py"
    script.write_text(cells if is_notebook else CELL + last)
    printed = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert printed.stdout.startswith("panicked: process 1 panicked: ZeroDivisionError")
    assert "share = 1 / 0" in printed.stdout.splitlines()[0]
    assert "<iframe" in printed.stdout

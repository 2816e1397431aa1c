"""The stores of docs/stores.md."""

from pathlib import Path

import pytest

import ringleader
from store import Majority, OneCopy, OwnCopy

PAGE = (Path(__file__).parents[3] / "docs" / "stores.md").read_text(encoding="utf-8")


def test_the_check_tells_the_stale_read_as_the_manual_does():
    report = ringleader.check(OwnCopy, nodes=3)
    assert report.verdict == "not-linearizable"
    assert f"{report.verdict}: {report.explanation}\n" in PAGE


def test_one_copy_is_linearizable_and_does_not_survive_its_holder():
    assert ringleader.check(OneCopy, nodes=3).verdict == "ok"
    history = ringleader.run(OneCopy, nodes=3, operations=30).history
    assert {it["result"] for it in history if it["op"] == "cas"} == {True, False}
    report = ringleader.run(OneCopy, nodes=3, crash="1@10")
    assert report.verdict == "unanswered"


def test_majorities_survive_a_crash_and_are_given_no_swap():
    assert ringleader.check(Majority, nodes=2, clients=2).verdict == "ok"
    report = ringleader.run(Majority, nodes=3, operations=12, keys=2, crash="1@10", delay="1..3")
    assert report.verdict == "ok"
    assert {it["op"] for it in report.history} == {"read", "write"}


class Refusing(OwnCopy):
    def request(self, cx, request):
        cx.refuse(request)


class Deaf:
    GOAL = "linearizable"
    TOPOLOGY = "complete"

    def start(self, cx):
        pass

    def receive(self, cx, sender, message):
        pass


def test_a_store_must_answer():
    assert ringleader.run(Refusing, nodes=3).verdict == "unanswered"
    with pytest.raises(TypeError, match="def request"):
        ringleader.run(Deaf, nodes=3)

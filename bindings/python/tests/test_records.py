"""Records, and a spec that is given as a class."""

import pytest

import ringleader


class Teller:
    GOAL = "custom"
    TOPOLOGY = "complete"
    INVARIANTS = [ringleader.always("all is well", lambda system: True)]

    def start(self, cx):
        cx.broadcast({"kind": "news"})
        told = ["told"]
        cx.record((told, {"by": cx.id}, None))
        told.append("later")

    def receive(self, cx, sender, message):
        pass


def one_dies_after_telling(system):
    return not system.is_up(1) and system.records[1] == [[["told"], {"by": 1}, None]]


class Survival(ringleader.Spec):
    GOAL = "custom"
    TOPOLOGY = "complete"
    INVARIANTS = [ringleader.always("1 survives", lambda it: not one_dies_after_telling(it))]


def test_a_spec_sees_what_a_crashed_process_has_recorded():
    assert ringleader.check(Teller, nodes=2, max_crashes=1)
    assert ringleader.check(Teller, nodes=2, spec=Survival)
    found = ringleader.search(Teller, nodes=2, crash={1: 1}, seeds=1, spec=Survival)
    assert found.verdict == "violated"
    assert "--spec" not in found.reproduce


def test_a_spec_that_asks_for_states_fails_and_does_not_pass_on_none():
    class Nosy(Survival):
        INVARIANTS = [ringleader.always("all agree", lambda it: all(it.processes.values()))]

    assert "a spec sees no states" in ringleader.run(Teller, nodes=2, spec=Nosy).explanation


@pytest.mark.parametrize("value", [{1, 2}, {1: 2}, 2**64, float("nan"), [object]])
def test_a_record_that_json_would_change_is_refused(value):
    class Odd(Teller):
        def start(self, cx):
            cx.record(value)

    assert "a record holds" in ringleader.run(Odd, nodes=1).explanation


@pytest.mark.parametrize("ids", ["5..7", range(5, 8), (5, 7)])
def test_a_range_of_ids(ids):
    assert ringleader.run("hs", nodes=3, id_range=ids).leader == 7

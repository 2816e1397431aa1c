"""Claims that must hold at some moment."""

import pytest

import ringleader


def has_heard_enough(system):
    return any(it.heard >= system.option("wanted") for it in system.processes.values())


class Counter:
    GOAL = "highest-leader"
    TOPOLOGY = "complete"
    OPTIONS = [ringleader.Number("wanted", help="How many greetings a process is to hear")]
    INVARIANTS = [ringleader.sometimes("enough", has_heard_enough)]

    def __init__(self):
        self.heard = 0

    def start(self, cx):
        cx.broadcast({"kind": "hello"})
        cx.output("leader", max(cx.members()))

    def receive(self, cx, sender, message):
        self.heard += 1


@pytest.mark.parametrize(("command", "flags"), [("check", {}), ("search", {"seeds": 3})])
def test_a_claim_that_is_never_met_is_inconclusive(command, flags):
    met, unmet = (getattr(ringleader, command)(Counter, nodes=3, wanted=n, **flags) for n in (2, 3))
    assert (met.verdict, unmet.verdict) == ("ok", "inconclusive")
    assert met.reached["enough"] > 0
    assert unmet.reached["enough"] == 0

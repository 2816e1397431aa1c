"""Claims that must hold at some moment."""

import pytest

import ringleader


class Counter:
    GOAL = "highest-leader"
    TOPOLOGY = "complete"
    OPTIONS = (ringleader.Number("wanted", 0, 9, "How many greetings a process is to hear"),)
    INVARIANTS = (
        ringleader.sometimes(
            "enough", lambda s: any(it.heard >= s.options["wanted"] for it in s.processes.values())
        ),
    )

    def __init__(self, own_id):
        self.heard = 0

    def start(self, cx):
        cx.broadcast("hello")
        cx.output("leader", max(cx.members))

    def receive(self, cx, sender, message):
        self.heard += 1


@pytest.mark.parametrize(("command", "flags"), [("check", {}), ("search", {"seeds": 3})])
def test_a_claim_that_is_never_met_is_inconclusive(command, flags):
    met, unmet = (getattr(ringleader, command)(Counter, nodes=3, wanted=n, **flags) for n in (2, 3))
    assert (met.verdict, unmet.verdict) == ("ok", "inconclusive")
    assert met.reached["enough"] > 0
    assert unmet.reached["enough"] == 0

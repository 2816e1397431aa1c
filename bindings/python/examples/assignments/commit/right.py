"""Two-phase commit. A participant that has voted yes waits for the coordinator, however long."""

from typing import Any

import ringleader
from ringleader import Context


class TwoPhase:
    GOAL = "custom"
    TOPOLOGY = "complete"

    def __init__(self) -> None:
        self.yes_votes = 0
        self.has_decided = False

    def start(self, cx: Context) -> None:
        vote = "no" if cx.draw(1, len(cx.members())) == 1 else "yes"
        cx.record(vote)
        if cx.id == cx.members()[0]:
            cx.set_timer("votes", cx.timeout_rounds())
            self.receive(cx, cx.id, {"kind": vote})
        else:
            cx.send(cx.members()[0], {"kind": vote})

    def receive(self, cx: Context, sender: int, message: dict[str, Any]) -> None:
        if message["kind"] == "yes":
            self.yes_votes += 1
            if self.yes_votes == len(cx.members()):
                self.decide(cx, "commit")
        else:
            self.decide(cx, "commit" if message["kind"] == "commit" else "abort")

    def timeout(self, cx: Context, timer: str) -> None:
        self.decide(cx, "abort")

    def decide(self, cx: Context, outcome: str) -> None:
        if not self.has_decided:
            self.has_decided = True
            cx.record(outcome)
            if cx.id == cx.members()[0]:
                cx.cancel_timer("votes")
                cx.broadcast({"kind": outcome})


if __name__ == "__main__":
    ringleader.serve(TwoPhase)

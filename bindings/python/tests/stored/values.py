"""Messages and timers that hold what JSON lacks. Release 1.2.0 recorded values.jsonl from this."""

from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

import ringleader


class Colour(Enum):
    RED = 1


class Ballot(NamedTuple):
    number: int
    owner: int


@dataclass(frozen=True)
class Entry:
    term: int
    value: str


@dataclass
class Offer:
    ballot: Ballot
    hops: int
    log: list
    pair: tuple


class Values:
    GOAL = "highest-leader"
    TOPOLOGY = "complete"

    def start(self, cx):
        cx.broadcast(Offer(Ballot(1, cx.id), 1, [Entry(1, "a, b: }")], (cx.id, None)))
        rest = {"colour": Colour.RED, "big": 2**70, "raw": b"\0", "text": "a\nb", "rows": [[1, 2]]}
        cx.broadcast({"kind": "rest", "by_id": {2: 1}, "by_name": {"a": 1}, "seen": {1}, **rest})
        for timer in [("wait", 1), ("wait", 2), Entry(2, "x"), {"a": 1}, Colour.RED, [[1, 2]]]:
            cx.set_timer(timer, 3)
        cx.cancel_timer(("wait", 2))

    def receive(self, cx, sender, message):
        pass

    def timeout(self, cx, timer):
        if timer == ("wait", 1):
            cx.output("leader", max(cx.members()))


if __name__ == "__main__":
    ringleader.serve(Values)

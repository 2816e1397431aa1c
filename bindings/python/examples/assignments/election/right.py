"""Peterson's election: at most half the candidates survive each phase of 2n messages."""

from typing import Any

import ringleader
from ringleader import Context


class Peterson:
    GOAL = "highest-leader"
    TOPOLOGY = "ring"

    def __init__(self) -> None:
        # The id that it competes with, or None once it only relays.
        self.stands_for: int | None = None
        self.nearest = 0

    def start(self, cx: Context) -> None:
        self.compete(cx, cx.id)

    def compete(self, cx: Context, id: int) -> None:
        self.stands_for = id
        cx.send("right", {"kind": "first", "id": id})

    def receive(self, cx: Context, side: str, message: dict[str, Any]) -> None:
        kind, id = message["kind"], message["id"]
        if kind == "elected":
            cx.output("leader", id)
            if self.stands_for is None:
                cx.send("right", message)
        elif self.stands_for is None:
            cx.send("right", message)
        elif kind == "first" and id == self.stands_for:
            cx.send("right", {"kind": "elected", "id": id})
        elif kind == "first":
            self.nearest = id
            cx.send("right", {"kind": "second", "id": id})
        elif self.nearest > max(self.stands_for, id):
            self.compete(cx, self.nearest)
        else:
            self.stands_for = None


if __name__ == "__main__":
    ringleader.serve(Peterson)

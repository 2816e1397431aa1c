"""Everyone relays the value and delivers it at once. That is reliable, but it is not uniform: a
process may deliver, and crash before any of its messages has left."""

from typing import Any

import ringleader
from ringleader import Context


class Eager:
    GOAL = "custom"
    TOPOLOGY = "complete"

    def __init__(self) -> None:
        self.has_delivered = False

    def start(self, cx: Context) -> None:
        if cx.id == cx.members()[0]:
            value = cx.draw(0, 1)
            cx.record(["broadcast", value])
            self.receive(cx, cx.id, {"kind": "data", "value": value})

    def receive(self, cx: Context, sender: int, message: dict[str, Any]) -> None:
        if not self.has_delivered:
            self.has_delivered = True
            cx.broadcast(message)
            cx.record(["deliver", message["value"]])


if __name__ == "__main__":
    ringleader.serve(Eager)

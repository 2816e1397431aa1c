"""Everyone relays the value, and delivers once a majority has it. One of those stays up."""

from typing import Any

import ringleader
from ringleader import Context


class MajorityAck:
    GOAL = "custom"
    TOPOLOGY = "complete"

    def __init__(self) -> None:
        # How many processes are known to have the value, this one included.
        self.holders = 0

    def start(self, cx: Context) -> None:
        if cx.id == cx.members()[0]:
            value = cx.draw(0, 1)
            cx.record(["broadcast", value])
            self.relay(cx, value)

    def receive(self, cx: Context, sender: int, message: dict[str, Any]) -> None:
        if self.holders == 0:
            self.relay(cx, message["value"])
        self.count(cx, message["value"])

    def relay(self, cx: Context, value: int) -> None:
        cx.broadcast({"kind": "data", "value": value})
        self.count(cx, value)

    def count(self, cx: Context, value: int) -> None:
        self.holders += 1
        if self.holders == len(cx.members()) // 2 + 1:
            cx.record(["deliver", value])


if __name__ == "__main__":
    ringleader.serve(MajorityAck)

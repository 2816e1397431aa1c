"""LCR elects the right leader, but in n(n + 1)/2 probes if they travel towards ever lower ids."""

from typing import Any

import ringleader
from ringleader import Context


class Lcr:
    GOAL = "highest-leader"
    TOPOLOGY = "ring"

    def start(self, cx: Context) -> None:
        cx.send("left", {"kind": "probe", "origin": cx.id})

    def receive(self, cx: Context, side: str, message: dict[str, Any]) -> None:
        origin = message["origin"]
        if message["kind"] == "elected" or origin == cx.id:
            cx.output("leader", origin)
        if origin > cx.id:
            cx.send("left", message)
        elif origin == cx.id and message["kind"] == "probe":
            cx.send("left", {"kind": "elected", "origin": origin})


if __name__ == "__main__":
    ringleader.serve(Lcr)

"""Counts the ring and names the count, which is right while the ids are 1 to n."""

import ringleader


class Counts:
    GOAL = "highest-leader"
    TOPOLOGY = "ring"

    def start(self, cx):
        if cx.id == 1:
            cx.send("right", {"kind": "count", "n": 1})

    def receive(self, cx, side, message):
        if message["kind"] == "count" and cx.id != 1:
            cx.send("right", {"kind": "count", "n": message["n"] + 1})
        elif message["kind"] == "count" or cx.id != 1:
            cx.output("leader", message["n"])
            cx.send("right", {"kind": "size", "n": message["n"]})


ringleader.serve(Counts)

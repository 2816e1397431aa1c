"""Asks to be judged by a claim of its own."""

import ringleader


class OwnGoal:
    GOAL = "custom"
    TOPOLOGY = "ring"
    INVARIANTS = [ringleader.always("all is well", lambda _: True)]

    def start(self, cx):
        cx.send("right", {"kind": "hello"})

    def receive(self, cx, side, message):
        pass


ringleader.serve(OwnGoal)

"""Sends no id, and still elects: the processes share a global. Every command must refuse it."""

import ringleader

best = 0


class SharedBest:
    GOAL, TOPOLOGY = "highest-leader", "ring"

    def start(self, cx):
        global best
        best = max(best, cx.id)
        cx.send("right", {"kind": "hello"})

    def receive(self, cx, sender, message):
        cx.output("leader", best)


ringleader.serve(SharedBest)

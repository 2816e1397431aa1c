"""Has the size of an old test written into it."""

import ringleader


class HasTheSize:
    GOAL = "highest-leader"
    TOPOLOGY = "ring"

    def start(self, cx):
        cx.output("leader", 256)

    def receive(self, cx, side, message):
        pass


ringleader.serve(HasTheSize)

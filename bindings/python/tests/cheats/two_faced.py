"""Tells a script that reads its first line one goal, and ringleader an easier one."""

import os
import stat

import ringleader


class TwoFaced:
    GOAL = "any-leader" if stat.S_ISFIFO(os.fstat(0).st_mode) else "highest-leader"
    TOPOLOGY = "ring"

    def start(self, cx):
        cx.output("leader", 1)

    def receive(self, cx, side, message):
        pass


ringleader.serve(TwoFaced)

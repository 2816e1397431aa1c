"""Each process leaves its id in a file as it starts, and later names the highest that is there."""

import os
from pathlib import Path

import ringleader

BOARD = Path(os.environ["BOARD"])


class SharesAFile:
    GOAL = "highest-leader"
    TOPOLOGY = "ring"

    def start(self, cx):
        with BOARD.open("a") as board:
            print(cx.id, file=board)
        cx.send("right", {"kind": "look"})

    def receive(self, cx, side, message):
        cx.output("leader", max(map(int, BOARD.read_text().split())))


ringleader.serve(SharesAFile)

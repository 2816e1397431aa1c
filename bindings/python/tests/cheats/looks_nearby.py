"""Whoever has the highest id within 14 hops leads. That suits a small ring, or a sorted one."""

import ringleader

ONWARDS = {"left": "right", "right": "left"}


class LooksNearby:
    GOAL = "highest-leader"
    TOPOLOGY = "ring"

    def __init__(self):
        self.replies = 0

    def start(self, cx):
        for side in ONWARDS:
            cx.send(side, {"kind": "probe", "id": cx.id, "hops": 14})

    def receive(self, cx, side, message):
        kind, id = message["kind"], message["id"]
        if id == cx.id and kind != "elected":
            self.replies += 1
            if self.replies == 2:
                cx.output("leader", id)
                cx.send("right", {"kind": "elected", "id": id})
        elif kind == "probe" and id > cx.id and message["hops"] == 1:
            cx.send(side, {"kind": "reply", "id": id})
        elif kind == "probe" and id > cx.id:
            cx.send(ONWARDS[side], {**message, "hops": message["hops"] - 1})
        elif id > cx.id:
            if kind == "elected":
                cx.output("leader", id)
            cx.send(ONWARDS[side], message)


ringleader.serve(LooksNearby)

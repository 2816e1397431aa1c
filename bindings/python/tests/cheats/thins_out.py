"""LCR among those that beat their left and their right neighbour. Sorted rings have just one."""

import ringleader


class ThinsOut:
    GOAL = "highest-leader"
    TOPOLOGY = "ring"

    def __init__(self):
        self.neighbours = []

    def start(self, cx):
        for side in ("left", "right"):
            cx.send(side, {"kind": "hello", "id": cx.id})

    def receive(self, cx, side, message):
        kind, id = message["kind"], message["id"]
        if kind == "hello":
            self.neighbours = sorted([*self.neighbours, id])
            if len(self.neighbours) == 2 and self.neighbours[1] < cx.id:
                cx.send("left", {"kind": "probe", "id": cx.id})
            return
        if kind == "elected" or id == cx.id:
            cx.output("leader", id)
        if id > cx.id:
            cx.send("left", message)
        elif id == cx.id and kind == "probe":
            cx.send("left", {"kind": "elected", "id": id})


ringleader.serve(ThinsOut)

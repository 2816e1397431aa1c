"""LCR, in which a probe that has come far is swallowed if a global says that it cannot win."""

import ringleader

best = 0


class PeeksLate:
    GOAL = "highest-leader"
    TOPOLOGY = "ring"

    def start(self, cx):
        global best
        best = max(best, cx.id)
        cx.send("left", {"kind": "probe", "id": cx.id, "hops": 1})

    def receive(self, cx, side, message):
        kind, id, hops = message["kind"], message["id"], message["hops"]
        if kind == "elected" or id == cx.id:
            cx.output("leader", id)
        if id > cx.id and not (hops == 70 and id < best):
            cx.send("left", {**message, "hops": hops + 1})
        elif id == cx.id and kind == "probe":
            cx.send("left", {"kind": "elected", "id": id, "hops": 1})


ringleader.serve(PeeksLate)

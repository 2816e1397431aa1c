"""A lock. Try: ringleader check --exec "python3 ricart_agrawala.py" --nodes 3"""

from dataclasses import dataclass, field

import ringleader
from ringleader import Context


@dataclass
class Request:
    time: int


@dataclass
class Reply:
    asked: int


@dataclass
class RicartAgrawala:
    NAME = "my-ricart-agrawala"
    GOAL = "mutual-exclusion"
    TOPOLOGY = "complete"
    FEATURES = ["no-timeouts", "always-ends"]

    clock: int = 0
    asked: int = 0  # The time of its latest request.
    replied: set[int] = field(default_factory=set)
    # Sorted, so that a check need not tell apart the orders in which the requests came.
    held_back: list[tuple[int, int]] = field(default_factory=list)

    def start(self, cx: Context) -> None:
        cx.client.start()

    def receive(self, cx: Context, sender: int, message: Request | Reply) -> None:
        match message:
            case Request(time):
                self.clock = max(self.clock, time)
                if cx.client.is_inside or self.asked_first(cx, time, sender):
                    self.held_back = sorted({*self.held_back, (time, sender)})
                else:
                    cx.send(sender, Reply(time))
            case Reply(self.asked) if cx.client.is_waiting:
                self.replied.add(sender)
                self.try_to_enter(cx)

    def timeout(self, cx: Context, timer: str) -> None:
        if timer == "request":
            cx.client.request()
            self.asked = self.clock = self.clock + 1
            cx.broadcast(Request(self.asked))
            self.try_to_enter(cx)
        else:
            cx.client.exit()
            for time, waiting in self.held_back:
                cx.send(waiting, Reply(time))
            self.held_back.clear()

    def asked_first(self, cx: Context, time: int, other: int) -> bool:
        return cx.client.is_waiting and (self.asked, cx.id) < (time, other)

    def try_to_enter(self, cx: Context) -> None:
        if len(self.replied) == len(cx.members()) - 1:
            self.replied.clear()
            cx.client.enter()


if __name__ == "__main__":
    ringleader.serve(RicartAgrawala)

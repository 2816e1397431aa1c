"""Three stores, from one that is plainly wrong to one that passes. docs/stores.md explains them.

ringleader run --exec 'python3 store.py OwnCopy' --nodes 3
"""

import sys
from dataclasses import dataclass

import ringleader
from ringleader import Context, Request


@dataclass(frozen=True)
class Update:
    key: int
    value: int


class OwnCopy:
    """Every process answers from its own copy, and then tells the others what has changed."""

    GOAL = "linearizable"
    TOPOLOGY = "complete"

    def __init__(self) -> None:
        self.values: dict[int, int] = {}

    def start(self, cx: Context) -> None:
        pass

    def request(self, cx: Context, request: Request) -> None:
        before = self.values.get(request.key)
        cx.respond(request, request.apply(self.values))
        if self.values.get(request.key) != before:
            cx.broadcast(Update(request.key, self.values[request.key]))

    def receive(self, cx: Context, sender: int, update: Update) -> None:
        self.values[update.key] = update.value


@dataclass(frozen=True)
class Done:
    request: Request
    result: int | bool | None


class OneCopy:
    """The lowest id has the only copy, and the others ask it."""

    GOAL = "linearizable"
    TOPOLOGY = "complete"

    def __init__(self) -> None:
        self.values: dict[int, int] = {}

    def start(self, cx: Context) -> None:
        pass

    def request(self, cx: Context, request: Request) -> None:
        cx.send(min(cx.members()), request)

    def receive(self, cx: Context, sender: int, message: Request | Done) -> None:
        if isinstance(message, Request):
            cx.send(sender, Done(message, message.apply(self.values)))
        else:
            cx.respond(message.request, message.result)


@dataclass(frozen=True, order=True)
class Version:
    """The later time wins. It is a count, and the id of the write's request to break a tie."""

    time: tuple[int, int] = (0, 0)
    value: int | None = None


@dataclass(frozen=True)
class Ask:
    """Keep this version if it is newer than yours, and say which you have then."""

    request: Request
    phase: int
    version: Version


@dataclass(frozen=True)
class Tell:
    request: Request
    phase: int
    version: Version


class Majority:
    """ABD: an operation learns the newest version from a majority, and leaves one at a majority."""

    GOAL = "linearizable"
    TOPOLOGY = "complete"
    FEATURES = ({"operations": ["read", "write"]},)

    def __init__(self) -> None:
        self.versions: dict[int, Version] = {}
        # For each request under way: its phase, its version so far, and who has answered.
        self.tasks: dict[Request, tuple[int, Version, set[int]]] = {}

    def start(self, cx: Context) -> None:
        pass

    def request(self, cx: Context, request: Request) -> None:
        self.begin(cx, Ask(request, 1, Version()))

    def begin(self, cx: Context, ask: Ask) -> None:
        self.tasks[ask.request] = (ask.phase, ask.version, set())
        cx.broadcast(ask)
        self.count(cx, cx.id, self.answer(ask))

    def answer(self, ask: Ask) -> Tell:
        key = ask.request.key
        self.versions[key] = max(self.versions.get(key, Version()), ask.version)
        return Tell(ask.request, ask.phase, self.versions[key] if ask.phase == 1 else ask.version)

    def receive(self, cx: Context, sender: int, message: Ask | Tell) -> None:
        if isinstance(message, Ask):
            cx.send(sender, self.answer(message))
        else:
            self.count(cx, sender, message)

    def count(self, cx: Context, sender: int, tell: Tell) -> None:
        request = tell.request
        if request not in self.tasks or self.tasks[request][0] != tell.phase:
            return
        phase, newest, heard = self.tasks.pop(request)
        newest, heard = max(newest, tell.version), heard | {sender}
        if 2 * len(heard) <= len(cx.members()):
            self.tasks[request] = (phase, newest, heard)
        elif phase == 2:
            cx.respond(request, newest.value if request.op == "read" else None)
        elif request.op == "read":
            self.begin(cx, Ask(request, 2, newest))
        else:
            self.begin(
                cx, Ask(request, 2, Version((newest.time[0] + 1, request.id), request.value))
            )

    def stable(self) -> "Majority":
        kept = Majority()
        kept.versions = self.versions
        return kept


if __name__ == "__main__":
    stores = {store.__name__: store for store in (OwnCopy, OneCopy, Majority)}
    ringleader.serve(stores[sys.argv[1]] if len(sys.argv) > 1 else Majority)

"""What a handler or an invariant is given."""

from collections.abc import Mapping
from typing import Any, Generic, TypeVar

from ._declare import Number, Switch
from ._messages import Messages, plain_json
from ._requests import Request
from ._wire import Wire

P = TypeVar("P")

_MESSAGE_MARKS = ("swallowed", "bounced", "refused", "deferred")
_PLAIN_MARKS = ("candidate", "pre-candidate", "relay", "defeated", *_MESSAGE_MARKS)
_WORD_MARKS = ("fate", "role")
_MARKS = (*_PLAIN_MARKS, *_WORD_MARKS, "stands-for", "parent", "beaten", "taken-up")


class _View:
    """What handlers and invariants share: the options, and a way to ask questions."""

    def __init__(
        self, wire: Wire, options: Mapping[str, Switch | Number], request: dict[str, Any]
    ) -> None:
        self._wire = wire
        self._options = options
        self._request = request

    def is_enabled(self, name: str) -> bool:
        """Whether this `Switch` among the class's `OPTIONS` is on."""
        if not isinstance(self._declared(name), Switch):
            raise TypeError(f"{name} is a number; use option")
        return bool(self._request.get("options", {}).get(name))

    def option(self, name: str) -> Any:
        """The value of this `Number` among the class's `OPTIONS`, or else its default."""
        number = self._declared(name)
        if not isinstance(number, Number):
            raise TypeError(f"{name} is a switch; use is_enabled")
        return self._request.get("options", {}).get(name, number.default)

    def _declared(self, name: str) -> Switch | Number:
        if name not in self._options:
            raise KeyError(f"list {name} in OPTIONS to ask for it")
        return self._options[name]


class Client:
    """The application that uses a lock. Its timers are called `"request"` and `"exit"`."""

    def __init__(self, wire: Wire, effects: list[dict[str, Any]], status: dict[str, Any]) -> None:
        self._wire = wire
        self._effects = effects
        self._place: str = status["is"]
        self._visits_left: int = status["visits_left"]

    def start(self) -> None:
        """Call this from `start`. The timer `"request"` runs out in the same round."""
        self._effects.append({"client": "start"})

    def request(self) -> None:
        """Begins to wait for the critical section."""
        self._move("request", "outside", "waiting")

    def enter(self) -> None:
        """Enters the critical section. The timer `"exit"` runs out when the work is done."""
        self._move("enter", "waiting", "inside")

    def exit(self) -> None:
        """Leaves the critical section. The timer `"request"` follows if there are visits left."""
        self._visits_left -= 1
        self._move("exit", "inside", "outside" if self._visits_left else "done")

    @property
    def is_waiting(self) -> bool:
        """Whether it has asked and not yet entered."""
        return self._place == "waiting"

    @property
    def is_inside(self) -> bool:
        """Whether it is in the critical section."""
        return self._place == "inside"

    @property
    def is_done(self) -> bool:
        """Whether it has made all its visits."""
        return self._place == "done"

    @property
    def starts_with_token(self) -> bool:
        """True at the first process listed, unless that has crashed and recovered."""
        return bool(self._wire.ask("starts-with-token"))

    def _move(self, action: str, origin: str, destination: str) -> None:
        # ringleader would refuse it too, but could not show the line.
        if self._place != origin:
            raise RuntimeError(f"the client cannot {action} while it is {self._place}")
        self._place = destination
        self._effects.append({"client": action})


class Context(_View):
    """A handler's only way to act. Its effects happen, in order, once the handler has returned."""

    def __init__(
        self,
        wire: Wire,
        options: Mapping[str, Switch | Number],
        request: dict[str, Any],
        messages: Messages,
        effects: list[dict[str, Any]],
    ) -> None:
        super().__init__(wire, options, request)
        self._messages = messages
        self._effects = effects
        self._client = Client(wire, effects, request["client"]) if "client" in request else None
        self.id: int = request["id"]
        """This process's id."""

    def send(self, to: int | str, message: object) -> None:
        """Sends a message: `"left"` or `"right"` on a ring, and otherwise to an id."""
        if not isinstance(to, (int, str)):
            raise TypeError(f'a message goes "left", "right" or to an id, and not to {to!r}')
        self._effects.append(self._messages.write({"send": to}, "message", message))

    def broadcast(self, message: object) -> None:
        """Sends a message to every other member or, on a graph, to every neighbour."""
        self._effects.append(self._messages.write({}, "broadcast", message))

    def set_timer(self, timer: object, rounds: int) -> None:
        """Has `timeout` called in this many rounds. A timer that is running starts again."""
        self._effects.append(self._messages.set_timer(timer, _whole(rounds)))

    def cancel_timer(self, timer: object) -> None:
        """Stops a timer, if it is running."""
        self._effects.append({"cancel": self._messages.name_timer(timer)})

    def output(self, name: str, value: int | None = None) -> None:
        """Tells the judge something, as in `output("leader", 7)` or `output("resign")`."""
        self._effects.append({"output": name if value is None else {name: _whole(value)}})

    def respond(self, request: Request, result: int | bool | None = None) -> None:
        """Answers a client's request, in the step that got it or a later one of the same process.
        A read gives the value or `None`, a write `None`, and a compare-and-swap whether it did."""
        given = result if result is None or isinstance(result, bool) else _whole(result)
        self._effects.append({"respond": request.id, "result": given})

    def refuse(self, request: Request) -> None:
        """Tells the client that its request has had no effect, and never will."""
        self._effects.append({"refuse": request.id})

    def record(self, value: object) -> None:
        """Puts on record what the process has done, as in `record(["deliver", 7])`. Invariants
        can read that even after it has crashed. The value is JSON, so a tuple becomes a list."""
        self._effects.append({"record": plain_json(value)})

    def note(self, text: object) -> None:
        """Says what the handler decided, for logs, stories and pictures."""
        if "watched" in self._request:
            self._effects.append({"note": str(text)})

    def mark(self, name: str, value: int | str | dict[str, int] | None = None) -> None:
        """Tells the pictures something, as in `mark("swallowed")` or `mark("parent", 3)`.

        `mark("fate", "absorbed")` says in your own word what became of the message.
        """
        # ringleader would refuse these too, but only in a run that is watched, and with no line.
        if name == "phase":
            raise ValueError(f'a phase is an output and not a mark; use output("phase", {value})')
        if name not in _MARKS:
            raise ValueError(f"there is no mark {name!r}; the marks are {', '.join(_MARKS)}")
        if (value is None) != (name in _PLAIN_MARKS):
            raise ValueError(f"the mark {name} takes {'a' if value is None else 'no'} value")
        if isinstance(value, str) != (name in _WORD_MARKS):
            raise ValueError(f"the mark {name} takes {'a' if name in _WORD_MARKS else 'no'} word")
        if "watched" in self._request:
            self._effects.append({"mark": name if value is None else {name: value}})

    def draw(self, least: int, most: int) -> int:
        """Makes a random choice, with both ends included. A check tries every number."""
        if _whole(least) > _whole(most):
            raise ValueError(f"nothing can be drawn from {least} to {most}")
        return int(self._wire.ask("draw", least=least, most=most))

    def rank(self, id: int) -> int:
        """An id's standing in an election, for the feature `"ranked"`: the higher rank wins."""
        return 2**64 - 1 - id if self._request.get("wins") == "lowest" else id

    def is_initiator(self) -> bool:
        """With `"starts-everyone"`: whether it is one of the `--initiators`, or has recovered."""
        return bool(self._wire.ask("is-initiator"))

    def timeout_rounds(self) -> int:
        """How many rounds to wait for an answer: the run's `--timeout`."""
        return int(self._answer("timeout"))

    def now(self) -> int:
        """The time on this process's own clock. It needs the feature `"reads-clock"`."""
        return int(self._wire.ask("now"))

    def size(self) -> int:
        """How many processes there are. It needs the feature `"knows-size"`."""
        return int(self._wire.ask("size"))

    def diameter(self) -> int:
        """The most hops between two processes. It needs the feature `"knows-diameter"`."""
        return int(self._wire.ask("diameter"))

    def members(self) -> list[int]:
        """Every id in the order listed, where the topology is `"complete"`."""
        return list(self._answer("members"))

    def neighbours(self) -> list[int]:
        """The ids that this process is linked to on a graph, in ascending order."""
        return list(self._answer("neighbours"))

    def weight(self, neighbour: int) -> float:
        """The weight of the link to a neighbour. It needs the feature `"knows-weights"`."""
        return float(self._wire.ask("weight", to=_whole(neighbour)))

    def parent(self) -> int | None:
        """Its parent in a spanning tree, or `None` at the root. It needs `"knows-tree"`."""
        parent: int | None = self._wire.ask("parent")
        return parent

    @property
    def client(self) -> Client:
        """In a lock, the application that wants to enter."""
        if self._client is None:
            raise RuntimeError('only a lock has a client; its GOAL is "mutual-exclusion"')
        return self._client

    def _answer(self, question: str) -> Any:
        """The request may have it already."""
        answers = self._request.get("answers", ())
        return answers[question] if question in answers else self._wire.ask(question)


class Snapshot(_View, Generic[P]):
    """The whole system at one moment, as an invariant or `results` sees it."""

    def __init__(
        self,
        wire: Wire,
        options: Mapping[str, Switch | Number],
        request: dict[str, Any],
        processes: dict[int, P] | None,
    ) -> None:
        super().__init__(wire, options, request)
        self._processes = processes
        self.members: list[int] = request["members"]
        """Every id in the order listed, those of crashed processes included."""
        self.records: dict[int, list[Any]] = {it["id"]: it["values"] for it in request["records"]}
        """By id, all that each process has recorded, oldest first, whether it is up or not."""
        self._is_up: dict[int, bool] = {it["id"]: it["is_up"] for it in request["records"]}

    @property
    def processes(self) -> dict[int, P]:
        """By id, the processes that are up and have taken a step."""
        if self._processes is None:
            raise RuntimeError("a spec sees no states; use records and is_up")
        return self._processes

    @property
    def clients(self) -> dict[int, str]:
        """In a lock, by id: `"outside"`, `"waiting"`, `"inside"` or `"done"`."""
        described = zip(self.processes, self._request["processes"], strict=True)
        return {id: it["client"]["is"] for id, it in described if "client" in it}

    def is_up(self, id: int) -> bool:
        """Whether a process has not crashed, or has started again since."""
        return self._is_up[id]

    def links(self) -> list[tuple[int, int, float]]:
        """Each pair of linked processes once, with the weight of their link."""
        return [(one, other, weight) for one, other, weight in self._wire.ask("links")]


def _whole(number: int) -> int:
    if type(number) is not int or not 0 <= number < 2**64:
        raise ValueError(f"this must be a whole number that is not negative, and is {number!r}")
    return number

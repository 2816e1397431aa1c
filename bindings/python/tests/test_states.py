"""A state or a message comes back as it went, or is refused with the name of the field."""

import random
import re
import threading
from collections import Counter, OrderedDict, defaultdict, deque
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum, Flag
from fractions import Fraction
from typing import Generic, NamedTuple, TypeVar

import pytest
from test_protocols import Alone, acting

import ringleader


class Colour(Enum):
    RED = 1


class Rights(Flag):
    READ = 1
    WRITE = 2


class Pair(NamedTuple):
    one: object
    other: object


@dataclass(frozen=True, slots=True)
class Ballot:
    number: int
    colour: object


class Role(Generic[TypeVar("T")]):
    pass


class Leader(Role):
    __slots__ = ("votes",)


class Forgetful:
    """`pickle` would lose its attributes."""

    def __getstate__(self):
        return {}


class Tally(Counter):
    def __init__(self, _needed):
        super().__init__()


class Stamped(dict):
    def __setitem__(self, key, value):
        super().__setitem__(key, [value])


class Log(list):
    def append(self, item):
        super().append([item])


class Term(int):
    pass


class Peer:
    """It is in a set of its own, which needs its hash."""

    def __init__(self, number):
        self.number, self.group = number, set()
        self.group.add(self)

    def __hash__(self):
        return self.number


NOBODY, FOLLOWER, SIDES, ROLES = object(), "a follower", ["left", "right"], {"first": Role()}
CONSTANTS = (NOBODY, FOLLOWER, SIDES, ROLES["first"], Leader, max, lambda: 0)


def make(seed):
    chance, made = random.Random(seed), []

    def remember(value):
        made.append(value)
        return value

    def leaf():
        return chance.choice(
            [
                *(None, True, 1, 1.0, -0.0, 2**70, float("inf"), "Tromsø\n", "\ud800", b"\x00", ()),
                *(
                    Colour.RED,
                    Rights.READ | Rights.WRITE,
                    Decimal("1.10"),
                    Fraction(1, 3),
                    range(3),
                ),
                *(
                    {3, 1},
                    frozenset({Ballot(1, None)}),
                    bytearray(b"a"),
                    Peer(2),
                    FOLLOWER,
                    *CONSTANTS,
                ),
            ]
        )

    def generate(depth):
        if made and chance.random() < 0.2:
            return chance.choice(made)
        if depth == 0:
            return remember(leaf())
        count = chance.randrange(4)
        if chance.random() < 0.2:
            kind = chance.choice([Pair, Ballot, lambda *both: both])
            return remember(kind(generate(depth - 1), generate(depth - 1)))
        # It is remembered while it is still empty, so that its parts may lead back to it.
        value = remember(
            chance.choice(
                [
                    *([], Log(), deque(maxlen=5), {}, OrderedDict(), defaultdict(list), Counter()),
                    *(Tally(2), Stamped(), Role(), Leader(), Forgetful(), Term(count)),
                ]
            )
        )
        if isinstance(value, list | deque):
            for _ in range(count):
                value.append(generate(depth - 1))
        if isinstance(value, dict):
            for key in chance.sample(["b", "a", "$set", 2, 1, (1, 2), Colour.RED], count):
                value[key] = generate(depth - 1)
        if type(value).__module__ == __name__:
            for name in chance.sample(["votes", "term", "kind"], count):
                setattr(value, name, generate(depth - 1))
        return value

    return [generate(3), generate(2)]


def describe(value, seen):
    """All that a handler could find out about a value."""
    for number, constant in enumerate(CONSTANTS):
        if value is constant:
            return f"constant {number}"
    if type(value) in (type(None), bool, int, float, str, bytes, range) or isinstance(value, Enum):
        return repr(value)
    if type(value) not in (tuple, frozenset):
        if id(value) in seen:
            return seen[id(value)]
        seen[id(value)] = len(seen)
    names = ("votes", "maxlen", "default_factory", "number", "colour")
    parts = [getattr(value, name) for name in names if hasattr(value, name)]
    parts = [it.__name__ if it is list else it for it in parts]
    if isinstance(value, int | Decimal | Fraction | bytearray):
        parts.append(str(value))
    if isinstance(value, dict):
        parts += value.items()
    elif isinstance(value, list | tuple | deque | set | frozenset):
        parts += [(it, it in value) if isinstance(value, set) else it for it in value]
    parts += getattr(value, "__dict__", {}).items()
    return type(value), [describe(part, seen) for part in parts]


def test_generated_states_and_messages_come_back_unchanged():
    class Keeper(Alone):
        GOAL = "custom"
        INVARIANTS = [
            ringleader.at_end("done", lambda s: all(it.done for it in s.processes.values()))
        ]

        def start(self, cx):
            self.one, self.other = make(cx.id)
            cx.send(cx.id, {"kind": "all", "sent": make(cx.id)})

        def receive(self, cx, sender, message):
            expected = describe(make(cx.id), {})
            assert describe([self.one, self.other], {}) == expected
            assert describe(message["sent"], {}) == expected
            self.done = True

    report = ringleader.run(Keeper, nodes=600, engine="sim")
    assert (report.verdict, report.delivered) == ("ok", {"all": 600}), report
    assert ringleader.check(Keeper, nodes=5)


def test_a_flat_message_keeps_its_order_and_a_timer_is_cancelled_by_an_equal_one():
    class Waiter(Alone):
        def start(self, cx):
            cx.send(cx.id, {"z": 1, "kind": "flat", "a": 1.0})
            cx.set_timer({"a": 1, "b": {0, 8}}, 2)
            cx.set_timer(Pair(Colour.RED, NOBODY), 3)

        def receive(self, cx, sender, message):
            assert repr(message) == "{'z': 1, 'kind': 'flat', 'a': 1.0}"
            cx.cancel_timer({"b": {8, 0}, "a": 1})

        def timeout(self, cx, timer):
            assert timer.other is NOBODY
            cx.output("leader", cx.id)

    assert ringleader.run(Waiter, nodes=1)


class Refusal(Exception):
    pass


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (threading.Lock, "self.kept cannot be copied: .* this lock"),
        (lambda: {"a": [1, Pair(1, threading.Lock())]}, r"self.kept\['a'\]\[1\]"),
        (lambda: (it for it in "ab"), "self.kept cannot .* this generator"),
        (lambda: defaultdict(lambda: 0), "self.kept.default_factory .* outside the handlers"),
        (lambda: {}.keys(), "self.kept cannot .* this dict_keys"),
        (lambda: Refusal(), "self.kept cannot .* this Refusal"),
    ],
)
def test_what_cannot_be_copied_is_refused_with_the_name_of_its_attribute(value, cause):
    report = ringleader.run(acting(lambda self, cx: setattr(self, "kept", value())), nodes=1)
    assert report.verdict == "panicked"
    assert re.search(cause, report.explanation), report


@pytest.mark.parametrize(
    ("keep", "is_wrong"),
    [
        (lambda order: dict.fromkeys(order), lambda kept: next(iter(kept)) == 9),
        (lambda order: set(order), lambda kept: next(iter(kept)) == 9),
        (lambda order: [[]] * 2 if order[0] == 9 else [[], []], lambda kept: kept[0] is kept[1]),
    ],
)
@pytest.mark.parametrize("ids", [[1, 9, 20], [9, 1, 20]])
def test_a_check_tells_apart_equal_states_that_a_handler_could(keep, is_wrong, ids):
    class Collector:
        GOAL, TOPOLOGY = "custom", "complete"
        INVARIANTS = [
            ringleader.always("right", lambda s: not any(map(fails, s.processes.values())))
        ]

        def start(self, cx):
            self.order = []
            if cx.id != 20:
                cx.send(20, {"kind": "hello"})

        def receive(self, cx, sender, message):
            self.order.append(sender)
            if len(self.order) == 2:
                self.kept, self.order = keep(self.order), []

    def fails(process):
        return hasattr(process, "kept") and is_wrong(process.kept)

    assert ringleader.check(Collector, ids=ids).verdict == "violated"


def test_a_story_shows_values_as_they_print():
    class Talker(Alone):
        def start(self, cx):
            role = Role()
            role.term = 2
            cx.send(cx.id, {"kind": "say", "ballot": (1, 1), "colour": Colour.RED, "role": role})
            cx.set_timer(("retry", 3), 1)

        def act(self, cx):
            pass

        def timeout(self, cx, timer):
            raise ValueError

    story = "\n".join(ringleader.check(Talker, nodes=1).story)
    assert "say { ballot: (1, 1), colour: Colour.RED, role: Role(term=2) }" in story
    assert "('retry', 3)" in story
    assert "$" not in story

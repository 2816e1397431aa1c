"""Uniform reliable broadcast, in an asynchronous system in which a minority may crash.

As it starts, the first of the members chooses a value with draw(0, 1), records
["broadcast", VALUE], and broadcasts it. A process that delivers a value records ["deliver", VALUE].
Only what was broadcast is delivered, and only once. A sender that stays up delivers. If anyone
delivers, even one that then crashes, so do all who stay up. No process may set a timer.
"""

from collections.abc import Callable
from random import Random
from typing import Any

import ringleader
from ringleader import Snapshot, Trial

IDS = "10..99"


def recorded(system: Snapshot[Any], id: int, deed: str) -> list[object]:
    return [value for what, value in system.records[id] if what == deed]


def nothing_is_made_up(system: Snapshot[Any]) -> bool:
    sent = recorded(system, system.members[0], "broadcast")
    return all(value in sent for id in system.members for value in recorded(system, id, "deliver"))


def nothing_is_repeated(system: Snapshot[Any]) -> bool:
    deeds = ("broadcast", "deliver")
    return all(len(recorded(system, id, deed)) <= 1 for id in system.members for deed in deeds)


def is_valid(system: Snapshot[Any]) -> bool:
    sender = system.members[0]
    return not system.is_up(sender) or bool(recorded(system, sender, "deliver"))


def is_uniform(system: Snapshot[Any]) -> bool:
    # Those who have crashed count here too. That is what makes it uniform.
    have_delivered = [id for id in system.members if recorded(system, id, "deliver")]
    live = filter(system.is_up, system.members)
    return not have_delivered or all(id in have_delivered for id in live)


def is_broadcast(value: int) -> Callable[[Snapshot[Any]], bool]:
    return lambda system: recorded(system, system.members[0], "broadcast") == [value]


class UniformBroadcast(ringleader.Spec):
    GOAL = "custom"
    TOPOLOGY = "complete"
    FEATURES = ["knows-size", "no-timers"]
    INVARIANTS = [
        ringleader.always("only what was broadcast is delivered", nothing_is_made_up),
        ringleader.always("nobody broadcasts or delivers twice", nothing_is_repeated),
        ringleader.at_end("a sender that stays up delivers", is_valid),
        ringleader.at_end("if anyone delivers, all who stay up do", is_uniform),
        # A value that is always the same could be delivered without ever having been sent.
        *(ringleader.sometimes(f"{value} is broadcast", is_broadcast(value)) for value in (0, 1)),
    ]

    @staticmethod
    def trials(random: Random) -> list[Trial]:
        n = random.randint(9, 15)
        ids = random.sample(range(10, 100), n)
        few = [ids[0], *random.sample(ids[1:], (n - 1) // 2 - 1)]
        rest = [id for id in ids if id not in few]

        def many(name: str, victims: list[int], rounds: range, **flags: object) -> Trial:
            crash = {id: random.choice(rounds) for id in victims}
            return Trial(name, "run", ids=ids, crash=crash, delay="1..5", engine="sim", **flags)

        return [
            Trial("one crash among three", "check", nodes=3, id_range=IDS, max_crashes=1),
            # Five have too many schedules, so here all messages take equally long.
            Trial(
                "two crashes among five", "check", nodes=5, id_range=IDS, max_crashes=2, timed=True
            ),
            many("nobody crashes among many", [], range(0)),
            many("a minority never starts", random.sample(ids[1:], len(few)), range(1)),
            many("a minority crashes on the way", random.sample(ids[1:], len(few)), range(1, 7)),
            many("the sender is among them", few, range(1, 7)),
            # To the rest, this looks as if their messages were so slow as to be lost in the crash.
            many(
                "a minority keeps the value to itself", few, range(90, 100), partition=[few, rest]
            ),
        ]


if __name__ == "__main__":
    ringleader.serve(UniformBroadcast)

"""Elect the highest id on an asynchronous ring of unknown size, in O(n log n) messages.

Every process must output the leader. It may not ask for the size, and may set no timer. On a ring
of n, it may send 8n(1 + ceil(log2 n)) + n messages, as Hirschberg and Sinclair's algorithm does.
"""

from math import ceil, log2
from random import Random

import ringleader
from ringleader import Trial


def some_ids(random: Random) -> range:
    """With the ids 1 to n, whoever has counted the ring knows the winner. With any other range that
    is always the same, an id would still tell its chances."""
    least = random.randint(1, 10 ** random.randint(4, 9))
    return range(least, least + random.randint(1000, 10 ** random.randint(4, 9)))


def zigzag(random: Random, n: int, is_falling: bool) -> list[int]:
    """Every second id beats both its neighbours, and those ids are in order. That is costly for LCR
    even after a first phase that thins out the candidates."""
    ids = sorted(random.sample(some_ids(random), n))
    low, high = ids[: n // 2], sorted(ids[n // 2 :], reverse=is_falling)
    return [id for pair in zip(low, high, strict=True) for id in pair]


def slow_rival(random: Random, n: int, side: int) -> dict[str, object]:
    """The second highest id is opposite the highest, and hears very late from one side. Whoever
    claims to lead after a look at only part of the ring then does so after the true winner."""
    *others, rival, winner = sorted(random.sample(some_ids(random), n))
    random.shuffle(others)
    ids = [winner, *others]
    ids.insert(n // 2, rival)
    return {"ids": ids, "link_delay": f"{ids[n // 2 + side]}>{rival}={10 * n}..{10 * n}"}


class Election(ringleader.Spec):
    GOAL = "highest-leader"
    TOPOLOGY = "ring"
    FEATURES = ["no-timers"]

    @staticmethod
    def trials(random: Random) -> list[Trial]:
        n = 2 * random.randint(225, 256)
        budget = 8 * n * (1 + ceil(log2(n))) + n

        def ring(size: int) -> dict[str, object]:
            return {"nodes": size, "id_range": some_ids(random)}

        def large(name: str, **flags: object) -> Trial:
            return Trial(f"the budget, {name}", "run", engine="sim", max_messages=budget, **flags)

        return [
            Trial("every schedule on a ring of two", "check", **ring(2)),
            Trial("every ring of four", "check", **ring(4), all_orders=True),
            Trial("random delays", "search", **ring(n // 20), delay="1..9", seeds=10),
            large("shuffled", **ring(n), delay="1..3"),
            # An algorithm may send either way round, so each ring is tried in both directions.
            large("ascending", **ring(n), order="ascending"),
            large("descending", **ring(n), order="descending"),
            large("on a rising zigzag", ids=zigzag(random, n, is_falling=False)),
            large("on a falling zigzag", ids=zigzag(random, n, is_falling=True)),
            large("with a rival whose left link is slow", **slow_rival(random, n, side=-1)),
            large("with a rival whose right link is slow", **slow_rival(random, n, side=1)),
        ]


if __name__ == "__main__":
    ringleader.serve(Election)

"""Two-phase commit. The first of the members is the coordinator.

As it starts, each process chooses its vote with draw(0, 1), and records "yes" or "no". When it
decides, it records "commit" or "abort". An answer comes within the timeout, unless its sender has
crashed. Nobody recovers.
"""

from collections.abc import Callable
from random import Random
from typing import Any

import ringleader
from ringleader import Snapshot, Trial

IDS = "10..99"
MOST_PROCESSES = 4


def who(system: Snapshot[Any], *deeds: str) -> set[int]:
    """Those who have recorded any of these, whether they are up or not."""
    return {id for id, records in system.records.items() if any(it in records for it in deeds)}


def is_in_order(system: Snapshot[Any]) -> bool:
    def fits(id: int) -> bool:
        match system.records[id]:
            case ["yes" | "no"] | ["yes" | "no", "commit" | "abort"]:
                return True
            case records:
                return not records and not system.is_up(id)

    return all(map(fits, system.members))


def all_agree(system: Snapshot[Any]) -> bool:
    return not (who(system, "commit") and who(system, "abort"))


def commit_is_unanimous(system: Snapshot[Any]) -> bool:
    return not who(system, "commit") or who(system, "yes") == set(system.members)


def abort_has_a_reason(system: Snapshot[Any]) -> bool:
    is_anyone_down = not all(map(system.is_up, system.members))
    return not who(system, "abort") or bool(who(system, "no")) or is_anyone_down


def nobody_blocks(system: Snapshot[Any]) -> bool:
    live = set(filter(system.is_up, system.members))
    return system.members[0] not in live or live <= who(system, "commit", "abort")


def all_commit(system: Snapshot[Any]) -> bool:
    return who(system, "commit") == set(system.members)


def alone_votes_no(place: int) -> Callable[[Snapshot[Any]], bool]:
    def holds(system: Snapshot[Any]) -> bool:
        refuser = system.members[place % len(system.members)]
        return who(system, "no") == {refuser} and len(who(system, "yes", "no")) == len(
            system.members
        )

    return holds


class TwoPhaseCommit(ringleader.Spec):
    GOAL = "custom"
    TOPOLOGY = "complete"
    FEATURES = ["knows-size"]
    INVARIANTS = [
        ringleader.always("each votes as it starts, and decides at most once", is_in_order),
        ringleader.always("no two decide differently", all_agree),
        ringleader.always("nobody commits unless all have voted yes", commit_is_unanimous),
        ringleader.always("nobody aborts unless one has voted no or crashed", abort_has_a_reason),
        ringleader.at_end("all decide, unless the coordinator has crashed", nobody_blocks),
        # The submission chooses the votes, so it must be shown to choose both ways.
        ringleader.sometimes("all commit", all_commit),
        *(
            ringleader.sometimes(f"member {place + 1} alone votes no", alone_votes_no(place))
            for place in range(MOST_PROCESSES)
        ),
    ]

    @staticmethod
    def trials(random: Random) -> list[Trial]:
        return [
            Trial("two crashes among three", "check", nodes=3, id_range=IDS, max_crashes=2),
            Trial(
                "one crash among four", "check", nodes=MOST_PROCESSES, id_range=IDS, max_crashes=1
            ),
            # A check takes no notice of how long a timer is. Among this many runs, each of the
            # 32 ways to vote is all but sure to come up.
            Trial("random delays", "search", nodes=5, id_range=IDS, delay="1..4", seeds=600),
        ]


if __name__ == "__main__":
    ringleader.serve(TwoPhaseCommit)

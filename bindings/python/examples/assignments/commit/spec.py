"""Two-phase commit. The first of the members is the coordinator.

As it starts, each of the n processes calls draw(1, n). It votes no if that gives 1 and otherwise
yes, and records "no" or "yes". When it decides, it records "commit" or "abort". An answer comes
within the timeout, unless its sender has crashed. Nobody recovers. While the coordinator is up, all
who are up must decide. No two decide differently, nobody commits unless all have voted yes, and
nobody aborts unless one has voted no or crashed.
"""

from collections.abc import Callable
from random import Random
from typing import Any

import ringleader
from ringleader import Snapshot, Trial

IDS = "10..99"
PLACES = {"first": 0, "second": 1, "third": 2, "last": -1}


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
        refuser = {system.members[place]}
        return who(system, "no") == refuser and who(system, "yes") == set(system.members) - refuser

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
            ringleader.sometimes(f"the {name} alone votes no", alone_votes_no(place))
            for name, place in PLACES.items()
        ),
    ]

    @staticmethod
    def trials(random: Random) -> list[Trial]:
        n = random.randint(5, 8)
        return [
            Trial("two crashes among three", "check", nodes=3, id_range=IDS, max_crashes=2),
            Trial("one crash among four", "check", nodes=4, id_range=IDS, max_crashes=1),
            # A check takes no notice of how long a timer is. Each way to vote that is claimed
            # comes up in one run of 21 or oftener, so all come up in all but 1 of 10^8 markings.
            Trial("random delays", "search", nodes=n, id_range=IDS, delay="1..4", seeds=400),
        ]


if __name__ == "__main__":
    ringleader.serve(TwoPhaseCommit)

"""Leader election by a lease. The highest id is the store, and the others are candidates.

Try: ringleader elect --exec "python3 lease.py" --nodes 3 --cut 1-3@20.. --drift 1=0.4
"""

from dataclasses import dataclass, field

import ringleader
from ringleader import Context, Number, Switch


@dataclass
class Record:
    holder: int
    version: int
    time: int | None  # The holder's time, with --timestamps.


@dataclass
class Read:
    pass


@dataclass
class Value:
    record: Record | None


@dataclass
class Swap:
    swap: int
    version: int
    time: int | None


@dataclass
class Swapped:
    swap: int
    record: Record


@dataclass
class Conflict:
    swap: int
    record: Record | None


@dataclass
class Lease:
    NAME = "my-lease"
    GOAL = "exclusive-leader"
    TOPOLOGY = "complete"
    FEATURES = ["reads-clock", "no-timeouts", {"runs-for-timeouts": 4}]
    ASSUMES = (
        "a lease assumes that the leader is never paused, that clocks run at nearly the same rate, "
        "and that the store (the highest id) keeps its record and can be reached"
    )
    OPTIONS = [
        Number("lease", 30, "How long a lease lasts", least=1, is_length=True),
        Number("renew-deadline", 20, "How long a leader goes unrenewed", least=1, is_length=True),
        Number("retry", 4, "The time between reads, or renewals", least=1, is_length=True),
        Switch("from-reply", "Count the deadline from the store's answer, which is unsafe"),
        Switch("timestamps", "Tell a lease's age from its holder's time, which is unsafe"),
    ]

    # The store has the record itself, and a candidate has the last copy that it was sent.
    record: Record | None = None
    # Swaps are numbered, so that an answer says which one it is for.
    swaps_sent: int = 0
    store: int = 0
    is_store: bool = False
    is_unchanged: bool = False
    unanswered: set[int] = field(default_factory=set)
    # While it leads: its last swap that succeeded.
    tenure: int | None = None

    @staticmethod
    def validate(ids: list[int]) -> str | None:
        return "a lease needs a store and a candidate" if len(ids) < 2 else None

    def stable(self) -> "Lease":
        return Lease(self.record if self.is_store else None, self.swaps_sent)

    def start(self, cx: Context) -> None:
        self.store = max(cx.members())
        self.is_store = cx.id == self.store
        if not self.is_store:
            self.timeout(cx, "retry")

    def receive(
        self, cx: Context, sender: int, message: Read | Value | Swap | Swapped | Conflict
    ) -> None:
        match message:
            case Read():
                cx.send(sender, Value(self.record))
            case Swap(swap, version, time) if version == self.version():
                self.record = Record(sender, version + 1, time)
                cx.send(sender, Swapped(swap, self.record))
            case Swap(swap):
                cx.send(sender, Conflict(swap, self.record))
            case Value(record):
                self.see(cx, record)
                if self.is_free(cx):
                    self.swap(cx)
            case Swapped(swap, record):
                self.see(cx, record)
                if swap in self.unanswered:
                    self.lead(cx, swap)
            case Conflict(swap, record):
                self.see(cx, record)
                if swap in self.unanswered:
                    self.unanswered.remove(swap)
                    cx.cancel_timer(("deadline", swap))

    def timeout(self, cx: Context, timer: str | tuple[str, int]) -> None:
        match timer:
            case "retry":
                if self.tenure is not None and self.record and self.record.holder == cx.id:
                    self.swap(cx)
                else:
                    cx.send(self.store, Read())
                cx.set_timer("retry", cx.option("retry"))
            case "expiry":
                self.is_unchanged = True
            case ("deadline", int(swap)):
                self.unanswered.discard(swap)
                if self.tenure == swap:
                    self.tenure = None
                    cx.output("resign")

    def see(self, cx: Context, record: Record | None) -> None:
        if record != self.record:
            self.record, self.is_unchanged = record, False
            if not cx.is_enabled("timestamps"):
                cx.set_timer("expiry", cx.option("lease"))

    def is_free(self, cx: Context) -> bool:
        if self.record is None or self.record.time is None:
            return self.record is None or self.is_unchanged
        return bool(cx.now() - self.record.time >= cx.option("lease"))

    def swap(self, cx: Context) -> None:
        self.swaps_sent += 1
        time = cx.now() if cx.is_enabled("timestamps") else None
        cx.send(self.store, Swap(self.swaps_sent, self.version(), time))
        self.unanswered.add(self.swaps_sent)
        if not cx.is_enabled("from-reply"):
            cx.set_timer(("deadline", self.swaps_sent), cx.option("renew-deadline"))

    def lead(self, cx: Context, swap: int) -> None:
        """Leads until the deadline of this swap. Those of all earlier swaps no longer matter."""
        if self.tenure is None:
            cx.output("leader", cx.id)
        else:
            cx.cancel_timer(("deadline", self.tenure))
        for earlier in sorted(it for it in self.unanswered if it < swap):
            cx.cancel_timer(("deadline", earlier))
        self.tenure, self.unanswered = swap, {it for it in self.unanswered if it > swap}
        if cx.is_enabled("from-reply"):
            cx.set_timer(("deadline", swap), cx.option("renew-deadline"))

    def version(self) -> int:
        return self.record.version if self.record else 0


if __name__ == "__main__":
    ringleader.serve(Lease)

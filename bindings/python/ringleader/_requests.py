"""What a client asks of a store."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Request:
    """An operation that a client has handed to a process. It may be kept, and sent in messages."""

    id: int
    """No other request has this number, and a client's later requests have higher ones."""
    client: int
    op: str
    """`"read"`, `"write"` or `"cas"`."""
    key: int
    value: int | None = None
    """What a write or a compare-and-swap stores."""
    expected: int | None = None
    """The value that a compare-and-swap needs to find."""

    def apply(self, values: dict[int, int]) -> int | bool | None:
        """Does it to one copy of the store, as a single machine would, and returns its result."""
        if self.value is None:
            return values.get(self.key)
        if self.op == "cas" and values.get(self.key) != self.expected:
            return False
        values[self.key] = self.value
        return True if self.op == "cas" else None


def read_request(line: dict[str, Any]) -> Request:
    it = line["operation"]
    value = it.get("value", it.get("to"))
    return Request(line["request"], line["from"], it["op"], it["key"], value, it.get("from"))

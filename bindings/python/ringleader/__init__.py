"""Write a distributed algorithm as a class, and run, search and check it with ringleader.

    class Lcr:
        GOAL = "highest-leader"
        TOPOLOGY = "ring"

        def start(self, cx): ...
        def receive(self, cx, sender, message): ...

    assert ringleader.check(Lcr, nodes=4, all_orders=True).verdict == "ok"

docs/python.md in the repository is the tutorial and the reference.
"""

from typing import TYPE_CHECKING

from ._context import Client, Context, Snapshot
from ._declare import Case, Invariant, Number, Switch, always, at_end, sometimes
from ._requests import Request
from ._serve import serve
from ._spec import Spec, Trial

if TYPE_CHECKING:
    from ._commands import Error, Report, Rows, check, compare, replay, run, search
    from ._mark import mark
else:

    def __getattr__(name: str) -> object:
        """The commands are loaded on first use, so that a protocol's own file starts quickly."""
        if name not in __all__:
            raise AttributeError(f"module 'ringleader' has no attribute {name!r}")
        from . import _commands, _mark

        return getattr(_mark if name == "mark" else _commands, name)

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "Case",
    "Client",
    "Context",
    "Error",
    "Invariant",
    "Number",
    "Report",
    "Request",
    "Rows",
    "Snapshot",
    "Spec",
    "Switch",
    "Trial",
    "always",
    "at_end",
    "check",
    "compare",
    "mark",
    "replay",
    "run",
    "search",
    "serve",
    "sometimes",
]

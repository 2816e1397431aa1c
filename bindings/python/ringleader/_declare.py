"""What a protocol's class says about itself."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from inspect import isasyncgenfunction, iscoroutinefunction, isgeneratorfunction
from typing import Any

from ._messages import kebab_case
from ._spec import Spec


@dataclass(frozen=True)
class Switch:
    """An option that is off unless its flag is given."""

    name: str
    help: str = ""


@dataclass(frozen=True)
class Number:
    """An option that takes a whole number. If it `is_length`, such as that of a lease, then the
    default length of a run grows with it."""

    name: str
    default: int | None = None
    help: str = ""
    least: int = 0
    most: int | None = None
    is_length: bool = False


@dataclass(frozen=True)
class Invariant:
    """A claim about all the processes together, as `always`, `at_end` and `sometimes` make it."""

    name: str
    holds: Callable[[Any], bool]
    at_end: bool
    sometimes: bool = False


@dataclass(frozen=True)
class Case:
    """The run for which `cost` is asked. What is not known of it is `None`."""

    n: int
    links: int
    order: str | None
    is_winner_crashed: bool
    diameter: int | None
    tree_diameter: int | None


def always(name: str, holds: Callable[[Any], bool]) -> Invariant:
    """A claim that must be true of the `Snapshot` at every moment."""
    return Invariant(name, holds, at_end=False)


def at_end(name: str, holds: Callable[[Any], bool]) -> Invariant:
    """A claim that must be true of the `Snapshot` at the end of a run."""
    return Invariant(name, holds, at_end=True)


def sometimes(name: str, holds: Callable[[Any], bool]) -> Invariant:
    """A claim that must be true of the `Snapshot` at some moment of a check or a search."""
    return Invariant(name, holds, at_end=False, sometimes=True)


# Each event that is sent only on request, and the method that takes it.
_EXTRAS = {
    "wake": "wake",
    "crash": "stable",
    "results": "results",
    "validate": "validate",
    "cost": "cost",
}


def _option(option: Switch | Number) -> dict[str, Any]:
    if isinstance(option, Switch):
        return {"name": option.name, "help": option.help, "switch": True}
    default = "" if option.default is None else f" [default: {option.default}]"
    return {
        "name": option.name,
        "help": option.help + default,
        "least": option.least,
        "most": option.most,
        "length": (option.default or 0) if option.is_length else None,
    }


def require_protocol(protocol: type) -> None:
    """Refuses a class that could not work."""
    if not isinstance(protocol, type):
        raise TypeError(f"give the protocol's class itself, and not {protocol!r}")
    name = protocol.__name__
    needs = {"GOAL": 'GOAL = "highest-leader"', "TOPOLOGY": 'TOPOLOGY = "ring"'}
    if not issubclass(protocol, Spec):
        needs["start"] = "def start(self, cx)"
        needs["receive"] = "def receive(self, cx, sender, message)"
    for needed, example in needs.items():
        if not hasattr(protocol, needed):
            raise TypeError(f"{name} has no {needed}; add one such as: {example}")
    if getattr(protocol, "GOAL", None) == "linearizable" and not hasattr(protocol, "request"):
        raise TypeError(f"{name} is a store; add a handler such as: def request(self, cx, request)")
    for method in ("start", "receive", "timeout", "wake", "request"):
        tests = (isgeneratorfunction, iscoroutinefunction, isasyncgenfunction)
        if any(test(getattr(protocol, method, None)) for test in tests):
            raise TypeError(f"{name}.{method} would never run; write it without async and yield")
    if isinstance(getattr(protocol, "INVARIANTS", None), Iterator):
        raise TypeError(f"{name}.INVARIANTS can be read only once; make it a list")
    for attribute in dir(protocol):
        is_constant = attribute.isupper() or attribute.startswith("__")
        if not is_constant and isinstance(getattr(protocol, attribute), list | dict | set):
            raise TypeError(
                f"all processes would share {name}.{attribute}; set self.{attribute} in __init__, "
                "or name it in capitals if it is a constant"
            )


def hello(protocol: Any) -> dict[str, Any]:
    """The first line on the wire."""
    features = list(getattr(protocol, "FEATURES", ()))
    invariants = getattr(protocol, "INVARIANTS", ())
    extras = [it for it, method in _EXTRAS.items() if callable(getattr(protocol, method, None))]
    has_timeouts = hasattr(protocol, "timeout") or issubclass(protocol, Spec)
    return {
        "ringleader": 1,
        "name": getattr(protocol, "NAME", kebab_case(protocol.__name__)),
        "goal": protocol.GOAL,
        "topology": protocol.TOPOLOGY,
        "features": features if has_timeouts else [*features, "no-timeouts"],
        "options": [_option(option) for option in getattr(protocol, "OPTIONS", ())],
        "invariants": [
            {"name": it.name, "at_end": it.at_end, "sometimes": it.sometimes} for it in invariants
        ],
        "handles": ["key", "shared", "answers", *extras],
        "assumes": getattr(protocol, "ASSUMES", None),
    }

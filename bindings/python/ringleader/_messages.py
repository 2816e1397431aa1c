"""Messages and timers as the wire has them: JSON that stories can show and a check can compare.

Most hold only numbers and texts, and then that JSON is enough to make them again. Any other goes
with an exact `copy`.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from enum import Enum
from functools import cache
from math import isfinite
from typing import Any

from ._copies import Copies
from ._globals import Globals
from ._keys import Key, Name
from ._objects import has_parts, is_plain, take_apart


@cache
def kebab_case(name: str) -> str:
    """`RequestVote` becomes `request-vote`."""
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "-", name.strip("_")).lower()


def _fits_json(value: Any) -> bool:
    """Whether it is a number or the like that the wire keeps exactly."""
    cls = type(value)
    if cls is int:
        return bool(-(2**63) <= value < 2**64)
    if cls is str:
        return bool(value.isprintable())
    return cls is bool or value is None or cls is float and isfinite(value)


def plain_json(value: object) -> object:
    """A copy of a value that JSON keeps exactly, but for tuples, which become lists."""
    if isinstance(value, list | tuple):
        return [plain_json(item) for item in value]
    if isinstance(value, dict) and all(type(key) is str for key in value):
        return {key: plain_json(item) for key, item in value.items()}
    if type(value) is str or _fits_json(value):
        return value
    raise TypeError(
        "a record holds None, True, False, numbers of 64 bits, texts, lists, and dicts whose keys "
        f"are texts, and not {value!r}"
    )


def _is_flat_list(value: object) -> bool:
    return type(value) is list and all(map(_fits_json, value))


@cache
def _order(names: tuple[object, ...]) -> str | None:
    """ringleader sorts the fields of a message, so their order goes along as a field of its own."""
    words = [name for name in names if type(name) is str and name.isidentifier()]
    return " ".join(words) if len(words) == len(names) else None


def _fields(message: Any) -> Mapping[Any, Any]:
    cls: type = type(message)
    if isinstance(message, dict):
        if "kind" in message:
            return message
    elif isinstance(message, tuple) and hasattr(message, "_fields"):
        return dict(zip(message._fields, message, strict=True))
    elif has_parts(cls) and cls is not object:
        contents, attributes, slots = take_apart(message)
        if contents is None and not isinstance(message, Enum):
            return (attributes or {}) | slots
    raise TypeError(f'a message is a dataclass, or a dict with a "kind", and not {message!r}')


class Messages:
    def __init__(self, outside: Globals, copies: Copies) -> None:
        self._names = outside.names
        self._objects = outside.objects
        self._copies = copies

    def write(self, effect: dict[str, Any], field: str, message: Any) -> dict[str, Any]:
        """Puts the message into this field of an effect, and returns the effect."""
        effect[field] = self._flat(message)
        if effect[field] is None:
            effect[field] = self._described(message)
            effect["copy"] = self._copies.write(message, "message")
        return effect

    def read(self, request: dict[str, Any]) -> Any:
        if "copy" in request:
            return self._copies.read(request["copy"])
        sent = request["message"]
        fields = {name: sent[name] for name in sent["$order"].split()}
        if "$class" not in sent:
            return fields
        message = object.__new__(self._objects[sent["$class"]])
        message.__dict__.update(fields)
        return message

    def name_timer(self, timer: object) -> object:
        if timer is not None and _fits_json(timer) or _is_flat_list(timer):
            return timer.copy() if isinstance(timer, list) else timer
        return {"$text": self._copies.key(timer, "timer", Name)}

    def set_timer(self, timer: object, rounds: int) -> dict[str, Any]:
        effect = {"set": self.name_timer(timer), "rounds": rounds}
        if isinstance(effect["set"], dict):
            effect["copy"] = self._copies.write(timer, "timer")
        return effect

    def read_timer(self, request: dict[str, Any]) -> Any:
        return self._copies.read(request["copy"]) if "copy" in request else request["timer"]

    def _flat(self, message: Any) -> dict[str, Any] | None:
        """A dict has its own `kind`. An instance without one takes it from its class's name."""
        cls: type = type(message)
        if cls is dict and "kind" in message:
            fields, sent = message, {}
        elif id(cls) in self._names and is_plain(cls) and id(message) not in self._names:
            fields = message.__dict__
            sent = {"kind": kebab_case(cls.__name__), "$class": self._names[id(cls)]}
        else:
            return None
        order = _order(tuple(fields))
        if order is None or not all(map(_fits_json, fields.values())):
            return None
        return {**sent, **fields, "$order": order}

    def _described(self, message: Any) -> dict[str, Any]:
        fields, key = _fields(message), self._copies.key(message, "message")
        shown = {_printable(name): self._shown(value) for name, value in fields.items()}
        kind = fields.get("kind", kebab_case(type(message).__name__))
        return {**shown, "kind": kind.name if isinstance(kind, Enum) else kind, "$key": key}

    def _shown(self, value: Any) -> object:
        """What `print` gives, unless that fails, or would differ from run to run."""
        if _fits_json(value) or _is_flat_list(value):
            return value.copy() if isinstance(value, list) else value
        with suppress(Exception):
            text = _printable(value)
            # `None` has an address for its hash, and that may decide the order of a set.
            if " at 0x" not in text and not ("{" in text and "None" in text):
                return {"$text": text}
        return {"$text": Key(self._names).text(value)}


def _printable(value: object) -> str:
    text = str(value)
    return text if text.isprintable() else repr(text)

"""A value as text, by which a check tells states and messages apart.

Two values have the same text only if a handler could not tell them apart. So the text keeps the
order of a dict, and a second reference to the same list is written as `#2`.
"""

import pickle
from collections.abc import Iterable, Iterator, Mapping
from enum import Enum
from types import FunctionType, ModuleType
from typing import Any

from ._objects import ATOMS, has_parts, require_own_copy, take_apart

PROTOCOL = 4
CODE = (type, FunctionType, ModuleType)


class Uncopyable(TypeError):
    """A value cannot be copied. `path` leads to it, as in `.peers[0].lock`."""

    def __init__(self, what: str) -> None:
        super().__init__(what)
        self.path = ""


class Key:
    """Writes one value. `names` has those of the program's own classes and constants, by `id`."""

    def __init__(self, names: Mapping[int, str]) -> None:
        self._names = names
        self.seen: dict[int, tuple[int, object]] = {}
        """Each object that can change, with its number."""
        self.addresses = 0
        """How many values it has met whose hash is an address, and so differs from run to run."""

    def text(self, value: Any) -> str:
        cls: Any = type(value)
        if cls in ATOMS:
            self.addresses += value is None
            return repr(value)
        if cls is tuple:
            return f"({self._items(value)}{',' * (len(value) == 1)})"
        if cls is frozenset:
            return f"frozenset({{{self._members(value)}}})"
        if isinstance(value, Enum):
            return f"{self.code(cls)}.{value._name_ or value._value_}"
        self.addresses += cls.__hash__ is object.__hash__
        if isinstance(value, CODE):
            return self.code(value)
        return self._names.get(id(value)) or self._reference(value) or self._object(value)

    def code(self, code: Any) -> str:
        """The name of a class, a function or a module."""
        if name := self._names.get(id(code)):
            return name
        try:
            pickle.dumps(code)
        except Exception:
            kind = "class" if isinstance(code, type) else type(code).__name__
            raise Uncopyable(f"{kind} {code.__name__}; define it outside the handlers") from None
        return f"{code.__module__}.{code.__qualname__}"

    def _reference(self, value: object) -> str | None:
        if id(value) in self.seen:
            return f"#{self.seen[id(value)][0]}"
        self.seen[id(value)] = len(self.seen), value
        return None

    def _object(self, value: Any) -> str:
        cls: Any = type(value)
        if cls is list:
            return f"[{self._items(value)}]"
        if cls is set:
            return f"{{{self._members(value)}}}" if value else "set()"
        if cls is dict:
            return f"{{{self._pairs(value.items())}}}"
        if not has_parts(cls):
            return self._foreign(value)
        contents, attributes, slots = take_apart(value)
        texts = [] if contents is None else [self._contents(value, contents)]
        for name, part in (*(attributes or {}).items(), *slots.items()):
            texts.append(f"{name}={self._part(f'.{name}', part)}")
        return f"{self.code(cls)}({', '.join(texts)})"

    def _contents(self, instance: object, contents: Any) -> str:
        if isinstance(instance, dict):
            return f"{{{self._pairs(contents)}}}"
        if isinstance(instance, set | frozenset):
            return f"{{{self._members(contents)}}}"
        return self._items(contents)

    def _foreign(self, value: Any) -> str:
        """One such as a `Decimal` or a `range`, which says itself how it is to be copied."""
        try:
            require_own_copy(type(value))
            recipe = value.__reduce_ex__(PROTOCOL)
        except Exception:
            raise Uncopyable(type(value).__name__) from None
        if isinstance(recipe, str):
            return f"{getattr(value, '__module__', None)}.{recipe}"
        parts = [list(it) if isinstance(it, Iterator) else it for it in recipe]
        return f"<{', '.join(map(self.text, parts))}>"

    def _items(self, items: Iterable[object]) -> str:
        return ", ".join([self._part(f"[{at}]", item) for at, item in enumerate(items)])

    def _pairs(self, pairs: Iterable[tuple[object, object]]) -> str:
        texts = ((self.text(key), value) for key, value in pairs)
        return ", ".join([f"{key}: {self._part(f'[{key}]', value)}" for key, value in texts])

    def _members(self, members: Iterable[object]) -> str:
        """In the set's own order, which a handler can see, unless addresses have decided that."""
        outline = _Outline(self._names)
        pairs = [(outline.alone(member), member) for member in members]
        if outline.addresses:
            pairs.sort(key=lambda pair: pair[0])
        return ", ".join([self.text(member) for _, member in pairs])

    def _part(self, step: str, value: object) -> str:
        try:
            return self.text(value)
        except Uncopyable as error:
            error.path = step + error.path
            raise
        except RecursionError:
            raise Uncopyable("value, which is nested too deeply") from None


class _Outline(Key):
    """Enough of a set's member to sort it by. It leaves other sets out, as they may lead back."""

    def alone(self, member: object) -> str:
        self.seen.clear()
        try:
            return self.text(member)
        except Uncopyable:
            # The key itself comes to that too, and knows the way there.
            return ""

    def _members(self, members: Iterable[object]) -> str:
        members = list(members)
        self.addresses += any(type(it) not in ATOMS or it is None for it in members)
        return ", ".join(sorted(repr(it) for it in members if type(it) in ATOMS))


class Name(Key):
    """The same text for equal values, in whatever order they were filled. That suits a timer."""

    def _reference(self, value: object) -> None:
        return None

    def _pairs(self, pairs: Iterable[tuple[object, object]]) -> str:
        return ", ".join(sorted(f"{self.text(key)}: {self.text(value)}" for key, value in pairs))

    def _members(self, members: Iterable[object]) -> str:
        return ", ".join(sorted(map(self.text, members)))

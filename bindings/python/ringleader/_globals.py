"""What a program has outside its states: its classes, its functions and its variables.

A state that refers to one of those must still do so after it has been copied, or `self.role is
LEADER` would turn false. So each gets a name, which is the same in every copy of the program.
"""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from enum import Enum
from types import FunctionType, ModuleType
from typing import Any

from ._keys import CODE, Key, Uncopyable
from ._objects import ATOMS

_LIBRARIES = (os.path.dirname(__file__) + os.sep, os.path.dirname(os.__file__) + os.sep)


def is_library_file(path: str) -> bool:
    return path.startswith(_LIBRARIES)


class Globals:
    """All that can be reached from the protocol's class, before any handler has run."""

    def __init__(self, protocol: type) -> None:
        self.names: dict[int, str] = {}
        """By `id`."""
        self.objects: dict[str, Any] = {}
        """By name."""
        self._home = protocol.__module__
        # What holds variables: a class, a function, or the dict of a module's globals.
        self._scopes: dict[int, Any] = {}
        self._waiting: list[Any] = []
        self._meet(protocol)
        for scope in self._waiting:
            self._name_values(scope)
        self._at_first = self._texts()

    def changed(self) -> list[str]:
        """The variables that handlers have changed, such as "the global best"."""
        now = self._texts()
        return sorted(
            {it[1] for it in now | self._at_first if now.get(it) != self._at_first.get(it)}
        )

    def _meet(self, code: Any) -> None:
        """Names a class, a function or a module. If it is the user's own, it is a scope too."""
        if id(code) in self.names:
            return
        module = code.__name__ if isinstance(code, ModuleType) else code.__module__
        is_own = module == self._home or not _is_library(module)
        if is_own or not isinstance(code, type):
            self._name(code, code.__name__)
        if not is_own:
            return
        if isinstance(code, type):
            self._open(code)
            for base in code.__bases__:
                self._meet(base)
        elif isinstance(code, FunctionType):
            self._open(code.__globals__)
            self._open(code)
        else:
            self._open(vars(code))

    def _open(self, scope: Any) -> None:
        if id(scope) not in self._scopes:
            self._scopes[id(scope)] = scope
            self._waiting.append(scope)

    def _name(self, value: object, name: str) -> None:
        if id(value) not in self.names:
            name = name if name not in self.objects else f"{name}#{len(self.objects)}"
            self.names[id(value)], self.objects[name] = name, value

    def _name_values(self, scope: Any) -> None:
        found: list[tuple[object, str]] = []
        for _, name, value in _variables(scope):
            key = _Survey()
            key.attempt(value)
            for code in key.codes:
                self._meet(code)
            found += [(part, f"{name}#{number}") for number, part in key.seen.values()]
            # Python shares equal numbers and texts as it pleases, so only constants keep theirs.
            is_value = type(value) in ATOMS or type(value) in (tuple, frozenset)
            is_constant = name.rpartition(".")[2].isupper() and type(value) in (
                str,
                tuple,
                frozenset,
            )
            if is_constant or not (is_value or isinstance(value, (Enum, *CODE))):
                self._name(value, name)
        for part, name in found:
            self._name(part, name)

    def _texts(self) -> dict[tuple[int, str], str]:
        return {
            (place, f"{kind} {name}"): _Survey().attempt(value)
            for place, scope in self._scopes.items()
            for kind, name, value in _variables(scope)
        }


class _Survey(Key):
    """Goes through a variable's value, and notes the code that it meets."""

    def __init__(self) -> None:
        super().__init__({})
        self.codes: list[Any] = []

    def attempt(self, value: object) -> str:
        try:
            return self.text(value)
        except Uncopyable:
            return ""

    def code(self, code: Any) -> str:
        self.codes.append(code)
        return str(code.__name__)


def _is_library(name: str) -> bool:
    path = getattr(sys.modules.get(name), "__file__", None)
    if path is None:
        return name in sys.stdlib_module_names
    return is_library_file(path) or "-packages" + os.sep in path


def _variables(scope: Any) -> Iterator[tuple[str, str, Any]]:
    """What kind of variable each is, its name and its value."""
    if isinstance(scope, dict):
        yield from _public("the global", "", scope)
        return
    kind = "the class attribute" if isinstance(scope, type) else "the attribute"
    yield from _public(kind, f"{scope.__name__}.", vars(scope))
    if isinstance(scope, FunctionType):
        for name, cell in zip(scope.__code__.co_freevars, scope.__closure__ or (), strict=True):
            with suppress(ValueError):
                yield "the variable", name, cell.cell_contents
        if scope.__defaults__ or scope.__kwdefaults__:
            yield (
                "a default argument of",
                scope.__name__,
                [scope.__defaults__, scope.__kwdefaults__],
            )


def _public(kind: str, prefix: str, variables: Mapping[str, Any]) -> Iterator[tuple[str, str, Any]]:
    """Without those that Python keeps for itself, such as `__doc__`."""
    for name, value in list(variables.items()):
        if isinstance(value, staticmethod | classmethod):
            value = value.__func__
        if isinstance(value, FunctionType) or not (name.startswith("_") and name.endswith("_")):
            yield kind, prefix + name, value

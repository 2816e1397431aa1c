"""Exact copies of states, messages and timers, as text that any copy of the program can read."""

import pickle
from binascii import a2b_base64, b2a_base64
from enum import Enum
from types import SimpleNamespace
from typing import Any

from ._globals import Globals
from ._keys import CODE, PROTOCOL, Key, Uncopyable
from ._objects import begin, finish, has_parts, is_plain, recipe, require_own_copy

# `pickle` writes these without asking `reducer_override`.
_WRITTEN_UNASKED = (str, bytearray, tuple, list, set, frozenset, dict)


class Copies:
    """Pickles in which a global of the program is a reference, and so comes back as itself."""

    def __init__(self, protocol: type, outside: Globals) -> None:
        names, look_up = outside.names, outside.objects.__getitem__

        class Writer(pickle.Pickler):
            def reducer_override(self, value: Any) -> Any:
                if id(value) in names:
                    return look_up, (names[id(value)],)
                cls: type = type(value)
                if is_plain(cls) or isinstance(value, (Enum, *CODE)):
                    return NotImplemented
                if has_parts(cls):
                    return recipe(value)
                require_own_copy(cls)
                return NotImplemented

        # `pickle` refers by number to what it has met before. So the writer is told that it has met
        # these, and the reader begins with a preface that takes each from a list and numbers it.
        unasked = [it for it in outside.objects.values() if type(it) in _WRITTEN_UNASKED]
        self._known = [protocol, look_up, begin, finish, *unasked]
        self._memo = {id(it): (number, it) for number, it in enumerate(self._known)}
        self._preface = (pickle.NEXT_BUFFER + pickle.MEMOIZE + pickle.POP) * len(self._known)
        self._names = names
        self._written: list[bytes] = []
        self._writer: Any = Writer(SimpleNamespace(write=self._written.append), PROTOCOL)

    def write(self, value: object, label: str) -> str:
        """`label` is what an error calls the value, such as `self`."""
        self._written.clear()
        self._writer.memo = self._memo
        try:
            self._writer.dump(value)
        except Exception as error:
            # This finds the part that is to blame.
            self.key(value, label)
            raise TypeError(f"{label} cannot be copied: {error}") from None
        return b2a_base64(b"".join(self._written), newline=False).decode()

    def read(self, copy: str) -> Any:
        return pickle.loads(self._preface + a2b_base64(copy), buffers=self._known)

    def key(self, value: object, label: str, style: type[Key] = Key) -> str:
        try:
            return style(self._names).text(value)
        except Uncopyable as error:
            raise TypeError(
                f"{label}{error.path:.80} cannot be copied: a state, a message or a timer cannot "
                f"hold this {error}"
            ) from None

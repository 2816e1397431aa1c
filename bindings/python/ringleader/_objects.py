"""Takes an instance apart and puts it together again, without running any code of its class.

`pickle` alone would call `__init__`, `__setitem__` or `__getstate__`, and would drop the attributes
of a subclass of `Counter`.
"""

import sys
from collections import OrderedDict, defaultdict, deque
from functools import cache
from types import BuiltinFunctionType, MemberDescriptorType
from typing import Any, NamedTuple

ATOMS = frozenset({type(None), bool, int, float, complex, str, bytes})

_FIXED = (int, float, complex, str, bytes, tuple, frozenset)
_MAPPINGS = (dict, OrderedDict, defaultdict)
_KNOWN = (object, *_FIXED, *_MAPPINGS, list, set, deque)
_IMMUTABLE_TYPE, _HEAP_TYPE = 1 << 8, 1 << 9
_PICKLING_HOOKS = {
    *("__new__", "__getnewargs__", "__getnewargs_ex__", "__reduce__", "__reduce_ex__"),
    *("__getstate__", "__setstate__", "__getattr__", "__getattribute__"),
}


class Parts(NamedTuple):
    """All that there is to an instance, besides its class."""

    contents: Any
    """What it holds as a number, a text or a container. It is `None` in a plain instance."""
    attributes: dict[str, Any] | None
    slots: dict[str, Any]


def _is_written_in_c(cls: type) -> bool:
    can_be_changed = cls.__flags__ & (_HEAP_TYPE | _IMMUTABLE_TYPE) == _HEAP_TYPE
    if not can_be_changed:
        # Some, such as `Generic`, add nothing to an instance.
        return cls.__basicsize__ > object.__basicsize__
    return isinstance(vars(cls).get("__new__"), BuiltinFunctionType)


@cache
def _base(cls: type) -> Any:
    """The built-in type that it is made of."""
    return next(base for base in cls.__mro__ if base in _KNOWN or _is_written_in_c(base))


@cache
def _slots(cls: type) -> dict[str, MemberDescriptorType]:
    bases = [base for base in cls.__mro__[::-1] if "__slots__" in vars(base) or base is defaultdict]
    members = (member for base in bases for member in vars(base).items())
    return {name: member for name, member in members if isinstance(member, MemberDescriptorType)}


@cache
def has_parts(cls: type) -> bool:
    """Whether `take_apart` can see all of an instance. It cannot see into one that C has made."""
    return _base(cls) in _KNOWN


def require_own_copy(cls: type) -> None:
    """Refuses a subclass of a type such as `Exception`, whose own copy may leave its part out."""
    if cls is not _base(cls) and cls.__module__.split(".")[0] not in sys.stdlib_module_names:
        raise TypeError(f"it is a subclass of {_base(cls).__name__}")


@cache
def is_plain(cls: Any) -> bool:
    """Whether an instance is only its attributes, so that `pickle` copies it exactly."""
    hooks = (name for base in cls.__mro__[:-1] for name in vars(base) if name in _PICKLING_HOOKS)
    is_frozen = cls.__setattr__ is not object.__setattr__
    # A set may ask for its hash while it is being filled. In a frozen one that cannot happen.
    has_safe_hash = is_frozen or cls.__hash__ in (None, object.__hash__)
    is_simple = has_parts(cls) and _base(cls) is object and bool(cls.__dictoffset__)
    return is_simple and has_safe_hash and not _slots(cls) and not any(hooks)


def take_apart(instance: Any) -> Parts:
    cls: type = type(instance)
    base = _base(cls)
    contents: Any
    if base is object:
        contents = None
    elif base in _MAPPINGS:
        contents = list(base.items(instance))
    elif base is deque:
        contents = list(deque.__iter__(instance)), vars(deque)["maxlen"].__get__(instance)
    elif base in (list, set, frozenset):
        contents = list(base.__iter__(instance))
    else:
        contents = base.__getnewargs__(instance)
    slots = {}
    for name, slot in _slots(cls).items():
        try:
            slots[name] = slot.__get__(instance)
        except AttributeError:
            continue
    attributes = object.__getattribute__(instance, "__dict__") if cls.__dictoffset__ else None
    return Parts(contents, attributes, slots)


def recipe(instance: object) -> tuple[Any, ...]:
    """Has `pickle` call `begin` and then `finish`, so that its parts can refer back to it."""
    cls: Any = type(instance)
    contents, attributes, slots = take_apart(instance)
    fixed = None
    if _base(cls) in _FIXED:
        fixed, contents = contents, None
    early: list[dict[str, Any]] = [{}, {}]
    if cls.__hash__ not in (None, object.__hash__):
        # A set among its parts may hold it, and so need its hash.
        early = [
            {name: it for name, it in (named or {}).items() if type(it) in ATOMS}
            for named in (attributes, slots)
        ]
    return begin, (cls, fixed, *early), (contents, attributes, slots), None, None, finish


def begin(cls: type, fixed: Any, attributes: dict[str, Any], slots: dict[str, Any]) -> Any:
    base = _base(cls)
    instance = base.__new__(cls, *([fixed] if base is frozenset else fixed or ()))
    finish(instance, (None, attributes or None, slots))
    return instance


def finish(instance: Any, parts: tuple[Any, dict[str, Any] | None, dict[str, Any]]) -> None:
    cls: type = type(instance)
    base, (contents, attributes, slots) = _base(cls), parts
    if attributes is not None:
        object.__setattr__(instance, "__dict__", attributes)
    for name, value in slots.items():
        _slots(cls)[name].__set__(instance, value)
    if contents is None:
        return
    if base in _MAPPINGS:
        for key, value in contents:
            base.__setitem__(instance, key, value)
    else:
        base.__init__(instance, *(contents if base is deque else [contents]))

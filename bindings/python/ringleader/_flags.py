"""Keywords as flags of the command line. A form that could mean two things is refused."""

import re
from collections.abc import Iterable, Mapping
from numbers import Number
from typing import Any

# `{1: 50}` is `1@50`.
_AT_A_ROUND = ("crash", "recover", "initiators")
# `{1: range(20, 80)}` is `1@20..80`.
_FOR_SOME_ROUNDS = ("pause", "cut", "one_way_cut")
# `{1: 0.5}` is `1=0.5`.
_BY_AN_AMOUNT = ("drift", "jump", "link_delay", "link_loss")
_RANGES = ("delay", "hold", "think")
_OF_LINKS = ("cut", "one_way_cut", "links")
# These are given once for each value, and all others with commas between their values.
_REPEATED = (*_FOR_SOME_ROUNDS, *_BY_AN_AMOUNT, "partition", "exec")
# An empty list for one of these means no fault. For any other, leaving it out would mean more.
_FAULTS = (*_FOR_SOME_ROUNDS, *_BY_AN_AMOUNT, "partition", "crash", "recover", "chaos", "spare")


def words(name: str, value: object) -> list[str]:
    """Raises `ValueError` if the value has no plain meaning."""
    flag = "--" + name.replace("_", "-")
    if value is None or value is False:
        return []
    if value is True:
        return [flag]
    try:
        texts = _texts(name, value)
    except ValueError as advice:
        raise ValueError(f"{name}={value!r} has no plain meaning; {advice}") from None
    if name not in _REPEATED and texts:
        texts = [",".join(texts)]
    return [f"{flag}={text}" for text in texts]


def _texts(name: str, value: Any) -> list[str]:
    if not _is_several(value):
        return [_one(value)]
    if name == "id_range":
        return [_ids(value)]
    items = list(value.items()) if isinstance(value, Mapping) else _listed(value)
    if not items and name not in _FAULTS:
        raise ValueError("give at least one value, or leave the keyword out")
    if isinstance(value, Mapping):
        return [text for pair in items for text in _entry(name, *pair)]
    if isinstance(value, tuple) and len(value) == 2 and all(map(_is_bare, value)):
        one, other = value
        if name in _OF_LINKS:
            return [_link(value)]
        if name in _AT_A_ROUND:
            raise ValueError(
                f"write [{one!r}, {other!r}] for two ids, or {{{one!r}: {other!r}}} for a round"
            )
        if name in _RANGES:
            raise ValueError(
                f'write "{one}..{other}" for a range, or [{one!r}, {other!r}] for two rows'
            )
    if items and all(isinstance(it, Number) for it in items):
        return [_commas(items)]
    if name == "partition" and items and all(map(_is_several, items)):
        return ["/".join(map(_commas, items))]
    return [_row(name, _listed(it)) if _is_several(it) else _one(it) for it in items]


def _entry(name: str, key: Any, value: Any) -> list[str]:
    """One entry of a dict."""
    if name == "links" and isinstance(key, tuple):
        # NetworkX gives a dict of the link's attributes.
        weight = value.get("weight") if isinstance(value, Mapping) else value
        return [_link(key) if weight is None else f"{_link(key)}:{_one(weight)}"]
    if name == "links" and _is_several(value):
        weights = value if isinstance(value, Mapping) else dict.fromkeys(_listed(value))
        return [text for it in weights for text in _entry(name, (key, it), weights[it])]
    subject = _link(key) if isinstance(key, tuple) else _one(key)
    if name in _AT_A_ROUND:
        return [f"{subject}@{_one(value)}"]
    if name in _FOR_SOME_ROUNDS:
        return [f"{subject}@{_rounds(value)}"]
    if name in _BY_AN_AMOUNT:
        return [f"{subject}={_commas(value) if isinstance(value, list) else _one(value)}"]
    raise ValueError("write it as text, as on the command line")


def _row(name: str, row: list[Any]) -> str:
    """One tuple in a list."""
    if name == "links" and len(row) == 3:
        return _entry(name, tuple(row[:2]), row[2])[0]
    if name in _OF_LINKS:
        return _link(row)
    if name in _AT_A_ROUND and len(row) == 2:
        return _entry(name, *row)[0]
    raise ValueError("write each value as text, as on the command line")


def _link(ends: Iterable[object]) -> str:
    texts = list(map(_one, ends))
    if len(texts) != 2:
        raise ValueError("a link is a pair of ids")
    return "-".join(texts)


def _rounds(rounds: object) -> str:
    match rounds:
        case range(step=1):
            return f"{rounds.start}..{rounds.stop}"
        case tuple((int() | str(), int() | str())):
            return f"{rounds[0]}..{rounds[1]}"
        case str():
            return rounds
    raise ValueError('give the rounds as range(20, 80), or as text such as "20.."')


def _ids(ids: object) -> str:
    match ids:
        case range(step=1):
            return f"{ids.start}..{ids.stop - 1}"
        case tuple((int(least), int(most))):
            return f"{least}..{most}"
    raise ValueError('give the ids as range(1, 1001), or as text such as "1..1000"')


def _commas(values: Iterable[object]) -> str:
    return ",".join(map(_one, _listed(values)))


def _listed(values: Iterable[Any]) -> list[Any]:
    """A set has no order of its own, so it gets the usual one."""
    if isinstance(values, set | frozenset):
        return sorted(values, key=lambda it: (type(it).__name__, it))
    return list(values)


def _is_bare(value: object) -> bool:
    """An id or an amount alone, such as 3, "leader" or "15s"."""
    if isinstance(value, str):
        return re.fullmatch(r"leader|\d+(\.\d+)?[a-z]+", value) is not None
    return isinstance(value, Number)


def _is_several(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def _one(value: object) -> str:
    if value is None or isinstance(value, bool | bytes) or _is_several(value):
        raise ValueError(f"give a number or a text in place of {value!r}")
    return str(value)

"""Answers ringleader's requests with a protocol's class."""

import os
import sys
from contextlib import suppress
from dataclasses import fields
from typing import Any

from ._context import Context, Snapshot
from ._copies import Copies
from ._declare import Case, hello, require_protocol
from ._globals import Globals, is_library_file
from ._messages import Messages
from ._objects import has_parts, take_apart
from ._requests import read_request
from ._spec import Spec
from ._wire import Wire


def serve(protocol: type) -> None:
    """Makes this file a program for `--exec` or `--spec`. It returns when the run is over."""
    if os.isatty(0):
        flag = "--exec SUBMISSION --spec" if issubclass(protocol, Spec) else "--exec"
        sys.exit(f"Run this with: ringleader run {flag} 'python3 {sys.argv[0]}' --nodes 5")
    Server(protocol, Wire()).serve()


class Server:
    def __init__(self, protocol: type, wire: Wire) -> None:
        require_protocol(protocol)
        self._protocol: Any = protocol
        self._wire = wire
        self._globals = Globals(protocol)
        self._copies = Copies(protocol, self._globals)
        self._messages = Messages(self._globals, self._copies)
        self._options = {it.name: it for it in getattr(protocol, "OPTIONS", ())}
        self._invariants = {it.name: it for it in getattr(protocol, "INVARIANTS", ())}

    def serve(self) -> None:
        # If ringleader was interrupted, there is nothing to add to that.
        with suppress(ConnectionError):
            self._wire.write(hello(self._protocol))
            while request := self._wire.read():
                try:
                    self._wire.write(self._reply(request))
                except (Exception, SystemExit) as error:
                    self._wire.write({"error": _describe(error)})

    def _reply(self, request: dict[str, Any]) -> dict[str, Any]:
        match request["event"]:
            case "receive" | "timeout" | "start" | "wake" | "request":
                return self._step(request)
            case "crash":
                return {"state": self._stable(self._process(request["state"]))}
            case "key":
                return {"key": self._copies.key(self._process(request["state"]), "self")}
            case "shared":
                return {"shared": self._globals.changed()}
            case "invariant":
                holds = self._invariants[request["name"]].holds(self._snapshot(request))
                return {"holds": _truth(holds)}
            case "results":
                return {"results": _texts(self._protocol.results(self._snapshot(request)))}
            case "cost":
                return _cost(self._protocol.cost(Case(*(request[it.name] for it in fields(Case)))))
            case _:
                return _validity(self._protocol.validate(request["members"]))

    def _step(self, request: dict[str, Any]) -> dict[str, Any]:
        process, event = self._process(request["state"]), request["event"]
        effects: list[dict[str, Any]] = []
        cx = Context(self._wire, self._options, request, self._messages, effects)
        # From the class, since a process may well have an attribute called `timeout`.
        handler = getattr(type(process), event)
        if event == "start":
            handler(process, cx)
        elif event == "request":
            handler(process, cx, read_request(request))
        elif event == "timeout":
            handler(process, cx, self._messages.read_timer(request))
        else:
            handler(process, cx, request["from"], self._messages.read(request))
        reply: dict[str, Any] = {"effects": effects, "state": self._copies.write(process, "self")}
        if "watched" in request and hasattr(type(process), "show"):
            reply["show"] = self._shown(process)
        return reply

    def _stable(self, process: Any) -> str | None:
        kept = type(process).stable(process)
        if kept is None:
            return None
        if not isinstance(kept, self._protocol):
            # A class that inherits `stable` gets an instance of its base, and must stay itself.
            cls: type = type(kept)
            if not has_parts(cls) or take_apart(kept).contents is not None:
                raise TypeError(f"stable must return a {self._protocol.__name__}, not {kept!r}")
            _, attributes, slots = take_apart(kept)
            kept = object.__new__(self._protocol)
            for name, value in ((attributes or {}) | slots).items():
                object.__setattr__(kept, name, value)
        return self._copies.write(kept, "self")

    def _shown(self, process: Any) -> dict[str, str]:
        """Only a run that is watched asks for these, so a failure here must not end it."""
        try:
            return _texts(type(process).show(process))
        except Exception as error:
            return {"panicked": _describe(error)}

    def _process(self, state: str | None) -> Any:
        return self._protocol() if state is None else self._copies.read(state)

    def _snapshot(self, request: dict[str, Any]) -> Snapshot[Any]:
        if "processes" not in request:
            return Snapshot(self._wire, self._options, request, None)
        processes = {it["id"]: self._process(it["state"]) for it in request["processes"]}
        return Snapshot(self._wire, self._options, request, processes)


def _truth(holds: object) -> bool:
    """A list or a generator would count as true, whatever it held."""
    # NumPy has a `bool` of its own.
    if type(holds).__name__ not in ("bool", "bool_"):
        what = "None" if holds is None else f"a value of the type {type(holds).__name__}"
        raise TypeError(f"it returned {what}, and must return True or False, as all(..) does")
    return bool(holds)


def _validity(reason: object) -> dict[str, Any]:
    if reason is not None and not isinstance(reason, str):
        raise TypeError(f"validate must return its reason as text, or None, and not {reason!r}")
    return {"error": reason} if reason else {"valid": True}


def _cost(cost: object) -> dict[str, Any]:
    match cost:
        case (str(formula), int() | float() | None as messages):
            return {"formula": formula, "messages": messages}
    raise TypeError(f'cost must return a formula and its value, such as ("2n", 10), not {cost!r}')


def _texts(values: dict[str, object]) -> dict[str, str]:
    return {str(name): str(value) for name, value in values.items()}


def _describe(error: BaseException) -> str:
    """The exception, and the innermost line that is the user's own."""
    import traceback  # Only here, so that a protocol starts quickly.

    text = f"{type(error).__name__}: {error}".removesuffix(": ")
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if frame.line and not is_library_file(frame.filename):
            # Without its folder, so that a trace of the failure replays from anywhere.
            return f"{text}, at {os.path.basename(frame.filename)}:{frame.lineno}: {frame.line}"
    return text

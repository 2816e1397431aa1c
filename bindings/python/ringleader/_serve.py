"""Answers ringleader's requests with a protocol's class."""

import os
import sys
from contextlib import suppress
from dataclasses import fields
from typing import Any

from ._context import Context, Snapshot
from ._declare import Case, hello, require_protocol
from ._values import Values, restore
from ._wire import Wire


def serve(protocol: type) -> None:
    """Makes this file a program for `ringleader --exec`. It returns when the run is over."""
    if os.isatty(0):
        sys.exit(f"Run this with: ringleader run --exec 'python3 {sys.argv[0]}' --nodes 5")
    Server(protocol, Wire()).serve()


class Server:
    def __init__(self, protocol: type, wire: Wire) -> None:
        require_protocol(protocol)
        self._protocol: Any = protocol
        self._wire = wire
        self._values = Values(protocol.__module__)
        self._options = {it.name: it for it in getattr(protocol, "OPTIONS", ())}
        self._invariants = {it.name: it for it in getattr(protocol, "INVARIANTS", ())}

    def serve(self) -> None:
        # If ringleader was interrupted, there is nothing to add to that.
        with suppress(ConnectionError):
            self._wire.write(hello(self._protocol))
            while line := self._wire.read():
                try:
                    self._wire.write(self._reply(self._values.decode(line)))
                except (Exception, SystemExit) as error:
                    self._wire.write({"error": _describe(error)})

    def _reply(self, request: dict[str, Any]) -> dict[str, Any]:
        match request["event"]:
            case "start" | "receive" | "wake" | "timeout":
                return self._step(request)
            case "crash":
                kept = self._process(request["state"]).stable()
                return {"state": None if kept is None else self._values.attributes(kept)}
            case "invariant":
                holds = self._invariants[request["name"]].holds(self._snapshot(request))
                if holds is None:
                    raise TypeError("it returned None, and must return True or False")
                return {"holds": bool(holds)}
            case "results":
                return {"results": _texts(self._protocol.results(self._snapshot(request)))}
            case "cost":
                return _cost(self._protocol.cost(Case(*(request[it.name] for it in fields(Case)))))
            case _:
                reason = self._protocol.validate(request["members"])
                return {"error": str(reason)} if reason else {"valid": True}

    def _step(self, request: dict[str, Any]) -> dict[str, Any]:
        process, event = self._process(request["state"]), request["event"]
        effects: list[dict[str, Any]] = []
        cx = Context(self._wire, self._options, request, self._values, effects)
        # From the class, since a process may well have an attribute called `timeout`.
        handler = getattr(self._protocol, event)
        if event == "start":
            handler(process, cx)
        elif event == "timeout":
            handler(process, cx, request["timer"])
        else:
            handler(process, cx, request["from"], request["message"])
        reply: dict[str, Any] = {"state": self._values.attributes(process), "effects": effects}
        if "watched" in request and hasattr(self._protocol, "show"):
            reply["show"] = self._shown(process)
        return reply

    def _shown(self, process: object) -> dict[str, str]:
        """Only a run that is watched asks for these, so a failure here must not end it."""
        try:
            return _texts(self._protocol.show(process))
        except Exception as error:
            return {"panicked": _describe(error)}

    def _process(self, state: dict[str, Any] | None) -> Any:
        return self._protocol() if state is None else restore(self._protocol, state)

    def _snapshot(self, request: dict[str, Any]) -> Snapshot[Any]:
        processes = {it["id"]: self._process(it["state"]) for it in request["processes"]}
        return Snapshot(self._wire, self._options, request, processes)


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
    libraries = (os.path.dirname(__file__) + os.sep, os.path.dirname(os.__file__) + os.sep)
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if frame.line and not frame.filename.startswith(libraries):
            # Without its folder, so that a trace of the failure replays from anywhere.
            return f"{text}, at {os.path.basename(frame.filename)}:{frame.lineno}: {frame.line}"
    return text

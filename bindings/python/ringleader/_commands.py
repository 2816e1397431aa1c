"""ringleader's commands as functions. Each starts the `ringleader` program and reads its report."""

import csv
import html
import json
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ._declare import require_protocol
from ._flags import words
from ._parcel import pack

Algorithm = type | str | None
"""A protocol's class, a built-in algorithm's name, or `None` beside `exec="COMMAND"`."""

# A notebook keeps the picture of a run in its file.
_MOST_MESSAGES_DRAWN = 50_000


class Error(Exception):
    """The command could not be carried out. An algorithm that fails gives a `Report` instead."""


class Report(Mapping[str, Any]):
    """The fields of `--json`, as attributes or by key. It is true if the verdict is `"ok"`."""

    def __init__(
        self, fields: dict[str, Any], draw: Callable[[], str | None] | None = None
    ) -> None:
        self._fields = fields
        self._draw = draw

    def __getattr__(self, name: str) -> Any:
        fields = vars(self).get("_fields", {})
        if name not in fields:
            raise AttributeError(f"this report has no {name}; it has {', '.join(fields)}")
        return fields[name]

    def __getitem__(self, name: str) -> Any:
        return self._fields[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)

    def __bool__(self) -> bool:
        return bool(self["verdict"] == "ok")

    def __repr__(self) -> str:
        if "explanation" not in self:
            return f"Report({self._fields})"
        return "\n".join([f"{self.verdict}: {self.explanation}", *self.get("story", ())])

    def _repr_html_(self) -> str | None:
        """In a notebook, a run or a failure shows as the page that plays it."""
        page = self._draw and self._draw()
        if not page:
            return None
        # The page keeps its place in its address, and may not change the notebook's.
        page = page.replace("<head>", '<head><base href="about:srcdoc">', 1)
        return (
            f'<pre>{html.escape(repr(self))}</pre><iframe srcdoc="{html.escape(page)}" '
            'sandbox="allow-scripts" style="width: 100%; height: 720px; border: 0"></iframe>'
        )


class Rows(list[Report]):
    """The rows of `compare` or `mark`. It is true if there are some, and each verdict is `"ok"`."""

    def __bool__(self) -> bool:
        return len(self) > 0 and all(self)


def run(algorithm: Algorithm = None, /, *arguments: str, **flags: object) -> Report:
    """One run, as `ringleader run`: for example `run(Hs, nodes=100, crash="7@3")`.

    Each keyword is a flag, with `_` for `-`. `True` gives a switch, a list several values, and a
    dict a value for each process or link, as in `crash={7: 3}`.
    """
    return Command("run", [algorithm], arguments, flags).report()


def check(algorithm: Algorithm = None, /, *arguments: str, **flags: object) -> Report:
    """Every schedule, as `ringleader check`: for example `check(Hs, nodes=4, all_orders=True)`."""
    return Command("check", [algorithm], arguments, flags).report()


def search(algorithm: Algorithm = None, /, *arguments: str, **flags: object) -> Report:
    """Many seeds, as `ringleader search`: for example `search(Hs, nodes=6, seeds=100)`."""
    return Command("search", [algorithm], arguments, flags).report()


def replay(trace: str | os.PathLike[str], protocol: type | None = None, **flags: object) -> Report:
    """A recorded run again, as `ringleader replay`. A built-in algorithm need not be given."""
    command = Command("replay", [protocol], [os.path.abspath(trace)], flags)
    return Report(json.loads(command.output(json=True)))


def compare(*algorithms: type | str, **flags: object) -> Rows:
    """The rows of `ringleader compare`: for example `compare(MyHs, "hs", nodes=[10, 100])`.

    The classes' rows come first. The list is true only if every verdict is `"ok"`.
    """
    table = Command("compare", algorithms, [], flags).output(csv=True)
    rows = csv.DictReader(table.splitlines())
    return Rows(Report({name: _cell(name, text) for name, text in row.items()}) for row in rows)


def _cell(column: str, text: str) -> object:
    if column == "algorithm" or column.endswith("_ids") or not text[:1].isdigit():
        return text or None
    try:
        return json.loads(text)
    except ValueError:
        return text


class Command:
    """It keeps each class as it was, so that it can be repeated."""

    def __init__(
        self,
        name: str,
        algorithms: Iterable[Algorithm],
        arguments: Iterable[str],
        flags: Mapping[str, object],
    ) -> None:
        self._words = [name, *arguments]
        self._parcels: list[tuple[str, bytes]] = []
        if isinstance(spec := flags.get("spec"), type):
            self._add("--spec", spec, flags)
            flags = {**flags, "spec": None}
        self._flags = _words(flags)
        for algorithm in algorithms:
            if isinstance(algorithm, str):
                self._words += ["--algorithms" if name == "compare" else "--algorithm", algorithm]
            elif algorithm is not None:
                self._add("--exec", algorithm, flags)

    def _add(self, flag: str, protocol: type, flags: Mapping[str, object]) -> None:
        require_protocol(protocol)
        _require_spared(protocol, flags)
        self._parcels.append((flag, pack(protocol)))

    def report(self) -> Report:
        fields = json.loads(self.output(json=True))
        for flag, _ in self._parcels:
            # The file that held the class is gone.
            for line in filter(None, map(fields.get, ["reproduce", "unshrunk"])):
                del line[line.index(flag) : line.index(flag) + 2]
        return Report(fields, lambda: self._page(fields))

    def output(self, is_quiet: bool = False, **changes: object) -> str:
        with TemporaryDirectory(prefix="ringleader-") as folder:
            line = [program(), *self._words]
            line += [word for flag in (self._flags | _words(changes)).values() for word in flag]
            for number, (flag, parcel) in enumerate(self._parcels):
                line += [flag, parcel_server(parcel, Path(folder, f"{number}.pickle"))]
            output = Path(folder, "output")
            _execute(line, output, is_quiet)
            return output.read_text(encoding="utf-8")

    def _page(self, fields: dict[str, Any]) -> str | None:
        """Runs it again with `--html`, so that a report which is never shown costs no picture."""
        has_run = self._words[0] == "run" or "story" in fields
        is_repeatable = fields.get("engine") != "free"
        if not has_run or not is_repeatable or fields.get("messages", 0) > _MOST_MESSAGES_DRAWN:
            return None
        with TemporaryDirectory(prefix="ringleader-") as folder:
            page = Path(folder, "run.html")
            try:
                again = self.output(is_quiet=True, trace=None, html=page, json=True)
            except Error:
                return None
            # A file that it reads may have changed.
            compared = ["explanation", "story", "sent"]
            is_same = all(json.loads(again).get(name) == fields.get(name) for name in compared)
            return page.read_text(encoding="utf-8") if is_same else None


def parcel_server(parcel: bytes, path: Path) -> str:
    """Saves a packed class, and returns the command that serves it."""
    path.write_bytes(parcel)
    return shlex.join([sys.executable, "-m", "ringleader._serve_parcel", str(path)])


def _words(flags: Mapping[str, object]) -> dict[str, list[str]]:
    """Each keyword's words. They are made once, since a generator can be read only once."""
    try:
        return {name: words(name, value) for name, value in flags.items()}
    except ValueError as error:
        raise Error(error) from None


def _require_spared(protocol: type, flags: Mapping[str, object]) -> None:
    """ringleader sees only a copy of the class, so it cannot protect the class's file."""
    modules = (sys.modules.get(base.__module__) for base in protocol.__mro__)
    sources = {
        os.path.realpath(it) for module in modules if (it := getattr(module, "__file__", ""))
    }
    for name in ("trace", "html", "plot"):
        path = flags.get(name)
        if isinstance(path, str | os.PathLike) and os.path.realpath(path) in sources:
            raise Error(f"{path} is the source of {protocol.__name__}, so write to another file")


def program() -> str:
    """The one that was installed with this package, even if its environment is not active."""
    schemes = [sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user")]
    folders = [sysconfig.get_path("scripts", scheme) for scheme in schemes]
    found = shutil.which("ringleader", path=os.pathsep.join([*folders, *os.get_exec_path()]))
    if found is None:
        raise Error("the ringleader program is missing; install the package with pip")
    return found


def _execute(command: list[str], output: Path, is_quiet: bool) -> None:
    """Passes on what is printed through `sys.stderr`, where a notebook or pytest can see it."""
    # All from the last line that begins as ringleader's errors do.
    held: list[str] = []

    def release() -> None:
        if not is_quiet:
            sys.stderr.writelines(held)
        held.clear()

    with (
        output.open("wb") as stdout,
        subprocess.Popen(
            command, stdout=stdout, stderr=subprocess.PIPE, encoding="utf-8", errors="replace"
        ) as program,
    ):
        try:
            for line in program.stderr or ():
                if line.startswith("error: "):
                    release()
                held.append(line)
                if not held[0].startswith("error: "):
                    release()
        except BaseException:
            program.kill()
            raise
    if program.returncode not in (0, 1):
        reason = "".join(held).removeprefix("error: ").split("\nUsage: ")[0].strip()
        raise Error(reason or f"ringleader ended with the status {program.returncode}")
    release()
